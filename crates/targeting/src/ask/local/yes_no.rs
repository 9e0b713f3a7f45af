//! Yes-or-no questions: a control's state, a label's value, or a statement and whether it is negated.

use tabwire_snapshot::{Node, Role};

use super::{
    decision::{self, Scored, answer, quote},
    lexicon,
    lines::{Line, Source},
    question::{Part, Question, Term},
    reading::Reading,
    scoring::{Candidate, Scorer},
    states::{is_chosen, is_on},
    texts,
    words::{Stem, Word, slice},
};
use crate::ask::answer::{Answer, Value};

const ENOUGH: f32 = 0.68;
/// How far away the other fields of a form are looked for.
const FORM_LINES: usize = 60;
const NOT_NOW: [&str; 3] = ["out of stock", "sold out", "coming soon"];

/// What a question wants to know of its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Asked {
    On,
    /// Whether the subject is ticked, if it can be ticked, and otherwise whether it is usable.
    Enabled,
    Required,
    Filled,
    Expanded,
    /// It is there, or can be done.
    Offered,
    /// The question is a statement, which holds or does not.
    Holds,
}

/// The words that ask for each state, and those that ask for its opposite.
const STATES: [(Asked, &str, &str); 6] = [
    (Asked::Required, "required|mandatory|compulsory", "optional"),
    (Asked::Filled, "filled|entered|prefilled|populated", "empty|blank"),
    (Asked::Expanded, "expanded", "collapsed"),
    (Asked::Enabled, "enabled|clickable", "disabled|greyed|grayed"),
    (
        Asked::On,
        "checked|ticked|selected|preselected|chosen|applied|active|activated|pressed|turned|switched|toggled|opted",
        "unchecked|unticked|deselected|inactive|off",
    ),
    (
        Asked::Offered,
        "available|offered|offer|offers|possible|allowed|allow|accepted|accept|supported|support|exist|exists|able|let|lets|way",
        "unavailable",
    ),
];

/// Answers a yes-or-no question. If the page lacks the question's words, the result is no answer rather than "no",
/// because the page may say the same thing in other words.
pub(super) fn judge(reading: &Reading<'_>, question: &Question) -> Option<Answer> {
    let (asked, inverted, question) = take_state(question);
    let scorer = Scorer::new(reading, &question);
    let mut verdict = compare(&scorer).or_else(|| weigh(&scorer, asked))?;
    if let Some(Value::Bool(yes)) = verdict.value.as_mut().filter(|_| inverted) {
        *yes = !*yes;
        verdict.probability = verdict.probability.map(|it| ((1.0 - it) * 100.0).round() / 100.0);
    }
    Some(verdict)
}

/// The state asked for, whether the question is negative, and the question without the words for either.
fn take_state(question: &Question) -> (Asked, bool, Question) {
    let mut rest = question.clone();
    let mut take = |words: &str| {
        let is_listed = |term: &&mut Term| term.part != Part::Name && words.split('|').any(|word| word == term.written);
        rest.terms.iter_mut().filter(is_listed).map(|term| term.part = Part::Incidental).count() > 0
    };
    let mut inverted = take("not|no") ^ ((question.says("out of stock") && take("out")) || question.says("sold out"));
    let stated = STATES.iter().find_map(|(asked, plain, opposite)| {
        let (plain, opposite) = (take(plain), take(opposite));
        inverted ^= opposite;
        (plain || opposite).then_some(*asked)
    });
    let asked = stated.unwrap_or(match () {
        () if question.ends_with("on") || question.says("on for|on by|on when") => Asked::On,
        () if question.starts_with("can|could|may") || question.says("is there|are there|any|anyone|anything") => {
            Asked::Offered
        }
        () if question.starts_with("does|do") && question.says("have|contain|show|include|list|mention|provide") => {
            Asked::Offered
        }
        () if question.says("shown|displayed|visible|present|listed|mentioned") => Asked::Offered,
        () => Asked::Holds,
    });
    // "Is there a search box?" is about the box.
    if rest.essential().next().is_none()
        && let Some(term) =
            rest.terms.iter_mut().find(|term| lexicon::is_incidental(&term.written) && term.written != "page")
    {
        term.part = Part::Plain;
    }
    (asked, inverted, rest)
}

