//! Where browsers come from: one trait for a local launch, a cloud, a Grid and a browser that is already running.

use std::{fmt, time::SystemTime};

use async_trait::async_trait;

use super::{
    error::ProviderError,
    lease::{Lease, LeaseStatus, Order},
};

/// A source of browsers. It never falls back to another source.
///
/// A caller drives [`acquire`](Self::acquire) to its end, and then releases the lease once.
#[async_trait]
pub trait BrowserProvider: fmt::Debug + Send + Sync {
    /// The name that picks it, such as `browserbase`.
    fn name(&self) -> &str;

    /// Whether a browser that has ended may be replaced automatically, because it costs nothing and is not a user's
    /// own.
    fn is_free(&self) -> bool {
        false
    }

    /// Gets a browser, or resumes the one that is retained under the order's session key.
    async fn acquire(&self, order: &Order) -> Result<Lease, ProviderError>;

    /// Asks the source for the current status of a lease.
    async fn describe(&self, _lease: &str) -> Result<LeaseStatus, ProviderError> {
        Ok(LeaseStatus::Unknown)
    }

    /// Keeps the browser for a later process until `until` at most, and returns the time that was granted. A repeated
    /// call returns the same time and does not extend it.
    async fn retain(&self, _lease: &str, _until: SystemTime) -> Result<SystemTime, ProviderError> {
        Err(ProviderError::unsupported(self.name(), "keep a browser for a later process"))
    }

    /// Undoes [`retain`](Self::retain). The browser runs on, and ends with its lease again.
    async fn reclaim(&self, _lease: &str) -> Result<(), ProviderError> {
        Ok(())
    }

    /// Gives the browser back. It succeeds for a browser that has gone already.
    async fn release(&self, lease: &str) -> Result<(), ProviderError>;

    /// Gives back the browser that an earlier process retained under the order's session key, also if its time is up.
    async fn release_retained(&self, _order: &Order) -> Result<(), ProviderError> {
        Ok(())
    }

    /// Makes a stored browser state that later orders can name, and returns its id.
    async fn create_context(&self, _name: Option<&str>, _order: &Order) -> Result<String, ProviderError> {
        Err(ProviderError::unsupported(self.name(), "store contexts"))
    }

    /// An address where a person can watch and drive the browser. It is a credential.
    async fn live_view(&self, _lease: &str) -> Result<String, ProviderError> {
        Err(ProviderError::unsupported(self.name(), "show a live view"))
    }
}
