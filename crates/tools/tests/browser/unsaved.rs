//! Which work keeps a browser past its idle limit.

use serde_json::json;

use crate::harness::{Agent, assert_has};

fn has_unsaved_work(agent: &Agent) -> bool {
    agent.runtime.block_on(agent.tools.session().has_unsaved_work())
}

#[test]
fn input_is_unsaved_until_the_page_has_sent_it_or_let_it_go() {
    let agent = Agent::new();
    let form = |fields: &str, then: &str| {
        format!("<form onsubmit='event.preventDefault(); {then}'>{fields}<button>Go</button></form>")
    };
    for (page, is_unsaved_after_click) in [
        (form("<input id=a>", ""), false),
        (form("<textarea id=a></textarea>", "a.value = ``"), false),
        (form("<textarea id=a></textarea>", "this.remove()"), false),
        (form("<textarea id=a></textarea>", "this.after(`Not sent`)"), true),
        ("<form action=/next><textarea id=a></textarea><button>Go</button></form>".to_owned(), false),
        ("<input id=a><button onclick=a.remove()>Next step</button>".to_owned(), true),
        ("<div id=a contenteditable>Old</div><button>Bold</button>".to_owned(), true),
    ] {
        agent.open(&page);
        assert!(!has_unsaved_work(&agent), "{page}");
        agent.fill("#a", "An essay");
        assert!(has_unsaved_work(&agent), "{page}");
        agent.click("button");
        assert_eq!(has_unsaved_work(&agent), is_unsaved_after_click, "{page}");
    }
}

#[test]
fn input_counts_in_any_frame_of_any_tab() {
    let agent = Agent::new();
    agent.page("/frame", "<input type=checkbox aria-label=Agree>");
    agent.open("<iframe src='{other}/frame'></iframe>");
    assert!(!has_unsaved_work(&agent));
    agent.ok(json!({"action": "check", "selector": "checkbox \"Agree\""}));
    agent.ok(json!({"action": "tab_new"}));
    assert!(has_unsaved_work(&agent));
    agent.runtime.block_on(agent.tools.session().close_idle(std::time::Duration::from_secs(1)));
    assert_has(&agent.fails("session_lost", json!({"action": "snapshot"}))["notes"], "input that a page had not sent");
}
