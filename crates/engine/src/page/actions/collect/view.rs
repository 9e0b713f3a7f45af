//! Looks at the list, and scrolls it.

use serde::Deserialize;
use tabwire_rows::{Finder, List, Row, Signature};
use tabwire_snapshot::{DocumentId, Rect, Tree, query};

use crate::{
    driver::{
        script::Argument,
        state::{Request, RequestKind},
    },
    page::{actions::read::scoped_capture, capture::Element, run::Page},
    types::Result,
};

/// An offset past the end of any pane.
pub(super) const FAR: f64 = 1e9;
/// How far from the rows a busy sign still speaks of them.
const SIGN_REACH: f64 = 200.0;

/// How the list is scrolled.
#[derive(Clone, Copy, Default, Deserialize)]
pub(super) struct Position {
    pub top: f64,
    /// Where the scrolled content starts, in the coordinates of the rows' boxes.
    pub origin: f64,
    pub height: f64,
    pub left: f64,
    /// Zero if the list does not scroll sideways.
    pub width: f64,
}

/// The list at one moment.
pub(super) struct View {
    pub list: List,
    pub base_url: String,
    /// A busy sign shows in the list or beside it, or rows wait for their content.
    pub is_busy: bool,
}

impl View {
    pub(super) fn of(tree: &Tree, list: List) -> Self {
        let drawn = list.rows.iter().map(|row| row.bounds).reduce(Rect::union).or(tree.node(list.id).bounds());
        let near = drawn.map(|it| Rect::new(it.x, it.y - SIGN_REACH, it.width, it.height + 2.0 * SIGN_REACH));
        // A spinner in one cell tells of that record, as in a list of running jobs.
        let is_in_row = |id| {
            list.rows
                .iter()
                .any(|row| row.cells.len() > 1 && tree.find(row.key).is_some_and(|row| tree.contains(row, id)))
        };
        let is_near =
            |id| tree.node(id).bounds().zip(near).is_some_and(|(own, near)| own.intersection(near).area() > 0.0);
        let has_sign =
            query::busy_signs(tree).iter().any(|sign| !sign.is_measured && is_near(sign.id) && !is_in_row(sign.id));
        Self { is_busy: has_sign || list.has_blank_rows, base_url: tree.document(list.id).base_url.clone(), list }
    }
}

/// Follows one list through scrolling and paging.
pub(super) struct Viewer<'p, 'a> {
    pub page: &'p Page<'a>,
    pub signature: Signature,
    /// The document whose script holds the list's panes.
    document: Option<DocumentId>,
    pub position: Position,
    /// The name of the control that was last pressed.
    pub pressed: String,
}

impl<'p, 'a> Viewer<'p, 'a> {
    pub(super) fn new(page: &'p Page<'a>, list: &List) -> Self {
        Self {
            page,
            signature: list.signature.clone(),
            document: None,
            position: Position::default(),
            pressed: String::new(),
        }
    }

    /// `None` if the page no longer has the list.
    pub(super) async fn look(&mut self) -> Result<Option<View>> {
        let tree = self.page.captures.glance().await?;
        let list = Finder::new(&tree).again(&self.signature);
        Ok(list.map(|list| View::of(&tree, self.follow(list))))
    }

    /// The list in a capture that has refs, which a control needs to be pressed or named.
    pub(super) async fn look_closely(&mut self) -> Result<Option<(Element, List)>> {
        let (capture, _) = scoped_capture(self.page, None).await?;
        let list = Finder::new(capture.masked()).again(&self.signature).map(|list| self.follow(list));
        Ok(list.map(|list| (Element { capture, id: list.id }, list)))
    }

    fn follow(&mut self, list: List) -> List {
        if !list.rows.is_empty() {
            self.signature = list.signature.clone();
        }
        list
    }

    /// Finds the panes that move these rows.
    pub(super) async fn hold(&mut self, rows: &[Row]) -> Result<()> {
        self.document = rows.first().map(|row| row.key.document);
        let Some(row) = rows.get(rows.len() / 2) else { return Ok(()) };
        self.position = self.page.tab.call_on(row.key, "holdList", Vec::new()).await?.unwrap_or_default();
        Ok(())
    }

    /// Scrolls, so that `settle` can wait for what that starts. Returns whether the list moved.
    pub(super) async fn scroll_to(&mut self, top: Option<f64>, left: Option<f64>) -> Result<bool> {
        let before = self.position;
        self.page.waiter.start_afresh();
        self.page.waiter.arm_documents(self.document).await?;
        self.update("scrollHeldList", vec![Argument::value(top), Argument::value(left)]).await?;
        Ok((self.position.top - before.top).abs() >= 1.0 || (self.position.left - before.left).abs() >= 1.0)
    }

    async fn update(&mut self, function: &'static str, arguments: Vec<Argument>) -> Result<()> {
        let Some(document) = self.document else { return Ok(()) };
        self.position = self.page.tab.call_script(document, function, arguments).await?.unwrap_or(self.position);
        Ok(())
    }

    /// Waits for the requests, timers and busy signs that the last scroll started.
    pub(super) async fn settle(&mut self) -> Result<()> {
        self.page.waiter.settle().await?;
        self.page.waiter.await_busy_signs().await?;
        self.update("listPosition", Vec::new()).await
    }

    /// Whether the last scroll has asked a server for something.
    pub(super) fn has_requested(&self) -> Result<bool> {
        self.has_request(|_| true)
    }

    /// Whether a request of the last scroll or press has failed, so that a lack of new rows is not the list's end.
    pub(super) fn has_failed_request(&self) -> Result<bool> {
        self.has_request(|request| request.response.as_ref().map_or(request.ended.is_some(), |it| it.status >= 400))
    }

    fn has_request(&self, fits: impl Fn(&Request) -> bool) -> Result<bool> {
        let since = self.page.waiter.effects().since;
        let is_caused = |request: &&Request| since.is_some_and(|since| request.began >= since);
        let is_data = |request: &&Request| matches!(request.kind, RequestKind::Fetch | RequestKind::Needed);
        self.page.tab.state(|tab| tab.requests.iter().rev().take_while(is_caused).filter(is_data).any(fits))
    }

    pub(super) async fn release(&mut self) -> Result<()> {
        let Some(document) = self.document.take() else { return Ok(()) };
        self.page.tab.call_script::<()>(document, "releaseList", Vec::new()).await.map(drop)
    }
}
