//! Decides where each frame goes. It never waits.
//!
//! Each client has a root session on the browser target, which its commands without a session are sent through. The
//! hub's own commands have negative ids, so that they can use a client's sessions too.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::owners::{Attachment, Owners, TenantId};
use super::queue::Queue;
use crate::client::error::SESSION_NOT_FOUND;
use crate::codec::Address;
use crate::protocol::{browser, runtime, target};
use crate::{Codec, Command, SessionId};

/// A client with this many bytes of unread frames is disconnected.
const MAX_BACKLOG: usize = 256 * 1024 * 1024;
const SERVER_ERROR: i64 = -32000;

pub(super) struct Router {
    codec: Codec,
    /// `None` once the pipe has closed.
    browser: Option<Queue>,
    has_answered: bool,
    last_id: i32,
    last_tenant: u64,
    clients: HashMap<TenantId, Client>,
    /// The clients that wait for a root session, by the id of the command that asks for it.
    arriving: HashMap<i32, TenantId>,
    owners: Owners,
}

#[derive(Default)]
struct Client {
    /// `None` once the client has gone.
    queue: Option<Queue>,
    root: Option<SessionId>,
    /// Its unanswered commands that make something, by id.
    creating: HashMap<i32, Creation>,
    /// The ids of its unanswered commands that list the targets.
    listing: HashSet<i32>,
    /// Its last `Browser.setDownloadBehavior` for the default context.
    download_behavior: Option<Vec<u8>>,
}

/// The reply to `Target.getTargets`. Its entries are passed on whole, with the fields that we do not know.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listing {
    target_infos: Vec<Value>,
}

enum Creation {
    Tab,
    Context,
}

impl Router {
    pub(super) fn new(codec: Codec, browser: Queue) -> Self {
        let mut router = Self {
            codec,
            browser: Some(browser),
            has_answered: false,
            last_id: 0,
            last_tenant: 0,
            clients: HashMap::new(),
            arriving: HashMap::new(),
            owners: Owners::default(),
        };
        let pages = vec![target::FilterEntry::new().kind("page")];
        router.tell(None, &target::SetDiscoverTargets::new(true).filter(pages));
        router
    }

    pub(super) fn has_answered(&self) -> bool {
        self.has_answered
    }

    pub(super) fn is_closed(&self) -> bool {
        self.browser.is_none()
    }

    pub(super) fn has_root(&self, tenant: TenantId) -> bool {
        self.clients.get(&tenant).is_some_and(|client| client.root.is_some())
    }

    /// Whether the client has no tab, and none on its way.
    pub(super) fn is_cleared(&self, tenant: TenantId) -> bool {
        let is_bare = |client: &Client| client.creating.is_empty() && self.owners.tabs_of(tenant).next().is_none();
        self.clients.get(&tenant).is_none_or(is_bare)
    }

    pub(super) fn close(&mut self) {
        self.browser = None;
        self.clients.clear();
    }

    pub(super) fn admit(&mut self, queue: Queue) -> Option<TenantId> {
        self.browser.as_ref()?;
        self.last_tenant += 1;
        let tenant = TenantId(self.last_tenant);
        self.clients.insert(tenant, Client { queue: Some(queue), ..Client::default() });
        let id = self.tell(None, &target::AttachToBrowserTarget::new());
        self.arriving.insert(id, tenant);
        Some(tenant)
    }

    pub(super) fn close_tabs(&mut self, tenant: TenantId) {
        if let Some(client) = self.clients.get_mut(&tenant) {
            client.queue = None;
        }
        for tab in self.owners.tabs_of(tenant).cloned().collect::<Vec<_>>() {
            self.tell(None, &target::CloseTarget::new(tab));
        }
    }

    pub(super) fn detach(&mut self, tenant: TenantId) {
        let Some(Client { root: Some(root), download_behavior, .. }) = self.clients.remove(&tenant) else { return };
        self.tell(None, &target::DetachFromTarget::new().session_id(root.as_str()));
        self.owners.end_session(root);
        self.owners.contexts.retain(|_, owner| *owner != tenant);
        if download_behavior.is_some() {
            self.restore_download_behavior();
        }
    }

    /// Sends a client's download behaviour again. When a session that set it detaches, Chromium resets it for every
    /// client that shares the context.
    fn restore_download_behavior(&mut self) {
        let id = self.next_id();
        let restored = self.clients.values().find_map(|client| {
            let command = Address::read(self.codec, client.download_behavior.as_ref()?);
            command.rewritten(Some(id), client.root.as_ref()).ok()
        });
        self.send(restored);
    }

