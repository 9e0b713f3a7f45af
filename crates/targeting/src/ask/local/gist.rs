//! Tells what a page is about, from the word vectors.

use super::{evidence::answer, lexicon, lines::Source, question::Question, reading::Reading};
use crate::ask::{
    answer::{Answer, Value},
    field::{Field, Kind},
};

/// For "What is this page about?", the option that is clearly nearest to how the page begins.
pub(super) fn gist(reading: &Reading<'_>, question: &Question, field: &Field) -> Option<Answer> {
    let is_about_page = question.says("about") || question.mentions(&lexicon::TOPIC);
    if field.kind != Kind::Choice || !is_about_page || !question.is_only_about(&[&lexicon::WORK, &lexicon::TOPIC]) {
        return None;
    }
    let start = reading.headline.unwrap_or(0);
    let leads = |at: &usize| reading.levels[*at] > 0 || reading.lines[*at].source == Source::Prose;
    let lead: Vec<&str> =
        (start..reading.lines.len()).filter(leads).take(3).map(|at| reading.lines[at].text.as_str()).collect();
    let summary: String = format!("{} {}", reading.tree.title(), lead.join(" ")).trim().chars().take(400).collect();
    let page = reading.meanings.of_text(&summary);
    let cosines = field.options.iter().map(|option| reading.meanings.of_text(option).dot(&page));
    let mut ranked: Vec<_> = cosines.zip(&field.options).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let [(best, option), (second, _), ..] = ranked[..] else { return None };
    (best >= 0.25 && best - second >= 0.15).then(|| answer(Some(Value::Choice(option.clone())), 0.6, summary))
}
