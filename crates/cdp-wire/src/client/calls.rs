//! The table of calls that wait for a reply.

use std::collections::HashMap;

use tokio::sync::oneshot;

use super::CallError;
use crate::SessionId;
use crate::codec::Payload;

pub(super) type Outcome = Result<Payload, CallError>;

/// The calls that wait for a reply. Dropping the table fails them with [`CallError::Closed`].
#[derive(Default)]
pub(super) struct Calls {
    waiting: HashMap<i32, Call>,
    /// The session through which each nested session was attached.
    parents: HashMap<SessionId, SessionId>,
}

struct Call {
    session: Option<SessionId>,
    reply: oneshot::Sender<Outcome>,
}

impl Calls {
    pub(super) fn add(&mut self, id: i32, session: Option<SessionId>, reply: oneshot::Sender<Outcome>) {
        self.waiting.insert(id, Call { session, reply });
    }

    pub(super) fn forget(&mut self, id: i32) {
        self.waiting.remove(&id);
    }

    pub(super) fn resolve(&mut self, id: i32, outcome: Outcome) {
        if let Some(call) = self.waiting.remove(&id) {
            let _ = call.reply.send(outcome);
        }
    }

    pub(super) fn fail_session(&mut self, session: &SessionId) {
        for (_, call) in self.waiting.extract_if(|_, call| call.session.as_ref() == Some(session)) {
            let _ = call.reply.send(Err(CallError::Detached));
        }
    }

    pub(super) fn attached(&mut self, session: SessionId, parent: SessionId) {
        self.parents.insert(session, parent);
    }

    /// Sessions attached through this one end with it, and the browser may not report them.
    pub(super) fn detached(&mut self, session: SessionId) {
        self.parents.remove(&session);
        let mut ended = vec![session];
        while let Some(session) = ended.pop() {
            self.fail_session(&session);
            ended.extend(self.parents.extract_if(|_, parent| *parent == session).map(|(child, _)| child));
        }
    }

    #[cfg(test)]
    pub(super) fn len(&self) -> usize {
        self.waiting.len()
    }
}
