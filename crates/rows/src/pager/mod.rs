//! Finds the controls that give a list's other rows, and tells those that surely do from those that might.

mod total;
mod words;

use tabwire_snapshot::{Node, NodeId, Role};

use self::words::Kind;
use crate::census::{Census, is_called};
use crate::finder::Candidate;
use crate::list::List;

/// A control with more text than this between it and the list belongs to something else.
const MAX_DISTANCE_CHARS: usize = 300;
/// How far above a control its pager's element may be.
const GROUP_REACH: usize = 5;
const MAX_GROUP_NODES: usize = 400;
const MAX_CONTROLS: usize = 120;
const PAGER_WORDS: &str = "pager pagination paginator paging paginate pagenav pagenavi";

/// How a list's other rows are reached.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pager {
    /// The control that surely gives the next rows.
    pub next: Option<Turn>,
    /// The control that surely leads towards the first page, unless this is known to be the first.
    pub back: Option<NodeId>,
    /// Without `next`, the controls that may give more rows, but may as well do something else.
    pub unsure: Vec<NodeId>,
    /// The number of the page that is shown.
    pub page: Option<usize>,
    /// How many rows the text beside the list says that it has.
    pub total: Option<usize>,
}

/// A control that gives more rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// It shows the next page.
    Page(NodeId),
    /// It adds rows to those that are there.
    More(NodeId),
}

impl Turn {
    /// The control.
    pub fn id(self) -> NodeId {
        let (Self::Page(id) | Self::More(id)) = self;
        id
    }
}

struct Control<'a> {
    node: Node<'a>,
    kind: Kind,
    is_sure: bool,
}

pub(crate) fn find(census: &Census<'_>, list: &List, lists: &[Candidate]) -> Pager {
    let (before, after) = surroundings(census, list, lists);
    let controls = |nodes: &[Node<'_>]| {
        nodes.iter().filter(|node| is_pressable(**node)).take(MAX_CONTROLS).map(|it| it.id()).collect::<Vec<_>>()
    };
    let read =
        |ids: Vec<NodeId>| judge_numbers(ids.into_iter().filter_map(|id| control(census.tree.node(id))).collect());
    let (mut above, below) = (read(controls(&before)), read(controls(&after)));
    above.retain(|control| control.is_sure && control.kind != Kind::More);
    let text = |nodes: &[Node<'_>]| {
        nodes.iter().filter(|node| node.is_text()).map(|node| node.text()).collect::<Vec<_>>().join(" ")
    };
    let stated = |nodes| total::of_range(&text(nodes), list.rows.len(), list.is_partial);
    let total = stated(&after).or_else(|| stated(&before));
    let controls = if above.is_empty() || below.iter().any(|control| control.is_sure) { below } else { above };
    let mut pager = choose(&controls);
    let group =
        controls.iter().find(|control| control.is_sure && control.kind != Kind::More).and_then(|it| group_of(it.node));
    let counts = group.into_iter().flat_map(Node::descendants).filter(|node| node.is_text() && node.is_visible());
    let is_loose = |text: &Node<'_>| wrappers(*text).all(|outer| !outer.role().is_control());
    pager.total =
        total.or_else(|| counts.filter(is_loose).find_map(|text| total::of_count(text.text(), list.rows.len())));
    pager
}

/// The visible nodes just before the rows and just after them, as far as they belong to no other list.
fn surroundings<'a>(census: &Census<'a>, list: &List, lists: &[Candidate]) -> (Vec<Node<'a>>, Vec<Node<'a>>) {
    let tree = census.tree;
    let rows = || list.rows.iter().filter_map(|row| tree.find(row.key));
    // A row may hold others, as a comment holds its replies.
    let last = rows().max_by_key(|row| row.index() + tree.descendants(*row).len());
    let (first, last) = (rows().min().unwrap_or(list.id), last.unwrap_or(list.id));
    let is_rival = |other: &&Candidate| {
        let content = census.content(tree.node(other.id));
        let has_records =
            other.is_table() || (other.rows > 2 && content.texts >= other.rows * 2 && content.chars > other.rows * 12);
        has_records
            && !tree.contains(other.id, list.id)
            && !tree.contains(list.id, other.id)
            && !is_in_pager(tree.node(other.id))
    };
    let rivals = || lists.iter().filter(is_rival).map(|other| other.id);
    let (earlier, later) = (rivals().filter(|id| *id < first).max(), rivals().filter(|id| *id > last).min());
    let document = tree.node(list.id).key().document;
    let is_shown = |node: &Node<'a>| node.is_visible() && node.key().document == document;
    let starts_section = |node: &Node<'a>| node.role() == Role::Heading && !is_in_pager(*node) && later.is_some();

    let after = tree.ids().skip(last.index() + 1 + tree.descendants(last).len()).take_while(|id| Some(*id) != later);
    let after = after.take_while(|id| census.chars_between(last, *id) <= MAX_DISTANCE_CHARS).map(|id| tree.node(id));
    // What stands close behind another list is that list's.
    let is_own =
        |id: &NodeId| earlier.is_none_or(|other| *id > other && census.chars_between(other, *id) > MAX_DISTANCE_CHARS);
    let before =
        tree.ids().take(first.index()).rev().take_while(|id| census.chars_between(*id, first) <= MAX_DISTANCE_CHARS);
    let mut before: Vec<_> = before.take_while(is_own).map(|id| tree.node(id)).filter(is_shown).collect();
    before.reverse();
    (before, after.filter(is_shown).take_while(|node| !starts_section(node)).collect())
}

