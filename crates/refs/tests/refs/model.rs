//! Under any sequence of mutations, navigations and captures, a ref means its own node and record, or is stale.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tabwire_refs::{Ref, RefTable, TabKey};
use tabwire_snapshot::NodeKey;

use crate::page::tree;

#[derive(Clone, Debug)]
enum Step {
    Insert(usize),
    Remove(usize),
    /// Removes a record by a click on its own row.
    Delete(usize),
    /// Clicks a row, which changes its status.
    Click(usize),
    Replace(usize),
    Swap(usize, usize),
    Hide(usize),
    Relink(usize),
    Tick,
    Navigate,
    Close,
    Capture,
}

#[derive(Clone, Default)]
struct Record {
    serial: u64,
    status: usize,
    link: u32,
    hidden: bool,
}

#[derive(Default)]
struct Tab {
    document: u64,
    records: Vec<Record>,
    clock: u32,
    acted_on: Vec<NodeKey>,
}

/// What a ref stood for when it was first seen.
#[derive(Clone, Debug, PartialEq)]
struct Meaning {
    tab: usize,
    key: NodeKey,
    record: String,
    href: Option<String>,
}

#[derive(Default)]
struct World {
    /// Whether rows keep their record when it moves, or are redrawn in place.
    keyed: bool,
    row_tag: &'static str,
    table: RefTable,
    tabs: [Tab; 2],
    serials: u64,
    live: HashMap<Ref, Meaning>,
    stale: Vec<Ref>,
    /// Records whose link has changed, which makes them indistinguishable from another record with the same name.
    doubted: Vec<String>,
}

impl World {
    fn record(&mut self) -> Record {
        self.serials += 1;
        Record { serial: self.serials, ..Record::default() }
    }

    fn markup(&self, tab: &Tab) -> String {
        let row = |record: &Record| {
            let name: String = record.serial.to_string().bytes().map(|digit| char::from(digit - b'0' + b'k')).collect();
            let key = if self.keyed { format!("key='{name}'") } else { String::new() };
            let (tag, hidden) = (self.row_tag, if record.hidden { "hidden=''" } else { "" });
            let (status, link, clock) = (["Queued", "Running", "Done"][record.status % 3], record.link, tab.clock);
            format!(
                "<{tag} {key} {hidden}><span>{status}</span><h3>Zo{name}</h3><span>{clock} min ago</span>\
                 <a href='/{link}' record='{name}'>Log</a><button record='{name}'>Go</button></{tag}>"
            )
        };
        // A `div` that never had a sibling is not recognised as a row, so always add one more record.
        let last = Record::default();
        format!("<main>{}</main>", tab.records.iter().chain([&last]).map(row).collect::<String>())
    }

    fn apply(&mut self, at: usize, step: &Step) {
        let fresh = self.record();
        if matches!(step, Step::Delete(_) | Step::Click(_)) {
            self.capture(at);
        }
        let tree = tree(self.tabs[at].document, &self.markup(&self.tabs[at]));
        let buttons: Vec<_> = tree.ids().map(|id| tree.node(id)).filter(|node| node.tag() == "button").collect();
        let (len, tab) = (self.tabs[at].records.len(), &mut self.tabs[at]);
        match *step {
            Step::Insert(row) => tab.records.insert(row % (len + 1), fresh),
            Step::Tick => tab.clock = (tab.clock + 1).min(15),
            Step::Navigate => tab.document += 1,
            Step::Close => self.table.close_tab(TabKey(at as u64)),
            Step::Capture => {}
            _ if len == 0 => {}
            Step::Remove(row) | Step::Delete(row) => _ = tab.records.remove(row % len),
            Step::Click(row) => tab.records[row % len].status += usize::from(!tab.records[row % len].hidden),
            Step::Replace(row) => tab.records[row % len] = fresh,
            Step::Swap(a, b) => tab.records.swap(a % len, b % len),
            Step::Hide(row) => tab.records[row % len].hidden ^= true,
            Step::Relink(row) => {
                tab.records[row % len].link += 1;
                self.doubted.extend(buttons[row % len].attribute("record").map(String::from));
            }
        }
        match *step {
            Step::Close => {
                self.stale.extend(self.live.extract_if(|_, meaning| meaning.tab == at).map(|(reference, _)| reference));
            }
            Step::Delete(row) | Step::Click(row) if len > 0 => {
                self.tabs[at].acted_on.push(buttons[row % len].key());
                self.capture(at);
                // Simulate an action elsewhere, so that later changes are not attributed to this click.
                self.tabs[at].acted_on.push(tree.node(tree.root()).key());
            }
            Step::Capture => self.capture(at),
            _ => {}
        }
    }

    fn capture(&mut self, at: usize) {
        let tree = tree(self.tabs[at].document, &self.markup(&self.tabs[at]));
        let assigned = self.table.observe(TabKey(at as u64), &tree, &std::mem::take(&mut self.tabs[at].acted_on));
        let meaning = |id| {
            let node = tree.node(id);
            let record = node.attribute("record").unwrap_or("").into();
            Meaning { tab: at, key: node.key(), record, href: node.href().map(String::from) }
        };
        for (reference, meant) in self.live.clone().into_iter().filter(|(_, meant)| meant.tab == at) {
            let now = tree.find(meant.key);
            if let Ok(binding) = self.table.lookup(reference) {
                assert_eq!((binding.tab, binding.key), (TabKey(at as u64), meant.key));
                assert!(!tree.node(now.unwrap()).is_operable() || meaning(now.unwrap()) == meant, "{meant:?} rebound");
            } else {
                let is_same = self.keyed && !self.doubted.contains(&meant.record) && now.map(meaning) == Some(meant);
                assert!(!is_same, "{reference} went stale for nothing");
                self.live.remove(&reference);
                self.stale.push(reference);
            }
        }
        for id in tree.ids().filter(|id| tree.node(*id).is_operable()) {
            let reference = assigned.get(id).unwrap();
            assert_eq!(*self.live.entry(reference).or_insert_with(|| meaning(id)), meaning(id));
        }
        assert!(self.stale.iter().all(|reference| self.table.lookup(*reference).is_err()), "a ref came back");
    }
}

fn step() -> impl Strategy<Value = Step> {
    let row = || 0..8usize;
    prop_oneof![
        3 => row().prop_map(Step::Insert),
        1 => row().prop_map(Step::Remove),
        2 => row().prop_map(Step::Delete),
        2 => row().prop_map(Step::Click),
        2 => row().prop_map(Step::Replace),
        2 => (row(), row()).prop_map(|(a, b)| Step::Swap(a, b)),
        2 => row().prop_map(Step::Hide),
        1 => row().prop_map(Step::Relink),
        2 => prop_oneof![4 => Just(Step::Tick), 1 => Just(Step::Navigate), 1 => Just(Step::Close)],
        6 => Just(Step::Capture),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_ref_means_its_own_node_or_is_stale(
        keyed: bool,
        row_tag in prop::sample::select(&["li", "div"][..]),
        steps in prop::collection::vec((0..2usize, step()), 0..50),
    ) {
        let mut world = World { keyed, row_tag, ..World::default() };
        for tab in [0, 1] {
            world.tabs[tab].records = (0..3).map(|_| world.record()).collect();
            world.capture(tab);
        }
        for (tab, step) in &steps {
            world.apply(*tab, step);
        }
        world.capture(0);
        world.capture(1);
    }
}
