//! The suite `actions`: one script, from end to end, on each tool.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use tabwire_testkit::Site;

use super::mcp::milliseconds;
use super::pages::{self, Page};
use super::peers;
use super::process::CpuTimes;
use super::report::{Cost, Report, Sheet, Unit};
use super::stage::{Folder, Stage};
use super::steps;
use super::tool::{Kind, Step, Tool};

/// A script that samples up to 200 of a page's distinct longer words, from its top to its bottom.
///
/// Words under `aria-hidden` are left out, since a tool that reads the accessibility tree rightly lacks them.
const SAMPLE_WORDS: &str = "() => {
    const wordsOf = (element) => element.innerText?.toLowerCase().match(/[\\p{L}\\p{N}]{5,}/gu) ?? [];
    const unspoken = new Set([...document.querySelectorAll('[aria-hidden=true]')].flatMap(wordsOf));
    const words = [...new Set(wordsOf(document.body))].filter((word) => !unspoken.has(word));
    return words.filter((_, index) => index % Math.ceil(words.length / 200) === 0);
}";

/// The share of the sampled words that a snapshot must have. It is below 1 because `innerText` includes invisible text.
const REQUIRED_SHARE: f64 = 0.9;

#[derive(clap::Args)]
#[command(next_help_heading = "Suite actions")]
pub(super) struct Actions {
    /// How often each action on the form is timed in a round.
    #[arg(long, value_name = "COUNT", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    calls: u32,
    /// How often each page is loaded in a round.
    #[arg(long, value_name = "COUNT", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    loads: u32,
    /// How often each step is taken on each page in a round.
    #[arg(long, value_name = "COUNT", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
}

struct Served<'a> {
    name: &'a str,
    url: String,
    /// The page with the controls for steps.
    with_controls: String,
    words: Vec<String>,
}

/// What every tool does in a round.
struct Script<'a> {
    counts: &'a Actions,
    form: String,
    pages: Vec<Served<'a>>,
    counts_tokens: bool,
}

impl Actions {
    /// Each action twice, since the first of a kind takes another path.
    pub(super) const BRIEF: Self = Self { calls: 2, loads: 1, steps: 2 };

    pub(super) fn run(
        &self,
        stage: &Stage,
        pages: &[Page],
        with_peers: bool,
        rounds: u32,
        report: &mut Report,
    ) -> Result<()> {
        let mut kinds = Kind::OURS.to_vec();
        if with_peers {
            peers::install()?;
            kinds.extend(Kind::PEERS);
        }
        let site = Site::start();
        let (form, pages) = (site.page("/form", pages::FORM), serve(stage, &site, pages)?);
        let mut script = Script { counts: self, form, pages, counts_tokens: with_peers };
        // The tools take turns, so that a slow spell of the machine falls on all of them.
        for round in 1..=rounds {
            for kind in kinds.clone() {
                eprintln!("actions: round {round} of {rounds}, {}", kind.name());
                let folder = Folder::new()?;
                if let Err(error) = script.play(kind, stage, &folder, &mut report.sheet("actions", kind.name())) {
                    // Drop the failed tool's samples, which may have timed calls that did nothing.
                    report.figures.retain(|figure| figure.suite != "actions" || figure.tool != kind.name());
                    report.faults.push(format!("actions: {}: {error:#}", kind.name()));
                    kinds.retain(|other| *other != kind);
                }
                // A browser that is still ending would slow the next tool's start.
                for process in folder.stragglers(None)? {
                    report.notes.push(format!("{} left process {} running.", kind.name(), process.describe()));
                }
            }
            script.counts_tokens = false;
        }
        Ok(())
    }
}

/// Serves the pages and samples their words. This also warms the disk cache, which would otherwise slow the first tool.
fn serve<'a>(stage: &Stage, site: &Site, pages: &'a [Page]) -> Result<Vec<Served<'a>>> {
    let folder = Folder::new()?;
    let mut tool = Tool::start(Kind::Tabwire, stage, &folder)?;
    let serve = |(index, page): (usize, &'a Page)| {
        let url = page.serve(site, &format!("/page{index}"));
        tool.perform(Step::Open(&url))?;
        let text = tool.perform(Step::Evaluate(SAMPLE_WORDS))?.text;
        let list = text.find('[').zip(text.rfind(']')).and_then(|(start, end)| text.get(start..=end));
        let words: Vec<String> = serde_json::from_str(list.with_context(|| format!("{text} is not a list"))?)?;
        ensure!(!words.is_empty(), "{} has no text by which a snapshot could be checked", page.name);
        let with_controls = page.with(steps::CONTROLS).serve(site, &format!("/steps{index}"));
        Ok(Served { name: &page.name, url, with_controls, words })
    };
    pages.iter().enumerate().map(serve).collect()
}

