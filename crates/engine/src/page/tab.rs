//! One call's handle on one tab: its state, its driver and its page-side script.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use serde::de::DeserializeOwned;
use tabwire_policy::Redactor;
use tabwire_refs::TabKey;
use tabwire_snapshot::{DocumentId, NodeKey};
use tokio::time::Instant;

use super::consent::{Consents, SiteUse};
use crate::{
    driver::{script::Argument, state::Tab, traits::Driver},
    input::Platform,
    secrets::Masks,
    types::{Call, Code, Config, Error, Outcome, Result, TabId, tab_gone},
};

/// A tab, for the duration of one call. The call must hold the tab's mutex.
pub(crate) struct TabHandle<'a> {
    pub id: TabId,
    pub is_selected: bool,
    pub driver: Arc<dyn Driver>,
    pub config: &'a Config,
    pub masks: &'a Mutex<Masks>,
    pub call: &'a Call,
    /// Set if the call acts, and the person has to agree to each site that it acts on.
    pub consents: Option<&'a Consents>,
    outcome: Mutex<Outcome>,
}

impl Drop for TabHandle<'_> {
    fn drop(&mut self) {
        self.driver.release(self.id);
        self.driver.state().lock().busy.retain(|tab| *tab != self.id);
    }
}

impl<'a> TabHandle<'a> {
    /// Marks the tab as busy until the handle is dropped.
    pub(crate) fn new(
        driver: Arc<dyn Driver>,
        (id, is_selected): (TabId, bool),
        config: &'a Config,
        masks: &'a Mutex<Masks>,
        call: &'a Call,
    ) -> Self {
        driver.state().lock().busy.push(id);
        driver.state().tab(id, |tab| tab.folders = Some(call.folders.clone()));
        Self { id, is_selected, driver, config, masks, call, consents: None, outcome: Mutex::default() }
    }

    pub(crate) fn key(&self) -> TabKey {
        TabKey(self.id.0)
    }

    /// Whose shortcuts apply.
    pub(crate) fn platform(&self) -> Platform {
        self.driver.state().lock().platform()
    }

    /// Fails if the call acts, and the person does not agree to that on the site of this document.
    pub(crate) async fn obtain_consent(&self, document: DocumentId) -> Result<()> {
        let Some(consents) = self.consents else { return Ok(()) };
        let address = self.state(|tab| tab.frame_of(document).map(|frame| frame.url.clone()))?;
        consents.obtain(SiteUse::Act, &address.ok_or_else(vanished)?, self.call).await
    }

    /// Reads or changes what is known of the tab. It fails if the tab has closed.
    pub(crate) fn state<T>(&self, read: impl FnOnce(&mut Tab) -> T) -> Result<T> {
        self.driver.state().tab(self.id, read).ok_or_else(|| tab_gone(self.id))
    }

    /// Whether `holds` came true of this tab by `deadline`. It counts as true once the tab has gone.
    pub(crate) async fn holds_by(&self, deadline: Instant, mut holds: impl FnMut(&Tab) -> bool) -> bool {
        self.driver.state().holds_by(deadline, |state| state.tabs.get(&self.id).is_none_or(&mut holds)).await
    }

    /// The call's result so far. Any step may add to it.
    pub(crate) fn outcome(&self) -> MutexGuard<'_, Outcome> {
        self.outcome.lock()
    }

    pub(crate) fn note(&self, note: impl Into<String>) {
        self.outcome().notes.push(note.into());
    }

    pub(crate) fn redactor(&self) -> Arc<Redactor> {
        Arc::clone(&self.masks.lock().all)
    }

    /// Calls a function of the page-side script. `None` if the document, or a node among the arguments, has gone.
    pub(crate) async fn call_script<T: DeserializeOwned>(
        &self,
        document: DocumentId,
        function: &'static str,
        arguments: Vec<Argument>,
    ) -> Result<Option<T>> {
        let value = self.driver.call(self.id, document, function, arguments).await?;
        let unreadable = |error| Error::new(Code::Internal, format!("the page-side {function} gave {error}"));
        value.map(serde_json::from_value).transpose().map_err(unreadable)
    }

    /// Calls a function whose first argument is an element.
    pub(crate) async fn call_on<T: DeserializeOwned>(
        &self,
        element: NodeKey,
        function: &'static str,
        mut arguments: Vec<Argument>,
    ) -> Result<Option<T>> {
        arguments.insert(0, Argument::Node(element));
        self.call_script(element.document, function, arguments).await
    }

    /// Like `call_script`, but returns `None` as soon as the document starts to navigate away. It is used after input,
    /// because the document cannot answer while a navigation is pending.
    pub(crate) async fn call_unless_leaving<T: DeserializeOwned>(
        &self,
        document: DocumentId,
        function: &'static str,
        arguments: Vec<Argument>,
    ) -> Result<Option<T>> {
        let leaving = self.driver.state().until(|state| {
            let stays = |tab: &Tab| {
                !tab.main.is_navigating() && tab.frame_of(document).is_some_and(|frame| !frame.is_navigating())
            };
            (!state.tabs.get(&self.id).is_some_and(stays)).then_some(())
        });
        tokio::select! {
            biased;
            answer = self.call_script(document, function, arguments) => answer,
            () = leaving => Ok(None),
        }
    }
}

/// The error for an element that was removed between two steps of an action.
pub(crate) fn vanished() -> Error {
    Error::new(Code::ElementNotFound, "the element was removed while it was being used")
}
