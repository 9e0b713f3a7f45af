//! A tree as text: one node a line, nested by indentation.

mod columns;
mod element;
pub(crate) mod hints;
mod imitation;
pub mod quote;
mod run;
mod trail;
mod walk;

pub use hints::icon_name;
pub(crate) use trail::Trail;

use std::fmt::Write;

use self::element::Extras;
use self::walk::Walk;
use crate::outline::Line;
use crate::text::shorten;
use crate::{NodeId, Outline, Role, Tree};

const MAX_DESCRIBED_CHARS: usize = 60;
const MAX_DESCRIPTION_CHARS: usize = 300;

/// What to render.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderOptions {
    /// Only this node and what is inside it.
    pub scope: Option<NodeId>,
    /// Only controls, headings and alerts, and what they are nested in.
    pub interactive: bool,
    /// Only this many levels, at least one. A line says how many lines are folded into it.
    pub depth: Option<usize>,
    /// Show the absolute URL of each link and frame.
    pub urls: bool,
    /// Show where each line is, as `box=x,y,width,height` from the top left corner of the viewport.
    pub boxes: bool,
}

/// Renders what a person sees and can operate, the open modal first.
///
/// `refs` gives the number of an element's ref. It is asked once for each operable element in scope, in the order of
/// their lines.
pub fn render(tree: &Tree, options: &RenderOptions, refs: &dyn Fn(NodeId) -> Option<u64>) -> Outline {
    render_with(tree, options, refs, None)
}

/// Like [`render`] with the default options, for a tree that was [updated](Tree::updated) from the one that gave `earlier`.
///
/// The lines of [carried](Tree::carried_from) nodes are copied, so those nodes must have kept their refs.
pub fn render_again(tree: &Tree, earlier: &Outline, refs: &dyn Fn(NodeId) -> Option<u64>) -> Outline {
    render_with(tree, &RenderOptions::default(), refs, Some(earlier))
}

fn render_with(
    tree: &Tree,
    options: &RenderOptions,
    refs: &dyn Fn(NodeId) -> Option<u64>,
    earlier: Option<&Outline>,
) -> Outline {
    let scope = options.scope.unwrap_or(tree.root());
    let modal = tree.modal().filter(|modal| *modal != scope && tree.contains(scope, *modal));
    let mut walk = Walk::new(tree, scope, options, refs, earlier);
    if let Some(modal) = modal {
        walk.subtree(modal, None);
    }
    walk.subtree(scope, modal);
    let mut outline = walk.finish();
    if options.interactive {
        keep_interactive(&mut outline);
    }
    if let Some(depth) = options.depth {
        fold_below(&mut outline, depth.max(1));
    }
    // A tab keeps its last few outlines.
    outline.lines.shrink_to_fit();
    outline
}

/// One element's line, for a message. An element with no role of its own shows its tag and some of its text.
pub fn describe(tree: &Tree, id: NodeId, reference: Option<u64>) -> String {
    let node = tree.node(id);
    let has_line = element::has_word(node.role()) || tree.modal() == Some(id);
    let line = has_line.then(|| element::line(node, Extras { reference, ..Extras::default() }));
    let mut text = String::new();
    if let Some(line) = &line {
        text.push_str(if line.named && node.name().chars().count() > MAX_DESCRIBED_CHARS * 2 {
            ""
        } else {
            line.label()
        });
        if text.is_empty() {
            let _ = write!(text, "{} ", line.role);
            quote::push_quoted(&mut text, &shorten(node.name(), MAX_DESCRIBED_CHARS * 2));
        }
        text.push_str(&shorten(line.text.get(line.label_end..).unwrap_or_default(), MAX_DESCRIPTION_CHARS));
    } else {
        let plain =
            |word: &str| word.chars().filter(|c| c.is_alphanumeric() || matches!(c, '-' | '_')).take(40).collect();
        text = if node.is_element() { plain(node.tag()) } else { node.role().to_string() };
        let class = || Some(('.', node.filled("class")?.split_ascii_whitespace().next()?));
        if let Some((sign, word)) = node.filled("id").map(|id| ('#', id)).or_else(class) {
            text.push(sign);
            text.push_str(&plain(word));
        }
        if !node.name().is_empty() {
            text.push(' ');
            quote::push_quoted(&mut text, &shorten(node.name(), MAX_DESCRIBED_CHARS));
        }
        if let Some(reference) = reference {
            let _ = write!(text, " @e{reference}");
        }
    }
    let shown = if node.name().is_empty() && !node.role().is_field() {
        tree.visible_text(id, MAX_DESCRIBED_CHARS + 2)
    } else {
        String::new()
    };
    if !shown.is_empty() {
        text.push_str(": ");
        quote::push_text(&mut text, &shorten(&shown, MAX_DESCRIBED_CHARS));
    }
    text
}

fn keep_interactive(outline: &mut Outline) {
    let parents = outline.parents();
    let wanted = |line: &Line| line.operable || line.modal || matches!(line.role, Role::Heading | Role::Alert);
    let mut kept: Vec<bool> = outline.lines.iter().map(wanted).collect();
    for (index, parent) in parents.iter().enumerate().rev() {
        // Keep the parent even if it is a text line, or a nested list would seem to belong to the line before.
        if let Some(parent) = *parent {
            kept[parent] |= kept[index];
        }
    }
    let mut kept = kept.into_iter();
    outline.lines.retain(|_| kept.next().unwrap_or(false));
}

fn fold_below(outline: &mut Outline, levels: usize) {
    let mut kept: Vec<(Line, usize)> = Vec::new();
    for line in std::mem::take(&mut outline.lines) {
        match kept.last_mut() {
            Some((_, folded)) if line.depth >= levels => *folded += 1,
            _ => kept.push((line, 0)),
        }
    }
    for (mut line, folded) in kept {
        if folded > 0 {
            line.append(&format!(" … {} inside", crate::text::count(folded, "line")));
        }
        outline.lines.push(line);
    }
}
