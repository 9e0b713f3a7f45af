// Simulates HTML5 drags. A browser hands a real drag to the operating system, where WebDriver's pointer cannot follow,
// so the drag events are dispatched here.

const DRAG_DISTANCE = 4;

/** @type {{source: Element, data: DataTransfer, from: Point, at: Point, over: Element | null, isAccepted: boolean} | undefined} */
let carried;
/** What the main button went down on, if that can be dragged. @type {{source: Element, press: MouseEvent} | undefined} */
let grip;
let isCarrying = false;
/**
 * Whether to hide the release of the real mouse button from the page, since a native drag ends without mouse events.
 */
let swallowsRelease = false;
/** @type {Point} */
let pointerAt = { x: 0, y: 0 };

/**
 * Dispatches a drag event, and returns true unless the page cancelled it.
 * @param {string} type
 * @param {Element} target
 * @param {DataTransfer} dataTransfer
 * @param {Point} at
 */
function fireDrag(type, target, dataTransfer, at) {
  const cancelable = type !== 'dragleave' && type !== 'dragend';
  const event = new DragEvent(type, { clientX: at.x, clientY: at.y, buttons: 1, bubbles: true, composed: true, cancelable, view: window });
  // The property is overridden, because Firefox would give each event an unreadable copy of the `DataTransfer`.
  Object.defineProperty(event, 'dataTransfer', { value: dataTransfer });
  return native(target).dispatchEvent(event);
}

/** @param {MouseEvent} event */
function noteMove(event) {
  pointerAt = { x: event.clientX, y: event.clientY };
  if (!isCarrying || !grip || Math.hypot(pointerAt.x - grip.press.clientX, pointerAt.y - grip.press.clientY) < DRAG_DISTANCE) return;
  const { source, press } = grip;
  grip = undefined;
  if (press.defaultPrevented) return;
  const data = new DataTransfer();
  const address = source instanceof HTMLAnchorElement ? source.href : source instanceof HTMLImageElement ? source.src : '';
  if (address) for (const type of ['text/uri-list', 'text/plain']) data.setData(type, address);
  if (!fireDrag('dragstart', source, data, { x: press.clientX, y: press.clientY })) return;
  carried = { source, data, from: pointerAt, at: pointerAt, over: null, isAccepted: false };
  swallowsRelease = true;
}

/** @param {MouseEvent} press */
function notePress(press) {
  const source = press.composedPath().find(at => at instanceof HTMLElement && native(at).draggable);
  grip = source instanceof Element && press.button === 0 ? { source, press } : undefined;
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function listenForDrags() {
  addEventListener('mousedown', notePress, true);
  addEventListener('mousemove', noteMove, true);
  addEventListener('pointerup', () => (grip = undefined), true);
  addEventListener('dragstart', event => isCarrying && event.isTrusted && swallow(event), true);
  for (const type of ['pointerdown', 'keydown']) addEventListener(type, () => (swallowsRelease = false), true);
  for (const type of ['pointerup', 'mouseup', 'click']) {
    addEventListener(type, event => swallowsRelease && event.isTrusted && swallow(event), true);
  }
}

/** Turns the simulation of drags on or off. Turning it off abandons a drag in progress. @param {boolean} on */
function carryDrags(on) {
  isCarrying = on;
  if (on || !carried) return;
  carried.isAccepted = false;
  drop();
}

/**
 * Moves the drag. Returns false if the new point is outside this document or over a frame.
 * @param {Point} by From where the pointer was when the drag began.
 */
function dragBy(by) {
  if (!carried) return true;
  const { source, data, from, over } = carried;
  const at = (carried.at = { x: from.x + by.x, y: from.y + by.y });
  fireDrag('drag', source, data, at);
  const hit = (carried.over = elementAt(at));
  if (hit && hit !== over) fireDrag('dragenter', hit, data, at);
  if (over && hit !== over) fireDrag('dragleave', over, data, at);
  carried.isAccepted = hit !== null && !fireDrag('dragover', hit, data, at);
  return hit !== null && !native(hit).matches('iframe, frame');
}

function drop() {
  if (!carried) return;
  const { source, data, at, over, isAccepted } = carried;
  carried = undefined;
  if (over) fireDrag(isAccepted ? 'drop' : 'dragleave', over, data, at);
  fireDrag('dragend', source, data, at);
}
