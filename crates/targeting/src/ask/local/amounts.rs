//! The numbers of a page, as candidates.

use std::ops::Range;

use tabwire_snapshot::Role;

use super::{
    bounds,
    candidate::Candidate,
    features::Feature,
    fractions, inflections,
    labels::covered,
    lexicon::{self, Class},
    lines::{Line, Source},
    reading::Reading,
    scoring::Scorer,
    words::{Word, slice},
};
use crate::ask::answer::Value;
use crate::notation::{Moment, Quantity, Unit, moments, quantities};

/// Maps units to the quantity that they measure, such as `kg` to weight.
static DIMENSIONS: [(&[&str], &Class); 3] = [
    (&["kb", "mb", "gb", "tb", "px", "pt"], &lexicon::SIZE),
    (&["km", "mi", "m", "cm", "mm", "ft", "inch"], &lexicon::DISTANCE),
    (&["kg", "g", "mg", "lb", "oz"], &lexicon::WEIGHT),
];

/// The candidates that `read` finds in each line. An empty field is one too, with no value.
pub(super) fn gather(scorer: &Scorer<'_>, read: impl Fn(usize, &Line) -> Vec<Candidate>) -> Vec<Candidate> {
    let lines = scorer.reading.lines.iter().enumerate().filter(|(at, _)| scorer.considers(*at));
    let in_line = |(at, line): (usize, &Line)| match line.source {
        Source::Field if line.text.is_empty() => {
            read(at, line).into_iter().chain([Candidate { prior: -0.1, ..Candidate::new(at, 0..0, None) }]).collect()
        }
        Source::Unwritten => read(at, line).into_iter().map(|it| Candidate { prior: it.prior - 0.08, ..it }).collect(),
        _ => read(at, line),
    };
    let is_new = |candidate: &Candidate| {
        let line = &scorer.reading.lines[candidate.line];
        let own = &line.words[covered(line, &candidate.span)];
        own.is_empty() || !own.iter().all(|word| scorer.question.terms.iter().any(|term| term.stem == word.stem))
    };
    lines.flat_map(in_line).filter(is_new).collect()
}

pub(super) fn numbers(scorer: &Scorer<'_>) -> Vec<Candidate> {
    let (reading, question) = (scorer.reading, scorer.question);
    let wants_money = question.unit.is_some_and(Unit::is_money) || question.asks_for(&lexicon::MONEY);
    gather(scorer, |at, line| {
        let found = quantities(&line.text, reading.locale);
        let mut candidates: Vec<_> = (0..found.len()).filter_map(|index| number(scorer, at, &found, index)).collect();
        for (index, word) in line.words.iter().enumerate().filter(|_| line.source == Source::Text) {
            let counts_next = line.words.get(index + 1).is_some_and(|next| question.has(next.stem));
            let is_none = index == 0 && slice(&line.text, &word.span).eq_ignore_ascii_case("no") && counts_next;
            // "Free shipping" is the price of shipping, and of nothing else.
            let is_free =
                lexicon::FREE.has(word.stem) && line.content().all(|it| it.stem == word.stem || question.has(it.stem));
            if is_none || (wants_money && is_free) {
                let zero = Candidate::new(at, word.span.clone(), Some(Value::Number(0.0)));
                let implied = if is_none { Vec::new() } else { vec![&lexicon::MONEY] };
                candidates.push(Candidate { implied, reads_on: true, prior: -0.06, ..zero });
            }
        }
        candidates.extend(line.words.iter().filter_map(|word| glued(scorer, at, word.span.clone())));
        candidates.extend(line.words.iter().filter_map(|word| in_a_word(scorer, at, word)));
        candidates.extend(years_of_dates(scorer, at));
        candidates.extend(limits(scorer, at));
        candidates
    })
}

/// A number that is written in one word with a unit of the question, as in "2460mAh".
fn glued(scorer: &Scorer<'_>, at: usize, span: Range<usize>) -> Option<Candidate> {
    let text = &scorer.reading.lines[at].text;
    let (digits, unit) =
        slice(text, &span).split_at(slice(text, &span).find(|it: char| !it.is_ascii_digit()).filter(|at| *at > 0)?);
    let ahead = slice(text, &(0..span.start));
    let groups = ahead.strip_prefix(ahead.trim_end_matches(|it: char| it.is_ascii_digit() || ",.".contains(it)))?;
    scorer.question.terms.iter().find(|term| term.written.eq_ignore_ascii_case(unit))?;
    let value = quantities(&format!("{groups}{digits}"), scorer.reading.locale).first()?.value;
    let mut candidate = Candidate::new(at, span, Some(Value::Number(value)));
    candidate.weigh(Feature::UnitAgrees, true, 0.06);
    Some(Candidate { reads_on: true, describes_itself: true, ..candidate })
}

