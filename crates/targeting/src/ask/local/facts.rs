//! Questions about the page as a whole: its title, author, date and language, and who is signed in.

use tabwire_snapshot::{Node, Role};

use super::{
    evidence::{answer, quote},
    language,
    lexicon::{self, Class},
    lines::{Line, Source},
    question::Question,
    reading::Reading,
    times::{date_value, dates_in},
    words::{Word, slice},
};
use crate::ask::{
    answer::{Answer, Value},
    field::{Field, Kind},
};
use crate::notation::moments;

/// A byline and a date stand within so many lines before and after their headline.
const BEFORE: usize = 4;
const AFTER: usize = 14;

/// `None` unless the question is about the page as a whole, and the page tells.
pub(super) fn fact(reading: &Reading<'_>, question: &Question, field: &Field) -> Option<Answer> {
    let question = &question.without_topic(reading);
    let about = |class: &Class| question.mentions(class) && question.is_only_about(&[class, &lexicon::WORK]);
    let is_whole = question.selection.is_none();
    // Stems would take a "headliner" for a headline.
    let says_title = question.says("title|titled|headline|heading|subject");
    match field.kind {
        Kind::Text if is_whole && says_title && about(&lexicon::TITLE) => title(reading, question),
        Kind::Text if is_whole && question.says("product|recipe|event") && about(&lexicon::NAME) => {
            title(reading, question)
        }
        Kind::Text
            if is_whole
                && question.mentions(&lexicon::AUTHOR)
                && question.is_only_about(&[&lexicon::AUTHOR, &lexicon::WORK, &lexicon::NAME]) =>
        {
            author(reading)
        }
        Kind::Text
            if question.is_only_about(&[&lexicon::LOG_IN, &lexicon::ACCOUNT])
                && (question.mentions(&lexicon::LOG_IN) || question.says("current user"))
                && !question.says("field|form|entered") =>
        {
            account_name(reading)
        }
        Kind::Date | Kind::Datetime if is_whole && about(&lexicon::UPDATED) => date(reading, field.kind, true),
        Kind::Date | Kind::Datetime
            if is_whole
                && !question.says("will")
                && (about(&lexicon::PUBLISHED)
                    || (question.says("article|post|story") && question.is_only_about(&[&lexicon::WORK]))) =>
        {
            date(reading, field.kind, false)
        }
        Kind::Bool
            if question.is_only_about(&[&lexicon::LOG_IN, &lexicon::LOG_OUT, &lexicon::ACCOUNT])
                && question.says("logged in|signed in|logged-in|signed-in|authenticated|logged out|signed out") =>
        {
            let Some((signed_in, evidence)) = session(reading) else { return Some(Answer::default()) };
            let inverted = question.mentions(&lexicon::LOG_OUT);
            Some(answer(Some(Value::Bool(signed_in != inverted)), 0.85, evidence))
        }
        _ => language::fact(reading, question, field),
    }
}

fn text(text: &str, confidence: f32) -> Option<Answer> {
    let text = text.trim();
    (!text.is_empty()).then(|| answer(Some(Value::Text(text.to_owned())), confidence, text.to_owned()))
}

fn title(reading: &Reading<'_>, question: &Question) -> Option<Answer> {
    let is_field = |line: &Line| question.essential().any(|term| term.among(&line.name_words) > 0.0);
    // A page may give an "Original title" besides its own.
    let is_label = |line: &Line| {
        let mut words = line.words.windows(2);
        line.source == Source::Text
            && words.any(|it| {
                question.words.windows(2).any(|asked| {
                    !asked[0].stop && !asked[1].stop && asked[0].stem == it[0].stem && asked[1].stem == it[1].stem
                })
            })
    };
    let is_of_a_person = question.says("her|his|their");
    if is_of_a_person || (question.essential().count() > 1 && reading.lines.iter().any(is_label)) {
        return None;
    }
    if question.says("field|form|entered") || (question.terms.len() == 1 && reading.lines.iter().any(is_field)) {
        return None;
    }
    let wants_tab = question.says("page title|title of the page|title of this page|document title|tab|window")
        && !question.says("heading|headline");
    let Some(at) = reading.headline.filter(|_| !wants_tab) else {
        return text(reading.tree.title(), 0.9).filter(|_| wants_tab);
    };
    let line = &reading.lines[at];
    let heading = reading.around(line.node).find(|node| node.role() == Role::Heading)?;
    // A number or a badge after the title is an element of its own.
    let first = slice(&line.text, &line.runs.first()?.span);
    let rest = slice(&line.text, &(first.len()..line.text.len()));
    let is_badge = !rest.is_empty() && !rest.contains(char::is_alphabetic) && rest.contains(char::is_numeric);
    if is_badge { text(first, 0.85) } else { text(&reading.tree.visible_text(heading.id(), 500), 0.9) }
}

