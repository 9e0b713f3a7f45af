//! Makes a new tree from an old one and the changes since.

mod read;

use foldhash::HashMap;

use super::changes::{Bounds, Changes, Doubt, Element, Text, Update};
use super::generated::Motion;
use super::{Capture, canvas, layers, styles};
use crate::analysis::{Copies, Earlier, Hints};
use crate::layouts::PackedLayout;
use crate::node::Data;
use crate::strings::Str;
use crate::style::{Layout, Style};
use crate::{Document, Node, NodeId, NodeKey, Rect, Tree, TreeBuilder};

const MALFORMED: &str = "the changes do not fit the tree";
/// An animation brings another style with each update, and the tree keeps them all.
const SPARE_STYLES: usize = 1000;
const RECOUNTED: &str = "something that is numbered may have another number";

/// One document's changes, by serial.
struct Index<'a> {
    changes: &'a Changes,
    styles: Vec<Style>,
    /// The node of the old tree that has each serial. The root stands for none.
    old: Vec<NodeId>,
    elements: HashMap<u32, &'a Element>,
    texts: HashMap<u32, &'a Text>,
    places: HashMap<u32, Option<Bounds>>,
}

impl<'a> Index<'a> {
    fn new(document: &Document, changes: &'a Changes) -> Self {
        Self {
            changes,
            styles: changes.styles.iter().map(|values| styles::read(values)).collect(),
            old: vec![NodeId(0); document.numbering.last as usize + 1],
            elements: changes.elements.iter().map(|element| (element.serial, element)).collect(),
            texts: changes.texts.iter().map(|text| (text.serial, text)).collect(),
            places: changes.places.iter().copied().collect(),
        }
    }

    fn old(&self, serial: u32) -> Option<NodeId> {
        self.old.get(serial as usize).copied().filter(|id| id.0 > 0)
    }

    fn fresh(&self, serial: u32) -> Option<i64> {
        self.changes.fresh.get(serial.checked_sub(self.changes.first_fresh)? as usize).copied()
    }
}

/// What is left to do, in a walk that does not recurse.
enum Step {
    /// Copy or replace a node of the old tree, whose parent has moved like this.
    Old(NodeId, Motion),
    /// Add a node of this document that the old tree lacks.
    Fresh(usize, u32),
    Add(Box<Data>),
    Close,
}

struct Splicer<'a> {
    old: &'a Tree,
    facts: &'a Capture,
    documents: Vec<Index<'a>>,
    /// Which old nodes have a change in or below them.
    touched: Vec<bool>,
    /// Where each old node went. It also keeps malformed changes from adding one twice.
    went: Vec<Option<NodeId>>,
    builder: TreeBuilder,
    hints: Hints,
    steps: Vec<Step>,
    is_relayered: bool,
    /// An element's box has come, gone or changed places.
    is_regrouped: bool,
    copies: Copies,
}

impl Tree {
    /// The tree that a whole capture would give now, made from this one and what has changed since.
    ///
    /// The box of a `::before` or `::after` that has changed is an estimate, and a `use` element that has changed has
    /// no content.
    pub fn updated(&self, update: Update) -> Result<Tree, Doubt> {
        if self.strings.is_bloated() || self.layouts.style_count() > self.node_count() + SPARE_STYLES {
            return Err("updates have brought more text or styles than the page has".into());
        }
        if self.facts.shown_on_scroll != update.facts.shown_on_scroll {
            return Err("other sections wait to be scrolled to".into());
        }
        let mut splicer = Splicer::new(self, &update)?;
        while let Some(step) = splicer.steps.pop() {
            splicer.take(step)?;
        }
        let (mut tree, hints, earlier) = splicer.finish(&update)?;
        tree.analyse(hints, update.facts.clone(), Some((self.edition(), earlier)));
        Ok(tree)
    }
}

