//! Records the elements that a call's locators resolved to, with selectors that also work in a later session. The
//! script recorder writes its scripts from these.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{locator::Locator, results::TabId};

/// Collects the elements that a call names. Clones share their contents.
#[derive(Clone, Debug, Default)]
pub struct Trail(Arc<Mutex<Vec<Named>>>);

/// One element, as a later session can name it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Named {
    /// How the caller named it.
    pub locator: Locator,
    /// A selector without refs that matched only this element, if there is one.
    pub selector: Option<String>,
    /// The element in plain words.
    pub description: String,
    /// Its tab.
    pub tab: TabId,
    /// Whether the element was in the selected tab. If not, a ref or the call's tab id chose the tab.
    pub in_selected_tab: bool,
    /// Whether the element is a password field, or the label or wrapper of one.
    pub is_password: bool,
}

impl Trail {
    /// The elements so far, in the order in which they were first found.
    pub fn elements(&self) -> Vec<Named> {
        self.0.lock().clone()
    }

    /// Adds an element. An earlier entry for the same locator is replaced only if `may_replace`, which the caller sets
    /// as long as no input has been sent.
    pub(crate) fn note(&self, named: Named, may_replace: bool) {
        let mut all = self.0.lock();
        match all.iter_mut().find(|earlier| earlier.locator == named.locator) {
            Some(earlier) if may_replace => *earlier = named,
            Some(_) => {}
            None => all.push(named),
        }
    }
}
