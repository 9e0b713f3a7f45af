use std::sync::mpsc;

use serde_json::json;
use tabwire_targeting::ask::{AskError, Field, Kind, Page, Request};
use tabwire_testkit::{Response, refused_url};

use super::*;
use crate::model::{
    chat::Anthropic,
    decision::{Clairic, Route, SystemOne},
};

/// One model on one route, with a stand-in that is ready to answer it once.
struct Scene {
    models: Models,
    name: &'static str,
    model: Model,
}

enum Model {
    Classifier(Arc<dyn Classifier>),
    Answerer(Arc<dyn tabwire_targeting::ask::Answerer>),
}

fn scenes(adjust: impl Fn(&mut Access)) -> Vec<Scene> {
    let scene = |name| {
        let models = Models::start();
        models.say(json!({"matches": []}));
        let mut access = access(&models);
        adjust(&mut access);
        let model = match name {
            "clairic" => Model::Answerer(named(name).answerer(None, &access).unwrap()),
            _ => Model::Classifier(classifier(name, &access)),
        };
        Scene { models, name, model }
    };
    DECISION_MODELS.into_iter().chain(CHAT_MODELS).chain(["clairic"]).map(scene).collect()
}

impl Scene {
    /// On failure: whether it is one for the user to mend, and its message.
    async fn call(&self) -> Result<(), (bool, String)> {
        let result = match &self.model {
            Model::Classifier(classifier) => classifier.classify(&shop()).await.map(drop).map_err(|error| {
                (matches!(error, tabwire_targeting::ClassifierError::Unavailable(_)), error.to_string())
            }),
            Model::Answerer(answerer) => {
                let (fields, page) = ([Field::new("total", Kind::Number, "")], Page::new(page("p", ["Cart"])));
                let answers = answerer.answer(Request::new(&fields, &page)).await;
                answers.map(drop).map_err(|error| (matches!(error, AskError::NotConfigured(_)), error.to_string()))
            }
        };
        result.inspect_err(|(_, why)| assert!(!why.contains(Models::KEY) && !why.contains("Cart"), "{why}"))
    }

    fn copies(&self) -> usize {
        self.models.bodies().len()
    }

    /// How many attempts to expect: five on the Vercel gateway, which hedges, and `elsewhere` on other routes.
    fn max_copies(&self, elsewhere: usize) -> usize {
        if self.name == "vercel" { 5 } else { elsewhere }
    }
}

/// Echoes the page and the key, as services do.
fn failure(status: u16) -> Response {
    Response::new(status).header("retry-after-ms", "0").body(json!({"detail": ["Cart", Models::KEY]}).to_string())
}

async fn each(scenes: Vec<Scene>, check: impl AsyncFn(&Scene)) {
    futures::future::join_all(scenes.iter().map(|scene| check(scene))).await;
}

#[tokio::test]
async fn a_passing_fault_is_retried() {
    let faults: [fn() -> Response; 3] = [|| failure(429), || failure(529), || Response::new(200).cut_short("{", 99)];
    for fault in faults {
        each(scenes(|_| ()), async |scene| {
            scene.models.interrupt(fault);
            assert_eq!(scene.call().await, Ok(()), "{}", scene.name);
            assert!((2..=scene.max_copies(2)).contains(&scene.copies()), "{}", scene.name);
        })
        .await;
    }
}

#[tokio::test]
async fn a_lasting_fault_gives_its_phase_and_status() {
    each(scenes(|_| ()), async |scene| {
        (0..9).for_each(|_| scene.models.interrupt(|| failure(503)));
        let (needs_user, why) = scene.call().await.unwrap_err();
        assert!(!needs_user && why.ends_with("(phase: request, HTTP 503)"), "{why}");
        assert_eq!(scene.copies(), scene.max_copies(2), "{}", scene.name);
    })
    .await;
    each(scenes(|access| access.url = Some(refused_url())), async |scene| {
        assert!(scene.call().await.unwrap_err().1.ends_with("no connection could be made (phase: request)"));
    })
    .await;
}

