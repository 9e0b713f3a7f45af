//! Actions of the mouse.

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::{self as engine, Result};

use super::{Element, ElementOrPoint, choices, chosen};
use crate::{
    arguments::invalid,
    spec::{Action, Job, job},
};

choices!(Button { Left "left", Right "right", Middle "middle" });
choices!(Place { On "on", Before "before", After "after" });

/// Click an element or a point.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Click {
    #[serde(flatten)]
    spot: ElementOrPoint,
    /// The mouse button: left by default.
    button: Option<Button>,
    /// 2 for a double click.
    #[schemars(range(min = 1, max = 3))]
    click_count: Option<u8>,
    /// Keys to hold: Shift, Control, Alt, Meta or ControlOrMeta.
    #[serde(default)]
    modifiers: Vec<String>,
    /// How many separate clicks.
    #[schemars(range(min = 1, max = 1000))]
    repeat: Option<u32>,
}

impl Action for Click {
    fn prepare(self) -> Result<Job> {
        let spot = self.spot.required()?;
        let mut click = engine::Click::default();
        click.button = chosen(self.button);
        click.click_count = self.click_count;
        click.modifiers = self.modifiers;
        click.repeat = self.repeat;
        job(|run| async move { run.session.click(&spot, &click, &run.call).await })
    }
}

/// Move the pointer onto an element or a point.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Hover {
    #[serde(flatten)]
    spot: ElementOrPoint,
}

impl Action for Hover {
    fn prepare(self) -> Result<Job> {
        let spot = self.spot.required()?;
        job(|run| async move { run.session.hover(&spot, &run.call).await })
    }
}

/// Scroll the main pane, or the pane of an element or point. An element alone is scrolled into view; with no arguments
/// the main pane moves down by most of a screen.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Scroll {
    #[serde(flatten)]
    spot: ElementOrPoint,
    /// Pixels to the right; negative for left.
    delta_x: Option<f64>,
    /// Pixels down; negative for up.
    delta_y: Option<f64>,
}

impl Action for Scroll {
    fn prepare(self) -> Result<Job> {
        let mut scroll = engine::Scroll::default();
        scroll.at = self.spot.optional()?;
        scroll.delta_x = self.delta_x;
        scroll.delta_y = self.delta_y;
        job(|run| async move { run.session.scroll(&scroll, &run.call).await })
    }
}

/// Drag an element to another, or by a distance.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Drag {
    #[serde(flatten)]
    element: Element,
    /// The selector of the element to drop on.
    #[schemars(length(min = 1))]
    to: Option<String>,
    /// With to: where to drop, on it by default.
    place: Option<Place>,
    /// In place of to: pixels to the right.
    delta_x: Option<f64>,
    /// In place of to: pixels down.
    delta_y: Option<f64>,
}

impl Action for Drag {
    fn prepare(self) -> Result<Job> {
        let element = self.element.required()?;
        let to = match (self.to, self.delta_x, self.delta_y) {
            (Some(to), None, None) => engine::DragTo::Element(to.into(), chosen(self.place)),
            (Some(_), ..) | (None, None, None) => return Err(invalid("give either to, or deltaX and deltaY")),
            (None, ..) if self.place.is_some() => return Err(invalid("place goes with to")),
            (None, x, y) => engine::DragTo::Delta(x.unwrap_or(0.0), y.unwrap_or(0.0)),
        };
        job(|run| async move { run.session.drag(&element, &to, &run.call).await })
    }
}
