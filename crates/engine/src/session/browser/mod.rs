//! A browser from its lease to its release.

pub(crate) mod acquire;
mod choice;
mod hand_off;
mod handle;
mod reconnect;
mod recordings;
mod retention;
mod tabs;
mod unsaved;

pub(crate) use acquire::Acquired;
pub(crate) use choice::BrowserChoice;
pub(crate) use hand_off::{HandOff, Phase};
pub(crate) use handle::{BROWSER_TIMEOUT, Browser, BrowserSlot, LeaseInfo, Lifecycle, TabSlot};
pub(crate) use reconnect::keep;
pub(crate) use recordings::{RecordingKind, has_any};
pub(crate) use retention::Retention;
