//! Records a session as a script for `tabwire run`, with durable selectors in place of refs.

use std::{
    fs::{File, OpenOptions},
    io::{self, Write},
    path::Path,
    sync::{Mutex, PoisonError},
};

use serde_json::{Map, Value, json};
use tabwire_engine::{Code, Error, Locator, Named, Result, TabId};
use tabwire_policy::{Redactor, Secrets};

use super::secrets;

/// The format of the scripts that are written, and the newest that is read.
pub(crate) const SCRIPT_VERSION: u64 = 1;

/// An action that has run.
pub(crate) struct Recordable {
    pub(crate) name: &'static str,
    pub(crate) arguments: Map<String, Value>,
    /// The tab that the call or its batch named.
    pub(crate) tab: Option<TabId>,
    pub(crate) takes_fallback: bool,
}

pub(crate) struct Recorder(Mutex<Script>);

struct Script {
    file: File,
    is_empty: bool,
    /// The values that are written as `${NAME}`, with their names.
    secrets: Vec<(String, String)>,
    /// The secret names that are already in use, and so cannot be given to a newly recorded password.
    declared: Vec<String>,
}

impl Recorder {
    pub(crate) fn create(path: &Path, secrets: &Secrets) -> Result<Self> {
        let unwritable = |error: io::Error| {
            Error::new(Code::FileError, format!("cannot write {}: {error}", path.display()))
                .hint("name a file in a folder that exists")
        };
        // The file is private, because it holds all typed text that was not recognised as a secret.
        let file = tabwire_private::open(OpenOptions::new().append(true), path).map_err(unwritable)?;
        if file.metadata().map_err(unwritable)?.len() > 0 {
            return Err(Error::new(Code::FileExists, format!("{} holds a script already", path.display()))
                .hint("record to another file, or remove this one"));
        }
        let declared = secrets.values().map(|(name, _)| name.to_owned()).collect();
        let secrets = secrets.values().filter_map(|(name, value)| Some((value?.to_owned(), name.to_owned()))).collect();
        Ok(Self(Mutex::new(Script { file, is_empty: true, secrets, declared })))
    }

    /// Appends an action that has run. An error is only a note for the caller, because the action itself succeeded.
    pub(crate) fn write(&self, action: Recordable, elements: &[Named], redactor: &Redactor) -> Result<(), String> {
        let mut script = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut line = Map::from_iter([("action".to_owned(), json!(action.name))]);
        line.extend(action.arguments);
        // A browser's address is a credential. It is replaced rather than removed, so that a replay fails instead of
        // silently using another browser.
        line.entry("cdpUrl").and_modify(|address| *address = json!("[not recorded]"));
        let mut is_lasting = script.rewrite(&mut line, elements, action.takes_fallback);
        for field in line.get_mut("fields").and_then(Value::as_array_mut).into_iter().flatten() {
            is_lasting &= field.as_object_mut().is_none_or(|field| script.rewrite(field, elements, true));
        }
        let is_whole = secrets::leave_out(&mut line, elements, redactor);
        // Record the tab if it is not the selected one: a ref acts in its own tab, and a step in its batch's tab.
        let tab = match elements.first() {
            Some(named) => Some(named.tab).filter(|_| !named.in_selected_tab),
            None => action.tab,
        };
        if let Some(tab) = tab {
            line.entry("tabId").or_insert(json!(tab));
        }
        if script.is_empty {
            line.insert("scriptVersion".to_owned(), json!(SCRIPT_VERSION));
        }
        let text = Value::Object(line).to_string() + "\n";
        append_whole(&mut script.file, &text).map_err(|error| format!("this action was not recorded: {error}"))?;
        script.is_empty = false;
        if !is_whole {
            Err("a secret in this action is left out of the script, so a replay stops there".to_owned())
        } else if is_lasting {
            Ok(())
        } else {
            Err("this action was recorded with a ref, which a replay will not know".to_owned())
        }
    }
}

/// Appends all of `text` or none of it, so that a full disk does not spoil what is appended next.
pub(crate) fn append_whole(file: &mut File, text: &str) -> io::Result<()> {
    let length = file.metadata()?.len();
    file.write_all(text.as_bytes()).inspect_err(|_| _ = file.set_len(length))
}

/// The element that a selector or target argument resolved to.
fn named_by<'e>(text: Option<&Value>, elements: &'e [Named]) -> Option<&'e Named> {
    let text = text?.as_str()?;
    elements.iter().find(|named| named.locator.given() == text)
}

fn is_ref(selector: Option<&Value>) -> bool {
    selector.and_then(Value::as_str).is_some_and(|selector| Locator::from(selector).has_ref())
}

impl Script {
    /// Replaces refs and targets with durable selectors, and passwords with placeholders, in one action or form field.
    /// Returns false if a ref remains.
    fn rewrite(&mut self, object: &mut Map<String, Value>, elements: &[Named], takes_fallback: bool) -> bool {
        let own = named_by(object.get("selector").or(object.get("target")), elements);
        if let Some(Named { selector, description, .. }) = own {
            let words = ["target", "fallback"]
                .into_iter()
                .find_map(|key| object.shift_remove(key))
                .unwrap_or(json!(description));
            match selector {
                Some(selector) => {
                    object.shift_remove("visual");
                    object.insert("selector".to_owned(), json!(selector));
                    if takes_fallback && words != "" {
                        object.insert("fallback".to_owned(), words);
                    }
                }
                None => {
                    object.shift_remove("selector");
                    object.insert("target".to_owned(), words);
                }
            }
        }
        if let Some(selector) = named_by(object.get("to"), elements).and_then(|named| named.selector.as_ref()) {
            object.insert("to".to_owned(), json!(selector));
        }
        // Typing without a selector goes to the focused field, which is then the only entry in `elements`.
        let focused = elements.first().filter(|_| !object.contains_key("selector") && !object.contains_key("target"));
        let is_password = own.or(focused).is_some_and(|named| named.is_password);
        if let Some(Value::String(value)) = object.get_mut("value").filter(|value| **value != "")
            && Secrets::placeholder(value).is_none()
            && let Some(name) = self.name_for(value, is_password)
        {
            *value = format!("${{{name}}}");
        }
        !is_ref(object.get("selector")) && !is_ref(object.get("to"))
    }

    /// The name of a known secret, or for a new password the first free one of `PASSWORD`, `PASSWORD_2` and so on.
    fn name_for(&mut self, value: &str, is_password: bool) -> Option<String> {
        if let Some((_, name)) = self.secrets.iter().find(|(known, _)| known == value) {
            return Some(name.clone());
        }
        let mut names =
            (1..).map(|number| if number == 1 { "PASSWORD".to_owned() } else { format!("PASSWORD_{number}") });
        let name = names.find(|name| !self.declared.contains(name)).filter(|_| is_password)?;
        self.declared.push(name.clone());
        self.secrets.push((value.to_owned(), name.clone()));
        Some(name)
    }
}
