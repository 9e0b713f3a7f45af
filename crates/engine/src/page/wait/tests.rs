//! What `settle` waits for. The clock is paused, so every duration here is exact.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use super::{
    settle::{SIDE_TIMEOUT, WORK_TIMEOUT},
    waiter::Waiter,
};
use crate::{
    driver::{
        fake::{FakeDriver, TAB},
        state::{PendingNavigation, Request, RequestKind, Tab},
    },
    page::{capture::Capturer, tab::TabHandle},
    secrets::Masks,
    types::{Call, Code, Config, Result},
};

fn begin_request(tab: &mut Tab, kind: RequestKind) {
    let (id, frame, url, now) = ("1".to_owned(), "main".to_owned(), "https://a.test/".to_owned(), Instant::now());
    tab.add_request(Request {
        id,
        frame,
        url,
        is_get: true,
        kind,
        began: now,
        response: None,
        heard: now,
        ended: None,
    });
}

/// Settles after an input to which the page reacts with `reaction`, and with `later` after a second.
/// Gives how long that took, and whether the page was said to be still loading.
async fn settle(reaction: impl FnOnce(&mut Tab), later: fn(&mut Tab)) -> Result<(Duration, bool)> {
    let (driver, config, refs, call) = (FakeDriver::new(), Config::default(), Mutex::default(), Call::default());
    let masks = Mutex::new(Masks::default());
    let tab = Arc::new(TabHandle::new(driver.clone(), (TAB, true), &config, &masks, &call));
    let waiter = Waiter::new(Arc::new(Capturer::new(Arc::clone(&tab), &refs, Arc::default())), Arc::default());
    let began = waiter.begin();
    driver.event(reaction);
    tokio::spawn(async move {
        sleep(Duration::from_secs(1)).await;
        driver.event(later);
    });
    waiter.settle().await?;
    let still_loading = tab.outcome().still_loading;
    Ok((began.elapsed(), still_loading))
}

#[tokio::test(start_paused = true)]
async fn a_request_that_the_input_caused_is_awaited_until_it_ends() {
    let end = |tab: &mut Tab| tab.requests[0].ended = Some(Instant::now());
    let settled = settle(|tab| begin_request(tab, RequestKind::Needed), end).await;
    assert_eq!(settled.unwrap(), (Duration::from_secs(1), false));
}

#[tokio::test(start_paused = true)]
async fn a_request_that_never_ends_is_given_up_according_to_its_kind() {
    for (kind, expected) in [
        (RequestKind::Needed, (WORK_TIMEOUT, true)),
        (RequestKind::Decoration, (SIDE_TIMEOUT, true)),
        (RequestKind::Aside, (Duration::ZERO, false)),
    ] {
        assert_eq!(settle(|tab| begin_request(tab, kind), |_| {}).await.unwrap(), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_navigation_that_gets_no_answer_times_out_and_names_its_address() {
    let leave = |tab: &mut Tab| {
        let (url, loader) = ("https://slow.test/".to_owned(), Some("1".to_owned()));
        tab.main.leaving = Some(PendingNavigation { url, since: Instant::now(), loader, same_document: false });
    };
    let error = settle(leave, |_| {}).await.unwrap_err();
    assert_eq!(error.code, Code::Timeout);
    assert!(error.message.ends_with("an answer from https://slow.test/"), "{error}");
}
