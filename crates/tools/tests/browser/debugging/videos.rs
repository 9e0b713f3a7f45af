//! Videos, made and played back by a real ffmpeg.

use std::process::Command;

use serde_json::{Value, json};

use super::through_relay;
use crate::harness::{Agent, assert_has, text};

/// The colours that the middle of a video goes through, as letters.
fn colours(video: &Value) -> String {
    let mut play = Command::new("ffmpeg");
    play.args(["-loglevel", "error", "-i", text(&video["path"]), "-vf", "crop=2:2,scale=1:1", "-pix_fmt", "rgb24"]);
    let played = play.args(["-f", "rawvideo", "-"]).output().unwrap();
    assert!(played.status.success(), "{}", String::from_utf8_lossy(&played.stderr));
    let letter = |pixel: &[u8]| match pixel {
        [200..=255, ..50, ..50] => Some('r'),
        [..50, 200..=255, ..50] => Some('g'),
        [..50, ..50, 200..=255] => Some('b'),
        _ => None,
    };
    let mut letters: Vec<_> = played.stdout.chunks(3).filter_map(letter).collect();
    letters.dedup();
    letters.into_iter().collect()
}

/// Shows a colour for enough frames that the video has to have it.
fn show(agent: &Agent, colour: &str) {
    agent.js(&format!(
        "async () => {{
            document.documentElement.style.background = '{colour}';
            for (let frame = 0; frame < 30; frame += 1) document.body.textContent = await new Promise(requestAnimationFrame);
        }}"
    ));
}

#[test]
fn a_video_follows_its_tab_and_outlasts_it() {
    let agent = Agent::on("<body>");
    show(&agent, "#f00");
    agent.ok(json!({"action": "record_start"}));
    agent.fails("invalid_arguments", json!({"action": "record_start"}));
    show(&agent, "#f00");
    agent.ok(json!({"action": "open", "url": agent.site.cross_url("/")}));
    show(&agent, "#0f0");
    assert_has(&agent.fails("invalid_arguments", json!({"action": "record_stop", "path": "a.gif"}))["message"], "kept");
    agent.emulate(json!({"device": "iPhone 15"}));
    show(&agent, "#00f");
    agent.ok(json!({"action": "tab_close"}));
    let video = agent.ok(json!({"action": "record_stop"}));
    assert_eq!(colours(&video), "rgb");
    assert!(std::fs::read(text(&video["path"])).unwrap().starts_with(b"\x1a\x45\xdf\xa3"));

    agent.open("<html style='background: #0f0'>");
    agent.ok(json!({"action": "record_start", "path": "-new %d/still.mp4", "mkdir": true}));
    let still = agent.ok(json!({"action": "record_stop"}));
    assert_eq!((colours(&still), &std::fs::read(text(&still["path"])).unwrap()[4..8]), ("g".to_owned(), &b"ftyp"[..]));
    assert_eq!(agent.files(), ["-new %d", "recording.webm"]);
    agent.ok(json!({"action": "record_start"}));
    assert_has(&agent.ok(json!({"action": "close"}))["notes"], "the video was saved to");
    assert_eq!(colours(&json!({"path": agent.folder().join("recording-2.webm")})), "g");
}

#[test]
fn a_video_goes_on_after_a_dropped_link() {
    let (_browser, relay, agent) = through_relay(|_| {});
    agent.open("<body>");
    agent.ok(json!({"action": "record_start"}));
    show(&agent, "#f00");
    relay.cut();
    agent.snapshot();
    show(&agent, "#0f0");
    show(&agent, "#00f");
    assert_eq!(colours(&agent.ok(json!({"action": "record_stop"}))), "rgb");
}

#[test]
fn without_ffmpeg_nothing_starts() {
    let agent = Agent::with(|config| config.ffmpeg_path = Some("no-such-ffmpeg".into()));
    assert_has(&agent.fails("unsupported", json!({"action": "record_start"}))["hint"], "install ffmpeg");
    assert_eq!(agent.ok(json!({"action": "status"}))["state"], "not_started");
}

#[cfg(unix)]
#[test]
fn a_video_outlasts_the_replacement_of_a_killed_browser_and_a_lost_trace_is_told() {
    let agent = Agent::on("<html style='background: #0f0'>");
    agent.ok(json!({"action": "record_start"}));
    agent.ok(json!({"action": "trace_start"}));
    let pid = agent.ok(json!({"action": "status"}))["browserPid"].to_string();
    assert!(Command::new("kill").args(["-KILL", &pid]).status().unwrap().success());
    agent.fails("session_lost", json!({"action": "evaluate", "script": "new Promise(() => {})"}));
    let opened = agent.open("<html style='background: #f00'>");
    assert_has(&opened["notes"], "the trace was lost");
    assert_has(&opened["notes"], "record_stop saves it");
    assert_eq!(colours(&agent.ok(json!({"action": "record_stop"}))), "g");
}
