// Where an element can be reached by the pointer. Nothing here sends input.

/**
 * @typedef {{state: 'ready' | 'transparent', points: Point[], leaving?: Point, guarded?: boolean}
 *   | {state: 'covered', by: Element}
 *   | {state: 'detached' | 'hidden' | 'disabled' | 'moving' | 'outOfView' | 'inert' | 'unplaced' | 'unfocusable'}} Aim
 */

const CONTROLS = 'a[href], button, input, select, textarea, summary';
// Positions to try across a box, as fractions of its size: the middle first, then ever nearer to the edges.
const FRACTIONS = [0.5, 0.25, 0.75, 0.08, 0.92];

/** @param {Element} element */
function isToggle(element) {
  return native(element).matches('input[type=checkbox], input[type=radio], input[type=file]');
}

/** @param {Element} element @returns {Element[]} */
function labelsOf(element) {
  const { labels } = /** @type {{labels?: unknown}} */ (native(element));
  return labels instanceof NodeList ? [.../** @type {NodeListOf<Element>} */ (labels)] : [];
}

/** The boxes that an element draws, or those of its content when it has no size of its own. @param {Element} element @returns {Box[]} */
function boxesOf(element) {
  if (element instanceof HTMLAreaElement) return areaBoxes(element);
  if (canvasAround(element)) return fallbackBoxes(element);
  const onStrokes = strokeBoxes(element);
  if (onStrokes.length > 0) return onStrokes;
  const style = getComputedStyle(element);
  if (style.display !== 'contents' && !native(element).checkVisibility({ visibilityProperty: true })) return [];
  const sized = (/** @type {DOMRectList} */ boxes) => [...boxes].filter(box => box.width > 0 && box.height > 0);
  const own = sized(native(element).getClientRects());
  if (own.length > 0 || style.overflow !== 'visible') return own;
  const content = new Range();
  content.selectNodeContents(element);
  return sized(content.getClientRects());
}

/**
 * Small boxes along the strokes of an SVG shape, or a group of shapes, that has no fill. The middle of its bounds is empty.
 * @param {Element} element @returns {Box[]}
 */
function strokeBoxes(element) {
  if (!(element instanceof SVGElement) || element instanceof SVGSVGElement || !element.checkVisibility({ visibilityProperty: true })) return [];
  const parts = element instanceof SVGGeometryElement ? [element] : [...element.querySelectorAll(':not(g, title, desc)')].slice(0, 8);
  const isBare = (/** @type {Element} */ part) => part instanceof SVGGeometryElement && (part instanceof SVGLineElement || getComputedStyle(part).fill === 'none');
  if (!parts.every(isBare)) return [];
  return /** @type {SVGGeometryElement[]} */ (parts).flatMap(shape => {
    const [length, matrix] = [shape.getTotalLength(), shape.getScreenCTM() ?? undefined];
    const points = length > 0 ? FRACTIONS.map(along => shape.getPointAtLength(length * along)) : [];
    return points.map(({ x, y }) => new DOMPoint(x, y).matrixTransform(matrix)).map(({ x, y }) => ({ x: x - 0.75, y: y - 0.75, width: 1.5, height: 1.5 }));
  });
}

/** @param {HTMLAreaElement} area @returns {Box[]} */
function areaBoxes(area) {
  const map = area.closest('map');
  const image = [...native(document).images].find(({ useMap }) => map !== null && useMap === `#${map.name}`);
  if (!image) return [];
  const whole = image.getBoundingClientRect();
  const numbers = area.coords.split(/[\s,]+/).map(Number);
  if (numbers.length < 3) return [whole];
  const [cx = 0, cy = 0, radius = 0] = numbers;
  const corners = numbers.length === 3 ? [cx - radius, cy - radius, cx + radius, cy + radius] : numbers;
  const xs = corners.filter((_, at) => at % 2 === 0);
  const ys = corners.filter((_, at) => at % 2 === 1);
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return [{ x: whole.x + x, y: whole.y + y, width: Math.max(...xs) - x, height: Math.max(...ys) - y }];
}

/**
 * The part of the viewport in which an element can be visible, after clipping by its scroll containers.
 * @param {Element} element
 */
function windowOnto(element) {
  let view = viewportBox();
  let escapes = false;
  for (const at of lineage(element)) {
    if (at === native(document).body || at === native(document).documentElement) break;
    const { position, overflow, display, transform } = getComputedStyle(at);
    const contains = !escapes || position !== 'static' || transform !== 'none';
    if (at !== element && contains && overflow !== 'visible' && display !== 'inline' && display !== 'contents') {
      view = overlap(view, native(at).getBoundingClientRect());
    }
    if (position === 'fixed' || native(at).matches(':modal, :popover-open')) break;
    if (contains) escapes = position === 'absolute';
  }
  return view;
}

