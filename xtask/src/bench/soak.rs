//! The suite `soak`: whether anything piles up in a long session, or over many browsers.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tabwire_testkit::{Response, Site};

use super::browse::{self, Action, Browse};
use super::pages;
use super::process::Process;
use super::report::{Report, Sheet, TABWIRE, Unit};
use super::stage::{Folder, Stage};
use super::statistics::early_and_late;

/// Something that must not grow.
struct Gauge {
    name: &'static str,
    unit: Unit,
    read: fn(Process) -> Result<f64>,
    /// How much growth still counts as flat, since the allocator's memory and the pool of blocking threads both
    /// fluctuate.
    slack: f64,
}

const GAUGES: [Gauge; 3] = [
    Gauge { name: "memory", unit: Unit::Mebibytes, read: Process::resident_mib, slack: 1.0 },
    Gauge { name: "descriptors", unit: Unit::Count, read: |it| Ok(it.descriptors()? as f64), slack: 1.0 },
    Gauge { name: "threads", unit: Unit::Count, read: |it| Ok(it.threads()? as f64), slack: 2.0 },
];

impl Gauge {
    fn is_flat(&self, series: &[f64]) -> bool {
        let (early, late) = early_and_late(series);
        late - early <= self.slack
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Suite soak")]
pub(super) struct Soak {
    /// The mixed actions of the long session.
    #[arg(long, value_name = "COUNT", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(200..))]
    soak_actions: u32,
    /// How often one server starts and closes a browser.
    #[arg(long, value_name = "COUNT", default_value_t = 200, value_parser = clap::value_parser!(u32).range(8..))]
    cycles: u32,
}

impl Soak {
    pub(super) fn run(&self, stage: &Stage, report: &mut Report) -> Result<()> {
        let site = Site::start();
        site.page("/form", pages::FORM);
        site.page("/desk", include_str!("pages/desk.html"));
        site.route("/echo", |request| Response::ok("text/plain", request.text()));

        let sheet = &mut report.sheet("soak", TABWIRE);
        let session = watch(stage, "one session", sheet, |tabwire, _, turn| {
            mix(tabwire, &site, turn)?;
            Ok((tabwire.calls, self.soak_actions))
        });
        let cycles = watch(stage, "start and close", sheet, |tabwire, folder, turn| {
            tabwire.expect(Action::Open { url: &site.url("/form"), changes: true }, pages::SAVE)?;
            tabwire.call(Action::Close)?;
            check_nothing_is_left(folder, Some(tabwire.process()))?;
            Ok((turn, self.cycles))
        });
        report.faults.extend([session, cycles].into_iter().filter_map(Result::err).map(|it| format!("soak: {it:#}")));
        Ok(())
    }
}

/// Reads the gauges after each `step`, which says how much is done and how much is wanted.
fn watch(
    stage: &Stage,
    name: &str,
    sheet: &mut Sheet<'_>,
    step: impl Fn(&mut Browse, &Folder, u32) -> Result<(u32, u32)>,
) -> Result<()> {
    let folder = Folder::new()?;
    let mut tabwire = Browse::start(stage, &folder, &[])?;
    for turn in 1.. {
        let (done, wanted) = step(&mut tabwire, &folder, turn).with_context(|| format!("{name}, turn {turn}"))?;
        for gauge in &GAUGES {
            sheet.add(&format!("{name}: {}", gauge.name), gauge.unit, (gauge.read)(tabwire.process())?);
        }
        if done >= wanted || turn % 20 == 0 {
            eprintln!("soak: {name}, {done} of {wanted}");
        }
        if done >= wanted {
            sheet.add(&format!("{name}: length"), Unit::Count, f64::from(done));
            break;
        }
    }
    drop(tabwire);

    for gauge in &GAUGES {
        let figure = format!("{name}: {}", gauge.name);
        let series = &sheet.get(&figure)?.samples;
        let ((early, late), is_flat) = (early_and_late(series), gauge.is_flat(series));
        sheet.add(&format!("{figure}, growth"), gauge.unit, late - early);
        if !is_flat {
            sheet.report.faults.push(format!("soak: {figure} is not flat: it went from {early:.1} to {late:.1}"));
        }
    }
    check_nothing_is_left(&folder, None).with_context(|| format!("{name}, after the server ended"))
}

/// One turn of the long session. It ends where the last one did, so that the gauges compare like with like.
fn mix(tabwire: &mut Browse, site: &Site, turn: u32) -> Result<()> {
    let (desk, form, value) = (site.url(&format!("/desk?{turn}")), site.url("/form"), format!("note{turn}"));
    tabwire.expect(Action::Open { url: &desk, changes: true }, "heading \"Desk\"")?;
    tabwire.call(Action::Wait { text: "Nothing is saved" })?;
    let snapshot = tabwire.call(Action::WHOLE_SNAPSHOT)?;
    let of = |label| browse::reference(&snapshot, label);
    let (note, send) = (of(pages::NOTE)?, of("button \"Send\"")?);
    let steps: [(Action<'_>, &str); _] = [
        (Action::Fill { selector: &note, value: &value }, &value),
        (Action::Press { selector: &note, key: "Enter" }, &format!("Entered {value}")),
        (Action::Select { selector: &of("combobox \"Size\"")?, values: &["Large"] }, "value=\"Large\""),
        (Action::Check { selector: &of("checkbox \"Gift\"")? }, "checked"),
        (Action::Hover { selector: &of("button \"Help\"")? }, "Help is near"),
        (Action::Click { selector: &send }, ""),
        (Action::Wait { text: &format!("Sent {value}") }, ""),
        (Action::Console, &format!("Sending {value}")),
        (Action::Requests { limit: 5 }, &format!("/echo?{value}")),
        (Action::Click { selector: &of("button \"Discard\"")? }, "Discard it?"),
        (Action::Dialog { accept: true }, "Discarded"),
        (Action::Click { selector: &of(pages::SAVE)? }, "Saved 1 times"),
        (Action::Find { text: "Gift" }, "checkbox"),
        (Action::Read, "The end of the desk"),
        (Action::Scroll { selector: "#end" }, ""),
        (Action::Evaluate { script: "scrollY > 0" }, "true"),
        (Action::TabNew { url: &form }, pages::SAVE),
        (Action::TabClose, ""),
        (Action::Click { selector: &of("link \"Notes\"")? }, "page \"Notes\""),
        (Action::Back, "page \"Desk\""),
    ];
    for (action, expected) in steps {
        tabwire.expect(action, expected)?;
    }
    tabwire.call(Action::Screenshot)?.with_image()?;
    // Failures must not leak either.
    tabwire.attempt(Action::Click { selector: &send })?.saying("error stale_ref").map(drop)
}

fn check_nothing_is_left(folder: &Folder, server: Option<Process>) -> Result<()> {
    let processes: Vec<_> = folder.stragglers(server)?.into_iter().map(Process::describe).collect();
    ensure!(processes.is_empty(), "processes are left: {}", processes.join(", "));
    let paths = leftovers(folder.path())?;
    ensure!(paths.is_empty(), "files are left: {paths:?}");
    Ok(())
}

/// All that is in tabwire's home and temporary folder, apart from the empty folder that holds profiles.
fn leftovers(home: &Path) -> Result<Vec<PathBuf>> {
    let list = |folder: &Path| fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>();
    let (mut paths, profiles) = (list(home)?, home.join("profiles"));
    if let Some(index) = paths.iter().position(|path| *path == profiles) {
        paths.splice(index..=index, list(&profiles)?);
    }
    Ok(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_leak_is_not_flat_but_a_table_that_fills_early_is() {
        let series = |value: fn(f64) -> f64| (0..200).map(f64::from).map(value).collect::<Vec<_>>();
        for gauge in &GAUGES {
            assert!(!gauge.is_flat(&series(|turn| 12.0 + turn / 40.0)), "{}", gauge.name);
            assert!(gauge.is_flat(&series(|turn| 12.0 + turn.min(45.0) + turn % 2.0)), "{}", gauge.name);
        }
    }

    #[test]
    fn a_profile_or_a_temporary_file_is_a_leftover() {
        let home = tempfile::tempdir().unwrap();
        fs::create_dir(home.path().join("profiles")).unwrap();
        assert!(leftovers(home.path()).unwrap().is_empty());

        let left = ["profiles/one", "scratch"].map(|path| home.path().join(path));
        left.iter().for_each(|path| fs::create_dir(path).unwrap());
        let mut found = leftovers(home.path()).unwrap();
        found.sort();
        assert_eq!(found, left);
    }
}
