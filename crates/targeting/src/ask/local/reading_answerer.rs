//! The local answerer with a language model at its side.

use std::sync::Arc;

use super::{
    consultation::{self, Consultation},
    inquiry::Inquiry,
    reading::Reading,
    sheet::NETWORKS,
};
use crate::{
    ask::{
        answer::{Answer, Answers},
        answerer::{Answerer, AskError, Request},
        field::Field,
        page::Page,
    },
    network::Network,
    t5::{Reader, ReaderError},
    vectors::{VECTORS, WordVectors},
};

/// Answers as [`LocalAnswerer`](super::LocalAnswerer) does, and has a [`Reader`] weigh the values that it is unsure of.
///
/// The model only chooses among values that were found on the page, a field's options, or yes and no.
#[derive(Clone, Debug)]
pub struct ReadingAnswerer {
    reader: Arc<Reader>,
}

impl ReadingAnswerer {
    /// What its answers are signed with.
    pub const NAME: &str = "flan-t5";

    /// An answerer that consults this model.
    pub fn new(reader: impl Into<Arc<Reader>>) -> Self {
        Self { reader: reader.into() }
    }

    /// Answers every field. It computes for up to half a second for each, so call it off async threads.
    pub fn read(&self, fields: &[Field], page: &Page) -> Result<Answers, ReaderError> {
        let (answers, truncated) = consult(fields, page, &VECTORS, &NETWORKS, &mut |_, asked| {
            let likelihoods = self.reader.likelihoods(&asked.passage, &asked.question, &asked.replies)?;
            Ok::<_, ReaderError>(asked.answer(&likelihoods, &consultation::NETWORKS))
        })?;
        let named = fields.iter().map(|field| field.name.clone()).zip(answers);
        Ok(Answers { truncated, ..Answers::new(Self::NAME, named.collect()) })
    }
}

/// Settles a consultation. It also gets the index of the field that led to it.
type Settle<'r, E> = dyn FnMut(usize, &Consultation<'_>) -> Result<Option<Answer>, E> + 'r;

/// The answer to each field, with `settle` deciding where the networks are unsure, and whether the page was cut.
pub fn consult<E>(
    fields: &[Field],
    page: &Page,
    vectors: &WordVectors<'_>,
    networks: &[Network],
    settle: &mut Settle<'_, E>,
) -> Result<(Vec<Answer>, bool), E> {
    let (reading, mut answers) = (Reading::new(page.tree(), vectors), Vec::new());
    for (index, field) in fields.iter().enumerate() {
        let mut failure = None;
        answers.push(Inquiry::new(&reading, field).answer_by(&mut |field, sheet| {
            let ranked = sheet.ranked(networks);
            match Consultation::new(&reading, field, sheet, &ranked) {
                Some(asked) => settle(index, &asked).map_err(|error| failure = Some(error)).unwrap_or_default(),
                None => sheet.answer(&ranked),
            }
        }));
        failure.map_or(Ok(()), Err)?;
    }
    Ok((answers, reading.truncated))
}

#[async_trait::async_trait]
impl Answerer for ReadingAnswerer {
    async fn answer(&self, request: Request<'_>) -> Result<Answers, AskError> {
        match request.image {
            Some(_) => Err(AskError::VisualUnsupported),
            None => self.read(request.fields, request.page).map_err(|error| AskError::Failed(error.to_string())),
        }
    }
}