/// The number in "222nd", "twice" or "a two-year term".
fn in_a_word(scorer: &Scorer<'_>, at: usize, word: &Word) -> Option<Candidate> {
    let text = &scorer.reading.lines[at].text;
    let (written, after) = (slice(text, &word.span), slice(text, &(word.span.end..text.len())));
    let ordinal = ["st", "nd", "rd", "th"].iter().find_map(|ending| written.strip_suffix(ending)?.parse::<u16>().ok());
    let joined = after.strip_prefix('-').and_then(|rest| rest.split([' ', ',', '.']).next());
    let measures = joined.is_some_and(|noun| scorer.question.has(scorer.reading.splitter.stem(noun)));
    let spelt = || inflections::spellings(written).find_map(|it| it.parse().ok());
    let value = ordinal.or((written == "twice").then_some(2)).or_else(|| measures.then(spelt).flatten())?;
    let mut candidate = Candidate::new(at, word.span.clone(), Some(Value::Number(value.into())));
    candidate.weigh(if ordinal.is_some() { Feature::Ordinal } else { Feature::Spelt }, true, -0.05);
    candidate.mark(Feature::UnitAgrees, measures && scorer.question.unit.is_some());
    Some(Candidate { reads_on: true, ..candidate }).filter(|_| measures || scorer.question.unit.is_none())
}

/// The year of each whole date, if a year is asked for.
fn years_of_dates(scorer: &Scorer<'_>, at: usize) -> Vec<Candidate> {
    let year = |moment: Moment| {
        let year = moment.day?.get(..4)?.parse().ok()?;
        let mut candidate = Candidate::new(at, moment.span, Some(Value::Number(year)));
        candidate.weigh(Feature::YearAsked, true, 0.1).mark(Feature::YearOfDate, true).implied.push(&lexicon::YEAR);
        Some(candidate)
    };
    let text = if scorer.question.wants_year() { &scorer.reading.lines[at].text } else { "" };
    moments(text, scorer.reading.locale).into_iter().filter_map(year).collect()
}

/// The least and the most that a field accepts, if the question asks for either.
fn limits(scorer: &Scorer<'_>, at: usize) -> impl Iterator<Item = Candidate> {
    let line = &scorer.reading.lines[at];
    let limit = move |(name, class): (&str, &'static Class)| {
        let stated = scorer.reading.tree.node(line.node).attribute(name).filter(|_| scorer.question.mentions(class))?;
        let mut candidate = Candidate::new(at, 0..0, Some(Value::Number(stated.parse::<i32>().ok()?.into())));
        candidate.implied.extend([class, if name.len() > 3 { &lexicon::CHARACTERS } else { class }]);
        candidate.weigh(Feature::Bound, true, 0.05);
        Some(candidate)
    };
    let (least, most) = (&lexicon::MINIMUM, &lexicon::MAXIMUM);
    let names = [("min", least), ("minlength", least), ("max", most), ("maxlength", most)];
    names.into_iter().filter(|_| line.source == Source::Field).filter_map(limit)
}

