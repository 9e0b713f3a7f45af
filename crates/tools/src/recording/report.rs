//! Writes a session as one HTML page. Each action is appended when it ends, so the page is whole at any moment.

use std::{
    fs::{File, OpenOptions},
    io::{self, Read, Write},
    path::Path,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use jiff::Timestamp;
use serde_json::Value;
use tabwire_engine::{Call, Code, Error, Result, Session, TabId};
use tabwire_policy::{Redactor, Secrets};

use crate::reply::{Reply, mask};

const HEAD: &str = include_str!("report_head.html");
/// The start of every report, in any version of the format. It identifies a file that is safe to append to.
const SIGNATURE: &str = "<!doctype html><meta name=generator content=\"tabwire report ";
const THUMBNAIL_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_TEXT_CHARS: usize = 20_000;
/// Arguments that are credentials as a whole.
const CREDENTIALS: [&str; 2] = ["cdpUrl", "headers"];
const TYPED: [&str; 2] = ["value", "promptText"];
/// The only arguments that are shown for an invalid call, because such a call may have a password under any name.
const ADDRESSING: [&str; 4] = ["action", "selector", "target", "tabId"];
const HIDDEN: &str = "[not shown]";

pub(crate) struct ReportWriter(Mutex<Page>);

struct Page {
    file: File,
    entries: usize,
}

/// One call, once it has ended.
pub(crate) struct Entry<'a> {
    pub(crate) action: Value,
    pub(crate) reply: &'a Reply,
    pub(crate) tab: Option<TabId>,
    pub(crate) began: Timestamp,
    pub(crate) took: Duration,
}

impl ReportWriter {
    /// Opens a report, appending to an existing one, because an MCP host restarts its server with the same flags.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let unwritable = |error: io::Error| {
            Error::new(Code::FileError, format!("cannot write {}: {error}", path.display()))
                .hint("name a file in a folder that exists")
        };
        // The file is private, because it may show pages on which the user was signed in.
        let mut file = tabwire_private::open(OpenOptions::new().read(true).append(true), path).map_err(unwritable)?;
        let mut start = Vec::new();
        (&file).take(SIGNATURE.len() as u64).read_to_end(&mut start).map_err(unwritable)?;
        if start.is_empty() {
            file.write_all(HEAD.as_bytes()).map_err(unwritable)?;
        } else if start != SIGNATURE.as_bytes() {
            return Err(Error::new(Code::FileExists, format!("{} holds something else than a report", path.display()))
                .hint("report to another file, or remove this one"));
        }
        Ok(Self(Mutex::new(Page { file, entries: 0 })))
    }

    pub(crate) async fn write(&self, entry: Entry<'_>, session: &Session, call: Call) -> io::Result<()> {
        let call = entry.tab.into_iter().fold(call.timeout(THUMBNAIL_TIMEOUT), Call::tab);
        let picture = match session.thumbnail(&call).await {
            Ok(Some(jpeg)) => {
                format!("<img alt=\"The page\" src=\"data:image/jpeg;base64,{}\">", STANDARD.encode(jpeg))
            }
            Ok(None) => "<p class=none>No page</p>".to_owned(),
            Err(error) => format!("<p class=none>No picture: {}</p>", error.code),
        };
        let Entry { mut action, reply, began, took, .. } = entry;
        let (redactor, failure) = (session.report_redactor(), reply.error_code());
        // If the call failed, the field's type is unknown, so hide the typed text in case it is a password.
        hide(&mut action, &|typed| failure.is_some() || session.has_typed_password(typed));
        hide_keys(&mut action, session);
        if failure == Some(Code::InvalidArguments) {
            hide_all_but_addressing(&mut action);
        }
        mask::result(&mut action, &redactor);
        let name = action.as_object_mut().and_then(|arguments| arguments.shift_remove("action"));
        let name = as_html(name.as_ref().and_then(Value::as_str).unwrap_or("?"), &redactor);
        let arguments =
            if action.as_object().is_some_and(|all| all.is_empty()) { String::new() } else { action.to_string() };
        let (arguments, result) = (as_html(&arguments, &redactor), as_html(&reply.to_text(), &redactor));
        let (class, verdict) = failure.map_or(("ok", "ok"), |code| ("failed", code.as_str()));
        let (time, millis) = (began.strftime("%H:%M:%S"), took.as_millis());

        let mut page = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        page.entries += 1;
        let number = page.entries;
        let heading = (number == 1).then(|| format!("<h2>Session of {} UTC</h2>\n", began.strftime("%Y-%m-%d %H:%M")));
        let html = format!(
            "{}<article class={class}><div><h3>{number}. {name} <b>{verdict}</b> <small>{time}, {millis} ms</small></h3>\
             <code>{arguments}</code><pre>{result}</pre></div>{picture}</article>\n",
            heading.unwrap_or_default()
        );
        super::script::append_whole(&mut page.file, &html)
    }
}

/// Takes credentials and passwords out of an action, its steps and its fields.
fn hide(action: &mut Value, is_password: &dyn Fn(&str) -> bool) {
    let mut open = vec![action];
    while let Some(value) = open.pop() {
        match value {
            Value::Array(items) => open.extend(items),
            Value::Object(arguments) => {
                for (name, value) in arguments {
                    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                    let is_typed = TYPED.contains(&name.as_str()) && Secrets::placeholder(&text).is_none();
                    if CREDENTIALS.contains(&name.as_str()) || (is_typed && is_password(&text)) {
                        *value = HIDDEN.into();
                    } else if ["actions", "fields"].contains(&name.as_str()) && value.is_string() {
                        // A list may come as JSON text.
                        *value = crate::arguments::parse(&text).unwrap_or_else(|_| HIDDEN.into());
                    }
                    open.push(value);
                }
            }
            _ => {}
        }
    }
}

/// Takes out the keys that were pressed in a password field.
fn hide_keys(action: &mut Value, session: &Session) {
    if let Some(key) = action.get_mut("key").filter(|key| key.as_str().is_some_and(|it| session.has_typed_password(it)))
    {
        *key = HIDDEN.into();
    }
    let steps = action.get_mut("actions").and_then(Value::as_array_mut);
    steps.into_iter().flatten().for_each(|step| hide_keys(step, session));
}

fn hide_all_but_addressing(action: &mut Value) {
    let mut open = vec![action];
    while let Some(value) = open.pop() {
        match value {
            Value::Array(items) => open.extend(items),
            Value::Object(arguments) => {
                let others = arguments.iter_mut().filter(|(name, _)| !ADDRESSING.contains(&name.as_str()));
                open.extend(others.map(|(_, value)| value));
            }
            Value::String(_) | Value::Number(_) => *value = HIDDEN.into(),
            Value::Bool(_) | Value::Null => {}
        }
    }
}

fn as_html(text: &str, redactor: &Redactor) -> String {
    let text = redactor.redact(text);
    let (kept, rest) = text.split_at(text.floor_char_boundary(MAX_TEXT_CHARS));
    let html = kept.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    if rest.is_empty() { html } else { format!("{html}… ({} more characters)", rest.chars().count()) }
}
