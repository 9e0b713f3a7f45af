//! A launched browser that takes several clients.

use std::time::Duration;

use tabwire_cdp_wire::client::Hub;

use crate::browser::{
    error::ProviderError,
    launch::{BrowserProcess, Launched},
};

const START_LIMIT: Duration = Duration::from_secs(60);

/// A launched browser whose pipe is behind a [`Hub`].
#[derive(Debug)]
#[non_exhaustive]
pub struct HostedBrowser {
    /// Admits the clients.
    pub hub: Hub,
    /// Owns the process and its files.
    pub process: BrowserProcess,
}

impl HostedBrowser {
    /// Takes over a browser that has just been launched, and waits until it answers.
    ///
    /// # Errors
    /// With the browser's last words, if it ends instead, or if it stays silent for a minute.
    pub async fn start(launched: Launched) -> Result<Self, ProviderError> {
        let browser = Self { hub: Hub::start(launched.transport), process: launched.process };
        let has_answered = tokio::select! {
            answer = tokio::time::timeout(START_LIMIT, browser.hub.ready()) => matches!(answer, Ok(Ok(()))),
            () = browser.process.refuses_debugging() => false,
        };
        if has_answered {
            return Ok(browser);
        }
        let report = browser.process.failure_report().await;
        browser.close().await;
        Err(ProviderError::of_launch(report))
    }

    /// Hangs up on the clients, and waits until the browser has ended.
    pub async fn close(self) {
        drop(self.hub);
        self.process.shutdown().await;
    }
}
