//! Chooses which part of a page is its content.

use std::collections::HashMap;

use std::collections::BTreeMap;

use super::{Coverage, Extent, Omission};
use crate::{Node, NodeId, Role, Tree};

/// A block with this much text outside links is prose.
const MIN_PARAGRAPH_CHARS: usize = 60;
/// With less prose than this, text density is not a reliable way to find the content.
const MIN_PROSE_CHARS: usize = 400;

/// The elements to read, and what to skip inside them.
pub(super) struct Content {
    pub roots: Vec<NodeId>,
    extent: Extent,
    furniture: Vec<Option<Omission>>,
    /// The whole text of the editors that draw only a part of it.
    pub documents: HashMap<NodeId, String>,
}

/// Characters of visible text in a subtree.
#[derive(Clone, Copy, Default)]
struct Weight {
    all: usize,
    linked: usize,
    prose: usize,
    /// Unlinked text that no block has claimed yet.
    inline: usize,
    /// Whether the subtree holds the main landmark or a top-level heading.
    leads: bool,
}

impl Content {
    pub(super) fn choose(tree: &Tree, scope: Option<NodeId>) -> Content {
        let everything =
            |root, extent| Content { roots: vec![root], extent, furniture: Vec::new(), documents: HashMap::new() };
        if let Some(scope) = scope {
            return everything(scope, Extent::Element);
        }
        let furniture = find_furniture(tree, &weigh(tree, &[]));
        let weights = weigh(tree, &furniture);
        if weights[0].all == 0 {
            return everything(tree.root(), Extent::Page);
        }
        let (mut roots, extent) = by_landmark(tree, &weights)
            .or_else(|| Some((vec![by_density(tree, &weights)?], Extent::DensestText)))
            .unwrap_or((vec![tree.root()], Extent::Page));

        let is_read = |roots: &[NodeId], id| roots.iter().any(|root| tree.contains(*root, id));
        let is_title = |id: &NodeId| is_top_heading(tree.node(*id)) && weights[id.index()].all > 0;
        if !roots.iter().any(|root| tree.descendants(*root).any(|id| is_title(&id))) {
            let title = tree.ids().take(roots[0].index()).rfind(is_title);
            roots.splice(..0, title.filter(|title| !tree.contains(*title, roots[0])));
        }
        let modal = tree.modal().filter(|modal| weights[modal.index()].all > 0 && !is_read(&roots, *modal));
        if let Some(modal) = modal {
            roots.retain(|root| !tree.contains(modal, *root));
            roots.insert(0, modal);
        }
        Content { roots, extent, furniture, documents: HashMap::new() }
    }

    pub(super) fn skips(&self, id: NodeId) -> bool {
        self.omission(id).is_some()
    }

    fn omission(&self, id: NodeId) -> Option<Omission> {
        self.furniture.get(id.index()).copied().flatten()
    }

    pub(super) fn coverage(&self, tree: &Tree, scope: Option<NodeId>) -> Coverage {
        let mut coverage = Coverage { read: self.extent, chars: 0, left_out: BTreeMap::new(), unread_frames: 0 };
        let mut is_read = vec![false; tree.node_count()];
        for id in self.roots.iter().flat_map(|root| std::iter::once(*root).chain(tree.descendants(*root))) {
            is_read.get_mut(id.index()).into_iter().for_each(|read| *read = true);
        }
        let scope = scope.unwrap_or(tree.root());
        for node in std::iter::once(scope).chain(tree.descendants(scope)).map(|id| tree.node(id)) {
            let is_empty_frame = node.role() == Role::Iframe && !node.children().any(Node::is_document);
            coverage.unread_frames += usize::from(is_empty_frame && node.is_visible() && !self.skips(node.id()));
            let chars = chars(node);
            let omission = match () {
                _ if chars == 0 || node.parent().is_some_and(is_code) => continue,
                _ if !node.is_visible() => Some(Omission::Hidden),
                _ => self.omission(node.id()).or((!is_read[node.id().index()]).then_some(Omission::OutsideMain)),
            };
            *omission.map_or(&mut coverage.chars, |why| coverage.left_out.entry(why).or_default()) += chars;
        }
        coverage
    }
}

