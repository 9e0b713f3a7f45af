//! Questions and answers, as every route spells them.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::model::client::Flaw;

const NONE: &str = "none";
/// How far rounded probabilities may add up beyond 1, for each option.
const ROUNDING: f64 = 0.0051;

pub(super) enum Question {
    YesNo {
        instructions: String,
    },
    /// A model always picks an option, so `none` describes an extra option that means that none of the others fits.
    Choice {
        instructions: String,
        options: Vec<String>,
        none: &'static str,
    },
}

pub(super) enum Decided {
    Yes(f64),
    Shares { options: Vec<f64>, none: f64 },
}

/// An answer on the wire. `confidence` is not read: its scale shifts with the number of options.
#[derive(Deserialize)]
pub(super) struct Answer {
    #[serde(alias = "probability")]
    noul: Option<f64>,
    probabilities: Option<HashMap<String, f64>>,
}

// Ids are our own, since a caller's or a page's words may be too long or have characters that a service refuses.
fn question_id(index: usize) -> String {
    format!("q{index}")
}

fn option_id(index: usize) -> String {
    format!("o{index}")
}

/// `yes_no` is what the route calls that type of question.
pub(super) fn write(questions: &[Question], yes_no: &str) -> Map<String, Value> {
    let write_one = |question: &Question| match question {
        Question::YesNo { instructions } => json!({"type": yes_no, "instructions": instructions}),
        Question::Choice { instructions, options, none } => {
            let listed = options.iter().enumerate().map(|(index, option)| (option_id(index), json!(option)));
            let criteria: Map<_, _> = listed.chain([(NONE.to_owned(), json!(none))]).collect();
            json!({"type": "choice", "instructions": instructions, "criteria": criteria})
        }
    };
    questions.iter().enumerate().map(|(index, question)| (question_id(index), write_one(question))).collect()
}

pub(super) fn read(questions: &[Question], mut answers: HashMap<String, Answer>) -> Result<Vec<Decided>, Flaw> {
    let read_one = |(index, question): (usize, &Question)| {
        let answer = answers.remove(&question_id(index)).ok_or("a question has no answer")?;
        match (question, answer.noul, answer.probabilities) {
            (Question::YesNo { .. }, Some(yes @ 0.0..=1.0), _) => Ok(Decided::Yes(yes)),
            (Question::Choice { options, .. }, _, Some(probabilities)) => shares(options.len(), probabilities),
            _ => Err("an answer has no probability"),
        }
    };
    questions.iter().enumerate().map(read_one).collect()
}

fn shares(count: usize, mut probabilities: HashMap<String, f64>) -> Result<Decided, Flaw> {
    let total: f64 = probabilities.values().sum();
    let in_range = probabilities.values().all(|probability| (0.0..=1.0).contains(probability));
    if !in_range || total <= 0.0 || total > 1.0 + ROUNDING * (count + 1) as f64 {
        return Err("its probabilities do not add up");
    }
    let mut take = |id: &str| probabilities.remove(id).unwrap_or(0.0);
    let decided =
        Decided::Shares { options: (0..count).map(|index| take(&option_id(index))).collect(), none: take(NONE) };
    if probabilities.is_empty() { Ok(decided) } else { Err("it weighs an option that was not offered") }
}
