//! Cookies and local storage.

pub(crate) mod cookies;
mod local_storage;
