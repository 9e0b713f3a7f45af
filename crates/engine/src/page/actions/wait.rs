//! `wait`: until the page shows something, or stops showing it.

use std::{sync::Arc, time::Duration};

use tabwire_snapshot::query;
use tokio::time::Instant;

use crate::{
    driver::state::{Request, RequestKind},
    page::{
        capture::{Element, PageCapture},
        run::Page,
        wait::is_busy,
    },
    text::url_matches,
    types::{Code, ElementState, Error, LoadState, Locator, Outcome, Result, Wait},
};
use serde_json::Value;
use tabwire_snapshot::RenderOptions;

/// How long a page must stay the same to be idle.
const QUIET: Duration = Duration::from_millis(500);

const LONG_POLL: Duration = Duration::from_secs(10);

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
        Wait::Idle => "the page to be idle".to_owned(),
        Wait::Changed(locator) => format!("{locator} to change"),
        Wait::Script(_) => "the script to be true".to_owned(),
        Wait::Load(_) | Wait::Duration(_) => String::new(),
    };
    if matches!(wait, Wait::Text(_) | Wait::Element(_, ElementState::Visible)) {
        super::reveal::with_faded_in(page, page.captures.current().await?).await?;
    }
    let mut memory = Memory { seen: page.shown().capture.clone(), ..Memory::default() };
    loop {
        page.tab.call.waiting_for(what.clone());
        let began = Instant::now();
        let capture = page.captures.current().await?;
        if holds(page, &capture, wait, &mut memory).await? {
            if let Wait::Url(_) = wait {
                page.tab.holds_by(page.tab.call.within(Duration::from_secs(5)), |tab| tab.main.parsed.is_some()).await;
                page.captures.cache().doubt_after_wait();
            }
            return Ok(());
        }
        if Instant::now() + began.elapsed() >= page.tab.call.last_moment() {
            return Err(wait_timed_out(page, &capture, wait));
        }
        page.waiter.await_change(&capture, began).await?;
    }
}

/// What one check of a condition leaves for the next.
#[derive(Default)]
struct Memory {
    /// The page as the caller last saw it, until the first check.
    seen: Option<Arc<PageCapture>>,
    /// The lines that are watched, and since when they have been like that.
    lines: Option<(String, Instant)>,
    /// The capture in which a target was last looked for.
    classified: Option<Arc<PageCapture>>,
}

fn is_idle(page: &Page<'_>, capture: &PageCapture, memory: &mut Memory) -> Result<bool> {
    let is_awaited = |request: &Request| {
        let is_unread =
            request.kind == RequestKind::Fetch && request.response.is_some() && request.heard.elapsed() > QUIET;
        let is_data = matches!(request.kind, RequestKind::Document | RequestKind::Fetch | RequestKind::Needed);
        // A request that the server holds for longer is a poll.
        is_data && request.ended.is_none() && !is_unread && request.began.elapsed() < LONG_POLL
    };
    let is_working = is_busy(capture) || page.tab.state(|tab| tab.requests.iter().any(is_awaited))?;
    let lines = capture.outline().to_string();
    memory.lines.take_if(|(old, _)| is_working || *old != lines);
    Ok(memory.lines.get_or_insert((lines, Instant::now())).1.elapsed() >= QUIET)
}

async fn has_changed(page: &Page<'_>, capture: &PageCapture, locator: &Locator, memory: &mut Memory) -> Result<bool> {
    let lines_in = async |capture: &PageCapture| {
        let ids = match page.finder.matches(capture, locator).await {
            Err(error) if error.code == Code::StaleRef => Vec::new(),
            ids => ids?,
        };
        let render = |id| {
            let mut options = RenderOptions::default();
            options.scope = Some(id);
            tabwire_snapshot::render(&capture.tree, &options, &|_| None).to_string().replace(" focused", "")
        };
        Ok::<String, Error>(ids.into_iter().map(render).collect())
    };
    let now = lines_in(capture).await?;
    if memory.lines.is_none() {
        let old = match memory.seen.take() {
            Some(seen) => lines_in(&seen).await?,
            None => now.clone(),
        };
        memory.lines = Some((old, Instant::now()));
    }
    Ok(memory.lines.as_ref().is_some_and(|(old, _)| *old != now))
}

