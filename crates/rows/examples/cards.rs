//! Reads cards that have no table markup, and finds the button that gives more.

use tabwire_rows::{Columns, Finder};
use tabwire_snapshot::{DocumentId, TreeBuilder};

fn main() -> Result<(), &'static str> {
    let mut page = TreeBuilder::new(DocumentId(1), "https://example.test/");
    page.open(1, "div", &[]);
    for (id, name, price) in [(10, "Kettle", "€24"), (20, "Toaster", "€31"), (30, "Blender", "€58")] {
        page.open(id, "div", &[("class", "card")]);
        page.open(id + 1, "h3", &[]).text(id + 2, name).close();
        page.open(id + 3, "p", &[("class", "price")]).text(id + 4, price).close().close();
    }
    page.close().open(2, "button", &[]).text(3, "Load more").close();
    let tree = page.finish();

    let finder = Finder::new(&tree);
    let list = finder.main().ok_or("the page has no list")?;
    let mut columns = Columns::default();
    list.rows.iter().for_each(|row| columns.add(row));
    println!("{:?}", columns.names().into_iter().map(|(_, name)| name).collect::<Vec<_>>());
    for row in &list.rows {
        println!("{:?}", row.cells.iter().map(|cell| &cell.text).collect::<Vec<_>>());
    }
    let more = finder.pager(&list).next.ok_or("the list has no more rows")?;
    println!("more rows come with {:?}", tree.node(more.id()).name());
    Ok(())
}
