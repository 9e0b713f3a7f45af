//! A page's main content as Markdown, made from what is rendered.

mod content;
mod convert;
mod paging;
mod table;
#[cfg(test)]
mod tests;
mod writer;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

pub use paging::page;

use crate::quote::quote_imitations;
use crate::{NodeId, Tree};

/// What [`read`] returns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Article {
    /// The Markdown.
    pub text: String,
    /// How much of the page that is.
    pub coverage: Coverage,
}

/// What was read and what was not. Counts are characters of the page's text, without white space.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Coverage {
    /// Which part was read.
    pub read: Extent,
    /// How much text it has.
    pub chars: usize,
    /// How much was left out, for each reason.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub left_out: BTreeMap<Omission, usize>,
    /// How many visible frames had no document in the capture.
    #[serde(skip_serializing_if = "is_zero")]
    pub unread_frames: usize,
}

/// The part of a page that was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Extent {
    /// The element that was asked for.
    Element,
    /// The `main` landmark.
    Main,
    /// The one `article` that has most of the text.
    Article,
    /// The element that has nearly all of the prose.
    DensestText,
    /// The whole page, since no part stood out.
    Page,
}

/// Why text was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Omission {
    /// It is in a menu, breadcrumb trail or search form.
    Navigation,
    /// It is in the site's header.
    Header,
    /// It is in the site's footer.
    Footer,
    /// It is in a sidebar.
    Sidebar,
    /// It is in an advert, a cookie notice, a row of share buttons or the like.
    Promotion,
    /// It is elsewhere outside the main content.
    OutsideMain,
    /// A person cannot see it.
    Hidden,
}

/// The main content of a page, or with `scope`, all that one element shows.
///
/// An open modal comes first, unless it is a cookie notice. Hidden text and passwords are never included.
pub fn read(tree: &Tree, scope: Option<NodeId>) -> Article {
    read_with_documents(tree, scope, HashMap::new())
}

/// Like [`read`], with the whole text of each editor that draws only a part of it.
pub fn read_with_documents(tree: &Tree, scope: Option<NodeId>, documents: HashMap<NodeId, String>) -> Article {
    let mut content = content::Content::choose(tree, scope);
    content.documents = documents;
    let parts = content.roots.iter().map(|root| convert::convert(tree, *root, &content));
    let text = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
    let text = if let Cow::Owned(quoted) = quote_imitations(&text) { quoted } else { text };
    Article { text, coverage: content.coverage(tree, scope) }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
