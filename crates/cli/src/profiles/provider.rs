//! The `local` back end, with profiles that several processes can use at once.

use async_trait::async_trait;
use tabwire_providers::{BrowserProvider, Lease, Local, NamedProfile, Order, ProviderError, Tenancy};

use super::{
    PROFILE_HOST, daemon_of,
    guest::{Host, Stays},
    handshake::{CODEC, LaunchRequest},
};

#[derive(Debug, Default)]
pub(crate) struct SharedProfiles {
    /// For temporary profiles, and for a persistent one whose guards rule out sharing.
    alone: Local,
    stays: Stays,
}

#[async_trait]
impl BrowserProvider for SharedProfiles {
    fn name(&self) -> &str {
        self.alone.name()
    }

    fn is_free(&self) -> bool {
        true
    }

    async fn acquire(&self, order: &Order) -> Result<Lease, ProviderError> {
        order.check_fields(self.name(), &["profile"])?;
        let profile = NamedProfile::chosen(order.profile.as_deref(), &order.launch)?;
        let Some(profile) = profile.filter(|_| !order.must_be_alone) else { return self.alone.acquire(order).await };
        let host = Host { daemon: daemon_of(&profile), subcommand: PROFILE_HOST, codec: CODEC, tenancy: Tenancy::Tabs };
        self.stays.begin(&host, LaunchRequest::new(profile.name(), &order.launch)?).await
    }

    async fn release(&self, lease: &str) -> Result<(), ProviderError> {
        self.stays.end(lease).await?;
        self.alone.release(lease).await
    }
}
