// Reading form fields, and readying them for input.

// The browser draws the pickers of these input types outside the page, so their values are set by script.
const PICKED_TYPES = ['date', 'time', 'datetime-local', 'month', 'week', 'color', 'range'];
const TYPED_TYPES = ['text', 'search', 'url', 'tel', 'email', 'password', 'number'];

/** @param {Element} element */
function hasEditContext(element) {
  return Boolean(/** @type {{editContext?: unknown}} */ (native(element)).editContext);
}

/**
 * Whether the element is the hidden field through which a code editor takes keys while it draws the text itself.
 * @param {Element} element
 */
function isEditorProxy(element) {
  if (hasEditContext(element)) return true;
  if (!(element instanceof HTMLTextAreaElement) || !element.checkVisibility({ visibilityProperty: true })) return false;
  const { width, height } = element.getBoundingClientRect();
  const { position, opacity, zIndex } = getComputedStyle(element);
  const parent = element.parentElement;
  const clipped = parent !== null && native(parent).clientHeight === 0 && getComputedStyle(parent).overflow !== 'visible';
  return position === 'absolute' && (width <= 12 || height <= 2 || clipped || opacity === '0' || Number(zIndex) < 0);
}

/** @param {Element} element */
function kindOf(element) {
  if (isEditorProxy(element)) return 'code';
  if (element instanceof HTMLTextAreaElement) return 'text';
  if (element instanceof HTMLSelectElement) return 'select';
  if (element instanceof HTMLInputElement) {
    if (PICKED_TYPES.includes(element.type)) return 'picked';
    if (TYPED_TYPES.includes(element.type)) return 'text';
    return element.type === 'file' ? 'file' : 'none';
  }
  if (element instanceof HTMLElement && native(element).isContentEditable) return 'rich';
  return native(element).matches('[role=slider], [role=spinbutton]') ? 'slider' : 'none';
}

/** The field that a label, a wrapper or a part of an editor stands for. @param {Element} element */
function fieldFor(element) {
  if (kindOf(element) === 'rich') {
    const line = lineage(element);
    return line[line.findIndex(at => !(at instanceof HTMLElement && native(at).isContentEditable)) - 1] ?? element;
  }
  if (kindOf(element) !== 'none' || native(element).matches(CONTROLS)) return element;
  const labelled = native(element).closest('label')?.control;
  if (labelled) return labelled;
  if (element instanceof HTMLIFrameElement || element === native(document).body) return element;
  const inside = deepElements(element).filter(each => kindOf(each) !== 'none' && !native(parentOf(each))?.matches(':read-write'));
  const usable = inside.filter(each => kindOf(each) === 'file' || (native(each).checkVisibility() && !native(each).matches('[readonly][aria-hidden], [aria-hidden=true][tabindex="-1"]')));
  return usable.length === 1 && usable[0] ? usable[0] : element;
}

/** An editor's text with one line break between blocks, as it was typed. @param {HTMLElement} editor */
function textOfEditor(editor) {
  const blocks = [...native(editor).childNodes].filter(node => node instanceof Element || node.textContent?.trim());
  const isBlock = (/** @type {Node} */ node) => node instanceof HTMLElement && getComputedStyle(node).display === 'block';
  const lines = blocks.length > 0 && blocks.every(isBlock) ? /** @type {HTMLElement[]} */ (blocks) : [editor];
  return lines.map(line => native(line).innerText.replace(/\n$/, '')).join('\n').replaceAll('\u00a0', ' ').replace(/[\u200b\ufeff]/g, '');
}

/** What a field holds; null when it has gone, or keeps its text elsewhere. @param {Element} field */
function valueOf(field) {
  if (!native(field).isConnected) return null;
  const kind = kindOf(field);
  if (kind === 'code' || kind === 'none') return null;
  if (kind === 'slider') return native(field).getAttribute('aria-valuenow');
  if (kind === 'rich' && field instanceof HTMLElement) return textOfEditor(field);
  return 'value' in field ? String(field.value) : null;
}

