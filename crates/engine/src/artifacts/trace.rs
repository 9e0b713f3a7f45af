//! Reads the web vitals and long tasks of one tab out of a trace, one event at a time.

use std::{
    collections::{HashMap, HashSet},
    fmt, io,
};

use serde::{
    Deserialize, Deserializer,
    de::{SeqAccess, Visitor},
};
use serde_json::value::RawValue;

use crate::types::{Result, TraceSummary};

// A trace counts in microseconds.
const LONG_TASK: f64 = 50e3;
/// Layout shifts form one burst (a CLS session window) while each is within `BURST_GAP` of the previous one and within
/// `BURST_SPAN` of the first.
const BURST_GAP: f64 = 1e6;
const BURST_SPAN: f64 = 5e6;
/// INP ignores one of the slowest interactions as an outlier for each this many interactions.
const INTERACTIONS_PER_OUTLIER: usize = 50;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    trace_events: Gathered,
}

/// One trace event. `args` has a different shape for each event name, so it is parsed only once the name is known.
#[derive(Deserialize)]
struct Event<'a> {
    name: &'a str,
    #[serde(default)]
    ts: f64,
    #[serde(default)]
    dur: f64,
    pid: i64,
    tid: i64,
    #[serde(borrow)]
    args: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Args {
    name: String,
    frame: String,
    data: Data,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Data {
    frame: String,
    frames: Vec<Data>,
    #[serde(rename = "processId")]
    process: Option<i64>,
    #[serde(rename = "documentLoaderURL")]
    url: String,
    #[serde(rename = "interactionId")]
    interaction: u64,
    duration: f64,
    had_recent_input: bool,
    weighted_score_delta: f64,
}

/// The relevant events of a trace. They are collected first and evaluated afterwards, because they are unordered and
/// some belong to other tabs.
#[derive(Default)]
struct Gathered {
    frames: HashSet<String>,
    processes: HashSet<i64>,
    main_threads: HashSet<(i64, i64)>,
    /// Navigation starts, paints and layout shifts, each with its frame id and timestamp. A shift also has its score.
    loads: Vec<(String, f64)>,
    paints: Vec<(String, f64)>,
    shifts: Vec<(String, f64, f64)>,
    /// The longest event of each interaction, in milliseconds.
    interactions: HashMap<(String, u64), f64>,
    long_tasks: Vec<((i64, i64), f64)>,
}

impl Gathered {
    fn add(&mut self, event: &Event<'_>) -> Option<()> {
        let args = || serde_json::from_str::<Args>(event.args?.get()).ok();
        let thread = (event.pid, event.tid);
        match event.name {
            "RunTask" if event.dur > LONG_TASK => self.long_tasks.push((thread, event.dur)),
            "thread_name" if args()?.name == "CrRendererMain" => drop(self.main_threads.insert(thread)),
            "TracingStartedInBrowser" => args()?.data.frames.into_iter().for_each(|frame| self.add_frame(frame)),
            "FrameCommittedInBrowser" | "ProcessReadyInBrowser" => self.add_frame(args()?.data),
            "navigationStart" => self.loads.push((args().filter(|args| !args.data.url.is_empty())?.frame, event.ts)),
            "largestContentfulPaint::Candidate" => self.paints.push((args()?.frame, event.ts)),
            "LayoutShift" => {
                let Args { frame, data, .. } = args().filter(|args| !args.data.had_recent_input)?;
                self.shifts.push((frame, event.ts, data.weighted_score_delta));
            }
            "EventTiming" => {
                let data = args().filter(|args| args.data.interaction != 0)?.data;
                let longest = self.interactions.entry((data.frame, data.interaction)).or_default();
                *longest = longest.max(data.duration);
            }
            _ => {}
        }
        Some(())
    }

    fn add_frame(&mut self, frame: Data) {
        self.frames.insert(frame.frame);
        self.processes.extend(frame.process);
    }

    fn lcp(&self, main_frame: &str) -> Option<f64> {
        let latest = |events: &[(String, f64)]| {
            events.iter().filter(|(frame, _)| frame == main_frame).map(|(_, at)| *at).reduce(f64::max)
        };
        Some(latest(&self.paints)? - latest(&self.loads)?).filter(|time| *time >= 0.0)
    }

    fn cls(&self) -> f64 {
        let mut shifts: Vec<_> = self.shifts.iter().filter(|(frame, ..)| self.frames.contains(frame)).collect();
        shifts.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (mut worst, mut burst, mut first, mut last) = (0.0_f64, 0.0, f64::MIN, f64::MIN);
        for &(_, at, score) in shifts {
            if at - last >= BURST_GAP || at - first >= BURST_SPAN {
                (burst, first) = (0.0, at);
            }
            (burst, last) = (burst + score, at);
            worst = worst.max(burst);
        }
        worst
    }

    fn inp(&self) -> Option<f64> {
        let ours = self.interactions.iter().filter(|((frame, _), _)| self.frames.contains(frame));
        let mut times: Vec<_> = ours.map(|(_, time)| *time).collect();
        times.sort_by(|a, b| b.total_cmp(a));
        times.get(times.len() / INTERACTIONS_PER_OUTLIER).copied()
    }
}

impl<'de> Deserialize<'de> for Gathered {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Gathered {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list of trace events")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut events: A) -> Result<Self, A::Error> {
        while let Some(event) = events.next_element::<Box<RawValue>>()? {
            if let Ok(event) = serde_json::from_str(event.get()) {
                self.add(&event);
            }
        }
        Ok(self)
    }
}

pub(crate) fn summarise(trace: impl io::Read, main_frame: &str) -> Option<TraceSummary> {
    let File { trace_events: mut gathered } = serde_json::from_reader(io::BufReader::new(trace)).ok()?;
    gathered.frames.insert(main_frame.to_owned());
    let is_ours =
        |thread: &(i64, i64)| gathered.processes.contains(&thread.0) && gathered.main_threads.contains(thread);
    let long_tasks = gathered.long_tasks.iter().filter(|(thread, _)| is_ours(thread)).map(|(_, time)| *time);
    let milliseconds = |microseconds: f64| (microseconds / 1e3).round() as u64;
    Some(TraceSummary {
        lcp_ms: gathered.lcp(main_frame).map(milliseconds),
        cls: (gathered.cls() * 1e4).round() / 1e4,
        inp_ms: gathered.inp().map(|time| time.round() as u64),
        long_tasks: long_tasks.clone().count(),
        longest_task_ms: milliseconds(long_tasks.fold(0.0, f64::max)),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn event(name: &str, milliseconds: u64, args: Value) -> Value {
        json!({"args": args, "name": name, "ts": milliseconds * 1000, "pid": 1, "tid": 1})
    }

    fn summary(events: Vec<Value>) -> TraceSummary {
        summarise(json!({"traceEvents": events, "metadata": {}}).to_string().as_bytes(), "main").unwrap()
    }

    #[test]
    fn lcp_is_the_last_candidate_of_the_last_page() {
        let load = |at, url| event("navigationStart", at, json!({"frame": "main", "data": {"documentLoaderURL": url}}));
        let paint = |at, frame| event("largestContentfulPaint::Candidate", at, json!({"frame": frame}));
        let mut events = vec![paint(1700, "main"), paint(1200, "main"), paint(1900, "other"), load(1100, "")];
        assert_eq!(summary(events.clone()).lcp_ms, None);
        events.extend([load(1000, "http://a.test/"), load(10, "http://a.test/")]);
        assert_eq!(summary(events.clone()).lcp_ms, Some(700));
        events.push(load(2000, "http://a.test/blank"));
        assert_eq!(summary(events).lcp_ms, None);
    }

    #[test]
    fn cls_is_the_worst_burst_without_shifts_that_follow_input() {
        let shift = |at, frame, by_input| {
            let data = json!({"weighted_score_delta": 0.1, "had_recent_input": by_input});
            event("LayoutShift", at, json!({"frame": frame, "data": data}))
        };
        let cls = |times: &[u64]| summary(times.iter().map(|at| shift(*at, "main", false)).collect()).cls;
        assert_eq!(cls(&[3000, 0, 3500, 500, 4000]), 0.3);
        assert_eq!(cls(&[0, 900, 1800, 2700, 3600, 4500, 5400, 6300]), 0.6);
        assert_eq!(summary(vec![shift(0, "main", true), shift(1, "other tab", false)]).cls, 0.0);
    }

    #[test]
    fn inp_passes_over_one_interaction_in_fifty() {
        let timing = |id: u64, time: u64| {
            event("EventTiming", 0, json!({"data": {"frame": "main", "interactionId": id, "duration": time}}))
        };
        let inp = |count| summary((0..=count).flat_map(|id| [timing(id, 1000 - id), timing(id, 1)]).collect()).inp_ms;
        assert_eq!([0, 49, 50].map(inp), [None, Some(999), Some(998)]);
    }

    #[test]
    fn long_tasks_count_only_on_the_tabs_main_threads() {
        let task = |pid, tid, time: u64| json!({"name": "RunTask", "pid": pid, "tid": tid, "dur": time * 1000});
        let named = |pid| json!({"name": "thread_name", "pid": pid, "tid": 1, "args": {"name": "CrRendererMain"}});
        let started = event("TracingStartedInBrowser", 0, json!({"data": {"frames": [{"processId": 7}]}}));
        let odd = event("LayoutShift", 0, json!({"data": "text"}));
        let tasks = [task(7, 1, 50), task(7, 1, 51), task(7, 1, 120), task(7, 2, 900), task(8, 1, 900)];
        let found = summary([started, odd, named(7), named(8), json!(3)].into_iter().chain(tasks).collect());
        assert_eq!((found.long_tasks, found.longest_task_ms), (2, 120));
        assert_eq!(summarise(&br#"{"traceEvents":[{}"#[..], "main"), None);
    }
}
