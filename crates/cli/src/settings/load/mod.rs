//! Reads the sources of settings, and lays them over each other.

pub(crate) mod choices;
pub(crate) mod layer;
pub(crate) mod sources;
