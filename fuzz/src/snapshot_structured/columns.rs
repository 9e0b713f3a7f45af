//! Writes steps into the columns of a capture, as Chromium would.

use serde_json::json;
use tabwire_cdp_wire::protocol::accessibility::AxNode;
use tabwire_cdp_wire::protocol::dom_snapshot::{CaptureSnapshotReply, DocumentSnapshot, RareStringData};
use tabwire_snapshot::capture::{self, Capture};
use tabwire_snapshot::{DocumentId, NodeKey};

use super::steps::{Element, Step, Version};
use super::vocabulary::{BOXES, WINDOW};
use crate::snapshot_bytes::{part_of, received};

const ELEMENT: i32 = 1;
const TEXT: i32 = 3;
const DOCUMENT: i32 = 9;
/// More than this, and nothing is nested or repeated any further.
const MAX_NODES: usize = 10_100;
/// Each process numbers its documents from a multiple of this.
const DOCUMENTS_PER_PROCESS: usize = 1 << 20;

#[derive(Default)]
struct Process {
    reply: CaptureSnapshotReply,
    owner: Option<NodeKey>,
    accessibility: Vec<AxNode>,
}

/// A node that takes children.
#[derive(Clone, Default)]
struct Open {
    process: usize,
    document: usize,
    row: i32,
    id: i64,
    styles: Vec<i32>,
    bounds: Option<[f64; 4]>,
}

struct Writer<'a> {
    processes: Vec<Process>,
    open: Vec<Open>,
    last_element: Option<&'a Element>,
    style_names: Vec<String>,
    nodes: usize,
    /// The next backend node id. It follows the step, so that a node has the same in both versions.
    id: i64,
    focus: Option<NodeKey>,
    prefer_accessibility: bool,
}

pub(super) fn capture(steps: &[(Step, Option<Version>)], version: Version) -> Capture {
    let mut writer = Writer {
        processes: vec![Process::default()],
        open: Vec::new(),
        last_element: None,
        style_names: capture::style_names().iter().map(|name| (*name).to_owned()).collect(),
        nodes: 0,
        id: 1,
        focus: None,
        prefer_accessibility: false,
    };
    writer.open_document(0);
    let present = |range: std::ops::Range<usize>| range.filter(|at| steps[*at].1 != Some(version));
    for at in present(0..steps.len()) {
        writer.id = (at as i64 + 1) << 32;
        match steps[at].0 {
            Step::Repeat { steps: count, times } => {
                for earlier in (0..times).flat_map(|_| present(at.saturating_sub(count)..at)) {
                    writer.take(&steps[earlier].0);
                }
            }
            ref step => writer.take(step),
        }
    }
    for at in present(0..steps.len()) {
        if let Step::Damage { column, cell, value } = steps[at].0 {
            let documents = writer.processes.iter_mut().flat_map(|process| &mut process.reply.documents);
            documents.for_each(|document| damage(document, column, cell.into(), value));
        }
    }
    let parts = writer.processes.into_iter().enumerate().map(|(index, process)| {
        let mut part = part_of(received(&process.reply), (index * DOCUMENTS_PER_PROCESS) as u64);
        (part.owner, part.accessibility) = (process.owner, process.accessibility);
        part
    });
    let mut capture = Capture::new(parts.collect());
    (capture.focus, capture.prefer_accessibility) = (writer.focus, writer.prefer_accessibility);
    capture
}

impl Open {
    fn key(&self) -> NodeKey {
        NodeKey::new(DocumentId((self.process * DOCUMENTS_PER_PROCESS + self.document) as u64), self.id)
    }
}

impl<'a> Writer<'a> {
    fn take(&mut self, step: &'a Step) {
        let parent = self.open.last().expect("the top document stays open").clone();
        match step {
            _ if self.nodes > MAX_NODES => {}
            Step::Open(element) => self.open_element(element),
            Step::Close => self.open.truncate((self.open.len() - 1).max(1)),
            Step::Text(text) => drop(self.add(parent, TEXT, "#text", text)),
            Step::Pseudo(kind, text) => {
                let node = self.add(parent, ELEMENT, &format!("::{kind}"), text);
                let kind = self.string(&node, kind);
                set(&mut self.document(&node).nodes.pseudo_type, node.row, kind);
            }
            Step::Nest(depth) => {
                let times = (*depth).min(MAX_NODES - self.nodes);
                std::iter::repeat_n(self.last_element, times).flatten().for_each(|element| self.open_element(element));
            }
            Step::Frame { has_own_process: true } => {
                self.processes.push(Process { owner: Some(parent.key()), ..Process::default() });
                self.open_document(self.processes.len() - 1);
            }
            Step::Frame { has_own_process: false } => {
                let inner = self.processes[parent.process].reply.documents.len() as i32;
                let column = self.document(&parent).nodes.content_document_index.get_or_insert_default();
                column.index.push(parent.row);
                column.value.push(inner);
                self.open_document(parent.process);
            }
            Step::Focus => self.focus = Some(parent.key()),
            Step::Report { role, name, property, value, is_preferred } => {
                let node = json!({
                    "backendDOMNodeId": parent.id, "role": {"value": role.as_str()}, "name": {"value": name},
                    "value": {"value": value}, "properties": [{"name": property, "value": {"value": value}}],
                });
                self.processes[parent.process].accessibility.push(serde_json::from_value(node).unwrap());
                self.prefer_accessibility |= is_preferred;
            }
            Step::Repeat { .. } | Step::Damage { .. } => {}
        }
    }

