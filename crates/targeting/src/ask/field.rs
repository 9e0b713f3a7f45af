//! One question, and the type of its answer.

use crate::notation::TimeUnit;

/// The type of a field's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Yes or no.
    Bool,
    /// One of the field's options.
    Choice,
    /// Words copied from the page.
    Text,
    /// A number.
    Number,
    /// A day.
    Date,
    /// A day and a time of day.
    Datetime,
    /// A length of time, counted in [`Field::time_unit`].
    Duration,
}

/// One question about a page.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// The caller's name for it, which may be any text.
    pub name: String,
    /// The type of its value.
    pub kind: Kind,
    /// What is asked. When empty, the name is the question.
    pub instructions: String,
    /// What a [`Kind::Choice`] chooses from.
    pub options: Vec<String>,
    /// What a number or a duration is counted in.
    pub unit: Option<String>,
}

/// Why a field cannot be asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FieldError {
    /// A choice has too few or too many options, or blank or repeated ones.
    #[error("a choice needs 2 to {} different `options`", Field::MAX_OPTIONS)]
    Options,
    /// Something other than a choice has options.
    #[error("only a choice takes `options`")]
    StrayOptions,
    /// Something other than a number or a duration has a unit.
    #[error("only a number or a duration takes a `unit`")]
    StrayUnit,
    /// A duration's unit is not one of time.
    #[error("a duration's `unit` is seconds, minutes, hours, days, weeks, months or years")]
    TimeUnit,
    /// The name, the instructions, the unit or an option is too long.
    #[error("its name, `instructions`, `unit` and each option may have {} characters at most", Field::MAX_CHARS)]
    TooLong,
}

impl Field {
    /// The most options of a choice. Hosted models take 255, one of which stands for none.
    pub const MAX_OPTIONS: usize = 254;
    const MAX_CHARS: usize = 2_000;

    /// A field with no options and no unit.
    pub fn new(name: impl Into<String>, kind: Kind, instructions: impl Into<String>) -> Self {
        Self { name: name.into(), kind, instructions: instructions.into(), options: Vec::new(), unit: None }
    }

    /// The field with these options.
    #[must_use]
    pub fn with_options(self, options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { options: options.into_iter().map(Into::into).collect(), ..self }
    }

    /// The field with this unit.
    #[must_use]
    pub fn with_unit(self, unit: impl Into<String>) -> Self {
        Self { unit: Some(unit.into()), ..self }
    }

    /// What is asked: the instructions, or else the name.
    pub fn question(&self) -> &str {
        if self.instructions.trim().is_empty() { &self.name } else { &self.instructions }
    }

    /// What a duration is counted in: its unit, or else seconds.
    pub fn time_unit(&self) -> TimeUnit {
        self.unit.as_deref().and_then(TimeUnit::parse).unwrap_or_default()
    }

    /// Checks that the options and the unit suit the type.
    pub fn check(&self) -> Result<(), FieldError> {
        let mut texts = [&self.name, &self.instructions].into_iter().chain(&self.options).chain(&self.unit);
        if texts.any(|text| text.chars().nth(Self::MAX_CHARS).is_some()) {
            return Err(FieldError::TooLong);
        }
        if self.kind == Kind::Choice {
            let distinct: std::collections::HashSet<_> = self.options.iter().map(|option| option.trim()).collect();
            let count = self.options.len();
            if !(2..=Self::MAX_OPTIONS).contains(&count) || distinct.len() != count || distinct.contains("") {
                return Err(FieldError::Options);
            }
        } else if !self.options.is_empty() {
            return Err(FieldError::StrayOptions);
        }
        match (self.kind, self.unit.as_deref()) {
            (Kind::Duration, Some(unit)) if TimeUnit::parse(unit).is_none() => Err(FieldError::TimeUnit),
            (Kind::Duration | Kind::Number, _) | (_, None) => Ok(()),
            _ => Err(FieldError::StrayUnit),
        }
    }
}
