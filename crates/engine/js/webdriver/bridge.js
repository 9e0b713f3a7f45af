// The entry point for WebDriver. It runs a helper, converts elements to numeric ids and back, and reports the
// document's status with each reply.

/**
 * A call that takes longer than this returns `pending` and is polled again, because WebDriver runs only one command at
 * a time.
 */
const SLICE_MS = 100;
const CALLS_KEPT = 16;

/** @type {WeakMap<Node, number>} */
const numbers = new WeakMap();
/** @type {Map<number, WeakRef<Element | Text>>} */
const numbered = new Map();
const collected = new FinalizationRegistry(number => numbered.delete(number));
let lastNumber = 0;

/** @returns {PageNotes} */
function pageNotes() {
  return Reflect.get(window, Symbol.for('tabwire.notes'));
}

/** @param {Node} node */
function numberOf(node) {
  let number = numbers.get(node);
  if (number === undefined) {
    numbers.set(node, (number = lastNumber += 1));
    if (node instanceof Element || node instanceof Text) {
      numbered.set(number, new WeakRef(node));
      collected.register(node, number);
    }
  }
  return number;
}

/** @param {number} number */
function elementNumbered(number) {
  return numbered.get(number)?.deref() ?? null;
}

/** A helper's result as JSON can carry it. @param {any} value @returns {unknown} */
function portable(value) {
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value === 'number') return Number.isFinite(value) ? value : 0;
  if (value === null || typeof value !== 'object') return value ?? null;
  if (value instanceof Node) return { $node: numberOf(value) };
  if (Array.isArray(value)) return Array.from(value, portable);
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name.toWellFormed(), portable(field)]));
}

/** The browser's name for why it shows an error page in place of the document, or null. */
function loadFailure() {
  const address = document.documentURI;
  if (/^about:(neterror|certerror|httpsonlyerror|blocked)/.test(address)) return /[?&]e=(\w+)/.exec(address)?.[1] ?? 'failed';
  return location.protocol === 'chrome-error:' ? document.querySelector('.error-code')?.textContent?.trim() || null : null;
}

/**
 * @typedef {object} Call
 * @property {string} token The document that it is meant for.
 * @property {number} ticket The same for each attempt to collect the result, so that the function runs once.
 * @property {string} name
 * @property {({node: number} | {value: unknown})[]} given
 */

/** @param {string} token Tells this document from others. @param {Record<string, Function>} helpers */
function bridge(token, helpers) {
  /** @type {Record<string, Function>} */
  const functions = { ...helpers, runScript, insertText, dragBy, drop, emptyFileInput, setInlineFiles, fetchFile, nextBytes, extent, crop, halt };
  /** @type {Map<number, Promise<object>>} */
  const calls = new Map();
  const news = { asksToLeave: false, opensWindow: false };
  addEventListener('beforeunload', () => (news.asksToLeave = true));
  addEventListener('pagehide', () => (news.asksToLeave = false));
  addEventListener('click', event => {
    news.opensWindow ||= !event.defaultPrevented && event.target instanceof Element && native(event.target).closest('a[href][target=_blank]') !== null;
  });
  listenForDrags();

  /** @param {Call} call */
  async function run({ name, given }) {
    const values = given.map(each => ('node' in each ? (elementNumbered(each.node) ?? undefined) : each.value));
    if (values.includes(undefined)) return { state: 'gone' };
    try {
      // A capture is large and is already valid JSON, so it skips `portable`.
      if (name === 'collect') return { state: 'done', value: collect(/** @type {string[]} */ (values[0])) };
      return { state: 'done', value: portable(await functions[name](...values)) };
    } catch (error) {
      return { state: 'failed', value: portable(`${error}`) };
    }
  }

  /** @param {Call} call */
  function attend(call) {
    if (call.token !== token) return { state: 'gone' };
    const result = calls.get(call.ticket) ?? run(call);
    calls.delete(call.ticket);
    calls.set(call.ticket, result);
    if (calls.size > CALLS_KEPT) calls.delete([...calls.keys()][0]);
    return Promise.race([result, pause(SLICE_MS).then(() => ({ state: 'pending' }))]);
  }

  function status() {
    const notes = pageNotes();
    const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
    const { chooser, droppedMessages } = notes;
    const told = { ...news, chooser: chooser && { input: chooser, multiple: chooser.multiple }, messages: notes.messages.splice(0) };
    Object.assign(news, { asksToLeave: false, opensWindow: false });
    // Keep a strong reference, so that a detached input is not garbage-collected before it gets its files.
    heldInput = chooser ?? heldInput;
    notes.chooser = null;
    notes.droppedMessages = 0;
    return portable({
      ...told,
      droppedMessages,
      token,
      isTop: window === window.top,
      url: location.protocol === 'chrome-error:' ? (arrival?.name ?? location.href) : location.href,
      title: native(document).title,
      isParsed: document.readyState === 'complete' || (document.readyState === 'interactive' && arrival?.domContentLoadedEventEnd !== 0),
      isLoaded: document.readyState === 'complete',
      status: arrival?.responseStatus || null,
      mimeType: document.contentType,
      failure: loadFailure(),
      isDragging: carried !== undefined,
    });
  }

  return {
    /** @param {string} text */
    async answer(text) {
      /** @type {{call: Call | null, carriesDrags: boolean}} */
      const { call, carriesDrags } = JSON.parse(text);
      carryDrags(carriesDrags);
      const outcome = call && (await attend(call));
      return JSON.stringify({ outcome, status: status() });
    },
    /** @param {string} wanted @param {number} number */
    element: (wanted, number) => (wanted === token && native(elementNumbered(number))?.isConnected ? elementNumbered(number) : null),
  };
}

function halt() {
  window.stop();
}
