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
    // The browser counts an SVG group as drawn even with `display: none`.
    if (node instanceof SVGGElement && getComputedStyle(node).display === 'none') return null;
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

/** What a style says of how a box can move. The engine has the same flags. */
const BOX = { exists: 1, isLoose: 2, floats: 4, clips: 8, isLazy: 16 };
const STATEFUL_TAGS = new Set(['input', 'textarea', 'select', 'option', 'button', 'form', 'fieldset', 'progress', 'details', 'dialog', 'video', 'audio']);

/** @param {CSSStyleDeclaration} style */
function flagsOf({ position, cssFloat, overflow, contentVisibility }) {
  const isLoose = position !== 'static' && position !== 'relative';
  return BOX.exists | (isLoose ? BOX.isLoose : 0) | (cssFloat === 'none' ? 0 : BOX.floats) | (overflow === 'visible' ? 0 : BOX.clips) | (contentVisibility === 'auto' ? BOX.isLazy : 0);
}

/** Notes what about an element has to be polled, because it can change by itself. @param {Mirror} mirror @param {Twin} twin */
function watchByTag(mirror, twin) {
  const { tag } = twin;
  const element = /** @type {Element} */ (twin.node);
  if (tag.includes('-') || STATEFUL_TAGS.has(tag)) mirror.stateful.add(twin);
  const hasPicker = tag === 'input' && element.matches('[list], [type]:not([type=text], [type=number], [type=checkbox], [type=radio], [type=hidden])');
  if (hasPicker || tag === 'select' || tag === 'details' || tag === 'dialog') mirror.openable.add(twin);
  if (tag === 'dialog' || Element.prototype.hasAttribute.call(element, 'popover')) mirror.popUps.add(twin);
  if (tag === 'input' || tag === 'textarea' || tag === 'select' || tag === 'label') mirror.fields.set(twin, fieldState(element, tag));
  else if (tag === 'img' ? !Reflect.get(element, 'complete') : tag === 'video' || tag === 'object' || tag === 'embed') mirror.growing.add(twin);
  else if (tag === 'marquee') mirror.moving.add(twin);
  else if ((tag === 'set' || tag.startsWith('animate')) && twin.parent) mirror.moving.add(twin.parent);
}

/** @param {Mirror} mirror @param {Twin} twin @param {number} flags */
function watchByStyle(mirror, twin, flags) {
  if (flags & BOX.isLoose) mirror.positioned.add(twin);
  else if (flags & BOX.floats) mirror.floats.add(twin);
  if (flags & BOX.isLazy) mirror.growing.add(twin);
  const isClosedSelect = twin.node instanceof HTMLSelectElement && !twin.node.multiple && twin.node.size <= 1;
  const isPane = flags & BOX.clips && !isClosedSelect && !/^(html|img|input|textarea|svg|iframe|canvas|video)$/.test(twin.tag);
  if (isPane) mirror.panes.set(twin, scrollStateOf(/** @type {Element} */ (twin.node)));
}

/** @param {Mirror} mirror @param {Twin} twin */
function unwatch(mirror, twin) {
  for (const watched of [mirror.fields, mirror.stateful, mirror.popUps, mirror.openable, mirror.positioned, mirror.floats, mirror.panes, mirror.growing]) watched.delete(twin);
}

/** Takes the boxes that the capture measured as those that later ones are compared with. @param {Mirror} mirror @param {string} encoded */
function adoptBoxes(mirror, encoded) {
  const numbers = new Float32Array(Uint8Array.fromBase64(encoded).buffer);
  if (numbers.length !== mirror.elements.length * 5) doubt('the capture has other elements');
  /** Where in `numbers` the box is that each node's children are measured from. */
  const origins = new Int32Array(mirror.serials).fill(-1);
  mirror.elements.forEach((twin, index) => {
    const [at, from] = [index * 5, origins[twin.parent?.serial ?? 0]];
    const flags = numbers[at];
    origins[twin.serial] = flags ? at : from;
    twin.box = null;
    if (!flags) return;
    const [x, y] = from < 0 ? [0, 0] : [numbers[from + 1], numbers[from + 2]];
    twin.box = { x: numbers[at + 1] - x, y: numbers[at + 2] - y, width: numbers[at + 3], height: numbers[at + 4] };
    twin.isDrawn = true;
    if (flags !== BOX.exists) watchByStyle(mirror, twin, flags);
  });
  // How far a pane was scrolled at the capture is not known.
  for (const twin of mirror.panes.keys()) {
    const { scrollWidth, scrollHeight, clientWidth, clientHeight } = native(/** @type {Element} */ (twin.node));
    if (scrollWidth > clientWidth || scrollHeight > clientHeight) mirror.panes.set(twin, '');
  }
}

