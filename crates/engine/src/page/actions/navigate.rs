//! `open`, `back`, `forward`, `reload` and `dialog`.

use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use super::login::{shed_login, without_login};
use crate::{
    driver::{
        state::{NavigationFailure, RequestKind, Tab},
        traits::NavigationStart,
    },
    page::{
        navigation_error::navigation_error,
        run::{ActionKind, Page},
    },
    types::{Code, Error, LoadState, Outcome, Result},
};

/// A script that has not yielded for this long is terminated, because it would block the navigation.
const SPIN_TIMEOUT: Duration = Duration::from_secs(2);
/// How long the browser may take to announce the navigation, download or error page after it has accepted a command.
const NOTICE_TIMEOUT: Duration = Duration::from_secs(2);
/// A process that stays silent for this long after its script was stopped is frozen.
const FROZEN_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) async fn open(page: Page<'_>, url: &Url, until: LoadState) -> Result<Outcome> {
    let page = &page;
    navigate(page, |began, was_interrupted| async move {
        replace_if_frozen(page, was_interrupted).await?;
        let url = &without_login(page, url).await?;
        page.tab.call.waiting_for(format!("an answer from {url}"));
        page.tab.state(|tab| tab.pressed_links.add(url.to_string()))?;
        let departure = page.tab.driver.navigate(page.tab.id, url).await?;
        let notice = page.tab.call.within(NOTICE_TIMEOUT);
        match departure {
            NavigationStart::Left => arrive(page, shed_login(page, url, began).await?, until).await,
            NavigationStart::Download => {
                page.tab
                    .driver
                    .state()
                    .holds_by(notice, |state| state.transfers.iter().any(|file| file.is_of(page.tab.id, began)))
                    .await;
                let last = page.captures.cache().last();
                page.waiter.compare_with(last);
                Ok(())
            }
            NavigationStart::Failed(reason) if reason == "net::ERR_ABORTED" => Err(stayed(page, began)),
            NavigationStart::Failed(reason) => {
                // Wait for the error page to commit, so that the next call does not find the tab still navigating.
                page.tab.holds_by(notice, |tab| !tab.main.is_navigating()).await;
                let failure = page.tab.state(|tab| tab.main.failure_since(began))?;
                Err(navigation_error(
                    &*page.tab.driver,
                    &failure.unwrap_or(NavigationFailure::Failed { url: url.to_string(), reason }),
                ))
            }
        }
    })
    .await
}

pub(crate) async fn traverse(page: Page<'_>, steps: i64) -> Result<Outcome> {
    let page = &page;
    navigate(page, |began, _| async move {
        if !page.tab.driver.traverse(page.tab.id, steps).await? {
            let direction = if steps < 0 { "back" } else { "forward" };
            return Err(Error::new(Code::NoHistory, format!("there is no page to go {direction} to")));
        }
        arrive(page, began, LoadState::Settled).await
    })
    .await
}

pub(crate) async fn reload(page: Page<'_>) -> Result<Outcome> {
    let page = &page;
    navigate(page, |began, was_interrupted| async move {
        let address = page.tab.state(|tab| Url::parse(&tab.main.url))?;
        match address {
            Ok(url) if replace_if_frozen(page, was_interrupted).await? => {
                drop(page.tab.driver.navigate(page.tab.id, &url).await?)
            }
            _ => page.tab.driver.reload(page.tab.id).await?,
        }
        arrive(page, began, LoadState::Settled).await
    })
    .await
}

/// Runs the steps that all navigations share. `go` starts the navigation. It receives the start time, and whether the
/// old page's script had to be terminated.
async fn navigate<Go: Future<Output = Result<()>> + Send>(
    page: &Page<'_>,
    go: impl FnOnce(Instant, bool) -> Go + Send,
) -> Result<Outcome> {
    // The crashed flag is cleared for this action, because navigating is how a crashed tab recovers.
    let (start, was_crashed) = page.tab.state(|tab| (tab.main.document, std::mem::take(&mut tab.crashed)))?;
    let navigation = async {
        let was_interrupted = !was_crashed && !free_tab(page).await?;
        let began = page.waiter.begin();
        page.waiter.compare_with(None);
        page.tab.call.set_input_sent(true);
        let result = go(began, was_interrupted).await;
        page.tab.call.set_input_sent(result.is_ok());
        result
    };
    let outcome = page.act_as(ActionKind::Navigation, Box::pin(navigation)).await;
    if outcome.as_ref().is_err_and(|error| matches!(error.code, Code::Timeout | Code::Cancelled)) {
        // A navigation that is left pending would hold up every later command to the tab.
        if page.tab.state(|tab| tab.main.is_navigating())? {
            page.tab.driver.stop_loading(page.tab.id);
        }
    } else if outcome.is_err() {
        page.tab.driver.state().lock().take_blocked(page.tab.id);
    }

    page.tab.driver.state().tab(page.tab.id, |tab| tab.crashed |= was_crashed && tab.main.document == start);
    outcome
}