/// The lines around the headline, those after it first.
fn near_headline(reading: &Reading<'_>) -> Vec<usize> {
    let Some(at) = reading.headline else { return Vec::new() };
    let after =
        (at + 1..reading.lines.len()).filter(|line| reading.lines[*line].source != Source::Unwritten).take(AFTER);
    let mut lines: Vec<usize> = after.chain((at.saturating_sub(BEFORE)..at).rev()).collect();
    lines.sort_by_key(|line| if *line > at { line - at } else { 3 * (at - line) });
    // A photograph's caption has a date and an author of its own.
    lines.retain(|line| !reading.around(reading.lines[*line].node).take(5).any(|node| node.tag() == "figure"));
    lines
}

/// The content of the first `meta` element whose name has a word of the class.
fn meta<'a>(reading: &Reading<'a>, is_wanted: impl Fn(&str) -> bool) -> Option<&'a str> {
    let tree = reading.tree;
    let is_named = |node: &Node<'_>| {
        ["name", "property", "itemprop"]
            .iter()
            .filter_map(|name| node.attribute(name))
            .any(|it| is_wanted(&it.to_lowercase()))
    };
    tree.ids().map(|id| tree.node(id)).filter(|node| node.tag() == "meta").find(is_named)?.attribute("content")
}

fn author(reading: &Reading<'_>) -> Option<Answer> {
    let is_marked =
        |at: usize, byte: usize| reading.hints_at(at, byte).into_iter().any(|stem| lexicon::BYLINE.has(stem));
    let byline = |at: usize| {
        let line = Some(&reading.lines[at]).filter(|line| line.source == Source::Text)?;
        let is_by = |word: &Word| lexicon::BY.has(word.stem);
        let is_credit =
            |index: usize| index.checked_sub(1).is_some_and(|it| lexicon::NOT_AUTHOR.has(line.words[it].stem));
        let by = line.words.iter().position(is_by);
        let follows_by = reading
            .neighbour(at, -1)
            .is_some_and(|above| matches!(&reading.lines[above].words[..], [word] if is_by(word)));
        let first = match by {
            Some(index) if is_credit(index) => return None,
            Some(index) => line.words.get(index + 1)?,
            None => line.words.iter().find(|word| !word.numeric && (follows_by || is_marked(at, word.span.start)))?,
        };
        let run = line.run_at(first.span.start)?;
        let rest = slice(&line.text, &(first.span.start..run.span.end));
        let name =
            rest.split([',', '|', '•', '·', '(', '—', '–']).next()?.split(" on ").next()?.split(" - ").next()?.trim();
        let is_name = (first.capital || (run.control.is_some() && !first.stop))
            && name.split(' ').count() <= 6
            && moments(name, reading.locale).is_empty();
        is_name.then(|| answer(Some(Value::Text(name.to_owned())), 0.85, quote(line, 0..0)))
    };
    let stated = || text(meta(reading, |name| name == "author").filter(|it| !it.contains("://"))?, 0.7);
    near_headline(reading).into_iter().find_map(byline).or_else(stated)
}

pub(super) fn date(reading: &Reading<'_>, kind: Kind, of_update: bool) -> Option<Answer> {
    let shown = |at: usize| {
        let line = Some(&reading.lines[at]).filter(|line| line.source == Source::Text)?;
        let mut from = 0;
        dates_in(reading, line, kind).into_iter().find_map(|(span, value)| {
            let before = std::mem::replace(&mut from, span.end)..span.start;
            let label = line.words.iter().filter(|word| before.contains(&word.span.start));
            let above = reading.neighbour(at, -1).map(|above| &reading.lines[above].words[..]);
            let above = above.filter(|words| span.start == 0 && words.len() <= 3).unwrap_or_default();
            let says = |class: &Class| label.clone().chain(above).any(|word| class.has(word.stem));
            // "Joined" and "since" date the author's account.
            (says(&lexicon::UPDATED) == of_update && !says(&lexicon::JOINED)).then_some(answer(
                Some(value?),
                0.88,
                quote(line, span),
            ))
        })
    };
    let stated = || {
        let marks: &[&str] =
            if of_update { &["modified", "updated"] } else { &["published", "pubdate", "date.issued"] };
        let content =
            meta(reading, |name| marks.iter().any(|mark| name.contains(mark)) || (!of_update && name == "date"))?;
        Some(answer(Some(date_value(moments(content, reading.locale).first()?, kind)?), 0.8, content.to_owned()))
    };
    near_headline(reading).into_iter().find_map(shown).or_else(stated)
}

