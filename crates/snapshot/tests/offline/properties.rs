use std::collections::HashMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use tabwire_snapshot::capture::{self, Capture, Part};
use tabwire_snapshot::{
    DocumentId, NodeKey, Outline, RenderOptions, Tree, TreeBuilder, arrival, describe, diff, render,
};

const TAGS: [&str; 20] = [
    "div", "a", "button", "label", "input", "select", "option", "table", "tr", "td", "th", "ul", "li", "h1", "nav",
    "main", "iframe", "dialog", "pre", "x-y",
];
const WORDS: [&str; 22] = [
    "frame",
    "id",
    "for",
    "href",
    "role",
    "aria-labelledby",
    "aria-modal",
    "contenteditable",
    "type",
    "password",
    "true",
    "alert",
    "block",
    "fixed",
    "absolute",
    "hidden",
    "auto",
    "pointer",
    "before",
    "after",
    "marker",
    "é \n\"@e1",
];

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn outline(tree: &Tree) -> Outline {
    render(tree, &RenderOptions::default(), &|id| Some(tree.node(id).key().node as u64))
}

fn any_page() -> impl Strategy<Value = Outline> {
    let step = (0..4, select(&TAGS[..]), select(&WORDS[..]), select(&WORDS[..]), "[a-cé😀 \n\"|]{0,60}");
    vec(step, 0..60).prop_map(|steps| {
        let mut page = TreeBuilder::new(DocumentId(1), "https://example.test/");
        for (id, (kind, tag, name, value, text)) in (1..).zip(steps) {
            match kind {
                0 => page.close(),
                1 => page.text(id, &text),
                _ => page.open(id, tag, &[(name, value)]).text(-id, &text),
            };
        }
        outline(&page.finish())
    })
}

