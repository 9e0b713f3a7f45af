//! Screenshots that the page does not notice.

use std::time::Duration;

use tabwire_cdp_wire::{
    client::CallError,
    protocol::{debugger, page, runtime},
};

use crate::{
    driver::{
        cdp::{client::Cdp, failures::failure},
        traits::Shot,
    },
    types::{ImageFormat, Result, TabId},
};

const JPEG_QUALITY: i64 = 80;
const MAX_RETRIES: u32 = 100;
const RETRY_PAUSE: Duration = Duration::from_millis(50);

/// Keeps a tab's scripts paused in the debugger until this value is dropped.
struct PausedScripts<'a>(&'a Cdp, TabId);

impl Drop for PausedScripts<'_> {
    fn drop(&mut self) {
        self.0.tell_tab(self.1, &debugger::Disable::new());
    }
}

impl Cdp {
    pub(crate) async fn take_screenshot(&self, tab: TabId, shot: &Shot) -> Result<Vec<u8>> {
        let mut command = page::CaptureScreenshot::new().optimize_for_speed(true);
        command.capture_beyond_viewport = Some(shot.beyond_viewport);
        // Screenshots have one pixel per CSS pixel. Our own tabs already render that way, but an emulated device or a
        // user tab renders at its screen's density and has to be scaled.
        let scale = match self.device_of(tab) {
            Some(device) => device.pixel_ratio().recip(),
            None if self.is_user_tab(tab) => self.window(tab).await?.pixel_ratio.recip(),
            None => 1.0,
        };
        command.clip = shot.area.map(|area| page::Viewport::new(area.x, area.y, area.width, area.height, scale));
        if shot.format == ImageFormat::Jpeg {
            command = command.format(page::CaptureScreenshotFormat::Jpeg).quality(JPEG_QUALITY);
        }
        // To capture beyond the viewport, Chromium briefly shrinks the viewport to one pixel. Scripts are paused
        // meanwhile, because a page that noticed would switch to its phone layout and close its menus.
        let _held = if shot.beyond_viewport { Some(self.hold_scripts(tab).await?) } else { None };
        let mut retries = 0..MAX_RETRIES;
        loop {
            match self.connection.send(Some(&self.session(tab)?), &command).await {
                // A new tab has nothing to copy from until the browser has drawn it, and no event says when that is.
                Err(CallError::Remote { .. }) if retries.next().is_some() => tokio::time::sleep(RETRY_PAUSE).await,
                reply => return Ok(reply.map_err(failure::<page::CaptureScreenshot>)?.data.into_vec()),
            }
        }
    }

    async fn hold_scripts(&self, tab: TabId) -> Result<PausedScripts<'_>> {
        let held = PausedScripts(self, tab);
        self.tell_tab(tab, &debugger::Enable::new());
        self.tell_tab(tab, &runtime::Evaluate::new("debugger"));
        // The renderer answers this command from inside the debugger pause, so the reply confirms the pause.
        self.ask_tab(tab, &runtime::Evaluate::new("0")).await?;
        Ok(held)
    }
}
