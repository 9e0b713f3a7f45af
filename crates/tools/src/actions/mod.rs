//! One type for each action. Each file lists its own actions in `ACTIONS`.

mod ai;
mod ask;
mod batch;
mod collect;
mod cookies;
mod debugging;
mod emulate;
mod expect;
mod files;
mod forms;
mod gestures;
mod handoff;
pub(crate) mod help;
mod inspect;
mod navigate;
mod overrides;
mod page_tools;
mod pointer;
#[cfg(feature = "script")]
mod script;
mod session;
mod site_data;
mod tabs;
mod traffic;

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::{Locator, Result, Spot};

use crate::{arguments::invalid, spec::Entry};

/// Within a group, help and the manual keep the order that actions have here.
pub(crate) const TOPICS: &[&[Entry]] = &[
    batch::ACTIONS,
    #[cfg(feature = "script")]
    script::ACTIONS,
    navigate::ACTIONS,
    inspect::ACTIONS,
    collect::ACTIONS,
    ask::ACTIONS,
    expect::ACTIONS,
    page_tools::ACTIONS,
    files::ACTIONS,
    pointer::ACTIONS,
    forms::ACTIONS,
    gestures::ACTIONS,
    tabs::ACTIONS,
    ai::ACTIONS,
    traffic::ACTIONS,
    overrides::ACTIONS,
    emulate::ACTIONS,
    debugging::ACTIONS,
    cookies::ACTIONS,
    site_data::ACTIONS,
    session::ACTIONS,
    help::ACTIONS,
    handoff::ACTIONS,
];

// The ways to name an element. Every action that takes one flattens this, so a new way is added in one place.
#[derive(Deserialize, JsonSchema)]
struct Element {
    /// The element: a ref, a role and name, text=, CSS or XPath.
    #[schemars(length(min = 1))]
    selector: Option<String>,
    /// In place of selector: the element in plain words, such as "Delete in the row for Ada".
    #[schemars(length(min = 1, max = 400))]
    target: Option<String>,
    /// With target: show the classifier an image of the viewport too, if it takes one.
    #[serde(default)]
    visual: bool,
    /// With selector: a target to use if the selector matches nothing, or several. Recorded scripts have one.
    #[schemars(length(min = 1, max = 400))]
    fallback: Option<String>,
}

impl Element {
    fn optional(self) -> Result<Option<Locator>> {
        let is_ref = |text: &str| {
            text.trim().trim_start_matches('@').strip_prefix('e').is_some_and(|it| it.parse::<u64>().is_ok())
        };
        match (self.selector, self.target) {
            (None, _) if self.fallback.is_some() => Err(invalid("fallback goes with selector")),
            (Some(_), Some(_)) => Err(invalid("give selector or target, but not both")),
            // Other tools pass refs in `target`. Treat a ref as a selector, so that the classifier never guesses at it.
            (None, Some(target)) if is_ref(&target) => Ok(Some(target.into())),
            (None, Some(target)) => Ok(Some(Locator::target(target, self.visual))),
            (_, None) if self.visual => Err(invalid("visual goes with target")),
            (selector, None) => Ok(selector.map(|selector| match self.fallback {
                Some(fallback) => Locator::remembered(selector, fallback),
                None => selector.into(),
            })),
        }
    }

    fn required(self) -> Result<Locator> {
        self.optional()?.ok_or_else(|| invalid("selector is missing").hint("name the element with selector or target"))
    }
}

#[derive(Deserialize, JsonSchema)]
struct ElementOrPoint {
    #[serde(flatten)]
    element: Element,
    /// In place of an element: CSS pixels from the viewport's left edge.
    x: Option<f64>,
    /// With x: CSS pixels from the viewport's top edge.
    y: Option<f64>,
}

impl ElementOrPoint {
    fn optional(self) -> Result<Option<Spot>> {
        match (self.element.optional()?, self.x, self.y) {
            (element, None, None) => Ok(element.map(Spot::Element)),
            (None, Some(x), Some(y)) => Ok(Some(Spot::Point(x, y))),
            (None, ..) => Err(invalid("x and y go together")),
            (Some(_), ..) => Err(invalid("give selector, or x and y, but not both")),
        }
    }

    fn required(self) -> Result<Spot> {
        self.optional()?.ok_or_else(|| invalid("give selector, or x and y"))
    }
}

/// Declares the spellings of an engine enum, which itself knows nothing of schemas.
macro_rules! choices {
    ($name:ident { $($variant:ident $spelling:literal),* $(,)? }) => {
        #[derive(Clone, Copy, serde::Deserialize, schemars::JsonSchema)]
        enum $name {
            $(#[serde(rename = $spelling)] $variant,)*
        }

        impl From<$name> for tabwire_engine::$name {
            fn from(choice: $name) -> Self {
                match choice {
                    $($name::$variant => Self::$variant,)*
                }
            }
        }
    };
}

use choices;

/// The engine's value for a choice, or its default.
fn chosen<T: Default>(choice: Option<impl Into<T>>) -> T {
    choice.map(Into::into).unwrap_or_default()
}
