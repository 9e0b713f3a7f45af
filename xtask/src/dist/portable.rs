//! Builds the program so that it runs on older systems than this one.

use std::{fs, path::PathBuf};

use anyhow::{Result, ensure};

use super::wheel::glibc_needed;
use crate::{demo, setup, shell};

/// The minor version of glibc in Debian 10 and RHEL 8.
const OLDEST_GLIBC: u32 = 28;
const ZIG: &str = "ziglang==0.17.1 cargo-zigbuild==0.24.1";

pub(super) fn build() -> Result<PathBuf> {
    let (mut cargo, host) = (shell::cargo(), shell::host_tuple()?);
    // In the usual target folder, Cargo would put the build of the profile `dist` among the packages.
    let folder = crate::root().join("target/portable");
    if !cfg!(target_os = "linux") {
        // Otherwise the program would need the Visual C++ runtime, which a new Windows lacks.
        let flags =
            cfg!(windows).then_some(r#"--config=target.'cfg(windows)'.rustflags=["-Ctarget-feature=+crt-static"]"#);
        return demo::built_by(
            cargo.env("CARGO_TARGET_DIR", folder).args(["build", "--target", &host]).args(flags),
            "dist",
        );
    }
    // Zig links against any version of glibc, whatever this machine has.
    let mut zigbuild = shell::from_folder(&setup::python_environment("zig", ZIG)?, "cargo-zigbuild")?;
    zigbuild.env("CARGO_TARGET_DIR", folder);
    let binary = demo::built_by(zigbuild.args(["zigbuild", "--target", &format!("{host}.2.{OLDEST_GLIBC}")]), "dist")?;
    let needed = glibc_needed(&fs::read(&binary)?).unwrap_or_default();
    ensure!(needed <= OLDEST_GLIBC, "the program needs glibc 2.{needed}");
    Ok(binary)
}
