//! Actions that look at a page.

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::{self as engine, Result};
use tabwire_policy::Tier;

use super::{Element, choices, chosen, files::Destination};
use crate::{
    arguments::invalid,
    reply::{Report, bound, mask},
    spec::{Action, Entry, Group, Job, Needs, OwnTool, Replay, SharedArguments, Spec, When, entry, job},
};
use serde_json::{Value, json};
use tabwire_engine::{Code, Error, Redactor, SavedFile, TextFile};

pub(super) const ACTIONS: &[Entry] =
    &[entry::<Snapshot>(), entry::<Read>(), entry::<Find>(), entry::<Evaluate>(), entry::<Console>()];

choices!(Level { Debug "debug", Info "info", Warning "warning", Error "error" });
choices!(Purpose { Click "click", Fill "fill", Select "select", Check "check" });

/// Show the page as lines of roles, names, states and refs.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Snapshot {
    #[serde(flatten)]
    scope: Element,
    /// Only what can be operated.
    #[serde(default)]
    interactive: bool,
    /// Only this many levels.
    #[schemars(range(min = 1))]
    depth: Option<usize>,
    /// Only what changed since the last snapshot with the same options.
    #[serde(default)]
    diff: bool,
    /// Show where links lead.
    #[serde(default)]
    urls: bool,
    /// Show each line's place in the viewport: box=x,y,width,height.
    #[serde(default)]
    boxes: bool,
    /// The size of one page of output, in bytes: 20000 by default.
    #[schemars(range(min = 1, max = 5_000_000))]
    max_chars: Option<usize>,
    /// The nextCursor of an earlier result, for its next page.
    cursor: Option<String>,
}

impl Action for Snapshot {
    const SPEC: Spec = Spec::new("snapshot", Group::Reading, Tier::Read, Needs::OpenPage, Replay::Skipped)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["selector"])
        .aliases(&["takesnapshot"])
        .remark("page outline with refs")
        .own_tool(OwnTool::new("browse_snapshot", &[], &["selector", "cursor"]));

    fn prepare(self) -> Result<Job> {
        let mut snapshot = engine::Snapshot::default();
        snapshot.scope = self.scope.optional()?;
        snapshot.interactive = self.interactive;
        snapshot.depth = self.depth;
        snapshot.diff = self.diff;
        snapshot.urls = self.urls;
        snapshot.boxes = self.boxes;
        snapshot.max_chars = self.max_chars;
        snapshot.cursor = self.cursor;
        job(move |run| async move { run.session.snapshot(&snapshot, &run.call).await })
    }
}

/// Read the main content, or one element, as Markdown with absolute links.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Read {
    #[serde(flatten)]
    scope: Element,
    /// The size of one page of output, in bytes: 20000 by default.
    #[schemars(range(min = 1, max = 5_000_000))]
    max_chars: Option<usize>,
    /// The nextCursor of an earlier result, for its next page.
    cursor: Option<String>,
    #[serde(flatten)]
    destination: Destination,
}

impl Action for Read {
    const SPEC: Spec = Spec::new("read", Group::Reading, Tier::Read, Needs::OpenPage, Replay::Skipped)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["selector"])
        .aliases(&["text", "gettext", "content", "markdown"])
        .raises(&[(When::Given("path"), Tier::Write)])
        .remark("main text as Markdown")
        .own_tool(OwnTool::new("browse_read", &[], &["cursor"]));

    fn prepare(self) -> Result<Job> {
        let mut read = engine::Read::default();
        read.scope = self.scope.optional()?;
        read.max_chars = self.max_chars;
        read.cursor = self.cursor;
        let Some(save) = self.destination.if_given()? else {
            return job(move |run| async move { run.session.read(&read, &run.call).await });
        };
        if read.cursor.is_some() || read.max_chars.is_some() {
            return Err(invalid("path saves the whole text, so it takes neither cursor nor maxChars"));
        }
        read.max_chars = Some(usize::MAX >> 1);
        job(move |run| async move {
            let file = TextFile::check(&save, &["md", "markdown", "txt"], &run.call)?;
            let page = run.session.read(&read, &run.call).await?;
            let mut report = saved(&file.write(&run.session.redactor().redact(&page.text), "page.md")?);
            report.note_if(page.still_loading, "the page is busy, so this may be about to change: wait with idle");
            Ok(report)
        })
    }
}

/// Search the whole page by text, role or both, or by a description, and get refs.
#[derive(Deserialize, JsonSchema)]
struct Find {
    /// Words in the name, text or value.
    #[schemars(length(min = 1))]
    text: Option<String>,
    /// An ARIA role, such as button.
    #[schemars(length(min = 1))]
    role: Option<String>,
    /// In place of those: the element in plain words. The verdict says what an action would do.
    #[schemars(length(min = 1, max = 400))]
    target: Option<String>,
    /// With target: the action that it is wanted for, click by default.
    #[serde(rename = "for")]
    purpose: Option<Purpose>,
    /// With target: show the classifier an image of the viewport too, if it takes one.
    #[serde(default)]
    visual: bool,
    /// How many matches at most: 10 by default, or 5 for a target.
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
}