impl<'a> Splicer<'a> {
    fn new(old: &'a Tree, update: &'a Update) -> Result<Self, Doubt> {
        let index = |document| Some(Index::new(document, update.documents.get(&document.id)?));
        let mut documents = old.documents.iter().map(index).collect::<Option<Vec<_>>>().ok_or(MALFORMED)?;
        for (id, data) in old.ids().zip(old.nodes.iter()).filter(|(_, data)| data.serial > 0) {
            let slot = documents.get_mut(data.document as usize).and_then(|it| it.old.get_mut(data.serial as usize));
            *slot.ok_or(MALFORMED)? = id;
        }

        let named = documents.iter().flat_map(|it| {
            it.elements.keys().chain(it.texts.keys()).chain(it.places.keys()).filter_map(|serial| it.old(*serial))
        });
        let canvases =
            old.facts.drawn_text.keys().chain(update.facts.drawn_text.keys()).filter_map(|key| old.find(*key));
        let mut touched = vec![false; old.node_count()];
        for id in named.chain(canvases).chain(old.documents.iter().map(|document| NodeId(document.root))) {
            for id in std::iter::once(id).chain(old.ancestors(id)) {
                if touched.get_mut(id.index()).is_none_or(|touched| std::mem::replace(touched, true)) {
                    break;
                }
            }
        }

        let mut builder = TreeBuilder::empty(old.viewport);
        (builder.tree.strings, builder.tree.attributes) = (old.strings.next(), old.attributes.clone());
        let added: usize = documents.iter().map(|it| it.changes.fresh.len() + 2 * it.elements.len()).sum();
        builder.tree.nodes = old.nodes.next(old.node_count() + added);
        (builder.tree.layouts, builder.tree.unwatchable) = (old.layouts.clone(), old.unwatchable);
        Ok(Self {
            old,
            facts: &update.facts,
            documents,
            touched,
            went: vec![None; old.node_count()],
            builder,
            hints: Hints::default(),
            steps: vec![Step::Old(old.root(), Motion::default())],
            is_relayered: false,
            is_regrouped: false,
            copies: Copies::new(&update.facts),
        })
    }

    fn take(&mut self, step: Step) -> Result<(), Doubt> {
        match step {
            Step::Close => self.builder.pop(),
            Step::Add(data) => {
                self.builder.push(*data);
                self.builder.pop();
            }
            Step::Fresh(document, serial) => {
                let node = self.documents[document].fresh(serial).ok_or(MALFORMED)?;
                self.read(document, serial, NodeKey::new(self.old.documents[document].id, node), None)?;
            }
            Step::Old(id, _) if self.went[id.index()].is_some() => return Err(MALFORMED.into()),
            Step::Old(id, motion) if !self.touched[id.index()] => self.copy_whole(self.old.node(id), motion),
            Step::Old(id, motion) => {
                let old = self.old.node(id);
                let (document, serial) = (old.data.document as usize, old.data.serial);
                let index = self.documents.get(document).ok_or(MALFORMED)?;
                self.went[id.index()] = Some(self.next_id());
                if serial > 0 && (index.elements.contains_key(&serial) || index.texts.contains_key(&serial)) {
                    self.read(document, serial, old.key(), Some(old))?;
                } else {
                    self.copy_open(old, motion)?;
                }
            }
        }
        Ok(())
    }

    fn next_id(&self) -> NodeId {
        NodeId(self.builder.tree.nodes.len() as u32)
    }

