//! Captures every process of a tab at once, and fills the gaps that a capture of the DOM leaves.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use futures::future::{join_all, try_join_all};
use tabwire_cdp_wire::{
    client::SessionId,
    protocol::{dom, page::GetLayoutMetrics, runtime},
};
use tabwire_snapshot::{
    DocumentId, NodeKey,
    capture::{self, Capture, Dom, DomCommand, Part},
};

use crate::{
    driver::{
        cdp::{client::Cdp, failures::unless_gone, state::Window},
        page_size::PageSize,
        script::{DocumentInfo, MirrorPlan},
        state::Frame,
        traits::Driver,
    },
    types::{CaptureMode, Code, Error, Result, TabId, tab_gone},
};

/// How long an out-of-process frame has to answer a ping before the capture goes on without it.
pub(super) const FRAME_TIMEOUT: Duration = Duration::from_millis(1500);
const ATTEMPTS: usize = 5;

/// The part of a tab's frame tree that one protocol session serves: the main frame or an out-of-process frame, with its
/// same-process descendants.
struct FrameGroup {
    session: SessionId,
    root_frame: String,
    /// The session and document that hold its `iframe` element.
    parent: Option<(SessionId, DocumentId)>,
}

/// The capture of one `FrameGroup`, and the `DocumentInfo` of each of its documents.
type Captured = (Part, HashMap<DocumentId, DocumentInfo>);

impl Cdp {
    /// The browser is asked for the window unless that is `known`.
    pub(crate) async fn capture_tab(
        &self,
        tab: TabId,
        mirror: Option<MirrorPlan>,
        known: Option<Window>,
    ) -> Result<(Capture, Option<String>)> {
        for _ in 0..ATTEMPTS {
            let (shares, size) = (self.shares(tab)?, PageSize::default());
            let captured = try_join_all(shares.iter().map(|share| self.capture_share(tab, share, &size, mirror)));
            // The window is asked first. Its answer would otherwise wait for the mirror, and so would the tree.
            let window = async { if let Some(window) = known { Ok(window) } else { self.window(tab).await } };
            let (window, captured) = futures::try_join!(window, captured)?;
            if let Some(route) = self.shared.routes.lock().tabs.get_mut(&tab) {
                route.window = Some(window);
            }
            let mut captured = captured.into_iter();
            if let Some(top) = captured.next().flatten() {
                let (mut capture, fingerprint) = self.assemble(tab, std::iter::once(top).chain(captured.flatten()));
                (capture.viewport, capture.pixel_ratio) = (window.size, window.pixel_ratio);
                return Ok((capture, fingerprint));
            }
        }
        Err(Error::new(Code::FrameUnavailable, "the page kept navigating while it was captured"))
    }

    pub(crate) async fn window(&self, tab: TabId) -> Result<Window> {
        let metrics = self.connection.send(Some(&self.session(tab)?), &GetLayoutMetrics::new()).await;
        let usual = self.shared.config.viewport;
        let (width, height) = self.state().tab(tab, |tab| tab.emulation.size(usual)).unwrap_or(usual);
        let mut window = Window { size: (width.into(), height.into()), pixel_ratio: 1.0 };
        if let Some(metrics) = unless_gone::<GetLayoutMetrics>(metrics)? {
            let view = metrics.css_visual_viewport;
            let ratio = metrics.visual_viewport.client_width / view.client_width;
            window.pixel_ratio = if ratio.is_normal() { ratio } else { 1.0 };
            if self.is_user_tab(tab) {
                window.size = (view.client_width, view.client_height);
            }
        }
        Ok(window)
    }

    pub(crate) fn is_user_tab(&self, tab: TabId) -> bool {
        self.state().tab(tab, |tab| tab.is_user_tab) == Some(true)
    }

    fn assemble(&self, tab: TabId, captured: impl Iterator<Item = Captured>) -> (Capture, Option<String>) {
        let (parts, info): (Vec<_>, Vec<_>) = captured.unzip();
        self.with_facts(tab, Capture::new(parts), info.into_iter().flatten().collect())
    }

