//! Which protocol session, and which script context, serves each tab and frame.

use std::collections::{HashMap, HashSet};

use tabwire_cdp_wire::{
    client::SessionId,
    protocol::{fetch::RequestPaused, input::DragData},
};
use tabwire_snapshot::NodeKey;
use tokio::sync::mpsc;

use crate::types::TabId;
use tabwire_cdp_wire::{client::Pending, protocol::target::GetTargetsReply};

#[derive(Default)]
pub(crate) struct Routes {
    pub sessions: HashMap<SessionId, SessionRoute>,
    pub tabs: HashMap<TabId, TabRoute>,
    /// The helper tabs, by target id. They fetch a file or access local storage, and never appear in the browser state.
    pub helper_tabs: HashMap<String, HelperTab>,
    /// Workers, each with the tab that it belongs to, if any.
    pub workers: HashMap<SessionId, Option<TabId>>,
    /// Tabs that we are about to attach to, by target id, in a browser whose tabs are not all ours.
    pub wanted: HashSet<String>,
    /// The tab ids that user tabs were given when they were listed, by target id.
    pub user_tabs: HashMap<String, TabId>,
    /// The ids of downloads that were over the limit and are being cancelled. Each is kept until its download ends.
    pub surplus_downloads: HashSet<String>,
    /// Input or cookies have been sent to the browser, so it may be signed in to a site.
    pub may_have_signed_in: bool,
    /// When we last asked which tabs the user has in front, and the reply.
    pub front_tabs: Option<(tokio::time::Instant, Pending<GetTargetsReply>)>,
}

impl Routes {
    pub(crate) fn tab_of(&self, session: &SessionId) -> Option<TabId> {
        self.sessions.get(session).map(|route| route.tab).or_else(|| *self.workers.get(session)?)
    }
}

/// What a protocol session serves: either a tab's main frame or an out-of-process frame.
pub(crate) struct SessionRoute {
    pub tab: TabId,
    pub root_frame: String,
    /// The session's renderer has crashed or timed out, and has not answered since. Captures skip it.
    pub stalled: bool,
}

pub(crate) struct TabRoute {
    pub session: SessionId,
    pub frames: HashMap<String, FrameRoute>,
    /// Caches the remote object id of each node that has been resolved in the isolated world.
    pub objects: HashMap<NodeKey, String>,
    pub sessions_with_objects: HashSet<SessionId>,
    pub drag: Option<Drag>,
    /// The tab was already known before a reconnect.
    pub is_restored: bool,
    /// The tab has a one-pixel screencast, which keeps it rendering at full speed behind other tabs.
    pub is_kept_drawing: bool,
    /// As it was at the last capture.
    pub window: Option<Window>,
}

/// A tab's viewport.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub size: (f64, f64),
    /// Layout pixels per CSS pixel. The ratio follows the real screen and the zoom level, even under emulation.
    pub pixel_ratio: f64,
}

#[derive(Clone)]
pub(crate) struct FrameRoute {
    pub session: SessionId,
    pub isolated: Option<Context>,
    pub page_world: Option<Context>,
    /// The world of an extension's script, if the frame has one. A mirror cannot follow all that such a script does.
    pub extension_world: Option<Context>,
}

#[derive(Clone)]
pub(crate) struct Context {
    pub id: i64,
    /// The context's unique id. Unlike `id`, it is never reused by another renderer process.
    pub unique: String,
}

pub(crate) struct Drag {
    pub data: DragData,
    pub entered: bool,
}

pub(crate) struct HelperTab {
    pub session: SessionId,
    pub responses: Option<mpsc::UnboundedSender<RequestPaused>>,
    pub blocked_host: Option<String>,
}

impl TabRoute {
    pub(crate) fn new(session: SessionId) -> Self {
        Self {
            session,
            frames: HashMap::new(),
            objects: HashMap::new(),
            sessions_with_objects: HashSet::new(),
            drag: None,
            is_restored: false,
            is_kept_drawing: false,
            window: None,
        }
    }

    /// Routes a frame through `session`. If the session has changed, the frame has moved to another process, and its
    /// execution contexts are forgotten.
    pub(crate) fn route_through(&mut self, frame: &str, session: &SessionId) -> &mut FrameRoute {
        let fresh = || FrameRoute { session: session.clone(), isolated: None, page_world: None, extension_world: None };
        let route = self.frames.entry(frame.to_owned()).or_insert_with(fresh);
        if route.session != *session {
            *route = fresh();
        }
        route
    }

    /// Forgets one context of a session, or without `unique` all of them.
    pub(crate) fn forget_contexts(&mut self, session: &SessionId, unique: Option<&str>) {
        for route in self.frames.values_mut().filter(|route| route.session == *session) {
            for context in [&mut route.isolated, &mut route.page_world, &mut route.extension_world] {
                context.take_if(|context| unique.is_none_or(|unique| context.unique == unique));
            }
        }
    }

    pub(crate) fn forget_objects(&mut self) -> HashSet<SessionId> {
        self.objects.clear();
        std::mem::take(&mut self.sessions_with_objects)
    }
}

/// The kinds of target that we attach to. A new target stays paused until it has been set up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TargetKind {
    Page,
    Frame,
    /// A dedicated worker or a worklet.
    Worker,
    /// A service worker or a shared worker, which belongs to no tab.
    SharedWorker,
    /// A hidden tab that fetches a file or accesses local storage.
    HelperTab,
}
