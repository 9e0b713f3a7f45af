//! The contexts that a browser service stores.

use crate::{
    session::lifecycle::Session,
    types::{Call, Result, StoredContext},
};

impl Session {
    /// Has the chosen back end make a context that keeps logins from one browser to the next. It starts no browser.
    pub async fn context_create(&self, name: Option<&str>, call: &Call) -> Result<StoredContext> {
        let choice = self.lifecycle.lock().choice.clone();
        let (provider, order) = (choice.provider(&self.config().backends)?, choice.order(self.config()));
        call.waiting_for("the service to answer");
        call.bound(async { Ok(StoredContext { context_id: provider.create_context(name, &order).await? }) }).await
    }
}
