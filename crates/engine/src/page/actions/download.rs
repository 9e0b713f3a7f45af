//! `download`: saves the file behind an address or an element, and refuses a page that came in its place.

use std::{io::Read, path::Path, time::Duration};

use tokio::time::Instant;
use url::Url;

use super::login::without_login;
use crate::{
    driver::{
        script::Argument,
        state::{BrowserState, Request, Tab, Transfer, TransferState},
        traits::{Driver, Fetched},
    },
    files::Destination,
    page::{
        interact::{Gesture, Then},
        navigation_error::navigation_error,
        run::Page,
        wait::{check_complete, too_large},
    },
    types::{Code, Error, Locator, Outcome, Progress, Result},
};
use base64::{Engine, engine::general_purpose::STANDARD};

/// How much of a file is searched for a sign-in form.
const SNIFFED_BYTES: usize = 256 << 10;
const MAX_BLOB_BYTES: u64 = 32 << 20;
const BLOB_TIMEOUT: Duration = Duration::from_secs(3);
const SIGN_IN_WORDS: [&str; 7] = ["login", "log-in", "signin", "sign-in", "sign_in", "sso", "authorize"];

/// A drop guard that cancels the download with this id, unless `take` has removed it from the browser state.
struct Claim<'a>(&'a dyn Driver, &'a str);

impl Claim<'_> {
    fn take(&self) -> Option<Transfer> {
        self.0.state().lock().transfers.extract_if(.., |transfer| transfer.id == self.1).next()
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        if let Some(transfer) = self.take() {
            self.0.cancel_download(&transfer.id);
            let _ = std::fs::remove_file(transfer.file);
        }
    }
}

fn sign_in_required(url: &str) -> Error {
    Error::new(Code::SignInRequired, format!("{url} asks to sign in, and sent no file"))
}

fn is_sign_in_address(url: &str) -> bool {
    let url = Url::parse(url).map(|url| format!("{}{}", url.host_str().unwrap_or_default(), url.path()).to_lowercase());
    url.is_ok_and(|url| url.split(['/', '.']).any(|part| SIGN_IN_WORDS.contains(&part)))
}

fn has_sign_in_form(start: &[u8]) -> bool {
    let text = String::from_utf8_lossy(start).to_lowercase().replace(['"', '\''], "");
    text.trim_start_matches(['\u{feff}', ' ', '\r', '\n', '\t']).starts_with('<')
        && text.contains("<input")
        && text.contains("type=password")
}

fn is_page_name(name: &str) -> bool {
    Path::new(name)
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("html") || extension.eq_ignore_ascii_case("htm"))
}

fn decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The name in a `Content-Disposition` header; the encoded form wins.
fn disposition_name(header: &str) -> Option<String> {
    let after = |key: &str| header.to_ascii_lowercase().find(key).and_then(|at| header.get(at + key.len()..));
    let bare = |rest: &str| rest.split(';').next().unwrap_or_default().trim().to_owned();
    let encoded = after("filename*=").and_then(|rest| bare(rest).splitn(3, '\'').nth(2).map(decoded));
    encoded.or_else(|| {
        let rest = after("filename=")?.trim_start();
        Some(
            rest.strip_prefix('"')
                .and_then(|quoted| quoted.split('"').next())
                .map_or_else(|| bare(rest), str::to_owned),
        )
    })
}

impl Fetched {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    fn file_name(&self) -> String {
        let from_path = || Url::parse(&self.url).ok()?.path_segments()?.next_back().map(decoded);
        self.header("content-disposition").and_then(disposition_name).or_else(from_path).unwrap_or_default()
    }
}

pub(crate) async fn download_url(page: Page<'_>, url: &Url, destination: Destination) -> Result<Outcome> {
    let page = &page;
    page.tab.call.bound(fetch_to(page, url, destination)).await?;
    Ok(page.report.take_outcome().await)
}