/** @param {Element | null} element The focused element, if null. */
function inspect(element) {
  const field = fieldFor(element ?? focusedElement() ?? native(document).documentElement);
  const type = field instanceof HTMLInputElement ? field.type : '';
  // Some sign-in forms stay read-only until focused, to keep autofill out.
  const locked = type !== 'range' && native(field).hasAttribute('readonly') && !native(field).getAttribute('onfocus')?.toLowerCase().includes('readonly');
  return {
    field,
    isEditorProxy: isEditorProxy(field),
    type,
    value: valueOf(field),
    readonly: locked || native(field).getAttribute('aria-readonly') === 'true',
    disabled: isDisabled(field),
    secret: type === 'password' || watch.secrets.has(field),
    multiple: native(field).hasAttribute('multiple'),
  };
}

/** @param {Element} element */
function hasFocus(element) {
  const focused = focusedElement(rootOf(element));
  return focused !== null && (holds(element, focused) || (native(focused).matches(':read-write') && holds(focused, element)));
}

/** @param {Element} element @param {'all' | 'end' | 'keep'} selection Where the caret goes; `end` spares one that is there. */
function focusOn(element, selection) {
  // A body is the active element of its frame even while another frame has the keyboard.
  const isIdleFrame = native(element).matches('html, body') && !native(document).hasFocus();
  if (isIdleFrame) window.focus();
  const hadFocus = hasFocus(element) && !isIdleFrame;
  const target = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  if (!hadFocus && (target instanceof HTMLElement || target instanceof SVGElement)) native(target).focus({ preventScroll: true });
  if (!hasFocus(target)) return false;
  if (selection === 'keep' || (selection === 'end' && hadFocus) || isEditorProxy(target)) return true;
  const isPlain = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  if (isPlain) target.select();
  else if (kindOf(target) === 'rich') getSelection()?.selectAllChildren(target);
  else return true;
  // This also moves the caret in email and number fields, which have no selection range.
  if (selection === 'end') getSelection()?.modify('move', 'forward', 'documentboundary');
  return true;
}

/** @param {Element} field */
function announceChange(field) {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** Whether an input of this type can hold the value. @param {string} type @param {string} value */
function suits(type, value) {
  if (type === 'color') return /^#[0-9a-f]{6}$/i.test(value);
  if (type === 'range') return value.trim() !== '' && Number.isFinite(Number(value));
  const sample = /** @type {HTMLInputElement} */ (native(document).createElementNS('http://www.w3.org/1999/xhtml', 'input'));
  sample.type = type;
  sample.value = value;
  return value === '' || sample.value !== '';
}

/** @param {HTMLInputElement} field @param {string} value */
function setPicked(field, value) {
  field.focus({ preventScroll: true });
  field.value = value;
  announceChange(field);
}

/** Offers text as a paste, without the system clipboard. True if the editor took it. @param {Element} field @param {string} text */
async function paste(field, text) {
  // Editors learn of a new selection from a queued event.
  await afterQueuedTasks();
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  const event = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
  if (!hasFocus(field)) return false;
  return !native(focusedElement(rootOf(field)) ?? field).dispatchEvent(event);
}

/** @param {HTMLSelectElement | HTMLInputElement} field A select, or a text field with a list of suggestions. */
function optionsOf(field) {
  if (!native(field).isConnected) return null;
  const options = field instanceof HTMLSelectElement ? field.options : (field.list?.options ?? []);
  return [...options].map(option => ({
    value: option.value,
    label: (option.label || (field instanceof HTMLInputElement ? option.value : '')).replace(/\s+/g, ' ').trim(),
    disabled: option.matches(':disabled') || option.hidden,
    selected: option.selected,
  }));
}

/** @param {HTMLSelectElement} select @param {number[]} indexes */
function setOptions(select, indexes) {
  select.focus({ preventScroll: true });
  if (select.multiple) for (const option of select.options) option.selected = indexes.includes(option.index);
  else select.selectedIndex = indexes[0] ?? -1;
  announceChange(select);
}

/**
 * Reads a field's value after the page's queued tasks have run, since those may still change it.
 * @param {Element} field
 */
async function readBack(field) {
  await afterQueuedTasks();
  return valueOf(field);
}
