//! What a client and a profile's host say before the socket becomes a DevTools pipe.

use std::{ffi::OsString, io, path::Path};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tabwire_cdp_wire::Codec;
use tabwire_engine::Result;
use tabwire_providers::{LaunchOptions, ProviderError, ProviderErrorKind};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use crate::platform::daemon::Stream;

pub(super) const VERSION: u32 = 1;
pub(super) const CODEC: Codec = Codec::Cbor;
const MAX_LINE_BYTES: u64 = 1 << 20;

/// The client's first message. Its outer shape must stay stable, so that any two versions can detect a mismatch.
#[derive(Serialize, Deserialize)]
pub(super) struct Hello<T> {
    pub(super) version: u32,
    pub(super) wish: T,
}

/// The browser that a client would launch.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct LaunchRequest {
    pub(super) profile: String,
    home: Option<OsString>,
    user_data_dir: Option<OsString>,
    executable: OsString,
    headless: bool,
    args: Vec<String>,
    window: (u32, u32),
    env_pass: Vec<String>,
    env_remove: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Answer {
    Welcome {
        pid: u32,
        scratch_dir: OsString,
    },
    /// A welcome to a browser that the host did not launch.
    Admitted,
    Refused(Refusal),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Refusal {
    in_use: bool,
    approval: Option<Approval>,
    message: String,
    hint: Option<String>,
}

#[derive(Serialize, Deserialize)]
enum Approval {
    Pending,
    Declined,
    Failed,
}

impl LaunchRequest {
    pub(super) fn new(profile: &str, options: &LaunchOptions) -> Result<Self, ProviderError> {
        let executable = tabwire_providers::find_browser(options)?;
        Ok(Self {
            profile: profile.to_owned(),
            home: options.home.clone().map(Into::into),
            user_data_dir: options.user_data_dir.clone().map(Into::into),
            executable: std::path::absolute(&executable).unwrap_or(executable).into(),
            headless: options.headless,
            args: options.args.clone(),
            window: options.window,
            env_pass: options.env_pass.clone(),
            env_remove: options.env_remove.clone(),
        })
    }

    pub(super) fn options(&self) -> LaunchOptions {
        let mut options = LaunchOptions::default();
        options.home = self.home.clone().map(Into::into);
        options.user_data_dir = self.user_data_dir.clone().map(Into::into);
        options.browser_path = Some(self.executable.clone().into());
        options.headless = self.headless;
        options.args.clone_from(&self.args);
        options.window = self.window;
        options.env_pass.clone_from(&self.env_pass);
        options.env_remove.clone_from(&self.env_remove);
        options.codec = CODEC;
        options
    }

    /// Refuses a later client whose launch options differ from those of the running browser. The window size may
    /// differ, because each tab has its own viewport.
    pub(super) fn check(&self, later: &Self) -> Result<(), ProviderError> {
        let real = |request: &Self| std::fs::canonicalize(&request.executable).ok();
        let difference = if self.headless != later.headless {
            format!("headless {}, not {}", self.headless, later.headless)
        } else if self.executable != later.executable && real(self) != real(later) {
            let [running, wanted] = [self, later].map(|request| Path::new(&request.executable).display());
            format!("browserPath {running}, not {wanted}")
        } else if self.args != later.args {
            // The arguments are not quoted, because they may hold a proxy's password.
            "other browserArgs".to_owned()
        } else {
            return Ok(());
        };
        let message = format!("the profile {} is open in a browser that runs with {difference}", self.profile);
        Err(ProviderError::new(ProviderErrorKind::ProfileInUse, message)
            .hint("use the same setting, or close the other sessions on this profile first"))
    }
}

impl From<ProviderError> for Refusal {
    fn from(error: ProviderError) -> Self {
        let approval = match error.kind {
            ProviderErrorKind::AwaitsApproval => Some(Approval::Pending),
            ProviderErrorKind::Declined => Some(Approval::Declined),
            ProviderErrorKind::AttachFailed => Some(Approval::Failed),
            _ => None,
        };
        Self {
            in_use: error.kind == ProviderErrorKind::ProfileInUse,
            approval,
            message: error.message,
            hint: error.hint,
        }
    }
}

impl From<Refusal> for ProviderError {
    fn from(refusal: Refusal) -> Self {
        let kind = match refusal.approval {
            Some(Approval::Pending) => ProviderErrorKind::AwaitsApproval,
            Some(Approval::Declined) => ProviderErrorKind::Declined,
            Some(Approval::Failed) => ProviderErrorKind::AttachFailed,
            None if refusal.in_use => ProviderErrorKind::ProfileInUse,
            None => ProviderErrorKind::LaunchFailed,
        };
        let mut error = Self::new(kind, refusal.message);
        error.hint = refusal.hint;
        error
    }
}

pub(super) async fn write(stream: &mut Stream, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    stream.write_all(&line).await
}

/// Reads one line of JSON. The temporary buffer cannot swallow later data, because the peer sends nothing more until
/// this line has been answered.
pub(super) async fn read<T: DeserializeOwned>(stream: &mut Stream) -> io::Result<T> {
    let mut line = Vec::new();
    BufReader::new(stream.take(MAX_LINE_BYTES)).read_until(b'\n', &mut line).await?;
    Ok(serde_json::from_slice(&line)?)
}
