//! Whatever goes wrong, the browsers that are created are released.

use tabwire_testkit::clouds::Mishap::{CreateThenFail, CreateThenHangUp, Refuse};

use super::*;
use crate::browser::lease::{Lease, LeaseStatus};

/// Runs an acquire whose create is held until its time is up. The create goes through when the gate is dropped.
async fn time_out(
    scene: &Scene,
    provider: &Arc<dyn BrowserProvider>,
) -> (Result<Lease, ProviderError>, tabwire_testkit::Gate) {
    let (gate, provider) = (scene.service.hold_create(), provider.clone());
    let acquiring = tokio::spawn(async move { provider.acquire(&Order::default()).await });
    gate.requested().await;
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(61)).await;
    tokio::time::resume();
    (acquiring.await.unwrap(), gate)
}

#[tokio::test]
async fn a_wrong_key_creates_nothing_and_blocks_nothing() {
    for scene in RENTALS.into_iter().chain([Kind::Browserless]).map(Scene::new) {
        let provider = scene.process_with("a-wrong-key", &json!({}));
        for _ in 0..2 {
            let error = refusal(&*provider, &Order::default()).await;
            assert_says(&error, "HTTP status 401 check the key");
        }
        assert_eq!(scene.service.requests().len(), 2);
        scene.assert_all_released(0);
    }
}

#[tokio::test]
async fn too_many_requests_are_sent_again_twice() {
    for scene in RENTALS.map(Scene::new) {
        scene.service.fail_creates(&[Refuse(429); 5]);
        assert_says(&refusal(&*scene.process(), &Order::default()).await, "at its limit");
        assert_eq!(scene.service.requests().len(), 3);
        scene.assert_all_released(0);
        use_one(&*scene.process(), &Order::default()).await;
        scene.assert_all_released(1);
    }
}

#[tokio::test]
async fn a_refusal_is_quoted_without_what_we_sent() {
    let scene = Scene::new(Kind::Steel);
    scene.service.fail_creates(&[Refuse(400)]);
    let error = refusal(&*scene.process_with(KEY, &json!({"password": "hunter2!"})), &Order::default()).await;
    assert_says(&error, "Refused for …");
    assert_says(&error, "password");
    assert!(!error.message.contains("hunter2"), "{error}");
}

#[tokio::test]
async fn a_browser_whose_reply_was_lost_is_found_and_used() {
    for kind in SEARCHABLE {
        for mishap in [CreateThenFail(500), CreateThenFail(504), CreateThenHangUp] {
            let scene = Scene::new(kind);
            let anothers = scene.service.create_for_another();
            scene.service.fail_creates(&[mishap]);
            let provider = scene.process();
            let lease = provider.acquire(&Order::default()).await.unwrap();
            assert_ne!(lease.id, anothers);
            provider.release(&lease.id).await.unwrap();
            assert_eq!((scene.service.tally(), scene.records()), ((2, 1), vec![]));
        }
    }
}

#[tokio::test]
async fn a_server_error_blocks_a_second_create_until_none_can_have_come_of_it() {
    for scene in SEARCHABLE.map(Scene::new) {
        scene.service.fail_creates(&[Refuse(503)]);
        let provider = scene.process();
        assert_says(&refusal(&*provider, &Order::default()).await, "HTTP status 503");
        assert_says(&refusal(&*provider, &Order::default()).await, "no second one is created start again after");
        assert_eq!(scene.service.tally(), (0, 0));
        scene.backdate("createdAt");
        use_one(&*provider, &Order::default()).await;
        scene.assert_all_released(1);
    }
}

#[tokio::test]
async fn a_create_that_times_out_and_completes_later_is_released_by_the_next_start() {
    for scene in SEARCHABLE.map(Scene::new) {
        let (outcome, gate) = time_out(&scene, &scene.process()).await;
        assert_says(&outcome.unwrap_err(), "no reply came in time");
        assert_says(&refusal(&*scene.process(), &Order::default()).await, "no second one");
        drop(gate);
        scene.tally_becomes((1, 0)).await;
        let notes = use_one(&*scene.process(), &Order::default()).await;
        assert_eq!(notes, ["A browser that an earlier run left was released."]);
        scene.assert_all_released(2);
    }
}

#[tokio::test]
async fn where_nothing_can_be_looked_up_only_the_user_clears_a_doubt() {
    let scene = Scene::new(Kind::Fleet);
    let (outcome, gate) = time_out(&scene, &scene.process()).await;
    assert_says(&outcome.unwrap_err(), "no reply came in time");
    drop(gate);
    scene.tally_becomes((1, 0)).await;
    scene.backdate("createdAt");
    let record = scene.records().remove(0);
    assert_says(&refusal(&*scene.process(), &Order::default()).await, &format!("delete {}", record.display()));
    scene.service.end_browsers();
    fs::remove_file(record).unwrap();
    use_one(&*scene.process(), &Order::default()).await;
    scene.assert_all_released(2);
}

