//! The ways to cut a text value out of a line.

use std::ops::Range;

use super::{
    features::Feature,
    forms::{form, phone_number},
    lexicon,
    lines::{Line, Source},
    question::Question,
    shapes, spans,
    words::{Word, slice},
};
use crate::{
    notation::{Locale, times_of_day},
    text::is_identifier,
};

const SEPARATORS: [&str; 13] = ["©", "<", ">", "\"", "|", "•", "·", " - ", " – ", " — ", ";", "(", ")"];
/// Words in lower case that a name can have inside it.
const PARTICLES: [&str; 10] = ["de", "van", "von", "der", "la", "del", "da", "bin", "al", "of"];
const MAX_STRETCHES: usize = 48;

/// A part of a line, with each way of cutting that gives it.
pub(super) struct Stretch {
    pub span: Range<usize>,
    pub cuts: Vec<Feature>,
}

impl Stretch {
    /// Whether neither markup nor punctuation sets it off.
    pub(super) fn is_only_grammar(&self) -> bool {
        self.cuts.iter().all(|cut| {
            matches!(cut, Feature::ProperName | Feature::Unshortened | Feature::CommaPart) || spans::CUTS.contains(cut)
        })
    }
}

pub(super) fn stretches(line: &Line, question: &Question, locale: Locale) -> Vec<Stretch> {
    let mut found: Vec<Stretch> = Vec::new();
    let mut add = |span: Range<usize>, cut: Feature| {
        let (span, has_room) = (trimmed(line, span), found.len() < MAX_STRETCHES);
        match found.iter_mut().find(|other| other.span == span) {
            Some(other) if !other.cuts.contains(&cut) => other.cuts.push(cut),
            None if has_room && slice(&line.text, &span).contains(char::is_alphanumeric) => {
                found.push(Stretch { span, cuts: vec![cut] })
            }
            _ => {}
        }
    };
    let is_prose = line.source == Source::Prose;
    if !line.ends_in_colon() {
        add(0..line.text.len(), Feature::WholeLine);
    }
    for segment in segments(&line.text) {
        let text = slice(&line.text, &segment);
        let colon = text.rfind(": ").or(text.rfind('：'));
        let segment =
            segment.start..segment.end - usize::from(colon.is_some() && text.ends_with('.') && !text.ends_with(".."));
        if let Some(after) = colon.and_then(|at| Some(at + text.get(at..)?.chars().next()?.len_utf8())) {
            // A link after a plain value is an action on it.
            let start = segment.start + after;
            let mut runs = line.runs.iter().filter(|run| run.span.end > start + 1);
            let link = runs.next().filter(|run| run.control.is_none()).and(runs.find(|run| run.control.is_some()));
            add(start..link.map_or(segment.end, |run| run.span.start.min(segment.end)), Feature::AfterColon);
            if let Some(label) = colon.filter(|at| !is_prose && *at > 0) {
                add(segment.start..segment.start + label, Feature::BeforeColon);
            }
        } else if !is_prose && !text.trim_end().ends_with(':') {
            remainder(line, question, &segment).into_iter().for_each(|rest| add(rest, Feature::Remainder));
            if text.contains(", ") {
                let mut start = segment.start;
                for part in text.split(", ") {
                    add(start..start + part.len(), Feature::CommaPart);
                    start += part.len() + 2;
                }
            }
            if segment.len() < line.text.len() {
                add(segment, Feature::Segment);
            }
        }
    }
    if let Some((label, _)) =
        line.text.split_once(": ").filter(|(_, rest)| !rest.contains([':', '|', '•', '·']) && !line.text.contains('·'))
    {
        add(label.len() + 1..line.text.len(), Feature::AfterColon);
    }
    for run in line.runs.iter().filter(|run| line.runs.len() > 1 && (!is_prose || run.span.len() < 60)) {
        if !slice(&line.text, &run.span).ends_with(':') {
            add(run.span.clone(), Feature::OwnElement);
        }
    }
    for (span, is_whole) in proper_names(line, question) {
        add(span.clone(), Feature::ProperName);
        if is_whole {
            add(span, Feature::Unshortened);
        }
    }
    let mut start = 0;
    for token in line.text.split(' ') {
        let span = trimmed(line, start..start + token.trim_end_matches(['.', ')', ':']).len());
        let written = slice(&line.text, &span);
        // A sign before a number only says that it is one.
        let is_colour = matches!(written.len(), 7 | 9) && question.says("hex|colour|color")
            || written.contains(char::is_alphabetic);
        let is_signed = written.starts_with(['#', '@']) && written[1..].starts_with(char::is_numeric) && !is_colour;
        let span = span.start + usize::from(is_signed && written != line.text)..span.end;
        let is_slug = !is_prose && written.contains('-') && written.starts_with(char::is_lowercase);
        let is_digits = written.len() > 2
            && written.bytes().all(|it| it.is_ascii_digit())
            && question.says("digits|code|pin|zip|postcode");
        if let Some(inner) = bracketed(written) {
            add(span.start + 1..span.start + 1 + inner.len(), Feature::Quoted);
        } else if form(written).is_some() || is_code(written) || is_slug || is_digits {
            add(span, Feature::Token);
        }
        start += token.len() + 1;
    }
    phone_number(&line.text).into_iter().chain(times_of_day(&line.text)).for_each(|span| add(span, Feature::Token));
    shapes::parts(&line.text, locale).into_iter().for_each(|span| add(span, Feature::Token));
    spans::loose(line, question).into_iter().for_each(|(span, cut)| add(span, cut));
    found
}

