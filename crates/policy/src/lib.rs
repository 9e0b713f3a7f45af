//! Pure decisions about where a browser may go and which files it may touch.
//!
//! Nothing here opens a connection or writes a file; [`Folders`] reads the file system to resolve links and find keys.
//! A caller can narrow a policy, never widen it.

pub mod address;
mod credentials;
mod envelope;
mod fence;
mod file_name;
mod folders;
mod network;
mod private_key;
mod redactor;
pub mod script;
mod secrets;
mod sensitive;
mod spelling;
mod tier;
mod url_rule;

pub use address::AddressError;
pub use credentials::holds_credential;
pub use envelope::untrusted;
pub use fence::{Blocked, Fence, FenceError};
pub use file_name::safe_file_name;
pub use folders::{Folders, PathError};
pub use network::Network;
pub use redactor::Redactor;
pub use secrets::{SecretError, Secrets};
pub use sensitive::{is_secret, is_secret_name, looks_generated};
pub use tier::{Tier, UnknownTier};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
