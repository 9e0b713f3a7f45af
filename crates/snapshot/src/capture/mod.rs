//! Chromium's captures as input: what to ask the browser for, and how its replies become a [`Tree`].
//!
//! Send [`dom_command`] to each process of a page, fill the [`gaps`] that a reply has, wrap each reply in a [`Part`],
//! and pass the [`Capture`] to [`Tree::build`].
//! A caller that follows what changes in the page can then pass an [`Update`] to [`Tree::updated`].

mod accessibility;
mod canvas;
mod changes;
mod difference;
mod dom;
mod gaps;
mod generated;
mod layers;
mod lists;
mod numbering;
mod parse;
mod splice;
mod styles;
mod table;

use std::collections::{HashMap, HashSet};
use std::fmt;

use tabwire_cdp_wire::protocol::accessibility::AxNode;

pub use self::changes::{Changes, Doubt, Update, style_names};
pub use self::dom::{Dom, DomCommand, dom_command};
pub use self::gaps::{Gaps, gaps, gaps_among};
pub use self::numbering::Numbering;
use crate::analysis::{self, Earlier, Hints};
use crate::node::Data;
use crate::style::Layout;
use crate::{DocumentId, Edition, NodeKey, Tree};

/// What one renderer process has of a page: a frame, and the frames in it that share its process.
#[derive(Clone)]
#[non_exhaustive]
pub struct Part {
    reply: Dom,
    documents: HashMap<String, DocumentId>,
    /// The `iframe` element that holds this part. The top page has none.
    pub owner: Option<NodeKey>,
    /// The browser's accessibility nodes: for [`Gaps::custom_elements`], or all of them.
    pub accessibility: Vec<AxNode>,
}

impl Part {
    /// A reply to [`dom_command`], with the generation of the document in each frame, by frame id.
    ///
    /// A frame that `documents` lacks is rendered as not loaded.
    pub fn new(reply: Dom, documents: HashMap<String, DocumentId>) -> Self {
        Self { reply, documents, owner: None, accessibility: Vec::new() }
    }
}

/// Omits the page's content, because a reply holds the values of password fields.
impl fmt::Debug for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Part").field("owner", &self.owner).finish_non_exhaustive()
    }
}

/// Everything captured of one page at one time.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Capture {
    parts: Vec<Part>,
    /// The viewport's width and height, used where the capture does not give them.
    pub viewport: (f64, f64),
    /// How many of the capture's pixels make a CSS pixel. A high-density screen has more than 1, the default.
    pub pixel_ratio: f64,
    /// The element that has the keyboard focus.
    pub focus: Option<NodeKey>,
    /// Take roles, names and states from [`Part::accessibility`] wherever it has them.
    pub prefer_accessibility: bool,
    /// Fields that were password fields earlier. Their values are dropped too.
    pub secret_fields: Vec<NodeKey>,
    /// Checkboxes that a script has made indeterminate.
    pub mixed_checkboxes: Vec<NodeKey>,
    /// Elements that an animation turns without end.
    pub spinners: Vec<NodeKey>,
    /// Transparent elements that are known to fade in when they are scrolled to. They count as visible.
    pub shown_on_scroll: HashSet<NodeKey>,
    /// The text that each canvas shows, line by line.
    pub drawn_text: HashMap<NodeKey, Vec<Vec<DrawnText>>>,
}

/// Words on a canvas, and their box in CSS pixels from the canvas's top left corner.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[non_exhaustive]
pub struct DrawnText {
    /// The words.
    pub text: String,
    /// The left edge.
    pub x: f64,
    /// The top edge.
    pub y: f64,
    /// The width.
    pub width: f64,
    /// The height.
    pub height: f64,
}

impl Capture {
    /// A page's parts, in any order. The first without an owner is the top page.
    pub fn new(parts: Vec<Part>) -> Self {
        Self { parts, pixel_ratio: 1.0, ..Self::default() }
    }

    /// How many nodes its documents have.
    pub fn node_count(&self) -> usize {
        self.parts.iter().flat_map(|part| part.reply.parents()).map(<[_]>::len).sum()
    }

    /// An element's box as it is once the element has been scrolled to.
    fn as_shown(&self, element: NodeKey, mut layout: Layout) -> Layout {
        if layout.style.transparent && self.shown_on_scroll.contains(&element) {
            (layout.style.transparent, layout.style.fade) = (false, 0);
        }
        layout
    }
}

impl Tree {
    /// Stitches a capture's documents into one tree, and works out visibility, roles, names and states.
    ///
    /// What is malformed is left out. A capture with no usable document gives a tree with only a root.
    pub fn build(mut capture: Capture) -> Tree {
        let (mut tree, hints) = parse::parse(&mut capture);
        capture.parts = Vec::new();
        numbering::assign(&mut tree);
        tree.analyse(hints, capture, None);
        tree
    }

    /// Finishes a tree that has only what was captured.
    fn analyse(&mut self, hints: Hints, facts: Capture, mut earlier: Option<(Edition, Earlier<'_>)>) {
        self.strings.end_capture();
        self.mark_fields(&facts);
        if earlier.as_mut().is_some_and(|(_, earlier)| !analysis::run_after(self, &hints, earlier)) {
            self.nodes.iter_mut().for_each(|data| *data = data.as_captured());
            (self.labels, self.controls, self.labelled_by) = Default::default();
            (self.passwords, earlier) = (Vec::new(), None);
            self.strings.forget_names();
            self.mark_fields(&facts);
        }
        if earlier.is_none() {
            analysis::run(self, &hints);
        }
        self.mark(&facts.mixed_checkboxes, |data| data.states.checked = Some(crate::Toggle::Mixed));
        self.mark(&facts.spinners, |data| data.spins = true);
        if let Some((edition, earlier)) = earlier {
            (self.lineage.earlier, self.lineage.carried) = (Some(edition), earlier.carried(self));
        }
        (self.hints, self.facts) = (hints, facts);
    }

    fn mark_fields(&mut self, facts: &Capture) {
        self.mark(&facts.secret_fields, |data| data.password = data.value.is_some());
        let focus = facts.focus.and_then(|key| self.find(key));
        if let Some(focus) = focus.filter(|id| !matches!(self.node(*id).tag(), "body" | "iframe" | "frame")) {
            self.update(focus, |data| data.states.focused = true);
        }
    }

    fn mark(&mut self, keys: &[NodeKey], change: impl Fn(&mut Data)) {
        if !keys.is_empty() {
            let keys: foldhash::HashSet<_> = keys.iter().collect();
            for data in self.nodes.iter_mut().filter(|data| keys.contains(&data.key)) {
                data.is_frozen = false;
                change(data);
            }
        }
    }
}
