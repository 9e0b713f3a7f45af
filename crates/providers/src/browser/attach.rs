//! A browser that somebody else started.

use async_trait::async_trait;

use super::approval::Approvals;
use super::{
    endpoint::Endpoint,
    error::{ProviderError, ProviderErrorKind},
    lease::{Lease, Link, Order, Tenancy},
    provider::BrowserProvider,
};

/// Attaches to a running browser as a guest, and never quits it.
#[derive(Clone, Debug)]
pub struct Attach {
    endpoint: Endpoint,
    approvals: Approvals,
}

impl Attach {
    /// The browser at `endpoint`.
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, approvals: Approvals::default() }
    }

    /// Shares a request that the browser's user has yet to answer with other providers for the same browser.
    #[must_use]
    pub fn sharing(self, approvals: Approvals) -> Self {
        Self { approvals, ..self }
    }
}

#[async_trait]
impl BrowserProvider for Attach {
    fn name(&self) -> &str {
        "attach"
    }

    async fn acquire(&self, order: &Order) -> Result<Lease, ProviderError> {
        order.check_fields(self.name(), &[])?;
        if let Some(endpoint) = self.endpoint.opted_in(&order.launch).await {
            // The link is a channel, since dialling again after a drop would ask the user again.
            let link = Link::Channel(self.approvals.connect(&endpoint, order.is_explicit).await?);
            return Ok(Lease { is_everyday: true, ..Lease::new("attached", link, Tenancy::Guest) });
        }
        let endpoint = self.endpoint.resolve().await.map_err(|error| match error.kind {
            // `Gone` would be misleading here, because no browser was ever reached.
            ProviderErrorKind::Gone => ProviderError { kind: ProviderErrorKind::AttachFailed, ..error }
                .hint("start the browser with --remote-debugging-port and --user-data-dir, and check the address"),
            _ => error,
        })?;
        Ok(Lease { secrets: endpoint.secrets(), ..Lease::new("attached", Link::Cdp(endpoint), Tenancy::Guest) })
    }

    async fn release(&self, _lease: &str) -> Result<(), ProviderError> {
        Ok(())
    }
}
