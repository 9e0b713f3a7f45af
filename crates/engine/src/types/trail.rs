//! What a call's locators came down to, in terms that outlast the session. A recorder writes scripts from it.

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
    /// A selector without refs that matched it alone, if there is one.
    pub selector: Option<String>,
    /// The element in plain words.
    pub description: String,
    /// Its tab.
    pub tab: TabId,
    /// False if only its ref, or the call, led to that tab.
    pub in_selected_tab: bool,
    /// Whether it is a password field, or stands for one.
    pub is_password: bool,
}

impl Trail {
    /// The elements so far, in the order in which they were first found.
    pub fn elements(&self) -> Vec<Named> {
        self.0.lock().clone()
    }

    /// A later look at the same locator replaces the earlier one, unless input has gone out since.
    pub(crate) fn note(&self, named: Named, may_replace: bool) {
        let mut all = self.0.lock();
        match all.iter_mut().find(|earlier| earlier.locator == named.locator) {
            Some(earlier) if may_replace => *earlier = named,
            Some(_) => {}
            None => all.push(named),
        }
    }
}
