//! The stretches of a page that could answer a text question.

use tabwire_snapshot::Role;

use super::{
    candidate::Candidate,
    entities::is_given_name,
    features::Feature,
    inflections,
    labels::covered,
    lexicon,
    lines::{Line, Source},
    reading::Reading,
    scoring::Scorer,
    spans,
    states::{is_on, is_sorted_by},
    stretches::{Stretch, stretches},
    term::Part,
    text_features::{looks, standing},
    wanted::Wanted,
    words::{Word, slice},
};
use crate::{
    ask::answer::Value,
    notation::{moments, times_of_day},
    words::is_in,
};

pub(super) fn texts(scorer: &Scorer<'_>) -> Vec<Candidate> {
    let (reading, wanted, mut candidates) = (scorer.reading, Wanted::of(scorer.question), Vec::new());
    // A table that compares things has one in each column.
    let may_be_column = scorer.question.starts_with("which") || scorer.question.selection.is_some();
    for (at, line) in reading.lines.iter().enumerate().filter(|(at, _)| scorer.considers(*at)) {
        match line.source {
            Source::Field if scorer.question.says("placeholder") => {
                let text = reading.tree.node(line.node).attribute("placeholder").filter(|it| !it.trim().is_empty());
                let mut candidate = Candidate::new(at, 0..0, text.map(|it| Value::Text(it.trim().to_owned())));
                candidate.weigh(Feature::Placeholder, true, 0.2);
                candidates.push(candidate);
            }
            Source::Field => {
                let value = field_value(reading, line).map(|value| Value::Text(value.to_owned()));
                let mut candidate = Candidate::new(at, 0..line.text.len(), value);
                candidate.prior = if candidate.value.is_some() { 0.03 } else { -0.03 };
                candidate.mark(Feature::WholeLine, true);
                // A field holds what was typed, however odd that is.
                let is_named =
                    scorer.question.essential().any(|it| it.part == Part::Head && it.among(&line.name_words) > 0.0);
                let fits = candidate.value.is_none() || looks(scorer, &wanted, &mut candidate);
                candidates.extend((fits || is_named).then_some(candidate));
            }
            Source::Toggle => {
                let is_ticked = is_on(reading.tree.node(line.node)) == Some(true);
                // An option that is not ticked answers only a question that describes it.
                let is_described = scorer.picks[at].sureness > 0.0
                    || scorer.question.essential().any(|it| it.among(&line.words) > 0.0);
                let all = if is_ticked || is_described {
                    stretches(line, scorer.question, reading.locale)
                } else {
                    Vec::new()
                };
                for mut found in all.iter().filter_map(|it| candidate(scorer, &wanted, at, it, false)) {
                    found.mark(Feature::OptionOn, is_ticked).weigh(Feature::OptionOff, !is_ticked, -0.1);
                    candidates.push(found);
                }
            }
            Source::Text if is_avatar(reading, at) || is_prompt(line) && !wanted.title => {}
            Source::Text | Source::Prose
                if !reading.places[at].is_header
                    || reading.places[at].rank.is_some()
                    || is_sorted_by(reading, at)
                    || may_be_column =>
            {
                let all = stretches(line, scorer.question, reading.locale);
                for stretch in &all {
                    let is_inside = |other: &&Stretch| {
                        let (ours, theirs) = (&stretch.span, &other.span);
                        theirs != ours && ours.start <= theirs.start && theirs.end <= ours.end
                    };
                    let is_divisible = all.iter().filter(is_inside).any(|it| !it.is_only_grammar());
                    candidates.extend(candidate(scorer, &wanted, at, stretch, is_divisible));
                }
            }
            _ => {}
        }
    }
    candidates
}

/// Whether a text only stands where a value is missing.
fn is_blank(text: &str) -> bool {
    let missing = text.to_lowercase();
    let missing = missing.strip_prefix("not ").map(|it| it.trim_start_matches("yet ").trim_end_matches(" in"));
    matches!(text, "-" | "--" | "N/A" | "n/a")
        || missing
            .is_some_and(|it| is_in("set filled provided specified given entered configured connected assigned", it))
}

/// Whether a line only asks for a choice, as "Select a license file" does.
fn is_prompt(line: &Line) -> bool {
    matches!(&line.words[..], [verb, article, ..] if lexicon::PROMPT.has(verb.stem) && is_in("a an", slice(&line.text, &article.span)))
}

