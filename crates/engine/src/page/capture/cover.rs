//! Paints over the secrets in a screenshot. The page is only asked for measurements: it never receives a secret or the
//! uncovered image.

use std::{collections::BTreeMap, io::Cursor, sync::Arc};

use serde::{Deserialize, Serialize};
use tabwire_policy::Redactor;
use tabwire_snapshot::{DocumentId, NodeId, NodeKey, Rect, SecretPlace};

use super::{
    capturer::Capturer,
    page_capture::{Element, PageCapture},
    viewport::draw_marks,
};
use crate::{
    driver::{script::Argument, traits::Shot},
    input::Point,
    secrets::Masks,
    types::{Code, Error, ImageFormat, Result},
};

const MAX_ATTEMPTS: usize = 3;
/// Glyphs reach a little beyond their boxes.
const MARGIN: f64 = 2.0;
const MAX_UNSCALED_RATIO: f64 = 1.08;
const GREY: u8 = 0x60;

/// The boxes to cover for each node, in the coordinates of the layout viewport.
type Covers = BTreeMap<NodeKey, Vec<Rect>>;

/// A range of a text node, and the node's whole length, in UTF-16 code units.
#[derive(Serialize)]
struct TextPart {
    start: usize,
    end: usize,
    length: usize,
}

#[derive(Deserialize)]
struct Measured {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

/// Takes `shot` with its secrets covered. `area` is what it shows, in the coordinates of the layout viewport.
pub(crate) async fn covered_shot(captures: &Capturer<'_>, shot: &Shot, area: Rect, masks: Masking) -> Result<Vec<u8>> {
    let knows_secrets = || masks(&captures.tab.masks.lock()).has_values();
    let mut format = shot.format;
    for _ in 0..MAX_ATTEMPTS {
        let Some(before) = covers(captures, masks).await? else { continue };
        if !before.is_empty() {
            format = ImageFormat::Png;
        }
        let image = captures.tab.driver.screenshot(captures.tab.id, &Shot { format, ..*shot }).await?;
        if before.is_empty() && !knows_secrets() {
            return encoded_as(captures, shot.format, format, image).await;
        }
        // A secret can appear or move while the picture is taken.
        captures.cache().doubt_after_wait();
        let Some(after) = covers(captures, masks).await? else { continue };
        let boxes = swept(before, after);
        if boxes.is_empty() {
            return encoded_as(captures, shot.format, format, image).await;
        }
        if format == ImageFormat::Png {
            let painted = tokio::task::spawn_blocking(move || paint(&image, area, &boxes)).await.ok().flatten();
            let painted = painted.ok_or_else(|| Error::new(Code::Internal, "the screenshot could not be decoded"))?;
            return encoded_as(captures, shot.format, format, painted).await;
        }
        format = ImageFormat::Png;
    }
    Err(Error::new(Code::PageChanged, "the page kept redrawing a secret, which could not be covered").hint("try again"))
}

async fn encoded_as(
    captures: &Capturer<'_>,
    wanted: ImageFormat,
    format: ImageFormat,
    image: Vec<u8>,
) -> Result<Vec<u8>> {
    if wanted == format { Ok(image) } else { draw_marks(captures, &image, &[], "image/jpeg").await }
}

/// FilterSettings the boxes of all secrets on the page. Returns `None` if a node was removed before it could be measured.
async fn covers(captures: &Capturer<'_>, masks: Masking) -> Result<Option<Covers>> {
    let capture = match captures.current().await {
        // A page that is too large to capture can still have its screenshot taken, unless there are known secrets to
        // cover.
        Err(error) if error.code == Code::LimitExceeded && !masks(&captures.tab.masks.lock()).has_values() => {
            return Ok(Some(Covers::new()));
        }
        capture => capture?,
    };
    let (tree, masks) = (&capture.tree, masks(&captures.tab.masks.lock()));
    let mut by_document = BTreeMap::<DocumentId, Vec<_>>::new();
    let mut covers = Covers::new();
    for place in tree.secret_places(&|text| masks.find(text)) {
        let (id, part) = match place {
            // No script can measure the text of a `::before` or `::after`.
            SecretPlace::Text(id, _) if tree.node(id).is_generated() => {
                covers.entry(capture.key(id)).or_default().extend(tree.viewport_bounds(id));
                continue;
            }
            SecretPlace::Text(id, bytes) => {
                let text = tree.node(id).text();
                let [start, end, length] =
                    [bytes.start, bytes.end, text.len()].map(|at| text[..at].encode_utf16().count());
                (id, Some(TextPart { start, end, length }))
            }
            SecretPlace::Element(id) => (id, None),
        };
        by_document.entry(capture.key(id).document).or_default().push((id, part));
    }
    // A frame that could not be captured might show a secret, so all of it is covered.
    let is_unread = |id: &NodeId| {
        let node = tree.node(*id);
        node.tag() == "iframe" && node.is_visible() && capture.content_of(*id).is_none()
    };
    for id in tree.ids().filter(is_unread).filter(|_| masks.has_values()) {
        by_document.entry(capture.key(id).document).or_default().push((id, None));
    }
    for (document, places) in by_document {
        let Some(measured) = measure(captures, &capture, document, places).await? else {
            captures.fresh().await?;
            return Ok(None);
        };
        measured.into_iter().for_each(|(key, area)| covers.entry(key).or_default().push(area));
    }
    Ok(Some(covers))
}

async fn measure(
    captures: &Capturer<'_>,
    capture: &Arc<PageCapture>,
    document: DocumentId,
    places: Vec<(NodeId, Option<TextPart>)>,
) -> Result<Option<Vec<(NodeKey, Rect)>>> {
    let (ids, parts): (Vec<_>, Vec<_>) = places.into_iter().unzip();
    let Some(&id) = ids.first() else { return Ok(Some(Vec::new())) };
    let nodes = ids.iter().map(|id| Argument::Node(capture.key(*id)));
    let arguments = std::iter::once(Argument::value(parts)).chain(nodes).collect();
    let Some(boxes) = captures.tab.call_script::<Vec<Vec<Measured>>>(document, "secretBoxes", arguments).await? else {
        return Ok(None);
    };
    let corners = boxes.iter().flatten().flat_map(|&Measured { x, y, width, height }| {
        [(x, y), (x + width, y), (x, y + height), (x + width, y + height)].map(|(x, y)| Point { x, y })
    });
    let corners = captures.on_screen(&Element { capture: Arc::clone(capture), id }, corners.collect()).await?;
    let keys = ids.iter().zip(&boxes).flat_map(|(id, boxes)| boxes.iter().map(|_| capture.key(*id)));
    let around = |corners: &[Point]| corners.iter().map(|at| Rect::new(at.x, at.y, 0.0, 0.0)).reduce(Rect::union);
    Ok(Some(keys.zip(corners.chunks(4).filter_map(around)).collect()))
}

/// Selects the redactor whose secrets are covered. It is called after each capture, because a capture may discover a
/// new password.
pub(crate) type Masking = fn(&Masks) -> Arc<Redactor>;

/// Merges the boxes measured before and after the screenshot. A node that moved gets one box around both positions.
fn swept(mut before: Covers, after: Covers) -> Vec<Rect> {
    let mut boxes = Vec::new();
    for (key, now) in after {
        match before.remove(&key) {
            Some(earlier) if earlier != now => boxes.extend(earlier.into_iter().chain(now).reduce(Rect::union)),
            _ => boxes.extend(now),
        }
    }
    boxes.extend(before.into_values().flatten());
    boxes
}

/// Fills `boxes` in a PNG that shows `area`.
fn paint(image: &[u8], area: Rect, boxes: &[Rect]) -> Option<Vec<u8>> {
    let mut decoder = png::Decoder::new(Cursor::new(image));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut pixels).ok()?;
    let samples = frame.color_type.samples();
    // An image from a high-density screen is scaled. A width that differs only slightly is due to a scroll bar, and is
    // not a scale.
    let scale = Some(f64::from(frame.width) / area.width).filter(|scale| *scale > MAX_UNSCALED_RATIO).unwrap_or(1.0);
    let mut ink = vec![GREY; samples];
    if matches!(frame.color_type, png::ColorType::Rgba | png::ColorType::GrayscaleAlpha) {
        *ink.last_mut()? = u8::MAX;
    }
    let span = |from: f64, to: f64, size: u32| {
        let pixel = |at: f64| at.clamp(0.0, size.into()) as usize;
        pixel(((from - MARGIN) * scale).floor())..pixel(((to + MARGIN) * scale).ceil())
    };
    for secret in boxes {
        let columns = span(secret.x - area.x, secret.right() - area.x, frame.width);
        for row in span(secret.y - area.y, secret.bottom() - area.y, frame.height) {
            let start = row * frame.line_size;
            let covered = pixels.get_mut(start + columns.start * samples..start + columns.end * samples)?;
            covered.chunks_exact_mut(samples).for_each(|pixel| pixel.copy_from_slice(&ink));
        }
    }
    let mut painted = Vec::new();
    let mut encoder = png::Encoder::new(&mut painted, frame.width, frame.height);
    encoder.set_color(frame.color_type);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header().ok()?;
    writer.write_image_data(pixels.get(..frame.buffer_size())?).ok()?;
    writer.finish().ok()?;
    Some(painted)
}
