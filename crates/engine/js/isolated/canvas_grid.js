// Puts the texts of a grid on a canvas into columns. A blank cell draws nothing, so without this the values after it
// would stand under the wrong heads.

/** The share of a grid's height that a rule must run through. */
const RULE_COVER = 0.7;

/** Where the colour changes from left to right, all the way down. @param {ImageData} picture @param {number} top @param {number} bottom */
function verticalRules({ data, width, height }, top, bottom) {
  const [first, last] = [Math.max(0, Math.floor(top)), Math.min(height, Math.ceil(bottom))];
  const step = Math.max(1, Math.floor((last - first) / 100));
  const edges = new Uint16Array(width);
  for (let row = first; row < last; row += step) {
    for (let x = 1, at = (row * width + 1) * 4; x < width; x += 1, at += 4) {
      // The green channel is most of a colour's brightness.
      if (Math.abs((data[at + 1] ?? 0) - (data[at - 3] ?? 0)) > 4) edges[x] = (edges[x] ?? 0) + 1;
    }
  }
  return [...edges.keys()].filter(x => (edges[x] ?? 0) > (RULE_COVER * (last - first)) / step);
}

/** The left edge of each run of texts that overlap from line to line. @param {Inscription[]} texts */
function bandStarts(texts) {
  let right = -Infinity;
  return texts.toSorted((a, b) => a.x - b.x).flatMap(({ x, width }) => {
    const isApart = x > right;
    right = Math.max(right, x + width);
    return isApart ? [x] : [];
  });
}

/**
 * The rows with an empty text in each blank cell. Null if `dividers` leave two texts of a row in one column.
 * @param {Inscription[][]} rows @param {number[]} dividers
 */
function inColumns(rows, dividers) {
  const columnOf = (/** @type {Inscription} */ { x, width }) => dividers.findLastIndex(edge => edge <= x + Math.min(width / 2, 8));
  const used = [...new Set(rows.flat().map(columnOf))].sort((a, b) => a - b);
  const filled = rows.map(row => {
    const cells = new Map(row.map(text => [used.indexOf(columnOf(text)), text]));
    const blank = { ...(row[0] ?? viewportBox()), text: '' };
    return cells.size < row.length ? null : Array.from({ length: Math.max(...cells.keys()) + 1 }, (_, at) => cells.get(at) ?? blank);
  });
  return filled.every(row => row !== null) ? filled : null;
}

/** @param {Inscription[][]} lines @param {(top: number, bottom: number) => number[]} findRules */
function withBlankCells(lines, findRules) {
  const topOf = (/** @type {Inscription[]} */ line) => Math.min(...line.map(({ y }) => y));
  const bottomOf = (/** @type {Inscription[]} */ line) => Math.max(...line.map(({ y, height }) => y + height));
  /** Runs of lines that are as close together as rows are. @type {Inscription[][][]} */
  const blocks = [];
  let [bottom, height] = [-Infinity, 0];
  for (const line of lines) {
    const own = bottomOf(line) - topOf(line);
    if (topOf(line) - bottom < Math.max(own, height) * 4) blocks.at(-1)?.push(line);
    else blocks.push([line]);
    [bottom, height] = [bottomOf(line), own];
  }
  return blocks.flatMap(rows => {
    // The labels of a chart are mostly one to a line.
    const wide = rows.filter(row => row.length > 1);
    if (wide.length < 2 || wide.length * 3 < rows.length) return rows;
    const rules = findRules(topOf(wide[0] ?? []), bottomOf(wide.at(-1) ?? []));
    // A head and its values need not overlap where rules hold them together.
    return inColumns(rows, rules) ?? inColumns(rows, bandStarts(rows.flat())) ?? inColumns(rows, bandStarts(wide.flat())) ?? rows;
  });
}
