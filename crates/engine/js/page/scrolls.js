// Notices the scrolls that a page starts. A smooth one moves nothing in its first frames, so no event tells of it yet.

/**
 * @param {(isSmooth: () => boolean) => void} note Called for each scroll that may have been started. `isSmooth` reads
 * styles, so it is left to the caller whether to ask.
 */
function trackScrolls(note) {
  const { getComputedStyle } = window;
  const { getBoundingClientRect } = Element.prototype;
  const boxOf = (/** @type {Element} */ element) => /** @type {DOMRect} */ (SAVED.apply(getBoundingClientRect, element, []));
  const isSmoothPane = (/** @type {unknown} */ pane) => pane instanceof Element && getComputedStyle(pane).scrollBehavior === 'smooth';

  /** @param {any} element @returns {Element[]} */
  function smoothPanesAround(element) {
    const panes = [];
    // A form's field can shadow `parentNode`, so the walk could otherwise go round in a circle.
    const seen = new Set();
    for (let node = element; node && !seen.has(node); node = node.assignedSlot ?? node.parentNode ?? node.host) {
      seen.add(node);
      if (isSmoothPane(node)) panes.push(node);
    }
    return panes;
  }

  /** @param {any} options @param {() => boolean} byStyle */
  function noteCall(options, byStyle) {
    note(() => options?.behavior === 'smooth' || (options?.behavior !== 'instant' && byStyle()));
  }

  /** @param {Element} element @param {Element} pane */
  function sticksOutOf(element, pane) {
    const box = boxOf(element);
    const view = pane === document.documentElement ? new DOMRect(0, 0, innerWidth, innerHeight) : boxOf(pane);
    return box.top < view.top || box.left < view.left || box.bottom > view.bottom || box.right > view.right;
  }

  for (const name of ['scroll', 'scrollTo', 'scrollBy']) {
    after(window, name, (_window, [options]) => noteCall(options, () => isSmoothPane(document.documentElement)));
    after(Element.prototype, name, (pane, [options]) => noteCall(options, () => isSmoothPane(pane)));
  }
  for (const name of ['scrollIntoView', 'scrollIntoViewIfNeeded']) {
    after(Element.prototype, name, (element, [options]) => noteCall(options, () => smoothPanesAround(element).length > 0));
  }
  for (const name of ['scrollTop', 'scrollLeft']) afterAccess(Element.prototype, name, 'set', pane => note(() => isSmoothPane(pane)));

  /** @param {string} type @param {(event: Event) => boolean} startsSmoothScroll */
  function follow(type, startsSmoothScroll) {
    SAVED.apply(SAVED.listen, window, [type, (/** @type {Event} */ event) => startsSmoothScroll(event) && note(() => true), true]);
  }
  // Going to a fragment fires this, even to the one that the address already has.
  follow('popstate', () => smoothPanesAround(document.querySelector(':target') ?? document.documentElement).length > 0);
  follow('focusin', event => {
    const [element] = event.composedPath();
    return element instanceof Element && smoothPanesAround(element).some(pane => sticksOutOf(element, pane));
  });
}
