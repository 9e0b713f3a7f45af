//! A page that can be edited, with a layout simple enough to work out here.

use std::collections::BTreeMap;

use arbitrary::Unstructured;

/// Enough that most of a page is far from an edit.
const SECTIONS: std::ops::RangeInclusive<usize> = 70..=110;
const LINE_HEIGHT: f64 = 20.0;

const WORDS: [&str; 8] = ["Save", "Delete", "Ada Lovelace", "Invoice 1002", "Loading…", " ", "42", "plum jam"];
const ATTRIBUTES: [(&str, &str); 20] = [
    ("id", "first"),
    ("id", "second"),
    ("for", "first"),
    ("aria-labelledby", "first second"),
    ("aria-label", "Close"),
    ("role", "button"),
    ("role", "combobox"),
    ("role", "dialog"),
    ("role", "list"),
    ("role", "main"),
    ("aria-modal", "true"),
    ("aria-disabled", "true"),
    ("aria-busy", "true"),
    ("tabindex", "0"),
    ("tabindex", "-1"),
    ("contenteditable", ""),
    ("class", "card active"),
    ("href", "/other"),
    ("data-id", "7"),
    ("rowspan", "2"),
];
const BLACK: (&str, &str) = ("background-color", "rgb(0, 0, 0)");
pub(super) const STYLES: [&[(&str, &str)]; 10] = [
    &[("cursor", "pointer")],
    &[("visibility", "hidden")],
    &[("opacity", "0")],
    &[("overflow", "hidden")],
    &[("overflow", "scroll")],
    &[("overflow", "scroll"), BLACK],
    &[BLACK],
    &[("-webkit-text-fill-color", "rgb(255, 255, 255)")],
    &[("position", "absolute"), BLACK],
    &[("position", "fixed")],
];
/// A box may have a height of its own, whatever it holds.
const HEIGHTS: [Option<u16>; 5] = [None, Some(0), Some(50), Some(300), Some(5000)];
/// A word opens an element, a quote is a text, and a full stop closes an element.
const SHAPES: [&str; 9] = [
    "div h2 ' . p ' a ' . ' . .",
    "ul li ' button ' . . li ' button ' . . li ' button ' . . .",
    "table tr th ' . th ' . . tr td ' . td input . . . tr td ' . td input . . . .",
    "div label ' input . . button ' . .",
    "article h2 a ' . . p ' . p ' b ' . . .",
    "div div span ' . . div span ' . . div span ' . . .",
    "p ' span ' . ' b ' . ' .",
    "nav a ' . a ' . a ' . .",
    "span ' .",
];

#[derive(Clone, Default, PartialEq)]
pub(super) struct Node {
    /// Empty for a text.
    pub tag: &'static str,
    pub text: String,
    pub attributes: BTreeMap<&'static str, &'static str>,
    pub style: Option<usize>,
    pub height: Option<u16>,
    pub listens: bool,
    pub is_hidden: bool,
    pub children: Vec<i64>,
}

impl Node {
    fn position(&self) -> Option<&'static str> {
        STYLES[self.style?].iter().find(|(name, _)| *name == "position").map(|(_, value)| *value)
    }

    pub(super) fn display(&self) -> &'static str {
        match self.tag {
            "tr" => "table-row",
            "td" | "th" => "table-cell",
            "a" | "b" | "span" | "label" => "inline",
            _ => "block",
        }
    }
}

/// A node as a browser would see it.
#[derive(Clone)]
pub(super) struct Seen {
    pub id: i64,
    /// An index among the others.
    pub parent: Option<usize>,
    pub node: Node,
    pub bounds: Option<[f64; 4]>,
    pub paint_order: i32,
}

pub(super) struct Page {
    /// By id. The first is the root, and removed ones stay.
    nodes: Vec<Node>,
    pub focus: Option<i64>,
}

fn below(input: &mut Unstructured<'_>, limit: usize) -> usize {
    input.choose_index(limit).unwrap_or(0)
}

impl Page {
    pub(super) fn new(input: &mut Unstructured<'_>) -> Self {
        let mut page = Self { nodes: vec![Node { tag: "html", ..Node::default() }], focus: None };
        let body = page.add(0, usize::MAX, Node { tag: "body", ..Node::default() });
        let (stride, mut holder) = (1 + below(input, SHAPES.len()), body);
        for section in 0..input.int_in_range(SECTIONS).unwrap_or(*SECTIONS.start()) {
            if section % (7 * stride) == 0 {
                holder = page.add(body, usize::MAX, Node { tag: "div", ..Node::default() });
            }
            page.grow(holder, usize::MAX, section * stride + section / 5);
        }
        page
    }

