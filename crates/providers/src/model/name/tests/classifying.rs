use serde_json::json;
use tabwire_targeting::{ClassifierError, Verdict};

use super::*;

#[tokio::test]
async fn every_decision_model_picks_abstains_and_says_none() {
    let paths = [
        "/v1/systemone",
        "/typesafe/v1/systemone",
        "/ai/run",
        "/ai/run/@cf/cloudflare/clef",
        "/ai/run/@cf/cloudflare/clef-flash",
        "/ai/run/@cf/cloudflare/clef-omni",
        "/v1/systemone",
    ];
    for (name, path) in DECISION_MODELS.into_iter().zip(paths) {
        let (models, query) = (Models::start(), shop());
        let classifier = classifier(name, &access(&models));
        assert_eq!(classifier.classify(&query).await.unwrap().verdict, Verdict::None, "{name}");
        models.favour("button");
        assert_eq!(classifier.classify(&query).await.unwrap().verdict, Verdict::Uncertain, "{name}");
        models.favour("\"Cart\"");
        let decision = classifier.classify(&query).await.unwrap();
        let pick = decision.pick().unwrap();
        assert_eq!((pick.id, pick.confidence, decision.classifier.as_str()), (query.candidates[1].id, 0.9, name));

        let request = &models.site().requests()[0];
        assert_eq!(request.path, path);
        assert!(request.text().contains("open the basket") && !request.text().contains("private"), "{name}");
    }
}

#[tokio::test]
async fn the_chunks_of_a_long_page_are_in_flight_together() {
    let models = Models::start();
    let query = Query::new(&page("button", (0..70).map(|n| format!("Item {n}."))), "item 40", Purpose::Click);
    let (arrived, mut arrivals) = tokio::sync::mpsc::unbounded_channel();
    let together = Arc::new(std::sync::Barrier::new(3));
    for (arrived, together) in std::iter::repeat_n((arrived, together), 3) {
        models.interrupt(move || {
            arrived.send(together.wait()).unwrap();
            tabwire_testkit::Response::new(503).header("retry-after-ms", "0")
        });
    }
    models.favour("Item 40.");
    let decision = classifier("clef", &access(&models)).classify(&query).await.unwrap();
    assert_eq!(decision.pick().unwrap().id, query.candidates[40].id);
    // Three that met at the barrier, their three retries, and no final round.
    assert_eq!((arrivals.recv_many(&mut Vec::new(), 9).await, models.bodies().len()), (3, 6));
}

#[tokio::test]
async fn a_screenshot_travels_as_each_route_takes_it() {
    let mut query = shop();
    query.screenshot = Some(JPEG.into());
    for name in DECISION_MODELS.into_iter().chain(CHAT_MODELS) {
        let models = Models::start();
        models.favour("\"Cart\"");
        models.say(json!({"matches": [{"id": 2, "probability": 0.8}]}));
        let mut access = access(&models);
        access.images = true;
        let pick = classifier(name, &access).classify(&query).await.unwrap().pick();
        assert_eq!(pick.unwrap().id, query.candidates[1].id, "{name}");
        assert_eq!(models.site().requests()[0].text().matches("/9j/4A==").count(), 1, "{name}");
    }
}

#[tokio::test]
async fn what_a_model_cannot_take_is_never_sent() {
    let (models, mut query) = (Models::start(), shop());
    let mut small = access(&models);
    small.input_tokens = Some(100);
    for name in ["clef-flash", "openai:m"] {
        assert!(matches!(classifier(name, &small).classify(&query).await, Err(ClassifierError::Failed(_))));
    }
    query.screenshot = Some(JPEG.into());
    for name in ["typesafe:jev-1.13.0", "systemone", "llamacpp"] {
        let refusal = classifier(name, &access(&models)).classify(&query).await;
        assert_eq!(refusal, Err(ClassifierError::VisualUnsupported), "{name}");
    }
    assert!(models.bodies().is_empty());
}

#[tokio::test]
async fn an_answer_that_cannot_be_true_is_no_pick() {
    for answer in [
        json!({"type": "choice", "choice": "o1", "confidence": 0.9}),
        json!({"type": "choice", "choice": "o7", "probabilities": {"o7": 0.9, "none": 0.1}}),
        json!({"type": "choice", "choice": "o1", "probabilities": {"o0": 0.8, "o1": 0.9}}),
        json!({"type": "choice", "choice": "o1", "probabilities": {"o0": -0.8, "o1": 0.9}}),
        json!({"type": "refusal"}),
    ] {
        let (models, reply) = (Models::start(), json!({"answers": {"q0": answer}}).to_string());
        models.interrupt(|| tabwire_testkit::Response::ok("application/json", reply));
        let result = classifier("typesafe", &access(&models)).classify(&shop()).await;
        assert!(matches!(result, Err(ClassifierError::Failed(why)) if why.contains("phase: reply")), "{answer}");
    }
}
