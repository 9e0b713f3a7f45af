//! The Python and TypeScript clients. Their own tests are in their languages, and get the program and a site from here.

use std::{fs, process::Command};

use tabwire_testkit::Site;

use crate::support::{User, succeeded};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn run_tests(mut tests: Command) {
    let site = Site::start();
    let rows: String = (1..=900).map(|row| format!("<tr><td>A crate of apples, number {row}<td>{row}")).collect();
    site.page("/stock", format!("<table><tr><th>Crate<th>Kilos{rows}</table>"));
    site.page("/", "<input aria-label=Name><button onclick='this.textContent = `Saved`'>Save</button>");
    tests.env("PROGRAM", env!("CARGO_BIN_EXE_tabwire")).env("SITE", site.url(""));
    succeeded(tests.output().expect("the interpreter; run cargo xtask setup"));
}

#[test]
fn the_python_client_passes_its_tests() {
    let user = User::new();
    let mut python = user.program(&crate::support::python());
    python.arg(format!("{ROOT}/clients/python/test_browser.py"));
    run_tests(python);
}

#[test]
fn the_typescript_client_passes_its_tests() {
    let user = User::new();
    let mut compiler =
        user.program(&format!("{ROOT}/node_modules/.bin/tsc{}", if cfg!(windows) { ".cmd" } else { "" }));
    succeeded(compiler.args(["--project", &format!("{ROOT}/clients/typescript"), "--outDir", "lib"]).output().unwrap());
    for file in ["package.json", "browser.test.mjs"] {
        fs::copy(format!("{ROOT}/clients/typescript/{file}"), user.path(file)).unwrap();
    }
    let mut node = user.program("node");
    node.arg("browser.test.mjs");
    run_tests(node);
}
