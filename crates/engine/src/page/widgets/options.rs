//! How a value names an option.

use serde::Deserialize;

use crate::types::{Code, Error, Result};

const MAX_LISTED: usize = 40;

#[derive(Clone, Default, Deserialize)]
pub(crate) struct ListOption {
    pub value: Option<String>,
    pub label: String,
    /// What else it goes by, such as the first line of an option that has a description too.
    #[serde(skip)]
    pub aliases: Vec<String>,
    pub disabled: bool,
    pub selected: bool,
}

pub(crate) fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Finds an option by its value, then its label, then its label ignoring case, then an alias if that is unique. A
/// prefix never matches.
pub(crate) fn position_of(options: &[ListOption], wanted: &str) -> Option<usize> {
    let label = folded(wanted);
    let tests: [&dyn Fn(&ListOption) -> bool; 3] =
        [&|option| option.value.as_deref() == Some(wanted), &|option| folded(&option.label) == label, &|option| {
            folded(&option.label).to_lowercase() == label.to_lowercase()
        }];
    let first = |test: &dyn Fn(&ListOption) -> bool| {
        options.iter().position(|option| test(option) && !option.disabled).or_else(|| options.iter().position(test))
    };
    let has_alias = |option: &ListOption| option.aliases.iter().any(|it| it.to_lowercase() == label.to_lowercase());
    let by_alias = || first(&has_alias).filter(|_| options.iter().filter(|option| has_alias(option)).count() == 1);
    tests.into_iter().find_map(first).or_else(by_alias)
}

/// The position of each wanted option, all of them enabled.
pub(crate) fn positions_of(options: &[ListOption], values: &[String], line: &str) -> Result<Vec<usize>> {
    let position = |value: &String| match position_of(options, value) {
        Some(at) if options.get(at).is_some_and(|option| option.disabled) => {
            Err(Error::new(Code::ElementDisabled, format!("the option {value:?} of {line} is disabled"))
                .hint("choose another option"))
        }
        Some(at) => Ok(at),
        None => Err(option_not_found(options, value, line)),
    };
    values.iter().map(position).collect()
}

/// Builds the error that lists the available options. In a long list, those that contain the wanted text come first.
/// Labels are not truncated here, because secrets have to be masked first.
pub(crate) fn option_not_found(options: &[ListOption], wanted: &str, line: &str) -> Error {
    let mut labels: Vec<_> =
        options.iter().filter(|option| !option.disabled).map(|option| option.label.clone()).collect();
    let count = labels.len();
    if count > MAX_LISTED {
        let start: String = wanted.to_lowercase().chars().take(3).collect();
        labels.sort_by_cached_key(|label| {
            (!label.to_lowercase().contains(&wanted.to_lowercase()), !label.to_lowercase().starts_with(&start))
        });
        labels.truncate(MAX_LISTED);
    }
    let mut error = Error::new(Code::OptionNotFound, format!("none of the {count} options of {line} is {wanted:?}"));
    error.options = labels;
    error
}

pub(crate) fn takes_one(line: &str) -> Error {
    Error::new(Code::InvalidArguments, format!("{line} takes exactly one option")).hint("give one value")
}
