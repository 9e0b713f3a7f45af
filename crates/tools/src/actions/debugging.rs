//! Actions for people who debug their own app.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tabwire_engine::{self as engine, Extension, LONG_TIMEOUT, Result, SavedFile, TraceSummary};
use tabwire_policy::Tier;

use super::{choices, files::Destination, traffic::size};
use crate::{
    arguments::invalid,
    reply::{Report, bound},
    spec::{Action, Entry, Group, Job, Needs, Replay, SharedArguments, Spec, When, entry, job},
};

pub(super) const ACTIONS: &[Entry] = &[
    entry::<Pdf>(),
    entry::<TraceStart>(),
    entry::<TraceStop>(),
    entry::<HeapSnapshot>(),
    entry::<RecordStart>(),
    entry::<RecordStop>(),
    entry::<Audit>(),
    entry::<Extensions>(),
];

const MAX_NAME_CHARS: usize = 200;

/// A report that begins with where its file is.
fn saved(result: &impl Serialize, file: &SavedFile, summary: impl IntoIterator<Item = String>) -> Report {
    let mut report = Report::of(result);
    report.lead.push(format!("saved to {} ({})", file.path.display(), size(file.bytes)));
    report.lead.extend(summary);
    report
}

fn started(words: &str) -> Report {
    let mut report = Report::default();
    report.lead.push(words.to_owned());
    report
}

choices!(Paper { Letter "letter", Legal "legal", A3 "a3", A4 "a4", A5 "a5" });

/// Print the page to a PDF file. Without path it gets a free name in the output folder.
#[derive(Deserialize, JsonSchema)]
struct Pdf {
    #[serde(flatten)]
    destination: Destination,
    /// By default the size that the page asks for, and else letter.
    paper: Option<Paper>,
    /// Turn the paper on its side.
    #[serde(default)]
    landscape: bool,
    /// false leaves out background colours and images.
    background: Option<bool>,
    /// Only these pages, such as 1-3,5.
    #[schemars(length(min = 1))]
    pages: Option<String>,
}

fn is_page_list(list: &str) -> bool {
    let page = |text: &str| text.trim().parse::<u32>().ok().filter(|page| *page > 0);
    list.split(',').all(|range| match range.split_once('-') {
        None => page(range).is_some(),
        Some((first, "")) => page(first).is_some(),
        Some((first, last)) => page(first).zip(page(last)).is_some_and(|(first, last)| first <= last),
    })
}

impl Action for Pdf {
    const SPEC: Spec = Spec::new("pdf", Group::Debugging, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["path"])
        .aliases(&["pdfsave", "print"]);

    fn prepare(self) -> Result<Job> {
        if self.pages.as_deref().is_some_and(|pages| !is_page_list(pages)) {
            return Err(invalid("pages must be like 1-3,5"));
        }
        let mut pdf = engine::Pdf::default();
        (pdf.paper, pdf.landscape, pdf.pages) = (self.paper.map(Into::into), self.landscape, self.pages);
        (pdf.omit_background, pdf.save) = (self.background == Some(false), self.destination.into());
        job(|run| async move {
            let pdf = run.session.pdf(&pdf, &run.call).await?;
            Ok(saved(&pdf, &pdf.file, pdf.pages.map(|pages| format!("pages: {pages}"))))
        })
    }
}

/// Start a performance trace of the tab. Then open, reload or use the page, and call trace_stop.
#[derive(Deserialize, JsonSchema)]
struct TraceStart {
    #[serde(flatten)]
    destination: Destination,
}

impl Action for TraceStart {
    const SPEC: Spec = Spec::new("trace_start", Group::Debugging, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["path"])
        .aliases(&["starttracing", "performancestarttrace"]);

    fn prepare(self) -> Result<Job> {
        let save = self.destination.into();
        job(|run| async move {
            run.session.trace_start(&save, &run.call).await?;
            Ok(started("tracing; trace_stop saves it. Until then it is in the browser's memory, and a crash loses it"))
        })
    }
}

/// Save the trace for DevTools' Performance panel, and give its LCP, CLS, INP and long tasks. Without path it goes
/// where trace_start said, or gets a free name.
#[derive(Deserialize, JsonSchema)]
struct TraceStop {
    #[serde(flatten)]
    destination: Destination,
}

