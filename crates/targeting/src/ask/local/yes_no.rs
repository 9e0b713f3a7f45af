//! Yes-or-no questions: what they ask of their subject, and the lines that answer them.

use super::{
    absence,
    candidate::Candidate,
    evidence::{answer, quote},
    features::Feature,
    lexicon,
    lines::{Line, Source},
    mentions,
    question::Question,
    reading::Reading,
    scoring::{Scorer, Signal},
    sheet::{Row, Sheet},
    term::{Part, Term},
    texts,
    verdict::{Asked, bare_verdict, is_not_now, verdict},
    words::{Stem, Word, slice},
};
use crate::ask::answer::{Answer, Value};

/// A line that fits this much worse than the best is not heard.
const STRAY: f32 = 0.3;

/// The words that ask for each state, and those that ask for its opposite.
const STATES: [(Asked, &str, &str); 6] = [
    (Asked::Required, "required|mandatory|compulsory|obligatoire|obligatorio|pflichtfeld", "optional"),
    (Asked::Filled, "filled|entered|typed|prefilled|populated", "empty|blank"),
    (Asked::Expanded, "expanded", "collapsed"),
    (Asked::Enabled, "enabled|clickable", "disabled|greyed|grayed"),
    (
        Asked::On,
        "checked|ticked|selected|preselected|chosen|applied|active|activated|pressed|turned|switched|toggled|opted|coché|cochée|activé|activado|marcado|aktiviert|ausgewählt",
        "unchecked|unticked|deselected|inactive|off",
    ),
    (
        Asked::Offered,
        "available|offered|offer|offers|possible|allowed|allow|accepted|accept|supported|support|exist|exists|able|let|lets|way",
        "unavailable",
    ),
];

/// The statements that match the question, and those that match it with one word contradicted. If the page lacks the
/// question's words there are none, rather than a "no", because the page may say the same thing in other words.
pub(super) fn verdicts(reading: &Reading<'_>, question: &Question) -> Sheet {
    let (asked, inverted, question) = take_state(reading, question);
    let (scorer, mut sheet) = (Scorer::new(reading, &question), Sheet::default());
    sheet.add(&scorer, statements(&scorer, asked, None));
    sheet.add(&scorer, absence::denials(&scorer, asked));
    for (index, term) in question.terms.iter().enumerate().filter(|(_, term)| term.part == Part::Plain).take(8) {
        let (same, mut contrary) = lexicon::sides(term.stem);
        contrary.extend(other_values(&scorer, index));
        for (mut forms, contradicts) in [(same, false), (contrary, true)] {
            forms.retain(|stem| *stem != term.stem);
            let Some(stem) = forms.first().copied().filter(|_| !contradicts || asked != Asked::Offered) else {
                continue;
            };
            let mut varied = question.clone();
            varied.terms[index] =
                Term { stem, forms, guesses: Default::default(), cosines: Default::default(), ..term.clone() };
            let scorer = Scorer::new(reading, &varied);
            let vary = |mut candidate: Candidate| {
                if contradicts {
                    // "Not closed" does not make it merged.
                    candidate.value.take().filter(|value| *value == Value::Bool(true))?;
                    candidate.value = Some(Value::Bool(false));
                }
                candidate.mark(if contradicts { Feature::Contradicted } else { Feature::Reworded }, true);
                Some(candidate)
            };
            let found = statements(&scorer, asked, Some(&varied.terms[index]));
            sheet.add(&scorer, found.into_iter().filter_map(vary).collect());
        }
    }
    // Half of all stray lines give the right verdict by luck, and the networks would learn to guess by them.
    let best = sheet.rows.iter().map(|row| row.standing.score).fold(0.0, f32::max);
    let in_sentence = |row: &Row| row.get(Feature::LooseCoverage);
    let fullest = sheet.rows.iter().filter(|row| row.has(Feature::InProse)).map(in_sentence).fold(0.0, f32::max);
    sheet.rows.retain(|row| {
        row.standing.score >= best - STRAY && (!row.has(Feature::InProse) || in_sentence(row) >= fullest - STRAY)
    });
    // Whether something fails to hold "if" something else does takes reasoning.
    if question.says("if|unless") {
        sheet.rows.retain(|row| row.value != Some(Value::Bool(false)) || row.has(Feature::ByState));
    }
    // What one record lacks says nothing where another line has all of the question.
    if sheet
        .rows
        .iter()
        .any(|row| row.has(Feature::Yes) && !row.has(Feature::Contradicted) && row.get(Feature::Weakest) >= 0.8)
    {
        sheet.rows.retain(|row| {
            ![Feature::Contrasted, Feature::NameUnlisted, Feature::OtherValue].into_iter().any(|it| row.has(it))
        });
    }
    // That a line has the question's words proves nothing where another line denies them.
    let denies = |row: &&Row| row.has(Feature::Denied) || row.has(Feature::Contradicted);
    let denial = sheet.rows.iter().filter(denies).map(|row| row.standing.score).fold(0.0, f32::max);
    let sort = match asked {
        Asked::Holds => Feature::AsksTruth,
        Asked::Offered => Feature::AsksOffer,
        _ => Feature::AsksState,
    };
    for row in &mut sheet.rows {
        let is_overruled = row.is_mention() && !row.has(Feature::Contradicted) && row.standing.score <= denial + 0.08;
        let marks = [(Feature::Overruled, is_overruled), (Feature::Inverted, inverted), (sort, true)];
        row.features.extend(marks.into_iter().filter(|(_, holds)| *holds).map(|(feature, _)| (feature, 1.0)));
        if let Some(Value::Bool(yes)) = &mut row.value {
            *yes ^= inverted;
        }
    }
    sheet
}

