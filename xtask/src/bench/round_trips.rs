//! `--rtt`: how many times an action waits for the link to its browser.

use std::time::Duration;

use anyhow::Result;
use tabwire_testkit::{DebuggableBrowser, Relay, Site};

use super::browse::{self, Action, Browse};
use super::mcp::milliseconds;
use super::pages;
use super::report::{Cost, Report, TABWIRE, Unit};
use super::stage::{Folder, Stage};

/// Runs one script without and with the delay. The time added to a call, divided by the delay, is its number of round
/// trips.
pub(super) fn run(stage: &Stage, rtt: Duration, rounds: u32, report: &mut Report) -> Result<()> {
    let (site, browser, folder) = (Site::start(), DebuggableBrowser::start(), Folder::new()?);
    let form = site.page("/form", pages::FORM);
    let relay = Relay::to(browser.address());
    let url = browser.ws_url().replace(browser.address(), &relay.address());
    let mut tabwire = Browse::start(stage, &folder, &["--cdp-url", &url])?;
    // Attaching and first uses are not part of it.
    play(&mut tabwire, &form)?;

    let mut sheet = report.sheet("rtt", TABWIRE);
    for round in 1..=rounds {
        eprintln!("rtt: round {round} of {rounds}");
        let mut play_at = |rtt: Duration| {
            relay.delay(rtt / 2);
            play(&mut tabwire, &format!("{form}?{round}-{}", rtt.as_millis()))
        };
        let (near, far) = (play_at(Duration::ZERO)?, play_at(rtt)?);
        for ((name, near), (_, far)) in near.iter().zip(&far) {
            sheet.add(name, Unit::RoundTrips, (far.elapsed - near.elapsed) / milliseconds(rtt));
        }
        for (name, far) in far {
            sheet.add_cost(&format!("{name}, at {} ms", rtt.as_millis()), far);
        }
    }
    Ok(())
}

fn play(tabwire: &mut Browse, url: &str) -> Result<Vec<(&'static str, Cost)>> {
    let opened = tabwire.call(Action::load(url))?;
    let snapshot = tabwire.expect(Action::WHOLE_SNAPSHOT, "Nothing is saved")?;
    let (save, note) = (browse::reference(&snapshot, pages::SAVE)?, browse::reference(&snapshot, pages::NOTE)?);
    let mut costs = vec![("open", opened.cost), ("snapshot, first after a load", snapshot.cost)];
    let steps = [
        ("click by ref, first after a load", Action::Click { selector: &save }, "Saved 1 times"),
        ("click by ref", Action::Click { selector: &save }, "Saved 2 times"),
        ("fill by ref", Action::Fill { selector: &note, value: "kettle" }, "value=\"kettle\""),
        ("snapshot", Action::WHOLE_SNAPSHOT, "Saved 2 times"),
        ("evaluate", Action::Evaluate { script: "saves * 7919" }, "15838"),
    ];
    for (name, action, expected) in steps {
        costs.push((name, tabwire.expect(action, expected)?.cost));
    }
    Ok(costs)
}
