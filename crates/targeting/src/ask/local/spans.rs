//! The looser ways to cut a text value out of a line: by its grammar, where no markup or punctuation sets it off.

use std::ops::Range;

use super::{
    features::Feature,
    lines::Line,
    question::Question,
    words::{Word, slice},
};

/// The cuts that this file makes.
pub(super) const CUTS: [Feature; 5] =
    [Feature::Quoted, Feature::Phrase, Feature::Tail, Feature::Measure, Feature::LongName];
/// Only the start of a longer line is cut.
const MAX_LINE_WORDS: usize = 120;
const MAX_WORDS: usize = 8;
/// A phrase is tried if a word of the question is within so many words.
const NEAR: usize = 4;
/// From this cosine on, a word counts as one of the question.
const RELATED: f32 = 0.52;

pub(super) fn loose(line: &Line, question: &Question) -> Vec<(Range<usize>, Feature)> {
    let words = &line.words[..line.words.len().min(MAX_LINE_WORDS)];
    let is_asked = |word: &Word| !word.stop && question.terms.iter().any(|term| term.affinity(word.stem) >= RELATED);
    let gap = |a: &Word, b: &Word| slice(&line.text, &(a.span.end..b.span.start));
    let is_joined = |a: &Word, b: &Word| matches!(gap(a, b), " " | "-" | "/" | "." | "'s " | "’s " | " & ");
    let mut found: Vec<_> = quotations(&line.text).map(|span| (span, Feature::Quoted)).collect();
    let mut add = |part: &[Word], cut: Feature| {
        let ends = part
            .first()
            .zip(part.last())
            .filter(|_| part.len() <= MAX_WORDS && (part.len() < words.len() || cut == Feature::Quoted));
        found.extend(ends.map(|(first, last)| (first.span.start..last.span.end, cut)));
    };
    // Code sets a value off with other marks, as in `'id'` and `{String}`.
    for word in words.chunks(1) {
        let mark = |at: Range<usize>| slice(&line.text, &at);
        let marks = [
            mark(word[0].span.start.saturating_sub(1)..word[0].span.start),
            mark(word[0].span.end..word[0].span.end + 1),
        ];
        if matches!(marks, ["'", "'"] | ["{", "}"] | ["`", "`"] | ["(" | "=", "," | ")" | "]"]) {
            add(word, Feature::Quoted);
        }
    }
    if !words.iter().any(is_asked) {
        return found;
    }
    for clause in words.chunk_by(is_joined) {
        // What follows the question's last word in a clause completes it, as in "is written in plain C".
        if let Some(at) = clause.iter().rposition(is_asked) {
            let stops = clause[at + 1..].iter().take_while(|word| word.stop).count();
            add(&clause[at + 1 + stops..], Feature::Tail);
        }
        // A name can have small words and numbers in it, as "Friends of the Earth" has.
        for run in clause.split(|word| !word.capital && !word.stop && !word.numeric) {
            let is_edge = |word: &Word| !word.stop;
            if let Some((first, last)) = run.iter().position(is_edge).zip(run.iter().rposition(is_edge))
                && first < last
                && run[first].capital
            {
                add(&run[first..=last], Feature::LongName);
            }
        }
        for pair in clause.windows(2).filter(|pair| pair[0].numeric && !pair[1].stop && !pair[1].numeric) {
            add(pair, Feature::Measure);
        }
    }
    let is_plain = |word: &Word| !word.stop && !question.has(word.stem);
    let mut start = 0;
    for phrase in words.chunk_by(|a, b| is_plain(a) && is_plain(b) && is_joined(a, b)) {
        let around = &words[usize::saturating_sub(start, NEAR)..words.len().min(start + phrase.len() + NEAR)];
        if phrase.iter().all(is_plain) && around.iter().any(is_asked) {
            add(phrase, Feature::Phrase);
            // A phrase often opens with a verb, as "bringing heavy rain" does.
            let is_verb = |word: &Word| ["ed", "ing"].iter().any(|it| slice(&line.text, &word.span).ends_with(it));
            add(phrase.split(is_verb).next_back().unwrap_or_default(), Feature::Phrase);
        }
        start += phrase.len();
    }
    found
}

/// What stands between quotation marks, less the punctuation that American usage puts inside them.
fn quotations(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut marks = text.match_indices(['"', '“', '”', '«', '»']);
    std::iter::from_fn(move || {
        let ((open, mark), (close, _)) = (marks.next()?, marks.next()?);
        let start = open + mark.len();
        Some(start..start + slice(text, &(start..close)).trim_end_matches([',', '.']).len())
    })
}
