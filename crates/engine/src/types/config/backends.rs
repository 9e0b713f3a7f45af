//! Where browsers come from.

use std::{collections::BTreeMap, sync::Arc};

use tabwire_providers::{BrowserProvider, Endpoint, Local};

/// Where browsers come from. Start from `Default`, which knows only `local`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Backends {
    /// The provider that is used unless `start` names another.
    pub default: String,
    pub(crate) providers: BTreeMap<String, Arc<dyn BrowserProvider>>,
    #[cfg(feature = "attach")]
    pub(crate) approvals: tabwire_providers::Approvals,
    /// Running browsers that `start` can attach to by name.
    pub endpoints: BTreeMap<String, Endpoint>,
    /// A running browser to attach to unless `start` names something else.
    pub attach: Option<Endpoint>,
    /// Whether `start` may attach to an address of the caller's choosing.
    pub allow_attach: bool,
    /// The persistent profile, unless `start` names another.
    pub profile: Option<String>,
    /// The stored context, unless `start` names another.
    pub context_id: Option<String>,
    /// The proxy's country, unless `start` names another.
    pub proxy_country: Option<String>,
    /// The program that is given a live view's address, in place of the desktop's browser.
    pub viewer: Option<std::path::PathBuf>,
    /// Remarks on these settings, for the session's first result.
    pub notes: Vec<String>,
}

impl Backends {
    /// Adds a provider under its name, in place of any that had it.
    pub fn add(&mut self, provider: Arc<dyn BrowserProvider>) {
        self.providers.insert(provider.name().to_owned(), provider);
    }
}

impl Default for Backends {
    fn default() -> Self {
        let local: Arc<dyn BrowserProvider> = Arc::new(Local::default());
        Self {
            default: local.name().to_owned(),
            providers: BTreeMap::from([(local.name().to_owned(), local)]),
            #[cfg(feature = "attach")]
            approvals: Default::default(),
            endpoints: BTreeMap::new(),
            attach: None,
            allow_attach: false,
            profile: None,
            context_id: None,
            proxy_country: None,
            viewer: None,
            notes: Vec::new(),
        }
    }
}
