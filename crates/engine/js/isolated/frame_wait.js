// How long a result waits for a drawn frame. Frames come 17 ms apart, which is longer than the rest of a step.

// A browser at rest draws about 1 ms after a click. One that has just drawn gives the page no less time than that.
const NEEDLESS_FRAME_MS = 2;

/** Text that stays the same until an element moves, or a pane around it scrolls. @param {Element} element */
function placeOf(element) {
  const { x, y, width, height } = native(element).getBoundingClientRect();
  return [x, y, width, height, ...lineage(element).flatMap(pane => [native(pane).scrollLeft, native(pane).scrollTop])].join();
}

/** @param {Event} event Real input. */
function noteKindOfInput(event) {
  const { round } = watch;
  if (event.type === 'beforeinput') round.tookText = true;
  else if (event.type === 'keydown') round.tookKeys = true;
  else if (event.type === 'pointerdown' && round.byInput) round.animated ||= allAnimations().length > 0;
  else if (event.type === 'click' && round.byInput) {
    // A link can lead to a place in the same page, and the scroll there starts with the next frame.
    const isLink = (/** @type {EventTarget} */ at) => at instanceof Element && /^(a|area)$/.test(native(at).localName);
    round.tookClick = !event.composedPath().some(isLink);
    requestAnimationFrame(() => (round.drawnAt = performance.now()));
  }
}

/** Whether the page may wait for the answer of a frame or a window that runs in another process. */
function hasForeignPeer() {
  const peers = [opener, parent, ...Array.from({ length: window.length }, (_, at) => window[at])];
  return peers.some(peer => peer && Object.getPrototypeOf(peer) === null);
}

/** Whether the input was a click that the page has answered, and that led nowhere else. @param {Element} element */
function isAnsweredClick(element) {
  const { tookClick, tookKeys, mutated } = watch.round;
  const focused = focusedElement();
  const keepsFocus = !focused || holds(focused, element);
  return tookClick && mutated && !tookKeys && keepsFocus && !location.hash && !hasForeignPeer();
}

/**
 * Whether a frame can change nothing: the page has taken text or a click, has changed at most some words, and has no
 * code or animation that a frame would run.
 */
function needsNoFrame() {
  noteMutations(observer.takeRecords());
  const { target, tookInput, restructured, submitted, animated, olderAnimations } = watch.round;
  if (!target || restructured || submitted || animated || olderAnimations.size > 0) return false;
  if (!(tookInput && kindOf(target.element) === 'text') && !isAnsweredClick(target.element)) return false;
  return !currentActivity().followsFrames && allAnimations().length === 0 && placeOf(target.element) === target.place;
}

/** Whether the frame that follows a click has come already, with nothing after it. It counts for one wait only. */
function takeDrawnFrame() {
  const { drawnAt } = watch.round;
  watch.round.drawnAt = -Infinity;
  const isLatest = drawnAt > Math.max(watch.heardAt, watch.mutatedAt, watch.scrolledAt);
  // A scroll, by script or to a fragment, may show only at a later frame.
  return isLatest && !currentActivity().followsFrames && !location.hash && !hasForeignPeer();
}

/** Waits for the frame after an input and for the page's queued tasks, but not long for a frame that changes nothing. */
async function afterInputIsDrawn() {
  const isNeedless = needsNoFrame();
  if (!takeDrawnFrame()) {
    if (!isNeedless) await nextFrame();
    else if (watch.round.tookClick) await Promise.race([nextFrame(), pause(NEEDLESS_FRAME_MS)]);
  }
  await afterQueuedTasks();
  // The tasks that have just run may have done more than the input's own listeners did.
  if (isNeedless && !needsNoFrame()) await nextFrame().then(afterQueuedTasks);
}
