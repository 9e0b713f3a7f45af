// Text that no key types. WebDriver has only keys, so this goes through the editor's own command.

/** Puts text at the caret, or gives the frame that has the focus. @param {string} text @returns {Element | null} */
function insertText(text) {
  let focused = document.activeElement;
  for (let inner = focused; inner; inner = anyRootOf(inner)?.activeElement ?? null) focused = inner;
  if (focused instanceof HTMLIFrameElement || focused?.localName === 'frame') return focused;
  // The guard waits for a trusted event, and none comes first.
  if (guard?.verdict === 'unseen' && guard.events === KEY_EVENTS && performance.now() <= guard.until) {
    guard.verdict = guard.element?.isConnected && hasFocus(guard.element) ? 'delivered' : 'stopped';
    if (guard.verdict === 'stopped') return null;
  }
  const offer = new InputEvent('beforeinput', { inputType: 'insertText', data: text, bubbles: true, cancelable: true, composed: true });
  if (!focused || !native(focused).dispatchEvent(offer)) return null;
  if (!insertLongText(guard?.element ?? null, text)) document.execCommand('insertText', false, text);
  return null;
}
