use futures::executor::block_on;
use tabwire_snapshot::{DocumentId, Rect, Tree, TreeBuilder};

use super::Local;
use crate::target::{
    candidate::candidates,
    classifier::{Classifier, ClassifierError, Query},
    purpose::Purpose,
};

mod comparing;
mod counting;
mod entries;
mod naming;
mod near_misses;
mod structure;

/// Builds a page from HTML whose every element is closed, and whose attributes are unquoted with `+` for a space.
fn page(html: &str) -> Tree {
    let mut page = TreeBuilder::new(DocumentId(1), "https://example.test/");
    for (id, piece) in (1..).step_by(2).zip(html.split('<').skip(1)) {
        let (tag, text) = piece.split_once('>').unwrap();
        if tag.starts_with('/') {
            page.close();
        } else {
            let words: Vec<String> = tag.split(' ').map(|word| word.replace('+', " ")).collect();
            let attributes: Vec<_> = words[1..].iter().map(|it| it.split_once('=').unwrap_or((it, ""))).collect();
            page.open(id, &words[0], &attributes);
            if let Some(top) = attributes.iter().find(|(name, _)| *name == "data-top") {
                page.bounds(Rect::new(0.0, top.1.parse().unwrap(), 100.0, 20.0));
            }
        }
        if !text.trim().is_empty() {
            page.text(id + 1, text);
        }
    }
    page.finish()
}

/// The `data-is` of the element that is picked.
fn pick<'t>(tree: &'t Tree, purpose: Purpose, target: &str) -> Option<&'t str> {
    let pick = Local::new().decide(&Query::new(tree, target, purpose)).pick()?;
    Some(tree.node(pick.id).attribute("data-is").unwrap_or("something else"))
}

#[track_caller]
fn expect(tree: &Tree, purpose: Purpose, cases: &[(&str, Option<&str>)]) {
    let misses = cases.iter().map(|(target, wanted)| (target, wanted, pick(tree, purpose, target)));
    let misses: Vec<_> = misses.filter(|(_, wanted, found)| *wanted != found).collect();
    assert!(misses.is_empty(), "target, wanted, picked: {misses:?}");
}

fn row(name: &str, order: u32, can_delete: bool) -> String {
    let delete = format!("<button data-is=delete{order}><i class=fa+fa-trash></i></button>");
    let delete = if can_delete { delete.as_str() } else { "" };
    format!("<tr><td>{name}</td><td>{order}</td><td><button data-is=edit{order}>Edit</button>{delete}</td></tr>")
}

fn orders(rows: &[String]) -> Tree {
    page(&format!(
        "<header><a href=/help data-is=top>Help</a><a href=/in data-is=in>Log in</a></header>
        <main><h1>Orders</h1><table><tr><th>Buyer</th><th>Number</th><th>Actions</th></tr>{}</table></main>
        <footer><a href=/faq data-is=foot>Help</a></footer>",
        rows.concat()
    ))
}

fn four_orders() -> Tree {
    orders(&[
        row("Ada Byron", 101, false),
        row("Grace Hopper", 102, true),
        row("Alan Kay", 103, true),
        row("Alan Turing", 104, true),
    ])
}

#[test]
fn a_row_is_found_by_its_text_its_position_or_its_region() {
    let cases = [
        ("Edit in the row for Grace Hopper", Some("edit102")),
        ("remove Alan Turing", Some("delete104")),
        ("trash icon for order 103", Some("delete103")),
        ("Delete in the third row", Some("delete103")),
        ("the last Edit button", Some("edit104")),
        ("Help in the footer", Some("foot")),
        ("sign in", Some("in")),
    ];
    expect(&four_orders(), Purpose::Click, &cases);
}

#[test]
fn what_the_description_does_not_settle_is_not_picked() {
    let unsettled = [
        "Edit",
        "Help",
        "Edit for Alan",
        "Edit for Edsger Dijkstra",
        "Edit for Grace Turing",
        "Edit order 105",
        "Delete for Ada Byron",
        "Delete in the first row",
        "Edit in the ninth row",
        "Edit in the 18446744073709551615th row from the bottom",
        "Edit in the row after Alan Turing",
        "Edit in the row after Alan",
        "Edit in a row that is not Ada's",
        "Edit the cheapest order",
        "Log out",
        "Sign up",
        "",
        "?!",
    ];
    expect(&four_orders(), Purpose::Click, &unsettled.map(|target| (target, None)));
}

