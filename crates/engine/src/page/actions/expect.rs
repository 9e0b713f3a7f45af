//! `expect`: waits until the page is as a test says, and says how it differs if it never is.

use std::sync::Arc;

use tabwire_snapshot::{Node, NodeId, Role, Toggle, control, query};
use tokio::time::Instant;

use crate::{
    page::{
        capture::{Element, PageCapture},
        run::Page,
    },
    text::{shortened, url_matches},
    types::{Code, Error, Expect, ExpectedState, Locator, Outcome, Result},
};

const MAX_QUOTED_CHARS: usize = 300;

pub(crate) async fn expect(page: Page<'_>, expected: &Expect) -> Result<Outcome> {
    let page = &page;
    page.observe(async {
        let until = page.tab.call.expectation_deadline();
        if let Some(target @ Locator::Target { .. }) = &expected.element {
            page.finder.locate(target, &mut page.finder.retry()).await?;
        }
        loop {
            page.waiter.await_commit().await?;
            let (began, capture) = (Instant::now(), page.captures.current().await?);
            match difference(page, &capture, expected).await? {
                None => return Ok(()),
                Some(difference) if Instant::now() + began.elapsed() >= until => {
                    return Err(Error::new(Code::ExpectationFailed, difference));
                }
                Some(_) => page.waiter.await_change(&capture, began).await?,
            }
        }
    })
    .await?;
    Ok(page.report.take_outcome().await)
}

/// How the page differs from what is expected. It is judged by its masked text, so that no secret can be guessed.
async fn difference(page: &Page<'_>, capture: &Arc<PageCapture>, expected: &Expect) -> Result<Option<String>> {
    let url = page.tab.redactor().redact(&page.tab.state(|tab| tab.main.url.clone())?).into_owned();
    if let Some(pattern) = expected.url.as_ref().filter(|pattern| !url_matches(&url, pattern)) {
        return Ok(Some(format!("expected an address like {pattern:?}, and it is {url}")));
    }
    let tree = capture.masked();
    let Some(locator) = &expected.element else {
        return Ok(expected.text.as_ref().filter(|text| !query::has_text(tree, text)).map(|text| {
            let nearest = query::nearest_text(tree, text).map(|nearest| format!("; the nearest text is {nearest:?}"));
            format!("expected the text {text:?}, and the page lacks it{}", nearest.unwrap_or_default())
        }));
    };
    let expects_none = expected.state == Some(ExpectedState::Hidden) || expected.count == Some(0);
    let mut ids = match page.finder.matches(capture, locator).await {
        Err(error) if error.code == Code::StaleRef && expects_none => Vec::new(),
        ids => ids?,
    };
    if let [id] = ids[..] {
        page.finder.leave_trail(locator, &Element { capture: Arc::clone(capture), id }).await?;
    }
    // A checkbox that is operated through its label counts as shown.
    ids.retain(|id| tree.node(*id).is_visible() || (tree.node(*id).is_operable() && tree.label_of(*id).is_some()));
    let wanted = expected.count.unwrap_or(usize::from(!expects_none));
    let is_any_enough =
        expected.count.is_none() && !expects_none && expected.text.is_none() && expected.value.is_none();
    let is_any_enough = is_any_enough && matches!(expected.state, None | Some(ExpectedState::Visible));
    if ids.len() != wanted && (ids.is_empty() || !is_any_enough) {
        return Ok(Some(format!("expected {wanted} visible for {locator}, and there are {}", ids.len())));
    }
    let differs = |id: NodeId| element_difference(tree.node(id), expected).transpose();
    Ok(ids.into_iter().find_map(differs).transpose()?.map(|difference| format!("expected {locator} {difference}")))
}

fn element_difference(node: Node<'_>, expected: &Expect) -> Result<Option<String>> {
    let fold = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let quoted = |text: &str| format!("{:?}", shortened(text, MAX_QUOTED_CHARS));
    if let Some(text) = &expected.text {
        let shown = node.tree().visible_text(node.id(), usize::MAX);
        if !fold(&shown).contains(&fold(text)) {
            return Ok(Some(format!("to show {text:?}, and it shows {}", quoted(&shown))));
        }
    }
    let field = node.tree().control_of(node.id()).map_or(node, |id| node.tree().node(id));
    if let Some(value) = &expected.value {
        let held = value_of(field)?;
        if held != *value {
            return Ok(Some(format!("to hold {value:?}, and it holds {}", quoted(&held))));
        }
    }
    let states = field.states();
    let has = |state| match state {
        ExpectedState::Visible | ExpectedState::Hidden => true,
        ExpectedState::Enabled => !states.disabled,
        ExpectedState::Disabled => states.disabled,
        ExpectedState::Checked => states.checked == Some(Toggle::On),
        ExpectedState::Unchecked => states.checked == Some(Toggle::Off),
        ExpectedState::Focused => states.focused,
    };
    Ok(expected.state.filter(|state| !has(*state)).map(|state| {
        let line = tabwire_snapshot::describe(field.tree(), field.id(), None);
        format!("to be {}, and it is {line}", format!("{state:?}").to_lowercase())
    }))
}

fn value_of(field: Node<'_>) -> Result<String> {
    if field.is_password() {
        return Err(Error::new(Code::InvalidArguments, "a password's value cannot be compared")
            .hint("expect what signing in leads to"));
    }
    let shown = || {
        control::shown(field.tree(), field.id())
            .into_iter()
            .filter(|item| !item.is_placeholder)
            .map(|item| item.text)
            .collect::<Vec<_>>()
            .join(", ")
    };
    Ok(match field.value().filter(|value| !value.is_empty()) {
        Some(value) => value.to_owned(),
        None if field.role() == Role::Combobox && field.tag() != "select" => shown(),
        None if field.states().editable && !matches!(field.tag(), "input" | "textarea") => {
            field.tree().visible_text(field.id(), usize::MAX)
        }
        None if field.role().is_field() => String::new(),
        None => {
            return Err(
                Error::new(Code::NotEditable, "the element has no value").hint("name a field, or expect its text")
            );
        }
    })
}
