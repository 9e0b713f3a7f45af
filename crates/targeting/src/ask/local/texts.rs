//! The stretches of a page that could answer a text question.

use tabwire_snapshot::Role;

use super::{
    candidate::Candidate,
    entities::{Entities, is_given_name},
    features::Feature,
    forms::{form, phone_number},
    inflections,
    labels::covered,
    lexicon::{self, Class},
    lines::{Line, Source},
    question::Question,
    reading::Reading,
    scoring::Scorer,
    spans,
    states::is_on,
    stretches::{Stretch, stretches},
    term::Part,
    words::{Word, slice},
};
use crate::{
    ask::answer::Value,
    notation::{moments, times_of_day},
};

/// What a question says about the form of its answer.
struct Wanted {
    form: Option<&'static Class>,
    person: bool,
    place: bool,
    title: bool,
    /// The words on a button or a tab.
    control: bool,
    date: bool,
}

impl Wanted {
    fn of(question: &Question) -> Self {
        let forms = [
            ("email|e mail", &lexicon::EMAIL),
            ("phone|telephone|fax|mobile number|helpline|hotline", &lexicon::PHONE),
            ("url|domain|web address", &lexicon::WEB_ADDRESS),
            ("version", &lexicon::VERSION),
            ("handle", &lexicon::HANDLE),
            ("time|when|heure|uhrzeit|hora", &lexicon::TIME),
            ("number|code|id|reference|sku|coupon|numéro|número|nummer", &lexicon::CODE),
        ];
        let is_wanted = |word: &str| question.says(word) && question.mentions_early(word);
        let asks_which = question.starts_with("which|what") || question.says("name|title|headline");
        Self {
            form: forms.into_iter().find(|(words, _)| words.split('|').any(is_wanted)).map(|(_, class)| class),
            person: question.starts_with(lexicon::WHO)
                || question.asks_for(&lexicon::AUTHOR)
                || question.asks_for(&lexicon::PERSON),
            place: question.starts_with("where|où|wo|dónde") || question.asks_for(&lexicon::PLACE),
            control: question.says("button|tab|selected|chosen|active|current|menu|label|option|filter"),
            date: question.says("when|date|day|month|year|time|deadline|period|due"),
            title: question.asks_for(&lexicon::TITLE) || (question.selection.is_some() && asks_which),
        }
    }
}

pub(super) fn texts(scorer: &Scorer<'_>) -> Vec<Candidate> {
    let (reading, wanted, mut candidates) = (scorer.reading, Wanted::of(scorer.question), Vec::new());
    for (at, line) in reading.lines.iter().enumerate().filter(|(at, _)| scorer.considers(*at)) {
        let whole = || Stretch { span: 0..line.text.len(), cuts: vec![Feature::WholeLine] };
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
                let fits = candidate.value.is_none() || shape(scorer, &wanted, &mut candidate);
                candidates.extend((fits || is_named).then_some(candidate));
            }
            Source::Toggle if is_on(reading.tree.node(line.node)) == Some(true) => {
                candidates.extend(candidate(scorer, &wanted, at, &whole(), false));
            }
            Source::Text if is_avatar(reading, at) => {}
            Source::Text | Source::Prose if !reading.places[at].is_header || reading.places[at].rank.is_some() => {
                let all = stretches(line, scorer.question);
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
    let is_link = run.is_some_and(|run| run.span == span);
    let is_title =
        wanted.title && ((reading.levels[at] > 0 && own.len() == line.words.len()) || (is_link && own.len() > 1));
    let says_none = own.len() <= 4 && content.first().is_some_and(|word| lexicon::NONE.has(word.stem));
    if (says_none && own.len() > 1) || matches!(text, "-" | "--" | "N/A" | "n/a") {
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
    if is_torn && stretch.is_only_grammar() && line.source != Source::Prose {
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
    shape(scorer, wanted, &mut candidate).then_some(candidate)
}

/// Notes what the text looks like, and whether that is what the question wants. False if it cannot be.
fn shape(scorer: &Scorer<'_>, wanted: &Wanted, candidate: &mut Candidate) -> bool {
    let (reading, line) = (scorer.reading, &scorer.reading.lines[candidate.line]);
    let (text, own) = (slice(&line.text, &candidate.span), covered(line, &candidate.span));
    let words = &line.words[own.clone()];
    let content = || words.iter().filter(|word| !word.stop);
    let has_digits = text.contains(char::is_numeric);
    let is_name = (words.len() <= 5 && !has_digits) || (words.len() == 1 && text.starts_with(char::is_alphabetic));
    let is_capitalised = is_name && !has_digits && content().all(|word| word.capital);
    let uncommon = content().filter(|word| !word.numeric && !reading.meanings.is_common(word.stem)).count();
    candidate.mark(Feature::Capitalised, is_capitalised).mark(Feature::HasDigits, has_digits);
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
    candidate.implied.extend((follows_by && is_name).then_some(&lexicon::AUTHOR));
    if wanted.person && wanted.form.is_none() {
        candidate.reads_on = true;
        let is_link = line.run_at(candidate.span.start).is_some_and(|run| run.control.is_some());
        let is_handle =
            words.len() == 1 && (candidate.has(Feature::Surname) || is_link || follows_by || line.words.len() == 1);
        let is_person = uncommon > 0 && !follows_in && (is_handle || (is_capitalised && words.len() > 1));
        candidate.weigh(Feature::Person, is_person, 0.05).weigh(Feature::NoPerson, !is_person, -0.15);
    } else if wanted.place {
        candidate.weigh(Feature::Place, is_capitalised && follows_in, 0.05);
        candidate.weigh(Feature::NoPlace, !words.first().is_some_and(|word| word.capital), -0.1);
    }
    let has_title = words.len() > 2 && is_capitalised && words.iter().any(|word| lexicon::PERSON.has(word.stem));
    candidate.weigh(Feature::Titled, has_title && wanted.person, -0.05);
    match wanted.form {
        Some(class) if std::ptr::eq(class, &lexicon::EMAIL) => text.contains('@'),
        Some(class) if std::ptr::eq(class, &lexicon::PHONE) => text.matches(char::is_numeric).count() >= 3 && !is_time,
        Some(_) => true,
        None if wanted.person => {
            let is_written_as_name = words.len() == 1
                || text.contains('@')
                || content().filter(|it| !it.capital).count() <= 1 && !text.starts_with(char::is_lowercase);
            text.starts_with(|it: char| it.is_alphabetic() || it == '@') && words.len() <= 6 && is_written_as_name
        }
        None if is_time && !wanted.date && candidate.has(Feature::Token) && !candidate.has(Feature::WholeLine) => false,
        None => !wanted.place || (!is_time && text.contains(char::is_alphabetic)),
    }
}
