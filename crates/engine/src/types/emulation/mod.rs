//! Emulation of devices, locales, locations and network conditions.

mod devices;
mod settings;
mod speeds;

pub(crate) use devices::Device;
pub(crate) use settings::unknown_timezone;
pub use settings::{Aspect, Emulated, Emulation};
pub(crate) use speeds::Conditions;