#[test]
fn the_only_row_is_not_taken_for_another() {
    let cases = [
        ("Edit for Ada Byron", Some("edit101")),
        ("Edit for Grace Hopper", None),
        ("edit for grace hopper", None),
        ("edit Grace Hopper", None),
        ("Edit order 102", None),
        ("Edit in the second row", None),
    ];
    expect(&orders(&[row("Ada Byron", 101, true)]), Purpose::Click, &cases);
}

#[test]
fn a_record_without_the_control_does_not_borrow_its_neighbours() {
    let button = "<button data-is=grace>Remove</button>";
    let lists = [
        format!("<ul><li>Ada Byron</li><li>Grace Hopper{button}</li></ul>"),
        format!(
            "<div><div><p>Grace Hopper</p><b>Editor</b>{button}</div><div><p>Ada Byron</p><b>Owner</b></div></div>"
        ),
    ];
    for list in lists {
        let cases =
            [("Remove Ada Byron", None), ("Remove for Ada Byron", None), ("remove Grace Hopper", Some("grace"))];
        expect(&page(&list), Purpose::Click, &cases);
    }
}

#[test]
fn fields_are_found_by_purpose_and_section() {
    let address = |kind: &str| {
        format!(
            "<fieldset><legend>{kind} address</legend><label>First name<input data-is={kind}First></input></label>
            <label>ZIP<input data-is={kind}Zip></input></label></fieldset>"
        )
    };
    let tree = page(&format!(
        "<form>{}{}<div><span>Telephone</span><input data-is=phone></input></div>
        <label>Country<select data-is=country><option>Peru</option></select></label><button>Phone us</button></form>",
        address("Billing"),
        address("Shipping")
    ));
    let cases = [
        ("billing postcode", Some("BillingZip")),
        ("First name in the shipping address", Some("ShippingFirst")),
        ("mobile number", Some("phone")),
        ("postcode", None),
        ("billing last name", None),
        ("Country", None),
    ];
    expect(&tree, Purpose::Fill, &cases);
    expect(&tree, Purpose::Select, &[("Country", Some("country")), ("Telephone", None)]);
}

#[test]
fn a_field_without_a_name_goes_by_its_button_its_form_or_its_box() {
    let tree = page(
        "<div><a href=/feed>RSS</a><input name=q data-is=search></input><button>Go</button></div>
        <form><div><input data-is=coupon></input><button>Redeem voucher</button></div></form>
        <form><label>Email<input data-is=known></input></label><label>Password<input></input></label><button>Log in</button></form>
        <form><label>Email<input data-is=new></input></label><label>Phone<input></input></label><button>Register</button></form>",
    );
    let cases = [
        ("search box", Some("search")),
        ("RSS", None),
        ("voucher field", Some("coupon")),
        ("Email in the Register form", Some("new")),
        ("Email", None),
    ];
    expect(&tree, Purpose::Fill, &cases);
}

#[test]
fn a_plain_row_can_be_hovered_over_and_not_clicked() {
    let rows = ["Ada Byron", "Grace Hopper", "Alan Kay"];
    let table = rows.map(|name| format!("<tr data-is={}><td>{name}</td><td>Member</td></tr>", &name[..3])).concat();
    let items = rows.map(|name| format!("<li data-is={}>{name}</li>", &name[..3])).concat();
    for html in [format!("<table><tr><th>Name</th><th>Role</th></tr>{table}</table>"), format!("<ul>{items}</ul>")] {
        let cases = [
            ("the row for Grace Hopper", Some("Gra")),
            ("Alan Kay", Some("Ala")),
            ("the row for Edsger Dijkstra", None),
        ];
        expect(&page(&html), Purpose::Any, &cases);
        expect(&page(&html), Purpose::Click, &[("the row for Grace Hopper", None)]);
    }
}

#[test]
fn an_open_dialog_wins_over_what_it_covers() {
    let tree = page("<button>Save</button><div role=dialog aria-modal=true><button data-is=inside>Save</button></div>");
    expect(&tree, Purpose::Click, &[("Save", Some("inside"))]);
}

