//! Measures the product against outside references.

pub(crate) mod ask;
pub(crate) mod client;
mod hosts;
mod journey;
mod miniwob;
pub(crate) mod names;
pub(crate) mod targets;
mod widgets;

/// A measurement.
#[derive(clap::Subcommand)]
pub(crate) enum Eval {
    /// Score the local answerer on labelled questions about pages.
    Ask(ask::Ask),
    /// Have the real Claude Code, Codex, Gemini CLI and pi fill in a form, with a scripted model.
    Hosts(hosts::Hosts),
    /// Play ten steps on a new Gitea, and check each through its API.
    Journey(journey::Journey),
    /// Solve MiniWoB++ tasks from tabwire's results alone.
    Miniwob(miniwob::Miniwob),
    /// Compare the roles and names in our snapshots with Chromium's own accessibility tree.
    Names(names::Names),
    /// Score the local target classifier on labelled pages.
    Targets(targets::Targets),
    /// Set the controls of real component libraries, each in one call.
    Widgets(widgets::Widgets),
}

impl Eval {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self {
            Eval::Ask(eval) => eval.run(),
            Eval::Hosts(eval) => eval.run(),
            Eval::Journey(eval) => eval.run(),
            Eval::Miniwob(eval) => eval.run(),
            Eval::Names(eval) => eval.run(),
            Eval::Targets(eval) => eval.run(),
            Eval::Widgets(eval) => eval.run(),
        }
    }
}