fn is_pressable(node: Node<'_>) -> bool {
    let role = node.role();
    (matches!(role, Role::Link | Role::Button) || (node.is_operable() && !role.is_field() && !role.is_checkable()))
        && node.attribute("aria-haspopup").is_none_or(|popup| popup == "false")
}

fn wrappers(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), |node| node.parent()).take(GROUP_REACH + 1)
}

fn is_in_pager(node: Node<'_>) -> bool {
    wrappers(node).take_while(|outer| is_small(*outer)).any(|outer| is_called(outer, PAGER_WORDS))
}

fn is_small(node: Node<'_>) -> bool {
    node.tree().descendants(node.id()).len() <= MAX_GROUP_NODES && !matches!(node.tag(), "body" | "html")
}

/// The element that holds a pager's controls and texts.
fn group_of(control: Node<'_>) -> Option<Node<'_>> {
    let outer = || wrappers(control).skip(1).take_while(|outer| is_small(*outer));
    let has_others = |outer: &Node<'_>| {
        outer.descendants().filter(|part| part.is_text() && !part.text().trim().is_empty()).count() > 1
    };
    outer().filter(|outer| is_called(*outer, PAGER_WORDS)).last().or_else(|| outer().find(has_others))
}

fn control(node: Node<'_>) -> Option<Control<'_>> {
    let label = words::label_of(node)?;
    let has_page_link = words::links_to_a_page(node);
    let leads_away = node
        .href()
        .is_some_and(|href| !href.is_empty() && !href.starts_with(['#', '?']) && !href.starts_with("javascript:"));
    let (kind, is_sure) = match label.kind {
        Kind::More if has_page_link => (Kind::More, true),
        Kind::More => (Kind::More, label.is_plain && !leads_away && node.states().expanded.is_none()),
        kind => (kind, label.is_plain || has_page_link || is_in_pager(node)),
    };
    // A lone "More" on a link is most often something else.
    let is_noise = kind == Kind::More && !label.is_plain && leads_away;
    (is_sure || !is_noise).then_some(Control { node, kind, is_sure: is_sure && !submits(node) })
}

/// Nothing marks some pagers but their run of numbers. It is surely one if it has a gap for the page that is shown.
fn judge_numbers(mut controls: Vec<Control<'_>>) -> Vec<Control<'_>> {
    let all: Vec<_> = numbers(&controls).map(|(number, _)| number).collect();
    let shown = plain_number(&controls);
    controls.retain_mut(|control| {
        let Kind::Number(own) = control.kind else { return true };
        control.is_sure |= shown.is_some() && !submits(control.node);
        control.is_sure || all.iter().chain(&shown).any(|other| other.abs_diff(own) == 1)
    });
    controls
}

/// Whether the element has nothing but a pager's controls and short texts. Some tables keep their pager in a row.
pub(crate) fn is_only_a_pager(census: &Census<'_>, node: Node<'_>) -> bool {
    let mut controls = node.descendants().filter(|part| part.is_visible() && is_pressable(*part)).peekable();
    census.content(node).chars <= MAX_DISTANCE_CHARS / 3
        && is_small(node)
        && controls.peek().is_some()
        && controls
            .all(|part| words::label_of(part).is_some() || matches!(part.name(), "..." | "…") || is_in_pager(part))
}

fn submits(node: Node<'_>) -> bool {
    let kind =
        node.attribute("type").unwrap_or(if node.tag() == "button" { "submit" } else { "" }).to_ascii_lowercase();
    let is_in_form = || {
        node.attribute("form").is_some()
            || node.tree().ancestors(node.id()).any(|id| node.tree().node(id).tag() == "form")
    };
    matches!(node.tag(), "button" | "input") && kind != "button" && is_in_form()
}

/// Whether the control, or the item around it, has one of these classes.
fn has_class(control: Node<'_>, words: &str) -> bool {
    let item = control.parent().filter(|parent| parent.children().filter(|child| child.is_element()).count() == 1);
    let classes = [Some(control), item].into_iter().flatten().filter_map(|node| node.attribute("class"));
    // A class with a colon applies only in some state.
    let mut classes = classes.flat_map(str::split_ascii_whitespace).filter(|class| !class.contains(':'));
    classes.any(|class| class.rsplit(['-', '_']).next().is_some_and(|last| crate::census::is_among(words, last)))
}

/// Whether a control of a pager is switched off, by its state or by its class.
pub fn is_disabled(control: Node<'_>) -> bool {
    control.states().disabled || has_class(control, "disabled inactive")
}

fn numbers<'a>(controls: &[Control<'a>]) -> impl Iterator<Item = (usize, Node<'a>)> {
    controls.iter().filter_map(|it| if let Kind::Number(number) = it.kind { Some((number, it.node)) } else { None })
}

