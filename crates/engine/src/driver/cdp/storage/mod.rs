//! Cookies and local storage.

mod cookies;
mod local_storage;
