//! The items that one line lists, as in "Tags: rust, web, tools".

use super::{
    candidate::Candidate,
    counting::tally,
    features::Feature,
    lines::{Line, Source},
    scoring::{Fit, Scorer, Signal},
    term::Term,
    words::slice,
};

const MAX_ITEM_WORDS: usize = 5;

/// How many items each line lists whose label has words of the question.
pub(super) fn counts(scorer: &Scorer<'_>) -> Vec<(Candidate, Fit)> {
    let (reading, question) = (scorer.reading, scorer.question);
    let count = |(at, line): (usize, &Line)| {
        let (start, count) = items(line)?;
        let above = reading.neighbour(at, -1).filter(|_| start == 0);
        let label = match above {
            Some(above) => &reading.lines[above].words[..],
            None => &line.words[..line.words.partition_point(|word| word.span.end <= start)],
        };
        let signal = |(index, term): (usize, &Term)| {
            let direct = term.like(label).max(term.like(&line.name_words));
            Signal { direct, nearby: scorer.nearby(at, index).0, line: above.unwrap_or(at), ..Signal::default() }
        };
        let is_named = question.essential().any(|term| term.like(label).max(term.like(&line.name_words)) > 0.0);
        is_named.then(|| {
            tally(scorer, at, count, Feature::CountedItems, question.terms.iter().enumerate().map(signal).collect())
        })
    };
    reading.lines.iter().enumerate().filter_map(count).collect()
}

/// The byte at which the line's items start, and how many there are. They are set apart by commas or by elements.
fn items(line: &Line) -> Option<(usize, usize)> {
    let opening =
        [": ", " include ", " includes ", " including "].iter().find_map(|it| Some(line.text.find(it)? + it.len()));
    let start = opening.or((line.source != Source::Prose).then_some(0))?;
    let listed = slice(&line.text, &(start..line.text.len()));
    let parts = listed.split([',', '|', '·', '•']).flat_map(|part| part.split(" and "));
    let mut parts: Vec<&str> = parts.filter(|part| !part.trim().is_empty()).collect();
    if parts.len() < 2 {
        let runs = line.runs.iter().filter(|run| run.span.start >= start);
        parts = runs.map(|run| slice(&line.text, &run.span)).collect();
    }
    let is_item = |part: &&str| part.split_whitespace().count() <= MAX_ITEM_WORDS && part.contains(char::is_alphabetic);
    (parts.len() > 1 && parts.iter().all(is_item)).then_some((start, parts.len()))
}