/// Whether a token is written as only code is: a flag, a path or an identifier.
fn is_code(token: &str) -> bool {
    let is_flag = token.strip_prefix('-').is_some_and(|it| it.starts_with(|it: char| it == '-' || it.is_alphabetic()));
    is_flag || token.contains(['_', '/']) || is_identifier(token)
}

/// What a token has between the marks with which code sets off a string, a type or a version.
fn bracketed(token: &str) -> Option<&str> {
    let marks = [('\'', '\''), ('[', ']'), ('{', '}'), ('<', '>')];
    marks.into_iter().find_map(|(open, close)| token.strip_prefix(open)?.strip_suffix(close))
}

/// The parts between bars, bullets, dashes and brackets.
fn segments(text: &str) -> Vec<Range<usize>> {
    let mut gaps: Vec<_> = SEPARATORS.iter().flat_map(|mark| text.match_indices(mark)).collect();
    // The sign of ">=20" belongs to the value, and the dash of "$5 – $9" joins a range.
    gaps.retain(|(at, mark)| !text[at + mark.len()..].starts_with(['=', '$', '€', '£']) || "|•·(".contains(mark));
    let ends_sentence =
        |(at, _): &(usize, &str)| text[..*at].chars().rev().take_while(|it| it.is_alphanumeric()).nth(3).is_some();
    gaps.extend(text.match_indices(". ").filter(ends_sentence));
    gaps.sort_unstable();
    let mut start = 0;
    let ends = gaps.into_iter().chain([(text.len(), "")]);
    ends.map(|(at, mark)| std::mem::replace(&mut start, at + mark.len())..at).filter(|it| !it.is_empty()).collect()
}

/// What is left of a segment that starts with words of the question, as "Ada" is of "Taught by Ada".
fn remainder(line: &Line, question: &Question, segment: &Range<usize>) -> Option<Range<usize>> {
    let is_asked = |word: &Word| question.terms.iter().any(|term| term.likeness(word.stem) > 0.0);
    let mut words = line.words.iter().filter(|word| segment.contains(&word.span.start));
    let mut last = words.next().filter(|word| is_asked(word) || word.stop && !word.capital)?;
    for word in words {
        if !word.stop && !is_asked(word) {
            let gap = slice(&line.text, &(last.span.end..word.span.start)).rfind(' ')?;
            return Some(last.span.end + gap..segment.end);
        }
        last = word;
    }
    None
}