/**
 * Candidate points for a hit test, spread over the parts of `boxes` that are inside `view`.
 * @param {Box[]} boxes
 * @param {Box} view
 */
function spreadOver(boxes, view) {
  const parts = boxes.map(box => overlap(box, view)).filter(part => part.width >= 1 && part.height >= 1).slice(0, 4);
  const points = [];
  for (const down of FRACTIONS) {
    for (const across of FRACTIONS) {
      points.push(...parts.map(part => ({ x: part.x + part.width * across, y: part.y + part.height * down })));
    }
  }
  return points;
}

/** Whether a press on `hit` is a press on `element`. @param {Element} element @param {Element | null} hit */
function receives(element, hit) {
  if (!hit) return false;
  if (holds(element, hit) || liesOverCanvas(hit, element) || isLabelOn(element, hit)) return true;
  const control = lineage(hit).find(at => native(at).matches(CONTROLS));
  if (labelsOf(element).some(label => holds(label, hit) && !(control && holds(label, control)))) return true;
  // The hit also counts if the element is a control's content: text with `pointer-events: none`, or slotted text.
  if (control && !native(element).matches(CONTROLS) && (holds(control, element) || native(element).shadowRoot?.contains(control))) return true;
  if (element instanceof HTMLLabelElement) return element.control === hit;
  if (!control && isOwnTrimming(element, hit)) return true;
  // A custom checkbox is often a styled box that lies over the real input, inside the same wrapper.
  const wrapper = parentOf(element);
  if (!isToggle(element) || control || !wrapper || !holds(wrapper, hit)) return false;
  return native(wrapper).querySelectorAll(CONTROLS).length === 1 && native(hit).getBoundingClientRect().height <= 64;
}

/**
 * Whether `hit` is the canvas that draws `element`, or a clear layer that takes the pointer for that canvas.
 * @param {Element} hit @param {Element} element
 */
function liesOverCanvas(hit, element) {
  const canvas = element instanceof HTMLCanvasElement ? element : canvasAround(element);
  if (!canvas || hit === canvas) return canvas !== null;
  const line = lineage(hit);
  const common = line.findIndex(at => lineage(canvas).slice(1, 4).includes(at) && !native(at).matches('html, body'));
  const isClear = (/** @type {Element} */ at) => {
    const { backgroundColor, backgroundImage, position } = getComputedStyle(at);
    return backgroundColor === 'rgba(0, 0, 0, 0)' && backgroundImage === 'none' && position !== 'fixed' && !native(at).matches(CONTROLS);
  };
  return common >= 0 && line.slice(0, common).every(isClear) && (common === 0 || !native(hit).textContent?.trim());
}

/** Whether `label` lets the pointer through to a shape of its own group, as the text in a diagram's box does. @param {Element} label @param {Element} shape */
function isLabelOn(label, shape) {
  if (!(shape instanceof SVGGeometryElement) || getComputedStyle(label).pointerEvents !== 'none') return false;
  const group = lineage(label).slice(1, 7).find(outer => holds(outer, shape));
  const [inner, outer] = [native(label).getBoundingClientRect(), shape.getBoundingClientRect()];
  // A shape that is far larger is the diagram's background.
  return group instanceof SVGElement && !(group instanceof SVGSVGElement) && outer.height <= inner.height * 12;
}

/**
 * The box that is drawn for a slider or a dropdown whose own input is too small to see.
 * @param {Element} element @returns {Element[]}
 */
function drawnBoxOf(element) {
  if (!native(element).matches('input[type=range], input[role=combobox]') || !native(element).checkVisibility({ visibilityProperty: true })) return [];
  const isRoomy = (/** @type {Element} */ at) => boxesOf(at).map(box => overlap(box, native(at).getBoundingClientRect())).some(box => box.width >= 12 && box.height >= 10);
  const isDrawn = (/** @type {Element} */ at) => isRoomy(at) && getComputedStyle(at).clipPath === 'none' && getComputedStyle(at).clip === 'auto';
  const line = lineage(element).slice(0, 5);
  const outermostHidden = line.slice(0, 3).findLastIndex(at => boxesOf(at).length > 0 && !isDrawn(at) && (at === element || getComputedStyle(at).overflow !== 'visible'));
  return isDrawn(element) && outermostHidden < 0 ? [] : line.slice(outermostHidden + 1).filter(at => at !== element && isRoomy(at)).slice(0, 1);
}