#[tokio::test]
async fn a_refused_request_or_a_redirect_is_final_but_locks_nothing() {
    for status in [307, 422] {
        each(scenes(|_| ()), async |scene| {
            let elsewhere = scene.models.site().url("/elsewhere");
            scene.models.interrupt(move || failure(status).header("Location", &elsewhere));
            assert!(scene.call().await.unwrap_err().1.ends_with(&format!("HTTP {status})")), "{}", scene.name);
            assert_eq!(scene.call().await, Ok(()));
            assert!(scene.models.site().requests().iter().all(|request| request.path != "/elsewhere"));
        })
        .await;
    }
}

#[tokio::test]
async fn a_refused_key_stops_further_calls() {
    for status in [401, 402, 403] {
        each(scenes(|_| ()), async |scene| {
            (0..5).for_each(|_| scene.models.interrupt(move || failure(status)));
            let (needs_user, why) = scene.call().await.unwrap_err();
            assert!(needs_user && why.contains("no more requests") && why.contains(&format!("HTTP {status}")), "{why}");
            assert_eq!(scene.call().await, Err((true, why)));
            assert!(scene.copies() <= scene.max_copies(1), "{}", scene.name);
        })
        .await;
    }
}

#[tokio::test]
async fn malformed_and_oversized_replies_are_errors() {
    type Case = (fn() -> Response, &'static str);
    let replies: [Case; 4] = [
        (|| Response::html("<h1>Cart</h1>"), "not the JSON"),
        (|| Response::html(r#"{"answers": "Cart", "choices": "Cart", "content": "Cart"}"#), "not the JSON"),
        (|| Response::html(r#"{"success": false, "choices": [], "content": []}"#), ": it "),
        (
            || {
                Response::new(200).stream(|out| {
                    loop {
                        out.write_all(&[b' '; 1 << 16])?
                    }
                })
            },
            "larger than",
        ),
    ];
    let one = async |(reply, words): Case| {
        each(scenes(|_| ()), async |scene| {
            (0..5).for_each(|_| scene.models.interrupt(reply));
            let (_, why) = scene.call().await.unwrap_err();
            assert!(why.contains(words) && why.ends_with("(phase: reply, HTTP 200)"), "{why}");
            assert_eq!(scene.copies(), scene.max_copies(1), "{}", scene.name);
        })
        .await;
    };
    futures::future::join_all(replies.map(&one)).await;
}

#[tokio::test]
async fn a_silent_server_times_out_or_is_overtaken_by_a_copy() {
    for scene in scenes(|_| ()) {
        let ((arrived, arrival), (_hold, held)) = (tokio::sync::oneshot::channel(), mpsc::channel::<()>());
        scene.models.interrupt(move || {
            let _ = (arrived.send(()), held.recv());
            failure(400)
        });
        let let_time_pass = async {
            arrival.await.unwrap();
            tokio::time::pause();
            // On the gateway, pass the hedging delay but not the timeout. On other routes, pass every timeout.
            tokio::time::advance(std::time::Duration::from_secs(if scene.name == "vercel" { 2 } else { 200 })).await;
            tokio::time::resume();
        };
        assert_eq!(tokio::join!(scene.call(), let_time_pass).0, Ok(()), "{}", scene.name);
        assert!((2..=scene.max_copies(2)).contains(&scene.copies()), "{}", scene.name);
    }
}

#[tokio::test]
async fn a_missing_key_is_named_and_a_vendors_key_goes_to_no_other_server() {
    let only_openai = |access: &mut Access| *access = access.clone().variables([("OPENAI_API_KEY", Models::KEY)]);
    each(scenes(only_openai), async |scene| {
        let result = scene.call().await;
        let requests = scene.models.site().requests();
        match scene.name {
            "openai:m" => assert_eq!(result, Ok(())),
            "llamacpp" | "openai-compatible:m" | "systemone:openjev" => {
                assert_eq!(requests[0].header("authorization"), None)
            }
            _ => assert!(requests.is_empty() && result.unwrap_err().1.ends_with(" is not set (phase: setup)")),
        }
    })
    .await;
}

#[test]
fn debug_shows_no_key() {
    let access = access(&Models::start());
    let judge = SystemOne::new(Route::Clef, None, &access);
    let clairic = Clairic::new(Some(judge), &access);
    let shown = format!("{access:?} {clairic:?} {:?}", Anthropic::new("m", &access));
    assert!(shown.contains("clef") && !shown.contains(Models::KEY), "{shown}");
}
