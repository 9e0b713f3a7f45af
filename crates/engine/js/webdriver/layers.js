// The order in which boxes are painted, worked out from their styles.

/**
 * A positioned box or a stacking context, with the boxes that are painted with it.
 * @typedef {object} Layer
 * @property {number} height Its `z-index`.
 * @property {number} order
 * @property {Layer[]} inner
 * @property {Layer | null} context The stacking context that holds the layers inside it, which may be itself.
 */

function rootLayer() {
  /** @type {Layer} */
  const layer = { height: 0, order: 0, inner: [], context: null };
  return (layer.context = layer);
}

/** The element's own layer, or else `outer`. @param {Element} element @param {CSSStyleDeclaration} style @param {Layer} outer @param {Layer} page */
function layerOf(element, style, outer, page) {
  const { position, zIndex } = style;
  const parent = zIndex !== 'auto' && position === 'static' ? parentOf(element) : null;
  const hasHeight = zIndex !== 'auto' && (!parent || /flex|grid/.test(getComputedStyle(parent).display));
  const isOnTop = position !== 'static' && matches.call(element, ':modal, :popover-open');
  const stacks = isOnTop || hasHeight || position === 'fixed' || position === 'sticky' || stacksByEffect(style);
  if (!stacks && position === 'static') return outer;
  /** @type {Layer} */
  const layer = { height: isOnTop ? Number.MAX_SAFE_INTEGER : hasHeight ? Number(zIndex) : 0, order: 0, inner: [], context: outer.context };
  (isOnTop ? page : outer.context)?.inner.push(layer);
  if (stacks) layer.context = layer;
  return layer;
}

/** Numbers the layers as Chromium does: each before those inside it, even the negative ones. @param {Layer} page */
function orderLayers(page) {
  const waiting = [page];
  for (let order = 0, layer = waiting.pop(); layer; order += 1, layer = waiting.pop()) {
    layer.order = order;
    for (const inner of layer.inner.toSorted((a, b) => a.height - b.height).toReversed()) waiting.push(inner);
  }
}
