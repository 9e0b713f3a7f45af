//! Reads snapshot text as any client would.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

static CONTROL: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"^\s*([a-z]+)(?: "((?:[^"\\]|\\.)*)")? (@e\d+)"#).ok());

/// A line that has a ref.
#[derive(Clone)]
pub(super) struct Control {
    pub line: String,
    pub role: String,
    pub name: String,
    pub reference: String,
}

pub(super) fn controls(snapshot: &str) -> Vec<Control> {
    let parse = |line: &str| {
        let parts = CONTROL.as_ref()?.captures(line)?;
        let [role, name, reference] = [1, 2, 3].map(|at| parts.get(at).map_or("", |part| part.as_str()).to_owned());
        Some(Control { line: line.trim().to_owned(), role, name, reference })
    };
    snapshot.lines().filter_map(parse).collect()
}

/// `x`, `y`, width and height in the viewport.
pub(super) type Area = [f64; 4];

pub(super) fn area(line: &str) -> Option<Area> {
    let numbers = line.rsplit_once(" box=")?.1.split([' ', ':']).next()?.split(',');
    numbers.map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub(super) fn holds([x, y, width, height]: Area, (across, down): (f64, f64)) -> bool {
    (x..=x + width).contains(&across) && (y..=y + height).contains(&down)
}

pub(super) fn middle([x, y, width, height]: Area) -> (f64, f64) {
    (x + width / 2.0, y + height / 2.0)
}

/// Only the letters, in lower case. Spacing, escapes and a clock's digits then make no difference.
pub(super) fn letters(text: &str) -> String {
    let text = text.replace("\\n", "").replace("\\t", "").replace("\\u0040", "");
    text.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

/// The lines that only the first snapshot has, after `-`, and those that only the second has, after `+`.
pub(super) fn difference([before, after]: &[String; 2]) -> String {
    let only = |mark: char, one: &str, other: &str| {
        let other: HashSet<_> = other.lines().collect();
        one.lines().filter(|line| !other.contains(line)).map(|line| format!("{mark} {line}\n")).collect::<String>()
    };
    only('-', before, after) + &only('+', after, before)
}
