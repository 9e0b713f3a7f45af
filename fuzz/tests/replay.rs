//! Runs each target's program on its seeds and on the inputs that once broke it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn inputs(folder: &str, target: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join(target));
    entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn replay(target: &str, program: &str) {
    let seeds = inputs("seeds", target);
    assert!(!seeds.is_empty(), "{target} has no seeds");
    for input in seeds.into_iter().chain(inputs("regressions", target)) {
        let output = Command::new(program).arg(&input).output().unwrap();
        assert!(output.status.success(), "{}: {}", input.display(), String::from_utf8_lossy(&output.stderr));
    }
}

macro_rules! targets {
    ($($target:ident),*) => {$(
        #[test]
        fn $target() {
            replay(stringify!($target), env!(concat!("CARGO_BIN_EXE_", stringify!($target))));
        }
    )*};
}

targets!(codecs, cookies, har, rows, selectors, snapshot_bytes, snapshot_structured, updates);
