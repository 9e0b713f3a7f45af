//! The HTTP back end.

use tabwire_testkit::{Response, Site, clouds::Mishap};

use super::*;
use crate::browser::{error::ProviderErrorKind, lease::Link};

#[tokio::test]
async fn an_id_of_our_choosing_lets_a_lost_create_be_found() {
    let scene = Scene::new(Kind::Fleet);
    let create = json!({"url": scene.service.url() + "/fleet", "body": {"sessionId": "{sessionId}"}});
    scene.service.fail_creates(&[Mishap::CreateThenFail(502)]);
    use_one(&*scene.process_with(KEY, &json!({"create": create})), &Order::default()).await;
    scene.assert_all_released(1);
}

#[tokio::test]
async fn a_redirect_is_not_followed_and_a_large_reply_is_not_read() {
    let (scene, site) = (Scene::new(Kind::Fleet), Site::start());
    let fleet = scene.service.url() + "/fleet";
    let moved = site.route("/moved", move |_| Response::redirect(&fleet).status(307));
    let large = site.file("/large", "application/json", format!("{}{{}}", " ".repeat(64 << 10)));
    for (url, words) in [(moved, "redirects are not followed"), (large, "larger than 65536 bytes")] {
        let provider = scene.process_with(KEY, &json!({"create": {"url": url}}));
        assert_says(&refusal(&*provider, &Order::default()).await, words);
    }
    assert_eq!(scene.service.requests(), []);
}

#[tokio::test]
async fn a_browser_without_a_usable_address_is_given_back() {
    let scene = Scene::new(Kind::Fleet);
    let fields = json!({"sessionId": "data.id", "cdpUrl": "data.state"});
    let error = refusal(&*scene.process_with(KEY, &json!({"fields": fields})), &Order::default()).await;
    assert_says(&error, "the address must start with");
    scene.assert_all_released(1);
}

#[tokio::test]
async fn an_address_that_may_launch_a_browser_is_redialled_only_if_the_settings_allow_it() {
    let scene = Scene::new(Kind::Fleet);
    for reconnect in [false, true] {
        let adopt = json!({"sessionId": "a", "cdpUrl": "ws://127.0.0.1:1/any"});
        let settings = json!({"adopt": adopt, "status": null, "reconnect": reconnect});
        let lease = scene.process_with(KEY, &settings).acquire(&Order::default()).await.unwrap();
        assert!(matches!(lease.link, Link::Cdp(endpoint) if endpoint.can_redial() == reconnect));
    }
}

#[tokio::test]
async fn the_hosts_browser_is_adopted_and_none_is_ever_created() {
    let scene = Scene::new(Kind::Fleet);
    let id = scene.service.create_for_another();
    let adopt = json!({"sessionId": id});

    use_one(&*scene.process_with(KEY, &json!({"adopt": adopt, "release": null})), &Order::default()).await;
    let adopter = || scene.process_with(KEY, &json!({"adopt": adopt}));
    assert_eq!(adopter().acquire(&Order::default()).await.unwrap().id, id);
    assert_eq!(scene.service.tally(), (1, 0));

    // The first adopter crashed, and the next one takes the browser over.
    assert_eq!(use_one(&*adopter(), &Order::default()).await, [""; 0]);
    assert_eq!(refusal(&*adopter(), &Order::default()).await.kind, ProviderErrorKind::Gone);
    scene.assert_all_released(1);
}

#[test]
fn a_description_that_could_leak_a_browser_or_a_header_is_refused() {
    let scene = Scene::new(Kind::Fleet);
    for (settings, words) in [
        (json!({"create": null}), "create or adopt is needed"),
        (json!({"release": null}), "release is needed"),
        (json!({"status": null}), "retain needs status"),
        (json!({"status": null, "adopt": {"sessionId": "a"}}), "adopt needs its cdpUrl"),
        (json!({"status": {"url": "http://{sessionId}.test"}}), "status: {sessionId} cannot be a part of the host"),
        (json!({"status": {"url": "file:///a"}}), "must start with http"),
        (json!({"release": {"url": "http://a.test", "method": "TRACE"}}), "release: its method"),
        (json!({"create": {"url": "http://a.test/{expiresAt}"}}), "only retain has"),
        (json!({"cdpHeaders": {"a b": "c"}}), "cdpHeaders"),
        (json!({"requestTimeout": 121}), "at most 120"),
        (json!({"requestTimeout": -1}), "above 0"),
    ] {
        assert_says(&scene.try_process(KEY, &settings).unwrap_err(), words);
    }
}
