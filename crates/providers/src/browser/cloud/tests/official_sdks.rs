//! The vendors' own clients send the same requests as ours. They need `npm ci`.

use std::process::Command;

use percent_encoding::percent_decode_str;
use tabwire_testkit::{Request, clouds::Mishap};

use super::*;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/browser/cloud/tests/official_sdks.mjs");
const THEIR_LABEL: &str = "00000000-0000-4000-8000-000000000000";

/// What matters of each request to the API, without the names that differ from run to run. Repeats count once.
fn essence(requests: &[Request], key_header: &str, label: &str, number: usize) -> Vec<(String, Value)> {
    let neutral = |text: &str| {
        text.replace(label, "LABEL")
            .replace(&format!("session-{number}"), "ID")
            .replace(&format!("context-{number}"), "C")
    };
    let to_api = requests.iter().filter(|request| !request.path.ends_with("/json/version"));
    let mut all: Vec<_> = (to_api.map(|request| {
        let path = neutral(&percent_decode_str(&request.path).decode_utf8_lossy());
        let content_type = request.header("content-type").filter(|_| !request.body.is_empty());
        let head = format!("{} {path} {:?} {content_type:?}", request.method, request.header(key_header));
        (head, serde_json::from_str(&neutral(&request.text())).unwrap_or_default())
    }))
    .collect();
    all.dedup();
    all
}

async fn compare(kind: Kind, key_header: &str, create: &Value, distinct_requests: usize) {
    let scene = Scene::new(kind);
    let provider = scene.process_with(KEY, create);
    let mut order = order(|order| {
        (order.proxy_country, order.allowed_domains) = (Some("gb".to_owned()), Some(vec!["shop.test".to_owned()]));
    });
    if kind == Kind::Browserbase {
        order.context_id = Some(provider.create_context(Some("mail"), &order).await.unwrap());
    }
    // So that our search for the browser is compared too.
    scene.service.fail_creates(&[Mishap::CreateThenFail(502)]);
    let lease = provider.acquire(&order).await.unwrap();
    provider.describe(&lease.id).await.unwrap();
    assert!(provider.live_view(&lease.id).await.unwrap().ends_with("/live/stand-in-token-1"));
    provider.release(&lease.id).await.unwrap();
    let (ours, sent) = (scene.service.requests(), scene.service.parameters().remove(0));
    let labels = [&sent["userMetadata"]["tabwire"], &sent["metadata"]["tabwire"], &sent["sessionId"]];
    let label = labels.into_iter().find_map(Value::as_str).unwrap();

    let output = Command::new("node").args([SCRIPT, provider.name(), &scene.service.url(), KEY, THEIR_LABEL]).output();
    assert!(output.as_ref().is_ok_and(|output| output.status.success()), "{output:?}");
    let theirs = essence(&scene.service.requests()[ours.len()..], key_header, THEIR_LABEL, 2);
    assert_eq!(essence(&ours, key_header, label, 1), theirs);
    assert_eq!((theirs.len(), scene.service.tally()), (distinct_requests, (2, 2)));
}

#[tokio::test]
async fn browserbase() {
    let create = json!({
        "region": "eu-central-1", "timeout": 900, "userMetadata": {"team": "a"},
        "browserSettings": {"riskPolicyId": "policy"},
    });
    compare(Kind::Browserbase, "x-bb-api-key", &create, 6).await;
}

#[tokio::test]
async fn steel() {
    compare(Kind::Steel, "steel-api-key", &json!({"blockAds": true}), 3).await;
}

#[tokio::test]
async fn browser_use() {
    compare(Kind::BrowserUse, "x-browser-use-api-key", &json!({"timeout": 15}), 4).await;
}
