//! Looks through the whole page, for `find` and `wait`.

use std::collections::{HashMap, HashSet};

use super::flat::{Fit, Flat, Needle};
use super::matching::{by_text, fit_by_caption, is_behind_modal, is_present, of_role};
use crate::{Node, NodeId, Role, Tree};

const MAX_ALERTS: usize = 5;
const MAX_ALERT_CHARS: usize = 300;

/// Every visible element that has `role` and answers to `text` by its name, text, value, placeholder or icon.
///
/// Best first: inside the open modal, whole matches before parts, controls before prose, then in document order.
pub fn find(tree: &Tree, text: Option<&str>, role: Option<Role>) -> Vec<NodeId> {
    let of_role = role.map(|role| of_role(tree, role, true, tree.root()));
    let needle = text.map(Needle::new).filter(|needle| !needle.exact.is_empty());
    let fits: HashMap<NodeId, Fit> = match (needle, of_role) {
        (Some(needle), None) => hits(tree, &needle),
        (Some(needle), Some(wanted)) => gather(tree, hits(tree, &needle), wanted.into_iter().collect()),
        (None, Some(wanted)) => wanted.into_iter().map(|id| (id, Fit::Exact)).collect(),
        (None, None) => tree.ids().filter(|id| tree.node(*id).is_operable()).map(|id| (id, Fit::Exact)).collect(),
    };
    let mut found: Vec<_> = fits.into_iter().filter(|(id, _)| is_present(tree.node(*id))).collect();
    found.sort_by_cached_key(|&(id, fit)| {
        let class = (fit > Fit::Caseless, fit == Fit::Fragment);
        (is_behind_modal(tree, id), class, !tree.node(id).is_operable(), fit, id)
    });
    found.into_iter().map(|(id, _)| id).collect()
}

fn hits(tree: &Tree, needle: &Needle) -> HashMap<NodeId, Fit> {
    let flat = Flat::new(tree, false);
    let mut found = by_text(tree, &flat, needle, tree.root());
    for node in tree.ids().map(|id| tree.node(id)).filter(|node| node.is_element() && is_present(*node)) {
        // A heading is found through its text, at the smallest element, which may be a link.
        let name = Some(node.name()).filter(|_| node.role() != Role::Heading);
        let hints = ["placeholder", "title"].map(|name| node.attribute(name).filter(|_| node.is_operable()));
        let texts = [name, node.value()].into_iter().chain(hints).flatten().filter(|text| !text.is_empty());
        let by_hint = || fit_by_icon(node, needle).or_else(|| fit_by_caption(node, needle));
        found.extend(texts.filter_map(|text| needle.fit(text)).min().or_else(by_hint).map(|fit| (node.id(), fit)));
    }
    let mut fits = HashMap::new();
    found.into_iter().for_each(|(id, fit)| keep_best(&mut fits, id, fit));
    fits
}

fn keep_best(fits: &mut HashMap<NodeId, Fit>, id: NodeId, fit: Fit) {
    fits.entry(id).and_modify(|best| *best = fit.min(*best)).or_insert(fit);
}

/// Credits each hit to the nearest wanted element at or above it, so that a row is found by one of its cells.
fn gather(tree: &Tree, hits: HashMap<NodeId, Fit>, wanted: HashSet<NodeId>) -> HashMap<NodeId, Fit> {
    let mut owners: Vec<Option<NodeId>> = Vec::with_capacity(tree.node_count());
    for id in tree.ids() {
        let inherited = || *owners.get(tree.parent(id)?.index())?;
        owners.push(wanted.get(&id).copied().or_else(inherited));
    }
    let mut fits = HashMap::new();
    for (id, fit) in hits {
        owners[id.index()].into_iter().for_each(|owner| keep_best(&mut fits, owner, fit));
    }
    fits
}

/// Matches `needle` against the icon of a control that has no words, using the icon's name in the markup.
pub(super) fn fit_by_icon(control: Node<'_>, needle: &Needle) -> Option<Fit> {
    let is_wordless = control.is_operable() && !control.name().contains(char::is_alphabetic);
    let parts = std::iter::once(control).chain(control.descendants()).take(if is_wordless { 8 } else { 0 });
    let hints = parts.flat_map(|part| {
        let target = (part.tag() == "use").then(|| part.attribute("href").or(part.attribute("xlink:href"))).flatten();
        let file = part.attribute("src").filter(|src| !src.starts_with("data:")).and_then(|src| src.rsplit('/').next());
        let is_telling = |name: &str| name == "class" || name.starts_with("data-") || matches!(name, "icon" | "title");
        part.attributes().filter(move |(name, _)| is_telling(name)).map(|(_, value)| value).chain(target).chain(file)
    });
    hints.filter_map(|hint| needle.fit(hint)).min().map(|fit| fit.max(Fit::Words))
}

/// Whether the page shows a text, in any case, however its white space and elements split it.
///
/// The text may not start inside a word or end inside a number: "Saved" is not shown by "Unsaved".
pub fn has_text(tree: &Tree, text: &str) -> bool {
    Flat::new(tree, false).holders(&Needle::new(text)).any(|(_, fit)| fit < Fit::Fragment)
}

/// The texts of the first few visible alerts and status messages.
pub fn alerts(tree: &Tree) -> Vec<String> {
    let mut texts = Vec::new();
    let mut last = None;
    for node in tree.ids().map(|id| tree.node(id)).filter(|node| node.is_visible() && is_alert(*node)) {
        if texts.len() < MAX_ALERTS && !last.is_some_and(|last| tree.contains(last, node.id())) {
            let text = tree.visible_text(node.id(), MAX_ALERT_CHARS);
            texts.extend((!text.is_empty() && !texts.contains(&text)).then_some(text));
            last = Some(node.id());
        }
    }
    texts
}

fn is_alert(node: Node<'_>) -> bool {
    let is_notice = |class: &str| matches!(class, "alert" | "error" | "flash" | "toast") || class.ends_with("-error");
    let is_classed = node.attribute("class").is_some_and(|classes| classes.split_whitespace().any(is_notice));
    matches!(node.role(), Role::Alert | Role::AlertDialog | Role::Status)
        || node.says("aria-live", "assertive")
        || (is_classed && node.descendants().nth(20).is_none())
}
