//! The settings of a session as a whole.

use std::{path::PathBuf, sync::Arc, time::Duration};

use tabwire_policy::{Fence, Secrets};
use tabwire_providers::LaunchOptions;

use super::{backends::Backends, guards::Guards, outbound::Outbound};
use crate::types::emulation::Emulation;

/// What happens to `confirm` and `prompt` dialogs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DialogPolicy {
    /// They wait for the `dialog` action, and are dismissed after [`Config::dialog_timeout`].
    #[default]
    MustRespond,
    /// They are accepted.
    AutoAccept,
    /// They are dismissed.
    AutoDismiss,
}

/// Where roles, names and states come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CaptureMode {
    /// They are computed from the DOM, which is several times faster.
    #[default]
    Dom,
    /// They are read from the browser's accessibility tree.
    Ax,
    /// Like `Dom`, and each update of a kept tree is compared with a whole capture. A difference fails the call.
    Check,
}

/// The settings of a session. Start from `Default` and assign the fields you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// Which browser is launched, and how.
    pub launch: LaunchOptions,
    /// Width and height of each tab, in CSS pixels.
    pub viewport: (u32, u32),
    /// The emulation that each of our tabs has from its first request on.
    pub emulation: Emulation,
    /// Extra headers, a proxy and the trust in certificates.
    pub outbound: Outbound,
    /// The ffmpeg that makes videos, in place of the one on `PATH`.
    pub ffmpeg_path: Option<PathBuf>,
    /// The Lighthouse that `audit` runs, in place of the one on `PATH`.
    pub lighthouse_path: Option<PathBuf>,
    /// Where roles, names and states come from.
    pub capture: CaptureMode,
    /// What happens to `confirm` and `prompt` dialogs.
    pub dialog_policy: DialogPolicy,
    /// How long a dialog waits for an answer.
    pub dialog_timeout: Duration,
    /// The domains that the browser may reach.
    pub fence: Fence,
    /// Values that `fill` and `type` put in place of `${NAME}`.
    pub secrets: Secrets,
    /// The model of the `ai_*` actions. Without a model they fail with `ai_not_configured`.
    pub chat: Option<Arc<dyn tabwire_providers::ChatModel>>,
    /// Who answers `ask`. By default the local answerer without its model.
    pub answerer: Arc<dyn tabwire_targeting::ask::Answerer>,
    /// Who picks the element that a target means. By default the local ranker without its model.
    pub classifier: Arc<dyn tabwire_targeting::Classifier>,
    /// The timeout that `tabwire-tools` gives a call which names none.
    pub timeout: Duration,
    /// The size of one page of a long result in `tabwire-tools`, for a call which names none.
    pub result_bytes: usize,
    /// The largest file that is downloaded.
    pub max_download_bytes: u64,
    /// How many tabs may be open at once, 2 at least. A page's further windows are closed as they open.
    pub max_tabs: usize,
    /// The security settings other than the domain fence.
    pub guards: Guards,
    /// Where cookies are imported from, and whether the user is asked for consent first.
    pub cookies: CookieConfig,
    /// Where browsers come from.
    pub backends: Backends,
    /// How a browser is handed to a later process.
    pub hand_off: HandOffConfig,
}

impl Default for Config {
    fn default() -> Self {
        let mut launch = LaunchOptions::default();
        launch.headless = true;
        Self {
            launch,
            viewport: (1280, 800),
            emulation: Emulation::default(),
            outbound: Outbound::default(),
            ffmpeg_path: None,
            lighthouse_path: None,
            capture: CaptureMode::default(),
            dialog_policy: DialogPolicy::default(),
            dialog_timeout: Duration::from_secs(300),
            fence: Fence::default(),
            secrets: Secrets::default(),
            chat: None,
            #[cfg(feature = "local-ask")]
            answerer: Arc::new(tabwire_targeting::ask::LocalAnswerer::new()),
            #[cfg(not(feature = "local-ask"))]
            answerer: Arc::new(super::no_answerer::NoAnswerer),
            classifier: Arc::new(tabwire_targeting::Local::new()),
            timeout: crate::types::DEFAULT_TIMEOUT,
            result_bytes: crate::types::RESULT_BYTES,
            max_download_bytes: 512 << 20,
            max_tabs: 100,
            guards: Guards::default(),
            cookies: CookieConfig::default(),
            backends: Backends::default(),
            hand_off: HandOffConfig::default(),
        }
    }
}

/// Where cookies are imported from, and whether the user is asked for consent first. Start from `Default`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CookieConfig {
    /// The user has agreed to every import beforehand.
    pub allow_import: bool,
    /// The installed browsers: by default those of the user that this process runs as.
    #[cfg(feature = "cookie-stores")]
    pub stores: Arc<tabwire_cookies::Stores>,
}

/// How a browser is handed to a later process. Start from `Default`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HandOffConfig {
    /// The key that a later process finds the browser under.
    pub session_key: Option<String>,
    /// How long a retained browser lasts.
    pub retain_for: Duration,
    /// Whether this process outlives its clients, as a daemon does. If so, it can retain a browser itself when the back
    /// end cannot.
    pub outlasts_clients: bool,
    /// The file that tells a later process what was retained under the key, and until when.
    pub record: Option<PathBuf>,
}

impl Default for HandOffConfig {
    fn default() -> Self {
        Self { session_key: None, retain_for: Duration::from_secs(1800), outlasts_clients: false, record: None }
    }
}
