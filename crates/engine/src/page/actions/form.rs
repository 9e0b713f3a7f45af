//! `fill`, `select`, `check` and `fill_form`: each gives a value to a widget.

use std::sync::LazyLock;

use tabwire_snapshot::{Role, query::has_text};

use crate::{
    page::{
        interact::Caret,
        locate::leading_ref,
        run::Page,
        widgets::{
            Control, Field, MAX_VALUE_CHARS, Wanted, held_by, is_date, is_same_but_for_format, keep_typed_text,
            locate_field, native_options, offers_values, read_value, refused, takes,
        },
    },
    text::shortened,
    types::{AdjustedField, Code, Error, FieldValue, Locator, Outcome, Result},
};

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

pub(crate) async fn fill(page: Page<'_>, locator: &Locator, given: &str, submit: bool) -> Result<Outcome> {
    let page = &page;
    page.act(async {
        let (field, option) = (locate_field(page, locator).await?, [given.to_owned()]);
        let text = Wanted::Text { given, will_submit: submit };
        // A dropdown that cannot be typed into takes the text as the label of an option.
        let is_drawn = field.element.node().tag() != "select";
        let is_dropdown = field.element.node().role() == Role::Combobox && is_drawn && !takes_as_text(&field, text);
        let control = Control::of(page, &field, if is_dropdown { Wanted::Options(&option) } else { text })?;
        let is_in_form = field
            .element
            .capture
            .tree
            .ancestors(field.element.id)
            .any(|id| field.element.capture.tree.node(id).tag() == "form");
        let submit = submit && (is_in_form || !control.commits_itself());
        page.input.set_more_follows(submit);
        if submit {
            page.input.watch_own_submit(&field.element).await?;
        }
        control.set(page).await?;
        if submit { submit_from(page, &field, Some(&field).filter(|_| !is_dropdown)).await } else { Ok(()) }
    })
    .await
}

pub(crate) async fn select(page: Page<'_>, locator: &Locator, values: &[String]) -> Result<Outcome> {
    let page = &page;
    page.act(set_or_note(page, locator, Wanted::Options(values), "it was selected already")).await
}

pub(crate) async fn check(page: Page<'_>, locator: &Locator, checked: bool) -> Result<Outcome> {
    let page = &page;
    let note = if checked { "it was checked already" } else { "it was not checked" };
    page.act(set_or_note(page, locator, Wanted::Checked(checked), note)).await
}

/// Sets a control's value. If the control has that value already, `note` is added to the result instead.
async fn set_or_note(page: &Page<'_>, locator: &Locator, wanted: Wanted<'_>, note: &str) -> Result<()> {
    if Control::of(page, &locate_field(page, locator).await?, wanted)?.set(page).await?.is_none() {
        page.tab.note(note);
    }
    Ok(())
}

pub(crate) async fn fill_form(page: Page<'_>, fields: &[(Locator, FieldValue)], submit: bool) -> Result<Outcome> {
    let page = &page;
    page.act(async {
        for (index, (locator, value)) in fields.iter().enumerate() {
            if leading_ref(locator)?.is_some() && !locator.to_string().contains(">>") {
                check_field(page, locator, value, index == 0).await.map_err(at_field(index, locator))?;
            }
        }
        let (mut last_field, mut last_text_field) = (None, None);
        let mut filled = Vec::new();
        for (index, (locator, value)) in fields.iter().enumerate() {
            page.input.set_more_follows(submit || index + 1 < fields.len());
            let (field, is_one_line) =
                set_field(page, index, locator, value, submit && index + 1 == fields.len(), &mut filled)
                    .await
                    .map_err(at_field(index, locator))
                    .inspect_err(|_| {
                        if index > 0 {
                            page.tab.note(format!("the first {index} of {} fields were filled", fields.len()));
                        }
                    })?;
            last_text_field = is_one_line.then(|| field.clone()).or(last_text_field);
            last_field = Some(field);
        }
        for earlier in filled.iter().filter(|earlier| earlier.index + 1 < fields.len()) {
            check_still_filled(page, earlier).await.map_err(at_field(earlier.index, earlier.locator))?;
        }
        page.tab.outcome().element = None;
        match last_field.filter(|_| submit) {
            Some(last) => submit_from(page, &last, last_text_field.as_ref()).await,
            None if submit => page.input.submit(None, true).await,
            None => Ok(()),
        }
    })
    .await
}

/// Sends the form that `field` is in, by Enter in `text_field` if there is one.
async fn submit_from(page: &Page<'_>, field: &Field, text_field: Option<&Field>) -> Result<()> {
    if page.input.has_sent_itself(&field.element).await? {
        return Ok(());
    }
    let takes_enter = text_field
        .filter(|it| it.shows_typed_text() && !it.readonly || it.holds_value() && it.element.node().tag() != "select");
    let Some(text_field) = takes_enter else { return page.input.submit(Some(&field.element), false).await };
    let element = match page.input.focus_part(&text_field.element, Caret::End).await {
        Ok(()) => text_field.element.clone(),
        // The page has drawn the field anew.
        Err(error) if error.code == Code::NotEditable => page.input.focus(&text_field.locator, Caret::End).await?,
        Err(error) => return Err(error),
    };
    page.input.submit(Some(&element), true).await
}

/// Whether a widget takes this text as it is: by typing, or as a date.
fn takes_as_text(field: &Field, text: Wanted<'_>) -> bool {
    takes(field, text) && (!field.readonly || is_date(field, text))
}

