//! Browserbase's contexts.

use super::*;
use crate::browser::error::ProviderErrorKind::{ContextNotFound, ContextProfile, Invalid};

fn of(profile: Option<&str>, context: Option<&str>) -> Order {
    order(|order| (order.profile, order.context_id) = (profile.map(str::to_owned), context.map(str::to_owned)))
}

#[tokio::test]
async fn a_context_is_found_by_id_or_name_within_its_profile_alone() {
    let scene = Scene::new(Kind::Browserbase);
    let work = scene.process().create_context(Some(" Mail "), &of(Some("work"), None)).await.unwrap();
    let plain = scene.process().create_context(Some("mail"), &of(None, None)).await.unwrap();

    let provider = scene.process();
    for order in [of(Some("work"), Some(&work)), of(Some("work"), Some("MAIL")), of(None, Some("mail"))] {
        use_one(&*provider, &order).await;
    }
    let sent: Vec<_> = scene.service.parameters().iter().map(|it| it["browserSettings"]["context"].clone()).collect();
    assert_eq!(sent, [&work, &work, &plain].map(|id| json!({"id": id, "persist": true})));

    for order in [of(None, Some(&work)), of(Some("home"), Some("mail"))] {
        assert_eq!(refusal(&*provider, &order).await.kind, ContextProfile);
    }
    let unknown = refusal(&*provider, &of(Some("work"), Some("../x"))).await;
    assert_eq!(unknown.kind, ContextNotFound);
    assert_says(&unknown, "use one of \"Mail\", or");
    for name in ["mail", " ", "a\nb"] {
        assert_eq!(provider.create_context(Some(name), &of(Some("work"), None)).await.unwrap_err().kind, Invalid);
    }
    assert_eq!(scene.service.tally(), (3, 3));
}

#[tokio::test]
async fn the_operator_can_name_a_context_that_was_made_elsewhere() {
    let (scene, elsewhere) = (Scene::new(Kind::Browserbase), tempfile::tempdir().unwrap());
    let id = scene.process().create_context(None, &Order::default()).await.unwrap();
    let (key, url) = (Some(KEY.to_owned()), Some(scene.service.url()));
    let options = CloudOptions { key, url, ..CloudOptions::new(elsewhere.path()) };
    let provider = |known_context| Cloud::Browserbase.provider(CloudOptions { known_context, ..options.clone() });
    assert_eq!(refusal(&*provider(None).unwrap(), &of(None, Some(&id))).await.kind, ContextNotFound);
    use_one(&*provider(Some(id.clone())).unwrap(), &of(None, Some(&id))).await;
    assert_eq!(scene.service.parameters()[0]["browserSettings"]["context"]["id"], id);
}
