//! `press` and `type`, and the focus that all keys need.

use crate::{
    input::{Platform, keys},
    page::{
        capture::Element,
        interact::Caret,
        run::Page,
        widgets::{Field, conceal, locate_field, not_editable, read_value, refused, report_value, text_for},
    },
    types::{Locator, Outcome, Result},
};

fn is_character(key: &str) -> bool {
    key.strip_prefix("Shift+").unwrap_or(key).chars().count() == 1
}

pub(crate) async fn press(page: Page<'_>, locator: Option<&Locator>, key: &str, repeat: u32) -> Result<Outcome> {
    let page = &page;
    let chord = keys::chord(key, Platform::LOCAL)?;
    page.act(async {
        page.waiter.expect_reaction(true);
        page.waiter.expect_submit();
        let element = match locator {
            Some(locator) => {
                let element = page.input.focus(locator, Caret::End).await?;
                page.finder.mention(locator, &element);
                Some(element)
            }
            None => page.input.focused().await?,
        };
        // A password can be entered key by key, and then the keys must stay out of reports and scripts.
        if let Some(field) = element.as_ref().filter(|it| it.node().is_password() && is_character(key)) {
            page.tab.masks.lock().passwords.insert(key.to_owned());
            page.finder.leave_trail(&locator.cloned().unwrap_or_else(|| page.finder.locator_for(field)), field).await?;
        }
        page.waiter.arm(element.as_ref()).await?;
        let presses = std::iter::repeat_n(chord, repeat.max(1) as usize).collect();
        page.input.send_in_turn(element.as_ref().filter(|_| locator.is_some()), presses).await?;
        // In a text field such a key may only move the caret or the selection. A snapshot shows neither, so the lack of
        // a change must not be reported as `noEffect`.
        let moves_caret = ["arrow", "home", "end", "+"].iter().any(|part| key.to_lowercase().contains(part));
        if moves_caret && element.as_ref().is_some_and(|field| field.node().states().editable) {
            page.waiter.expect_reaction(false);
        }
        page.waiter.settle().await?;
        mention_new_focus(page, element).await
    })
    .await
}

async fn mention_new_focus(page: &Page<'_>, old: Option<Element>) -> Result<()> {
    if page.tab.call.wants_changes
        && let Some(new) = page.input.focused().await?.filter(|new| old.is_none_or(|old| old.key() != new.key()))
    {
        let line = page.captures.line_for(&new.capture, new.id);
        page.tab.outcome().focused = Some(line);
    }
    Ok(())
}

pub(crate) async fn type_text(page: Page<'_>, locator: Option<&Locator>, given: &str, submit: bool) -> Result<Outcome> {
    let page = &page;
    page.act(async {
        let field = match locator {
            Some(locator) => Some(locate_field(page, locator).await?),
            None => match page.input.focused().await? {
                Some(focused) => Some(locate_field(page, &page.finder.locator_for(&focused)).await?),
                None => None,
            },
        };
        let takes_text = |field: &&Field| field.shows_typed_text();
        if let Some(field) = field.as_ref().filter(|field| field.readonly) {
            return Err(not_editable(page, field, "is read-only"));
        }
        let text = text_for(page, field.as_ref(), given)?;
        let element = match &field {
            Some(field) if locator.is_some() => Some(page.input.focus(&field.locator, Caret::End).await?),
            field => field.as_ref().map(|field| field.element.clone()),
        };
        page.waiter.expect_reaction(field.as_ref().filter(takes_text).is_none());
        page.waiter.arm(element.as_ref()).await?;
        if let Some((field, element)) = field.as_ref().zip(element.as_ref()) {
            conceal(page, field, element, given, text).await?;
        }
        page.input.send_in_turn(element.as_ref(), keys::typing(text).collect()).await?;
        if let Some(field) = field.as_ref().filter(takes_text).filter(|_| !text.is_empty()) {
            check_typed(page, field, text, text != given, submit).await?;
        }
        if submit { page.input.submit(None).await } else { Ok(()) }
    })
    .await
}

async fn check_typed(page: &Page<'_>, field: &Field, text: &str, is_secret: bool, will_submit: bool) -> Result<()> {
    if text.contains('\n') {
        // In a single-line field the line break acted as Enter. The page may then clear the field, which is not a
        // refusal.
        page.waiter.expect_submit();
        return Ok(());
    }
    match read_value(page, &field.element, will_submit).await? {
        Some(now) if now.contains(text) => Ok(()),
        Some(now) if Some(&now) == field.value.as_ref() => Err(refused(page, field)),
        Some(now) => {
            report_value(page, field, Some(now).filter(|_| !is_secret));
            Ok(())
        }
        None => Ok(()),
    }
}
