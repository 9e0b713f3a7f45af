// What the page's canvases show, as `trackCanvases` has followed it.

const MAX_CANVASES = 32;
/** A smaller canvas is an icon or a sparkline. */
const MIN_CANVAS_AREA = 2500;
/** A canvas that was painted this shortly before an input is an animation. */
const ANIMATED_WITHIN_MS = 100;

/** @type {Drawing | undefined} */
let toldDrawing;

function listenForDrawings() {
  performance.addEventListener(`${watch.channel}:drawing`, event => {
    toldDrawing = /** @type {CustomEvent<Drawing>} */ (event).detail;
  });
}

/** @param {HTMLCanvasElement} canvas @param {boolean} withText @returns {Drawing} */
function drawingOn(canvas, withText) {
  toldDrawing = undefined;
  // This kind of event can carry an element from one world to the other.
  performance.dispatchEvent(new MouseEvent(`${watch.channel}:canvas`, { relatedTarget: canvas, shiftKey: withText }));
  return toldDrawing ?? { paints: 0, paintedAt: -Infinity, inscriptions: [] };
}

function shownCanvases() {
  const all = [...native(document).getElementsByTagName('canvas')];
  const isShown = (/** @type {HTMLCanvasElement} */ canvas) => canvas.offsetWidth * canvas.offsetHeight >= MIN_CANVAS_AREA && canvas.checkVisibility();
  return all.filter(isShown).slice(0, MAX_CANVASES);
}

/** The canvases whose repaint would be an effect of an input, each with its count of paints. @param {Element | null} near */
function restingCanvases(near) {
  const all = shownCanvases().map(canvas => ({ canvas, ...drawingOn(canvas, false) }));
  return all.filter(({ canvas, paintedAt }) => canvas === near || performance.now() - paintedAt > ANIMATED_WITHIN_MS);
}

/** @param {{canvas: HTMLCanvasElement, paints: number, paintedAt: number}[]} canvases */
function isRepainted(canvases) {
  return canvases.some(({ canvas, paints, paintedAt }) => paintedAt === Infinity || drawingOn(canvas, false).paints !== paints);
}

/** The colour that shows through the clear parts of a canvas. Null if that may be a picture. @param {HTMLCanvasElement} canvas */
function colourBehind(canvas) {
  const { x, y } = middleOf(overlap(canvas.getBoundingClientRect(), viewportBox()));
  const stack = native(rootOf(canvas)).elementsFromPoint(x, y);
  for (const at of stack.includes(canvas) ? stack.slice(stack.indexOf(canvas)) : lineage(canvas)) {
    const { backgroundColor, backgroundImage, colorScheme } = getComputedStyle(at);
    if (backgroundImage !== 'none' || (at !== canvas && native(at).matches('canvas, img, video, svg'))) return null;
    if (backgroundColor !== 'rgba(0, 0, 0, 0)') return backgroundColor.startsWith('rgb(') ? backgroundColor : null;
    // Layers that take no pointer are not in the stack, and a dark scheme has a dark page.
    if (colorScheme.includes('dark') || (at !== canvas && native(at).getElementsByTagName('canvas').length > 1 && !native(at).matches('html, body'))) return null;
  }
  return window === window.top ? 'white' : null;
}

/** The pixels of a canvas as a person sees them. @param {HTMLCanvasElement} canvas */
function pixelsOf(canvas) {
  const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d', { willReadFrequently: true });
  try {
    const backdrop = colourBehind(canvas);
    if (pen && backdrop) Object.assign(pen, { fillStyle: backdrop }).fillRect(0, 0, canvas.width, canvas.height);
    pen?.drawImage(canvas, 0, 0);
    return pen?.getImageData(0, 0, canvas.width, canvas.height);
  } catch {
    // A canvas with another site's picture on it cannot be read back.
    return undefined;
  }
}

/**
 * Drops text where the canvas has one plain colour now: it was painted over, or drawn in the colour of its background.
 * @param {HTMLCanvasElement} canvas @param {Inscription[]} inscriptions @param {Uint8ClampedArray | undefined} pixels
 */
function stillLegible(canvas, inscriptions, pixels) {
  return inscriptions.filter(box => {
    const area = overlap({ ...box, y: box.y - 1, height: box.height + 2 }, { x: 0, y: 0, width: canvas.width, height: canvas.height });
    if (!pixels || area.width < 1 || area.height < 1) return area.width >= 1 && area.height >= 1;
    const first = (Math.floor(area.y) * canvas.width + Math.floor(area.x)) * 4;
    for (let row = 0; row < area.height; row += 1) {
      for (let at = 0; at < Math.floor(area.width) * 4; at += 1) {
        const plain = pixels[first + (at % 4)] ?? 0;
        if (Math.abs((pixels[first + row * canvas.width * 4 + at] ?? plain) - plain) > 15) return true;
      }
    }
    return false;
  });
}

/**
 * Joins the glyphs and words of one line. What a wide gap sets apart stays apart, as cells do.
 * @param {Inscription[]} line @param {boolean} isTerminal The canvas is drawn glyph by glyph, so gaps are spaces.
 */
