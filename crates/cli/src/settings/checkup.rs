//! What `doctor` needs to know of the back ends and models, without using a remote one.

use tabwire_engine::{Code, Config, Error, Result};

use super::{
    Settings,
    topics::{backends, webdriver},
};

/// Arguments that cut Chromium off the network. The resolver rule also covers IP addresses, and therefore proxies.
const OFFLINE_ARGS: [&str; 2] = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"];

impl Settings {
    /// Describes the remote back end, or the error that makes it unusable. Returns `None` for a local browser.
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

    /// The configuration for a local browser that has a temporary profile and can reach no host.
    pub(crate) fn offline_config(&self) -> Config {
        let mut config = self.config.clone();
        (config.backends.profile, config.launch.user_data_dir) = (None, None);
        // These guards need a proxy, which is switched off below. An offline browser does not need them anyway.
        (config.fence, config.guards.deny_private_network) = (Config::default().fence, false);
        config.launch.args.retain(|arg| !arg.trim_start_matches('-').starts_with("host-resolver-rules"));
        config.launch.args.extend(OFFLINE_ARGS.map(str::to_owned));
        config.backends.add(webdriver::offline_firefox(self));
        config
    }

    /// The variables and settings in which a cloud's key was found.
    pub(crate) fn cloud_keys(&self) -> Vec<String> {
        backends::key_origins(self)
    }
}
