//! Updates of a kept tree, on a page that the input builds and then edits. All that is made from an updated tree must
//! equal what is made from a whole capture.

mod model;
mod wire;

use arbitrary::Unstructured;
use tabwire_refs::{Assigned, Ref, RefTable, TabKey};
use tabwire_snapshot::{NodeId, NodeKey, RenderOptions, Tree, query, render, render_again};

use self::model::Page;

const TAB: TabKey = TabKey(1);
const MAX_ROUNDS: usize = 12;

fn numbers(assigned: &Assigned) -> impl Fn(NodeId) -> Option<u64> {
    |id| assigned.get(id).map(Ref::number)
}

/// Edits the page round after round, and compares the two ways of following it.
pub fn run(input: &[u8]) {
    let mut input = Unstructured::new(input);
    let mut page = Page::new(&mut input);
    let mut seen = page.laid_out();
    let mut kept = Tree::build(wire::capture(&seen));
    let mut serials = wire::Serials::of(&seen);
    let (mut kept_refs, mut whole_refs) = (RefTable::default(), RefTable::default());
    whole_refs.observe(TAB, &kept, &[]);
    let mut outline = render(&kept, &RenderOptions::default(), &numbers(&kept_refs.observe(TAB, &kept, &[])));

    for _ in 0..MAX_ROUNDS {
        if input.is_empty() {
            return;
        }
        let acted_on: Vec<_> =
            page.edit(&mut input).into_iter().map(|node| NodeKey::new(wire::DOCUMENT, node)).collect();
        let now = page.laid_out();
        let changes = serials.changes(&seen, &now);
        // Changes that do not fit the tree may be refused or give any tree, but may not panic.
        drop(kept.updated(changes.damaged(&mut input)));

        let (mut update, mut capture) = (changes.update(), wire::capture(&now));
        capture.focus = page.focus.map(|node| NodeKey::new(wire::DOCUMENT, node));
        update.facts.focus = capture.focus;
        let (updated, whole) = (kept.updated(update).unwrap(), Tree::build(capture));
        assert_eq!(updated.difference(&whole), None);
        let (assigned, expected) =
            (kept_refs.observe(TAB, &updated, &acted_on), whole_refs.observe(TAB, &whole, &acted_on));
        for id in whole.ids() {
            assert_eq!(assigned.get(id), expected.get(id), "the ref of {:?}", whole.node(id));
        }
        let lines = render(&whole, &RenderOptions::default(), &numbers(&expected));
        outline = if assigned.keeps_carried_refs() {
            render_again(&updated, &outline, &numbers(&assigned))
        } else {
            render(&updated, &RenderOptions::default(), &numbers(&assigned))
        };
        assert_eq!(outline.lines().iter().zip(lines.lines()).find(|(copied, line)| copied != line), None);
        assert_eq!(outline.lines().len(), lines.lines().len());
        let signs = query::busy_signs_after(&updated, updated.carried_from(kept.edition()), &query::busy_signs(&kept));
        assert_eq!(signs, query::busy_signs(&whole));
        (kept, seen) = (updated, now);
    }
}