fn number(scorer: &Scorer<'_>, at: usize, all: &[Quantity], index: usize) -> Option<Candidate> {
    let (reading, question, quantity) = (scorer.reading, scorer.question, &all[index]);
    let line = &reading.lines[at];
    let value = quantity.value / 10_f64.powi(question.power);
    let mut candidate = Candidate::new(at, quantity.span.clone(), Some(Value::Number(value)));
    candidate.reads_on = true;
    let is_told = |unit: &Unit| question.unit.is_some() || unit.is_money() || unit.is_percent();
    let unit = quantity.unit.or_else(|| unit_in_label(reading, at).filter(|it| all.len() == 1 && is_told(it)));
    let (is_money, is_share) = (unit.is_some_and(Unit::is_money), unit.is_some_and(Unit::is_percent));
    let counts = question.counts();
    let kinds = [
        (is_money, "price cost total fee", [Feature::MoneyMissed, Feature::MoneyMeant]),
        (is_share, "percent rate growth", [Feature::ShareMissed, Feature::ShareMeant]),
    ];
    for (is_it, words, features) in kinds {
        let meant = reading.meanings.of_text(words).dot(&question.head_meaning);
        candidate.set(features[usize::from(is_it)], 2.0 * meant.max(0.0));
    }
    match (question.unit, unit) {
        (Some(wanted), Some(given)) if wanted.agrees_with(given) => candidate.weigh(Feature::UnitAgrees, true, 0.1),
        (Some(_), Some(_)) => return None,
        (None, _) if is_share && question.says("in pounds") => return None,
        (None, _) if is_money && !counts && question.may_count() => candidate.weigh(Feature::UnitUnasked, true, 0.0),
        (Some(_), None) => candidate.weigh(Feature::UnitMissing, true, -0.12),
        (None, _) if counts && (is_money || is_share || quantity.value.fract() != 0.0) => return None,
        (None, Some(_)) if counts => candidate.weigh(Feature::UnitUnasked, true, -0.15),
        (None, _) => candidate.weigh(Feature::MoneyLacking, question.asks_for(&lexicon::MONEY) && !is_money, -0.12),
    };
    if question.power > 0 && value.abs() < 0.001 {
        return None;
    } else if question.power > 0 {
        candidate.weigh(if value >= 0.1 { Feature::UnitAgrees } else { Feature::UnitMissing }, true, 0.0);
    }
    let written = slice(&line.text, &quantity.span);
    let is_year = written.len() == 4 && (1500.0..2100.0).contains(&quantity.value) && quantity.unit.is_none();
    if question.wants_year() && !is_year {
        return None;
    }
    candidate.weigh(Feature::YearAsked, is_year && question.says("year"), 0.15);
    candidate.weigh(Feature::YearUnasked, is_year && !question.says("year") && line.words.len() > 1, -0.2);
    candidate.weigh(Feature::Spelt, quantity.spelt, if quantity.value == 1.0 { -0.25 } else { -0.05 });
    // Prefer short lines: a label with its value is better evidence than a passing mention in a sentence.
    candidate.prior -= 0.005 * line.words.len().saturating_sub(6).min(10) as f32;
    candidate.weigh(Feature::IsHeader, reading.places[at].is_header, -0.2);
    candidate.mark(Feature::FirstInLine, index == 0);
    let (ahead, behind) =
        (slice(&line.text, &(0..quantity.span.start)), slice(&line.text, &(quantity.span.end..line.text.len())));
    bounds::describe(scorer, &mut candidate, ahead, behind);
    // "5 hours ago" says when, and measures nothing.
    if behind.split(' ').take(3).any(|it| it == "ago")
        && !question.mentions(&lexicon::AGE)
        && !question.says("when|last")
    {
        return None;
    }
    let wants_label = question.says("number|id|rank|code") && !counts;
    candidate.weigh(Feature::Numbered, ahead.ends_with('#') && !wants_label, -0.15);
    // "Issue number" is the "#56" or "issue 56" that names one, and not the count in "Issues 26".
    let is_plural = |word: &Word| question.has(word.stem) && slice(&line.text, &word.span).ends_with('s');
    let wants_name = wants_label && !question.terms.iter().any(|term| term.written.ends_with('s'));
    candidate.weigh(Feature::FormAgrees, wants_label && ahead.ends_with('#'), 0.1);
    candidate.weigh(Feature::FormLacking, wants_name && line.words.iter().any(is_plural), -0.2);
    // The number of "Week 2" or "iPhone 5" names something, and measures nothing.
    let before = covered(line, &quantity.span).start.checked_sub(1).map(|before| &line.words[before]);
    let is_singular = |word: &Word| counts && behind.is_empty() && !slice(&line.text, &word.span).ends_with('s');
    let touches = |word: &&Word| !word.stop && slice(&line.text, &(word.span.end..quantity.span.start)) == " ";
    let is_named = before.filter(touches).is_some_and(|word| word.capital || is_singular(word));
    let is_numbering = is_named && quantity.unit.is_none() && !wants_label;
    candidate.weigh(Feature::PartOfName, is_numbering, if before.is_some_and(is_singular) { -0.15 } else { 0.0 });
    if counts && (written.len() > 2 && written.starts_with('0') || is_numbering_of_list(reading, at, quantity)) {
        return None;
    }
    if question.asks_for(&lexicon::RATING) && !counts && question.says("rating|stars|rated") {
        let is_rating = quantity.value <= 10.0 || is_share;
        candidate.weigh(
            if is_rating { Feature::FormAgrees } else { Feature::FormLacking },
            true,
            if is_rating { 0.0 } else { -0.2 },
        );
    }
    // A number that the next word measures is not what is asked for, unless that word is.
    let next = line
        .words
        .get(covered(line, &quantity.span).end)
        .filter(|it| !it.stop && !it.numeric && it.span.start <= quantity.span.end + 1);
    // "23 invoices" does not count the "pages of invoices".
    let is_contents = |word: &Word| {
        let contents = slice(&line.text, &word.span).to_lowercase();
        is_plural(word)
            && question.terms.iter().any(|it| it.is_counted && question.says(&format!("{} of {contents}", it.written)))
    };
    if next.is_some_and(is_contents) {
        return None;
    }
    let is_asked = |word: &Word| question.terms.iter().any(|term| term.affinity(word.stem) >= 0.5);
    let after =
        line.words.iter().skip(covered(line, &quantity.span).end).take(3).take_while(|it| !it.stop && !it.numeric);
    let is_other = next.is_some() && !{ after }.any(is_asked) && !candidate.has(Feature::UnitAgrees);
    candidate.mark(Feature::MeasuresOther, is_other).mark(Feature::IsMoney, is_money).mark(Feature::IsShare, is_share);
    candidate.set(Feature::Magnitude, (quantity.value.abs() as f32).ln_1p().min(12.0) / 6.0);
    candidate.mark(Feature::Fractional, quantity.value.fract() != 0.0);
    // In "Spam (4)" the label names the subject of the count, but not the things that are counted.
    let is_subject =
        |line: &Line| question.essential().any(|it| !lexicon::COUNTED.has(it.stem) && it.among(&line.words) > 0.0);
    let above = reading.neighbour(at, -1).map(|above| &reading.lines[above]);
    let is_badge =
        above.is_some_and(|above| is_subject(above) && line.control().is_some() && above.control() == line.control());
    if (is_badge || is_subject(line))
        && all.len() == 1
        && line.words.len() <= 5
        && matches!(behind, "" | ")")
        && quantity.unit.is_none()
    {
        candidate.mark(Feature::Badge, true).implied.push(&lexicon::COUNTED);
    }
    for (symbols, class) in DIMENSIONS {
        candidate
            .implied
            .extend(quantity.unit.filter(|unit| unit.is_among(symbols) && !behind.contains("/h")).map(|_| class));
    }
    candidate.implied.extend(is_money.then_some(&lexicon::MONEY));
    candidate.implied.extend(is_share.then_some(&lexicon::SHARE));
    candidate.implied.extend(is_year.then_some(&lexicon::YEAR));
    if !fractions::describe(scorer, &mut candidate, all, index) {
        return None;
    }
    let is_struck = |quantity: &Quantity| {
        let mut around = reading.around(line.node_at(quantity.span.start)).take(4);
        around.any(|node| node.role() == Role::Deletion || matches!(node.tag(), "s" | "strike"))
    };
    let is_reduced = is_money && all.len() == 2 && !is_struck(quantity) && all.iter().any(is_struck);
    let wants_price = || question.essential().all(|it| lexicon::MONEY.has(it.stem) || Scorer::is_topic(reading, it));
    candidate.weigh(Feature::Bound, is_reduced && (question.is_only_about(&[&lexicon::MONEY]) || wants_price()), 0.08);
    if is_struck(quantity) {
        candidate.implied.push(&lexicon::FORMER);
        let is_asked = question.mentions(&lexicon::FORMER);
        candidate.weigh(Feature::Struck, !is_asked, -0.2).weigh(Feature::Bound, is_asked, 0.05);
    }
    // A link or button that is only a number is probably pagination.
    if !is_badge && line.control().is_some() && line.words.len() == 1 && reading.places[at].column.is_empty() {
        candidate.weigh(Feature::Pager, true, -0.04);
    }
    if question.mentions(&lexicon::PAGES) && counts && is_last_page(reading, at, all, index) {
        candidate.weigh(Feature::LastPage, true, 0.1).implied.push(&lexicon::PAGES);
    }
    Some(candidate)
}

