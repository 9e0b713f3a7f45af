//! Whether there is a browser, and whether it shows a page.

use std::time::Duration;

use tabwire_engine::{Call, Code, Error, Result, Session, Start};
use tabwire_providers::{ProviderError, find_browser};

use super::Finding;
use crate::settings::Settings;

const TITLE: &str = "tabwire-doctor";
const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);

/// Messages that a failing browser prints on standard error, each with its remedy.
const CURES: [(&str, &str); 4] = [
    ("error while loading shared libraries", "install the library that it names; the chromium package brings them all"),
    ("No usable sandbox", "install Chrome or Chromium from a system package, or allow this one user namespaces"),
    ("Failed to move to new namespace", "allow user namespaces here, as in the container's seccomp profile"),
    ("Missing X server", "run with --headless, or set DISPLAY"),
];

pub(super) async fn check(settings: &Settings) -> [(&'static str, Result<Finding>); 2] {
    let (found, launch) = match settings.remote_backend() {
        Some(remote) => (remote.map(Finding::Fine), Ok(Finding::Skipped("doctor contacts no other browser"))),
        None => match find(settings) {
            Ok(found) => (Ok(Finding::Fine(found)), launch(settings).await),
            Err(error) => (Err(error), Ok(Finding::Skipped("there is no browser to launch"))),
        },
    };
    [("browser", found), ("launch", launch)]
}

fn find(settings: &Settings) -> Result<String> {
    match settings.config.backends.default.as_str() {
        "firefox" => Ok("the back end firefox".to_owned()),
        _ => Ok(find_browser(&settings.config.launch).map_err(ProviderError::from)?.display().to_string()),
    }
}

async fn launch(settings: &Settings) -> Result<Finding> {
    let session = Session::new(settings.offline_config());
    let mut start = Start::default();
    start.url = Some(format!("data:text/html,<script>document.title='{TITLE}'</script>"));
    let started = session.start(&start, &Call::new(settings.folders())).await;
    let redactor = session.redactor();
    // If the browser hangs, it still ends when this process exits and its DevTools pipe closes.
    let _ = tokio::time::timeout(CLOSE_TIMEOUT, session.close()).await;
    let failure = match started {
        Ok(status) if status.outcome.title.as_deref() == Some(TITLE) => {
            return Ok(Finding::Fine(format!("{} ran a page", status.browser.unwrap_or_default())));
        }
        Ok(_) => Error::new(Code::LaunchFailed, "the browser started, but ran no script of a page"),
        Err(error) if error.code == Code::Timeout => {
            Error::new(Code::LaunchFailed, "the browser did not answer in time")
        }
        Err(error) => error,
    };
    let cure = CURES.iter().find(|(symptom, _)| failure.message.contains(symptom)).map(|(_, cure)| *cure);
    Err(Error::new(failure.code, redactor.redact(&failure.message)).hint(cure.unwrap_or(&failure.hint)))
}