fn vitals(summary: &TraceSummary) -> String {
    let time = |time: Option<u64>, lack: &str| time.map_or(format!("none ({lack})"), |time| format!("{time} ms"));
    let longest = (summary.long_tasks > 0).then(|| format!(", the longest {} ms", summary.longest_task_ms));
    format!(
        "LCP {}; CLS {}; INP {}; long tasks: {}{}",
        time(summary.lcp_ms, "no page was loaded and painted"),
        summary.cls,
        time(summary.inp_ms, "no click or key"),
        summary.long_tasks,
        longest.unwrap_or_default()
    )
}

impl Action for TraceStop {
    const SPEC: Spec = Spec::new("trace_stop", Group::Debugging, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .shared(SharedArguments::Timeout)
        .positionals(&["path"])
        .aliases(&["stoptracing", "performancestoptrace"]);

    fn prepare(self) -> Result<Job> {
        let save = self.destination.into();
        let stop = job(|run| async move {
            let trace = run.session.trace_stop(&save, &run.call).await?;
            let mut report = saved(&trace, &trace.file, trace.summary.as_ref().map(vitals));
            report.note_if(trace.summary.is_none(), "the trace could not be read for its figures");
            report.note_if(trace.truncated, "cut: the browser's buffer filled up before the end");
            Ok(report)
        });
        Ok(stop?.usual_timeout(LONG_TIMEOUT))
    }
}

/// Save the page's JavaScript heap for DevTools' Memory panel, and give its largest classes.
#[derive(Deserialize, JsonSchema)]
struct HeapSnapshot {
    #[serde(flatten)]
    destination: Destination,
}

impl Action for HeapSnapshot {
    const SPEC: Spec = Spec::new("heap_snapshot", Group::Debugging, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["path"]);

    fn prepare(self) -> Result<Job> {
        let save = self.destination.into();
        let take = job(|run| async move {
            let heap = run.session.heap_snapshot(&save, &run.call).await?;
            let totals = heap.summary.as_ref().map(|it| {
                format!("{} in {} nodes; detached DOM nodes: {}", size(it.heap_bytes), it.nodes, it.detached_nodes)
            });
            let mut report = saved(&heap, &heap.file, totals);
            let classes = heap.summary.iter().flat_map(|summary| &summary.largest);
            report.page.extend(classes.map(|it| format!("{} in {} of {}", size(it.bytes), it.count, it.name)));
            report.note_if(heap.summary.is_none(), "the snapshot could not be read for its figures");
            report.notes.push("the file holds all that the page does, unmasked".to_owned());
            Ok(report)
        });
        Ok(take?.usual_timeout(LONG_TIMEOUT))
    }
}

/// Start a video of the tab. It needs ffmpeg.
#[derive(Deserialize, JsonSchema)]
struct RecordStart {
    #[serde(flatten)]
    destination: Destination,
}

impl Action for RecordStart {
    const SPEC: Spec = Spec::new("record_start", Group::Debugging, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["path"]);

    fn prepare(self) -> Result<Job> {
        let save = self.destination.into();
        job(|run| async move {
            run.session.record_start(&save, &run.call).await?;
            Ok(started("recording; record_stop saves it"))
        })
    }
}

/// Save the video as .webm or .mp4. Without path it goes where record_start said, or gets a free name.
#[derive(Deserialize, JsonSchema)]
struct RecordStop {
    #[serde(flatten)]
    destination: Destination,
}

impl Action for RecordStop {
    const SPEC: Spec = Spec::new("record_stop", Group::Debugging, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .shared(SharedArguments::Timeout)
        .positionals(&["path"]);

    fn prepare(self) -> Result<Job> {
        let save = self.destination.into();
        let stop = job(|run| async move {
            let video = run.session.record_stop(&save, &run.call).await?;
            let length = format!("{:.1} s; frames: {}", video.duration_ms as f64 / 1e3, video.frames);
            let mut report = saved(&video, &video.file, [length]);
            report.note_if(video.truncated, "cut: it ended early, at the limit on frames or on a full disk");
            Ok(report)
        });
        Ok(stop?.usual_timeout(LONG_TIMEOUT))
    }
}

/// List the page's unnamed controls, missing alt texts, skipped heading levels, failed requests and console errors.
/// With path it is also saved as JSON.
#[derive(Deserialize, JsonSchema)]
struct Audit {
    /// Add Lighthouse's scores, which loads the page again without cookies. By default only if it is installed.
    lighthouse: Option<bool>,
    #[serde(flatten)]
    destination: Destination,
}

fn figures<'a>(figures: impl Iterator<Item = (&'a str, usize)>) -> String {
    figures.map(|(name, figure)| format!("{name} {figure}")).collect::<Vec<_>>().join(", ")
}