    fn open_document(&mut self, process: usize) {
        let document = self.processes[process].reply.documents.len();
        self.processes[process].reply.documents.push(DocumentSnapshot::default());
        let styles = vec![-1; self.style_names.len()];
        let outside = Open { process, document, row: -1, id: 0, styles, bounds: Some(WINDOW) };
        let root = self.add(outside, DOCUMENT, "#document", "");
        let (frame, url) = (self.string(&root, &format!("F{document}")), self.string(&root, "https://example.test/"));
        let snapshot = self.document(&root);
        (snapshot.frame_id, snapshot.document_url, snapshot.base_url) = (frame, url, url);
        (snapshot.content_width, snapshot.content_height) = (Some(1280.0), Some(5000.0));
        self.open.push(Open { bounds: Some(BOXES[0]), ..root });
    }

    fn open_element(&mut self, element: &'a Element) {
        let mut node = self.open.last().expect("the top document stays open").clone();
        node.bounds = element.bounds;
        for index in 0..self.style_names.len() {
            let name = self.style_names[index].as_str();
            let is_inherited = matches!(name, "visibility" | "cursor" | "pointer-events" | "white-space-collapse");
            match element.styles.iter().find(|(own, _)| *own == name) {
                Some((_, value)) => node.styles[index] = self.string(&node, value),
                None if is_inherited => {}
                None => node.styles[index] = -1,
            }
        }
        let node = self.add(node, ELEMENT, element.tag, "");
        let words = element.attributes.iter().flat_map(|(name, value)| [*name, value]);
        let attributes = words.map(|word| self.string(&node, word)).collect();
        let value = element.value.as_ref().map(|value| self.string(&node, value));
        let nodes = &mut self.document(&node).nodes;
        nodes.attributes.get_or_insert_default()[node.row as usize] = attributes;
        value.into_iter().for_each(|value| set(&mut nodes.input_value, node.row, value));
        nodes.is_clickable.get_or_insert_default().index.extend(element.is_clickable.then_some(node.row));
        nodes.input_checked.get_or_insert_default().index.extend(element.is_chosen.then_some(node.row));
        if element.is_in_shadow {
            set(&mut nodes.shadow_root_type, node.row, -1);
        }
        self.last_element = Some(element);
        self.open.push(node);
    }

    /// Adds a child of `parent`, with its styles and its box.
    fn add(&mut self, parent: Open, kind: i32, name: &str, text: &str) -> Open {
        let (id, name) = (self.id, self.string(&parent, name));
        let text = if text.is_empty() { -1 } else { self.string(&parent, text) };
        (self.id, self.nodes) = (self.id + 1, self.nodes + 1);
        let DocumentSnapshot { nodes, layout, .. } = self.document(&parent);
        let row = nodes.parent_index.get_or_insert_default().len() as i32;
        nodes.parent_index.get_or_insert_default().push(parent.row);
        nodes.node_type.get_or_insert_default().push(kind);
        nodes.node_name.get_or_insert_default().push(name);
        nodes.node_value.get_or_insert_default().push(text);
        nodes.backend_node_id.get_or_insert_default().push(id);
        nodes.attributes.get_or_insert_default().push(Vec::new());
        if let Some(bounds) = parent.bounds {
            layout.node_index.push(row);
            layout.styles.push(parent.styles.clone());
            layout.bounds.push(bounds.into());
            layout.text.push(text);
            layout.paint_orders.get_or_insert_default().push(row);
        }
        Open { row, id, ..parent }
    }

    fn string(&mut self, node: &Open, text: &str) -> i32 {
        let strings = &mut self.processes[node.process].reply.strings;
        strings.push(text.to_owned());
        strings.len() as i32 - 1
    }

    fn document(&mut self, node: &Open) -> &mut DocumentSnapshot {
        &mut self.processes[node.process].reply.documents[node.document]
    }
}

fn set(column: &mut Option<RareStringData>, row: i32, value: i32) {
    let column = column.get_or_insert_default();
    column.index.push(row);
    column.value.push(value);
}

/// Makes cycles, indexes out of range, repeated ids and columns of different lengths.
fn damage(document: &mut DocumentSnapshot, column: u8, cell: usize, value: Option<i32>) {
    fn change<T>(column: &mut Vec<T>, cell: usize, value: Option<T>) {
        match (cell.checked_rem(column.len()), value) {
            (Some(cell), Some(value)) => column[cell] = value,
            (Some(cell), None) => column.truncate(cell),
            (None, value) => column.extend(value),
        }
    }
    let DocumentSnapshot { nodes, layout, .. } = document;
    let column = match column % 16 {
        0 | 1 => nodes.parent_index.get_or_insert_default(),
        2 => nodes.node_type.get_or_insert_default(),
        3 => nodes.node_name.get_or_insert_default(),
        4 => nodes.node_value.get_or_insert_default(),
        5 => &mut nodes.content_document_index.get_or_insert_default().index,
        6 => &mut nodes.content_document_index.get_or_insert_default().value,
        7 => &mut nodes.pseudo_type.get_or_insert_default().index,
        8 => &mut nodes.input_value.get_or_insert_default().value,
        9 => &mut layout.node_index,
        10 => &mut layout.text,
        11 => &mut layout.stacking_contexts.index,
        12 => layout.paint_orders.get_or_insert_default(),
        13 => return change(nodes.attributes.get_or_insert_default(), cell, value.map(|value| vec![value; 3])),
        14 => return change(&mut layout.styles, cell, value.map(|value| vec![value; 20])),
        _ => return change(nodes.backend_node_id.get_or_insert_default(), cell, value.map(i64::from)),
    };
    change(column, cell, value);
}
