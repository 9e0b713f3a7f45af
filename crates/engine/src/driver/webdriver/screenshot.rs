//! Screenshots. WebDriver alone takes only the viewport, as a PNG.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Serialize};
use tabwire_snapshot::Rect;

use super::{
    Shared,
    bidi::{Clip, Command, Encoding},
};
use crate::{
    driver::{
        script::Argument,
        traits::{Extent, Shot},
    },
    types::{Code, Error, ImageFormat, Result, TabId},
};

const JPEG_QUALITY: f64 = 0.8;

#[derive(Serialize, Deserialize)]
struct Area {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Deserialize)]
struct Areas {
    viewport: Area,
    content: Area,
}

#[derive(Deserialize)]
struct Taken {
    data: String,
}

fn went_away() -> Error {
    Error::new(Code::FrameUnavailable, "the page went away during the screenshot")
}

impl Shared {
    pub(super) async fn extent(&self, tab: TabId) -> Result<Extent> {
        self.read_status(&self.top_for_action(tab)?).await?;
        let Areas { viewport, content } =
            self.ask(&self.top(tab)?, "extent", Vec::new()).await?.ok_or_else(went_away)?;
        let rect = |area: Area| Rect::new(area.x, area.y, area.width, area.height);
        Ok(Extent { viewport: rect(viewport), content: rect(content) })
    }

    pub(super) async fn screenshot(&self, tab: TabId, shot: &Shot) -> Result<Vec<u8>> {
        self.read_status(&self.top_for_action(tab)?).await?;
        let site = self.top(tab)?;
        let mime_type = if shot.format == ImageFormat::Jpeg { "image/jpeg" } else { "image/png" };
        let image = if self.has_bidi() {
            let taken = self.bidi.send(Command::Screenshot {
                context: &site.place.window,
                origin: if shot.area.is_some() { "document" } else { "viewport" },
                format: Encoding { mime_type, quality: JPEG_QUALITY },
                clip: shot.area.map(|Rect { x, y, width, height, .. }| Clip { x, y, width, height }),
            });
            let taken =
                taken.await.map_err(|why| Error::new(Code::Internal, format!("the screenshot failed: {why}")))?;
            serde_json::from_value::<Taken>(taken).ok().map(|taken| taken.data)
        } else if shot.beyond_viewport {
            return Err(Error::new(Code::Unsupported, "WebDriver without BiDi captures only what is in the viewport")
                .hint("scroll, and capture the viewport"));
        } else {
            let whole = self.queue.at(&site.place, |client| async move { client.screenshot().await }).await;
            let whole = STANDARD.encode(whole.map_err(|fault| self.failure(fault))?);
            let area = shot.area.map(|Rect { x, y, width, height, .. }| Area { x, y, width, height });
            self.ask(&site, "crop", vec![Argument::value(whole), Argument::value(area), Argument::value(mime_type)])
                .await?
        };
        image.and_then(|image| STANDARD.decode(image).ok()).ok_or_else(went_away)
    }
}
