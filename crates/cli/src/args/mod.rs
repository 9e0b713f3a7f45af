//! Reads the command line. Its subcommands are derived from the actions, and its flags from the settings.

mod action;
mod commands;
mod completions;
mod examples;
mod words;

use std::{ffi::OsString, path::PathBuf};

use clap::{
    Arg, ArgAction, Command,
    error::{ContextKind, ErrorKind},
    value_parser,
};
use serde_json::{Value, json};
use tabwire_engine::{Code, Error, Result};

use crate::profiles::EVERYDAY_HOST;
use crate::{
    commands::Utility,
    mcp::DEFAULT_ADDRESS,
    output::Format,
    profiles::PROFILE_HOST,
    sessions::background::BACKGROUND,
    settings::{Flags, SETTINGS, Setting, Shape},
};

/// The subcommands whose help lists every setting. In any other, the settings would bury the subcommand's own options.
const LIST_SETTINGS: [&str; 3] = ["mcp", "run", "start"];

pub(crate) struct Invocation {
    pub(crate) front_end: FrontEnd,
    pub(crate) flags: Flags,
}

pub(crate) enum FrontEnd {
    Mcp { structured: bool, http: Option<String>, workspace: Option<OsString> },
    Run { file: Option<PathBuf>, bail: bool },
    Action(Value),
    Utility(Utility),
    Background,
    ProfileHost,
    EverydayHost,
}

/// Finds the output format before the command line is parsed, so that a parse error is reported in that format too.
pub(crate) fn format(words: &[OsString]) -> Format {
    let has = |flag: &str| words.iter().take_while(|word| *word != "--").any(|word| word == flag);
    match (has("--pretty"), has("--json")) {
        (true, _) => Format::Pretty,
        (false, true) => Format::Json,
        (false, false) => Format::Text,
    }
}

/// Parses the command line. For `--help` and `--version`, it prints the text and exits the process.
pub(crate) fn parse(words: Vec<OsString>) -> Result<Invocation> {
    let command = command(&words);
    let mut words = words::arrange(words, &command);
    // The `help` action describes only actions, so `help` with any other command becomes that command's `--help`.
    if let [help, name] = words.as_slice()
        && help == "help"
        && commands::NAMES.iter().any(|utility| name == utility)
    {
        words = vec![name.clone(), "--help".into()];
    }
    let subcommand = words.first().map(|word| word.to_string_lossy().replace('-', "_")).unwrap_or_default();
    let matches = command.try_get_matches_from(words).map_err(|error| explain(&error, &subcommand))?;
    let (name, matches) = matches.subcommand().ok_or_else(|| invalid("a subcommand is missing"))?;
    let given = |setting: &'static Setting| {
        let values: Vec<OsString> = matches.get_many(setting.flag)?.cloned().collect();
        Some((setting, values))
    };
    let mut flags: Flags = SETTINGS.iter().copied().filter_map(given).collect();
    if matches.get_flag("headed") {
        let headless = SETTINGS.iter().copied().filter(|setting| setting.key == "headless");
        flags.extend(headless.map(|setting| (setting, vec!["false".into()])));
    }
    let front_end = match name {
        "mcp" => FrontEnd::Mcp {
            structured: matches.get_flag("structured"),
            http: matches.get_one("http").cloned(),
            workspace: matches.get_one("workspace").cloned(),
        },
        "run" => FrontEnd::Run { file: matches.get_one("file").cloned(), bail: matches.get_flag("bail") },
        BACKGROUND => FrontEnd::Background,
        PROFILE_HOST => FrontEnd::ProfileHost,
        EVERYDAY_HOST => FrontEnd::EverydayHost,
        _ if commands::NAMES.contains(&name) => FrontEnd::Utility(commands::read(name, matches)?),
        _ => FrontEnd::Action(action::read(&name.replace('-', "_"), matches, &mut flags)?),
    };
    Ok(Invocation { front_end, flags })
}

