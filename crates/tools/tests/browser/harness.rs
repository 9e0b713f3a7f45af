//! A session, a site of its own and a scratch folder, driven synchronously.

use std::path::Path;
use tabwire_engine::Endpoint;
use tabwire_testkit::DebuggableBrowser;

use serde_json::{Value, json};
use tabwire_testkit::{OFFLINE_ARG, Site};
use tabwire_tools::{Config, Context, Folders, Tools};
use tempfile::TempDir;
use tokio::runtime::Runtime;

/// Every page can record what happened in `log`, and frames can post to it.
const PRELUDE: &str =
    "<!doctype html><meta charset=utf-8><script>window.log = []; onmessage = e => log.push(e.data)</script>";
/// The timeout for steps that are meant to fail: long enough for a retry, but short enough for a test.
pub(crate) const BRIEFLY: u64 = 2500;

pub(crate) struct Agent {
    pub site: Site,
    pub tools: Tools,
    pub context: Context,
    pub runtime: Runtime,
    folder: TempDir,
    _attached: Option<DebuggableBrowser>,
}

impl Agent {
    pub(crate) fn new() -> Self {
        Self::with(|_| {})
    }

    pub(crate) fn with(configure: impl FnOnce(&mut Config)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut config = Config::default();
        config.launch.args.push(OFFLINE_ARG.to_owned());
        // With this variable, each test that would launch a browser attaches to one with Chromium's default flags.
        let attached = std::env::var_os("TEST_ATTACHED").map(|_| DebuggableBrowser::start());
        config.backends.attach = attached.as_ref().map(|it| Endpoint::new(&it.http_url(), Vec::new()).unwrap());
        configure(&mut config);
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let context = Context::new(Folders::new(folder.path().canonicalize().unwrap(), None, Vec::new()));
        Self { site: Site::start(), tools: Tools::new(config), context, runtime, folder, _attached: attached }
    }

    /// An agent on a page with this body.
    pub(crate) fn on(body: &str) -> Self {
        let agent = Self::new();
        agent.open(body);
        agent
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Serves a page. `{other}` in it is the same server as another site.
    pub(crate) fn page(&self, path: &str, body: &str) -> String {
        self.site
            .page(path, format!("{PRELUDE}{}", body.replace("{other}", self.site.cross_url("").trim_end_matches('/'))))
    }

    pub(crate) fn open(&self, body: &str) -> Value {
        self.ok(json!({"action": "open", "url": self.page("/", body)}))
    }

    pub(crate) fn call(&self, action: Value) -> Value {
        self.runtime.block_on(self.tools.call(action, &self.context)).to_json()
    }

    /// Sends two actions without waiting for the first, as a model with parallel tool calls does.
    pub(crate) fn together(&self, actions: [Value; 2]) -> [Value; 2] {
        let [one, other] = actions.map(|action| self.tools.call(action, &self.context));
        let (one, other) = self.runtime.block_on(async { tokio::join!(one, other) });
        [one.to_json(), other.to_json()]
    }

    #[track_caller]
    pub(crate) fn ok(&self, action: Value) -> Value {
        let result = self.call(action.clone());
        assert_eq!(result["ok"], true, "{action} gave {result}");
        result
    }

    /// The error, which must have this code and a hint.
    #[track_caller]
    pub(crate) fn fails(&self, code: &str, action: Value) -> Value {
        let mut result = self.call(action.clone());
        assert_eq!(result["error"]["code"], code, "{action} gave {result}");
        assert_ne!(text(&result["error"]["hint"]), "");
        result["error"].take()
    }

    #[track_caller]
    pub(crate) fn click(&self, selector: &str) -> Value {
        self.ok(json!({"action": "click", "selector": selector}))
    }

    #[track_caller]
    pub(crate) fn click_fails(&self, code: &str, selector: &str) -> Value {
        self.fails(code, json!({"action": "click", "selector": selector, "timeoutMs": BRIEFLY}))
    }

    #[track_caller]
    pub(crate) fn fill(&self, selector: &str, value: &str) -> Value {
        self.ok(json!({"action": "fill", "selector": selector, "value": value}))
    }

    #[track_caller]
    pub(crate) fn js(&self, script: &str) -> Value {
        self.ok(json!({"action": "evaluate", "script": script}))["value"].take()
    }

    #[track_caller]
    pub(crate) fn log(&self) -> Value {
        self.js("log")
    }

    /// The log once it has this many entries, for those that come from another process.
    #[track_caller]
    pub(crate) fn log_of(&self, entries: usize) -> Value {
        self.js(&format!(
            "async () => {{ while (log.length < {entries}) await new Promise(requestAnimationFrame); return log }}"
        ))
    }

    #[track_caller]
    pub(crate) fn snapshot(&self) -> String {
        text(&self.ok(json!({"action": "snapshot"}))["text"]).to_owned()
    }

    /// The ref on the first line of a new snapshot that holds `words`.
    #[track_caller]
    pub(crate) fn ref_of(&self, words: &str) -> String {
        ref_in(&self.snapshot(), words)
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        self.call(json!({"action": "close"}));
    }
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[track_caller]
pub(crate) fn ref_in(lines: &str, words: &str) -> String {
    let mut refs = lines.lines().filter(|line| line.contains(words)).flat_map(str::split_whitespace);
    refs.find(|word| word.starts_with("@e")).unwrap_or_else(|| panic!("no ref for {words:?} in\n{lines}")).to_owned()
}

#[track_caller]
pub(crate) fn assert_has(value: &Value, words: &str) {
    let whole = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    assert!(whole.contains(words), "{words:?} is not in {whole}");
}

#[track_caller]
pub(crate) fn assert_lacks(value: &Value, words: &str) {
    assert!(!value.to_string().contains(words), "{words:?} is in {value}");
}