    pub(super) fn hear_client(&mut self, tenant: TenantId, frame: &[u8]) {
        let command = Address::read(self.codec, frame);
        let (Some(id @ 0..), Some(client)) = (command.id, self.clients.get_mut(&tenant)) else { return };
        let method = command.method.as_deref().unwrap_or_default();
        if method == browser::Close::METHOD {
            return self.refuse(tenant, id, SERVER_ERROR, "The browser is shared, and closes after its last client");
        }
        if let Some(session) = &command.session {
            // The browser's own refusal names no session, so it could not be routed back.
            return match self.owners.sessions.get(session) {
                Some(attachment) if attachment.tenant == tenant => self.send(Some(frame.to_vec())),
                _ => self.refuse(tenant, id, SESSION_NOT_FOUND, "Session with given id not found."),
            };
        }
        match method {
            target::CreateTarget::METHOD => drop(client.creating.insert(id, Creation::Tab)),
            target::GetTargets::METHOD => drop(client.listing.insert(id)),
            target::CreateBrowserContext::METHOD => drop(client.creating.insert(id, Creation::Context)),
            browser::SetDownloadBehavior::METHOD if names_no_context(&command) => {
                client.download_behavior = Some(frame.to_vec());
            }
            _ => {}
        }
        match command.rewritten(Some(id), client.root.as_ref()) {
            Ok(frame) => self.send(Some(frame)),
            Err(error) => self.refuse(tenant, id, SERVER_ERROR, &error.to_string()),
        }
    }

    pub(super) fn hear_browser(&mut self, frame: &[u8]) {
        let message = Address::read(self.codec, frame);
        let Some(session) = &message.session else { return self.hear_own(&message) };
        let Some(attachment) = self.owners.sessions.get(session) else { return };
        let (tenant, is_root) = (attachment.tenant, attachment.parent.is_none());
        let is_for_client = match (message.id, message.method.as_deref()) {
            (Some(..0), _) => false,
            (Some(id), _) if is_root => {
                self.note_creation(tenant, id, &message);
                !self.answer_listing(tenant, id, &message)
            }
            (None, Some("Target.attachedToTarget")) => {
                message.body().is_some_and(|attached| self.note_attachment(tenant, session, attached))
            }
            (None, Some("Target.detachedFromTarget")) => message.body().is_some_and(|gone| self.note_detachment(gone)),
            _ => true,
        };
        if is_for_client {
            let frame = if is_root { message.rewritten(message.id, None).ok() } else { Some(frame.to_vec()) };
            self.deliver(tenant, frame);
        }
    }

    fn hear_own(&mut self, message: &Address) {
        if let Some(id) = message.id {
            self.has_answered = true;
            if let Some(tenant) = self.arriving.remove(&id) {
                self.note_root(tenant, message.body());
            }
            return;
        }
        match message.method.as_deref() {
            Some("Target.targetCreated" | "Target.targetInfoChanged") => {
                if let Some(target::TargetCreated { target_info }) = message.body() {
                    self.note_target(&target_info);
                }
            }
            Some("Target.targetDestroyed") => {
                if let Some(target::TargetDestroyed { target_id }) = message.body() {
                    self.owners.tabs.remove(&target_id);
                }
            }
            _ => {}
        }
    }

    fn note_root(&mut self, tenant: TenantId, reply: Option<target::AttachToBrowserTargetReply>) {
        let Some(reply) = reply else { return drop(self.clients.remove(&tenant)) };
        let Some(client) = self.clients.get_mut(&tenant) else {
            self.tell(None, &target::DetachFromTarget::new().session_id(reply.session_id));
            return;
        };
        let root = SessionId::from(reply.session_id);
        client.root = Some(root.clone());
        self.owners.sessions.insert(root, Attachment { tenant, parent: None, target: String::new() });
    }

    fn note_creation(&mut self, tenant: TenantId, id: i32, reply: &Address) {
        match self.clients.get_mut(&tenant).and_then(|client| client.creating.remove(&id)) {
            Some(Creation::Tab) => {
                if let Some(target::CreateTargetReply { target_id }) = reply.body() {
                    self.assign(target_id, tenant);
                }
            }
            Some(Creation::Context) => {
                if let Some(target::CreateBrowserContextReply { browser_context_id }) = reply.body() {
                    self.owners.contexts.insert(browser_context_id, tenant);
                }
            }
            None => {}
        }
    }

