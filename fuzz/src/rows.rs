//! The row finder, on two pages that the input writes as loose markup.

use std::collections::HashSet;

use tabwire_rows::{Columns, Finder, List, Seam, Stitcher, Turn};
use tabwire_snapshot::{DocumentId, Rect, Tree, TreeBuilder};

const MAX_ELEMENTS_TRIED: usize = 12;

/// Every `<` opens an element, or with `/` closes one. `top` gives an element a place, and `times` repeats its tag.
fn tree(markup: &str) -> Tree {
    let mut page = TreeBuilder::new(DocumentId(1), "https://example.test/list?page=1");
    let mut ids = 1..;
    for part in markup.split('<').skip(1) {
        let (tag, text) = part.split_once('>').unwrap_or((part, ""));
        let mut words = tag.split(' ');
        let name = words.next().unwrap_or_default();
        let attributes: Vec<_> = words.map(|word| word.split_once('=').unwrap_or((word, ""))).collect();
        let given = |name| attributes.iter().find(|(own, _)| *own == name).map(|(_, value)| *value);
        for _ in 0..given("times").and_then(|times| times.parse::<u8>().ok()).unwrap_or(1) {
            if name.starts_with('/') {
                page.close();
            } else {
                page.open(ids.next().unwrap(), name, &attributes);
            }
            if let Some(top) = given("top").and_then(|top| top.parse::<f32>().ok()) {
                page.bounds(Rect::new(0.0, top.into(), 100.0, 20.0));
            }
            page.text(ids.next().unwrap(), text);
        }
    }
    page.finish()
}

/// Finds lists in the part of the input before a line break, and follows them into the part after it.
pub fn run(input: &[u8]) {
    let markup = String::from_utf8_lossy(input);
    let (first, second) = markup.split_once('\n').unwrap_or((&markup, &markup));
    let (first, second) = (tree(first), tree(second));
    let (finder, later) = (Finder::new(&first), Finder::new(&second));
    let main = finder.main();
    assert_eq!(format!("{main:?}"), format!("{:?}", Finder::new(&first).main()), "the same tree gave another list");
    let tried = first.ids().step_by(first.node_count().div_ceil(MAX_ELEMENTS_TRIED).max(1));
    for list in main.into_iter().chain(tried.filter_map(|id| finder.at(id))) {
        check(&first, &finder, &list);
        let mut stitcher = Stitcher::default();
        stitcher.remember(&list.rows, 0.0);
        if let Some(again) = later.again(&list.signature) {
            check(&second, &later, &again);
            if let Seam::At(first) | Seam::Changed(first) = stitcher.seam(&again.rows, 0.0) {
                assert!(first <= again.rows.len(), "the seam is past the rows");
            }
        }
    }
}

fn check(tree: &Tree, finder: &Finder<'_>, list: &List) {
    let (mut columns, mut elements) = (Columns::default(), HashSet::new());
    for row in &list.rows {
        assert!(elements.insert(row.key), "a row came twice");
        assert!(tree.find(row.key).is_some_and(|id| tree.contains(list.id, id)), "a row is outside its list");
        assert!(row.cells.iter().all(|cell| !cell.text.contains('\n')), "a cell has several lines");
        assert_eq!(
            row.cells.iter().map(|cell| cell.column).collect::<HashSet<_>>().len(),
            row.cells.len(),
            "two cells share a column"
        );
        columns.add(row);
    }
    let names = columns.names();
    assert_eq!(
        names.iter().map(|(_, name)| name).collect::<HashSet<_>>().len(),
        names.len(),
        "two columns share a name"
    );
    let pager = finder.pager(list);
    for control in pager.next.map(Turn::id).into_iter().chain(pager.back).map(|id| tree.node(id)) {
        let is_in_form = tree.ancestors(control.id()).any(|outer| tree.node(outer).tag() == "form");
        assert!(
            !(is_in_form && control.tag() == "button" && control.attribute("type").is_none()),
            "a submit is a pager"
        );
        assert!(
            list.rows.iter().filter_map(|row| tree.find(row.key)).all(|row| !tree.contains(row, control.id())),
            "a row has the pager"
        );
    }
    assert!(finder.rivals(list).all(|(other, _)| other != list.id));
}
