// Hooks the page's APIs to record what WebDriver cannot ask the browser for, such as closed shadow roots and click
// listeners. With BiDi this runs before the page's scripts. Without BiDi it runs at the first call, and misses whatever
// happened earlier.

/**
 * @typedef {object} PageNotes
 * @property {WeakMap<Element, ShadowRoot>} roots Closed ones too.
 * @property {WeakMap<Element, ElementInternals>} internals
 * @property {WeakSet<Element>} listening Elements that were given a listener for clicks.
 * @property {HTMLInputElement | null} chooser The input whose file chooser was last held back.
 * @property {{level: string, text: string}[]} messages Console lines that the driver has not collected.
 * @property {number} droppedMessages How many older ones made way for those.
 * @property {(source: string) => unknown} evaluate
 * @property {typeof fetch} fetch
 * @property {Element['getBoundingClientRect']} measure
 * @property {object} globals As they were before the page, or `trackActivity`, could replace them.
 */

/** @param {string} channel @param {boolean} isHeard The driver gets the console and the requests as events. @returns {PageNotes} */
function notePage(channel, isHeard) {
  const MAX_MESSAGES = 1000;
  const key = Symbol.for('tabwire.notes');
  const known = Reflect.get(window, key);
  if (known) return known;
  const { apply } = Reflect;
  const { addEventListener } = EventTarget.prototype;
  const { Element } = window;
  /** @type {PageNotes} */
  const notes = {
    roots: new WeakMap(),
    internals: new WeakMap(),
    listening: new WeakSet(),
    chooser: null,
    messages: [],
    droppedMessages: 0,
    // oxlint-disable-next-line no-eval -- `evaluate` is the action that runs a caller's script.
    evaluate: window.eval,
    fetch: window.fetch.bind(window),
    measure: Element.prototype.getBoundingClientRect,
    globals: {
      ...{ Node, Element, Document, Range, Event, CustomEvent, File, Blob, Image, MutationObserver },
      getComputedStyle: window.getComputedStyle.bind(window),
      requestAnimationFrame: window.requestAnimationFrame.bind(window),
      AbortSignal: { timeout: AbortSignal.timeout.bind(AbortSignal), any: (/** @type {AbortSignal[]} */ signals) => AbortSignal.any(signals) },
    },
  };
  Object.defineProperty(window, key, { value: notes });

  /** @param {any} owner @param {string} name @param {(self: any, args: any[], result: any) => unknown} note */
  function after(owner, name, note) {
    if (typeof owner[name] !== 'function') return;
    owner[name] = new Proxy(owner[name], {
      apply(original, self, args) {
        const result = apply(original, self, args);
        note(self, args, result);
        return result;
      },
    });
  }

  /** @param {unknown} target @returns {target is HTMLInputElement} */
  const choosesFiles = target => target instanceof HTMLInputElement && target.type === 'file' && !target.disabled;

  /**
   * Intercepts a click that would open the system's file chooser, which WebDriver cannot operate.
   * @param {Event} event
   */
  function holdChooser(event) {
    const [target] = event.composedPath();
    if (!choosesFiles(target) || event.defaultPrevented) return;
    event.preventDefault();
    notes.chooser = target;
  }

  /** @param {string} level @param {unknown[]} values */
  function noteMessage(level, values) {
    try {
      const spell = (/** @type {unknown} */ value) => (typeof value === 'object' && !(value instanceof Error) ? JSON.stringify(value) : String(value));
      notes.messages.push({ level, text: values.map(spell).join(' ') });
    } catch {
      notes.messages.push({ level, text: '[a value that cannot be written out]' });
    }
    if (notes.messages.length > MAX_MESSAGES) {
      notes.messages.shift();
      notes.droppedMessages += 1;
    }
  }

  after(Element.prototype, 'attachShadow', (host, _, root) => notes.roots.set(host, root));
  after(HTMLElement.prototype, 'attachInternals', (host, _, internals) => notes.internals.set(host, internals));
  after(EventTarget.prototype, 'addEventListener', (target, [type]) => {
    if ((type === 'click' || type === 'mousedown' || type === 'mouseup') && target instanceof Element) notes.listening.add(target);
  });
  apply(addEventListener, window, ['click', holdChooser, true]);
  // The click of an input outside the document, or inside a closed root, cannot be seen from the window.
  HTMLElement.prototype.click = new Proxy(HTMLElement.prototype.click, {
    apply(click, self, args) {
      if (choosesFiles(self)) apply(addEventListener, self, ['click', holdChooser]);
      return apply(click, self, args);
    },
  });
  if (HTMLInputElement.prototype.showPicker) {
    HTMLInputElement.prototype.showPicker = new Proxy(HTMLInputElement.prototype.showPicker, {
      apply: (show, self, args) => (choosesFiles(self) ? void (notes.chooser = self) : apply(show, self, args)),
    });
  }
  if (!isHeard) {
    for (const level of ['debug', 'log', 'info', 'warn', 'error']) after(console, level, (_, values) => noteMessage(level, values));
    window.addEventListener('error', event => noteMessage('error', [event.message]));
    window.addEventListener('unhandledrejection', event => noteMessage('error', ['Uncaught (in promise)', event.reason]));
  }
  trackActivity(channel, !isHeard);
  return notes;
}
