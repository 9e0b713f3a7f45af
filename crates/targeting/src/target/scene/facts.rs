//! What one control says about itself.

use tabwire_snapshot::{Node, Rect, Role, Tree};
use url::Url;

use super::{Scene, kin::Kin, one_line};

const MAX_NAME_CHARS: usize = 160;
const MAX_HINT_CHARS: usize = 200;
/// How many nodes inside a control are searched for an icon or a tooltip.
const REACH: usize = 24;
/// The prefixes by which icon sets name their classes.
const ICON_PREFIXES: &str = "fa bi bx bxs bxl mdi ti ri pi ph ni la uil zmdi ion lucide feather tabler cil i";

/// What icon sets put in their classes besides the icon's name.
const ICON_NOISE: &str = "icon icons ico glyphicon octicon codicon dashicons genericon material symbols svg png gif \
    jpg webp img solid regular light thin brands duotone sharp outline outlined fill filled fw xs sm md lg xl alt o v h \
    line btn button wrapper container only white small large nav menuicon inline";

/// A candidate as the ranker sees it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    pub at: usize,
    /// Its name, else what stands in for one: its tooltip, or the text beside a field.
    pub caption: String,
    /// The text that a person reads on it.
    pub shown: String,
    /// Its other wordings: tooltips, a placeholder, visible text that its name replaces.
    pub aliases: Vec<String>,
    /// The name of its icon, in words.
    pub icon: String,
    /// The words in the control's markup, such as its id and link target. They are never shown to a model.
    pub markup: String,
    /// The first options of a native select.
    pub options: String,
    /// Equal for links that lead to one place.
    pub destination: Option<String>,
    /// Its box on its own page.
    pub bounds: Option<Rect>,
    pub shows_words: bool,
    pub has_picture: bool,
    pub looks_like_button: bool,
    pub submits: bool,
    pub opens_menu: bool,
    pub in_prose: bool,
    pub in_heading: bool,
    /// It is in a row, list item or article that has other text too.
    pub is_in_item: bool,
    /// The position of its table row, from 0, and how many rows there are.
    pub row: Option<(usize, usize)>,
    pub holds_controls: bool,
    pub behind_modal: bool,
    pub disabled: bool,
    /// The controls that have the same name as this one.
    pub twins: Kin,
    /// The controls that come from the same line of a template as this one.
    pub peers: Kin,
}

impl Facts {
    pub(crate) fn read(tree: &Tree, scene: &Scene, node: Node<'_>) -> Self {
        let (id, at) = (node.id(), node.id().index());
        let inside = tree.descendants(id).take(REACH).map(|id| tree.node(id)).take_while(|it| !it.is_operable());
        let inside = inside.filter(|it| it.is_element() && !scene.shape(it.id().index()).in_field);
        let parts: Vec<Node<'_>> = std::iter::once(node).chain(inside).collect();
        let shown = scene.passages_in(at + 1..scene.span(at).end).iter().take(REACH);
        let is_text =
            |at: usize| tree.descendants(id).nth(at - id.index() - 1).is_some_and(|it| tree.node(it).is_text());
        let shown = super::join(shown.filter(|passage| is_text(passage.at)), MAX_NAME_CHARS);

        let takes_value = node.role().is_field() || node.role().is_checkable();
        let beside = takes_value.then(|| text_beside(tree, scene, node)).flatten();
        let tooltips = parts.iter().flat_map(|part| tooltips(tree, *part));
        let mut wordings: Vec<String> = Vec::new();
        for text in [node.name()].into_iter().chain(beside).chain([shown.as_str()]).chain(tooltips) {
            let text = one_line(text, MAX_NAME_CHARS);
            if !text.is_empty() && !wordings.contains(&text) {
                wordings.push(text);
            }
        }
        let mut wordings = wordings.into_iter();

        let kind = node.attribute("type").unwrap_or_default().to_ascii_lowercase();
        let classes = node.attribute("class").unwrap_or_default();
        let near = || tree.ancestors(id).take(12).map(|id| tree.node(id));
        let toggles = ["data-toggle", "data-bs-toggle"].iter().any(|name| node.attribute(name) == Some("dropdown"));
        Self {
            at,
            caption: wordings.next().unwrap_or_default(),
            shown: shown.clone(),
            aliases: wordings.take(4).collect(),
            icon: if is_logo(scene, &parts, &shown) { "logo".into() } else { icon(&parts) },
            markup: markup(tree, scene, &parts),
            options: options(tree, node),
            destination: destination(tree, node),
            bounds: node.bounds().or_else(|| tree.node(tree.label_of(id)?).bounds()),
            shows_words: shown.chars().any(char::is_alphabetic)
                || matches!(kind.as_str(), "submit" | "button") && node.tag() == "input",
            has_picture: parts.iter().any(|part| matches!(part.tag(), "img" | "svg" | "picture")),
            looks_like_button: node.role() == Role::Button || classes.contains("btn") || classes.contains("button"),
            submits: matches!((node.tag(), kind.as_str()), ("input", "submit" | "image") | ("button", "submit"))
                || node.tag() == "button" && kind.is_empty() && near().any(|outer| outer.tag() == "form"),
            opens_menu: toggles || node.attribute("aria-haspopup").is_some_and(|it| it != "false"),
            in_prose: node.role() == Role::Link && is_in_prose(tree, node),
            in_heading: near().take(2).chain(parts.iter().copied()).any(|it| it.role() == Role::Heading),
            is_in_item: scene.lineage(at).take(6).any(|outer| {
                let texts = |at| scene.passages_in(scene.span(at)).len();
                scene.shape(outer).is_item && texts(outer) > texts(at)
            }),
            row: scene.row_of(at),
            holds_controls: scene.controls_in(at + 1..scene.span(at).end) > 0,
            behind_modal: tree.modal().is_some_and(|modal| !tree.contains(modal, id)),
            disabled: node.states().disabled,
            ..Self::default()
        }
    }
}

