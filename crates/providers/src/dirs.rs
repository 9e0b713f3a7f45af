//! Where tabwire keeps its state.

use std::path::PathBuf;

use etcetera::BaseStrategy;

pub(crate) const STATE_FOLDER: &str = "tabwire";

/// Where tabwire stores its state, unless a home is set. `None` if the user has no home folder.
pub fn state_dir() -> Option<PathBuf> {
    // Windows has no state folder; its cache folder is the local application data.
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.state_dir().unwrap_or_else(|| folders.cache_dir()).join(STATE_FOLDER))
}
