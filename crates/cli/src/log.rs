//! The diagnostic log that `TABWIRE_LOG` turns on. Secrets are masked in every line, just as in results.

use std::{
    env,
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Weak},
    time::Instant,
};

use parking_lot::Mutex;
use tabwire_engine::{Code, Error, Result};
use tabwire_policy::Redactor;
use tabwire_tools::Tools;
use tracing::{Instrument, level_filters::LevelFilter};
use tracing_subscriber::{filter::Targets, layer::SubscriberExt};

use crate::output::Printed;

const VARIABLE: &str = "TABWIRE_LOG";
/// The sessions of this process. A line is masked with the secrets of all, since not every line belongs to a call.
static SESSIONS: Mutex<Vec<Weak<Tools>>> = Mutex::new(Vec::new());
/// Masks text that looks like a credential. It protects the log even when the process has no session.
static CREDENTIAL_SHAPES: LazyLock<Redactor> = LazyLock::new(Redactor::with_credential_shapes);

/// A guard that keeps a session's secrets out of the log until it is dropped.
pub(crate) struct Masking {
    _session: Arc<Tools>,
}

pub(crate) fn mask_secrets_of(tools: &Tools) -> Masking {
    let (session, mut sessions) = (Arc::new(tools.clone()), SESSIONS.lock());
    sessions.retain(|session| session.strong_count() > 0);
    sessions.push(Arc::downgrade(&session));
    Masking { _session: session }
}

/// The file that the log goes to, if any.
pub(crate) fn file() -> Option<PathBuf> {
    setting().1
}

/// The variable is `LEVEL`, `FILE` or `LEVEL:FILE`.
fn setting() -> (LevelFilter, Option<PathBuf>) {
    let level = |word: &str| match word.trim().to_ascii_lowercase().as_str() {
        "" | "0" | "false" | "no" => Some(LevelFilter::OFF),
        "1" | "true" | "yes" | "on" | "stderr" | "-" => Some(LevelFilter::DEBUG),
        word => word.trim_start_matches("tabwire=").parse().ok(),
    };
    let value = env::var_os(VARIABLE).unwrap_or_default();
    let text = value.to_str().map(|text| text.split_once(':').unwrap_or((text, "")));
    let (level, file) = match text.and_then(|(word, file)| Some((level(word)?, file))) {
        Some((level, "" | "stderr")) => return (level, None),
        Some((level, file)) => (level, Path::new(file)),
        None => (LevelFilter::DEBUG, Path::new(&value)),
    };
    (level, std::path::absolute(crate::platform::expand_home(file)).ok())
}

pub(crate) fn start() -> Result<()> {
    let (level, path) = setting();
    if level == LevelFilter::OFF {
        return Ok(());
    }
    let open = |path: PathBuf| {
        crate::platform::files::append_private(&path).map_err(|error| {
            Error::new(Code::FileError, format!("{VARIABLE}: cannot write {}: {error}", path.display()))
                .hint("set it to debug, or to a file in a folder that exists")
        })
    };
    let sink = Arc::new(Sink(path.map(open).transpose()?));
    // Log only tabwire's events. Other libraries log whole requests, with passwords that no redactor knows yet.
    let only_ours = Targets::new().with_target("tabwire", level);
    let subscriber =
        tracing_subscriber::registry().with(only_ours).with(tracing_subscriber::fmt::layer().with_writer(sink));
    tracing::subscriber::set_global_default(subscriber).map_err(|error| Error::new(Code::Internal, error.to_string()))
}

/// Runs a call in a span of its own, and logs how it ended. Its arguments are never logged.
pub(crate) fn call<Work: Future<Output = Printed>>(
    action: &str,
    work: Work,
) -> impl Future<Output = Printed> + use<Work> {
    static COUNT: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
    let known = || tabwire_tools::actions().iter().map(|known| known.name).find(|name| *name == action);
    // The span has the error level so that it is enabled under every filter, and warnings always name their call.
    let span = tracing::error_span!(
        "call",
        pid = std::process::id(),
        id = COUNT.fetch_add(1, std::sync::atomic::Ordering::Relaxed),
        action = %known().unwrap_or("unknown")
    );
    let logged = async {
        let began = Instant::now();
        tracing::debug!("began");
        let printed = work.await;
        tracing::info!(status = printed.status, ms = began.elapsed().as_millis(), "ended");
        printed
    };
    logged.instrument(span)
}

/// Where the log is written: a file, or standard error if `None`.
struct Sink(Option<File>);

impl Write for &Sink {
    /// `tracing` passes one whole event per call, so a secret is never split across two writes.
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let sessions: Vec<_> = SESSIONS.lock().iter().filter_map(Weak::upgrade).collect();
        let mask = |text: String, tools: &Arc<Tools>| tools.session().redactor().redact(&text).into_owned();
        let masked = sessions.iter().fold(String::from_utf8_lossy(event).into_owned(), mask);
        // Control characters are replaced, so that text from a page cannot forge a log line or control the terminal.
        let line = CREDENTIAL_SHAPES.redact(&masked).trim_end().replace(char::is_control, " ") + "\n";
        match self.0.as_ref() {
            Some(mut file) => file.write_all(line.as_bytes())?,
            None => io::stderr().write_all(line.as_bytes())?,
        }
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
