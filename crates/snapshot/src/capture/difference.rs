//! Compares an updated tree with that of a whole capture.

use std::fmt::Debug;

use crate::{Node, Rect, RenderOptions, Tree, describe, render};

/// A script measures in single precision, which is coarser than this only millions of pixels down a page.
const BOX_SLACK: f64 = 1.5;

impl Tree {
    /// The first way in which `other` shows or means something else, in words. They may quote the page.
    ///
    /// Pseudo-elements and the content of `use` elements count through the names and the lines that they go into. The
    /// boxes of the parts of a drawing do not count, since a script measures them without their strokes; nor
    /// does that of a text with a `::first-letter`, which a script measures with that letter.
    pub fn difference(&self, other: &Tree) -> Option<String> {
        let (mut own, mut others) = (reachable(self), reachable(other));
        loop {
            let (one, two) = match (own.next(), others.next()) {
                (None, None) => break,
                (Some(one), Some(two)) if one.key() == two.key() => (one, two),
                (one, two) => return Some(format!("the node {one:?} stands against {two:?}")),
            };
            if let Some(difference) = other_meaning(one, two) {
                return Some(format!("{} has {difference}", describe(self, one.id, None)));
            }
            let is_in_drawing = || self.closest(one.id, 32, |outer| outer.tag() == "svg").is_some();
            let has_own_box =
                (one.is_element() || !one.text().trim().is_empty()) && !two.data.lacks_first_letter && !is_in_drawing();
            if one.data.visible && has_own_box && !is_same_box(own_box(one), own_box(two)) {
                let place = describe(self, one.id, None);
                return Some(format!("{place} is at {:?} against {:?}", one.bounds(), two.bounds()));
            }
        }
        let frame = |tree: &Tree| {
            let documents =
                tree.documents.iter().map(|it| (&it.url, &it.title, it.scroll.0.round(), it.scroll.1.round()));
            format!("{:?}", (documents.collect::<Vec<_>>(), tree.viewport, tree.modal.map(|id| tree.node(id).key())))
        };
        if frame(self) != frame(other) {
            return Some(format!("the page has {} against {}", frame(self), frame(other)));
        }
        let [own, others] = [self, other].map(|tree| render(tree, &RenderOptions::default(), &|_| Some(0)).to_string());
        let lines = own.lines().chain(["the end"]).zip(others.lines().chain(["the end"]));
        lines
            .into_iter()
            .find(|(one, two)| one != two)
            .map(|(one, two)| format!("the line {one:?} stands against {two:?}"))
    }
}

fn reachable(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    tree.ids().map(|id| tree.node(id)).filter(|node| node.data.serial > 0 || node.is_document())
}

/// The first property in which two nodes differ, with both values.
fn other_meaning<'a>(one: Node<'a>, two: Node<'a>) -> Option<String> {
    fn unlike<'a, T: Debug + PartialEq>(
        nodes: [Node<'a>; 2],
        property: &str,
        read: impl Fn(Node<'a>) -> T,
    ) -> Option<String> {
        let [own, other] = nodes.map(read);
        (own != other).then(|| format!("the {property} {own:?} against {other:?}"))
    }

    let nodes = [one, two];
    if one.is_text() {
        let is_shown = |node: Node<'_>| node.is_visible() && !node.text().trim().is_empty();
        // The browser applies `text-transform` to folded text or not, by whether a script has asked about it.
        let words =
            |it: Node<'_>| if is_shown(it) { it.text().trim().to_owned() } else { it.text().trim().to_uppercase() };
        return unlike(nodes, "visibility", is_shown).or_else(|| unlike(nodes, "text", words));
    }
    unlike(nodes, "tag", Node::tag)
        .or_else(|| unlike(nodes, "parent", |node| node.parent().map(Node::key)))
        .or_else(|| unlike(nodes, "attributes", |node| node.attributes().collect::<Vec<_>>()))
        .or_else(|| unlike(nodes, "visibility", Node::is_visible))
        .or_else(|| unlike(nodes, "operability", Node::is_operable))
        .or_else(|| unlike(nodes, "role", Node::role))
        .or_else(|| unlike(nodes, "name", Node::name))
        .or_else(|| unlike(nodes, "value", Node::value))
        .or_else(|| unlike(nodes, "states", Node::states))
        .or_else(|| unlike(nodes, "style", |node| node.layout().filter(|_| node.data.visible).map(|it| it.style)))
}

/// Only the size of a text counts, since a capture misplaces text in a block that runs over several columns.
fn own_box(node: Node<'_>) -> Option<Rect> {
    node.bounds().map(|bounds| if node.is_text() { Rect { x: 0.0, y: 0.0, ..bounds } } else { bounds })
}

fn is_same_box(one: Option<Rect>, other: Option<Rect>) -> bool {
    let edges = |area: Rect| [area.x, area.y, area.right(), area.bottom()];
    let is_near = |(a, b): (f64, f64)| (a - b).abs() <= BOX_SLACK.max(a.abs() * f64::from(f32::EPSILON) * 2.0);
    one.zip(other).is_none_or(|(one, other)| edges(one).into_iter().zip(edges(other)).all(is_near))
}

#[cfg(test)]
mod tests {
    use crate::{DocumentId, Rect, Tree, TreeBuilder};

    fn page(edit: impl FnOnce(&mut TreeBuilder) -> &mut TreeBuilder) -> Tree {
        let mut page = TreeBuilder::new(DocumentId(1), "https://example.test/");
        edit(page.open(1, "button", &[])).text(2, "Save").close();
        let mut tree = page.finish();
        super::super::numbering::assign(&mut tree);
        tree
    }

    #[test]
    fn a_box_a_state_or_a_node_that_differs_is_found() {
        let plain = page(|button| button);
        assert_eq!(plain.difference(&page(|button| button)), None);
        let moved = page(|button| button.bounds(Rect::new(0.0, 3.0, 100.0, 20.0)));
        assert!(plain.difference(&moved).unwrap().contains("y: 3.0"));
        let far_down = |y| page(|button| button.bounds(Rect::new(0.0, y, 100.0, 20.0)));
        assert_eq!(far_down(2e7).difference(&far_down(2e7 + 2.0)), None);
        assert!(plain.difference(&page(TreeBuilder::focused)).unwrap().contains("focused: true"));
        assert!(plain.difference(&page(TreeBuilder::hidden)).is_some());
        assert!(plain.difference(&page(|button| button.text(3, "now"))).unwrap().contains("now"));
    }
}
