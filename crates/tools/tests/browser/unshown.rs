//! Content that is there for any reader, although it is not shown at first; and content that never is.

use serde_json::json;

use crate::harness::{Agent, assert_has, assert_lacks};

#[test]
fn sections_that_fade_in_are_read_even_if_they_hide_again() {
    let agent = Agent::on(
        "<style>section { margin-top: 1500px; opacity: 0; transition: opacity .4s } .near { opacity: 1 }</style>
        <h1>Orchard</h1><section class=fades>Open from May.</section><section>unseen</section><section class=fades>Dogs are welcome.</section>
        <script>const observer = new IntersectionObserver(all => all.forEach(it => it.target.classList.toggle('near', it.isIntersecting)));
        document.querySelectorAll('.fades').forEach(section => observer.observe(section))</script>",
    );
    for action in ["read", "snapshot"] {
        let result = agent.ok(json!({"action": action}));
        for words in ["Open from May.", "Dogs are welcome."] {
            assert_has(&result["text"], words);
        }
        assert_lacks(&result, "unseen");
    }
    assert_eq!(agent.js("scrollY"), 0);
}

#[test]
fn a_picture_of_the_whole_page_has_its_lazy_images() {
    let agent = Agent::new();
    agent.site.file("/dot", "image/svg+xml", "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>");
    agent.open("<p style='height: 4300px'></p><img loading=lazy src=/dot width=9 height=9>");
    assert_eq!(agent.js("document.images[0].complete"), false);
    agent.ok(json!({"action": "screenshot", "fullPage": true}));
    assert_eq!(agent.js("[document.images[0].naturalWidth, scrollY]"), json!([9, 0]));
}

#[test]
fn find_leads_to_the_summary_of_closed_details() {
    let agent = Agent::on("<details><summary>Parking</summary><p>The yard takes <b>twelve</b> cars.<input></details>");
    assert_eq!(agent.snapshot(), "button \"Parking\" @e1 collapsed");
    let found = agent.ok(json!({"action": "find", "text": "twelve cars"}))["matches"][0].take();
    assert_eq!((&found["name"], &found["context"]), (&json!("Parking"), &json!("closed; it holds \"twelve cars\"")));
}

#[test]
fn a_cut_result_keeps_the_count_and_the_pager() {
    let rows: String = (0..200).map(|row| format!("<tr><td><input aria-label='Price {row}'><td>Item {row}")).collect();
    let page = format!(
        "<table>{rows}</table><p>1–200 of 731</p><b>1</b> <a href=?2>2</a> <a href=?3>3</a> <a href=?2>Next ›</a>"
    );
    let result = Agent::new().open(&page);
    for words in ["left out", "of 731", "link \"3\"", "link \"Next ›\""] {
        assert_has(&result["changes"], words);
    }
}

#[test]
fn a_click_brings_up_an_action_that_appears_on_hover() {
    let agent = Agent::new();
    for hidden in
        ["display: none", "visibility: hidden", "position: relative; left: -9999px", "opacity: 0; pointer-events: none"]
    {
        agent.open(&format!(
            "<style>li:not(:hover) span {{ {hidden} }}</style><ul><li>Ash <span><button onclick='log.push(1)'>Fell Ash</button></span>
            <li>Elm <span><button onclick='log.push(2)'>Fell Elm</button></span></ul>"
        ));
        agent.click("button \"Fell Elm\"");
        assert_eq!(agent.log(), json!([2]), "{hidden}");
    }
}

#[test]
fn every_item_of_a_roving_set_has_a_ref() {
    let agent = Agent::on(
        "<ul><li><span tabindex=-1>Ash</span> 3 kB<li><span tabindex=0>Elm</span> 5 kB</ul><p tabindex=-1>End",
    );
    assert_eq!(agent.snapshot(), "clickable \"Ash\" @e1\n3 kB\nclickable \"Elm\" @e2\n5 kB\nEnd");
}

#[test]
fn a_menus_branch_without_a_role_is_an_item_and_its_rule_is_none() {
    let agent = Agent::on(
        "<ul role=menu><li tabindex=0 aria-haspopup=true>New<li tabindex=0 style='height: 2px; list-style: none' onclick=0></ul>",
    );
    assert_eq!(agent.snapshot(), "menu\n menuitem \"New\" @e1 submenu");
}

#[test]
fn text_under_a_blank_box_is_left_out_and_text_under_a_pop_up_is_not() {
    let cover = "position: absolute; inset: 0; background: white";
    let agent = Agent::on(&format!(
        "<div style='position: relative'>unseen<div style='{cover}'></div></div>
        <div style='position: relative'>Behind<div style='{cover}'>Menu</div></div>
        <div style='position: relative'><div style='{cover}'></div><span style='position: relative'>Above</span></div>"
    ));
    assert_eq!(agent.snapshot(), "Behind\nMenu\nAbove");
}

#[test]
fn a_pane_beside_a_header_is_no_modal() {
    let agent = Agent::on(
        "<a href=/ style='position: absolute; top: 0'>Home</a>
        <div style='position: absolute; inset: 40px 0 0; background: #eee'><button>Run</button></div>",
    );
    assert_eq!(agent.snapshot(), "link \"Home\" @e1\nbutton \"Run\" @e2");
}
