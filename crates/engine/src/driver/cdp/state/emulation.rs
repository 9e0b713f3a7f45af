//! What emulation remembers of the browser.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

#[derive(Default)]
pub(crate) struct EmulationState {
    /// The browser's major version, which an Android device's user agent names.
    pub(crate) version: AtomicU32,
    /// The geolocation permission has been granted to all pages. A tab without an emulated position must then be kept
    /// from learning the real one.
    pub(crate) grants_location: AtomicBool,
    /// Some tab uses or has used emulation. Until then, new targets skip the emulation set-up.
    pub(crate) is_used: AtomicBool,
}

impl EmulationState {
    pub(crate) fn note_product(&self, product: &str) {
        self.version.store(major_version(product).unwrap_or_default(), Ordering::Relaxed);
    }
}

/// The major version of a product such as `Chrome/156.0.1.2`.
pub(crate) fn major_version(product: &str) -> Option<u32> {
    product.rsplit('/').next()?.split('.').next()?.parse().ok()
}
