use super::markup::tree;
use super::*;
use crate::{NodeId, Role, Tree};

fn ids(tree: &Tree, found: Vec<NodeId>) -> String {
    found.into_iter().map(|id| tree.node(id).attribute("id").unwrap_or("?")).collect::<Vec<_>>().join(" ")
}

fn by_id(tree: &Tree, name: &str) -> NodeId {
    tree.ids().find(|id| tree.node(*id).attribute("id") == Some(name)).unwrap()
}

fn step(selector: &str) -> Step {
    Selector::parse(selector).unwrap().steps()[0].clone()
}

/// The ids of what a selector matches.
fn select(tree: &Tree, selector: &str) -> String {
    let mut found = Vec::new();
    for step in Selector::parse(selector).unwrap().steps() {
        found = matches(tree, step, found.first().copied());
    }
    ids(tree, found)
}

#[test]
fn only_the_best_tier_matches() {
    let page = tree(
        "<button id='a'>Save</button><button id='b'>SAVE</button><button id='c'>Save draft</button>\
         <button id='d' hidden=''>Save</button><button id='e' hidden=''>Gone</button><button id='f'>Don’t</button>",
    );
    for kind in ["button ", "text="] {
        for (name, expected) in [
            ("Save", "a"),
            ("save", "a b"),
            ("draft", "c"),
            ("Gone", "e"),
            ("Save dr…", "c"),
            ("don't", "f"),
            ("x", ""),
        ] {
            assert_eq!(select(&page, &format!("{kind}\"{name}\"")), expected, "{kind}{name}");
        }
    }
}

#[test]
fn a_field_answers_to_its_caption() {
    let page = tree(
        "<input id='a' aria-label='PIN *'><input id='b' aria-label='Repeat PIN *'>\
         <div><label>Shade:</label><input id='c' placeholder='#fff'></div><input id='d' aria-label='Shade of trim'>\
         <div><label>City</label><input id='e'></div><input id='f' aria-label='City'>\
         <div><label>Billing</label><input id='g' aria-label='Street'></div>",
    );
    for (name, expected) in [("PIN", "a"), ("Shade", "c"), ("City", "f"), ("Billing", "")] {
        assert_eq!(select(&page, &format!("textbox \"{name}\"")), expected, "{name}");
    }
    assert_eq!(ids(&page, find(&page, Some("shade"), Some(Role::Textbox))), "c d");
}

#[test]
fn a_dropdown_without_a_name_answers_to_its_face() {
    let page = tree("<div id='a' role='combobox'>Owners</div><select id='b'><option>Owners</option></select>");
    assert_eq!(select(&page, "combobox \"Owners\""), "a");
}

#[test]
fn a_part_of_a_word_or_number_is_not_acted_on() {
    let page = tree("<button id='a'>Unfollow</button><button id='b'>Row 12</button><button id='c'>保存设置</button>");
    for selector in ["button \"Follow\"", "text=follow", "button \"Row 1\"", "text=Row 1"] {
        assert_eq!(select(&page, selector), "", "{selector}");
    }
    assert_eq!(select(&page, "text=设置"), "c");
    assert_eq!(ids(&page, find(&page, Some("follow"), None)), "a");
}

#[test]
fn the_open_modal_wins_with_or_without_a_role() {
    for role in ["", "role='dialog' aria-modal='true'"] {
        let page = tree(&format!(
            "<input id='behind' aria-label='Name'><button id='only'>Out</button>\
             <div id='modal' {role} veil=''><p>Sure?</p><input id='inside' aria-label='Name'></div>"
        ));
        assert_eq!(select(&page, "textbox \"Name\""), "inside");
        assert_eq!(select(&page, "button \"Out\""), "only");
        assert_eq!(select(&page, "dialog"), "modal");
        assert_eq!(select(&page, "dialog >> textbox"), "inside");
    }
}