fn current_page(controls: &[Control<'_>]) -> Option<usize> {
    let is_marked = |node: Node<'_>| {
        wrappers(node).take(2).any(|it| it.states().current)
            || has_class(node, "active current selected")
            || is_disabled(node)
    };
    numbers(controls).find(|(_, node)| is_marked(*node)).map(|(number, _)| number).or_else(|| plain_number(controls))
}

/// The one number in a run that is no control.
fn plain_number(controls: &[Control<'_>]) -> Option<usize> {
    let numbers = || numbers(controls);
    let plain = group_of(numbers().next()?.1)?.descendants().filter(|text| text.is_text() && text.is_visible());
    let plain =
        plain.filter(|text| wrappers(*text).all(|outer| !outer.role().is_control() && !outer.role().is_field()));
    let mut plain = plain.filter_map(|text| text.text().trim().parse::<usize>().ok());
    plain.find(|own| numbers().all(|(other, _)| other != *own) && numbers().any(|(other, _)| other.abs_diff(*own) == 1))
}

fn choose(controls: &[Control<'_>]) -> Pager {
    let page = current_page(controls);
    let enabled = || controls.iter().filter(|control| !is_disabled(control.node));
    let sure =
        |kind: Kind| enabled().find(|control| control.is_sure && control.kind == kind).map(|control| control.node.id());
    let following = page.and_then(|page| sure(Kind::Number(page.checked_add(1)?)));
    let is_forward = |control: &&Control<'_>| matches!(control.kind, Kind::Next | Kind::Arrow(_));
    let is_highest = |page| controls.iter().all(|control| !matches!(control.kind, Kind::Number(other) if other > page));
    let is_last = controls.iter().filter(is_forward).any(|control| control.is_sure && is_disabled(control.node));
    let arrow = || (0..=2).find_map(|rank| sure(Kind::Arrow(rank)));
    let next = sure(Kind::Next).or(following).or_else(arrow).filter(|_| !is_last || following.is_some());
    let next = next.map(Turn::Page).or_else(|| sure(Kind::More).map(Turn::More));

    let is_first =
        page == Some(1) || controls.iter().any(|control| control.kind == Kind::Previous && is_disabled(control.node));
    let lowest = enabled().filter_map(|it| if let Kind::Number(number) = it.kind { Some(number) } else { None }).min();
    let earlier =
        lowest.filter(|lowest| page.is_some_and(|page| *lowest < page)).and_then(|lowest| sure(Kind::Number(lowest)));
    let back = sure(Kind::First).or(earlier).or_else(|| sure(Kind::Previous)).filter(|_| !is_first);

    let may_lead_on = |control: &&Control<'_>| match control.kind {
        Kind::Number(number) => page.map_or(number > 1, |page| number > page),
        Kind::Arrow(_) => {
            !is_last && !page.is_some_and(is_highest) && controls.iter().any(|it| it.kind == Kind::Previous)
        }
        Kind::Next => !is_last,
        Kind::More => true,
        Kind::Previous | Kind::First => false,
    };
    let unsure = enabled().filter(|_| next.is_none()).filter(may_lead_on).map(|control| control.node.id()).collect();
    Pager { next, back, unsure, page, total: None }
}
