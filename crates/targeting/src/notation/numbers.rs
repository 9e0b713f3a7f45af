//! Numbers in a line of text.

use std::ops::Range;

use super::tokens::Tokens;
use super::{Locale, Unit, dates};

const SPELT: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen twenty";

/// A number, with its sign, scale and unit applied.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Quantity {
    pub value: f64,
    pub unit: Option<Unit>,
    /// Its bytes, with a currency but without any other unit.
    pub span: Range<usize>,
    /// It is written in letters.
    pub spelt: bool,
}

/// The power of ten that a word such as "million" stands for.
pub(crate) fn scale(word: &str) -> Option<i32> {
    Some(match word {
        "hundred" => 2,
        "thousand" | "thousands" | "tsd" | "tausend" => 3,
        "万" => 4,
        "lakh" => 5,
        "million" | "millions" | "millionen" | "mio" | "mn" | "millón" | "millones" | "milione" | "milioni"
        | "milhão" | "milhões" | "miljoen" | "млн" => 6,
        "crore" => 7,
        "億" | "亿" => 8,
        "billion" | "billions" | "bn" | "mrd" | "milliarde" | "milliarden" | "milliard" | "milliards" | "miliardi"
        | "miljard" | "млрд" => 9,
        "trillion" | "trillions" => 12,
        _ => return None,
    })
}

/// Every number that is not part of a date, a time of day, a word or a code.
pub(crate) fn quantities(text: &str, locale: Locale) -> Vec<Quantity> {
    let tokens = Tokens::new(text);
    let (mut found, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        if let Some(end) = dates::calendar_end(&tokens, at, locale) {
            at = end;
        } else if tokens.is_digits(at) {
            let (digits, end) = numeral(&tokens, at, locale);
            found.extend(digits.and_then(|digits| quantity(&tokens, at, end, &digits, false)));
            at = end;
        } else {
            let spelt = SPELT.split(' ').position(|word| word.eq_ignore_ascii_case(tokens.text(at)));
            // "twenty-one" and "one-way" are not 20 and 1.
            let alone = !tokens.is(at + 1, "-") && !tokens.is(at.wrapping_sub(1), "-");
            let value = spelt.filter(|_| alone);
            found.extend(value.and_then(|value| quantity(&tokens, at, at + 1, &value.to_string(), true)));
            at += 1;
        }
    }
    found
}

/// Reads the number that starts at token `from`. Returns it in Rust's notation, or `None` if it is malformed, with the
/// index of the next token.
pub(super) fn numeral(tokens: &Tokens<'_>, from: usize, locale: Locale) -> (Option<String>, usize) {
    let (mut groups, mut marks, mut end) = (vec![tokens.text(from)], Vec::new(), from + 1);
    loop {
        let spaced = |gap: &str| gap == "\u{a0}" || gap == "\u{202f}" || (gap == " " && locale.decimal_comma);
        if tokens.is(end, ". , ' ’") && tokens.is_glued(end) && tokens.is_digits(end + 1) && tokens.is_glued(end + 1)
        {
            marks.push(tokens.text(end));
            end += 1;
        } else if tokens.gap(end).is_some_and(spaced)
            && tokens.integer(end, 3..=3).is_some()
            && tokens.text(from).len() <= 3
            && marks.iter().all(|mark| *mark == " ")
        {
            marks.push(" ");
        } else {
            break;
        }
        groups.push(tokens.text(end));
        end += 1;
    }
    (join(&groups, &marks, locale), end)
}

fn join(groups: &[&str], marks: &[&str], locale: Locale) -> Option<String> {
    let (first, last) = (*groups.first()?, *groups.last()?);
    let has_fraction = match marks {
        [] => false,
        [mark @ ("." | ",")] => {
            last.len() != 3 || first.len() > 3 || first == "0" || (*mark == ",") == locale.decimal_comma
        }
        [_] => false,
        [.., before, mark] => before != mark && matches!(*mark, "." | ","),
    };
    let whole = groups.get(..groups.len() - usize::from(has_fraction))?;
    // Thousands come in threes, but for India's 12,34,567.
    let grouped = match whole {
        [_, middle @ .., end] => {
            let indian = marks.first() == Some(&",") && middle.iter().all(|group| group.len() == 2);
            first.len() <= 3 && end.len() == 3 && (indian || middle.iter().all(|group| group.len() == 3))
        }
        _ => true,
    };
    grouped.then(|| format!("{}.{}", whole.concat(), if has_fraction { last } else { "0" }))
}

