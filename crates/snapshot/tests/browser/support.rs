//! A browser with one tab, captured the way an engine would.

use std::cell::Cell;
use std::time::Duration;

use tabwire_cdp_wire::SessionId;
use tabwire_cdp_wire::client::{Connection, Incoming};
use tabwire_cdp_wire::protocol::accessibility::{GetFullAxTree, GetPartialAxTree};
use tabwire_cdp_wire::protocol::{Event, dom, emulation, page, runtime, target};
use tabwire_providers::{BrowserProcess, LaunchOptions, Launched, launch};
use tabwire_snapshot::capture::{self, Capture, Part};
use tabwire_snapshot::{DocumentId, Node, NodeKey, RenderOptions, Tree, render};
use tabwire_testkit::Site;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

const TIMEOUT: Duration = Duration::from_secs(120);
pub(crate) const TOP: DocumentId = DocumentId(100);

pub(crate) struct Tab {
    pub(crate) site: Site,
    connection: Connection,
    session: SessionId,
    events: UnboundedReceiver<Event>,
    _process: BrowserProcess,
}

impl Tab {
    pub(crate) async fn showing(html: &str) -> Self {
        let mut options = LaunchOptions::default();
        options.args = vec![tabwire_testkit::OFFLINE_ARG.into(), "--site-per-process".into()];
        let Launched { transport, process, .. } = launch(&options).await.unwrap();
        let (sender, mut events) = unbounded_channel();
        let connection = Connection::start(transport, move |_, incoming| {
            if let Incoming::Event { event, .. } = incoming {
                let _ = sender.send(event);
            }
        });
        connection.set_timeout(TIMEOUT);
        connection.send(None, &target::SetAutoAttach::new(true, false).flatten(true)).await.unwrap();
        let (session, _) = attached(&mut events, "page").await;
        connection.send(Some(&session), &page::Enable::new());
        connection.send(Some(&session), &page::SetLifecycleEventsEnabled::new(true));
        connection.send(Some(&session), &emulation::SetDeviceMetricsOverride::new(1280, 800, 1.0, false));
        let mut tab = Self { site: Site::start(), connection, session, events, _process: process };
        tab.show(html).await;
        tab
    }

    pub(crate) async fn show(&mut self, html: &str) {
        let navigate = page::Navigate::new(self.site.page("/page", html));
        let loader = self.connection.send(Some(&self.session), &navigate).await.unwrap().loader_id.unwrap();
        let is_load =
            |event| matches!(event, Event::PageLifecycleEvent(it) if it.name == "load" && it.loader_id == loader);
        next(&mut self.events, |event| is_load(event).then_some(())).await;
    }

    pub(crate) async fn run(&self, script: &str) {
        let reply = self.connection.send(Some(&self.session), &runtime::Evaluate::new(script)).await.unwrap();
        assert_eq!(reply.exception_details, None);
    }

    pub(crate) async fn gaps(&self) -> capture::Gaps {
        capture::gaps(&self.connection.send(Some(&self.session), &capture::dom_command()).await.unwrap())
    }

    pub(crate) async fn top_part(&self) -> Part {
        self.part(&self.session, TOP).await
    }

    /// The part of the page's one cross-site frame.
    pub(crate) async fn cross_site_part(&mut self) -> Part {
        self.connection.send(Some(&self.session), &target::SetAutoAttach::new(true, false).flatten(true));
        let (session, frame) = attached(&mut self.events, "iframe").await;
        let owner = self.connection.send(Some(&self.session), &dom::GetFrameOwner::new(frame)).await.unwrap();
        let mut part = self.part(&session, DocumentId(200)).await;
        part.owner = Some(NodeKey::new(TOP, owner.backend_node_id));
        part
    }

    pub(crate) async fn tree(&self) -> Tree {
        Tree::build(Capture::new(vec![self.top_part().await]))
    }

    /// A capture whose roles, names and states come from Chromium's own tree.
    pub(crate) async fn accessibility_capture(&self) -> Capture {
        let mut part = self.top_part().await;
        part.accessibility = self.connection.send(Some(&self.session), &GetFullAxTree::new()).await.unwrap().nodes;
        let mut capture = Capture::new(vec![part]);
        capture.prefer_accessibility = true;
        capture
    }

    async fn part(&self, session: &SessionId, first: DocumentId) -> Part {
        let reply = self.connection.send(Some(session), &capture::dom_command()).await.unwrap();
        let mut accessibility = Vec::new();
        for node in capture::gaps(&reply).custom_elements {
            let command = GetPartialAxTree::new().backend_node_id(node).fetch_relatives(false);
            accessibility.extend(self.connection.send(Some(session), &command).await.unwrap().nodes);
        }
        let frames = reply.frames().map(str::to_owned);
        let documents = frames.zip((first.0..).map(DocumentId)).collect();
        let mut part = Part::new(reply, documents);
        part.accessibility = accessibility;
        part
    }
}

async fn attached(events: &mut UnboundedReceiver<Event>, kind: &str) -> (SessionId, String) {
    next(events, |event| match event {
        Event::TargetAttachedToTarget(it) if it.target_info.kind == kind => {
            Some((it.session_id.into(), it.target_info.target_id))
        }
        _ => None,
    })
    .await
}

async fn next<T>(events: &mut UnboundedReceiver<Event>, pick: impl Fn(Event) -> Option<T>) -> T {
    loop {
        let event = tokio::time::timeout(TIMEOUT, events.recv()).await.expect("an event in time").expect("a browser");
        if let Some(picked) = pick(event) {
            return picked;
        }
    }
}

pub(crate) fn text_with(tree: &Tree, options: &RenderOptions) -> String {
    let issued = Cell::new(0);
    render(tree, options, &|_| Some(issued.replace(issued.get() + 1) + 1)).to_string()
}

pub(crate) fn text(tree: &Tree) -> String {
    text_with(tree, &RenderOptions::default())
}

pub(crate) fn by_id<'a>(tree: &'a Tree, id: &str) -> Node<'a> {
    tree.ids().map(|node| tree.node(node)).find(|node| node.attribute("id") == Some(id)).unwrap()
}
