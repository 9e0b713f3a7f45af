//! Descriptions that count, compare or name a part of the page.

use super::{expect, four_orders, page};
use crate::target::purpose::Purpose;

#[test]
fn a_row_is_counted_from_another() {
    let cases = [
        ("Edit in the row after Grace Hopper", Some("edit103")),
        ("Edit in the row above Grace Hopper's", Some("edit101")),
        ("Delete in the row before Grace Hopper", None),
        ("Edit in the second row from the bottom", Some("edit103")),
    ];
    expect(&four_orders(), Purpose::Click, &cases);
}

#[test]
fn a_superlative_compares_the_column_that_it_is_about() {
    let offers = [
        ("a", "$1,200.00", "2.1 GB", "2024-03-09", 4),
        ("b", "$95.50", "900 MB", "2023-11-30", 31),
        ("c", "$310.00", "12 GB", "2024-01-15", 4),
    ];
    let rows = offers.map(|(id, price, size, day, votes)| {
        format!("<tr><td>Plan {id}</td><td>{price}</td><td>{size}</td><td>{day}</td><td>{votes}</td><td><button data-is={id}>Choose</button></td></tr>")
    });
    let head = "<tr><th>Name</th><th>Price</th><th>Size</th><th>Added</th><th>Votes</th><th>Action</th></tr>";
    let cases = [
        ("choose the cheapest plan", Some("b")),
        ("Choose for the most expensive plan", Some("a")),
        ("choose the largest plan", Some("c")),
        ("Choose in the newest row", Some("a")),
        ("choose the plan with the most votes", Some("b")),
        ("choose the plan with the fewest votes", None),
        ("choose the second most expensive plan", Some("c")),
        ("choose the plan that was added first", Some("b")),
        ("choose the plan with the highest rating", None),
        ("Choose for the plan added 15 January", Some("c")),
    ];
    let tree = page(&format!("<table>{head}{}</table>", rows.concat()));
    expect(&tree, Purpose::Click, &cases);
}

#[test]
fn sections_are_counted_and_an_unmarked_title_names_its_list() {
    let chapter = |number: u32| {
        format!("<section><h2>Chapter {number}</h2><label>Pages<input data-is=pages{number}></input></label></section>")
    };
    let cases = [
        ("Pages in the second chapter", Some("pages2")),
        ("Pages in the fourth chapter", None),
        ("Pages in chapter three", Some("pages3")),
    ];
    expect(&page(&[1, 2, 3].map(chapter).concat()), Purpose::Fill, &cases);

    let menu = |title: &str, [one, two]: [&str; 2]| {
        let item = |name: &str| format!("<li><a href=/{title}/{name} data-is={title}{name}>{name}</a></li>");
        format!("<div><b>{title}</b><ul>{}{}</ul></div>", item(one), item(two))
    };
    let menus = page(&(menu("Canada", ["Weather", "Politics"]) + &menu("Europe", ["Markets", "Weather"])));
    let cases = [("Weather under Europe", Some("EuropeWeather")), ("second link under Canada", Some("CanadaPolitics"))];
    expect(&menus, Purpose::Click, &cases);
}

#[test]
fn any_short_text_heads_the_links_that_follow_it() {
    let group = |title: &str, names: [&str; 3]| {
        let links = names.map(|name| format!("<li><a href=/{title}/{name} data-is={title}{name}>{name}</a></li>"));
        format!("<li>{title}</li>{}", links.concat())
    };
    let groups = group("Sport", ["Tennis", "Rowing", "Results"]) + &group("Elections", ["Polls", "Results", "Maps"]);
    let cases = [
        ("Results under Elections", Some("ElectionsResults")),
        ("Sport > Results", Some("SportResults")),
        ("last link under Sport", Some("SportResults")),
        ("top link under Elections", Some("ElectionsPolls")),
        ("middle link under Sport", Some("SportRowing")),
        ("fourth link under Sport", None),
        ("the link after Tennis", Some("SportRowing")),
        ("the link before Maps", Some("ElectionsResults")),
    ];
    expect(&page(&format!("<nav><ul>{groups}</ul></nav>")), Purpose::Click, &cases);
}

#[test]
fn a_date_a_time_or_a_version_is_matched_as_a_whole() {
    let releases =
        [("a", "1.4.3", "2024-05-13 10:18"), ("b", "1.3.1", "2024-06-13 18:10"), ("c", "3.1.4", "2024-12-13 09:05")];
    let rows = releases.map(|(id, version, day)| {
        format!("<tr><td>{version}</td><td>{day}</td><td><button data-is={id}>Diff</button></td></tr>")
    });
    let tree = page(&format!("<table><tr><th>Version</th><th>Date</th><th>Action</th></tr>{}</table>", rows.concat()));
    let cases = [
        ("Diff for 13 May", Some("a")),
        ("Diff for 13 June", Some("b")),
        ("Diff for 13 December", Some("c")),
        ("Diff for 13 July", None),
        ("Diff for 18:10", Some("b")),
        ("Diff for 1.3.3", None),
    ];
    expect(&tree, Purpose::Click, &cases);
}

#[test]
fn a_pane_is_not_picked_for_one_of_its_rows() {
    let files = ["rain.csv", "wind.csv", "notes.txt"].map(|name| format!("<li role=option data-is={name}>{name}</li>"));
    let tree = page(&format!("<ul role=listbox tabindex=0 aria-label=Files data-is=pane>{}</ul>", files.concat()));
    let cases = [("wind.csv in the file list", Some("wind.csv")), ("snow.csv in the file list", None)];
    expect(&tree, Purpose::Click, &cases);
    expect(&tree, Purpose::Any, &cases);
}

