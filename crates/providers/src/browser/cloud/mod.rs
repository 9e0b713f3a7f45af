//! Browsers that a service rents out.

mod api;
mod browser_use;
mod browserbase;
mod browserless;
mod custom;
mod fault;
mod moment;
mod private;
mod rental;
mod service;
mod steel;
#[cfg(test)]
mod tests;
mod vendors;

pub use custom::HttpBackend;
pub use vendors::{Cloud, CloudOptions};
