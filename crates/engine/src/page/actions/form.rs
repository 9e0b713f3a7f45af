//! `fill_form`: several fields in one call, each in the way that suits it.

use tabwire_snapshot::query::has_text;

use super::keyboard::Caret;
use crate::{
    page::{
        Page,
        locate::leading_ref,
        widgets::{ALREADY_SELECTED, Field, Kind, MAX_VALUE_CHARS, is_dropdown, is_same_but_for_format, toggle_for},
    },
    text::shortened,
    types::{AdjustedField, Code, Error, FieldValue, Locator, Outcome, Result},
};

enum Way<'v> {
    Fill(Field, &'v str),
    Select(Field, Vec<String>),
    Check(bool),
}

/// A field, and what it held just after it was set.
struct Filled<'l> {
    index: usize,
    locator: &'l Locator,
    field: Field,
    held: String,
}

fn as_state(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" | "checked" | "1" => Some(true),
        "false" | "no" | "off" | "unchecked" | "0" | "" => Some(false),
        _ => None,
    }
}

fn at_field(index: usize, locator: &Locator) -> impl Fn(Error) -> Error {
    move |mut error| {
        error.message = format!("field {} ({locator}): {}", index + 1, error.message);
        error
    }
}

impl Page<'_> {
    pub(crate) async fn fill_form(&self, fields: &[(Locator, FieldValue)], submit: bool) -> Result<Outcome> {
        self.act(async {
            for (index, (locator, value)) in fields.iter().enumerate() {
                if leading_ref(locator)?.is_some() && !locator.to_string().contains(">>") {
                    self.check_field(locator, value, index == 0).await.map_err(at_field(index, locator))?;
                }
            }
            let mut last_text_field = None;
            let mut filled = Vec::new();
            for (index, (locator, value)) in fields.iter().enumerate() {
                self.trace.lock().has_more_input = submit || index + 1 < fields.len();
                let text_field = self
                    .set_field(index, locator, value, &mut filled)
                    .await
                    .map_err(at_field(index, locator))
                    .inspect_err(|_| {
                        if index > 0 {
                            self.note(format!("the first {index} of {} fields were filled", fields.len()));
                        }
                    })?;
                last_text_field = text_field.or(last_text_field);
            }
            for earlier in filled.iter().filter(|earlier| earlier.index + 1 < fields.len()) {
                self.check_still_filled(earlier).await.map_err(at_field(earlier.index, earlier.locator))?;
            }
            self.trace.lock().outcome.element = None;
            match last_text_field.filter(|_| submit) {
                Some(field) => self.submit(Some(&self.focus(&field, Caret::End).await?)).await,
                None if submit => self.submit(None).await,
                None => Ok(()),
            }
        })
        .await
    }

    async fn way_for<'v>(&self, locator: &Locator, value: &'v FieldValue) -> Result<Way<'v>> {
        let field = self.field(locator).await?;
        let is_toggle = field.kind == Kind::None && toggle_for(&field.element).is_some();
        let offers_options =
            field.kind == Kind::Select || ((field.kind == Kind::None || field.readonly) && is_dropdown(&field.element));
        Ok(match value {
            FieldValue::Checked(checked) if is_toggle => Way::Check(*checked),
            FieldValue::Checked(checked) if offers_options => Way::Select(field, vec![checked.to_string()]),
            FieldValue::Checked(checked) => Way::Fill(field, if *checked { "true" } else { "false" }),
            FieldValue::Options(options) => Way::Select(field, options.clone()),
            FieldValue::Text(text) if is_toggle => Way::Check(as_state(text).ok_or_else(|| {
                Error::new(Code::InvalidArguments, format!("{text:?} is not a state of a checkbox"))
                    .hint("use true or false")
            })?),
            FieldValue::Text(text) if offers_options => Way::Select(field, vec![text.clone()]),
            FieldValue::Text(text) => Way::Fill(field, text),
        })
    }

    /// Checks what no earlier field can change. One can enable the next, unlock it or load its options.
    async fn check_field(&self, locator: &Locator, value: &FieldValue, is_first: bool) -> Result<()> {
        match self.way_for(locator, value).await? {
            Way::Fill(field, text) => self.check_fillable(&field, text).await,
            Way::Select(field, values) if field.kind == Kind::Select && (is_first || !self.may_get_options(&field)) => {
                self.native_options(&field, &values).await.map(drop)
            }
            Way::Select(..) | Way::Check(_) => Ok(()),
        }
    }

    /// Whether a select may be waiting for an earlier choice, as a list of cities does for a country.
    fn may_get_options(&self, field: &Field) -> bool {
        let tree = &field.element.look.tree;
        let is_choice = |id| {
            tree.node(id).tag() == "select"
                || tree.node(id).role().is_checkable()
                || tree.node(id).role() == tabwire_snapshot::Role::Combobox
        };
        let options = tree.descendants(field.element.id).filter(|id| tree.node(*id).tag() == "option").count();
        field.disabled || options <= 1 || tree.ids().take_while(|id| *id < field.element.id).any(is_choice)
    }

    /// Leaving a field, or setting a later one, may have reset it or put its value into another form.
    async fn check_still_filled(&self, Filled { locator, field, held, .. }: &Filled<'_>) -> Result<()> {
        let Some(now) = self.read_back(&field.element, false).await?.filter(|now| now != held) else { return Ok(()) };
        let is_reset = now.is_empty() || Some(&now) == field.value.as_ref() && !is_same_but_for_format(&now, held);
        // A field for tags or recipients empties itself, and shows the value beside it.
        let has_moved_out = field.kind == Kind::Text && now.is_empty() && has_text(&self.look().await?.tree, held);
        if is_reset && !has_moved_out {
            return Err(self.refused(field).hint("it was reset while the later fields were set; fill it again"));
        }
        if !field.secret && !has_moved_out {
            let (selector, adjusted) = (locator.to_string(), &mut self.trace.lock().outcome.adjusted);
            adjusted.retain(|earlier| earlier.selector != selector);
            adjusted.push(AdjustedField { selector, value: shortened(&now, MAX_VALUE_CHARS) });
        }
        Ok(())
    }

    /// Gives the locator of a one-line text field, in which Enter submits.
    async fn set_field<'l>(
        &self,
        index: usize,
        locator: &'l Locator,
        value: &FieldValue,
        filled: &mut Vec<Filled<'l>>,
    ) -> Result<Option<Locator>> {
        let mut text_field = None;
        let field = match self.way_for(locator, value).await? {
            Way::Check(checked) => self.set_checked(locator, checked).await.map(|_| None)?,
            Way::Select(field, values) => self.select_options(locator, &values).await.map(|()| Some(field))?,
            Way::Fill(field, text) => {
                self.fill_field(&field, text, false).await?;
                text_field = (field.element.node().tag() == "input").then(|| field.locator.clone());
                Some(field)
            }
        };
        self.settle().await?;
        if let Some(field) = field
            && let Some(held) = self.held_by(&field.element).await?
        {
            filled.retain(|earlier| earlier.field.element.key() != field.element.key());
            filled.push(Filled { index, locator, field, held });
        }
        let outcome = &mut self.trace.lock().outcome;
        outcome.notes.retain(|note| note != ALREADY_SELECTED);
        outcome
            .adjusted
            .extend(outcome.value.take().map(|value| AdjustedField { selector: locator.to_string(), value }));
        Ok(text_field)
    }
}
