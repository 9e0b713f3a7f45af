//! Pages with labelled targets and questions: the project's corpus, or anyone's folder.

mod corpus;
mod pages;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

pub(crate) use corpus::{Part, folder as corpus_folder};
pub(crate) use pages::Page;

/// Which labels to score, and the bar that they must reach.
#[derive(clap::Args)]
pub(crate) struct Source {
    /// A folder of self-contained HTML pages. Without it, the project's corpus is scored.
    #[arg(requires = "labels")]
    pages: Option<PathBuf>,
    /// Files with one label a line.
    labels: Vec<PathBuf>,
    /// Score the part of the corpus that nothing is fitted or tuned on.
    #[arg(long, conflicts_with_all = ["pages", "verbose"])]
    unstudied: bool,
    /// Print every miss.
    #[arg(long)]
    pub verbose: bool,
    /// Keep each page's capture in this folder, and use it until the page or its labels change.
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Fail if less than this percentage is right.
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0)]
    min_right: f64,
    /// Fail if more than this percentage is wrong.
    #[arg(long, value_name = "PERCENT", default_value_t = 100.0)]
    max_wrong: f64,
}

/// A line of a file of labels.
pub(crate) trait Label: DeserializeOwned {
    /// The name of the file in each of the corpus's sites.
    const FILE: &str;

    fn page(&self) -> &str;

    /// The XPaths of the elements that it names.
    fn elements(&self) -> &[String] {
        &[]
    }
}

/// Labels, each with the number of its site, and their pages.
pub(crate) struct Labelled<L> {
    pub labels: Vec<(usize, L)>,
    pages: std::collections::BTreeMap<String, Page>,
}

impl<L: Label> Labelled<L> {
    pub(crate) fn from_files(pages: &Path, files: &[PathBuf], cache: Option<&Path>) -> Result<Self> {
        let mut labels: Vec<(usize, L)> = Vec::new();
        for (site, file) in files.iter().enumerate() {
            let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
            for label in serde_json::Deserializer::from_str(&text).into_iter() {
                labels.push((site, label.with_context(|| file.display().to_string())?));
            }
        }
        ensure!(!labels.is_empty(), "there are no labels");
        let pages = pages::capture(pages, labels.iter().map(|(_, label)| label), cache)?;
        Ok(Self { labels, pages })
    }

    pub(crate) fn from_corpus(part: Part, cache: Option<&Path>) -> Result<Self> {
        let (pages, files) = corpus::lay_out(part, L::FILE)?;
        Self::from_files(&pages, &files, Some(cache.unwrap_or(&corpus::built().join("captures"))))
    }

    pub(crate) fn page(&self, label: &L) -> &Page {
        &self.pages[label.page()]
    }
}

impl Source {
    pub(crate) fn load<L: Label>(&self) -> Result<Labelled<L>> {
        let part = if self.unstudied { Part::Unstudied } else { Part::Studied };
        match &self.pages {
            Some(pages) => Labelled::from_files(pages, &self.labels, self.cache.as_deref()),
            None => Labelled::from_corpus(part, self.cache.as_deref()),
        }
    }

    /// Fails if the percentages miss the bar.
    pub(crate) fn hold_to_bar(&self, right: f64, wrong: f64) -> Result<()> {
        ensure!(right >= self.min_right, "{right:.1}% are right, and {}% must be", self.min_right);
        ensure!(wrong <= self.max_wrong, "{wrong:.1}% are wrong, and at most {}% may be", self.max_wrong);
        Ok(())
    }
}
