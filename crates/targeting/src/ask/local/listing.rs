//! Answers questions such as "the title of the first result" from the page's main list, found by its repeated titles.

use std::collections::BTreeMap;

use tabwire_snapshot::{Node, Role};

use super::{
    decision::answer,
    lexicon,
    lines::Source,
    question::{Question, Selection},
    reading::Reading,
    words::slice,
};
use crate::ask::answer::{Answer, Value};

const MIN_RECORDS: usize = 3;

pub(super) fn nth_title(reading: &Reading<'_>, question: &Question) -> Option<Answer> {
    let selection = question.selection.filter(|_| question.is_only_about(&[&lexicon::RECORD]))?;
    let titles = Some(titles(reading)).filter(|_| question.says("name|title|headline|which|what"))?;
    let title = match selection {
        Selection::Nth(index) => titles.get(index),
        Selection::Last => titles.last(),
        Selection::Least | Selection::Greatest => return Some(Answer::default()),
    };
    Some(
        title
            .map(|title| answer(Some(Value::Text((*title).to_owned())), 0.75, (*title).to_owned()))
            .unwrap_or_default(),
    )
}

/// Of the links and headings that share their markup, the set with clearly the most text.
fn titles<'a>(reading: &'a Reading<'_>) -> Vec<&'a str> {
    let mut sets: BTreeMap<Vec<(&str, &str)>, Vec<&str>> = BTreeMap::new();
    for (at, line) in reading.lines.iter().enumerate().filter(|(_, line)| line.source == Source::Text) {
        let is_frame = |node: Node<'_>| {
            matches!(node.role(), Role::Navigation | Role::Banner | Role::ContentInfo | Role::Complementary)
        };
        let Some(first) = line.runs.first().filter(|_| !reading.around(line.node).any(is_frame)) else { continue };
        let link = first.control.filter(|id| reading.tree.node(*id).role() == Role::Link);
        if link.is_some() || reading.levels[at] > 0 {
            let last = line.runs.iter().take_while(|run| link.is_none() || run.control == link).last().unwrap_or(first);
            let markup = reading.around(link.unwrap_or(line.node)).take(3);
            let markup =
                markup.map(|it| (it.tag(), it.attribute("class").and_then(|it| it.split(' ').next()).unwrap_or("")));
            sets.entry(markup.collect()).or_default().push(slice(&line.text, &(first.span.start..last.span.end)));
        }
    }
    // A menu's single words and a repeated "Add to cart" are no titles.
    let weight = |titles: &Vec<&str>| {
        let distinct: std::collections::HashSet<_> = titles.iter().filter(|title| title.contains(' ')).collect();
        if distinct.len() * 2 > titles.len() { distinct.iter().map(|title| title.len()).sum() } else { 0 }
    };
    let mut sets: Vec<_> = sets.into_values().filter(|titles| titles.len() >= MIN_RECORDS).collect();
    sets.sort_by_key(weight);
    let best = sets.pop().unwrap_or_default();
    if weight(&best) * 2 > sets.last().map_or(0, weight) * 3 { best } else { Vec::new() }
}
