//! The text alternative of a subtree: the recursive part of accname, as a loop.

use super::{MAX_NAME_CHARS, MAX_NODES, native_text, takes_only_seen_text};
use crate::analysis::ids::Ids;
use crate::text::{Collapser, is_readable};
use crate::{Node, NodeId, Role};

/// A label further than this many nodes from the element that it names is also shown as text of its own.
const NEAR: u32 = 24;

/// Reads the sources of one element's name.
pub(super) struct Reader<'a, 'b> {
    named: Node<'a>,
    ids: &'b Ids,
    /// The text nodes and images that the name holds in full.
    used: &'b mut Vec<NodeId>,
    text: Collapser,
    budget: usize,
    met_secret: bool,
}

#[derive(Clone, Copy)]
struct Mode {
    /// The subtree is hidden as a whole, so what is hidden in it counts.
    with_hidden: bool,
    /// Reached through `aria-labelledby`, which is followed only once.
    referenced: bool,
    lends: bool,
}

/// An element whose content is being read.
struct Open<'a> {
    node: Node<'a>,
    written_before: usize,
}

impl<'a, 'b> Reader<'a, 'b> {
    pub(super) fn new(named: Node<'a>, ids: &'b Ids, used: &'b mut Vec<NodeId>) -> Self {
        Self { named, ids, used, text: Collapser::with_limit(MAX_NAME_CHARS), budget: MAX_NODES, met_secret: false }
    }

    pub(super) fn met_secret(&self) -> bool {
        self.met_secret
    }

    pub(super) fn labelled_by(&mut self) -> Option<String> {
        self.follow_references(self.named, true);
        self.take()
    }

    pub(super) fn labels(&mut self) -> Option<String> {
        let tree = self.named.tree;
        for label in tree.labels.get(&self.named.id)?.iter().map(|id| tree.node(*id)) {
            self.text.space();
            self.read(label, true, Mode { with_hidden: false, referenced: false, lends: true });
        }
        self.take()
    }

    /// A fieldset's legend or a table's caption.
    pub(super) fn caption(&mut self) -> Option<String> {
        let tag = match self.named.tag() {
            "fieldset" => "legend",
            "table" => "caption",
            _ => return None,
        };
        let caption = self.named.children().find(|child| child.tag() == tag)?;
        let lends = !caption.data.holds_controls;
        self.read(caption, true, Mode { with_hidden: is_hidden(caption), referenced: false, lends });
        self.take()
    }

    pub(super) fn own_content(&mut self) -> Option<String> {
        let with_hidden = is_undisplayed(self.named);
        self.read(self.named, false, Mode { with_hidden, referenced: false, lends: true });
        self.take()
    }

    /// The first run of visible text that is not inside or interrupted by another control, in whole text nodes.
    pub(super) fn leading_text(&mut self, max_chars: usize) -> Option<String> {
        let tree = self.named.tree;
        let (mut at, mut length) = (self.named.id.0 + 1, 0);
        let mut block_ends: Vec<u32> = Vec::new();
        while at < self.named.data.end && self.spend() {
            while block_ends.pop_if(|end| *end <= at).is_some() {
                self.text.space();
            }
            let node = tree.node(NodeId(at));
            let stands_alone = node.is_operable() || node.role() == Role::Heading || tree.control_of(node.id).is_some();
            let words = if node.role() == Role::Img { native_text(node).unwrap_or("") } else { node.text() };
            if node.is_visible() && !stands_alone {
                length += words.trim().chars().take(max_chars + 1).count();
            }
            if length > max_chars || stands_alone && length > 0 {
                break;
            }
            if node.separates_words() || node.role() == Role::Img {
                self.text.space();
                block_ends.push(node.data.end);
            }
            if node.is_visible() && !stands_alone && !words.is_empty() {
                self.write(node, words, true);
            } else if node.text().starts_with(char::is_whitespace) {
                self.text.space();
            }
            at = if stands_alone || !node.is_visible() { node.data.end } else { at + 1 };
        }
        self.take()
    }

    fn take(&mut self) -> Option<String> {
        let text = std::mem::replace(&mut self.text, Collapser::with_limit(MAX_NAME_CHARS)).finish();
        (!text.is_empty()).then_some(text)
    }

    fn spend(&mut self) -> bool {
        self.budget = self.budget.saturating_sub(1);
        self.budget > 0 && !self.text.is_full()
    }

    fn write(&mut self, source: Node<'_>, words: &str, lends: bool) {
        self.text.push(words);
        if lends && !self.text.is_full() {
            self.used.push(source.id);
        }
    }

    /// Returns whether the references gave any text.
    fn follow_references(&mut self, from: Node<'a>, may_lend: bool) -> bool {
        let Some(references) = from.attribute("aria-labelledby") else { return false };
        let before = self.text.len();
        for target in references.split_ascii_whitespace().filter_map(|id| self.ids.resolve(from, id)) {
            let lends = may_lend && target.id.0.abs_diff(from.id.0) <= NEAR && !target.role().is_cell();
            self.text.space();
            self.read(target, true, Mode { with_hidden: is_hidden(target), referenced: true, lends });
            self.text.space();
        }
        self.text.len() > before
    }