/// Builds the clap grammar. Each subcommand costs time and memory, so only those named in `words` are built, or all of
/// them if none is named.
fn command(words: &[OsString]) -> Command {
    let names: Vec<_> = words.iter().map(|word| word.to_string_lossy().replace('-', "_")).collect();
    let is_named = |name: &str| names.iter().any(|word| word == name);
    let actions = tabwire_tools::actions();
    let hidden =
        [BACKGROUND, PROFILE_HOST, EVERYDAY_HOST].into_iter().find(|name| words.iter().any(|word| word == name));
    let needs_all = hidden.is_none() && !other_commands().chain(actions.iter().map(|action| action.name)).any(is_named);
    let is_needed = |name: &str| needs_all || is_named(name);
    let others = other_commands().filter(|name| is_needed(name)).map(other_subcommand);
    let actions = actions.iter().copied().filter(|action| is_needed(action.name)).map(action::subcommand);
    let wants_help = ["__help", "_h", "help"].into_iter().any(is_named);
    let hides_settings = !needs_all && !LIST_SETTINGS.into_iter().any(is_named);
    let described = |command: Command| if wants_help { with_examples(command, hides_settings) } else { command };
    Command::new("tabwire")
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .version(env!("CARGO_PKG_VERSION"))
        .after_help(examples::OVERVIEW)
        .no_binary_name(true)
        .bin_name("tabwire")
        .arg_required_else_help(true)
        .disable_help_subcommand(true)
        .subcommands(others.chain(actions).map(described))
        .subcommands(hidden.map(|name| Command::new(name).hide(true)))
        .arg(flag("json", "Print the result as JSON").global(true).display_order(900))
        .arg(flag("pretty", "Print the result as indented JSON").global(true).display_order(901))
        .next_help_heading("Settings")
        .args(SETTINGS.iter().map(|setting| setting_flag(setting).hide(hides_settings && setting.key != "session")))
        .arg(flag("headed", "Show the browser's window").conflicts_with("headless").global(true).hide(hides_settings))
}

fn other_subcommand(name: &'static str) -> Command {
    match name {
        "mcp" => {
            let http = Arg::new("http").long("http").value_name("ADDR").num_args(0..=1);
            let help = format!("Serve many clients over Streamable HTTP, by default at {DEFAULT_ADDRESS}");
            let workspace =
                Arg::new("workspace").long("workspace").value_name("DIR").value_parser(value_parser!(OsString));
            Command::new(name)
                .about("Serve the tool browse over MCP, on standard input and output or over HTTP")
                .arg(http.default_missing_value(DEFAULT_ADDRESS).help(help))
                .arg(workspace.help("The working directory, for a host that starts the server elsewhere"))
                .arg(flag("structured", "Add each result as JSON, in structuredContent"))
        }
        "run" => {
            let file = Arg::new("file").value_name("FILE").value_parser(value_parser!(PathBuf));
            Command::new(name)
                .about("Run one JSON action a line, and print one JSON result a line")
                .arg(flag("bail", "Stop at the first failure, and exit with its status"))
                .arg(file.help("The actions; standard input by default"))
        }
        _ => commands::subcommand(name),
    }
}

/// The subcommands that are not actions.
fn other_commands() -> impl Iterator<Item = &'static str> {
    ["mcp", "run"].into_iter().chain(commands::NAMES)
}

fn with_examples(command: Command, hides_settings: bool) -> Command {
    let detail = command.get_after_help().map(ToString::to_string);
    let settings = hides_settings.then(|| "Every other setting is a flag too; tabwire --help lists them.".to_owned());
    let parts: Vec<_> = [settings, detail, examples::of(command.get_name())].into_iter().flatten().collect();
    if parts.is_empty() { command } else { command.after_help(parts.join("\n\n")) }
}

fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).help(help).action(ArgAction::SetTrue)
}

