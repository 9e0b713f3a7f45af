// Inserts text without key presses. WebDriver can only send keys, so this uses `execCommand`.

/** Puts text at the caret, or gives the frame that has the focus. @param {string} text @returns {Element | null} */
function insertText(text) {
  let focused = document.activeElement;
  for (let inner = focused; inner; inner = anyRootOf(inner)?.activeElement ?? null) focused = inner;
  if (focused instanceof HTMLIFrameElement || focused?.localName === 'frame') return focused;
  // The hit-target check reacts only to trusted events, and our `beforeinput` is synthetic, so the check is done here.
  if (hitCheck?.verdict === 'unseen' && hitCheck.events === KEY_EVENTS && performance.now() <= hitCheck.until) {
    hitCheck.verdict = hitCheck.element?.isConnected && hasFocus(hitCheck.element) ? 'delivered' : 'stopped';
    if (hitCheck.verdict === 'stopped') return null;
  }
  const offer = new InputEvent('beforeinput', { inputType: 'insertText', data: text, bubbles: true, cancelable: true, composed: true });
  if (!focused || !native(focused).dispatchEvent(offer)) return null;
  if (!insertLongText(hitCheck?.element ?? null, text)) document.execCommand('insertText', false, text);
  return null;
}
