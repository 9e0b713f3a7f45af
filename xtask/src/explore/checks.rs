//! Compares what tabwire said with what the witness saw. Each check gives its evidence.

use std::collections::HashSet;

use anyhow::Result;

use super::{
    lines::{self, Area, Control, letters},
    witness::{Exposed, Look, decode},
};

const CONTROL_ROLES: &str = "button link checkbox radio switch textbox searchbox combobox slider spinbutton tab \
    menuitem menuitemcheckbox menuitemradio treeitem option DisclosureTriangle";
/// A caret, or the rounding of an edge, changes fewer pixels than this.
const MIN_CHANGED_PIXELS: usize = 150;
/// How far a focus ring or a shadow reaches beyond its element.
const RING: f64 = 8.0;

/// Whether a text has words, and more than a ticking age or clock.
fn is_telling(text: &str) -> bool {
    letters(text).chars().count() >= 3 && !text.ends_with(" ago") && text != "now"
}

pub(super) fn missing_texts<'a>(look: &'a Look, snapshot: &str) -> impl Iterator<Item = &'a String> {
    let shown = letters(snapshot);
    // A long text may be spread over several lines, with refs between them, so its words are looked for one by one.
    let is_shown = move |text: &str| text.split_whitespace().all(|word| shown.contains(&letters(word)));
    look.texts.iter().filter(move |text| is_telling(text) && !is_shown(text))
}

/// The controls of the accessibility tree that no line with a ref is named like.
pub(super) fn unnamed_in<'a>(exposed: &'a [Exposed], controls: &[Control]) -> Vec<&'a Exposed> {
    let mut names: Vec<_> = controls.iter().map(|control| letters(&control.name)).collect();
    let is_unlisted = |node: &&Exposed| {
        let own = letters(&node.name);
        own.is_empty() || names.iter().position(|name| *name == own).map(|at| names.swap_remove(at)).is_none()
    };
    exposed.iter().filter(|node| CONTROL_ROLES.split(' ').any(|role| role == node.role)).filter(is_unlisted).collect()
}

/// Whether a control's ref stands for the element at `area`. A library may draw one control from several elements.
pub(super) fn stands_for(control: &Control, area: Area) -> bool {
    lines::area(&control.line).is_some_and(|own| {
        let is_alike = own[3] <= area[3] * 2.0 + 24.0;
        lines::holds(area, lines::middle(own)) || is_alike && lines::holds(own, lines::middle(area))
    })
}

/// A node that only one of the trees has.
pub(super) fn exposed_difference(before: &[Exposed], after: &[Exposed]) -> Option<String> {
    let describe = |nodes: &[Exposed]| -> HashSet<String> {
        // A generic node is exposed, with its text as its name, only while it has the focus.
        let told = nodes.iter().filter(|node| !matches!(&*node.role, "InlineTextBox" | "tooltip" | "generic"));
        let told = told.filter(|node| is_telling(&node.name) || !node.details.is_empty());
        told.map(|node| format!("{} {:?}{}", node.role, letters(&node.name), node.details)).collect()
    };
    describe(before).symmetric_difference(&describe(after)).min().cloned()
}

/// Where two screenshots differ outside the `ignored` areas, if they do.
pub(super) fn pixel_difference(before: &[u8], after: &[u8], ignored: &[Area]) -> Result<Option<String>> {
    if before == after {
        return Ok(None);
    }
    let (before, after) = (decode(before)?, decode(after)?);
    let pairs = before.pixels.chunks(before.samples).zip(after.pixels.chunks(after.samples)).enumerate();
    let changed =
        pairs.filter(|(_, (old, new))| old != new && old.iter().zip(*new).any(|(old, new)| old.abs_diff(*new) > 24));
    let is_ignored = |point| {
        let grown = |[x, y, width, height]: Area| [x - RING, y - RING, width + 2.0 * RING, height + 2.0 * RING];
        ignored.iter().any(|area| lines::holds(grown(*area), point))
    };
    let points = changed.map(|(at, _)| ((at % before.width) as f64, (at / before.width) as f64));
    let points: Vec<_> = points.filter(|point| !is_ignored(*point)).collect();
    Ok(points.get(MIN_CHANGED_PIXELS).map(|(x, y)| format!("{} pixels changed, near {x},{y}", points.len())))
}

/// A text that came after the result, and was not there before the action either.
pub(super) fn late_text<'a>(earlier: [&Look; 2], later: &'a Look) -> Option<&'a String> {
    let known: HashSet<_> = earlier.iter().flat_map(|look| &look.texts).map(|text| letters(text)).collect();
    // Only the viewport is looked at, so a scroll brings texts that were there all along.
    let mut texts = later.texts.iter().filter(|_| later.scrolls == earlier[1].scrolls);
    texts.find(|text| is_telling(text) && !known.contains(&letters(text)))
}

/// A line by which two snapshots differ, and which `changes` neither has nor says that it left out.
pub(super) fn unreported(before: &str, after: &str, changes: &str) -> Option<String> {
    // Neither the focus nor a guess at a nameless control's label counts as a change.
    let plain = |line: &str| match line.split_once(" near=\"") {
        Some((start, _)) => start.trim().to_owned(),
        None => line.trim().replace(" focused", ""),
    };
    let [old, new] = [before, after].map(|text| text.lines().map(plain).collect::<HashSet<_>>());
    if changes.is_empty() {
        return old.symmetric_difference(&new).min().cloned();
    }
    let reported = changes.replace(" focused", "");
    let is_abridged = ["left out; use", "(as before)", "long lines cut"].iter().any(|mark| changes.contains(mark));
    new.difference(&old).filter(|line| !is_abridged && !reported.contains(*line)).min().cloned()
}
