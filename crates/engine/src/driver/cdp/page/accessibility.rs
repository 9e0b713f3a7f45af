//! The browser's own accessibility nodes, for what a capture of the DOM cannot explain.

use std::collections::{HashMap, HashSet};

use futures::future::join_all;
use tabwire_cdp_wire::{
    client::{CallError, SessionId},
    protocol::accessibility::{AxNode, GetFullAxTree, GetPartialAxTree},
};
use tabwire_snapshot::DocumentId;

use crate::{
    driver::{
        cdp::{client::Cdp, failures::is_gone},
        traits::Driver,
    },
    types::{CaptureMode, Result, TabId},
};

/// Past this many elements, asking for whole documents is quicker than asking for each.
const MAX_SINGLE_NODES: usize = 500;

impl Cdp {
    /// The nodes of the `wanted` elements of one document.
    pub(super) async fn accessibility_in(&self, tab: TabId, document: DocumentId, wanted: &[i64]) -> Vec<AxNode> {
        let Some(route) = self.frame_route(tab, document).filter(|_| !wanted.is_empty()) else { return Vec::new() };
        let mut documents = self.documents_in(tab, &route.session);
        documents.retain(|_, other| *other == document);
        self.accessibility(tab, &route.session, &documents, wanted).await
    }

    /// The nodes of the `wanted` elements, or in the `ax` mode all of them.
    pub(crate) async fn accessibility(
        &self,
        tab: TabId,
        session: &SessionId,
        documents: &HashMap<String, DocumentId>,
        wanted: &[i64],
    ) -> Vec<AxNode> {
        let wants_all = self.shared.config.capture == CaptureMode::Ax;
        let replies: Vec<Result<_, CallError>> = if wants_all || wanted.len() > MAX_SINGLE_NODES {
            let whole = |frame| self.connection.send(Some(session), &GetFullAxTree::new().frame_id(frame));
            join_all(documents.keys().map(whole)).await.into_iter().map(|reply| Ok(reply?.nodes)).collect()
        } else {
            let single = |node: &i64| {
                self.connection
                    .send(Some(session), &GetPartialAxTree::new().backend_node_id(*node).fetch_relatives(false))
            };
            join_all(wanted.iter().map(single)).await.into_iter().map(|reply| Ok(reply?.nodes)).collect()
        };
        if let Some(error) = replies.iter().filter_map(|reply| reply.as_ref().err()).find(|error| !is_gone(error)) {
            tracing::warn!(%error, "the browser gave no accessibility nodes");
            self.state().tab(tab, |tab| tab.lacks_accessibility = true);
        }
        let wanted: HashSet<_> = wanted.iter().collect();
        let is_wanted = |node: &AxNode| wants_all || node.backend_dom_node_id.is_some_and(|id| wanted.contains(&id));
        replies.into_iter().flatten().flatten().filter(is_wanted).collect()
    }
}
