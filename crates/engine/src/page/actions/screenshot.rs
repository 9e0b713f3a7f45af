//! `screenshot`, at one image pixel for each CSS pixel.

use tabwire_snapshot::Rect;

use super::read::scoped_capture;
use crate::{
    files::Destination,
    input::Point,
    page::{
        capture::{Area, Element, Label, covered_shot, draw_marks, frame_shot, relative_to},
        run::Page,
        tab::vanished,
    },
    secrets::Masks,
    types::{Code, Error, Image, ImageFormat, Result, Screenshot},
};

const MAX_SIDE: f64 = 8192.0;
const MAX_PIXELS: f64 = 6e6;
const MAX_BYTES: usize = 4 << 20;

fn check_size(area: Rect) -> Result<()> {
    if area.width.max(area.height) > MAX_SIDE || area.area() > MAX_PIXELS {
        let message = format!("{}x{} is over 8,192 px a side or 6 million pixels", area.width, area.height);
        return Err(
            Error::new(Code::ScreenshotLimit, message).hint("capture one element, or scroll and capture the viewport")
        );
    }
    Ok(())
}

pub(crate) async fn screenshot(
    page: Page<'_>,
    request: &Screenshot,
    destination: Option<Destination>,
) -> Result<Image> {
    let page = &page;
    let by_extension = destination
        .as_ref()
        .and_then(Destination::extension)
        .filter(|extension| matches!(&**extension, "jpg" | "jpeg"));
    let format = request.format.or(by_extension.map(|_| ImageFormat::Jpeg)).unwrap_or(ImageFormat::Png);
    let (mime_type, name) =
        if format == ImageFormat::Png { ("image/png", "screenshot.png") } else { ("image/jpeg", "screenshot.jpg") };
    let shoot = async {
        let element = match scope_of(page, request).await? {
            Some(element) => Some(box_on_screen(page, &element).await?),
            None => None,
        };
        let (shot, view) = frame_shot(&page.captures, element, request.full_page, format).await?;
        let area = shot.area.unwrap_or(view);
        check_size(area)?;
        page.tab.call.waiting_for("the page to be drawn");
        let in_view = relative_to(area, view);
        let mut data = covered_shot(&page.captures, &shot, in_view, Masks::for_results).await?;
        if request.annotate {
            data = annotate(page, &data, in_view, mime_type).await?;
        }
        if data.len() > MAX_BYTES {
            return Err(Error::new(Code::ScreenshotLimit, format!("the image is {} bytes, over 4 MiB", data.len())));
        }
        let save = |destination: Destination| {
            let mut part = destination.begin()?;
            part.write(&data)?;
            part.finish(name)
        };
        let path = destination.map(save).transpose()?;
        Ok(Image { data, mime_type, width: area.width as u32, height: area.height as u32, path })
    };
    page.observe(async {
        if request.full_page { super::reveal::with_whole_page(page, shoot).await } else { shoot.await }
    })
    .await
}

async fn scope_of(page: &Page<'_>, request: &Screenshot) -> Result<Option<Element>> {
    let Some(scope) = &request.scope else { return Ok(None) };
    let (capture, id) = scoped_capture(page, Some(scope)).await?;
    let element = Element { capture, id: id.ok_or_else(vanished)? };
    // A scroll container may hide the element. `nearest` scrolls only as far as is needed to reveal it.
    page.input.reveal(&element, "nearest").await?;
    Ok(Some(element))
}

async fn box_on_screen(page: &Page<'_>, element: &Element) -> Result<Rect> {
    let corners: Vec<Point> = page.tab.call_on(element.key(), "cornersOf", Vec::new()).await?.ok_or_else(vanished)?;
    let corners = page.captures.on_screen(element, corners).await?;
    let span = |of: fn(&Point) -> f64| {
        corners.iter().map(of).fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at), high.max(at)))
    };
    let ((left, right), (top, bottom)) = (span(|point| point.x), span(|point| point.y));
    Ok(Rect::new(left, top, right - left, bottom - top))
}

/// Draws the refs of the controls in `area`, which is in the viewport's coordinates.
async fn annotate(page: &Page<'_>, image: &[u8], area: Rect, mime_type: &str) -> Result<Vec<u8>> {
    let capture = page.captures.fresh().await?;
    let marks = capture.controls_in(capture.tree.modal().unwrap_or(capture.tree.root())).filter_map(|id| {
        let drawn = capture
            .tree
            .label_of(id)
            .filter(|_| capture.tree.node(id).bounds().is_none_or(|own| own.area() <= 1.0))
            .unwrap_or(id);
        let bounds = capture
            .tree
            .viewport_bounds(drawn)
            .map(|bounds| bounds.intersection(area))
            .filter(|part| part.width > 0.0 && part.height > 0.0)?;
        let area = Area { x: bounds.x - area.x, y: bounds.y - area.y, width: bounds.width, height: bounds.height };
        Some(Label { area, label: capture.ref_of(id)?.to_string() })
    });
    let marks: Vec<_> = marks.collect();
    draw_marks(&page.captures, image, &marks, mime_type).await
}
