//! Finds one row's Delete button from a description, and abstains where the description does not settle it.

use tabwire_snapshot::{DocumentId, TreeBuilder};
use tabwire_targeting::{Local, Purpose, Query};

fn main() {
    let mut page = TreeBuilder::new(DocumentId(1), "https://example.test/team");
    page.open(1, "ul", &[]);
    for (id, name) in [(10, "Ada Byron"), (20, "Grace Hopper"), (30, "Alan Turing")] {
        page.open(id, "li", &[]).text(id + 1, name).open(id + 2, "button", &[]).text(id + 3, "Delete").close().close();
    }
    let tree = page.finish();

    for target in ["remove Grace Hopper", "the last Delete button", "Delete", "Delete for Edsger Dijkstra"] {
        let query = Query::new(&tree, target, Purpose::Click);
        let decision = Local::new().decide(&query);
        let picked = decision.pick().and_then(|pick| query.candidates.iter().find(|it| it.id == pick.id));
        println!("{target}: {} {}", decision.verdict.as_str(), picked.map_or("", |it| &it.label));
    }
}
