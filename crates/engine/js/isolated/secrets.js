// FilterSettings where secrets are drawn. It is told nodes and offsets, and never a secret.

/**
 * A part of a text node. `length` is that of the whole text as it was captured.
 * @typedef {{start: number, end: number, length: number}} TextPart
 */

/**
 * The boxes that each node, or the given part of it, takes in the viewport.
 * @param {(TextPart | null)[]} parts
 * @param {...Node} nodes
 * @returns {Box[][]}
 */
function secretBoxes(parts, ...nodes) {
  return nodes.map((node, index) => {
    if (node instanceof Element) return isDrawnLegibly(node) ? clipped([...node.getClientRects()], node, false) : [];
    if (!(node instanceof Text)) return [];
    const range = new Range();
    range.selectNodeContents(node);
    const part = parts[index];
    // The whole node is covered if its length differs from the captured text. That happens when the text has changed,
    // or when CSS draws it longer than it is written.
    if (part?.length === node.length) {
      range.setStart(node, part.start);
      range.setEnd(node, part.end);
    }
    const parent = node.assignedSlot ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : node.parentElement);
    return parent && isDrawnLegibly(parent) ? clipped([...range.getClientRects()], parent, true) : [];
  });
}

/** @param {Element} element */
function isDrawnLegibly(element) {
  const style = getComputedStyle(element);
  const hasDots = !/^(none)?$/.test(style.getPropertyValue('-webkit-text-security'));
  return style.visibility === 'visible' && !hasDots && lineage(element).every(outer => getComputedStyle(outer).opacity !== '0');
}

/**
 * Clips boxes to the scroll containers around an element, so that nothing is painted over for a secret that is scrolled
 * out of view.
 * @param {Box[]} boxes
 * @param {Element} element
 * @param {boolean} areInside Whether the element itself clips them.
 */
function clipped(boxes, element, areInside) {
  let left = boxes.map(({ x, y, width, height }) => ({ x, y, width, height }));
  // A frame draws nothing outside its window, but a screenshot of the whole page does.
  if (window !== window.top) left = left.map(box => overlap(box, { x: 0, y: 0, width: innerWidth, height: innerHeight }));
  for (const outer of lineage(element)) {
    if (outer === document.body || outer === document.documentElement) break;
    const { overflowX, overflowY, display, position } = getComputedStyle(outer);
    const clips = overflowX !== 'visible' && overflowY !== 'visible' && /block|flex|grid/.test(display);
    if (clips && outer instanceof HTMLElement && (areInside || outer !== element)) {
      const pane = outer.getBoundingClientRect();
      left = left.map(box => overlap(box, pane));
    }
    // A positioned box can escape the clipping of its ancestors. Clipping stops here, since covering too much is safe.
    if (position === 'absolute' || position === 'fixed') break;
  }
  return left.filter(box => box.width > 0 && box.height > 0);
}
