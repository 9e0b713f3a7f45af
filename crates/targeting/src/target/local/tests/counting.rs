//! What a position counts, and what only stands beside it.

use super::{expect, page, pick};
use crate::target::purpose::Purpose;

#[test]
fn a_toolbar_over_the_results_holds_none_of_them() {
    let search = |hits: &[&str]| {
        let hit =
            |name: &&str| format!("<a href=/{name} data-is={name}><span>method</span><div>Outline::{name}</div></a>");
        page(&format!(
            "<div class=search-results-title><div>Search results in</div><div><div><a href=/exit>Exit</a></div>
            <div class=settings><a href=/settings>Settings</a></div><div class=help><a href=/help>Help</a></div></div></div>
            <ul class=search-results>{}</ul>",
            hits.iter().map(hit).collect::<String>()
        ))
    };
    for hits in [&["render"][..], &["render", "repaint", "reset"]] {
        for (target, meant) in [("the first result", "render"), ("the second search result", "repaint")] {
            assert!(pick(&search(hits), Purpose::Click, target).is_none_or(|it| it == meant), "{target} of {hits:?}");
        }
    }
}

#[test]
fn the_last_page_is_not_the_next() {
    let pager = page("<nav><a href=/1>1</a><a href=/2>2</a><a href=/3>3</a><a href=/2 data-is=next>Next</a></nav>");
    assert_ne!(pick(&pager, Purpose::Click, "last page"), Some("next"));
    expect(&pager, Purpose::Click, &[("next page", Some("next"))]);
}

#[test]
fn a_column_called_last_is_no_position() {
    let row = |name: &str| format!("<tr><td><a href=/{name}>{name}</a></td><td>Never</td></tr>");
    let users = page(&format!(
        "<table><tr><th>User</th><th><a href=/sort data-is=sort>Last sign-in</a></th></tr>{}</table>",
        ["ada", "grace", "alan"].map(row).concat()
    ));
    expect(&users, Purpose::Click, &[("sort by last sign-in", Some("sort"))]);
}

#[test]
fn a_record_is_not_the_box_that_selects_it() {
    let row = |(at, title)| {
        format!(
            "<li><input type=checkbox class=ticket data-is=box></input><a href=/{at} data-is={at}>{title}</a><p>open</p></li>"
        )
    };
    let titles = ["Printer skips every label", "Export drops the last row", "Map is blank at night"];
    let tickets = page(&format!("<ul>{}</ul>", titles.into_iter().enumerate().map(row).collect::<String>()));
    assert_ne!(pick(&tickets, Purpose::Click, "the third ticket"), Some("box"));
    expect(&tickets, Purpose::Click, &[("checkbox of the third ticket", Some("box"))]);
}

#[test]
fn a_step_word_inside_a_label_is_no_step() {
    let tree = page(
        "<ul><li><a href=/1 data-is=before>Before install</a></li><li><a href=/2 data-is=install>Install</a></li>
        <li><a href=/3>Upgrade</a></li><li><a href=/4 data-is=after>Clean up after install</a></li></ul>",
    );
    expect(&tree, Purpose::Click, &[("Clean up after install", Some("after"))]);
}

#[test]
fn the_last_page_is_the_number_that_a_pager_skips_to() {
    let pager = |numbers: &[u32]| {
        let link = |number: &u32| format!("<a href=/p/{number} data-is={number}>{number}</a>");
        page(&format!("<nav>{}<a href=/p/2>Next</a></nav>", numbers.iter().map(link).collect::<String>()))
    };
    expect(&pager(&[1, 2, 3, 12]), Purpose::Click, &[("the last page", Some("12"))]);
    expect(&pager(&[1, 3, 9]), Purpose::Click, &[("the last page", Some("9"))]);
    assert_ne!(pick(&pager(&[1, 2, 3, 12]), Purpose::Click, "second to last page"), Some("12"));
}

#[test]
fn the_whole_in_a_title_is_not_its_number() {
    let shipment = |(number, items): (u32, [&str; 2])| {
        let row = |name| format!("<tr><td><a href=/{name} data-is={name}>{name}</a></td><td>$12.00</td></tr>");
        format!("<section><h2>Shipment {number} of 2</h2><table>{}</table></section>", items.map(row).concat())
    };
    let order = page(&[(1, ["Socks", "Stove"]), (2, ["Tent", "Lamp"])].map(shipment).concat());
    assert!(pick(&order, Purpose::Click, "first item in shipment 2").is_none_or(|it| it == "Tent"));
}
