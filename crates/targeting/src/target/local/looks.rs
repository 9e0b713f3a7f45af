//! How well a control's kind and its place on the screen agree with words such as "button" and "top".

use tabwire_snapshot::Role;

use super::{
    description::{Kind, Part, Target},
    evidence::Evidence,
};
use crate::target::{
    candidate::Candidate,
    scene::{Facts, Scene},
};

/// How well a person could call the control by that word.
pub(super) fn kind_fit(kind: Kind, candidate: &Candidate) -> f32 {
    use Role::*;
    let (role, facts) = (candidate.role, &candidate.facts);
    let is_pressed = !role.is_field() && !role.is_checkable();
    match (kind, role) {
        (Kind::Link, Link) | (Kind::Checkbox, Checkbox | MenuItemCheckbox) | (Kind::Radio, Radio | MenuItemRadio) => {
            1.0
        }
        (Kind::Tab, Tab) | (Kind::Toggle, Switch | Checkbox) | (Kind::Dropdown, Combobox | Listbox) => 1.0,
        (Kind::Slider, Slider) => 1.0,
        (Kind::Column, _) if facts.heads_column => 1.0,
        (Kind::Button, _) if facts.looks_like_button => 1.0,
        (Kind::Field, _) if role.is_field() => 1.0,
        (Kind::Menu | Kind::Dropdown, _) if facts.opens_menu => 0.9,
        (Kind::Icon, _) if !facts.shows_words && is_pressed => 1.0,
        (Kind::Picture, _) if facts.has_picture || role == Img => 1.0,
        (Kind::Heading, _) if facts.in_heading || role == Heading => 1.0,
        (Kind::Heading, Link) if facts.caption.len() > 20 => 0.7,
        (Kind::Button, _) if is_pressed && !facts.shows_words => 0.9,
        (Kind::Checkbox, Switch) | (Kind::Field, Checkbox) | (Kind::Tab, Link | Radio) | (Kind::Button, Radio) => 0.7,
        (Kind::Icon, _) if !facts.icon.is_empty() || facts.has_picture || role == Checkbox && !facts.shows_words => 0.7,
        (Kind::Link | Kind::Button | Kind::Tab | Kind::Toggle, _) if is_pressed => 0.6,
        (Kind::Menu | Kind::Dropdown | Kind::Icon | Kind::Heading, _) if is_pressed => 0.3,
        _ => 0.0,
    }
}

/// How well the control's box alone agrees with a region.
pub(super) fn region_fit(region: &str, facts: &Facts, scene: &Scene) -> f32 {
    let Some(bounds) = facts.bounds else { return 0.0 };
    let (width, height) = (scene.extent.0.max(1.0), scene.extent.1.max(1.0));
    let (across, down) = ((bounds.x + bounds.width / 2.0) / width, bounds.y / height);
    let ramp = |value: f64, none: f64, full: f64| ((value - none) / (full - none)).clamp(0.0, 1.0) as f32;
    match region {
        "@top" => ramp(bounds.y, 400.0, 50.0).max(0.8 * ramp(down, 0.5, 0.0)),
        "@header" => 0.8 * ramp(bounds.y, 250.0, 50.0),
        "@bottom" => ramp(down, 0.4, 0.97),
        "@footer" => 0.7 * ramp(down, 0.7, 0.97),
        "@left" => ramp(across, 0.55, 0.15),
        "@right" => ramp(across, 0.45, 0.9),
        "@sidebar" => 0.5 * ramp((across - 0.5).abs(), 0.25, 0.35),
        _ => 0.0,
    }
}

/// Of look-alikes, "the top one" is the first and "the bottom one" the last, wherever on the page they are.
pub(super) fn order_twins(all: &mut [Evidence], candidates: &[Candidate], target: &Target) {
    for (at, term) in target.terms.iter().enumerate() {
        let Part::Region(region @ ("@top" | "@bottom")) = term.part else { continue };
        for (evidence, Facts { twins, .. }) in all.iter_mut().zip(candidates.iter().map(|it| &it.facts)) {
            let is_outermost = twins.rank == if region == "@top" { 0 } else { twins.size - 1 };
            if twins.size > 1 {
                evidence.fits[at] = if is_outermost { 0.6 + 0.4 * evidence.fits[at] } else { 0.5 * evidence.fits[at] };
            }
        }
    }
}
