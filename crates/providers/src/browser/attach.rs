//! A browser that somebody else started.

use async_trait::async_trait;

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
}

impl Attach {
    /// The browser at `endpoint`.
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint }
    }
}

#[async_trait]
impl BrowserProvider for Attach {
    fn name(&self) -> &str {
        "attach"
    }

    async fn acquire(&self, order: &Order) -> Result<Lease, ProviderError> {
        order.check_fields(self.name(), &[])?;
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
