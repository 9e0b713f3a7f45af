//! Actions on the browser's network traffic.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tabwire_engine::{self as engine, HarSaved, LoggedRequest, RequestDetail, Result};
use tabwire_policy::Tier;

use super::files::Destination;
use crate::{
    arguments::invalid,
    reply::Report,
    spec::{Action, Entry, Group, Job, Needs, Replay, SharedArguments, Spec, entry, job},
};
use tabwire_snapshot::quote;

pub(super) const ACTIONS: &[Entry] = &[entry::<Requests>(), entry::<HarStart>(), entry::<HarStop>()];

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ResourceType {
    Document,
    Fetch,
    Xhr,
    Script,
    Stylesheet,
    Image,
    Font,
    Media,
    WebSocket,
    EventSource,
    Preflight,
    Ping,
    Other,
}

impl ResourceType {
    /// The browser's types that it stands for.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Document => &["document"],
            // Include XHR, because a caller who looks for a page's API calls cannot know which of the two the page
            // uses.
            Self::Fetch => &["fetch", "xhr"],
            Self::Xhr => &["xhr"],
            Self::Script => &["script"],
            Self::Stylesheet => &["stylesheet"],
            Self::Image => &["image"],
            Self::Font => &["font"],
            Self::Media => &["media", "texttrack"],
            Self::WebSocket => &["websocket"],
            Self::EventSource => &["eventsource"],
            Self::Preflight => &["preflight"],
            Self::Ping => &["ping", "cspviolationreport"],
            Self::Other => &["other", "manifest", "prefetch", "signedexchange", "fedcm", "emailverification"],
        }
    }
}

/// List the tab's latest network requests, or with id show one request's headers. Credentials are masked.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Requests {
    /// Only addresses that hold this text.
    #[schemars(length(min = 1))]
    filter: Option<String>,
    /// Only this resource type. fetch includes xhr.
    #[serde(rename = "type")]
    kind: Option<ResourceType>,
    /// Only this outcome: a code such as 404, a class such as 4xx, failed or pending.
    status: Option<String>,
    /// List the requests of every tab.
    #[serde(default)]
    all_tabs: bool,
    /// Only the newest so many: 50 by default.
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
    /// In place of a list: one request, such as r12.
    id: Option<String>,
    /// Add the bodies of the requests and their responses.
    #[serde(default)]
    bodies: bool,
    /// With bodies: their size in all, 20000 by default.
    #[schemars(range(min = 1, max = 5_000_000))]
    max_chars: Option<usize>,
}

impl Action for Requests {
    const SPEC: Spec = Spec::new("requests", Group::Network, Tier::Read, Needs::OpenPage, Replay::Skipped)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["filter"]);

    fn prepare(self) -> Result<Job> {
        if self.max_chars.is_some() && !self.bodies {
            return Err(invalid("maxChars goes with bodies"));
        }
        let room = move |call: &engine::Call| self.bodies.then(|| self.max_chars.unwrap_or(call.page_bytes()));
        if let Some(id) = self.id {
            if self.filter.is_some() || self.kind.is_some() || self.status.is_some() {
                return Err(invalid("give id, or filter, type and status, but not both"));
            }
            let id = id.parse()?;
            return job(move |run| async move {
                let mut found = run.session.request(id)?;
                if let Some(room) = room(&run.call) {
                    run.session.add_bodies(std::slice::from_mut(&mut found.request), room, &run.call).await?;
                }
                Ok(detail(&found))
            });
        }
        let mut filter = engine::RequestFilter::default();
        filter.url = self.filter;
        filter.types = self.kind.iter().flat_map(|kind| kind.names()).map(|name| (*name).to_owned()).collect();
        filter.status = self.status.map(|status| status.parse()).transpose()?;
        filter.all_tabs = self.all_tabs;
        filter.limit = self.limit;
        job(move |run| async move {
            if filter.all_tabs && run.call.named_tab().is_some() {
                return Err(invalid("give allTabs or tabId, but not both").hint("leave one of them out"));
            }
            let mut found = run.session.requests(&filter, &run.call)?;
            if let Some(room) = room(&run.call) {
                run.session.add_bodies(&mut found.requests, room, &run.call).await?;
            }
            Ok(list(&found, filter.all_tabs))
        })
    }
}

/// Start recording the traffic of every tab, with its cookies and bodies, for a HAR file.
#[derive(Deserialize, JsonSchema)]
struct HarStart {}

#[derive(Serialize)]
struct Started {
    har: engine::HarStatus,
}

