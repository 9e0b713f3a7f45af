//! Finds selectors that work in a later session for the elements that a recorded call uses.

use std::sync::Arc;

use tabwire_policy::Redactor;
use tabwire_snapshot::query;

use super::finder::Finder;
use crate::{
    page::capture::Element,
    types::{Locator, Named, Result},
};

impl Finder<'_> {
    /// Records `element` in the call's trail. It does nothing if the call has no trail.
    pub(crate) async fn leave_trail(&self, locator: &Locator, element: &Element) -> Result<()> {
        let Some(trail) = &self.tab.call.trail else { return Ok(()) };
        let tree = &element.capture.tree;
        // A page may echo a secret that was typed, and the secret must not end up in a recorded script.
        let masks = Arc::clone(&self.tab.masks.lock().all);
        let mut fields =
            tree.control_of(element.id).into_iter().chain([element.id]).chain(tree.descendants(element.id));
        let named = Named {
            locator: locator.clone(),
            selector: self.lasting_selector(locator, element, &masks).await?,
            description: masks.redact(&query::description(element.capture.masked(), element.id)).into_owned(),
            tab: self.tab.id,
            in_selected_tab: self.tab.is_selected,
            is_password: fields.any(|id| tree.node(id).is_password()),
        };
        trail.note(named, !self.tab.call.input_sent());
        Ok(())
    }

    async fn lasting_selector(&self, locator: &Locator, element: &Element, masks: &Redactor) -> Result<Option<String>> {
        if let Locator::Selector(own) | Locator::Remembered { selector: own, .. } = locator
            && self.held(locator).is_none()
            && !locator.has_ref()
        {
            return Ok(Some(own.clone()));
        }
        let selectors = query::durable_selectors(&element.capture.tree, element.id);
        for selector in selectors.into_iter().filter(|selector| masks.redact(selector) == *selector) {
            if self.matches(&element.capture, &selector.as_str().into()).await.is_ok_and(|ids| ids == [element.id]) {
                return Ok(Some(selector));
            }
        }
        Ok(None)
    }
}