/// Whether a line is the initials of the name after it, as drawn in place of a portrait.
fn is_avatar(reading: &Reading<'_>, at: usize) -> bool {
    let initials = |line: &Line| line.text.split(' ').take(2).flat_map(|word| word.chars().next()).collect::<String>();
    let text = &reading.lines[at].text;
    text.len() == 2 && reading.lines.get(at + 1).is_some_and(|next| initials(next) == *text)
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

fn candidate(
    scorer: &Scorer<'_>,
    wanted: &Wanted,
    at: usize,
    stretch: &Stretch,
    is_divisible: bool,
) -> Option<Candidate> {
    let (reading, question, line) = (scorer.reading, scorer.question, &scorer.reading.lines[at]);
    let span = stretch.span.clone();
    let (text, own) = (slice(&line.text, &span), covered(line, &span));
    let content: Vec<&Word> = line.words[own.clone()].iter().filter(|word| !word.stop).collect();
    let repeated =
        content.iter().filter(|word| question.essential().any(|term| term.strength(word.stem) > 0.0)).count();
    let run = line.run_at(span.start).filter(|run| run.control.is_some());
    let is_bare_action =
        line.source == Source::Text && text == line.text && is_in("Edit Change Remove Delete Copy", text);
    if !wanted.control
        && (is_bare_action || run.is_some_and(|run| span.end <= run.span.end && reading.is_action(line, run)))
    {
        return None;
    }
    let is_link = run.is_some_and(|run| run.span == span);
    let is_title =
        wanted.title && ((reading.levels[at] > 0 && own.len() == line.words.len()) || (is_link && own.len() > 1));
    let says_none = own.len() <= 4 && content.first().is_some_and(|word| lexicon::NONE.has(word.stem));
    if (says_none && own.len() > 1) || is_blank(text) && !question.mentions(&lexicon::STATUS) {
        return Some(Candidate::new(at, span, None));
    }
    // What repeats the question is its label or its subject, not its answer.
    if own.is_empty()
        || (content.is_empty() && (own.len() > 1 || own.len() < line.words.len()))
        || (repeated > 0 && repeated == content.len())
    {
        return None;
    }
    let is_dated =
        || moments(&line.text, reading.locale).iter().any(|it| it.span.start <= span.start && span.end <= it.span.end);
    let opens_sentence = own.len() == 1 && own.start == 0 && line.words.len() > 3 && stretch.is_only_grammar();
    let is_plain_word = opens_sentence
        && line
            .words
            .first()
            .is_some_and(|word| reading.meanings.is_common(word.stem) && !reading.proper_names().is_proper(word));
    if is_plain_word || (!wanted.date && wanted.form.is_none() && own.len() <= 6 && is_dated()) {
        return None;
    }
    // A time without its "pm" is another time.
    if text.contains(char::is_numeric)
        && times_of_day(&line.text).iter().any(|it| it.start <= span.start && span.end <= it.end && *it != span)
    {
        return None;
    }
    // A part of a path, a file name or a hyphenated name is not a value.
    let joins = |mark: Option<char>, next: Option<char>| {
        mark.is_some_and(|it| "-_.".contains(it)) && next.is_some_and(char::is_alphanumeric)
    };
    let (mut ahead, mut behind) =
        (slice(&line.text, &(0..span.start)).chars().rev(), slice(&line.text, &(span.end..line.text.len())).chars());
    let is_torn = joins(ahead.next(), ahead.next()) || joins(behind.next(), behind.next());
    let is_cut_off = text.ends_with(['.', '_', '/'])
        && slice(&line.text, &(span.end..line.text.len())).starts_with(char::is_alphanumeric);
    if is_cut_off || is_torn && stretch.is_only_grammar() && line.source != Source::Prose {
        return None;
    }
    let is_surname =
        line.source == Source::Prose && question.entities.0[0] > 0.4 && stretch.cuts.contains(&Feature::Unshortened);
    let full = match &line.words[own.clone()] {
        [word] if is_surname => reading.proper_names().in_full(&reading.lines, word),
        _ => None,
    };
    let mut candidate = Candidate::new(at, span.clone(), Some(Value::Text(full.unwrap_or(text).to_owned())));
    let before = own
        .start
        .checked_sub(1)
        .map(|it| &line.words[it])
        .filter(|it| it.capital && !it.stop && it.span.end + 1 == span.start);
    candidate.mark(Feature::DropsName, before.is_some_and(|it| is_given_name(it, &reading.meanings)));
    candidate.mark(
        Feature::OpensWithName,
        content.first().is_some_and(|it| it.capital && is_given_name(it, &reading.meanings)),
    );
    candidate.mark(Feature::Surname, full.is_some()).mark(Feature::HasSeparator, text.contains(['·', '|', '•']));
    candidate.mark(Feature::Calendar, inflections::spellings(&text.to_lowercase()).next().is_some() && !wanted.date);
    candidate.mark(Feature::Torn, is_torn);
    candidate.mark(Feature::HoldsLabel, text.contains(": ") && is_divisible);
    let is_button = run.and_then(|run| run.control).is_some_and(|id| reading.tree.node(id).role() == Role::Button);
    candidate.mark(Feature::IsHeader, reading.places[at].is_header);
    candidate.prior = -0.02 * reading.places[at].rank.unwrap_or(0).min(2) as f32;
    for cut in &stretch.cuts {
        candidate.mark(*cut, true);
    }
    let share = if is_title { 0.0 } else { repeated as f32 / content.len().max(1) as f32 };
    candidate.prior -= 0.3 * share + if own.len() > 12 { 0.1 } else { 0.0 };
    candidate.set(Feature::Repeats, 2.0 * share).weigh(Feature::Divisible, is_divisible, -0.04);
    candidate.prior -= if is_button && !wanted.control { 0.12 } else { 0.0 };
    candidate.prior -= if stretch.cuts.iter().all(|cut| spans::CUTS.contains(cut)) { 0.08 } else { 0.0 };
    let is_fragment = stretch.is_only_grammar() && (opens_sentence || run.is_some());
    candidate.weigh(Feature::CutsName, is_fragment, -0.12);
    candidate.weigh(Feature::Exclaims, text.ends_with(['?', '!']) && !is_title, -0.15);
    candidate.mark(Feature::Title, is_title).implied.extend(is_title.then_some(&lexicon::TITLE));
    candidate.describes_itself = is_title;
    candidate.mark(Feature::OpensWithStop, line.words.get(own.start).is_some_and(|it| it.stop && !it.capital));
    let has_tally = text.rsplit_once(" (").is_some_and(|(_, count)| count.trim_end_matches(')').parse::<u32>().is_ok());
    candidate.weigh(Feature::EndsInTally, has_tally, -0.05);
    standing(scorer, wanted, &mut candidate, &content);
    looks(scorer, wanted, &mut candidate).then_some(candidate)
}
