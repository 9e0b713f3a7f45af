//! Which client each tab, browser context and session belongs to.

use std::collections::HashMap;

use crate::SessionId;
use crate::protocol::target::{TargetId, TargetInfo};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TenantId(pub(super) u64);

#[derive(Default)]
pub(super) struct Owners {
    /// The owner of each tab. An entry lasts as long as its tab, so that a popup that opens while its client is leaving
    /// is still traced to that client.
    pub(super) tabs: HashMap<TargetId, TenantId>,
    pub(super) contexts: HashMap<String, TenantId>,
    pub(super) sessions: HashMap<SessionId, Attachment>,
}

pub(super) struct Attachment {
    pub(super) tenant: TenantId,
    /// A client's root session has none.
    pub(super) parent: Option<SessionId>,
    pub(super) target: TargetId,
}

impl Owners {
    /// The client that owns a target, or `None` if no client created it, such as the first tab or a service worker of
    /// the default context.
    pub(super) fn of(&self, info: &TargetInfo) -> Option<TenantId> {
        let by_opener = || self.tabs.get(info.opener_id.as_ref()?);
        let by_context = || self.contexts.get(info.browser_context_id.as_ref()?);
        self.tabs.get(&info.target_id).or_else(by_opener).or_else(by_context).copied()
    }

    pub(super) fn tabs_of(&self, tenant: TenantId) -> impl Iterator<Item = &TargetId> {
        self.tabs.iter().filter(move |(_, owner)| **owner == tenant).map(|(tab, _)| tab)
    }

    /// Sessions attached through this one end with it, and the browser may not report them.
    pub(super) fn end_session(&mut self, session: SessionId) {
        self.sessions.remove(&session);
        let mut ended = vec![session];
        while let Some(session) = ended.pop() {
            let children = self.sessions.extract_if(|_, child| child.parent.as_ref() == Some(&session));
            ended.extend(children.map(|(child, _)| child));
        }
    }
}
