// Whether a result has to wait for a drawn frame. Frames come 17 ms apart, which is longer than the rest of a step.

/** Text that stays the same until an element moves, or a pane around it scrolls. @param {Element} element */
function placeOf(element) {
  const { x, y, width, height } = native(element).getBoundingClientRect();
  return [x, y, width, height, ...lineage(element).flatMap(pane => [native(pane).scrollLeft, native(pane).scrollTop])].join();
}

/** @param {Event} event */
function noteKindOfInput(event) {
  const { round } = watch;
  // A link can lead to a place in the same page, and the scroll there starts with the next frame.
  const isLink = (/** @type {EventTarget} */ at) => at instanceof Element && /^(a|area)$/.test(native(at).localName);
  if (event.type === 'click') round.clicked = !event.composedPath().some(isLink);
  else if (event.type === 'beforeinput') round.tookText = true;
  else if (event.type === 'keydown' || event.type === 'wheel') round.mayScroll = true;
}

/** Whether the page may wait for the answer of a frame or a window that runs in another process. */
function hasForeignPeer() {
  const peers = [opener, parent, ...Array.from({ length: window.length }, (_, at) => window[at])];
  return peers.some(peer => peer && Object.getPrototypeOf(peer) === null);
}

/** Whether the input was a click that left the focus and the address alone, and that the page has answered. @param {Element} element */
function isAnsweredClick(element) {
  const { clicked, mayScroll, mutated, address } = watch.round;
  const focused = focusedElement();
  const keepsFocus = !focused || holds(focused, element);
  return clicked && mutated && !mayScroll && keepsFocus && address === location.href && !hasForeignPeer();
}

/**
 * Whether a frame can change nothing: the page has taken text or a click, has changed at most some words, and has no
 * code or animation that a frame would run.
 */
function needsNoFrame() {
  noteMutations(observer.takeRecords());
  const { target, tookInput, restructured, submitted } = watch.round;
  if (!target || restructured || submitted) return false;
  if (!(kindOf(target.element) === 'text' && tookInput) && !isAnsweredClick(target.element)) return false;
  return !currentActivity().followsFrames && allAnimations().length === 0 && placeOf(target.element) === target.place;
}