impl Action for Audit {
    const SPEC: Spec =
        Spec::new("audit", Group::Debugging, Tier::Read, Needs::OpenPage, Replay::RecordedWhen(When::Given("path")))
            .shared(SharedArguments::TabAndTimeout)
            .positionals(&["path"])
            .aliases(&["lighthouse", "lighthouseaudit"])
            .raises(&[(When::Given("path"), Tier::Write), (When::Given("overwrite"), Tier::Write)]);

    fn prepare(self) -> Result<Job> {
        let mut audit = engine::Audit::default();
        audit.lighthouse = self.lighthouse;
        audit.save = Some(engine::SaveAs::from(self.destination)).filter(|save| save.path.is_some());
        let audit = job(|run| async move {
            let audited = run.session.audit(&audit, &run.call).await?;
            let mut report = audited.file.as_ref().map_or_else(|| Report::of(&audited), |it| saved(&audited, it, None));
            report.lead.push(figures(audited.counts.iter().map(|(kind, count)| (*kind, *count))));
            if !audited.lighthouse.is_empty() {
                let scores = audited.lighthouse.iter().map(|(name, score)| (name.as_str(), usize::from(*score)));
                report.lead.push(format!("Lighthouse: {}", figures(scores)));
            }
            report.page.extend(audited.issues.iter().map(|issue| format!("{}: {}", issue.kind, issue.message)));
            let unlisted = audited.counts.values().sum::<usize>().saturating_sub(audited.issues.len());
            report.note_if(unlisted > 0, format!("{unlisted} more; a file from path lists up to 1000 of each kind"));
            report.notes.extend(audited.notes.iter().cloned());
            Ok(report)
        });
        Ok(audit?.usual_timeout(LONG_TIMEOUT))
    }
}

/// List the browser's unpacked extensions, load one or remove one.
#[derive(Deserialize, JsonSchema)]
struct Extensions {
    /// list by default. load also loads a changed extension anew.
    op: Option<Op>,
    /// The extension's folder, with its manifest.json.
    #[schemars(length(min = 1))]
    path: Option<PathBuf>,
    /// For remove: the extension's id.
    #[schemars(length(min = 1))]
    id: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Op {
    List,
    Load,
    Remove,
}

#[derive(Serialize)]
struct Listed {
    /// The one that was loaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    extensions: Vec<Extension>,
}

impl Action for Extensions {
    const SPEC: Spec = Spec::new("extensions", Group::Debugging, Tier::Exec, Needs::OpenPage, Replay::Recorded)
        .shared(SharedArguments::Timeout)
        .positionals(&["op", "path"]);

    fn prepare(self) -> Result<Job> {
        let (load, remove) = match (self.op, self.path, self.id) {
            (None | Some(Op::List), None, None) => (None, None),
            (None | Some(Op::Load), Some(folder), None) => (Some(folder), None),
            (Some(Op::Remove), None, Some(id)) => (None, Some(id)),
            _ => return Err(invalid("load takes path, remove takes id, and list takes neither")),
        };
        job(|run| async move {
            let mut id = None;
            if let Some(folder) = load {
                id = Some(run.session.extension_load(&folder, &run.call).await?);
            }
            if let Some(id) = remove {
                run.session.extension_remove(&id, &run.call).await?;
            }
            let mut listed = Listed { id, extensions: run.session.extensions(&run.call).await? };
            let masks = run.session.redactor();
            listed.extensions.iter_mut().for_each(|it| bound::clip(&mut it.name, MAX_NAME_CHARS, &masks));
            let mut report = Report::of(&listed);
            report
                .lead
                .extend(listed.id.iter().map(|id| format!("loaded {id}; it acts on pages from their next load")));
            report.page.extend(listed.extensions.iter().map(
                |Extension { id, name, version, path, enabled, .. }| {
                    format!("{id} {name:?} {version} {path}{}", if *enabled { "" } else { " disabled" })
                },
            ));
            report.note_if(listed.extensions.is_empty(), "no unpacked extensions");
            Ok(report)
        })
    }
}
