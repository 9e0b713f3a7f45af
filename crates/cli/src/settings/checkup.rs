//! What `doctor` needs to know of the back ends and models, without using a remote one.

use tabwire_engine::{Code, Config, Error, Result};
use tabwire_providers::MiniLm;

use super::{
    Settings,
    topics::{backends, webdriver},
};

/// Chromium applies the rule to addresses as well as to names, and so to a proxy.
const OFFLINE_ARGS: [&str; 2] = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"];

impl Settings {
    /// Where the browser comes from, or what keeps it from coming. `None` if it is launched on this machine.
    pub(crate) fn remote_backend(&self) -> Option<Result<String>> {
        let mut config = self.config.clone();
        if let Err(error) = backends::install(self, &mut config) {
            return Some(Err(error));
        }
        let name = config.backends.default.as_str();
        let usable = match name {
            _ if config.backends.attach.is_some() => return Some(Ok("the running browser at cdpUrl".to_owned())),
            "local" | "firefox" => return None,
            "webdriver" => webdriver::remote(self).map(drop).map_err(Error::from),
            _ => backends::check_service(self, name).unwrap_or_else(|| {
                Err(Error::new(Code::InvalidArguments, format!("there is no back end {name:?}"))
                    .hint(format!("set backend to one of {}", backends::names())))
            }),
        };
        Some(usable.map(|()| format!("the back end {name}, which has its settings")))
    }

    /// For a local browser on a temporary profile that can reach no host.
    pub(crate) fn offline_config(&self) -> Config {
        let mut config = self.config.clone();
        config.backends.profile = None;
        // These guards would need the proxy that is switched off below, and have nothing left to stop.
        (config.fence, config.guards.deny_private_network) = (Config::default().fence, false);
        config.launch.args.retain(|arg| !arg.trim_start_matches('-').starts_with("host-resolver-rules"));
        config.launch.args.extend(OFFLINE_ARGS.map(str::to_owned));
        config.backends.add(webdriver::offline_firefox(self));
        config
    }

    pub(crate) fn local_model(&self) -> Option<MiniLm> {
        self.local.model()
    }

    /// The variables and settings in which a cloud's key was found.
    pub(crate) fn cloud_keys(&self) -> Vec<String> {
        backends::key_origins(self)
    }
}
