//! The answerer that needs no key: it looks the answer up in the page's structure.

mod amounts;
mod candidate;
mod choice;
mod counting;
mod cues;
mod evidence;
mod facts;
mod features;
mod forms;
mod gist;
mod labels;
mod language;
mod lexicon;
mod lines;
mod meanings;
mod nearness;
mod network;
mod phrases;
mod question;
mod reading;
mod records;
mod rivalry;
mod scoring;
mod selection;
mod sheet;
mod spans;
mod states;
mod stretches;
mod tables;
mod term;
#[cfg(test)]
mod tests;
mod texts;
mod threshold;
mod times;
mod verdict;
mod words;
mod yes_no;

use super::{
    answer::{Answer, Answers},
    answerer::{Answerer, AskError, Request},
    field::{Field, Kind},
    page::Page,
};
use crate::vectors::VECTORS;
use network::{NETWORKS, Network};
use question::Question;
use reading::Reading;
use scoring::Scorer;
use sheet::Sheet;
use threshold::Threshold;

/// What `cargo fit` needs to fit the answerer's networks. It is no stable interface.
#[doc(hidden)]
pub mod fitting {
    pub use super::network::{FEATURES, Network, UNITS, chances};
    pub use super::sheet::{Row, Sheet};
    use super::{Answer, Field, LocalAnswerer, Page, Question, Reading, Threshold};
    use crate::vectors::WordVectors;

    /// The candidates for a field, unless it is a comparison, whose answer is that of another question.
    pub fn sheet(field: &Field, page: &Page, vectors: &WordVectors<'_>) -> Option<Sheet> {
        let reading = Reading::new(page.tree(), vectors);
        Threshold::take(field, &reading)
            .is_none()
            .then(|| super::sheet(&reading, &Question::new(field, &reading), field))
    }

    /// The answer with other vectors and networks than those that ship.
    pub fn answer(field: &Field, page: &Page, vectors: &WordVectors<'_>, networks: &[Network]) -> Answer {
        LocalAnswerer::new().look_up(&Reading::new(page.tree(), vectors), field, networks).unwrap_or_default()
    }
}

/// Answers from a page's labels, tables, form controls and sentences, in this process.
///
/// It copies, parses and counts, and does not reason. Where no value clearly fits, it gives none.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LocalAnswerer {}

impl LocalAnswerer {
    /// An answerer that needs nothing but what is built in.
    pub fn new() -> Self {
        Self::default()
    }

    /// Answers every field. It computes, so call it off async threads.
    pub fn read(&self, fields: &[Field], page: &Page) -> Answers {
        let reading = Reading::new(page.tree(), &VECTORS);
        let answers = fields
            .iter()
            .map(|field| (field.name.clone(), self.look_up(&reading, field, &NETWORKS).unwrap_or_default()));
        Answers { truncated: reading.truncated, ..Answers::new("local", answers.collect()) }
    }

    /// Returns `None` if nothing on the page fits. An answer without a value means that the right place was found but
    /// is empty or ambiguous, so no other strategy is tried.
    fn look_up(&self, reading: &Reading<'_>, field: &Field, networks: &[Network]) -> Option<Answer> {
        if let Some((number, threshold)) = Threshold::take(field, reading) {
            return threshold.apply(self.look_up(reading, &number, networks)?);
        }
        let question = Question::new(field, reading);
        let by_rule = || match field.kind {
            Kind::Bool => yes_no::alert(reading, &question).or_else(|| yes_no::compare(reading, &question)),
            Kind::Choice => choice::currency(reading, &question, &field.options),
            _ => None,
        };
        facts::fact(reading, &question, field)
            .or_else(by_rule)
            .or_else(|| sheet(reading, &question, field).answer(networks))
            .or_else(|| gist::gist(reading, &question, field))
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

#[async_trait::async_trait]
impl Answerer for LocalAnswerer {
    async fn answer(&self, request: Request<'_>) -> Result<Answers, AskError> {
        match request.image {
            Some(_) => Err(AskError::VisualUnsupported),
            None => Ok(self.read(request.fields, request.page)),
        }
    }
}