/// The state asked for, whether the question is negative, and the question without the words for either.
fn take_state(reading: &Reading<'_>, question: &Question) -> (Asked, bool, Question) {
    let mut rest = question.clone();
    // Where a table has the column "Active", that is where the answer is.
    let heads_column = |term: &Term| {
        let mut headers = reading.places.iter().flat_map(|place| place.column.clone()).map(|at| &reading.lines[at]);
        headers.any(|line| line.text.eq_ignore_ascii_case(&term.written))
    };
    let mut take = |words: &str| {
        let is_listed = |term: &&mut Term| {
            // "Was the code accepted?" asks what happened, and not what is offered.
            !(term.written == "accepted" && question.starts_with("was|were|has|have|did"))
                && term.part != Part::Name
                && words.split('|').any(|word| word == term.written)
                && !heads_column(term)
        };
        rest.terms.iter_mut().filter(is_listed).map(|term| term.part = Part::Incidental).count() > 0
    };
    let is_sold_out = question.says("sold out") && !question.says("if|when");
    let mut inverted = take("not|no") ^ ((question.says("out of stock") && take("out")) || is_sold_out);
    let is_usable = question.starts_with("can") && question.says("pressed|clicked") && take("pressed|clicked|right");
    let stated = STATES.iter().find_map(|(asked, plain, opposite)| {
        let (plain, opposite) = (take(plain), take(opposite));
        inverted ^= opposite && !question.says("ticked off|checked off");
        (plain || opposite).then_some(*asked)
    });
    let asked = stated.unwrap_or(match () {
        () if is_usable => Asked::Enabled,
        () if question.says("any text|a query|a value") && take("text|query|value") => Asked::Filled,
        () if question.ends_with("on") || question.says("on for|on by|on when") => Asked::On,
        () if question.starts_with("can|could|may") || question.says("is there|are there|any|anyone|anything") => {
            Asked::Offered
        }
        () if question.starts_with("does|do") && question.says("have|contain|show|include|list|mention|provide") => {
            Asked::Offered
        }
        () if question.says("come in|one of the options") => Asked::Offered,
        () if question.says("shown|displayed|visible|present|listed|mentioned|link|ask") => Asked::Offered,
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

/// "Is there an error message?" is answered by an alert's markup, since its words seldom say what it is.
pub(super) fn alert(reading: &Reading<'_>, question: &Question) -> Option<Answer> {
    let is_asked = question.starts_with("is there a|is there an|is there any|are there any")
        && question.mentions(&lexicon::ALERT)
        && question.is_only_about(&[&lexicon::ALERT]);
    let is_shown = |(at, line): &(usize, &Line)| {
        matches!(line.source, Source::Text | Source::Prose) && line.words.len() > 1 && reading.is_alert(*at)
    };
    let (_, line) = reading.lines.iter().enumerate().take_while(|_| is_asked).find(is_shown)?;
    Some(answer(Some(Value::Bool(true)), 0.8, quote(line, 0..0)))
}

/// "Is Lyon the capital?", where the page has the label "Capital": whether its value is the one named.
pub(super) fn compare(reading: &Reading<'_>, question: &Question) -> Option<Answer> {
    let (_, inverted, question) = take_state(reading, question);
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
    plain().next().and(names.first()).filter(|_| !question.says("in|among|under|than"))?;
    let values: Vec<&Line> = (0..reading.lines.len()).filter(is_value).map(|at| &reading.lines[at]).collect();
    let named = values.iter().find(|line| names.iter().all(|name| name.among(&line.words) > 0.0));
    // A missing name means no only where the question equates it with the label. In "Is Ada a member?" the label may
    // list only some members, and in "Has Ada's order shipped?" the name is the subject.
    let equates = question.starts_with("is|was") && question.says("the") && !question.says("a|an");
    if named.is_none() && !equates {
        return None;
    }
    Some(answer(Some(Value::Bool(named.is_some() != inverted)), 0.85, quote(named.or(values.first())?, 0..0)))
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

fn statements(scorer: &Scorer<'_>, asked: Asked, having: Option<&Term>) -> Vec<Candidate> {
    let reading = scorer.reading;
    let statement = |(at, line): (usize, &Line)| {
        let has_term = scorer.question.essential().any(|term| term.like(&line.words) > 0.0);
        let is_control = matches!(line.source, Source::Field | Source::Toggle);
        let is_in_grid = asked == Asked::Offered && !reading.places[at].column.is_empty();
        let is_relevant = has_term
            || is_control
            || reading.is_alert(at)
            || bare_verdict(line).is_some()
            || is_in_grid
            || asked == Asked::Offered && is_not_now(line);
        if !is_relevant || having.is_some_and(|term| term.among(&line.words) == 0.0) || !scorer.considers(at) {
            return None;
        }
        let (verdict, way) = verdict(scorer, at, asked)?;
        let mut candidate = Candidate::new(at, 0..line.text.len(), verdict.map(Value::Bool));
        let prior = match way {
            Feature::ByState | Feature::ByValue => 0.1,
            Feature::Denied => 0.06,
            _ => 0.0,
        };
        let unasked = line.content().filter(|word| !scorer.question.has(word.stem)).count();
        candidate.weigh(way, true, prior).mark(Feature::Yes, verdict == Some(true));
        candidate.mark(Feature::Hedged, line.words.iter().any(|word| lexicon::HEDGE.has(word.stem)));
        candidate.mark(Feature::HasNegation, line.words.iter().any(|word| lexicon::NEGATION.has(word.stem)));
        candidate.mark(
            Feature::Refusal,
            line.words.iter().any(|it| lexicon::REFUSAL.has(it.stem) && !scorer.question.has(it.stem)),
        );
        let is_yes = verdict == Some(true);
        let is_future = |word: &Word| matches!(slice(&line.text, &word.span), "will" | "would" | "before" | "until");
        let is_other_name = |word: &Word| word.capital && word.span.start > 0 && !scorer.question.has(word.stem);
        candidate.mark(Feature::BareLabel, is_yes && unasked == 0 && !is_control);
        candidate.mark(Feature::InProseYes, is_yes && line.source == Source::Prose);
        candidate.mark(Feature::Future, line.words.iter().any(is_future) && !scorer.question.says("will"));
        candidate.mark(Feature::OtherName, line.content().any(is_other_name));
        candidate.set(Feature::Unaccounted, (unasked as f32).ln_1p() / 2.0);
        Some(Candidate { describes_itself: true, ..candidate })
    };
    // Any line gives a yes or a no, so one that lacks much of the question would only be a guess. A line that says yes
    // merely by being there is suspect unless it has all of it, in no other words.
    let grounded = |mut candidate: Candidate| {
        let fit = scorer.fit(&candidate);
        let is_prose = reading.lines[candidate.line].source == Source::Prose;
        let is_found = |((term, signal), lines): ((&Term, &Signal), &usize)| {
            let is_in_sentence = signal.line == candidate.line || Scorer::is_topic(reading, term);
            let is_named = *lines > 0 || (signal.direct > 0.0 && reading.is_alert(candidate.line));
            term.part == Part::Incidental || (is_named && signal.closeness >= 0.5 && (is_in_sentence || !is_prose))
        };
        let missing =
            scorer.question.terms.iter().zip(&fit.signals).zip(&scorer.frequencies).filter(|it| !is_found(*it));
        let spare = if asked == Asked::Holds { 0 } else { scorer.question.essential().count() / 3 };
        let line = &reading.lines[candidate.line];
        let is_cell = candidate.has(Feature::ByValue)
            && asked == Asked::Holds
            && line.content().all(|it| scorer.question.has(it.stem));
        let is_mention = is_prose
            || (is_cell && line.source == Source::Text)
            || candidate.has(Feature::ByStatement)
            || candidate.has(Feature::ByPresence);
        let is_ungrounded = is_mention && missing.count() > spare;
        candidate.weigh(Feature::Ungrounded, is_ungrounded, -0.1);
        let is_yes = candidate.has(Feature::Yes) && (candidate.has(Feature::ByStatement) || is_prose);
        let is_unproven = is_yes && mentions::is_unproven(scorer, &candidate, &fit)
            || candidate.has(Feature::Yes) && mentions::is_only_promised(scorer, line)
            || is_prose && candidate.has(Feature::Denied) && mentions::denies_another_thing(scorer, line);
        candidate.mark(Feature::Unproven, is_unproven);
        candidate.mark(Feature::Restates, is_mention && !is_ungrounded && mentions::restates(scorer, line));
        (fit.coverage >= 0.4).then_some(candidate)
    };
    reading.lines.iter().enumerate().filter_map(statement).filter_map(grounded).collect()
}
