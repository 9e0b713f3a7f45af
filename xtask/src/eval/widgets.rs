//! Sets the controls of real component libraries, and judges each case by what the library told its application.
//!
//! `xtask/widgets` has a folder for each set of libraries, with its pinned packages, its pages and its cases.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use tabwire_testkit::Site;

use super::client::{Client, Options};
use crate::{setup, shell};

#[derive(clap::Args)]
pub(crate) struct Widgets {
    /// The sets to run, such as plain. All by default.
    sets: Vec<String>,
    /// Run only the cases whose library or name contains this.
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    #[command(flatten)]
    options: Options,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    /// The page's query string.
    #[serde(default)]
    scene: String,
    actions: Vec<Value>,
    /// All that the application must have stored afterwards.
    stored: Value,
    /// The code with which the last action must fail.
    error: Option<String>,
    /// What the last result must contain.
    #[serde(default)]
    has: Vec<String>,
}

#[derive(Deserialize)]
struct Reply {
    error: Option<Failure>,
    #[serde(default)]
    matches: Vec<Match>,
}

#[derive(Deserialize)]
struct Failure {
    code: String,
    message: String,
}

#[derive(Deserialize)]
struct Match {
    #[serde(rename = "ref")]
    reference: String,
}

enum Verdict {
    Passed,
    Failed(String),
    /// Every action said that it worked, and the application has something else.
    FalseSuccess(String),
}

impl Widgets {
    pub(crate) fn run(self) -> Result<()> {
        setup::browser()?;
        let (program, source) = (self.options.program()?, crate::root().join("xtask/widgets"));
        let mut sets = entries(&source)?;
        sets.retain(|set| set.is_dir() && (self.sets.is_empty() || self.sets.contains(&stem(set))));
        let (mut total, mut failed, mut false_successes) = (0, 0, 0);
        for set in sets {
            let (site, scratch) = (Site::serve_dir(bundle(&set)?), tempfile::tempdir()?);
            let mut client = program.start(scratch.path())?;
            for file in entries(&set.join("cases"))? {
                let library = stem(&file);
                let cases: Vec<Case> =
                    serde_json::from_slice(&fs::read(&file)?).with_context(|| file.display().to_string())?;
                let is_wanted = |case: &&Case| {
                    self.only.as_ref().is_none_or(|only| library.contains(only) || case.name.contains(only))
                };
                for case in cases.iter().filter(is_wanted) {
                    let (url, began) = (site.url(&format!("/{library}.html?{}", case.scene)), Instant::now());
                    total += 1;
                    let (word, why) = match case.play(&mut client, &url)? {
                        Verdict::Passed => continue,
                        Verdict::Failed(why) => ("FAILED", why),
                        Verdict::FalseSuccess(why) => {
                            false_successes += 1;
                            ("FALSE SUCCESS", why)
                        }
                    };
                    failed += 1;
                    println!("{word} {library}?{}: {} ({:.1?})\n  {why}", case.scene, case.name, began.elapsed());
                }
            }
        }
        println!(
            "{} of {total} cases passed; {false_successes} reported a success that did not happen",
            total - failed
        );
        ensure!(total > 0, "no case was chosen");
        ensure!(failed == 0, "{failed} cases failed");
        Ok(())
    }
}

impl Case {
    fn play(&self, client: &mut Client, url: &str) -> Result<Verdict> {
        client.replay(&json!({"action": "open", "url": url, "changes": false}).to_string())?;
        let (mut found, mut last) = (String::new(), String::new());
        for (number, action) in (1..).zip(&self.actions) {
            let mut action = action.clone();
            if action["selector"] == "{found}" {
                action["selector"] = found.clone().into();
            }
            last = client.send(&action)?;
            let reply: Reply = serde_json::from_str(&last)?;
            found = reply.matches.into_iter().next().map_or(found, |first| first.reference);
            match (reply.error, self.error.as_ref().filter(|_| number == self.actions.len())) {
                (Some(error), expected) if expected != Some(&error.code) => {
                    return Ok(Verdict::Failed(format!("{action} gave {}: {}", error.code, error.message)));
                }
                (None, Some(expected)) => return Ok(Verdict::FalseSuccess(format!("{action} should give {expected}"))),
                _ => {}
            }
        }
        let stored: Value = client.evaluate("stored()")?;
        let why = format!("the application has {stored}, not {}", self.stored);
        Ok(match self.has.iter().find(|words| !last.contains(*words)) {
            _ if stored != self.stored && self.error.is_none() => Verdict::FalseSuccess(why),
            _ if stored != self.stored => Verdict::Failed(why),
            Some(words) => Verdict::Failed(format!("the result lacks {words:?}")),
            None => Verdict::Passed,
        })
    }
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Installs a set's packages under `target`, and returns the folder with its bundled pages.
fn bundle(set: &Path) -> Result<PathBuf> {
    let work = crate::root().join("target/widgets").join(stem(set));
    let (pages, out, installed) = (work.join("pages"), work.join("site"), work.join("installed.json"));
    fs::create_dir_all(&pages)?;
    fs::copy(set.with_file_name("store.js"), work.with_file_name("store.js"))?;
    let lockfile = fs::read(set.join("package-lock.json"))?;
    if fs::read(&installed).ok().as_ref() != Some(&lockfile) {
        for file in ["package.json", "package-lock.json"] {
            fs::copy(set.join(file), work.join(file))?;
        }
        let arguments = ["ci", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund", "--loglevel=error"];
        shell::run(Command::new("npm").args(arguments).arg("--prefix").arg(&work))?;
        fs::write(&installed, lockfile)?;
    }
    let mut esbuild = Command::new(work.join("node_modules/.bin/esbuild"));
    esbuild.args([
        "--bundle",
        "--minify",
        "--jsx=automatic",
        "--log-level=error",
        "--define:process.env.NODE_ENV=\"production\"",
    ]);
    esbuild.args(["woff", "woff2", "ttf", "eot", "png", "svg", "gif"].map(|kind| format!("--loader:.{kind}=dataurl")));
    esbuild.arg(format!("--outdir={}", out.display()));
    fs::create_dir_all(&out)?;
    for page in entries(&set.join("pages"))? {
        let (name, copy) = (stem(&page), pages.join(page.file_name().unwrap_or_default()));
        fs::copy(&page, &copy)?;
        esbuild.arg(copy);
        // A library that styles itself from script gets no sheet from the bundler.
        fs::write(out.join(format!("{name}.css")), "")?;
        let head = format!(
            "<meta charset=utf-8><title>{name}</title><link rel=icon href=data:,><link rel=stylesheet href={name}.css>"
        );
        let html = format!(
            "<!doctype html><html lang=en>{head}<h1>Widgets</h1><main id=app></main><script src={name}.js></script>"
        );
        fs::write(out.join(format!("{name}.html")), html)?;
    }
    shell::run(&mut esbuild).map(|()| out)
}
