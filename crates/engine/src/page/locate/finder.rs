//! From a selector to exactly one element.

use std::{sync::Arc, time::Duration};

use futures::future::try_join_all;
use parking_lot::Mutex;
use serde::Deserialize;
use tabwire_refs::{Ref, RefError};
use tabwire_snapshot::{
    NodeId, Role,
    query::{self, Selector, Step},
};
use tabwire_targeting::Purpose;
use tokio::time::Instant;

use crate::{
    driver::script::{Argument, Handle},
    page::{
        capture::{Capturer, Element, PageCapture},
        tab::TabHandle,
    },
    types::{Code, Error, Locator, Result},
};

const MAX_LISTED: usize = 10;
const MAX_NEAR_MISSES: usize = 5;
const MAX_SCOPES: usize = 200;
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const MAX_PAUSE: Duration = Duration::from_millis(150);

/// The deadline and the back-off for waiting until one element is ready. Only checks are retried, never input that the
/// page has received.
pub(crate) struct Retry {
    deadline: Instant,
    pause: Duration,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Selected {
    valid: bool,
    has_more: bool,
    elements: Vec<Handle>,
}

fn parse(locator: &Locator) -> Result<Selector> {
    let (Locator::Selector(text) | Locator::Remembered { selector: text, .. }) = locator else {
        return Err(Error::new(Code::InvalidArguments, "this takes a selector, not a target"));
    };
    Selector::parse(text).map_err(|error| bad_selector(text, &error.to_string()))
}

/// Whether a recorded positional selector has matched the wrong element. After a page is rearranged the position may
/// belong to a neighbour, so the element must also fit the recorded description.
fn is_displaced(locator: &Locator, element: &Element) -> bool {
    let Locator::Remembered { selector, fallback } = locator else { return false };
    query::is_positional(selector) && query::description(&element.capture.tree, element.id) != *fallback
}

fn bad_selector(text: &str, why: &str) -> Error {
    Error::new(Code::InvalidArguments, format!("selector {text:?}: {why}"))
        .hint("a selector is a ref (@e12), a role and name (button \"Save\"), text=…, CSS or XPath")
}

/// The ref that a selector starts with, which decides the tab. Malformed selectors fail here, before the browser is touched.
pub(crate) fn leading_ref(locator: &Locator) -> Result<Option<Ref>> {
    if matches!(locator, Locator::Target { .. }) {
        return Ok(None);
    }
    Ok(match parse(locator)?.steps().first() {
        Some(Step::Ref(number)) => Some(Ref::from(*number)),
        _ => None,
    })
}

impl From<(Ref, RefError)> for Error {
    fn from((reference, error): (Ref, RefError)) -> Self {
        let code = if matches!(error, RefError::Unknown) { Code::ElementNotFound } else { Code::StaleRef };
        Error::new(code, format!("{reference} {error}")).caused_by(error)
    }
}

/// The step that finds the one element that a locator means.
pub(crate) struct Finder<'a> {
    pub(super) tab: Arc<TabHandle<'a>>,
    pub(super) captures: Arc<Capturer<'a>>,
    /// The kind of element that the action needs. It is `None` if the action does not need a particular kind.
    pub(super) purpose: Option<Purpose>,
    /// Each target that has been classified, and the ref that it means.
    pub(super) picks: Mutex<Vec<(Locator, Locator)>>,
}

impl<'a> Finder<'a> {
    pub(crate) fn new(captures: Arc<Capturer<'a>>, purpose: Option<Purpose>) -> Self {
        Self { tab: Arc::clone(&captures.tab), captures, purpose, picks: Mutex::default() }
    }
}

