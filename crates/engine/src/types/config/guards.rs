//! The security settings other than the domain fence.

use tabwire_policy::{Fence, Tier};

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
    /// Whether the person is asked before the agent first uses a site.
    pub site_consent: SiteConsent,
    pub(crate) keys: Configured,
}

/// Consent by site: the first input on a site, and the first read of one of the user's own tabs there, is put to the
/// person. Start from `Default`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SiteConsent {
    /// Whether it applies. By default it does in the user's everyday browser, and in no other.
    pub is_required: Option<bool>,
    /// The sites that need no question: those whose hosts this fence allows.
    pub granted: Option<Fence>,
    /// The sites that count as agreed to if nobody can be asked.
    pub granted_unattended: Option<Fence>,
    /// The file that keeps the answers which the person wants remembered.
    pub file: Option<std::path::PathBuf>,
}

/// API keys from the settings, as pairs of name and value. `Debug` prints only the names.
#[derive(Clone, Default)]
pub(crate) struct Configured(pub Vec<(String, String)>);

impl std::fmt::Debug for Configured {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_list().entries(self.0.iter().map(|(name, _)| name)).finish()
    }
}
