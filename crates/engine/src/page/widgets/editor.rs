//! Rich-text editors, code editors and terminals.

use async_trait::async_trait;
use tabwire_snapshot::{NodeId, Tree};

use super::{
    field::{Field, is_editing_host},
    text::replacement,
    widget::{Change, Reading, Wanted, Widget},
};
use crate::{
    driver::script::Argument,
    input::keys,
    page::{
        capture::Element,
        interact::{Caret, Then},
        run::Page,
        tab::vanished,
    },
    types::{Code, Error, Result},
};
use tabwire_snapshot::control;

/// A `contenteditable` region.
pub(super) struct RichEditor;

#[async_trait]
impl Widget for RichEditor {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        is_editing_host(tree.node(id)).then_some(id)
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        let text = wanted.given();
        replace_all(page, field, text, text.contains(['\n', '(', '[', '{', '<', '"', '\'', '`', '*'])).await
    }

    fn is_same(&self, held: &str, wanted: &str) -> bool {
        held.trim_end_matches('\n') == wanted.trim_end_matches('\n')
    }
}

/// An editor that draws its own text, and takes keys through a hidden field.
pub(super) struct CodeEditor;

#[async_trait]
impl Widget for CodeEditor {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        tree.node(id).is_element().then_some(id)
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        // If the editor will not hand over its text, only the page's reaction shows that the input was accepted.
        page.waiter.expect_reaction(true);
        replace_all(page, field, wanted.given(), true).await
    }

    async fn read_back(&self, page: &Page<'_>, _: &Field, element: &Element, wanted: Wanted<'_>) -> Result<Reading> {
        page.waiter.settle().await?;
        let arguments = vec![Argument::Node(element.key()), Argument::value("ArrowRight")];
        let held: Option<String> =
            page.tab.call_unless_leaving(element.key().document, "copyAll", arguments).await?.flatten();
        Ok(held
            .filter(|held| !RichEditor.is_same(held, &wanted.given().replace("\r\n", "\n")))
            .map_or(Reading::Wanted, Reading::Other))
    }
}

/// Replaces an editor's content. With `prefers_paste` the text is pasted, because editors auto-indent and close
/// brackets in typed text but leave a paste unchanged.
async fn replace_all(page: &Page<'_>, field: &Field, text: &str, prefers_paste: bool) -> Result<Change> {
    let element = page.input.focus(&field.locator, Caret::All).await?;
    page.input.send_keys(&element, &keys::chord("ControlOrMeta+A", page.tab.platform())?, Then::Continue).await?;
    let was_pasted = if prefers_paste && !text.is_empty() {
        page.tab.call_on(element.key(), "paste", vec![Argument::value(text)]).await?.ok_or_else(vanished)?
    } else {
        // The value is not needed. The call waits for queued tasks, which lets the editor notice the new selection.
        page.tab.call_on::<Option<String>>(element.key(), "readBack", Vec::new()).await?;
        false
    };
    if !was_pasted {
        page.input.send_keys(&element, &replacement(text)?, Then::Continue).await?;
    }
    Ok(Change::Sent(element))
}

/// A terminal. Its line cannot be selected or read, and a shortcut would go to the program that runs in it.
pub(super) struct Terminal;

#[async_trait]
impl Widget for Terminal {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        control::is_terminal(tree.node(id)).then_some(id)
    }

    async fn check(&self, _: &Page<'_>, _: &Field, wanted: Wanted<'_>) -> Result<()> {
        if wanted.given().contains(['\n', '\r']) {
            return Err(Error::new(Code::InvalidArguments, "a terminal runs each line as soon as it ends")
                .hint("give one line at a time, with submit:true"));
        }
        Ok(())
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        let element = page.input.focus(&field.locator, Caret::Keep).await?;
        page.waiter.expect_reaction(true);
        page.input.send_in_turn(Some(&element), keys::typing(wanted.given()).collect()).await?;
        page.tab.note("a terminal's line cannot be replaced, so the text was typed at its cursor");
        Ok(Change::Confirmed)
    }
}
