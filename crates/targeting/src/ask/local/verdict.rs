//! What one line says to a yes-or-no question: a control's state, a label's value, or a statement and its negation.

use tabwire_snapshot::Role;

use super::{
    features::Feature,
    labels::clause,
    lexicon,
    lines::{Line, Source},
    reading::Reading,
    scoring::Scorer,
    states::{is_chosen, is_on},
    texts,
    words::{Word, slice},
};

/// How far away the other fields of a form are looked for.
const FORM_LINES: usize = 60;
pub(super) const TICKS: &[char] = &['✓', '✔', '✅'];
pub(super) const CROSSES: &[char] = &['✗', '✘', '✕', '✖', '❌'];
const NOT_NOW: [&str; 4] = ["fully booked", "out of stock", "sold out", "coming soon"];

/// What a question wants to know of its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Asked {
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

/// What a line says to the question, if anything, and in which way.
pub(super) fn verdict(scorer: &Scorer<'_>, at: usize, asked: Asked) -> Option<(Option<bool>, Feature)> {
    let (reading, line) = (scorer.reading, &scorer.reading.lines[at]);
    let matched = line.words.iter().find(|word| scorer.question.essential().any(|term| term.likeness(word.stem) > 0.0));
    let byte = matched.map_or(0, |word| word.span.start);
    let control = match line.source {
        Source::Field | Source::Toggle => Some(line.node),
        Source::Prose => None,
        _ => line.run_at(byte).and_then(|run| run.control),
    };
    // A link that says "Cancel order" does not say that it is cancelled.
    if asked == Asked::Holds && line.run_at(byte).is_some_and(|run| reading.is_action(line, run)) {
        return None;
    }
    // The title of an entry in a FAQ only asks.
    if line.text.ends_with('?') && line.source != Source::Toggle && !scorer.question.says("link|button|field|question")
    {
        return None;
    }
    let Some(control) = control
        .map(|id| reading.tree.node(id))
        .filter(|it| it.role() != Role::Link || asked != Asked::Holds || reading.places[at].rank.is_none())
    else {
        return written_verdict(scorer, at, asked);
    };
    let states = control.states();
    let question = scorer.question;
    if let Some(reply) = said(&line.text).filter(|_| control.role() == Role::Radio && asked != Asked::Required) {
        return is_on(control)?.then_some((Some(reply), Feature::ByState));
    }
    Some(match (asked, line.source) {
        // "Signature required" is something to tick, and not a box that must be ticked.
        (Asked::Required, Source::Toggle) if line.text.ends_with(" required") || line.text.starts_with("Require") => {
            (is_on(control), Feature::ByState)
        }
        (Asked::Required, Source::Field | Source::Toggle) => (is_required(reading, at), Feature::ByState),
        (Asked::Filled | Asked::On, Source::Field) if asked == Asked::Filled || control.role() == Role::Combobox => {
            let is_secret = control.is_password() && states.filled;
            (Some(is_secret || texts::field_value(reading, line).is_some()), Feature::ByState)
        }
        (Asked::Expanded, _) => (Some(states.expanded?), Feature::ByState),
        (Asked::Required, _) | (Asked::Filled, Source::Toggle | Source::Field) | (Asked::On, Source::Field) => {
            return None;
        }
        (Asked::Holds, Source::Field) => match said(&line.text) {
            Some(reply) => (Some(reply), Feature::ByValue),
            None => (Some(matched.map(|_| true)?), Feature::ByStatement),
        },
        (Asked::Filled, _) => (Some(count(line)? > 0), Feature::ByValue),
        // "Have the terms been accepted?" and "Are cookies allowed?" ask for the tick, not for the box.
        (Asked::Offered, Source::Toggle)
            if question.says("is there|are there|available|offer|offered|option|options|can|come in|one of") =>
        {
            let is_withdrawn = states.disabled
                || ["not available", "unavailable"].iter().any(|it| line.text.to_lowercase().contains(it));
            (Some(!is_withdrawn), if is_withdrawn { Feature::Denied } else { Feature::ByPresence })
        }
        (_, Source::Toggle) if asked != Asked::Enabled || !question.says("button|checkbox|box|field") => {
            (is_on(control), Feature::ByState)
        }
        (Asked::Offered, _) => match count(line) {
            Some(count) => (Some(count > 0), Feature::ByValue),
            None if question.says("anything|anyone|any") => return None,
            None => (Some(!states.disabled), if states.disabled { Feature::ByState } else { Feature::ByPresence }),
        },
        (Asked::Enabled, _) if question.says("button|checkbox|box|field|link") => {
            (Some(!states.disabled), Feature::ByState)
        }
        // "Has Ada 2FA enabled?" is not about the link to Ada.
        (Asked::Enabled, _)
            if control.role() == Role::Link && is_on(control).is_none() && !reading.places[at].column.is_empty() =>
        {
            return None;
        }
        (Asked::Enabled, _) if is_on(control).is_none() => (Some(!states.disabled), Feature::ByPresence),
        // "Any" asks about the rows of a list, and not about the menu item that has their name.
        (Asked::On, _) if question.says("any") => return None,
        _ => (Some(is_chosen(reading, at, byte).or_else(|| is_passed_over(reading, at, byte))?), Feature::ByState),
    })
}

