//! Captures a tab frame by frame, with the page-side collector.

use std::collections::{HashMap, VecDeque};

use serde::Deserialize;
use tabwire_cdp_wire::protocol::accessibility::AxNode;
use tabwire_snapshot::{
    NodeKey,
    capture::{self, Capture, Dom, Part},
};

use super::{
    Shared,
    routes::{FrameRoute, Site},
};
use crate::{
    driver::{
        page_size::PageSize,
        script::{Argument, DocumentInfo, Handle},
        state::Frame,
    },
    types::{Code, Error, Result, TabId},
};

const ATTEMPTS: usize = 5;
/// Limits the frames in a capture, because each takes several commands. Further frames are shown as not loaded.
const MAX_FRAMES: usize = 64;

#[derive(Deserialize)]
struct Collected {
    dom: Dom,
    accessibility: Vec<AxNode>,
    /// The frame elements that are drawn.
    frames: Vec<Handle>,
    info: DocumentInfo,
}

impl Shared {
    pub(super) async fn capture(&self, tab: TabId) -> Result<(Capture, Option<String>)> {
        for _ in 0..ATTEMPTS {
            let top = self.top_for_action(tab)?;
            if let Some(collected) = self.collect(&top).await? {
                return self.capture_from(top, collected).await;
            }
        }
        Err(Error::new(Code::FrameUnavailable, "the page kept navigating while it was captured"))
    }

    async fn collect(&self, site: &Site) -> Result<Option<Collected>> {
        self.ask(site, "collect", vec![Argument::value(capture::style_names())]).await
    }

    async fn capture_from(&self, top: Site, collected: Collected) -> Result<(Capture, Option<String>)> {
        let (tab, fingerprint) = (top.tab, collected.info.fingerprint.clone());
        let (mut parts, mut infos, mut focus) = (Vec::new(), Vec::new(), None);
        let (mut owners, size) = (Vec::new(), PageSize::default());
        let mut waiting = VecDeque::from([(top, None, collected)]);
        while let Some((site, owner, Collected { dom, accessibility, frames, info })) = waiting.pop_front() {
            size.admit(&dom)?;
            let key = |handle: Handle| handle.key(site.document);
            let mut part = Part::new(dom, HashMap::from([(String::new(), site.document)]));
            (part.owner, part.accessibility) = (owner, accessibility);
            parts.push(part);

            // Every frame has an active element, so a frame's counts only if its own `iframe` element has the focus.
            if owner == focus && info.focus.is_some() {
                focus = info.focus.map(key);
            }
            infos.push((site.document, info));
            for owner in frames.into_iter().map(key).take(MAX_FRAMES - owners.len()) {
                owners.push(owner);
                if let Some(inner) = self.enter(&site, owner).await?
                    && let Some(collected) = self.collect(&inner).await?
                {
                    waiting.push_back((inner, Some(owner), collected));
                }
            }
        }
        self.keep_frames(tab, &owners);
        let mut capture = Capture::new(parts);
        capture.viewport = (self.config.viewport.0.into(), self.config.viewport.1.into());
        capture.focus = focus;
        infos.iter_mut().for_each(|(document, info)| info.add_to(&mut capture, *document));
        Ok((capture, fingerprint))
    }

    /// Returns the document that the frame element `owner` currently shows, and adds it to the browser state if it is
    /// new.
    pub(super) async fn enter(&self, outer: &Site, owner: NodeKey) -> Result<Option<Site>> {
        let known = self.route(outer.tab, |route| route.frames.get(&owner).map(|frame| frame.site(outer))).flatten();
        let mut site = match known {
            Some(site) => site,
            None => {
                let Some(element) = self.reference(outer, owner).await? else { return Ok(None) };
                let mut site = Site { token: String::new(), ..outer.clone() };
                site.place.frames.push(element);
                site
            }
        };
        let Some(status) = self.read_status(&site).await? else { return Ok(None) };
        if status.token != site.token {
            (site.token, site.document) = (status.token, self.state.ids.document());
        }
        let frame = FrameRoute { path: site.place.frames.clone(), token: site.token.clone(), document: site.document };
        self.route(site.tab, |route| route.frames.insert(owner, frame));
        self.state.tab(site.tab, |tab| {
            let (id, parent) = (format!("frame {}", site.token), tab.frame_of(outer.document)?.id.clone());
            let frame = Frame { url: status.url, ..Frame::new(id.clone(), Some(parent), site.document) };
            tab.frames.insert(id, frame)
        });
        Ok(Some(site))
    }

    /// Removes the frames that have gone. A frame that is only hidden keeps its document id, so its refs stay valid.
    fn keep_frames(&self, tab: TabId, owners: &[NodeKey]) {
        self.route(tab, |route| {
            if route.frames.len() > 2 * MAX_FRAMES {
                route.frames.retain(|owner, _| owners.contains(owner));
            }
            let is_routed = |frame: &Frame| route.frames.values().any(|route| route.document == frame.document);
            self.state.tab(tab, |tab| tab.frames.retain(|_, frame| is_routed(frame)));
        });
    }
}
