//! Lists, columns and pagers, on pages that are built from tidy markup.

use tabwire_rows::{Columns, Finder, List, Turn};
use tabwire_snapshot::{DocumentId, Tree, TreeBuilder};

/// Builds a tree from markup in which every element is closed, and attribute values are in single quotes.
fn tree(markup: &str) -> Tree {
    let mut page = TreeBuilder::new(DocumentId(1), "https://example.test/stock");
    for (at, part) in (1..).zip(markup.split('<').skip(1)) {
        let (tag, text) = part.split_once('>').unwrap_or_default();
        let (name, rest) = tag.split_once(' ').unwrap_or((tag, ""));
        let words: Vec<_> = rest.split('\'').collect();
        let pairs: Vec<_> = words.chunks_exact(2).map(|it| (it[0].trim().trim_end_matches('='), it[1])).collect();
        if name.starts_with('/') {
            page.close()
        } else {
            page.open(2 * at, name, &pairs)
        };
        if !text.is_empty() {
            page.text(2 * at + 1, text);
        }
    }
    page.finish()
}

/// The names of the columns, and then each row, with bars between the cells and semicolons between the rows.
fn written(list: &List) -> String {
    let mut columns = Columns::default();
    list.rows.iter().for_each(|row| columns.add(row));
    let (keys, names): (Vec<_>, Vec<_>) = columns.names().into_iter().unzip();
    let rows = list.rows.iter().map(|row| {
        let text = |key: &u64| row.cells.iter().find(|cell| cell.column == *key).map_or("", |cell| &cell.text);
        keys.iter().map(text).collect::<Vec<_>>().join("|")
    });
    std::iter::once(names.join("|")).chain(rows).collect::<Vec<_>>().join("; ")
}

fn main_list(markup: &str) -> String {
    Finder::new(&tree(markup)).main().map(|list| written(&list)).unwrap_or_default()
}

fn each(template: &str, values: &[&str]) -> String {
    values.iter().map(|value| template.replace('$', value)).collect()
}

const FRUIT: [&str; 3] = ["Plum", "Pear", "Quince"];

#[test]
fn tables_keep_values_under_their_headers() {
    let spans = "<table><tr><th rowspan='2'>Town</th><th colspan='2'>Rain</th></tr><tr><th>May</th><th>June</th></tr>
        <tr><td rowspan='2'>Oslo</td><td></td><td>7</td></tr><tr><td>8</td><td>9</td></tr>
        <tfoot><tr><td>All</td><td>8</td><td>16</td></tr></tfoot></table>";
    assert_eq!(main_list(spans), "Town|Rain / May|Rain / June; Oslo||7; Oslo|8|9");
    let apart = "<div><div><table><tr><th>Sum</th><th>Sum</th><th></th></tr></table></div>
        <div><table><tr><td>10</td><td>20</td><td>Edit</td></tr><tr><td>30</td><td>40</td><td>Edit</td></tr></table></div></div>";
    assert_eq!(main_list(apart), "Sum|Sum 2|column 3; 10|20|Edit; 30|40|Edit");
    let marked = "<table><tr><th>Price <b>▲ ▼</b></th><th>Area</th></tr><tr aria-label='Total' class='has-footer'><td><s>10</s> 8</td><td>10<sup>2</sup>, 1<sup>st</sup></td></tr>
        <tr class='row-subtotal'><td>8</td><td>100</td></tr></table>";
    assert_eq!(main_list(marked), "Price|Area; ~~10~~ 8|10^2, 1st");
    let empty = "<table><tr><th>Town</th><th>Rain</th></tr><tr><td colspan='2'>No data</td></tr></table>";
    assert!(Finder::new(&tree(empty)).main().is_some_and(|list| list.rows.is_empty()));
}

