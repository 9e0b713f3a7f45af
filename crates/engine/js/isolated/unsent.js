// Input that a page has taken and, as far as can be told, not sent anywhere.

/** The elements that were edited, each with whether a form was submitted after that. @type {Map<Element, boolean>} */
const editedElements = new Map();

function listenForEdits() {
  // Editors that draw their own text cancel `beforeinput` and `paste`, so `input` alone would miss their edits.
  for (const type of ['beforeinput', 'paste', 'input']) addEventListener(type, noteEdit, true);
  addEventListener('submit', noteSubmit, true);
}

/** @param {Event} event */
function noteEdit(event) {
  const [element] = event.composedPath();
  if (element instanceof Element) editedElements.set(element, false);
}

/** @param {Event} event */
function noteSubmit({ target }) {
  const fields = [...editedElements.keys()].filter(element => 'form' in element && element.form === target);
  for (const field of fields) editedElements.set(field, true);
  // A single field, such as a search box, keeps its text after a successful submit. A larger form that keeps its values
  // may have been rejected, so it still counts as unsent.
  const [only] = fields;
  if (fields.length === 1 && only instanceof HTMLInputElement) editedElements.delete(only);
}

function hasUnsentInput() {
  return [...editedElements].some(([element, wasSubmitted]) => {
    // A removed field counts as sent only if its form was submitted. A multi-step form may still be holding the value.
    if (!element.isConnected && wasSubmitted) return false;
    const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
    return !isField || isEditorProxy(element) || element.value !== '';
  });
}
