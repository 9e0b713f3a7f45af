//! What every kind of control has to provide.

use async_trait::async_trait;
use tabwire_snapshot::{NodeId, Tree};

use super::{
    field::{Field, is_same_but_for_format, read_value},
    secrets::text_for,
};
use crate::{
    page::{capture::Element, run::Page},
    types::Result,
};

/// The value that a control is to have.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'v> {
    Text {
        /// As the caller gave it, so perhaps the name of a secret.
        given: &'v str,
        /// Enter follows at once, so the page's reaction to the text is not awaited.
        will_submit: bool,
    },
    /// The values or labels of the options to choose.
    Options(&'v [String]),
    Checked(bool),
}

/// What setting a value has done.
pub(super) enum Change {
    /// The control had the value already, so no input was sent.
    None,
    /// Input went to this element, and the control has yet to be read back.
    Sent(Element),
    /// Input went to this element, and it has been read back with the wanted text.
    Kept(Element),
    /// The widget has verified the value itself while setting it, so there is nothing to read back.
    Confirmed,
}

/// What a control holds after a change.
pub(super) enum Reading {
    /// The wanted value, or nothing that can be read.
    Wanted,
    /// The page changed the value into this one, for example by reformatting it.
    Other(String),
    /// The page ignored or undid the change.
    Refused,
}

/// One kind of control. To support another kind, implement this and add it to the list in `choose.rs`.
#[async_trait]
pub(super) trait Widget: Sync {
    /// The control that the node `id` is, or is a part of, if that is of this kind.
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId>;

    /// Whether it can set a field that cannot be typed into.
    fn takes_read_only(&self) -> bool {
        false
    }

    /// Whether `set` ends with the Enter that commits the value.
    fn commits_itself(&self) -> bool {
        false
    }

    /// Fails, touching nothing, if the control cannot take the value.
    async fn check(&self, _page: &Page<'_>, _field: &Field, _wanted: Wanted<'_>) -> Result<()> {
        Ok(())
    }

    /// Operates the control as a person would.
    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change>;

    /// Reads the control after `set` has sent input to `element`. By default its text is compared with the wanted one.
    async fn read_back(
        &self,
        page: &Page<'_>,
        field: &Field,
        element: &Element,
        wanted: Wanted<'_>,
    ) -> Result<Reading> {
        let (text, will_submit) = (wanted.text(page, field)?, matches!(wanted, Wanted::Text { will_submit: true, .. }));
        Ok(match read_value(page, element, will_submit).await?.filter(|now| !self.is_same(now, text)) {
            None => Reading::Wanted,
            Some(now) if now.is_empty() => Reading::Refused,
            Some(now) if Some(&now) == field.value.as_ref() && !is_same_but_for_format(&now, text) => Reading::Refused,
            Some(now) => Reading::Other(now),
        })
    }

    /// Whether the text that the control holds stands for the wanted one.
    fn is_same(&self, held: &str, wanted: &str) -> bool {
        held == wanted.replace("\r\n", "\n")
    }
}

impl<'v> Wanted<'v> {
    /// The text as the caller gave it, or the one option that is wanted.
    pub(super) fn given(self) -> &'v str {
        match self {
            Self::Text { given, .. } => given,
            Self::Options(options) => options.first().map_or("", String::as_str),
            Self::Checked(true) => "true",
            Self::Checked(false) => "false",
        }
    }

    /// The text to enter: the given one, or the secret that it names.
    pub(super) fn text<'p: 'v>(self, page: &Page<'p>, field: &Field) -> Result<&'v str> {
        text_for(page, Some(field), self.given())
    }

    pub(super) fn options(self) -> &'v [String] {
        if let Self::Options(options) = self { options } else { &[] }
    }
}
