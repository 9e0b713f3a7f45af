//! On Linux, asks the linker for a layout in which the program has to map few of its pages.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

/// Puts the functions that an ordinary call runs side by side. `cargo xtask hot-code` writes it.
const SCRIPT: &str = "hot_code.ld";
/// Shrinks the table that the loader reads at every start from megabytes to kilobytes. It needs glibc 2.36.
const PACKED_RELOCATIONS: &str = "-Wl,-z,pack-relative-relocs";

fn main() {
    println!("cargo::rerun-if-changed={SCRIPT}");
    let variable = |name| env::var(name).unwrap_or_default();
    // The script adds many seconds to a link, which is too much for a debug build.
    if variable("OPT_LEVEL") == "0"
        || variable("CARGO_CFG_TARGET_OS") != "linux"
        || variable("TARGET") != variable("HOST")
    {
        return;
    }
    let script = format!("-T{}", Path::new(&variable("CARGO_MANIFEST_DIR")).join(SCRIPT).display());
    // The published archives are linked by another linker, for systems older than this one.
    let packed = env::var_os("RUSTC_LINKER").is_none().then_some(PACKED_RELOCATIONS);
    for argument in [Some(script.as_str()), packed].into_iter().flatten().filter(|it| works(it) == Some(true)) {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

/// Whether an empty program links and runs with this argument. Not every linker and loader knows it.
fn works(argument: &str) -> Option<bool> {
    let folder = PathBuf::from(env::var_os("OUT_DIR")?);
    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    fs::write(&source, "fn main() {}").ok()?;
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(&source).arg("-o").arg(&program).arg(format!("-Clink-arg={argument}"));
    rustc.args(flags.split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    let succeeds = |command: &mut Command| command.stdout(Stdio::null()).status().is_ok_and(|it| it.success());
    Some(succeeds(&mut rustc) && succeeds(&mut Command::new(program)))
}
