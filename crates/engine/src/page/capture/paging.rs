//! Pagination of long texts. A text is stored whole and handed out by cursor, so that its pages stay consistent while
//! the web page keeps changing.

use std::{borrow::Cow, collections::VecDeque, sync::Arc};

use tabwire_policy::Redactor;
use tabwire_snapshot::{DocumentId, Outline, markdown};

use super::page_capture::PageCapture;
use crate::{
    page::tab::TabHandle,
    types::{Code, Error, Result, TabId, TextPage},
};

const MAX_STORED: usize = 4;

/// Names a tab, one of its stored texts and a place in that.
pub(crate) type Cursor = tabwire_snapshot::Cursor<TabId>;

pub(crate) fn parse_cursor(given: &str) -> Result<Cursor> {
    given.parse().map_err(|_| {
        Error::new(Code::InvalidArguments, format!("{given:?} is not a cursor"))
            .hint("pass the nextCursor of the last page")
    })
}

pub(crate) enum Content {
    Snapshot(Arc<Outline>),
    /// A diff, or Markdown.
    Text(String),
}

impl Content {
    /// Masks a text before it is split into pages, because a secret that spans two pages could not be recognised.
    fn masked(self, redactor: &Redactor, max_bytes: usize) -> Self {
        let whole = match &self {
            Self::Snapshot(outline) if outline.page(0, max_bytes).next.is_some() => Cow::Owned(outline.to_string()),
            Self::Text(text) if text.len() > max_bytes => Cow::Borrowed(text.as_str()),
            _ => return self,
        };
        if let Cow::Owned(masked) = redactor.redact(&whole) { Self::Text(masked) } else { self }
    }
}

struct Text {
    id: u64,
    content: Content,
    document: DocumentId,
    url: String,
    title: String,
    revision: u64,
    /// The page size, which also applies to later pages unless a call gives another.
    max_bytes: usize,
}

/// What the caller has been shown of a tab.
#[derive(Default)]
pub(crate) struct Shown {
    /// The page as the caller last saw it, which `changes` starts from.
    pub capture: Option<Arc<PageCapture>>,
    /// Counts the inputs that may have changed the page. A cursor is valid only while this stays the same.
    pub revision: u64,
    /// The labels of the busy signs that an earlier input put up, and that its call gave up waiting for.
    pub unfinished: Vec<String>,
    texts: VecDeque<Text>,
    /// The latest snapshots by their options, for `diff`.
    snapshots: VecDeque<(String, Arc<Outline>)>,
}

impl Shown {
    /// Keeps a snapshot, and gives back the last one with the same options.
    pub(crate) fn swap_snapshot(&mut self, options: String, outline: Arc<Outline>) -> Option<Arc<Outline>> {
        let last =
            self.snapshots.iter().position(|(other, _)| *other == options).and_then(|at| self.snapshots.remove(at));
        self.snapshots.truncate(MAX_STORED - 1);
        self.snapshots.push_front((options, outline));
        last.map(|(_, outline)| outline)
    }
}

impl Text {
    fn page(&self, tab: TabId, from: usize, max_bytes: Option<usize>) -> TextPage {
        let max_bytes = max_bytes.unwrap_or(self.max_bytes);
        let (text, next) = match &self.content {
            Content::Snapshot(outline) => {
                let page = outline.page(from, max_bytes);
                (page.text, page.next)
            }
            Content::Text(text) => {
                let (text, next) = markdown::page(text, from, max_bytes);
                (text.to_owned(), next)
            }
        };
        let next_cursor = next.map(|from| Cursor::new(tab, self.id, from).to_string());
        TextPage {
            url: self.url.clone(),
            title: self.title.clone(),
            text,
            truncated: next.is_some(),
            next_cursor,
            coverage: None,
            element: None,
            still_loading: false,
        }
    }
}

impl Shown {
    pub(crate) fn first_page(
        &mut self,
        tab: &TabHandle<'_>,
        capture: &PageCapture,
        content: Content,
        max_bytes: Option<usize>,
    ) -> Result<TextPage> {
        let url = tab.state(|tab| tab.main.url.clone())?;
        let max_bytes = max_bytes.unwrap_or(tab.call.page_bytes());
        let content = content.masked(&tab.redactor(), max_bytes);

        let text = Text {
            id: tab.driver.state().ids.cursor(),
            content,
            document: capture.document(),
            url,
            title: capture.tree.title().to_owned(),
            revision: self.revision,
            max_bytes,
        };
        let page = text.page(tab.id, 0, None);
        if page.truncated {
            self.texts.truncate(MAX_STORED - 1);
            self.texts.push_front(text);
        }
        Ok(page)
    }

    pub(crate) fn next_page(&self, tab: &TabHandle<'_>, cursor: Cursor, max_bytes: Option<usize>) -> Result<TextPage> {
        let (document, url) = tab.state(|tab| (tab.main.document, tab.main.url.clone()))?;

        let stale = |why: &str| Error::new(Code::StaleCursor, format!("the cursor is stale: {why}"));
        let text = self
            .texts
            .iter()
            .find(|text| text.id == cursor.text)
            .ok_or_else(|| stale("its text is no longer stored"))?;
        if text.document != document || text.url != url {
            return Err(stale("the tab has navigated"));
        }
        if text.revision != self.revision {
            return Err(stale("an action has changed the page"));
        }
        Ok(text.page(tab.id, cursor.from, max_bytes))
    }
}
