//! Two more methods, for a program that drives the browser itself, such as the Python and TypeScript clients.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use tabwire_engine::{Code, Error};
use tokio_util::sync::CancellationToken;

use crate::{
    output::{Format, Printed},
    sessions::call::{ActionRequest, Dispatch, Event},
    settings::{SETTINGS, Shape},
};

pub(super) const ACT: &str = "tabwire/act";
pub(super) const DESCRIBE: &str = "tabwire/describe";

/// The line that `tabwire run` would print. It stays text, so that no number or nesting changes on the way.
#[derive(Serialize)]
pub(super) struct Acted {
    json: String,
}

#[derive(Serialize)]
pub(super) struct Description {
    actions: Vec<DescribedAction>,
    settings: Vec<DescribedSetting>,
}

#[derive(Serialize)]
struct DescribedAction {
    name: &'static str,
    positionals: &'static [&'static str],
    schema: &'static Value,
}

#[derive(Serialize)]
struct DescribedSetting {
    key: &'static str,
    flag: &'static str,
    variable: String,
    shape: Shape,
    help: &'static str,
}

impl Acted {
    pub(super) fn refusal(error: Error) -> Self {
        Self { json: Printed::refusal(error, Format::Line).output }
    }
}

pub(super) async fn act(session: Arc<dyn Dispatch>, action: Value, cancellation: &CancellationToken) -> Acted {
    let mut call = session.start(ActionRequest::new(action, Format::Line));
    // A question is dropped, which tells the action that nobody can be asked.
    while let Some(event) = cancellation.run_until_cancelled(call.next()).await {
        if let Event::Done(printed) = event {
            return Acted { json: printed.output };
        }
    }
    Acted::refusal(Error::new(Code::Cancelled, "the call was cancelled"))
}

pub(super) fn describe() -> Description {
    let actions = tabwire_tools::actions().iter().map(|action| DescribedAction {
        name: action.name,
        positionals: action.positionals,
        schema: action.schema(),
    });
    let settings = SETTINGS.iter().map(|setting| DescribedSetting {
        key: setting.key,
        flag: setting.flag,
        variable: setting.variable(),
        shape: setting.shape,
        help: setting.help,
    });
    Description { actions: actions.collect(), settings: settings.collect() }
}
