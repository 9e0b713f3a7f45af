//! Actions on the tools that a page offers through WebMCP.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tabwire_engine::{Code, Error, PageTool, Result};
use tabwire_policy::Tier;
use tabwire_snapshot::quote::{escape_refs, quoted};

use crate::{
    reply::{Report, bound},
    spec::{Action, Entry, Group, Job, Needs, Replay, SharedArguments, Spec, entry, job},
};

pub(super) const ACTIONS: &[Entry] = &[entry::<WebmcpList>(), entry::<WebmcpCall>()];

const MAX_NAME_CHARS: usize = 200;

/// List the tools that the page offers through WebMCP, with the schemas of their input.
#[derive(Deserialize, JsonSchema)]
struct WebmcpList {
    /// Only this tool.
    name: Option<String>,
}

impl Action for WebmcpList {
    const SPEC: Spec = Spec::new("webmcp_list", Group::Scripts, Tier::Read, Needs::OpenPage, Replay::Skipped)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["name"])
        .rarely_used();

    fn prepare(self) -> Result<Job> {
        job(|run| async move {
            let mut tools = run.session.page_tools(&run.call).await?;
            tools.retain(|tool| self.name.as_ref().is_none_or(|name| tool.name == *name));
            let (mut room, mut is_cut) = (run.call.page_bytes(), false);
            for tool in &mut tools {
                bound::clip(&mut tool.name, MAX_NAME_CHARS, &run.session.redactor());
                let size = json!(tool).to_string().len();
                if size > room {
                    (tool.input_schema, tool.description, is_cut) = (None, String::new(), true);
                }
                room = room.checked_sub(size).unwrap_or(room);
            }
            let mut report = Report::of(&json!({"tools": tools, "truncated": is_cut}));
            report.page.extend(tools.iter().map(line));
            report.note_if(tools.is_empty(), "the page offers no such tools");
            report.note_if(is_cut, "cut: some tools have only their names; name one to see it");
            Ok(report)
        })
    }
}

fn line(tool: &PageTool) -> String {
    let frame = tool.frame.as_ref().map(|frame| format!(" in {}", quoted(frame)));
    let schema = tool.input_schema.as_ref().map(|schema| format!(" input={}", escape_refs(&schema.to_string())));
    format!(
        "{}{}: {}{}",
        quoted(&tool.name),
        frame.unwrap_or_default(),
        quoted(&tool.description),
        schema.unwrap_or_default()
    )
}

/// Call a tool that the page offers through WebMCP, and return its answer with what changed.
#[derive(Deserialize, JsonSchema)]
struct WebmcpCall {
    /// The tool.
    #[schemars(length(min = 1))]
    name: String,
    /// Its arguments, which must fit its schema.
    input: Option<Map<String, Value>>,
    /// If several frames have the tool: the address of one, as webmcp_list gives it. The top frame comes first.
    frame: Option<String>,
}

impl Action for WebmcpCall {
    // A tool may say that it only reads, but that is the page's word.
    const SPEC: Spec = Spec::new("webmcp_call", Group::Scripts, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .positionals(&["name", "input"])
        .rarely_used();

    fn prepare(self) -> Result<Job> {
        job(|run| async move {
            let tools = run.session.page_tools(&run.call).await?;
            let tool = self.choose(&tools)?;
            let input = Value::Object(self.input.unwrap_or_default());
            check_input(tool, &input)?;
            let answered = run.session.call_page_tool(tool, &input, &run.call).await?;
            Ok(bound::value(answered, run.value_size(None), &run.session.redactor()))
        })
    }
}

impl WebmcpCall {
    fn choose<'t>(&self, tools: &'t [PageTool]) -> Result<&'t PageTool> {
        let named: Vec<_> = tools.iter().filter(|tool| tool.name == self.name).collect();
        let in_frame: Vec<_> = named.iter().copied().filter(|tool| tool.frame == self.frame).collect();
        let mut error = match (&in_frame[..], &named[..]) {
            ([tool], _) => return Ok(tool),
            (_, [tool]) if self.frame.is_none() => return Ok(tool),
            (_, []) => Error::new(Code::ElementNotFound, format!("the page offers no tool {:?}", self.name)),
            _ => Error::new(Code::AmbiguousSelector, format!("frame does not pick one of the tools {:?}", self.name)),
        };
        error.options = tools.iter().map(|tool| tool.name.clone()).collect();
        Err(error.hint("list the tools with webmcp_list"))
    }
}

/// The browser passes any input on, whatever the schema says. A schema that cannot be read checks nothing.
fn check_input(tool: &PageTool, input: &Value) -> Result<()> {
    let validator = tool.input_schema.as_ref().and_then(|schema| jsonschema::validator_for(schema).ok());
    match validator.as_ref().map(|validator| validator.validate(input)) {
        Some(Err(fault)) => Err(Error::new(Code::InvalidArguments, format!("input{}: {fault}", fault.instance_path()))
            .hint("webmcp_list gives the tool's schema")),
        _ => Ok(()),
    }
}