function joinLine(line, isTerminal) {
  const height = Math.max(...line.map(({ height: own }) => own));
  /** @type {Inscription[]} */
  const texts = [];
  let previous = line[0];
  for (const next of line.toSorted((a, b) => a.x - b.x)) {
    const last = texts.at(-1);
    const gap = last ? next.x - last.x - last.width : Infinity;
    const isGlyphs = isTerminal && [...next.text].length === 1 && [...(previous?.text ?? '')].length === 1;
    // Text that is drawn twice, as for a shadow or a bold face, or over other text, counts once.
    if (last && previous && Math.abs(next.x - previous.x) < Math.min(2.5, next.width / 3)) {
      last.text = last.text.slice(0, -previous.text.length) + next.text;
    } else if (last && (isGlyphs || gap < height * 0.6)) {
      const spaces = isGlyphs ? Math.round(gap / Math.max(next.width, 2)) : Number(gap > height * 0.15);
      last.text += ' '.repeat(Math.max(0, Math.min(spaces, 200))) + next.text;
      const [top, bottom] = [Math.min(last.y, next.y), Math.max(last.y + last.height, next.y + next.height)];
      Object.assign(last, { y: top, width: next.x + next.width - last.x, height: bottom - top });
    } else texts.push({ ...next });
    previous = next;
  }
  return texts;
}

/** The text on a canvas, line by line, in CSS pixels from its corner. @param {HTMLCanvasElement} canvas */
function linesOn(canvas) {
  const { width, height } = canvas.getBoundingClientRect();
  const [across, down] = [width / canvas.width, height / canvas.height];
  // These come from the page's world, so their types are not taken on trust.
  const told = [...drawingOn(canvas, true).inscriptions].map(each => {
    return { text: String(each.text).toWellFormed(), x: +each.x || 0, y: +each.y || 0, width: +each.width || 0, height: +each.height || 0 };
  });
  if (told.length === 0) return [];
  const picture = pixelsOf(canvas);
  const scaled = stillLegible(canvas, told, picture?.data).filter(({ text, height: own }) => text.length === 1 || own * down > 2).map(({ text, ...box }) => {
    return { text, x: box.x * across, y: box.y * down, width: box.width * across, height: box.height * down };
  });
  /** @type {{bottom: number, height: number, texts: Inscription[]}[]} */
  const lines = [];
  for (const text of scaled.sort((a, b) => a.y - b.y)) {
    const line = lines.at(-1);
    // A full stop or an underscore starts at the baseline, or just below it.
    const isBeside = line && (text.y + text.height / 2 < line.bottom || (text.height < line.height / 3 && text.y < line.bottom + line.height / 3));
    if (!isBeside) lines.push({ bottom: text.y + text.height, height: text.height, texts: [text] });
    else {
      line.texts.push(text);
      if (text.height > line.height) Object.assign(line, { bottom: text.y + text.height, height: text.height });
    }
  }
  const findRules = (/** @type {number} */ top, /** @type {number} */ bottom) => (picture ? verticalRules(picture, top / down, bottom / down) : []).map(x => x * across);
  const isTerminal = scaled.filter(({ text }) => [...text].length === 1).length > scaled.length * 0.9;
  return withBlankCells(lines.map(line => joinLine(line.texts, isTerminal)), findRules);
}

function drawnTexts() {
  return shownCanvases().map(canvas => ({ canvas, lines: linesOn(canvas) })).filter(({ lines }) => lines.length > 0);
}

/** The boxes of some words on a canvas, in the viewport. @param {HTMLCanvasElement} canvas @param {string} words @param {string[]} beside Other texts of their row. */
function boxesOnCanvas(canvas, words, beside) {
  const fit = (/** @type {Inscription[]} */ line) => beside.filter(other => line.some(({ text }) => text.trim() === other)).length;
  const lines = linesOn(canvas);
  const best = Math.max(...lines.map(fit));
  if (beside.length > 0 && best === 0) return [];
  const texts = lines.filter(line => fit(line) === best).flat();
  const whole = texts.filter(({ text }) => text.trim() === words);
  const found = whole.length > 0 ? whole : texts.filter(({ text }) => placeOfWords(text, words));
  const { x, y } = canvas.getBoundingClientRect();
  // Words that stand in several places do not say which is meant.
  return found.length === 1 ? found.map(box => ({ ...box, x: x + box.x, y: y + box.y })) : [];
}

/** Where a canvas draws what an element of its fallback content says. @param {Element} element @returns {Box[]} */
function fallbackBoxes(element) {
  const canvas = canvasAround(element);
  const textOf = (/** @type {Element} */ part) => native(part).textContent?.trim() ?? '';
  const row = native(element).closest('tr, [role=row]');
  const cells = row ? [...row.children].filter(cell => cell === row.firstElementChild || !holds(cell, element)) : [];
  const words = textOf(row === element ? (row.firstElementChild ?? row) : element);
  return canvas && words ? boxesOnCanvas(canvas, words, cells.map(textOf).filter(Boolean)) : [];
}

/** @param {Element} element */
function canvasAround(element) {
  return native(native(element).parentElement)?.closest('canvas') ?? null;
}

/** The clear pane that lies over a canvas and scrolls for it. @param {Element} element The canvas, or a part of its fallback content. */
function paneOverCanvas(element) {
  const canvas = element instanceof HTMLCanvasElement ? element : canvasAround(element);
  const hit = canvas && elementAt(middleOf(overlap(canvas.getBoundingClientRect(), viewportBox())), rootOf(canvas));
  const over = canvas && hit && liesOverCanvas(hit, canvas) ? lineage(hit).filter(at => !holds(at, canvas)) : [];
  return over.find(at => scrolls(at, false)) ?? null;
}

/** Fallback content has a few rows beyond those that are drawn. This scrolls towards such a row. @param {Element} element */
async function revealOnCanvas(element) {
  const [pane, row] = [paneOverCanvas(element), native(element).closest('tr, [role=row]')];
  if (!pane || !row || fallbackBoxes(element).length > 0) return;
  const rows = [...(row.parentElement?.children ?? [])];
  scrollPane(pane, 0, (rows.indexOf(row) < rows.length / 2 ? -1 : 1) * native(pane).clientHeight / 3);
  await redraw();
}