async fn fetch_to(page: &Page<'_>, url: &Url, destination: Destination) -> Result<()> {
    let url = &without_login(page, url).await?;
    page.tab.call.waiting_for(format!("an answer from {url}"));
    let mut fetched = page.tab.driver.fetch(page.tab.id, url).await?;
    match fetched.status {
        200..=299 if fetched.status != 204 => {}
        401 => return Err(sign_in_required(&fetched.url)),
        status => {
            return Err(Error::new(Code::DownloadFailed, format!("{} answered with HTTP {status}", fetched.url)));
        }
    }
    let length = fetched.header("content-length").and_then(|length| length.trim().parse::<u64>().ok());
    if length.is_some_and(|length| length > page.tab.config.max_download_bytes) {
        return Err(too_large());
    }
    // The browser unpacks an encoded body, and then the announced length no longer applies.
    let length = length.filter(|_| fetched.header("content-encoding").is_none());
    let is_html = fetched.header("content-type").is_some_and(|kind| kind.to_lowercase().contains("html"));
    let is_attachment =
        fetched.header("content-disposition").is_some_and(|how| how.to_lowercase().starts_with("attachment"));
    let wants_page =
        is_page_name(url.path()) || destination.extension().is_some_and(|extension| extension.starts_with("htm"));

    page.tab.call.waiting_for("the rest of the file");
    let (mut part, mut start, mut bytes) = (destination.begin()?, Vec::new(), 0);
    while let Some(chunk) = fetched.body.chunk().await? {
        bytes += chunk.len() as u64;
        if bytes > page.tab.config.max_download_bytes {
            return Err(too_large());
        }
        start.extend(chunk.iter().take(SNIFFED_BYTES - start.len()));
        part.write(&chunk)?;
        page.tab.call.report_progress(Progress::new(bytes, length));
    }
    if length.is_some_and(|length| bytes < length) {
        return Err(Error::new(Code::DownloadFailed, format!("the connection broke after {bytes} bytes")));
    }
    if is_html && !is_attachment {
        let was_redirected = Url::parse(&fetched.url).is_ok_and(|last| last.path() != url.path());
        if (was_redirected || !wants_page) && (has_sign_in_form(&start) || is_sign_in_address(&fetched.url)) {
            return Err(sign_in_required(&fetched.url));
        }
        if !wants_page {
            return Err(Error::new(Code::DownloadFailed, format!("{} is a web page, not a file", fetched.url))
                .hint("open it, or give a path that ends in .html to save the page"));
        }
    }
    report_saved(page, part.finish(&fetched.file_name())?, bytes);
    Ok(())
}

fn report_saved(page: &Page<'_>, path: std::path::PathBuf, bytes: u64) {
    let outcome = &mut *page.tab.outcome();
    (outcome.path, outcome.bytes) = (Some(path), Some(bytes));
}

pub(crate) async fn download_by_click(page: Page<'_>, locator: &Locator, destination: Destination) -> Result<Outcome> {
    let page = &page;
    if !page.tab.driver.sees_downloads() {
        return Err(Error::new(Code::Unsupported, "WebDriver without BiDi does not see downloads")
            .hint("download it by its url"));
    }
    page.act(async {
        let began = Instant::now();
        page.waiter.expect_submit();
        page.input.click(locator, &Gesture::plain(), Then::Continue).await?;
        let own = |state: &BrowserState| {
            state.transfers.iter().find(|it| it.is_of(page.tab.id, began)).map(|transfer| transfer.id.clone())
        };
        let has_begun = |state: &BrowserState| own(state).is_some();
        let state = page.tab.driver.state();
        tokio::select! {
            settled = page.waiter.settle() => settled?,
            true = state.holds_by(page.tab.call.last_moment(), has_begun) => {}
        }
        // A page may prepare the file for a while, or lead to one that starts it.
        page.tab.call.waiting_for("a download to start");
        let shows_file = |state: &BrowserState| shown_file(page, state, began).is_some();
        state
            .holds_by(page.tab.call.element_deadline(), |state| {
                has_begun(state) || shows_file(state) || state.has_blocked(page.tab.id)
            })
            .await;
        let begun = own(&state.lock());
        if let Some(id) = begun {
            return claim_transfer(page, &id, destination).await;
        }
        let shown = shown_file(page, &state.lock(), began);
        match shown {
            // Only the page that made a blob can hand it over.
            Some(url) if url.scheme() == "blob" => {
                let document = page.tab.state(|tab| tab.main.document)?;
                page.tab.call_script::<()>(document, "saveBlob", vec![Argument::value(url.as_str())]).await?;
                state.holds_by(page.tab.call.within(BLOB_TIMEOUT), has_begun).await;
                let begun = own(&state.lock());
                let gone = || Error::new(Code::DownloadFailed, "the page no longer has the file that it showed");
                claim_transfer(page, &begun.ok_or_else(gone)?, destination).await
            }
            Some(url) => fetch_to(page, &url, destination).await,
            None => Err(why_no_download(page, began).await?),
        }
    })
    .await
}

