//! An action as a subcommand. Values stay text: the actions coerce and check them as they do for any caller.

use std::ffi::OsString;
use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Map, Value, json};
use tabwire_engine::{Code, Error, Result};
use tabwire_tools::{ActionInfo, Argument, Kind};

use super::{invalid, setting_flag, switch};
use crate::platform::decode;
use crate::settings::{Flags, SETTINGS, Setting, Shape, split_names};

const WORDS: &str = "words";
/// The action whose code may come from a file, and the argument that names that file.
const SCRIPT: &str = "script";
const SCRIPT_FILE: &str = "file";
const MAX_CODE_BYTES: u64 = 4 << 20;
/// Of these, a lone word is the text or key, not the element.
const WORK_ON_THE_FOCUS: [&str; 2] = ["type", "press"];

pub(super) fn subcommand(action: &'static ActionInfo) -> Command {
    let (summary, detail) = action.description().split_once(". ").unwrap_or((action.description(), ""));
    let mut command = Command::new(action.name.replace('_', "-")).about(summary.trim_end_matches('.'));
    if !detail.is_empty() {
        command = command.after_help(detail);
    }
    if action.name.contains('_') {
        command = command.alias(action.name);
    }
    if !action.positionals.is_empty() {
        let names: Vec<_> = action.positionals.iter().map(|name| kebab(name).to_uppercase()).collect();
        let words = Arg::new(WORDS).value_name(names.join(" ")).action(ArgAction::Append).allow_negative_numbers(true);
        command = command.arg(words.help("The same as the options of these names"));
    }
    if action.name == SCRIPT {
        let file =
            Arg::new(SCRIPT_FILE).value_name("FILE").value_parser(clap::value_parser!(PathBuf)).conflicts_with("code");
        command = command.arg(file.help("A file with the code, or - for standard input"));
    }
    for (argument, setting) in overriding_arguments(action) {
        command = command.arg(setting_flag(setting).global(false).help(help(&argument)).display_order(0));
    }
    flag_arguments(action).fold(command, |command, argument| {
        let long = kebab(argument.name);
        let mut arg = Arg::new(argument.name).long(&long).help(help(&argument)).value_name(long.to_uppercase());
        if long != argument.name {
            arg = arg.alias(argument.name);
        }
        match argument.kind {
            Kind::Boolean => {
                let negation = Arg::new(negation(&argument)).long(negation(&argument)).action(ArgAction::SetTrue);
                command.arg(switch(arg)).arg(negation.conflicts_with(argument.name).hide(true))
            }
            Kind::List => command.arg(arg.action(ArgAction::Append).allow_hyphen_values(true)),
            _ => command.arg(arg.allow_hyphen_values(true)),
        }
    })
}

/// The arguments that have a flag of their own. An argument that is named like a setting shares that setting's flag.
fn flag_arguments(action: &'static ActionInfo) -> impl Iterator<Item = Argument<'static>> {
    action.arguments().filter(|argument| SETTINGS.iter().all(|setting| setting.key != argument.name))
}

/// These actions can work on the focused element, so a lone word is their text or key rather than a selector.
fn overriding_arguments(action: &'static ActionInfo) -> impl Iterator<Item = (Argument<'static>, &'static Setting)> {
    action.arguments().filter(|_| action.name != "start").filter_map(|argument| {
        let setting = SETTINGS.iter().copied().find(|setting| setting.key == argument.name)?;
        Some((argument, setting))
    })
}

fn help(argument: &Argument<'_>) -> String {
    match argument.choices.as_slice() {
        [] => argument.description.to_owned(),
        choices => format!("{} [{}]", argument.description, choices.join(", ")),
    }
}

fn negation(argument: &Argument<'_>) -> String {
    format!("no-{}", kebab(argument.name))
}

fn kebab(name: &str) -> String {
    name.chars().flat_map(|c| c.is_uppercase().then_some('-').into_iter().chain([c.to_ascii_lowercase()])).collect()
}

fn named(name: &str) -> Option<&'static ActionInfo> {
    tabwire_tools::actions().iter().copied().find(|action| action.name == name)
}

