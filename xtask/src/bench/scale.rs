//! The suite `scale`: pages that are large or deep, or that flood the browser's link.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tabwire_testkit::Site;

use super::browse::{self, Action, Browse};
use super::mcp::milliseconds;
use super::pages::{self, Page};
use super::report::{Cost, Report, Sheet, TABWIRE, Unit};
use super::stage::{Folder, Stage};
use super::statistics::median;

const FLOOD_TIMEOUT: Duration = Duration::from_secs(900);

#[derive(clap::Args)]
#[command(next_help_heading = "Suite scale")]
pub(super) struct Scale {
    /// The elements of the larger page. The smaller has a tenth of them.
    #[arg(long, value_name = "COUNT", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1000..))]
    elements: u32,
    /// How deep the nested page is.
    #[arg(long, value_name = "COUNT", default_value_t = 10_000)]
    levels: u32,
    /// The console messages of one flood. The other sends a fifth as many requests.
    #[arg(long, value_name = "COUNT", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(5..))]
    flood: u32,
    /// The most memory that tabwire may take on the nested and the flooding pages.
    #[arg(long, value_name = "MIB", default_value_t = 128)]
    memory_cap: u32,
}

impl Scale {
    pub(super) fn run(&self, stage: &Stage, rounds: u32, report: &mut Report) -> Result<()> {
        let sheet = &mut report.sheet("scale", TABWIRE);
        // One page that fails says nothing about the next.
        let outcomes = [
            self.grow(stage, rounds, sheet),
            self.survive(stage, &format!("{} levels", self.levels), sheet, |tabwire, site, name, sheet| {
                nest(tabwire, site, self.levels, name, sheet)
            }),
            self.survive(stage, &format!("{} console messages", self.flood), sheet, |tabwire, site, name, sheet| {
                flood(tabwire, site, ("console", self.flood), Action::Console, name, sheet)
            }),
            self.survive(stage, &format!("{} requests", self.flood / 5), sheet, |tabwire, site, name, sheet| {
                flood(tabwire, site, ("network", self.flood / 5), Action::Requests { limit: 1 }, name, sheet)
            }),
        ];
        report.faults.extend(outcomes.into_iter().filter_map(Result::err).map(|error| format!("scale: {error:#}")));
        Ok(())
    }

    fn grow(&self, stage: &Stage, rounds: u32, sheet: &mut Sheet<'_>) -> Result<()> {
        let site = Site::start();
        let form = site.page("/form", pages::FORM);
        let [small, large] = [self.elements / 10, self.elements].map(|count| Page::generated(count as usize));
        for round in 1..=rounds {
            for page in [&small, &large] {
                eprintln!("scale: round {round} of {rounds}, {}", page.name);
                use_page(stage, &form, &page.serve(&site, "/page"), &page.name, sheet).context(page.name.clone())?;
            }
        }
        for what in ["snapshot", "click", "peak memory", "added memory"] {
            let ours = |page: &Page| {
                let figure = sheet.get(&format!("{what}: {}", page.name))?;
                Ok::<_, anyhow::Error>(median(if figure.own_cpu.is_empty() {
                    &figure.samples
                } else {
                    &figure.own_cpu
                }))
            };
            let factor = ours(&large)? / ours(&small)?;
            // JSON has no infinity, which a small page that adds no memory would give.
            if factor.is_finite() {
                sheet.add(&format!("growth of our {what}"), Unit::Factor, factor);
            }
        }
        Ok(())
    }