#[test]
fn roles_match_tags_frames_and_unnamed_rows() {
    let page = tree(
        "<button id='tab' role='tab'>One</button><iframe><frame><h2 id='h'>Card</h2></frame></iframe>\
         <table><tr><th>Who</th><th>Do</th></tr><tr><td>Ada</td><td><a id='a' href='/1'>Edit</a></td></tr>\
         <tr><td>Bo</td><td><a id='b' href='/2'>Edit</a></td></tr></table>\
         <div id='bin' onclick=''><i class='fa fa-trash'></i></div>",
    );
    assert_eq!(select(&page, "button"), "tab");
    assert_eq!(select(&page, "button \"One\""), "");
    assert_eq!(select(&page, "iframe >> heading"), "h");
    assert_eq!(select(&page, "link \"Edit\""), "a b");
    assert_eq!(select(&page, "row \"Bo\" >> link \"Edit\""), "b");
    assert_eq!(select(&page, "clickable icon=trash"), "bin");
}

#[test]
fn text_matches_the_smallest_element_or_its_control() {
    let page = tree(
        "<div><p id='p'>Ships <b>to</b>mor<i>row</i></p></div><button id='b'><span><b>Track it</b></span></button>\
         <input id='send' type='submit' value='Send'><label><input id='box' type='checkbox'> <b>I agree</b></label>\
         <div onclick=''><h3 id='h'>Plan</h3><button>Buy</button></div><script>Ships tomorrow; secret</script>",
    );
    for (text, expected) in [
        ("Ships  tomorrow", "p"),
        ("Track it", "b"),
        ("Send", "send"),
        ("I agree", "box"),
        ("Plan", "h"),
        ("secret", ""),
    ] {
        assert_eq!(select(&page, &format!("text={text}")), expected, "{text}");
    }
}

#[test]
fn visible_elements_are_preferred() {
    let page = tree("<p id='a' hidden=''>x</p><p id='b'>x</p>");
    let (a, b) = (by_id(&page, "a"), by_id(&page, "b"));
    assert_eq!(prefer(&page, vec![a, b]), [b]);
    assert_eq!(prefer(&page, vec![a]), [a]);
}

#[test]
fn near_misses_are_alike_in_name_or_markup() {
    let page = tree(
        "<a id='in' href='/in'>Sign in</a><button id='save-order'>Save changes</button><button id='x'>Quit</button>\
         <input id='q' type='search' aria-label='Query'>",
    );
    for (selector, expected) in [
        ("button \"Sign in\"", "in"),
        ("button \"Svae changes\"", "save-order"),
        ("button \"Zzz\"", "save-order x"),
        ("text=Sign on", "in"),
        ("textbox", "q"),
        ("#saveOrder", "save-order"),
        (".zzz", ""),
    ] {
        assert_eq!(ids(&page, near_misses(&page, &step(selector), None, 3)), expected, "{selector}");
    }
}

