//! Finds and starts geckodriver.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    time::Duration,
};

use tokio::time::Instant;

use super::server::Server;
use crate::browser::{
    error::{ProviderError, ProviderErrorKind},
    launch::{HelperProcess, LaunchOptions},
};

const START_TIMEOUT: Duration = Duration::from_secs(20);
const START_POLL: Duration = Duration::from_millis(10);
/// The system picks both ports, and both are on loopback.
const ARGUMENTS: [&str; 7] = ["--host", "127.0.0.1", "--port", "0", "--websocket-port", "0", "--profile-root"];

/// A program by its path, or by a bare name on `PATH`.
pub(super) fn locate(program: &Path) -> Option<PathBuf> {
    if program.components().count() > 1 {
        return std::path::absolute(program).ok().filter(|file| file.is_file());
    }
    // A relative entry would search the working directory, which may be an untrusted project.
    env::split_paths(&env::var_os("PATH")?).filter(|dir| dir.is_absolute()).find_map(|dir| program_in(&dir, program))
}

fn program_in(dir: &Path, name: &Path) -> Option<PathBuf> {
    let file = dir.join(name);
    [file.with_extension(env::consts::EXE_EXTENSION), file].into_iter().find(|file| file.is_file())
}

/// On `PATH`, beside this program, or where `cargo xtask setup` puts it for a program that runs in `target`.
pub(super) fn find(chosen: Option<&Path>) -> Result<PathBuf, ProviderError> {
    let not_found = |message: String| {
        ProviderError::new(ProviderErrorKind::NotFound, message)
            .hint("install geckodriver, as with `cargo install geckodriver`, or set geckodriverPath")
    };
    if let Some(chosen) = chosen {
        return locate(chosen).ok_or_else(|| not_found(format!("there is no geckodriver at {}", chosen.display())));
    }
    let name = Path::new("geckodriver");
    let near_us = || {
        let ours = env::current_exe().ok()?;
        let target = ours.ancestors().take(4).find(|dir| dir.ends_with("target"));
        program_in(ours.parent()?, name).or_else(|| program_in(&target?.join("geckodriver/bin"), name))
    };
    locate(name).or_else(near_us).ok_or_else(|| not_found("geckodriver is not on PATH".to_owned()))
}

/// Starts geckodriver, and returns its process and its server once it is listening.
pub(super) async fn start(program: PathBuf, options: LaunchOptions) -> Result<(HelperProcess, Server), ProviderError> {
    let failed = |message: String| ProviderError::new(ProviderErrorKind::LaunchFailed, message);
    let arguments = |folder: &Path| ARGUMENTS.into_iter().map(OsString::from).chain([folder.into()]).collect();
    let started = tokio::task::spawn_blocking(move || HelperProcess::start(&program, &options, arguments)).await;
    let mut process = started.map_err(|_| failed("the start of geckodriver was interrupted".to_owned()))??;
    let deadline = Instant::now() + START_TIMEOUT;
    loop {
        let ending = process.ending().or_else(|| (Instant::now() >= deadline).then(|| "named no port".to_owned()));
        tokio::time::sleep(START_POLL).await;
        let output = process.output();
        if let Some(ending) = ending {
            return Err(failed([vec![format!("geckodriver {ending}")], output].concat().join("\n")));
        }
        let port = output.iter().find_map(|line| line.split_once("Listening on 127.0.0.1:")?.1.parse::<u16>().ok());
        if let Some(port) = port {
            return Ok((process, Server::new(&format!("http://127.0.0.1:{port}"))?));
        }
    }
}
