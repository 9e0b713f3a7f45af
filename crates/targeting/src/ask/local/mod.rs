//! The answerer that needs no key: it looks the answer up in the page's structure.

mod amounts;
mod choice;
mod counting;
mod decision;
mod facts;
mod labels;
mod language;
mod lexicon;
mod lines;
mod listing;
mod question;
mod reading;
mod scoring;
mod states;
mod tables;
#[cfg(test)]
mod tests;
mod texts;
mod threshold;
mod words;
mod yes_no;

use std::{fmt, sync::Arc};

use super::{
    answer::{Answer, Answers},
    answerer::{Answerer, AskError, Request},
    field::{Field, Kind},
    page::Page,
};
use question::Question;
use reading::Reading;
use scoring::Scorer;
use threshold::Threshold;

/// Answers from a page's labels, tables, form controls and sentences, in this process.
///
/// It copies and parses, and does not reason. Where no value clearly fits, it gives none.
#[derive(Clone, Default)]
pub struct LocalAnswerer {}

impl LocalAnswerer {
    /// An answerer that matches words alone.
    pub fn new() -> Self {
        Self::default()
    }

    /// Answers every field. It computes, and may load the embedder's model: call it off async threads.
    pub fn read(&self, fields: &[Field], page: &Page) -> Answers {
        let reading = Reading::new(page.tree());
        let answers =
            fields.iter().map(|field| (field.name.clone(), self.look_up(&reading, field).unwrap_or_default()));
        Answers { truncated: reading.truncated, ..Answers::new("local", answers.collect()) }
    }

    /// Returns `None` if nothing on the page fits. An answer without a value means that the right place was found but
    /// is empty or ambiguous, so no other strategy is tried.
    fn look_up(&self, reading: &Reading<'_>, field: &Field) -> Option<Answer> {
        if let Some((number, threshold)) = Threshold::take(field, reading) {
            return threshold.apply(self.look_up(reading, &number)?);
        }
        let question = Question::new(field, reading);
        let found = facts::fact(reading, &question, field).or_else(|| search(reading, &question, field));
        found
    }
}

fn search(reading: &Reading<'_>, question: &Question, field: &Field) -> Option<Answer> {
    if let Some(title) = listing::nth_title(reading, question).filter(|_| field.kind == Kind::Text) {
        return Some(title);
    }
    let scorer = Scorer::new(reading, question);
    let candidates = match field.kind {
        Kind::Bool => return yes_no::judge(reading, question),
        Kind::Choice => return choice::choose(&scorer, &field.options),
        Kind::Text => texts::texts(&scorer),
        Kind::Number => amounts::numbers(&scorer),
        Kind::Date | Kind::Datetime => amounts::dates(&scorer, field.kind),
        Kind::Duration => amounts::lengths_of_time(&scorer, field.time_unit()),
    };
    // A text answer needs a higher score, because any words can be a text, while a number or a date must also parse.
    let enough = if field.kind == Kind::Text { 0.75 } else { 0.7 };
    decision::decide(&scorer, &decision::rank(&scorer, candidates), enough)
        .or_else(|| counting::count(reading, question).filter(|_| field.kind == Kind::Number))
}

impl fmt::Debug for LocalAnswerer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("LocalAnswerer").finish()
    }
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
