// Reaching what a list or an editor draws only when it is scrolled to.

/**
 * The pane that moves a list. Lists with a scroll bar of their own making hide their overflow, and follow it anyway.
 * @param {Element} element
 */
function listPane(element) {
  const moves = (/** @type {Element} */ at) =>
    scrolls(at, false) || (getComputedStyle(at).overflowY === 'hidden' && native(at).scrollHeight > native(at).clientHeight + 16 && native(at).clientHeight > 60);
  return paneOverCanvas(element) ?? lineage(element).find(moves) ?? null;
}

/** Waits until a list has drawn what a scroll brought into view. */
async function redraw() {
  await nextFrame();
  await nextFrame();
  await afterQueuedTasks();
}

/**
 * Scrolls a list, and nothing around it, by nearly its height. False if it was at that end already.
 * @param {Element} item @param {boolean} downwards
 */
async function scrollList(item, downwards) {
  const pane = listPane(item);
  if (!pane || pane === documentPane()) return false;
  const before = native(pane).scrollTop;
  const edge = downwards ? 'top' : 'bottom';
  const toItem = Math.abs(native(item).getBoundingClientRect()[edge] - native(pane).getBoundingClientRect()[edge]);
  scrollPane(pane, 0, (downwards ? 1 : -1) * Math.max(toItem, native(pane).clientHeight * 0.8));
  await redraw();
  return native(pane).scrollTop !== before;
}

/**
 * Scrolls through a list from its top, and calls `look` at each stop until that returns true. Unless it does, the list
 * is scrolled back afterwards.
 * @param {Element} list @param {number} limitMs @param {(pane: Element) => boolean} look
 * @returns {Promise<'found' | 'absent' | 'unfinished'>}
 */
async function sweep(list, limitMs, look) {
  const pane = listPane(list);
  if (!pane) return 'unfinished';
  const [start, until] = [native(pane).scrollTop, performance.now() + limitMs];
  let isAtEnd = false;
  native(pane).scrollTo({ top: 0, behavior: 'instant' });
  while (!isAtEnd && performance.now() < until) {
    await redraw();
    if (look(pane)) return 'found';
    const before = native(pane).scrollTop;
    scrollPane(pane, 0, native(pane).clientHeight);
    isAtEnd = native(pane).scrollTop === before;
  }
  native(pane).scrollTo({ top: start, behavior: 'instant' });
  await redraw();
  return isAtEnd ? 'absent' : 'unfinished';
}

/** Scrolls a list until it draws some words. @param {Element} list @param {string} words @param {number} limitMs */
async function sweepFor(list, words, limitMs) {
  const has = (/** @type {string} */ text) => foldText(text).includes(foldText(words));
  const canvas = canvasAround(list);
  if (!canvas) return sweep(list, limitMs, () => list instanceof HTMLElement && has(native(list).innerText));
  await reveal(canvas, 'nearest');
  if (!paneOverCanvas(canvas)) return 'unfinished';
  const ended = await sweep(list, limitMs, () => linesOn(canvas).flat().some(({ text }) => has(text)));
  // Fallback content follows the drawing with a delay.
  for (let waits = 0; ended === 'found' && waits < 20 && !has(canvas.textContent ?? ''); waits += 1) await pause(50);
  return ended;
}

/** @param {string} text */
function foldText(text) {
  return text.replace(/\s+/g, ' ').trim().toLowerCase();
}

/** The whole text of an editor that draws one element for each line near its window. @param {HTMLElement} editor @param {number} limitMs */
async function sweepLines(editor, limitMs) {
  /** @type {string[]} */
  const lines = [];
  /** @type {{line: Element | null, bottom: number}} */
  let last = { line: null, bottom: -Infinity };
  const ended = await sweep(editor, limitMs, () => {
    const origin = native(editor).getBoundingClientRect().top;
    const bottomOf = (/** @type {Element} */ line) => line.getBoundingClientRect().bottom - origin;
    // An editor corrects its guess of the heights as it draws, so a line that is still there is measured again.
    if (last.line?.isConnected) last.bottom = bottomOf(last.line);
    for (const line of native(editor).children) {
      const { top, height } = line.getBoundingClientRect();
      if (top - origin + height / 2 < last.bottom) continue;
      if (!(line instanceof HTMLElement) || !line.isContentEditable || (height > 60 && !line.textContent)) {
        if (height > 0) break;
        continue;
      }
      lines.push(line.innerText.replace(/\n$/, '').replaceAll('\u00a0', ' '));
      last = { line, bottom: bottomOf(line) };
    }
    return false;
  });
  return ended === 'absent' ? lines.join('\n') : null;
}

/**
 * The whole text of a code editor that keeps it outside the DOM. The editor is asked to select all and to copy, by
 * events that never reach the system clipboard. Null if it does not answer them.
 * @param {Element} field @param {'ArrowLeft' | 'ArrowRight'} collapse The key that ends the selection afterwards.
 */
async function copyAll(field, collapse) {
  const press = (/** @type {KeyboardEventInit} */ key) => !field.dispatchEvent(new KeyboardEvent('keydown', { bubbles: true, cancelable: true, composed: true, ...key }));
  const before = focusedElement();
  if (field instanceof HTMLElement) field.focus({ preventScroll: true });
  const isMac = /Mac/.test(navigator.platform);
  let text = null;
  if (press({ key: 'a', code: 'KeyA', keyCode: 65, ctrlKey: !isMac, metaKey: isMac })) {
    await afterQueuedTasks();
    const event = new ClipboardEvent('copy', { clipboardData: new DataTransfer(), bubbles: true, cancelable: true, composed: true });
    field.dispatchEvent(event);
    text = event.clipboardData?.getData('text/plain').replaceAll('\r\n', '\n') || null;
    press({ key: collapse, code: collapse, keyCode: collapse === 'ArrowLeft' ? 37 : 39 });
  }
  if (before instanceof HTMLElement && before !== field) native(before).focus({ preventScroll: true });
  return text;
}

/** An editor's whole document. Null if it cannot be had. @param {HTMLElement} editor @param {number} limitMs */
function wholeDocument(editor, limitMs) {
  return isEditorProxy(editor) ? copyAll(editor, 'ArrowLeft') : sweepLines(editor, limitMs);
}
