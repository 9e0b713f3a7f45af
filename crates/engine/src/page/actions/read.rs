//! `snapshot`, `read`, `find` and `evaluate`.

use std::{sync::Arc, time::Duration};

use tabwire_snapshot::{NodeId, RenderOptions, Role, markdown, query};
use tabwire_targeting::Purpose;

use super::{pdf_text, reveal, windowed};
use crate::{
    page::{
        capture::{Content, Cursor, PageCapture, PageTree},
        run::{ActionKind, Page},
        wait::is_busy,
    },
    types::{Code, Error, Evaluated, Find, Found, Locator, Match, Read, Result, Snapshot, TextPage},
};
use tabwire_snapshot::quote;

const DEFAULT_MATCHES: usize = 10;
const SPIN_TIMEOUT: Duration = Duration::from_millis(300);

/// A new capture, and in it the element that `scope` names.
pub(crate) async fn scoped_capture(
    page: &Page<'_>,
    scope: Option<&Locator>,
) -> Result<(Arc<PageCapture>, Option<NodeId>)> {
    page.waiter.await_commit().await?;
    page.waiter.await_parsing().await?;
    page.tab.call.waiting_for("the page's script to yield");
    let capture = reveal::with_faded_in(page, page.captures.fresh().await?).await?;
    let Some(scope) = scope else { return Ok((capture, None)) };
    let element = page.finder.locate(scope, &mut page.finder.retry()).await?;
    let tree = &element.capture.tree;
    if !element.node().is_visible() && !tree.descendants(element.id).any(|id| tree.node(id).is_visible()) {
        return Err(Error::new(
            Code::ElementNotVisible,
            format!("{} is hidden", page.captures.line_for(&element.capture, element.id)),
        ));
    }
    Ok((element.capture, Some(element.id)))
}

fn described(page: &Page<'_>, capture: &PageCapture, text: TextPage) -> TextPage {
    TextPage { element: page.tab.outcome().element.take(), still_loading: is_busy(capture), ..text }
}

pub(crate) async fn snapshot(page: Page<'_>, request: &Snapshot) -> Result<TextPage> {
    let page = &page;
    page.observe(async {
        let (capture, scope) = scoped_capture(page, request.scope.as_ref()).await?;
        let mut options = RenderOptions::default();
        (options.scope, options.interactive, options.depth) = (scope, request.interactive, request.depth);
        (options.urls, options.boxes) = (request.urls, request.boxes);
        let is_plain = options == RenderOptions::default();
        if pdf_text::is_shown(page).await? {
            page.tab.call.log().note("the tab shows a PDF: read gives its text".to_owned());
        }
        let outline = if is_plain { Arc::clone(capture.outline()) } else { Arc::new(capture.render(&options)) };

        let variant =
            format!("{:?}", (&request.scope, request.interactive, request.depth, request.urls, request.boxes));
        let mut shown = page.shown();
        let last = shown.swap_snapshot(variant, Arc::clone(&outline));
        if scope.is_none() {
            shown.capture = Some(Arc::clone(&capture));
        }

        let content = match last.filter(|_| request.diff) {
            Some(last) => Content::Text(tabwire_snapshot::diff(&last, &outline, None)),
            None => Content::Snapshot(outline),
        };
        Ok(described(page, &capture, shown.first_page(&page.tab, &capture, content, request.max_chars)?))
    })
    .await
}

pub(crate) async fn read(page: Page<'_>, request: &Read) -> Result<TextPage> {
    let page = &page;
    page.observe(async {
        let (capture, scope) = scoped_capture(page, request.scope.as_ref()).await?;
        if scope.is_none()
            && let Some(text) = pdf_text::text(page).await?
        {
            let text = Content::Text(quote::quote_imitations(&text).into_owned());
            return page.shown().first_page(&page.tab, &capture, text, request.max_chars);
        }
        let documents = windowed::documents(page, &capture, scope).await?;
        let article = markdown::read_with_documents(capture.masked(), scope, documents);
        let text = page.shown().first_page(&page.tab, &capture, Content::Text(article.text), request.max_chars)?;
        Ok(TextPage { coverage: Some(article.coverage), ..described(page, &capture, text) })
    })
    .await
}

