//! The command that captures a page, and the parts of its reply that a tree needs.

use std::fmt;

use serde::{Deserialize, Serialize};
use tabwire_cdp_wire::protocol::Command;
use tabwire_cdp_wire::protocol::dom_snapshot::{CaptureSnapshot, RareBooleanData, RareIntegerData, RareStringData};

use super::lists::Lists;
use super::styles;

/// `DOMSnapshot.captureSnapshot`, with the styles that a tree needs.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct DomCommand(CaptureSnapshot);

impl Command for DomCommand {
    const METHOD: &'static str = CaptureSnapshot::METHOD;
    type Reply = Dom;
}

/// The command whose reply a [`Part`](super::Part) holds.
pub fn dom_command() -> DomCommand {
    DomCommand(CaptureSnapshot::new(styles::NAMES.map(str::to_owned).into()).include_paint_order(true))
}

/// The reply to [`dom_command`]. It is read and written in the protocol's format, and takes a third of the memory that
/// the protocol's own type would.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Dom {
    pub(super) documents: Vec<DomDocument>,
    pub(super) strings: Vec<String>,
}

/// Omits the page's content, because it has the values of password fields.
impl fmt::Debug for Dom {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Dom").field("documents", &self.documents.len()).finish_non_exhaustive()
    }
}

impl Dom {
    /// The id of each document's frame.
    pub fn frames(&self) -> impl Iterator<Item = &str> {
        self.documents.iter().map(|document| self.text(document.frame_id))
    }

    /// For each document, the index of each node's parent.
    pub fn parents(&self) -> impl Iterator<Item = &[i32]> {
        self.documents.iter().map(|document| &*document.nodes.parent_index)
    }

    /// The backend node ids of the `input` elements in one frame's document, except buttons, checkboxes and radio buttons.
    pub fn text_inputs(&self, frame: &str) -> Vec<i64> {
        let Some(DomDocument { nodes, .. }) = self.documents.iter().find(|it| self.text(it.frame_id) == frame) else {
            return Vec::new();
        };
        let takes_no_text = |index: usize| {
            let kind = nodes.attributes.get(index).as_chunks().0.iter().find(|[name, _]| self.text(*name) == "type");
            kind.is_some_and(|[_, kind]| {
                ["button", "submit", "reset", "checkbox", "radio", "image"].contains(&self.text(*kind))
            })
        };
        let all = nodes.node_name.iter().zip(&nodes.backend_node_id).enumerate();
        let inputs =
            all.filter(|(index, (name, _))| self.text(**name).eq_ignore_ascii_case("input") && !takes_no_text(*index));
        inputs.map(|(_, (_, node))| *node).collect()
    }

    pub(super) fn text(&self, index: i32) -> &str {
        usize::try_from(index).ok().and_then(|index| self.strings.get(index)).map_or("", String::as_str)
    }
}

/// Here and below, an `i32` that stands for text is an index into the strings.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct DomDocument {
    #[serde(rename = "documentURL")]
    pub document_url: i32,
    #[serde(rename = "baseURL")]
    pub base_url: i32,
    pub title: i32,
    pub frame_id: i32,
    pub nodes: NodeColumns,
    pub layout: LayoutColumns,
    pub scroll_offset_x: Option<f64>,
    pub scroll_offset_y: Option<f64>,
    pub content_width: Option<f64>,
    pub content_height: Option<f64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct NodeColumns {
    pub parent_index: Vec<i32>,
    pub node_type: Vec<i32>,
    pub node_name: Vec<i32>,
    pub node_value: Vec<i32>,
    pub backend_node_id: Vec<i64>,
    pub attributes: Lists<i32>,
    pub shadow_root_type: RareStringData,
    pub text_value: RareStringData,
    pub input_value: RareStringData,
    pub pseudo_type: RareStringData,
    pub input_checked: RareBooleanData,
    pub option_selected: RareBooleanData,
    pub is_clickable: RareBooleanData,
    pub content_document_index: RareIntegerData,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LayoutColumns {
    pub node_index: Vec<i32>,
    /// A page has few combinations of styles.
    #[serde(deserialize_with = "Lists::sharing_repeats")]
    pub styles: Lists<i32>,
    pub bounds: Lists<f64>,
    pub text: Vec<i32>,
    pub stacking_contexts: RareBooleanData,
    pub paint_orders: Vec<i32>,
}