#[test]
fn twins_count_as_one_only_if_they_do_the_same() {
    let bar = "<div><button data-is=refresh><i class=fa+fa-sync></i></button><button>Archive</button></div>";
    let rows = ["Ada", "Grace", "Alan"].map(|name| format!("<tr><td>{name}</td><td>Minutes of the meeting</td></tr>"));
    let inbox = page(&format!("{bar}<table><tr><th>From</th><th>Subject</th></tr>{}</table>{bar}", rows.concat()));
    expect(&inbox, Purpose::Click, &[("refresh icon", Some("refresh"))]);

    let table = format!("<table><tr><th>From</th><th>Subject</th></tr>{}</table>", rows.concat());
    let bar = "<div role=toolbar><button data-is=export>Export</button><button>Print</button></div>";
    expect(&page(&format!("{bar}{table}{bar}")), Purpose::Click, &[("Export", Some("export"))]);
    expect(&page(&format!("{bar}{table}{bar}{table}")), Purpose::Click, &[("Export", None)]);

    let form = |name: &str| {
        format!("<form><label>{name}<input></input></label><button type=submit>Save changes</button></form>")
    };
    expect(&page(&(form("Email") + &form("Password"))), Purpose::Click, &[("Save changes", None)]);
}

#[test]
fn the_opposite_and_the_object_of_a_command_are_not_picked() {
    let tree = page(
        "<button>Mark all read</button><table><tr><th>Name</th><th>Action</th></tr>
        <tr><td><a href=/1>Ada Byron</a></td><td><button>Suspend</button></td></tr>
        <tr><td><a href=/2>Alan Kay</a></td><td><button>Suspend</button></td></tr>
        <tr><td><a href=/3>Grace Hopper</a></td><td><button>Restore</button></td></tr></table>",
    );
    expect(&tree, Purpose::Click, &[("Mark all unread", None), ("Suspend Grace Hopper", None)]);
}

#[test]
fn a_command_is_not_pressed_for_a_near_miss() {
    let card = |name: &str| {
        format!("<li><h3>{name}</h3><p>4 stars</p><button data-is={}>Add to cart</button></li>", &name[5..])
    };
    let tree = page(&format!(
        "<button data-is=delete>Delete account</button><a href=/revoke>Revoke token</a><ul>{}{}</ul>",
        card("Tent 2P"),
        card("Tent 3P")
    ));
    let cases = [
        ("Deactivate account", None),
        ("Revoke", None),
        ("Add to cart for Tent 4P", None),
        ("Add to cart for Tent 3P", Some("3P")),
    ];
    expect(&tree, Purpose::Click, &cases);

    let dialog =
        page("<div role=dialog aria-modal=true><h2>Delete report.pdf?</h2><button data-is=yes>Delete</button></div>");
    expect(&dialog, Purpose::Click, &[("Delete for invoice.pdf", None), ("Delete for report.pdf", Some("yes"))]);
    let unread = page(
        "<table><tr><th>Title</th><th><a href=/sort>Price</a></th></tr><tr><td>Emma</td><td><input></input></td></tr></table>",
    );
    expect(&unread, Purpose::Click, &[("the cheapest book", None)]);
}

#[test]
fn a_record_of_two_lines_is_one_row() {
    let story = |(rank, (title, points)): (usize, (&str, u32))| {
        format!(
            "<tr><td>{rank}.</td><td><a href=/up{rank}>upvote</a></td><td><a href=/s{rank} data-is=open{rank}>{title}</a></td></tr>
            <tr><td></td><td>{points} points <a href=/hide{rank} data-is=hide{rank}>hide</a></td></tr>"
        )
    };
    let stories =
        [("Growing lettuce on a balcony", 31), ("A telescope from spare parts", 214), ("Why kettles sing", 72)];
    let tree = page(&format!("<table>{}</table>", (1..).zip(stories).map(story).collect::<String>()));
    let cases = [
        ("hide for the telescope story", Some("hide2")),
        ("hide for the third story", Some("hide3")),
        ("hide for the fourth story", None),
        ("hide the story with the fewest points", Some("hide1")),
    ];
    expect(&tree, Purpose::Click, &cases);
}

#[test]
fn a_loose_text_belongs_to_the_control_on_its_side() {
    let piece = |(title, author, top): (&str, &str, u32)| {
        let byline = format!("<span data-top={}>by {author}</span>", top + 25);
        format!("<a href=/{top} data-top={top} data-is={}>{title}</a><br></br>{byline}<br></br>", &author[..3])
    };
    let pieces =
        [("Notes on Rain", "Ada Byron", 300), ("A Short Walk", "Grace Hopper", 360), ("Letters Home", "Alan Kay", 420)];
    let tree = page(&format!("<div><h2 data-top=250>Essays</h2>{}</div>", pieces.map(piece).concat()));
    for (target, meant) in [("the essay by Ada Byron", "Ada"), ("the essay by Grace Hopper", "Gra")] {
        assert!(super::pick(&tree, Purpose::Click, target).is_none_or(|it| it == meant), "{target}");
    }
    let form = page(
        "<form>Remember me <input type=checkbox data-is=remember></input> Hide my status <input type=checkbox data-is=hide></input></form>",
    );
    expect(&form, Purpose::Check, &[("Hide my status", Some("hide")), ("Remember me", Some("remember"))]);
}
