//! Finds the signs by which a page says that it is still working.

use crate::{Carried, Node, NodeId, Role, Tree};

const MAX_PHRASE_BYTES: usize = 100;
/// The starts of busy phrases of any length. Any other verb counts only alone or with one word after it.
const WORKING: &str = "loading saving generating processing fetching uploading downloading importing exporting sending \
    preparing calculating connecting searching submitting updating wird lädt laden chargement cargando carregando caricamento ładowanie yükleniyor bitte please \
    загрузка завантаження 加载 正在 載入 読み込み 処理中 로딩 불러오는";
/// Words that are a busy sign even without an ellipsis.
const STATES: [&str; 3] = ["loading", "busy", "please wait"];
/// These are a sign only in a status bar, since a table may have them as lasting values.
const PASSING_STATES: [&str; 5] = ["connecting", "reconnecting", "initializing", "starting", "restarting"];

/// Something visible that says that the page is working.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BusySign {
    /// The element or text.
    pub id: NodeId,
    /// What tells it from other signs, even if the page draws it anew.
    pub label: String,
    /// It is a progress bar with a value. Such a bar may be a gauge, so it is a sign only while the value moves.
    pub is_measured: bool,
}

/// The busy signs: `aria-busy`, progress bars, spinners, and phrases such as "Running…".
pub fn busy_signs(tree: &Tree) -> Vec<BusySign> {
    busy_signs_after(tree, &[], &[])
}

/// Like [`busy_signs`], given those of the tree from which these runs were carried.
pub fn busy_signs_after(tree: &Tree, runs: &[Carried], earlier: &[BusySign]) -> Vec<BusySign> {
    let kept = earlier.iter().filter_map(|sign| {
        let run = runs.iter().find(|run| run.earlier().contains(&sign.id.index()))?;
        Some(BusySign { id: run.follow(sign.id), ..sign.clone() })
    });
    let shown = tree.ids_outside(runs).map(|id| tree.node(id)).filter(|node| node.is_visible());
    let mut signs: Vec<_> = kept.chain(shown.filter_map(sign)).collect();
    signs.sort_by_key(|sign| sign.id);
    signs
}

fn sign(node: Node<'_>) -> Option<BusySign> {
    let found = |label: String, is_measured| Some(BusySign { id: node.id, label, is_measured });
    if node.is_text() {
        let text = node.text().trim();
        return if is_busy_phrase(text) && !is_offer(node) { found(text.to_owned(), false) } else { None };
    }
    let kind = || format!("{} {} {}", node.tag(), node.name(), node.attribute("class").unwrap_or_default());
    match node.role() {
        _ if node.data.spins || node.says("aria-busy", "true") => found(kind(), false),
        Role::ProgressBar => match node.filled("aria-valuenow").or(node.filled("value")) {
            Some(value) => found(format!("{} {value}", kind()), true),
            None => found(kind(), false),
        },
        Role::Img | Role::Status | Role::Generic if is_busy_phrase(node.name()) => found(kind(), false),
        _ => None,
    }
}

fn is_busy_phrase(text: &str) -> bool {
    if text.is_empty() || text.len() > MAX_PHRASE_BYTES {
        return false;
    }
    let words = text.trim_end_matches(['.', '…', ' ']);
    let trails_off = text.ends_with("...") || text.ends_with('…');
    if !trails_off {
        // A status bar puts the state after the name of what has it.
        let last = words.rsplit(['|', ':']).next().unwrap_or_default().trim();
        let passing = PASSING_STATES.iter().filter(|_| words.contains('|'));
        return STATES.iter().chain(passing).any(|state| state.eq_ignore_ascii_case(last));
    }
    let words = words.to_lowercase();
    let first = words.split(' ').next().unwrap_or_default();
    let is_verb = first.len() > 5 && first.ends_with("ing") && words.split(' ').count() <= 2;
    is_verb || WORKING.split(' ').any(|start| first == start || !start.is_ascii() && first.starts_with(start))
}

/// Whether the text names something to choose, as the menu item "Sharing…" does, or is a field's content.
fn is_offer(text: Node<'_>) -> bool {
    let is_choice = |outer: Node<'_>| {
        use Role::*;
        matches!(outer.role(), Link | MenuItem | Option | Tab | TreeItem | Heading | Code) || outer.states().editable
    };
    text.tree.closest(text.id, 6, is_choice).is_some()
}

#[cfg(test)]
mod tests {
    use super::is_busy_phrase;

    #[test]
    fn a_phrase_is_a_sign_only_if_it_says_that_work_goes_on() {
        for sign in
            ["Running...", "Saving changes…", "Loading", "Wird geladen …", "加载中...", "Please wait", "Kernel | Busy"]
        {
            assert!(is_busy_phrase(sign), "{sign}");
        }
        for other in ["Settings…", "Save as…", "Running", "King…", "Running shoes for men…"] {
            assert!(!is_busy_phrase(other), "{other}");
        }
    }
}