/// `Some(false)` if another link of the same menu is marked as the chosen one.
fn is_passed_over(reading: &Reading<'_>, at: usize, byte: usize) -> Option<bool> {
    let menu = reading
        .around(reading.lines[at].node_at(byte))
        .take(5)
        .find(|it| it.descendants().take(60).filter(|it| it.is_operable()).count() > 1)?;
    let mut others = reading
        .lines_in(menu.id())
        .take(30)
        .flat_map(|other| reading.lines[other].runs.iter().map(move |run| (other, run)));
    others
        .any(|(other, run)| run.control.is_some() && is_chosen(reading, other, run.span.start) == Some(true))
        .then_some(false)
}

/// Many forms mark a required field only with a star, so a bare field is optional only where others are marked.
fn is_required(reading: &Reading<'_>, at: usize) -> Option<bool> {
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
    let is_optional = reading.lines[at].name_words.iter().any(|word| lexicon::OPTIONAL.has(word.stem));
    (is_optional || is_marked(at) || fields.any(is_marked)).then(|| !is_optional && is_marked(at))
}

fn written_verdict(scorer: &Scorer<'_>, at: usize, asked: Asked) -> Option<(Option<bool>, Feature)> {
    let (reading, question, line) = (scorer.reading, scorer.question, &scorer.reading.lines[at]);
    // "Default: false" gives its value in its own line.
    let valued = line.text.rsplit_once(": ").and_then(|(_, value)| said(value));
    if let Some(verdict) = bare_verdict(line).or(valued) {
        return Some((Some(verdict), Feature::ByValue));
    }
    let is_asked = |word: &Word| question.essential().any(|term| term.strength(word.stem) > 0.0);
    // "Closes" and "fails" have the stems of "closed" and "failed".
    let is_present = |word: &Word| ["es", "ing", "ls"].iter().any(|it| slice(&line.text, &word.span).ends_with(it));
    let negates = |word: &Word| {
        lexicon::NEGATION.has(word.stem)
            && !is_asked(word)
            && (!is_present(word) || slice(&line.text, &word.span).eq_ignore_ascii_case("nothing"))
    };
    // "Gluten-free" has no gluten.
    let is_free_of = !question.says("free")
        && line
            .words
            .iter()
            .any(|it| is_asked(it) && slice(&line.text, &(it.span.end..line.text.len())).starts_with("-free"));
    if line.source == Source::Prose {
        let is_denied = line.words.iter().enumerate().any(|(index, word)| {
            // The "required" of "is not required" names the state, and so is no essential term.
            let is_state = line.words.get(index + 1).is_some_and(|next| question.has(next.stem));
            negates(word)
                && !is_emphasis(line, index)
                && (is_state || line.words.iter().skip(index + 1).take(4).any(is_asked))
        }) || line.words.windows(3).any(|it| is_asked(&it[0]) && it[1].stop && negates(&it[2]))
            || is_free_of;
        // A sentence about the subject does not say that it is "available" or "required" unless it has that word.
        let has_state = line.words.iter().any(|word| question.has(word.stem) && !is_asked(word));
        let is_stated = match asked {
            Asked::Holds => true,
            Asked::Offered => has_state || is_denied || !question.says("available|allowed|accepted|anyone|anything"),
            _ => asked == Asked::Required && has_state,
        };
        let is_supposed = line.text.starts_with("If ");
        // What will be is not so yet.
        let is_to_come = line
            .words
            .windows(2)
            .any(|it| slice(&line.text, &it[0].span) == "will" && slice(&line.text, &it[1].span) == "be");
        let is_denied = is_denied || (is_to_come && question.says("already|yet|now"));
        let is_optional = asked == Asked::Required && line.words.iter().any(|it| lexicon::OPTIONAL.has(it.stem));
        let is_denied = is_denied != is_optional;
        return (is_stated && !is_supposed)
            .then_some((Some(!is_denied), if is_denied { Feature::Denied } else { Feature::ByStatement }));
    }
    // A line that only repeats the question is a label, and the verdict is in its value.
    let is_label = line.content().all(|word| question.terms.iter().any(|term| term.likeness(word.stem) > 0.0));
    let value = reading.neighbour(at, 1).filter(|next| is_label && !reading.kinship(at, *next).rivals);
    let value = value.map(|next| &reading.lines[next]);
    if let Some(value) = value.filter(|value| value.source == Source::Text && value.words.len() <= 5) {
        let is_none = value.words.first().is_some_and(|word| lexicon::NONE.has(word.stem)) || value.text == "0";
        if let Some(verdict) = bare_verdict(value).or(is_none.then_some(false)) {
            return Some((Some(verdict), Feature::ByValue));
        }
    }
    let denies = |(index, word): (usize, &Word)| {
        let is_before = line.words[index + 1..].iter().take(4).any(is_asked);
        negates(word) && (line.words.len() <= 6 || is_before || line.words[clause(line, &word.span)].len() <= 3)
    };
    let is_off = line.words.iter().enumerate().any(denies)
        || count(line) == Some(0)
        || line.words.windows(2).any(|pair| slice(&line.text, &pair[0].span) == "0" && is_asked(&pair[1]))
        || is_free_of
        || is_not_now(line)
        || line.text.starts_with(CROSSES);
    let is_on = line.words.iter().any(|word| lexicon::AFFIRMATION.has(word.stem));
    // The words beside a field or a switch ask, and the control answers.
    let is_control = |other: usize| matches!(reading.lines[other].source, Source::Field | Source::Toggle);
    let is_unnamed_switch = |other: usize| {
        reading.lines.get(other).is_some_and(|it| it.source == Source::Toggle && it.words.is_empty())
            && reading.places[other].column.is_empty()
            && reading.kinship(at, other).lines <= 3
    };
    let labels_control = asked == Asked::Holds
        && (reading.neighbour(at, 1).is_some_and(|next| is_label && is_control(next))
            || (at + 1..at + 3).any(is_unnamed_switch));
    match asked {
        Asked::Required | Asked::Expanded => None,
        _ if is_off => Some((Some(false), Feature::Denied)),
        Asked::Filled => Some((Some(count(line)? > 0), Feature::ByValue)),
        Asked::On if question.says("any") => None,
        Asked::On | Asked::Enabled if is_on || is_chosen(reading, at, 0) == Some(true) => {
            Some((Some(true), Feature::ByValue))
        }
        Asked::On | Asked::Enabled => None,
        Asked::Holds if reading.places[at].is_header || line.ends_in_colon() => None,
        _ if labels_control => None,
        // A cell that has nothing but the question's words is its record's state.
        Asked::Holds if is_label && !reading.places[at].column.is_empty() => Some((Some(true), Feature::ByValue)),
        Asked::Holds => Some((Some(true), Feature::ByStatement)),
        Asked::Offered if question.says("anyone|anything") => Some((Some(count(line)? > 0), Feature::ByValue)),
        Asked::Offered if reading.is_alert(at) && question.mentions(&lexicon::ALERT) => {
            Some((Some(true), Feature::ByState))
        }

        // A header or any other cell of the subject's row offers nothing.
        Asked::Offered if reading.places[at].is_header && !question.says("column|field|is there") => None,
        Asked::Offered => line
            .words
            .iter()
            .any(|word| question.terms.iter().any(|it| it.likeness(word.stem) > 0.0))
            .then_some((Some(true), Feature::ByPresence)),
    }
}