fn is_code(node: Node<'_>) -> bool {
    matches!(node.tag(), "script" | "style" | "noscript" | "title" | "iframe")
}

fn chars(node: Node<'_>) -> usize {
    node.text().chars().filter(|c| !c.is_whitespace()).count()
}

fn is_top_heading(node: Node<'_>) -> bool {
    node.role() == Role::Heading && node.states().level == Some(1)
}

fn weigh(tree: &Tree, furniture: &[Option<Omission>]) -> Vec<Weight> {
    let mut weights = vec![Weight::default(); tree.node_count()];
    let counts = |node: &Node<'_>| node.is_visible() && furniture.get(node.id().index()).is_none_or(Option::is_none);
    for node in tree.ids().rev().map(|id| tree.node(id)).filter(counts) {
        let mut weight = weights[node.id().index()];
        weight.all += chars(node);
        weight.inline += chars(node);
        weight.leads |= node.role() == Role::Main || is_top_heading(node);
        if matches!(node.role(), Role::Link | Role::Button | Role::Option) {
            weight = Weight { linked: weight.all, prose: 0, inline: 0, ..weight };
        } else if node.is_block() {
            weight.prose +=
                Some(std::mem::take(&mut weight.inline)).filter(|it| *it >= MIN_PARAGRAPH_CHARS).unwrap_or(0);
        }
        weights[node.id().index()] = weight;
        if let Some(parent) = tree.parent(node.id()) {
            let outer = &mut weights[parent.index()];
            outer.all += weight.all;
            outer.linked += weight.linked;
            outer.prose += weight.prose;
            outer.inline += weight.inline;
            outer.leads |= weight.leads;
        }
    }
    weights
}

/// For each node, the kind of boilerplate that it is part of, such as a menu or a footer.
fn find_furniture(tree: &Tree, weights: &[Weight]) -> Vec<Option<Omission>> {
    let mut furniture: Vec<Option<Omission>> = Vec::with_capacity(tree.node_count());
    let mut in_content = Vec::with_capacity(tree.node_count());
    for node in tree.ids().map(|id| tree.node(id)) {
        let parent = tree.parent(node.id()).map(NodeId::index);
        let is_inside = parent.is_some_and(|parent| in_content[parent]);
        let starts_content = matches!(node.role(), Role::Main | Role::Article | Role::Table | Role::Code)
            || tree.modal() == Some(node.id());
        in_content.push(is_inside || starts_content || node.tag() == "pre");
        let weight = weights[node.id().index()];
        let own = || (node.is_element() && node.is_visible()).then(|| classify(node, weight, weights[0], is_inside))?;
        furniture.push(parent.and_then(|parent| furniture[parent]).or_else(own));
    }
    furniture
}