impl Action for HarStart {
    const SPEC: Spec = Spec::new("har_start", Group::Network, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .shared(SharedArguments::Timeout);

    fn prepare(self) -> Result<Job> {
        job(|run| async move {
            let mut report = Report::of(&Started { har: run.session.har_start(&run.call).await? });
            report.lead.push("recording; har_stop saves it".to_owned());
            Ok(report)
        })
    }
}

/// Save the recording as a HAR file and end it. Without path it gets a free name in the output folder.
#[derive(Deserialize, JsonSchema)]
struct HarStop {
    #[serde(flatten)]
    destination: Destination,
}

impl Action for HarStop {
    const SPEC: Spec = Spec::new("har_stop", Group::Network, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .shared(SharedArguments::Timeout)
        .positionals(&["path"]);

    fn prepare(self) -> Result<Job> {
        let save = self.destination.into();
        job(|run| async move { Ok(saved(&run.session.har_stop(&save, &run.call).await?)) })
    }
}

fn saved(saved: &HarSaved) -> Report {
    let mut report = Report::of(saved);
    let mut line = format!("saved to {} ({}); entries: {}", saved.path.display(), size(saved.bytes), saved.entries);
    let counts = [("unfinished", saved.unfinished), ("failed", saved.failed), ("bodies omitted", saved.bodies_omitted)];
    line.extend(counts.iter().filter(|(_, count)| *count > 0).map(|(what, count)| format!(", {what}: {count}")));
    report.lead.push(line);
    if !saved.hosts.is_empty() {
        report.page.push(format!("hosts: {}", saved.hosts.join(" ")));
    }
    if saved.more_hosts > 0 {
        report.notes.push(format!("{} more hosts", saved.more_hosts));
    }
    report.notes.push("the file holds cookies and other credentials, unmasked".to_owned());
    report
}

fn list(found: &engine::Requests, with_tabs: bool) -> Report {
    let mut report = Report::of(found);
    report.page.extend(
        found.requests.iter().flat_map(|request| std::iter::once(line(request, with_tabs)).chain(body_lines(request))),
    );
    if found.requests.is_empty() {
        report.notes.push("no requests".to_owned());
    }
    if found.omitted > 0 {
        report.notes.push(format!("{} older; narrow the search or raise limit", found.omitted));
    }
    if found.dropped > 0 {
        report.notes.push(format!("the log has dropped its {} oldest", found.dropped));
    }
    report
}

fn detail(detail: &RequestDetail) -> Report {
    let mut report = Report::of(detail);
    report.page.push(line(&detail.request, true));
    for (mark, headers) in [('>', &detail.request_headers), ('<', &detail.response_headers)] {
        report.page.extend(headers.iter().map(|(name, value)| format!("{mark} {name}: {value}")));
    }
    report.page.extend(body_lines(&detail.request));
    if detail.omitted_headers > 0 {
        report.notes.push(format!("{} more headers", detail.omitted_headers));
    }
    report
}

fn body_lines(request: &LoggedRequest) -> impl Iterator<Item = String> {
    let bodies = [(">", &request.bodies.request_body), ("<", &request.bodies.response_body)];
    let marked = |(mark, body): (&str, &Option<String>)| {
        let body = quote::escape_refs(body.as_ref()?);
        Some(body.lines().map(|line| format!(" {mark} {line}")).collect::<Vec<_>>().join("\n"))
    };
    bodies.into_iter().filter_map(marked).chain(request.bodies.body_notes.iter().map(|note| format!(" ({note})")))
}

/// Such as `r7 POST 201 fetch 1.2kB 34ms https://example.com/api`.
fn line(request: &LoggedRequest, with_tab: bool) -> String {
    let is_done = request.state == "done";
    let words = [
        Some(request.id.to_string()),
        request.tab_id.clone().filter(|_| with_tab),
        Some(request.method.clone()),
        request.status.map(|status| status.to_string()),
        (!is_done).then(|| request.state.to_owned()),
        Some(request.kind.clone()),
        u64::try_from(request.bytes).ok().filter(|bytes| *bytes > 0).map(size),
        if request.cached { Some("cached".to_owned()) } else { is_done.then(|| format!("{}ms", request.duration_ms)) },
        Some(request.url.clone()),
        request.error.clone(),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

pub(super) fn size(bytes: u64) -> String {
    match bytes {
        0..1000 => format!("{bytes}B"),
        1000..1_000_000 => format!("{:.1}kB", bytes as f64 / 1e3),
        _ => format!("{:.1}MB", bytes as f64 / 1e6),
    }
}
