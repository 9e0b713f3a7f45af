//! From a capture to the text that a model reads: the tree, its names, refs, rendering and changes.

use std::hint::black_box;

use anyhow::{Result, ensure};
use criterion::{BatchSize, Criterion};

use tabwire_refs::{Ref, RefTable, TabKey};
use tabwire_snapshot::capture::{Capture, Dom, Part};
use tabwire_snapshot::{DocumentId, Outline, RenderOptions, Tree, TreeBuilder, arrival, diff, render};

use crate::transcript::Transcript;

const TAB: TabKey = TabKey(1);
const CHANGES_CHARS: Option<usize> = Some(4000);

pub(crate) fn bench(criterion: &mut Criterion, transcript: &Transcript) -> Result<()> {
    let reply = transcript.decode_capture(&transcript.before)?;
    let (before, after) = (tree(reply.clone()), tree(transcript.decode_capture(&transcript.after)?));
    let has_names = |tree: &Tree| tree.ids().any(|id| !tree.node(id).name().is_empty());
    ensure!(has_names(&before) && has_names(&unanalysed(&before).finish()), "nothing on the page has a name");
    criterion.bench_function("snapshot/parse and names", |bencher| {
        bencher.iter_batched(|| reply.clone(), tree, BatchSize::PerIteration);
    });
    criterion.bench_function("snapshot/names", |bencher| {
        bencher.iter_batched(|| unanalysed(&before), TreeBuilder::finish, BatchSize::PerIteration);
    });

    let mut table = RefTable::default();
    let (old_refs, new_refs) = (table.observe(TAB, &before, &[]), table.observe(TAB, &after, &[]));
    ensure!(before.ids().any(|id| old_refs.get(id).is_some()), "nothing on the page has a ref");
    criterion.bench_function("refs/new page", |bencher| {
        bencher.iter_batched_ref(RefTable::default, |table| table.observe(TAB, &before, &[]), BatchSize::PerIteration);
    });
    criterion.bench_function("refs/changed page", |bencher| {
        let primed = || {
            let mut table = RefTable::default();
            table.observe(TAB, &before, &[]);
            table
        };
        bencher.iter_batched_ref(primed, |table| table.observe(TAB, &after, &[]), BatchSize::PerIteration);
    });

    let options = RenderOptions::default();
    let render_before = || render(black_box(&before), &options, &|id| old_refs.get(id).map(Ref::number));
    let (old, new) = (render_before(), render(&after, &options, &|id| new_refs.get(id).map(Ref::number)));
    ensure!(!diff(&old, &new, CHANGES_CHARS).is_empty(), "the page's change does not show");
    criterion.bench_function("snapshot/render", |bencher| bencher.iter(|| render_before().page(0, usize::MAX)));
    criterion.bench_function("snapshot/diff", |bencher| bencher.iter(|| diff(&old, black_box(&new), CHANGES_CHARS)));
    criterion
        .bench_function("snapshot/arrival", |bencher| bencher.iter(|| arrival(None, black_box(&old), CHANGES_CHARS)));
    Ok(())
}

pub(crate) fn tree(reply: Dom) -> Tree {
    let frames = reply.frames().map(str::to_owned);
    let documents = frames.zip((1..).map(DocumentId)).collect();
    Tree::build(Capture::new(vec![Part::new(reply, documents)]))
}

pub(crate) fn outline(tree: &Tree) -> Outline {
    let refs = RefTable::default().observe(TAB, tree, &[]);
    render(tree, &RenderOptions::default(), &|id| refs.get(id).map(Ref::number))
}

/// The same elements and texts in a builder, whose `finish` does only the passes that follow parsing.
fn unanalysed(tree: &Tree) -> TreeBuilder {
    let (mut builder, mut open) = (TreeBuilder::new(DocumentId(1), tree.url()), Vec::new());
    for (number, id) in (1..).zip(tree.ids()) {
        while open.pop_if(|ancestor| !tree.contains(*ancestor, id)).is_some() {
            builder.close();
        }
        let node = tree.node(id);
        if node.is_text() {
            builder.text(number, node.text());
        } else if node.is_element() {
            builder.open(number, node.tag(), &node.attributes().collect::<Vec<_>>());
            open.push(id);
        }
    }
    builder
}
