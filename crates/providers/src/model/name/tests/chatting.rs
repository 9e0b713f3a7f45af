use serde_json::{Value, json};
use tabwire_testkit::Response;

use super::*;
use crate::model::{chat::ChatRequest, error::Phase};

fn asking_for(schema: Value) -> ChatRequest {
    let mut request = ChatRequest::new("Be brief.", "The price?");
    request.schema = Some(schema);
    request
}

#[tokio::test]
async fn a_schema_is_enforced_where_the_api_can_and_usage_comes_back() {
    let mut schema = json!({"type": "object", "properties": {"price": {"type": "number", "multipleOf": 0.1}}});
    let optional = asking_for(schema.clone());
    schema["required"] = json!(["price"]);
    for name in CHAT_MODELS {
        let models = Models::start();
        let model = named(name).chat(&access(&models)).unwrap();
        for request in [&asking_for(schema.clone()), &optional, &asking_for(json!({"type": "object"}))] {
            models.say("```json\n{\"price\": 3.2}\n```");
            let reply = model.complete(request).await.unwrap();
            assert_eq!(reply.json::<Value>().unwrap(), json!({"price": 3.2}));
            assert_eq!(json!(reply.usage), json!({"requests": 1, "inputTokens": 100, "outputTokens": 7}));
        }
        let is_enforced = |body: &Value| {
            body["response_format"]["json_schema"]["strict"] == true || body["output_config"].is_object()
        };
        let bodies = models.bodies();
        assert_eq!(bodies.iter().map(is_enforced).collect::<Vec<_>>(), [true, name == "anthropic:m", false], "{name}");
        assert_eq!(bodies[0]["max_tokens"].is_null(), name == "openai:m");
    }
}

#[tokio::test]
async fn a_reply_that_was_cut_off_or_refused_is_discarded() {
    let openai = |reason, refusal: Option<&str>| json!({"choices": [{"finish_reason": reason, "message": {"content": "{}", "refusal": refusal}}]});
    let anthropic = |reason| json!({"stop_reason": reason, "content": [{"type": "text", "text": "{}"}]});
    for (name, reply, is_kept) in [
        ("ollama:m", openai("a new reason", None), true),
        ("openai:m", openai("length", None), false),
        ("openai:m", openai("content_filter", None), false),
        ("openai:m", openai("stop", Some("No.")), false),
        ("anthropic:m", anthropic("a new reason"), true),
        ("anthropic:m", anthropic("max_tokens"), false),
        ("anthropic:m", anthropic("refusal"), false),
        ("anthropic:m", anthropic("model_context_window_exceeded"), false),
        ("anthropic:m", anthropic("schema_enforcement_failed"), false),
    ] {
        let (models, body) = (Models::start(), reply.to_string());
        models.interrupt(|| Response::ok("application/json", body));
        let result = named(name).chat(&access(&models)).unwrap().complete(&ChatRequest::new("", "Hi")).await;
        assert_eq!(result.err().map(|error| error.phase), (!is_kept).then_some(Phase::Reply), "{reply}");
    }
}

#[tokio::test]
async fn a_refused_schema_is_given_up_and_an_empty_account_is_named() {
    let request = asking_for(json!({"type": "object", "properties": {}}));
    let refusing = |status, error: Value| {
        let site = tabwire_testkit::Site::start();
        for path in ["/chat/completions", "/v1/messages"] {
            let body = json!({"error": error}).to_string();
            site.route(path, move |_| Response::ok("application/json", body.clone()).status(status));
        }
        site
    };
    for (name, status, error, requests) in [
        ("openai:m", 400, json!({"type": "invalid_request_error"}), 2),
        ("anthropic:m", 400, json!({"type": "invalid_request_error"}), 2),
        ("openai:m", 429, json!({"code": "insufficient_quota"}), 1),
        ("anthropic:m", 400, json!({"message": "Your credit balance is too low to access the API."}), 1),
    ] {
        let (site, mut access) = (refusing(status, error), access(&Models::start()));
        access.url = Some(site.url(""));
        let error = named(name).chat(&access).unwrap().complete(&request).await.err().unwrap();
        assert_eq!((error.needs_user(), error.message.contains("no credit")), (requests == 1, requests == 1));
        let is_enforced = |text: String| text.contains("output_config") || text.contains(r#""strict":true"#);
        let sent: Vec<_> = site.requests().iter().map(|request| is_enforced(request.text())).collect();
        assert_eq!(sent, [true, false][..requests], "{name}");
    }
}
