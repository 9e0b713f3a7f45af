//! Development tasks for the tabwire workspace.

mod bench;
mod clients;
mod codegen;
mod cross;
mod demo;
mod dist;
mod docs;
mod eval;
mod explore;
mod fit;
mod fuzz;
mod labelled;
mod packages;
mod setup;
mod shell;
mod test;
mod tidy;

use std::path::Path;

use clap::Parser;

/// Development tasks for the tabwire workspace.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install what is missing, build tabwire and drive a bundled page.
    Demo(demo::Demo),
    /// Install what is missing, and run every test.
    Test(test::Test),
    /// Install what the tests and checks need: a browser, Node.js and its packages.
    Setup,
    /// Check which crate uses which, and the lockfiles.
    Tidy,
    /// Run clippy for macOS and Windows.
    Cross,
    /// Regenerate docs/actions.md.
    Docs,
    /// Generate the typed parts of the Python and TypeScript clients.
    Clients(clients::Clients),
    /// Build this machine's packages, in target/dist.
    Dist(dist::Dist),
    /// Package every crate, and run the example of each library from a project outside the workspace.
    Packages,
    /// Generate the protocol types of cdp-wire from the pinned DevTools protocol.
    Codegen(codegen::Codegen),
    /// Measure the product against outside references.
    #[command(subcommand)]
    Eval(eval::Eval),
    /// Fit the word vectors and the networks of the local classifier and answerer. `cargo fit` runs it optimised.
    Fit(fit::Fit),
    /// Walk through an application at random, and check each result against the browser's own account.
    Explore(explore::Explore),
    /// Measure speed, size and endurance.
    Bench(bench::Bench),
    /// Write the linker script that puts the functions of ordinary calls side by side. It needs valgrind.
    HotCode,
    /// Fuzz the parsers with cargo-fuzz.
    Fuzz(fuzz::Fuzz),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Demo(task) => task.run(),
        Task::Test(task) => task.run(),
        Task::Setup => setup::all(),
        Task::Tidy => tidy::run(),
        Task::Cross => cross::run(),
        Task::Docs => docs::run(),
        Task::Clients(task) => task.run(),
        Task::Dist(task) => task.run(),
        Task::Packages => packages::run(),
        Task::Codegen(task) => task.run(),
        Task::Eval(task) => task.run(),
        Task::Fit(task) => task.run(),
        Task::Explore(task) => task.run(),
        Task::Bench(task) => task.run(),
        Task::HotCode => bench::hot_code::run(),
        Task::Fuzz(task) => task.run(),
    }
}

/// The root of the workspace.
fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}
