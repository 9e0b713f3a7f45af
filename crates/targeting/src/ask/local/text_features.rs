//! The features of a text value: what it looks like, and what it is to the page.

use tabwire_snapshot::Role;

use super::{
    bounds::is_default,
    candidate::Candidate,
    entities::Entities,
    features::Feature,
    forms::{form, phone_number},
    labels::covered,
    lexicon::{self, Class},
    lines::{Run, Source},
    scoring::Scorer,
    states::{is_chosen, is_sorted_by},
    wanted::Wanted,
    words::{Word, slice},
};
use crate::{notation::times_of_day, text::is_identifier};

/// Notes what a text is to the page where no label says so: its subject, a status, or the chosen one of several.
pub(super) fn standing(scorer: &Scorer<'_>, wanted: &Wanted, candidate: &mut Candidate, content: &[&Word]) {
    let (reading, question, at) = (scorer.reading, scorer.question, candidate.line);
    let is_headline = reading.headline == Some(at);
    let is_in_title =
        !content.is_empty() && content.iter().all(|word| reading.title.iter().any(|it| it.stem == word.stem));
    candidate.mark(Feature::AsksSubject, wanted.subject).weigh(Feature::IsSubject, wanted.subject && is_headline, 0.3);
    candidate.weigh(Feature::TitlesPage, wanted.subject && is_in_title, 0.15);
    let is_status =
        content.len() <= 2 && !content.is_empty() && content.iter().all(|it| lexicon::STANDING.has(it.stem));
    candidate
        .mark(Feature::IsStatus, is_status && question.mentions(&lexicon::STATUS))
        .implied
        .extend(is_status.then_some(&lexicon::STATUS));
    let is_sorted = question.says("sorted|sort|ordered") && is_sorted_by(reading, at);
    candidate.implied.extend(is_sorted.then_some(&lexicon::SORT));
    let is_current = question.says("selected|active|current|currently|open")
        && is_chosen(reading, at, candidate.span.start) == Some(true);
    let line = &reading.lines[at];
    let is_sentence = candidate.span.len() + 1 >= line.text.len()
        && content.len() > 1
        && content[1..].iter().any(|it| !it.capital && !it.numeric);
    candidate.mark(Feature::AsksDescription, wanted.description);
    candidate.weigh(Feature::DescriptionAgrees, wanted.description && is_sentence, 0.15);
    let asks_for_message = question.says("message|banner|notice|warning|error|alert|toast");
    let is_message =
        reading.looks_like_alert(at) || reading.around(line.node).take(4).any(|it| it.role() == Role::Status);
    candidate.weigh(
        Feature::WholeMessage,
        asks_for_message && is_message && candidate.span.len() == line.text.len(),
        0.15,
    );
    // The first of two elements in a line is mostly the label of the second.
    let pair = <&[Run; 2]>::try_from(&line.runs[..]).ok();
    candidate.mark(Feature::OpensPair, pair.is_some_and(|[first, _]| first.span == candidate.span));
    candidate.mark(Feature::EndsPair, pair.is_some_and(|[_, second]| second.span == candidate.span));
    candidate.weigh(Feature::IsCurrent, is_current || is_sorted, 0.25);
}