pub(super) fn read(name: &str, matches: &ArgMatches, flags: &mut Flags) -> Result<Value> {
    let action = named(name).ok_or_else(|| invalid(format!("there is no action {name:?}")))?;
    let mut call = Map::from_iter([("action".to_owned(), name.into())]);
    for argument in flag_arguments(action) {
        if let Some(values) = matches.get_many::<String>(argument.name) {
            call.insert(argument.name.to_owned(), one_or_many(values.cloned().collect()));
        } else if argument.kind == Kind::Boolean && matches.get_flag(&negation(&argument)) {
            call.insert(argument.name.to_owned(), "false".into());
        }
    }
    for (argument, setting) in overriding_arguments(action) {
        for (_, values) in flags.extract_if(.., |(given, _)| given.key == setting.key) {
            let text =
                |value: OsString| value.into_string().map_err(|_| invalid(format!("--{} is not UTF-8", setting.flag)));
            call.insert(argument.name.to_owned(), one_or_many(values.into_iter().map(text).collect::<Result<_>>()?));
        }
    }
    for (setting, values) in flags {
        if setting.shape == Shape::Names && action.arguments().any(|argument| argument.name == setting.key) {
            let names = values.iter().flat_map(|value| split_names(&value.to_string_lossy()));
            call.insert(setting.key.to_owned(), names.collect());
        }
    }
    if let Some(file) = (name == SCRIPT).then(|| matches.get_one::<PathBuf>(SCRIPT_FILE)).flatten() {
        call.insert("code".to_owned(), read_code(file)?.into());
    }
    let words = matches.try_get_many::<String>(WORDS).ok().flatten();
    place_words(action, words.into_iter().flatten().cloned().collect(), &mut call)?;
    Ok(call.into())
}

fn read_code(file: &Path) -> Result<String> {
    let input: io::Result<Box<dyn Read>> = if file == Path::new("-") {
        Ok(Box::new(io::stdin()))
    } else {
        File::open(file).map(|file| Box::new(file) as _)
    };
    let mut bytes = Vec::new();
    let code =
        input.and_then(|input| input.take(MAX_CODE_BYTES + 1).read_to_end(&mut bytes)).and_then(|_| decode(&bytes));
    if bytes.len() as u64 > MAX_CODE_BYTES {
        return Err(Error::new(Code::LimitExceeded, format!("{} is larger than 4 MiB", file.display())));
    }
    code.map_err(|error| {
        Error::new(Code::FileError, format!("cannot read {}: {error}", file.display()))
            .hint("give a file, or the code itself after --code")
    })
}

/// A single word stays a string, because it may be a JSON list, and only the action knows whether it expects a list.
fn one_or_many(mut words: Vec<String>) -> Value {
    if words.len() == 1 { words.remove(0).into() } else { words.into() }
}

/// Gives the unnamed words to the positional arguments that no flag has filled.
fn place_words(action: &'static ActionInfo, mut words: Vec<String>, call: &mut Map<String, Value>) -> Result<()> {
    let argument = |name: &str| action.arguments().find(|argument| argument.name == name);
    let is_free = |name: &&&str| !call.contains_key(**name);
    let mut slots: Vec<_> = action.positionals.iter().filter(is_free).filter_map(|name| argument(name)).collect();
    if let ([first, second], [word]) = (slots.as_slice(), words.as_slice())
        && first.name == "selector"
        && WORK_ON_THE_FOCUS.contains(&action.name)
    {
        if word.strip_prefix("@e").is_some_and(|digits| digits.parse::<u64>().is_ok()) {
            let hint = format!("add it after the ref; to send the ref itself as text, use --{}", second.name);
            return Err(invalid(format!("{} is missing", second.name)).hint(hint));
        }
        slots.remove(0);
    }
    if call.contains_key("url") || call.contains_key("target") {
        slots.retain(|slot| slot.name != "selector");
    }
    for slot in slots {
        if words.is_empty() {
            break;
        }
        let is_address = words[0].starts_with("http://") || words[0].starts_with("https://");
        let name = if slot.name == "selector" && is_address && argument("url").is_some() { "url" } else { slot.name };
        let value = match slot.kind {
            Kind::List => one_or_many(std::mem::take(&mut words)),
            Kind::Boolean => yes_or_no(words.remove(0)).into(),
            _ => words.remove(0).into(),
        };
        call.insert(name.to_owned(), value);
    }
    match words.len() {
        0 => Ok(()),
        extra => Err(invalid(format!("{} got {extra} more than the words that it takes", action.name))
            .hint("quote a selector or value that has spaces")),
    }
}

fn yes_or_no(word: String) -> String {
    match word.as_str() {
        "accept" | "yes" | "on" => "true".to_owned(),
        "dismiss" | "no" | "off" => "false".to_owned(),
        _ => word,
    }
}

/// Returns an error that names the right flag, if the action recognises `flag` as a wrong name for an argument.
pub(super) fn misnamed(action: &str, flag: &str) -> Option<Error> {
    let error = tabwire_tools::check(json!({"action": named(action)?.name, flag.strip_prefix("--")?: true})).err()?;
    let (_, right) = error.message.rsplit_once("; use ")?;
    Some(
        invalid(format!("{action} has no flag {flag}; use --{}", kebab(right)))
            .hint(format!("see tabwire {action} --help")),
    )
}
