// The witness's eyes and ears in a page. It has a world of its own, and shares no code with tabwire's scripts.

/** @param {(event: string) => void} tell */
function witness(tell) {
  let [mutations, scrolls] = [0, 0];
  /** @type {[number, number]} */
  let pointer = [0, 0];
  for (const type of ['pointerdown', 'pointermove', 'keydown', 'wheel', 'beforeinput']) {
    addEventListener(type, event => {
      if (event.isTrusted && event instanceof PointerEvent) pointer = [event.clientX, event.clientY];
      if (event.isTrusted) tell(type);
    }, { capture: true, passive: true });
  }
  // A new document learns of a pointer that rests only by this event.
  addEventListener('pointerover', event => (pointer = [event.clientX, event.clientY]), true);
  addEventListener('scroll', () => (scrolls += 1), true);
  new MutationObserver(records => (mutations += records.length)).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });

  /** @param {DOMRect} box */
  const areaOf = ({ x, y, width, height }) => [x, y, width, height];

  /** Whether the pointer would meet the element in the middle of `box`. @param {Element} element @param {DOMRect} box */
  function isOnTop(element, box) {
    if (box.width < 4 || box.height < 4 || !element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    return element.contains(root.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
  }

  /** The texts in the viewport that nothing covers. @param {Node} scope @returns {string[]} */
  function texts(scope) {
    const [walker, range] = [document.createTreeWalker(scope, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT), new Range()];
    const found = [];
    for (let node; (node = walker.nextNode()); ) {
      if (node instanceof Element && node.shadowRoot) found.push(...texts(node.shadowRoot));
      const parent = node.parentElement;
      if (!(node instanceof Text) || !parent || !node.data.trim() || parent.closest('select, textarea')) continue;
      range.selectNodeContents(node);
      const [box] = range.getClientRects();
      const isInView = box && box.bottom > 0 && box.top < innerHeight;
      if (isInView && isOnTop(parent, box) && !/^rgba.*, 0\)$/.test(getComputedStyle(parent).color)) found.push(node.data.trim());
    }
    return found;
  }

  return {
    look() {
      const focus = document.activeElement === document.body ? null : document.activeElement;
      const markup = /html|xml/.test(document.contentType);
      return { document: performance.timeOrigin, markup, mutations, scrolls, pointer, texts: texts(document), focus: focus && areaOf(focus.getBoundingClientRect()) };
    },
    /** The box of an element that takes the pointer, or null. @param {Element} element */
    reach(element) {
      const [box] = element instanceof Element ? element.getClientRects() : [];
      return box && isOnTop(element, box) ? areaOf(box) : null;
    },
    /** Whether the element under the middle of an area, or one around that, has just that area. @param {number[]} area */
    fills([x = 0, y = 0, width = 0, height = 0]) {
      for (let at = document.elementFromPoint(x + width / 2, y + height / 2); at; at = at.parentElement) {
        const own = areaOf(at.getBoundingClientRect());
        if ([x, y, width, height].every((length, side) => Math.abs(length - (own[side] ?? 0)) <= 1)) return isOnTop(at, at.getBoundingClientRect());
      }
      return false;
    },
  };
}

Reflect.set(globalThis, 'witnessed', Reflect.get(globalThis, 'witnessed') ?? witness(event => Reflect.get(globalThis, 'witnessHeard')(event)));
