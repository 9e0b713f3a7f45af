//! Matches the role and text steps of a selector.

use std::cell::LazyCell;

use super::Step;
use super::flat::{Fit, Flat, Needle};
use super::search::fit_by_icon;
use crate::render::hints::loose_label;
use crate::{Node, NodeId, Role, Tree};

/// How far above a text its control is looked for.
const LIFT_REACH: usize = 12;
/// A clickable element with more text than this is a region, not a control with a label.
const MAX_LABEL_BYTES: usize = 300;
/// How much of an unnamed element's text stands in for its name.
const MAX_CONTENT_BYTES: usize = 1000;

/// The elements, in document order, that best answer to a role or text step. Other steps match nothing here.
///
/// Only the best tier is returned: visible before hidden, then inside the open modal before behind it, then exact
/// before case-insensitive before part of a longer text. A part never starts inside a word or ends inside a number, so
/// `"Follow"` does not match "Unfollow", nor `"Row 1"` "Row 12".
///
/// Text matches the smallest element that holds it, or the control that this element labels.
pub fn matches(tree: &Tree, step: &Step, within: Option<NodeId>) -> Vec<NodeId> {
    matches_in(tree, step, &[within.unwrap_or(tree.root())])
}

/// As [`matches()`], with the best tier taken over several scopes together.
pub fn matches_in(tree: &Tree, step: &Step, scopes: &[NodeId]) -> Vec<NodeId> {
    let in_scopes =
        |search: &dyn Fn(NodeId) -> Vec<(NodeId, Fit)>| best(tree, scopes.iter().copied().flat_map(search).collect());
    match step {
        Step::Role { role, name } => in_scopes(&|scope| by_role(tree, *role, name.as_deref(), scope)),
        Step::Text(text) => {
            let needle = Needle::new(text);
            let search = |with_hidden| {
                let flat = Flat::new(tree, with_hidden);
                let found = in_scopes(&|scope| by_text(tree, &flat, &needle, scope));
                let Some(start) = needle.before_cut().filter(|_| found.is_empty()) else { return found };
                in_scopes(&|scope| by_text(tree, &flat, &start, scope).iter().map(|at| (at.0, Fit::Prefix)).collect())
            };
            Some(search(false)).filter(|found| !found.is_empty()).unwrap_or_else(|| search(true))
        }
        Step::Ref(_) | Step::Css(_) | Step::XPath(_) => Vec::new(),
    }
}

/// Keeps the elements that a person can see or operate, unless there are none.
pub fn prefer(tree: &Tree, mut found: Vec<NodeId>) -> Vec<NodeId> {
    if found.iter().any(|id| is_present(tree.node(*id))) {
        found.retain(|id| is_present(tree.node(*id)));
    }
    found
}

/// Whether a person can see or operate the node. A hidden checkbox that is operated through its label counts.
pub(super) fn is_present(node: Node<'_>) -> bool {
    node.is_visible() || node.is_operable()
}

pub(super) fn is_behind_modal(tree: &Tree, id: NodeId) -> bool {
    let is_its_frame = |modal| tree.node(id).role().is_dialog() && tree.contains(id, modal);
    tree.modal().is_some_and(|modal| !tree.contains(modal, id) && !is_its_frame(modal))
}

fn is_inert(tree: &Tree, id: NodeId) -> bool {
    std::iter::once(id).chain(tree.ancestors(id)).any(|at| tree.node(at).has("inert"))
}

fn best(tree: &Tree, mut found: Vec<(NodeId, Fit)>) -> Vec<NodeId> {
    found.retain(|(_, fit)| *fit < Fit::Fragment);
    let tier = |&(id, fit): &(NodeId, Fit)| {
        let node = tree.node(id);
        (!is_present(node), is_behind_modal(tree, id), fit, is_inert(tree, id), node.tag() == "option")
    };
    let top = found.iter().map(tier).min();
    let mut ids: Vec<_> = found.iter().filter(|found| Some(tier(found)) == top).map(|(id, _)| *id).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

/// The elements of a role, `dialog` standing for every kind of dialog and for a modal without a role.
pub(super) fn of_role(tree: &Tree, role: Role, or_tag: bool, scope: NodeId) -> Vec<NodeId> {
    let answers = |node: Node<'_>| {
        let has_role = node.role() == role || (role == Role::Dialog && node.role().is_dialog());
        node.is_element() && (has_role || (or_tag && node.tag() == role.as_str()))
    };
    let mut found: Vec<_> = tree.descendants(scope).filter(|id| answers(tree.node(*id))).collect();
    if let Some(modal) = tree.modal().filter(|modal| role == Role::Dialog && tree.contains(scope, *modal)) {
        let is_same =
            |id: &NodeId| tree.contains(*id, modal) || (tree.contains(modal, *id) && is_present(tree.node(*id)));
        if modal != scope && !found.iter().any(is_same) {
            found.push(modal);
        }
    }
    found
}

