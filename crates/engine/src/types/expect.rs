//! The options of `expect`.

use super::{Code, Error, Locator, Result};

/// What a page must come to show. Every field that is set must hold at once.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Expect {
    /// The element that `text`, `value`, `state` and `count` are about.
    pub element: Option<Locator>,
    /// Words that the element shows, or without one the page.
    pub text: Option<String>,
    /// All that the field holds.
    pub value: Option<String>,
    /// The element's state.
    pub state: Option<ExpectedState>,
    /// How many visible elements match.
    pub count: Option<usize>,
    /// A part of the address, or all of it with `*` for any text.
    pub url: Option<String>,
}

impl Expect {
    /// Fails if the fields do not go together.
    pub fn check(&self) -> Result<()> {
        let Self { element, text, value, state, count, url } = self;
        let is_about_element = value.is_some() || state.is_some() || count.is_some();
        let problem = match element {
            None if is_about_element => "value, state and count need a selector",
            None if text.is_none() && url.is_none() => "give text, value, state, count or url",
            Some(Locator::Target { .. }) if count.is_some() => {
                "count needs a selector, since a target means one element"
            }
            _ => return Ok(()),
        };
        Err(Error::new(Code::InvalidArguments, problem))
    }
}

/// A state that an element can be expected to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExpectedState {
    /// It can be seen.
    Visible,
    /// No match can be seen.
    Hidden,
    /// It takes input.
    Enabled,
    /// It refuses input.
    Disabled,
    /// It is ticked.
    Checked,
    /// It can be ticked, and is not.
    Unchecked,
    /// It has the keyboard focus.
    Focused,
}
