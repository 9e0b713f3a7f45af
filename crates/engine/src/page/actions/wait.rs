//! `wait`: until the page shows something, or stops showing it.

use std::{sync::Arc, time::Duration};

use tabwire_snapshot::query;
use tokio::time::Instant;

use crate::{
    driver::script::Argument,
    page::{
        capture::{Element, PageCapture},
        run::Page,
    },
    types::{Code, ElementState, Error, LoadState, Outcome, Result, Wait},
};

/// The longest pause between two checks of the page. Changes in frames and shadow roots do not wake the wait.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Whether an address holds `pattern`, or as a whole matches it when it has `*`.
fn url_matches(url: &str, pattern: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else { return url.contains(pattern) };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    // A pattern without a scheme may start anywhere in the URL, for example at the host or the path.
    let after_first =
        if first.contains("://") { url.strip_prefix(first) } else { url.split_once(first).map(|(_, rest)| rest) };
    let rest = middle.split('*').fold(after_first, |rest, piece| Some(rest?.split_once(piece)?.1));
    rest.is_some_and(|rest| rest.ends_with(last))
}

pub(crate) async fn wait(page: Page<'_>, wait: &Wait) -> Result<Outcome> {
    let page = &page;
    let waited = page.observe(async {
        match wait {
            Wait::Duration(duration) => {
                if Instant::now().checked_add(*duration).is_none_or(|end| end > page.tab.call.deadline()) {
                    return Err(Error::new(Code::InvalidArguments, "durationMs is longer than the timeout")
                        .hint("raise timeoutMs"));
                }
                tokio::time::sleep(*duration).await;
            }
            Wait::Load(LoadState::Settled) => {
                let committed = page.tab.state(|tab| tab.main.committed.filter(|_| !tab.main.loaded))?;
                page.waiter.adopt_since(committed.unwrap_or_else(Instant::now));
            }
            Wait::Load(state) => page.waiter.await_load_state(*state).await?,
            _ => await_condition(page, wait).await?,
        }
        page.waiter.settle().await?;
        page.report.describe_changes(false).await
    });
    waited.await?;
    Ok(page.report.take_outcome().await)
}

async fn await_condition(page: &Page<'_>, wait: &Wait) -> Result<()> {
    let what = match wait {
        Wait::Element(locator, state) => format!("{locator} to be {}", format!("{state:?}").to_lowercase()),
        Wait::Text(text) => format!("the text {text:?}"),
        Wait::TextGone(text) => format!("the text {text:?} to go"),
        Wait::Url(pattern) => format!("an address like {pattern:?}"),
        Wait::Load(_) | Wait::Duration(_) => String::new(),
    };
    loop {
        page.tab.call.waiting_for(what.clone());
        let began = Instant::now();
        let capture = page.captures.current().await?;
        if holds(page, &capture, wait).await? {
            if let Wait::Url(_) = wait {
                page.tab.holds_by(page.tab.call.within(Duration::from_secs(5)), |tab| tab.main.parsed.is_some()).await;
                page.captures.cache().doubt_after_wait();
            }
            return Ok(());
        }
        if Instant::now() + began.elapsed() >= page.tab.call.last_moment() {
            return Err(wait_timed_out(page, &capture, wait));
        }
        // Pause for as long as the check took, so that captures use at most half the time of a page that keeps
        // changing.
        tokio::time::sleep(began.elapsed()).await;
        let interval = POLL_INTERVAL.min(page.tab.call.last_moment().saturating_duration_since(Instant::now()));
        page.tab
            .call_script::<bool>(capture.document(), "nextChange", vec![Argument::value(interval.as_millis() as u64)])
            .await?;
        page.captures.cache().doubt_after_wait();
    }
}

async fn holds(page: &Page<'_>, capture: &Arc<PageCapture>, wait: &Wait) -> Result<bool> {
    let (locator, state) = match wait {
        Wait::Element(locator, state) => (locator, *state),
        Wait::Text(text) => return Ok(query::has_text(&capture.tree, text)),
        Wait::TextGone(text) => return Ok(!query::has_text(&capture.tree, text)),
        Wait::Url(pattern) => return page.tab.state(|tab| url_matches(&tab.main.url, pattern)),
        Wait::Load(_) | Wait::Duration(_) => return Ok(true),
    };
    let wants_absence = matches!(state, ElementState::Hidden | ElementState::Detached);
    let ids = match page.finder.matches(capture, locator).await {
        Err(error) if error.code == Code::StaleRef && wants_absence => return Ok(true),
        ids => ids?,
    };
    if let [id] = ids[..] {
        page.finder.leave_trail(locator, &Element { capture: Arc::clone(capture), id }).await?;
    }
    let is_match = |id: &_| match state {
        ElementState::Attached | ElementState::Detached => true,
        ElementState::Visible | ElementState::Hidden => capture.tree.node(*id).is_visible(),
        ElementState::Enabled => capture.tree.node(*id).is_visible() && !capture.tree.node(*id).states().disabled,
    };
    Ok(ids.iter().any(is_match) != wants_absence)
}

fn wait_timed_out(page: &Page<'_>, capture: &PageCapture, wait: &Wait) -> Error {
    let mut error = page.tab.call.timed_out();
    error.message += &format!("; the page is {}", capture.tree.url());
    for alert in query::alerts(capture.masked()) {
        error.message += &format!("; it alerts {alert:?}");
    }
    let sought = match wait {
        Wait::Text(text) => Some(text.clone()),
        Wait::Element(locator, ElementState::Visible | ElementState::Attached) => Some(locator.to_string()),
        _ => None,
    };
    if let Some(nearest) = sought.and_then(|text| query::nearest_text(capture.masked(), &text)) {
        error.message += &format!("; the nearest text is {nearest:?}");
    }
    error
}

/// Reports the page's changes since the caller last saw it, or else since `baseline`. It is used at the end of a batch
/// and when a tab is selected.
pub(crate) async fn catch_up(page: Page<'_>, baseline: Option<Arc<PageCapture>>) -> Result<Outcome> {
    let page = &page;
    if page.tab.state(|tab| tab.pending_dialog.is_some())? {
        return Ok(Outcome::default());
    }
    page.observe(async {
        page.waiter.await_commit().await?;
        page.report.changes_since(baseline).await
    })
    .await
}

#[cfg(test)]
mod tests {
    use super::url_matches;

    #[test]
    fn addresses_match_by_part_or_by_pattern() {
        let url = "https://shop.test/orders/17/done";
        for pattern in ["/orders/", "**/done", "https://*/orders/*", "/orders/*/done", "*"] {
            assert!(url_matches(url, pattern), "{pattern}");
        }
        for pattern in ["/cart", "**/orders", "http://*/done", "/done/*"] {
            assert!(!url_matches(url, pattern), "{pattern}");
        }
    }
}
