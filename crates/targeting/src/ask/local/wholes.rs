//! The words of a question that count only together: a code such as `pool-a-1`, an identifier, or a date.

use std::ops::Range;

use super::{
    lines::Line,
    question::Question,
    reading::Reading,
    term::Term,
    words::{Word, slice},
};
use crate::{notation::moments, text::is_identifier};

/// What a word counts for in a line that lacks the rest of its whole.
const APART: f32 = 0.15;
/// What it counts for as a part of a longer name.
const IN_LONGER_NAME: f32 = 0.5;

/// The words that stand between two spaces, if they are a code. "A 3-day pass" has none.
pub(super) fn is_code(token: &str) -> bool {
    token.starts_with(char::is_alphabetic) && token.contains(char::is_numeric) && token.contains('-')
        || token.starts_with(char::is_numeric) && token.trim_end_matches(['?', ',']).ends_with(".x")
        || token.contains(['_', '@'])
        || is_identifier(token)
}

/// Corrects each term's hits.
pub(super) fn keep_together(reading: &Reading<'_>, question: &Question, hits: &mut [Vec<(usize, f32)>]) {
    let words_in = |span: &Range<usize>| {
        let start = question.words.partition_point(|word| word.span.start < span.start);
        &question.words[start..question.words.partition_point(|word| word.span.start < span.end).max(start)]
    };
    let mut confine = |span: &Range<usize>, has_it: &dyn Fn(&Line) -> bool| {
        let whole: Vec<usize> = (0..reading.lines.len()).filter(|at| has_it(&reading.lines[*at])).collect();
        let is_only_inside =
            |stem| question.words.iter().filter(|it| it.stem == stem).all(|it| span.contains(&it.span.start));
        for (_, hits) in question.terms.iter().zip(&mut *hits).filter(|(term, _)| is_only_inside(term.stem)) {
            hits.retain(|(at, _)| whole.binary_search(at).is_err());
            hits.iter_mut().for_each(|(_, strength)| *strength *= APART);
            hits.extend(whole.iter().map(|at| (*at, 1.0)));
            hits.sort_by_key(|(at, _)| *at);
        }
    };
    let mut start = 0;
    for token in question.text.split(' ') {
        let span = start..start + token.len();
        start = span.end + 1;
        if let [word] = words_in(&span)
            && is_identifier(token)
        {
            // `getPage` and `getPages` have one stem.
            let written = slice(&question.text, &word.span);
            confine(&span, &|line| {
                line.words.iter().any(|it| slice(&line.text, &it.span).eq_ignore_ascii_case(written))
            });
        } else if let code @ [_, _, ..] = words_in(&span)
            && is_code(slice(&question.text, &span))
        {
            confine(&span, &|line| {
                let mut runs = line.words.windows(code.len()).chain(line.name_words.windows(code.len()));
                runs.any(|run| run.iter().zip(code).all(|(a, b)| a.stem == b.stem))
            });
        }
    }
    for date in moments(&question.text, reading.locale).into_iter().filter(|it| it.day.is_some()) {
        confine(&date.span, &|line| moments(&line.text, reading.locale).iter().any(|it| it.day == date.day));
    }
}

/// Where the page has `enqueue` by itself, the one in `enqueue_many` counts less, as does the version in `3.8.1-alpine`.
pub(super) fn discount_longer_names(
    reading: &Reading<'_>,
    question: &Question,
    term: &Term,
    hits: &mut [(usize, f32)],
) {
    let joints: &[char] = if term.written.starts_with(char::is_numeric) { &['_', '-'] } else { &['_'] };
    let is_only_a_part = |at: usize| {
        let line = &reading.lines[at];
        let is_joined = |a: &Word, b: &Word| {
            slice(&line.text, &(a.span.end..b.span.start)).starts_with(joints) && b.span.start == a.span.end + 1
        };
        let mut names =
            line.words.chunk_by(is_joined).filter(|it| it.iter().any(|word| word.stem == term.stem)).peekable();
        names.peek().is_some() && names.all(|it| it.iter().any(|word| !word.stop && !question.has(word.stem)))
    };
    if hits.iter().any(|(at, strength)| *strength == 1.0 && !is_only_a_part(*at)) {
        hits.iter_mut().filter(|(at, _)| is_only_a_part(*at)).for_each(|(_, strength)| *strength *= IN_LONGER_NAME);
    }
}