/// Whether a target means an element by now. `None` while the classifier is not sure.
async fn is_picked(
    page: &Page<'_>,
    capture: &Arc<PageCapture>,
    target: &Locator,
    memory: &mut Memory,
) -> Result<Option<bool>> {
    // A hosted classifier is paid for each question, so the same page is not put to it twice.
    if memory.classified.replace(Arc::clone(capture)).is_some_and(|old| old.outline() == capture.outline()) {
        return Ok(None);
    }
    match page.finder.pick(target).await {
        Ok(_) => Ok(Some(true)),
        Err(error) if error.code == Code::TargetNone => Ok(Some(false)),
        Err(error) if error.code == Code::TargetUncertain => Ok(None),
        Err(error) => Err(error),
    }
}

fn is_truthy(value: &Value) -> bool {
    !(value.is_null() || *value == false || value.as_f64() == Some(0.0) || *value == "" || *value == "NaN")
}

async fn holds(page: &Page<'_>, capture: &Arc<PageCapture>, wait: &Wait, memory: &mut Memory) -> Result<bool> {
    let (locator, state) = match wait {
        Wait::Element(locator, state) => (locator, *state),
        Wait::Text(text) => return Ok(query::has_text(&capture.tree, text)),
        Wait::TextGone(text) => return Ok(!query::has_text(&capture.tree, text)),
        Wait::Url(pattern) => return page.tab.state(|tab| url_matches(&tab.main.url, pattern)),
        Wait::Idle => return is_idle(page, capture, memory),
        Wait::Changed(locator) => return has_changed(page, capture, locator, memory).await,
        Wait::Script(script) => return Ok(is_truthy(&page.tab.driver.evaluate(page.tab.id, script, None).await?)),
        Wait::Load(_) | Wait::Duration(_) => return Ok(true),
    };
    let wants_absence = matches!(state, ElementState::Hidden | ElementState::Detached);
    let mut capture = Arc::clone(capture);
    if matches!(locator, Locator::Target { .. }) && page.finder.held(locator).is_none() {
        match is_picked(page, &capture, locator, memory).await? {
            Some(true) => capture = page.captures.current().await?,
            verdict => return Ok(verdict.is_some() && wants_absence),
        }
    }
    let capture = &capture;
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
    let sign = query::busy_signs(capture.masked()).into_iter().find(|sign| !sign.is_measured);
    if let Some(sign) = sign.filter(|_| matches!(wait, Wait::Idle)) {
        let tree = capture.masked();
        let element = if tree.node(sign.id).is_text() { tree.parent(sign.id).unwrap_or(sign.id) } else { sign.id };
        error.message += &format!("; its busy sign is {}", tabwire_snapshot::describe(tree, element, None));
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

/// Like `catch_up`, with the address and the title, for a page that someone else has been using.
pub(crate) async fn show_anew(page: Page<'_>) -> Result<Outcome> {
    let page = &page;
    if page.tab.state(|tab| tab.pending_dialog.is_none())? {
        page.observe(async {
            page.waiter.await_commit().await?;
            page.waiter.await_parsing().await?;
            page.report.describe_changes(true).await
        })
        .await?;
    }
    Ok(page.report.take_outcome().await)
}

/// Waits for what a pop-up did to its opener since `since`, and reports it.
pub(crate) async fn after_pop_up(page: Page<'_>, since: Instant) -> Result<Outcome> {
    let page = &page;
    page.observe(async {
        page.waiter.adopt_since(since);
        page.waiter.settle().await?;
        page.report.describe_changes(false).await
    })
    .await?;
    Ok(page.report.take_outcome().await)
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
