// What happens in a document: whether it changed, and when what an input started has ended.

const APPEARANCE = new RegExp(`${GEOMETRY.source}|^(opacity|visibility|display|clipPath)$`);
// Each of these can change what is shown without changing the DOM.
const UNSEEN_CHANGES = ['input', 'change', 'reset', 'focusin', 'focusout', 'pointerover', 'toggle', 'load', 'error',
  'resize', 'hashchange', 'transitionend', 'animationend', 'fullscreenchange'];
const MAX_NOTED = 20;

const watch = {
  channel: '',
  /** @type {Document | undefined} */
  document: undefined,
  /** The root element when the listeners were last added. @type {Element | null} */
  root: null,
  token: 0,
  mutations: 0,
  events: 0,
  mutatedAt: -Infinity,
  movedAt: -Infinity,
  scrolledAt: -Infinity,
  /** A scroll has begun and not ended. */
  isScrolling: false,
  /** When real input last arrived. */
  heardAt: -Infinity,
  /** Fields that have been password fields, whatever they are now. @type {Set<Element>} */
  secrets: new Set(),
  /**
   * The element that has appeared under the pointer since the pointer last moved.
   * @type {{element: Element, at: Point} | undefined}
   */
  underRestingPointer: undefined,
  /** The elements on which the page listens for the end of an animation. @type {WeakSet<Element>} */
  endListeners: new WeakSet(),
  /** Text that stays the same until a script edits a style rule; null if that cannot be told. @type {() => string | null} */
  ruleEdits: () => null,
  round: newRound(),
  /** @type {Activity | undefined} */
  activity: undefined,
};

/** Creates the record of what happens between one input and its result. */
function newRound() {
  return {
    /** @type {number | undefined} */
    settlingSince: undefined,
    armedAt: performance.now(),
    byInput: false,
    mutated: false,
    /** More than the words of the page has changed. */
    restructured: false,
    edited: false,
    tookInput: false,
    submitted: false,
    /** The element that the input is for, and where it was. @type {{element: Element, place: string} | undefined} */
    target: undefined,
    /** A click has come, and not on a link. */
    tookClick: false,
    /** The press has started an animation, whose events come with a frame even if the release cancels it. */
    animated: false,
    tookText: false,
    tookKeys: false,
    /** When the first frame after a click was drawn. */
    drawnAt: -Infinity,
    /** @type {Set<Animation>} */
    olderAnimations: new Set(),
    /** @type {Map<Element, string>} */
    invalid: new Map(),
    /** @type {Set<Element>} */
    written: new Set(),
    /** The text of written elements that was seen, and whether it was announced. @type {Map<string, boolean>} */
    shown: new Map(),
    /** @type {Event | undefined} */
    dragStart: undefined,
    /** The click on a button that would send a form. @type {Event | undefined} */
    submitClick: undefined,
    /** @type {ReturnType<typeof restingCanvases>} */
    canvases: [],
  };
}

/** @param {MutationRecord[]} all */
function noteMutations(all) {
  // chromedriver marks each frame element that it enters.
  const records = all.filter(record => record.attributeName !== 'cd_frame_id_');
  if (records.length === 0) return;
  const { round } = watch;
  watch.mutations += records.length;
  watch.mutatedAt = performance.now();
  round.mutated = true;
  for (const { type, target, attributeName, addedNodes, removedNodes } of records) {
    round.restructured ||= type === 'attributes' || [...addedNodes, ...removedNodes].some(node => node instanceof Element);
    if (attributeName === 'style') watch.movedAt = watch.mutatedAt;
    if (!round.byInput || round.written.size >= MAX_NOTED) continue;
    for (const node of type === 'childList' ? addedNodes : [target]) {
      const element = node instanceof Element ? node : node.parentElement;
      if (element && round.written.size < MAX_NOTED) round.written.add(element);
    }
  }
}

