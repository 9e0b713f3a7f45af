//! What comes closest when nothing matches.

use super::Step;
use super::flat::{collapse, fold};
use super::matching::{is_behind_modal, is_present};
use crate::{Node, NodeId, Role, Tree};

/// Below this, a suggestion is noise.
const MIN_SCORE: f64 = 0.4;
/// Keeps the cost of one comparison constant.
const MAX_CHARS: usize = 160;

/// Up to `limit` visible elements that a step which matched nothing may have meant, likeliest first: similar names,
/// the same name under another role, and for CSS and XPath, elements that share words with it.
pub fn near_misses(tree: &Tree, step: &Step, within: Option<NodeId>, limit: usize) -> Vec<NodeId> {
    let wanted = match step {
        Step::Role { name, .. } => name.as_deref().unwrap_or("").into(),
        Step::Text(text) => text.clone(),
        Step::Css(source) | Step::XPath(source) => telling_words(source),
        Step::Ref(_) => return Vec::new(),
    };
    let wanted = folded(&wanted);
    let score = |node: Node<'_>| match step {
        Step::Role { role, name: None } => f64::from(node.is_operable() && are_akin(*role, node.role())),
        Step::Role { role, .. } if node.role() == *role => (likeness(&wanted, &label(node)) + 0.1).max(MIN_SCORE / 2.0),
        Step::Role { .. } if !node.is_operable() && node.name().is_empty() => 0.0,
        Step::Role { .. } | Step::Text(_) => likeness(&wanted, &label(node)),
        _ => markup_likeness(&wanted, node),
    };
    let nodes = tree.descendants(within.unwrap_or(tree.root())).map(|id| tree.node(id));
    let nodes = nodes.filter(|node| node.is_element() && is_present(*node));
    // Text inside a control or a label is offered as that control.
    let is_label =
        |outer: Node<'_>| (outer.is_operable() && !outer.data.holds_controls) || tree.control_of(outer.id()).is_some();
    let nodes =
        nodes.filter(|node| node.is_operable() || !(is_label(*node) || tree.closest(node.id(), 4, is_label).is_some()));
    let mut scored: Vec<_> = nodes.map(|node| (score(node), node.id())).filter(|(score, _)| *score > 0.0).collect();
    // If nothing is similar, list the elements of the requested role, so that the caller sees what exists.
    if scored.iter().any(|(score, _)| *score >= MIN_SCORE) || !matches!(step, Step::Role { .. }) {
        scored.retain(|(score, _)| *score >= MIN_SCORE);
    } else {
        scored.retain(|(_, id)| matches!(step, Step::Role { role, .. } if tree.node(*id).role() == *role));
    }
    let order = |id: NodeId| (is_behind_modal(tree, id), !tree.node(id).is_operable(), id);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| order(a.1).cmp(&order(b.1))));
    scored.into_iter().take(limit).map(|(_, id)| id).collect()
}

/// The visible sentence or line that is most like `text`, if any is.
pub fn nearest_text(tree: &Tree, text: &str) -> Option<String> {
    let mut page = String::new();
    let mut blocks = Vec::new();
    for node in tree.ids().map(|id| tree.node(id)) {
        while blocks.pop_if(|block| !tree.contains(*block, node.id())).is_some() {
            page.push('\n');
        }
        if node.is_visible() && (node.separates_words() || node.is_document()) {
            page.push('\n');
            blocks.push(node.id());
        }
        if node.is_visible() || node.text().trim().is_empty() {
            page.push_str(&super::flat::own_text(node).replace('\n', " "));
        }
    }
    let wanted = folded(text);
    let sentences = page.lines().flat_map(|line| line.split_inclusive(". ")).filter(|it| !it.trim().is_empty());
    let scored = sentences.map(|sentence| (likeness(&wanted, &folded(sentence)), sentence));
    let (score, sentence) = scored.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    (score >= MIN_SCORE).then(|| collapse(sentence).chars().take(MAX_CHARS).collect())
}

fn folded(text: &str) -> String {
    fold(&text.trim_start().chars().take(MAX_CHARS).collect::<String>())
}

/// An element's name or placeholder, or else the text that it holds itself.
fn label(node: Node<'_>) -> String {
    let has_own_text = || node.children().any(|child| !child.text().trim().is_empty());
    match Some(node.name()).filter(|name| !name.is_empty()).or(node.attribute("placeholder")) {
        Some(name) => folded(name),
        None if node.is_operable() || has_own_text() => {
            let texts = node.descendants().take(MAX_CHARS).filter(|part| part.is_visible());
            folded(&texts.flat_map(|part| part.text().chars()).take(MAX_CHARS).collect::<String>())
        }
        None => String::new(),
    }
}

/// From 0 to 1, for two folded texts.
fn likeness(wanted: &str, text: &str) -> f64 {
    if wanted.is_empty() || text.is_empty() {
        return 0.0;
    }
    let words = || wanted.split(' ').filter(|word| word.len() > 2);
    let shared = words().filter(|word| text.contains(word)).count() as f64 / words().count().max(1) as f64;
    let is_short = wanted.len().max(text.len()) <= 24;
    // Bigram similarity works well on long texts but misses typos in short ones, so add edit distance for those.
    let typo = if is_short { strsim::normalized_damerau_levenshtein(wanted, text) - 0.1 } else { 0.0 };
    let letters = strsim::sorensen_dice(wanted, text).max(typo);
    letters.max(0.7 * shared + 0.3 * letters)
}

fn are_akin(wanted: Role, role: Role) -> bool {
    let family = |role: Role| (role.is_control(), role.is_field(), role.is_checkable());
    wanted.is_control() && family(wanted) == family(role)
}

/// The words of a selector or an attribute that are not syntax. `saveButton` is two.
fn telling_words(source: &str) -> String {
    const SYNTAX: &str = "and aria btn child class contains data div first has label last name normalize not nth \
        placeholder role space span testid text title type value";
    let mut spaced = String::new();
    for c in source.chars().take(MAX_CHARS) {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    let spaced = spaced.to_lowercase();
    let words = spaced.split(' ').filter(|word| word.len() > 2 && !SYNTAX.split(' ').any(|syntax| syntax == *word));
    words.collect::<Vec<_>>().join(" ")
}

fn markup_likeness(wanted: &str, node: Node<'_>) -> f64 {
    if wanted.is_empty() || !(node.is_operable() || node.has("id")) {
        return 0.0;
    }
    let attributes = ["id", "name", "class", "data-testid", "type"].into_iter().filter_map(|name| node.attribute(name));
    let own = attributes.map(telling_words).chain([folded(node.name())]).collect::<Vec<_>>().join(" ");
    let weigh = |word: &str| {
        let closest =
            own.split(' ').map(|other| strsim::normalized_damerau_levenshtein(word, other)).fold(0.0, f64::max);
        if closest >= 0.7 { closest } else { f64::from(word == node.tag()) * 0.5 }
    };
    let weights: Vec<_> = wanted.split(' ').take(8).map(weigh).collect();
    let best = weights.iter().copied().fold(0.0, f64::max);
    (best + weights.iter().sum::<f64>() / weights.len() as f64) / 2.0
}
