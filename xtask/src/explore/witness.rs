//! A second connection to the browser, which gives the browser's own account of the page.

use std::{
    io::Cursor,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, de::DeserializeOwned};
use tabwire_cdp_wire::{
    Command, SessionId,
    client::{Connection, Incoming, Transport},
    protocol::{
        Event,
        accessibility::{AxNode, AxValue, GetFullAxTree},
        dom, input, page, runtime, target,
    },
};
use tokio::runtime::Runtime;

use super::lines::Area;

const SCRIPT: &str = include_str!("witness.js");
const WORLD: &str = "witness";
const BINDING: &str = "witnessHeard";
const TIMEOUT: Duration = Duration::from_secs(20);
const STATES: [&str; 6] = ["Checked", "Expanded", "Selected", "Pressed", "Disabled", "Invalid"];

/// What the page's own DOM says.
#[derive(Deserialize)]
pub(super) struct Look {
    /// Differs from one document to the next.
    pub document: f64,
    /// False for a text file or an image that the tab shows by itself.
    pub markup: bool,
    pub mutations: usize,
    pub scrolls: usize,
    pub pointer: (f64, f64),
    pub texts: Vec<String>,
    pub focus: Option<Area>,
}

impl Look {
    pub(super) fn is_same_markup(&self, other: &Self) -> bool {
        self.document == other.document && self.mutations == other.mutations
    }
}

/// A node of Chromium's accessibility tree.
pub(super) struct Exposed {
    pub role: String,
    pub name: String,
    /// Its value and states, without the focus.
    pub details: String,
    pub node: Option<i64>,
}

pub(super) struct Picture {
    pub width: usize,
    pub samples: usize,
    pub pixels: Vec<u8>,
}

pub(super) struct Witness {
    runtime: Runtime,
    connection: Connection,
    session: SessionId,
    frame: String,
    heard: Arc<AtomicUsize>,
}

#[derive(Deserialize)]
struct Version {
    #[serde(rename = "webSocketDebuggerUrl")]
    socket: String,
}

impl Witness {
    /// Attaches to the tab whose address starts with `origin`.
    pub(super) fn attach(port: u16, origin: &str) -> Result<Self> {
        let http: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
        let version = http.get(format!("http://127.0.0.1:{port}/json/version")).call()?.body_mut().read_to_string()?;
        let Version { socket } = serde_json::from_str(&version)?;
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let heard = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&heard);
        let (connection, session, frame) = runtime.block_on(async {
            let connection = Connection::start(Transport::websocket(&socket, &[]).await?, move |_, incoming| {
                if let Incoming::Event { event: Event::RuntimeBindingCalled(called), .. } = incoming {
                    counter.fetch_add(usize::from(called.name == BINDING), Ordering::SeqCst);
                }
            });
            connection.set_timeout(TIMEOUT);
            let mut targets = connection.send(None, &target::GetTargets::new()).await?.target_infos.into_iter();
            let tab =
                targets.find(|tab| tab.kind == "page" && tab.url.starts_with(origin)).context("no tab shows it")?;
            let attached = connection.send(None, &target::AttachToTarget::new(&tab.target_id).flatten(true)).await?;
            anyhow::Ok((connection, SessionId::from(attached.session_id), tab.target_id))
        })?;
        let witness = Self { runtime, connection, session, frame, heard };
        witness.send(&page::Enable::new())?;
        witness.send(&runtime::Enable::new())?;
        witness.send(&runtime::AddBinding::new(BINDING).execution_context_name(WORLD))?;
        witness.send(&page::AddScriptToEvaluateOnNewDocument::new(SCRIPT).world_name(WORLD).run_immediately(true))?;
        Ok(witness)
    }

    fn send<C: Command>(&self, command: &C) -> Result<C::Reply> {
        Ok(self.runtime.block_on(async { self.connection.send(Some(&self.session), command).await })?)
    }

    fn world(&self) -> Result<i64> {
        Ok(self.send(&page::CreateIsolatedWorld::new(&self.frame).world_name(WORLD))?.execution_context_id)
    }

    fn ask<T: DeserializeOwned>(&self, world: i64, method: &str, argument: runtime::CallArgument) -> Result<T> {
        let call = runtime::CallFunctionOn::new(format!("given => witnessed.{method}(given)"));
        let reply = self.send(&call.execution_context_id(world).arguments(vec![argument]).return_by_value(true))?;
        if let Some(thrown) = reply.exception_details {
            bail!("the witness's {method} failed: {}", thrown.text);
        }
        Ok(serde_json::from_value(reply.result.value.unwrap_or_default())?)
    }

    /// How many real input events the tab's documents have had.
    pub(super) fn heard(&self) -> usize {
        self.heard.load(Ordering::SeqCst)
    }

    pub(super) fn look(&self) -> Result<Look> {
        self.ask(self.world()?, "look", runtime::CallArgument::new())
    }

    /// The box of a node, if the pointer can reach it without scrolling.
    pub(super) fn reach(&self, node: i64) -> Result<Option<Area>> {
        let world = self.world()?;
        let object = self.send(&dom::ResolveNode::new().backend_node_id(node).execution_context_id(world))?.object;
        self.ask(world, "reach", runtime::CallArgument::new().object_id(object.object_id.unwrap_or_default()))
    }

    /// Whether an element with just this box takes the pointer.
    pub(super) fn fills(&self, area: Area) -> Result<bool> {
        self.ask(self.world()?, "fills", runtime::CallArgument::new().value(serde_json::json!(area)))
    }

    pub(super) fn move_pointer(&self, (x, y): (f64, f64)) -> Result<()> {
        self.send(&input::DispatchMouseEvent::new(input::DispatchMouseEventKind::MouseMoved, x, y)).map(drop)
    }

    pub(super) fn accessibility(&self) -> Result<Vec<Exposed>> {
        let text = |value: Option<AxValue>| match value.and_then(|value| value.value) {
            Some(serde_json::Value::String(text)) => text,
            other => other.map(|value| value.to_string()).unwrap_or_default(),
        };
        let exposed = |node: AxNode| {
            let states =
                node.properties.into_iter().flatten().map(|it| (format!("{:?}", it.name), text(Some(it.value))));
            let states = states.filter(|(name, value)| STATES.contains(&name.as_str()) && value != "false");
            let details = states.fold(text(node.value), |all, (name, value)| format!("{all} {name}={value}"));
            Exposed { role: text(node.role), name: text(node.name), details, node: node.backend_dom_node_id }
        };
        Ok(self.send(&GetFullAxTree::new())?.nodes.into_iter().filter(|node| !node.ignored).map(exposed).collect())
    }

    /// A PNG of the viewport. It is decoded only if it is needed.
    pub(super) fn screenshot(&self) -> Result<Vec<u8>> {
        Ok(self.send(&page::CaptureScreenshot::new().optimize_for_speed(true))?.data.into_vec())
    }
}

pub(super) fn decode(png: &[u8]) -> Result<Picture> {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info()?;
    let mut pixels = vec![0; reader.output_buffer_size().context("the screenshot is too large")?];
    let frame = reader.next_frame(&mut pixels)?;
    Ok(Picture { width: frame.width as usize, samples: frame.color_type.samples(), pixels })
}