/// A document whose columns have any lengths and whose indexes point anywhere.
fn any_document() -> impl Strategy<Value = serde_json::Value> {
    let strings = || -2..(TAGS.len() + WORDS.len()) as i32 + 2;
    let index = || -2..34;
    let rare = || {
        (vec(index(), 0..6), vec(strings(), 0..6)).prop_map(|(index, value)| json!({"index": index, "value": value}))
    };
    let parents = vec((0..8_i32, index()), 0..32).prop_map(|picks| {
        (0_i32..)
            .zip(picks)
            .map(|(at, (back, wild))| if back == 0 { wild } else { (at - back / 2 - 1).max(0) })
            .collect::<Vec<i32>>()
    });
    let kinds = vec(select(&[1, 1, 1, 3, 9, 0][..]), 24..34);
    let nodes = (parents, kinds, vec(strings(), 24..34), vec(vec(strings(), 0..7), 0..34), [rare(), rare(), rare()]);
    let length = select(&[0.0, 20.0, 20.0, 800.0, 1280.0, -5.0, 1e300][..]);
    let layout = (vec(vec(strings(), 0..15), 0..34), vec(vec(length, 3..6), 24..34), vec(index(), 0..8));
    (nodes, layout, vec((index(), -1..3), 0..6)).prop_map(|((parents, kinds, names, attributes, [value, pseudo, flag]), layout, frames)| {
        let (styles, bounds, extra) = layout;
        let (owners, inner): (Vec<i32>, Vec<i32>) = frames.into_iter().unzip();
        json!({
            "documentURL": -1, "title": 999, "baseURL": 3, "contentLanguage": -1, "encodingName": -1, "publicId": -1,
            "systemId": -1, "frameId": TAGS.len(),
            "nodes": {
                "parentIndex": parents, "nodeType": kinds, "nodeName": names, "nodeValue": names, "attributes": attributes,
                "backendNodeId": (0..30).map(|id| id % 25).collect::<Vec<_>>(), "inputValue": value, "pseudoType": pseudo,
                "isClickable": flag, "shadowRootType": flag, "contentDocumentIndex": {"index": owners, "value": inner},
            },
            "layout": {
                "nodeIndex": (0..24).chain(extra).collect::<Vec<_>>(), "styles": styles, "bounds": bounds, "text": names,
                "stackingContexts": flag, "paintOrders": names,
            },
            "textBoxes": {"layoutIndex": [], "bounds": [], "start": [], "length": []},
        })
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn pages_hold_everything_once_and_keep_to_their_size(page in any_page(), max_bytes in 0..120_usize) {
        let (mut pages, mut from) = (Vec::new(), Some(0));
        while let Some(at) = from {
            let next = page.page(at, max_bytes);
            prop_assert!(next.next.is_none_or(|next| next > at));
            let text = next.text.trim_start();
            prop_assert!(text.len() <= max_bytes || text.chars().count() == 1);
            from = next.next;
            pages.push(next.text);
        }
        let whole = page.to_string();
        prop_assert_eq!(pages.concat().replace('\n', ""), whole.replace('\n', ""));
        if whole.lines().all(|line| line.len() <= max_bytes) {
            prop_assert_eq!(pages.join("\n"), whole);
        }
    }

    #[test]
    fn a_line_is_one_line_with_at_most_its_own_ref(page in any_page()) {
        for line in page.lines() {
            prop_assert!(!line.text().contains('\n'));
            let refs = line.text().matches("@e").count();
            prop_assert_eq!(refs, usize::from(line.reference().is_some()), "{}", line.text());
        }
    }

    #[test]
    fn changes_show_every_new_ref_and_keep_to_their_budget(before in any_page(), after in any_page(), budget in 0..600_usize) {
        prop_assert_eq!(diff(&after, &after, Some(budget)), "");
        prop_assert!(diff(&before, &after, Some(budget)).chars().count() <= budget);
        prop_assert!(arrival(Some(&before), &after, Some(budget)).chars().count() <= budget);
        let whole = diff(&before, &after, None);
        let is_new = |reference: &u64| before.lines().iter().all(|line| line.reference() != Some(*reference));
        for reference in after.lines().iter().filter_map(|line| line.reference()).filter(is_new) {
            prop_assert!(whole.contains(&format!("@e{reference}")) || whole.contains("(as before)"), "{whole}");
        }
    }

    #[test]
    fn a_malformed_capture_gives_a_well_formed_tree(documents in vec(any_document(), 0..3), owner in 0..25_i64) {
        let strings: Vec<&str> = TAGS.into_iter().chain(WORDS).collect();
        let reply = serde_json::from_value(json!({"documents": documents, "strings": strings})).unwrap();
        capture::gaps(&reply);
        let top = Part::new(reply, HashMap::from([("frame".to_owned(), DocumentId(1))]));
        let mut its_own_frame = top.clone();
        its_own_frame.owner = Some(NodeKey::new(DocumentId(1), owner));
        let tree = Tree::build(Capture::new(vec![top, its_own_frame]));
        prop_assert!(tree.node(tree.root()).is_document());
        for id in tree.ids() {
            prop_assert!(tree.contains(tree.root(), id));
            prop_assert!(tree.children(id).all(|child| tree.parent(child) == Some(id)));
            prop_assert!(!describe(&tree, id, None).contains('\n'));
            tree.viewport_bounds(id);
        }
        arrival(None, &outline(&tree), Some(200));
    }
}

#[test]
fn depth_costs_no_stack() {
    let mut page = TreeBuilder::new(DocumentId(1), "https://example.test/");
    for id in 1..20_000 {
        page.open(id, if id % 500 == 0 { "nav" } else { "div" }, &[]);
    }
    page.open(20_000, "button", &[]).text(20_001, "Deep");
    let rendered = outline(&page.finish());
    assert_eq!(rendered.lines().last().unwrap().text(), "button \"Deep\" @e20000");
    assert!(arrival(Some(&rendered), &rendered, None).contains("\"Deep\""));
}
