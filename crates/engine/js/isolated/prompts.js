// Decides what becomes of the browser's own prompts and of the clipboard, and tells the engine.

/** The schemes that the browser handles itself. Any other leads to another program. */
const OWN_SCHEMES = /^(https?|about|blob|data|javascript|file|filesystem|view-source|chrome[\w-]*|devtools):$/;
/** How long after an input the page's use of the clipboard counts as its effect, and not as a person's doing. */
const OWN_INPUT_MS = 3000;
const MAX_COPIED_CHARS = 1_000_000;

/** What this document last copied. */
let ownClipboard = '';

/** @param {{prompt: string} | {copied: string}} message */
function tellEngine(message) {
  Reflect.get(globalThis, 'tabwireTell')?.(JSON.stringify(message));
}

function followsOwnInput() {
  return watch.round.byInput && performance.now() - watch.round.armedAt < OWN_INPUT_MS;
}

/** @param {string} text */
function setClipboard(text) {
  ownClipboard = text;
}

/** @param {string} text */
function noteCopied(text) {
  ownClipboard = text;
  if (text && followsOwnInput()) tellEngine({ copied: text.slice(0, MAX_COPIED_CHARS).toWellFormed() });
}

function selectedText() {
  const field = focusedElement();
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return String(getSelection() ?? '');
  return field.type === 'password' ? '' : field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? undefined);
}

/** Replaces a real clipboard event with one that has the document's own clipboard. @param {ClipboardEvent} real */
function divertClipboard(real) {
  real.preventDefault();
  real.stopImmediatePropagation();
  const [clipboardData, selected] = [new DataTransfer(), selectedText()];
  if (real.type === 'paste') clipboardData.setData('text/plain', ownClipboard);
  const [target] = real.composedPath();
  const isHandled = !target?.dispatchEvent(new ClipboardEvent(real.type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
  if (real.type !== 'paste') noteCopied(isHandled ? clipboardData.getData('text/plain') : selected);
  if (!isHandled && real.type !== 'copy') native(document).execCommand(real.type === 'cut' ? 'delete' : 'insertText', false, ownClipboard);
}

/** @param {boolean} isAttended A person can see the window, and the browser's clipboard is theirs. */
function guardPrompts(isAttended) {
  const hear = (/** @type {string} */ name, /** @type {(event: CustomEvent<string>) => void} */ listener) =>
    performance.addEventListener(`${watch.channel}:${name}`, event => listener(/** @type {CustomEvent<string>} */ (event)));
  const notePrompt = (/** @type {Event} */ event, /** @type {string} */ prompt) => {
    tellEngine({ prompt });
    if (!isAttended) event.preventDefault();
  };
  const noteAddress = (/** @type {Event} */ event, /** @type {string} */ address) => {
    if (!OWN_SCHEMES.test(URL.parse(address, native(document).baseURI)?.protocol ?? 'about:')) notePrompt(event, 'app');
  };
  hear('prompt', event => notePrompt(event, event.detail));
  hear('open', event => noteAddress(event, event.detail));
  Reflect.get(window, 'navigation')?.addEventListener('navigate', (/** @type {Event & {destination: {url: string}}} */ event) => {
    noteAddress(event, event.destination.url);
  });
  // A link to another window, or in a document without an origin, fires no `navigate` event.
  addEventListener('click', event => {
    const link = event.composedPath().find(at => at instanceof HTMLAnchorElement);
    if (link && !event.defaultPrevented) noteAddress(event, link.href);
  });
  hear('permission', async ({ detail }) => {
    const status = await navigator.permissions.query({ name: /** @type {PermissionName} */ (detail) }).catch(() => null);
    if (status?.state === 'prompt') tellEngine({ prompt: detail });
  });

  const keepsFromUser = () => isAttended && followsOwnInput();
  hear('write', event => {
    noteCopied(event.detail);
    if (keepsFromUser()) event.preventDefault();
  });
  hear('read', event => {
    if (isAttended && !followsOwnInput()) return;
    tellTracker('held', ownClipboard);
    event.preventDefault();
  });
  for (const type of /** @type {const} */ (['copy', 'cut', 'paste'])) {
    addEventListener(type, event => {
      if (event.isTrusted && keepsFromUser()) divertClipboard(event);
    }, true);
    addEventListener(type, event => {
      if (event.isTrusted && type !== 'paste' && !isAttended) noteCopied(event.defaultPrevented ? (event.clipboardData?.getData('text/plain') ?? '') : selectedText());
    });
  }
}