/// Validates a field before any field is filled. It checks only what an earlier field cannot change, since filling one
/// field can enable the next, unlock it or load its options.
async fn check_field(page: &Page<'_>, locator: &Locator, value: &FieldValue, is_first: bool) -> Result<()> {
    let field = locate_field(page, locator).await?;
    match as_wanted(&field, value)? {
        wanted @ Wanted::Text { .. } => Control::of(page, &field, wanted)?.check(page).await,
        Wanted::Options(values) if field.element.node().tag() == "select" && (is_first || !may_get_options(&field)) => {
            native_options(page, &field.element, field.multiple, values).await.map(drop)
        }
        Wanted::Options(_) | Wanted::Checked(_) => Ok(()),
    }
}

/// Checks that an earlier field still has its value. Leaving the field or setting a later one may have reset or
/// reformatted the value.
async fn check_still_filled(page: &Page<'_>, Filled { locator, field, held, .. }: &Filled<'_>) -> Result<()> {
    let Some(now) = read_value(page, &field.element, false).await?.filter(|now| now != held) else { return Ok(()) };
    let is_reset = now.is_empty() || Some(&now) == field.value.as_ref() && !is_same_but_for_format(&now, held);
    // A field for tags or recipients empties itself, and shows the value beside it.
    let has_moved_out = field.element.node().tag() != "select"
        && now.is_empty()
        && has_text(&page.captures.current().await?.tree, held);
    if is_reset && !has_moved_out {
        return Err(refused(page, field).hint("it was reset while the later fields were set; fill it again"));
    }
    if !field.secret && !has_moved_out {
        let (selector, adjusted) = (locator.to_string(), &mut page.tab.outcome().adjusted);
        adjusted.retain(|earlier| earlier.selector != selector);
        adjusted.push(AdjustedField { selector, value: shortened(&now, MAX_VALUE_CHARS) });
    }
    Ok(())
}

/// Sets one field of a form. Also says whether it is a plain single-line text field, in which Enter submits the
/// form.
async fn set_field<'l>(
    page: &Page<'_>,
    index: usize,
    locator: &'l Locator,
    value: &FieldValue,
    submit_follows: bool,
    filled: &mut Vec<Filled<'l>>,
) -> Result<(Field, bool)> {
    let field = locate_field(page, locator).await?;
    let wanted = as_wanted(&field, value)?;
    let control = Control::of(page, &field, wanted)?;
    if submit_follows {
        page.input.watch_own_submit(&field.element).await?;
    }
    control.set(page).await?;
    let node = field.element.node();
    let is_typed = matches!(wanted, Wanted::Text { .. }) && field.shows_typed_text() && !field.readonly;
    let is_one_line = is_typed && node.tag() == "input" && node.role() != Role::Combobox && !is_date(&field, wanted);
    if is_typed && offers_values(node) && !control.was_confirmed() {
        keep_typed_text(page, &field).await?;
    }
    page.waiter.settle().await?;
    // A widget that has confirmed its value may show it elsewhere than in its input.
    if !matches!(wanted, Wanted::Checked(_))
        && (!control.was_confirmed() || is_date(&field, wanted))
        && let Some(held) = held_by(page, &field.element).await?
    {
        filled.retain(|earlier| earlier.field.element.key() != field.element.key());
        filled.push(Filled { index, locator, field: field.clone(), held });
    }
    let outcome = &mut *page.tab.outcome();
    outcome.adjusted.extend(outcome.value.take().map(|value| AdjustedField { selector: locator.to_string(), value }));
    Ok((field, is_one_line))
}

/// Whether a select may be waiting for an earlier choice, as a list of cities does for a country.
fn may_get_options(field: &Field) -> bool {
    let tree = &field.element.capture.tree;
    let is_choice = |id| {
        tree.node(id).tag() == "select" || tree.node(id).role().is_checkable() || tree.node(id).role() == Role::Combobox
    };
    let options = tree.descendants(field.element.id).filter(|id| tree.node(*id).tag() == "option").count();
    field.disabled || options <= 1 || tree.ids().take_while(|id| *id < field.element.id).any(is_choice)
}

/// Reads a value in the way that suits its field: "yes" checks a checkbox, and a text picks an option of a dropdown.
fn as_wanted<'v>(field: &Field, value: &'v FieldValue) -> Result<Wanted<'v>> {
    static WORDS: LazyLock<[String; 2]> = LazyLock::new(|| ["false".into(), "true".into()]);
    let given = if let FieldValue::Text(text) = value { text } else { "" };
    let takes_text = takes(field, Wanted::Text { given, will_submit: false });
    let is_toggle = !field.holds_value() && !takes_text && takes(field, Wanted::Checked(true));
    let offers_options =
        !takes_as_text(field, Wanted::Text { given, will_submit: false }) && takes(field, Wanted::Options(&[]));
    let text = match value {
        FieldValue::Options(options) => return Ok(Wanted::Options(options)),
        FieldValue::Checked(checked) => &WORDS[usize::from(*checked)],
        FieldValue::Text(text) => text,
    };
    if is_toggle {
        let unknown = || {
            Error::new(Code::InvalidArguments, format!("{text:?} is not a state of a checkbox"))
                .hint("use true or false")
        };
        return as_state(text).map(Wanted::Checked).ok_or_else(unknown);
    }
    Ok(if offers_options {
        Wanted::Options(std::slice::from_ref(text))
    } else {
        Wanted::Text { given: text, will_submit: false }
    })
}
