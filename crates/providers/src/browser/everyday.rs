//! Finds the browser that the user has running, if they have switched remote debugging on in it.

use std::{
    env, fs,
    net::Ipv4Addr,
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{
    endpoint::Endpoint,
    error::{ProviderError, ProviderErrorKind},
    launch::Channel,
};

/// The data folders of the stable channel: on Linux, on macOS and on Windows.
const PRODUCTS: [[&str; 3]; 4] = [
    ["google-chrome", "Google/Chrome", "Google/Chrome"],
    ["chromium", "Chromium", "Chromium"],
    ["microsoft-edge", "Microsoft Edge", "Microsoft/Edge"],
    ["BraveSoftware/Brave-Browser"; 3],
];
/// Where snaps and flatpaks keep what others keep in `~/.config`, under the home folder.
const CONFINED_ROOTS: [&str; 6] = [
    "snap/chromium/common",
    "snap/brave/current/.config",
    ".var/app/com.google.Chrome/config",
    ".var/app/org.chromium.Chromium/config",
    ".var/app/com.microsoft.Edge/config",
    ".var/app/com.brave.Browser/config",
];

/// Where a running browser of the user's takes DevTools connections.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct EverydayBrowser {
    port: u16,
    path: String,
}

impl EverydayBrowser {
    /// Looks in the data folders of Chrome, Chromium, Edge and Brave, or only in `folder`. Of several that run, the one
    /// that was started last is taken.
    ///
    /// # Errors
    /// If none runs with remote debugging on. The hint says how to switch that on.
    pub async fn find(channel: Channel, folder: Option<&Path>) -> Result<Self, ProviderError> {
        let folders = folder.map_or_else(|| data_folders(channel), |folder| vec![folder.to_owned()]);
        let mut announced: Vec<_> = folders.iter().filter_map(|folder| Self::announced_in(folder)).collect();
        announced.sort_by_key(|(started, _)| std::cmp::Reverse(*started));
        for (_, browser) in announced {
            // The file stays after its browser has quit.
            if browser.is_running().await {
                return Ok(browser);
            }
        }
        Err(ProviderError::new(
            ProviderErrorKind::AttachFailed,
            "no running Chrome, Edge or Brave has remote debugging on",
        )
        .hint(
            "ask the user to open chrome://inspect/#remote-debugging in their browser, version 144 or later, to \
                 tick the box there, and to leave the browser running",
        ))
    }

    fn announced_in(folder: &Path) -> Option<(SystemTime, Self)> {
        let file = folder.join("DevToolsActivePort");
        let text = fs::read_to_string(&file).ok()?;
        let mut lines = text.lines().map(str::trim);
        let (port, path) = (lines.next()?.parse().ok()?, lines.next().filter(|path| path.starts_with('/'))?);
        Some((file.metadata().ok()?.modified().ok()?, Self { port, path: path.to_owned() }))
    }

    /// Its port on this machine.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Whether anything listens at its port. Finding that out puts no question to the user.
    pub async fn is_running(&self) -> bool {
        tokio::net::TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).await.is_ok()
    }

    /// Its WebSocket, for [`Approvals::connect`](crate::Approvals::connect).
    ///
    /// # Errors
    /// If the browser announced no usable path.
    pub fn endpoint(&self) -> Result<Endpoint, ProviderError> {
        Endpoint::new(&format!("ws://127.0.0.1:{}{}", self.port, self.path), Vec::new())
    }
}

fn data_folders(channel: Channel) -> Vec<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let in_home = |path: &str| env::home_dir().map(|home| home.join(path));
    let (system, roots) = match env::consts::OS {
        "macos" => (1, vec![in_home("Library/Application Support")]),
        "windows" => (2, vec![variable("LOCALAPPDATA").or_else(|| in_home("AppData/Local"))]),
        _ => {
            let usual = [variable("CHROME_CONFIG_HOME"), variable("XDG_CONFIG_HOME"), in_home(".config")];
            (0, usual.into_iter().chain(CONFINED_ROOTS.map(in_home)).collect())
        }
    };
    let endings: &[&str] = match channel {
        Channel::Stable => &[""],
        Channel::Beta => &["-beta", " Beta", "-Beta"],
        Channel::Dev => &["-unstable", "-dev", " Dev"],
        Channel::Canary => &["-canary", " Canary", " SxS", "-Nightly"],
    };
    let inner = if cfg!(windows) { "/User Data" } else { "" };
    let names = PRODUCTS.iter().flat_map(|it| endings.iter().map(move |end| format!("{}{end}{inner}", it[system])));
    names.flat_map(|name| roots.iter().flatten().map(move |root| root.join(&name))).collect()
}
