// Finds the boxes that have moved. It measures the children of what has changed and of its ancestors. A box of the
// same size as before has moved as a whole, so nothing inside it is measured.

/** A smaller difference is rounding. */
const SAME_WITHIN_PX = 0.13;

const [measureElement, isElementDrawn] = [Element.prototype.getBoundingClientRect, Element.prototype.checkVisibility];

/** @param {DOMRect} box @param {Point} scroll @returns {Box} */
function inDocument(box, scroll) {
  return { x: box.x + scroll.x, y: box.y + scroll.y, width: box.width, height: box.height };
}

/** @param {Node} node @param {Mirror} mirror @returns {Box | null} */
function boxOfNode(node, mirror) {
  if (node instanceof Element) {
    const box = isElementDrawn.call(node) ? inDocument(measureElement.call(node), mirror.scroll) : null;
    return box && node instanceof SVGGeometryElement && Math.min(box.width, box.height) <= 1 ? withStroke(node, box) : box;
  }
  mirror.range.selectNodeContents(node);
  const box = mirror.range.getBoundingClientRect();
  return box.height > 0 || mirror.range.getClientRects().length > 0 ? inDocument(box, mirror.scroll) : null;
}

/** A capture counts a shape's stroke, which is all that there is of a line or a dot. @param {SVGGeometryElement} shape @param {Box} box */
function withStroke(shape, box) {
  const { stroke, strokeWidth } = getComputedStyle(shape);
  const matrix = stroke === 'none' ? null : shape.getScreenCTM();
  const width = matrix ? (parseFloat(strokeWidth) || 0) * Math.hypot(matrix.a, matrix.b) : 0;
  return { x: box.x - width / 2, y: box.y - width / 2, width: box.width + width, height: box.height + width };
}

/** @param {Box} box @param {Point} origin @returns {Box} */
function fromOrigin(box, origin) {
  return { x: box.x - origin.x, y: box.y - origin.y, width: box.width, height: box.height };
}

/** @param {number} one @param {number} other */
function isNear(one, other) {
  return Math.abs(one - other) <= SAME_WITHIN_PX;
}

/** @param {Box | null} one @param {Box | null} other */
function hasSameSize(one, other) {
  return one && other ? isNear(one.width, other.width) && isNear(one.height, other.height) : one === other;
}

/** @param {Element} pane */
function scrollStateOf(pane) {
  return `${native(pane).scrollLeft} ${native(pane).scrollTop}`;
}

/** Notes what about an element has to be polled, because it can change by itself. @param {Mirror} mirror @param {Twin} twin @param {CSSStyleDeclaration | null} style Null without a box. */
function watchElement(mirror, twin, style) {
  const element = /** @type {Element} */ (twin.node);
  const tag = native(element).localName;
  if (tag === 'input' || tag === 'textarea' || tag === 'select' || tag === 'label') mirror.fields.set(twin, fieldState(element));
  if (element instanceof SVGAnimationElement) mirror.moving.add(mirror.nodes.get(element.targetElement ?? element) ?? twin);
  if (!style) return;
  const { position, overflow } = style;
  if (position !== 'static' && position !== 'relative') mirror.positioned.add(twin);
  else if (style.cssFloat !== 'none') mirror.floats.add(twin);
  if (overflow !== 'visible' && twin.parent?.node !== document) mirror.panes.set(twin, scrollStateOf(element));
  const isLoading = element instanceof HTMLImageElement ? !element.complete : tag === 'video' || tag === 'object' || tag === 'embed';
  if (isLoading || style.contentVisibility === 'auto') mirror.growing.add(twin);
  if (tag === 'marquee') mirror.moving.add(twin);
}

/** @param {Mirror} mirror @param {Twin} twin */
function unwatch(mirror, twin) {
  for (const watched of [mirror.fields, mirror.positioned, mirror.floats, mirror.panes, mirror.growing, mirror.moving]) watched.delete(twin);
}

/** Whether what is inside an element can move although the element keeps its size. @param {Twin} twin */
function mayReflow(twin) {
  if (twin.reflows === undefined) {
    const style = getComputedStyle(/** @type {Element} */ (twin.node));
    const { display } = style;
    const isSubgrid = display.includes('grid') && `${style.gridTemplateColumns}${style.gridTemplateRows}`.includes('subgrid');
    twin.reflows = isSubgrid || (/^(inline|contents|ruby|table-row|table-.*-group)$/.test(display) && !(twin.node instanceof SVGElement));
  }
  return twin.reflows;
}

/** The corner that a node's box is measured from. @param {Mirror} mirror @param {Twin} twin @returns {Point} */
function originOf(mirror, twin) {
  let holder = twin.parent;
  while (holder && !holder.box) holder = holder.parent;
  return (holder && boxOfNode(holder.node, mirror)) ?? { x: 0, y: 0 };
}

/** Stores a node's box, and notes what that may do to its neighbours. True if it has moved. @param {Update} update @param {Twin} twin @param {Box | null} box @param {Point} origin */
function keepBox(update, twin, box, origin) {
  const [old, now] = [twin.box ?? null, box && fromOrigin(box, origin)];
  const isResized = !hasSameSize(old, now);
  if (twin.box !== undefined && !isResized && (!old || !now || (isNear(old.x, now.x) && isNear(old.y, now.y)))) return false;
  twin.box = now;
  if (!(twin.node instanceof Element)) return true;
  update.hasMoved = true;
  const shift = old && now ? now.y - old.y : NaN;
  const isTorn = !isNear(shift, update.lastShift);
  update.lastShift = shift;
  for (const it of [old, now]) {
    if (it && isResized) update.seams.push(origin.y + it.y + it.height);
    if (it && isTorn) update.seams.push(origin.y + it.y);
    if (it && update.mirror.floats.has(twin)) update.bands.push({ top: origin.y + it.y, bottom: origin.y + it.y + it.height });
  }
  return true;
}

