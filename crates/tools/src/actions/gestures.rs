//! Scrolling and dragging.

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::{self as engine, Result};
use tabwire_policy::Tier;

use super::{ElementOrPoint, choices, chosen};
use crate::{
    arguments::invalid,
    spec::{Action, Entry, Group, Job, Needs, OwnTool, Replay, Spec, entry, job},
};

pub(super) const ACTIONS: &[Entry] = &[entry::<Scroll>(), entry::<Drag>()];

choices!(Place { On "on", Before "before", After "after" });

/// Scroll the main pane, or the pane of an element or point. An element alone is scrolled into view; with no arguments
/// the main pane moves down by most of a screen.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Scroll {
    #[serde(flatten)]
    spot: ElementOrPoint,
    /// Pixels to the right; negative for left.
    delta_x: Option<f64>,
    /// Pixels down; negative for up.
    delta_y: Option<f64>,
}

impl Action for Scroll {
    const SPEC: Spec = Spec::new("scroll", Group::Input, Tier::Read, Needs::OpenPage, Replay::Recorded)
        .positionals(&["selector"])
        .own_tool(OwnTool::new("browse_scroll", &[], &["deltaY"]));

    fn prepare(self) -> Result<Job> {
        let mut scroll = engine::Scroll::default();
        scroll.at = self.spot.optional()?;
        scroll.delta_x = self.delta_x;
        scroll.delta_y = self.delta_y;
        job(|run| async move { run.session.scroll(&scroll, &run.call).await })
    }
}

/// Drag an element or a point to another, or by a distance.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Drag {
    #[serde(flatten)]
    from: ElementOrPoint,
    /// The selector of the element to drop on.
    #[schemars(length(min = 1))]
    to: Option<String>,
    /// With to: where to drop, on it by default.
    place: Option<Place>,
    /// In place of to: CSS pixels from the viewport's left edge.
    to_x: Option<f64>,
    /// With toX: CSS pixels from the viewport's top edge.
    to_y: Option<f64>,
    /// In place of to: pixels to the right.
    delta_x: Option<f64>,
    /// In place of to: pixels down.
    delta_y: Option<f64>,
}

impl Action for Drag {
    const SPEC: Spec = Spec::new("drag", Group::Input, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .positionals(&["selector", "to"]);

    fn prepare(self) -> Result<Job> {
        let from = self.from.required()?;
        let (point, delta) = ((self.to_x, self.to_y), (self.delta_x, self.delta_y));
        let to = match (self.to, point, delta) {
            (Some(to), (None, None), (None, None)) => engine::DragTo::Element(to.into(), chosen(self.place)),
            (None, ..) if self.place.is_some() => return Err(invalid("place goes with to")),
            (None, (Some(x), Some(y)), (None, None)) => engine::DragTo::Point(x, y),
            (None, (None, None), (x, y)) if x.or(y).is_some() => {
                engine::DragTo::Delta(x.unwrap_or(0.0), y.unwrap_or(0.0))
            }
            _ => return Err(invalid("give either to, or toX and toY, or deltaX and deltaY")),
        };
        job(|run| async move { run.session.drag_from(from, &to, &run.call).await })
    }
}
