// What a capture by the browser says of a box, as far as a script can work it out from styles.

const STACKING_EFFECTS = ['transform', 'translate', 'scale', 'rotate', 'filter', 'backdrop-filter', 'perspective', 'clip-path', 'mask-image'];

/** @param {CSSStyleDeclaration} style */
function stacksByEffect(style) {
  if (style.opacity !== '1' || style.isolation === 'isolate' || style.contentVisibility === 'auto') return true;
  if (/paint|layout|strict|content/.test(style.contain) || /transform|opacity/.test(style.willChange)) return true;
  return STACKING_EFFECTS.some(name => !/^(none)?$/.test(style.getPropertyValue(name)));
}

/**
 * A script cannot measure a pseudo-element, so this is the area in which one of its size may lie.
 * @param {CSSStyleDeclaration} style @param {Box} box @returns {Box}
 */
function generatedArea(style, box) {
  if (style.position === 'fixed') return { x: 0, y: 0, width: innerWidth, height: innerHeight };
  const spare = (/** @type {string} */ size, /** @type {number} */ own) => Math.max(0, (parseFloat(size) || 0) - own);
  const [x, y] = [spare(style.width, box.width), spare(style.height, box.height)];
  return { x: box.x - x, y: box.y - y, width: box.width + 2 * x, height: box.height + 2 * y };
}