/// Prepares the current page for a navigation: stops a pending one, and arms the page in case only its route changes.
/// Returns false if the page did not respond and its script had to be terminated.
async fn free_tab(page: &Page<'_>) -> Result<bool> {
    if page.tab.state(|tab| tab.main.is_navigating())? {
        page.tab.driver.stop_loading(page.tab.id);
        page.tab.holds_by(page.tab.call.within(NOTICE_TIMEOUT), |tab| !tab.main.is_navigating()).await;
    }
    let has_answered = tokio::time::timeout(SPIN_TIMEOUT, page.waiter.arm(None)).await.is_ok();
    if !has_answered {
        page.tab.driver.interrupt(page.tab.id);
    }
    Ok(has_answered)
}

/// True if the tab's process did not answer even with its script stopped, and the tab got a new one.
async fn replace_if_frozen(page: &Page<'_>, was_interrupted: bool) -> Result<bool> {
    let is_suspect = was_interrupted && !page.tab.state(|tab| tab.is_user_tab)?;
    let Some(replacer) = page.tab.driver.tab_replacer().filter(|_| is_suspect) else { return Ok(false) };
    page.tab.call.waiting_for("the tab's process to answer");
    if tokio::time::timeout(FROZEN_TIMEOUT, page.tab.driver.ping(Some(page.tab.id))).await.is_ok() {
        return Ok(false);
    }
    replacer.replace_target(page.tab.id).await?;
    page.tab.note("the tab's process was frozen and was replaced; the tab's history and session storage are gone");
    Ok(true)
}

/// Waits for a navigation that the browser has agreed to.
pub(crate) async fn arrive(page: &Page<'_>, began: Instant, until: LoadState) -> Result<()> {
    let has_moved = |tab: &Tab| tab.main.moved.is_some_and(|at| at >= began);
    let was_tried =
        |tab: &Tab| tab.requests.back().is_some_and(|last| last.began >= began && last.kind == RequestKind::Document);
    let has_started = |tab: &Tab| has_moved(tab) || tab.main.is_navigating() || was_tried(tab);
    page.tab.holds_by(page.tab.call.within(NOTICE_TIMEOUT), has_started).await;
    page.waiter.await_commit().await?;
    // A page from the back-forward cache needs no request, and a busy browser announces it late.
    if !page.tab.state(|tab| was_tried(tab))? {
        page.tab.holds_by(page.tab.call.within(NOTICE_TIMEOUT), has_moved).await;
    }
    if !page.tab.state(|tab| has_moved(tab))? {
        return Err(stayed(page, began));
    }
    if until != LoadState::Settled {
        page.waiter.await_load_state(until).await?;
        page.waiter.skip_settling();
    }
    Ok(())
}

/// Why a navigation left the tab where it was.
fn stayed(page: &Page<'_>, began: Instant) -> Error {
    match page.tab.state(|tab| tab.main.failure_since(began)) {
        Ok(Some(failure)) => navigation_error(&*page.tab.driver, &failure),
        Ok(None) => Error::new(
            Code::NavigationCancelled,
            "no page came: the server sent no content, or the page stopped the navigation",
        ),
        Err(error) => error,
    }
}

pub(crate) async fn dialog(page: Page<'_>, accept: bool, text: Option<&str>) -> Result<Outcome> {
    let page = &page;
    crate::secrets::check_unmasked(&page.tab.redactor(), text.unwrap_or_default())?;
    let Some(dialog) = page.tab.state(|tab| tab.pending_dialog.take())? else {
        return Err(Error::new(Code::NoDialog, format!("no dialog is open in tab {}", page.tab.id)));
    };
    let answer = async {
        page.waiter.commit_to_input();
        page.waiter.count_all_as_armed()?;
        page.tab.driver.answer_dialog(page.tab.id, accept, Some(text.unwrap_or(&dialog.default_value))).await
    };
    page.act_as(ActionKind::DialogAnswer, Box::pin(answer)).await
}
