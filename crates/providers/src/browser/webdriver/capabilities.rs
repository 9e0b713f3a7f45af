//! What a new session is asked to be, and what the server says that it is.

use fantoccini::wd::Capabilities;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::browser::error::{ProviderError, ProviderErrorKind};

pub(super) const FIREFOX_OPTIONS: &str = "moz:firefoxOptions";

/// Each vendor's options, its names for its browser, and the flag for running without a window.
const VENDORS: [(&str, &[&str], &str); 3] = [
    ("goog:chromeOptions", &["chrome", "chromium", "chrome-headless-shell"], "--headless=new"),
    ("ms:edgeOptions", &["microsoftedge", "msedge"], "--headless=new"),
    (FIREFOX_OPTIONS, &["firefox"], "-headless"),
];

/// Capabilities that cannot be overridden, because the engine waits for pages and answers dialogs itself.
const REQUIRED: [(&str, &str); 2] = [("pageLoadStrategy", "none"), ("unhandledPromptBehavior", "ignore")];
/// Masking a shorter secret would garble ordinary text.
const MIN_SECRET_CHARS: usize = 6;

fn invalid(problem: String) -> ProviderError {
    ProviderError::new(ProviderErrorKind::Invalid, format!("in the WebDriver capabilities, {problem}"))
}

/// The member `key` of `parent`, made if it is missing.
fn table<'a>(parent: &'a mut Map<String, Value>, key: &str) -> Result<&'a mut Map<String, Value>, ProviderError> {
    let member = parent.entry(key).or_insert_with(|| json!({}));
    member.as_object_mut().ok_or_else(|| invalid(format!("{key} must be a table")))
}

/// The user's capabilities, with what the engine needs added.
pub(super) fn completed(
    mut asked: Capabilities,
    headless: bool,
    prefers_cdp: bool,
) -> Result<Capabilities, ProviderError> {
    if let Some(wrapper) =
        ["capabilities", "alwaysMatch", "firstMatch"].into_iter().find(|key| asked.contains_key(*key))
    {
        return Err(invalid(format!("leave out {wrapper}, and give the capabilities themselves")));
    }
    for (key, value) in REQUIRED {
        if asked.insert(key.to_owned(), value.into()).is_some_and(|theirs| theirs != value) {
            return Err(invalid(format!("{key} can only be {value:?}")));
        }
    }
    let browser = asked.get("browserName").and_then(Value::as_str).map(str::to_lowercase);
    let mut is_chromium = false;
    for (key, names, headless_flag) in VENDORS {
        let is_named = browser.as_deref().is_some_and(|browser| names.contains(&browser));
        is_chromium |= is_named && key != FIREFOX_OPTIONS;
        if !is_named && browser.is_some() && !asked.contains_key(key) {
            continue;
        }
        let options = table(&mut asked, key)?;
        if key == FIREFOX_OPTIONS {
            // Firefox sends WebDriver's input to no frame that runs in another process.
            table(options, "prefs")?.entry("fission.webContentIsolationStrategy").or_insert(0.into());
        }
        let args = options.entry("args").or_insert_with(|| json!([]));
        let args = args.as_array_mut().ok_or_else(|| invalid(format!("{key}.args must be a list")))?;
        let is_headless_flag =
            |arg: &Value| arg.as_str().is_some_and(|arg| arg.trim_start_matches('-').starts_with("headless"));
        if headless && !args.iter().any(is_headless_flag) {
            args.push(headless_flag.into());
        }
    }
    if !(is_chromium && prefers_cdp) {
        asked.entry("webSocketUrl").or_insert(true.into());
    }
    Ok(asked)
}

/// The values of capabilities whose names say that they are credentials. A Grid quotes a request that it cannot meet.
pub(super) fn secrets(asked: &Capabilities) -> Vec<String> {
    // A name such as `sessionName` is a label.
    let is_secret = |name: &str| tabwire_policy::is_secret_name(name) && !name.to_lowercase().ends_with("name");
    let of_member = |(name, value): (&String, &Value)| match value {
        Value::Object(inner) => secrets(inner),
        Value::String(text) if is_secret(name) && text.len() >= MIN_SECRET_CHARS => vec![text.clone()],
        _ => Vec::new(),
    };
    asked.iter().flat_map(of_member).collect()
}

/// What we use of a new session's capabilities.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Granted {
    pub browser_name: String,
    pub browser_version: String,
    pub platform_name: Option<String>,
    /// A server without BiDi may repeat the `true` that was asked for.
    web_socket_url: Value,
    #[serde(rename = "se:cdp")]
    pub relayed_cdp: Option<String>,
    #[serde(rename = "goog:chromeOptions", alias = "ms:edgeOptions")]
    pub chromium: ChromiumOptions,
    #[serde(rename = "moz:processID")]
    pub firefox_pid: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ChromiumOptions {
    pub debugger_address: Option<String>,
}

impl Granted {
    pub(super) fn of(client: &fantoccini::Client) -> Self {
        let mut granted = client.capabilities().cloned().unwrap_or_default();
        // A Grid repeats what was asked for, which may be the options of both browsers.
        granted.retain(|key, value| !key.ends_with("Options") || value.get("debuggerAddress").is_some());
        serde_json::from_value(granted.into()).unwrap_or_default()
    }

    pub(super) fn bidi_url(&self) -> Option<&str> {
        self.web_socket_url.as_str()
    }

    pub(super) fn product(&self) -> String {
        format!("{}/{}", self.browser_name, self.browser_version)
    }

    /// Old releases of Firefox offer a small part of the DevTools protocol, which is not enough.
    pub(super) fn is_firefox(&self) -> bool {
        self.browser_name.eq_ignore_ascii_case("firefox")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn complete(asked: Value, headless: bool) -> Result<Value, String> {
        let asked = serde_json::from_value(asked).unwrap();
        completed(asked, headless, true).map(Value::from).map_err(|error| error.message)
    }

    #[test]
    fn the_users_choices_stay_and_only_their_browser_gets_options() {
        let asked = json!({"browserName": "chrome", "goog:chromeOptions": {"args": ["--lang=de"]}, "se:name": "a"});
        assert_eq!(
            complete(asked, true).unwrap(),
            json!({
                "browserName": "chrome",
                "goog:chromeOptions": {"args": ["--lang=de", "--headless=new"]},
                "se:name": "a",
                "pageLoadStrategy": "none",
                "unhandledPromptBehavior": "ignore",
            })
        );
        let firefox = complete(json!({"browserName": "firefox", "webSocketUrl": false}), false).unwrap();
        assert_eq!((&firefox[FIREFOX_OPTIONS]["args"], &firefox["webSocketUrl"]), (&json!([]), &json!(false)));
        assert_eq!(complete(json!({"browserName": "safari"}), true).unwrap()["webSocketUrl"], true);
    }

    #[test]
    fn capabilities_that_cannot_work_are_named() {
        for (asked, named) in [
            (json!({"browserName": "firefox", "goog:chromeOptions": 1}), "goog:chromeOptions must be a table"),
            (json!({"moz:firefoxOptions": {"args": "-headless"}}), "args must be a list"),
            (json!({"pageLoadStrategy": "normal"}), "pageLoadStrategy"),
            (json!({"alwaysMatch": {}}), "alwaysMatch"),
        ] {
            assert!(complete(asked, true).unwrap_err().contains(named), "{named}");
        }
    }
}
