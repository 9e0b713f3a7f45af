//! Finds secrets in a tree and makes a masked copy. Masking before rendering matters, because a secret that has been
//! truncated or escaped can no longer be recognised.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::strings::Str;
use crate::{Carried, Node, NodeId, Tree};

/// The shortest length to which the analysis cuts a name or an option's label.
const MIN_CUT_CHARS: usize = 100;
/// A shorter part of a secret reveals almost nothing, and occurs in many names by chance.
const MIN_PART_BYTES: usize = 3;

/// Says where the secrets in a text are, in order and without overlap, each with its mask.
pub type FindSecrets<'f, 'm> = &'f dyn Fn(&str) -> Vec<(Range<usize>, &'m str)>;

/// Where a page may draw a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SecretPlace {
    /// These bytes of a text node's text.
    Text(NodeId, Range<usize>),
    /// Somewhere in an element that draws its own value, placeholder or label.
    Element(NodeId),
}

/// The part of a secret that one text node holds. The first part gets the mask, and the others get nothing.
struct Piece<'m> {
    node: NodeId,
    place: Range<usize>,
    mask: &'m str,
}

/// The text of many nodes as a person reads it, so that a secret is found across inline markup.
#[derive(Default)]
struct Joined {
    text: String,
    nodes: Vec<(NodeId, Range<usize>)>,
}

impl Joined {
    fn push(&mut self, node: Node<'_>) {
        let start = self.text.len();
        self.text.push_str(node.text());
        self.nodes.push((node.id(), start..self.text.len()));
    }

    fn end_word(&mut self) {
        if !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    fn pieces<'m>(&self, find: FindSecrets<'_, 'm>, secrets: &mut BTreeSet<(String, &'m str)>) -> Vec<Piece<'m>> {
        let mut pieces = Vec::new();
        for (secret, mut mask) in find(&self.text) {
            secrets.insert((self.text[secret.clone()].to_owned(), mask));
            let first = self.nodes.partition_point(|(_, span)| span.end <= secret.start);
            for (node, span) in self.nodes[first..].iter().take_while(|(_, span)| span.start < secret.end) {
                let place = secret.start.max(span.start) - span.start..secret.end.min(span.end) - span.start;
                pieces.push(Piece { node: *node, place, mask: std::mem::take(&mut mask) });
            }
        }
        pieces
    }
}

fn replaced<'m>(text: &str, masks: impl IntoIterator<Item = (Range<usize>, &'m str)>) -> String {
    let (mut masked, mut copied) = (String::new(), 0);
    for (place, mask) in masks {
        masked.extend([text.get(copied..place.start).unwrap_or_default(), mask]);
        copied = place.end;
    }
    masked + text.get(copied..).unwrap_or_default()
}

/// Whether a rendering may show a part of this attribute.
fn is_shown(attribute: &str) -> bool {
    matches!(attribute, "href" | "src" | "data" | "title" | "alt" | "value" | "label" | "name" | "id")
        || ["label", "title", "tip", "placeholder", "text", "testid"].iter().any(|end| attribute.ends_with(end))
}

/// If the label was truncated in the middle of a secret, returns it with that partial secret masked.
fn without_cut_secret(label: &str, secrets: &BTreeSet<(String, &str)>) -> Option<String> {
    label.chars().nth(MIN_CUT_CHARS)?;
    let kept = label.trim_end_matches('…');
    kept.char_indices().find_map(|(at, _)| {
        let end = Some(&kept[at..]).filter(|end| end.len() > 1)?;
        let (secret, mask) = secrets.range((end.to_owned(), "")..).next()?;
        secret.starts_with(end).then(|| format!("{}{mask}{}", &kept[..at], &label[kept.len()..]))
    })
}

impl Tree {
    /// Removes and returns the values of the password fields, which nothing else in the tree exposes.
    pub fn take_passwords(&mut self) -> Vec<(NodeId, String)> {
        let passwords = std::mem::take(&mut self.passwords);
        passwords.into_iter().map(|(id, value)| (id, self.strings.get(value).to_owned())).collect()
    }

    /// The visible text and the hidden text, which names can be made from.
    fn joined_texts(&self, skipped: &[Carried]) -> [Joined; 2] {
        let mut skipped = skipped.iter().peekable();
        let (mut visible, mut hidden) = (Joined::default(), Joined::default());
        let (mut at, mut word_ends) = (0, Vec::new());
        while at < self.nodes.len() as u32 {
            if let Some(run) = skipped.next_if(|run| run.now.start <= at as usize) {
                at = at.max(run.now.end as u32);
                continue;
            }
            let node = self.node(NodeId(at));
            while word_ends.pop_if(|end| *end <= at).is_some() {
                visible.end_word();
            }
            if node.is_text() {
                if node.is_visible() || (node.data.layout.is_some() && node.text().trim().is_empty()) {
                    visible.push(node);
                    hidden.end_word();
                } else {
                    hidden.push(node);
                }
            } else if node.is_document() || (node.separates_words() && (node.is_visible() || node.tag() == "br")) {
                visible.end_word();
                word_ends.push(node.data.end);
            } else if node.tag() == "option" {
                visible.end_word();
                hidden.end_word();
            }
            at = if matches!(node.tag(), "script" | "style") { node.data.end.max(at + 1) } else { at + 1 };
        }
        [visible, hidden]
    }

