//! Runs a caller's script in the page's own world.

use serde_json::Value;
use tabwire_cdp_wire::{
    client::SessionId,
    protocol::runtime::{self, CallArgument, ExceptionDetails, RemoteObject},
};
use tabwire_snapshot::NodeKey;

use super::{calls::OBJECT_GROUP, console};
use crate::{
    driver::{
        cdp::{client::Cdp, failures::unless_gone},
        script::PLAIN_RESULT,
    },
    text::shortened,
    types::{Code, Error, Result, TabId},
};

const MAX_ERROR_CHARS: usize = 1000;

fn left_page() -> Error {
    Error::new(Code::ScriptError, "the page went away before the script had a value")
        .hint("the script may have run; check the page with snapshot")
}

fn thrown(details: &ExceptionDetails) -> Error {
    let text = details.exception.as_ref().map_or_else(|| details.text.clone(), console::words);
    let own_lines = text.lines().filter(|line| !line.contains("plainResult")).collect::<Vec<_>>().join("\n");
    Error::new(Code::ScriptError, shortened(&own_lines, MAX_ERROR_CHARS))
}

/// Whether the script failed before any of it ran. An error thrown at run time has a stack.
fn did_not_parse(details: &ExceptionDetails) -> bool {
    details.exception.as_ref().is_some_and(|error| {
        error.class_name.as_deref() == Some("SyntaxError")
            && details.stack_trace.is_none()
            && !error.description.as_deref().unwrap_or_default().contains("\n    at ")
    })
}

/// The ways to interpret a script (as an expression, as statements or as a function body), likeliest first.
fn readings(script: &str) -> Vec<String> {
    let script = script.trim();
    let expression = format!("({}\n)", script.trim_end_matches(';'));
    let function_body = format!("(async element => {{{script}\n}})");
    if ["{", "function", "async function"].iter().any(|start| script.starts_with(start)) {
        vec![expression, script.to_owned(), function_body]
    } else {
        vec![script.to_owned(), function_body]
    }
}

impl Cdp {
    pub(crate) async fn evaluate_script(&self, tab: TabId, script: &str, element: Option<NodeKey>) -> Result<Value> {
        let (session, context, element) = match element {
            None => (self.session(tab)?, None, None),
            Some(node) => {
                let route = self.frame_route(tab, node.document).ok_or_else(left_page)?;
                let world = route
                    .page_world
                    .ok_or_else(|| Error::new(Code::FrameUnavailable, "the element's frame runs no script"))?;
                let object = self.resolve(&route.session, &world, node).await?.ok_or_else(left_page)?;
                (route.session, Some(world.unique), Some(object))
            }
        };
        let result = self.run(&session, script, context).await?;
        if result.object_id.is_some() || element.is_some() {
            self.keep_objects_in(tab, &session);
        }
        let Some(object) = result.object_id else {
            return Ok(result.value.or(result.unserializable_value.as_deref().map(odd_number)).unwrap_or_default());
        };
        let arguments =
            [Some(object.clone()), element].into_iter().flatten().map(|object| CallArgument::new().object_id(object));
        let call = runtime::CallFunctionOn::new(PLAIN_RESULT)
            .object_id(object)
            .arguments(arguments.collect::<Vec<_>>())
            .await_promise(true)
            .user_gesture(true)
            .return_by_value(true);
        let reply = self.connection.send(Some(&session), &call).await;
        let reply = unless_gone::<runtime::CallFunctionOn>(reply)?.ok_or_else(left_page)?;
        match reply.exception_details {
            Some(details) => Err(thrown(&details)),
            None => Ok(reply.result.value.unwrap_or_default()),
        }
    }

    async fn run(&self, session: &SessionId, script: &str, context: Option<String>) -> Result<RemoteObject> {
        let mut complaint = None;
        for reading in readings(script) {
            // As in the DevTools console: `await` works at the top, and `const` may be declared again.
            let mut command =
                runtime::Evaluate::new(reading).repl_mode(true).user_gesture(true).object_group(OBJECT_GROUP);
            command.unique_context_id.clone_from(&context);
            let reply = self.connection.send(Some(session), &command).await;
            let reply = unless_gone::<runtime::Evaluate>(reply)?.ok_or_else(left_page)?;
            match reply.exception_details {
                None => return Ok(reply.result),
                Some(details) if did_not_parse(&details) => complaint = complaint.or(Some(thrown(&details))),
                Some(details) => return Err(thrown(&details)),
            }
        }
        Err(complaint.unwrap_or_else(left_page))
    }
}

fn odd_number(spelling: &str) -> Value {
    if spelling == "-0" { 0.into() } else { spelling.trim_end_matches('n').into() }
}
