//! A modelled page as the browser captures it, and its changes as the page's script reports them.

use std::collections::HashMap;

use arbitrary::Unstructured;
use serde_json::{Value, json};
use tabwire_cdp_wire::protocol::dom_snapshot::{CaptureSnapshotReply, DocumentSnapshot};
use tabwire_snapshot::DocumentId;
use tabwire_snapshot::capture::{Capture, Changes, Part, Update, style_names};

use super::model::{STYLES, Seen};
use crate::snapshot_bytes::received;

pub(super) const DOCUMENT: DocumentId = DocumentId(1);
const WINDOW: [f64; 4] = [0.0, 0.0, 1280.0, 800.0];

/// A text has the styles of its parent.
fn styles_of(all: &[Seen], seen: &Seen) -> Vec<&'static str> {
    let node = &seen.parent.filter(|_| seen.node.tag.is_empty()).map_or(seen, |parent| &all[parent]).node;
    let own = node.style.map_or(&[][..], |style| STYLES[style]);
    let usual = [("display", node.display()), ("-webkit-text-fill-color", "rgb(0, 0, 0)")];
    let value = |name: &&str| own.iter().chain(&usual).find(|(own, _)| own == name).map_or("", |it| it.1);
    style_names().iter().map(value).collect()
}

pub(super) fn capture(all: &[Seen]) -> Capture {
    let (mut strings, mut known) = (Vec::new(), HashMap::new());
    let mut string = |text: &str| {
        *known.entry(text.to_owned()).or_insert_with(|| {
            strings.push(text.to_owned());
            strings.len() as i32 - 1
        })
    };
    let mut document = DocumentSnapshot::default();
    document.frame_id = string("");
    let (nodes, layout) = (&mut document.nodes, &mut document.layout);
    let top = Seen { id: -1, parent: None, node: Default::default(), bounds: Some(WINDOW), paint_order: 0 };
    for (row, seen) in (0..).zip(std::iter::once(&top).chain(all)) {
        let node = &seen.node;
        nodes.parent_index.get_or_insert_default().push(seen.parent.map_or(row.min(1) - 1, |parent| parent as i32 + 1));
        nodes.node_type.get_or_insert_default().push(if node.tag.is_empty() { 3 } else { 1 });
        nodes.node_name.get_or_insert_default().push(string(node.tag));
        nodes.node_value.get_or_insert_default().push(string(&node.text));
        nodes.backend_node_id.get_or_insert_default().push(seen.id);
        let attributes = node.attributes.iter().flat_map(|(name, value)| [string(name), string(value)]);
        nodes.attributes.get_or_insert_default().push(attributes.collect());
        nodes.is_clickable.get_or_insert_default().index.extend(node.listens.then_some(row));
        if node.tag == "input" {
            let values = nodes.input_value.get_or_insert_default();
            values.index.push(row);
            values.value.push(string(&node.text));
        }
        if let Some(bounds) = seen.bounds {
            layout.node_index.push(row);
            layout.bounds.push(bounds.into());
            layout.paint_orders.get_or_insert_default().push(seen.paint_order);
            layout.text.push(if node.tag.is_empty() { string(&node.text) } else { -1 });
            layout.styles.push(styles_of(all, seen).into_iter().map(&mut string).collect());
        }
    }
    (document.content_width, document.content_height) = (Some(WINDOW[2]), Some(height_of(all)));
    let mut reply = CaptureSnapshotReply::default();
    (reply.documents, reply.strings) = (vec![document], strings);
    Capture::new(vec![Part::new(received(&reply), HashMap::from([(String::new(), DOCUMENT)]))])
}

fn height_of(all: &[Seen]) -> f64 {
    all.first().and_then(|root| root.bounds).map_or(0.0, |bounds| bounds[3])
}

/// The serial of each node's id, and the last one that was given out.
pub(super) struct Serials(HashMap<i64, usize>, usize);

/// What the page's script says, and the ids of the new nodes.
pub(super) struct Report(Value, Vec<i64>);

impl Serials {
    pub(super) fn of(all: &[Seen]) -> Self {
        Self(all.iter().map(|seen| seen.id).zip(1..).collect(), all.len())
    }

    pub(super) fn changes(&mut self, before: &[Seen], now: &[Seen]) -> Report {
        let old: HashMap<_, _> = before.iter().map(|seen| (seen.id, seen)).collect();
        let fresh: Vec<_> = now.iter().map(|seen| seen.id).filter(|id| !old.contains_key(id)).collect();
        let first_fresh = self.1 + 1;
        self.0.extend(fresh.iter().copied().zip(first_fresh..));
        self.1 += fresh.len();

        let (mut styles, mut elements, mut texts, mut places) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let offset = |all: &[Seen], seen: &Seen| {
            let origin = seen.parent.and_then(|parent| all[parent].bounds).map_or(0.0, |bounds| bounds[1]);
            seen.bounds.map(|[_, top, _, height]| (top - origin, height))
        };
        let parent = |all: &[Seen], seen: &Seen| seen.parent.map(|parent| all[parent].id);
        for seen in now {
            let (node, serial) = (&seen.node, self.0[&seen.id]);
            let same = old.get(&seen.id).filter(|old| {
                (&old.node, old.bounds.is_some(), parent(before, old))
                    == (node, seen.bounds.is_some(), parent(now, seen))
                    && styles_of(before, old) == styles_of(now, seen)
            });
            if let Some(old) = same {
                places.extend((offset(before, old) != offset(now, seen)).then(|| json!([serial, seen.bounds])));
                continue;
            }
            let look = seen.bounds.map(|bounds| json!({"bounds": bounds, "styles": styles.len(), "stacks": false}));
            styles.push(styles_of(now, seen));
            if node.tag.is_empty() {
                texts.push(json!({"serial": serial, "text": node.text, "inShadow": false, "look": look}));
            } else {
                elements.push(json!({
                    "serial": serial, "tag": node.tag, "attributes": Vec::from_iter(&node.attributes), "look": look,
                    "value": (node.tag == "input").then_some(&node.text), "chosen": false, "listens": node.listens,
                    "inShadow": false, "children": Vec::from_iter(node.children.iter().map(|child| self.0[child])),
                }));
            }
        }
        let changes = json!({
            "url": "", "baseUrl": "", "title": "", "scroll": [0, 0], "contentSize": [WINDOW[2], height_of(now)], "topLayer": [],
            "styles": styles, "elements": elements, "texts": texts, "places": places, "firstFresh": first_fresh,
        });
        Report(changes, fresh)
    }
}

impl Report {
    pub(super) fn update(&self) -> Update {
        let mut changes: Changes = serde_json::from_value(self.0.clone()).unwrap();
        changes.fresh.clone_from(&self.1);
        let mut update = Update::default();
        update.documents.insert(DOCUMENT, changes);
        update
    }

    /// The update with one serial replaced by any other, which may make a cycle or name a node twice.
    pub(super) fn damaged(&self, input: &mut Unstructured<'_>) -> Update {
        let (which, serial): (u8, u16) = input.arbitrary().unwrap_or_default();
        let place = [
            "/elements/0/children/0",
            "/elements/0/serial",
            "/elements/1/children/1",
            "/texts/0/serial",
            "/places/0/0",
        ];
        let mut changes = self.0.clone();
        changes
            .pointer_mut(place[usize::from(which) % place.len()])
            .into_iter()
            .for_each(|it| *it = (serial % 2048).into());
        Self(changes, self.1.clone()).update()
    }
}
