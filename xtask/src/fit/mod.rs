//! Fits what the local classifier and answerer have learnt: the word vectors, then the networks of each.

mod adam;
mod adapter;
mod answers;
mod encoder;
mod mini_lm;
mod networks;
mod phrasebook;
mod reader;
mod vectors;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use tabwire_targeting::fitting::{LAYOUT, WordVectors};

use crate::eval::targets::{self, Example, Target};
use crate::labelled::{Labelled, Part};
use encoder::Encoder;
use networks::{Course, Lesson};

/// The vectors that ship, then those that have not seen the labels of the even and of the odd sites.
const VECTORS_FILES: [&str; 3] =
    ["crates/targeting/src/vectors.bin", "target/corpus/vectors-0.bin", "target/corpus/vectors-1.bin"];
const COURSE: Course = Course { layout: LAYOUT, dropout: 0.2 };
const NETWORKS_FILE: &str = "crates/targeting/src/target/local/networks.bin";
const LEXICAL_NETWORKS_FILE: &str = "crates/targeting/src/target/local/lexical_networks.bin";
/// How many networks are fitted, each from another random start.
const NETWORKS: u64 = 6;
/// Fewer do for each part of a cross-validation, where more change the figures by less than their noise.
const NETWORKS_OF_A_PART: u64 = 2;
/// How often a target is seen with its answers taken off the page.
const UNANSWERABLE: f32 = 0.1;
const FOLDS: usize = 4;

#[derive(clap::Args)]
pub(crate) struct Fit {
    /// Use the word vectors of the last run, and leave out the language model.
    #[arg(long)]
    keep_vectors: bool,
    /// Fit only the networks of the answerer, with the word vectors that ship.
    #[arg(long)]
    answers: bool,
    /// Fit only the networks that weigh the language model's opinion.
    #[arg(long, conflicts_with = "cross_validate")]
    reader: bool,
    /// Write no networks, and score each quarter of the studied sites with networks fitted on the others.
    #[arg(long)]
    cross_validate: bool,

    /// Also score a file of labels on a folder of pages.
    #[arg(long, num_args = 2, value_names = ["PAGES", "LABELS"])]
    also: Vec<PathBuf>,
    /// Print every miss, but never those of the unstudied sites.
    #[arg(long)]
    verbose: bool,
}

/// What one run works with.
struct Run<'a> {
    options: &'a Fit,
    studied: Labelled<Target>,
    encoder: Encoder,
}

impl Fit {
    pub(crate) fn run(self) -> Result<()> {
        let is_whole = !self.answers && !self.reader;
        if is_whole {
            self.fit_targets()?;
        }
        let bytes = fs::read(crate::root().join(VECTORS_FILES[0]))?;
        let vectors = WordVectors::read(&bytes).context("the word vectors are damaged")?;
        let writes_all = is_whole && !self.cross_validate;
        if self.answers || writes_all {
            answers::fit(&vectors, self.cross_validate.then_some(FOLDS), self.verbose)?;
        }
        if self.reader || writes_all && !self.keep_vectors {
            reader::fit(&vectors)?;
        }
        Ok(())
    }

    fn fit_targets(&self) -> Result<()> {
        let run = Run { options: self, studied: Labelled::from_corpus(Part::Studied, None)?, encoder: Encoder::new()? };
        if !self.keep_vectors {
            run.write_vectors()?;
        }
        let bytes = VECTORS_FILES.iter().map(|file| fs::read(crate::root().join(file)).context(*file));
        let bytes = bytes.collect::<Result<Vec<_>>>()?;
        let tables: Option<Vec<_>> = bytes.iter().map(|it| WordVectors::read(it)).collect();
        let tables = tables.context("the word vectors are damaged")?;
        println!("With the word vectors");
        // The networks would trust the vectors too far if they saw them on the labels that those have learnt.
        run.fit_networks(&tables[0], |site| &tables[1 + site % 2], NETWORKS_FILE)?;
        if !self.cross_validate {
            println!("Without them");
            let none = WordVectors::default();
            run.fit_networks(&none, |_| &none, LEXICAL_NETWORKS_FILE)?;
        }
        run.encoder.save()
    }
}

impl Run<'_> {
    fn write_vectors(&self) -> Result<()> {
        let none = WordVectors::default();
        let examples = targets::examples(&self.studied, |_| &none)?;
        for (file, left_out) in VECTORS_FILES.into_iter().zip([None, Some(0), Some(1)]) {
            let learnt = phrasebook::from_examples(examples.iter().filter(|it| Some(it.site % 2) != left_out));
            fs::write(crate::root().join(file), vectors::fit(&self.encoder, learnt)?)?;
        }
        Ok(())
    }

    fn fit_networks<'v>(
        &self,
        shipped: &'v WordVectors<'v>,
        for_site: impl Fn(usize) -> &'v WordVectors<'v>,
        file: &str,
    ) -> Result<()> {
        let options = self.options;
        let examples = targets::examples(&self.studied, &for_site)?;
        // A label whose element is not on its sheet says nothing about weights.
        let usable = examples.iter().filter(|it| it.label.accept.is_empty() || it.right.contains(&true));
        // Positions are left out, since another element would take the place of the one that is removed.
        let answered = examples.iter().filter(|it| !it.right_candidates.is_empty() && it.label.kind != "ordinal");
        let unanswerable = answered.map(|it| lesson(&it.without_its_answer(for_site(it.site)), UNANSWERABLE));
        let lessons: Vec<Lesson> = usable.map(|it| lesson(it, 1.0)).chain(unanswerable).collect();

        let mut networks = Vec::new();
        if options.cross_validate {
            let folds: Vec<_> = (0..FOLDS)
                .map(|fold| networks::fit(&COURSE, &lessons, NETWORKS_OF_A_PART, |site| site % FOLDS != fold))
                .collect();
            println!("The studied sites, each left out of the fitting");
            let chances: Vec<_> = examples.iter().map(|it| it.sheet.chances(&folds[it.site % FOLDS])).collect();
            targets::report(&examples, &chances, options.verbose);
            networks.extend(folds.into_iter().flatten());
        } else {
            networks = networks::fit(&COURSE, &lessons, NETWORKS, |_| true);
            fs::write(crate::root().join(file), LAYOUT.write(&networks))?;
        }
        let score = |title: &str, labelled: Labelled<Target>, verbose| {
            let examples = targets::examples(&labelled, |_| shipped)?;
            println!("{title}");
            targets::report(
                &examples,
                &examples.iter().map(|it| it.sheet.chances(&networks)).collect::<Vec<_>>(),
                verbose,
            );
            anyhow::Ok(())
        };
        for [pages, labels] in options.also.as_chunks().0 {
            let cache = crate::root().join("target/corpus/captures");
            score(
                "The other labels",
                Labelled::from_files(pages, std::slice::from_ref(labels), Some(&cache))?,
                options.verbose,
            )?;
        }
        if !options.cross_validate {
            score("The unstudied sites", Labelled::from_corpus(Part::Unstudied, None)?, false)?;
        }
        Ok(())
    }
}

fn lesson(example: &Example<'_>, share: f32) -> Lesson {
    let rows = example.sheet.inputs.iter().cloned().zip(example.right.iter().copied()).collect();
    Lesson { site: example.site, rows, is_null: !example.right.contains(&true), share }
}
