//! Date, time, colour and range inputs.

use async_trait::async_trait;
use serde::Deserialize;
use tabwire_snapshot::{NodeId, Tree};

use super::{
    field::{Field, has_native_picker, held_by},
    slider::step_to,
    widget::{Change, Wanted, Widget},
};
use crate::{
    driver::script::Argument,
    input::keys,
    page::{
        capture::Element,
        interact::{Caret, Need, Then},
        run::Page,
    },
    types::{Code, Error, Result},
};

/// An `input` whose picker the browser draws outside the page, so its value is set by script.
pub(super) struct NativePicker;

#[async_trait]
impl Widget for NativePicker {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        has_native_picker(tree.node(id)).then_some(id)
    }

    async fn check(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<()> {
        check_format(page, field, wanted).await
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        let element = page.input.reach(&field.locator, Need::Keys, &mut page.finder.retry()).await?.element;
        page.waiter.arm(Some(&element)).await?;
        page.waiter.commit_to_input();
        if field.input_type == "range" {
            return slide(page, element, wanted.given()).await;
        }
        page.tab.call_on::<()>(element.key(), "setPicked", vec![Argument::value(wanted.given())]).await?;
        Ok(Change::Sent(element))
    }

    fn is_same(&self, held: &str, wanted: &str) -> bool {
        as_number(wanted).map_or_else(|| held.eq_ignore_ascii_case(wanted), |number| as_number(held) == Some(number))
    }
}

#[derive(Deserialize)]
struct LastStep {
    key: String,
    /// The nearest value that the input can hold.
    wanted: String,
}

/// Sets a range input. Its last step is a real key press, because some pages apply a value only on a release.
async fn slide(page: &Page<'_>, range: Element, value: &str) -> Result<Change> {
    page.input.focus_part(&range, Caret::Keep).await?;
    let step: Option<LastStep> =
        page.tab.call_on(range.key(), "stepBeside", vec![Argument::value(value)]).await?.flatten();
    if let Some(step) = &step {
        page.input.send_keys(&range, &keys::fixed_chord(&step.key)?, Then::Continue).await?;
    }
    let wanted = step.map(|step| step.wanted);
    // A slider that handles the keys itself has stepped from its own value, and is taken the rest of the way by keys.
    if let Some(wanted) = wanted.as_deref().and_then(as_number) {
        step_to(page, &range, wanted).await?;
    }
    if wanted.is_none() || held_by(page, &range).await? != wanted {
        page.tab.call_on::<()>(range.key(), "setPicked", vec![Argument::value(value)]).await?;
    }
    held_by(page, &range).await?;
    page.tab
        .call_unless_leaving::<()>(range.key().document, "announceRelease", vec![Argument::Node(range.key())])
        .await?;
    Ok(Change::Sent(range))
}

pub(super) fn as_number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Fails if an `input` of the field's type would drop the text.
pub(super) async fn check_format(page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<()> {
    let arguments = vec![Argument::value(&field.input_type), Argument::value(wanted.text(page, field)?)];
    let suits = page.tab.call_script(field.element.key().document, "suits", arguments).await?.unwrap_or(true);
    if suits { Ok(()) } else { Err(wrong_format(page, field, wanted)) }
}

pub(super) fn wrong_format(page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Error {
    let message = format!(
        "{} cannot hold {:?}",
        page.captures.line_for(&field.element.capture, field.element.id),
        wanted.given()
    );
    Error::new(Code::InvalidArguments, message).hint(format!("write it as {}", format_of(&field.input_type)))
}

fn format_of(input_type: &str) -> &'static str {
    match input_type {
        "date" => "YYYY-MM-DD",
        "time" => "HH:MM",
        "datetime-local" => "YYYY-MM-DDTHH:MM",
        "month" => "YYYY-MM",
        "week" => "YYYY-Www",
        "color" => "#rrggbb",
        _ => "a number",
    }
}
