//! Fits the language model's adapter, and then the networks that weigh its opinion against the answerer's own.

use std::fs;

use anyhow::{Context, Result};
use tabwire_targeting::ask::fitting::{Consultation, READER_LAYOUT, consult};
use tabwire_targeting::ask::{Answer, Page};
use tabwire_targeting::fitting::{Network, WordVectors};

use super::networks::{self, Course, Lesson};
use super::{FOLDS, NETWORKS, adapter, answers};
use crate::eval::ask::{self, Question};
use crate::labelled::{Label, Labelled, Part};

/// With so few inputs, none can be spared.
const COURSE: Course = Course { layout: READER_LAYOUT, dropout: 0.0 };
const NETWORKS_FILE: &str = "crates/targeting/src/ask/local/reader_networks.bin";
/// One site in so many is kept from the adapter, so that the networks see how the model does on new pages.
const HELD_OUT: usize = 7;

type Settle<'s> = dyn FnMut(usize, &Question, &Consultation<'_>) -> Result<Option<Answer>> + 's;

/// Writes the adapter and the networks, and scores each part of the held-out sites by networks fitted on the others.
pub(super) fn fit(vectors: &WordVectors<'_>) -> Result<()> {
    let studied = Labelled::<Question>::from_corpus(Part::Studied, None)?;
    let (inquiries, lexical) = (ask::inquiries(&studied, vectors)?, ask::inquiries(&studied, &WordVectors::default())?);
    // The first networks would be too sure of the questions that they have learnt.
    let first = answers::folds(&answers::lessons(&studied, &inquiries, &lexical), FOLDS);
    drop((inquiries, lexical));
    let is_held_out = |site: usize| site.is_multiple_of(HELD_OUT);
    let all: Vec<_> = studied.labels.iter().collect();
    let held_out: Vec<_> = studied.labels.iter().filter(|(site, _)| is_held_out(*site)).collect();
    let ask = |labels, settle: &mut Settle<'_>| answer_all(&studied, labels, vectors, &first, settle);

    let (reader, mut lessons) = (ask::reader()?, Vec::new());
    ask(&all, &mut |site, label, asked| {
        if is_held_out(site) || is_labelled(label, asked)? {
            lessons.push(adapter::Lesson::new(&reader, asked, rights(label, asked), is_held_out(site))?);
        }
        Ok(None)
    })?;
    drop(reader);
    let opinions = adapter::fit(&lessons)?;

    let (mut next, mut lessons) = (opinions.iter(), Vec::new());
    ask(&held_out, &mut |site, label, asked| {
        let inputs = asked.inputs(next.next().context("an opinion is missing")?);
        let is_null = !asked.proposals.iter().any(|it| it.value.is_some() && label.accepts(&it.value));
        let rows = inputs.into_iter().zip(rights(label, asked)).collect();
        lessons.extend(is_labelled(label, asked)?.then_some(Lesson { site, rows, is_null, share: 1.0 }));
        Ok(None)
    })?;
    let fitted = |is_in: &dyn Fn(usize) -> bool| networks::fit(&COURSE, &lessons, NETWORKS, is_in);
    fs::write(crate::root().join(NETWORKS_FILE), READER_LAYOUT.write(&fitted(&|_| true)))?;

    let second: Vec<_> = (0..FOLDS).map(|part| fitted(&|site| site % FOLDS != part)).collect();
    let mut next = opinions.iter();
    let answers = ask(&held_out, &mut |site, _, asked| {
        Ok(asked.answer(next.next().context("an opinion is missing")?, &second[site % FOLDS]))
    })?;
    println!("The studied questions that the adapter has not seen, each site left out of the networks");
    ask::report(held_out.iter().map(|(_, label)| label).zip(&answers)).map(drop)
}

/// The answer to each of some labels. `settle` gets each consultation with its site and label.
fn answer_all(
    studied: &Labelled<Question>,
    labels: &[&(usize, Question)],
    vectors: &WordVectors<'_>,
    first: &[Vec<Network>],
    settle: &mut Settle<'_>,
) -> Result<Vec<Answer>> {
    let mut answers = Vec::new();
    for labels in labels.chunk_by(|(_, a), (_, b)| a.page() == b.page()) {
        let fields = labels.iter().map(|(_, label)| label.field()).collect::<Result<Vec<_>>>()?;
        let (site, page) = (labels[0].0, Page::new(studied.page(&labels[0].1).tree.clone()));
        let mut settle = |index: usize, asked: &Consultation<'_>| settle(site, &labels[index].1, asked);
        answers.extend(consult(&fields, &page, vectors, &first[site % FOLDS], &mut settle)?.0);
    }
    Ok(answers)
}

/// A comparison asks other questions, of which its label says nothing.
fn is_labelled(label: &Question, asked: &Consultation<'_>) -> Result<bool> {
    Ok(asked.question.contains(label.field()?.question()))
}

/// Whether each proposal is right. An empty place is, if the answer is not among them.
fn rights(label: &Question, asked: &Consultation<'_>) -> Vec<bool> {
    let values = || asked.proposals.iter().map(|it| &it.value);
    let is_null = !values().any(|value| value.is_some() && label.accepts(value));
    values().map(|value| if is_null { value.is_none() } else { value.is_some() && label.accepts(value) }).collect()
}