/// "Is Lyon the capital?", where the page has the label "Capital": whether its value is the one named.
fn compare(scorer: &Scorer<'_>) -> Option<Answer> {
    let (reading, question) = (scorer.reading, scorer.question);
    let names: Vec<&Term> =
        question.essential().filter(|term| term.part == Part::Name && !Scorer::is_topic(reading, term)).collect();
    let plain = || question.essential().filter(|term| term.part == Part::Plain);
    let is_label = |words: &[Word]| {
        plain().all(|term| term.among(words) > 0.0)
            && words.iter().all(|word| word.stop || plain().any(|term| term.strength(word.stem) > 0.0))
    };
    let is_value = |at: &usize| {
        let (line, place) = (&reading.lines[*at], &reading.places[*at]);
        let is_keyed = place.column.is_empty() && place.key.clone().any(|key| is_label(&reading.lines[key].words));
        is_keyed || (is_label(&line.name_words) && texts::field_value(reading, line).is_some())
    };
    plain().next().and(names.first())?;
    let values: Vec<&Line> = (0..reading.lines.len()).filter(is_value).map(|at| &reading.lines[at]).collect();
    let named = values.iter().find(|line| names.iter().all(|name| name.among(&line.words) > 0.0));
    // In "Is Ada a member?", the label may list only some members, so a missing name does not mean no.
    if named.is_none() && question.says("a|an") {
        return None;
    }
    Some(answer(Some(Value::Bool(named.is_some())), 0.85, quote(named.or(values.first())?, 0..0)))
}

/// Weighs the statements that match the question against those that match it with one word contradicted.
fn weigh(scorer: &Scorer<'_>, asked: Asked) -> Option<Answer> {
    let (reading, question) = (scorer.reading, scorer.question);
    let mut ranked = statements(scorer, asked, None);
    for (index, term) in question.terms.iter().enumerate().filter(|(_, term)| term.part == Part::Plain).take(8) {
        let (same, mut contrary) = lexicon::sides(term.stem);
        contrary.extend(other_values(scorer, index));
        for (forms, contradicts) in [(same, false), (contrary, true)] {
            let Some(stem) = forms.first().copied().filter(|_| !contradicts || asked != Asked::Offered) else {
                continue;
            };
            let mut varied = question.clone();
            varied.terms[index] = Term { stem, forms, ..term.clone() };
            let found = statements(&Scorer::new(reading, &varied), asked, Some(&varied.terms[index]));
            ranked.extend(found.into_iter().filter_map(|(mut candidate, mut fit)| {
                if contradicts {
                    // "Not closed" does not make it merged.
                    candidate.value.take().filter(|value| *value == Value::Bool(true))?;
                    candidate.value = Some(Value::Bool(false));
                }
                fit.score -= 0.04;
                Some((candidate, fit))
            }));
        }
    }
    ranked.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    decision::decide(scorer, &ranked, ENOUGH)
}

/// If the term is a whole cell of a table, what else its column holds.
fn other_values(scorer: &Scorer<'_>, term: usize) -> Vec<Stem> {
    let reading = scorer.reading;
    let single = |at: usize| match &reading.lines[at].words[..] {
        [word] if !reading.places[at].column.is_empty() => Some(word.stem),
        _ => None,
    };
    let Some(cell) = scorer.lines_with(term).find(|at| single(*at).is_some()) else { return Vec::new() };
    let column = (0..reading.lines.len()).filter(|at| reading.places[*at].column == reading.places[cell].column);
    column.filter_map(single).filter(|stem| !scorer.question.has(*stem)).take(50).collect()
}

