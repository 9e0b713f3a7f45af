//! Walks a tree and decides which nodes get a line.

use super::RenderOptions;
use super::columns::{Spanned, spanned_columns};
use super::element::{self, Extras};
use super::quote::push_text;
use super::run::{Manner, Run};
use super::trail::{Shortcuts, Trail, Waypoint};
use crate::outline::{Line, Outline};
use crate::style::Display;
use crate::text::is_readable;
use crate::{Node, NodeId, Rect, Role, Tree};

/// How far into a table to look for a sign that it holds data.
const TABLE_REACH: usize = 120;

/// How many nodes lie between two waypoints among the children of one element.
const WAYPOINT_SPACING: u32 = 48;
/// A waypoint holds a copy of the open run, so none is set inside a longer one.
const MAX_WAYPOINT_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Context {
    depth: usize,
    manner: Manner,
    in_data_table: bool,
    in_list: bool,
    /// The row's first cell has been passed.
    past_first_cell: bool,
}

/// An element whose content is being walked.
struct Open<'a> {
    node: Node<'a>,
    outer: Context,
    /// Its line, if it has one.
    line: Option<usize>,
    /// Whether the element's line is dropped if it ends up with no text and no nested lines.
    needs_content: bool,
    /// The first of its children that gets a waypoint starts here or later.
    next_waypoint: u32,
}