/** Measures the children of a node. @param {Update} update @param {Twin} parent @param {Point} origin */
function checkChildren(update, parent, origin) {
  const isInLine = (/** @type {Twin | undefined} */ twin) => twin && (!(twin.node instanceof Element) || !twin.box || /inline|ruby|math/.test(getComputedStyle(twin.node).display));
  parent.children.forEach((child, at, all) => {
    const { node } = child;
    // White space between two blocks is never drawn. Telling that once is cheaper than measuring it every time.
    if (child.box === undefined && node instanceof Text && !node.data.trim() && !isInLine(all[at - 1]) && !isInLine(all[at + 1])) {
      if (parent.node instanceof Element && getComputedStyle(parent.node).getPropertyValue('white-space-collapse') === 'collapse') child.isGap = true;
      if (child.isGap) child.box = null;
    }
    if (!child.isGap || update.dirt.restyled.has(node)) checkNode(update, child, origin);
  });
}

/** Brings one node up to date, and whatever inside it may have changed. @param {Update} update @param {Twin} twin @param {Point} origin */
function checkNode(update, twin, origin) {
  const { mirror, dirt } = update;
  const { node } = twin;
  if (dirt.restyled.has(node)) return readNode(update, twin, origin, true);
  const isOnPath = update.path.has(twin);
  const isShown = twin.parent?.isDrawn === true && (twin.isDrawn || !(node instanceof Element));
  if (!isShown && !isOnPath) return undefined;

  const [old, box] = [twin.box ?? null, isShown ? boxOfNode(node, mirror) : null];
  const isResized = !hasSameSize(old, box);
  if (node instanceof Element ? isResized && restylesInside(node, old, box) : box && twin.box === null) return readNode(update, twin, origin, true);
  // The box of a pseudo-element cannot be measured, so it is estimated again.
  if (dirt.edited.has(node) || (box && (isOnPath || isResized) && node instanceof Element && hasGeneratedText(node))) return readNode(update, twin, origin, false);
  if (keepBox(update, twin, box, origin)) update.places.push([twin.serial, box && [box.x, box.y, box.width, box.height]]);
  if (twin.children.length === 0) return undefined;
  const isBesideFloat = box !== null && update.reflowing.some(({ top, bottom }) => box.y < bottom && box.y + box.height > top);
  return isOnPath || isResized || isBesideFloat || mayReflow(twin) ? checkChildren(update, twin, box ?? origin) : undefined;
}

/** Whether an element's change of size can have restyled it, as with a container query. @param {Element} element @param {Box | null} old @param {Box | null} now */
function restylesInside(element, old, now) {
  if (!old || !now) return true;
  const { containerType } = getComputedStyle(element);
  return containerType !== 'normal' && (containerType !== 'inline-size' || !isNear(old.width, now.width));
}

/** Brings the mirror up to date. @param {Update} update @param {boolean} hasScrolled */
function checkLayout(update, hasScrolled) {
  const { mirror, dirt, path } = update;
  for (const [twin, state] of mirror.panes) {
    const now = scrollStateOf(/** @type {Element} */ (twin.node));
    if (now !== state) dirt.disturbed.add(twin.node);
    if (now !== state) mirror.panes.set(twin, now);
  }
  for (const twin of mirror.growing) if (!hasSameSize(twin.box ?? null, boxOfNode(twin.node, mirror))) dirt.disturbed.add(twin.node);
  for (const node of [...dirt.restyled, ...dirt.edited, ...dirt.disturbed]) {
    for (let twin = mirror.nodes.get(node) ?? null; twin && !path.has(twin); twin = twin.parent) path.add(twin);
  }
  if (path.size > 0) checkChildren(update, mirror.top, { x: 0, y: 0 });
  forgetDropped(update);
  for (const done of [dirt.restyled, dirt.edited, path]) done.clear();
  if (!update.hasMoved && !hasScrolled) return;

  // These can stay behind when the box around them moves, or be pushed by one that is far away in the tree.
  for (const twin of [...mirror.positioned, ...(update.hasMoved ? mirror.floats : [])]) checkNode(update, twin, originOf(mirror, twin));
  if (update.seams.length + update.bands.length === 0) return;
  // Lines wrap around a float from other parts of the tree, so what lies beside it may have changed within its box.
  const seams = update.seams.splice(0).toSorted((one, other) => one - other);
  const floats = [...mirror.floats].flatMap(twin => boxOfNode(twin.node, mirror) ?? []).map(box => ({ top: box.y, bottom: box.y + box.height }));
  update.reflowing = [...update.bands, ...floats.filter(({ top, bottom }) => (seams.find(seam => seam >= top) ?? Infinity) < bottom)];
  if (update.reflowing.length > 200) doubt('too much has changed');
  if (update.reflowing.length > 0) checkChildren(update, mirror.top, { x: 0, y: 0 });
}