fn statements(scorer: &Scorer<'_>, asked: Asked, having: Option<&Term>) -> Vec<Scored> {
    let reading = scorer.reading;
    let statement = |(at, line): (usize, &Line)| {
        let has_term = scorer.question.essential().any(|term| term.among(&line.words) > 0.0);
        let is_control = matches!(line.source, Source::Field | Source::Toggle);
        let is_relevant = has_term || is_control || reading.is_alert(at) || bare_verdict(line).is_some();
        if !is_relevant || having.is_some_and(|term| term.among(&line.words) == 0.0) || !scorer.considers(at) {
            return None;
        }
        let (verdict, prior) = verdict(scorer, at, asked)?;
        let candidate = Candidate::new(at, 0..line.text.len(), verdict.map(Value::Bool));
        Some(Candidate { describes_itself: true, prior, ..candidate })
    };
    let mut ranked = decision::rank(scorer, reading.lines.iter().enumerate().filter_map(statement).collect());
    // A statement that lacks a part of the question says something else.
    let is_loose = asked != Asked::Holds && scorer.question.essential().count() > 2;
    ranked.retain(|(candidate, fit)| {
        let is_long = reading.lines[candidate.line].source == Source::Prose;
        fit.weakest > 0.3 || is_loose || fit.coverage > if is_long { 0.7 } else { 0.75 }
    });
    ranked
}

/// What a line says to the question, if anything, and how much its kind of line counts.
fn verdict(scorer: &Scorer<'_>, at: usize, asked: Asked) -> Option<(Option<bool>, f32)> {
    let (reading, line) = (scorer.reading, &scorer.reading.lines[at]);
    let matched = line.words.iter().find(|word| scorer.question.essential().any(|term| term.strength(word.stem) > 0.0));
    let byte = matched.map_or(0, |word| word.span.start);
    let control = match line.source {
        Source::Field | Source::Toggle => Some(line.node),
        Source::Prose => None,
        _ => line.run_at(byte).and_then(|run| run.control),
    };
    let Some(control) = control
        .map(|id| reading.tree.node(id))
        .filter(|it| it.role() != Role::Link || asked != Asked::Holds || reading.places[at].rank.is_none())
    else {
        return written_verdict(scorer, at, asked);
    };
    let states = control.states();
    let (verdict, prior) = match (asked, line.source) {
        (Asked::Required, Source::Field | Source::Toggle) => (is_required(reading, at, control), 0.1),
        (Asked::Filled | Asked::On, Source::Field) if asked == Asked::Filled || control.role() == Role::Combobox => {
            (Some(states.filled || texts::field_value(reading, line).is_some()), 0.1)
        }
        (Asked::Expanded, _) => (Some(states.expanded?), 0.1),
        (Asked::Required, _)
        | (Asked::Filled, Source::Toggle | Source::Field)
        | (Asked::Holds | Asked::On, Source::Field) => return None,
        (Asked::Filled, _) => (Some(count(line)? > 0), 0.1),
        (Asked::Offered, Source::Toggle) => (Some(!states.disabled), 0.07),
        (Asked::Offered, _) => match count(line) {
            Some(count) => (Some(count > 0), 0.08),
            None if scorer.question.says("anything|anyone") => return None,
            None => (Some(!states.disabled), 0.0),
        },
        (Asked::Enabled, _) if is_on(control).is_none() || scorer.question.says("button|checkbox|box|field") => {
            (Some(!states.disabled), 0.02)
        }
        (_, Source::Toggle) => (is_on(control), 0.12),
        _ => (Some(is_chosen(reading, at, byte)?), 0.05),
    };
    Some((verdict, prior))
}

/// Many forms mark a required field only with a star, so a bare field is optional only where others are marked.
fn is_required(reading: &Reading<'_>, at: usize, control: Node<'_>) -> Option<bool> {
    let is_marked = |at: usize| {
        let line = &reading.lines[at];
        let above = at
            .checked_sub(1)
            .map(|above| &reading.lines[above])
            .filter(|it| it.source == Source::Text && it.words.len() < 5);
        let name = format!("{} {}", line.name, above.map_or("", |it| it.text.as_str())).to_lowercase();
        reading.tree.node(line.node).states().required || name.contains('*') || name.contains("required")
    };
    let mut fields = (at.saturating_sub(FORM_LINES)..reading.lines.len().min(at + FORM_LINES))
        .filter(|at| reading.lines[*at].source == Source::Field);
    let is_optional = control.name().to_lowercase().contains("optional");
    (is_optional || is_marked(at) || fields.any(is_marked)).then(|| !is_optional && is_marked(at))
}

