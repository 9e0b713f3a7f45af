//! What can be known of a keyring without a question to the user.

use std::time::Duration;

use super::linux;
use crate::{Computer, computer::System};

/// A keyring that takes longer than this to answer is treated as absent.
const TIMEOUT: Duration = Duration::from_secs(10);

/// The keyring that holds the keys of a user's browsers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyringState {
    /// Such as `Secret Service`.
    pub name: &'static str,
    /// `None` if only using it would tell.
    pub is_locked: Option<bool>,
}

impl KeyringState {
    /// `None` if no keyring answers. It starts no daemon, unlocks nothing and reads no key. It runs on tokio.
    pub async fn of(computer: &Computer) -> Option<Self> {
        match computer.system {
            System::Linux => tokio::time::timeout(TIMEOUT, linux::state(computer)).await.ok().flatten(),
            System::Mac => Some(Self { name: "Keychain", is_locked: None }),
            System::Windows => Some(Self { name: "Windows data protection", is_locked: None }),
        }
    }
}
