//! What a picture shows, in words.

use tabwire_snapshot::Node;

/// The prefixes by which icon sets name their classes.
const ICON_PREFIXES: &str = "fa bi bx bxs bxl mdi ti ri pi ph ni la uil zmdi ion lucide feather tabler cil i";

/// What icon sets put in their classes besides the icon's name.
const ICON_NOISE: &str = "icon icons ico glyphicon octicon codicon dashicons genericon material symbols svg png gif \
    jpg webp img solid regular light thin brands duotone sharp outline outlined fill filled fw xs sm md lg xl alt o v h \
    line size default btn button wrapper container only white small large nav menuicon inline";

/// Whether the node is a word that an icon font draws as a picture.
pub(crate) fn is_ligature(node: Node<'_>) -> bool {
    let is_font = |classes: &str| classes.contains("material-icons") || classes.contains("material-symbols");
    node.is_text() && node.parent().and_then(|outer| outer.attribute("class")).is_some_and(is_font)
}

pub(crate) fn icon<'a>(parts: &[Node<'a>], ligatures: &[&'a str]) -> String {
    let is_listed = |list: &str, word: &str| list.split_ascii_whitespace().any(|it| it.eq_ignore_ascii_case(word));
    let is_icon_class = |class: &&str| {
        class.contains("icon") || class.split_once('-').is_some_and(|(prefix, _)| is_listed(ICON_PREFIXES, prefix))
    };
    let mut words: Vec<&str> = ligatures.iter().flat_map(|it| it.split('_')).collect();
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
