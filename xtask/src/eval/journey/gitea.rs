//! A Gitea without users on a loopback port, which leaves nothing behind.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;
use ureq::{Agent, RequestBuilder, typestate::WithoutBody};

use crate::shell;

const PACKAGE: &str = "gitea=1.25";
const TIMEOUT: Duration = Duration::from_secs(90);
const POLL: Duration = Duration::from_millis(100);
const LOG: &str = "output.log";

/// Installs Gitea, and the git that it needs, unless they are there.
pub(super) fn install() -> Result<PathBuf> {
    let prefix = crate::root().join("target/eval/gitea");
    let binary = prefix.join("bin/gitea");
    if !binary.exists() {
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(&prefix);
        shell::run(micromamba.arg(PACKAGE)).context("install micromamba, or pass --gitea")?;
    }
    Ok(binary)
}

/// A server, which stops when this is dropped.
pub(super) struct Gitea {
    process: Child,
    url: String,
    http: Agent,
    home: TempDir,
}

impl Gitea {
    pub(super) fn start(binary: &Path) -> Result<Self> {
        let home = tempfile::tempdir()?;
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let url = format!("http://127.0.0.1:{port}");
        let config = home.path().join("app.ini");
        fs::write(&config, settings(port, &url))?;
        let log = File::create(home.path().join(LOG))?;
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let programs = binary.parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&inherited));

        let mut command = Command::new(binary);
        command.arg("web").arg("--work-path").arg(home.path()).arg("--config").arg(config);
        command.env("HOME", home.path()).env("PATH", std::env::join_paths(programs)?);
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let process = command.spawn().with_context(|| format!("cannot run {}", binary.display()))?;
        let http = Agent::config_builder().proxy(None).timeout_global(Some(TIMEOUT)).build().into();
        let mut gitea = Self { process, url, http, home };
        gitea.await_health()?;
        Ok(gitea)
    }

    pub(super) fn url(&self) -> &str {
        &self.url
    }

    pub(super) fn get(&self, path: &str) -> RequestBuilder<WithoutBody> {
        self.http.get(format!("{}{path}", self.url))
    }

    /// All that it has printed, which includes a line for each request.
    pub(super) fn log(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(self.home.path().join(LOG))?).into_owned())
    }

    fn await_health(&mut self) -> Result<()> {
        let began = Instant::now();
        while self.get("/api/healthz").call().is_err() {
            if self.process.try_wait()?.is_some() || began.elapsed() > TIMEOUT {
                bail!("Gitea did not start:\n{}", self.log()?);
            }
            std::thread::sleep(POLL);
        }
        Ok(())
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Gitea asks nothing of the network, and searches its database, since its own index lags behind a new issue.
fn settings(port: u16, url: &str) -> String {
    let sections: [(&str, &[&str]); 6] = [
        ("security", &["INSTALL_LOCK = true"]),
        ("database", &["DB_TYPE = sqlite3"]),
        ("indexer", &["ISSUE_INDEXER_TYPE = db"]),
        ("cron.update_checker", &["ENABLED = false"]),
        ("openid", &["ENABLE_OPENID_SIGNIN = false"]),
        (
            "server",
            &[
                "HTTP_ADDR = 127.0.0.1",
                &format!("HTTP_PORT = {port}"),
                &format!("ROOT_URL = {url}/"),
                "DISABLE_SSH = true",
                "OFFLINE_MODE = true",
            ],
        ),
    ];
    let sections = sections.map(|(name, lines)| format!("[{name}]\n{}\n", lines.join("\n")));
    // Containers often have no other user.
    format!("I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\n{}", sections.concat())
}
