//! What a DOM capture cannot say by itself.

use super::Dom;
use super::styles::CONTENT_VISIBILITY;
use super::table::{ELEMENT, Table};

/// Where a reply to [`dom_command`](super::dom_command) falls short, as backend node ids.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gaps {
    /// Elements to fetch accessibility nodes for: custom elements whose role, name or state may live in
    /// `ElementInternals`, and open `dialog` elements, of which only the browser knows whether they are modal.
    pub custom_elements: Vec<i64>,
    /// `content-visibility: auto` elements whose content has no layout. Force one and capture again.
    pub skipped_content: Vec<i64>,
}

/// Finds the gaps in a reply.
pub fn gaps(reply: &Dom) -> Gaps {
    gaps_among(reply, &|_, _| true)
}

/// Like `gaps`, for a caller that knows which custom elements have no `ElementInternals`, and so need no accessibility
/// node. `may_have_internals` receives a frame's id and a tag.
pub fn gaps_among(reply: &Dom, may_have_internals: &dyn Fn(&str, &str) -> bool) -> Gaps {
    let text = |index: i32| reply.text(index);
    let is_lazy = |styles: &[i32]| styles.get(CONTENT_VISIBILITY).is_some_and(|value| text(*value) == "auto");
    let is_special =
        |name: &str| name.contains('-') && !name.starts_with([':', '#']) || name.eq_ignore_ascii_case("dialog");
    let mut gaps = Gaps::default();
    for document in &reply.documents {
        let mut names = document.nodes.node_name.iter();
        if !names.any(|name| is_special(text(*name))) && !document.layout.styles.iter().any(is_lazy) {
            continue;
        }
        let table = Table::new(document);
        let mut laid_out = vec![false; table.len()];
        for index in (0..table.len()).rev() {
            let holds_layout = table.children(index).any(|child| laid_out[child]);
            let row = table.row(index);
            laid_out[index] = row.pseudo.is_none() && (holds_layout || row.layout.is_some());
            let Some((entry, _)) = row.layout.filter(|_| table.node_type(index) == ELEMENT && row.pseudo.is_none())
            else {
                continue;
            };
            if is_lazy(table.styles(entry)) && row.first_child.is_some() && !holds_layout {
                gaps.skipped_content.push(table.backend_id(index));
            }
            let name = text(table.name(index));
            if is_special(name) && (!name.contains('-') || may_have_internals(text(document.frame_id), name)) {
                gaps.custom_elements.push(table.backend_id(index));
            }
        }
    }
    gaps.custom_elements.reverse();
    gaps.skipped_content.reverse();
    gaps
}
