//! `select` on the dropdowns that pages and their libraries draw.

use serde_json::{Value, json};

use crate::harness::Agent;

const TOGGLES: &str = "<script>face.onclick = () => list.hidden = !list.hidden</script>";

fn select(selector: &str, value: &str) -> Value {
    json!({"action": "select", "selector": selector, "values": [value]})
}

#[test]
fn a_face_that_still_shows_another_option_is_a_refusal() {
    let agent = Agent::on(&format!(
        r#"<button id=face aria-haspopup=listbox>Plan 10</button>
        <ul id=list role=listbox hidden onclick="hidden = true"><li role=option>Plan 1<li role=option>Plan 10<li role=option>Free</ul>{TOGGLES}"#
    ));
    agent.fails("change_refused", select("#face", "Free"));
    agent.fails("change_refused", select("#face", "Plan 1"));
    agent.ok(select("#face", "Plan 10"));
}

#[test]
fn an_option_answers_to_its_first_line_if_no_other_does() {
    let agent = Agent::on(&format!(
        r#"<button id=face>Town ▾</button><ul id=list hidden onclick="hidden = true; log.push(face.textContent = event.target.closest('li').id)">
        <li role=option id=pe><b>Li</b>ma<div>Peru</div><li role=option id=es>Córdoba<div>Spain</div><li role=option id=ar>Córdoba<div>Argentina</div></ul>{TOGGLES}"#
    ));
    agent.fails("option_not_found", select("#face", "Córdoba"));
    agent.ok(select("#face", "Lima"));
    assert_eq!(agent.log(), json!(["pe"]));
}

#[test]
fn a_list_that_draws_only_what_is_in_view_is_scrolled() {
    let agent = Agent::on(
        r#"<div id=face role=combobox>Pick</div><div id=list role=listbox hidden style="height:200px;overflow:auto"><div id=all style="height:800px;position:relative"></div></div><script>
        const option = n => n < 40 ? `<div role=option style="position:absolute;top:${n * 20}px">Town ${n}</div>` : '';
        const draw = () => all.innerHTML = Array.from({length: 11}, (_, at) => option(at + (list.scrollTop / 20 | 0))).join('');
        list.onscroll = draw;
        face.onclick = () => { list.hidden = !list.hidden; draw() };
        list.onclick = event => { log.push(face.textContent = event.target.textContent); list.hidden = true }</script>"#,
    );
    agent.ok(select("#face", "Town 33"));
    agent.ok(select("#face", "Town 2"));
    assert_eq!(agent.fails("option_not_found", select("#face", "Town 77"))["options"].as_array().unwrap().len(), 40);
    assert_eq!(agent.log(), json!(["Town 33", "Town 2"]));
}

#[test]
fn hidden_selects_and_suggestion_lists_are_set_and_a_plain_button_is_left_alone() {
    let agent = Agent::on(&format!(
        r#"<select id=real hidden><option value=s>Small<option value=l>Large</select><div id=face class=fancy-select>Small</div>
        <ul id=list hidden onclick="hidden = true; face.textContent = event.target.textContent; real.selectedIndex = event.target.value"><li value=0>Small<li value=1>Large</ul>
        <input id=tea list=teas><datalist id=teas><option value=Sencha><option value=Assam></datalist>
        <button class="btn select-all" onclick="log.push('all')">Select all</button>{TOGGLES}"#
    ));
    agent.ok(select("#real", "l"));
    agent.ok(select("#tea", "Assam"));
    assert_eq!(agent.fails("option_not_found", select("#tea", "Mate"))["options"], json!(["Sencha", "Assam"]));
    agent.fails("not_select", select("button", "all"));
    assert_eq!(agent.js("[real.value, tea.value, log]"), json!(["l", "Assam", []]));
}

#[test]
fn a_list_with_the_same_id_in_another_component_is_not_this_one() {
    let agent = Agent::on(
        r#"<div id=fruit></div><div id=extras></div><script>
        for (const host of [fruit, extras]) {
          const root = host.attachShadow({mode: 'open'});
          root.innerHTML = `<input role=combobox aria-label=${host.id} aria-controls=list readonly value=Fig>
            <ul id=list role=listbox aria-multiselectable=${host === extras} hidden>
            <li role=option aria-selected=true>Fig<li role=option>Plum</ul>`;
          const [face, list] = root.children;
          face.onclick = () => list.hidden = !list.hidden;
          list.onclick = event => { list.hidden = true; log.push(face.value = event.target.textContent.trim()) };
        }</script>"#,
    );
    agent.ok(select("combobox \"fruit\"", "Plum"));
    assert_eq!(agent.js("log"), json!(["Plum"]));
}
