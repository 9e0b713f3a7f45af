//! Whether the words that should single out a record or a list do name one, and are not merely found in it.

use super::{
    case::Case,
    counting::Position,
    description::{Part, Term},
    matcher::ONWARDS,
    position::Rank,
    rivals::Rivals,
};
use crate::{
    target::scene::{Drawn, List, PlaceKind, Tie},
    words::{is_in, tokens},
};

/// How many texts of a record are searched for its name.
const MAX_TEXTS: usize = 120;
/// How many texts before a record may be its title.
const MAX_LEADING: usize = 6;
/// From this cosine on, a text says what the counted things are.
const KNOWN: f32 = 0.45;
/// A list that is less prominent than this is not one that an unknown noun could mean.
const RIVAL_LIST: f32 = 0.5;

impl Case<'_> {
    /// Whether "Source for assign" finds a look-alike only because its record's prose has the word, or its title a
    /// relative of it, such as "Assigned".
    pub(super) fn is_only_mentioned(&self, index: usize) -> bool {
        let (facts, scene) = (&self.candidates[index].facts, &self.candidates[index].scene);
        let evidence = &self.survey.candidates[index];
        let is_name = |(at, term): &(usize, &Term)| {
            term.part == Part::Content && !term.in_head && matches!(self.target.preposition(*at), "for" | "of")
        };
        let names: Vec<_> = self.terms().filter(is_name).collect();
        // A row that was counted or compared needs no name.
        let is_settled = |at: usize| evidence.fits[at] == 1.0 || evidence.said[at] > 0.8;
        if facts.twins.size < 2
            || names.is_empty()
            || self.candidates[index].role.is_checkable()
            || !evidence.caption.is_quoted_whole
            || self.target.position().is_some()
            || self
                .terms()
                .any(|(at, it)| !it.in_head && (it.part == Part::Content || it.is_direction) && is_settled(at))
        {
            return false;
        }
        let before = scene.passages_in(0..facts.twins.scope.start).iter().rev().take(MAX_LEADING);
        let before = before.take_while(|it| facts.twins.tie(it.at) == Tie::Leading);
        let passages: Vec<_> = scene
            .passages_in(facts.twins.scope.clone())
            .iter()
            .chain(scene.entries_in(facts.twins.scope.clone()))
            .take(MAX_TEXTS)
            .chain(before)
            .collect();
        let mut twins = self.candidates.iter().filter(|it| it.facts.twins.group == facts.twins.group);
        let ends = [twins.next(), twins.next_back()];
        let places = scene.places_around(facts.at).filter(|it| match it.kind {
            // A title over all of them names none.
            PlaceKind::Titled | PlaceKind::Caption => {
                !ends.iter().flatten().all(|twin| it.range.contains(&twin.facts.at))
            }
            kind => kind == PlaceKind::Column,
        });
        let titles = passages.iter().filter(|it| !it.is_prose).map(|it| &it.text).chain(places.map(|it| &it.text));
        let tail: Vec<_> = self.terms().filter(|(_, it)| !it.in_head && it.part == Part::Content).collect();
        let spelt = |text: &str| {
            let words = tokens(text, false);
            tail.iter().filter(|(_, term)| words.iter().any(|word| is_same_word(&word.text, &term.text))).count()
        };
        let is_numbered = names.iter().any(|(_, term)| term.text.starts_with(char::is_numeric));
        let is_quoted = passages.iter().any(|it| it.is_prose && spelt(&it.text) > 1);
        // A record without prose has only names and values, so a word that is close to one of them may mean it.
        let has_prose = passages.iter().any(|it| it.is_prose);
        has_prose && !is_numbered && !is_quoted && !titles.into_iter().any(|it| spelt(it) > 0)
    }

    /// Whether the description says what kind of control it means, as "the last button" does.
    fn names_a_kind(&self) -> bool {
        self.terms().any(|(_, it)| matches!(it.part, Part::Kind(_)))
    }

    /// Whether a candidate is "the fifth" only among a mixture of controls, while there are fewer than five like it.
    pub(super) fn counts_past_the_end(&self, index: usize, rank: &Rank) -> bool {
        let Some((_, Position::FromStart(asked))) = self.target.position() else { return false };
        let peers = &self.candidates[index].facts.peers;
        let size = rank.in_place.map_or(peers.size, |it| it.size);
        !self.names_a_kind() && !rank.holds_among_its_like() && size <= asked && asked > 1
    }

    /// Whether the description counts or compares in a list that does not draw all the rows that this takes.
    pub(super) fn overlooks_rows(&self, index: usize) -> bool {
        let (candidate, evidence) = (&self.candidates[index], &self.survey.candidates[index]);
        let is_compared = self.target.extreme().is_some_and(|(words, _)| evidence.fits[words.start] == 1.0);
        let position = self.target.position().filter(|(at, _)| evidence.said[*at] < 0.5).map(|(_, it)| it);
        let overlooks = |list: &List| match list.drawn {
            Drawn::All => false,
            Drawn::Start => is_compared || matches!(position, Some(Position::FromEnd(_) | Position::Middle)),
            Drawn::Middle => is_compared || position.is_some(),
            // "The last result" is where a person sees it, but a better value may be on any page.
            Drawn::Page => is_compared && !evidence.heads_its_order,
        };
        !self.target.says("visible shown displayed listed screen page here")
            && candidate.scene.lists.around(candidate.facts.at).any(|(_, list)| overlooks(list))
    }

    /// Whether a candidate is a "Next" or a "More stories", which ends a list without being one of its members.
    pub(super) fn only_leads_on(&self, index: usize) -> bool {
        let (facts, evidence) = (&self.candidates[index].facts, &self.survey.candidates[index]);
        let is_asked = self.target.senses.iter().any(|it| is_in(ONWARDS, it.meaning));
        self.target.position().is_some()
            && evidence.caption.leads_on
            && facts.twins.size == 1
            && !is_asked
            && !self.names_a_kind()
    }

    /// Whether "the second to last page" counts a pager's controls, which leave pages out and end with "Next".
    pub(super) fn counts_pages_back(&self, index: usize) -> bool {
        matches!(self.target.position(), Some((_, Position::FromEnd(1..))))
            && self.target.says("page")
            && self.candidates[index].facts.shown.parse::<u32>().is_ok()
    }

    /// Whether "the first result" finds a bare command, while the markup calls other controls results.
    pub(super) fn is_no_record(&self, index: usize, rivals: &Rivals<'_>) -> bool {
        let (facts, evidence) = (&self.candidates[index].facts, &self.survey.candidates[index]);
        let Some(at) = self.target.record_noun() else { return false };
        let is_bare = match facts.in_frame_of_page {
            true => evidence.caption.words <= 3,
            false => evidence.caption.words <= 2 && !facts.is_in_item && facts.twins.size == 1,
        };
        // The markup around a list's toolbar may have the noun too, but that makes no series of its one-off commands.
        let is_marked = evidence.hinted[at] > 0.5 || evidence.marked[at] > 0.5 && facts.peers.size > 1;
        is_bare
            && evidence.caption.covered < 0.9
            && rivals.marked[at] > 0.5
            && !is_marked
            && (0..=at).all(|at| evidence.said[at] < 0.5)
    }

    /// Whether nothing says that a candidate's list holds what "the first drink" counts, and another list may.
    pub(super) fn counts_unknown_list(&self, index: usize, rank: &Rank) -> bool {
        let (facts, scene) = (&self.candidates[index].facts, &self.candidates[index].scene);
        let evidence = &self.survey.candidates[index];
        let after = self.target.position().map_or(usize::MAX, |(at, _)| at + 1);
        let nouns = self.terms().skip(after).skip_while(|(_, it)| it.part == Part::Function);
        let nouns = nouns.take_while(|(_, it)| it.part != Part::Function);
        let nouns: Vec<usize> = nouns.filter(|(_, it)| it.part == Part::Content).map(|(at, _)| at).collect();
        let is_known = |at: &usize| {
            let own =
                [evidence.own(*at), evidence.said_akin[*at], evidence.hinted_akin[*at], self.siblings_akin(index, *at)];
            let around =
                [evidence.around(*at), evidence.around_akin[*at], evidence.markup_akin[*at], evidence.led[*at]];
            own.into_iter().chain(around).any(|it| it >= KNOWN)
        };
        if nouns.is_empty() || nouns.iter().any(is_known) || rank.in_place.is_some_and(|it| it.naming > 0.5) {
            return false;
        }
        let Some((own, list)) = facts.record.and_then(|row| Some((row.list, scene.lists.all.get(row.list)?))) else {
            return false;
        };
        let is_apart = |other: &List| other.range.end <= list.range.start || list.range.end <= other.range.start;
        if facts.twins.size > 1 && self.terms().any(|(at, it)| it.part == Part::Content && evidence.said[at] > 0.5) {
            let twins = self.candidates.iter().filter(|it| it.facts.twins.group == facts.twins.group);
            return twins.filter_map(|it| it.facts.record).any(|row| row.list != own);
        }
        let bar = RIVAL_LIST * list.prominence;
        scene.lists.all.iter().any(|other| other.rows > 1 && other.prominence > bar && is_apart(other))
    }
}

/// Whether two words differ by a plural at most.
fn is_same_word(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    matches!(long.strip_prefix(short), Some("" | "s" | "es"))
}