fn classify(node: Node<'_>, weight: Weight, page: Weight, in_content: bool) -> Option<Omission> {
    // An unclosed tag, or a class such as "has-sidebar", can put the whole article inside what looks like boilerplate.
    let has_most_prose = weight.prose >= MIN_PROSE_CHARS && weight.prose * 2 > page.prose;
    let is_links = weight.linked * 2 >= weight.all;
    let by_role = match node.role() {
        Role::Navigation | Role::Search | Role::Menubar => Some(Omission::Navigation),
        // A banner with the page's title and few links is the head of the content.
        Role::Banner if !weight.leads || is_links => Some(Omission::Header),
        Role::ContentInfo => Some(Omission::Footer),
        Role::Complementary if !in_content || is_links => Some(Omission::Sidebar),
        _ => None,
    };
    if by_role.is_some() || has_most_prose {
        return by_role.filter(|_| !has_most_prose);
    }
    let is_box =
        node.is_block() && !matches!(node.tag(), "html" | "body" | "p" | "td" | "th" | "tr" | "li" | "section");
    if !is_box || weight.leads || node.role() == Role::Heading || weight.all == page.all {
        return None;
    }
    let names = ["class", "id"].into_iter().filter_map(|name| node.attribute(name)).flat_map(str::split_whitespace);
    let is_loose = node.style().position == crate::style::Position::Fixed || node.role().is_dialog();
    let is_minor = weight.all * 2 < page.all;
    names.map(str::to_ascii_lowercase).find_map(|name| {
        name.split(['-', '_']).find_map(|word| match word {
            "cookie" | "cookies" | "consent" | "gdpr" if is_loose || (!in_content && is_minor && weight.linked > 0) => {
                Some(Omission::Promotion)
            }
            _ if !is_minor => None,
            "advert" | "advertisement" | "adsbygoogle" => Some(Omission::Promotion),
            "ad" | "ads" | "share" | "sharing" | "social" | "newsletter" | "related" if is_links => {
                Some(Omission::Promotion)
            }
            "breadcrumb" | "breadcrumbs" if weight.prose == 0 => Some(Omission::Navigation),
            "navbox" if is_links => Some(Omission::Navigation),
            _ if in_content => None,
            "nav" | "navbar" | "navigation" | "menu" | "topbar" if is_links => Some(Omission::Navigation),
            "sidebar" | "sidenav" if is_links => Some(Omission::Sidebar),
            "header" | "masthead" if is_links && is_site_wide(&name) => Some(Omission::Header),
            "footer" if is_site_wide(&name) => Some(Omission::Footer),
            _ => None,
        })
    })
}

/// Whether a class name refers to the whole site: "footer" and "site-footer" do, but "card-footer" is content.
fn is_site_wide(name: &str) -> bool {
    name.rsplit_once(['-', '_']).is_none_or(|(owner, _)| matches!(owner, "site" | "page" | "main" | "global"))
}

fn by_landmark(tree: &Tree, weights: &[Weight]) -> Option<(Vec<NodeId>, Extent)> {
    let top = tree.node(tree.root()).key().document;
    let outermost = |role: Role| {
        let mut found: Vec<NodeId> = Vec::new();
        for node in tree.ids().map(|id| tree.node(id)).filter(|node| node.role() == role && node.key().document == top)
        {
            if weights[node.id().index()].all > 0 && !found.last().is_some_and(|last| tree.contains(*last, node.id())) {
                found.push(node.id());
            }
        }
        let chars: usize = found.iter().map(|id| weights[id.index()].all).sum();
        (found, chars)
    };
    let (mains, chars) = outermost(Role::Main);
    if chars > 0 && chars * 5 >= weights[0].all {
        return Some((mains, Extent::Main));
    }
    let (articles, chars) = outermost(Role::Article);
    (articles.len() == 1 && chars * 3 >= weights[0].all * 2).then_some((articles, Extent::Article))
}

/// The deepest container with nearly all of the prose and of all other unlinked text, such as a dashboard's figures.
fn by_density(tree: &Tree, weights: &[Weight]) -> Option<NodeId> {
    let page = weights[0];
    let holds_most = |id: &NodeId| {
        let weight = weights[id.index()];
        weight.prose * 10 >= page.prose * 9 && (weight.all - weight.linked) * 10 >= (page.all - page.linked) * 9
    };
    let path = std::iter::successors(Some(tree.root()), |id| tree.children(*id).find(holds_most));
    let is_container = |id: &NodeId| matches!(tree.node(*id).tag(), "div" | "section" | "article" | "main" | "td");
    let stays_whole = |id: &NodeId| matches!(tree.node(*id).tag(), "p" | "pre" | "ul" | "ol" | "dl" | "blockquote");
    let densest = path.take_while(|id| !stays_whole(id)).filter(is_container).last()?;
    // What is left outside must be little: a list of links beside one paragraph may be the point of the page.
    let weight = weights[densest.index()];
    (page.prose >= MIN_PROSE_CHARS && weight.all * 2 >= page.all && weight.all < page.all).then_some(densest)
}