/**
 * Whether `hit` is the value, placeholder or wrapper that a control draws over or around its own input.
 * @param {Element} field @param {Element} hit
 */
function isOwnTrimming(field, hit) {
  if (drawnBoxOf(field).some(box => holds(box, hit))) return true;
  if (!native(field).matches('input[role=combobox], input[readonly], input[aria-haspopup]')) return false;
  const wrapper = lineage(field).slice(1, 5).find(at => holds(at, hit));
  if (!wrapper || native(wrapper).querySelectorAll('input:not([type=hidden], [aria-hidden=true])').length > 1) return false;
  const [outer, inner] = [native(wrapper).getBoundingClientRect(), native(hit).getBoundingClientRect()];
  return outer.height <= native(field).getBoundingClientRect().height + 32 && inner.height <= outer.height + 2 && inner.width <= outer.width + 2;
}

/** Whether `hit` is only another part of the widget that a text field belongs to. @param {Element} field @param {Element} hit */
function sharesWidget(field, hit) {
  const near = lineage(field).slice(1, 4).filter(at => !native(at).matches('html, body, main, form, dialog'));
  const line = lineage(hit);
  const common = line.findIndex(at => near.includes(at));
  return common >= 0 && line.slice(0, common).every(at => getComputedStyle(at).position !== 'fixed' && !native(at).matches('[role$=dialog], dialog'));
}

/** @param {Element} element */
async function holdsStill(element) {
  if (performance.now() - watch.movedAt > 100 && runningAnimations(GEOMETRY, element).length === 0) return true;
  const first = middleOf(native(element).getBoundingClientRect());
  for (let frames = 0; frames < 2; frames += 1) {
    await nextFrame();
    const { x, y } = middleOf(native(element).getBoundingClientRect());
    if (Math.hypot(x - first.x, y - first.y) > 0.5) return false;
  }
  return true;
}

/** Waits, for half a second at most, until an element has stopped moving. @param {Element} element */
async function comesToRest(element) {
  const end = performance.now() + 500;
  while (performance.now() < end) if (await holdsStill(element)) return true;
  return false;
}

/**
 * Returns a point for a small first move, if the pointer is resting on a neighbour of `element`. A list that opened
 * under a resting pointer may activate that neighbour at the next move, wherever the move ends. A real hand starts with
 * a small move, so we do the same.
 * @param {Element} element @returns {{leaving?: Point}}
 */
function departure(element) {
  const { element: under, at } = watch.underRestingPointer ?? {};
  const list = lineage(element).slice(1, 4).findLast(outer => !native(outer).matches('html, body'));
  if (!under || !at || !list || !holds(list, under) || holds(element, under) || holds(under, element)) return {};
  return { leaving: { x: at.x + 1, y: at.y } };
}

/**
 * @typedef {object} AimOptions
 * @property {boolean} enabled The element must be enabled.
 * @property {boolean} keyboard Only keys will be sent, so parts of the element's own widget may lie over it.
 * @property {boolean} spread Find every free point, as an outer frame may cover some.
 * @property {string | null} words The words by which the element was named. The pointer goes to them.
 * @property {Box[]} avoid The controls inside the element, from its top left corner.
 * @property {{longestTimerMs: number | null} | null} brace If the element is ready, start the hit-target check at once,
 *   and arm the document too if a time is given. For keys, also focus the element and select what it holds.
 */

