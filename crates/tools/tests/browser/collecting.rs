//! `collect` gives every row once and in order, and says so only when it has.

use std::fs;

use serde_json::{Value, json};
use tabwire_tools::Tier;

use crate::harness::{Agent, assert_has, assert_lacks, text};

/// A table of `rows` whose `draw(page)` shows ten of them, above this pager.
fn paged(rows: usize, pager: &str) -> String {
    format!(
        "<table><thead><tr><th>Crate<th>Kilos<tbody id=body></table>{pager}<script>
        let page = +(new URLSearchParams(location.search).get('page') ?? 1);
        const draw = to => {{ page = to; body.innerHTML = Array.from({{length: {rows}}}, (_, n) => `<tr><td>c${{n + 1}}<td>5`).slice(page * 10 - 10, page * 10).join('');
          if (window.next) next.disabled = page * 10 >= {rows} }};
        draw(page)</script>"
    )
}

/// A list that draws only the rows near its window. `label` makes a row's text from `n`.
fn windowed(rows: usize, label: &str) -> String {
    format!(
        "<div id=pane style='height: 200px; overflow: auto'><div id=all style='height: calc({rows} * 20px); position: relative'></div></div><script>
        (pane.onscroll = () => {{ const first = Math.max(0, Math.floor(pane.scrollTop / 20) - 4);
          all.innerHTML = Array.from({{length: Math.min(18, {rows} - first)}}, (_, at) => first + at)
            .map(n => `<div style='position: absolute; top: ${{n * 20}}px'>${{{label}}}</div>`).join('') }})()</script>"
    )
}

fn collect(agent: &Agent, mut arguments: Value) -> Value {
    arguments["action"] = "collect".into();
    agent.ok(arguments)
}

fn first_column(result: &Value) -> Vec<String> {
    result["rows"].as_array().unwrap().iter().map(|row| text(&row[text(&result["columns"][0])]).to_owned()).collect()
}

fn crates(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("c{number}")).collect()
}

#[track_caller]
fn assert_ends(result: &Value, count: usize, stopped_by: &str) {
    let ending = [&result["count"], &result["stoppedBy"], &result["complete"]];
    assert_eq!(json!(ending), json!([count, stopped_by, stopped_by == "end"]), "{result}");
}

#[test]
fn pages_are_read_from_the_first_wherever_the_call_starts() {
    let agent = Agent::new();
    let pager = "<p id=numbers></p><script>onload = () => numbers.innerHTML = [1, 2, 3].map(n => n == page ? n : `<a href=?page=${n}>${n}</a>`).map(it => `<b>${it}</b>`).join(' ')</script>";
    agent.ok(json!({"action": "open", "url": agent.page("/", &paged(25, pager)) + "?page=2"}));
    let result = collect(&agent, json!({}));
    assert_ends(&result, 25, "end");
    assert_eq!((first_column(&result), &result["pages"]), (crates(25), &json!(3)));
    assert_has(&result["url"], "?page=3");
}

#[test]
fn a_control_that_may_not_be_a_pager_is_named_and_pressed_only_on_request() {
    let agent = Agent::on(&paged(25, "<button id=next onclick='draw(page + 1)'>Next</button>"));
    let unsure = collect(&agent, json!({}));
    assert_ends(&unsure, 10, "unsurePager");
    let result = collect(&agent, json!({"more": unsure["candidates"][0]["ref"]}));
    assert_ends(&result, 25, "end");
    assert_eq!(first_column(&result), crates(25));
}

#[test]
fn a_submit_and_the_pager_of_another_list_are_not_pressed() {
    let agent = Agent::new();
    agent.open(&paged(5, "<form onsubmit='log.push(1); return false'><button>Next page</button></form>"));
    assert_ends(&collect(&agent, json!({})), 5, "unsurePager");
    assert_eq!(agent.log(), json!([]));
    agent.open(&paged(9, "<table><tr><th>Clerk<tr><td>Kim</table><button onclick='log.push(1)'>Next page</button>"));
    let result = collect(&agent, json!({}));
    assert_ends(&result, 9, "end");
    assert_eq!(agent.log(), json!([]));
}

#[test]
fn a_stated_total_must_agree_and_a_dead_pager_is_no_end() {
    let agent = Agent::on(&paged(10, "<p>Showing 1 to 10 of 1,204</p>"));
    let result = collect(&agent, json!({}));
    assert_ends(&result, 10, "totalDiffers");
    assert_eq!(result["total"], 1204);
    agent.open(&paged(25, "<button>Next page</button>"));
    assert_ends(&collect(&agent, json!({})), 10, "noProgress");
}

