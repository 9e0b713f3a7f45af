// Files on their way in and out of a page.

/** The input whose chooser was reported last. @type {HTMLInputElement | null} */
let heldInput = null;
/** The bodies that are being downloaded. @type {Map<number, ReadableStreamDefaultReader<Uint8Array>>} */
const bodies = new Map();
let lastBody = 0;

/**
 * Clears a file input, because WebDriver appends to the files that an input already has.
 * @param {HTMLInputElement} input
 */
function emptyFileInput(input) {
  input.value = '';
  if (heldInput === input) heldInput = null;
}

/** @param {Uint8Array} bytes */
function base64Of(bytes) {
  let text = '';
  for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(text);
}

/**
 * Starts to fetch a file. Returns null if the request failed or if this page may not read the response.
 * @param {string} url
 */
async function fetchFile(url) {
  const response = await pageNotes().fetch(url, { credentials: 'include' }).catch(() => null);
  if (!response) return null;
  lastBody += 1;
  if (response.body) bodies.set(lastBody, response.body.getReader());
  /** @type {string[][]} */
  const headers = [];
  response.headers.forEach((value, name) => headers.push([name, value]));
  return { url: response.url, status: response.status, headers, body: lastBody };
}

/**
 * The next chunk of a body in base64, or null at the end. If `isWanted` is false, the download is cancelled.
 * @param {number} body
 * @param {boolean} isWanted
 */
async function nextBytes(body, isWanted) {
  const reader = bodies.get(body);
  if (!isWanted) await reader?.cancel();
  const bytes = (await reader?.read())?.value;
  if (!bytes) bodies.delete(body);
  return bytes ? base64Of(bytes) : null;
}
