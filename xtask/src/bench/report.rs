//! Every sample of one run, and its file.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// The tool that every suite measures: tabwire, over MCP unless it is a library.
pub(super) const TABWIRE: &str = "tabwire";

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Report {
    version: u32,
    pub machine: String,
    pub browser: String,
    pub figures: Vec<Figure>,
    /// Observations that are not measurements, such as a process that a tool left running.
    pub notes: Vec<String>,
    /// The checks that failed.
    pub faults: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Figure {
    pub suite: String,
    pub tool: String,
    pub name: String,
    pub unit: Unit,
    /// In the order in which they were taken.
    pub samples: Vec<f64>,
    /// For the time of a call: the CPU time of tabwire's process during each sample.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub own_cpu: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Unit {
    Microseconds,
    Milliseconds,
    Mebibytes,
    Tokens,
    RoundTrips,
    Factor,
    Count,
}

impl Unit {
    pub(super) fn symbol(self) -> &'static str {
        match self {
            Self::Microseconds => "µs",
            Self::Milliseconds => "ms",
            Self::Mebibytes => "MiB",
            Self::Tokens => "tokens",
            Self::RoundTrips => "trips",
            Self::Factor => "x",
            Self::Count => "count",
        }
    }
}

/// What one call took, in milliseconds.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub elapsed: f64,
    pub own_cpu: Option<f64>,
}

impl std::ops::Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let own_cpu = self.own_cpu.zip(other.own_cpu).map(|(first, second)| first + second);
        Self { elapsed: self.elapsed + other.elapsed, own_cpu }
    }
}

impl Report {
    pub(super) fn new(machine: String, browser: String) -> Self {
        Self { version: VERSION, machine, browser, figures: Vec::new(), notes: Vec::new(), faults: Vec::new() }
    }

    /// Where one tool's samples of one suite go.
    pub(super) fn sheet(&mut self, suite: &'static str, tool: &'static str) -> Sheet<'_> {
        Sheet { report: self, suite, tool }
    }

    pub(super) fn find(&self, suite: &str, tool: &str, name: &str) -> Option<&Figure> {
        self.figures.iter().find(|figure| figure.is(suite, tool, name))
    }

    pub(super) fn load(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        Self::parse(&text).with_context(|| format!("{} is not a baseline that can be read", path.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let Versioned { version } = serde_json::from_str(text)?;
        ensure!(version == VERSION, "it has version {version}, not {VERSION}");
        let report: Self = serde_json::from_str(text)?;
        for figure in &report.figures {
            ensure!(!figure.samples.is_empty(), "{:?} has no samples", figure.name);
        }
        Ok(report)
    }

    pub(super) fn check_writable(path: &Path) -> Result<()> {
        ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
        let path = std::path::absolute(path)?;
        let probe = tempfile::tempfile_in(path.parent().unwrap_or(&path));
        probe.map(drop).with_context(|| format!("cannot write {}", path.display()))
    }

    pub(super) fn save(&self, path: &Path) -> Result<()> {
        fs::write(path, serde_json::to_vec(self)?).with_context(|| format!("cannot write {}", path.display()))
    }
}

impl Figure {
    fn is(&self, suite: &str, tool: &str, name: &str) -> bool {
        self.suite == suite && self.tool == tool && self.name == name
    }
}

pub(super) struct Sheet<'a> {
    pub report: &'a mut Report,
    suite: &'static str,
    tool: &'static str,
}

impl Sheet<'_> {
    pub(super) fn add(&mut self, name: &str, unit: Unit, sample: f64) {
        self.figure(name, unit).samples.push(sample);
    }

    pub(super) fn add_cost(&mut self, name: &str, cost: Cost) {
        let figure = self.figure(name, Unit::Milliseconds);
        figure.samples.push(cost.elapsed);
        figure.own_cpu.extend(cost.own_cpu);
    }

    pub(super) fn get(&self, name: &str) -> Result<&Figure> {
        self.report.find(self.suite, self.tool, name).with_context(|| format!("{name} was not measured"))
    }

    fn figure(&mut self, name: &str, unit: Unit) -> &mut Figure {
        let figures = &mut self.report.figures;
        let index = figures.iter().position(|figure| figure.is(self.suite, self.tool, name)).unwrap_or_else(|| {
            let (suite, tool, name) = (self.suite.into(), self.tool.into(), name.into());
            figures.push(Figure { suite, tool, name, unit, samples: Vec::new(), own_cpu: Vec::new() });
            figures.len() - 1
        });
        &mut figures[index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_report_keeps_every_sample_in_order() {
        let mut report = Report::new("a machine".into(), "a browser".into());
        for elapsed in [3.5, 1.25, 2.0] {
            report.sheet("actions", TABWIRE).add_cost("click", Cost { elapsed, own_cpu: Some(elapsed / 2.0) });
            report.sheet("actions", "other").add_cost("click", Cost { elapsed, own_cpu: None });
        }
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("run.json");
        report.save(&path).unwrap();

        let loaded = Report::load(&path).unwrap();
        let click = loaded.find("actions", TABWIRE, "click").unwrap();
        assert_eq!((&click.samples[..], &click.own_cpu[..]), (&[3.5, 1.25, 2.0][..], &[1.75, 0.625, 1.0][..]));
        assert_eq!(loaded, report);
    }

    #[test]
    fn another_version_or_an_empty_figure_is_refused() {
        let refusal = |text: &str| Report::parse(text).unwrap_err().to_string();
        assert_eq!(refusal(r#"{"version": 2, "figures": {}}"#), "it has version 2, not 1");
        let mut report = Report::new(String::new(), String::new());
        report.sheet("micro", TABWIRE).figure("render", Unit::Microseconds);
        assert_eq!(refusal(&serde_json::to_string(&report).unwrap()), "\"render\" has no samples");
    }
}
