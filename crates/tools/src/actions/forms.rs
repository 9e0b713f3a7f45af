//! Actions of the keyboard and of form controls.

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::{FieldValue, Result};

use super::Element;
use crate::{
    arguments::invalid,
    spec::{Action, Job, job},
};

/// Replace the content of a field. Also sets dates, colours, sliders, and rich-text and code editors.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Fill {
    #[serde(flatten)]
    element: Element,
    /// The new content. An empty string clears the field.
    value: String,
    /// Submit the form afterwards.
    #[serde(default)]
    submit: bool,
}

impl Action for Fill {
    fn prepare(self) -> Result<Job> {
        let (element, value, submit) = (self.element.required()?, self.value, self.submit);
        job(move |run| async move { run.session.fill(&element, &value, submit, &run.call).await })
    }
}

/// Type key by key, into an element or else the focus.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Type {
    #[serde(flatten)]
    element: Element,
    /// The text.
    value: String,
    /// Submit the form afterwards.
    #[serde(default)]
    submit: bool,
}

impl Action for Type {
    fn prepare(self) -> Result<Job> {
        let (element, value, submit) = (self.element.optional()?, self.value, self.submit);
        job(move |run| async move { run.session.type_text(element.as_ref(), &value, submit, &run.call).await })
    }
}

/// Press a key or a chord, on an element or else the focus.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Press {
    #[serde(flatten)]
    element: Element,
    /// Such as Enter, ArrowDown or Control+A.
    #[schemars(length(min = 1))]
    key: String,
    /// How many times.
    #[schemars(range(min = 1, max = 1000))]
    repeat: Option<u32>,
}

impl Action for Press {
    fn prepare(self) -> Result<Job> {
        let (element, key, repeat) = (self.element.optional()?, self.key, self.repeat.unwrap_or(1));
        job(move |run| async move { run.session.press(element.as_ref(), &key, repeat, &run.call).await })
    }
}

/// Replace the selection of a native select, or of a custom combobox, listbox or dropdown.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Select {
    #[serde(flatten)]
    element: Element,
    /// The options, each by its value or else its label.
    values: Vec<String>,
}

impl Action for Select {
    fn prepare(self) -> Result<Job> {
        let (element, values) = (self.element.required()?, self.values);
        job(|run| async move { run.session.select(&element, &values, &run.call).await })
    }
}

/// Set a checkbox, radio button or switch. One that is already so is left alone.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Check {
    #[serde(flatten)]
    element: Element,
    /// The state to leave it in: true by default.
    checked: Option<bool>,
}

impl Action for Check {
    fn prepare(self) -> Result<Job> {
        let (element, checked) = (self.element.required()?, self.checked.unwrap_or(true));
        job(move |run| async move { run.session.check(&element, checked, &run.call).await })
    }
}

/// Fill, select or check several fields. Every ref is checked before anything changes.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct FillForm {
    /// The fields in order, each with selector and value: text, an option, a list of options, or true or false.
    #[schemars(length(min = 1, max = 200))]
    fields: Vec<Field>,
    /// Submit the form afterwards.
    #[serde(default)]
    submit: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Field {
    #[serde(flatten)]
    element: Element,
    #[schemars(schema_with = "Entry::schema")]
    value: Entry,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Entry {
    Text(String),
    Checked(bool),
    Options(Vec<String>),
}

impl Entry {
    // A list of types gives a clearer error than the derived `anyOf`.
    fn schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": ["string", "boolean", "array"], "items": {"type": "string"}})
    }
}

impl Action for FillForm {
    fn prepare(self) -> Result<Job> {
        let mut fields = Vec::new();
        for (index, field) in self.fields.into_iter().enumerate() {
            let missing = || invalid(format!("fields[{index}].selector is missing"));
            let value = match field.value {
                Entry::Text(text) => FieldValue::Text(text),
                Entry::Checked(checked) => FieldValue::Checked(checked),
                Entry::Options(options) => FieldValue::Options(options),
            };
            fields.push((field.element.optional()?.ok_or_else(missing)?, value));
        }
        let submit = self.submit;
        job(move |run| async move { run.session.fill_form(&fields, submit, &run.call).await })
    }
}
