// Draws refs on a screenshot, or shrinks it, off screen, so that the page sees nothing of it.

/**
 * @param {string} image The screenshot, in base64.
 * @param {(Box & {label: string})[]} marks
 * @param {string} type The MIME type to encode.
 */
async function annotate(image, marks, type) {
  const bitmap = await bitmapOf(image);
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const ink = '#d6006e';
  const tagHeight = 13;
  pen.drawImage(bitmap, 0, 0);
  pen.font = 'bold 11px sans-serif';
  pen.strokeStyle = ink;
  for (const { x, y, width, height } of marks) pen.strokeRect(Math.round(x) + 0.5, Math.round(y) + 0.5, width, height);
  for (const { x, y, label } of marks) {
    const width = pen.measureText(label).width + 4;
    const left = Math.max(0, Math.min(x, canvas.width - width));
    const top = Math.max(0, y - tagHeight + 3);
    pen.fillStyle = ink;
    pen.fillRect(left, top, width, tagHeight);
    pen.fillStyle = '#fff';
    pen.fillText(label, left + 2, top + tagHeight - 3);
  }
  return encodeCanvas(canvas, type);
}

/** A smaller JPEG. @param {string} image In base64. @param {number} longestSide */
async function shrink(image, longestSide) {
  const bitmap = await bitmapOf(image);
  const scale = Math.min(1, longestSide / Math.max(bitmap.width, bitmap.height));
  const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.imageSmoothingQuality = 'high';
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  return encodeCanvas(canvas, 'image/jpeg');
}

/** @param {string} image In base64. */
function bitmapOf(image) {
  return createImageBitmap(new Blob([Uint8Array.from(atob(image), letter => letter.charCodeAt(0))]));
}

/** @param {OffscreenCanvas} canvas @param {string} type The MIME type to encode. */
async function encodeCanvas(canvas, type) {
  const bytes = new Uint8Array(await (await canvas.convertToBlob({ type, quality: 0.8 })).arrayBuffer());
  let text = '';
  for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(text);
}
