//! Which pixels a screenshot takes.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Serialize;
use tabwire_snapshot::Rect;

use super::{
    capturer::Capturer,
    cover::{Masking, covered_shot},
};
use crate::{
    driver::{script::Argument, traits::Shot},
    types::{Code, Error, ImageFormat, Result},
};

#[derive(Serialize)]
pub(crate) struct Label {
    #[serde(flatten)]
    pub area: Area,
    pub label: String,
}

fn whole_pixels(area: Rect) -> Rect {
    let (x, y) = (area.x.round(), area.y.round());
    Rect::new(x, y, area.right().round() - x, area.bottom().round() - y)
}

pub(crate) fn relative_to(area: Rect, origin: Rect) -> Rect {
    Rect::new(area.x - origin.x, area.y - origin.y, area.width, area.height)
}

#[derive(Serialize)]
pub(crate) struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// The viewport with its secrets covered, for a model or a report.
pub(crate) async fn viewport_jpeg(captures: &Capturer<'_>, masks: Masking) -> Result<Vec<u8>> {
    let (shot, view) = frame_shot(captures, None, false, ImageFormat::Jpeg).await?;
    covered_shot(captures, &shot, relative_to(shot.area.unwrap_or(view), view), masks).await
}

/// Works out the area of a screenshot. Also returns the layout viewport, in the same coordinates.
pub(crate) async fn frame_shot(
    captures: &Capturer<'_>,
    element: Option<Rect>,
    full_page: bool,
    format: ImageFormat,
) -> Result<(Shot, Rect)> {
    let is_viewport = element.is_none() && !full_page;
    // The viewport's size is known without asking, except in a user tab, which keeps its own size, and on an emulated
    // device, which zooms out to fit a wide page.
    let size = captures.tab.state(|tab| {
        (!tab.is_user_tab && tab.emulation.device.is_none()).then(|| tab.emulation.size(captures.tab.config.viewport))
    })?;
    if let Some((width, height)) = size.filter(|_| is_viewport) {
        return Ok((
            Shot { area: None, beyond_viewport: false, format },
            Rect::new(0.0, 0.0, width.into(), height.into()),
        ));
    }
    let (extent, visual) = futures::try_join!(
        captures.tab.driver.extent(captures.tab.id),
        captures.tab.driver.visual_viewport(captures.tab.id)
    )?;
    let (view, visual) = (extent.viewport, visual.unwrap_or_default());
    let layout = Rect::new(view.x - visual.x, view.y - visual.y, view.width, view.height);
    let on_page = element.map(|area| Rect::new(area.x + layout.x, area.y + layout.y, area.width, area.height));
    let whole = if is_viewport { view } else { extent.content };
    let area = whole_pixels(on_page.map_or(whole, |area| area.intersection(whole)));
    if area.width < 1.0 || area.height < 1.0 {
        return Err(Error::new(Code::ElementNotVisible, "the element has no area on the page"));
    }
    let beyond_viewport = area.intersection(whole_pixels(view)).area() < area.area();
    Ok((Shot { area: Some(area), beyond_viewport, format }, layout))
}

/// The image with `marks` drawn on it, encoded as `mime_type`.
pub(crate) async fn draw_marks(
    captures: &Capturer<'_>,
    image: &[u8],
    marks: &[Label],
    mime_type: &str,
) -> Result<Vec<u8>> {
    let arguments = vec![Argument::value(STANDARD.encode(image)), Argument::value(marks), Argument::value(mime_type)];
    let drawn: Option<String> =
        captures.tab.call_script(captures.tab.state(|tab| tab.main.document)?, "annotate", arguments).await?;
    drawn
        .and_then(|drawn| STANDARD.decode(drawn).ok())
        .ok_or_else(|| Error::new(Code::FrameUnavailable, "the page went away during the screenshot"))
}
