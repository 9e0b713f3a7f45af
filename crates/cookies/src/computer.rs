//! Where each browser keeps its profiles, on each system.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use crate::Browser;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum System {
    Linux,
    Mac,
    Windows,
}

/// The D-Bus session bus on which Linux keyrings answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) enum Bus {
    None,
    Session,
    At(String),
}

/// The folders and the keyring of one user.
#[derive(Clone, Debug)]
pub struct Computer {
    pub(crate) system: System,
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub(crate) bus: Bus,
    pub(crate) is_kde: bool,
    home: PathBuf,
    config: PathBuf,
    chrome_config: Option<PathBuf>,
    local_app_data: PathBuf,
    app_data: PathBuf,
}

impl Computer {
    /// The user that this process runs as, according to its environment.
    pub fn current() -> Self {
        let folder = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let usual = Self::with_home(env::home_dir().unwrap_or_default());
        Self {
            bus: Bus::Session,
            is_kde: env::var("XDG_CURRENT_DESKTOP").is_ok_and(|names| names.split(':').any(|name| name == "KDE")),
            config: folder("XDG_CONFIG_HOME").unwrap_or(usual.config),
            chrome_config: folder("CHROME_CONFIG_HOME"),
            local_app_data: folder("LOCALAPPDATA").unwrap_or(usual.local_app_data),
            app_data: folder("APPDATA").unwrap_or(usual.app_data),
            ..usual
        }
    }

    /// The usual folders under this absolute path, whatever the environment says, and no Linux keyring.
    pub fn with_home(home: impl Into<PathBuf>) -> Self {
        let home = home.into();
        let system = match env::consts::OS {
            "macos" => System::Mac,
            "windows" => System::Windows,
            _ => System::Linux,
        };
        Self {
            system,
            bus: Bus::None,
            is_kde: false,
            config: home.join(".config"),
            chrome_config: None,
            local_app_data: home.join("AppData/Local"),
            app_data: home.join("AppData/Roaming"),
            home,
        }
    }

    /// Looks for Linux keyrings on the bus at this D-Bus address.
    #[must_use]
    pub fn session_bus(self, address: impl Into<String>) -> Self {
        Self { bus: Bus::At(address.into()), ..self }
    }

    /// The folders that hold this browser's profiles, each once.
    pub(crate) fn roots(&self, browser: Browser) -> Vec<PathBuf> {
        let candidates = match self.system {
            System::Linux => self.linux_roots(browser),
            System::Mac => under(&self.home.join("Library/Application Support"), mac_folders(browser)),
            System::Windows => self.windows_roots(browser),
        };
        let mut roots = Vec::new();
        // Without a home the paths are relative, and the working directory is no place to look.
        for root in candidates.iter().filter(|root| root.is_absolute()).flat_map(fs::canonicalize) {
            if !roots.contains(&root) {
                roots.push(root);
            }
        }
        roots
    }

    fn linux_roots(&self, browser: Browser) -> Vec<PathBuf> {
        let (folders, flatpak, others): (&[&str], _, &[&str]) = match browser {
            Browser::Chrome => (
                &["google-chrome", "google-chrome-beta", "google-chrome-unstable", "google-chrome-canary"],
                "com.google.Chrome",
                &[],
            ),
            Browser::Chromium => (&["chromium"], "org.chromium.Chromium", &["snap/chromium/common/chromium"]),
            Browser::Brave => (
                &["BraveSoftware/Brave-Browser"],
                "com.brave.Browser",
                &[
                    "snap/brave/common/BraveSoftware/Brave-Browser",
                    "snap/brave/current/.config/BraveSoftware/Brave-Browser",
                ],
            ),
            Browser::Edge => (&["microsoft-edge"], "com.microsoft.Edge", &[]),
            Browser::Arc => return Vec::new(),
            Browser::Vivaldi => (&["vivaldi"], "com.vivaldi.Vivaldi", &[]),
            Browser::Opera => (&["opera"], "com.opera.Opera", &[]),
            Browser::Helium => (&["net.imput.helium"], "net.imput.helium", &[]),
            Browser::Firefox => (
                &["mozilla/firefox"],
                "org.mozilla.firefox",
                &[
                    ".mozilla/firefox",
                    "snap/firefox/common/.mozilla/firefox",
                    ".var/app/org.mozilla.firefox/.mozilla/firefox",
                ],
            ),
        };
        let own_config = self.chrome_config.as_ref().filter(|_| matches!(browser, Browser::Chrome | Browser::Chromium));
        let sandbox = self.home.join(".var/app").join(flatpak).join("config");
        [under(own_config.unwrap_or(&self.config), folders), under(&self.home, others), under(&sandbox, folders)]
            .concat()
    }

    fn windows_roots(&self, browser: Browser) -> Vec<PathBuf> {
        let local = |folders| under(&self.local_app_data, folders);
        match browser {
            Browser::Chrome => local(&[
                "Google/Chrome/User Data",
                "Google/Chrome Beta/User Data",
                "Google/Chrome Dev/User Data",
                "Google/Chrome SxS/User Data",
            ]),
            Browser::Chromium => local(&["Chromium/User Data"]),
            Browser::Brave => local(&["BraveSoftware/Brave-Browser/User Data"]),
            Browser::Edge => local(&["Microsoft/Edge/User Data"]),
            Browser::Arc => self.in_packages("TheBrowserCompany.Arc_", "LocalCache/Local/Arc/User Data"),
            Browser::Vivaldi => local(&["Vivaldi/User Data"]),
            Browser::Opera => under(&self.app_data, &["Opera Software/Opera Stable"]),
            Browser::Helium => local(&["imput/Helium/User Data"]),
            Browser::Firefox => [
                under(&self.app_data, &["Mozilla/Firefox"]),
                self.in_packages("Mozilla.Firefox_", "LocalCache/Roaming/Mozilla/Firefox"),
            ]
            .concat(),
        }
    }

    fn in_packages(&self, name_start: &str, folder: &str) -> Vec<PathBuf> {
        let is_wanted =
            |path: &PathBuf| path.file_name().is_some_and(|it| it.to_string_lossy().starts_with(name_start));
        entries(&self.local_app_data.join("Packages")).into_iter().filter(is_wanted).map(|it| it.join(folder)).collect()
    }
}

fn mac_folders(browser: Browser) -> &'static [&'static str] {
    match browser {
        Browser::Chrome => &["Google/Chrome", "Google/Chrome Beta", "Google/Chrome Dev", "Google/Chrome Canary"],
        Browser::Chromium => &["Chromium"],
        Browser::Brave => &["BraveSoftware/Brave-Browser"],
        Browser::Edge => &["Microsoft Edge"],
        Browser::Arc => &["Arc/User Data"],
        Browser::Vivaldi => &["Vivaldi"],
        Browser::Opera => &["com.operasoftware.Opera"],
        Browser::Helium => &["net.imput.helium"],
        Browser::Firefox => &["Firefox"],
    }
}

fn under(base: &Path, folders: &[&str]) -> Vec<PathBuf> {
    folders.iter().map(|folder| base.join(folder)).collect()
}

/// The sorted entries of a folder, or none if it cannot be read.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