fn written_verdict(scorer: &Scorer<'_>, at: usize, asked: Asked) -> Option<(Option<bool>, f32)> {
    let (reading, question, line) = (scorer.reading, scorer.question, &scorer.reading.lines[at]);
    if let Some(verdict) = bare_verdict(line) {
        return Some((Some(verdict), 0.08));
    }
    let is_asked = |word: &Word| question.essential().any(|term| term.strength(word.stem) > 0.0);
    let negates = |word: &Word| lexicon::NEGATION.has(word.stem) && !is_asked(word);
    if line.source == Source::Prose {
        let is_denied = line
            .words
            .iter()
            .enumerate()
            .any(|(index, word)| negates(word) && line.words.iter().skip(index + 1).take(4).any(is_asked));
        let is_stated = matches!(asked, Asked::Holds | Asked::Offered)
            || (asked == Asked::Required && line.words.iter().any(|word| question.has(word.stem) && !is_asked(word)));
        let is_supposed = line.text.starts_with("If ") || line.text.ends_with('?');
        return (is_stated && !is_supposed).then_some((Some(!is_denied), -0.1));
    }
    // A line that only repeats the question is a label, and the verdict is in its value.
    let is_label = line.content().all(|word| question.has(word.stem));
    let value = reading.neighbour(at, 1).filter(|next| is_label && !reading.kinship(at, *next).rivals);
    let value = value.map(|next| &reading.lines[next]);
    if let Some(value) = value.filter(|value| value.source == Source::Text && value.words.len() <= 5) {
        let is_none = value.words.first().is_some_and(|word| lexicon::NONE.has(word.stem)) || value.text == "0";
        if let Some(verdict) = bare_verdict(value).or(is_none.then_some(false)) {
            return Some((Some(verdict), 0.08));
        }
    }
    let is_off = line.words.iter().any(negates)
        || count(line) == Some(0)
        || NOT_NOW.iter().any(|phrase| line.text.to_lowercase().contains(phrase))
        || line.text.to_lowercase().ends_with(": off");
    let is_on =
        line.words.iter().any(|word| lexicon::AFFIRMATION.has(word.stem)) || line.text.to_lowercase().ends_with(": on");
    let prior = if line.source == Source::Unwritten { -0.05 } else { 0.0 };
    match asked {
        Asked::Required | Asked::Expanded => None,
        _ if is_off => Some((Some(false), 0.06)),
        Asked::Filled => Some((Some(count(line)? > 0), 0.05)),
        Asked::On | Asked::Enabled if is_on || is_chosen(reading, at, 0) == Some(true) => Some((Some(true), 0.0)),
        Asked::On | Asked::Enabled => None,
        Asked::Holds if reading.places[at].is_header || line.text.ends_with([':', '?']) => None,
        Asked::Holds if value.is_some_and(|value| matches!(value.source, Source::Field | Source::Toggle)) => None,
        Asked::Holds | Asked::Offered => Some((Some(true), prior)),
    }
}

/// A line that is nothing but a yes or a no.
fn bare_verdict(line: &Line) -> Option<bool> {
    match line.text.to_lowercase().as_str() {
        _ if line.source == Source::Toggle || line.control().is_some() => None,
        "yes" | "true" | "on" | "enabled" | "included" | "ja" | "oui" | "sí" | "✓" | "✔" | "✅" => Some(true),
        "no" | "false" | "off" | "disabled" | "none" | "nein" | "non" | "✗" | "✘" | "❌" => Some(false),
        _ => None,
    }
}

/// The counter in a short line, such as "Basket (0)".
fn count(line: &Line) -> Option<u64> {
    let mut numbers = line.words.iter().filter(|word| word.numeric);
    let number = numbers.next().filter(|_| numbers.next().is_none() && line.words.len() <= 5)?;
    slice(&line.text, &number.span).parse().ok().filter(|_| !line.text.contains(['$', '€', '£']))
}
