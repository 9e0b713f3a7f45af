//! `select`, and how a value names an option. Dropdowns that a page draws itself are in `dropdown`.

use serde::Deserialize;

use super::{
    dropdown::is_dropdown,
    text::{Field, Kind},
};
use crate::{
    driver::script::Argument,
    page::{Page, capture::Element, interact::Need, tab::vanished},
    types::{Code, Error, Locator, Outcome, Result},
};

pub(crate) const ALREADY_SELECTED: &str = "it was selected already";
const MAX_LISTED: usize = 40;

#[derive(Clone, Deserialize)]
pub(crate) struct Choice {
    pub value: Option<String>,
    pub label: String,
    /// The first line of an option that has a description too.
    #[serde(skip)]
    pub title: Option<String>,
    pub disabled: bool,
    pub selected: bool,
}

pub(crate) fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The option with that value, else that label, else that label in another case, else the only one with
/// that title. Never one that only starts alike.
pub(crate) fn position_of(choices: &[Choice], wanted: &str) -> Option<usize> {
    let label = folded(wanted);
    let tests: [&dyn Fn(&Choice) -> bool; 3] =
        [&|choice| choice.value.as_deref() == Some(wanted), &|choice| folded(&choice.label) == label, &|choice| {
            folded(&choice.label).to_lowercase() == label.to_lowercase()
        }];
    let first = |test: &dyn Fn(&Choice) -> bool| {
        choices.iter().position(|choice| test(choice) && !choice.disabled).or_else(|| choices.iter().position(test))
    };
    let has_title = |choice: &Choice| choice.title.as_ref().is_some_and(|it| it.to_lowercase() == label.to_lowercase());
    let by_title = || first(&has_title).filter(|_| choices.iter().filter(|choice| has_title(choice)).count() == 1);
    tests.into_iter().find_map(first).or_else(by_title)
}

/// The position of each wanted option, all of them enabled.
pub(crate) fn positions_of(choices: &[Choice], values: &[String], line: &str) -> Result<Vec<usize>> {
    let position = |value: &String| match position_of(choices, value) {
        Some(at) if choices.get(at).is_some_and(|choice| choice.disabled) => {
            Err(Error::new(Code::ElementDisabled, format!("the option {value:?} of {line} is disabled"))
                .hint("choose another option"))
        }
        Some(at) => Ok(at),
        None => Err(option_not_found(choices, value, line)),
    };
    values.iter().map(position).collect()
}

/// In a long list, the options that hold the wanted words come first. Labels stay whole, since a secret in one has to
/// be masked before it is cut.
pub(crate) fn option_not_found(choices: &[Choice], wanted: &str, line: &str) -> Error {
    let mut labels: Vec<_> =
        choices.iter().filter(|choice| !choice.disabled).map(|choice| choice.label.clone()).collect();
    let count = labels.len();
    if count > MAX_LISTED {
        let start: String = wanted.to_lowercase().chars().take(3).collect();
        labels.sort_by_cached_key(|label| {
            (!label.to_lowercase().contains(&wanted.to_lowercase()), !label.to_lowercase().starts_with(&start))
        });
        labels.truncate(MAX_LISTED);
    }
    let mut error = Error::new(Code::OptionNotFound, format!("none of the {count} options of {line} is {wanted:?}"));
    error.options = labels;
    error
}

pub(crate) fn takes_one(line: &str) -> Error {
    Error::new(Code::InvalidArguments, format!("{line} takes exactly one option")).hint("give one value")
}

/// The dropdown that a page has put right after a select that it hides.
fn drawn_face(select: &Element) -> Option<Element> {
    let tree = &select.look.tree;
    let next = tree.children(tree.parent(select.id)?).find(|id| *id > select.id && tree.node(*id).is_element())?;
    let has_own_select = std::iter::once(next).chain(tree.descendants(next)).any(|id| tree.node(id).tag() == "select");
    let is_hidden = !select.node().is_visible() && !select.node().is_operable();
    let face = select.other(next);
    (is_hidden && !has_own_select && face.node().is_visible() && is_dropdown(&face)).then_some(face)
}

