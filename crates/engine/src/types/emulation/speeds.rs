//! Slow networks, with the figures of DevTools' presets.

use serde::Serialize;

use super::settings::{bad, folded};
use crate::types::error::Result;

/// The value that means "no limit" for a throughput in the DevTools protocol.
const UNLIMITED: f64 = -1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(super) enum Speed {
    #[serde(rename = "slow-3g")]
    Slow3g,
    #[serde(rename = "slow-4g")]
    Slow4g,
    #[serde(rename = "fast-4g")]
    Fast4g,
}

impl Speed {
    pub(super) fn named(name: &str) -> Result<Self> {
        match &*folded(name) {
            "slow3g" | "3g" => Ok(Self::Slow3g),
            // DevTools has used both names for the same preset.
            "slow4g" | "fast3g" => Ok(Self::Slow4g),
            "fast4g" | "4g" => Ok(Self::Fast4g),
            _ => Err(bad("network must be slow-3g, slow-4g, fast-4g or none; offline cuts it")),
        }
    }
}

/// The emulated network conditions of a tab.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Conditions {
    pub offline: bool,
    pub(super) speed: Option<Speed>,
}

impl Conditions {
    pub(crate) fn are_real(self) -> bool {
        self == Self::default()
    }

    /// The latency in milliseconds, then the download and upload throughput in bytes per second.
    pub(crate) fn figures(self) -> (f64, f64, f64) {
        match self.speed {
            None => (0.0, UNLIMITED, UNLIMITED),
            Some(Speed::Slow3g) => (2000.0, 50_000.0, 50_000.0),
            Some(Speed::Slow4g) => (562.5, 180_000.0, 84_375.0),
            Some(Speed::Fast4g) => (165.0, 1_012_500.0, 168_750.0),
        }
    }
}
