//! The environment variables that a server reads, for an MCP host that passes on only those which it is told of.

use super::{SETTINGS, Settings, setting::texts};

#[rustfmt::skip]
const CUSTOMARY: &[&str] = &[
    "TABWIRE_LOG", "CHROME_PATH", "CHROME_CONFIG_HOME",
    // The desktop, and where files are kept.
    "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "WSL_DISTRO_NAME", "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME", "XDG_CURRENT_DESKTOP", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE", "XDG_STATE_HOME",
    // Proxies and certificates.
    "ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "all_proxy", "http_proxy", "https_proxy", "no_proxy",
    "SSL_CERT_DIR", "SSL_CERT_FILE",
    // Clouds.
    "BROWSERBASE_API_KEY", "BROWSERBASE_BASE_URL", "BROWSERBASE_PROJECT_ID", "BROWSERLESS_TOKEN", "BROWSER_USE_API_KEY",
    "STEEL_API_KEY", "STEEL_BASE_URL",
    // Models.
    "AI_GATEWAY_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "CLOUDFLARE_ACCOUNT_ID", "CLOUDFLARE_API_TOKEN",
     "LLAMA_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL",
    "OPENAI_COMPATIBLE_API_KEY", "SYSTEMONE_API_KEY", "TYPESAFE_API_KEY", "TYPESAFE_BASE_URL",
];

/// Those of every setting, those that libraries and services go by, and those that `settings` name: secrets, `${NAME}`
/// and what the browser is to inherit.
pub(crate) fn variables_read(settings: Option<&Settings>) -> Vec<String> {
    let mut names: Vec<_> = SETTINGS.iter().map(|setting| setting.variable()).collect();
    names.extend(CUSTOMARY.iter().copied().map(str::to_owned));
    for setting in SETTINGS.iter() {
        let choice = settings.and_then(|settings| settings.choices.get(setting.key));
        for value in choice.map(|choice| texts(&choice.values)).unwrap_or_default() {
            let named: Vec<_> = match setting.key {
                "secrets" => value.split('=').take(1).collect(),
                "browserEnvPass" => vec![&*value],
                _ => value.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)).collect(),
            };
            let is_name = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            names.extend(named.into_iter().filter(is_name).map(str::to_owned));
        }
    }
    names.sort();
    names.dedup();
    names
}
