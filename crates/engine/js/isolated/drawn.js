// Text as it is drawn, where that differs from the text in the DOM.

/** @type {[number, string][]} */
const ROMAN = [[1000, 'm'], [900, 'cm'], [500, 'd'], [400, 'cd'], [100, 'c'], [90, 'xc'], [50, 'l'], [40, 'xl'], [10, 'x'],
  [9, 'ix'], [5, 'v'], [4, 'iv'], [1, 'i']];

/** @param {string} text @param {CSSStyleDeclaration} style */
function drawnText(text, style) {
  if (!/^(none)?$/.test(style.getPropertyValue('-webkit-text-security'))) return '•'.repeat(text.length);
  const { textTransform } = style;
  if (textTransform === 'uppercase') return text.toUpperCase();
  if (textTransform === 'lowercase') return text.toLowerCase();
  return textTransform === 'capitalize' ? text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, first => first.toUpperCase()) : text;
}

/** The strings and attributes in a `content` value. Counters cannot be read. @param {Element} element @param {string} content */
function generatedText(element, content) {
  if (content === 'none' || content === 'normal') return '';
  const unescape = (/** @type {string} */ text) =>
    text.replace(/\\(?:([0-9a-f]{1,5}) ?|(.))/gi, (_, code, letter) => letter ?? String.fromCodePoint(parseInt(code, 16)));
  let text = '';
  for (const [part, quoted, attribute] of content.matchAll(/"((?:[^"\\]|\\.)*)"|attr\(([\w-]+)\)|[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^)"])*\)|\//g)) {
    // What follows is the alternative text, which is not drawn.
    if (part === '/') break;
    text += attribute ? (Element.prototype.getAttribute.call(element, attribute) ?? '') : unescape(quoted ?? '');
  }
  return text;
}

/** How a list counts its items; null for other elements. @param {Element} list */
function counterOf(list) {
  if (list instanceof HTMLUListElement || list instanceof HTMLMenuElement) return { next: 1, step: 1 };
  if (!(list instanceof HTMLOListElement)) return null;
  const first = list.reversed && !list.hasAttribute('start') ? list.querySelectorAll(':scope > li').length : list.start;
  return { next: first, step: list.reversed ? -1 : 1 };
}

/** @param {number} count @param {string} type A `list-style-type`. */
function markerText(count, type) {
  if (!/^decimal|^(lower|upper)-(alpha|latin|roman)$/.test(type)) return '';
  let text = '';
  let left = count;
  if (type.startsWith('decimal') || count < 1 || count > 3999) text = `${count}`.padStart(type.endsWith('zero') ? 2 : 1, '0');
  else if (type.endsWith('roman')) for (const [worth, letters] of ROMAN) for (; left >= worth; left -= worth) text += letters;
  else for (; left > 0; left = Math.floor((left - 1) / 26)) text = String.fromCharCode(97 + ((left - 1) % 26)) + text;
  return `${type.startsWith('upper') ? text.toUpperCase() : text}. `;
}
