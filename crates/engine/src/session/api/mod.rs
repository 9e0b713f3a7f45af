//! The public methods of a session, by topic.

mod collect;
mod cookie_import;
#[cfg(feature = "cookie-stores")]
mod cookie_profiles;
mod cookies;
mod debugging;
mod hand_off;
#[cfg(feature = "live-view")]
mod live_view;
mod overrides;
mod page;
mod page_tools;
#[cfg(feature = "clouds")]
mod service;
mod site_data;
mod state;
mod tabs;
mod traffic;
