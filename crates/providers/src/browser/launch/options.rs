//! What a caller can choose about a launch.

use std::{fmt, path::PathBuf, str::FromStr};

use tabwire_cdp_wire::Codec;

/// How to launch a browser. Start from `default()` and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LaunchOptions {
    /// The executable to run, instead of looking for one. A bare name is looked up on `PATH`.
    pub browser_path: Option<PathBuf>,
    /// Which release channel to look for.
    pub channel: Channel,
    /// Whether to run without a window. On by default.
    pub headless: bool,
    /// More flags. They override the defaults, and feature lists are merged with them.
    pub args: Vec<String>,
    /// The window's width and height in pixels, toolbars included. 1280 by 720 by default.
    pub window: (u32, u32),
    /// Keeps temporary profiles under this folder's `profiles`, instead of in the system's temporary folder.
    pub home: Option<PathBuf>,
    /// A user data folder of the user's own, in place of a temporary profile. It is never cleared or removed.
    pub user_data_dir: Option<PathBuf>,
    /// More environment variables for the browser to inherit, by name. A final `*` matches any ending.
    pub env_pass: Vec<String>,
    /// Environment variables to withhold, in the same form. This wins over `env_pass` and the defaults.
    pub env_remove: Vec<String>,
    /// The pipe's encoding. CBOR, the default, is the faster one.
    pub codec: Codec,
}

impl Default for LaunchOptions {
    fn default() -> Self {
        Self {
            browser_path: None,
            channel: Channel::default(),
            headless: true,
            args: Vec::new(),
            window: (1280, 720),
            home: None,
            user_data_dir: None,
            env_pass: Vec::new(),
            env_remove: Vec::new(),
            codec: Codec::Cbor,
        }
    }
}

/// A browser's release channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Channel {
    /// The ordinary release.
    #[default]
    Stable,
    /// The next release.
    Beta,
    /// Weekly builds.
    Dev,
    /// Daily builds, which Brave calls Nightly.
    Canary,
}

/// The text is not the name of a [`Channel`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a channel; use stable, beta, dev or canary")]
pub struct UnknownChannel(String);

impl Channel {
    fn name(self) -> &'static str {
        match self {
            Self::Stable => "stable",
            Self::Beta => "beta",
            Self::Dev => "dev",
            Self::Canary => "canary",
        }
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Channel {
    type Err = UnknownChannel;

    fn from_str(name: &str) -> Result<Self, UnknownChannel> {
        [Self::Stable, Self::Beta, Self::Dev, Self::Canary]
            .into_iter()
            .find(|channel| channel.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnknownChannel(name.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_channel_is_parsed_by_name() {
        assert_eq!("Canary".parse(), Ok(Channel::Canary));
        assert_eq!("nightly".parse::<Channel>(), Err(UnknownChannel("nightly".into())));
    }
}
