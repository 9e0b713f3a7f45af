//! Fits the networks of the local answerer to the studied questions.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use tabwire_targeting::ask::Value;
use tabwire_targeting::ask::fitting::{Inquiry, Network, Row, Sheet};
use tabwire_targeting::fitting::WordVectors;

use super::answer_networks::{self, Example};
use crate::eval::ask::{self, Question};
use crate::labelled::{Labelled, Part};

const NETWORKS_FILE: &str = "crates/targeting/src/ask/local/networks.bin";
const NETWORKS: u64 = 6;
/// Fewer do for each part of a cross-validation, where more change the figures by less than their noise.
const NETWORKS_OF_A_PART: u64 = 2;
/// How much a question with its answer taken away counts, beside a labelled one.
const REMOVED: f32 = 0.15;
/// The same for a question that is read without the word vectors, which keeps the networks from leaning on them.
const LEXICAL: f32 = 0.5;

/// Writes the networks, or with `parts` scores each part of the sites by networks that were fitted on the others.
pub(super) fn fit(vectors: &Path, parts: Option<usize>, verbose: bool) -> Result<()> {
    let bytes = fs::read(vectors)?;
    let vectors = WordVectors::read(&bytes).context("the word vectors are damaged")?;
    let studied = Labelled::<Question>::from_corpus(Part::Studied, None)?;
    let (inquiries, lexical) =
        (ask::inquiries(&studied, &vectors)?, ask::inquiries(&studied, &WordVectors::default())?);
    let mut examples = Vec::new();
    for (((site, label), inquiry), lexical) in studied.labels.iter().zip(&inquiries).zip(&lexical) {
        examples.extend(inquiry.sheet().map(|sheet| example(*site, label, sheet, 1.0)));
        examples.extend(inquiry.sheet().and_then(|sheet| without_its_answer(*site, label, sheet)));
        examples.extend(lexical.sheet().map(|sheet| example(*site, label, sheet, LEXICAL)));
    }
    let fit_on = |count: u64, is_in: &dyn Fn(usize) -> bool| {
        let examples: Vec<_> = examples.iter().filter(|it| is_in(it.site)).collect();
        (0..count).map(|seed| answer_networks::fit(examples.clone(), seed)).collect::<Vec<_>>()
    };
    let Some(parts) = parts else {
        return Ok(fs::write(crate::root().join(NETWORKS_FILE), Network::write_all(&fit_on(NETWORKS, &|_| true)))?);
    };
    let folds: Vec<_> = (0..parts).map(|part| fit_on(NETWORKS_OF_A_PART, &|site| site % parts != part)).collect();
    let score = |title: &str, inquiries: &[Inquiry], verbose| {
        let asked =
            || studied.labels.iter().zip(inquiries).map(|((site, label), it)| (label, it, &folds[site % parts][..]));
        println!("{title}");
        let answers: Vec<_> = asked().map(|(_, inquiry, networks)| inquiry.answer(networks)).collect();
        ask::report(studied.labels.iter().map(|(_, label)| label).zip(&answers), verbose)?;
        report_ranks(asked());
        anyhow::Ok(())
    };
    score("The studied questions, each site left out of the fitting", &inquiries, verbose)?;
    score("The same without the word vectors", &lexical, false)
}

/// Prints how often the answer is a candidate and how often the likeliest, which no threshold can improve on.
fn report_ranks<'a>(asked: impl Iterator<Item = (&'a Question, &'a Inquiry, &'a [Network])>) {
    let rank = |(label, inquiry, networks): (&Question, &Inquiry, &[Network])| {
        let sheet = inquiry.sheet().filter(|_| !label.accepts(&None::<Value>))?;
        Some(sheet.ranked(networks).iter().position(|(row, _)| label.accepts(&row.value)))
    };
    let ranks: Vec<Option<usize>> = asked.filter_map(rank).collect();
    let percent = |count: usize| 100.0 * count as f64 / ranks.len() as f64;
    let (among, first) = (ranks.iter().flatten().count(), ranks.iter().filter(|it| **it == Some(0)).count());
    println!(
        "  the answer is a candidate for {:.1}% and the first for {:.1}% of {}",
        percent(among),
        percent(first),
        ranks.len()
    );
}

/// If the answer is no candidate, the right result is that the page does not say.
fn example(site: usize, label: &Question, sheet: &Sheet, weight: f32) -> Example {
    let is_right = |row: &Row| row.value.is_some() && label.accepts(&row.value);
    let is_null = !sheet.rows.iter().any(is_right);
    let right = sheet.rows.iter().map(|row| if is_null { row.value.is_none() } else { is_right(row) });
    Example { site, rows: sheet.inputs().into_iter().zip(right).collect(), is_null, weight }
}

/// The question as if its answer were not on the page, since few labels are null.
fn without_its_answer(site: usize, label: &Question, sheet: &Sheet) -> Option<Example> {
    let is_right = |row: &Row| row.value.is_some() && label.accepts(&row.value);
    sheet.rows.iter().any(is_right).then(|| example(site, label, &sheet.without(is_right), REMOVED))
}