fn quantity(tokens: &Tokens<'_>, mut from: usize, mut end: usize, digits: &str, spelt: bool) -> Option<Quantity> {
    let before = |at: usize| at.wrapping_sub(1);
    let money = |at: usize| Unit::parse(&tokens.lower(at)).filter(|unit| unit.is_money());
    let mut digits = digits.to_owned();
    if tokens.is(before(from), ".") && tokens.is_glued(from) && !tokens.is_letters(from.wrapping_sub(2)) {
        digits = format!("0.{}", digits.strip_suffix(".0")?);
        from -= 1;
    }
    let mut negative = is_minus(tokens, before(from)) && tokens.is_glued(from);
    from -= usize::from(negative);
    // In "5 € 12 left" the sign belongs to the number before it.
    let taken = tokens.is_digits(from.wrapping_sub(2)) && !tokens.is_glued(from) && money(end).is_none();
    let mut unit = money(before(from)).filter(|_| !taken || tokens.is(before(from), "$ £"));
    if unit.is_some() {
        from -= 1;
        if is_minus(tokens, before(from)) && (tokens.is_glued(from) || from == 1) {
            (negative, from) = (true, from - 1);
        }
    } else if tokens.is_glued(from) && is_inside_code(tokens, from) {
        return None;
    }
    let short_scale = match tokens.text(end) {
        "k" | "K" => Some(3),
        "M" => Some(6),
        "m" if unit.is_some() => Some(6),
        "B" if unit.is_some() => Some(9),
        _ => None,
    };
    let power = short_scale.filter(|_| tokens.is_glued(end)).or_else(|| scale(&tokens.lower(end)));
    if power.is_some() {
        end += 1 + usize::from(tokens.is(end, "mio mrd tsd") && tokens.is(end + 1, "."));
    }
    let unit_at = end + usize::from(tokens.is(end, "square sq"));
    let opens_next = tokens.is_digits(unit_at + 1) && (tokens.is_glued(unit_at + 1) || tokens.is(unit_at, "$ £"));
    // "4G" is a network, not a weight.
    match Unit::parse(&tokens.lower(unit_at)).filter(|_| tokens.text(unit_at) != "G") {
        Some(after) if after.is_money() && !opens_next => (unit, end) = (Some(after), end + 1),
        Some(after) if !after.is_money() => unit = unit.or(Some(after)),
        _ if tokens.is_glued(end) && tokens.is_letters(end) && unit.is_none() => return None,
        _ => {}
    }
    // Apply the scale as an exponent before parsing, so that 4.7 million stays exact.
    let value: f64 = format!("{}{digits}e{}", if negative { "-" } else { "" }, power.unwrap_or(0)).parse().ok()?;
    value.is_finite().then(|| Quantity { value, unit, span: tokens.span(from, end), spelt })
}

/// A dash that stands clear of what is before it, unlike that of a range.
fn is_minus(tokens: &Tokens<'_>, at: usize) -> bool {
    let before = at.wrapping_sub(1);
    tokens.is(at, "- −") && !tokens.is_digits(before) && !(tokens.is_glued(at) && tokens.is_letters(before))
}

/// Whether digits continue a word, as in "A380" and "INV-204".
fn is_inside_code(tokens: &Tokens<'_>, at: usize) -> bool {
    let before = at.wrapping_sub(1);
    let hyphened = tokens.is(before, "- _") && tokens.is_glued(before) && tokens.is_letters(at.wrapping_sub(2));
    hyphened || (tokens.is_letters(before) && !tokens.is(before, "x"))
}