    /// Adds what the documents have said to a capture, and returns it with the top document's fingerprint.
    pub(super) fn with_facts(
        &self,
        tab: TabId,
        mut capture: Capture,
        mut info: BTreeMap<DocumentId, DocumentInfo>,
    ) -> (Capture, Option<String>) {
        capture.prefer_accessibility = self.shared.config.capture == CaptureMode::Ax;
        info.iter_mut().for_each(|(document, info)| info.add_to(&mut capture, *document));
        // A frame has a focused element only while the focus is inside that frame, so the deepest such frame has the
        // focus.
        let (top, deepest) = self
            .state()
            .tab(tab, |tab| {
                let parent_of = |frame: &Frame| tab.frames.get(frame.parent.as_ref()?);
                let focused = tab.all_frames().filter_map(|frame| {
                    let depth = std::iter::successors(Some(frame), |at| parent_of(at)).take(64).count();
                    let focus = info.get(&frame.document)?.focus?.key(frame.document);
                    Some((depth + usize::from(frame.parent.is_some()), focus))
                });
                (Some(tab.main.document), focused.max_by_key(|(depth, _)| *depth))
            })
            .unwrap_or_default();
        capture.focus = deepest.map(|(_, focus)| focus);
        (capture, top.and_then(|top| info.remove(&top)?.fingerprint))
    }

    /// Lists the parts of the tab that need a capture each, starting with the main frame's.
    fn shares(&self, tab: TabId) -> Result<Vec<FrameGroup>> {
        let routes = self.shared.routes.lock();
        let route = routes.tabs.get(&tab).ok_or_else(|| tab_gone(tab))?;
        let shares = self.state().tab(tab, |state| {
            let own = FrameGroup { session: route.session.clone(), root_frame: state.main.id.clone(), parent: None };
            let others = routes.sessions.iter().filter(|(_, other)| other.tab == tab && !other.stalled);
            let others = others.filter_map(|(session, other)| {
                let parent = state.frames.get(&other.root_frame)?.parent.as_ref()?;
                let document = state.all_frames().find(|frame| frame.id == *parent)?.document;
                let parent = Some((route.frames.get(parent)?.session.clone(), document));
                Some(FrameGroup { session: session.clone(), root_frame: other.root_frame.clone(), parent })
            });
            std::iter::once(own).chain(others).collect()
        });
        shares.ok_or_else(|| tab_gone(tab))
    }

    pub(super) fn documents_in(&self, tab: TabId, session: &SessionId) -> HashMap<String, DocumentId> {
        let routes = self.shared.routes.lock();
        let served = |frame: &str| {
            routes
                .tabs
                .get(&tab)
                .and_then(|route| route.frames.get(frame))
                .is_some_and(|route| route.session == *session)
        };
        let documents = self.state().tab(tab, |tab| {
            tab.all_frames().filter(|frame| served(&frame.id)).map(|frame| (frame.id.clone(), frame.document)).collect()
        });
        documents.unwrap_or_default()
    }

    async fn capture_share(
        &self,
        tab: TabId,
        share: &FrameGroup,
        size: &PageSize,
        mirror: Option<MirrorPlan>,
    ) -> Result<Option<Captured>> {
        let Some((parent_session, parent_document)) = &share.parent else {
            return self.capture_process(tab, share, size, mirror).await;
        };
        let owner = async {
            let owner = self.connection.send(Some(parent_session), &dom::GetFrameOwner::new(&share.root_frame));
            let (owner, captured) = futures::join!(owner, self.capture_process(tab, share, size, mirror));
            Ok(owner.ok().zip(captured?).map(|(owner, (mut part, info))| {
                part.owner = Some(NodeKey::new(*parent_document, owner.backend_node_id));
                (part, info)
            }))
        };
        tokio::select! {
            biased;
            () = self.stalls(&share.session) => Ok(None),
            () = self.stalls(parent_session), if self.session(tab).is_ok_and(|top| top != *parent_session) => Ok(None),
            captured = owner => captured,
        }
    }

