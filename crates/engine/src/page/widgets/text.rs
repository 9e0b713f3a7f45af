//! Plain text fields.

use async_trait::async_trait;
use tabwire_snapshot::{NodeId, Tree};

use super::{
    field::{Field, is_text_field},
    picker::check_format,
    secrets::conceal,
    widget::{Change, Wanted, Widget},
};
use crate::{
    input::{Input, Platform, keys},
    page::{
        interact::{Caret, Then},
        run::Page,
    },
    types::Result,
};

/// An `input` or `textarea` that takes typed text.
pub(super) struct TextField;

#[async_trait]
impl Widget for TextField {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        is_text_field(tree.node(id)).then_some(id)
    }

    async fn check(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<()> {
        if field.input_type == "number" { check_format(page, field, wanted).await } else { Ok(()) }
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        let text = wanted.text(page, field)?;
        let element = page.input.focus(&field.locator, Caret::All).await?;
        conceal(page, field, &element, wanted.given(), text).await?;
        let then = if matches!(wanted, Wanted::Text { will_submit: true, .. }) { Then::Continue } else { Then::Settle };
        page.input.send_keys(&element, &replacement(text)?, then).await?;
        Ok(Change::Sent(element))
    }
}

/// The input that replaces a selection with `value`.
pub(crate) fn replacement(value: &str) -> Result<Vec<Input>> {
    if value.is_empty() { keys::chord("Backspace", Platform::LOCAL) } else { Ok(vec![Input::Text(value.to_owned())]) }
}
