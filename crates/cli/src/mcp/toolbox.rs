//! The tools that a server lists, and the action that a call of each stands for.

use rmcp::{
    ErrorData,
    model::{JsonObject, Tool, ToolAnnotations},
};
use tabwire_engine::Result;
use tabwire_tools::{Listing, Offer, Tier};

use crate::sessions::call::HostTraits;
use crate::{output::Format, sessions::call::ActionRequest, settings::Settings};
use rmcp::{RoleServer, service::RequestContext};

/// The argument that picks a client's session over HTTP.
pub(super) const HANDLE: &str = "handle";

/// Arguments that hosts add to every tool's schema for their own use, and then pass on: Gemini CLI's.
const HOSTS_ARGUMENTS: [&str; 1] = ["wait_for_previous"];
/// Hosts that cut or divert a result of the usual size, by the start of the name that they give. Each has the size of a
/// page that it takes whole, with room for the lines around the page.
const SMALL_HOSTS: [(&str, usize); 3] = [("Visual Studio Code", 7000), ("Code - OSS", 7000), ("pi", 18_000)];

pub(super) struct Toolbox {
    tools: Vec<ListedTool>,
    /// The tools for a host that lends its model.
    with_model: Vec<ListedTool>,
    browser: String,
    is_size_chosen: bool,
}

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
        let listed = |offer: &Offer| {
            offer.tools().into_iter().filter(|_| settings.sessions.is_enabled).map(ListedTool).collect()
        };
        let tools = listed(&offer);
        offer.has_chat_model = true;
        Self {
            tools,
            with_model: listed(&offer),
            browser: offer.browser,
            is_size_chosen: settings.names_result_bytes(),
        }
    }

    /// What the server says of itself. Hosts that keep tools back until the model searches for them show only this.
    pub(super) fn instructions(&self) -> Option<String> {
        let (tool, browser) = (self.tools.first()?.0.name, &self.browser);
        Some(format!(
            "The tool {tool} drives a real browser ({browser}). Prefer it to a web search or fetch when a page needs \
             JavaScript, a sign-in, clicks or forms, is on localhost, or has to be tested or seen. For a plain public \
             fact, a search is cheaper."
        ))
    }

    pub(super) fn traits_of(&self, request: &RequestContext<RoleServer>) -> HostTraits {
        let name = request.client_info().filter(|_| !self.is_size_chosen).map(|host| host.name).unwrap_or_default();
        let is_named =
            |known: &str| name.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
        let result_bytes = SMALL_HOSTS.iter().find(|(known, _)| is_named(known)).map(|(_, bytes)| *bytes);
        HostTraits { result_bytes, lends_model: super::questions::offers_sampling(request) }
    }

    fn tools_for(&self, host: HostTraits) -> &[ListedTool] {
        if host.lends_model { &self.with_model } else { &self.tools }
    }

    pub(super) fn list(&self, host: HostTraits) -> Vec<Tool> {
        self.tools_for(host).iter().map(ListedTool::tool).collect()
    }

    pub(super) fn named(&self, name: &str, host: HostTraits) -> Result<&ListedTool, ErrorData> {
        self.tools_for(host).iter().find(|listed| listed.0.name == name).ok_or_else(|| {
            let names: Vec<_> = self.tools_for(host).iter().map(|listed| listed.0.name).collect();
            let remedy = if names.is_empty() {
                "the setting enabled is false".to_owned()
            } else {
                format!("use {}", names.join(" or "))
            };
            ErrorData::invalid_params(format!("there is no tool {name:?}; {remedy}"), None)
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

    pub(super) fn request(&self, mut arguments: JsonObject, format: Format, host: HostTraits) -> Result<ActionRequest> {
        arguments.retain(|name, _| !HOSTS_ARGUMENTS.contains(&name.as_str()));
        Ok(ActionRequest { allow: self.0.tier, host, ..ActionRequest::new(self.0.action(arguments)?, format) })
    }
}
