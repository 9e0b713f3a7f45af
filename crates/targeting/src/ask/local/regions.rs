//! The words for the part of a page that a line is in, such as "footer" and "dialog", which the page seldom prints.

use tabwire_snapshot::{Node, Role};

use super::{lines::Source, reading::Reading, term::Term};

const BY_ROLE: [(&[Role], &str); 14] = [
    (&[Role::ContentInfo], "footer bottom"),
    (&[Role::Banner], "header masthead banner top"),
    (&[Role::Navigation, Role::Menu], "navigation menu"),
    (&[Role::Complementary], "sidebar side panel"),
    (&[Role::Dialog, Role::AlertDialog], "dialog modal popup window"),
    (&[Role::Alert, Role::Status], "alert toast warning notice error message banner"),
    (&[Role::Table, Role::Grid], "table grid row column"),
    (&[Role::Form], "form"),
    (&[Role::Figure], "photo picture image caption"),
    (&[Role::Heading], "heading headline title section"),
    (&[Role::Button], "button"),
    (&[Role::Link], "link"),
    (&[Role::Tab], "tab"),
    (&[Role::Combobox], "dropdown"),
];
const OF_FIELD: &str = "field input box entered typed value";
const OF_TOGGLE: &str = "checkbox box switch toggle option";
const OF_HINT: &str = "hint help note rule example error";
const OF_SITE: &str = "site website app shop store platform brand service company program";
const OF_COPYRIGHT: &str = "copyright";

/// Whether some place could go by the term.
pub(super) fn is_region(term: &Term) -> bool {
    BY_ROLE.iter().map(|(_, words)| *words).chain([OF_FIELD, OF_TOGGLE, OF_HINT]).any(|words| has(words, term))
}

pub(super) fn has(words: &str, term: &Term) -> bool {
    let singular = term.written.strip_suffix('s').unwrap_or(&term.written);
    words.split(' ').any(|word| word == term.written || word == singular)
}

/// The lists of words that describe a line's place.
pub(super) fn of(reading: &Reading<'_>, at: usize, byte: usize) -> Vec<&'static str> {
    let line = &reading.lines[at];
    let by_role = |node: Node<'_>| {
        let role = if node.tag() == "footer" { Role::ContentInfo } else { node.role() };
        BY_ROLE.iter().find(|(roles, _)| roles.contains(&role)).map(|(_, words)| *words)
    };
    let follows_field = reading
        .neighbour(at, -1)
        .is_some_and(|above| reading.lines[above].source == Source::Field && reading.kinship(at, above).lines <= 4);
    let others = [
        (OF_FIELD, line.source == Source::Field),
        (OF_TOGGLE, line.source == Source::Toggle),
        (OF_HINT, line.source == Source::Text && follows_field),
        (OF_SITE, at <= 1 && line.source == Source::Text && byte == 0),
        (OF_COPYRIGHT, line.text.contains('©')),
    ];
    let others = others.into_iter().filter(|(_, holds)| *holds).map(|(words, _)| words);
    reading.around(line.node_at(byte)).filter_map(by_role).chain(others).collect()
}
