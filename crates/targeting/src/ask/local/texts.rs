//! The stretches of a page that could answer a text question.

use std::ops::Range;

use tabwire_snapshot::Role;

use super::{
    labels::{Joint, covered, joint},
    lexicon::{self, Class},
    lines::{Line, Source},
    reading::Reading,
    scoring::{Candidate, Scorer},
    states::is_on,
    words::{Word, slice},
};
use crate::{ask::answer::Value, notation::times_of_day};

pub(super) fn texts(scorer: &Scorer<'_>) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (at, line) in scorer.reading.lines.iter().enumerate().filter(|(at, _)| scorer.considers(*at)) {
        if line.source == Source::Field {
            let value = field_value(scorer.reading, line).map(|value| Value::Text(value.to_owned()));
            let prior = if value.is_some() { 0.03 } else { -0.03 };
            let is_name = line.words.iter().all(|word| word.capital);
            let implied = Vec::from_iter((is_name && value.is_some()).then_some(&lexicon::NAME));
            candidates.push(Candidate { prior, implied, ..Candidate::new(at, 0..line.text.len(), value) });
        } else if !scorer.reading.places[at].is_header {
            let stretches = stretches(scorer.reading, line).into_iter();
            candidates.extend(stretches.filter_map(|(span, prior)| candidate(scorer, at, trimmed(line, span), prior)));
        }
    }
    candidates
}

/// A field's value, unless it is empty or a list that still shows its prompt.
pub(super) fn field_value<'a>(reading: &Reading<'_>, line: &'a Line) -> Option<&'a str> {
    let (tree, node) = (reading.tree, reading.tree.node(line.node));
    let chosen = tree.descendants(line.node).map(|id| tree.node(id)).find(|option| option.states().selected);
    let has_no_value = chosen.is_some_and(|option| option.attribute("value") == Some("") || option.states().disabled);
    let prompts = line.words.first().is_none_or(|word| lexicon::PROMPT.has(word.stem));
    let is_prompt = node.role() == Role::Combobox
        && (prompts
            || (has_no_value && line.words.iter().all(|word| line.name_words.iter().any(|it| it.stem == word.stem))));
    Some(line.text.as_str()).filter(|text| !text.is_empty() && !is_prompt)
}

/// Each way to cut a value out of the line, with how likely that cut is.
fn stretches(reading: &Reading<'_>, line: &Line) -> Vec<(Range<usize>, f32)> {
    let whole = 0..line.text.len();
    match line.source {
        Source::Toggle if is_on(reading.tree.node(line.node)) == Some(true) => return vec![(whole, 0.0)],
        Source::Toggle | Source::Unwritten | Source::Field => return Vec::new(),
        Source::Text | Source::Prose => {}
    }
    let is_prose = line.source == Source::Prose;
    let mut found = Vec::new();
    if !line.ends_in_colon() {
        let links = line.runs.chunk_by(|a, b| a.control == b.control).filter(|runs| runs[0].control.is_some()).count();
        let is_several = line.text.contains(['|', '•', '·']) || links > 1;
        found.push((
            whole,
            if is_prose {
                -0.1
            } else if is_several {
                -0.06
            } else {
                0.0
            },
        ));
    }
    for (colon, _) in line.text.match_indices(':').take(8) {
        let rest = slice(&line.text, &(colon + 1..line.text.len()));
        let is_inside = rest.starts_with('/') || line.text[..colon].ends_with(|it: char| it.is_ascii_digit());
        let length = rest.find(['|', '•', '·']).unwrap_or(rest.len());
        if !is_inside && !rest[..length].contains(": ") {
            found.push((colon + 1..colon + 1 + length, if is_prose { -0.08 } else { -0.005 }));
        }
    }
    for run in line.runs.iter().filter(|run| line.runs.len() > 1 && (!is_prose || run.control.is_some())) {
        if !slice(&line.text, &run.span).ends_with(':') {
            found.push((run.span.clone(), if is_prose { -0.1 } else { -0.02 }));
        }
    }
    // A word of a link's title is no value of its own.
    let splits_link = |span: &Range<usize>| line.run_at(span.start).is_some_and(|run| run.control.is_some());
    let names = proper_names(line).into_iter().filter(|span| !splits_link(span));
    found.extend(names.map(|span| (span, if is_prose { -0.1 } else { -0.06 })));
    let mut start = 0;
    for token in line.text.split(' ') {
        let span = trimmed(line, start..start + token.trim_end_matches(['.', ')', ':']).len());
        found.extend(form(slice(&line.text, &span)).map(|_| (span, -0.03)));
        start += token.len() + 1;
    }
    found.extend(phone_number(&line.text).into_iter().chain(times_of_day(&line.text)).map(|span| (span, -0.01)));
    found
}

