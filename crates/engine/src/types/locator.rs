//! The ways to name an element or a point.

use std::str::FromStr;

use tabwire_snapshot::query::{Selector, Step};

use super::{
    error::{Code, Error, Result},
    results::TabId,
};

/// Names one element.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Locator {
    /// A ref, a role and name, CSS, XPath or `text=`, with `>>` between steps.
    Selector(String),
    /// A description in plain words, which the session's classifier resolves once for each action.
    #[non_exhaustive]
    Target {
        /// Such as "Sign in button in the header".
        description: String,
        /// The classifier gets an image of the viewport too.
        visual: bool,
    },
    /// A selector, and the description to classify if it matches nothing or several elements.
    #[non_exhaustive]
    Remembered {
        /// The selector. It is tried first, with the usual wait for an element.
        selector: String,
        /// The same element in plain words.
        fallback: String,
    },
}

impl Locator {
    /// Whether any step of it is a ref, which only this session knows.
    pub fn has_ref(&self) -> bool {
        let has_ref = |selector: Selector| selector.steps().iter().any(|step| matches!(step, Step::Ref(_)));
        !matches!(self, Self::Target { .. }) && Selector::parse(self.given()).is_ok_and(has_ref)
    }

    /// A [`Locator::Remembered`].
    pub fn remembered(selector: impl Into<String>, fallback: impl Into<String>) -> Self {
        Self::Remembered { selector: selector.into(), fallback: fallback.into() }
    }

    /// A [`Locator::Target`].
    pub fn target(description: impl Into<String>, visual: bool) -> Self {
        Self::Target { description: description.into(), visual }
    }

    /// The selector, or the description, as the caller wrote it.
    pub fn given(&self) -> &str {
        let (Self::Selector(text) | Self::Target { description: text, .. } | Self::Remembered { selector: text, .. }) =
            self;
        text
    }
}

impl From<&str> for Locator {
    fn from(selector: &str) -> Self {
        Self::Selector(selector.to_owned())
    }
}

impl From<String> for Locator {
    fn from(selector: String) -> Self {
        Self::Selector(selector)
    }
}

impl std::fmt::Display for Locator {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.given())
    }
}

/// Where the pointer goes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Spot {
    /// A point of this element that no other element covers.
    Element(Locator),
    /// `x` and `y` in the viewport, in CSS pixels.
    Point(f64, f64),
}

impl FromStr for TabId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let digits = text.trim().strip_prefix('t').unwrap_or(text.trim());
        digits.parse().map(Self).map_err(|_| {
            Error::new(Code::InvalidArguments, format!("{text:?} is not a tab id"))
                .hint("tab ids look like t1; see tabs")
        })
    }
}

impl From<&str> for Spot {
    fn from(selector: &str) -> Self {
        Self::Element(selector.into())
    }
}

impl From<String> for Spot {
    fn from(selector: String) -> Self {
        Self::Element(selector.into())
    }
}

impl From<Locator> for Spot {
    fn from(locator: Locator) -> Self {
        Self::Element(locator)
    }
}

impl From<&Spot> for Spot {
    fn from(spot: &Spot) -> Self {
        spot.clone()
    }
}
