//! `screenshot`, at one image pixel for each CSS pixel.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Serialize;
use tabwire_snapshot::Rect;

use crate::{
    driver::{script::Argument, traits::Shot},
    files::Destination,
    input::Point,
    page::{
        Page,
        capture::{Element, Masking},
        interact::Area,
        tab::vanished,
    },
    secrets::Masks,
    types::{Code, Error, Image, ImageFormat, Result, Screenshot},
};

const MAX_SIDE: f64 = 8192.0;
const MAX_PIXELS: f64 = 6e6;
const MAX_BYTES: usize = 4 << 20;

#[derive(Serialize)]
pub(crate) struct Mark {
    #[serde(flatten)]
    area: Area,
    label: String,
}

fn whole_pixels(area: Rect) -> Rect {
    let (x, y) = (area.x.round(), area.y.round());
    Rect::new(x, y, area.right().round() - x, area.bottom().round() - y)
}

fn relative_to(area: Rect, origin: Rect) -> Rect {
    Rect::new(area.x - origin.x, area.y - origin.y, area.width, area.height)
}

fn check_size(area: Rect) -> Result<()> {
    if area.width.max(area.height) > MAX_SIDE || area.area() > MAX_PIXELS {
        let message = format!("{}x{} is over 8,192 px a side or 6 million pixels", area.width, area.height);
        return Err(
            Error::new(Code::ScreenshotLimit, message).hint("capture one element, or scroll and capture the viewport")
        );
    }
    Ok(())
}

impl Page<'_> {
    pub(crate) async fn screenshot(&self, request: &Screenshot, destination: Option<Destination>) -> Result<Image> {
        let by_extension = destination
            .as_ref()
            .and_then(Destination::extension)
            .filter(|extension| matches!(&**extension, "jpg" | "jpeg"));
        let format = request.format.or(by_extension.map(|_| ImageFormat::Jpeg)).unwrap_or(ImageFormat::Png);
        let (mime_type, name) =
            if format == ImageFormat::Png { ("image/png", "screenshot.png") } else { ("image/jpeg", "screenshot.jpg") };
        self.observe(async {
            let element = match self.scoped_look_for_shot(request).await? {
                Some(element) => Some(self.box_on_screen(&element).await?),
                None => None,
            };
            let (shot, view) = self.frame_shot(element, request.full_page, format).await?;
            let area = shot.area.unwrap_or(view);
            check_size(area)?;
            self.call.waiting_for("the page to be drawn");
            let in_view = relative_to(area, view);
            let mut data = self.covered_shot(&shot, in_view, Masks::for_results).await?;
            if request.annotate {
                data = self.annotate(&data, in_view, mime_type).await?;
            }
            if data.len() > MAX_BYTES {
                return Err(Error::new(
                    Code::ScreenshotLimit,
                    format!("the image is {} bytes, over 4 MiB", data.len()),
                ));
            }
            let save = |destination: Destination| {
                let mut part = destination.begin()?;
                part.write(&data)?;
                part.finish(name)
            };
            let path = destination.map(save).transpose()?;
            Ok(Image { data, mime_type, width: area.width as u32, height: area.height as u32, path })
        })
        .await
    }

    /// The viewport with its secrets covered, for a model or a report.
    pub(crate) async fn viewport_jpeg(&self, masks: Masking) -> Result<Vec<u8>> {
        let (shot, view) = self.frame_shot(None, false, ImageFormat::Jpeg).await?;
        self.covered_shot(&shot, relative_to(shot.area.unwrap_or(view), view), masks).await
    }

    /// The pixels to take, and the layout viewport in the same coordinates.
    async fn frame_shot(&self, element: Option<Rect>, full_page: bool, format: ImageFormat) -> Result<(Shot, Rect)> {
        let is_viewport = element.is_none() && !full_page;
        // A person's own tab keeps the size that it has, and a device zooms out to fit a wide page.
        let size = self.with_state(|tab| {
            (!tab.is_user_tab && tab.emulation.device.is_none()).then(|| tab.emulation.size(self.config.viewport))
        })?;
        if let Some((width, height)) = size.filter(|_| is_viewport) {
            return Ok((
                Shot { area: None, beyond_viewport: false, format },
                Rect::new(0.0, 0.0, width.into(), height.into()),
            ));
        }
        let (extent, visual) = futures::try_join!(self.driver.extent(self.tab), self.driver.visual_viewport(self.tab))?;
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

    async fn scoped_look_for_shot(&self, request: &Screenshot) -> Result<Option<Element>> {
        let Some(scope) = &request.scope else { return Ok(None) };
        let (look, id) = self.scoped_look(Some(scope)).await?;
        let element = Element { look, id: id.ok_or_else(vanished)? };
        // A pane around it may hide it; `nearest` moves nothing that need not move.
        self.reveal(&element, "nearest").await?;
        Ok(Some(element))
    }

    async fn box_on_screen(&self, element: &Element) -> Result<Rect> {
        let corners: Vec<Point> = self.ask_about(element.key(), "cornersOf", Vec::new()).await?.ok_or_else(vanished)?;
        let corners = self.on_screen(element, corners).await?;
        let span = |of: fn(&Point) -> f64| {
            corners.iter().map(of).fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at), high.max(at)))
        };
        let ((left, right), (top, bottom)) = (span(|point| point.x), span(|point| point.y));
        Ok(Rect::new(left, top, right - left, bottom - top))
    }

    /// Draws the refs of the controls in `area`, which is in the viewport's coordinates.
    async fn annotate(&self, image: &[u8], area: Rect, mime_type: &str) -> Result<Vec<u8>> {
        let look = self.fresh_look().await?;
        let marks = look.controls_in(look.tree.modal().unwrap_or(look.tree.root())).filter_map(|id| {
            let drawn = look
                .tree
                .label_of(id)
                .filter(|_| look.tree.node(id).bounds().is_none_or(|own| own.area() <= 1.0))
                .unwrap_or(id);
            let bounds = look
                .tree
                .viewport_bounds(drawn)
                .map(|bounds| bounds.intersection(area))
                .filter(|part| part.width > 0.0 && part.height > 0.0)?;
            let area = Area { x: bounds.x - area.x, y: bounds.y - area.y, width: bounds.width, height: bounds.height };
            Some(Mark { area, label: look.ref_of(id)?.to_string() })
        });
        let marks: Vec<_> = marks.collect();
        self.draw_marks(image, &marks, mime_type).await
    }

    /// The image with `marks` drawn on it, encoded as `mime_type`.
    pub(crate) async fn draw_marks(&self, image: &[u8], marks: &[Mark], mime_type: &str) -> Result<Vec<u8>> {
        let arguments =
            vec![Argument::value(STANDARD.encode(image)), Argument::value(marks), Argument::value(mime_type)];
        let drawn: Option<String> = self.ask(self.with_state(|tab| tab.main.document)?, "annotate", arguments).await?;
        drawn
            .and_then(|drawn| STANDARD.decode(drawn).ok())
            .ok_or_else(|| Error::new(Code::FrameUnavailable, "the page went away during the screenshot"))
    }
}
