//! Where browsers are installed.

use std::path::{Path, PathBuf};

use super::{
    environment::{Environment, Platform},
    error::LaunchError,
    options::{Channel, LaunchOptions},
};

/// One channel of one browser.
struct Product {
    channel: Channel,
    /// Its names on a Unix `PATH`.
    commands: &'static [&'static str],
    /// Its executable on Linux, where that has a fixed place.
    linux: &'static [&'static str],
    /// The name of its macOS bundle, and of the executable inside.
    mac: &'static str,
    /// Its Windows folder under a root such as `Program Files`, and its executable.
    windows: (&'static str, &'static str),
}

/// In order of preference.
#[rustfmt::skip]
const PRODUCTS: &[Product] = {
    use Channel::{Beta, Canary, Dev, Stable};
    type Names = &'static [&'static str];
    const fn product(channel: Channel, commands: Names, linux: Names, mac: &'static str, windows: (&'static str, &'static str)) -> Product {
        Product { channel, commands, linux, mac, windows }
    }
    &[
        product(Stable, &["google-chrome-stable", "google-chrome"], &["/opt/google/chrome/chrome"],
            "Google Chrome", (r"Google\Chrome", "chrome.exe")),
        product(Stable, &["chromium", "chromium-browser"], &[],
            "Chromium", ("Chromium", "chrome.exe")),
        product(Stable, &["microsoft-edge-stable", "microsoft-edge"], &["/opt/microsoft/msedge/msedge"],
            "Microsoft Edge", (r"Microsoft\Edge", "msedge.exe")),
        product(Stable, &["brave-browser", "brave"], &["/opt/brave.com/brave/brave"],
            "Brave Browser", (r"BraveSoftware\Brave-Browser", "brave.exe")),
        product(Beta, &["google-chrome-beta"], &["/opt/google/chrome-beta/chrome"],
            "Google Chrome Beta", (r"Google\Chrome Beta", "chrome.exe")),
        product(Beta, &["microsoft-edge-beta"], &["/opt/microsoft/msedge-beta/msedge"],
            "Microsoft Edge Beta", (r"Microsoft\Edge Beta", "msedge.exe")),
        product(Beta, &["brave-browser-beta"], &["/opt/brave.com/brave-beta/brave"],
            "Brave Browser Beta", (r"BraveSoftware\Brave-Browser-Beta", "brave.exe")),
        product(Dev, &["google-chrome-unstable"], &["/opt/google/chrome-unstable/chrome"],
            "Google Chrome Dev", (r"Google\Chrome Dev", "chrome.exe")),
        product(Dev, &["microsoft-edge-dev"], &["/opt/microsoft/msedge-dev/msedge"],
            "Microsoft Edge Dev", (r"Microsoft\Edge Dev", "msedge.exe")),
        product(Canary, &["google-chrome-canary"], &["/opt/google/chrome-canary/chrome"],
            "Google Chrome Canary", (r"Google\Chrome SxS", "chrome.exe")),
        product(Canary, &["microsoft-edge-canary"], &["/opt/microsoft/msedge-canary/msedge"],
            "Microsoft Edge Canary", (r"Microsoft\Edge SxS", "msedge.exe")),
        product(Canary, &["brave-browser-nightly"], &["/opt/brave.com/brave-nightly/brave"],
            "Brave Browser Nightly", (r"BraveSoftware\Brave-Browser-Nightly", "brave.exe")),
    ]
};

/// Searched after `PATH`, which MCP hosts often leave nearly empty.
const LINUX_BIN: &[&str] = &["/usr/local/bin", "/usr/bin", "/snap/bin", "/run/current-system/sw/bin"];

/// All that discovery knows about a machine. Paths are joined as text, so any platform can be tested on any other.
pub(super) struct Host<'a> {
    pub(super) platform: Platform,
    pub(super) environment: &'a Environment,
    pub(super) exists: &'a dyn Fn(&Path) -> bool,
}

