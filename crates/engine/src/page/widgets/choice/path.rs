//! Walks down a menu, a cascade or a tree along a path of labels.

use tabwire_snapshot::{NodeId, Role};

use super::{
    Chooser,
    list::{describe, expander, has_trailing_icon, is_branch, is_in_tree, own_texts},
};
use crate::{
    page::{
        capture::{Element, PageCapture},
        widgets::{
            moves::{self, Capture},
            options::{option_not_found, position_of},
        },
    },
    types::Result,
};

/// Whether one of two items of a tree is inside the other. Many trees are flat lists, and nest only by indenting.
pub(super) fn are_kin(capture: &PageCapture, options: &[NodeId], one: usize, other: usize) -> bool {
    let tree = &capture.tree;
    let indent = |id: &NodeId| Some(tree.node(own_texts(tree, *id).next()?).bounds()?.x);
    let Some([parent, below @ ..]) = options.get(one.min(other)..=one.max(other)) else { return false };
    let is_deeper = |id: &NodeId| indent(id).zip(indent(parent)).is_some_and(|(own, outer)| own > outer + 4.0);
    is_in_tree(tree, *parent) && !below.is_empty() && below.iter().all(is_deeper)
}

impl Chooser<'_, '_> {
    /// Whether the values are steps of a path, and not several choices.
    pub(super) fn is_path(&mut self, capture: &Capture, values: &[String]) -> bool {
        let [first, second, ..] = values else { return false };
        let (ids, options) = self.listed(capture);
        let Some((at, &id)) = position_of(&options, first).and_then(|at| Some((at, ids.get(at)?))) else {
            return false;
        };
        let (tree, next) = (&capture.tree, position_of(&options, second));
        let has_arrow = has_trailing_icon(tree, id) && !self.list.says_multiple(capture);
        let is_menu = has_arrow || tree.node(id).role() == Role::MenuItem;
        let is_in_next_column = |next: usize| {
            let bounds = ids.get(next).and_then(|other| tree.node(*other).bounds()).zip(tree.node(id).bounds());
            bounds.is_some_and(|(next, own)| next.x >= own.right() - 8.0)
        };
        let is_below = |next: usize| next > at && (are_kin(capture, &ids, at, next) || is_in_next_column(next));
        is_branch(tree, id) && next.is_none_or(is_below) || is_menu && next.is_none()
    }

    /// Opens each branch in turn, and returns the option at the end of the path.
    pub(super) async fn walk(&mut self, mut capture: Capture, path: &[String]) -> Result<Element> {
        let mut steps = path.iter();
        let first = steps.next().map_or("", String::as_str);
        let mut option = self.among(&capture, first, None)?.ok_or_else(|| self.not_found(first))?;
        for step in steps {
            let (page, key, tree) = (self.page, option.key(), &option.capture.tree);
            let is_tree = is_in_tree(tree, option.id);
            let arrow = expander(tree, option.id).filter(|_| is_tree).map(|id| option.other(id));
            let mut next = self.among(&capture, step, Some(option.id))?.filter(|next| next.id > option.id);
            // Pointing comes first, because a click may close what pointing has opened, or choose the branch itself.
            for is_pointing in [true, false] {
                let Some(branch) = moves::element_of(&capture, key).filter(|_| next.is_none()) else { break };
                capture = match &arrow {
                    _ if branch.node().states().expanded == Some(true) && !is_pointing => break,
                    Some(arrow) if !is_pointing => moves::click(page, arrow).await?,
                    None if is_pointing => moves::hover(page, &branch).await?,
                    None => moves::click(page, &branch).await?,
                    Some(_) => continue,
                };
                next = self.among(&capture, step, capture.tree.find(key))?.filter(|next| next.key() != key);
            }
            if next.is_none() {
                next = self.scroll_to(step, capture.tree.find(key)).await?;
                capture = page.captures.current().await?;
            }
            option = next.ok_or_else(|| {
                let below = self.list.options(&capture).into_iter().filter(|id| Some(*id) > capture.tree.find(key));
                option_not_found(&below.map(|id| describe(&capture, id)).collect::<Vec<_>>(), step, &self.line)
            })?;
        }
        Ok(option)
    }
}