    /// Runs `trial` in a new process, which must stay under the cap and still work afterwards.
    fn survive(
        &self,
        stage: &Stage,
        name: &str,
        sheet: &mut Sheet<'_>,
        trial: impl FnOnce(&mut Browse, &Site, &str, &mut Sheet<'_>) -> Result<()>,
    ) -> Result<()> {
        eprintln!("scale: {name}");
        let (site, folder) = (Site::start(), Folder::new()?);
        let mut tabwire = Browse::start(stage, &folder, &[])?.with_long_timeout();
        let outcome = trial(&mut tabwire, &site, name, sheet);
        let peak = tabwire.process().peak_mib().context(name.to_owned())?;
        sheet.add(&format!("peak memory: {name}"), Unit::Mebibytes, peak);
        outcome.context(name.to_owned())?;
        let form = Action::Open { url: &site.page("/form", pages::FORM), changes: true };
        tabwire.expect(form, pages::SAVE).with_context(|| format!("after {name}"))?;
        ensure!(peak <= f64::from(self.memory_cap), "{name} took {peak:.0} MiB, over the cap of {}", self.memory_cap);
        Ok(())
    }
}

/// Measures one page in a new process, because a process's peak memory never goes down.
fn use_page(stage: &Stage, form: &str, url: &str, name: &str, sheet: &mut Sheet<'_>) -> Result<()> {
    let folder = Folder::new()?;
    let mut tabwire = Browse::start(stage, &folder, &[])?.with_long_timeout();
    tabwire.expect(Action::Open { url: form, changes: true }, pages::SAVE)?;
    let at_rest = tabwire.process().peak_mib()?;

    tabwire.call(Action::load(url))?;
    let snapshot = tabwire.call(Action::WHOLE_SNAPSHOT)?;
    // The button is the page's last control, so the snapshot is whole.
    let save = browse::reference(&snapshot, pages::SAVE)?;
    let click = tabwire.expect(Action::Click { selector: &save }, "Saved 1 times")?;
    let peak = tabwire.process().peak_mib()?;

    sheet.add_cost(&format!("snapshot: {name}"), snapshot.cost);
    sheet.add_cost(&format!("click: {name}"), click.cost);
    sheet.add(&format!("peak memory: {name}"), Unit::Mebibytes, peak);
    sheet.add(&format!("added memory: {name}"), Unit::Mebibytes, peak - at_rest);
    Ok(())
}

fn nest(tabwire: &mut Browse, site: &Site, levels: u32, name: &str, sheet: &mut Sheet<'_>) -> Result<()> {
    let url = site.page("/nested", include_str!("pages/nested.html"));
    tabwire.call(Action::load(&format!("{url}?{levels}")))?;
    let snapshot = tabwire.call(Action::WHOLE_SNAPSHOT)?;
    let innermost = browse::reference(&snapshot, "button \"Innermost\"")?;
    sheet.add_cost(&format!("snapshot: {name}"), snapshot.cost);
    sheet.add_cost(&format!("click: {name}"), tabwire.expect(Action::Click { selector: &innermost }, "Reached")?.cost);
    Ok(())
}

/// Floods the page with events, and checks that the `listing` action shows the last of them.
fn flood(
    tabwire: &mut Browse,
    site: &Site,
    (kind, count): (&str, u32),
    listing: Action<'_>,
    name: &str,
    sheet: &mut Sheet<'_>,
) -> Result<()> {
    site.file("/sink", "text/plain", "ok");
    let url = site.page("/flood", include_str!("pages/flood.html"));
    tabwire.call(Action::load(&format!("{url}?kind={kind}&count={count}")))?;

    let (began, before) = (Instant::now(), tabwire.process().cpu_times()?);
    tabwire.call(Action::Click { selector: "#begin" })?;
    let snapshot = tabwire.expect(Action::WHOLE_SNAPSHOT, "button \"Begin\"")?;
    if snapshot.text.contains("Flooding") {
        sheet.add_cost(&format!("snapshot during: {name}"), snapshot.cost);
    }
    loop {
        let wait = tabwire.attempt(Action::Wait { text: "Ended" })?;
        if !wait.is_error {
            break;
        }
        ensure!(wait.text.starts_with("error timeout") && began.elapsed() < FLOOD_TIMEOUT, "{}", wait.excerpt());
    }
    let elapsed = milliseconds(began.elapsed());
    let own_cpu = Some(tabwire.process().cpu_times()?.milliseconds_since(&before));
    tabwire.expect(Action::WHOLE_SNAPSHOT, "Ended in full")?;
    tabwire.expect(listing, &format!("drop-{count}-"))?;
    sheet.add_cost(&format!("whole flood: {name}"), Cost { elapsed, own_cpu });
    Ok(())
}
