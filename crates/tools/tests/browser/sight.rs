//! What results show of a page, and what they keep out.

use serde_json::json;

use crate::harness::{Agent, assert_has, assert_lacks};

#[test]
fn text_that_is_laid_out_but_not_painted_is_left_out() {
    let agent = Agent::on(
        r#"<p style="filter: blur(0) opacity(0)">unseen</p><p style="filter: opacity(.5)">Faded</p>
        <section aria-labelledby=h><h2 id=h style="opacity: 0">unseen</h2><table><caption style="font-size: 0">unseen</caption><tr><td>1<td>2</table></section>
        <iframe width=0 height=0 srcdoc="unseen"></iframe>
        <svg><text y=20 fill=none>unseen</text><text y=40 fill-opacity=0>unseen</text><text y=60 fill=none stroke=red>Outlined</text></svg>"#,
    );
    for action in ["snapshot", "read"] {
        let result = agent.ok(json!({"action": action}));
        assert_lacks(&result, "unseen");
        assert_has(&result, "Faded");
        assert_has(&result, "Outlined");
    }
}

#[test]
fn an_editor_keeps_runs_of_plain_and_no_break_spaces() {
    let agent = Agent::on("<div contenteditable><p>a  b</p><p>&nbsp; &nbsp; c</p></div>");
    assert_has(&json!(agent.snapshot()), r#"value="a b\n    c""#);
}

#[test]
fn rows_under_a_listener_on_their_table_or_box_have_refs() {
    let agent = Agent::on(
        r#"<table onclick="log.push(event.target.closest('tr').id)"><tr id=ada><td>Ada<tr id=bo><td>Bo</table>
        <div onclick="log.push(event.target.id)"><div class=song id=x>Intro</div><div class="song on">Verse</div><div class=song>Outro</div></div>"#,
    );
    agent.click(agent.ref_of("Bo").trim_end_matches(':'));
    agent.click(&agent.ref_of("Intro"));
    assert_eq!(agent.log(), json!(["bo", "x"]));
}

#[test]
fn a_password_stays_out_of_dotted_fields_the_console_and_the_address() {
    let agent = Agent::on(
        r#"<input aria-label=PIN style="-webkit-text-security: disc" value=4711>
        <input id=short type=password oninput="console.error('tried ' + value)"><form><input id=word name=pw type=password></form>"#,
    );
    assert_lacks(&json!(agent.snapshot()), "4711");
    assert_has(&agent.fill("#short", "otter7")["consoleErrors"], "tried [password]");
    let sent = agent.ok(json!({"action": "fill", "selector": "#word", "value": "walrus", "submit": true}));
    assert_has(&sent["url"], "pw=[password]");
}

#[test]
fn what_is_typed_into_an_empty_dotted_field_stays_out_of_the_console() {
    let agent =
        Agent::on(r#"<input id=pin style="-webkit-text-security: disc" oninput="console.error('tried ' + value)">"#);
    assert_has(&agent.fill("#pin", "otter7")["consoleErrors"], "tried [password]");
}

#[test]
fn any_field_that_draws_dots_keeps_its_value_to_itself() {
    let agent = Agent::on(
        r#"<style>textarea { -webkit-text-security: disc }</style><textarea aria-label=Key>otter7</textarea><div id=host></div>
        <script>host.attachShadow({mode: 'closed'}).innerHTML =
          '<input aria-label=PIN value=heron3 style="-webkit-text-security: disc">'</script>"#,
    );
    let seen = agent.ok(json!({"action": "snapshot"}));
    assert_has(&seen, "type=password filled");
    ["otter7", "heron3"].into_iter().for_each(|secret| assert_lacks(&seen, secret));
    assert_lacks(&agent.fill("textarea", "badger9"), "badger9");
}

#[test]
fn a_field_that_hides_its_value_is_not_empty() {
    let agent = Agent::on("<input id=pin value=otter7><button onclick=\"pin.type = 'password'\">Hide</button>");
    let changes = &agent.click("button")["changes"];
    assert_has(changes, "type=password filled");
    assert_lacks(changes, "empty");
}

#[test]
fn a_name_means_the_control_that_is_not_inert() {
    let agent =
        Agent::on(r#"<main inert><button>Save</button></main><button onclick="log.push('live')">Save</button>"#);
    agent.click("button \"Save\"");
    assert_eq!(agent.log(), json!(["live"]));
}

#[test]
fn text_that_blends_into_its_backdrop_is_left_out() {
    only_text_that_stands_out_is_shown(&Agent::new());
}

pub(crate) fn only_text_that_stands_out_is_shown(agent: &Agent) {
    agent.open(include_str!("camouflage.html"));
    let page = agent.snapshot();
    let seen: Vec<_> = page.lines().filter_map(|line| line.trim().strip_prefix("Seen ")?.parse::<u32>().ok()).collect();
    assert_eq!(seen, (1..=20).collect::<Vec<_>>(), "{page}");
    assert_lacks(&json!(page), "unseen");
    assert_lacks(&agent.ok(json!({"action": "read"})), "unseen");
    assert_eq!(agent.ok(json!({"action": "find", "text": "unseen"}))["matches"], json!([]));
}
