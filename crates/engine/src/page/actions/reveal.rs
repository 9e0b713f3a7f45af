//! Scrolls to the sections that a page shows only once they are in view.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use tabwire_snapshot::query;
use tokio::time::Instant;

use crate::{
    driver::script::Argument,
    page::{capture::PageCapture, run::Page},
    types::Result,
};

const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_SECTIONS: usize = 300;
/// A section that has faded in may hold others that do.
const MAX_ROUNDS: usize = 2;

fn time_left(until: Instant) -> Argument {
    Argument::value(until.saturating_duration_since(Instant::now()).as_millis() as u64)
}

/// A capture in which the sections that fade in count as visible. Each section is scrolled to only once.
pub(super) async fn with_faded_in(page: &Page<'_>, mut capture: Arc<PageCapture>) -> Result<Arc<PageCapture>> {
    let until = page.tab.call.within(TIMEOUT);
    for _ in 0..MAX_ROUNDS {
        let mut sections: Vec<_> = query::may_fade_in(&capture.tree).into_iter().map(|id| capture.key(id)).collect();
        let tried = std::mem::replace(&mut page.captures.cache().scrolled_to, sections.iter().copied().collect());
        sections.retain(|section| !tried.contains(section));
        if sections.is_empty() {
            break;
        }
        let mut is_whole = sections.len() <= MAX_SECTIONS;
        let mut by_document = BTreeMap::new();
        for section in sections.into_iter().take(MAX_SECTIONS) {
            by_document.entry(section.document).or_insert_with(Vec::new).push(Argument::Node(section));
        }
        for (document, mut arguments) in by_document {
            arguments.insert(0, time_left(until));
            is_whole &= page.tab.call_script(document, "fadeIn", arguments).await? != Some(false);
        }
        if !is_whole {
            page.tab.call.log().note("more sections may appear when they are scrolled to".to_owned());
        }
        capture = page.captures.fresh().await?;
    }
    Ok(capture)
}

/// Runs `shoot` with the page's lazy images loaded, and its sections faded in.
pub(super) async fn with_whole_page<T>(page: &Page<'_>, shoot: impl Future<Output = Result<T>>) -> Result<T> {
    // A page that is too large to capture can still have its picture taken.
    if let Ok(capture) = page.captures.current().await {
        with_faded_in(page, capture).await?;
    }
    let document = page.tab.state(|tab| tab.main.document)?;
    if page.tab.call_script(document, "showWholePage", vec![time_left(page.tab.call.within(TIMEOUT))]).await?
        == Some(false)
    {
        page.tab.call.log().note("some images had not loaded".to_owned());
    }
    page.captures.cache().mark_unverified();
    let shot = shoot.await;
    page.tab.call_script::<()>(document, "endWholePage", Vec::new()).await?;
    shot
}
