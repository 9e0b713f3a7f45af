// What widgets need of the live page: committing a value, closing a pop-up, and telling whether a form was sent.

/** Takes the focus away, which is how a person commits what they typed. @param {Element} near */
function leave(near) {
  const focused = focusedElement(rootOf(near)) ?? focusedElement();
  if (focused instanceof HTMLElement) native(focused).blur();
}

/**
 * A point on the blank background around a control, where a click only closes its pop-up. The search ends at a dialog
 * or a row, since a click outside the first closes it and a click on the second may open it.
 * @param {Element} face @returns {Point | null}
 */
function blankSpot(face) {
  for (const outer of lineage(face).slice(1)) {
    const { cursor, position } = getComputedStyle(outer);
    if (cursor === 'pointer' || native(outer).matches(`${CONTROLS}, label, tr, li, [role=row], [onclick]`)) return null;
    const boxes = outer === native(document).documentElement ? [viewportBox()] : boxesOf(outer);
    const spot = spreadOver(boxes, windowOnto(outer)).find(point => elementAt(point, rootOf(outer)) === outer);
    const isFrame = position === 'fixed' || native(outer).matches('dialog, [role$=dialog]');
    const isBackdrop = isFrame && native(outer).getBoundingClientRect().width >= innerWidth * 0.95;
    if (spot && !isBackdrop && native(outer).getBoundingClientRect().height > native(face).getBoundingClientRect().height + 40) return spot;
    if (isFrame) return null;
  }
  return null;
}

/** The form that a field is in, also from inside a component's shadow root. @param {Element} field */
function formOf(field) {
  const own = 'form' in field && field.form instanceof HTMLFormElement ? field.form : null;
  return own ?? lineage(field).find(at => at instanceof HTMLFormElement) ?? null;
}

/** @type {{until: AbortController, form: Element | null, blocks: boolean, tried: boolean, enter: KeyboardEvent | null} | undefined} */
let submitWatch;

/**
 * Watches whether the next input tries to send the field's form. With `blocks` it may not: an Enter that is meant to
 * commit one widget must not send the whole form.
 * @param {Element} field @param {boolean} blocks
 */
function watchSubmit(field, blocks) {
  submitWatch?.until.abort();
  const seen = { until: new AbortController(), form: formOf(field), blocks, tried: false, enter: /** @type {KeyboardEvent | null} */ (null) };
  submitWatch = seen;
  // The listeners expire by themselves, because a cancelled call cannot remove them.
  const options = { capture: true, signal: AbortSignal.any([seen.until.signal, AbortSignal.timeout(CHECK_LIFETIME_MS)]) };
  const note = (/** @type {Event} */ event) => {
    const [target] = event.composedPath();
    const isSubmitter = (target instanceof HTMLButtonElement || target instanceof HTMLInputElement) && target.type === 'submit' && target.form === seen.form;
    if (event.type === 'click' ? !isSubmitter : event.type === 'submit' && target !== seen.form) return;
    seen.tried = true;
    if (!blocks || event.type === 'invalid') return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  if (seen.form) for (const type of ['click', 'submit', 'invalid']) native(rootOf(seen.form)).addEventListener(type, note, options);
  addEventListener('keydown', event => (seen.enter = event), options);
}

/** @type {{until: AbortController, wasSent: boolean} | undefined} */
let ownSubmit;

/** Watches for a form that sends itself as soon as this field has its value. @param {Element} field */
function watchOwnSubmit(field) {
  ownSubmit?.until.abort();
  const [form, seen] = [formOf(field), { until: new AbortController(), wasSent: false }];
  ownSubmit = seen;
  const note = (/** @type {Event} */ event) => (seen.wasSent ||= event.target === form && !submitWatch?.blocks);
  if (form) native(rootOf(form)).addEventListener('submit', note, { capture: true, signal: seen.until.signal });
}

function endOwnSubmitWatch() {
  ownSubmit?.until.abort();
  return ownSubmit?.wasSent ?? false;
}

/** Ends the watch, and says what it saw. */
function endSubmitWatch() {
  const { until, form = null, tried = false, enter = null } = submitWatch ?? {};
  until?.abort();
  submitWatch = undefined;
  return { tried, handled: enter?.defaultPrevented ?? false, hasForm: form !== null, buttons: form ? submitButtonsOf(form) : [] };
}

/** The visible buttons that send a form. @param {Element} form */
function submitButtonsOf(form) {
  const linked = form instanceof HTMLFormElement ? [...native(form).elements] : [];
  // A component that is tied to the form by name and holds no value does what a button without a type does.
  const isTiedButton = (/** @type {Element} */ each) =>
    each.matches('[form]:not([type], [name])') && native(each).shadowRoot?.querySelector('button:not([role], [aria-haspopup])');
  const isSubmitter = (/** @type {Element} */ each) =>
    each.getAttribute('type')?.toLowerCase() === 'submit' || (each instanceof HTMLButtonElement && each.type === 'submit' && each.form === form) || isTiedButton(each);
  const found = [...new Set([...deepElements(form), ...linked])].filter(each => each !== form && isSubmitter(each) && boxesOf(each).length > 0);
  // A component with this type may hold a real button.
  return found.filter(each => !found.some(outer => outer !== each && holds(outer, each)));
}

/**
 * Moves a range input, without an event, to one step beside a value. The arrow key that it returns then sets the value
 * as real input, with the release on which some pages apply it.
 * @param {HTMLInputElement} range @param {string} value
 */
function stepBeside(range, value) {
  if (range.step === 'any') return null;
  range.value = value;
  const wanted = range.value;
  range.stepDown();
  if (range.value !== wanted) return { key: 'ArrowUp', wanted };
  range.stepUp();
  return { key: 'ArrowDown', wanted };
}

/** Tells a page that applies a slider's value only when the pointer lets go. @param {Element} range */
function announceRelease(range) {
  const options = { bubbles: true, composed: true, ...(({ x, y }) => ({ clientX: x, clientY: y }))(middleOf(range.getBoundingClientRect())) };
  range.dispatchEvent(new PointerEvent('pointerup', options));
  range.dispatchEvent(new MouseEvent('mouseup', options));
}

const COMMON_LANGUAGES = ['en', 'de', 'fr', 'es', 'it', 'pt', 'nl', 'sv', 'da', 'pl', 'cs', 'ru', 'tr', 'id'];

/** The long and the short names of the months, in the page's language first. */
function monthNames() {
  const declared = native(document).documentElement.lang.split(/[-_]/)[0] ?? '';
  const languages = new Set([/^[a-z]{2,3}$/i.test(declared) ? declared : 'en', navigator.language, ...COMMON_LANGUAGES]);
  return [...languages].flatMap(language =>
    /** @type {const} */ (['long', 'short']).map(month => {
      const format = new Intl.DateTimeFormat(language, { month, calendar: 'gregory' });
      return Array.from({ length: 12 }, (_, index) => format.format(new Date(2000, index, 15)).replace('.', ''));
    }),
  );
}
