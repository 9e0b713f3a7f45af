//! The security settings other than the domain fence.

use tabwire_policy::Tier;

/// The security settings other than the domain fence. Start from `Default` and assign the fields you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Guards {
    /// The highest tier of action that `tabwire-tools` runs.
    pub allow: Tier,
    /// Refuse every request to this machine or a private range, by the address that its name resolves to.
    pub deny_private_network: bool,
    /// Let the browser reach link-local and cloud-metadata addresses, unless the private network is denied.
    pub allow_link_local: bool,
    /// Refuse scripts that name cookies, storage or network primitives. It is no sandbox.
    pub restrict_evaluate: bool,
    pub(crate) keys: Configured,
}

/// API keys from the settings, as pairs of name and value. `Debug` prints only the names.
#[derive(Clone, Default)]
pub(crate) struct Configured(pub Vec<(String, String)>);

impl std::fmt::Debug for Configured {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_list().entries(self.0.iter().map(|(name, _)| name)).finish()
    }
}
