//! Regenerates the pages of the manual that are derived from code.

use anyhow::Result;

use crate::shell;

/// The generators are tests, so that xtask builds without the engine and a stale page fails the tests.
pub(crate) fn run() -> Result<()> {
    let arguments = ["test", "--workspace", "--all-features", "--lib", "--bins", "manual::"];
    shell::run(shell::cargo().args(arguments).env("UPDATE_DOCS", "1"))
}