/** @param {Element} element @param {AimOptions} options @returns {Promise<Aim>} */
async function aim(element, options) {
  startWatching();
  if (!native(element).isConnected) return { state: 'detached' };
  const surfaces = [element, ...(isToggle(element) ? labelsOf(element) : [])];
  // An editor's hidden text field has no size, or is out of sight, on purpose.
  const { parentElement } = native(element);
  if (options.keyboard && isEditorProxy(element) && parentElement) surfaces.push(parentElement);
  surfaces.push(...drawnBoxOf(element));
  const drawn = surfaces.filter(surface => boxesOf(surface).length > 0);
  if (!drawn[0]) return { state: canvasAround(element)?.checkVisibility() ? 'outOfView' : 'hidden' };
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  if (options.enabled && isDisabled(control)) return { state: 'disabled' };
  if (!options.keyboard && !(await holdsStill(drawn[0]))) return { state: 'moving' };

  const origin = native(element).getBoundingClientRect();
  const root = rootOf(element);
  /** @type {Point[]} */
  const free = [];
  /** @type {Point[]} */
  const onInnerControl = [];
  /** @type {Element | null} */
  let cover = null;
  let inView = false;
  let onDisabledPart = false;
  for (const surface of drawn) {
    const ofWords = options.words === null ? [] : boxesOfWords(surface, options.words);
    // Any other point of a canvas means something else.
    if (surface instanceof HTMLCanvasElement && options.words !== null && ofWords.length === 0) return { state: 'unplaced' };
    for (const point of spreadOver(ofWords.length > 0 ? ofWords : boxesOf(surface), windowOnto(surface))) {
      inView = true;
      const hit = elementAt(point, root);
      if (options.enabled && !options.keyboard && hit && holds(element, hit) && isDisabled(hit)) onDisabledPart = true;
      else if (receives(element, hit) || (options.keyboard && hit && sharesWidget(element, hit))) {
        const inner = { x: point.x - origin.x, y: point.y - origin.y };
        (options.avoid.some(box => isInside(box, inner)) ? onInnerControl : free).push(point);
      } else if (hit && !holds(hit, element)) cover ??= hit;
      if (free.length > 0 && !options.spread) break;
    }
    if (free.length > 0) break;
  }
  const points = free.length > 0 ? free : onInnerControl;
  if (points.length > 0) {
    const seen = native(control).matches('input, select, textarea, area') || options.keyboard || getComputedStyle(element).display === 'contents';
    const state = seen || native(canvasAround(element) ?? element).checkVisibility({ opacityProperty: true }) ? 'ready' : 'transparent';
    const { leaving } = options.keyboard ? {} : departure(element);
    if (leaving) return { state, points, leaving };
    if (state !== 'ready' || !options.brace) return { state, points };
    if (options.brace.longestTimerMs !== null) arm(options.brace.longestTimerMs, element);
    if (options.keyboard && !focusOn(element, 'all')) return { state: 'unfocusable' };
    expectHit(element, options.keyboard ? 'keys' : 'pointer');
    return { state, points, guarded: true };
  }
  // The element is a component or wrapper that consists only of a disabled control.
  if (onDisabledPart) return { state: 'disabled' };
  cover ??= inView ? ([...native(document).querySelectorAll(':modal')].find(modal => !holds(modal, element)) ?? null) : null;
  if (cover) return { state: 'covered', by: cover };
  return { state: inView ? 'inert' : 'outOfView' };
}

/**
 * A point on the row or card around a control that is not shown, since hovering there may show it. Null if there is none.
 * @param {Element} control
 */
async function hoverPoint(control) {
  const isOnPage = (/** @type {Element} */ at) => boxesOf(at).some(box => box.x + box.width + scrollX > 0 && box.x < native(documentPane()).scrollWidth);
  const row = lineage(control).slice(1, 7).find(isOnPage);
  if (!row || native(row).matches('html, body, main, form, dialog, details') || native(row).clientHeight > 400) return null;
  await reveal(row, 'nearest');
  return spreadOver(boxesOf(row), windowOnto(row)).find(point => holds(row, elementAt(point, rootOf(row)))) ?? null;
}

/** Scrolls at once, whatever `scroll-behavior` says. @param {Element} element @param {ScrollLogicalPosition} block */
async function reveal(element, block) {
  const shown = isToggle(element) ? [...labelsOf(element), element] : [element, ...native(element).children];
  const surface = canvasAround(element) ?? shown.find(each => native(each).getClientRects().length > 0) ?? element;
  native(surface).scrollIntoView({ block, inline: block === 'center' || block === 'nearest' ? 'nearest' : 'center', behavior: 'instant' });
  await nextFrame();
  await revealOnCanvas(element);
}

/** How an element's own pixels are scaled and turned on the screen. @param {Element} element */
function distortionOf(element) {
  let matrix = new DOMMatrix();
  for (const at of lineage(element)) {
    const { transform, rotate, scale, zoom } = getComputedStyle(at);
    const [across = 1, down = across] = scale === 'none' ? [] : scale.split(' ').map(Number);
    const own = new DOMMatrix().scale(Number(zoom) || 1).rotate(parseFloat(rotate) || 0).scale(across, down);
    matrix = own.multiply(new DOMMatrix(transform)).multiply(matrix);
  }
  return matrix;
}

/**
 * Converts points from a child frame's viewport to this document's viewport.
 * @param {HTMLElement} frame
 * @param {Point[]} points
 */
function outOfFrame(frame, points) {
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const { a, b, c, d } = distortionOf(frame);
  // The centre is the reference point, because a rotated or scaled box has the same centre as its bounding rectangle.
  const middle = middleOf(frame.getBoundingClientRect());
  return points.map(point => {
    const x = point.x + frame.clientLeft + parseFloat(paddingLeft) - frame.offsetWidth / 2;
    const y = point.y + frame.clientTop + parseFloat(paddingTop) - frame.offsetHeight / 2;
    return { x: middle.x + a * x + c * y, y: middle.y + b * x + d * y };
  });
}