#[test]
fn the_rows_so_far_come_back_after_a_failure() {
    let agent = Agent::on(&paged(25, "<button onclick='confirm(`Go on?`)'>Next page</button>"));
    let result = collect(&agent, json!({}));
    assert_ends(&result, 10, "error");
    assert_eq!(result["failure"]["code"], "dialog_pending");
}

#[test]
fn the_read_tier_scrolls_and_presses_nothing() {
    let agent = Agent::with(|config| config.guards.allow = Tier::Read);
    agent.open(&paged(25, "<button id=next onclick='draw(page + 1)'>Next page</button>"));
    let result = collect(&agent, json!({}));
    assert_ends(&result, 10, "notPermitted");
    assert_eq!(result["candidates"][0]["name"], "Next page");
    agent.fails("not_permitted", json!({"action": "collect", "more": "button"}));
    agent.fails("not_permitted", json!({"action": "collect", "path": "rows.csv"}));
    agent.open(&windowed(200, "`c${n + 1}`"));
    assert_ends(&collect(&agent, json!({})), 200, "end");
}

#[test]
fn equal_rows_of_a_windowed_list_all_come_in_any_frame_and_from_its_top() {
    let agent = Agent::new();
    agent.page("/list", &(windowed(150, "`lot ${n >> 5}`") + "<script>pane.scrollTop = 900</script>"));
    agent.open("<iframe src={other}/list height=300></iframe>");
    assert_ends(&collect(&agent, json!({"more": "none"})), 18, "moreNone");
    let result = collect(&agent, json!({}));
    assert_ends(&result, 150, "end");
    assert_eq!(first_column(&result), (0..150).map(|n| format!("lot {}", n >> 5)).collect::<Vec<_>>());
}

#[test]
fn a_history_that_loads_upwards_is_read_from_its_start() {
    let agent = Agent::on(
        "<ul id=pane style='height: 200px; overflow: auto'></ul><script>let oldest = 61;
        const load = () => { for (let n = 0; n < 20 && oldest > 1; n++) pane.insertAdjacentHTML('afterbegin', `<li style='height: 20px'>c${--oldest}`), pane.scrollTop += 20 };
        load(); pane.scrollTop = 999; pane.onscroll = () => pane.scrollTop == 0 && setTimeout(load, 50)</script>",
    );
    let result = collect(&agent, json!({}));
    assert_ends(&result, 60, "end");
    assert_eq!(first_column(&result), crates(60));
}

#[test]
fn columns_that_are_drawn_only_when_scrolled_to_are_read() {
    let agent = Agent::on(
        "<div role=grid id=pane style='width: 300px; overflow: auto'></div><script>(pane.onscroll = () => {
        const first = Math.floor(pane.scrollLeft / 100), drawn = [0, 1, 2, 3].map(at => first + at).filter(x => x < 9);
        pane.innerHTML = [0, 1, 2].map(y => `<div role=row style='width: 900px; height: 20px; position: relative'>` + drawn.map(x =>
          `<div role=${y ? 'gridcell' : 'columnheader'} aria-colindex=${x + 1} style='position: absolute; left: ${x * 100}px'>${y ? y * 10 + x : 'h' + x}</div>`).join('') + '</div>').join('') })()</script>",
    );
    let result = collect(&agent, json!({}));
    assert_eq!(result["columns"], json!((0..9).map(|x| format!("h{x}")).collect::<Vec<_>>()));
    assert_eq!((&result["rows"][0]["h8"], &result["rows"][1]["h5"]), (&json!("18"), &json!("25")));
}

#[test]
fn cursors_give_all_the_rows_even_after_the_page_is_left() {
    let agent = Agent::on(&windowed(100, "`c${n + 1}`"));
    let mut result = collect(&agent, json!({"maxChars": 200, "maxRows": 90}));
    agent.open("<p>Elsewhere");
    let mut all = first_column(&result);
    while let Some(cursor) = result["nextCursor"].as_str() {
        result = collect(&agent, json!({"cursor": cursor, "maxChars": 200}));
        all.extend(first_column(&result));
    }
    assert_ends(&result, 90, "maxRows");
    assert_eq!(all, crates(90));
    agent.fails("stale_cursor", json!({"action": "collect", "cursor": "t1.1.999"}));
    agent.fails("element_not_found", json!({"action": "collect"}));
}

