// Text of many lines. Chromium inserts it line by line and lays the field out after each, which takes quadratic time.
// Here the text goes in at once, and its last character goes through the editor, so the page gets a real `input` event.

const MAX_TYPED_LINES = 50;

/** The page has had its `beforeinput` event by now, and has not refused the text. @param {Event} event */
function takeLongText(event) {
  const isOurs = event.isTrusted && !event.defaultPrevented && guard?.verdict === 'delivered' && guard.events === KEY_EVENTS;
  if (isOurs && 'data' in event && insertLongText(guard?.element ?? null, String(event.data))) event.preventDefault();
}

/** Replaces all that a field holds. False if it is left to the browser. @param {Element | null} field @param {string} text */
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