/**
 * Hit-tests a child frame's candidate points in this document, and keeps those that nothing here covers.
 * @param {HTMLElement} frame
 * @param {Point[]} points
 * @returns {Promise<Aim>}
 */
async function aimThrough(frame, points) {
  startWatching();
  if (!frame.isConnected) return { state: 'detached' };
  if (boxesOf(frame).length === 0) return { state: 'hidden' };
  if (!(await holdsStill(frame))) return { state: 'moving' };
  const view = windowOnto(frame);
  const inView = outOfFrame(frame, points).filter(point => isInside(view, point));
  const free = inView.filter(point => elementAt(point, rootOf(frame)) === frame);
  if (free.length > 0) return { state: 'ready', points: free };
  const cover = inView[0] && elementAt(inView[0], rootOf(frame));
  if (!cover) return { state: 'outOfView' };
  return holds(cover, frame) ? { state: 'inert' } : { state: 'covered', by: cover };
}

/**
 * The point at which to drop on an element, or null while that point is out of view. There is no hit test, because the
 * dragged copy may lie over the element.
 * @param {Element} element @param {'on' | 'before' | 'after'} place
 */
function dropPoint(element, place) {
  const box = native(element).getBoundingClientRect();
  const view = windowOnto(element);
  if (place === 'on') {
    const part = overlap(box, view);
    return part.width >= Math.min(box.width, 24) && part.height >= Math.min(box.height, 24) ? middleOf(part) : null;
  }
  const neighbour = [native(element).previousElementSibling, native(element).nextElementSibling]
    .filter(each => each && !/absolute|fixed/.test(getComputedStyle(each).position))
    .map(each => native(each)?.getBoundingClientRect())
    .find(each => each && each.width > 0);
  const inRow = neighbour !== undefined && overlap(box, neighbour).height > box.height / 2;
  const mirrored = inRow && getComputedStyle(element).direction === 'rtl';
  const along = (place === 'before') === mirrored ? 0.85 : 0.15;
  const point = { x: box.x + box.width * (inRow ? along : 0.5), y: box.y + box.height * (inRow ? 0.5 : along) };
  return isInside(view, point) ? point : null;
}

/**
 * Whether a dragged element stands directly on the wanted side of another, in the order of their list. Null if they are
 * not items of one list.
 * @param {Element} source @param {Element} destination @param {'before' | 'after'} place
 */
function placement(source, destination, place) {
  const [from, to] = [lineage(source).slice(0, 5), lineage(destination).slice(0, 5)];
  const list = from.find(outer => to.includes(outer));
  const [item, other] = list ? [from[from.indexOf(list) - 1], to[to.indexOf(list) - 1]] : [];
  if (!list || !item || !other || item.tagName !== other.tagName || !native(source).isConnected) return null;
  const [box, otherBox] = [native(item).getBoundingClientRect(), native(other).getBoundingClientRect()];
  // An ancestor that is much larger than what was named is a list of its own, and no item.
  if (otherBox.height > native(destination).getBoundingClientRect().height + 80) return null;
  const items = [...native(list).children].filter(each => each === item || (boxesOf(each).length > 0 && getComputedStyle(each).position !== 'fixed'));
  const [rank, otherRank] = [items.indexOf(item), items.indexOf(other)];
  const isInFlow = !/absolute|fixed/.test(getComputedStyle(other).position);
  if (!isShifted(item)) return { isPlaced: rank === otherRank + (place === 'before' ? -1 : 1), next: middleOf(box), byShifting: false, rank, isInFlow };
  // This list keeps its order until the drop. Meanwhile it shifts the items that the dragged one has passed.
  const mustPass = rank < otherRank === (place === 'after');
  return { isPlaced: mustPass === isShifted(other), next: middleOf(otherBox), byShifting: true, rank, isInFlow };
}

/** @param {Element} element */
function isShifted(element) {
  const { m41, m42 } = new DOMMatrix(getComputedStyle(element).transform);
  return Math.hypot(m41, m42) > 1;
}

/** The corners of an element's box. @param {Element} element @returns {Point[]} */
function cornersOf(element) {
  const { left, top, right, bottom } = native(element).getBoundingClientRect();
  return [{ x: left, y: top }, { x: right, y: top }, { x: right, y: bottom }, { x: left, y: bottom }];
}

/** The deepest element at a point of the viewport. @param {Point} point */
function hitAt(point) {
  return elementAt(point);
}