/** Whether a node's children can have boxes. @param {Twin | null} twin @returns {boolean} */
function isDrawn(twin) {
  return twin !== null && (twin.isDrawn ??= mayBeDrawn(twin) && getComputedStyle(/** @type {Element} */ (twin.node)).display === 'contents');
}

/** Whether a node's parent draws it. The content of closed `details` is not asked, since that would give it boxes. @param {Twin} twin @returns {boolean} */
function mayBeDrawn(twin) {
  const { parent } = twin;
  if (!isDrawn(parent)) return false;
  if (parent?.tag !== 'details' || !(parent.node instanceof HTMLDetailsElement) || parent.node.open) return true;
  return parent.children.find(child => child.tag === 'summary') === twin || getComputedStyle(parent.node, '::details-content').contentVisibility !== 'hidden';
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
  update.maxShift = Math.max(update.maxShift, Math.abs(shift) || 0);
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
  const { isInColumns } = update;
  const style = parent.tag && parent.box && parent.children.length > 0 ? getComputedStyle(/** @type {Element} */ (parent.node)) : null;
  update.isInColumns ||= style !== null && style.columnCount + style.columnWidth !== 'autoauto';
  parent.children.forEach((child, at, all) => {
    const { node } = child;
    // White space between two blocks is never drawn. Telling that once is cheaper than measuring it every time.
    if (child.box === undefined && node instanceof Text && !node.data.trim() && !isInLine(all[at - 1]) && !isInLine(all[at + 1])) {
      if (parent.node instanceof Element && getComputedStyle(parent.node).getPropertyValue('white-space-collapse') === 'collapse') child.isGap = true;
      if (child.isGap) child.box = null;
    }
    if (!child.isGap || update.dirt.restyled.has(node)) checkNode(update, child, origin);
  });
  update.isInColumns = isInColumns;
}

/** Brings one node up to date, and whatever inside it may have changed. @param {Update} update @param {Twin} twin @param {Point} origin */
function checkNode(update, twin, origin) {
  const { mirror, dirt } = update;
  const { node } = twin;
  if (dirt.restyled.has(node)) return readNode(update, twin, origin, true);
  const isOnPath = update.path.has(twin);
  const isShown = twin.tag ? isDrawn(twin) : mayBeDrawn(twin);
  if (!isShown && !isOnPath) return undefined;

  const [old, box] = [twin.box ?? null, isShown ? boxOfNode(node, mirror) : null];
  const isResized = !hasSameSize(old, box);
  if (node instanceof Element ? isResized && restylesInside(node, old, box) : box && twin.box === null) return readNode(update, twin, origin, true);
  // The box of a pseudo-element cannot be measured, so it is estimated again.
  if (dirt.edited.has(node) || (box && (isOnPath || isResized) && node instanceof Element && hasGeneratedText(node))) return readNode(update, twin, origin, false);
  if (keepBox(update, twin, box, origin)) update.places.push([twin.serial, box && [box.x, box.y, box.width, box.height]]);
  if (twin.children.length === 0) return undefined;
  const isBesideFloat = box !== null && update.reflowing.some(({ top, bottom }) => box.y < bottom + update.maxShift && box.y + box.height > top - update.maxShift);
  // A block that runs over several columns keeps its box while its content moves from one to another.
  const isSplit = update.isInColumns && native(/** @type {Element} */ (node)).getClientRects().length > 1;
  return isOnPath || isResized || isBesideFloat || isSplit || mayReflow(twin) ? checkChildren(update, twin, box ?? origin) : undefined;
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
  for (const twin of mirror.growing) if (isDrawn(twin) && !hasSameSize(twin.box ?? null, boxOfNode(twin.node, mirror))) dirt.disturbed.add(twin.node);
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
