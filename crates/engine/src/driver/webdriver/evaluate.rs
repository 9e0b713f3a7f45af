//! Runs a caller's script in the page's global scope.

use serde::Deserialize;
use serde_json::Value;
use tabwire_snapshot::NodeKey;

use super::Shared;
use crate::{
    driver::script::Argument,
    text::shortened,
    types::{Code, Error, Result, TabId},
};

const MAX_ERROR_CHARS: usize = 1000;

#[derive(Deserialize)]
#[serde(tag = "state", content = "value", rename_all = "camelCase")]
enum Ran {
    Value(Value),
    Thrown(String),
    Forbidden,
}

/// The ways to interpret a script, likeliest first. `eval` does not allow top-level `await`, so such a script is
/// wrapped in an async function.
fn readings(script: &str) -> Vec<String> {
    let script = script.trim();
    let bare = script.trim_end_matches(';');
    let mut readings = Vec::new();
    if script.contains("await") {
        readings.push(format!("(async () => ({bare}\n))()"));
        readings.extend(
            bare.rsplit_once(';').map(|(first, last)| format!("(async element => {{{first};return ({last}\n)}})")),
        );
    } else if ["{", "function", "async function"].iter().any(|start| script.starts_with(start)) {
        readings.push(format!("({bare}\n)"));
    }
    readings.extend([script.to_owned(), format!("(async element => {{{script}\n}})")]);
    readings
}

impl Shared {
    pub(super) async fn evaluate(&self, tab: TabId, script: &str, element: Option<NodeKey>) -> Result<Value> {
        let left_page = || {
            Error::new(Code::ScriptError, "the page went away before the script had a value")
                .hint("the script may have run; check the page with snapshot")
        };
        let site = match element {
            Some(element) => self.site(tab, element.document).ok_or_else(left_page)?,
            None => {
                self.read_status(&self.top_for_action(tab)?).await?;
                self.top(tab)?
            }
        };
        self.route(tab, |route| route.has_evaluated = true);
        let arguments = vec![Argument::value(readings(script)), Argument::node_or_null(element)];
        match self.ask(&site, "runScript", arguments).await?.ok_or_else(left_page)? {
            Ran::Value(value) => Ok(value),
            Ran::Thrown(error) => Err(Error::new(Code::ScriptError, shortened(&error, MAX_ERROR_CHARS))),
            Ran::Forbidden => {
                Err(Error::new(Code::Unsupported, "the page's security policy keeps WebDriver from running a script")
                    .hint("use a Chromium back end"))
            }
        }
    }
}
