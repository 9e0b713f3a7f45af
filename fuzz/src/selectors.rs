//! Selectors, refs and cursors as a caller may spell them.

use std::sync::LazyLock;

use tabwire_refs::Ref;
use tabwire_snapshot::query::{self, Selector, Step};
use tabwire_snapshot::{Cursor, DocumentId, NodeId, Outline, RenderOptions, Role, Tree, TreeBuilder, render};

use crate::page::check_any_place;

const MAX_NEAR_MISSES: usize = 3;

static PAGE: LazyLock<Tree> = LazyLock::new(|| page("Don't (ever) — İß 😀"));
static OUTLINE: LazyLock<Outline> =
    LazyLock::new(|| render(&PAGE, &RenderOptions::default(), &|id| Some(id.index() as u64)));

/// Reads the input as each of them, and as a name on the page.
pub fn run(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let selector = Selector::parse(&text);
    if let Ok(reference) = text.parse::<Ref>() {
        assert_eq!(reference.to_string().parse(), Ok(reference));
        assert_eq!(selector.as_ref().map(Selector::steps), Ok(&[Step::Ref(reference.number())][..]));
    }
    if let Ok(selector) = selector {
        assert!(!selector.steps().is_empty());
        assert_eq!(Selector::parse(&format!(" {text} ")).as_ref(), Ok(&selector), "space round a selector counts");
        selector.steps().iter().take(3).for_each(check_step);
    }
    // An owner of one letter stands in for a tab.
    if let Ok(cursor) = text.parse::<Cursor<char>>() {
        assert_eq!(cursor.to_string().parse(), Ok(cursor));
        check_any_place(&OUTLINE, cursor.from, cursor.text as usize);
    }
    check_name(&text);
}

fn check_step(step: &Step) {
    let main = PAGE.children(PAGE.root()).next().unwrap();
    let found = query::matches(&PAGE, step, Some(main));
    assert!(found.is_sorted_by(|left, right| left < right), "matches repeat or are out of order");
    assert!(found.iter().all(|id| PAGE.contains(main, *id) && PAGE.node(*id).is_element()));
    assert!(query::near_misses(&PAGE, step, None, MAX_NEAR_MISSES).len() <= MAX_NEAR_MISSES);
    if let Step::Text(text) = step {
        assert!(query::find(&PAGE, Some(text), None).iter().all(|id| PAGE.node(*id).is_element()));
        query::nearest_text(&PAGE, text);
    }
}

/// Whatever a button is called, the role and name that a snapshot prints select it.
fn check_name(name: &str) {
    let tree = page(name);
    let button = tree.ids().find(|id| tree.node(*id).key().node == 2).unwrap();
    if tree.node(button).name().is_empty() {
        return;
    }
    let outline = render(&tree, &RenderOptions::default(), &|_: NodeId| None);
    let line = outline.lines().iter().find(|line| line.key().node == 2).expect("a button has a line").text();
    // Text that did not fit in the name follows it.
    let quoted = line.strip_prefix("button ").expect("a line starts with its role");
    let mut strings = serde_json::Deserializer::from_str(quoted).into_iter::<String>();
    assert!(matches!(strings.next(), Some(Ok(_))), "{line:?} has no quoted name");
    let line = &line[.."button ".len() + strings.byte_offset()];
    match Selector::parse(line).as_ref().map(Selector::steps) {
        Ok([step @ Step::Role { role: Role::Button, .. }]) => {
            assert!(query::matches(&tree, step, None).contains(&button), "{line:?} does not select its button");
        }
        other => panic!("{line:?} reads as {other:?}"),
    }
}

fn page(button: &str) -> Tree {
    let mut page = TreeBuilder::new(DocumentId(1), "https://example.test/");
    page.open(1, "main", &[]);
    page.open(2, "button", &[]).text(3, button).close();
    page.open(4, "label", &[]).text(5, "Email *").open(6, "input", &[("id", "email")]).value("me").close().close();
    page.open(7, "p", &[]).text(8, "Row 12 was ").open(9, "b", &[]).text(10, "saved").close().close();
    page.open(11, "a", &[("href", "/bin"), ("class", "icon-trash")]).close();
    page.open(12, "h1", &[]).hidden().text(13, "Unseen").close().close();
    page.open(14, "a", &[("href", "/help")]).text(15, "Help");
    page.finish()
}