    /// Whether there is a secret outside these runs.
    pub fn has_secret_outside(&self, runs: &[Carried], find: FindSecrets<'_, '_>) -> bool {
        let nodes = self.ids_outside(runs).map(|id| self.node(id));
        let mut texts = nodes.flat_map(|node| {
            node.attributes().filter(|(name, _)| is_shown(name)).map(|(_, value)| value).chain(node.value())
        });
        texts.any(|text| !find(text).is_empty())
            || self.joined_texts(runs).iter().any(|joined| !find(&joined.text).is_empty())
    }

    /// A copy with a mask in place of each secret in its text, names, values and attributes, or `None` if there is
    /// no secret. Nodes keep their ids.
    pub fn masked<'m>(&self, find: FindSecrets<'_, 'm>) -> Option<Tree> {
        let mut secrets = BTreeSet::new();
        let pieces: Vec<_> = self.joined_texts(&[]).iter().flat_map(|text| text.pieces(find, &mut secrets)).collect();
        let mut mask = |text: Str| {
            let text = self.strings.get(text);
            let found = Some(text).filter(|text| !text.is_empty()).map(find).filter(|found| !found.is_empty())?;
            secrets.extend(found.iter().map(|(place, mask)| (text[place.clone()].to_owned(), *mask)));
            Some(replaced(text, found))
        };
        let attributes = self.attributes.iter().enumerate().filter(|(_, (name, _))| is_shown(self.strings.get(*name)));
        let attributes: Vec<_> = attributes.filter_map(|(index, (_, value))| Some((index, mask(*value)?))).collect();
        let values: Vec<_> = self.ids().filter_map(|id| Some((id, mask(self.node(id).data.value?)?))).collect();
        if secrets.is_empty() {
            return None;
        }

        let mut copy = Tree { lineage: Default::default(), ..self.clone() };
        for parts in pieces.chunk_by(|one, other| one.node == other.node) {
            let id = parts[0].node;
            let text = replaced(self.node(id).text(), parts.iter().map(|part| (part.place.clone(), part.mask)));
            copy.nodes[id.index()].text = copy.strings.add(text);
        }
        for (index, value) in attributes {
            copy.attributes[index].1 = copy.strings.add(value);
        }
        for (id, value) in values {
            copy.nodes[id.index()].value = Some(copy.strings.add(value));
        }
        for node in self.ids().map(|id| self.node(id)).filter(|node| !node.name().is_empty()) {
            let name = without_cut_secret(node.name(), &secrets);
            let name = name.as_deref().unwrap_or(node.name());
            copy.nodes[node.id.index()].name = copy.strings.add(replaced(name, find(name)));
        }
        for secret in pieces.chunk_by(|_, next| next.mask.is_empty()) {
            for (id, part) in self.parts_in_names(secret) {
                let name = copy.node(id).name().replace(part.trim(), secret[0].mask);
                copy.nodes[id.index()].name = copy.strings.add(name);
            }
        }
        Some(copy)
    }

    /// The elements that are named after only a part of a secret, such as a link that holds its end, with that part.
    fn parts_in_names(&self, secret: &[Piece<'_>]) -> BTreeMap<NodeId, String> {
        let mut parts = BTreeMap::<_, String>::new();
        let (Some(first), Some(last)) = (secret.first(), secret.last()) else { return parts };
        for piece in secret {
            let holds_a_part = |id: &NodeId| !(self.contains(*id, first.node) && self.contains(*id, last.node));
            for holder in self.ancestors(piece.node).take_while(holds_a_part) {
                let part = parts.entry(self.control_of(holder).unwrap_or(holder)).or_default();
                part.extend(self.node(piece.node).text().get(piece.place.clone()));
            }
        }
        parts.retain(|_, part| part.trim().len() >= MIN_PART_BYTES);
        parts
    }

    /// Where secrets may be drawn. Whether they are in view is for the caller to measure.
    pub fn secret_places(&self, find: FindSecrets<'_, '_>) -> Vec<SecretPlace> {
        let pieces = self.joined_texts(&[]).into_iter().flat_map(|text| text.pieces(find, &mut BTreeSet::new()));
        let in_text = pieces.filter_map(|Piece { node, place, .. }| match self.node(node).parent()? {
            // The options of a list box are drawn, though their text has no box.
            option if option.tag() == "option" => option.bounds().map(|_| SecretPlace::Element(option.id)),
            _ => self.node(node).bounds().map(|_| SecretPlace::Text(node, place)),
        });
        let draws_secret = |node: &Node<'_>| {
            let drawn = match node.tag() {
                "input" if matches!(node.role(), crate::Role::Button) => node.attribute("value"),
                "input" if node.is_password() && node.states().filled => return node.input_type() != "password",
                "input" | "textarea" => {
                    node.value().filter(|value| !value.is_empty()).or(node.attribute("placeholder"))
                }
                "select" => node.value(),
                "option" | "optgroup" => node.attribute("label"),
                "img" => node.attribute("alt"),
                _ => None,
            };
            node.bounds().is_some() && drawn.is_some_and(|text| !find(text).is_empty())
        };
        let elements = self.ids().map(|id| self.node(id)).filter(draws_secret);
        in_text.chain(elements.map(|node| SecretPlace::Element(node.id))).collect()
    }
}
