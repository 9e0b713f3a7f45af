//! Names that nobody can guess.

use ring::rand::{SystemRandom, generate};
use tabwire_engine::Result;

use super::runtime::internal;

/// Returns `BYTES` random bytes from the system's secure generator, in hexadecimal.
pub(crate) fn hex<const BYTES: usize>() -> Result<String> {
    let bytes = generate::<[u8; BYTES]>(&SystemRandom::new()).map_err(|error| internal("no randomness", &error))?;
    Ok(bytes.expose().iter().map(|byte| format!("{byte:02x}")).collect())
}