impl Script<'_> {
    fn play(&self, kind: Kind, stage: &Stage, folder: &Folder, sheet: &mut Sheet<'_>) -> Result<()> {
        let began = Instant::now();
        let mut tool = Tool::start(kind, stage, folder)?;
        let server = tool.server().map(|mcp| mcp.process());
        let ours = server.filter(|_| kind == Kind::Tabwire);
        let greeted = milliseconds(began.elapsed());
        let without_browser = server.map(|process| process.resident_mib()).transpose()?;
        let opened = tool.perform(Step::Open(&format!("{}?0", self.form)))?.cost.elapsed;
        let own_cpu = ours.map(|it| it.cpu_times()).transpose()?.map(|it| it.milliseconds_since(&CpuTimes::default()));
        sheet.add_cost("start + open", Cost { elapsed: greeted + opened, own_cpu });
        let with_browser = server.map(|process| process.resident_mib()).transpose()?;

        self.use_form(&mut tool, sheet)?;
        for page in &self.pages {
            self.read_page(&mut tool, page, sheet).with_context(|| page.name.to_owned())?;
        }

        let peak = server.map(|process| process.peak_mib()).transpose()?;
        let memory = [("idle, no browser", without_browser), ("idle, one page", with_browser), ("peak", peak)];
        for (when, mebibytes) in memory.into_iter().filter_map(|(when, mebibytes)| Some((when, mebibytes?))) {
            sheet.add(&format!("server memory: {when}"), Unit::Mebibytes, mebibytes);
        }
        for Served { name, with_controls, .. } in &self.pages {
            steps::take(&mut tool, with_controls, name, self.counts.steps, sheet)
                .with_context(|| (*name).to_owned())?;
        }
        if let Some(mcp) = tool.server().filter(|_| self.counts_tokens) {
            sheet.add("tool list", Unit::Tokens, peers::tokens(&mcp.listing()?)?);
        }
        Ok(())
    }

    /// Times the actions on the form. The page is checked only after each series of calls, so that no check runs
    /// between two timed calls.
    fn use_form(&self, tool: &mut Tool<'_>, sheet: &mut Sheet<'_>) -> Result<()> {
        let calls = self.counts.calls;
        for turn in 1..=calls {
            sheet.add_cost("open", tool.perform(Step::Open(&format!("{}?{turn}", self.form)))?.cost);
        }
        confirm(tool, "loads", "sessionStorage.length", calls + 1)?;

        let snapshot = tool.perform(Step::Snapshot)?;
        let (save, note) = (tool.reference(&snapshot, pages::SAVE)?, tool.reference(&snapshot, pages::NOTE)?);
        for _ in 0..calls {
            sheet.add_cost("click", tool.perform(Step::Click(&save))?.cost);
        }
        confirm(tool, "clicks", "saves", calls)?;

        for turn in 0..calls {
            sheet.add_cost("fill", tool.perform(Step::Fill(&note, &format!("buy {turn} copper kettles")))?.cost);
        }
        confirm(tool, "fills", "[...notes].filter((it) => /^buy [0-9]+ copper kettles$/.test(it)).length", calls)?;

        for turn in 2..u64::from(calls) + 2 {
            let answer = tool.perform(Step::Evaluate(&format!("{turn} * 7919")))?;
            sheet.add_cost("evaluate", answer.saying(&(turn * 7919).to_string())?.cost);
        }
        for _ in 0..calls {
            sheet.add_cost("screenshot", tool.perform(Step::Screenshot)?.with_image()?.cost);
        }
        Ok(())
    }

    fn read_page(&self, tool: &mut Tool<'_>, page: &Served<'_>, sheet: &mut Sheet<'_>) -> Result<()> {
        let mut snapshots = Vec::new();
        for turn in 0..self.counts.loads {
            let opened = tool.perform(Step::Open(&format!("{}?{turn}", page.url)))?;
            let snapshot = tool.perform(Step::Snapshot)?;
            sheet.add_cost(&format!("snapshot: {}", page.name), snapshot.cost);
            sheet.add_cost(&format!("open + snapshot: {}", page.name), opened.cost + snapshot.cost);
            snapshots.push(snapshot.text);
        }
        for snapshot in &snapshots {
            check_coverage(snapshot, &page.words)?;
        }
        if let Some(snapshot) = snapshots.first().filter(|_| self.counts_tokens) {
            sheet.add(&format!("snapshot size: {}", page.name), Unit::Tokens, peers::tokens(snapshot)?);
        }
        Ok(())
    }
}

/// Checks a counter in the page. The expected text is built in the page, because some tools echo the script.
fn confirm(tool: &mut Tool<'_>, what: &str, count: &str, expected: u32) -> Result<()> {
    let answer = tool.perform(Step::Evaluate(&format!("'counted ' + {count} + ' in all'")))?;
    answer.saying(&format!("counted {expected} in all")).map(drop).with_context(|| format!("the page missed {what}"))
}

fn check_coverage(snapshot: &str, words: &[String]) -> Result<()> {
    let snapshot = snapshot.to_lowercase();
    let missing: Vec<_> = words.iter().filter(|word| !snapshot.contains(word.as_str())).collect();
    let (lacks, of) = (missing.len(), words.len());
    ensure!((of - lacks) as f64 >= of as f64 * REQUIRED_SHARE, "the snapshot lacks {lacks} of {of} words: {missing:?}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snapshot_that_stops_early_is_refused() {
        let words: Vec<_> = (10..30).map(|number| format!("shelf{number}")).collect();
        assert!(check_coverage(&words[..19].join("\n").to_uppercase(), &words).is_ok());
        let error = check_coverage(&words[..17].join("\n"), &words).unwrap_err();
        assert!(error.to_string().starts_with("the snapshot lacks 3 of 20 words"), "{error}");
    }
}
