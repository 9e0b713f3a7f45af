//! Scores the local answerer on labelled questions about a folder of pages.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use tabwire_cdp_wire::protocol::runtime;
use tabwire_providers::MiniLm;
use tabwire_snapshot::capture::Dom;
use tabwire_snapshot::capture::{self, Capture, Part};
use tabwire_snapshot::{DocumentId, Tree};
use tabwire_targeting::ask::{Field, Kind, LocalAnswerer, Page};
use tabwire_targeting::{CachedEmbedder, Embedder};
use tabwire_testkit::Site;

use super::names::tab::Tab;

#[derive(clap::Args)]
pub(crate) struct Ask {
    /// A folder of self-contained HTML pages.
    dir: PathBuf,
    /// Files with a JSON object a line: `page`, `field` and `answer`. Each is scored apart.
    #[arg(required = true)]
    labels: Vec<PathBuf>,
    /// Keep each page's capture in this folder, and use it in place of the browser from then on.
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Match words alone, without the embedding model.
    #[arg(long)]
    lexical: bool,
    /// Print every miss.
    #[arg(long)]
    verbose: bool,
}

#[derive(Deserialize)]
struct Label {
    page: String,
    field: LabelledField,
    answer: Value,
}

#[derive(Deserialize)]
struct LabelledField {
    r#type: String,
    instructions: String,
    #[serde(default)]
    options: Vec<String>,
    unit: Option<String>,
}

#[derive(Default)]
struct Tally {
    right: usize,
    wrong: usize,
    asked: usize,
}

/// The top frame's id, and what the browser said of the page.
type Captured = (String, Dom);

impl Ask {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let sets: Vec<Vec<Label>> = self.labels.iter().map(|file| labels(file)).collect::<Result<_, _>>()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let pages = runtime.block_on(async {
            let mut tab = None;
            let pages = self.pages(sets.iter().flatten(), &mut tab).await;
            if let Some(tab) = tab {
                tab.close().await;
            }
            pages
        })?;
        let answerer = match self.lexical {
            true => LocalAnswerer::new(),
            false => {
                let model = CachedEmbedder::new(MiniLm::from_hub(), 10_000);
                // Fail early if the model cannot load. The answerer would carry on without it, and the figures would be
                // mislabelled.
                model.embed(&["ready"])?;
                LocalAnswerer::with_embedder(Arc::new(model))
            }
        };
        for (file, labels) in self.labels.iter().zip(&sets) {
            println!("{}", file.display());
            self.score(&answerer, labels, &pages)?;
        }
        Ok(())
    }

    async fn pages(
        &self,
        labels: impl Iterator<Item = &Label>,
        tab: &mut Option<Tab>,
    ) -> anyhow::Result<HashMap<String, Page>> {
        let site = Site::serve_dir(&self.dir);
        let mut pages = HashMap::new();
        for name in labels.map(|label| &label.page) {
            if pages.contains_key(name) {
                continue;
            }
            ensure!(self.dir.join(name).is_file(), "{} has no {name}", self.dir.display());
            let cached = self.cache.as_ref().map(|folder| folder.join(format!("{name}.json")));
            let (frame, reply): Captured = match cached.as_ref().and_then(|file| fs::read(file).ok()) {
                Some(bytes) => serde_json::from_slice(&bytes)?,
                None => {
                    let captured = capture_page(tab, &site.url(&format!("/{name}"))).await?;
                    if let Some((folder, file)) = self.cache.as_ref().zip(cached) {
                        fs::create_dir_all(folder)?;
                        fs::write(file, serde_json::to_vec(&captured)?)?;
                    }
                    captured
                }
            };
            let part = Part::new(reply, HashMap::from([(frame, DocumentId(1))]));
            pages.insert(name.clone(), Page::new(Tree::build(Capture::new(vec![part]))));
        }
        Ok(pages)
    }

    fn score(&self, answerer: &LocalAnswerer, labels: &[Label], pages: &HashMap<String, Page>) -> anyhow::Result<()> {
        let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
        for Label { page, field, answer: expected } in labels {
            let answers = answerer.read(&[field.parse()?], &pages[page]);
            let answer = answers.get("q").context("the field has no answer")?;
            let value = serde_json::to_value(&answer.value)?;
            let is_right = plain(&value) == plain(expected);
            for kind in ["all", &field.r#type] {
                let tally = tallies.entry(kind).or_default();
                tally.asked += 1;
                tally.right += usize::from(is_right);
                tally.wrong += usize::from(!is_right && !value.is_null());
            }
            if self.verbose && !is_right {
                println!("  {page}: {}: {expected}, not {}", field.instructions, serde_json::to_string(answer)?);
            }
        }
        for (kind, Tally { right, wrong, asked }) in tallies {
            let percent = |count: usize| 100.0 * count as f64 / asked as f64;
            println!("  {kind}: {:.1}% right, {:.1}% wrong of {asked}", percent(right), percent(wrong));
        }
        Ok(())
    }
}

impl LabelledField {
    fn parse(&self) -> anyhow::Result<Field> {
        let kind = match self.r#type.as_str() {
            "bool" => Kind::Bool,
            "choice" => Kind::Choice,
            "text" => Kind::Text,
            "number" => Kind::Number,
            "date" => Kind::Date,
            "datetime" => Kind::Datetime,
            "duration" => Kind::Duration,
            other => bail!("no field has the type {other}"),
        };
        let mut field = Field::new("q", kind, &self.instructions).with_options(&self.options);
        field.unit.clone_from(&self.unit);
        field.check().with_context(|| self.instructions.clone())?;
        Ok(field)
    }
}

fn labels(file: &Path) -> anyhow::Result<Vec<Label>> {
    let text = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let labels: Vec<Label> = serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>()?;
    ensure!(!labels.is_empty(), "{} has no labels", file.display());
    Ok(labels)
}

async fn capture_page(tab: &mut Option<Tab>, url: &str) -> anyhow::Result<Captured> {
    let tab = match tab {
        Some(tab) => tab,
        None => tab.insert(Tab::launch().await?),
    };
    let frame = tab.open(url).await?;
    // Finish all animations, because content that fades in is not yet visible.
    let rest = "for (const it of document.getAnimations()) try { it.finish() } catch { it.pause() }";
    tab.send(&runtime::Evaluate::new(rest)).await?;
    Ok((frame, tab.send(&capture::dom_command()).await?))
}

/// A value without the differences of case, spacing and notation that do not count.
fn plain(value: &Value) -> Value {
    match value {
        Value::String(text) => {
            text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ").trim_matches('.').into()
        }
        Value::Number(number) => number.as_f64().into(),
        other => other.clone(),
    }
}