#[test]
fn context_tells_look_alikes_apart() {
    let page = tree(
        "<nav aria-label='Top'><h2>Menu</h2><a id='a' href='/'>Edit</a></nav>\
         <main><h2>Team</h2><ul><li>Ada @e1 <button id='b'>Edit</button></li></ul>\
         <div><p>Gold plan</p><div><button>Copy</button><button id='c'>Edit</button></div></div></main>",
    );
    let of = |id| context(&page, by_id(&page, id));
    assert_eq!(of("a"), r#"under "Menu" in navigation "Top""#);
    assert_eq!(of("b"), r#"row "Ada \u0040e1" under "Team" in main"#);
    assert_eq!(of("c"), r#"near "Gold plan Copy" under "Team" in main"#);
}

#[test]
fn find_puts_controls_before_prose() {
    let page = tree(
        "<p id='p'>Use the trash wisely</p><button id='icon'><i class='icon-trash'></i></button>\
         <input id='hint' aria-label='Filter' placeholder='Search trash'><input id='value' aria-label='In' value='old trash'>\
         <a id='link' href='/t'>Trash</a><p hidden=''>trash</p><input type='password' value='trash'>\
         <ul><li id='item'><b>Ada</b> Lovelace</li></ul>",
    );
    assert_eq!(ids(&page, find(&page, Some("trash"), None)), "link icon hint value p");
    assert_eq!(ids(&page, find(&page, Some("trash"), Some(Role::Textbox))), "hint value");
    assert_eq!(ids(&page, find(&page, Some("ada"), Some(Role::ListItem))), "item");
    assert_eq!(ids(&page, find(&page, None, Some(Role::Link))), "link");
}

#[test]
fn waiting_sees_visible_text_only() {
    let page = tree(
        "<p>Order\n <b>12</b> is unsaved. Try later.</p><p hidden=''>Done</p>\
         <div role='alert'><p class='error'>Card declined</p></div><div role='status'></div>",
    );
    assert!(has_text(&page, "order 12 is"));
    for absent in ["Done", "saved", "Order 1", ""] {
        assert!(!has_text(&page, absent), "{absent}");
    }
    assert_eq!(nearest_text(&page, "Order 12 is saved").as_deref(), Some("Order 12 is unsaved."));
    assert_eq!(nearest_text(&page, "zzzz"), None);
    assert_eq!(alerts(&page), ["Card declined"]);
}

#[test]
fn a_very_deep_page_is_searched() {
    let page = tree(&format!("{}<button id='b'>Deep end</button>", "<div>word ".repeat(10_000)));
    assert_eq!(select(&page, "text=Deep end"), "b");
    assert_eq!(find(&page, Some("word"), None).len(), 10_000);
    assert_eq!(ids(&page, near_misses(&page, &step("text=Deep ending"), None, 1)), "b");
}

#[test]
fn a_control_with_more_words_than_were_given_is_partly_named() {
    for (markup, given, is_partial) in [
        ("<button>Cancel subscription</button>", "Cancel", true),
        ("<button><b>Cancel</b> subscription</button>", "Cancel", true),
        ("<button>Cancel subscription</button>", "Cancel…", true),
        ("<button>Following</button>", "Follow", true),
        ("<button>Delete 3 items</button>", "Delete", true),
        ("<button>Delete shift A</button>", "Delete", true),
        ("<button>取消订阅</button>", "取消", true),
        ("<button>ยกเลิกการสมัคร</button>", "ยกเลิก", true),
        ("<button>Kontolöschung</button>", "Konto", true),
        ("<button>_json</button>", "json", true),
        ("<button>__init__</button>", "init", true),
        ("<button>.env</button>", "env", true),
        ("<button>C++</button>", "C", true),
        ("<button>sqlite3</button>", "sqlite", true),
        ("<button>_json (2)</button>", "_json", false),
        ("<button>Inbox<b>3</b></button>", "Inbox", false),
        ("<button>Save...</button>", "Save", false),
        ("<button>Inbox (12)</button>", "inbox", false),
        ("<button>Star 1.2k</button>", "Star", false),
        ("<button>Next ›</button>", "Next", false),
        ("<button>Save Ctrl+Shift+S</button>", "Save", false),
        ("<button>Search ⌘K</button>", "Search", false),
        ("<button>Rename F2</button>", "Rename", false),
        ("<button>Send <kbd>Enter</kbd></button>", "Send", false),
        ("<button>保存(S)</button>", "保存", false),
        ("<button>通知3件</button>", "通知", false),
    ] {
        let page = tree(markup);
        for kind in ["button ", "text="] {
            let step = step(&format!("{kind}\"{given}\""));
            let partial: Vec<_> =
                matches(&page, &step, None).iter().map(|id| is_partly_named(&page, &step, *id)).collect();
            assert_eq!(partial, [is_partial], "{kind}{given} on {markup}");
        }
    }
    let page = tree("<div id='card' onclick=''><h3>Gold plan</h3><p>Ten seats</p></div>");
    let is_partial = |selector| is_partly_named(&page, &step(selector), by_id(&page, "card"));
    assert_eq!(["text=Gold plan", "text=Gold"].map(is_partial), [false, true]);
}
