//! Scores the local answerer on labelled questions about pages.

use std::collections::BTreeMap;

use anyhow::{Context, bail};
use serde::Deserialize;
use serde_json::Value;
use tabwire_targeting::ask::{Field, Kind, LocalAnswerer, Page};

use crate::labelled::{Label, Source};

#[derive(clap::Args)]
pub(crate) struct Ask {
    #[command(flatten)]
    source: Source,
}

#[derive(Deserialize)]
struct Question {
    page: String,
    field: LabelledField,
    answer: Value,
}

impl Label for Question {
    const FILE: &str = "questions.jsonl";

    fn page(&self) -> &str {
        &self.page
    }
}

#[derive(Deserialize)]
struct LabelledField {
    r#type: String,
    instructions: String,
    #[serde(default)]
    options: Vec<String>,
    unit: Option<String>,
}

#[derive(Default)]
struct Tally {
    right: usize,
    wrong: usize,
    asked: usize,
}

impl Tally {
    /// The percentages of right and wrong.
    fn shares(&self) -> (f64, f64) {
        let percent = |count: usize| 100.0 * count as f64 / self.asked as f64;
        (percent(self.right), percent(self.wrong))
    }
}

impl Ask {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let labelled = self.source.load::<Question>()?;
        let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
        for (_, label @ Question { page, field, answer: expected }) in &labelled.labels {
            let answers = LocalAnswerer::new().read(&[field.parse()?], &Page::new(labelled.page(label).tree.clone()));
            let answer = answers.get("q").context("the field has no answer")?;
            let value = serde_json::to_value(&answer.value)?;
            let is_right = plain(&value) == plain(expected);
            for kind in ["all", &field.r#type] {
                let tally = tallies.entry(kind).or_default();
                tally.asked += 1;
                tally.right += usize::from(is_right);
                tally.wrong += usize::from(!is_right && !value.is_null());
            }
            if self.source.verbose && !is_right {
                println!(
                    "{page}: {} {:?}: {expected}, not {}",
                    field.r#type,
                    field.instructions,
                    serde_json::to_string(answer)?
                );
            }
        }
        for (kind, tally) in &tallies {
            let (right, wrong) = tally.shares();
            println!("  {kind}: {right:.1}% right, {wrong:.1}% wrong of {}", tally.asked);
        }
        let (right, wrong) = tallies["all"].shares();
        self.source.hold_to_bar(right, wrong)
    }
}

impl LabelledField {
    fn parse(&self) -> anyhow::Result<Field> {
        let kind = match self.r#type.as_str() {
            "bool" => Kind::Bool,
            "choice" => Kind::Choice,
            "text" => Kind::Text,
            "number" => Kind::Number,
            "date" => Kind::Date,
            "datetime" => Kind::Datetime,
            "duration" => Kind::Duration,
            other => bail!("no field has the type {other}"),
        };
        let mut field = Field::new("q", kind, &self.instructions).with_options(&self.options);
        field.unit.clone_from(&self.unit);
        field.check().with_context(|| self.instructions.clone())?;
        Ok(field)
    }
}

/// A value without the differences of case, spacing and notation that do not count.
fn plain(value: &Value) -> Value {
    match value {
        Value::String(text) => {
            text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ").trim_matches('.').into()
        }
        Value::Number(number) => number.as_f64().into(),
        other => other.clone(),
    }
}
