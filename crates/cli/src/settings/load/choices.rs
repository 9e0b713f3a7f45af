//! Chosen values with their origins, and the rules by which one source yields to another.

use std::{collections::BTreeMap, ffi::OsString};

use serde::{Deserialize, Serialize};

use crate::settings::{
    setting::{Setting, texts},
    topics::SETTINGS,
};

/// A later source overrides an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Rank {
    Default,
    UserFile,
    ProjectFile,
    Variable,
    Flag,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Choice {
    pub(crate) values: Vec<OsString>,
    pub(crate) rank: Rank,
    /// The flag, the variable, or the file and key.
    pub(crate) origin: String,
}

/// The settings that some source has set, by key.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Choices(BTreeMap<String, Choice>);

impl Choices {
    pub(crate) fn set(&mut self, setting: &Setting, choice: Choice) {
        self.0.insert(setting.key.to_owned(), choice);
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Choice> {
        self.0.get(key)
    }

    pub(crate) fn or_default(&self, setting: &Setting) -> Option<Choice> {
        let default = |value: String| Choice { values: vec![value.into()], rank: Rank::Default, origin: String::new() };
        self.get(setting.key).cloned().or_else(|| setting.default_text().map(default))
    }

    /// Whether the setting is given as a flag or a variable. A file does not count, because its value may be the looser
    /// one that the flag used to override.
    pub(crate) fn sets(&self, flag: &str) -> bool {
        SETTINGS.iter().any(|setting| setting.flag == flag && self.is_given(setting))
    }

    fn is_given(&self, setting: &Setting) -> bool {
        self.get(setting.key).is_some_and(|choice| choice.rank >= Rank::Variable)
    }

    /// The flags, given as such or as variables, that a session must not lose unnoticed.
    pub(crate) fn binding_flags(&self) -> Vec<String> {
        let binding = SETTINGS.iter().filter(|setting| setting.binding.is_some());
        binding.filter(|setting| self.is_given(setting)).map(|setting| setting.flag.to_owned()).collect()
    }

    /// Merges `other` over these choices. The higher rank wins, `other` wins a tie, and cumulative lists are joined.
    pub(crate) fn overlaid(mut self, other: Choices) -> Self {
        let is_cumulative = |key: &str| SETTINGS.iter().any(|setting| setting.key == key && setting.is_cumulative);
        for (key, mut choice) in other.0 {
            match self.0.get(&key) {
                Some(earlier) if is_cumulative(&key) => choice.values.extend_from_slice(&earlier.values),
                Some(earlier) if earlier.rank > choice.rank => continue,
                _ => {}
            }
            self.0.insert(key, choice);
        }
        self
    }

    /// The first setting of a later command that a session launched with `self` cannot honour.
    ///
    /// A source that the session's own would have overridden does not count, so a flag need be given only once.
    pub(crate) fn conflict(&self, later: &Choices, is_excused: impl Fn(&str) -> bool) -> Option<String> {
        SETTINGS.iter().copied().filter(|setting| setting.fixed_at_launch && !is_excused(setting.key)).find_map(
            |setting| {
                let (wanted, running) = (later.get(setting.key)?, self.or_default(setting));
                let honoured = match &running {
                    Some(running) if setting.is_cumulative => {
                        wanted.values.iter().all(|domain| running.values.contains(domain))
                    }
                    Some(running) => running.values == wanted.values || running.rank > wanted.rank,
                    None => false,
                };
                if !honoured && setting.may_hold_credential() {
                    return Some(format!("runs with another value of {} than that of {}", setting.key, wanted.origin));
                }
                // Show only the first line, because a secret's value follows on the second.
                let first_line = |text: &String| text.lines().next().unwrap_or_default().to_owned();
                let spell = |choice: &Choice| {
                    format!("{:?}", texts(&choice.values).iter().map(first_line).collect::<Vec<_>>().join(", "))
                };
                let has = running.as_ref().map_or_else(|| "unset".to_owned(), spell);
                (!honoured)
                    .then(|| format!("runs with {} {has}, not {} ({})", setting.key, spell(wanted), wanted.origin))
            },
        )
    }
}