#[test]
fn files_keep_cells_as_text_and_secrets_masked() {
    let key = format!("ghp_{}", "a1".repeat(18));
    let agent = Agent::on(&format!(
        "<table><tr><th><input type=checkbox><th>Note<th>Sum<tr><td><input type=checkbox><td><a href=/a>=cmd|x</a><td>-4.50
        <tr><td><input type=checkbox><td>{key}<td>-1+2</table>"
    ));
    let saved = |path: &str, mut arguments: Value| {
        arguments["path"] = path.into();
        collect(&agent, arguments);
        fs::read_to_string(agent.folder().join(path)).unwrap()
    };
    let csv = saved("rows.csv", json!({}));
    assert!(csv.starts_with("Note,Sum\n'=cmd|x,-4.50\n") && csv.ends_with(",'-1+2\n") && !csv.contains(&key), "{csv}");
    assert_eq!(saved("rows.jsonl", json!({"columns": ["sum"]})), "{\"Sum\":\"-4.50\"}\n{\"Sum\":\"-1+2\"}\n");
    let rows: Value = serde_json::from_str(&saved("rows.json", json!({"urls": true}))).unwrap();
    assert_eq!(rows[0], json!({"Note": "=cmd|x", "Note url": agent.site.url("/a"), "Sum": "-4.50"}));
    agent.fails("file_exists", json!({"action": "collect", "path": "rows.csv"}));
    agent.fails("invalid_arguments", json!({"action": "collect", "path": "rows.xlsx"}));
    assert_eq!(
        agent.fails("invalid_arguments", json!({"action": "collect", "columns": ["Total"]}))["options"],
        json!(["Note", "Sum"])
    );
}

#[test]
fn read_and_evaluate_save_to_a_path() {
    let agent = Agent::on(&format!("<h1>Minutes</h1><p>{}</p>", "word ".repeat(9000)));
    assert_lacks(&agent.ok(json!({"action": "read", "path": "page.md"})), "word");
    assert_eq!(fs::read_to_string(agent.folder().join("page.md")).unwrap().matches("word").count(), 9000);
    agent.ok(json!({"action": "evaluate", "script": "[{a: 1}, 2]", "path": "value.jsonl"}));
    assert_eq!(fs::read_to_string(agent.folder().join("value.jsonl")).unwrap(), "{\"a\":1}\n2\n");
    agent.fails("file_exists", json!({"action": "evaluate", "script": "log.push(1)", "path": "value.jsonl"}));
    assert_eq!(agent.log(), json!([]));
}

/// Tabulator draws its rows like this.
#[test]
fn no_row_is_lost_in_a_list_that_guesses_where_a_long_jump_lands() {
    let agent = Agent::on(
        "<div id=pane style='height: 200px; overflow: auto'><div id=all style='height: 2400px; position: relative'></div></div><script>
        let before = 0, error = 0;
        (pane.onscroll = () => { const top = pane.scrollTop, place = Math.floor(top / 20);
          error = top - before > 200 && place < 80 ? 6 : 0; before = top;
          all.innerHTML = Array.from({length: Math.min(16, 120 - place)}, (_, at) => place + at)
            .map(n => `<div style='position: absolute; top: ${n * 20}px'><b>c${n + error + 1}</b> <i>Oslo</i></div>`).join('') })()</script>",
    );
    let result = collect(&agent, json!({}));
    assert_ends(&result, 120, "end");
    assert_eq!(first_column(&result), crates(120));
}

#[test]
fn a_request_for_more_that_fails_is_not_the_end() {
    let agent = Agent::new();
    agent
        .open(&paged(10, "<button onclick='this.remove(); fetch(`/absent`).then(it => it.text())'>Load more</button>"));
    assert_ends(&collect(&agent, json!({})), 10, "noProgress");
    let feed = "<div style='height: 200vh'></div><script>onscroll = () => scrollY > 99 && fetch(`/absent`).then(it => it.text())</script>";
    agent.open(&paged(10, feed));
    assert_ends(&collect(&agent, json!({})), 10, "noProgress");
}

#[test]
fn a_short_section_that_is_built_like_the_list_is_named() {
    let agent = Agent::new();
    let section = |title: &str, count: usize| {
        let items: String =
            crates(count).iter().map(|name| format!("<li><a href=/{name}>{title} {name}</a>")).collect();
        format!("<h2>{title}</h2><ul>{items}</ul>")
    };
    let page = format!("<main>{}{}</main>", section("Apples", 200), section("Pears", 4));
    agent.ok(json!({"action": "open", "url": agent.page("/", &page)}));
    let result = collect(&agent, json!({}));
    assert_ends(&result, 200, "end");
    assert_eq!(result["otherLists"].as_array().map(Vec::len), Some(1), "{}", result["otherLists"]);
}
