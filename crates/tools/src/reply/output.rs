//! What an action returned, before it is masked and printed.

use serde::Serialize;
use serde_json::{Map, Value, json};
use tabwire_engine::{
    AiAnswer, Collected, Console, Consulted, Emulated, Error, Evaluated, Found, Image, Outcome, Status, Tabs, TextPage,
};

/// What an action returned. Each variant serializes to the fields of its result.
#[derive(Debug, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(crate) enum Output {
    Outcome(Outcome),
    Page(TextPage),
    Found(Found),
    Asked(tabwire_engine::Asked),
    Image {
        #[serde(flatten)]
        image: Image,
        /// The picture goes into the result, whether or not it is in a file.
        #[serde(skip)]
        is_shown: bool,
    },
    Tabs(Tabs),
    Status(Status),
    Steps(Steps),
    Ai(AiAnswer),
    Emulated(Emulated),
    Collected(Collected),
    Script(Scripted),
    Value {
        #[serde(flatten)]
        evaluated: Evaluated,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        truncated: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        total_chars: Option<usize>,
    },
    Console {
        #[serde(flatten)]
        console: Console,
        /// Older messages that are in the log but not in this result.
        #[serde(skip_serializing_if = "is_zero")]
        omitted: usize,
    },
    Help {
        text: String,
    },
    Report(Report),
}

/// A result that its action has already bounded and put into words.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Report {
    #[serde(flatten)]
    fields: Map<String, Value>,
    /// Lines written by tabwire, which come before the page's text.
    #[serde(skip)]
    pub(crate) lead: Vec<String>,
    /// Lines from a page or a file. They go inside the `<untrusted>` envelope.
    #[serde(skip)]
    pub(crate) page: Vec<String>,
    /// Lines written by tabwire, which come after the envelope.
    #[serde(skip)]
    pub(crate) notes: Vec<String>,
}

impl Report {
    /// A report whose JSON form has the fields of `result`.
    pub(crate) fn of(result: &impl Serialize) -> Self {
        let fields = if let Value::Object(fields) = json!(result) { fields } else { Map::new() };
        Self { fields, ..Self::default() }
    }

    pub(crate) fn note_if(&mut self, condition: bool, note: impl Into<String>) {
        self.notes.extend(condition.then(|| note.into()));
    }
}

impl Output {
    /// Where a note about the call goes.
    pub(crate) fn outcome_mut(&mut self) -> Option<&mut Outcome> {
        match self {
            Self::Outcome(outcome)
            | Self::Emulated(Emulated { outcome, .. })
            | Self::Collected(Collected { outcome, .. })
            | Self::Tabs(Tabs { outcome, .. })
            | Self::Status(Status { outcome, .. })
            | Self::Value { evaluated: Evaluated { outcome, .. }, .. } => Some(outcome),
            _ => None,
        }
    }
}

/// What a `script` did.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Scripted {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) value: Option<Value>,
    /// The length of a value that was cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) total_chars: Option<usize>,
    pub(crate) steps: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) log: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) failed_step: Option<usize>,
    #[serde(skip)]
    pub(crate) error: Option<Error>,
    #[serde(flatten)]
    pub(crate) outcome: Outcome,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// The progress of a batch or of `ai_act`. The steps are serialized separately, each as a result of its own.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Steps {
    #[serde(skip)]
    pub(crate) planned: usize,
    #[serde(skip)]
    pub(crate) done: Vec<(&'static str, Output)>,
    #[serde(skip)]
    pub(crate) failed: Option<(&'static str, Error)>,
    #[serde(flatten)]
    pub(crate) outcome: Outcome,
    /// The model that chose the steps.
    #[serde(flatten)]
    pub(crate) consulted: Option<Consulted>,
}

impl Steps {
    /// Which step failed, and which ran.
    pub(crate) fn account(&self, failed_action: &str) -> String {
        if self.consulted.is_some() {
            return match self.done.len() {
                0 => format!("{failed_action} failed before any step had run"),
                1 => format!("{failed_action} failed after 1 step ran"),
                done => format!("{failed_action} failed after {done} steps ran"),
            };
        }
        let ran = match self.done.len() {
            0 => "no other step ran".to_owned(),
            1 => "only step 1 ran before it".to_owned(),
            done => format!("only steps 1-{done} ran before it"),
        };
        format!("step {} of {} ({failed_action}) failed; {ran}", self.done.len() + 1, self.planned)
    }
}

macro_rules! outputs {
    ($($variant:ident($report:ty)),*) => {$(
        impl From<$report> for Output {
            fn from(report: $report) -> Self {
                Self::$variant(report)
            }
        }
    )*};
}

outputs!(
    Collected(Collected),
    Script(Scripted),
    Asked(tabwire_engine::Asked),
    Ai(AiAnswer),
    Emulated(Emulated),
    Report(Report),
    Outcome(Outcome),
    Page(TextPage),
    Found(Found),
    Tabs(Tabs),
    Status(Status)
);