#[tokio::test]
async fn a_start_releases_what_a_crash_left_and_nothing_of_a_living_process() {
    for scene in RENTALS.map(Scene::new) {
        let (living, crashed) = (scene.process(), scene.process());
        let kept = living.acquire(&Order::default()).await.unwrap();
        crashed.acquire(&Order::default()).await.unwrap();
        scene.process().release(&kept.id).await.unwrap();
        assert_eq!(scene.service.tally(), (2, 0));
        drop(crashed);

        // Under another key the browser would look gone.
        refusal(&*scene.process_with("a-wrong-key", &json!({})), &Order::default()).await;
        assert_eq!(scene.records().len(), 2);

        use_one(&*scene.process(), &Order::default()).await;
        assert_eq!(scene.service.tally(), (3, 2));
        assert!(matches!(living.describe(&kept.id).await.unwrap(), LeaseStatus::Running { expires_at: Some(_) }));
        living.release(&kept.id).await.unwrap();
        scene.assert_all_released(3);
    }
}

#[tokio::test]
async fn many_processes_at_once_release_a_leftover_once() {
    let scene = Scene::new(Kind::Steel);
    scene.process().acquire(&Order::default()).await.unwrap();
    let (processes, order): (Vec<_>, _) = ((0..8).map(|_| scene.process()).collect(), Order::default());
    let notes = futures::future::join_all(processes.iter().map(|provider| use_one(&**provider, &order))).await;
    assert_eq!(notes.concat().len(), 1);
    scene.assert_all_released(9);
}

#[tokio::test]
async fn a_release_that_fails_is_repeated_and_blocks_a_create_until_it_works() {
    for scene in RENTALS.map(Scene::new) {
        let provider = scene.process();
        scene.service.refuse_releases(&[500, 429]);
        use_one(&*provider, &Order::default()).await;

        let lease = provider.acquire(&Order::default()).await.unwrap();
        scene.service.refuse_releases(&[500; 9]);
        for _ in 0..2 {
            assert_says(&provider.release(&lease.id).await.unwrap_err(), "the next start tries again");
        }
        assert_says(&refusal(&*provider, &Order::default()).await, "which an earlier run left");
        assert_eq!(scene.service.tally(), (2, 1));
        use_one(&*provider, &Order::default()).await;
        scene.assert_all_released(3);
    }
}

#[tokio::test]
async fn a_browser_that_the_service_has_ended_is_described_so_and_released_without_fuss() {
    for scene in RENTALS.map(Scene::new) {
        let provider = scene.process();
        let lease = provider.acquire(&Order::default()).await.unwrap();
        scene.service.end_browsers();
        assert_eq!(provider.describe(&lease.id).await.unwrap(), LeaseStatus::Ended);
        provider.release(&lease.id).await.unwrap();
        scene.assert_all_released(1);
    }
}

#[tokio::test]
async fn a_record_precedes_its_create_and_is_private_and_holds_no_credential() {
    for scene in RENTALS.map(Scene::new) {
        let (gate, provider, order) = (scene.service.hold_create(), scene.process(), Order::default());
        let text = || fs::read_to_string(&scene.records()[0]).unwrap();
        let (lease, before) = tokio::join!(provider.acquire(&order), async {
            gate.requested().await;
            (text(), gate.open()).0
        });
        for (text, state) in [(before, "creating"), (text(), "running")] {
            let record: Value = serde_json::from_str(&text).unwrap();
            assert_eq!((&record["version"], &record["state"]), (&json!(1), &json!(state)));
            assert!(![KEY, TOKEN_PREFIX, "://"].iter().any(|secret| text.contains(secret)), "{text}");
        }
        let lease = lease.unwrap();
        assert!(lease.secrets.iter().any(|secret| secret == KEY));
        assert!(lease.secrets.iter().any(|secret| secret.contains(TOKEN_PREFIX)));
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let (record, mode) = (&scene.records()[0], |it| fs::metadata(it).unwrap().permissions().mode() & 0o777);
            assert_eq!([mode(&**record), mode(record.parent().unwrap())], [0o600, 0o700]);
        }
    }
}

#[tokio::test]
async fn nothing_is_created_without_a_record_or_beside_one_that_cannot_be_read() {
    let scene = Scene::new(Kind::Steel);
    fs::write(scene.state.path().join("clouds"), "").unwrap();
    assert_says(&refusal(&*scene.process(), &Order::default()).await, "cannot use");
    assert_eq!(scene.service.requests(), []);

    let scene = Scene::new(Kind::Steel);
    scene.process().acquire(&Order::default()).await.unwrap();
    let record = &scene.records()[0];
    fs::write(record, fs::read_to_string(record).unwrap().replace("\"version\": 1", "\"version\": 2")).unwrap();
    assert_says(&refusal(&*scene.process(), &Order::default()).await, "from a newer tabwire");
    assert_eq!((scene.service.tally(), record.exists()), ((1, 0), true));
}

#[tokio::test]
async fn browserless_is_dialled_once_whatever_it_answers() {
    let scene = Scene::new(Kind::Browserless);
    for status in [429, 500] {
        scene.service.fail_creates(&[Refuse(status)]);
        assert_says(&refusal(&*scene.process(), &Order::default()).await, &format!("HTTP status {status}"));
    }
    let (outcome, gate) = time_out(&scene, &scene.process()).await;
    assert_says(&outcome.unwrap_err(), "timed out");
    drop(gate);
    scene.tally_becomes((1, 1)).await;
    assert_eq!(scene.service.requests().len(), 3);
}
