//! One document of a reply, turned from columns into rows. Every index is checked here.

use tabwire_cdp_wire::protocol::dom_snapshot::{RareBooleanData, RareStringData};

use super::dom::DomDocument;

pub(super) const ELEMENT: i32 = 1;
pub(super) const TEXT: i32 = 3;
pub(super) const CDATA: i32 = 4;

/// What the sparse columns say about one node.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub first_child: Option<u32>,
    pub next_sibling: Option<u32>,
    /// Its first entry in the layout columns, and how many follow in a row. Generated content has several.
    pub layout: Option<(u32, u32)>,
    pub value: Option<i32>,
    pub pseudo: Option<i32>,
    pub content_document: Option<i32>,
    pub chosen: bool,
    pub clickable: bool,
    pub in_shadow: bool,
    pub stacking_context: bool,
}

pub(super) struct Table<'a> {
    pub document: &'a DomDocument,
    rows: Vec<Row>,
}

fn cell<T: Copy>(column: &[T], index: usize) -> Option<T> {
    column.get(index).copied()
}

impl<'a> Table<'a> {
    pub(super) fn new(document: &'a DomDocument) -> Self {
        let nodes = &document.nodes;
        let parents = &nodes.parent_index;
        let mut table = Self { document, rows: vec![Row::default(); parents.len()] };
        for (index, parent) in parents.iter().enumerate().rev() {
            // In a capture, parents come before their children. Enforcing that rules out cycles.
            let Some(parent) = usize::try_from(*parent).ok().filter(|parent| *parent < index) else { continue };
            table.rows[index].next_sibling = table.rows[parent].first_child.replace(index as u32);
        }
        for (entry, node) in (0..).zip(&document.layout.node_index) {
            table.change(*node, |row| match &mut row.layout {
                Some((first, count)) => *count += u32::from(*first + *count == entry),
                None => row.layout = Some((entry, 1)),
            });
        }
        for entry in &document.layout.stacking_contexts.index {
            let node = usize::try_from(*entry).ok().and_then(|entry| document.layout.node_index.get(entry));
            table.change(node.copied().unwrap_or(-1), |row| row.stacking_context = true);
        }
        table.strings(&nodes.input_value, |row, value| row.value = Some(value));
        table.strings(&nodes.text_value, |row, value| row.value = Some(value));
        table.strings(&nodes.pseudo_type, |row, value| row.pseudo = Some(value));
        table.strings(&nodes.shadow_root_type, |row, _| row.in_shadow = true);
        table.flags(&nodes.input_checked, |row| row.chosen = true);
        table.flags(&nodes.option_selected, |row| row.chosen = true);
        table.flags(&nodes.is_clickable, |row| row.clickable = true);
        for (node, inner) in nodes.content_document_index.index.iter().zip(&nodes.content_document_index.value) {
            table.change(*node, |row| row.content_document = Some(*inner));
        }
        table
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn row(&self, index: usize) -> Row {
        self.rows.get(index).copied().unwrap_or_default()
    }

    pub(super) fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let next = |child: &u32| self.row(*child as usize).next_sibling;
        std::iter::successors(self.row(index).first_child, next).map(|child| child as usize)
    }

    pub(super) fn node_type(&self, index: usize) -> i32 {
        cell(&self.document.nodes.node_type, index).unwrap_or_default()
    }

    pub(super) fn name(&self, index: usize) -> i32 {
        cell(&self.document.nodes.node_name, index).unwrap_or(-1)
    }

    pub(super) fn node_value(&self, index: usize) -> i32 {
        cell(&self.document.nodes.node_value, index).unwrap_or(-1)
    }

    pub(super) fn backend_id(&self, index: usize) -> i64 {
        cell(&self.document.nodes.backend_node_id, index).unwrap_or_default()
    }

    pub(super) fn attributes(&self, index: usize) -> &'a [[i32; 2]] {
        self.document.nodes.attributes.get(index).as_chunks().0
    }

    pub(super) fn styles(&self, entry: u32) -> &'a [i32] {
        self.document.layout.styles.get(entry as usize)
    }

    pub(super) fn layout_text(&self, entry: u32) -> i32 {
        self.document.layout.text.get(entry as usize).copied().unwrap_or(-1)
    }

    pub(super) fn paint_order(&self, entry: u32) -> u32 {
        cell(&self.document.layout.paint_orders, entry as usize).map_or(0, |order| order.max(0) as u32)
    }

    fn change(&mut self, node: i32, change: impl FnOnce(&mut Row)) {
        if let Some(row) = usize::try_from(node).ok().and_then(|node| self.rows.get_mut(node)) {
            change(row);
        }
    }

    fn strings(&mut self, column: &RareStringData, set: impl Fn(&mut Row, i32)) {
        for (node, value) in column.index.iter().zip(&column.value) {
            self.change(*node, |row| set(row, *value));
        }
    }

    fn flags(&mut self, column: &RareBooleanData, set: impl Fn(&mut Row)) {
        for node in &column.index {
            self.change(*node, &set);
        }
    }
}
