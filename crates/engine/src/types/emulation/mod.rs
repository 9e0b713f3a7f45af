//! What a tab pretends to be.

mod devices;
mod settings;
mod speeds;

pub(crate) use devices::Device;
pub(crate) use settings::unknown_timezone;
pub use settings::{Aspect, Emulated, Emulation};
pub(crate) use speeds::Conditions;
