// Walking the rendered tree, and waiting for the renderer.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {width: number, height: number}} Box */

/** @type {ProxyHandler<any>} */
const PROTOTYPE_ONLY = {
  get(node, name) {
    const member = Reflect.get(Object.getPrototypeOf(node), name, node);
    return typeof member === 'function' ? member.bind(node) : member;
  },
};

/**
 * Gives access to a node's built-in members despite DOM clobbering. A form field named `matches` shadows `form.matches`
 * in every world, and in the page's world a named form or image shadows members of `document`. Use this for any node
 * that may be a form or a document.
 * @template T @param {T} node @returns {T}
 */
function native(node) {
  return node instanceof HTMLFormElement || node instanceof Document ? new Proxy(node, PROTOTYPE_ONLY) : node;
}

/** The parent as rendered, through slots and shadow roots. @param {Element} element @returns {Element | null} */
function parentOf(element) {
  const slot = native(element).assignedSlot;
  if (slot) return slot;
  const parent = native(element).parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/** The element and its ancestors, nearest first. @param {Element | null} element */
function lineage(element) {
  const line = [];
  for (let at = element; at; at = parentOf(at)) line.push(at);
  return line;
}

/** @param {Element} outer @param {Element | null} inner */
function holds(outer, inner) {
  const line = lineage(inner);
  if (line.includes(outer)) return true;
  // Slots of a closed shadow root can only be followed from the inside.
  const slots = native(outer).getRootNode() instanceof ShadowRoot ? [...native(outer).querySelectorAll('slot')] : [];
  return slots.some(slot => slot.assignedElements({ flatten: true }).some(slotted => line.includes(slotted)));
}

/** @param {Element} element */
function rootOf(element) {
  const root = native(element).getRootNode();
  return root instanceof ShadowRoot ? root : document;
}

/** The deepest element at a point. @param {Point} point @param {Document | ShadowRoot} root May be a closed root. */
function elementAt(point, root = document) {
  let hit = native(root).elementFromPoint(point.x, point.y);
  for (let shadow; (shadow = native(hit)?.shadowRoot) && shadow !== root; ) {
    const inner = shadow.elementFromPoint(point.x, point.y);
    if (!inner || inner === hit) break;
    hit = inner;
  }
  return hit;
}

/** @param {Document | ShadowRoot} root */
function focusedElement(root = document) {
  let focused = native(root).activeElement;
  for (let inner; (inner = native(focused)?.shadowRoot?.activeElement); ) focused = inner;
  return focused;
}

/** The elements in a scope and in its open shadow roots. @param {Element | Document} scope */
function deepElements(scope) {
  /** @type {ParentNode[]} */
  const scopes = [scope];
  const own = scope instanceof Element ? native(scope).shadowRoot : null;
  if (own) scopes.push(own);
  const all = [];
  for (const each of scopes) {
    for (const element of native(each).querySelectorAll('*')) {
      all.push(element);
      const { shadowRoot } = native(element);
      if (shadowRoot) scopes.push(shadowRoot);
    }
  }
  return all;
}

/** @param {Element} element */
function isDisabled(element) {
  if (native(element).matches(':disabled')) return true;
  return lineage(element).some(at => native(at).getAttribute('aria-disabled') === 'true' || native(at).matches('button:disabled'));
}

/** @param {Box} box @returns {Point} */
function middleOf(box) {
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** @param {Box} box @param {Point} point */
function isInside(box, point) {
  return point.x >= box.x && point.x < box.x + box.width && point.y >= box.y && point.y < box.y + box.height;
}

/** @param {Box} a @param {Box} b @returns {Box} */
function overlap(a, b) {
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  return { x, y, width: Math.min(a.x + a.width, b.x + b.width) - x, height: Math.min(a.y + a.height, b.y + b.height) - y };
}

/**
 * The visible part of the viewport. On a phone, a wide page has a layout viewport that is larger than the screen.
 * @returns {Box}
 */
function viewportBox() {
  const shown = navigator.maxTouchPoints > 0 ? visualViewport : null;
  if (shown) return { x: shown.offsetLeft, y: shown.offsetTop, width: shown.width, height: shown.height };
  return { x: 0, y: 0, width: innerWidth, height: innerHeight };
}

/** @param {number} ms @returns {Promise<void>} */
function pause(ms) {
  // Timers do not run in a frame that is sandboxed without scripts; this signal does.
  return new Promise(resolve => AbortSignal.timeout(ms).addEventListener('abort', () => resolve()));
}

/**
 * Resolves at the next animation frame, or after 100 ms, because an off-screen iframe gets no frames.
 * @returns {Promise<unknown>}
 */
function nextFrame() {
  return Promise.race([new Promise(resolve => requestAnimationFrame(resolve)), pause(100)]);
}

/** Resolves once the page's queued tasks have run, such as a render in slices. @returns {Promise<unknown>} */
function afterQueuedTasks() {
  const { scheduler } = /** @type {{scheduler?: {postTask(task: () => void, options: object): Promise<void>}}} */ (
    /** @type {unknown} */ (globalThis)
  );
  if (!scheduler?.postTask) return pause(0);
  return Promise.race([scheduler.postTask(() => {}, { priority: 'background' }), pause(50)]);
}

/** The shadow roots that have been met, closed ones too. */
const metRoots = { members: new WeakSet(), held: /** @type {Set<WeakRef<ShadowRoot>>} */ (new Set()) };

/** @param {ShadowRoot} root */
function rememberRoot(root) {
  if (!metRoots.members.has(root)) metRoots.held.add(new WeakRef(root));
  metRoots.members.add(root);
}

/** The document, and its shadow roots that have been met. */
function knownRoots() {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const held of metRoots.held) {
    const root = held.deref();
    if (!root) metRoots.held.delete(held);
    else if (root.isConnected) roots.push(root);
  }
  return roots;
}

/** A document lists only its own animations, and not those in its shadow roots. */
function allAnimations() {
  return knownRoots().flatMap(root => native(root).getAnimations());
}

/** The running animations of any property that `properties` matches. @param {RegExp} properties @param {Element} [near] */
function runningAnimations(properties, near) {
  const root = near && rootOf(near);
  if (root instanceof ShadowRoot) rememberRoot(root);
  return allAnimations().filter(({ playState, effect, timeline }) => {
    if (playState !== 'running' || timeline !== native(document).timeline || !(effect instanceof KeyframeEffect)) return false;
    return effect.getKeyframes().some(frame => Object.keys(frame).some(name => properties.test(name)));
  });
}

const GEOMETRY = /^(transform|translate|scale|rotate|left|top|right|bottom|inset|margin|padding|flex|grid|offset[A-Z])|^(m(in|ax))?([wW]idth|[hH]eight)$/;
