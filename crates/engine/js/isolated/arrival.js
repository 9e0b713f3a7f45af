// Whether input reached the page, and whether the form that it was to send was blocked.

function listenForArrivals() {
  for (const type of ['keydown', 'keyup', 'beforeinput', 'pointermove', 'pointerdown', 'click', 'wheel']) {
    addEventListener(type, noteInput, { capture: true, passive: true });
  }
}

/** @param {Event} event */
function noteInput(event) {
  if (event.isTrusted) watch.heardAt = performance.now();
  const isSubmit = (/** @type {EventTarget} */ at) => (at instanceof HTMLButtonElement || at instanceof HTMLInputElement) && /submit|image/.test(at.type);
  if (event.type === 'click' && event.composedPath().some(isSubmit)) watch.round.submitClick = event;
  if (event.isTrusted) noteKindOfInput(event);
}

/** How many milliseconds ago real input came, or 0 if it may have gone to something that no listener here can hear. @returns {Promise<number>} */
async function msSinceInput() {
  await nextFrame();
  const hasOwnWindow = (/** @type {Element} */ element) => CSS.supports('selector(:open)') && element.matches(':open');
  const isDeaf = (
    !native(document).documentElement ||
    !/html|xml|^text|^image/.test(native(document).contentType) ||
    deepElements(document).some(element => /^(embed|object)$/.test(native(element).localName) || (/^(select|input)$/.test(native(element).localName) && hasOwnWindow(element)))
  );
  // JSON has no infinity, which is the age of input that never came.
  return isDeaf ? 0 : Math.min(performance.now() - watch.heardAt, Number.MAX_SAFE_INTEGER);
}

/**
 * The fields that kept a form from being sent. A script that only checks a field fires `invalid` too, but neither
 * follows a submit button nor moves the focus there.
 */
function blockingFields() {
  const { invalid, submitted, submitClick } = watch.round;
  const fields = [...invalid].filter(([field]) => !submitted && /** @type {HTMLInputElement} */ (field).validity?.valid !== true);
  const isBlocked = submitClick?.defaultPrevented === false || fields.some(([field]) => hasFocus(field));
  return isBlocked ? fields.map(([field, message]) => ({ field, message })) : [];
}