    /// Appends the text of `root`'s content or, `with_root`, whatever `root` offers in place of it.
    fn read(&mut self, root: Node<'a>, with_root: bool, mode: Mode) {
        let mut open: Vec<Open<'a>> = Vec::new();
        let mut at = root.id.0 + u32::from(!with_root);
        loop {
            while let Some(done) = open.pop_if(|open| open.node.data.end <= at) {
                self.leave(&done, mode);
            }
            if at >= root.data.end || !self.spend() {
                return;
            }
            let node = root.tree.node(NodeId(at));
            if node.is_text() {
                self.read_text(node, mode);
            } else if self.enter(node, node.id == root.id, mode) {
                open.push(Open { node, written_before: self.text.len() });
                at += 1;
                continue;
            }
            at = node.data.end;
        }
    }

    fn read_text(&mut self, node: Node<'_>, mode: Mode) {
        let must_be_seen = takes_only_seen_text(self.named);
        // Whether folded content still has its `::before` and `::after` depends on what the browser last laid out.
        let takes_hidden = mode.with_hidden && (node.data.rendered || !node.is_generated());
        let counts = if must_be_seen { node.is_visible() } else { takes_hidden || !is_undisplayed(node) };
        if counts {
            let alternative = node.data.alternative.map(|text| format!(" {} ", node.tree.strings.get(text)));
            self.write(node, alternative.as_deref().unwrap_or(node.text()), mode.lends);
        } else if !is_readable(node.text()) && node.text().contains(char::is_whitespace) {
            self.text.space();
        }
    }

    /// Writes what stands in for the element's content, or returns true to have that content read.
    fn enter(&mut self, node: Node<'a>, is_root: bool, mode: Mode) -> bool {
        let is_named = node.id == self.named.id;
        self.met_secret |= node.is_password() && !is_named;
        let skipped = matches!(node.tag(), "script" | "style" | "noscript" | "template" | "title" | "desc")
            || node.is_document()
            || is_named && !mode.referenced
            || !mode.with_hidden && (!node.data.rendered || node.says("aria-hidden", "true") && !is_root);
        if skipped {
            return false;
        }
        if separates(node) {
            self.text.space();
        }
        if !mode.with_hidden && node.style().hidden {
            return true;
        }
        if !mode.referenced && self.follow_references(node, false) {
            return false;
        }
        let value = node.value().filter(|value| !value.is_empty() && !is_named && node.role() != Role::Button);
        let stand_in = value.or_else(|| node.filled("aria-label")).or_else(|| native_text(node));
        // A drawn dropdown in a label gives the value that it shows, and not its own label.
        let shows_value = node.role() == Role::Combobox && !is_named && !matches!(node.tag(), "input" | "select");
        if let Some(words) = stand_in.filter(|_| !shows_value) {
            self.text.space();
            self.write(node, words, mode.lends && node.role() == Role::Img);
            self.text.space();
            return false;
        }
        if matches!(node.tag(), "input" | "select" | "textarea") {
            let hint = node.filled("title").or_else(|| node.filled("placeholder")).filter(|_| !is_named);
            self.text.push(hint.unwrap_or(""));
            self.text.space();
            return false;
        }
        is_root || mode.referenced || shows_value || gives_content(node.role())
    }

    fn leave(&mut self, done: &Open<'_>, mode: Mode) {
        let node = done.node;
        let may_use_title = node.role() != Role::Generic || mode.referenced;
        if let Some(title) = node.filled("title").filter(|_| may_use_title && self.text.len() == done.written_before) {
            self.text.space();
            self.write(node, title, mode.lends && node.role() == Role::Img);
            self.text.space();
        }
        if separates(node) {
            self.text.space();
        }
    }
}

/// Without a box there is no `display` to go by, and the tag is the best guide.
fn separates(node: Node<'_>) -> bool {
    node.separates_words() || !node.data.rendered && matches!(node.tag(), "div" | "p" | "li" | "td" | "th")
}

fn is_undisplayed(node: Node<'_>) -> bool {
    !node.data.rendered || node.style().hidden
}

fn is_hidden(node: Node<'_>) -> bool {
    is_undisplayed(node) || node.says("aria-hidden", "true")
}

/// Large structures and widgets with items of their own add nothing to the name of what holds them.
fn gives_content(role: Role) -> bool {
    use Role::*;
    !matches!(
        role,
        Alert
            | AlertDialog
            | Application
            | Article
            | Audio
            | Banner
            | Blockquote
            | Combobox
            | Complementary
            | ContentInfo
            | Dialog
            | Feed
            | Figure
            | Form
            | Grid
            | Group
            | Iframe
            | Listbox
            | Log
            | Main
            | Marquee
            | Menu
            | Menubar
            | Navigation
            | Note
            | RadioGroup
            | Search
            | Status
            | TabList
            | TabPanel
            | Timer
            | Toolbar
            | Tree
            | TreeGrid
            | Video
    )
}
