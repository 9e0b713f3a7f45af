//! Reads cookies from installed browsers and from exported files.
//!
//! [`Stores`] finds browser profiles and decrypts the cookies of named [`Domains`]. [`read_file`] reads an export, and
//! [`storage_state`] writes one. Both ways give a [`Jar`].
//!
//! A profile is only ever read, and no value reaches `Debug` or an error. Asking for consent is the caller's job.

mod browser;
#[cfg(feature = "stores")]
mod cipher;
#[cfg(feature = "stores")]
mod computer;
mod cookie;
mod domains;
mod error;
mod file;
mod jar;
#[cfg(feature = "stores")]
mod keyring;
#[cfg(feature = "stores")]
mod profile;
#[cfg(feature = "stores")]
mod store;
#[cfg(feature = "stores")]
mod stores;
#[cfg(test)]
#[cfg(feature = "stores")]
mod tests;
mod tokens;

pub use browser::Browser;
#[cfg(feature = "stores")]
pub use computer::Computer;
pub use cookie::{Cookie, Partition, Priority, SameSite, Secret};
pub use domains::Domains;
pub use error::Error;
pub use file::{read_file, storage_state};
pub use jar::{Jar, LocalStorage, Skip};
#[cfg(feature = "stores")]
pub use keyring::KeyringState;
#[cfg(feature = "stores")]
pub use profile::Profile;
#[cfg(feature = "stores")]
pub use stores::Stores;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