/// The address of an image, PDF or text that the click made a tab show in place of saving it.
fn shown_file(page: &Page<'_>, state: &BrowserState, began: Instant) -> Option<Url> {
    let tabs = state.tabs.get(&page.tab.id).into_iter().chain(state.windows_of(page.tab.id, began));
    let mut moved = tabs.filter(|tab| tab.main.committed.is_some_and(|at| at >= began));
    let is_file = |request: &&Request| {
        request.is_get && request.response.as_ref().is_some_and(|response| !response.mime_type.contains("html"))
    };
    let shows_file = |tab: &&Tab| tab.main.url.starts_with("blob:") || tab.document_request().filter(is_file).is_some();
    Url::parse(&moved.find(shows_file)?.main.url).ok()
}

/// Waits for the download `id` and moves it to `destination`. Any other files that the click started are saved and
/// listed as ordinary downloads.
async fn claim_transfer(page: &Page<'_>, id: &str, destination: Destination) -> Result<()> {
    let claim = Claim(&*page.tab.driver, id);
    page.tab.call.waiting_for("the rest of the file");
    if !page.waiter.await_transfers(|transfer| transfer.id == id, page.tab.call.last_moment()).await {
        return Err(page.tab.call.timed_out());
    }
    let transfer = claim.take().ok_or_else(|| Error::new(Code::DownloadFailed, "the browser was closed first"))?;
    if let Some(bytes) = blob_kept_elsewhere(page, &transfer).await? {
        let mut part = destination.begin()?;
        part.write(&bytes)?;
        report_saved(page, part.finish(&transfer.name)?, bytes.len() as u64);
        page.tab.note("the browser also keeps a copy in its own folder");
        return Ok(());
    }
    check_complete(&transfer)?;
    let mut start = Vec::new();
    let _ =
        std::fs::File::open(&transfer.file).and_then(|file| file.take(SNIFFED_BYTES as u64).read_to_end(&mut start));
    if has_sign_in_form(&start) && !destination.extension().is_some_and(|extension| extension.starts_with("htm")) {
        let _ = std::fs::remove_file(&transfer.file);
        return Err(sign_in_required("the site"));
    }
    report_saved(page, destination.adopt(transfer.file, transfer.name).await?, transfer.received);
    Ok(())
}

/// The bytes of a file that the page made, in a browser whose downloads we cannot reach. They have no address that could
/// be downloaded instead, so they are read from the page, if it still has them.
async fn blob_kept_elsewhere(page: &Page<'_>, transfer: &Transfer) -> Result<Option<Vec<u8>>> {
    if transfer.state != TransferState::Elsewhere || !transfer.url.starts_with("blob:") {
        return Ok(None);
    }
    let limit = page.tab.config.max_download_bytes.min(MAX_BLOB_BYTES);
    let arguments = vec![Argument::value(limit + 1), Argument::value(&transfer.url)];
    let document = page.tab.state(|tab| tab.main.document)?;
    let text: Option<Option<String>> = page.tab.call_script(document, "ownBytes", arguments).await?;
    Ok(text.flatten().and_then(|text| STANDARD.decode(text).ok()).filter(|bytes| bytes.len() as u64 <= limit))
}

async fn why_no_download(page: &Page<'_>, began: Instant) -> Result<Error> {
    if let Some(failure) = page.tab.state(|tab| tab.main.failure_since(began))? {
        return Ok(navigation_error(&*page.tab.driver, &failure));
    }
    page.captures.cache().doubt_after_wait();
    let capture = page.captures.current().await?;
    let has_moved = page.tab.state(|tab| tab.main.moved.is_some_and(|at| at >= began))?;
    let has_password =
        capture.tree.ids().any(|id| capture.tree.node(id).is_password() && capture.tree.node(id).is_visible());
    Ok(if has_moved && (has_password || is_sign_in_address(capture.tree.url())) {
        sign_in_required(capture.tree.url())
    } else {
        Error::new(Code::DownloadFailed, "the click started no download")
            .hint("read what changed; a slow export needs a longer timeoutMs")
    })
}

#[cfg(test)]
mod tests {
    use super::disposition_name;

    #[test]
    fn names_come_from_either_form_of_the_header() {
        let name = |header| disposition_name(header).unwrap();
        assert_eq!(name("attachment; filename=\"a; b.txt\"; size=3"), "a; b.txt");
        assert_eq!(name("attachment; FileName=plain.csv; size=3"), "plain.csv");
        assert_eq!(name("attachment; filename=\"x.txt\"; filename*=UTF-8''Gr%C3%BC%C3%9Fe.txt"), "Grüße.txt");
        assert_eq!(disposition_name("inline"), None);
    }
}
