//! A model that calls `browse` with each of some actions in turn, in the streaming APIs of Anthropic, OpenAI and Google.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tabwire_testkit::{Request, Response, Site};

const LAST_WORDS: &str = "Done.";

/// The events of one reply: a call, with its id and arguments, or else the last words.
type Api = fn(Option<(String, Value)>) -> Vec<Value>;

pub(super) fn serve(actions: Vec<Value>) -> Site {
    let (site, left) = (Site::start(), Arc::new(Mutex::new(actions.into_iter().enumerate())));
    let apis: [(&str, Api); 3] = [
        ("/v1/messages", anthropic),
        ("/v1/responses", openai),
        ("/v1beta/models/scripted:streamGenerateContent", google),
    ];
    for (path, api) in apis {
        let left = Arc::clone(&left);
        site.route(path, move |request| {
            let next = left.lock().ok().filter(|_| offers_browser(request)).and_then(|mut left| left.next());
            let events = api(next.map(|(number, action)| (format!("call_{number}"), action)));
            let line = |event: &Value| match event["type"].as_str() {
                Some(name) => format!("event: {name}\ndata: {event}\n\n"),
                None => format!("data: {event}\n\n"),
            };
            Response::ok("text/event-stream", events.iter().map(line).collect::<String>())
        });
    }
    site
}

/// A real model knows of the browser only if the request describes it. Hosts also ask for titles and the like.
fn offers_browser(request: &Request) -> bool {
    request.text().contains("a real browser")
}

fn anthropic(call: Option<(String, Value)>) -> Vec<Value> {
    let (block, delta, stop) = match call {
        Some((id, action)) => (
            json!({"type": "tool_use", "id": id, "name": "mcp__tabwire__browse", "input": {}}),
            json!({"type": "input_json_delta", "partial_json": action.to_string()}),
            "tool_use",
        ),
        None => (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": LAST_WORDS}), "end_turn"),
    };
    let (id, usage) = (format!("msg_{}", fastrand::u32(..)), json!({"input_tokens": 1, "output_tokens": 1}));
    let message =
        json!({"id": id, "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage});
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

fn openai(call: Option<(String, Value)>) -> Vec<Value> {
    let item = match call {
        Some((id, action)) => json!({
            "type": "function_call", "call_id": id, "namespace": "mcp__tabwire", "name": "browse", "arguments": action.to_string(),
        }),
        None => {
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": LAST_WORDS}]})
        }
    };
    vec![
        json!({"type": "response.created", "response": {"id": "reply"}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "reply"}}),
    ]
}

fn google(call: Option<(String, Value)>) -> Vec<Value> {
    let part = match call {
        Some((_, mut action)) => {
            // Gemini CLI tells its model to set this on a call that depends on an earlier one.
            action["wait_for_previous"] = true.into();
            json!({"functionCall": {"name": "mcp_tabwire_browse", "args": action}})
        }
        None => json!({"text": LAST_WORDS}),
    };
    vec![json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]})]
}