fn by_role(tree: &Tree, role: Role, name: Option<&str>, scope: NodeId) -> Vec<(NodeId, Fit)> {
    let candidates = of_role(tree, role, name.is_none(), scope).into_iter();
    let Some(needle) = name.map(Needle::new) else { return candidates.map(|id| (id, Fit::Exact)).collect() };
    let start = needle.before_cut();
    let fit_of = |text: &str| {
        let as_cut = start.as_ref().filter(|start| super::flat::fold(text).starts_with(&start.folded));
        needle.fit(text).into_iter().chain(as_cut.map(|_| Fit::Run)).min()
    };
    let (seen, all) = (LazyCell::new(|| Flat::new(tree, false)), LazyCell::new(|| Flat::new(tree, true)));
    let fit = |id: NodeId| {
        let node = tree.node(id);
        if !node.name().is_empty() || needle.exact.is_empty() {
            return fit_of(node.name());
        }
        // Rows, cells, alerts and the like have no name, and a snapshot shows their text in its place.
        let content = if node.is_visible() { seen.text_of(id) } else { all.text_of(id) };
        let content = &content[..content.floor_char_boundary(MAX_CONTENT_BYTES)];
        // Text typed into a field is not its name, but a custom dropdown may be known only by the text that it shows.
        let is_dropdown = role == Role::Combobox && node.tag() != "select" && !node.states().editable;
        let by_content = fit_of(content).filter(|_| !role.is_field() || is_dropdown);
        by_content.or_else(|| fit_by_icon(node, &needle)).map(|fit| fit.max(Fit::Caseless))
    };
    let fits = |id: NodeId| fit(id).into_iter().chain(fit_by_caption(tree.node(id), &needle));
    candidates.filter_map(|id| Some((id, fits(id).min()?))).collect()
}

/// Matches `needle` against a field's caption: its name, or an unassociated label just before it. A trailing colon and
/// the star of a required field are ignored.
pub(super) fn fit_by_caption(field: Node<'_>, needle: &Needle) -> Option<Fit> {
    if !field.role().is_field() || needle.exact.is_empty() {
        return None;
    }
    fn bare(caption: &str) -> &str {
        caption.trim_matches(|c: char| c.is_whitespace() || matches!(c, '*' | ':' | '＊' | '：'))
    }
    let is_asked_for = |caption: &str| bare(&super::flat::fold(caption)) == bare(&needle.folded);
    if !field.name().is_empty() && is_asked_for(field.name()) {
        return Some(Fit::Caseless);
    }
    let has_no_label = field.name().is_empty() || field.filled("placeholder") == Some(field.name());
    (has_no_label && is_asked_for(&loose_label(field)?)).then_some(Fit::Run)
}

/// Each occurrence of a text inside `scope`, as the element that stands for it.
pub(super) fn by_text(tree: &Tree, flat: &Flat<'_>, needle: &Needle, scope: NodeId) -> Vec<(NodeId, Fit)> {
    let judge = |(holder, fit): (NodeId, Fit)| {
        let (label, target) =
            lift(tree, flat, holder).filter(|(_, to)| tree.contains(scope, *to)).unwrap_or((holder, holder));
        if flat.text_of(label) != needle.folded || (fit == Fit::Fragment && !tree.node(target).is_operable()) {
            return (target, fit);
        }
        let node = tree.node(label);
        let is_exact = super::flat::own_text(node) == needle.exact
            || tree.visible_text(label, needle.exact.len() + 1) == needle.exact;
        (target, if is_exact { Fit::Exact } else { Fit::Caseless })
    };
    flat.holders(needle).filter(|(holder, _)| tree.contains(scope, *holder)).map(judge).collect()
}

/// The label that a text is part of, and the control that it labels. For a button, both are the button.
fn lift(tree: &Tree, flat: &Flat<'_>, holder: NodeId) -> Option<(NodeId, NodeId)> {
    for id in std::iter::once(holder).chain(tree.ancestors(holder)).take(LIFT_REACH) {
        let node = tree.node(id);
        if !node.is_element() || node.tag() == "option" {
            return None;
        }
        if let Some(control) = tree.control_of(id).filter(|control| is_present(tree.node(*control))) {
            return Some((id, control));
        }
        if node.is_operable() || node.role().is_control() {
            let is_region = node.data.holds_controls
                || !node.role().is_control()
                || node.states().editable
                || (node.role() == Role::Clickable && flat.text_of(id).len() > MAX_LABEL_BYTES);
            return (!is_region || flat.text_of(id) == flat.text_of(holder)).then_some((id, id));
        }
    }
    None
}
