//! `script` can do what its steps can, and nothing else.

use std::fs;

use serde_json::{Value, json};
use tabwire_tools::Tier;

use crate::harness::{Agent, BRIEFLY, assert_has, assert_lacks};

const TASKS: &str = "<ul><li>Wash <button onclick='log.push(1); this.remove()'>Done 1</button>
    <li>Dry <button onclick='log.push(2); this.remove()'>Done 2</button></ul>";

fn script(code: &str) -> Value {
    json!({"action": "script", "code": code})
}

#[test]
fn a_loop_returns_its_value_its_log_and_what_changed() {
    let agent = Agent::on(TASKS);
    let result = agent.ok(script(
        "const { matches } = await browse({action: 'find', role: 'button'});
        for (const { ref } of matches) await browse({action: 'click', selector: ref});
        console.log('closed', { all: true });
        try { await browse({action: 'dance'}) } catch (error) { return new Map([[error.code, 2n]]) }",
    ));
    assert_eq!(
        json!([result["value"], result["steps"], result["log"]]),
        json!([{"invalid_arguments": "2"}, 4, [r#"closed {"all":true}"#]])
    );
    assert_has(&result["changes"], "Done 1");
    assert_eq!(agent.log(), json!([1, 2]));
}

#[test]
fn a_failure_that_the_code_does_not_catch_or_await_is_the_calls_error() {
    let agent = Agent::on(TASKS);
    for awaited in ["await", ""] {
        let result = agent.call(script(&format!(
            "await browse({{action: 'snapshot'}}); {awaited} browse({{action: 'back'}}); return 1"
        )));
        assert_eq!(
            json!([result["ok"], result["error"]["code"], result["failedStep"]]),
            json!([false, "no_history", 2])
        );
    }
    assert_has(&agent.fails("script_error", script("let a;\nnull.b"))["message"], "(line 2)");
    agent.fails("script_error", script("for for"));
    agent.fails("script_error", script("await new Promise(() => {})"));
    agent.fails("invalid_arguments", script("await browse({action: 'script', code: '1'})"));
}

#[test]
fn code_without_end_is_stopped_and_the_session_goes_on() {
    let agent = Agent::on(TASKS);
    let endless = [
        "for (;;) try { for (;;); } catch {}",
        "for (;;) await 0",
        "/(a*)*b/.test('a'.repeat(99))",
        "for (;;) await browse({action: 'wait', durationMs: 200}).catch(() => {})",
    ];
    for code in endless {
        let ending = agent.call(json!({"action": "script", "code": code, "timeoutMs": BRIEFLY / 5}));
        assert!(["timeout", "limit_exceeded"].map(Value::from).contains(&ending["error"]["code"]), "{code}: {ending}");
    }
    let too_much = [
        "const dig = () => 1 + dig(); dig()",
        "const all = []; for (;;) all.push(new Array(1e5).fill(1))",
        "let chain; for (;;) chain = [chain, 'x'.repeat(999).toUpperCase()]",
        "for (;;) await browse({action: 'dance'}).catch(() => {})",
    ];
    for code in too_much {
        agent.fails("limit_exceeded", script(code));
    }
    agent.click("text=Done 2");
}

#[test]
fn each_step_needs_its_own_tier() {
    let agent = Agent::with(|config| config.guards.allow = Tier::Read);
    agent.open(TASKS);
    assert_eq!(agent.ok(script("return (await browse({action: 'collect'})).count"))["value"], 2);
    agent.fails("not_permitted", script("await browse({action: 'click', selector: 'text=Done 1'})"));
    agent.fails("not_permitted", script("await browse({action: 'evaluate', script: '1'})"));
    assert!(agent.snapshot().contains("Done 1"));
}

#[test]
fn steps_are_masked_recorded_and_reported() {
    let mut agent = Agent::new();
    let [recording, report] = ["steps.jsonl", "report.html"].map(|name| agent.folder().join(name));
    agent.tools = agent.tools.clone().record(&recording).unwrap().report(&report).unwrap();
    agent.open("<input type=password aria-label=Word oninput='echo.textContent = value'><p id=echo></p>");
    let result = agent.ok(script(
        "await browse({action: 'fill', selector: 'input', value: 'plum-4711-' + 'tree'});
        return [...(await browse({action: 'read'})).text].reverse().join('')",
    ));
    assert_lacks(&result, "eert-1174");
    let (recording, report) = (fs::read_to_string(recording).unwrap(), fs::read_to_string(report).unwrap());
    assert!(recording.contains(r#""action":"fill""#) && recording.contains("${PASSWORD}"), "{recording}");
    assert!(report.contains("2. fill") && report.contains("3. read") && report.contains("4. script"));
    assert!(!report.contains("No picture"));
}
