// Files that go into a page, and files that only the page can hand over.

/** @type {Promise<unknown>} */
let filesTaken = Promise.resolve();
/** @type {{over: Event | undefined, isRead: boolean}} */
const fileDrag = { over: undefined, isRead: false };

/** Whether a file input takes a folder. It also starts to wait for the input's files. @param {HTMLInputElement} input */
function takesFolder(input) {
  filesTaken = new Promise(resolve => input.addEventListener('input', resolve, { once: true }));
  return input.webkitdirectory;
}

/** The browser lists a folder's files some time after it is given the folder. @param {number} limitMs */
function folderArrives(limitMs) {
  return Promise.race([filesTaken.then(() => true), pause(limitMs).then(() => false)]);
}

/** @param {Event} event */
function noteFileDrag(event) {
  if (event.type === 'dragover') fileDrag.over = event;
  else fileDrag.isRead = true;
}

function watchFileDrag() {
  Object.assign(fileDrag, { over: undefined, isRead: false });
  addEventListener('dragover', noteFileDrag, true);
  performance.addEventListener(`${watch.channel}:dropped`, noteFileDrag);
}

async function fileDragState() {
  await nextFrame();
  return { accepted: fileDrag.over?.defaultPrevented ?? false, read: fileDrag.isRead };
}

/** Starts the download of a `blob:` address that this document made. @param {string} href */
function saveBlob(href) {
  Object.assign(native(document).createElement('a'), { href, download: '' }).click();
}

/**
 * The bytes of a `blob:` or `data:` address in base64, by default the document's own. Null if they are gone.
 * @param {number} maxBytes
 */
async function ownBytes(maxBytes, href = location.href) {
  const blob = await fetch(href).then(response => response.blob()).catch(() => null);
  if (!blob) return null;
  const reader = new FileReader();
  reader.readAsDataURL(blob.slice(0, maxBytes));
  await new Promise(resolve => reader.addEventListener('loadend', resolve));
  return String(reader.result).split(',').at(-1);
}
