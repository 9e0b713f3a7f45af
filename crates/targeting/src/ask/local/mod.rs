//! The answerer that needs no key: it looks the answer up in the page's structure.

mod absence;
mod amounts;
mod bounds;
mod candidate;
mod choice;
mod collections;
mod comparison;
#[cfg(feature = "reader")]
mod consultation;
mod counting;
mod cues;
mod entities;
mod enumerations;
mod evidence;
mod facts;
mod features;
mod fellows;
mod forms;
mod fractions;
mod gist;
mod inflections;
mod inquiry;
mod labels;
mod language;
#[cfg(feature = "reader")]
mod leads;
mod lexicon;
mod lines;
mod markup;
mod meanings;
mod mentions;
mod names;
mod nearness;
#[cfg(feature = "reader")]
mod passage;
mod phrases;
mod place;
mod question;
mod reading;
#[cfg(feature = "reader")]
mod reading_answerer;
mod record_names;
mod records;
mod regions;
mod rivalry;
mod scoring;
mod sections;
mod selection;
mod series;
mod shapes;
mod sheet;
mod spans;
mod states;
mod stretches;
mod swaps;
mod tables;
mod term;
mod term_features;
#[cfg(test)]
mod tests;
mod text_features;
mod texts;
mod threshold;
mod times;
mod verdict;
mod wanted;
mod wholes;
mod words;
mod yes_no;

use super::{
    answer::Answers,
    answerer::{Answerer, AskError, Request},
    field::Field,
    page::Page,
};
use crate::vectors::VECTORS;
use inquiry::Inquiry;
use reading::Reading;
#[cfg(feature = "reader")]
pub use reading_answerer::ReadingAnswerer;
use sheet::NETWORKS;

/// What `cargo fit` needs to fit the answerer's networks. It is no stable interface.
#[doc(hidden)]
pub mod fitting {
    pub use super::inquiry::Inquiry;
    pub use super::sheet::{LAYOUT, NETWORKS, Row, Sheet};
    use super::{Field, Page, Reading};
    #[cfg(feature = "reader")]
    pub use super::{
        consultation::{Consultation, LAYOUT as READER_LAYOUT, NETWORKS as READER_NETWORKS},
        reading_answerer::consult,
    };
    use crate::vectors::WordVectors;

    /// What the page holds for each field, with any word vectors.
    pub fn inquiries(fields: &[Field], page: &Page, vectors: &WordVectors<'_>) -> Vec<Inquiry> {
        let reading = Reading::new(page.tree(), vectors);
        fields.iter().map(|field| Inquiry::new(&reading, field)).collect()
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
        let answers = fields.iter().map(|field| (field.name.clone(), Inquiry::new(&reading, field).answer(&NETWORKS)));
        Answers { truncated: reading.truncated, ..Answers::new("local", answers.collect()) }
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
