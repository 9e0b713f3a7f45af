//! Shell completions, made from the grammar.

use clap::{Command, builder::PossibleValuesParser};
use clap_complete::Shell;

use crate::settings::SETTINGS;

/// Only these subcommands complete every setting, because each adds a full copy of the settings to the script.
const WITH_ALL_SETTINGS: [&str; 6] = ["mcp", "run", "start", "open", "setup", "doctor"];

pub(crate) fn completions(shell: Shell) -> String {
    let grammar = super::command(&[]);
    let (everywhere, settings): (Vec<_>, Vec<_>) =
        grammar.get_arguments().cloned().partition(|arg| matches!(arg.get_long(), Some("json" | "session")));
    let settings = || settings.iter().map(|arg| arg.clone().global(false));
    let keys = PossibleValuesParser::new(SETTINGS.iter().map(|setting| setting.key));
    let subcommands = grammar.get_subcommands().cloned().map(|it| match it.get_name() {
        name if WITH_ALL_SETTINGS.contains(&name) => it.args(settings()),
        "install" => it.args(settings().filter(|arg| arg.get_long() == Some("channel"))),
        "config" => it.mut_args(|arg| if arg.get_id() == "key" { arg.value_parser(keys.clone()) } else { arg }),
        _ => it,
    });
    let offered = Command::new("tabwire").version(env!("CARGO_PKG_VERSION")).disable_help_subcommand(true);
    let mut offered = offered.args(everywhere).args(settings()).subcommands(subcommands);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut offered, "tabwire", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