pub(crate) async fn find(page: Page<'_>, request: &Find, role: Option<Role>) -> Result<Found> {
    let page = &page;
    page.observe(async {
        let (mut capture, _) = scoped_capture(page, None).await?;
        let mut ids = query::find(&capture.tree, request.text.as_deref(), role);
        let mut notes = Vec::new();
        if let Some(words) =
            request.text.as_deref().filter(|words| !query::has_text(&capture.tree, words) && ids.is_empty())
        {
            if let Some(scrolled) = windowed::scroll_to(page, &capture, words, &mut notes).await? {
                ids = query::find(&scrolled.tree, Some(words), role);
                capture = scrolled;
            }
        } else if windowed::lists(&capture.tree).next().is_some() {
            notes.push("a list on this page draws only some of its rows, and only those were searched".to_owned());
        }
        let limit = request.limit.unwrap_or(DEFAULT_MATCHES);
        let words = request.text.as_deref().filter(|_| role.is_none());
        let closed = words.map(|words| query::closed_sections_with(capture.masked(), words)).unwrap_or_default();
        let more = (ids.len() + closed.len()).saturating_sub(limit);
        let mut matches = page.captures.offer(&capture, ids.into_iter().take(limit));
        // Closed content has no layout, so what of it would be visible is not known, and only the caller's words are quoted.
        let context = format!("closed; it holds {}", quote::quoted(words.unwrap_or_default()));
        let summaries = page.captures.offer(&capture, closed.into_iter().take(limit - matches.len()));
        matches.extend(summaries.into_iter().map(|summary| Match { context: context.clone(), ..summary }));
        if matches.is_empty() && pdf_text::is_shown(page).await? {
            notes.push("the tab shows a PDF, which find does not search: use read or ask".to_owned());
        }
        Ok(Found { more, notes, matches, ..Found::default() })
    })
    .await
}

pub(crate) async fn evaluate(page: Page<'_>, script: &str, locator: Option<&Locator>) -> Result<Evaluated> {
    let page = &page;
    let evaluated = page.unless_interrupted(
        ActionKind::Input,
        Box::pin(async {
            let element = match locator {
                Some(locator) => Some(page.finder.locate(locator, &mut page.finder.retry()).await?.key()),
                None => None,
            };
            page.tab.call.set_input_sent(true);
            page.tab.call.waiting_for("the script to finish");
            page.tab.driver.evaluate(page.tab.id, script, element).await
        }),
    );
    match evaluated.await {
        Ok(value) => {
            if value.is_none() {
                page.tab.note("the script had not finished, so there is no value");
            }
            Ok(Evaluated { value: value.unwrap_or_default(), outcome: page.report.take_outcome().await })
        }
        Err(error) => {
            let may_spin = page.tab.call.input_sent() && matches!(error.code, Code::Timeout | Code::Cancelled);
            if may_spin && tokio::time::timeout(SPIN_TIMEOUT, page.tab.driver.ping(Some(page.tab.id))).await.is_err() {
                page.tab.driver.interrupt(page.tab.id);
            }
            Err(error)
        }
    }
}

pub(crate) async fn next_page(page: Page<'_>, cursor: Cursor, max_chars: Option<usize>) -> Result<TextPage> {
    let page = &page;
    page.shown().next_page(&page.tab, cursor, max_chars)
}

pub(crate) async fn tree(page: Page<'_>) -> Result<PageTree> {
    let page = &page;
    page.observe(async { Ok(PageTree(scoped_capture(page, None).await?.0)) }).await
}

/// `find` with a target.
pub(crate) async fn find_target(
    page: Page<'_>,
    target: &Locator,
    purpose: Purpose,
    limit: Option<usize>,
) -> Result<Found> {
    let page = &page;
    page.observe(async {
        page.waiter.await_commit().await?;
        page.finder.rank(target, purpose, limit).await
    })
    .await
}
