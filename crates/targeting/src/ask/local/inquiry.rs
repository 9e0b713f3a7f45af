//! All that a page holds for one field, before the networks weigh it.

use std::cmp::Ordering;

use super::{
    amounts, choice, counting, facts, gist,
    question::Question,
    reading::Reading,
    scoring::Scorer,
    sheet::Sheet,
    texts,
    threshold::{self, Limit, Threshold},
    times, yes_no,
};
use crate::{
    ask::{
        answer::{Answer, Value},
        field::{Field, Kind},
    },
    network::Network,
};

/// The ways to answer one field.
pub struct Inquiry(Way);

enum Way {
    /// Without a value, the right place is empty or ambiguous, so nothing else is tried.
    Known(Answer),
    /// The candidates, and the answer if none of them is good enough.
    Weighed(Box<Field>, Sheet, Option<Answer>),
    Compared(Box<[Inquiry; 2]>, &'static [Ordering]),
}

impl Inquiry {
    pub(super) fn new(reading: &Reading<'_>, field: &Field) -> Self {
        if let Some(Threshold { measured, limit, holds }) = Threshold::take(field, reading) {
            let limit = match limit {
                Limit::Given(number) => {
                    Self(Way::Known(Answer { value: Some(Value::Number(number)), ..Answer::default() }))
                }
                Limit::Measured(other) => Self::new(reading, &other),
            };
            return Self(Way::Compared(Box::new([Self::new(reading, &measured), limit]), holds));
        }
        let question = Question::new(field, reading);
        let by_kind = || match field.kind {
            Kind::Bool => yes_no::alert(reading, &question).or_else(|| yes_no::compare(reading, &question)),
            Kind::Choice => choice::currency(reading, &question, &field.options),
            _ => None,
        };
        let weighed = || {
            Way::Weighed(field.clone().into(), sheet(reading, &question, field), gist::gist(reading, &question, field))
        };
        Self(facts::fact(reading, &question, field).or_else(by_kind).map_or_else(weighed, Way::Known))
    }

    /// The candidates for the field, unless a rule or a comparison answers it.
    pub fn sheet(&self) -> Option<&Sheet> {
        match &self.0 {
            Way::Weighed(_, sheet, _) => Some(sheet),
            _ => None,
        }
    }

    /// The answer, which has no value if nothing on the page fits well enough.
    pub fn answer(&self, networks: &[Network]) -> Answer {
        self.answer_by(&mut |_, sheet| sheet.answer(&sheet.ranked(networks)))
    }

    /// The same, with any way to choose among a sheet's values.
    pub(super) fn answer_by(&self, choose: &mut dyn FnMut(&Field, &Sheet) -> Option<Answer>) -> Answer {
        let found = match &self.0 {
            Way::Known(answer) => Some(answer.clone()),
            Way::Weighed(field, sheet, otherwise) => choose(field, sheet).or_else(|| otherwise.clone()),
            Way::Compared(sides, holds) => {
                threshold::compare(sides[0].answer_by(choose), sides[1].answer_by(choose), holds)
            }
        };
        found.unwrap_or_default()
    }
}

fn sheet(reading: &Reading<'_>, question: &Question, field: &Field) -> Sheet {
    let (scorer, mut sheet) = (Scorer::new(reading, question), Sheet::default());
    let candidates = match field.kind {
        Kind::Bool => return yes_no::verdicts(reading, question),
        Kind::Choice => choice::mentions(&scorer, &field.options),
        Kind::Text => texts::texts(&scorer),
        Kind::Number => amounts::numbers(&scorer),
        Kind::Date | Kind::Datetime => times::dates(&scorer, field.kind),
        Kind::Duration => times::lengths_of_time(&scorer, field.time_unit()),
    };
    sheet.add(&scorer, candidates);
    sheet.add_fitted(&scorer, counting::counts(&scorer));
    sheet
}