    /// Resolves only if the session's renderer does not answer a ping in time. Later captures skip the session until it
    /// has answered.
    async fn stalls(&self, session: &SessionId) {
        let mut ping = self.connection.send(Some(session), &runtime::Evaluate::new("0"));
        if tokio::time::timeout(FRAME_TIMEOUT, &mut ping).await.is_ok() {
            return std::future::pending().await;
        }
        let (shared, session) = (Arc::clone(&self.shared), session.clone());
        let set_stalled = move |stalled| {
            if let Some(route) = shared.routes.lock().sessions.get_mut(&session) {
                route.stalled = stalled;
            }
        };
        set_stalled(true);
        tokio::spawn(async move {
            let _ = ping.await;
            set_stalled(false);
        });
    }

    async fn capture_process(
        &self,
        tab: TabId,
        share: &FrameGroup,
        size: &PageSize,
        mirror: Option<MirrorPlan>,
    ) -> Result<Option<Captured>> {
        let before = self.documents_in(tab, &share.session);
        // The fingerprint is requested before the DOM. If the page changes between the two, the capture is later judged
        // outdated, which is safe. The other order could make an outdated capture look current.
        let info = try_join_all(before.values().map(async |document| {
            let info = self.call_helper(tab, *document, "documentInfo", Vec::new()).await?;
            let unreadable = |error| Error::new(Code::Internal, format!("the page-side documentInfo gave {error}"));
            let info = info.map(serde_json::from_value::<DocumentInfo>).transpose().map_err(unreadable)?;
            Ok::<_, Error>(info.map(|info| (*document, info)))
        }));
        let (info, dom) = futures::join!(info, self.capture_mirrored(tab, &share.session, &before, mirror));
        let (info, Some(mut dom)) = (info?, dom?) else { return Ok(None) };
        size.admit(&dom)?;
        let mut info: HashMap<_, _> = info.into_iter().flatten().collect();
        let may_have_internals = |frame: &str, tag: &str| {
            let tags = before.get(frame).and_then(|document| info.get(document)?.internals.as_ref());
            tags.is_none_or(|tags| tags.iter().any(|known| known.eq_ignore_ascii_case(tag)))
        };

        let mut gaps = capture::gaps_among(&dom, &may_have_internals);
        if !gaps.skipped_content.is_empty() {
            let lay_out = before.values().map(|document| self.call_helper(tab, *document, "layOutSkipped", Vec::new()));
            let (_, again) =
                futures::join!(join_all(lay_out), self.capture_mirrored(tab, &share.session, &before, mirror));
            dom = again?.unwrap_or(dom);
            gaps = capture::gaps_among(&dom, &may_have_internals);
        }
        let accessibility = self.accessibility(tab, &share.session, &before, &gaps.custom_elements).await;

        // If a frame navigated during the capture, we cannot tell which of its two documents was captured, so it is
        // left out.
        let mut documents = self.documents_in(tab, &share.session);
        documents.retain(|frame, document| before.get(frame).is_none_or(|earlier| earlier == document));
        if !documents.contains_key(&share.root_frame) {
            return Ok(None);
        }
        for (frame, document) in &documents {
            info.entry(*document).or_insert_with(|| DocumentInfo::unknown(dom.text_inputs(frame).into_iter()));
        }
        let mut part = Part::new(dom, documents);
        part.accessibility = accessibility;
        Ok(Some((part, info)))
    }

    /// The commands go out together, so that the page seldom gets to run between the capture and its mirror.
    async fn capture_mirrored(
        &self,
        tab: TabId,
        session: &SessionId,
        documents: &HashMap<String, DocumentId>,
        mirror: Option<MirrorPlan>,
    ) -> Result<Option<Dom>> {
        let mirrored = || mirror.into_iter().flat_map(|plan| documents.values().map(move |document| (*document, plan)));
        mirrored().for_each(|(document, plan)| self.begin_mirror(tab, document, plan));
        let dom = self.connection.send(Some(session), &capture::dom_command());
        mirrored().for_each(|(document, plan)| self.finish_mirror(tab, document, plan));
        unless_gone::<DomCommand>(dom.await)
    }
}