/// A linked picture among the first controls, in the top left corner.
fn is_logo(scene: &Scene, parts: &[Node<'_>], shown: &str) -> bool {
    let is_first_link = |link: &Node<'_>| {
        let in_corner = link.bounds().is_some_and(|it| it.y < 120.0 && it.x < scene.extent.0 / 4.0);
        link.href().is_some_and(|it| !it.starts_with('#')) && in_corner && scene.controls_in(0..link.id().index()) < 3
    };
    shown.is_empty() && parts.first().is_some_and(is_first_link) && parts.iter().any(|part| part.tag() == "img")
}

fn tooltips<'a>(tree: &'a Tree, node: Node<'a>) -> impl Iterator<Item = &'a str> {
    let is_tooltip = |name: &str| {
        matches!(name, "title" | "aria-label" | "alt" | "placeholder" | "data-tip" | "data-tippy-content")
            || name.starts_with("data-") && ["-title", "-tooltip", "-placeholder"].iter().any(|it| name.ends_with(it))
    };
    let svg_title = tree.children(node.id()).next().filter(|_| node.tag() == "title").map(|id| tree.node(id).text());
    let attributes = node.attributes().filter(move |(name, value)| is_tooltip(name) && *value != "true");
    attributes.map(|(_, value)| value).chain(svg_title)
}

/// The text that labels a field by position alone: after a checkbox, before anything else.
fn text_beside<'a>(tree: &Tree, scene: &'a Scene, node: Node<'_>) -> Option<&'a str> {
    if tree.label_of(node.id()).is_some() {
        return None;
    }
    let span = scene.span(node.id().index());
    let before = scene.passages_in(0..span.start).last().filter(|it| scene.controls_in(it.at..span.start) == 0);
    let after = scene.passages_in(span.end..usize::MAX).first().filter(|it| scene.controls_in(span.end..it.at) == 0);
    let sides = if node.role().is_checkable() { [after, before] } else { [before, after] };
    // Text in another cell says which row it is, not what the control does.
    let is_cell = |id| node.role().is_checkable() && tree.node(id).role().is_cell();
    let limit = tree.ancestors(node.id()).take(4).position(is_cell).map_or(4, |cell| cell + 1);
    let mut wrappers = scene.lineage(span.start).skip(1).take(limit).map(|at| scene.span(at));
    let found = wrappers.find_map(|wrapper| sides.into_iter().flatten().find(|it| wrapper.contains(&it.at)))?;
    let is_only_control = scene.controls_around(span.start, found.at) == 1;
    (found.text.len() <= 80 && (node.name().is_empty() || is_only_control)).then_some(found.text.as_str())
}

