//! What an answerer says.

use serde::{Serialize, Serializer};

/// A field's value. It serialises as a bare JSON boolean, string or number.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Yes or no.
    Bool(bool),
    /// One of the options, spelt as the caller gave it.
    Choice(String),
    /// Words of the page.
    Text(String),
    /// A finite number.
    Number(f64),
    /// `YYYY-MM-DD`.
    Date(String),
    /// `YYYY-MM-DDTHH:MM:SS`, followed by `Z` or an offset if the page gives one.
    Datetime(String),
    /// A length of time in the field's [unit](super::Field::time_unit).
    Duration(f64),
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Choice(text) | Self::Text(text) | Self::Date(text) | Self::Datetime(text) => {
                serializer.serialize_str(text)
            }
            // A count reads as 65, not 65.0.
            Self::Number(number) | Self::Duration(number) if number.fract() == 0.0 && number.abs() < 9e15 => {
                serializer.serialize_i64(*number as i64)
            }
            Self::Number(number) | Self::Duration(number) => serializer.serialize_f64(*number),
        }
    }
}

/// The answer to one field. The default says that the page does not tell.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The value, or `None` when the page does not say.
    pub value: Option<Value>,
    /// How sure the answerer is of the value, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// For a yes-or-no question, how likely yes is, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    /// The page's own words that the value comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
}

impl Answer {
    /// An answer with a value, and with no confidence or evidence yet.
    pub fn new(value: Value) -> Self {
        Self { value: Some(value), ..Self::default() }
    }
}

/// The answers to one request.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Answers {
    /// Each field's name and answer, in the order asked.
    pub fields: Vec<(String, Answer)>,
    /// The answerer saw only a part of the page.
    pub truncated: bool,
    /// Who answered.
    pub answerer: String,
}

impl Answers {
    /// Answers that come from the whole page.
    pub fn new(answerer: impl Into<String>, fields: Vec<(String, Answer)>) -> Self {
        Self { fields, truncated: false, answerer: answerer.into() }
    }

    /// The answer to the field with this name.
    pub fn get(&self, name: &str) -> Option<&Answer> {
        self.fields.iter().find(|(other, _)| other == name).map(|(_, answer)| answer)
    }
}
