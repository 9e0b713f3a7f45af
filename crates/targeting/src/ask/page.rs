//! A page as answerers see it.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use tabwire_snapshot::{RenderOptions, Tree, render};

/// One capture of a page. It holds no password, since a [`Tree`] has none.
#[derive(Clone)]
pub struct Page {
    tree: Arc<Tree>,
    text: OnceLock<String>,
    mask: Option<Mask>,
}

type Mask = Arc<dyn Fn(&str) -> String + Send + Sync>;

impl Page {
    /// The page that a tree describes.
    pub fn new(tree: impl Into<Arc<Tree>>) -> Self {
        Self { tree: tree.into(), text: OnceLock::new(), mask: None }
    }

    /// The page with its [`text`](Self::text) passed through `mask`, which can take out secrets that it repeats.
    #[must_use]
    pub fn masked(self, mask: impl Fn(&str) -> String + Send + Sync + 'static) -> Self {
        Self { tree: self.tree, text: OnceLock::new(), mask: Some(Arc::new(mask)) }
    }

    /// Its nodes.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// For a language model: the title, then all that is visible, with fields' values and states, as a snapshot
    /// without refs. An open modal comes first, so cut from the end. The address is left out: it can hold a token.
    pub fn text(&self) -> &str {
        self.text.get_or_init(|| {
            let outline = render(&self.tree, &RenderOptions::default(), &|_| None);
            let text = format!("Title: {}\n{outline}", self.tree.title());
            self.mask.as_ref().map(|mask| mask(&text)).unwrap_or(text)
        })
    }
}

/// Omits the page's content, so that it stays out of logs.
impl fmt::Debug for Page {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Page").field("nodes", &self.tree.node_count()).finish_non_exhaustive()
    }
}
