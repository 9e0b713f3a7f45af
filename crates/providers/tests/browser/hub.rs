//! Several clients on one browser's pipe.

use tabwire_cdp_wire::client::{CallError, Connection, Transport};
use tabwire_cdp_wire::protocol::{Event, browser, runtime, target};
use tabwire_cdp_wire::{Codec, Command};
use tabwire_providers::{
    BrowserProvider, HostedBrowser, LeaseStatus, Link, Order, ProviderErrorKind, SharedBrowser, Tenancy, launch,
};
use tabwire_testkit::Site;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};

use crate::support::{Tab, eventually, offline};

async fn hosted(codec: Codec) -> HostedBrowser {
    let mut options = offline();
    options.codec = codec;
    HostedBrowser::start(launch(&options).await.unwrap()).await.unwrap()
}

#[tokio::test]
async fn clients_keep_to_their_own_tabs_which_close_when_they_go() {
    for codec in [Codec::Cbor, Codec::Json] {
        let (site, browser) = (Site::start(), hosted(codec).await);
        let [(one, mut leaver), (two, _stayer)] = [(); 2].map(|()| browser.hub.connect());
        // At once, so that both use the same command ids.
        let (mut one, two) = tokio::join!(Tab::create(one, false), Tab::create(two, false));
        one.open(&site.page("/", "<title>One</title>")).await;
        let title = "document.title";
        assert_eq!(tokio::join!(one.evaluate(title), two.evaluate(title)), ("One".into(), "".into()));

        let trespass = two.connection.send(Some(&one.session), &runtime::Evaluate::new("1"));
        assert_eq!(trespass.await.unwrap_err(), CallError::Detached);
        assert!(matches!(two.connection.send(None, &browser::Close::new()).await, Err(CallError::Remote { .. })));

        one.evaluate("open('/', '_blank', 'noopener')").await;
        let popup = one.event(|event| match event {
            Event::TargetAttachedToTarget(it) if it.target_info.opener_id.is_some() => Some(it.target_info.target_id),
            _ => None,
        });
        let leaving = [popup.await, one.target.clone()];
        let (own, others) = (one.all_tabs().await, two.all_tabs().await);
        assert!(leaving.iter().all(|tab| own.contains(tab) && !others.contains(tab)));

        one.connection.close();
        leaver.gone().await;
        for tab in leaving.iter().chain([&two.target]) {
            let is_open = two.connection.send(None, &target::ActivateTarget::new(tab)).await.is_ok();
            assert_eq!(is_open, *tab == two.target);
        }

        let unanswered = two.send(&runtime::Evaluate::new("new Promise(() => {})").await_promise(true));
        browser.process.shutdown().await;
        assert!(matches!(unanswered.await, Err(CallError::Closed | CallError::Detached)));
        browser.hub.closed().await;
        let late = Connection::start(browser.hub.connect().0, |_, _| {}).send(None, &browser::GetVersion::new()).await;
        assert!(matches!(late, Err(CallError::Closed | CallError::NotSent)));
    }
}

#[tokio::test]
async fn downloads_keep_their_folder_when_another_client_leaves() {
    let (site, browser) = (Site::start(), hosted(Codec::Cbor).await);
    let folder = browser.process.scratch_dir();
    let [(one, leaver), (two, _stayer)] = [(); 2].map(|()| browser.hub.connect());
    let (one, mut two) = tokio::join!(Tab::create(one, false), Tab::create(two, false));
    let behavior = browser::SetDownloadBehavior::new(browser::SetDownloadBehaviorBehavior::Allow)
        .download_path(folder.to_string_lossy());
    for tab in [&two, &one] {
        tab.connection.send(None, &behavior).await.unwrap();
    }
    leaver.dismiss().await;

    two.open(&site.page("/", "<a href='data:,text' download=kept.txt></a>")).await;
    two.evaluate("document.links[0].click()").await;
    eventually("the download", || folder.join("kept.txt").exists().then_some(())).await;
    browser.close().await;
}

async fn write(stream: &mut DuplexStream, command: &impl Command) {
    stream.write_all(&Codec::Cbor.encode_command(1, None, command).unwrap()).await.unwrap();
}

