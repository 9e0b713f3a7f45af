//! Typed calls to the page-side script.

use serde::de::DeserializeOwned;
use tabwire_snapshot::{DocumentId, NodeKey};

use super::Page;
use crate::{
    driver::{script::Argument, state::Tab},
    types::{Code, Error, Result},
};

impl Page<'_> {
    /// `None` if the document, or a node among the arguments, has gone.
    pub(crate) async fn ask<T: DeserializeOwned>(
        &self,
        document: DocumentId,
        function: &'static str,
        arguments: Vec<Argument>,
    ) -> Result<Option<T>> {
        let value = self.driver.call(self.tab, document, function, arguments).await?;
        let unreadable = |error| Error::new(Code::Internal, format!("the page-side {function} gave {error}"));
        value.map(serde_json::from_value).transpose().map_err(unreadable)
    }

    /// Calls a function whose first argument is an element.
    pub(crate) async fn ask_about<T: DeserializeOwned>(
        &self,
        element: NodeKey,
        function: &'static str,
        mut arguments: Vec<Argument>,
    ) -> Result<Option<T>> {
        arguments.insert(0, Argument::Node(element));
        self.ask(element.document, function, arguments).await
    }

    /// As `ask`, for after an input: a document that is being left cannot answer until that is decided.
    pub(crate) async fn ask_unless_leaving<T: DeserializeOwned>(
        &self,
        document: DocumentId,
        function: &'static str,
        arguments: Vec<Argument>,
    ) -> Result<Option<T>> {
        let leaving = self.driver.state().until(|state| {
            let stays = |tab: &Tab| {
                !tab.main.is_navigating() && tab.frame_of(document).is_some_and(|frame| !frame.is_navigating())
            };
            (!state.tabs.get(&self.tab).is_some_and(stays)).then_some(())
        });
        tokio::select! {
            biased;
            answer = self.ask(document, function, arguments) => answer,
            () = leaving => Ok(None),
        }
    }
}

/// The element went between two looks at it.
pub(crate) fn vanished() -> Error {
    Error::new(Code::ElementNotFound, "the element was removed while it was being used")
}