#[test]
fn a_row_that_is_drawn_in_parts_is_one_row() {
    let part = |column: usize, texts: [&str; 3]| {
        let cell = |(row, text)| {
            let role = if row == 1 { "columnheader" } else { "gridcell" };
            format!(
                "<div role='row' aria-rowindex='{row}'><div role='{role}' aria-colindex='{column}'>{text}</div></div>"
            )
        };
        (1..).zip(texts).map(cell).collect::<String>()
    };
    let grid = format!("<div role='grid'>{}{}</div>", part(1, ["Town", "Oslo", "Rome"]), part(2, ["Rain", "7", "2"]));
    assert_eq!(main_list(&grid), "Town|Rain; Oslo|7; Rome|2");
}

#[test]
fn a_card_that_lacks_a_part_shifts_no_other() {
    let card = |name, badge| format!("<div class='card'><h3>{name}</h3>{badge}<p class='card__price'>€4</p></div>");
    let cards = [card("Plum", ""), card("Pear", "<p class='badge'>New</p>"), card("Quince", "")];
    assert_eq!(
        main_list(&format!("<div>{}</div>", cards.concat())),
        "title|price|badge; Plum|€4|; Pear|€4|New; Quince|€4|"
    );
    let laid_out =
        format!("<div><div class='row'>{}{}</div><div class='row'>{}</div></div>", cards[0], cards[1], cards[2]);
    assert_eq!(main_list(&laid_out), "title|price|badge; Plum|€4|; Pear|€4|New; Quince|€4|");
}

#[test]
fn a_record_may_span_siblings_hold_replies_or_be_alone() {
    let terms = format!("<dl>{}</dl>", each("<dt>$</dt><dd>A $ is a fruit</dd>", &FRUIT[..2]));
    assert_eq!(main_list(&terms), "term|definition; Plum|A Plum is a fruit; Pear|A Pear is a fruit");
    let post = |name, replies| format!("<li class='post'><b>{name}</b><p>Agreed, and more</p>{replies}</li>");
    let thread = format!(
        "<ul>{}{}</ul>",
        post("Kim", format!("<ul>{}</ul>", post("Lou", String::new()))),
        post("Max", String::new())
    );
    assert_eq!(main_list(&thread), "text|text 2; Kim|Agreed, and more; Lou|Agreed, and more; Max|Agreed, and more");
    assert_eq!(main_list("<ul><li><h3>Plum</h3><p>Ripe in August</p></li></ul>"), "title|text; Plum|Ripe in August");
}

#[test]
fn menus_prose_and_forms_are_not_the_main_list() {
    let menu = format!("<nav><ul>{}</ul></nav>", each("<li><a href='/'>All about $</a></li>", &FRUIT).repeat(4));
    let prose = each("<p>The $ is a fruit that grows on a tree, and is eaten raw or cooked.</p>", &FRUIT);
    let form = each("<div><label>$</label><input></input></div>", &FRUIT);
    let page = format!("<body>{menu}<div>{prose}</div><form>{form}</form>");
    assert_eq!(main_list(&page), "");
    assert_eq!(
        main_list(&format!("{page}<ol>{}</ol>", each("<li>$ jam</li>", &FRUIT))),
        "text; Plum jam; Pear jam; Quince jam"
    );
}

#[test]
fn a_list_is_found_from_a_row_and_again_with_only_one() {
    let card = "<div class='card'><h3>$</h3><ul><li>Sweet</li><li>Ripe</li></ul></div>";
    let first = tree(&format!("<div>{}</div>", each(card, &FRUIT)));
    let row = first.ids().find(|id| first.node(*id).attribute("class") == Some("card"));
    let list = row.and_then(|row| Finder::new(&first).at(row));
    assert_eq!(list.as_ref().map(|list| list.rows.len()), Some(3));
    let last = tree(&format!("<div>{}</div>", each(card, &["Fig"])));
    let again = list.and_then(|list| Finder::new(&last).again(&list.signature));
    assert_eq!(again.as_ref().map(written).as_deref(), Some("title|text; Fig|Sweet, Ripe"));
}

