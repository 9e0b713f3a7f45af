//! `tabwire mcp`: the actions as MCP tools, over standard input and output or over HTTP.

mod http;
mod lines;
mod message;
mod notices;
mod programs;
mod questions;
mod skim;
mod toolbox;

use std::{process::ExitCode, sync::Arc};

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest, CustomResult, ErrorCode,
        Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::{RequestContext, ServerInitializeError},
};
use serde_json::json;
use tabwire_engine::{Code, Error, Result};

use crate::{
    output::{Format, Printed},
    platform::{internal, stdio},
    sessions::{
        call::{Dispatch, Event, Running},
        process,
    },
    settings::Settings,
};
use lines::Lines;
use notices::Notices;
use questions::{Channel, Waiting};
use toolbox::Toolbox;

pub(crate) use http::{DEFAULT_ADDRESS, serve_http};

#[derive(Clone)]
struct Server {
    session: Arc<dyn Dispatch>,
    toolbox: Arc<Toolbox>,
    format: Format,
    /// Whether consent may be asked through the client. It is false when the client's user may be on another machine.
    may_elicit: bool,
    waiting: Waiting,
    /// Why a program's own actions are refused, if they are.
    serves_programs: Result<()>,
}

pub(crate) fn serve(settings: &Settings, structured: bool) -> Result<ExitCode> {
    process::with_session(settings, async |session, ending| {
        let mut server = Server::new(session, Toolbox::new(settings), structured);
        server.serves_programs = settings.check_enabled();
        match server.serve_with_ct(Lines::new(stdio::open()), ending).await {
            Ok(server) => server.waiting().await.map(drop).map_err(|error| internal("MCP failed", &error)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(internal("the MCP client did not open the conversation", &error)),
        }
    })
}

impl Server {
    fn new(session: Arc<dyn Dispatch>, toolbox: Toolbox, structured: bool) -> Self {
        // Structured results are opt-in: several hosts show the model the JSON instead of the text, which costs several
        // times as many tokens.
        let format = if structured { Format::McpStructured } else { Format::Mcp };
        let serves_programs =
            Err(Error::new(Code::Unsupported, "this method is served only on standard input").hint("use tools/call"));
        Self {
            session,
            toolbox: Arc::new(toolbox),
            format,
            may_elicit: true,
            waiting: Waiting::default(),
            serves_programs,
        }
    }

    async fn attend(&self, mut call: Running, request: &RequestContext<RoleServer>) -> Result<CallToolResponse> {
        let mut notices = Notices::new(request);
        loop {
            let Some(event) = request.ct.run_until_cancelled(notices.beat_during(call.next())).await else {
                return Err(Error::new(Code::Cancelled, "the call was cancelled"));
            };
            match event {
                Event::Done(printed) => return Ok(result(printed)),
                Event::Progress(progress) => notices.transferred(progress).await,
                Event::Notice(notice) => notices.announce(notice).await,
                Event::Question(question) => match Channel::of(&question.query, request, self.may_elicit) {
                    Some(Channel::ByRequest) => {
                        _ = request.ct.run_until_cancelled(notices.beat_during(questions::ask(question, request))).await
                    }
                    Some(Channel::ByResult) => return Ok(self.waiting.put_aside(call, question)?.into()),
                    None => drop(question),
                },
            }
        }
    }
}

fn result(printed: Printed) -> CallToolResponse {
    let is_error = !printed.is_ok();
    let images = printed.images.into_iter().map(|image| ContentBlock::image(image.base64, image.mime_type));
    let mut result = CallToolResult::success([ContentBlock::text(printed.output)].into_iter().chain(images).collect());
    result.is_error = Some(is_error);
    result.structured_content = printed.structured;
    result.into()
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tabwire", env!("CARGO_PKG_VERSION")));
        info.instructions = self.toolbox.instructions();
        info
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        request: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.toolbox.list(self.toolbox.traits_of(&request))))
    }

    async fn on_custom_request(
        &self,
        CustomRequest { method, params, .. }: CustomRequest,
        request: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        match method.as_str() {
            programs::ACT => Ok(CustomResult(json!(match self.serves_programs.clone() {
                Ok(()) => programs::act(self.session.clone(), params.unwrap_or_default(), &request.ct).await,
                Err(error) => programs::Acted::refusal(error),
            }))),
            programs::DESCRIBE => Ok(CustomResult(json!(programs::describe()))),
            // rmcp routes a `tools/call` with malformed parameters here, as if its method were unknown.
            "tools/call" => {
                Err(ErrorData::invalid_params("tools/call takes a string as name, and an object as arguments", None))
            }
            _ => Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method, None)),
        }
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let host = self.toolbox.traits_of(&request);
        let tool = self.toolbox.named(&call.name, host)?;
        let running = match &call.request_state {
            Some(state) => self.waiting.take_up(state, call.input_responses).await,
            None => {
                let request = tool.request(call.arguments.unwrap_or_default(), self.format, host);
                request.map(|request| self.session.clone().start(request))
            }
        };
        let response = async { self.attend(running?, &request).await }.await;
        Ok(response.unwrap_or_else(|error| result(Printed::refusal(error, self.format))))
    }
}