#[tokio::test]
async fn a_client_that_has_stopped_reading_holds_up_nobody() {
    let (site, browser) = (Site::start(), hosted(Codec::Cbor).await);
    // It asks to hold every new tab, and its socket is full after a few bytes.
    let (mut stopped, ours) = tokio::io::duplex(16);
    let mut tenant = browser.hub.admit(ours);
    write(&mut stopped, &target::SetAutoAttach::new(true, true).flatten(true)).await;
    stopped.read_u8().await.unwrap();

    let (transport, _tenant) = browser.hub.connect();
    let mut tab = Tab::create(transport, false).await;
    site.page("/popup", "<script>opener.postMessage('from the popup')</script>");
    tab.open(&site.page("/", "")).await;
    let heard = tab.evaluate("new Promise(done => { onmessage = e => done(e.data); open('/popup') })").await;
    assert_eq!(heard, "from the popup");

    // A tab that the client requests just before it disconnects is closed too.
    let before = tab.all_tabs().await;
    write(&mut stopped, &target::CreateTarget::new("about:blank")).await;
    stopped.shutdown().await.unwrap();
    tenant.gone().await;
    assert!(tab.all_tabs().await.iter().all(|tab| before.contains(tab)));
    browser.close().await;
}

fn channel(link: Link) -> Transport {
    let Link::Channel(transport) = link else { panic!("not a channel: {link:?}") };
    transport
}

fn order() -> Order {
    let mut order = Order::default();
    order.launch = offline();
    order
}

#[tokio::test]
async fn a_shared_browser_lasts_from_the_first_lease_to_the_last() {
    let (site, shared) = (Site::start(), SharedBrowser::default());
    let mut order = order();
    // This flag would be refused if it were passed on.
    order.args_if_alone = vec!["--user-data-dir=elsewhere".into()];
    let (first, second) = tokio::try_join!(shared.acquire(&order), shared.acquire(&order)).unwrap();
    assert_eq!((first.pid, first.tenancy), (second.pid, Tenancy::Context));
    let scratch = first.scratch_dir.unwrap();

    let (mut one, mut two) =
        (Tab::create(channel(first.link), true).await, Tab::create(channel(second.link), true).await);
    one.open(&site.page("/in", "<script>document.cookie = 'user=one'</script>")).await;
    two.open(&site.page("/", "")).await;
    assert_eq!([one.evaluate("document.cookie").await, two.evaluate("document.cookie").await], ["user=one", ""]);

    shared.release(&first.id).await.unwrap();
    assert!(one.send(&runtime::Evaluate::new("1")).await.is_err());
    assert!(!two.all_tabs().await.contains(&one.target));
    assert_eq!(shared.describe(&first.id).await.unwrap(), LeaseStatus::Ended);
    assert_eq!(shared.describe(&second.id).await.unwrap(), LeaseStatus::Running { expires_at: None });
    assert!(scratch.exists());
    shared.release(&second.id).await.unwrap();
    assert!(!scratch.exists());

    order.profile = Some("work".into());
    assert_eq!(shared.acquire(&order).await.unwrap_err().kind, ProviderErrorKind::Unsupported);
}

#[cfg(unix)]
#[tokio::test]
async fn a_shared_browser_that_has_died_is_replaced() {
    let shared = SharedBrowser::default();
    let tabwire_providers::Lease { id, link, pid, .. } = shared.acquire(&order()).await.unwrap();
    let connection = Connection::start(channel(link), |_, _| {});
    crate::support::kill(pid.unwrap());
    eventually("the client to hear of it", || connection.is_closed().then_some(())).await;

    let next = shared.acquire(&order()).await.unwrap();
    assert_ne!(next.pid, pid);
    shared.release(&id).await.unwrap();
    assert_eq!(Tab::create(channel(next.link), true).await.evaluate("1 + 1").await, 2);
    shared.release(&next.id).await.unwrap();
}

#[cfg(unix)]
#[tokio::test]
async fn a_shared_browser_that_cannot_start_says_why() {
    let mut order = order();
    order.launch.browser_path = Some("false".into());
    let error = SharedBrowser::default().acquire(&order).await.unwrap_err();
    assert!(error.message.ends_with("false exited with status 1"), "{error}");
}
