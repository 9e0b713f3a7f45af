// The hit-target check. It blocks input that is about to land on an element other than the
// intended one. Its listeners are added before the page's scripts run, so they see each event first.

const PRESS_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];
const KEY_EVENTS = ['keydown', 'keypress', 'beforeinput', 'keyup'];
// The check expires by itself, because a cancelled call cannot end it and a person may be using the browser.
const CHECK_LIFETIME_MS = 10_000;

/**
 * @typedef {object} HitCheck
 * @property {Element | null} element Null in an outer frame, where no input should land at all.
 * @property {string[]} events
 * @property {number} until
 * @property {'unseen' | 'delivered' | 'stopped'} verdict
 * @property {Element | null} other What would have received the press, or did receive the release.
 * @property {boolean} clickDue The main button was released, and no click has followed.
 */

/** @type {HitCheck | undefined} */
let hitCheck;

/**
 * The element that a pointer event goes to. The event's target is preferred to a new hit test, because hover styles and
 * handlers may have put another element at that point since.
 * @param {MouseEvent} event @param {Document | ShadowRoot} root
 */
function landing(event, root) {
  const hitTest = () => elementAt({ x: event.clientX, y: event.clientY }, root);
  const [target] = event.composedPath();
  // The hit test is needed when the target hides the real element: with pointer capture, or in a closed shadow root.
  if (!(target instanceof Element) || (event instanceof PointerEvent && native(target).hasPointerCapture(event.pointerId))) return hitTest();
  const hit = root === document ? null : hitTest();
  return hit !== null && rootOf(hit) !== rootOf(target) && holds(target, hit) ? hit : target;
}

/** @param {Event} event */
function checkHitTarget(event) {
  if (!hitCheck || !event.isTrusted || !hitCheck.events.includes(event.type) || performance.now() > hitCheck.until) return;
  const { element } = hitCheck;
  advancePipeline(event.type);
  if (hitCheck.verdict === 'unseen' || (hitCheck.verdict === 'delivered' && event.type === 'pointerup')) {
    const root = element ? rootOf(element) : document;
    const byPointer = event instanceof MouseEvent;
    const hit = byPointer ? landing(event, root) : focusedElement(root);
    const onTarget = element !== null && native(element).isConnected && (byPointer ? receives(element, hit) : hasFocus(element));
    if (hitCheck.verdict === 'unseen') hitCheck.verdict = onTarget ? 'delivered' : 'stopped';
    if (!onTarget) hitCheck.other ??= hit;
  }
  // If the pressed element was removed, the click went to an ancestor, so the element itself is still without a click.
  if (event.type === 'click') hitCheck.clickDue &&= !native(element)?.isConnected;
  else if (event.type === 'pointerup' && event instanceof MouseEvent) hitCheck.clickDue = event.button === 0;
  if (hitCheck.verdict === 'stopped') {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/**
 * Swallows the click after an abandoned drag. The engine marks that release with a `twist`, which no real mouse has.
 * The mark is on the event because a busy page handles input before any script call of ours.
 * @param {PointerEvent} event
 */
function noteRelease(event) {
  if (event.isTrusted && event.pointerType === 'mouse' && event.twist !== 0) swallowClick();
}

function listenForInput() {
  for (const type of [...PRESS_EVENTS, ...KEY_EVENTS]) addEventListener(type, checkHitTarget, true);
  addEventListener('pointerup', noteRelease, true);
}

/** @param {Element | null} element @param {'pointer' | 'keys'} device */
function expectHit(element, device) {
  listenForInput();
  const events = device === 'pointer' ? PRESS_EVENTS : KEY_EVENTS;
  restartPipeline();
  hitCheck = { element, events, until: performance.now() + CHECK_LIFETIME_MS, verdict: 'unseen', other: null, clickDue: false };
}

function checkHit() {
  const { verdict = 'unseen', other = null, element = null, clickDue = false } = hitCheck ?? {};
  hitCheck = undefined;
  return { verdict, other, attached: native(element)?.isConnected ?? false, unclicked: clickDue };
}

/** Keeps the release of an abandoned drag from counting as a click on what was dragged. */
function swallowClick() {
  const until = new AbortController();
  const options = { capture: true, signal: until.signal };
  addEventListener('click', event => {
    if (!event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    until.abort();
  }, options);
  for (const type of ['pointerdown', 'keydown']) addEventListener(type, () => until.abort(), options);
}
