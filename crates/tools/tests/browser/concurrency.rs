//! Calls that are sent together give what each gives alone.

use std::fs;

use serde_json::{Value, json};
use tabwire_policy::Fence;
use tabwire_testkit::Response;

use crate::harness::{Agent, assert_has, text};

const SEED: u64 = 0x5eed_2b1d;
const PAIRS: usize = 36;

/// Each action uses a part of the page that no other does, so neither order changes what the other gives.
const PAGE: &str = "<input id=name aria-label=Name><select id=size aria-label=Size><option>S<option>L</select>
    <label><input id=gift type=checkbox>Gift</label><button id=go onclick='this.after(`Went`)'>Go</button>
    <button id=idle>Idle</button><a id=file href=/file-TAB>File</a><a id=blank href=/file-TAB target=_blank>Blank</a>
    <a id=help href=/help?TAB target=_blank>Help</a><button id=ask onclick='alert(`From TAB`)'>Ask</button>
    <button id=leak onclick='fetch(`http://TAB.test/`).catch(() => {})'>Leak</button><p id=words>Words of TAB</p>
    <input id=first aria-label=First><input id=last aria-label=Last><script>console.log('Hello from TAB')</script>";

fn actions() -> Vec<Value> {
    let click = |selector| json!({"action": "click", "selector": selector});
    let fill = |selector| json!({"action": "fill", "selector": selector, "value": "Ada"});
    vec![
        fill("#name"),
        json!({"action": "select", "selector": "#size", "values": ["L"]}),
        json!({"action": "check", "selector": "#gift"}),
        click("#go"),
        click("#idle"),
        click("#file"),
        click("#help"),
        click("#ask"),
        click("#leak"),
        json!({"action": "download", "selector": "#file"}),
        json!({"action": "download", "selector": "#blank"}),
        json!({"action": "batch", "actions": [fill("#first"), fill("#last")]}),
        json!({"action": "console", "level": "info"}),
        json!({"action": "read", "selector": "#words"}),
        json!({"action": "evaluate", "selector": "#words", "script": "element => element.textContent"}),
        json!({"action": "screenshot", "selector": "#words"}),
        json!({"action": "tabs"}),
    ]
}

/// What must be the same in any order. Ids, refs, free file names and the focus are not.
fn essence(result: &Value) -> Value {
    let each = |name: &str, pick: &dyn Fn(&Value) -> Value| {
        result[name].as_array().into_iter().flatten().map(pick).collect::<Vec<_>>()
    };
    let content = |path: &Value| json!(path.as_str().map(|path| fs::read_to_string(path).unwrap()));
    let changes = text(&result["changes"]);
    json!({
        "ok": result["ok"],
        "error": result["error"]["code"],
        "noEffect": result["noEffect"],
        "changes": (["Went", "\"Name\"", "\"Size\"", "\"Gift\"", "\"First\"", "\"Last\""].map(|it| changes.contains(it))),
        "file": content(&result["path"]),
        "downloads": each("downloads", &|download| content(&download["path"])),
        "newTabs": each("newTabs", &|tab| tab["url"].clone()),
        "blocked": result["blocked"],
        "dialogs": result["dialogs"],
        "text": result["text"],
        "value": result["value"],
        "greeted": result["messages"].to_string().matches("Hello from t1").count(),
    })
}

fn attachment(name: &str) -> Response {
    Response::ok("text/plain", format!("the file of {name}"))
        .header("Content-Disposition", &format!("attachment; filename={name}.txt"))
}

struct TwoTabs(Agent);

impl TwoTabs {
    fn new() -> Self {
        let agent = Agent::with(|config| config.fence = Fence::new(Some(&["127.0.0.1".to_owned()]), &[]).unwrap());
        agent.page("/help", "Help");
        for tab in ["t1", "t2"] {
            agent.page(&format!("/{tab}"), &PAGE.replace("TAB", tab));
            agent.site.route(&format!("/file-{tab}"), move |_| attachment(tab));
        }
        agent.ok(json!({"action": "open", "url": agent.site.url("/t1")}));
        agent.ok(json!({"action": "tab_new", "url": agent.site.url("/t2")}));
        Self(agent)
    }

    fn reset(&self, used: &[&str]) {
        for tab in self.0.ok(json!({"action": "tabs"}))["tabs"].as_array().unwrap().iter().skip(2) {
            self.0.call(json!({"action": "tab_close", "tabId": tab["id"]}));
        }
        for tab in used {
            self.0.ok(json!({"action": "console", "tabId": tab, "clear": true}));
            self.0.ok(json!({"action": "reload", "tabId": tab}));
        }
    }
}

