// Fast insertion of text with many lines. Chromium inserts such text line by line and lays the field out after each,
// which takes quadratic time. Here all but the last character is written directly. The last one goes through
// `execCommand`, so that the page gets a real `input` event.

const MAX_TYPED_LINES = 50;

/**
 * Handles `textInput`, which fires only after the page has seen `beforeinput` and has not cancelled it.
 * @param {Event} event
 */
function takeLongText(event) {
  const isOurs = event.isTrusted && !event.defaultPrevented && hitCheck?.verdict === 'delivered' && hitCheck.events === KEY_EVENTS;
  if (isOurs && 'data' in event && insertLongText(hitCheck?.element ?? null, String(event.data))) event.preventDefault();
}

/**
 * Inserts long text directly. Returns false if the text is short or the field is unsuitable, so that the browser
 * inserts it.
 * @param {Element | null} field
 * @param {string} text
 */
function insertLongText(field, text) {
  if (!field || text.split('\n', MAX_TYPED_LINES + 1).length <= MAX_TYPED_LINES) return false;
  let whole = text.replace(/\r\n?/g, '\n');
  if (field instanceof HTMLTextAreaElement && field.maxLength >= 0) whole = whole.slice(0, field.maxLength).replace(/[\ud800-\udbff]$/, '');
  const last = [...whole.slice(-2)].at(-1);
  if (last === undefined) return false;
  const start = whole.slice(0, -last.length);
  if (field instanceof HTMLTextAreaElement) field.setRangeText(start, field.selectionStart, field.selectionEnd, 'end');
  else if (field instanceof HTMLElement && kindOf(field) === 'rich') writeLines(field, start);
  else return false;
  native(document).execCommand('insertText', false, last);
  return true;
}

/** Writes the markup that typing would make, and puts the caret at its end. @param {HTMLElement} editor @param {string} text */
function writeLines(editor, text) {
  const keepsSpaces = /^(pre|pre-wrap|break-spaces)$/.test(getComputedStyle(editor).whiteSpace);
  const lines = new DocumentFragment();
  for (const line of text.split('\n')) {
    const block = native(document).createElement('div');
    const spaced = keepsSpaces ? line : line.replace(/^ | $| (?= )/g, '\u00a0');
    block.append(spaced || native(document).createElement('br'));
    lines.append(block);
  }
  const end = lines.lastChild?.lastChild;
  native(editor).replaceChildren(lines);
  if (end instanceof Text) getSelection()?.collapse(end, end.length);
  else getSelection()?.collapse(end?.parentNode ?? editor, 0);
}