impl Finder<'_> {
    pub(crate) fn retry(&self) -> Retry {
        Retry { deadline: self.tab.call.element_deadline(), pause: FIRST_PAUSE }
    }

    /// Pauses before the next attempt, or fails with `obstacle` if the deadline has passed.
    pub(crate) async fn back_off(&self, retry: &mut Retry, obstacle: Error) -> Result<()> {
        if Instant::now() >= retry.deadline {
            return Err(obstacle);
        }
        self.tab.call.waiting_for(format!("this to pass: {}", obstacle.message));
        tokio::time::sleep_until(retry.deadline.min(Instant::now() + retry.pause)).await;
        retry.pause = MAX_PAUSE.min(retry.pause * 2);
        self.captures.cache().doubt_after_wait();
        Ok(())
    }

    /// Waits until the selector matches, and insists on one match.
    pub(crate) async fn locate(&self, locator: &Locator, retry: &mut Retry) -> Result<Element> {
        // A partial name is enough to read a control. Operating a control or replaying a recorded step needs the whole
        // name.
        let is_worked = self.purpose.is_some() || matches!(locator, Locator::Remembered { .. });
        self.locate_by(if is_worked { Names::Whole } else { Names::Partial }, locator, retry).await
    }

    pub(crate) async fn locate_by(&self, names: Names, locator: &Locator, retry: &mut Retry) -> Result<Element> {
        match (self.locate_as_given(names, locator, retry).await, locator) {
            (Err(miss), Locator::Remembered { fallback, .. })
                if matches!(miss.code, Code::ElementNotFound | Code::AmbiguousSelector)
                    && self.held(locator).is_none() =>
            {
                let picked = self.pick(&Locator::target(fallback, false)).await.map_err(|mut error| {
                    error.message = format!("{}, and {}", miss.message, error.message);
                    error
                })?;
                self.picks.lock().push((locator.clone(), picked));
                self.tab.note("the selector no longer names one element, so its fallback was used");
                *retry = self.retry();
                self.locate_as_given(names, locator, retry).await
            }
            (result, _) => result,
        }
    }

    async fn locate_as_given(&self, names: Names, locator: &Locator, retry: &mut Retry) -> Result<Element> {
        let mut held = self.held(locator);
        if held.is_none() && matches!(locator, Locator::Target { .. }) {
            held = Some(self.pick(locator).await?);
            // The wait for the element starts afresh, so that the time spent in the classifier does not count against
            // it.
            *retry = self.retry();
        }
        let selector = parse(held.as_ref().unwrap_or(locator))?;
        loop {
            let ((), capture) = futures::join!(self.fetch_ahead(&selector), self.captures.current());
            let capture = capture?;
            match self.run_steps(&capture, locator, &selector, names).await? {
                Ok(ids) if ids.len() > 1 => return Err(self.ambiguous(&capture, locator, ids)),
                Ok(ids) => {
                    let element =
                        ids.first().map(|id| Element { capture, id: *id }).ok_or_else(crate::page::tab::vanished)?;
                    if held.is_none() && is_displaced(locator, &element) {
                        let message = format!("another element is now in the place of {locator}");
                        return Err(Error::new(Code::ElementNotFound, message));
                    }
                    // The element may be in a frame of another site than the tab's.
                    self.tab.obtain_consent(element.key().document).await?;
                    self.leave_trail(locator, &element).await?;
                    return Ok(element);
                }
                Err(miss) => self.back_off(retry, self.not_found(&capture, locator, &miss)).await?,
            }
        }
    }

    /// Resolves a ref's node concurrently with the check of the cached capture, which saves a round trip. This is done
    /// only in the top document, because a frame might never answer.
    async fn fetch_ahead(&self, selector: &Selector) {
        let Some(Step::Ref(number)) = selector.steps().last() else { return };
        let Ok(key) = self.captures.refs.lock().lookup(Ref::from(*number)).map(|binding| binding.key) else { return };
        let is_current = self.captures.cache().is_current();
        if !is_current && self.tab.state(|tab| tab.main.document).is_ok_and(|top| top == key.document) {
            self.tab.driver.hold(self.tab.id, key).await;
        }
    }

    /// Every match there is right now.
    pub(crate) async fn matches(&self, capture: &PageCapture, locator: &Locator) -> Result<Vec<NodeId>> {
        let selector = parse(self.held(locator).as_ref().unwrap_or(locator))?;
        Ok(self.run_steps(capture, locator, &selector, Names::Partial).await?.unwrap_or_default())
    }

    /// Puts the element's snapshot line in the result, unless the selector was a ref or had the element's exact name.
    pub(crate) fn mention(&self, locator: &Locator, element: &Element) {
        let says_it_all = parse(locator).is_ok_and(|selector| match selector.steps().last() {
            Some(Step::Ref(_)) => true,
            Some(Step::Role { name: Some(name), .. }) => name == element.node().name(),
            _ => false,
        });
        if !says_it_all || self.held(locator).is_some() {
            let line = self.captures.line_for(&element.capture, element.id);
            self.tab.outcome().element.get_or_insert(line);
        }
    }

    /// A ref locator for an element that was found through another one, such as a label's field. The usual checks for
    /// stale refs apply to it.
    pub(crate) fn locator_for(&self, element: &Element) -> Locator {
        self.captures.ref_for(&element.capture, element.id).to_string().into()
    }

    async fn run_steps<'s>(
        &self,
        capture: &PageCapture,
        locator: &Locator,
        selector: &'s Selector,
        names: Names,
    ) -> Result<Result<Vec<NodeId>, Miss<'s>>> {
        let mut scopes = vec![capture.tree.root()];
        for (at, step) in selector.steps().iter().enumerate() {
            let (mut found, has_more) = match step {
                Step::Ref(number) => (self.by_ref(capture, *number, &scopes)?, false),
                Step::Css(css) => self.by_query(capture, &scopes, ("css", css), locator).await?,
                Step::XPath(path) => self.by_query(capture, &scopes, ("xpath", path), locator).await?,
                _ => (query::matches_in(&capture.tree, step, &scopes), false),
            };
            // The page-side query truncated its matches. Those left out could contain the wanted element or a second
            // match.
            if has_more && (at + 1 < selector.steps().len() || query::prefer(&capture.tree, found.clone()).len() < 2) {
                return Err(Error::new(Code::AmbiguousSelector, format!("a part of {locator} has too many matches"))
                    .hint("make that part more specific"));
            }
            found.sort_unstable();
            found.dedup();
            // Whole names are required for the last step and for buttons, links and menu items, because a click inside
            // one of these activates it. A row or card only narrows the search, so a partial name will do.
            let is_pressed = |id: NodeId| {
                at + 1 == selector.steps().len()
                    || matches!(capture.tree.node(id).role(), Role::Button | Role::Link | Role::MenuItem)
            };
            let is_partial = |id: &NodeId| is_pressed(*id) && query::is_partly_named(&capture.tree, step, *id);
            if names == Names::Whole {
                let whole: Vec<_> = found.iter().copied().filter(|id| !is_partial(id)).collect();
                if whole.is_empty() {
                    return Ok(Err(Miss { step, within: scopes.first().copied(), partial: found }));
                }
                // Partly named controls are dropped only in favour of other controls, not of plain text that contains
                // the words.
                if at + 1 < selector.steps().len() || whole.iter().all(|id| capture.tree.node(*id).role().is_control())
                {
                    found = whole;
                }
            }
            if found.is_empty() {
                return Ok(Err(Miss { step, within: scopes.first().copied(), partial: found }));
            }
            scopes = query::prefer(&capture.tree, found);
        }
        Ok(Ok(scopes))
    }

    fn by_ref(&self, capture: &PageCapture, number: u64, scopes: &[NodeId]) -> Result<Vec<NodeId>> {
        let reference = Ref::from(number);
        let binding = self.captures.refs.lock().lookup(reference).map_err(|error| (reference, error))?;
        if binding.tab != self.tab.key() {
            let message = format!("{reference} is in tab t{}, and this action runs in {}", binding.tab.0, self.tab.id);
            return Err(Error::new(Code::InvalidArguments, message).hint("one action works in one tab"));
        }
        let id = capture.tree.find(binding.key);
        let id =
            id.ok_or_else(|| Error::new(Code::FrameUnavailable, format!("the frame of {reference} does not answer")))?;
        let is_in_scope = scopes.iter().any(|scope| capture.tree.contains(*scope, id));
        Ok(is_in_scope.then_some(id).into_iter().collect())
    }

    /// The matches of a CSS or XPath step, and whether the page has more than it gave.
    async fn by_query(
        &self,
        capture: &PageCapture,
        scopes: &[NodeId],
        query: (&str, &str),
        locator: &Locator,
    ) -> Result<(Vec<NodeId>, bool)> {
        if scopes.len() > MAX_SCOPES {
            return Err(Error::new(
                Code::AmbiguousSelector,
                format!("{locator} looks inside more than {MAX_SCOPES} elements"),
            )
            .hint("make the part before >> more specific"));
        }
        let tree = &capture.tree;
        let entered = scopes.iter().map(|scope| capture.content_of(*scope).unwrap_or(*scope)).collect::<Vec<_>>();
        let found = self.query_scopes(capture, &entered, query, locator).await?;
        if !found.0.is_empty() || tree.documents().len() == 1 {
            return Ok(found);
        }
        // Nothing matched in the document itself, so its frames are searched.
        let inner = entered.iter().flat_map(|scope| tree.descendants(*scope)).filter(|id| tree.node(*id).is_document());
        self.query_scopes(capture, &inner.collect::<Vec<_>>(), query, locator).await
    }

    async fn query_scopes(
        &self,
        capture: &PageCapture,
        scopes: &[NodeId],
        (language, text): (&str, &str),
        locator: &Locator,
    ) -> Result<(Vec<NodeId>, bool)> {
        let answers = try_join_all(scopes.iter().map(|scope| {
            let (key, is_document) = (capture.key(*scope), capture.tree.node(*scope).is_document());
            let arguments = vec![
                Argument::node_or_null((!is_document).then_some(key)),
                Argument::value(language),
                Argument::value(text),
            ];
            self.tab.call_script::<Selected>(key.document, "select", arguments)
        }));
        let (mut found, mut has_more) = (Vec::new(), false);
        for (scope, selected) in scopes.iter().zip(answers.await?) {
            let Some(selected) = selected else { continue };
            if !selected.valid {
                return Err(bad_selector(&locator.to_string(), &format!("not valid as {language}")));
            }
            has_more |= selected.has_more;
            let document = capture.key(*scope).document;
            found.extend(selected.elements.iter().filter_map(|handle| capture.tree.find(handle.key(document))));
        }
        Ok((found, has_more))
    }

    fn ambiguous(&self, capture: &PageCapture, locator: &Locator, ids: Vec<NodeId>) -> Error {
        let message = format!("{locator} matches {} elements", ids.len());
        Error::new(Code::AmbiguousSelector, message)
            .matches(self.captures.offer(capture, ids.into_iter().take(MAX_LISTED)))
    }

    fn not_found(&self, capture: &PageCapture, locator: &Locator, miss: &Miss<'_>) -> Error {
        let is_unloaded = |id: NodeId| capture.tree.node(id).role() == Role::Iframe && capture.content_of(id).is_none();
        if miss.within.is_some_and(is_unloaded) {
            return Error::new(
                Code::FrameUnavailable,
                format!("the frame in {locator} has not loaded, or does not answer"),
            );
        }
        if !miss.partial.is_empty() {
            return Error::new(Code::ElementNotFound, format!("{locator} is only a part of a control's name"))
                .hint("if a match is what you meant, use its ref or its whole name")
                .matches(self.captures.offer(capture, miss.partial.iter().copied().take(MAX_LISTED)));
        }
        let near = query::near_misses(&capture.tree, miss.step, miss.within, MAX_NEAR_MISSES);
        let error = Error::new(Code::ElementNotFound, format!("nothing matches {locator}"));
        if near.is_empty() {
            return error;
        }
        error.hint("if a near miss is what you meant, use its ref").matches(self.captures.offer(capture, near))
    }
}

/// The step at which a selector stopped matching.
struct Miss<'s> {
    step: &'s Step,
    within: Option<NodeId>,
    /// The controls that it matched by only a part of their names.
    partial: Vec<NodeId>,
}

/// How much of a control's name a step has to give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Names {
    Whole,
    Partial,
}