impl Host<'_> {
    pub(super) fn find(&self, options: &LaunchOptions) -> Result<PathBuf, LaunchError> {
        let LaunchOptions { browser_path, channel, .. } = options;
        let searched: Vec<PathBuf> = match browser_path {
            Some(path) => self.places_of_requested(path),
            None => PRODUCTS
                .iter()
                .filter(|p| p.channel == *channel)
                .flat_map(|p| self.places_of(p))
                .map(Into::into)
                .collect(),
        };
        match searched.iter().find(|path| (self.exists)(path)) {
            Some(found) => Ok(found.clone()),
            None => Err(LaunchError::NotFound { requested: browser_path.clone(), channel: *channel, searched }),
        }
    }

    fn places_of_requested(&self, path: &Path) -> Vec<PathBuf> {
        match path.to_str().filter(|name| !name.contains(['/', '\\'])) {
            Some(name) if self.platform == Platform::Windows && !name.contains('.') => {
                self.on_path(&[&format!("{name}.exe")]).into_iter().map(Into::into).collect()
            }
            Some(name) => self.on_path(&[name]).into_iter().map(Into::into).collect(),
            None => vec![path.into()],
        }
    }

    fn places_of(&self, product: &Product) -> Vec<String> {
        match self.platform {
            Platform::Linux => {
                let installed = product.linux.iter().map(ToString::to_string);
                self.on_path(product.commands).into_iter().chain(installed).collect()
            }
            Platform::MacOs => {
                let name = product.mac;
                let roots = [Some(""), self.variable("HOME")].into_iter().flatten();
                let installed = roots.map(|root| format!("{root}/Applications/{name}.app/Contents/MacOS/{name}"));
                installed.chain(self.on_path(product.commands)).collect()
            }
            Platform::Windows => {
                let (folder, executable) = product.windows;
                let installed = self.windows_roots().map(|root| format!(r"{root}\{folder}\Application\{executable}"));
                // Every channel's executable has the same name, so `PATH` cannot tell them apart.
                let on_path = (product.channel == Channel::Stable).then(|| self.on_path(&[executable]));
                installed.chain(on_path.into_iter().flatten()).collect()
            }
        }
    }

    fn windows_roots(&self) -> impl Iterator<Item = String> {
        let drive = self.variable("SYSTEMDRIVE").unwrap_or("C:");
        [
            ("LOCALAPPDATA", self.variable("USERPROFILE").map(|user| format!(r"{user}\AppData\Local"))),
            ("PROGRAMFILES", Some(format!(r"{drive}\Program Files"))),
            ("PROGRAMFILES(X86)", Some(format!(r"{drive}\Program Files (x86)"))),
        ]
        .into_iter()
        .filter_map(|(name, usual)| self.variable(name).map(String::from).or(usual))
    }

    /// The candidate paths on `PATH`. Relative entries are skipped, because the current folder may be an untrusted
    /// checkout.
    fn on_path(&self, names: &[&str]) -> Vec<String> {
        let path = self.variable("PATH").unwrap_or_default();
        let (mut dirs, separator): (Vec<_>, _) = match self.platform {
            Platform::Windows => (path.split(';').filter(|dir| dir.get(1..3) == Some(r":\")).collect(), '\\'),
            _ => (path.split(':').filter(|dir| dir.starts_with('/')).collect(), '/'),
        };
        if self.platform == Platform::Linux {
            let usual: Vec<_> = LINUX_BIN.iter().filter(|dir| !dirs.contains(dir)).collect();
            dirs.extend(usual);
        }
        dirs.iter().flat_map(|dir| names.iter().map(move |name| format!("{dir}{separator}{name}"))).collect()
    }

    fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name)?.to_str()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(platform: Platform, variables: &[(&str, &str)], files: &[&str], options: &LaunchOptions) -> Option<String> {
        let environment = Environment::new(platform, variables.iter().copied());
        let exists = |path: &Path| files.iter().any(|file| path.as_os_str() == *file);
        let found = Host { platform, environment: &environment, exists: &exists }.find(options);
        found.ok().map(|path| path.display().to_string())
    }

    fn on(channel: Channel) -> LaunchOptions {
        LaunchOptions { channel, ..LaunchOptions::default() }
    }

    #[test]
    fn well_known_places_need_no_variables() {
        for (platform, channel, file) in [
            (Platform::Linux, Channel::Stable, "/usr/bin/chromium"),
            (Platform::Linux, Channel::Stable, "/opt/brave.com/brave/brave"),
            (Platform::Linux, Channel::Dev, "/opt/google/chrome-unstable/chrome"),
            (Platform::MacOs, Channel::Stable, "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
            (
                Platform::MacOs,
                Channel::Beta,
                "/Applications/Microsoft Edge Beta.app/Contents/MacOS/Microsoft Edge Beta",
            ),
            (Platform::Windows, Channel::Stable, r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe"),
        ] {
            assert_eq!(find(platform, &[], &[file], &on(channel)).as_deref(), Some(file));
            assert_eq!(find(platform, &[], &[file], &on(Channel::Canary)), None, "another channel is no substitute");
        }
    }

    #[test]
    fn a_users_own_installation_is_found() {
        let mac = "/Users/ada/Applications/Chromium.app/Contents/MacOS/Chromium";
        assert_eq!(
            find(Platform::MacOs, &[("HOME", "/Users/ada")], &[mac], &on(Channel::Stable)).as_deref(),
            Some(mac)
        );

        let canary = r"D:\ada\AppData\Local\Google\Chrome SxS\Application\chrome.exe";
        for variable in [("LocalAppData", r"D:\ada\AppData\Local"), ("USERPROFILE", r"D:\ada")] {
            assert_eq!(find(Platform::Windows, &[variable], &[canary], &on(Channel::Canary)).as_deref(), Some(canary));
        }
    }

    #[test]
    fn the_path_comes_first_but_not_its_relative_entries() {
        let files = ["/usr/bin/chromium", "./chromium", "/own/chromium"];
        let found = find(Platform::Linux, &[("PATH", ".::/own")], &files, &on(Channel::Stable));
        assert_eq!(found.as_deref(), Some("/own/chromium"));
    }

    #[test]
    fn a_requested_browser_is_never_swapped_for_another() {
        let requested = |path: &str| LaunchOptions { browser_path: Some(path.into()), ..LaunchOptions::default() };
        let files = ["/usr/bin/chromium", "/usr/bin/brave", r"D:\bin\brave.exe"];
        assert_eq!(find(Platform::Linux, &[], &files, &requested("/missing/chromium")), None);
        assert_eq!(find(Platform::Linux, &[], &files, &requested("brave")).as_deref(), Some(files[1]));
        assert_eq!(
            find(Platform::Windows, &[("Path", r"C:\x;D:\bin")], &files, &requested("brave")).as_deref(),
            Some(files[2])
        );
    }
}