    fn add(&mut self, parent: usize, at: usize, node: Node) -> usize {
        let id = self.nodes.len();
        self.nodes.push(node);
        self.adopt(parent, at, id);
        id
    }

    fn adopt(&mut self, parent: usize, at: usize, child: usize) {
        let children = &mut self.nodes[parent].children;
        children.insert(at.min(children.len()), child as i64);
    }

    fn grow(&mut self, parent: usize, at: usize, shape: usize) {
        let mut open = vec![parent];
        for (index, word) in SHAPES[shape % SHAPES.len()].split(' ').enumerate() {
            let (parent, at) = (open[open.len() - 1], if index == 0 { at } else { usize::MAX });
            match word {
                "." => drop(open.pop()),
                "'" => drop(self.add(
                    parent,
                    at,
                    Node { text: WORDS[(shape + index) % WORDS.len()].into(), ..Node::default() },
                )),
                tag => {
                    let attributes = (tag == "a").then_some(("href", "/")).into_iter().collect();
                    open.push(self.add(parent, at, Node { tag, attributes, ..Node::default() }));
                }
            }
        }
    }

    /// Makes a few edits, and returns the nodes that count as acted on.
    pub(super) fn edit(&mut self, input: &mut Unstructured<'_>) -> Vec<i64> {
        let mut acted_on = Vec::new();
        for _ in 0..=below(input, 3) {
            let all = self.laid_out();
            let Some(target) = all.get(2 + below(input, all.len().saturating_sub(2))) else { break };
            // Few nodes hold many others, and an edit of one of those reaches furthest.
            let outwards = std::iter::successors(Some(target), |it| all.get(it.parent.filter(|parent| *parent >= 2)?));
            let target = outwards.take(1 + below(input, 8).saturating_sub(3)).last().unwrap_or(target);
            let (own, parent) = (target.id as usize, all[target.parent.unwrap_or(0)].id as usize);
            let element = if target.node.tag.is_empty() { parent } else { own };
            match below(input, 14) {
                0 | 1 => self.nodes[own].text = WORDS[below(input, WORDS.len())].into(),
                2 => self.nodes[element].attributes.extend([ATTRIBUTES[below(input, ATTRIBUTES.len())]]),
                3 => self.nodes[element].attributes.clear(),
                4 | 10 => {
                    self.nodes[element].style =
                        Some(below(input, STYLES.len() + 1)).filter(|style| *style < STYLES.len())
                }
                5 => self.nodes[element].listens ^= true,
                6 => self.nodes[element].is_hidden ^= true,
                7 => self.grow(parent, below(input, 4), below(input, 64)),
                8 => acted_on.push(element as i64),
                11 | 12 => self.nodes[element].height = HEIGHTS[below(input, HEIGHTS.len())],
                13 => self.focus = Some(element as i64),
                _ => {
                    self.nodes[parent].children.retain(|child| *child != target.id);
                    let rest = self.laid_out();
                    let holder = rest
                        .get(below(input, rest.len() * 2))
                        .filter(|it| !matches!(it.node.tag, "" | "input" | "html"));
                    holder.into_iter().for_each(|holder| self.adopt(holder.id as usize, below(input, 3), own));
                }
            }
        }
        acted_on
    }

    /// The nodes in document order. Each text and each field has a line of its own.
    pub(super) fn laid_out(&self) -> Vec<Seen> {
        let mut all = Vec::new();
        self.lay_out(0, None, Some(0.0), &mut all);
        all
    }

    /// Returns the node's height. `top` is `None` inside what is hidden.
    fn lay_out(&self, id: usize, parent: Option<usize>, top: Option<f64>, all: &mut Vec<Seen>) -> f64 {
        let (node, index) = (&self.nodes[id], all.len());
        let top = top.filter(|_| !node.is_hidden);
        let position = node.position().filter(|_| top.is_some());
        let paint_order = position.map_or(parent.map_or(0, |parent| all[parent].paint_order), |_| index as i32);
        // A box that is out of the flow lies over the line before it, or over the window.
        let top = top.map(|top| match position {
            Some("absolute") => top - LINE_HEIGHT,
            Some(_) => 0.0,
            None => top,
        });
        all.push(Seen { id: id as i64, parent, node: node.clone(), bounds: None, paint_order });
        let mut height = if matches!(node.tag, "" | "input") { LINE_HEIGHT } else { 0.0 };
        for child in &node.children {
            height += self.lay_out(*child as usize, Some(index), top.map(|top| top + height), all);
        }
        let height = node.height.map_or(height, f64::from);
        all[index].bounds = top.map(|top| [0.0, top, 1280.0, height]);
        top.filter(|_| position.is_none()).map_or(0.0, |_| height)
    }
}