impl Page<'_> {
    pub(crate) async fn select(&self, locator: &Locator, values: &[String]) -> Result<Outcome> {
        self.act(self.select_options(locator, values)).await
    }

    pub(crate) async fn select_options(&self, locator: &Locator, values: &[String]) -> Result<()> {
        values.iter().try_for_each(|value| crate::secrets::check_unmasked(&self.redactor(), value))?;
        let field = self.field(locator).await?;
        if field.kind == Kind::Text && field.element.node().attribute("list").is_some() {
            let (choices, wanted) = self.native_options(&field, values).await?;
            let value = wanted.first().and_then(|at| choices.get(*at)?.value.as_deref()).ok_or_else(vanished)?;
            return self.fill_field(&field, value, false).await.map(drop);
        }
        if field.kind != Kind::Select {
            return self.pick_from_dropdown(locator, values).await;
        }
        if let Some(face) = drawn_face(&field.element) {
            return self.select_through(&face, &field, values).await;
        }
        let element = self.reach(&field.locator, Need::Keys, &mut self.patience()).await?.element;
        let mut field = field;
        field.element = element;
        let (before, wanted) = self.native_options(&field, values).await?;
        let chosen = |choices: &[Choice]| {
            choices.iter().filter(|choice| choice.selected).map(|choice| choice.label.clone()).collect::<Vec<_>>()
        };
        let labels: Vec<_> = before
            .iter()
            .enumerate()
            .filter(|(at, _)| wanted.contains(at))
            .map(|(_, choice)| choice.label.clone())
            .collect();
        if before.iter().enumerate().all(|(at, choice)| choice.selected == wanted.contains(&at)) {
            self.note(ALREADY_SELECTED);
            return Ok(());
        }
        let key = field.element.key();
        self.arm(Some(&field.element)).await?;
        self.commit_to_input();
        self.ask_unless_leaving::<()>(key.document, "setOptions", vec![Argument::Node(key), Argument::value(&wanted)])
            .await?;
        self.settle().await?;
        let key = self.as_drawn_now(&field.element).await?.key();
        match self
            .ask_about::<Option<Vec<Choice>>>(key, "optionsOf", Vec::new())
            .await?
            .flatten()
            .map(|now| chosen(&now))
        {
            Some(now) if now != labels && now == chosen(&before) => return Err(self.refused(&field)),
            Some(now) if now != labels => self.report_value(&field, Some(now.join(", "))),
            _ => {}
        }
        Ok(())
    }

    /// Works a hidden select through the dropdown that the page draws for it.
    async fn select_through(&self, face: &Element, field: &Field, values: &[String]) -> Result<()> {
        let (before, wanted) = self.native_options(field, values).await?;
        let is_set =
            |choices: &[Choice]| choices.iter().enumerate().all(|(at, choice)| choice.selected == wanted.contains(&at));
        if is_set(&before) {
            self.note(ALREADY_SELECTED);
            return Ok(());
        }
        let labels: Vec<_> = wanted.iter().filter_map(|at| Some(before.get(*at)?.label.clone())).collect();
        self.pick_from_dropdown(&self.locator_for(face), &labels).await?;
        let now = self.ask_about::<Option<Vec<Choice>>>(field.element.key(), "optionsOf", Vec::new()).await?.flatten();
        if now.is_none_or(|now| is_set(&now)) { Ok(()) } else { Err(self.refused(field)) }
    }

    /// A native select's options, and the positions of the wanted ones.
    pub(crate) async fn native_options(&self, field: &Field, values: &[String]) -> Result<(Vec<Choice>, Vec<usize>)> {
        let line = self.line_for(&field.element.look, field.element.id);
        if values.len() != 1 && !field.multiple {
            return Err(takes_one(&line));
        }
        let choices: Vec<Choice> =
            self.ask_about(field.element.key(), "optionsOf", Vec::new()).await?.flatten().ok_or_else(vanished)?;
        let wanted = positions_of(&choices, values, &line)?;
        Ok((choices, wanted))
    }
}