/// Whether a line says that something cannot be had at present.
pub(super) fn is_not_now(line: &Line) -> bool {
    NOT_NOW.iter().any(|phrase| line.text.to_lowercase().contains(phrase))
}

/// "Not only" and "not just" deny nothing.
fn is_emphasis(line: &Line, negation: usize) -> bool {
    line.words.get(negation + 1).is_some_and(|next| matches!(slice(&line.text, &next.span), "only" | "just"))
}

/// A line that is nothing but a yes or a no.
pub(super) fn bare_verdict(line: &Line) -> Option<bool> {
    said(&line.text).filter(|_| line.source != Source::Toggle && line.control().is_none())
}

fn said(text: &str) -> Option<bool> {
    // A mark may come with a word, a version or a footnote, as in "✕ No *".
    let opens_with = |marks: &[char]| {
        text.starts_with(marks) && text.split(' ').count() <= 3 && text.matches(char::is_alphabetic).count() <= 3
    };
    match text.to_lowercase().as_str() {
        "yes" | "true" | "on" | "enabled" | "included" | "ja" | "oui" | "sí" => Some(true),
        "no" | "false" | "off" | "disabled" | "none" | "nein" | "non" => Some(false),
        _ if opens_with(TICKS) => Some(true),
        _ if opens_with(CROSSES) => Some(false),
        _ => None,
    }
}

/// The counter in a short line, such as "Basket (0)".
fn count(line: &Line) -> Option<u64> {
    let mut numbers = line.words.iter().filter(|word| word.numeric);
    let number = numbers.next().filter(|_| numbers.next().is_none() && line.words.len() <= 5)?;
    // The 0 of "db-0" is a part of a name.
    if slice(&line.text, &(0..number.span.start)).ends_with(['-', '_', '#']) {
        return None;
    }
    slice(&line.text, &number.span).replace(',', "").parse().ok().filter(|_| !line.text.contains(['$', '€', '£']))
}
