//! The permission tiers of actions.

use std::{fmt, str::FromStr};

/// The permission that an action needs. Each tier includes those before it, and the default includes all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    /// Loads pages and looks at them.
    Read,
    /// Sends input to a page, or writes a file.
    Write,
    /// Runs the caller's script, or takes over a sign-in or a browser.
    #[default]
    Exec,
}

/// A word is none of `read`, `write` and `exec`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a tier is read, write or exec")]
#[non_exhaustive]
pub struct UnknownTier;

impl Tier {
    /// Every tier, lowest first.
    pub const ALL: [Tier; 3] = [Tier::Read, Tier::Write, Tier::Exec];

    fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Exec => "exec",
        }
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl FromStr for Tier {
    type Err = UnknownTier;

    fn from_str(word: &str) -> Result<Self, UnknownTier> {
        Self::ALL.into_iter().find(|tier| tier.name() == word).ok_or(UnknownTier)
    }
}
