//! The computed styles that are requested from the browser. Each costs time on every box, so the list is kept short.

use crate::style::{Color, Display, Overflow, Position, Style};

pub(super) const NAMES: [&str; 26] = [
    "display",
    "position",
    "visibility",
    "opacity",
    "overflow",
    "clip",
    "clip-path",
    // It follows `color` unless set, so it covers both ways of making text transparent.
    "-webkit-text-fill-color",
    "background-clip",
    "cursor",
    "pointer-events",
    "white-space-collapse",
    "content-visibility",
    // The capture's paint order puts a layer before its negative layers, though its content is painted over them.
    "z-index",
    "filter",
    "background-color",
    "mask-image",
    "contain",
    "backface-visibility",
    "transform",
    // With any of these, text can be read although its fill is that of its background.
    "background-image",
    "text-shadow",
    "-webkit-text-stroke-width",
    "mix-blend-mode",
    // Only for the alternative text of a pseudo-element.
    "content",
    // Only for an update, which has to know what lines wrap around.
    "float",
];
pub(super) const CONTENT_VISIBILITY: usize = 12;
pub(super) const CONTENT: usize = 24;

/// Opacity up to this cannot be read.
const FAINTEST: f64 = 0.02;

/// Reads one box's styles after another's. Neighbours differ in little, so only the differences are parsed.
pub(super) struct StyleReader {
    last: [i32; NAMES.len()],
    style: Style,
}

impl StyleReader {
    pub(super) fn new() -> Self {
        Self { last: [-1; NAMES.len()], style: Style::default() }
    }

    pub(super) fn read<'a>(&mut self, values: &[i32], text: impl Fn(i32) -> &'a str) -> Style {
        if values == self.last {
            return self.style;
        }
        let padded = values.iter().copied().chain(std::iter::repeat(-1));
        for ((last, value), name) in self.last.iter_mut().zip(padded).zip(NAMES) {
            if std::mem::replace(last, value) != value {
                apply(&mut self.style, name, text(value));
            }
        }
        self.style
    }
}

/// The style with these values, which are in the order of [`NAMES`].
pub(super) fn read(values: &[String]) -> Style {
    let mut style = Style::default();
    NAMES.iter().zip(values).for_each(|(name, value)| apply(&mut style, name, value));
    style
}

fn apply(style: &mut Style, name: &str, value: &str) {
    match name {
        "display" => style.display = display(value),
        "position" => (style.position, style.sticky) = (position(value), value == "sticky"),
        "visibility" => style.hidden = matches!(value, "hidden" | "collapse"),
        "opacity" => {
            style.transparent = is_faint(value);
            style.fade = value.parse().map_or(0, |opacity: f32| ((1.0 - opacity) * f32::from(u16::MAX)).round() as u16);
        }
        "filter" => {
            style.filtered = is_set(value);
            let opacity = value.split_once("opacity(").and_then(|(_, rest)| rest.split_once(')'));
            style.filtered_out = opacity.is_some_and(|(opacity, _)| is_faint(opacity));
        }
        "overflow" => {
            let (x, y) = value.split_once(' ').unwrap_or((value, value));
            (style.overflow_x, style.overflow_y) = (overflow(x), overflow(y));
        }
        "clip" => style.empty_clip = is_empty_clip(value),
        "clip-path" => (style.shaped, style.empty_clip_path) = (is_set(value), is_empty_clip_path(value)),
        "-webkit-text-fill-color" => {
            style.fill = color(value);
            style.inkless = style.fill.is_some_and(is_clear);
        }
        "background-color" => style.background = color(value),
        "background-image" => style.has_picture = is_set(value),
        "text-shadow" => style.shadowed = is_set(value) && !has_only_clear_colors(value),
        "-webkit-text-stroke-width" => style.stroked = number(value, "px").is_some_and(|width| width > 0.0),
        "mix-blend-mode" => style.blends = !matches!(value, "" | "normal"),
        "mask-image" => {
            style.masked = is_set(value);
            style.masked_out = style.masked && !value.contains("url(") && has_only_clear_colors(value);
        }
        "contain" => style.contains_paint = value.split(' ').any(|kind| matches!(kind, "paint" | "content" | "strict")),
        "backface-visibility" => style.hides_back = value == "hidden",
        "transform" => (style.transformed, style.turned) = (is_set(value), is_turned(value)),
        "background-clip" => style.paints_text = value.contains("text"),
        "z-index" => (style.sunk, style.height) = (value.starts_with('-'), value.parse().unwrap_or(0)),
        "float" => style.floats = is_set(value),
        "cursor" => style.pointer_cursor = value.ends_with("pointer") || value == "grab",
        "pointer-events" => style.ignores_pointer = value == "none",
        "white-space-collapse" => style.keeps_white_space = value.starts_with("preserve") || value == "break-spaces",
        "content-visibility" => (style.lazy, style.hides_content) = (value == "auto", value == "hidden"),
        _ => {}
    }
}

/// The quoted text after the slash in a computed `content`, such as `Save` in `"\f0c7" / "Save"`.
pub(super) fn alternative_text(content: &str) -> Option<String> {
    let (drawn, alternative) = content.strip_suffix('"')?.rsplit_once(" / \"")?;
    drawn.ends_with(['"', ')']).then(|| alternative.replace("\\\"", "\""))
}

fn display(value: &str) -> Display {
    match value {
        "" | "inline" | "contents" | "ruby" | "ruby-text" => Display::Inline,
        "none" => Display::None,
        "table-row" => Display::Row,
        "table-cell" => Display::Cell,
        _ if value.contains("inline") || value == "math" => Display::InlineBox,
        _ => Display::Block,
    }
}