fn icon(parts: &[Node<'_>]) -> String {
    let is_listed = |list: &str, word: &str| list.split_ascii_whitespace().any(|it| it.eq_ignore_ascii_case(word));
    let is_icon_class = |class: &&str| {
        class.contains("icon") || class.split_once('-').is_some_and(|(prefix, _)| is_listed(ICON_PREFIXES, prefix))
    };
    let mut words: Vec<&str> = Vec::new();
    for part in parts {
        let named =
            ["data-icon", "data-lucide", "data-feather", "icon"].into_iter().filter_map(|it| part.attribute(it));
        let classes = part.attribute("class").unwrap_or_default().split_ascii_whitespace().filter(is_icon_class);
        let source = match part.tag() {
            "use" => part.attribute("href").or(part.attribute("xlink:href")).and_then(|it| it.rsplit('#').next()),
            "img" | "input" => {
                let path = part.attribute("src").filter(|src| !src.starts_with("data:"));
                path.and_then(|it| it.split(['?', '#']).next()?.rsplit('/').next())
            }
            "svg" => part.attribute("data-testid"),
            _ => None,
        };
        for word in named.chain(classes).chain(source).flat_map(|it| it.split(|it: char| !it.is_alphabetic())).take(32)
        {
            let is_noise = word.len() > 24 || is_listed(ICON_NOISE, word) || is_listed(ICON_PREFIXES, word);
            if !word.is_empty() && !is_noise && !words.contains(&word) {
                words.push(word);
            }
        }
    }
    words.truncate(5);
    words.join(" ")
}

fn markup(tree: &Tree, scene: &Scene, parts: &[Node<'_>]) -> String {
    const OWN: [&str; 12] = [
        "id",
        "name",
        "autocomplete",
        "rel",
        "data-testid",
        "data-action",
        "data-widget",
        "data-dismiss",
        "data-bs-dismiss",
        "aria-controls",
        "itemprop",
        "class",
    ];
    let Some(node) = parts.first().copied() else { return String::new() };
    let kind = node.attribute("type").filter(|it| !matches!(*it, "text" | "button"));
    let language = node.attribute("hreflang").or(node.attribute("lang")).map(|code| format!("lang {code}"));
    let own = OWN.into_iter().filter_map(|name| node.attribute(name));
    let is_its_own = |id: &tabwire_snapshot::NodeId| scene.controls_in(scene.span(id.index())) <= 1;
    let wrappers = tree.ancestors(node.id()).take(2).take_while(is_its_own).map(|id| tree.node(id));
    let others = wrappers.chain(parts.iter().skip(1).take(3).copied());
    let others = others.flat_map(|it| ["id", "class"].into_iter().filter_map(move |name| it.attribute(name)));
    let address = node.href().filter(|it| !it.starts_with("javascript:") && !it.starts_with("data:"));
    let address = address.and_then(|it| it.split('&').next());
    let pieces = kind.into_iter().chain(language.as_deref()).chain(address).chain(own).chain(others);
    // A bar keeps words of different attributes from reading as one phrase.
    pieces.map(|it| one_line(it, MAX_HINT_CHARS / 2)).take(10).collect::<Vec<_>>().join(" | ")
}

fn options(tree: &Tree, node: Node<'_>) -> String {
    let inside = tree.descendants(node.id()).take(if node.tag() == "select" { 40 } else { 0 }).map(|id| tree.node(id));
    let labels: Vec<_> = inside.filter(|it| it.tag() == "option").map(|it| it.name()).take(8).collect();
    one_line(&labels.join(" | "), MAX_HINT_CHARS)
}

/// Where a link leads, unless a script decides that.
fn destination(tree: &Tree, node: Node<'_>) -> Option<String> {
    let href = node.href()?.trim();
    let is_scripted =
        href.len() < 3 && href != "/" || href.starts_with("javascript:") || node.attribute("onclick").is_some();
    let address = Url::parse(&tree.document(node.id()).base_url).ok().filter(|_| !is_scripted)?.join(href).ok()?;
    Some(address.as_str().trim_end_matches('/').to_owned())
}

fn is_in_prose(tree: &Tree, link: Node<'_>) -> bool {
    let mut lineage = tree.ancestors(link.id()).take(3);
    let block = lineage.find(|id| tree.node(*id).is_block());
    let texts = block.into_iter().flat_map(|block| tree.children(block).take(12)).map(|id| tree.node(id).text().trim());
    texts.map(str::len).sum::<usize>() > 50
}
