//! The typed methods, as a program that depends on this crate alone uses them.

use std::error::Error as _;

use tabwire_engine::{Call, Click, Code, Config, Fence, LoadState, Role, SaveAs, Screenshot, Session};
use tabwire_testkit::Site;

#[tokio::test]
async fn a_program_reads_the_tree_and_acts_on_its_nodes() {
    let site = Site::start();
    let url = site
        .page("/", "<input aria-label=Name id=who><button onclick=\"this.after('Hi ' + who.value)\">Greet</button>");
    let mut config = Config::default();
    config.launch.args = vec![tabwire_testkit::OFFLINE_ARG.to_owned()];
    config.fence = Fence::new(None, &["blocked.test".to_owned()]).unwrap();
    let session = Session::new(config);
    session.open(&url, LoadState::Settled, &Call::default()).await.unwrap();

    let tree = session.tree(&Call::default()).await.unwrap();
    let field = tree.ids().find(|id| tree.node(*id).role() == Role::Textbox).unwrap();
    assert_eq!(tree.node(field).name(), "Name");
    session.fill(&tree.locator(field).unwrap(), "Ada", false, &Call::default()).await.unwrap();
    let clicked = session.click("@e2", &Click::default(), &Call::default()).await.unwrap();
    assert!(clicked.changes.unwrap().contains("Hi Ada"));

    let blocked = session.open("https://blocked.test", LoadState::Settled, &Call::default()).await.unwrap_err();
    assert_eq!(blocked.code, Code::DomainBlocked);
    let (mut shot, mut save) = (Screenshot::default(), SaveAs::default());
    save.path = Some("/outside/the/folders.png".into());
    shot.save = Some(save);
    let refused = session.screenshot(&shot, &Call::default()).await.unwrap_err();
    assert!(refused.source().unwrap().is::<tabwire_policy::PathError>(), "{refused:?}");
    session.close().await;
}
