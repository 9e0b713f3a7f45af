//! How each candidate accounts for each word of a description: by itself, or by what is around it.

use super::{
    description::{Part, Target},
    looks::{kind_fit, order_twins, region_fit},
    matcher::{Match, Matcher, NOTHING, PerTerm, merge},
    neighbours::add_passages,
    records::RowMatches,
};
use crate::target::{
    candidate::Candidate,
    classifier::Query,
    scene::{PlaceKind, Scene},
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
    /// How well each term matches the small rows around the candidate.
    pub in_row: PerTerm,
    /// How well each term matches another row of the candidate's list.
    pub in_other_row: PerTerm,
    /// How well each term matches the header of the candidate's column.
    pub in_column: PerTerm,
    /// How well each term matches the titles over the candidate. The nearest title counts most.
    pub titled: PerTerm,
    /// Each term's highest cosine with a word of the candidate's caption, aliases and icon.
    pub said_akin: PerTerm,
    /// The same with its markup.
    pub hinted_akin: PerTerm,
    /// The same with its row, neighbours, titles and column.
    pub around_akin: PerTerm,
    /// The same with the ids and classes of the elements around it.
    pub markup_akin: PerTerm,
    /// `within`, scaled down for a place that has many candidates.
    pub tightly: PerTerm,
    /// How well the places around the candidate have each term by spelling alone.
    pub spelt_around: PerTerm,
    /// The place around it that the description names best, and how well.
    pub named_place: (std::ops::Range<usize>, f32),
    /// The description compares or counts rows, and the candidate is in another than the one that results.
    pub is_in_wrong_row: bool,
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
        self.near[term].max(self.within[term]).max(0.8 * self.in_row[term])
    }

    /// Takes back all that speaks for a term.
    pub(super) fn forget(&mut self, term: usize) {
        let Self { caption, said, hinted, within, titled, in_other_row, said_akin, hinted_akin, around_akin, .. } =
            self;
        let own = [&mut caption.literal, &mut caption.meant, &mut caption.akin, said, hinted, said_akin, hinted_akin];
        own.into_iter().chain([within, titled, in_other_row, around_akin]).for_each(|strengths| strengths[term] = 0.0);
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
    /// How well each term matches each row that has any.
    pub rows: RowMatches,
    /// How many texts of the page have each term.
    pub mentions: PerTerm,
}

pub(super) fn survey(query: &Query, scene: &Scene, target: &Target, matcher: &mut Matcher<'_>) -> Survey {
    let mut all: Vec<_> = query.candidates.iter().map(|it| own_evidence(it, scene, target, matcher)).collect();
    add_places(&mut all, &query.candidates, scene, target, matcher);
    order_twins(&mut all, &query.candidates, target);
    let found: Vec<Match> =
        scene.passages.iter().map(|passage| matcher.read_dated(&passage.text, scene.locale)).collect();
    add_passages(&mut all, &query.candidates, scene, target, &found);
    let rows = RowMatches::new(scene, &found);
    all.iter_mut().zip(query.candidates.iter()).for_each(|(evidence, it)| rows.add_to(evidence, &it.facts));
    let mut mentions = NOTHING;
    for (count, at) in mentions.iter_mut().zip(0..target.terms.len()) {
        *count = found.iter().filter(|it| it.literal[at] > 0.9).count() as f32;
    }
    let host = query.url.split('/').nth(2).unwrap_or_default();
    let title: String = query.title.chars().take(200).chain([' ']).chain(host.chars().take(100)).collect();
    Survey { candidates: all, page: matcher.read(&title, false).literal, rows, mentions }
}

