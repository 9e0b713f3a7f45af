//! `press`, `type` and `select_text`.

use crate::{
    driver::script::Argument,
    input::{Input, keys},
    page::{
        capture::Element,
        interact::{Caret, Need},
        run::Page,
        widgets::{Field, conceal, locate_field, not_editable, read_value, refused, report_value, text_for},
    },
    types::{Code, Error, Locator, Outcome, Result},
};

fn is_character(key: &str) -> bool {
    key.strip_prefix("Shift+").unwrap_or(key).chars().count() == 1
}

pub(crate) async fn press(page: Page<'_>, locator: Option<&Locator>, key: &str, repeat: u32) -> Result<Outcome> {
    let page = &page;
    let chord = keys::chord(key, page.tab.platform())?;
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
        // In a person's window the page pastes from our clipboard, which may have been filled in another document.
        let clipboard = Some(page.tab.driver.state().lock())
            .filter(|state| state.is_attended && key.to_lowercase().ends_with("+v"))
            .map(|state| state.clipboard.clone());
        if let Some((text, element)) = clipboard.zip(element.as_ref()) {
            page.tab.call_script::<()>(element.key().document, "setClipboard", vec![Argument::value(text)]).await?;
        }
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
        let strokes = strokes_for(page, field.as_ref(), text)?;
        let element = match &field {
            Some(field) if locator.is_some() => Some(page.input.focus(&field.locator, Caret::End).await?),
            field => field.as_ref().map(|field| field.element.clone()),
        };
        page.waiter.expect_reaction(field.as_ref().filter(takes_text).is_none());
        page.waiter.arm(element.as_ref()).await?;
        if let Some((field, element)) = field.as_ref().zip(element.as_ref()) {
            conceal(page, field, element, given, text).await?;
        }
        let watched = element.as_ref().filter(|_| submit);
        if let Some(element) = watched {
            page.input.watch_own_submit(element).await?;
        }
        page.input.send_in_turn(element.as_ref(), strokes).await?;
        if let Some(field) = field.as_ref().filter(takes_text).filter(|_| !text.is_empty()) {
            check_typed(page, field, text, text != given, submit).await?;
        }
        if !submit {
            return Ok(());
        }
        if let Some(element) = watched
            && page.input.has_sent_itself(element).await?
        {
            return Ok(());
        }
        // The page may have moved the focus on, as a row of one-digit fields does.
        let focused = page.input.focused().await?;
        page.input.submit(focused.as_ref(), true).await
    })
    .await
}

/// The keys for a text. In a field, a line break is never a plain Enter, which would send a form or a chat message.
fn strokes_for(page: &Page<'_>, field: Option<&Field>, text: &str) -> Result<Vec<Vec<Input>>> {
    let line_break = match field.filter(|field| field.shows_typed_text() && text.contains(['\n', '\r'])) {
        None => return Ok(keys::typing(text).collect()),
        Some(field) if field.element.node().tag() == "input" => {
            let line = page.captures.line_for(&field.element.capture, field.element.id);
            return Err(Error::new(
                Code::InvalidArguments,
                format!("{line} holds one line, and the text has a line break"),
            )
            .hint("leave it out; to send the text, give submit:true"));
        }
        Some(field) if field.element.node().tag() == "textarea" => vec![Input::Text("\n".to_owned())],
        Some(_) => keys::fixed_chord("Shift+Enter")?,
    };
    let text = text.replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']).map(|line| keys::typing(line).collect::<Vec<_>>());
    Ok(lines.collect::<Vec<_>>().join(&line_break))
}

pub(crate) async fn select_text(page: Page<'_>, locator: &Locator, words: &str) -> Result<Outcome> {
    let page = &page;
    page.act(async {
        let field = locate_field(page, locator).await?;
        let is_plain_field = matches!(field.element.node().tag(), "input" | "textarea");
        let locator = if is_plain_field { &field.locator } else { locator };
        let element = page.input.reach(locator, Need::Hover, &mut page.finder.retry()).await?.element;
        page.waiter.arm(Some(&element)).await?;
        // In a password field, success or failure would tell what the field holds.
        let arguments = vec![Argument::value(words)];
        if field.secret || page.tab.call_on(element.key(), "selectWords", arguments).await? != Some(true) {
            let line = page.captures.line_for(&element.capture, element.id);
            return Err(Error::new(Code::ElementNotFound, format!("{line} does not show {words:?}"))
                .hint("give the words as it shows them"));
        }
        page.waiter.commit_to_input();
        Ok(())
    })
    .await
}

async fn check_typed(page: &Page<'_>, field: &Field, text: &str, is_secret: bool, will_submit: bool) -> Result<()> {
    match read_value(page, &field.element, will_submit).await? {
        Some(now) if now.contains(text.replace("\r\n", "\n").trim_end_matches('\n')) => Ok(()),
        Some(now) if Some(&now) == field.value.as_ref() => Err(refused(page, field)),
        Some(now) => {
            report_value(page, field, Some(now).filter(|_| !is_secret));
            Ok(())
        }
        None => Ok(()),
    }
}
