//! Captures the labelled pages, and finds the elements that the labels accept.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use tabwire_cdp_wire::protocol::{dom, runtime};
use tabwire_snapshot::capture::Dom;
use tabwire_snapshot::capture::{self, Capture, Part};
use tabwire_snapshot::{DocumentId, NodeId, NodeKey, Tree};
use tabwire_targeting::Candidate;
use tabwire_testkit::Site;

use super::Label;
use crate::eval::names::tab::Tab;

const DOCUMENT: DocumentId = DocumentId(1);
/// Libraries draw after the load event, and what fades in is not visible until its animation ends.
const COME_TO_REST: &str = "(async () => {
    await document.fonts.ready;
    let quiet = 0;
    new MutationObserver(() => (quiet = 0)).observe(document, { subtree: true, childList: true, attributes: true });
    for (let frames = 0; frames < 120 && quiet++ < 12; frames++) await new Promise(requestAnimationFrame);
    for (const it of document.getAnimations()) try { it.finish() } catch { it.pause() }
})()";

pub(crate) struct Page {
    pub tree: Arc<Tree>,
    /// The browser's id for the element at each XPath.
    nodes: HashMap<String, i64>,
}

#[derive(Serialize, Deserialize)]
struct Recording {
    frame: String,
    reply: Dom,
    nodes: HashMap<String, i64>,
}

impl Page {
    /// Whether acting on `pick` acts on an accepted element: itself, a part of it, its label or the control around it.
    pub(crate) fn accepts(&self, paths: &[String], pick: NodeId) -> bool {
        let tree = &self.tree;
        let is_control = |id: &NodeId| {
            matches!(tree.node(*id).tag(), "a" | "button" | "input" | "select" | "textarea" | "summary" | "label")
        };
        let control = |id: NodeId| std::iter::once(id).chain(tree.ancestors(id)).find(is_control);
        let mut accepted = paths.iter().filter_map(|path| tree.find(NodeKey::new(DOCUMENT, *self.nodes.get(path)?)));
        accepted.any(|node| {
            let is_part =
                tree.contains(node, pick) && control(pick).is_none_or(|it| it == node || !tree.contains(node, it));
            is_part
                || tree.control_of(node) == Some(pick)
                || tree.control_of(pick) == Some(node)
                || control(node) == Some(pick)
        })
    }

    /// The indexes of the candidates that it accepts.
    pub(crate) fn accepted_among(&self, paths: &[String], candidates: &[Candidate]) -> Vec<usize> {
        (0..candidates.len()).filter(|at| self.accepts(paths, candidates[*at].id)).collect()
    }
}

/// Every page that has a label, by name. A browser starts only if the cache lacks something.
pub(super) fn capture<'a>(
    folder: &Path,
    labels: impl Iterator<Item = &'a (impl Label + 'a)>,
    cache: Option<&Path>,
) -> anyhow::Result<BTreeMap<String, Page>> {
    let mut wanted: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for label in labels {
        wanted.entry(label.page()).or_default().extend(label.elements().iter().map(String::as_str));
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let site = Site::serve_dir(folder);
    let (mut tab, mut pages) = (None, BTreeMap::new());
    for (name, paths) in wanted {
        let html = std::fs::read(folder.join(name)).with_context(|| format!("{} has no {name}", folder.display()))?;
        let mut digest = DefaultHasher::new();
        (name, &html).hash(&mut digest);
        // The server would call every page UTF-8, and overrule one that names its own encoding.
        if str::from_utf8(&html).is_err() {
            site.file(&format!("/{name}"), "text/html", html);
        }
        let file = cache.map(|folder| folder.join(format!("{:x}.json", digest.finish())));
        let stored =
            file.as_ref().and_then(|file| serde_json::from_slice::<Recording>(&std::fs::read(file).ok()?).ok());
        let Recording { frame, reply, nodes } = match stored {
            Some(stored) if paths.iter().all(|path| stored.nodes.contains_key(*path)) => stored,
            _ => {
                let open = tab.take().map_or_else(|| runtime.block_on(Tab::launch()), Ok)?;
                let url = site.url(&format!("/{name}"));
                let recording = runtime.block_on(record(tab.insert(open), &url, &paths)).context(name.to_owned())?;
                if let Some((file, folder)) = file.zip(cache) {
                    std::fs::create_dir_all(folder)?;
                    std::fs::write(file, serde_json::to_vec(&recording)?)?;
                }
                recording
            }
        };
        let tree = Tree::build(Capture::new(vec![Part::new(reply, HashMap::from([(frame, DOCUMENT)]))]));
        pages.insert(name.to_owned(), Page { tree: Arc::new(tree), nodes });
    }
    if let Some(tab) = tab {
        runtime.block_on(tab.close());
    }
    Ok(pages)
}

async fn record(tab: &mut Tab, url: &str, paths: &BTreeSet<&str>) -> anyhow::Result<Recording> {
    let frame = tab.open(url).await?;
    tab.send(&runtime::Evaluate::new(COME_TO_REST).await_promise(true)).await?;
    let mut nodes = HashMap::new();
    for path in paths {
        let find = format!("document.evaluate({}, document).iterateNext()", serde_json::to_string(path)?);
        let found = tab.send(&runtime::Evaluate::new(find)).await?.result.object_id;
        let describe = dom::DescribeNode::new().object_id(found.with_context(|| format!("nothing is at {path}"))?);
        nodes.insert(path.to_string(), tab.send(&describe).await?.node.backend_node_id);
    }
    Ok(Recording { frame, reply: tab.send(&capture::dom_command()).await?, nodes })
}
