//! Reaches what a list or an editor draws only when it is scrolled to.

use std::{collections::HashMap, sync::Arc, time::Duration};

use serde::Deserialize;
use tabwire_snapshot::{Node, NodeId, Role, Tree};
use tokio::time::Instant;

use crate::{
    driver::script::Argument,
    page::{capture::PageCapture, run::Page},
    types::Result,
};

/// The longest that one call scrolls through lists. A longer `timeoutMs` does not raise it.
const SWEEP_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_EDITORS: usize = 8;

#[derive(Deserialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
enum Sweep {
    Found,
    Absent,
    Unfinished,
}

/// The outermost elements that draw only a part of their content.
pub(super) fn lists(tree: &Tree) -> impl Iterator<Item = NodeId> + '_ {
    let is_partial = |id: &NodeId| tree.node(*id).states().partial;
    tree.ids().filter(move |id| is_partial(id) && !tree.ancestors(*id).any(|outer| is_partial(&outer)))
}

fn time_left(until: Instant) -> Argument {
    Argument::value(until.saturating_duration_since(Instant::now()).as_millis() as u64)
}

/// Scrolls each such list until one draws `words`, and returns the capture there.
pub(super) async fn scroll_to(
    page: &Page<'_>,
    capture: &PageCapture,
    words: &str,
    notes: &mut Vec<String>,
) -> Result<Option<Arc<PageCapture>>> {
    let until = page.tab.call.within(SWEEP_TIMEOUT);
    for list in lists(&capture.tree) {
        page.captures.cache().outdate();
        match page.tab.call_on(capture.key(list), "sweepFor", vec![Argument::value(words), time_left(until)]).await? {
            Some(Sweep::Found) => {
                notes.push("a list was scrolled to the first row with these words".to_owned());
                return page.captures.fresh().await.map(Some);
            }
            Some(Sweep::Absent) => {}
            _ => notes.push("a list was too long to search to its end; use its own search or filter".to_owned()),
        }
    }
    Ok(None)
}

/// Whether it is the small field through which an editor that draws its own text takes keys.
fn is_editor_proxy(node: Node<'_>) -> bool {
    let is_unseen = !node.is_visible() || node.bounds().is_some_and(|it| it.width <= 12.0 || it.height <= 2.0);
    let is_bare_box = node.tag() != "input" && node.tag() != "textarea" && !node.states().editable;
    let takes_keys = node.tag() == "textarea" && is_unseen || node.role() == Role::Textbox && is_bare_box;
    takes_keys
        && !tabwire_snapshot::control::is_terminal(node)
        && node.is_out_of_flow()
        && node.attribute("aria-hidden").is_none()
}

/// The whole text of each editor in `scope` that draws only a part of it, by the element that stands for the editor.
pub(super) async fn documents(
    page: &Page<'_>,
    capture: &PageCapture,
    scope: Option<NodeId>,
) -> Result<HashMap<NodeId, String>> {
    let (tree, until) = (&capture.tree, page.tab.call.within(SWEEP_TIMEOUT));
    let root = scope.unwrap_or(tree.root());
    let is_windowed = |id: &NodeId| {
        tree.node(*id).states().partial && tree.node(*id).states().editable || is_editor_proxy(tree.node(*id))
    };
    let mut documents = HashMap::new();
    for editor in std::iter::once(root).chain(tree.descendants(root)).filter(is_windowed).take(MAX_EDITORS) {
        let draws_text = |id: &NodeId| !tree.visible_text(*id, 4).is_empty();
        let drawn = std::iter::once(editor).chain(tree.ancestors(editor).take(3)).find(draws_text);
        let Some(drawn) = drawn.map(|id| if tree.contains(root, id) { id } else { root }) else { continue };
        page.captures.cache().outdate();
        match page
            .tab
            .call_on::<Option<String>>(capture.key(editor), "wholeDocument", vec![time_left(until)])
            .await?
            .flatten()
        {
            Some(text) => _ = documents.insert(drawn, page.tab.redactor().redact(&text).into_owned()),
            None if tree.node(editor).states().partial => page.tab.call.log().note(PARTLY_READ.to_owned()),
            None => {}
        }
    }
    let is_unread =
        |list: &NodeId| tree.contains(root, *list) && !documents.keys().any(|editor| tree.contains(*list, *editor));
    if lists(tree).any(|list| is_unread(&list) && !tree.descendants(list).any(|id| is_windowed(&id))) {
        page.tab.call.log().note("a list draws only some of its rows, and only those were read".to_owned());
    }
    Ok(documents)
}

const PARTLY_READ: &str = "an editor draws only some of its lines, and only those could be read";
