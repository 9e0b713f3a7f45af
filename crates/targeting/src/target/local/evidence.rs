//! How each candidate accounts for each word of a description: by itself, or by what is around it.

use super::{
    description::{MAX_TERMS, Part, Target},
    looks::{kind_fit, order_twins, region_fit},
    matcher::{Match, Matcher, NOTHING, PerTerm, merge},
    neighbours::{Mention, add_adjacent, add_passages, mentions},
    places::{NamedPlace, add_places},
    records::RowMatches,
    steps::Reach,
};
use crate::target::{candidate::Candidate, classifier::Query, scene::Scene};

/// A few examples of each class of words, from which the vectors tell the others.
const WORD_CLASSES: [&str; 3] =
    ["item entry story message product ticket video result", "open view read see visit", "who author person user"];

/// The same for the names of people and towns, and the cosine from which a word is taken for one.
const NAMES: &str = "john maria david sarah peter anna james laura london berlin madrid tokyo";
const LIKE_A_NAME: f32 = 0.55;

pub(super) struct Evidence {
    pub caption: Match,
    /// How well each term matches the candidate's caption, aliases and icon.
    pub said: PerTerm,
    /// How well each term matches the candidate's markup and options.
    pub hinted: PerTerm,
    /// How well each term matches what has been entered in the candidate.
    pub entered: PerTerm,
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
    /// How well the ids and classes of the candidate and of the elements around it spell each term.
    pub marked: PerTerm,
    /// `within`, scaled down for a place that has many candidates.
    pub tightly: PerTerm,
    /// How well the places around the candidate have each term by spelling alone.
    pub spelt_around: PerTerm,
    /// How well each term matches a text that heads the candidate.
    pub led: PerTerm,
    /// `near`, for a term that stands there beside its neighbour in the description, or under it in a column.
    pub paired: PerTerm,
    /// Each term's highest cosine with a word of the candidate's record.
    pub row_akin: PerTerm,
    /// How well each term matches the control just before or just after it.
    pub adjacent: PerTerm,
    /// How well the description names any place around it.
    pub named_place: f32,
    /// How well the description names a place of which the candidate is the title.
    pub titles_place: f32,
    /// How counting from another row or control leads to it.
    pub reach: Reach,
    /// Its row wins a comparison in its own list, and a row of a list like it does better.
    pub is_beaten: bool,
    /// Its row wins a comparison as the first of a list that is sorted that way.
    pub heads_its_order: bool,
    /// The description compares or counts rows, and the candidate is in another than the one that results.
    pub is_in_wrong_row: bool,
    /// How well each term matches the candidate's kind and its position on the page.
    pub fits: PerTerm,
    /// The largest share of any of the candidate's wordings that the description contains.
    pub covered: f32,
    /// Whether the candidate shows no words, so that only its icon and markup describe it.
    pub is_wordless: bool,
    /// Whether the candidate has neither words nor an icon.
    pub is_blank: bool,
}

impl Evidence {
    pub(super) fn own(&self, term: usize) -> f32 {
        self.said[term].max(self.hinted[term] * if self.is_wordless { 0.85 } else { 0.65 })
    }

    pub(super) fn around(&self, term: usize) -> f32 {
        self.near[term].max(self.within[term]).max(0.8 * self.in_row[term]).max(self.entered[term])
    }