impl Action for Find {
    const SPEC: Spec = Spec::new("find", Group::Reading, Tier::Read, Needs::OpenPage, Replay::Skipped)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["text"])
        .aliases(&["search", "query"])
        .remark("whole-page refs")
        .own_tool(OwnTool::new("browse_find", &["text"], &[]));

    fn prepare(self) -> Result<Job> {
        if self.target.is_some() == (self.text.is_some() || self.role.is_some()) {
            return Err(invalid("give text, role or both, or else target"));
        }
        if self.target.is_none() && (self.purpose.is_some() || self.visual) {
            return Err(invalid("for and visual go with target"));
        }
        let mut find = engine::Find::default();
        (find.target, find.purpose, find.visual) = (self.target, chosen(self.purpose), self.visual);
        find.text = self.text;
        find.role = self.role;
        find.limit = self.limit;
        job(move |run| async move { run.session.find(&find, &run.call).await })
    }
}

/// Run JavaScript in the page's own world. Promises are awaited.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Evaluate {
    /// An expression, or a function that gets the element.
    #[schemars(length(min = 1))]
    script: String,
    #[serde(flatten)]
    element: Element,
    /// Where the value is cut: by default 20000 in text, 1000000 with run and --json.
    #[schemars(range(min = 1, max = 5_000_000))]
    max_chars: Option<usize>,
    #[serde(flatten)]
    destination: Destination,
}

impl Action for Evaluate {
    const SPEC: Spec = Spec::new("evaluate", Group::Scripts, Tier::Exec, Needs::OpenPage, Replay::Recorded)
        .positionals(&["script", "selector"])
        .aliases(&["eval", "js", "execute", "evaluatescript"])
        .remark("JS expression or el=>...")
        .returns_script_values();

    fn prepare(self) -> Result<Job> {
        let (element, save) = (self.element.optional()?, self.destination.if_given()?);
        job(move |run| async move {
            let file = save.map(|save| TextFile::check(&save, &TEXT_EXTENSIONS, &run.call)).transpose()?;
            let mut evaluated = run.session.evaluate(&self.script, element.as_ref(), &run.call).await?;
            if let Some(file) = file {
                let saved = save_value(file, evaluated.value, &run.session.script_redactor())?;
                (evaluated.outcome.path, evaluated.outcome.bytes) = (Some(saved.path), Some(saved.bytes));
                return Ok(evaluated.outcome.into());
            }
            Ok(bound::value(evaluated, run.value_size(self.max_chars), &run.session.script_redactor()))
        })
    }
}

const TEXT_EXTENSIONS: [&str; 10] = ["json", "jsonl", "txt", "md", "csv", "tsv", "html", "xml", "svg", "log"];

/// A string is saved as it is, unless the file is JSON and the string is not.
fn save_value(file: TextFile, value: Value, masks: &Redactor) -> Result<SavedFile> {
    let mut result = json!({"value": value});
    mask::result(&mut result, masks);
    let is_json = |text: &str| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    match (&result["value"], file.extension()) {
        (Value::String(text), extension) if extension != Some("json") || is_json(text) => file.write(text, "value.txt"),
        (Value::Array(items), Some("jsonl")) => {
            file.write(&items.iter().map(|item| format!("{item}\n")).collect::<String>(), "")
        }
        (value, None | Some("json" | "jsonl" | "txt" | "log")) => file.write(&format!("{value}\n"), "value.json"),
        _ => Err(Error::new(
            Code::InvalidArguments,
            "the script has run, and its value is no string, so it fits only a .json file",
        )
        .hint("return the file's text, or use a path that ends in .json")),
    }
}

fn saved(file: &SavedFile) -> Report {
    let mut report = Report::of(file);
    report.lead.push(format!("saved to {} ({})", file.path.display(), super::traffic::size(file.bytes)));
    report
}

/// List the page's console messages and uncaught errors.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Console {
    /// The least serious level to list: debug by default.
    level: Option<Level>,
    /// Empty the log afterwards.
    #[serde(default)]
    clear: bool,
    /// Only the newest messages that fit in this size: 20000 by default.
    #[schemars(range(min = 1, max = 5_000_000))]
    max_chars: Option<usize>,
}

impl Action for Console {
    const SPEC: Spec = Spec::new("console", Group::Scripts, Tier::Read, Needs::OpenPage, Replay::Skipped)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["level"])
        .aliases(&["consolemessages", "logs"]);

    fn prepare(self) -> Result<Job> {
        job(move |run| async move {
            let console = run.session.console(chosen(self.level), self.clear, &run.call).await?;
            Ok(bound::console(console, self.max_chars.unwrap_or(run.call.page_bytes()), &run.session.redactor()))
        })
    }
}
