//! How each candidate accounts for each word of a description: by itself, or by what is around it.

use tabwire_snapshot::Role;

use super::{
    description::{Kind, Part, Target},
    matcher::{Match, Matcher, NOTHING, PerTerm, merge},
};
use crate::target::{
    candidate::Candidate,
    classifier::Query,
    scene::{Facts, PlaceKind, Scene, Tie},
};

pub(super) struct Evidence {
    pub caption: Match,
    /// How well each term matches the candidate's caption, aliases and icon.
    pub said: PerTerm,
    /// How well each term matches the candidate's markup and options.
    pub hinted: PerTerm,
    /// How well each term matches the text of the candidate's row, card or neighbours.
    pub near: PerTerm,
    /// How well each term matches the sections, columns and landmarks that contain the candidate.
    pub within: PerTerm,
    /// `near` and `within`, scaled down when the matching text says much else, so that a name outweighs a passing
    /// mention.
    pub anchored: PerTerm,
    /// How well each term matches the candidate's kind and its position on the page.
    pub fits: PerTerm,
    /// The largest share of any of the candidate's wordings that the description contains.
    pub covered: f32,
    /// Whether the candidate shows no words, so that only its icon and markup describe it.
    pub is_wordless: bool,
    /// Whether the candidate has neither words nor an icon.
    is_blank: bool,
}

impl Evidence {
    pub(super) fn own(&self, term: usize) -> f32 {
        self.said[term].max(self.hinted[term] * if self.is_wordless { 0.85 } else { 0.65 })
    }

    pub(super) fn around(&self, term: usize) -> f32 {
        self.near[term].max(self.within[term])
    }

    /// How well the candidate lies in the region that a term names, judged by its ancestors or its box.
    pub(super) fn placed(&self, term: usize) -> f32 {
        self.within[term].max(self.fits[term])
    }
}

/// The evidence for each candidate, and what the page says as a whole.
pub(super) struct Survey {
    pub candidates: Vec<Evidence>,
    /// The page's title and address, which are true of every candidate.
    pub page: PerTerm,
}

pub(super) fn survey(query: &Query, scene: &Scene, target: &Target, matcher: &mut Matcher<'_>) -> Survey {
    let mut all: Vec<_> = query.candidates.iter().map(|it| own_evidence(it, scene, target, matcher)).collect();
    add_places(&mut all, &query.candidates, scene, matcher);
    add_passages(&mut all, &query.candidates, scene, target, matcher);
    let host = query.url.split('/').nth(2).unwrap_or_default();
    let title: String = query.title.chars().take(200).chain([' ']).chain(host.chars().take(100)).collect();
    Survey { candidates: all, page: matcher.read(&title, false).literal }
}

fn own_evidence(candidate: &Candidate, scene: &Scene, target: &Target, matcher: &mut Matcher<'_>) -> Evidence {
    let facts = &candidate.facts;
    let caption = matcher.read(&facts.caption, false);
    let is_wordless = facts.caption.chars().filter(|it| it.is_alphabetic()).count() < 2;
    let (mut said, mut covered, mut hinted) = (caption.best(), caption.covered, NOTHING);
    for alias in &facts.aliases {
        let found = matcher.read(alias, false);
        merge(&mut said, &found.best(), 0.9);
        covered = covered.max(0.8 * found.covered);
    }
    if !facts.icon.is_empty() {
        let found = matcher.read(&facts.icon, true);
        merge(&mut said, &found.best(), if facts.shows_words && !is_wordless { 0.7 } else { 1.0 });
        covered = covered.max(found.covered.sqrt() * if facts.shows_words && !is_wordless { 0.3 } else { 0.9 });
    }
    for piece in facts.markup.split(" | ") {
        let found = matcher.read(piece, true);
        merge(&mut hinted, &found.best(), 1.0);
        covered = covered.max(if is_wordless { 0.5 * found.covered } else { 0.0 });
    }
    merge(&mut hinted, &matcher.read(&facts.options, false).literal, 0.9);

    let mut fits = NOTHING;
    for (fit, term) in fits.iter_mut().zip(&target.terms) {
        *fit = match term.part {
            Part::Kind(kind) => kind_fit(kind, candidate),
            Part::Region(region) => region_fit(region, facts, scene),
            _ if facts.submits && matches!(term.text.as_str(), "submit" | "run") => 0.9,
            _ => 0.0,
        };
    }
    let is_blank = facts.caption.is_empty() && facts.icon.is_empty();
    Evidence {
        caption,
        said,
        hinted,
        near: NOTHING,
        within: NOTHING,
        anchored: NOTHING,
        fits,
        covered,
        is_wordless,
        is_blank,
    }
}

/// How well a person could call the control by that word.
fn kind_fit(kind: Kind, candidate: &Candidate) -> f32 {
    use Role::*;
    let (role, facts) = (candidate.role, &candidate.facts);
    let is_pressed = !role.is_field() && !role.is_checkable();
    match (kind, role) {
        (Kind::Link, Link) | (Kind::Checkbox, Checkbox | MenuItemCheckbox) | (Kind::Radio, Radio | MenuItemRadio) => {
            1.0
        }
        (Kind::Tab, Tab) | (Kind::Toggle, Switch | Checkbox) | (Kind::Dropdown, Combobox | Listbox) => 1.0,
        (Kind::Slider, Slider) => 1.0,
        (Kind::Button, _) if facts.looks_like_button => 1.0,
        (Kind::Field, _) if role.is_field() => 1.0,
        (Kind::Menu | Kind::Dropdown, _) if facts.opens_menu => 0.9,
        (Kind::Icon, _) if !facts.shows_words && is_pressed => 1.0,
        (Kind::Picture, _) if facts.has_picture || role == Img => 1.0,
        (Kind::Heading, _) if facts.in_heading || role == Heading => 1.0,
        (Kind::Heading, Link) if facts.caption.len() > 20 => 0.7,
        (Kind::Button, _) if is_pressed && !facts.shows_words => 0.9,
        (Kind::Checkbox, Switch) | (Kind::Field, Checkbox) | (Kind::Tab, Link | Radio) | (Kind::Button, Radio) => 0.7,
        (Kind::Icon, _) if !facts.icon.is_empty() || facts.has_picture => 0.7,
        (Kind::Link | Kind::Button | Kind::Tab | Kind::Toggle, _) if is_pressed => 0.6,
        (Kind::Menu | Kind::Dropdown | Kind::Icon | Kind::Heading, _) if is_pressed => 0.3,
        _ => 0.0,
    }
}

