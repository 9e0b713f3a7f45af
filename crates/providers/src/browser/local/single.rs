//! Browsers that are launched on this machine, one for each lease.

use async_trait::async_trait;

use crate::browser::{
    error::ProviderError,
    launch::NamedProfile,
    lease::{Lease, Link, Order, Tenancy},
    provider::BrowserProvider,
};

/// Launches a browser for each lease, on a temporary profile or on the one that the order names. The
/// process ends with the lease's link.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Local;

#[async_trait]
impl BrowserProvider for Local {
    fn name(&self) -> &str {
        "local"
    }

    fn is_free(&self) -> bool {
        true
    }

    async fn acquire(&self, order: &Order) -> Result<Lease, ProviderError> {
        order.check_fields(self.name(), &["profile"])?;
        let mut options = order.launch.clone();
        options.args.extend_from_slice(&order.args_if_alone);
        // An extension of a persistent profile could set a proxy of its own, which would win over ours.
        let is_persistent = order.profile.is_some() || options.user_data_dir.is_some();
        options.args.extend((is_persistent && order.must_be_alone).then(|| "--disable-extensions".to_owned()));
        let launched = match NamedProfile::chosen(order.profile.as_deref(), &options)? {
            Some(profile) => profile.launch(&options).await?,
            None => crate::browser::launch::launch(&options).await?,
        };
        let (pid, scratch_dir) = (launched.process.pid(), launched.process.scratch_dir().to_owned());
        let lease = Lease::new(pid.to_string(), Link::Launched(launched), Tenancy::Whole);
        Ok(Lease { pid: Some(pid), scratch_dir: Some(scratch_dir), ..lease })
    }

    async fn release(&self, _lease: &str) -> Result<(), ProviderError> {
        Ok(())
    }
}
