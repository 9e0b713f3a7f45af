//! Which of our environment variables a browser gets to see.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
};

use super::options::LaunchOptions;

/// Distributions start the browser from a shell script, which needs the standard tools.
const UNIX_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

#[rustfmt::skip]
const INHERITED: &[&str] = &[
    // Account and locale.
    "PATH", "HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "LC_*", "TZ", "TZDIR",
    // Display, fonts and desktop.
    "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "FONTCONFIG_FILE", "FONTCONFIG_PATH",
    "XDG_CACHE_HOME", "XDG_CONFIG_DIRS", "XDG_CONFIG_HOME", "XDG_CURRENT_DESKTOP", "XDG_DATA_DIRS", "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE",
    // Proxies.
    "ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "all_proxy", "http_proxy", "https_proxy", "no_proxy",
    // Installations outside the system's folders.
    "CHROME_DEVEL_SANDBOX", "LD_LIBRARY_PATH",
    // Windows.
    "ALLUSERSPROFILE", "APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROGRAMDATA",
    "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432", "SYSTEMDRIVE", "SYSTEMROOT", "USERDOMAIN", "USERNAME",
    "USERPROFILE", "WINDIR",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Platform {
    Linux,
    MacOs,
    Windows,
}

impl Platform {
    pub(super) const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    /// Windows ignores case in the names of variables.
    fn normalize(self, name: &str) -> String {
        if self == Self::Windows { name.to_ascii_uppercase() } else { name.into() }
    }
}

pub(super) struct Environment(BTreeMap<String, OsString>);

impl Environment {
    pub(super) fn current() -> Self {
        let variables = std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
        Self::new(Platform::CURRENT, variables)
    }

    pub(super) fn new(
        platform: Platform,
        variables: impl IntoIterator<Item = (impl AsRef<str>, impl Into<OsString>)>,
    ) -> Self {
        Self(variables.into_iter().map(|(name, value)| (platform.normalize(name.as_ref()), value.into())).collect())
    }

    /// The value of an upper-case variable, unless it is empty.
    pub(super) fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(name).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    pub(super) fn for_browser(mut self, platform: Platform, options: &LaunchOptions) -> BTreeMap<String, OsString> {
        let matches = |name: &str, pattern: &str| {
            let pattern = platform.normalize(pattern);
            pattern.strip_suffix('*').map_or(name == pattern, |prefix| name.starts_with(prefix))
        };
        self.0.retain(|name, _| {
            let mut passed = INHERITED.iter().copied().chain(options.env_pass.iter().map(String::as_str));
            passed.any(|pattern| matches(name, pattern))
                && !options.env_remove.iter().any(|pattern| matches(name, pattern))
        });
        if platform != Platform::Windows {
            let path = self.0.entry("PATH".into()).or_default();
            path.push(if path.is_empty() { "" } else { ":" });
            path.push(UNIX_PATH);
        }
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passed(platform: Platform, names: &[&str], options: &LaunchOptions) -> Vec<String> {
        Environment::new(platform, names.iter().map(|name| (name, "x")))
            .for_browser(platform, options)
            .into_keys()
            .collect()
    }

    #[test]
    fn keys_stay_behind() {
        let ours = ["DISPLAY", "LC_TIME", "OPENAI_API_KEY", "TABWIRE_HOME", "https_proxy"];
        assert_eq!(
            passed(Platform::Linux, &ours, &LaunchOptions::default()),
            ["DISPLAY", "LC_TIME", "PATH", "https_proxy"]
        );
    }

    #[test]
    fn removing_wins_over_passing() {
        let options = LaunchOptions {
            env_pass: vec!["GTK_*".into()],
            env_remove: vec!["GTK_DEBUG".into(), "LANG".into()],
            ..LaunchOptions::default()
        };
        assert_eq!(passed(Platform::Linux, &["GTK_DEBUG", "GTK_THEME", "LANG"], &options), ["GTK_THEME", "PATH"]);
    }

    #[test]
    fn windows_names_have_no_case() {
        let options = LaunchOptions { env_remove: vec!["AppData".into()], ..LaunchOptions::default() };
        assert_eq!(passed(Platform::Windows, &["SystemRoot", "APPDATA", "Secret"], &options), ["SYSTEMROOT"]);
    }

    #[test]
    fn the_standard_tools_are_always_on_the_path() {
        for (ours, theirs) in [("", UNIX_PATH.to_owned()), ("/opt/bin", format!("/opt/bin:{UNIX_PATH}"))] {
            let environment = Environment::new(Platform::Linux, [("PATH", ours)]);
            assert_eq!(environment.for_browser(Platform::Linux, &LaunchOptions::default())["PATH"], *theirs);
        }
    }
}
