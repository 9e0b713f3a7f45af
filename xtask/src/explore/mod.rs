//! A seeded walk through an application, which holds each result against witnesses that share none of tabwire's code.

mod checks;
mod finding;
mod lines;
mod moves;
mod subject;
mod walk;
mod witness;

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use tabwire_testkit::Site;
use url::Url;

use self::{
    finding::{Finding, Kind},
    walk::Plan,
};
use crate::eval::client::{Options, Program};

/// The page on which each check is proved. It has a control of each kind that the walk uses.
const PROVING_GROUND: &str = include_str!("proving_ground.html");
const PROOF_ACTIONS: usize = 25;

#[derive(clap::Args)]
pub(crate) struct Explore {
    /// An application on loopback, or an HTML file, whose folder's parent is then served. Its data will be changed.
    #[arg(required_unless_present = "prove")]
    url: Option<String>,
    /// Plant each kind of fault in turn, and fail unless it is found.
    #[arg(long, conflicts_with = "url")]
    prove: bool,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many actions to make.
    #[arg(long, default_value_t = 300)]
    actions: usize,
    /// Actions to run first, such as a sign-in, as JSON lines.
    #[arg(long, value_name = "FILE")]
    setup: Option<PathBuf>,
    /// A file to give to the controls that ask for one.
    #[arg(long, value_name = "FILE")]
    upload: Option<PathBuf>,
    /// Leave alone the controls whose snapshot line matches this.
    #[arg(
        long,
        value_name = "REGEX",
        default_value = r"(?i)(log|sign) ?out|shut ?down|delete (my|your) account|password"
    )]
    avoid: String,
    /// Where the findings' scripts go.
    #[arg(long, value_name = "DIR", default_value = "target/explore")]
    out: PathBuf,
    #[command(flatten)]
    options: Options,
}

impl Explore {
    pub(crate) fn run(self) -> Result<()> {
        let setup =
            self.setup.map(|file| fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display())));
        let setup = setup.transpose()?.unwrap_or_default();
        let (_site, start) = match &self.url {
            Some(given) => locate(given)?,
            None => {
                let site = Site::start();
                let url = Url::parse(&site.page("/", PROVING_GROUND))?;
                (Some(site), url)
            }
        };
        let plan = Plan {
            start,
            seed: self.seed,
            actions: if self.prove { PROOF_ACTIONS } else { self.actions },
            setup: setup.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect(),
            avoid: Regex::new(&self.avoid)?,
            upload: self.upload,
            out: (!self.prove).then_some(self.out),
        };
        let program = self.options.program()?;
        if self.prove {
            return prove(&program, &plan);
        }
        let findings = walk::run(&program, &plan, None)?;
        finding::count(&findings);
        ensure!(findings.is_empty(), "{} findings in {} actions", findings.len(), plan.actions);
        println!("no findings in {} actions", plan.actions);
        Ok(())
    }
}

/// The address to start at, and the server for it if a file was given.
fn locate(given: &str) -> Result<(Option<Site>, Url)> {
    if let Ok(file) = Path::new(given).canonicalize() {
        let root = file.ancestors().nth(2).context("the file's folder has no parent")?;
        let site = Site::serve_dir(root);
        let url = Url::parse(&site.url(&format!("/{}", file.strip_prefix(root)?.display())))?;
        return Ok((Some(site), url));
    }
    let url = Url::parse(given).with_context(|| format!("{given} is neither an address nor a file"))?;
    ensure!(
        matches!(url.host_str(), Some("127.0.0.1" | "localhost")),
        "the walk changes data, so it stays on loopback"
    );
    Ok((None, url))
}

fn prove(program: &Program, plan: &Plan) -> Result<()> {
    let kinds = |findings: Vec<Finding>| findings.into_iter().map(|finding| finding.kind).collect::<BTreeSet<_>>();
    let clean = walk::run(program, plan, None)?;
    ensure!(clean.is_empty(), "with no fault planted: {}", clean[0]);
    for fault in Kind::ALL {
        let found = kinds(walk::run(program, plan, Some(fault))?);
        ensure!(found.contains(&fault), "{fault} was planted, and the walk found only {found:?}");
        println!("{fault}: planted and found");
    }
    Ok(())
}
