//! ARIA sliders and spin buttons.

use async_trait::async_trait;
use tabwire_snapshot::{NodeId, Tree};

use super::{
    field::{Field, not_editable},
    picker::{as_number, wrong_format},
    widget::{Change, Wanted, Widget},
};
use crate::{
    input::{Platform, keys},
    page::{
        interact::{Caret, Then},
        run::Page,
        tab::vanished,
    },
    types::Result,
};

const MAX_KEYS: usize = 2000;

/// A slider or spin button that is stepped with the arrow keys until it is as near as it gets.
pub(super) struct Slider;

#[async_trait]
impl Widget for Slider {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        matches!(tree.node(id).attribute("role"), Some("slider" | "spinbutton")).then_some(id)
    }

    async fn check(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<()> {
        as_number(wanted.given()).map(drop).ok_or_else(|| wrong_format(page, field, wanted))
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        let wanted = as_number(wanted.given()).unwrap_or_default();
        let mut now = field
            .value
            .as_deref()
            .and_then(as_number)
            .ok_or_else(|| not_editable(page, field, "does not say its value").hint("use drag or press"))?;
        let element = page.input.focus(&field.locator, Caret::Keep).await?;
        let mut pairs = [("ArrowUp", "ArrowDown"), ("ArrowRight", "ArrowLeft")].into_iter().peekable();
        let mut step = 0.0;
        for _ in 0..MAX_KEYS {
            let Some(&(up, down)) = pairs.peek().filter(|_| (wanted - now).abs() > step / 2.0) else { break };
            let key = keys::chord(if wanted > now { up } else { down }, Platform::LOCAL)?;
            page.input.send_keys(&element, &key, Then::Continue).await?;
            let held: Option<String> = page.tab.call_on(element.key(), "readBack", Vec::new()).await?.flatten();
            let next = held.as_deref().and_then(as_number).ok_or_else(vanished)?;
            if next == now {
                pairs.next();
            }
            (step, now) = ((next - now).abs(), next);
        }
        Ok(Change::Sent(element))
    }

    fn is_same(&self, held: &str, wanted: &str) -> bool {
        as_number(held) == as_number(wanted)
    }
}