/// Whether a number opens its line as the "5" of "5 References" does, after a "4" and a "3" in lines like it.
fn is_numbering_of_list(reading: &Reading<'_>, at: usize, quantity: &Quantity) -> bool {
    let opening = |at: &usize| reading.lines[*at].text.split([' ', '.']).next()?.parse::<f64>().ok();
    let alike = reading.markup.alike.of(at);
    let mut earlier = alike[..alike.partition_point(|other| *other < at)].iter().rev();
    quantity.span.start == 0
        && reading.lines[at].words.len() > 1
        && [1.0, 2.0].iter().all(|step| earlier.next().and_then(opening) == Some(quantity.value - step))
}

/// Whether the number ends a run of links such as "1 2 3", in one line or in several.
fn is_last_page(reading: &Reading<'_>, at: usize, all: &[Quantity], index: usize) -> bool {
    let alone = |at: Option<usize>| reading.lines.get(at?)?.text.parse::<f64>().ok();
    let before = index.checked_sub(1).map(|it| all[it].value).or_else(|| alone(at.checked_sub(1)));
    let is_link = reading.lines[at].run_at(all[index].span.start).is_some_and(|run| run.control.is_some());
    is_link && before == Some(all[index].value - 1.0) && index + 1 == all.len() && alone(Some(at + 1)).is_none()
}

/// The unit that a field's name or a column's header gives in brackets, as "Radius (m)" does.
fn unit_in_label(reading: &Reading<'_>, at: usize) -> Option<Unit> {
    let headers = reading.places[at].column.clone().chain(reading.places[at].key.clone());
    let mut labels = headers.map(|header| &reading.lines[header].text).chain([&reading.lines[at].name]);
    labels.find_map(|label| Unit::parse(&label.rsplit_once('(')?.1.split_once(')')?.0.to_lowercase()))
}
