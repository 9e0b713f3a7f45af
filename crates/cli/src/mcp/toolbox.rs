//! The tools that a server lists, and the action that a call of each stands for.

use rmcp::{
    ErrorData,
    model::{JsonObject, Tool, ToolAnnotations},
};
use tabwire_engine::Result;
use tabwire_tools::{Listing, Offer, Tier};

use crate::{output::Format, sessions::call::ActionRequest, settings::Settings};

/// The argument that picks a client's session over HTTP.
pub(super) const HANDLE: &str = "handle";

pub(super) struct Toolbox(Vec<ListedTool>);

pub(super) struct ListedTool(Listing);

impl Toolbox {
    pub(super) fn new(settings: &Settings) -> Self {
        Self::offering(settings, false)
    }

    /// The tools for an HTTP server, which take an extra `handle` argument to select the session.
    pub(super) fn with_handles(settings: &Settings) -> Self {
        Self::offering(settings, true)
    }

    fn offering(settings: &Settings, has_handles: bool) -> Self {
        let mut offer = Offer::default();
        offer.set = settings.sessions.tool_set;
        offer.browser = settings.browser_in_words();
        offer.has_chat_model = settings.has_chat_model();
        offer.allow = settings.config.guards.allow;
        offer.has_handles = has_handles;
        Self(offer.tools().into_iter().map(ListedTool).collect())
    }

    pub(super) fn list(&self) -> Vec<Tool> {
        self.0.iter().map(ListedTool::tool).collect()
    }

    pub(super) fn named(&self, name: &str) -> Result<&ListedTool, ErrorData> {
        self.0.iter().find(|listed| listed.0.name == name).ok_or_else(|| {
            let names: Vec<_> = self.0.iter().map(|listed| listed.0.name).collect();
            ErrorData::invalid_params(format!("there is no tool {name:?}; use {}", names.join(" or ")), None)
        })
    }
}

impl ListedTool {
    /// Describes the tool for MCP. The annotations reflect the most that its tier allows, and every tool can reach the
    /// open web.
    fn tool(&self) -> Tool {
        let Listing { name, description, input_schema, tier, .. } = self.0.clone();
        let only_reads = tier == Tier::Read;
        let annotations = ToolAnnotations::new().read_only(only_reads).destructive(!only_reads).open_world(true);
        Tool::new(name, description, input_schema).with_annotations(annotations)
    }

    pub(super) fn request(&self, arguments: JsonObject, format: Format) -> Result<ActionRequest> {
        Ok(ActionRequest { allow: self.0.tier, ..ActionRequest::new(self.0.action(arguments)?, format) })
    }
}