pub(super) struct Walk<'a> {
    tree: &'a Tree,
    refs: &'a dyn Fn(NodeId) -> Option<u64>,
    scope: NodeId,
    options: &'a RenderOptions,
    lines: Vec<Line>,
    spanned: Spanned,
    /// Where on the screen the text of `run` is, if boxes are wanted.
    run_box: Option<Rect>,
    run: Run,
    context: Context,
    open: Vec<Open<'a>>,
    /// The last line is an element's, and takes the next run of text.
    takes_text: bool,
    /// A list item's number, which waits for the item's first content.
    marker: Option<(Node<'a>, &'a str)>,
    trail: Option<Trail>,
    shortcuts: Option<Shortcuts<'a>>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(
        tree: &'a Tree,
        scope: NodeId,
        options: &'a RenderOptions,
        refs: &'a dyn Fn(NodeId) -> Option<u64>,
        earlier: Option<&'a Outline>,
    ) -> Self {
        let (lines, open, run, context, spanned, run_box) = Default::default();
        Self {
            tree,
            refs,
            scope,
            options,
            spanned,
            run_box,
            lines,
            run,
            context,
            open,
            takes_text: false,
            marker: None,
            trail: (*options == RenderOptions::default())
                .then(|| Trail { edition: tree.edition(), waypoints: Vec::new() }),
            shortcuts: earlier.and_then(|earlier| Shortcuts::new(tree, earlier)),
        }
    }

    pub(super) fn finish(self) -> Outline {
        Outline { lines: self.lines, trail: self.trail }
    }

    /// Sets a waypoint before the node at `at` if one is due. Returns the node to go on with, which is a later sibling
    /// if an earlier walk has the lines up to there.
    fn pass_waypoint(&mut self, at: u32) -> u32 {
        let (Some(trail), Some(open)) = (&mut self.trail, self.open.last_mut()) else { return at };
        let has_shortcut = || self.shortcuts.as_ref().is_some_and(|shortcuts| shortcuts.starts_at(NodeId(at)));
        // A line that takes text is still being written, and the others are state that a waypoint does not hold.
        let is_plain = !self.takes_text && self.marker.is_none() && self.spanned.is_empty();
        if !is_plain || self.run.len() > MAX_WAYPOINT_BYTES || at < open.next_waypoint && !has_shortcut() {
            return at;
        }
        let (parent, lines) = (open.node.id, self.lines.len());
        let mut here = Waypoint { at: NodeId(at), parent, lines, context: self.context, run: self.run.clone() };
        if let Some(later) =
            self.shortcuts.as_ref().and_then(|it| it.take(&here, &mut self.lines, &mut trail.waypoints))
        {
            (self.context, self.run, here) = (later.context, later.run.clone(), later);
        }
        let at = here.at.0;
        open.next_waypoint = at + WAYPOINT_SPACING;
        trail.waypoints.push(here);
        at
    }

    /// Renders `root` and all in it but `skipped`.
    pub(super) fn subtree(&mut self, root: NodeId, skipped: Option<NodeId>) {
        let table = self.tree.closest(root, 3, |node| matches!(node.role(), Role::Table | Role::Grid));
        self.context = Context { in_data_table: table.is_some_and(holds_data), ..Context::default() };
        let (mut at, end) = (root.0, self.tree.node(root).data.end);
        loop {
            while let Some(done) = self.open.pop_if(|open| open.node.data.end <= at) {
                self.leave(done);
            }
            if at >= end {
                return self.flush();
            }
            at = self.pass_waypoint(at);
            let node = self.tree.node(NodeId(at));
            let descends = if node.is_text() {
                self.text(node);
                false
            } else {
                Some(node.id) != skipped && self.enter(node)
            };
            at = if descends { at + 1 } else { node.data.end };
        }
    }

    fn is_lent(&self, node: Node<'_>) -> bool {
        node.data.lent_to.is_some_and(|owner| owner != node.id && self.tree.contains(self.scope, owner))
    }

    fn text(&mut self, node: Node<'a>) {
        let text = node.text();
        let keeps_spaces = node.keeps_white_space();
        if !is_readable(text) {
            if !(keeps_spaces || self.context.manner.is_code) || node.data.layout.is_none() {
                return if text.contains(char::is_whitespace) {
                    self.run.space()
                };
            }
        } else if !node.is_visible() || self.is_lent(node) {
            return self.run.space();
        }
        let manner = Manner { keeps_spaces, ..self.context.manner };
        if !manner.in_row && self.run.ends_before(node) {
            self.flush();
        }
        if is_readable(text) {
            self.write_marker();
            self.extend_box(node);
        }
        if self.options.boxes && node.data.on_canvas && node.is_generated() {
            self.run.push(node, text.trim_end_matches([' ', '|', '\n']), manner);
            return self.flush();
        }
        if !keeps_spaces {
            return self.run.push(node, text, manner);
        }
        for (index, piece) in text.split('\n').enumerate() {
            if index > 0 {
                self.line_break();
            }
            self.run.push(node, piece, manner);
        }
    }

    fn extend_box(&mut self, node: Node<'_>) {
        if self.options.boxes {
            self.run_box = self.run_box.into_iter().chain(self.tree.viewport_bounds(node.id)).reduce(Rect::union);
        }
    }

    /// Passes the columns that other cells fill before this cell, or at the end of this row.
    fn pass_spanned_columns(&mut self, node: Node<'_>) {
        for text in self.spanned.remove(&node.id).into_iter().flatten() {
            self.start_cell();
            self.run.push(node, &text, Manner { in_row: true, ..Manner::default() });
        }
    }

    fn start_cell(&mut self) {
        if std::mem::replace(&mut self.context.past_first_cell, true) {
            self.run.cell_border(self.context.manner.in_row);
        }
    }

    fn write_marker(&mut self) {
        if let Some((item, marker)) = self.marker.take() {
            self.run.push(item, marker, Manner::default());
            self.run.space();
        }
    }

    fn line_break(&mut self) {
        if self.context.manner.in_row { self.run.space() } else { self.flush() }
    }

    fn flush(&mut self) {
        let area = self.run_box.take();
        let Some((run, key)) = self.run.take() else { return };
        if let Some(line) = self.lines.last_mut().filter(|_| std::mem::take(&mut self.takes_text)) {
            let mut text = String::with_capacity(line.text.len() + run.len() + 2);
            text.extend([line.text(), ": "]);
            push_text(&mut text, &run);
            line.text = text.into();
            return;
        }
        let mut text = String::with_capacity(run.len());
        push_text(&mut text, &run);
        element::push_box(&mut text, area);
        self.lines.push(Line {
            text: text.into(),
            depth: self.context.depth,
            key,
            role: Role::Text,
            ..Line::default()
        });
    }

    /// Returns whether to walk the element's content.
    fn enter(&mut self, node: Node<'a>) -> bool {
        if node.tag() == "br" && node.data.rendered {
            self.line_break();
            return false;
        }
        let is_cell = self.is_cell(node);
        if is_cell && node.data.rendered {
            self.pass_spanned_columns(node);
            self.start_cell();
        }
        if !(node.is_visible() || node.is_operable() || node.data.holds_controls) {
            if node.separates_words() {
                self.run.space();
            }
            return false;
        }
        if !is_cell {
            self.edge(node);
        }
        let mut open = Open {
            node,
            outer: self.context,
            line: None,
            needs_content: false,
            next_waypoint: if node.data.end - node.id.0 > WAYPOINT_SPACING { 0 } else { u32::MAX },
        };
        let role = node.role();
        if matches!(role, Role::Table | Role::Grid | Role::TreeGrid) {
            self.flush();
            (self.context.in_data_table, self.context.manner.in_row) = (holds_data(node), false);
            self.spanned.extend(self.context.in_data_table.then(|| spanned_columns(node)).into_iter().flatten());
        }
        if let Some(listing) = self.listing(node) {
            self.write_line(node, listing);
            (open.line, open.needs_content) = (Some(self.lines.len() - 1), listing == Listing::Container);
            self.context.depth += 1;
            self.context.in_list = false;
        } else if role == Role::List && self.context.in_list {
            self.flush();
            self.takes_text = false;
            self.context.depth += 1;
        }
        self.adopt_manner(node);
        self.open.push(open);
        if node.data.means_its_label && self.lines.last().is_none_or(|line| line.key != node.key()) {
            self.write_label(node);
            return false;
        }
        self.has_walkable_content(node)
    }

    fn write_label(&mut self, node: Node<'_>) {
        if !self.context.manner.in_row && self.run.ends_before(node) {
            self.flush();
        }
        self.extend_box(node);
        self.run.space();
        self.run.push(node, node.name(), self.context.manner);
        self.run.space();
    }

    fn is_cell(&self, node: Node<'_>) -> bool {
        node.role().is_cell() || node.style().display == Display::Cell && !self.context.manner.in_row
    }

    fn adopt_manner(&mut self, node: Node<'a>) {
        let context = &mut self.context;
        match node.role() {
            Role::List => context.in_list = true,
            Role::Row => (context.manner.in_row, context.past_first_cell) = (context.in_data_table, false),
            Role::Code => context.manner.is_code = true,
            Role::Deletion => context.manner.struck = true,
            Role::Superscript => context.manner.raised = true,
            Role::Document => *context = Context { depth: context.depth, ..Context::default() },
            _ if node.style().display == Display::Row => context.past_first_cell = false,
            _ => {}
        }
        // Bullets are left out, but list numbers are kept, because other text may refer to them.
        let marker = self.tree.strings.get(node.data.text);
        if marker.chars().any(char::is_alphanumeric) && node.data.visible {
            self.marker = Some((node, marker));
        }
    }

    fn edge(&mut self, node: Node<'_>) {
        if node.role() == Role::Row || node.style().display == Display::Row {
            self.line_break();
        } else if node.is_block() {
            self.run.block_edge();
        } else if node.separates_words() {
            self.run.space();
        }
    }

    fn write_line(&mut self, node: Node<'a>, listing: Listing) {
        if self.marker.is_some() && !self.context.manner.in_row {
            self.flush();
            self.write_marker();
        }
        self.flush();
        let reference = if node.is_operable() { (self.refs)(node.id) } else { None };
        let nameless = listing == Listing::Container && repeats_heading(node);
        let mut line =
            element::line(node, Extras { reference, url: self.options.urls, has_box: self.options.boxes, nameless });
        line.depth = self.context.depth;
        let role = line.role;
        let is_frame = matches!(node.tag(), "iframe" | "frame");
        if is_frame && node.children().next().is_none_or(|document| !document.is_document()) {
            line.append(" (not loaded)");
        }
        let is_large = role.is_landmark() || role.is_dialog() || node.states().scrollable || line.modal;
        self.takes_text =
            !is_large && !matches!(role, Role::Iframe | Role::Table | Role::Grid | Role::TreeGrid | Role::Canvas);
        self.lines.push(line);
        if node.tag() == "select" && !node.data.holds_controls {
            let options = element::options(node, node.id == self.scope)
                .map(|line| Line { depth: self.context.depth + 1, ..line });
            self.lines.extend(options);
            self.takes_text = false;
        }
    }

    /// A field's content is its value, which its line already shows.
    fn has_walkable_content(&self, node: Node<'_>) -> bool {
        node.data.holds_controls || !(node.tag() == "select" || node.states().editable && node.is_operable())
    }

    fn leave(&mut self, done: Open<'a>) {
        let node = done.node;
        if node.role() == Role::Row {
            self.pass_spanned_columns(node);
        }
        if self.context.depth != done.outer.depth || node.role() == Role::Row && !done.outer.manner.in_row {
            self.flush();
        }
        if let Some(index) = done.line {
            self.takes_text = false;
            self.close_line(index, done.needs_content);
        }
        if self.marker.is_some_and(|(item, _)| item.id == node.id) {
            self.marker = None;
        }
        let is_row = node.role() == Role::Row || node.style().display == Display::Row;
        let past_first_cell =
            if is_row || self.is_cell(node) { done.outer.past_first_cell } else { self.context.past_first_cell };
        self.context = Context { past_first_cell, ..done.outer };
        if !self.is_cell(node) {
            self.edge(node);
        }
    }

    fn close_line(&mut self, index: usize, needs_content: bool) {
        let is_last = index + 1 == self.lines.len();
        let Some(line) = self.lines.last_mut().filter(|_| is_last && needs_content) else { return };
        if line.text.len() == line.details.end {
            self.lines.pop();
        } else if let Some(cells) = line.text.strip_prefix("row: ") {
            // A table row is written as its cells alone, without the role in front.
            *line = Line { text: cells.into(), depth: line.depth, key: line.key, role: Role::Text, ..Line::default() };
        }
    }

    fn listing(&self, node: Node<'_>) -> Option<Listing> {
        use Role::*;
        let named = !node.name().is_empty();
        if node.is_operable() || self.tree.modal() == Some(node.id) {
            return Some(Listing::Itself);
        }
        let (itself, container) = match node.role() {
            Heading => (named && node.is_visible(), true),
            Img => (named && node.is_visible() && !self.is_lent(node) && !is_captioned(node), false),
            Iframe | ProgressBar | Meter | Video => (node.is_visible(), false),
            Canvas => (node.data.visible && node.bounds().is_some_and(|bounds| bounds.area() >= 10_000.0), false),
            Group | RadioGroup => (named && node.is_visible() && !repeats_heading(node), node.role() == RadioGroup),
            Table | Grid | TreeGrid => {
                (named && node.is_visible() && !repeats_heading(node), self.context.in_data_table)
            }
            Row => (false, self.context.in_data_table),
            role if role.is_cell() => (node.states().sort.is_some() || node.states().selected, false),
            Form | List | Figure | Application | Timer => (false, named && !repeats_heading(node)),
            Alert | AlertDialog | Article | Dialog | Feed | Log | Menu | Menubar | Status | TabList | Toolbar
            | Tooltip | Tree => (false, true),
            role => (false, role.is_landmark()),
        };
        if itself { Some(Listing::Itself) } else { container.then_some(Listing::Container) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Listing {
    Itself,
    /// The element gets a line only in order to group its content.
    Container,
}

/// Whether the element's name repeats its first heading. Dialogs are exempt, so that selectors can still use their
/// name.
fn repeats_heading(node: Node<'_>) -> bool {
    let is_heading =
        |inner: Node<'_>| inner.role() == Role::Heading && inner.is_visible() && inner.name() == node.name();
    !node.role().is_dialog() && node.has("aria-labelledby") && node.descendants().take(24).any(is_heading)
}

/// Whether an image's name only repeats the text or the image after it, as an avatar's does.
fn is_captioned(image: Node<'_>) -> bool {
    let after = (image.data.end..).take(8).map(|at| image.tree.node(NodeId(at)));
    let mut content = after.filter(|node| node.is_visible() && (is_readable(node.text()) || node.role() == Role::Img));
    content.next().is_some_and(|next| next.text().trim() == image.name() || next.name() == image.name())
}

/// Whether a table's columns mean something, as opposed to laying a page out.
fn holds_data(table: Node<'_>) -> bool {
    if table.has("role") || !table.name().is_empty() {
        return true;
    }
    let mut own = table.descendants().take(TABLE_REACH).take_while(|node| node.tag() != "table");
    own.any(|node| matches!(node.tag(), "th" | "thead" | "caption"))
}