    /// Takes back all that speaks for a term.
    pub(super) fn forget(&mut self, term: usize) {
        let Self { caption, said, hinted, within, titled, in_other_row, said_akin, hinted_akin, around_akin, .. } =
            self;
        let own = [&mut caption.literal, &mut caption.meant, &mut caption.akin, said, hinted, said_akin, hinted_akin];
        own.into_iter().chain([within, titled, in_other_row, around_akin]).for_each(|strengths| strengths[term] = 0.0);
        [&mut self.led, &mut self.paired, &mut self.row_akin].into_iter().for_each(|strengths| strengths[term] = 0.0);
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
    /// The match of each of the scene's texts.
    pub found: Vec<Match>,
    /// For each term, the passages that have it.
    pub mentions: Vec<Vec<Mention>>,
    /// The places that the description names best, best first.
    pub places: Vec<NamedPlace>,
    /// How many texts of the page spell each term.
    pub spellings: PerTerm,
    /// Each term's highest cosine with a word of the page's title, and with any word of the page.
    pub title_akin: PerTerm,
    pub page_akin: PerTerm,
    /// Each term's highest cosine with a noun for a record, with a verb that opens one, and with a word for a person.
    pub classes: [PerTerm; 3],
    /// Whether each term is a name, with or without a capital.
    pub is_name: [bool; MAX_TERMS],
}

pub(super) fn survey(query: &Query, scene: &Scene, target: &Target, matcher: &mut Matcher<'_>) -> Survey {
    let mut all: Vec<_> = query.candidates.iter().map(|it| own_evidence(it, scene, target, matcher)).collect();
    order_twins(&mut all, &query.candidates, target);
    let mut found: Vec<Match> = scene.texts().map(|passage| matcher.read_dated(&passage.text, scene.locale)).collect();
    keep_numbers_with_their_nouns(&mut found, target);
    let places = add_places(&mut all, &query.candidates, scene, target, &found, matcher);
    let mentions = mentions(scene, target, &found, matcher);
    add_passages(&mut all, &query.candidates, scene, target, &found, &mentions);
    add_adjacent(&mut all, &query.candidates, scene, target);
    let rows = RowMatches::new(scene, &found);
    all.iter_mut().zip(query.candidates.iter()).for_each(|(evidence, it)| rows.add_to(evidence, &it.facts));
    let mut spellings = NOTHING;
    for (count, at) in spellings.iter_mut().zip(0..target.terms.len()) {
        *count = found.iter().filter(|it| it.literal[at] > 0.9).count() as f32;
    }
    let host = query.url.split('/').nth(2).unwrap_or_default();
    let title: String = query.title.chars().take(200).chain([' ']).chain(host.chars().take(100)).collect();
    let Match { literal: page, akin: title_akin, .. } = matcher.read(&title, false);
    let mut page_akin = NOTHING;
    found.iter().filter(|it| it.nearly_covered > 0.0).for_each(|it| merge(&mut page_akin, &it.akin, 1.0));
    let classes = WORD_CLASSES.map(|words| matcher.read(words, false).akin);
    let is_name = matcher.read(NAMES, false).akin.map(|cosine| cosine > LIKE_A_NAME);
    Survey { candidates: all, is_name, page, rows, found, mentions, places, spellings, title_akin, page_akin, classes }
}

/// Where the page numbers its passengers, the 4 of a date or a price is not that of "passenger 4".
fn keep_numbers_with_their_nouns(found: &mut [Match], target: &Target) {
    for at in (1..target.terms.len()).filter(|at| target.terms[*at].text.len() < 3) {
        if found.iter().filter(|it| it.renumbered >> at & 1 == 1).count() > 1 {
            found.iter_mut().filter(|it| it.literal[at - 1] == 0.0).for_each(|it| it.literal[at] = 0.0);
        }
    }
}

fn own_evidence(candidate: &Candidate, scene: &Scene, target: &Target, matcher: &mut Matcher<'_>) -> Evidence {
    let facts = &candidate.facts;
    let mut caption = matcher.read(&facts.caption, false);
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
        // One star both stars and unstars.
        let undoes = target.terms.iter().any(|it| it.text.starts_with("un"));
        caption.is_opposed |= is_wordless && found.is_opposed && found.covered == 0.0 && !undoes;
        merge(&mut said_akin, &found.akin, if is_wordless { 1.0 } else { 0.7 });
        merge(&mut said, &found.best(), if facts.shows_words && !is_wordless { 0.7 } else { 1.0 });
        covered = covered.max(found.covered.sqrt() * if facts.shows_words && !is_wordless { 0.3 } else { 0.9 });
    }
    let mut marked = NOTHING;
    for piece in facts.markup.split(" | ") {
        let found = matcher.read(piece, true);
        merge(&mut marked, &found.literal, 1.0);
        merge(&mut hinted_akin, &found.akin, 1.0);
        merge(&mut hinted, &found.best(), 1.0);
        covered = covered.max(if is_wordless { 0.5 * found.covered } else { 0.0 });
    }
    if is_wordless || candidate.role.is_field() {
        let found = matcher.read(&facts.companion, false);
        merge(&mut hinted, &found.best(), 0.9);
        merge(&mut hinted_akin, &found.akin, 0.9);
    }
    let options = matcher.read(&facts.options, false);
    merge(&mut hinted, &options.literal, 0.9);
    merge(&mut hinted_akin, &options.akin, 1.0);

    let entry = scene.entries_in(facts.at..facts.at + 1).first();
    let entered = entry.map_or(NOTHING, |it| {
        let found = matcher.read(&it.text, false);
        found.literal.map(|strength| strength * found.covered)
    });

    let mut fits = NOTHING;
    for (fit, term) in fits.iter_mut().zip(&target.terms) {
        *fit = match term.part {
            Part::Kind(kind) => kind_fit(kind, candidate),
            Part::Region(region) => region_fit(region, facts, scene),
            _ if facts.heads_column && term.text == "sort" => 0.9,
            _ if facts.submits && matches!(term.text.as_str(), "submit" | "run") => 0.9,
            _ => 0.0,
        };
    }
    let is_blank = facts.caption.is_empty() && facts.icon.is_empty();
    Evidence {
        caption,
        said,
        hinted,
        entered,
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
        marked,
        tightly: NOTHING,
        spelt_around: NOTHING,
        led: NOTHING,
        paired: NOTHING,
        row_akin: NOTHING,
        adjacent: NOTHING,
        named_place: 0.0,
        titles_place: 0.0,
        reach: Reach::default(),
        is_beaten: false,
        heads_its_order: false,
        is_in_wrong_row: false,
        fits,
        covered,
        is_wordless,
        is_blank,
    }
}