/// Whether someone is signed in, by the page's offer to sign out or in.
fn session(reading: &Reading<'_>) -> Option<(bool, String)> {
    let offer = |class: &Class| {
        let offers = |line: &&Line| {
            let is_offer = |word: &Word| {
                let run = line.run_at(word.span.start);
                let label = run
                    .filter(|run| run.control.is_some())
                    .map_or(line.text.as_str(), |run| slice(&line.text, &run.span));
                let is_clickable = line.source != Source::Prose || run.is_some_and(|run| run.control.is_some());
                class.has(word.stem)
                    && is_clickable
                    && label.split(' ').count() <= 4
                    // "Logged in" is a state, and "Authentication" a subject.
                    && !["ed", "ation"].iter().any(|it| slice(&line.text, &word.span).to_lowercase().contains(it))
            };
            line.words.iter().any(is_offer)
        };
        reading.lines.iter().find(offers).map(|line| quote(line, 0..0))
    };
    // The sign-out link is usually hidden in a closed menu, so search invisible text too.
    let tree = reading.tree;
    let folded = || {
        let texts = tree.ids().map(|id| tree.node(id)).filter(|node| !node.is_visible()).map(|node| node.text().trim());
        let signs_out = |text: &&str| {
            text.len() < 24 && reading.splitter.words(text).iter().any(|it| lexicon::LOG_OUT.has(it.stem))
        };
        texts.into_iter().find(signs_out).map(str::to_owned)
    };
    match (offer(&lexicon::LOG_OUT), offer(&lexicon::LOG_IN)) {
        (Some(_), Some(_)) => None,
        (Some(out), None) => Some((true, out)),
        (None, Some(into)) => Some((false, into)),
        (None, None) => folded().map(|out| (true, out)),
    }
}

/// A person's name in a greeting or in the account menu, near the top of the page.
fn account_name(reading: &Reading<'_>) -> Option<Answer> {
    let name_in = |(at, line): (usize, &Line)| {
        let is_greeting = |word: &Word| lexicon::GREETING.has(word.stem);
        let greets = line.words.first().is_some_and(is_greeting) || line.text.to_lowercase().contains(" in as ");
        let above = reading.neighbour(at, -1).map(|above| &reading.lines[above]);
        let is_greeted =
            above.is_some_and(|above| above.words.len() <= 2 && above.words.first().is_some_and(is_greeting));
        let is_account = |node: Node<'_>| {
            reading.lines_in(node.id()).len() <= 3 && reading.hints(node).iter().any(|it| lexicon::PROFILE.has(*it))
        };
        let skip = if greets {
            line.words.iter().take_while(|it| is_greeting(it) || it.stop || lexicon::LOG_IN.has(it.stem)).count()
        } else {
            0
        };
        let start = line.words.get(skip)?.span.start;
        let aside = slice(&line.text, &(start..line.text.len())).find(['(', '|', '·']).map(|at| start + at);
        let end = line.run_at(start)?.span.end.min(aside.unwrap_or(usize::MAX));
        let name = line
            .words
            .get(skip..line.words.partition_point(|word| word.span.start < end))
            .filter(|name| (1..=3).contains(&name.len()) && line.source == Source::Text)?;
        let is_person = name.iter().all(|word| {
            word.capital && !word.stop && !lexicon::PROFILE.has(word.stem) && !lexicon::LOG_IN.has(word.stem)
        });
        let is_placed = (greets && !line.text.contains(" to "))
            || (is_person && (is_greeted || (name.len() > 1 && reading.around(line.node).take(5).any(is_account))));
        let span = name.first()?.span.start..name.last()?.span.end;
        is_placed.then(|| answer(Some(Value::Text(slice(&line.text, &span).to_owned())), 0.7, quote(line, span)))
    };
    let is_signed_out = session(reading).is_some_and(|(signed_in, _)| !signed_in);
    if is_signed_out {
        return Some(Answer::default());
    }
    reading.lines.iter().enumerate().take(120).find_map(name_in)
}