/// What the pager under a table of three rows says: the next control, the way back, the unsure ones and the total.
fn pager(markup: &str) -> String {
    let page = tree(&format!("<table><tr><th>Fruit</th></tr>{}</table>{markup}", each("<tr><td>$</td></tr>", &FRUIT)));
    let finder = Finder::new(&page);
    let pager = finder.main().map(|list| finder.pager(&list)).unwrap_or_default();
    let name = |id| page.node(id).name().to_owned();
    let next = pager
        .next
        .map(|turn| format!("{} {}", if matches!(turn, Turn::More(_)) { "more" } else { "next" }, name(turn.id())));
    let unsure = pager.unsure.iter().map(|id| format!("unsure {}", name(*id)));
    let parts = next.into_iter().chain(pager.back.map(|id| format!("back {}", name(id)))).chain(unsure);
    parts.chain(pager.total.map(|total| format!("total {total}"))).collect::<Vec<_>>().join(", ")
}

#[test]
fn only_what_is_surely_a_pager_is_one() {
    for (markup, expected) in [
        ("<a href='?page=2'>Weiter</a>", "next Weiter"),
        ("<a href='/stock/page/2/'>Older posts</a>", "next Older posts"),
        ("<button>Load more</button>", "more Load more"),
        ("<p><a href='?p=1'>1</a><b>2</b><a href='?p=3'>3</a> 9 fruits</p>", "next 3, back 1, total 9"),
        ("<div class='pager'><button>»</button><button>›</button></div>", "next ›"),
        ("<ul class='pagination'><li class='disabled'><a href='#'>Next</a></li></ul>", ""),
        ("<p>1–3 of 1.204</p>", "total 1204"),
        ("<p>Open 9 to 17 on 24 days</p>", ""),
        ("<button>Previous</button><button>Next</button>", "unsure Next"),
        ("<a href='/stock/6'>Next</a>", "unsure Next"),
        ("<form><button>Next page</button></form>", "unsure Next page"),
        ("<a href='/blog'>See more</a>", "unsure See more"),
        ("<button>Next slide</button><button>Show more options</button><button>10</button><button>20</button>", ""),
        ("<button>1</button><button>2</button>", "unsure 2"),
        ("<p><b>1</b><a href='javascript:go(2)'>2</a></p>", "next 2"),
        ("<button aria-haspopup='menu'>More</button>", ""),
    ] {
        assert_eq!(pager(markup), expected, "{markup}");
    }
}

#[test]
fn a_pager_in_the_last_row_is_no_record() {
    let rows = each("<tr><td>$</td><td>ripe</td></tr>", &FRUIT);
    let pager = "<tr><td colspan='2'><table><tr><td><span>1</span></td><td><a href='javascript:go(2)'>2</a></td></tr></table></td></tr>";
    let tree = tree(&format!("<table><tr><th>Fruit</th><th>State</th></tr>{rows}{pager}</table>"));
    let finder = Finder::new(&tree);
    let list = finder.main().unwrap();
    assert_eq!(written(&list), "Fruit|State; Plum|ripe; Pear|ripe; Quince|ripe");
    assert_eq!(finder.pager(&list).next.map(|turn| tree.node(turn.id()).name()), Some("2"));
}

#[test]
fn a_record_may_take_two_lines_that_differ_only_in_their_cells() {
    let record = "<tr><td>No.</td><td>Fruit</td><td><a href='/$'>$ of the season</a></td></tr>
        <tr><td></td><td>Picked by <a href='/growers/$'>$ growers</a></td></tr>";
    let page = tree(&format!("<table>{}</table>", each(record, &FRUIT)));
    let list = Finder::new(&page).main().unwrap();
    assert_eq!(list.rows.len(), 3);
    for (row, fruit) in list.rows.iter().zip(FRUIT) {
        let text: String = row.cells.iter().map(|cell| cell.text.as_str()).collect();
        assert!(
            text.contains(&format!("{fruit} of the season")) && text.contains(&format!("{fruit} growers")),
            "{text}"
        );
    }
}
