//! Finds the replacement of a control that the page has re-rendered, so that its value can be read back. No input is
//! ever sent to the replacement.

use std::collections::HashSet;

use tabwire_snapshot::Node;

use super::finder::Finder;
use crate::{
    page::capture::{Element, PageCapture},
    types::Result,
};

const MAX_COMPARED_CHARS: usize = 5000;

fn is_alike(one: Node<'_>, other: Node<'_>) -> bool {
    (one.tag(), one.role(), one.name()) == (other.tag(), other.role(), other.name())
        && one.key().document == other.key().document
        && ["id", "name", "type"].iter().all(|name| one.attribute(name) == other.attribute(name))
}

impl Finder<'_> {
    /// The single similar control that has replaced `old`. The surrounding text must still be there, which rules out a
    /// similar field in the next step of a wizard.
    pub(crate) async fn redrawn(&self, old: &Element) -> Result<Option<Element>> {
        let capture = self.captures.current().await?;
        let (before, now) = (&old.capture.tree, &capture.tree);
        let survivor = |outer| Some((outer, now.find(old.capture.key(outer))?));
        let Some((was, is)) = before.ancestors(old.id).find_map(survivor).filter(|_| now.find(old.key()).is_none())
        else {
            return Ok(None);
        };
        let alike = |capture: &PageCapture, outer| {
            let is_same = |id: &_| is_alike(capture.tree.node(*id), old.node());
            capture.tree.descendants(outer).filter(is_same).collect::<Vec<_>>()
        };
        let (&[_], &[id]) = (&alike(&old.capture, was)[..], &alike(&capture, is)[..]) else { return Ok(None) };
        let text = now.visible_text(is, 2 * MAX_COMPARED_CHARS);
        let words: HashSet<_> = text.split(' ').collect();
        let keeps_words = before.visible_text(was, MAX_COMPARED_CHARS).split(' ').all(|word| words.contains(word));
        Ok(keeps_words.then_some(Element { capture, id }))
    }

    /// The element, or its replacement if the page has re-rendered it.
    pub(crate) async fn as_drawn_now(&self, element: &Element) -> Result<Element> {
        Ok(self.redrawn(element).await?.unwrap_or_else(|| element.clone()))
    }
}
