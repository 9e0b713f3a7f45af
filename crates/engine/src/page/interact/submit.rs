//! Sends a form, and finds out whether that worked.

use serde::Deserialize;

use super::{delivery::Then, interactor::Interactor, pointer::Gesture};
use crate::{
    driver::script::{Argument, Handle},
    input::keys,
    page::capture::Element,
    types::{Code, Error, Result},
};

/// What the page saw between `watchSubmit` and `endSubmitWatch`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Watched {
    /// The form was sent, or its validation stopped that.
    tried: bool,
    /// A script took the Enter key for itself.
    handled: bool,
    has_form: bool,
    buttons: Vec<Handle>,
}

impl Interactor<'_> {
    /// Call it before the last value of a form is entered, and `has_sent_itself` after.
    pub(crate) async fn watch_own_submit(&self, field: &Element) -> Result<()> {
        self.tab.call_on::<()>(field.key(), "watchOwnSubmit", Vec::new()).await.map(drop)
    }

    /// Whether entering the value has sent the form already, so that a submit would send it twice.
    pub(crate) async fn has_sent_itself(&self, field: &Element) -> Result<bool> {
        let was_sent = self.tab.call_unless_leaving(field.key().document, "endOwnSubmitWatch", Vec::new()).await?;
        if was_sent.unwrap_or(true) {
            self.set_more_follows(false);
            self.tab.note("the page sent the form or moved on by itself, so it was not submitted again");
        }
        Ok(was_sent.unwrap_or(true))
    }

    /// Sends the form of `field`: by Enter if `by_enter`, and by its submit button if Enter did nothing. Without a
    /// field, Enter goes to wherever the focus is.
    pub(crate) async fn submit(&self, field: Option<&Element>, mut by_enter: bool) -> Result<()> {
        let enter = keys::fixed_chord("Enter")?;
        self.waiter.expect_submit();
        self.set_more_follows(false);
        let Some(field) = field else { return self.send(&enter).await };
        let document = field.key().document;
        self.tab.call_on::<()>(field.key(), "watchSubmit", vec![Argument::value(false)]).await?;
        if by_enter && field.node().tag() != "input" {
            // In a text area Enter adds a line, unless a script takes it. The form's button leaves the text as it is.
            let watched: Option<Watched> = self.tab.call_script(document, "endSubmitWatch", Vec::new()).await?;
            by_enter = watched.is_none_or(|watched| watched.buttons.is_empty());
            self.tab.call_on::<()>(field.key(), "watchSubmit", vec![Argument::value(false)]).await?;
        }
        if by_enter {
            self.waiter.arm(Some(field)).await?;
            self.send_keys(field, &enter, Then::Continue).await?;
            self.waiter.settle().await?;
        }
        let Some(watched) = self.tab.call_unless_leaving::<Watched>(document, "endSubmitWatch", Vec::new()).await?
        else {
            return Ok(());
        };
        let has_reacted = by_enter && self.waiter.has_reacted();
        if watched.tried || has_reacted && (watched.handled || !watched.has_form) {
            return Ok(());
        }
        let capture = self.captures.current().await?;
        let buttons: Vec<_> =
            watched.buttons.iter().filter_map(|button| capture.tree.find(button.key(document))).collect();
        if buttons.len() > 1 {
            let message = "the values were entered, but nothing was submitted: the form has several submit buttons";
            return Err(Error::new(Code::ChangeRefused, message)
                .hint("click the one that you mean")
                .matches(self.captures.offer(&capture, buttons)));
        }
        if let Some(&id) = buttons.first() {
            let line = self.captures.line_for(&capture, id);
            self.tab.outcome().element = Some(line);
            let button = self.finder.locator_for(&Element { capture, id });
            let clicked = self.click(&button, &Gesture::plain(), Then::Continue).await;
            return clicked.map(drop).map_err(|mut error| {
                error.message = format!("the form was not submitted: {}", error.message);
                error
            });
        }
        if by_enter && (watched.handled || !watched.has_form) {
            self.tab.note("Enter had no visible effect, so nothing may have been submitted");
            return Ok(());
        }
        // A page also changes when a field merely gets the focus, so a change does not show that the form was sent.
        let hint = match has_reacted {
            true => "see whether the page acted on Enter by itself; if not, click the button that sends them",
            false => "click the button that sends them",
        };
        let message = "the values were entered, but nothing was submitted: there is no submit button";
        Err(Error::new(Code::ChangeRefused, message).hint(hint))
    }
}
