//! `press` and `type`, and the focus that all keys need.

use crate::{
    driver::script::Argument,
    input::{Input, Platform, keys},
    page::{
        Page,
        capture::Element,
        interact::{Delivery, Device, Need},
        widgets::{Field, Kind},
    },
    types::{Code, Error, Locator, Outcome, Result},
};

/// What is selected once a field has the focus.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Caret {
    All,
    /// The end, unless the field had the focus already.
    End,
    Keep,
}

fn is_character(key: &str) -> bool {
    key.strip_prefix("Shift+").unwrap_or(key).chars().count() == 1
}

impl Page<'_> {
    /// Waits until the element is ready, and gives it the focus.
    pub(crate) async fn focus(&self, locator: &Locator, caret: Caret) -> Result<Element> {
        let element = self.reach(locator, Need::Keys, &mut self.patience()).await?.element;
        let focus = self.ask_about::<bool>(element.key(), "focusOn", vec![Argument::value(caret)]);
        match futures::try_join!(self.arm(Some(&element)), focus)? {
            ((), Some(true)) => Ok(element),
            _ => Err(self.unfocusable(&element)),
        }
    }

    fn unfocusable(&self, element: &Element) -> Error {
        Error::new(
            Code::NotEditable,
            format!("{} does not keep the keyboard focus", self.line_for(&element.look, element.id)),
        )
        .hint("click it, then send the keys without a selector")
    }

    /// Sends keys that are stopped if the focus has moved on.
    pub(crate) async fn send_keys(&self, element: &Element, events: &[Input]) -> Result<()> {
        match self.send_to(element, Device::Keys, events).await? {
            Delivery::Stopped(_) => Err(self.unfocusable(element)),
            // Text that a field refuses raises no event; reading the field back tells.
            _ => Ok(()),
        }
    }

    /// The element that has the focus, if any has.
    async fn focused(&self) -> Result<Option<Element>> {
        let look = self.look().await?;
        Ok(look.focus.and_then(|focus| look.tree.find(focus)).map(|id| Element { look, id }))
    }

    pub(crate) async fn press(&self, locator: Option<&Locator>, key: &str, repeat: u32) -> Result<Outcome> {
        let chord = keys::chord(key, Platform::LOCAL)?;
        self.act(async {
            self.expect_reaction();
            let element = match locator {
                Some(locator) => {
                    let element = self.focus(locator, Caret::End).await?;
                    self.mention(locator, &element);
                    Some(element)
                }
                None => self.focused().await?,
            };
            // A password can be entered key by key, and then the keys must stay out of reports and scripts.
            if let Some(field) = element.as_ref().filter(|it| it.node().is_password() && is_character(key)) {
                self.masks.lock().passwords.insert(key.to_owned());
                self.leave_trail(&locator.cloned().unwrap_or_else(|| self.locator_for(field)), field).await?;
            }
            self.arm(element.as_ref()).await?;
            let presses = std::iter::repeat_n(chord, repeat.max(1) as usize).collect();
            self.send_in_turn(element.as_ref().filter(|_| locator.is_some()), presses).await?;
            // A key in a field may only move the caret or the selection, which no line shows.
            let moves_caret = ["arrow", "home", "end", "+"].iter().any(|part| key.to_lowercase().contains(part));
            self.trace.lock().needs_reaction &=
                !(moves_caret && element.as_ref().is_some_and(|field| field.node().states().editable));
            self.settle().await?;
            self.mention_new_focus(element).await
        })
        .await
    }

    async fn mention_new_focus(&self, old: Option<Element>) -> Result<()> {
        if self.call.wants_changes
            && let Some(new) = self.focused().await?.filter(|new| old.is_none_or(|old| old.key() != new.key()))
        {
            let line = self.line_for(&new.look, new.id);
            self.trace.lock().outcome.focused = Some(line);
        }
        Ok(())
    }

    /// Only the first is guarded: after it the page may move the focus on, as a row of one-digit fields does.
    async fn send_in_turn(&self, element: Option<&Element>, strokes: Vec<Vec<Input>>) -> Result<()> {
        let document = self.with_state(|tab| tab.main.document)?;
        for (index, events) in strokes.iter().enumerate() {
            if index > 0 && self.with_state(|tab| tab.main.document != document || tab.main.is_navigating())? {
                let message =
                    format!("the page navigated after {index} of {} keys, and the rest were not sent", strokes.len());
                return Err(Error::new(Code::ChangeRefused, message));
            }
            self.trace.lock().has_more_input = index + 1 < strokes.len();
            match element.filter(|_| index == 0) {
                Some(element) => self.send_keys(element, events).await?,
                None => self.send(events).await?,
            }
        }
        Ok(())
    }

    pub(crate) async fn type_text(&self, locator: Option<&Locator>, given: &str, submit: bool) -> Result<Outcome> {
        self.act(async {
            let field = match locator {
                Some(locator) => Some(self.field(locator).await?),
                None => match self.focused().await? {
                    Some(focused) => Some(self.field(&self.locator_for(&focused)).await?),
                    None => None,
                },
            };
            let takes_text = |field: &&Field| matches!(field.kind, Kind::Text | Kind::Rich);
            if let Some(field) = field.as_ref().filter(|field| field.readonly) {
                return Err(self.not_editable(field, "is read-only"));
            }
            let text = self.text_for(field.as_ref(), given)?;
            let element = match &field {
                Some(field) if locator.is_some() => Some(self.focus(&field.locator, Caret::End).await?),
                field => field.as_ref().map(|field| field.element.clone()),
            };
            self.trace.lock().needs_reaction = field.as_ref().filter(takes_text).is_none();
            self.arm(element.as_ref()).await?;
            if let Some((field, element)) = field.as_ref().zip(element.as_ref()) {
                self.conceal(field, element, given, text).await?;
            }
            self.send_in_turn(element.as_ref(), keys::typing(text).collect()).await?;
            if let Some(field) = field.as_ref().filter(takes_text).filter(|_| !text.is_empty()) {
                self.check_typed(field, text, text != given, submit).await?;
            }
            if submit { self.submit(None).await } else { Ok(()) }
        })
        .await
    }

    async fn check_typed(&self, field: &Field, text: &str, is_secret: bool, will_submit: bool) -> Result<()> {
        if text.contains('\n') {
            // In a one-line field that was Enter, after which an empty field is no refusal.
            self.trace.lock().may_submit = true;
            return Ok(());
        }
        match self.read_back(&field.element, will_submit).await? {
            Some(now) if now.contains(text) => Ok(()),
            Some(now) if Some(&now) == field.value.as_ref() => Err(self.refused(field)),
            Some(now) => {
                self.report_value(field, Some(now).filter(|_| !is_secret));
                Ok(())
            }
            None => Ok(()),
        }
    }

    /// Presses Enter in a field, or wherever the focus has gone.
    pub(crate) async fn submit(&self, field: Option<&Element>) -> Result<()> {
        let enter = keys::chord("Enter", Platform::LOCAL)?;
        self.trace.lock().may_submit = true;
        self.trace.lock().has_more_input = false;
        match field {
            Some(field) => self.send_keys(field, &enter).await,
            None => self.send(&enter).await,
        }
    }
}
