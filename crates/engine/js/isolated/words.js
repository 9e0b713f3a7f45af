// Finding words in an element, to select them or to aim at them.

const MAX_CONTROL_HEIGHT = 100;

/** Where some words first stand in a text, whatever their spacing; in another case only if need be. @param {string} text @param {string} words */
function placeOfWords(text, words) {
  const pattern = words.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s*');
  const whole = `(?<![\\p{L}\\p{N}])${pattern}(?![\\p{L}\\p{N}])`;
  const tries = [new RegExp(whole, 'u'), new RegExp(whole, 'iu'), new RegExp(pattern, 'u'), new RegExp(pattern, 'iu')];
  const match = tries.map(each => each.exec(text)).find(Boolean);
  return match?.[0] ? { start: match.index, end: match.index + match[0].length } : null;
}

/** The range of some words in an element's visible text. @param {Element} element @param {string} words */
function rangeOfWords(element, words) {
  const walker = native(document).createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const pieces = [];
  let text = '';
  for (let node; (node = walker.nextNode()); ) {
    if (!native(node.parentElement)?.checkVisibility({ visibilityProperty: true })) continue;
    pieces.push({ node, start: text.length });
    text += node.textContent;
  }
  const place = placeOfWords(text, words);
  const first = place && pieces.findLast(piece => piece.start <= place.start);
  const last = place && pieces.findLast(piece => piece.start < place.end);
  if (!place || !first || !last) return null;
  const range = new Range();
  range.setStart(first.node, place.start - first.start);
  range.setEnd(last.node, place.end - last.start);
  return { range, isAll: text.trim().length <= place.end - place.start };
}

/** The boxes of some words, if they are only a part of an element's text. @param {Element} element @param {string} words @returns {Box[]} */
function boxesOfWords(element, words) {
  if (element instanceof HTMLCanvasElement) return boxesOnCanvas(element, words, []);
  const found = rangeOfWords(element, words);
  const boxes = found ? [...found.range.getClientRects()].filter(box => box.width > 0) : [];
  // The only words of a large element, such as a diagram, still stand for one place in it.
  return found?.isAll && native(element).getBoundingClientRect().height <= MAX_CONTROL_HEIGHT ? [] : boxes;
}

/** Selects words in a field, an editor or a paragraph. False if they are not there. @param {Element} element @param {string} words */
async function selectWords(element, words) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    const place = element.selectionStart === null ? null : placeOfWords(element.value, words);
    if (!place) return false;
    element.focus();
    element.setSelectionRange(place.start, place.end);
    return true;
  }
  if (!rangeOfWords(element, words)) return false;
  const host = fieldFor(element);
  if (host instanceof HTMLElement && kindOf(host) === 'rich') {
    native(host).focus({ preventScroll: true });
    // An editor puts back its own selection as it gets the focus.
    await redraw();
  }
  const range = rangeOfWords(element, words)?.range;
  if (!range) return false;
  native(range.startContainer.parentElement)?.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  getSelection()?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  await afterQueuedTasks();
  return true;
}
