//! Asks each document of a tab what has changed since it was captured.

use std::collections::{BTreeMap, BTreeSet};

use base64::{Engine, engine::general_purpose::STANDARD};
use futures::future::{join_all, try_join_all};
use serde::{Deserialize, Serialize};
use tabwire_cdp_wire::protocol::runtime;
use tabwire_snapshot::{
    Document, DocumentId, Tree,
    capture::{self, Capture, Changes, Doubt, Update},
};

use super::capture::FRAME_TIMEOUT;
use crate::{
    driver::{
        capabilities::Network,
        cdp::client::Cdp,
        script::{Argument, DocumentInfo, Handle, MirrorPlan, NAMESPACE, Stamp, UpdatePlan},
        traits::Driver,
    },
    types::{Result, TabId},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    since: Stamp,
    stamp: Stamp,
    digest: u32,
    has_counters: bool,
    style_names: &'static [&'static str],
    /// In base64, for the first update after a whole capture.
    boxes: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Answer {
    Update {
        changes: String,
        fresh: Vec<Handle>,
        with_internals: Vec<Handle>,
        info: Box<DocumentInfo>,
    },
    Doubt {
        reason: String,
        /// The addresses of the style sheets that the script may not read.
        sheets: Vec<String>,
    },
}

impl Cdp {
    /// The listeners that an extension adds, and its edits of style rules, pass by the wrappers in the page's world.
    fn has_extension_script(&self, tab: TabId) -> bool {
        let routes = self.shared.routes.lock();
        routes.tabs.get(&tab).is_some_and(|route| route.frames.values().any(|frame| frame.extension_world.is_some()))
    }

    pub(super) fn begin_mirror(&self, tab: TabId, document: DocumentId, plan: MirrorPlan) {
        if self.has_extension_script(tab) {
            return;
        }
        let is_top = self.state().tab(tab, |tab| tab.main.document) == Some(document);
        let min_elements = if is_top { plan.min_elements } else { 0 };
        self.tell(tab, document, "beginMirror", [serde_json::json!(plan.stamp), min_elements.into()]);
    }

    pub(super) fn finish_mirror(&self, tab: TabId, document: DocumentId, plan: MirrorPlan) {
        self.tell(tab, document, "finishMirror", [serde_json::json!(plan.stamp)]);
    }

    /// Calls a function of the page-side script without waiting. A document that misses a call about its
    /// mirror says so at the next update.
    pub(crate) fn tell<const N: usize>(
        &self,
        tab: TabId,
        document: DocumentId,
        function: &str,
        arguments: [serde_json::Value; N],
    ) {
        let Some((session, world)) = self.frame_route(tab, document).and_then(|it| Some((it.session, it.isolated?)))
        else {
            return;
        };
        let call = runtime::CallFunctionOn::new(format!("(...given) => void {NAMESPACE}?.{function}(...given)"))
            .unique_context_id(&world.unique)
            .arguments(arguments.map(|value| runtime::CallArgument::new().value(value)).to_vec());
        drop(self.connection.send(Some(&session), &call));
    }

    pub(crate) async fn update_tab(&self, tab: TabId, tree: &Tree, plan: UpdatePlan) -> Result<Result<Update, Doubt>> {
        let known: BTreeSet<_> = tree.documents().iter().map(|document| document.id).collect();
        let has_same_frames = || {
            self.state().tab(tab, |tab| tab.all_frames().map(|frame| frame.document).collect::<BTreeSet<_>>() == known)
        };
        let doubt = || match has_same_frames() {
            Some(true) => self.has_extension_script(tab).then(|| Doubt::from("an extension runs a script in the page")),
            _ => Some("the page has other frames".into()),
        };
        if let Some(doubt) = doubt() {
            return Ok(Err(doubt));
        }
        let answers = tree.documents().iter().enumerate().map(async |(at, document)| {
            let answer = self.changes_in(tab, tree, document, plan);
            // A frame's process may be stuck. A whole capture knows how to go on without it.
            let silent = |_| Ok(Err("a frame does not answer".into()));
            if at == 0 {
                answer.await
            } else {
                tokio::time::timeout(FRAME_TIMEOUT, answer).await.unwrap_or_else(silent)
            }
        });
        let (mut update, mut infos) = (Update::default(), BTreeMap::new());
        for (document, answer) in tree.documents().iter().zip(try_join_all(answers).await?) {
            let (changes, info) = match answer {
                Ok(answer) => answer,
                Err(doubt) => return Ok(Err(doubt)),
            };
            update.documents.insert(document.id, changes);
            infos.insert(document.id, info);
        }
        update.facts = self.with_facts(tab, Capture::new(Vec::new()), infos).0;
        Ok(doubt().map_or(Ok(update), Err))
    }

    /// Gives a document the text of a style sheet from another origin, as the browser received it.
    async fn provide_sheet(&self, tab: TabId, document: DocumentId, url: &str) {
        let Some(exchange) = self.logged_requests().0.into_iter().rfind(|it| it.entry.request.url == url) else {
            return;
        };
        if let Some((text, true)) =
            self.response_body(&exchange).await.filter(|_| exchange.entry.response.status == 200)
        {
            self.tell(tab, document, "provideSheet", [url.into(), text.into()]);
        }
    }

    async fn changes_in(
        &self,
        tab: TabId,
        tree: &Tree,
        document: &Document,
        UpdatePlan { since, next: stamp, follows_input }: UpdatePlan,
    ) -> Result<Result<(Changes, DocumentInfo), Doubt>> {
        let (numbering, style_names) = (document.numbering(), capture::style_names());
        let boxes = since.is_whole.then(|| STANDARD.encode(tree.element_boxes(document)));
        let request = Request {
            boxes,
            since,
            stamp,
            digest: numbering.digest,
            has_counters: numbering.has_counters,
            style_names,
        };
        let function = if follows_input { "updateMirrorOnceSettled" } else { "updateMirror" };
        let answer = self.call_helper(tab, document.id, function, vec![Argument::value(request)]).await?;
        let unreadable =
            |error: serde_json::Error| Doubt(format!("the page's answer is unreadable: {:?}", error.classify()));
        Ok(match answer.map(serde_json::from_value) {
            None => Err("a document has gone".into()),
            Some(Err(error)) => Err(unreadable(error)),
            Some(Ok(Answer::Doubt { reason, sheets })) => {
                join_all(sheets.iter().map(|url| self.provide_sheet(tab, document.id, url))).await;
                Err(Doubt(reason))
            }
            Some(Ok(Answer::Update { changes, fresh, with_internals, info })) => {
                let ids =
                    |nodes: Vec<Handle>| nodes.into_iter().map(|node| node.key(document.id).node).collect::<Vec<_>>();
                let accessibility = self.accessibility_in(tab, document.id, &ids(with_internals)).await;
                serde_json::from_str(&changes).map_err(unreadable).map(|mut changes: Changes| {
                    (changes.fresh, changes.accessibility) = (ids(fresh), accessibility);
                    (changes, *info)
                })
            }
        })
    }
}
