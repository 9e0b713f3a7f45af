//! PDFs, traces and heap snapshots.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Agent, assert_has, assert_lacks, text};

fn content(result: &Value) -> Vec<u8> {
    let bytes = fs::read(text(&result["path"])).unwrap();
    assert_eq!(result["bytes"], bytes.len());
    bytes
}

#[track_caller]
fn assert_private(#[cfg_attr(not(unix), allow(unused_variables))] result: &Value) {
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(text(&result["path"])).unwrap()) & 0o077, 0);
}

#[test]
fn a_pdf_has_the_pages_and_the_paper_that_were_asked_for() {
    let agent = Agent::on("<style>@page { size: 300pt 200pt } p { break-after: page }</style><p>One<p>Two</p>Three");
    let printed = |mut arguments: Value| {
        arguments["action"] = "pdf".into();
        let result = agent.ok(arguments);
        let file = String::from_utf8_lossy(&content(&result)).into_owned();
        assert!(file.starts_with("%PDF-") && file.trim_end().ends_with("%%EOF"));
        let sides = file.split("/MediaBox [0 0 ").nth(1).unwrap().split([' ', ']']).take(2);
        let sides: Vec<_> = sides.map(|side| (side.parse::<f64>().unwrap() / 10.0).round() as u32).collect();
        json!([result["pages"], sides])
    };
    assert_eq!(printed(json!({})), json!([3, [30, 20]]));
    agent.open("<style>p { break-after: page }</style><p>One<p>Two</p>Three");
    assert_eq!(printed(json!({"path": "out/a.pdf", "mkdir": true, "pages": "2-"})), json!([2, [61, 79]]));
    assert_eq!(
        printed(json!({"path": "page.pdf", "overwrite": true, "paper": "A4", "landscape": true})),
        json!([3, [84, 60]])
    );
    for pages in ["9", "3-1", "one"] {
        agent.fails("invalid_arguments", json!({"action": "pdf", "pages": pages}));
    }
    assert_eq!(agent.files(), ["out", "page.pdf"]);
}

#[test]
fn a_trace_has_the_figures_that_the_page_itself_observes() {
    let agent = Agent::new();
    let url = agent.page(
        "/",
        "<div id=banner></div><h1>A headline that is the largest paint</h1>
        <button onclick='for (const end = performance.now() + 150; performance.now() < end;);'>Slow</button><script>
        const seen = type => new Promise(done => new PerformanceObserver(list => done(list.getEntries().at(-1)))
            .observe({type, buffered: true}));
        const [paint, input] = ['largest-contentful-paint', 'first-input'].map(seen);
        const shift = paint.then(() => { banner.style.height = '300px'; return seen('layout-shift') });
        </script>",
    );
    agent.ok(json!({"action": "trace_start", "path": "load.json"}));
    agent.fails("invalid_arguments", json!({"action": "trace_start"}));
    agent.ok(json!({"action": "open", "url": url}));
    let (lcp, cls): (f64, f64) =
        serde_json::from_value(agent.js("async () => [(await paint).startTime, (await shift).value]")).unwrap();
    agent.click("button");
    let inp = agent.js("async () => (await input).duration").as_f64().unwrap();

    fs::write(agent.folder().join("load.json"), "mine").unwrap();
    assert_has(&agent.fails("file_exists", json!({"action": "trace_stop"}))["message"], "the trace is kept");
    let trace = agent.ok(json!({"action": "trace_stop", "overwrite": true}));
    // A page's own clock is rounded to 4 or 8 ms.
    for (name, observed, slack) in [("lcpMs", lcp, 10.0), ("cls", cls, 0.0001), ("inpMs", inp, 10.0)] {
        assert!(
            (trace[name].as_f64().unwrap() - observed).abs() <= slack && observed > 0.0,
            "{name} {observed} {trace}"
        );
    }
    assert!(trace["longTasks"].as_u64() >= Some(1) && trace["longestTaskMs"].as_u64() >= Some(149), "{trace}");
    let file: Value = serde_json::from_slice(&content(&trace)).unwrap();
    for name in ["TracingStartedInBrowser", "ProfileChunk"] {
        assert!(file["traceEvents"].as_array().unwrap().iter().any(|event| event["name"] == name), "{name}");
    }
    assert_private(&trace);

    agent.ok(json!({"action": "trace_start"}));
    agent.fails("timeout", json!({"action": "trace_stop", "timeoutMs": 1}));
    let idle = agent.ok(json!({"action": "trace_stop"}));
    assert_eq!([&idle["lcpMs"], &idle["cls"], &idle["inpMs"]], [&json!(null), &json!(0.0), &json!(null)]);
    assert_eq!(agent.files(), ["load.json", "trace.json"]);

    agent.ok(json!({"action": "trace_start"}));
    agent.ok(json!({"action": "tab_close"}));
    assert!(String::from_utf8_lossy(&content(&agent.ok(json!({"action": "trace_stop"})))).contains("traceEvents"));

    // The path that the start named is taken by the time of the close.
    agent.ok(json!({"action": "trace_start", "path": "late.json"}));
    fs::write(agent.folder().join("late.json"), "mine").unwrap();
    assert_has(&agent.ok(json!({"action": "close"}))["notes"], "trace-3.json");
    assert_eq!(agent.files(), ["late.json", "load.json", "trace-2.json", "trace-3.json", "trace.json"]);
}

#[test]
fn a_heap_snapshot_names_what_leaks() {
    let agent = Agent::on(
        "<input type=password><script>
        class Leak { constructor(at) { this.at = at } }
        const leaks = Array.from({length: 60000}, (_, at) => new Leak(at));
        const detached = Array.from({length: 25}, () => document.createElement('div'));
        </script>",
    );
    agent.fill("input", "hunter-4711");
    agent.js("() => { const Named = {'hunter-4711': class {}}['hunter-4711'];
        window.more = Array.from({length: 60000}, () => new Named) }");
    // Its pieces must not end up in the next file.
    agent.fails("timeout", json!({"action": "heap_snapshot", "timeoutMs": 20}));
    let heap = agent.ok(json!({"action": "heap_snapshot"}));
    let leak = heap["largest"].as_array().unwrap().iter().find(|class| class["name"] == "Leak");
    assert!(leak.unwrap()["count"].as_u64() >= Some(60_000), "{heap}");
    assert_eq!(heap["detachedNodes"], 25);
    assert_has(&heap["largest"], "[password]");
    assert_lacks(&heap, "hunter");

    #[derive(serde::Deserialize)]
    struct File {
        snapshot: Value,
    }
    assert_eq!(serde_json::from_slice::<File>(&content(&heap)).unwrap().snapshot["node_count"], heap["nodes"]);
    assert_private(&heap);
    assert_eq!(agent.files(), ["page.heapsnapshot"]);
}