    /// Passes on a list of targets without those of other clients. Returns false if `reply` is no such list.
    fn answer_listing(&mut self, tenant: TenantId, id: i32, reply: &Address) -> bool {
        let is_listing = self.clients.get_mut(&tenant).is_some_and(|client| client.listing.remove(&id));
        let Some(mut listed) = is_listing.then(|| reply.body::<Listing>()).flatten() else { return false };
        let owner = |info: &Value| self.owners.of(&target::TargetInfo::deserialize(info).ok()?);
        listed.target_infos.retain(|info| owner(info).is_none_or(|owner| owner == tenant));
        self.deliver(tenant, self.codec.encode(&json!({ "id": id, "result": listed })).ok());
        true
    }

    /// Records a target, and returns the client that owns it.
    fn note_target(&mut self, info: &target::TargetInfo) -> Option<TenantId> {
        let owner = self.owners.of(info)?;
        if info.kind == "page" {
            self.assign(info.target_id.clone(), owner);
        }
        Some(owner)
    }

    /// Gives a tab to its owner, and detaches the other clients from it. The browser attaches a new tab to every client
    /// with auto-attach, before the reply shows who created it.
    fn assign(&mut self, tab: target::TargetId, owner: TenantId) {
        if self.owners.tabs.insert(tab.clone(), owner).is_some() {
            return;
        }
        let others = self.owners.sessions.iter().filter(|(_, it)| it.target == tab && it.tenant != owner);
        let others: Vec<_> = others.filter_map(|(session, it)| Some((it.parent.clone()?, session.clone()))).collect();
        for (parent, session) in others {
            self.let_go(&parent, &session);
        }
        if !self.is_present(owner) {
            self.tell(None, &target::CloseTarget::new(tab));
        }
    }

    /// Records a new session, and returns whether the client may keep it.
    fn note_attachment(&mut self, tenant: TenantId, parent: &SessionId, attached: target::AttachedToTarget) -> bool {
        let session = SessionId::from(attached.session_id);
        let is_kept = self.note_target(&attached.target_info).is_none_or(|owner| owner == tenant);
        if is_kept {
            let attachment =
                Attachment { tenant, parent: Some(parent.clone()), target: attached.target_info.target_id };
            self.owners.sessions.insert(session, attachment);
        } else {
            self.let_go(parent, &session);
        }
        is_kept
    }

    /// Forgets a session, and returns whether the client knew of it.
    fn note_detachment(&mut self, gone: target::DetachedFromTarget) -> bool {
        let session = SessionId::from(gone.session_id);
        let was_known = self.owners.sessions.contains_key(&session);
        self.owners.end_session(session);
        was_known
    }

    /// Resumes and detaches a client's session. A new target waits for every attached session, so a stalled client
    /// would otherwise block another client's tab.
    fn let_go(&mut self, parent: &SessionId, session: &SessionId) {
        self.tell(Some(session), &runtime::RunIfWaitingForDebugger::new());
        self.tell(Some(parent), &target::DetachFromTarget::new().session_id(session.as_str()));
    }

    fn is_present(&self, tenant: TenantId) -> bool {
        self.clients.get(&tenant).is_some_and(|client| client.queue.is_some())
    }

    fn refuse(&mut self, tenant: TenantId, id: i32, code: i64, message: &str) {
        let refusal = self.codec.encode(&json!({ "id": id, "error": { "code": code, "message": message } }));
        self.deliver(tenant, refusal.ok());
    }

    fn deliver(&mut self, tenant: TenantId, frame: Option<Vec<u8>>) {
        let Some(client) = self.clients.get_mut(&tenant) else { return };
        client.queue.take_if(|queue| queue.backlog() > MAX_BACKLOG);
        if let (Some(queue), Some(frame)) = (&client.queue, frame) {
            queue.push(frame);
        }
    }

    /// Sends a command of the hub's own, and gives its id.
    fn tell(&mut self, session: Option<&SessionId>, command: &impl Command) -> i32 {
        let id = self.next_id();
        self.send(self.codec.encode_command(id, session, command).ok());
        id
    }

    fn next_id(&mut self) -> i32 {
        self.last_id = self.last_id.checked_sub(1).unwrap_or(-1);
        self.last_id
    }

    fn send(&self, frame: Option<Vec<u8>>) {
        if let (Some(browser), Some(frame)) = (&self.browser, frame) {
            browser.push(frame);
        }
    }
}

fn names_no_context(command: &Address) -> bool {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Scope {
        browser_context_id: Option<String>,
    }
    command.body().is_some_and(|scope: Scope| scope.browser_context_id.is_none())
}
