//! Actions of the keyboard and of form controls.

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::{FieldValue, Result};
use tabwire_policy::Tier;

use super::Element;
use crate::{
    arguments::invalid,
    spec::{Action, Entry, Group, Job, Needs, OwnTool, Replay, Spec, entry, job},
};

pub(super) const ACTIONS: &[Entry] = &[
    entry::<Fill>(),
    entry::<Type>(),
    entry::<Select>(),
    entry::<Check>(),
    entry::<FillForm>(),
    entry::<Press>(),
    entry::<SelectText>(),
];

/// Replace the content of a field. Also sets colours, sliders, ratings, one-time codes, grid cells and editors.
#[derive(Deserialize, JsonSchema)]
struct Fill {
    #[serde(flatten)]
    element: Element,
    /// The new content. An empty string clears the field. Give a date in ISO form, whatever the field shows, and a
    /// range as START/END.
    value: String,
    /// Submit the form afterwards.
    #[serde(default)]
    submit: bool,
}

impl Action for Fill {
    const SPEC: Spec = Spec::new("fill", Group::Input, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .positionals(&["selector", "value"])
        .aliases(&["input", "clear", "setvalue"])
        .remark("replaces; ISO dates in any picker")
        .own_tool(OwnTool::new("browse_fill", &["selector", "value"], &["submit"]));

    fn prepare(self) -> Result<Job> {
        let (element, value, submit) = (self.element.required()?, self.value, self.submit);
        job(move |run| async move { run.session.fill(&element, &value, submit, &run.call).await })
    }
}

/// Type key by key, into an element or else the focus.
#[derive(Deserialize, JsonSchema)]
struct Type {
    #[serde(flatten)]
    element: Element,
    /// The text.
    value: String,
    /// Submit the form afterwards.
    #[serde(default)]
    submit: bool,
}

impl Action for Type {
    const SPEC: Spec = Spec::new("type", Group::Input, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .positionals(&["selector", "value"])
        .remark("key by key");

    fn prepare(self) -> Result<Job> {
        let (element, value, submit) = (self.element.optional()?, self.value, self.submit);
        job(move |run| async move { run.session.type_text(element.as_ref(), &value, submit, &run.call).await })
    }
}

/// Press a key or a chord, on an element or else the focus.
#[derive(Deserialize, JsonSchema)]
struct Press {
    #[serde(flatten)]
    element: Element,
    /// Such as Enter, ArrowDown or ControlOrMeta+A, which selects all on any system.
    #[schemars(length(min = 1))]
    key: String,
    /// How many times.
    #[schemars(range(min = 1, max = 1000))]
    repeat: Option<u32>,
}

impl Action for Press {
    const SPEC: Spec = Spec::new("press", Group::Input, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .positionals(&["selector", "key"])
        .aliases(&["key", "presskey", "keypress"])
        .remark("Enter, ControlOrMeta+A")
        .own_tool(OwnTool::new("browse_press", &["key"], &[]));

    fn prepare(self) -> Result<Job> {
        let (element, key, repeat) = (self.element.optional()?, self.key, self.repeat.unwrap_or(1));
        job(move |run| async move { run.session.press(element.as_ref(), &key, repeat, &run.call).await })
    }
}

/// Select words in a field, an editor or a paragraph, so that the next key or button acts on them.
#[derive(Deserialize, JsonSchema)]
struct SelectText {
    #[serde(flatten)]
    element: Element,
    /// The words, as the element shows them. The first match is selected, and whole words come first.
    #[schemars(length(min = 1, max = 10_000))]
    text: String,
}

impl Action for SelectText {
    const SPEC: Spec = Spec::new("select_text", Group::Input, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .positionals(&["selector", "text"])
        .aliases(&["highlight", "selectwords"]);

    fn prepare(self) -> Result<Job> {
        let (element, text) = (self.element.required()?, self.text);
        job(|run| async move { run.session.select_text(&element, &text, &run.call).await })
    }
}

/// Replace the selection of a select, combobox, listbox, tags field, tree, menu or grid cell.
#[derive(Deserialize, JsonSchema)]
struct Select {
    #[serde(flatten)]
    element: Element,
    /// The options, each by its value or else its label. In a menu or cascade, the path to one.
    values: Vec<String>,
}

impl Action for Select {
    const SPEC: Spec = Spec::new("select", Group::Input, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .positionals(&["selector", "values"])
        .aliases(&["selectoption"])
        .remark("any dropdown, tags, or a menu path")
        .own_tool(OwnTool::new("browse_select", &["selector", "values"], &[]));

    fn prepare(self) -> Result<Job> {
        let (element, values) = (self.element.required()?, self.values);
        job(|run| async move { run.session.select(&element, &values, &run.call).await })
    }
}

/// Set a checkbox, radio button or switch. One that is already so is left alone.
#[derive(Deserialize, JsonSchema)]
struct Check {
    #[serde(flatten)]
    element: Element,
    /// The state to leave it in: true by default.
    checked: Option<bool>,
}

impl Action for Check {
    const SPEC: Spec = Spec::new("check", Group::Input, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .positionals(&["selector", "checked"])
        .aliases(&["uncheck"])
        .own_tool(OwnTool::new("browse_check", &["selector"], &["checked"]));

    fn prepare(self) -> Result<Job> {
        let (element, checked) = (self.element.required()?, self.checked.unwrap_or(true));
        job(move |run| async move { run.session.check(&element, checked, &run.call).await })
    }
}

/// Fill, select or check several fields. Every ref is checked before anything changes.
#[derive(Deserialize, JsonSchema)]
struct FillForm {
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
    #[schemars(schema_with = "FieldEntry::schema")]
    value: FieldEntry,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum FieldEntry {
    Text(String),
    Checked(bool),
    Options(Vec<String>),
}

impl FieldEntry {
    // A list of types gives a clearer error than the derived `anyOf`.
    fn schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": ["string", "boolean", "array"], "items": {"type": "string"}})
    }
}

impl Action for FillForm {
    const SPEC: Spec =
        Spec::new("fill_form", Group::Input, Tier::Write, Needs::OpenPage, Replay::Recorded).positionals(&["fields"]);

    fn prepare(self) -> Result<Job> {
        let mut fields = Vec::new();
        for (index, field) in self.fields.into_iter().enumerate() {
            let missing = || invalid(format!("fields[{index}].selector is missing"));
            let value = match field.value {
                FieldEntry::Text(text) => FieldValue::Text(text),
                FieldEntry::Checked(checked) => FieldValue::Checked(checked),
                FieldEntry::Options(options) => FieldValue::Options(options),
            };
            fields.push((field.element.optional()?.ok_or_else(missing)?, value));
        }
        let submit = self.submit;
        job(move |run| async move { run.session.fill_form(&fields, submit, &run.call).await })
    }
}
