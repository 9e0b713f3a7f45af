//! Where downloaded builds of Chrome for Testing are kept.

use std::{
    env::consts::{ARCH, OS},
    fmt, fs,
    path::{Path, PathBuf},
};

use super::options::LaunchOptions;
use crate::dirs::state_dir;

const FOLDER: &str = "browsers";

/// Chrome for Testing's name for this system, if it is built for it.
pub(super) fn platform() -> Option<&'static str> {
    match (OS, ARCH) {
        ("linux", "x86_64") => Some("linux64"),
        ("linux", "aarch64") => Some("linux-arm64"),
        ("macos", "x86_64") => Some("mac-x64"),
        ("macos", "aarch64") => Some("mac-arm64"),
        ("windows", "x86") => Some("win32"),
        ("windows", _) => Some("win64"),
        _ => None,
    }
}

/// The browser in an unpacked archive, if it is there.
pub(super) fn executable_in(build: &Path) -> Option<PathBuf> {
    let file = match OS {
        "macos" => "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
        "windows" => "chrome.exe",
        _ => "chrome",
    };
    Some(build.join(format!("chrome-{}", platform()?)).join(file)).filter(|file| file.is_file())
}

/// A browser version. It consists of four numbers, so it is always safe to use in a URL or as a folder's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version([u32; 4]);

impl Version {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let numbers: Vec<u32> = text.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        numbers.try_into().ok().map(Self)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, build, patch] = self.0;
        write!(out, "{major}.{minor}.{build}.{patch}")
    }
}

/// The folder of one channel, with a folder for each version.
pub(super) struct InstalledBuilds(pub(super) PathBuf);

impl InstalledBuilds {
    /// `None` without a home folder.
    pub(super) fn of(options: &LaunchOptions) -> Option<Self> {
        let home = std::path::absolute(options.home.clone().or_else(state_dir)?).ok()?;
        Some(Self(home.join(FOLDER).join(options.channel.to_string())))
    }

    /// Each version with its executable, the newest last.
    pub(super) fn builds(&self) -> Vec<(Version, PathBuf)> {
        let build = |entry: fs::DirEntry| Version::parse(entry.file_name().to_str()?).zip(executable_in(&entry.path()));
        let mut builds: Vec<_> = fs::read_dir(&self.0).into_iter().flatten().flatten().filter_map(build).collect();
        builds.sort();
        builds
    }
}
