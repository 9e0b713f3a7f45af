//! Finding an element from plain words, without a model.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use criterion::Criterion;
use tabwire_snapshot::Tree;
use tabwire_targeting::{Local, Purpose, Query};

pub(crate) fn bench(criterion: &mut Criterion, tree: &Tree) -> Result<()> {
    let controls = tree.ids().map(|id| tree.node(id)).filter(|node| node.is_operable() && node.is_visible());
    let names: Vec<_> = controls.map(|node| node.name()).filter(|name| name.contains(' ')).collect();
    let target = names.get(names.len() / 2).context("no control on the page has a name of several words")?;

    let (ask, ranker) = (|| Query::new(black_box(tree), target, Purpose::Click), Local::new());
    let query = ask();
    ensure!(!ranker.decide(&query).ranked.is_empty(), "nothing is ranked for {target:?}");
    criterion.bench_function("ranking/candidates", |bencher| bencher.iter(ask));
    criterion.bench_function("ranking/local", |bencher| bencher.iter(|| ranker.decide(black_box(&query))));
    Ok(())
}