fn own_evidence(candidate: &Candidate, scene: &Scene, target: &Target, matcher: &mut Matcher<'_>) -> Evidence {
    let facts = &candidate.facts;
    let caption = matcher.read(&facts.caption, false);
    let is_wordless = facts.caption.chars().filter(|it| it.is_alphabetic()).count() < 2;
    let (mut said, mut covered, mut hinted) = (caption.best(), caption.covered, NOTHING);
    let (mut said_akin, mut hinted_akin) = (caption.akin, NOTHING);
    for alias in &facts.aliases {
        let found = matcher.read(alias, false);
        merge(&mut said_akin, &found.akin, 0.9);
        merge(&mut said, &found.best(), 0.9);
        covered = covered.max(0.8 * found.covered);
    }
    if !facts.icon.is_empty() {
        let found = matcher.read(&facts.icon, true);
        merge(&mut said_akin, &found.akin, if is_wordless { 1.0 } else { 0.7 });
        merge(&mut said, &found.best(), if facts.shows_words && !is_wordless { 0.7 } else { 1.0 });
        covered = covered.max(found.covered.sqrt() * if facts.shows_words && !is_wordless { 0.3 } else { 0.9 });
    }
    for piece in facts.markup.split(" | ") {
        let found = matcher.read(piece, true);
        merge(&mut hinted_akin, &found.akin, 1.0);
        merge(&mut hinted, &found.best(), 1.0);
        covered = covered.max(if is_wordless { 0.5 * found.covered } else { 0.0 });
    }
    let options = matcher.read(&facts.options, false);
    merge(&mut hinted, &options.literal, 0.9);
    merge(&mut hinted_akin, &options.akin, 1.0);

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
        in_row: NOTHING,
        in_other_row: NOTHING,
        in_column: NOTHING,
        titled: NOTHING,
        said_akin,
        hinted_akin,
        around_akin: NOTHING,
        markup_akin: NOTHING,
        tightly: NOTHING,
        spelt_around: NOTHING,
        named_place: (0..0, 0.0),
        is_in_wrong_row: false,
        fits,
        covered,
        is_wordless,
        is_blank,
    }
}

fn add_places(
    all: &mut [Evidence],
    candidates: &[Candidate],
    scene: &Scene,
    target: &Target,
    matcher: &mut Matcher<'_>,
) {
    for place in &scene.places {
        let index = |at: usize| candidates.partition_point(|it| it.facts.at < at);
        let Some(inside) = all.get_mut(index(place.range.start)..index(place.range.end)).filter(|it| !it.is_empty())
        else {
            continue;
        };
        let found = matcher.read(&place.text, place.kind == PlaceKind::Markup);
        if found.nearly_covered == 0.0 && place.kind != PlaceKind::Titled {
            continue;
        }
        // A place that contains most of the page's candidates does little to tell them apart.
        let share = inside.len() as f32 / candidates.len() as f32;
        let breadth = if inside.len() > 12 && share > 0.6 { 0.55 } else { 1.0 };
        let strength = match place.kind {
            PlaceKind::Titled => 0.8 + 0.2 * found.covered,
            PlaceKind::Caption => 0.65 + 0.25 * found.covered,
            PlaceKind::Column | PlaceKind::Landmark => 1.0,
            PlaceKind::Table => 0.85,
            PlaceKind::Markup => 0.65 + 0.25 * found.covered,
        };
        let (best, tightness) = (found.best(), strength * (2.0 / (1.0 + inside.len() as f32).ln()).min(1.0));
        let named =
            target.terms.iter().enumerate().map(|(at, it)| best[at].max(0.7 * found.akin[at]) * it.weight().sqrt());
        let (naming, count) = (named.sum::<f32>() * tightness.sqrt() * found.nearly_covered.sqrt(), inside.len());
        for evidence in inside {
            match place.kind {
                PlaceKind::Column => merge(&mut evidence.in_column, &best, 1.0),
                PlaceKind::Caption => merge(&mut evidence.titled, &best, 0.55 + 0.35 * found.covered),
                PlaceKind::Titled => {
                    // Places come from the outside in.
                    evidence.titled = evidence.titled.map(|outer| 0.75 * outer);
                    merge(&mut evidence.titled, &best, 0.7 + 0.3 * found.covered);
                }
                _ => {}
            }
            let akin =
                if place.kind == PlaceKind::Markup { &mut evidence.markup_akin } else { &mut evidence.around_akin };
            merge(akin, &found.akin, breadth);
            // The fewer candidates a place has, the more it says about each.
            merge(&mut evidence.tightly, &best, tightness);
            merge(&mut evidence.spelt_around, &found.literal, strength * found.covered.sqrt());
            if naming > evidence.named_place.1 && count > 1 {
                evidence.named_place = (place.range.clone(), naming);
            }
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
