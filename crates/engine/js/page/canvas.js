// Follows what a page draws on its canvases: when each was last painted, and the text that a 2D canvas shows. Text is
// followed through copies too, since terminals and grids draw it in a buffer first.

/** Words and their box, in the pixels of a canvas. @typedef {Box & {text: string}} Inscription */

/** @typedef {{paints: number, paintedAt: number, inscriptions: Inscription[]}} Drawing */

/** @param {string} channel An event name that the page cannot guess. */
function trackCanvases(channel) {
  const { apply, performance } = SAVED;
  const MAX_INSCRIPTIONS = 20_000;
  /** By canvas, bitmap or image data. @type {WeakMap<object, Drawing>} */
  const drawings = new WeakMap();
  /**
   * The rectangles in each context's path, and those that it clips to. Other shapes are taken to clip nothing.
   * @type {WeakMap<object, {path: Box[], clip: Box[] | null, saved: (Box[] | null)[]}>}
   */
  const regions = new WeakMap();
  /** @type {Set<object>} */
  const watchedKinds = new Set();

  /** @param {object} surface */
  function drawingOf(surface) {
    let drawing = drawings.get(surface);
    if (!drawing) drawings.set(surface, (drawing = { paints: 0, paintedAt: 0, inscriptions: [] }));
    return drawing;
  }

  /** @param {object} pen */
  function regionOf(pen) {
    let region = regions.get(pen);
    if (!region) regions.set(pen, (region = { path: [], clip: null, saved: [] }));
    return region;
  }

  /** @param {{canvas: object}} pen */
  function paint(pen) {
    const drawing = drawingOf(pen.canvas);
    drawing.paints += 1;
    drawing.paintedAt = performance.now();
    return drawing;
  }

  /** @param {Box} area @param {Box} box */
  function holdsMiddle(area, box) {
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
  }

  /** @param {object} pen @param {Box} box */
  function isInClip(pen, box) {
    return regionOf(pen).clip?.some(area => holdsMiddle(area, box)) ?? true;
  }

  /** A rectangle in the pixels of the canvas. @param {DOMMatrix} matrix @param {number[]} edges @returns {Box} */
  function placed({ a, b, c, d, e, f }, [x = 0, y = 0, width = 0, height = 0]) {
    const [left, top] = [a * x + c * y + e, b * x + d * y + f];
    return {
      x: left + Math.min(0, a * width) + Math.min(0, c * height),
      y: top + Math.min(0, b * width) + Math.min(0, d * height),
      width: Math.abs(a * width) + Math.abs(c * height),
      height: Math.abs(b * width) + Math.abs(d * height),
    };
  }

  /** @param {CanvasRenderingContext2D} pen @param {number[]} edges */
  function erase(pen, edges) {
    const drawing = paint(pen);
    if (drawing.inscriptions.length === 0) return;
    const area = placed(pen.getTransform(), edges);
    drawing.inscriptions = drawing.inscriptions.filter(old => !(holdsMiddle(area, old) && isInClip(pen, old)));
  }

  /** New text takes the place of what was there. @param {object} surface @param {Inscription[]} added @param {Box} area */
  function inscribe(surface, added, area) {
    const drawing = drawingOf(surface);
    const kept = drawing.inscriptions.filter(old => !holdsMiddle(area, old));
    drawing.inscriptions = kept.concat(added).slice(-MAX_INSCRIPTIONS);
  }

  /** The text in one part of a source, as it lies once that part is copied to `to`. @param {object} source @param {Box} from @param {Box} to */
  function copied(source, from, to) {
    const [across, down] = [to.width / from.width, to.height / from.height];
    const inside = drawings.get(source)?.inscriptions.filter(old => holdsMiddle(from, old)) ?? [];
    return inside.map(({ text, x, y, width, height }) => {
      return { text, x: to.x + (x - from.x) * across, y: to.y + (y - from.y) * down, width: width * across, height: height * down };
    });
  }

  /** @param {CanvasRenderingContext2D} pen @param {any[]} args */
  function noteText(pen, [given, x, y]) {
    const drawing = paint(pen);
    const text = String(given);
    if (!text.trim() || pen.globalAlpha < 0.1) return;
    // The box of the ink, since a glyph is cut out of its buffer by that. The advance tells where the next one starts.
    const { width, actualBoundingBoxLeft: left, actualBoundingBoxAscent: above, actualBoundingBoxDescent: below } = pen.measureText(text);
    const start = /^(left|start)$/.test(pen.textAlign) && pen.direction !== 'rtl' ? Number(x) : x - left;
    const box = placed(pen.getTransform(), [start, y - above, width, above + below]);
    // A text that is longer than its cell is clipped, and its start still shows.
    if (!isInClip(pen, box) && !isInClip(pen, { ...box, width: Math.min(box.width, 8) })) return;
    if (drawing.inscriptions.length < MAX_INSCRIPTIONS) drawing.inscriptions.push({ text, ...box });
    else inscribe(pen.canvas, [{ text, ...box }], box);
  }

  /** @param {CanvasRenderingContext2D} pen @param {any[]} args */
  function noteImage(pen, [source, ...edges]) {
    const drawing = paint(pen);
    if (!drawings.get(source)?.inscriptions.length) return;
    const whole = [0, 0, source.width, source.height];
    const from = placed(new DOMMatrix(), edges.length === 8 ? edges : whole);
    const to = placed(pen.getTransform(), edges.length === 2 ? [...edges, ...whole.slice(2)] : edges.slice(-4));
    const added = copied(source, from, to).filter(text => isInClip(pen, text));
    // A single glyph is transparent around its ink, and comes too often for a search each time.
    const isGlyph = added.length === 1 && to.width < 64 && drawing.inscriptions.length < MAX_INSCRIPTIONS;
    if (isGlyph) drawing.inscriptions.push(...added);
    else if (added.length > 0) inscribe(pen.canvas, added, to);
  }

  /** @param {CanvasRenderingContext2D} pen @param {any[]} args */
  function notePixels(pen, [pixels, x, y, left = 0, top = 0, width = pixels.width, height = pixels.height]) {
    paint(pen);
    const to = { x: x + left, y: y + top, width, height };
    inscribe(pen.canvas, copied(pixels, { x: left, y: top, width, height }, to), to);
  }

  /** @param {object} kind The prototype of a context. */
  function watchKind(kind) {
    for (const name of ['fill', 'stroke', 'strokeRect', 'strokeText', 'clear', 'drawArrays', 'drawElements', 'getCurrentTexture',
      'drawArraysInstanced', 'drawElementsInstanced', 'transferFromImageBitmap']) after(kind, name, paint);
    after(kind, 'fillText', noteText);
    after(kind, 'drawImage', noteImage);
    after(kind, 'putImageData', notePixels);
    after(kind, 'clearRect', erase);
    after(kind, 'reset', pen => (paint(pen).inscriptions = []));
    after(kind, 'fillRect', (pen, edges) => {
      const blending = pen.globalCompositeOperation;
      const isOpaque = blending === 'copy' || (blending === 'source-over' && pen.globalAlpha === 1 && String(pen.fillStyle).startsWith('#'));
      // A thin one is a rule or a caret.
      return isOpaque && Math.min(Math.abs(edges[2]), Math.abs(edges[3])) > 3 ? erase(pen, edges) : paint(pen);
    });
    after(kind, 'getImageData', (pen, [x, y, width, height], pixels) => {
      drawingOf(pixels).inscriptions = copied(pen.canvas, { x, y, width, height }, { x: 0, y: 0, width, height });
    });
    after(kind, 'beginPath', pen => (regionOf(pen).path = []));
    after(kind, 'rect', (pen, edges) => regionOf(pen).path.length < 200 && regionOf(pen).path.push(placed(pen.getTransform(), edges)));
    after(kind, 'clip', (pen, [shape]) => {
      const region = regionOf(pen);
      if (typeof shape !== 'object' && region.path.length > 0) region.clip = [...region.path];
    });
    after(kind, 'save', pen => regionOf(pen).saved.length < 200 && regionOf(pen).saved.push(regionOf(pen).clip));
    after(kind, 'restore', pen => (regionOf(pen).clip = regionOf(pen).saved.pop() ?? null));
  }

  // Contexts are wrapped when the page first asks for one, so that a page without a canvas pays nothing.
  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    after(prototype, 'getContext', (_canvas, _args, pen) => {
      const kind = pen && Object.getPrototypeOf(pen);
      if (kind && !watchedKinds.has(kind)) watchKind(kind);
      watchedKinds.add(kind);
    });
    // Setting a size clears a canvas.
    for (const side of ['width', 'height']) {
      const property = Object.getOwnPropertyDescriptor(prototype, side) ?? {};
      after(property, 'set', canvas => drawings.has(canvas) && (paint({ canvas }).inscriptions = []));
      Object.defineProperty(prototype, side, property);
    }
  }
  // A worker paints such a canvas, at times that cannot be seen from here.
  after(HTMLCanvasElement.prototype, 'transferControlToOffscreen', canvas => (drawingOf(canvas).paintedAt = Infinity));
  wrap(window, 'createImageBitmap', (create, self, args) => {
    const inscriptions = [...((args.length < 5 && drawings.get(args[0])?.inscriptions) || [])];
    const made = apply(create, self, args);
    if (inscriptions.length === 0) return made;
    return made.then((/** @type {ImageBitmap} */ bitmap) => ((drawingOf(bitmap).inscriptions = inscriptions), bitmap));
  });

  hearIsolated(`${channel}:canvas`, (/** @type {MouseEvent} */ { relatedTarget, shiftKey: wantsText }) => {
    const { paints = 0, paintedAt = -1e9, inscriptions = [] } = (relatedTarget && drawings.get(relatedTarget)) ?? {};
    tellIsolated(`${channel}:drawing`, { paints, paintedAt, inscriptions: wantsText ? inscriptions : [] });
  });
}
