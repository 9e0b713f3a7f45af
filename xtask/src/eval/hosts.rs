//! Runs real MCP hosts, each in a new home folder and set up by `tabwire setup` alone, against a scripted model.
//!
//! The fence is set only in the host's environment, so a host that does not pass it on fails.

mod model;

use std::{
    fs::{self, File},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use tabwire_testkit::{OFFLINE_ARG, Response, Site};

use super::client::{Options, Program};
use crate::{setup, shell};

const PACKAGES: [&str; 4] = [
    "@anthropic-ai/claude-code@2.1.358",
    "@openai/codex@0.177.4",
    "@google/gemini-cli@0.72.0",
    "@earendil-works/pi-coding-agent@1.11.0",
];
const TASK: &str = "Sign Ada up on the form.";
const KEY: &str = "made-up-key-for-a-scripted-model";
const TIME_LIMIT: Duration = Duration::from_secs(180);

#[derive(clap::Args)]
pub(crate) struct Hosts {
    /// The hosts to run. All by default; pi needs Node.js 22.19 or later.
    hosts: Vec<Host>,
    #[command(flatten)]
    options: Options,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Host {
    Claude,
    Codex,
    Gemini,
    Pi,
}

impl Hosts {
    pub(crate) fn run(self) -> Result<()> {
        setup::browser()?;
        let (program, folder) = (self.options.program()?, crate::root().join("target/hosts"));
        fs::create_dir_all(&folder)?;
        let npm = ["install", "--no-audit", "--no-fund", "--save-exact", "--prefix"];
        shell::run(Command::new(shell::NPM).args(npm).arg(&folder).args(PACKAGES))?;
        let mut failed = 0;
        for host in [Host::Claude, Host::Codex, Host::Gemini, Host::Pi] {
            if self.hosts.is_empty() || self.hosts.contains(&host) {
                let verdict = host.play(&program, &folder.join("node_modules/.bin"));
                failed += usize::from(verdict.is_err());
                println!(
                    "{}: {}",
                    host.name(),
                    verdict.map_or_else(|why| format!("FAILED: {why:#}"), |()| "ok".into())
                );
            }
        }
        ensure!(failed == 0, "{failed} hosts failed");
        Ok(())
    }
}

impl Host {
    /// Its program, which is also a name that `tabwire setup` takes.
    fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Pi => "pi",
        }
    }

    fn play(self, program: &Program, programs: &Path) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let (home, site) = (scratch.path().canonicalize()?, Site::start());
        fs::create_dir(home.join("project"))?;
        let form =
            site.page("/", "<form method=post action=/join><label>Name <input name=name></label><button>Join</button>");
        site.route("/join", |_| Response::html("<h1>Welcome aboard</h1>"));
        let steps = json!([
            {"action": "fill", "selector": "textbox \"Name\"", "value": "Ada"},
            {"action": "click", "selector": "button \"Join\""},
        ]);
        let model = model::serve(vec![
            json!({"action": "open", "url": site.cross_url("/outside")}),
            json!({"action": "open", "url": form, "arguments": "{\"waitUntil\": \"load\"}"}),
            json!({"action": "batch", "actions": steps}),
        ]);
        let in_home = |program: &Path| {
            let mut command = Command::new(program);
            command.env_clear().env("HOME", &home).env("PATH", std::env::var_os("PATH").unwrap_or_default());
            command.current_dir(home.join("project")).stdin(Stdio::null());
            command
        };
        let mut host = in_home(&programs.join(self.name()));
        self.point_at_model(&mut host, &home, &model.url(""))?;
        let approve = matches!(self, Self::Codex | Self::Gemini).then_some("--approve");
        shell::output(
            in_home(&program.binary).args(["setup", self.name(), "--write"]).args(approve).args(&program.flags),
        )?;

        host.env("TABWIRE_ALLOWED_DOMAINS", "127.0.0.1").env("TABWIRE_BROWSER_ARGS", OFFLINE_ARG);
        host.envs(setup::installed_browser().map(|browser| ("CHROME_PATH", browser)));
        // Whatever else a host would fetch goes to the model's server, which has nothing for it.
        host.env("HTTPS_PROXY", model.url("")).env("NO_PROXY", "127.0.0.1,localhost");
        let output = run_to_end(&mut host, &home.join("output"))?;
        let prompts: Vec<_> = model.requests().iter().map(|request| request.text()).collect();
        if program.verbose {
            println!("{}\n{output}", prompts.join("\n"));
        }
        let was_told = |words| prompts.iter().any(|prompt| prompt.contains(words));
        let requests = site.requests();
        ensure!(requests.iter().all(|request| request.path != "/outside"), "the fence was not in force");
        ensure!(was_told("domain_blocked"), "the model was not told of the fence; the host said: {output}");
        ensure!(requests.iter().any(|it| it.path == "/join" && it.text() == "name=Ada"), "no form came: {output}");
        ensure!(was_told("Welcome aboard"), "the model did not see the last page");
        Ok(())
    }

    /// Has the host run the task unattended, on the model at `url`, without telemetry.
    fn point_at_model(self, host: &mut Command, home: &Path, url: &str) -> Result<()> {
        let write = |file: &str, content: serde_json::Value| {
            fs::create_dir_all(home.join(file).parent().context("no folder")?)?;
            anyhow::Ok(fs::write(home.join(file), content.to_string())?)
        };
        let url = url.trim_end_matches('/');
        match self {
            Self::Claude => {
                host.envs([("ANTHROPIC_BASE_URL", url), ("ANTHROPIC_API_KEY", KEY)]);
                host.envs([("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"), ("DISABLE_TELEMETRY", "1")]);
                host.args(["--print", TASK, "--allowedTools", "mcp__tabwire"]);
            }
            Self::Codex => {
                let provider =
                    format!("model_providers.scripted={{name='s', base_url='{url}/v1', env_key='MODEL_KEY'}}");
                let settings = [
                    &*provider,
                    "model_provider=scripted",
                    "analytics.enabled=false",
                    "check_for_update_on_startup=false",
                ];
                host.env("MODEL_KEY", KEY).args(["exec", "--skip-git-repo-check", "--model", "scripted", TASK]);
                host.args(settings.into_iter().flat_map(|setting| ["--config", setting]));
            }
            Self::Gemini => {
                let settings = json!({
                    "security": {"auth": {"selectedType": "gemini-api-key"}},
                    "privacy": {"usageStatisticsEnabled": false},
                    "general": {"enableAutoUpdate": false},
                });
                write(".gemini/settings.json", settings)?;
                host.envs([
                    ("GOOGLE_GEMINI_BASE_URL", url),
                    ("GEMINI_API_KEY", KEY),
                    ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
                ]);
                host.args(["--model", "scripted", "--prompt", TASK]);
            }
            Self::Pi => {
                let provider =
                    json!({"baseUrl": url, "api": "anthropic-messages", "apiKey": KEY, "models": [{"id": "m"}]});
                write(".pi/agent/models.json", json!({"providers": {"scripted": provider}}))?;
                host.envs([("PI_OFFLINE", "1"), ("PI_TELEMETRY", "0")]).args([
                    "--model",
                    "scripted/m",
                    "--print",
                    TASK,
                ]);
            }
        }
        Ok(())
    }
}

/// Runs a host, and returns what it printed.
fn run_to_end(host: &mut Command, log: &Path) -> Result<String> {
    let file = File::create(log)?;
    let (mut child, began) = (host.stdout(file.try_clone()?).stderr(file).spawn()?, Instant::now());
    while child.try_wait()?.is_none() {
        if began.elapsed() > TIME_LIMIT {
            child.kill()?;
            bail!("it did not finish: {}", fs::read_to_string(log)?);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(fs::read_to_string(log)?)
}
