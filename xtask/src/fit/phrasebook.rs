//! The phrases from which the word vectors learn what interfaces mean.

use std::fs;

use anyhow::Result;
use tabwire_targeting::fitting::wording;

use crate::eval::targets::Example;
use crate::labelled::corpus_folder;

/// One thing that a control does or a value is.
#[derive(Clone)]
pub(super) struct Meaning {
    /// How interfaces print it.
    pub labels: Vec<String>,
    /// How an agent would ask for it.
    pub descriptions: Vec<String>,
}

/// Reads the lines `label | label = description | description` of the corpus, and the classifier's own lexicon.
pub(super) fn read() -> Result<Vec<Meaning>> {
    let mut files =
        fs::read_dir(corpus_folder().join("phrases"))?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    let split = |text: &str, at: &str| text.split(at).map(|phrase| phrase.trim().to_owned()).collect::<Vec<_>>();
    let mut meanings = Vec::new();
    for file in files {
        for (labels, descriptions) in fs::read_to_string(file)?.lines().filter_map(|line| line.split_once(" = ")) {
            meanings.push(Meaning { labels: split(labels, " | "), descriptions: split(descriptions, " | ") });
        }
    }
    let lexicon = fs::read_to_string(crate::root().join("crates/targeting/src/target/local/lexicon.txt"))?;
    for (_, wordings) in lexicon.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(": "))
    {
        meanings.push(Meaning { labels: split(wordings, ", "), descriptions: split(wordings, ", ") });
    }
    Ok(meanings)
}

/// What the labelled targets that are in other words than their controls teach.
pub(super) fn from_examples<'a>(examples: impl Iterator<Item = &'a Example<'a>>) -> Vec<Meaning> {
    let meaning = |example: &Example<'_>| Meaning {
        labels: example
            .right_candidates
            .iter()
            .map(|at| wording(&example.query.candidates[*at]).to_lowercase())
            .collect(),
        descriptions: vec![example.label.target.to_lowercase()],
    };
    examples.filter(|it| matches!(&*it.label.kind, "paraphrase" | "field" | "icon")).map(meaning).collect()
}