fn position(value: &str) -> Position {
    match value {
        "relative" | "sticky" => Position::Relative,
        "absolute" => Position::Absolute,
        "fixed" => Position::Fixed,
        _ => Position::Static,
    }
}

fn overflow(value: &str) -> Overflow {
    match value {
        "hidden" | "clip" => Overflow::Hidden,
        "auto" | "scroll" | "overlay" => Overflow::Scroll,
        _ => Overflow::Visible,
    }
}

fn is_faint(opacity: &str) -> bool {
    opacity != "1" && opacity.trim().parse::<f64>().is_ok_and(|opacity| opacity <= FAINTEST)
}

fn is_set(value: &str) -> bool {
    !matches!(value, "" | "none")
}

fn color(value: &str) -> Option<Color> {
    let color = color::parse_color(value).ok()?.to_alpha_color::<color::Srgb>().to_rgba8();
    Some(Color { rgb: [color.r, color.g, color.b], alpha: color.a })
}

fn is_clear(color: Color) -> bool {
    f64::from(color.alpha) <= FAINTEST * 255.0
}

/// Whether a gradient or shadow has colours, and all are transparent. A computed colour is always a function.
fn has_only_clear_colors(value: &str) -> bool {
    let calls = value.split_inclusive(')').filter_map(|part| {
        let before_name = part[..part.rfind('(')?].trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
        color(&part[before_name.len()..])
    });
    calls.map(is_clear).reduce(|all, this| all && this) == Some(true)
}

/// Whether a 3D transform turns the box's back to the viewer, which shows as a negative entry for the z axis.
fn is_turned(transform: &str) -> bool {
    let depth = arguments(transform, "matrix3d").and_then(|matrix| number(matrix.split(',').nth(10)?, ""));
    depth.is_some_and(|depth| depth < 0.0)
}

fn arguments<'a>(value: &'a str, function: &str) -> Option<&'a str> {
    Some(value.strip_prefix(function)?.strip_prefix('(')?.rsplit_once(')')?.0)
}

fn number(value: &str, unit: &str) -> Option<f64> {
    value.trim().strip_suffix(unit)?.parse().ok()
}

fn is_empty_clip(value: &str) -> bool {
    let Some(edges) = arguments(value, "rect") else { return false };
    let edges: Vec<_> = edges.split(',').map(|edge| number(edge, "px")).collect();
    let is_thin = |from: Option<f64>, to: Option<f64>| to.is_some_and(|to| to - from.unwrap_or(0.0) <= 1.0);
    matches!(edges[..], [top, right, bottom, left] if is_thin(top, bottom) || is_thin(left, right))
}

fn is_empty_clip_path(value: &str) -> bool {
    if let Some(insets) = arguments(value, "inset") {
        let given = insets.split(' ').take_while(|inset| *inset != "round");
        let shares: Vec<f64> = given.map(|inset| number(inset, "%").unwrap_or(0.0)).collect();
        let (vertical, horizontal) = match shares[..] {
            [all] => (all * 2.0, all * 2.0),
            [vertical, horizontal] => (vertical * 2.0, horizontal * 2.0),
            [top, horizontal, bottom] => (top + bottom, horizontal * 2.0),
            [top, right, bottom, left] => (top + bottom, left + right),
            _ => return false,
        };
        return vertical.max(horizontal) >= 99.0;
    }
    if let Some(points) = arguments(value, "polygon") {
        let axis = |axis: usize| {
            let mut values = points.split(',').filter_map(|point| point.split_whitespace().nth(axis));
            let unitless = |value: &str| number(value, "px").or_else(|| number(value, "%")) == Some(0.0);
            values.next().is_some_and(|first| values.all(|other| other == first || unitless(other) && unitless(first)))
        };
        return axis(0) || axis(1);
    }
    let radius =
        arguments(value, "circle").or_else(|| arguments(value, "ellipse")).and_then(|shape| shape.split(' ').next());
    matches!(radius, Some("0px" | "0%"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_of_content_visibility_is_right() {
        assert_eq!(NAMES[CONTENT_VISIBILITY], "content-visibility");
    }

    #[test]
    fn only_clips_that_leave_nothing_hide() {
        assert!(is_empty_clip("rect(0px, 0px, 0px, 0px)") && is_empty_clip("rect(1px, 1px, 1px, 1px)"));
        assert!(!is_empty_clip("auto") && !is_empty_clip("rect(0px, auto, 40px, 0px)"));
        for empty in
            ["inset(50%)", "inset(0px 100% 0px 0px)", "circle(0px at 50% 50%)", "polygon(0px 0px, 0% 100%, 0px 5px)"]
        {
            assert!(is_empty_clip_path(empty), "{empty}");
        }
        for partial in ["none", "inset(10% round 50%)", "circle(50%)", "polygon(0px 0px, 100% 0px, 50% 100%)"] {
            assert!(!is_empty_clip_path(partial), "{partial}");
        }
    }

    #[test]
    fn a_black_colour_is_not_a_transparent_one() {
        let inkless = |value| color(value).is_some_and(is_clear);
        assert!(inkless("rgba(9, 9, 9, 0)") && inkless("oklch(0.5 0.1 20 / 0)"));
        assert!(!inkless("rgb(0, 0, 0)") && !inkless("rgba(0, 0, 0, 0.4)") && !inkless("oklch(0 0 0)"));
    }
}
