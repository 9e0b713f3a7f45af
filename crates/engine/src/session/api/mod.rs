//! The public methods of a session, by topic.

mod cookie_import;
#[cfg(feature = "cookie-stores")]
mod cookie_profiles;
mod cookies;
mod debugging;
mod hand_off;
mod page;
#[cfg(feature = "clouds")]
mod service;
mod state;
mod tabs;
mod traffic;
