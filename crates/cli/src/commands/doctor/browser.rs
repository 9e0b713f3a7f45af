//! Whether there is a browser, and whether it shows a page.

use std::time::Duration;

use tabwire_engine::{Call, Code, Error, Result, Session, Start};
use tabwire_providers::{ProviderError, find_browser};

use super::Finding;
use crate::settings::Settings;

const TITLE: &str = "tabwire-doctor";
const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) async fn check(settings: &Settings) -> [(&'static str, Result<Finding>); 2] {
    let (found, launch) = match settings.remote_backend() {
        _ if settings.auto_connects() => {
            (everyday(settings).await, Ok(Finding::Skipped("doctor does not make your browser ask")))
        }
        Some(remote) => (remote.map(Finding::Fine), Ok(Finding::Skipped("doctor contacts no other browser"))),
        None => match find(settings) {
            Ok(found) => (Ok(Finding::Fine(found)), launch(settings).await),
            Err(error) => (Err(error), Ok(Finding::Skipped("there is no browser to launch"))),
        },
    };
    [("browser", found), ("launch", launch)]
}

async fn everyday(settings: &Settings) -> Result<Finding> {
    let launch = &settings.config.launch;
    let port = tabwire_providers::EverydayBrowser::find(launch.channel, launch.user_data_dir.as_deref()).await?.port();
    Ok(Finding::Fine(format!("your running browser, at port {port}")))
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

    Err(Error::new(failure.code, redactor.redact(&failure.message)).hint(&failure.hint))
}