/// Notes what the text looks like, and whether that is what the question wants. False if it cannot be.
pub(super) fn looks(scorer: &Scorer<'_>, wanted: &Wanted, candidate: &mut Candidate) -> bool {
    let (reading, line) = (scorer.reading, &scorer.reading.lines[candidate.line]);
    let (text, own) = (slice(&line.text, &candidate.span), covered(line, &candidate.span));
    let words = &line.words[own.clone()];
    let content = || words.iter().filter(|word| !word.stop);
    let has_digits = text.contains(char::is_numeric);
    let is_name = (words.len() <= 5 && !has_digits) || (!text.contains(' ') && text.starts_with(char::is_alphabetic));
    let is_capitalised = is_name && !has_digits && content().all(|word| word.capital);
    let uncommon = content().filter(|word| !word.numeric && !reading.meanings.is_common(word.stem)).count();
    candidate.mark(Feature::Capitalised, is_capitalised).mark(Feature::HasDigits, has_digits);
    candidate.mark(Feature::Bracketed, text.starts_with(['\'', '"', '<', '[', '{']));
    candidate.mark(
        Feature::CodeLike,
        is_identifier(text) || text.starts_with("--") || text.contains('_') || text.ends_with("()"),
    );
    candidate.mark(Feature::OneWord, words.len() == 1).set(Feature::Length, (words.len() as f32).ln_1p() / 2.0);
    candidate.set(Feature::Uncommon, uncommon as f32 / words.len().max(1) as f32);
    candidate.set(Feature::ValueMeaning, reading.meanings.of_words(words).dot(&scorer.question.head_meaning));
    let (wanted_sort, sort) = (scorer.question.entities, Entities::named(words, &reading.meanings));
    let sorts = [Feature::WantsPerson, Feature::WantsPlace, Feature::WantsBody].into_iter().zip(wanted_sort.0);
    for (feature, value) in
        sorts.chain([Feature::NamesPerson, Feature::NamesPlace, Feature::NamesBody].into_iter().zip(sort.0))
    {
        candidate.set(feature, value);
    }
    let agreement = wanted_sort.agreement(sort);
    let strongest = |it: Entities| it.0.into_iter().fold(0.0, f32::max);
    candidate.set(Feature::EntityAgrees, 2.0 * agreement).prior += 0.08 * agreement;
    candidate.set(Feature::EntityDiffers, 2.0 * (strongest(wanted_sort) * strongest(sort) - agreement).max(0.0));
    let opens_with_title =
        words.len() > 2 && words.first().is_some_and(|it| lexicon::PERSON.has(it.stem) || scorer.question.has(it.stem));
    candidate.mark(Feature::TitleFirst, opens_with_title);
    let found = form(text)
        .or_else(|| phone_number(text).filter(|it| it.len() == text.len()).map(|_| &lexicon::PHONE))
        .or_else(|| (has_digits && times_of_day(text).contains(&(0..text.len()))).then_some(&lexicon::TIME));
    let is_time = found.is_some_and(|it| std::ptr::eq(it, &lexicon::TIME));
    let is_code = |class: &Class| std::ptr::eq(class, &lexicon::CODE) || std::ptr::eq(class, &lexicon::VERSION);
    let has_form = |class: &Class| {
        found.is_some_and(|it| std::ptr::eq(it, class))
            || (is_code(class)
                && has_digits
                && !is_time
                && !text.contains(['$', '€', '£', '%'])
                && text.split(' ').count() <= 2)
    };
    match wanted.form {
        Some(class) if has_form(class) => candidate.weigh(Feature::FormAgrees, true, 0.05),
        Some(_) => candidate.weigh(Feature::FormLacking, line.source != Source::Field, -0.25),
        None => candidate.weigh(Feature::FormUnasked, found.is_some(), if is_time { -0.08 } else { 0.0 }),
    };
    let before = own.start.checked_sub(1).map(|before| &line.words[before]);
    let follows_by = before.is_some_and(|word| lexicon::BY.has(word.stem));
    let follows_in = before.is_some_and(|word| matches!(slice(&line.text, &word.span), "from" | "at" | "in"));
    candidate.implied.extend(found.into_iter().chain(wanted.form.filter(|class| has_form(class))));
    candidate
        .implied
        .extend((is_capitalised && (words.len() > 1 || line.source == Source::Field)).then_some(&lexicon::NAME));
    candidate.implied.extend(is_default(slice(&line.text, &(0..candidate.span.start))).then_some(&lexicon::DEFAULT));
    candidate.implied.extend((follows_by && is_name).then_some(&lexicon::AUTHOR));
    if wanted.person && wanted.form.is_none() {
        candidate.reads_on = true;
        let is_link = line.run_at(candidate.span.start).is_some_and(|run| run.control.is_some());
        let is_handle = !text.contains(' ')
            && (candidate.has(Feature::Surname) || is_link || follows_by || line.words.len() == words.len());
        let is_person =
            (uncommon > 0 || follows_by) && !follows_in && (is_handle || (is_capitalised && words.len() > 1));
        candidate.weigh(Feature::Person, is_person, 0.05).weigh(Feature::NoPerson, !is_person, -0.15);
    } else if wanted.place {
        candidate.weigh(Feature::Place, is_capitalised && follows_in, 0.05);
        candidate.weigh(Feature::NoPlace, !words.first().is_some_and(|word| word.capital), -0.1);
    }
    let has_title = words.len() > 2 && is_capitalised && words.iter().any(|word| lexicon::PERSON.has(word.stem));
    candidate.weigh(Feature::Titled, has_title && wanted.person, -0.05);
    match wanted.form {
        None if wanted.description => words.len() > 1,
        Some(class) if std::ptr::eq(class, &lexicon::EMAIL) => text.contains('@'),
        Some(class) if std::ptr::eq(class, &lexicon::PHONE) => text.matches(char::is_numeric).count() >= 3 && !is_time,
        Some(_) => true,
        None if wanted.person => {
            let is_written_as_name = !text.contains(' ')
                || text.contains('@')
                || content().filter(|it| !it.capital).count() <= 1 && !text.starts_with(char::is_lowercase);
            let is_host = found.is_some_and(|it| std::ptr::eq(it, &lexicon::WEB_ADDRESS)) && !follows_by;
            let is_code = is_host || text.matches(char::is_numeric).count() > 2 && !text.contains('@') && !follows_by;
            text.starts_with(|it: char| it.is_alphabetic() || it == '@')
                && words.len() <= 6
                && is_written_as_name
                && !is_code
        }
        None if is_time && !wanted.date && candidate.has(Feature::Token) && !candidate.has(Feature::WholeLine) => false,
        None => !wanted.place || (!is_time && text.contains(char::is_alphabetic)),
    }
}
