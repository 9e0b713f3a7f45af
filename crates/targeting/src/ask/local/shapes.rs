//! What a value is by its looks alone, such as a size or an age, and whether the question asks for such a thing.

use std::ops::Range;

use super::{candidate::Candidate, features::Feature, scoring::Scorer, words::slice};
use crate::{
    notation::{Locale, Unit, durations, moments, quantities, times_of_day},
    text::is_identifier,
    words::is_in,
};

/// A longer text has no shape.
const MAX_BYTES: usize = 80;

/// The phrases that ask for each shape, separated by `|`.
const AGE: &str = "ago|when|age|how old|time";
const DATE: &str = "date|when|day|deadline|due";
const TIME: &str = "time|when|hour|hours";
const WEEKDAY: &str = "weekday|day|when";
const DURATION: &str = "duration|how long|length|time|take|runtime|uptime";
const SIZE: &str = "size|how big|how large|storage|space|memory|disk";
const MONEY: &str = "price|cost|amount|total|fee|how much|balance|salary";
const SHARE: &str = "percent|percentage|rate|share|progress";
const FILE: &str = "file|filename|attachment|document|image";
const PATH: &str = "path|route|endpoint|directory|file";
const HASH: &str = "hash|commit|sha|checksum|revision|digest";
const STREET: &str = "address|street";
const POSTCODE: &str = "postcode|postal code|zip";
const COMMAND: &str = "command|install|run";
const CODE: &str =
    "option|flag|method|function|property|parameter|variable|setting|prop|class|error|exception|type|field";

pub(super) fn describe(scorer: &Scorer<'_>, candidate: &mut Candidate) {
    let (reading, question) = (scorer.reading, scorer.question);
    let text = slice(&reading.lines[candidate.line].text, &candidate.span);
    let Some(phrases) = shape(text, reading.locale) else { return };
    let is_asked = question.says(phrases);
    candidate.mark(Feature::ShapeAsked, is_asked).mark(Feature::ShapeUnasked, !is_asked);
    candidate.set(Feature::ShapeMeaning, 2.0 * reading.meanings.of_text(phrases).dot(&question.meaning));
}

fn shape(text: &str, locale: Locale) -> Option<&'static str> {
    if text.len() > MAX_BYTES {
        return None;
    }
    let is_whole = |span: &Range<usize>| 4 * span.len() >= 3 * text.len();
    let has_digits = text.contains(char::is_numeric);
    let has_unit = |is_it: fn(Unit) -> bool| {
        text.split(' ').count() <= 2 && quantities(text, locale).iter().any(|it| it.unit.is_some_and(is_it))
    };
    Some(match () {
        () if text.ends_with(" ago") => AGE,
        () if is_in("Monday Tuesday Wednesday Thursday Friday Saturday Sunday", text) => WEEKDAY,
        () if is_in("npm npx pip cargo git docker curl brew apt yarn", text.split_once(' ').map_or("", |it| it.0)) => {
            COMMAND
        }
        () if is_file_name(text) => FILE,
        () if !text.contains(' ')
            && text.contains('/')
            && text.contains(char::is_alphabetic)
            && !text.contains("://") =>
        {
            PATH
        }
        () if !text.contains(' ') && (is_identifier(text) || text.starts_with("--") || text.contains('_')) => CODE,
        () if !has_digits => return None,
        () if text.len() >= 7
            && text.contains(char::is_alphabetic)
            && text.bytes().all(|it| it.is_ascii_hexdigit()) =>
        {
            HASH
        }
        () if is_street(text) => STREET,
        () if is_postcode(text) => POSTCODE,
        () if moments(text, locale).iter().any(|it| is_whole(&it.span)) => DATE,
        () if times_of_day(text).iter().any(is_whole) => TIME,
        () if durations(text, locale).iter().any(|(_, span)| is_whole(span)) => DURATION,
        () if has_unit(|it| it.bytes().is_some()) => SIZE,
        () if has_unit(Unit::is_money) => MONEY,
        () if has_unit(Unit::is_percent) => SHARE,
        () => return None,
    })
}

/// A house number and a name, as in "27 Rowan Terrace".
fn is_street(text: &str) -> bool {
    const WAYS: &str =
        "Street St Road Rd Avenue Ave Lane Drive Court Way Terrace Place Square Row Close Parade Boulevard";
    text.starts_with(char::is_numeric) && text.split([' ', ',', '.']).skip(2).take(3).any(|word| is_in(WAYS, word))
}

/// Five digits, or two groups of capitals and digits as in "LB3 8QT".
fn is_postcode(text: &str) -> bool {
    let is_group = |part: &str| {
        (2..=4).contains(&part.len())
            && part.contains(char::is_numeric)
            && part.contains(char::is_uppercase)
            && !part.contains(char::is_lowercase)
    };
    text.len() == 5 && text.bytes().all(|it| it.is_ascii_digit())
        || text.split_once(' ').is_some_and(|(first, second)| is_group(first) && is_group(second))
}

fn is_file_name(text: &str) -> bool {
    const ENDINGS: &str = "pdf doc docx xls xlsx ppt pptx csv txt md png jpg jpeg gif svg zip gz json yaml yml toml xml \
        html css js ts py rs go java rb log mp3 mp4 ipynb";
    !text.contains([' ', '@']) && text.rsplit_once('.').is_some_and(|(_, ending)| is_in(ENDINGS, ending))
}

/// The parts of a line that have a shape of several words, as "3 days ago" has.
pub(super) fn parts(text: &str, locale: Locale) -> Vec<Range<usize>> {
    let with_age = |(_, span): (_, Range<usize>)| {
        let is_age = slice(text, &(span.end..text.len())).starts_with(" ago");
        span.start..span.end + if is_age { " ago".len() } else { 0 }
    };
    let stands_apart = |span: &Range<usize>| {
        let is_glued = |it: char| it.is_alphanumeric() || it == '-';
        !slice(text, &(0..span.start)).ends_with(is_glued)
            && !slice(text, &(span.end..text.len())).starts_with(is_glued)
    };
    let mut parts: Vec<_> = durations(text, locale).into_iter().map(with_age).filter(stands_apart).collect();
    // A shell's prompt is no part of the command.
    parts.extend(text.starts_with("$ ").then_some("$ ".len()..text.len()));
    parts
}