const observer = new MutationObserver(noteMutations);
const typeObserver = new MutationObserver(records => {
  for (const { target, oldValue } of records) {
    if (oldValue?.toLowerCase() === 'password' && target instanceof Element) watch.secrets.add(target);
  }
});

/** @param {Event} event */
function noteEvent(event) {
  const { type, target } = event;
  if (type === 'input' || (type === 'focusin' && target instanceof Element && kindOf(target) !== 'none')) watch.round.edited = true;
  if (type === 'input') watch.round.tookInput = true;
  if (type.startsWith('scroll')) watch.isScrolling = type === 'scroll';
  if (type === 'scrollend') return;
  if (type === 'scroll') watch.movedAt = watch.scrolledAt = performance.now();
  else if (type === 'submit') watch.round.submitted = true;
  else if (type === 'dragstart') watch.round.dragStart = event;
  else if (type !== 'invalid') watch.events += 1;
  else if (target instanceof Element) {
    watch.round.invalid.set(target, 'validationMessage' in target ? String(target.validationMessage) : '');
  }
}

/** @param {PointerEvent} event */
function notePointer(event) {
  const [element] = event.composedPath();
  const rests = event.type === 'pointerover' && element instanceof Element;
  if (event.isTrusted) watch.underRestingPointer = rests ? { element, at: { x: event.clientX, y: event.clientY } } : undefined;
}

