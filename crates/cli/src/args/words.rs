//! Puts a command line in the one order that clap reads without loss.

use std::ffi::OsString;

use clap::{Arg, Command};

/// Moves the subcommand to the front, and joins a switch to a `true` or `false` after it.
///
/// clap would drop the values of a repeated flag before the subcommand for those after it, and would take the `false`
/// of `--submit false` for text to type.
pub(super) fn arrange(words: Vec<OsString>, command: &Command) -> Vec<OsString> {
    let known = || command.get_arguments().chain(command.get_subcommands().flat_map(Command::get_arguments));
    let mut arranged = Vec::new();
    let mut subcommand = None;
    let mut words = words.into_iter().peekable();
    while let Some(mut word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        if text == "--" {
            arranged.push(word);
            break;
        }
        let mut value = None;
        match text.strip_prefix("--").and_then(|name| known().find(|arg| is_spelt(arg, name))) {
            Some(arg) if arg.is_require_equals_set() => {
                if let Some(choice) = words.next_if(|next| next == "true" || next == "false") {
                    word.extend(["=".into(), choice]);
                }
            }
            Some(arg) if arg.get_action().takes_values() => value = words.next(),
            None if subcommand.is_none() && !text.starts_with('-') => {
                subcommand = Some(word);
                continue;
            }
            _ => {}
        }
        arranged.push(word);
        arranged.extend(value);
    }
    subcommand.into_iter().chain(arranged).chain(words).collect()
}

fn is_spelt(arg: &Arg, name: &str) -> bool {
    arg.get_long() == Some(name) || arg.get_all_aliases().is_some_and(|aliases| aliases.contains(&name))
}
