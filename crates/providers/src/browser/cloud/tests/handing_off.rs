//! A browser that one process retains, and a later one resumes.

use std::time::SystemTime;

use tabwire_testkit::clouds::EXPIRES_AT;

use super::*;
use crate::browser::{cloud::moment::Moment, error::ProviderErrorKind};

const HOUR: Duration = Duration::from_secs(3600);

fn under(key: &str) -> Order {
    order(|order| order.session_key = Some(key.to_owned()))
}

/// The id of a browser that a process retained before it ended, and the time that was granted.
async fn retained(scene: &Scene, order: &Order) -> (String, SystemTime) {
    let provider = scene.process();
    let lease = provider.acquire(order).await.unwrap();
    assert!(!lease.resumed);
    let granted = provider.retain(&lease.id, SystemTime::now() + HOUR).await.unwrap();
    assert_eq!(provider.retain(&lease.id, granted + HOUR).await.unwrap(), granted);
    (lease.id, granted)
}

#[tokio::test]
async fn only_its_key_resumes_it_and_no_process_extends_it() {
    for scene in RENTALS.map(Scene::new) {
        let (id, granted) = retained(&scene, &under("a")).await;
        use_one(&*scene.process(), &under("b")).await;
        use_one(&*scene.process(), &Order::default()).await;
        assert_eq!(scene.service.tally(), (3, 2));

        let later = scene.process();
        for _ in 0..2 {
            let lease = later.acquire(&under("a")).await.unwrap();
            assert_eq!((&lease.id, lease.resumed, lease.expires_at), (&id, true, Some(granted)));
        }
        assert_eq!(later.retain(&id, granted + HOUR).await.unwrap(), granted);
        later.release(&id).await.unwrap();
        scene.assert_all_released(3);
    }
}

#[tokio::test]
async fn no_more_is_granted_than_the_service_allows() {
    let end = SystemTime::from(Moment::parse(EXPIRES_AT).unwrap());
    for scene in SEARCHABLE.map(Scene::new) {
        let provider = scene.process();
        let lease = provider.acquire(&under("a")).await.unwrap();
        assert_eq!(provider.retain(&lease.id, end + HOUR).await.unwrap(), end);
    }
}

#[tokio::test]
async fn one_that_has_expired_is_released_and_never_resumed() {
    for scene in RENTALS.map(Scene::new) {
        retained(&scene, &under("a")).await;
        scene.backdate("retainedUntil");
        let notes = use_one(&*scene.process(), &under("a")).await;
        assert_eq!(notes, ["The retained browser expired at 2020-01-01T00:00:00Z; this is a new one."]);
        scene.assert_all_released(2);
    }
}

#[tokio::test]
async fn it_is_released_by_its_key_without_being_resumed() {
    for scene in RENTALS.map(Scene::new) {
        retained(&scene, &under("expired")).await;
        scene.backdate("retainedUntil");
        scene.process().release_retained(&under("expired")).await.unwrap();
        scene.assert_all_released(1);

        retained(&scene, &under("a")).await;
        for other in [under("b"), Order::default()] {
            scene.process().release_retained(&other).await.unwrap();
        }
        assert_eq!(scene.service.tally(), (2, 1));
        scene.process().release_retained(&under("a")).await.unwrap();
        scene.assert_all_released(2);
    }
}

#[tokio::test]
async fn one_that_the_service_has_ended_is_not_replaced_unasked() {
    for scene in RENTALS.map(Scene::new) {
        retained(&scene, &under("a")).await;
        scene.service.end_browsers();
        assert_eq!(refusal(&*scene.process(), &under("a")).await.kind, ProviderErrorKind::Gone);
        scene.assert_all_released(1);
    }
}

#[tokio::test]
async fn it_is_neither_shared_nor_doubled_while_its_process_lives() {
    let scene = Scene::new(Kind::Steel);
    let (first, second) = (scene.process(), scene.process());
    let (one, other) = (first.acquire(&under("a")).await.unwrap(), second.acquire(&under("a")).await.unwrap());
    first.retain(&one.id, SystemTime::now() + HOUR).await.unwrap();
    assert_says(&second.retain(&other.id, SystemTime::now() + HOUR).await.unwrap_err(), "another browser is retained");
    assert_says(&refusal(&*scene.process(), &under("a")).await, "another tabwire process");
    assert_eq!(scene.service.tally(), (2, 0));
}

#[tokio::test]
async fn another_country_is_refused_and_leaves_it_retained() {
    let scene = Scene::new(Kind::Browserbase);
    let from = |country: &str| Order { proxy_country: Some(country.to_owned()), ..under("a") };
    retained(&scene, &from("DE")).await;
    assert_eq!(refusal(&*scene.process(), &from("FR")).await.kind, ProviderErrorKind::ProxyChange);
    for order in [from("de"), under("a")] {
        assert!(scene.process().acquire(&order).await.unwrap().resumed);
    }
    assert_eq!(scene.service.tally(), (1, 0));
}

#[tokio::test]
async fn a_plan_without_keep_alive_gets_a_browser_that_cannot_be_retained() {
    let scene = Scene::new(Kind::Browserbase);
    scene.service.use_free_plan();
    let provider = scene.process();
    let lease = provider.acquire(&under("a")).await.unwrap();
    assert!(lease.notes[0].starts_with("Without keepAlive"));
    let error = provider.retain(&lease.id, SystemTime::now() + HOUR).await.unwrap_err();
    assert_eq!(error.kind, ProviderErrorKind::Unsupported);
    provider.release(&lease.id).await.unwrap();
    scene.assert_all_released(1);
}