/// How well the control's box alone agrees with a region.
fn region_fit(region: &str, facts: &Facts, scene: &Scene) -> f32 {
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

fn add_places(all: &mut [Evidence], candidates: &[Candidate], scene: &Scene, matcher: &mut Matcher<'_>) {
    for place in &scene.places {
        let index = |at: usize| candidates.partition_point(|it| it.facts.at < at);
        let Some(inside) = all.get_mut(index(place.range.start)..index(place.range.end)).filter(|it| !it.is_empty())
        else {
            continue;
        };
        let found = matcher.read(&place.text, place.kind == PlaceKind::Markup);
        if found.covered == 0.0 {
            continue;
        }
        // A place that contains most of the page's candidates does little to tell them apart.
        let share = inside.len() as f32 / candidates.len() as f32;
        let breadth = if inside.len() > 12 && share > 0.6 { 0.55 } else { 1.0 };
        let strength = match place.kind {
            PlaceKind::Titled => 0.8 + 0.2 * found.covered,
            PlaceKind::Column | PlaceKind::Landmark => 1.0,
            PlaceKind::Table => 0.85,
            PlaceKind::Markup => 0.65 + 0.25 * found.covered,
        };
        let best = found.best();
        for evidence in inside {
            // A bare checkbox in a grid goes by its column's name.
            if place.kind == PlaceKind::Column && evidence.is_blank {
                merge(&mut evidence.said, &best, 0.9);
                evidence.covered = evidence.covered.max(0.9 * found.covered);
            }
            merge(&mut evidence.within, &best, strength * breadth);
            merge(&mut evidence.anchored, &best, strength * breadth * found.covered.sqrt());
        }
    }
}

fn add_passages(
    all: &mut [Evidence],
    candidates: &[Candidate],
    scene: &Scene,
    target: &Target,
    matcher: &mut Matcher<'_>,
) {
    let mut mentions: Vec<Vec<(usize, f32, f32)>> = vec![Vec::new(); target.terms.len()];
    for passage in &scene.passages {
        let found = matcher.read(&passage.text, false);
        for (term, list) in mentions.iter_mut().enumerate() {
            let strength = found.literal[term].max(0.6 * found.meant[term]) * (0.9 + 0.1 * found.covered);
            if strength >= 0.4 {
                list.push((passage.at, strength, found.covered.sqrt()));
            }
        }
    }
    let is_before = target.terms.iter().any(|it| it.is_direction && matches!(it.text.as_str(), "above" | "before"));
    for (term, list) in mentions.iter().enumerate().filter(|(at, _)| target.terms[*at].part != Part::Function) {
        for (evidence, candidate) in all.iter_mut().zip(candidates) {
            let span = scene.span(candidate.facts.at);
            let before = list.iter().take(list.partition_point(|(at, ..)| *at < span.start)).rev().take(3);
            let after = list.iter().skip(list.partition_point(|(at, ..)| *at < span.end)).take(2);
            for (at, strength, covered) in before.chain(after) {
                let strength = strength * closeness(scene, &candidate.facts, *at, is_before);
                evidence.near[term] = evidence.near[term].max(strength);
                evidence.anchored[term] = evidence.anchored[term].max(strength * covered);
            }
        }
    }
}

/// How surely the text at a node is about this control rather than another.
fn closeness(scene: &Scene, facts: &Facts, at: usize, comes_first: bool) -> f32 {
    let between = scene.controls_in(at.min(facts.at)..at.max(facts.at));
    let has_twins = facts.twins.size > 1;
    if between > if has_twins { 200 } else { 30 } {
        return 0.0;
    }
    let kin = if has_twins { &facts.twins } else { &facts.peers };
    let tie = match kin.tie(at) {
        Tie::Leading if comes_first => Tie::Trailing,
        Tie::Trailing if comes_first => Tie::Leading,
        tie => tie,
    };
    match (tie, has_twins) {
        (Tie::Foreign, _) => 0.0,
        _ if between <= 30 && scene.is_in_parallel_record(facts.at, at) => 0.0,
        (Tie::Own, true) => match scene.controls_around(facts.at, at) {
            ..=12 => 1.0,
            13..=40 => 0.75,
            _ if between <= 6 => 0.6,
            _ => 0.3,
        },
        (Tie::Own, false) => match scene.controls_around(facts.at, at) {
            ..=2 => 1.0,
            3..=6 => 0.85,
            7..=15 => 0.6,
            _ if between <= 3 => 0.4,
            _ => 0.15,
        },
        (Tie::Leading, _) if between <= 6 => {
            if has_twins {
                0.85
            } else {
                0.7
            }
        }
        (Tie::Leading, _) if between <= 20 => 0.35,
        (Tie::Trailing, _) if between <= 6 => 0.35,
        _ => 0.1,
    }
}