/** @param {Document | ShadowRoot} root */
function watchRoot(root) {
  if (root instanceof ShadowRoot) rememberRoot(root);
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  typeObserver.observe(root, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
  for (const type of [...UNSEEN_CHANGES, 'scroll', 'scrollend', 'submit', 'dragstart', 'invalid']) {
    const target = root === document && type !== 'load' ? window : root;
    native(target).addEventListener(type, noteEvent, { capture: true, passive: true });
  }
}

/**
 * Starts to observe the document. This is put off until the first call, so that it does not slow down parsing. The
 * document is compared because a frame's first two documents share one `window`.
 */
function startWatching() {
  if (watch.document !== document) Object.assign(watch, { document, token: Math.random(), round: newRound() });
  // `document.open()` removes the listeners along with the root element. Adding one twice has no effect.
  const root = native(document).documentElement;
  if (!root || root !== watch.root) {
    watch.root = root;
    watchRoot(document);
    addEventListener('pointerover', notePointer, true);
    addEventListener('pointermove', notePointer, true);
    listenForArrivals();
  }
  noteMutations(observer.takeRecords());
}

/** Text that stays the same only while the document looks the same; null when that cannot be told. */
function fingerprint() {
  startWatching();
  if (native(document).readyState === 'loading' || runningAnimations(APPEARANCE).length > 0) return null;
  const parts = [watch.token, watch.mutations, watch.events, location.href];
  for (const field of native(document).querySelectorAll('input, textarea, select')) {
    if (field instanceof HTMLSelectElement) parts.push([...field.selectedOptions].map(option => option.index).join());
    else if (field instanceof HTMLInputElement) parts.push(field.value, +field.checked, +field.indeterminate, +field.validity.valid);
    else if (field instanceof HTMLTextAreaElement) parts.push(field.value);
  }
  parts.push(native(document).querySelectorAll(':popover-open').length);
  parts.push(...shownCanvases().map(canvas => drawingOn(canvas, false).paints), shownOnScroll().length);
  for (const sheet of [...native(document).styleSheets, ...native(document).adoptedStyleSheets]) {
    parts.push(+sheet.disabled, sheet.href ?? sheet.cssRules.length);
  }
  // Hashed, so that no field's value leaves the page.
  const text = parts.join('\n');
  let hash = 0;
  for (let at = 0; at < text.length; at += 1) hash = (Math.imul(hash, 16777619) ^ text.charCodeAt(at)) | 0;
  return `${watch.token} ${watch.mutations} ${watch.events} ${text.length} ${hash}`;
}

/** The facts about this document that a DOM snapshot lacks. */
function documentInfo() {
  const now = fingerprint();
  for (const root of knownRoots()) native(root).querySelectorAll('input, textarea').forEach(noteDots);
  return { ...documentFacts([...native(document).querySelectorAll('input')]), fingerprint: now };
}

/** A field that draws its text as dots holds a secret. @param {Element} field */
function noteDots(field) {
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return;
  const dots = getComputedStyle(field).getPropertyValue('-webkit-text-security');
  if (field.type !== 'password' && dots && dots !== 'none') watch.secrets.add(field);
}

/** @param {HTMLInputElement[]} inputs */
function documentFacts(inputs) {
  const focused = focusedElement();
  // This value comes from the page's world, where the page could have tampered with it, so it is validated.
  const tags = currentActivity().internals;
  const internals = Array.isArray(tags) ? tags.map(String) : null;
  const mixed = inputs.filter(input => input.indeterminate && input.type === 'checkbox');
  for (const field of watch.secrets) if (!native(field).isConnected) watch.secrets.delete(field);
  return {
    ...{ focus: focused === native(document).body ? null : focused, secrets: [...watch.secrets], mixed, internals },
    ...{ spinners: spinners(), shownOnScroll: shownOnScroll(), drawings: drawnTexts() },
  };
}

/** @param {string} name @param {number | string} [detail] */
function tellTracker(name, detail) {
  performance.dispatchEvent(new CustomEvent(`${watch.channel}:${name}`, { detail }));
}

/** @returns {Activity} */
function currentActivity() {
  tellTracker('report');
  return watch.activity ?? { once: 0, beat: 0, later: false, followsFrames: true, background: [], internals: null };
}

/**
 * Arms the document: the mutations, timers and animations that start after this count as caused by the coming input.
 * @param {number} longestTimerMs
 * @param {Element | null} near
 */
function arm(longestTimerMs, near) {
  startWatching();
  if (near && rootOf(near) !== document) watchRoot(rootOf(near));
  watch.round = { ...newRound(), byInput: true, olderAnimations: new Set(allAnimations()), canvases: restingCanvases(near) };
  if (near) watch.round.target = { element: near, place: placeOf(near) };
  tellTracker('arm', longestTimerMs);
}

function noteShownText() {
  const { written, shown } = watch.round;
  for (const element of written) {
    if (!(element instanceof HTMLElement) || native(element).isContentEditable || shown.size >= MAX_NOTED) continue;
    if (native(element).getElementsByTagName('*').length > MAX_NOTED) continue;
    if (!native(element).checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    const { width, height } = overlap(native(element).getBoundingClientRect(), viewportBox());
    const text = width > 1 && height > 1 ? native(element).innerText.replace(/\s+/g, ' ').trim() : '';
    if (text && text.length <= 200) shown.set(text, native(element).closest('[role=alert], [role=status], [aria-live]') !== null);
  }
}

/** Whether the page will act when an animation ends, which makes even one of a colour matter. @param {Animation} animation */
function isListenedTo({ effect, playState }) {
  const element = effect instanceof KeyframeEffect && playState === 'running' ? effect.target : null;
  return element !== null && (watch.endListeners.has(element) || native(element).matches('[ontransitionend], [onanimationend]'));
}

/** @param {Activity} activity @param {number} since */
function isRestless(activity, since) {
  const { olderAnimations } = watch.round;
  const ends = (/** @type {Animation} */ animation) => animation.effect?.getComputedTiming().endTime !== Infinity;
  const awaited = [...runningAnimations(APPEARANCE), ...allAnimations().filter(isListenedTo)];
  if (awaited.some(animation => ends(animation) && !olderAnimations.has(animation))) return true;
  const now = performance.now();
  // A loop matters only while it keeps changing the page.
  const looping = activity.beat > 0 && now - Math.max(watch.mutatedAt, since) < activity.beat * 1.5 + 30;
  // A smooth scroll misses frames on a busy machine. The limit is for a pane that is removed before its scroll ends.
  return looping || (watch.round.byInput && watch.scrolledAt > since && now - watch.scrolledAt < (watch.isScrolling ? 250 : 40));
}

/**
 * Waits until the timers, renders and animations of this round are done.
 * @param {{workMs: number, motionMs: number, frame: boolean, wantsFingerprint: boolean}} limits
 *   `workMs` counts from now, `motionMs` from the round's first call.
 */
async function settle({ workMs, motionMs, frame, wantsFingerprint }) {
  startWatching();
  const { round } = watch;
  const began = performance.now();
  const since = (round.settlingSince ??= began);
  const edits = wantsFingerprint && round.tookText ? watch.ruleEdits() : null;
  await (frame ? afterInputIsDrawn() : afterQueuedTasks());
  let activity;
  let unfinished = false;
  for (let waited = false; ; ) {
    activity = currentActivity();
    const now = performance.now();
    unfinished = activity.once > 0 || isRestless(activity, since);
    if (now - began >= workMs || (unfinished && activity.once === 0 && now - since >= motionMs)) break;
    if (!unfinished && !waited) break;
    // After waiting for work, check once more a frame later, because the finished work may have left something to
    // render.
    waited = unfinished;
    if (unfinished) noteShownText();
    await (unfinished ? pause(4) : nextFrame());
    await afterQueuedTasks();
  }
  noteMutations(observer.takeRecords());
  // The round may have begun with an earlier text, so the check of the latest one has the last word.
  const hasLanded = round.tookText && (hitCheck?.verdict ?? 'delivered') === 'delivered';
  const field = hasLanded && !round.tookKeys ? round.target?.element : undefined;
  // A fingerprint sees neither a scroll nor an edit of a style rule.
  const canVouch = edits !== null && watch.scrolledAt < began && edits === watch.ruleEdits();
  return {
    unfinished,
    elements: native(document).getElementsByTagName('*').length,
    title: native(document).title,
    mutated: round.mutated,
    edited: round.edited,
    scrolled: watch.scrolledAt > round.armedAt,
    longTimer: activity.later,
    background: activity.background,
    heard: watch.heardAt >= round.armedAt,
    repainted: isRepainted(round.canvases),
    invalid: blockingFields(),
    typed: field && /^(text|rich)$/.test(kindOf(field)) ? { field, held: valueOf(field), fingerprint: canVouch ? fingerprint() : null } : null,
    shown: [...round.shown].map(([text, announced]) => ({ text, announced })),
  };
}

/** Resolves when the document next changes or scrolls, or after `ms`. @param {number} ms */
async function nextChange(ms) {
  startWatching();
  const { mutations, scrolledAt } = watch;
  const hasChanged = () => watch.mutations !== mutations || watch.scrolledAt !== scrolledAt;
  const end = performance.now() + ms;
  while (!hasChanged() && performance.now() < end) await pause(8);
  return hasChanged();
}

/** From now on the field counts as a password field. @param {Element} field */
function keepSecret(field) {
  watch.secrets.add(field);
  watch.events += 1;
}

function contentType() {
  return native(document).contentType;
}

function pageTitle() {
  return native(document).title;
}

/** The nodes of the document itself. A capture also has those of its shadow roots and frames. */
function countNodes() {
  const walker = native(document).createTreeWalker(document);
  let count = 0;
  while (walker.nextNode()) count += 1;
  return count;
}

function isDragging() {
  const { dragStart } = watch.round;
  return dragStart !== undefined && !dragStart.defaultPrevented;
}

/**
 * Forces the layout of content that `content-visibility: auto` skips. Asking for a box does so without changing the
 * DOM.
 */
function layOutSkipped() {
  for (const section of deepElements(document)) {
    if (getComputedStyle(section).contentVisibility !== 'auto') continue;
    const content = new Range();
    content.selectNodeContents(section);
    content.getBoundingClientRect();
    native(native(section).firstElementChild)?.getBoundingClientRect();
  }
}
