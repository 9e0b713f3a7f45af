//! Where each browser's key is kept, and fetching it from there.

#[cfg(windows)]
mod dpapi;
#[cfg(target_os = "linux")]
mod linux;
mod state;

use std::path::PathBuf;

use base64::{Engine, engine::general_purpose::STANDARD};
pub use state::KeyringState;
use zeroize::Zeroizing;

use crate::{Browser, Computer, Profile, Skip, cipher::Key, computer::System, profile::LocalState};

type Bytes = Zeroizing<Vec<u8>>;

/// A place that may have a key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// A password that is built into Chromium for Linux.
    Fixed(&'static str),
    SecretService {
        application: &'static str,
    },
    KWallet {
        name: &'static str,
    },
    Keychain {
        service: &'static str,
        account: &'static str,
    },
    /// The `Local State` in this folder.
    Dpapi(PathBuf),
}

/// Why a source gave no key.
#[derive(Debug, thiserror::Error)]
#[error("{keyring} gave no key: {problem}")]
pub(crate) struct NoKey {
    keyring: &'static str,
    problem: String,
}

/// The places to try, in order, for values with this prefix; or why there are none.
pub(crate) fn sources(
    computer: &Computer,
    profile: &Profile,
    prefix: &[u8],
) -> Result<Vec<Source>, (Skip, &'static str)> {
    match (computer.system, prefix) {
        (System::Linux, b"v10") => Ok(vec![Source::Fixed("peanuts"), Source::Fixed("")]),
        (System::Linux, b"v11") => Ok(linux_sources(profile.browser, computer.is_kde)),
        (System::Mac, b"v10") => Ok(vec![keychain_item(profile.browser)]),
        (System::Windows, b"v10") => Ok(vec![Source::Dpapi(profile.root.clone())]),
        (_, b"v12") => Err((Skip::AppBound, "the key of v12 cookies is in the desktop portal, for that browser alone")),
        (_, b"v20") => Err((Skip::AppBound, "v20 cookies have app-bound encryption, which only that browser can undo")),
        _ => Err((Skip::Undecryptable, "some cookies are encrypted in a way that is not known")),
    }
}

fn linux_sources(browser: Browser, is_kde: bool) -> Vec<Source> {
    let names: &[_] = match browser {
        Browser::Chrome => &[("Chrome", "chrome")],
        Browser::Vivaldi => &[("Chrome", "chrome"), ("Vivaldi", "vivaldi")],
        Browser::Brave => &[("Brave", "brave")],
        Browser::Edge => &[("Chromium", "chromium"), ("Microsoft Edge", "msedge")],
        Browser::Helium => &[("Chromium", "chromium"), ("Helium", "helium")],
        _ => &[("Chromium", "chromium")],
    };
    let services = names.iter().map(|(_, application)| Source::SecretService { application });
    let wallets = names.iter().map(|(name, _)| Source::KWallet { name });
    let mut sources: Vec<_> =
        if is_kde { wallets.chain(services).collect() } else { services.chain(wallets).collect() };
    // Chromium encrypts with an empty password when its keyring gave it none.
    sources.push(Source::Fixed(""));
    sources
}

fn keychain_item(browser: Browser) -> Source {
    let (service, account) = match browser {
        Browser::Chrome => ("Chrome Safe Storage", "Chrome"),
        Browser::Brave => ("Brave Safe Storage", "Brave"),
        Browser::Edge => ("Microsoft Edge Safe Storage", "Microsoft Edge"),
        Browser::Arc => ("Arc Safe Storage", "Arc"),
        Browser::Vivaldi => ("Vivaldi Safe Storage", "Vivaldi"),
        Browser::Opera => ("Opera Safe Storage", "Opera"),
        Browser::Helium => ("Helium Storage Key", "Helium"),
        Browser::Chromium | Browser::Firefox => ("Chromium Safe Storage", "Chromium"),
    };
    Source::Keychain { service, account }
}

impl Source {
    /// Fetches the keys from this source. The keyring may prompt the user first.
    pub(crate) async fn fetch(&self, computer: &Computer) -> Result<Vec<Key>, NoKey> {
        let (keyring, secrets) = match self {
            Self::Fixed(password) => return Ok(vec![Key::linux(password.as_bytes())]),
            Self::SecretService { application } => {
                ("Secret Service", linux::secret_service(computer, application).await)
            }
            Self::KWallet { name } => ("KWallet", linux::kwallet(computer, name).await.map(|it| vec![it])),
            Self::Keychain { service, account } => {
                ("the Keychain", keychain(service, account).await.map(|it| vec![it]))
            }
            Self::Dpapi(root) => (
                "Windows",
                protected_key(&LocalState::read(root)).and_then(|it| dpapi::unprotect(&it)).map(|it| vec![it]),
            ),
        };
        let secrets = secrets.map_err(|problem| NoKey { keyring, problem })?;
        Ok(secrets.into_iter().map(|secret| self.key_from(secret)).collect())
    }

    pub(crate) fn key_from(&self, secret: Bytes) -> Key {
        match self {
            Self::Keychain { .. } => Key::mac(&secret),
            Self::Dpapi(_) => Key::Gcm(secret),
            _ => Key::linux(&secret),
        }
    }
}

pub(crate) fn protected_key(state: &LocalState) -> Result<Vec<u8>, String> {
    let decoded = state.os_crypt.encrypted_key.as_ref().and_then(|key| STANDARD.decode(key).ok());
    let key = decoded.as_deref().and_then(|key| key.strip_prefix(b"DPAPI"));
    key.map(<[u8]>::to_vec).ok_or_else(|| "the browser's Local State has none".to_owned())
}

const ELSEWHERE: &str = "this system does not have it";

#[cfg(target_os = "macos")]
async fn keychain(service: &'static str, account: &'static str) -> Result<Bytes, String> {
    let read = move || security_framework::passwords::get_generic_password(service, account).map(Zeroizing::new);
    tokio::task::spawn_blocking(read).await.map_err(|error| error.to_string())?.map_err(|error| error.to_string())
}

#[cfg(not(target_os = "macos"))]
async fn keychain(_service: &str, _account: &str) -> Result<Bytes, String> {
    Err(ELSEWHERE.to_owned())
}

#[cfg(not(windows))]
mod dpapi {
    pub(super) fn unprotect(_protected: &[u8]) -> Result<super::Bytes, String> {
        Err(super::ELSEWHERE.to_owned())
    }
}

#[cfg(not(target_os = "linux"))]
mod linux {
    use super::{Bytes, Computer, ELSEWHERE};

    pub(super) async fn secret_service(_computer: &Computer, _application: &str) -> Result<Vec<Bytes>, String> {
        Err(ELSEWHERE.to_owned())
    }

    pub(super) async fn state(_computer: &Computer) -> Option<super::KeyringState> {
        None
    }

    pub(super) async fn kwallet(_computer: &Computer, _name: &str) -> Result<Bytes, String> {
        Err(ELSEWHERE.to_owned())
    }
}