fn trimmed(line: &Line, span: Range<usize>) -> Range<usize> {
    let is_edge = |it: char| it.is_whitespace() || ",;|•·:–—".contains(it);
    let text = slice(&line.text, &span);
    let mut inner = text.trim_matches(is_edge);
    if inner.starts_with('(') && !inner.trim_end_matches(')').contains(')') {
        inner = inner.trim_matches(['(', ')']);
    }
    let start = span.start + text.find(inner).unwrap_or(0);
    start..start + inner.len()
}

/// Runs of capitalised words, with and without a number after them or a title before them, each with whether it is the
/// whole run.
fn proper_names(line: &Line, question: &Question) -> Vec<(Range<usize>, bool)> {
    let (words, mut whole, mut found, mut at) = (&line.words, Vec::new(), Vec::new(), 0);
    let written = |index: usize| slice(&line.text, &words[index].span);
    let gap = |index: usize| slice(&line.text, &(words[index - 1].span.end..words[index].span.start));
    let element = |index: usize| line.run_at(words[index].span.start).map(|run| run.node);
    let is_capital = |index: usize| words.get(index).is_some_and(|word| word.capital && !word.stop);
    let continues = |index: usize| match gap(index) {
        _ if element(index) != element(index - 1) => false,
        "-" | "'" | "’" | "&" | " & " => true,
        ". " | "." => written(index - 1).chars().count() <= 2 && is_capital(index),
        " " => is_capital(index) || (PARTICLES.contains(&written(index)) && is_capital(index + 1)),
        _ => false,
    };
    while at < words.len() {
        if !is_capital(at) {
            at += 1;
            continue;
        }
        let end = (at + 1..words.len()).find(|index| !continues(*index)).unwrap_or(words.len());
        let span = |from: usize, to: usize| words[from].span.start..words[to - 1].span.end;
        // "MB" is a unit after a number.
        whole.extend((at == 0 || end > at + 1 || !words[at - 1].numeric).then(|| span(at, end)));
        // A code such as "KP 4471 9026" ends only with its last group.
        let numbers = (end..words.len()).take_while(|index| words[*index].numeric && gap(*index) == " ").count();
        let is_share =
            words.get(end).is_some_and(|it| slice(&line.text, &(it.span.end..line.text.len())).starts_with('%'));
        if numbers > 0 && !is_share {
            found.push(span(at, end + numbers));
        }
        let title = (at..end - 1).rfind(|index| question.has(words[*index].stem));
        found.extend(title.filter(|title| is_capital(title + 1)).map(|title| span(title + 1, end)));
        // The last two words of "Foreign Minister Ada Holt" are the name.
        if end - at > 2
            && is_capital(end - 2)
            && gap(end - 1) == " "
            && (end - at == 3 || lexicon::PERSON.has(words[end - 3].stem))
        {
            found.push(span(end - 2, end));
        }
        // A short word before a name is often a form of address, such as "Dr".
        if end - at > 2 && written(at).len() <= 4 && is_capital(at + 1) && gap(at + 1) != "-" {
            found.push(span(at + 1, end));
        }
        if let Some(of) = (at + 1..end - 1).find(|index| written(*index) == "of") {
            found.extend([span(at, of), span(of + 1, end)]);
        }
        // The page may write its own word with a name, as in "The Miami Herald" and "Acme, Inc."
        let has_article = at > 0 && written(at - 1) == "The" && gap(at) == " ";
        found.extend(has_article.then(|| span(at - 1, end)));
        if end < words.len() && matches!(written(end), "Inc" | "Ltd" | "LLC" | "Jr") && gap(end) == ", " {
            found.push(span(at, end + 1));
        }
        at = end;
    }
    whole.into_iter().map(|span| (span, true)).chain(found.into_iter().map(|span| (span, false))).collect()
}