fn candidate(scorer: &Scorer<'_>, at: usize, span: Range<usize>, prior: f32) -> Option<Candidate> {
    let (reading, question, line) = (scorer.reading, scorer.question, &scorer.reading.lines[at]);
    let (text, own) = (slice(&line.text, &span), covered(line, &span));
    let content: Vec<&Word> = line.words[own.clone()].iter().filter(|word| !word.stop).collect();
    let repeated =
        content.iter().filter(|word| question.essential().any(|term| term.strength(word.stem) > 0.0)).count();
    let is_link = line.run_at(span.start).is_some_and(|run| run.control.is_some() && run.span == span);
    let is_title = question.asks_for(&lexicon::TITLE)
        && ((reading.levels[at] > 0 && own.len() == line.words.len()) || (is_link && own.len() > 2));
    let says_none = own.len() <= 4 && content.first().is_some_and(|word| lexicon::NONE.has(word.stem));
    let is_dash = matches!(text, "-" | "--" | "–" | "—" | "N/A" | "n/a");
    if (says_none && own.len() > 1) || is_dash {
        return Some(Candidate { prior, ..Candidate::new(at, span, None) });
    }
    // What repeats the question is its label or its subject, not its answer.
    if own.is_empty()
        || (content.is_empty() && own.len() > 1)
        || (repeated > 0 && repeated * 2 >= content.len() && (!is_title || repeated == content.len()))
    {
        return None;
    }
    let mut candidate = Candidate::new(at, span.clone(), Some(Value::Text(text.to_owned())));
    candidate.prior = prior - 0.04 * reading.places[at].rank.unwrap_or(0).min(2) as f32;
    if repeated > 0 && !is_title {
        candidate.prior -= 0.08;
    }
    let control = line.run_at(span.start).and_then(|run| run.control).map(|id| reading.tree.node(id));
    if control.is_some_and(|control| control.role() != Role::Link) {
        candidate.prior -= 0.1;
    }
    let is_name = own.len() <= 5 && !content.iter().any(|word| word.numeric);
    let is_capitalised = is_name && content.iter().all(|word| word.capital);
    let follows_by = own.start.checked_sub(1).is_some_and(|before| lexicon::BY.has(line.words[before].stem));
    let shape = form(text).or_else(|| phone_number(text).filter(|it| it.len() == text.len()).map(|_| &lexicon::PHONE));
    candidate.implied.extend(shape);
    candidate.implied.extend(times_of_day(text).contains(&(0..text.len())).then_some(&lexicon::TIME));
    if text.ends_with(['?', '!']) && !is_title {
        candidate.prior -= 0.15;
    }
    candidate.implied.extend((is_capitalised && own.len() > 1).then_some(&lexicon::NAME));
    candidate.implied.extend((follows_by && is_name).then_some(&lexicon::AUTHOR));
    candidate.implied.extend(is_title.then_some(&lexicon::TITLE));
    candidate.describes_itself = is_title;
    if question.says("who|whom") || question.asks_for(&lexicon::AUTHOR) {
        candidate.reads_on = true;
        let before = own.start.checked_sub(1).map(|before| slice(&line.text, &line.words[before].span));
        let is_handle = control.is_some() && (line.source == Source::Text || own.len() == 1);
        let is_place = matches!(before, Some("from" | "of" | "at" | "in"));
        let is_person = is_name && content.len() == own.len() && (is_capitalised || is_handle) && !is_place;
        candidate.prior += if is_person { 0.02 } else { -0.2 };
    }
    // Email addresses and phone numbers have distinctive forms, so penalise a candidate that lacks the form asked for.
    for (asked, wanted) in [(question.says("email|e mail|e-mail"), &lexicon::EMAIL), (true, &lexicon::PHONE)] {
        if asked && question.asks_for(wanted) && !shape.is_some_and(|shape| std::ptr::eq(shape, wanted)) {
            candidate.prior -= 0.3;
        }
    }
    Some(candidate)
}