fn in_tab(mut action: Value, tab: &str) -> Value {
    if action["action"] != "tabs" {
        action["tabId"] = tab.into();
    }
    action
}

#[test]
fn random_pairs_give_what_each_action_gives_alone() {
    let (tabs, actions) = (TwoTabs::new(), actions());
    let mut alone = std::collections::HashMap::new();
    let mut state = SEED;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % below
    };
    for round in 0..PAIRS {
        let (one, second_tab) = (random(actions.len()), ["t2", "t1", "t2"][round % 3]);
        // In a single tab, pick two different actions, because a repeated action would find its work already done.
        let other = match second_tab {
            "t1" => (one + 1 + random(actions.len() - 1)) % actions.len(),
            _ => random(actions.len()),
        };
        let picked = [(one, "t1"), (other, second_tab)];
        let pair = picked.map(|(index, tab)| in_tab(actions[index].clone(), tab));
        let expected = [0, 1].map(|at| {
            let run = || {
                let result = essence(&tabs.0.ok(pair[at].clone()));
                tabs.reset(&[picked[at].1]);
                result
            };
            alone.entry(picked[at]).or_insert_with(run).clone()
        });
        let results = tabs.0.together(pair.clone());
        assert_eq!(results.each_ref().map(essence), expected, "round {round}: {pair:?} gave {results:?}");
        tabs.reset(&["t1", "t2"]);
    }
}

#[test]
fn each_download_saves_its_own_tabs_file_whichever_answers_first() {
    let tabs = TwoTabs::new();
    let (agent, slow) = (&tabs.0, tabs.0.site.gate("/file-t1"));
    let download = |tab| json!({"action": "download", "selector": "#file", "tabId": tab, "path": format!("{tab}.txt")});
    std::thread::scope(|scope| {
        let first = scope.spawn(|| agent.ok(download("t1")));
        slow.wait_for_request();
        agent.ok(download("t2"));
        slow.open();
        first.join().unwrap();
    });
    for tab in ["t1", "t2"] {
        assert_eq!(
            fs::read_to_string(agent.folder().join(format!("{tab}.txt"))).unwrap(),
            format!("the file of {tab}")
        );
    }
}

#[test]
fn a_download_does_not_take_the_late_file_of_an_earlier_click() {
    let agent = Agent::on("<a id=one href=/one download>One</a> <a id=two href=/two download>Two</a>");
    for name in ["one", "two"] {
        agent.site.route(&format!("/{name}"), move |_| attachment(name));
    }
    let (one, two) = (agent.site.gate("/one"), agent.site.gate("/two"));
    agent.click("#one");
    let result = std::thread::scope(|scope| {
        let second = scope.spawn(|| agent.ok(json!({"action": "download", "selector": "#two", "timeoutMs": 60_000})));
        two.wait_for_request();
        one.open();
        // The same file, asked for later from another tab, gives the first answer time to be announced.
        let other = agent.ok(json!({"action": "tab_new"}))["tabId"].take();
        agent.ok(json!({"action": "open", "tabId": other, "url": agent.site.url("/one")}));
        two.open();
        second.join().unwrap()
    });
    assert_eq!(fs::read_to_string(text(&result["path"])).unwrap(), "the file of two");
    assert_has(&result["downloads"], "one.txt");
}

#[test]
fn a_batch_stays_in_its_tab_and_no_call_comes_between_its_steps() {
    let agent =
        Agent::on("<button onclick='log.push(1); fetch(`/slow`)'>One</button><a href=# onclick='log.push(2)'>Two</a>");
    let slow = agent.site.gate("/slow");
    let steps = ["button", "a"].map(|selector| json!({"action": "click", "selector": selector}));
    let between = std::thread::scope(|scope| {
        let batch = scope.spawn(|| agent.ok(json!({"action": "batch", "actions": steps})));
        slow.wait_for_request();
        let between = scope.spawn(|| agent.ok(json!({"action": "evaluate", "tabId": "t1", "script": "log"})));
        agent
            .ok(json!({"action": "tab_new", "url": agent.page("/other", "<a href=# onclick='log.push(3)'>Three</a>")}));
        slow.open();
        batch.join().unwrap();
        between.join().unwrap()
    });
    assert_eq!((&between["value"], agent.log()), (&json!([1, 2]), json!([])));
}