fn setting_flag(setting: &Setting) -> Arg {
    let arg = Arg::new(setting.flag).long(setting.flag).help(setting.help).global(true);
    let arg = arg.value_name(setting.placeholder).value_parser(value_parser!(OsString)).display_order(1000);
    // `start` has arguments of these names, and every argument can be spelt as in JSON.
    let arg = if setting.key == setting.flag { arg } else { arg.alias(setting.key) };
    match setting.shape {
        Shape::Switch => switch(arg),
        Shape::Arguments => arg.action(ArgAction::Append).allow_hyphen_values(true),
        Shape::Names | Shape::Folders | Shape::Secrets => arg.action(ArgAction::Append),
        _ => arg,
    }
}

/// `--name` alone means true; `--name=false` works too.
fn switch(arg: Arg) -> Arg {
    arg.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("BOOL")
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidArguments, message).hint("see tabwire --help")
}

/// Turns a clap error into a tabwire error. An action's own suggestion is preferred, because the actions know common
/// wrong names that clap cannot guess.
fn explain(error: &clap::Error, subcommand: &str) -> Error {
    let context = |kind| error.get(kind).map(ToString::to_string);
    let wrong = context(ContextKind::InvalidArg).unwrap_or_else(|| subcommand.to_owned());
    // clap suggests names that are too different, and misses two swapped letters in a short word.
    let mut guesses = context(ContextKind::SuggestedArg).into_iter().chain(other_commands().map(String::from));
    let near = guesses.find(|guess| strsim::osa_distance(guess, &wrong) <= (wrong.len() / 3).min(2));
    let own = match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            error.exit()
        }
        ErrorKind::InvalidSubcommand => tabwire_tools::check(json!({"action": subcommand})).err(),
        ErrorKind::UnknownArgument => {
            context(ContextKind::InvalidArg).and_then(|flag| action::misnamed(subcommand, &flag))
        }
        _ => None,
    };
    let rendered = error.render().to_string();
    // clap puts the missing arguments or the valid choices on further lines, so the whole first paragraph is kept.
    let fault = rendered.lines().take_while(|line| !line.is_empty()).map(str::trim).collect::<Vec<_>>().join(" ");
    let fault = fault.trim_start_matches("error: ");
    match (own, near) {
        (Some(own), near) if near.is_none() || own.message.contains("; use ") => own,
        (_, Some(near)) => invalid(format!("{fault}; use {near}")),
        _ if error.kind() == ErrorKind::UnknownArgument => {
            invalid(fault).hint("see --help; a value that starts with a dash goes after --")
        }
        _ if commands::NAMES.contains(&subcommand) => invalid(fault).hint(format!("see tabwire {subcommand} --help")),
        _ => invalid(fault),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &str) -> Result<Invocation> {
        parse(line.split(' ').map(|word| word.replace('~', " ").into()).collect())
    }

    #[track_caller]
    fn means(line: &str, expected: Value) {
        let FrontEnd::Action(action) = parsed(line).unwrap().front_end else { panic!("{line} is no action") };
        assert_eq!(action, expected);
        tabwire_tools::check(action).unwrap();
    }

    #[test]
    fn the_grammar_is_consistent() {
        command(&[]).debug_assert();
    }

    #[test]
    fn every_example_is_accepted() {
        let overview = examples::OVERVIEW.lines().filter_map(|line| line.strip_prefix("  tabwire "));
        for line in overview.chain(examples::BY_COMMAND.lines()) {
            let words = shlex::split(line).unwrap().into_iter().map(OsString::from).collect();
            let Invocation { front_end, flags } = parse(words).unwrap_or_else(|error| panic!("{line}: {error}"));
            crate::settings::portable(&flags).unwrap_or_else(|error| panic!("{line}: {error}"));
            if let FrontEnd::Action(action) = front_end {
                tabwire_tools::check(action).unwrap_or_else(|error| panic!("{line}: {error}"));
            }
        }
    }

    #[test]
    fn a_command_builds_no_other() {
        for name in ["click", "mcp", "doctor", BACKGROUND] {
            assert_eq!(command(&[name.into()]).get_subcommands().map(Command::get_name).collect::<Vec<_>>(), [name]);
        }
    }

    #[test]
    fn words_go_to_the_arguments_that_they_look_like() {
        means("open a.test", json!({"action": "open", "url": "a.test"}));
        means("fill @e3 two~words", json!({"action": "fill", "selector": "@e3", "value": "two words"}));
        means("fill --selector @e3 -5", json!({"action": "fill", "selector": "@e3", "value": "-5"}));
        means("fill @e3 -- --json", json!({"action": "fill", "selector": "@e3", "value": "--json"}));
        means("press Enter", json!({"action": "press", "key": "Enter"}));
        means("press @e3 Enter", json!({"action": "press", "selector": "@e3", "key": "Enter"}));
        means("select @e3 a b", json!({"action": "select", "selector": "@e3", "values": ["a", "b"]}));
        means("download https://a.test/f out", json!({"action": "download", "url": "https://a.test/f", "path": "out"}));
        means("dialog dismiss", json!({"action": "dialog", "accept": "false"}));
        means("tab-select t2", json!({"action": "tab_select", "tabId": "t2"}));
        means("tab_new", json!({"action": "tab_new"}));
    }

    #[test]
    fn flags_have_the_spellings_that_people_try() {
        for flag in ["--no-changes", "--changes=false", "--changes false"] {
            means(&format!("click {flag} @e1"), json!({"action": "click", "selector": "@e1", "changes": "false"}));
        }
        for line in ["scroll --delta-y -200", "scroll --deltaY=-200", "--delta-y -200 scroll"] {
            means(line, json!({"action": "scroll", "deltaY": "-200"}));
        }
    }

    #[test]
    fn repeated_settings_add_up_across_the_subcommand() {
        let flags = parsed("--browser-arg --a --headless open a.test --browser-arg=--b").unwrap().flags;
        let flags: Vec<_> = flags.iter().map(|(setting, values)| format!("{}={values:?}", setting.key)).collect();
        assert_eq!(flags, [r#"browserArgs=["--a", "--b"]"#, r#"headless=["true"]"#]);
    }

    #[test]
    fn a_flag_that_is_also_a_setting_is_the_setting_only_for_start() {
        let settings = |line| parsed(line).unwrap().flags.iter().map(|(setting, _)| setting.key).collect::<Vec<_>>();
        for line in ["cookie-import --domains a.test --profile Work", "--profile Work cookie-import --domains a.test"] {
            means(line, json!({"action": "cookie_import", "domains": "a.test", "profile": "Work"}));
            assert_eq!(settings(line), [""; 0]);
        }
        for (line, key) in [
            ("start --profile work", "profile"),
            ("start --backend steel", "backend"),
            ("start --cdp-url http://127.0.0.1:1", "cdpUrl"),
            ("start --cdpUrl http://127.0.0.1:1", "cdpUrl"),
        ] {
            means(line, json!({"action": "start"}));
            assert_eq!(settings(line), [key]);
        }
    }

    #[test]
    fn http_has_an_address_of_its_own_unless_one_follows() {
        for (line, expected) in [("mcp --http --structured", DEFAULT_ADDRESS), ("mcp --http 9000", "9000")] {
            let FrontEnd::Mcp { http, .. } = parsed(line).unwrap().front_end else { panic!("{line} is no server") };
            assert_eq!(http.as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_slip_is_refused_with_the_remedy() {
        for (line, remedy) in [
            ("goto a.test", "use open"),
            ("mpc", "use mcp"),
            ("docter", "use doctor"),
            ("setup", "<HOST>"),
            ("setup zed", "claude-code, codex"),
            ("setup pi --wirte", "use --write"),
            ("skill --project", "--write"),
            ("config set viewport", "config set KEY VALUE"),
            ("config set browserArgs --lang=de", "after --"),
            ("click --ref @e1", "use --selector"),
            ("open a.test --veiwport 1x1", "use --viewport"),
            ("fill @e1 two words", "quote"),
            ("type @e1", "--value"),
            ("--headless --headed tabs", "cannot be used with"),
        ] {
            let error = parsed(line).err().unwrap();
            assert_eq!(error.code, Code::InvalidArguments);
            assert!(format!("{} {}", error.message, error.hint).contains(remedy), "{line}: {error} ({})", error.hint);
        }
    }
}
