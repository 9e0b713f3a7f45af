//! Follows and calls the tools that pages offer through WebMCP.

use async_trait::async_trait;
use serde_json::Value;
use tabwire_cdp_wire::{
    client::{CallError, SessionId},
    protocol::web_mcp,
};

use crate::{
    driver::{
        capabilities::ToolCaller,
        cdp::{client::Cdp, failures::failure},
        state::Tab,
    },
    types::{Code, Error, PageTool, Result, TabId},
};

pub(crate) fn note_added(tab: &mut Tab, added: web_mcp::ToolsAdded) {
    for tool in added.tools {
        let submits = tool.annotations.and_then(|it| it.autosubmit) == Some(true);
        let own = PageTool {
            name: tool.name,
            description: tool.description,
            input_schema: tool.input_schema,
            frame: tab.frames.get(&tool.frame_id).map(|frame| frame.url.clone()),
            needs_submit: tool.backend_node_id.is_some() && !submits,
        };
        tab.page_tools.add(tool.frame_id, own);
    }
}

pub(crate) fn note_answer(tab: &mut Tab, answered: web_mcp::ToolResponded) {
    let answer = match answered.status {
        web_mcp::InvocationStatus::Completed => Ok(answered.output.unwrap_or_default()),
        // After a throw, the message is only in the exception.
        _ => Err(answered
            .error_text
            .filter(|text| !text.is_empty())
            .or(answered.exception.and_then(|it| it.description))
            .unwrap_or_default()),
    };
    tab.page_tools.note_answer(answered.invocation_id, answer);
}

impl Cdp {
    fn session_of_frame(&self, tab: TabId, frame: &str) -> Result<SessionId> {
        let own =
            self.shared.routes.lock().tabs.get(&tab).and_then(|route| Some(route.frames.get(frame)?.session.clone()));
        own.map_or_else(|| self.session(tab), Ok)
    }
}

#[async_trait]
impl ToolCaller for Cdp {
    async fn invoke_tool(&self, tab: TabId, frame: &str, name: &str, input: &Value) -> Result<String> {
        let command = web_mcp::InvokeTool::new(frame, input.clone()).tool_name(name);
        match self.connection.send(Some(&self.session_of_frame(tab, frame)?), &command).await {
            Err(CallError::Remote { message, .. }) => {
                Err(Error::new(Code::ElementNotFound, format!("the tool was not called: {message}"))
                    .hint("list the tools with webmcp_list"))
            }
            reply => Ok(reply.map_err(failure::<web_mcp::InvokeTool>)?.invocation_id),
        }
    }

    fn cancel_tool(&self, tab: TabId, frame: &str, invocation: &str) {
        if let Ok(session) = self.session_of_frame(tab, frame) {
            drop(self.connection.send(Some(&session), &web_mcp::CancelInvocation::new(invocation)));
        }
    }
}