fn trimmed(line: &Line, span: Range<usize>) -> Range<usize> {
    let is_edge = |it: char| it.is_whitespace() || ",;|•·:".contains(it);
    let text = slice(&line.text, &span);
    let mut inner = text.trim_matches(is_edge);
    if inner.starts_with('(') && !inner.trim_end_matches(')').contains(')') {
        inner = inner.trim_matches(['(', ')']);
    }
    let start = span.start + text.find(inner).unwrap_or(0);
    start..start + inner.len()
}

/// Runs of capitalised words that are part of a longer line.
fn proper_names(line: &Line) -> Vec<Range<usize>> {
    let is_part = |word: &Word| word.capital && !word.stop;
    let joins = |a: &Word, b: &Word| is_part(a) && is_part(b) && joint(line, a.span.end..b.span.start) == Joint::Open;
    let names = line.words.chunk_by(joins).filter(|name| is_part(&name[0]) && name.len() < line.words.len());
    // A sentence's first word has a capital whatever it is.
    let spans = names.filter(|name| name.len() > 1 || name[0].span.start > 1);
    spans.map(|name| name[0].span.start..name[name.len() - 1].span.end).collect()
}

/// What a single token is, where its form tells.
fn form(token: &str) -> Option<&'static Class> {
    let is_host = |host: &str| {
        host.rsplit_once('.').is_some_and(|(name, ending)| {
            name.len() > 1 && (2..=6).contains(&ending.len()) && ending.chars().all(|it| it.is_ascii_lowercase())
        })
    };
    let numbers = token.trim_start_matches('v');
    match token.split_once('@') {
        _ if token.contains(' ') => None,
        Some((user, host)) if !user.is_empty() && is_host(host) => Some(&lexicon::EMAIL),
        _ if token.contains("://") || token.split('/').next().is_some_and(is_host) => Some(&lexicon::WEB_ADDRESS),
        _ if numbers.contains('.') && numbers.split('.').all(|part| part.parse::<u16>().is_ok()) => {
            Some(&lexicon::VERSION).filter(|_| numbers.len() < token.len() || numbers.matches('.').count() == 2)
        }
        _ if token.len() > 2 && token.contains(|it: char| it.is_ascii_digit()) => {
            let is_code = token.starts_with('#')
                || (token.len() > 4 && token.chars().all(|it| it.is_ascii_digit() || it.is_uppercase() || it == '-'));
            is_code.then_some(&lexicon::CODE)
        }
        _ => None,
    }
}

fn phone_number(text: &str) -> Option<Range<usize>> {
    let mut start = 0;
    for part in text.split_inclusive(|it: char| !it.is_ascii_digit() && !"+-(). \u{a0}".contains(it)) {
        let number = part.trim_start_matches(|it: char| !it.is_ascii_digit() && !"+(".contains(it));
        let (offset, number) = (part.len() - number.len(), number.trim_end_matches(|it: char| !it.is_ascii_digit()));
        let digits = number.chars().filter(char::is_ascii_digit).count();
        if (9..=15).contains(&digits)
            && digits < number.len()
            && !number.get(4..5).is_some_and(|it| it == "-" && !number.starts_with(['0', '+', '(']))
        {
            return Some(start + offset..start + offset + number.len());
        }
        start += part.len();
    }
    None
}