    fn old_backgrounds(&self, from: u32, to: u32) -> &'a [(NodeId, Layout)] {
        let all = &self.old.hints.generated_boxes;
        &all[all.partition_point(|(owner, _)| owner.0 < from)..all.partition_point(|(owner, _)| owner.0 < to)]
    }

    /// Copies a subtree in which nothing has changed.
    fn copy_whole(&mut self, old: Node<'a>, motion: Motion) {
        let (from, to) = (old.id.0, old.data.end);
        let (parent, first) = (self.builder.open_id(), self.next_id().0);
        let moved = |id: u32| id - from + first;
        self.copies.append(&mut self.builder.tree, parent, old, motion.shift);
        (from..to).for_each(|id| self.went[id as usize] = Some(NodeId(moved(id))));
        for (owner, layout) in self.old_backgrounds(from, to) {
            self.hints
                .generated_boxes
                .push((NodeId(moved(owner.0)), Layout { bounds: motion.carry(layout.bounds), ..*layout }));
        }
    }

    /// Copies a node that has moved or has a change inside it, and lines up its children.
    fn copy_open(&mut self, old: Node<'a>, outer: Motion) -> Result<(), Doubt> {
        let (index, mut data) = (&self.documents[old.data.document as usize], old.data.as_captured());
        let mut motion = if old.is_document() { Motion::default() } else { outer.rigid() };
        match (index.places.get(&data.serial).filter(|_| data.serial > 0), &mut data.layout) {
            (Some(Some(place)), Some(layout)) => {
                let was_at = layout.bounds();
                *layout = layout.at((*place).into());
                motion = Motion::between(was_at, layout.bounds());
            }
            // White space that has ended up at the edge of a line keeps its box, with no size.
            (Some(None), Some(layout)) => *layout = layout.at(Rect::default()),
            (_, layout) => *layout = layout.map(|layout| layout.shifted(motion.shift)),
        }
        let id = self.next_id();
        if old.is_document() {
            let (changes, mut document) = (index.changes, self.old.document(old.id).clone());
            if changes.first_fresh != document.numbering.last + 1 {
                return Err(MALFORMED.into());
            }
            document.numbering.last += changes.fresh.len() as u32;
            (document.url, document.base_url) = (changes.url.clone(), changes.base_url.clone());
            (document.title, document.scroll) = (crate::without_invisible(&changes.title).into(), changes.scroll);
            document.content_size = Some(changes.content_size);
            self.builder.push_document(document, data);
        } else {
            self.builder.push(data);
        }
        for (_, layout) in self.old_backgrounds(old.id.0, old.id.0 + 1) {
            self.hints.generated_boxes.push((id, Layout { bounds: motion.carry_background(layout.bounds), ..*layout }));
        }
        self.draw_text(data.key, data.layout);

        let children = old.children().filter(|child| !(child.is_generated() && child.data.on_canvas)).map(|child| {
            let Some(layout) = child.data.layout.filter(|_| child.is_generated()) else {
                return Step::Old(child.id, motion);
            };
            let bounds = motion.carry_text(layout.bounds(), child.data.trails);
            Step::Add(Box::new(Data { layout: Some(layout.at(bounds)), ..child.data.as_captured() }))
        });
        self.line_up(children.collect());
        Ok(())
    }

    fn draw_text(&mut self, key: NodeKey, layout: Option<PackedLayout>) {
        if let Some((lines, layout)) = self.facts.drawn_text.get(&key).zip(layout) {
            let layout = self.builder.tree.layouts.unpack(&layout);
            canvas::add_drawn_text(&mut self.builder, key, layout, lines);
        }
    }

    fn line_up(&mut self, children: Vec<Step>) {
        self.steps.push(Step::Close);
        self.steps.extend(children.into_iter().rev());
    }

    fn finish(mut self, update: &Update) -> Result<(Tree, Hints, Earlier<'a>), Doubt> {
        let mut tree = self.builder.into_raw();
        if self.is_regrouped && !counted(self.old).eq(counted(&tree)) {
            return Err(RECOUNTED.into());
        }
        let went = |id: &NodeId| self.went.get(id.index()).copied().flatten();
        let dialogs = self.old.hints.reported.iter().filter(|(id, _)| self.old.node(**id).tag() == "dialog");
        self.hints.reported = update.reports(&tree);
        self.hints.reported.extend(dialogs.filter_map(|(id, reported)| Some((went(id)?, reported.clone()))));
        if self.is_relayered {
            let mut top_layer = HashMap::default();
            for index in &self.documents {
                for serial in &index.changes.top_layer {
                    let old = index.old(*serial).ok_or("something new is in the top layer")?;
                    let place = self.old.node(old).layout().map_or(u32::MAX, |layout| layout.paint_order);
                    top_layer.extend(went(&old).map(|id| (id, place)));
                }
            }
            layers::renumber(&mut tree, &top_layer);
        }
        let mut earlier = Earlier::new(self.old, self.went, self.copies, &tree);
        earlier.compare_reports(&tree, &self.hints);
        Ok((tree, self.hints, earlier))
    }
}

/// The elements that a count can depend on, each with its parent: list items, or all of them where counters are shown.
fn counted(tree: &Tree) -> impl Iterator<Item = (NodeKey, Option<NodeKey>)> {
    let counts = |node: &Node<'_>| {
        node.data.text != Str::default()
            || node.data.serial > 0 && tree.document(node.id).numbering.has_counters
            || node.tag() == "li" && node.parent().is_some_and(|list| list.tag() == "ol")
    };
    let boxes = tree.ids().map(|id| tree.node(id)).filter(|node| node.is_element() && node.data.layout.is_some());
    boxes.filter(counts).map(|node| (node.key(), node.parent().map(Node::key)))
}