#[test]
fn a_label_has_its_place_and_no_value() {
    let labels = |tree: &Tree| candidates(tree, Purpose::Any).into_iter().map(|it| it.label).collect::<Vec<_>>();
    let all = labels(&four_orders());
    let wanted = r#"button icon "trash" after "Edit" before "Alan Kay" row "Grace Hopper 102 Edit" column "Actions" in "Orders""#;
    assert!(all.iter().any(|label| label == wanted), "{all:#?}");

    let all = labels(&page(
        "<table><tr><td><input value=private></input><input type=password value=private></input></td>
        <td><textarea>private</textarea><div contenteditable=true><b title=private>private</b></div></td>
        <td><button></button></td></tr></table>",
    ));
    assert!(all.len() >= 5 && !all.concat().contains("private"), "{all:#?}");
}

#[test]
fn the_word_vectors_know_other_words_for_a_label() {
    let tree = page("<a href=/one>Careers</a><a href=/two>Refunds</a><a href=/three>Press</a>");
    let mut query = Query::new(&tree, "I am looking for work", Purpose::Click);
    let decision = block_on(Local::new().classify(&query)).unwrap();
    assert_eq!((tree.node(decision.pick().unwrap().id).name(), &*decision.classifier), ("Careers", "local"));
    let decision = block_on(Local::lexical().classify(&query)).unwrap();
    assert_eq!((decision.pick(), &*decision.classifier), (None, "lexical"));

    query.screenshot = Some([0xff].into());
    assert_eq!(block_on(Local::new().classify(&query)), Err(ClassifierError::VisualUnsupported));
}

#[test]
fn any_description_on_any_page_gives_chances_that_add_up() {
    let pieces = [
        "first",
        "2nd",
        "to",
        "last",
        "row",
        "0",
        "99999999999999999999",
        "\"",
        "'",
        "İ",
        "e\u{301}",
        "字",
        "page",
        "Edit",
        "sign",
        "in",
        "the",
        "footer",
        "×",
        "tab",
        "second",
        "\u{301}",
        "not",
    ];
    let deep = page(&format!("{}<button>Edit</button>", "<div class=row><h2>x</h2>".repeat(300)));
    let trees = [four_orders(), page(""), deep];
    let mut seed = 7_usize;
    let mut draw = |below: usize| {
        seed = (seed * 1103 + 12_345) % 1_000_003;
        seed % below
    };
    for round in 0..150 {
        let words: Vec<_> =
            (0..draw(if round % 10 == 0 { 60 } else { 6 })).map(|_| pieces[draw(pieces.len())]).collect();
        let target = words.join(if round % 4 == 0 { "" } else { " " });
        let tree = &trees[if round % 25 < 2 { 1 + round % 25 } else { 0 }];
        let decision = Local::new().decide(&Query::new(tree, &target, Purpose::Any));
        assert!(decision.ranked.iter().map(|it| it.confidence).sum::<f32>() <= 1.001, "{target}");
    }
}

#[test]
fn a_number_in_the_pages_address_does_not_excuse_another_on_the_control() {
    let mut page = TreeBuilder::new(DocumentId(1), "https://example.test/orders/1");
    page.open(1, "button", &[("data-is", "twelve")]);
    page.text(2, "Order 12");
    page.close();
    expect(&page.finish(), Purpose::Click, &[("Order 1 button", None), ("Order 12 button", Some("twelve"))]);
}

#[test]
fn a_name_with_more_or_fewer_words_than_were_given_is_not_picked() {
    let tree = page(
        "<button data-is=delete>Delete account</button><button>Cancel subscription</button><button>Publish all</button>
        <button>取消订阅</button><button>Abo kündigen</button><a href=/in data-is=inbox>Inbox (3)</a><button data-is=reset>Reset</button>
        <button data-is=save>Save Ctrl+S</button><button aria-label=Archive+this+thread data-is=archive>Archive</button>",
    );
    let partial = [
        "Delete button",
        "remove",
        "the red delete button",
        "the \"Cancel\" button",
        "Publish",
        "Publish menuitem",
        "取消",
        "kündigen",
        "reset password",
    ];
    expect(&tree, Purpose::Click, &partial.map(|target| (target, None)));
    let whole =
        [("Delete account", "delete"), ("Inbox link", "inbox"), ("Save", "save"), ("Archive button", "archive")];
    expect(&tree, Purpose::Click, &whole.map(|(target, wanted)| (target, Some(wanted))));
}
