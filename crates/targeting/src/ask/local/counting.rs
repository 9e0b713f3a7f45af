//! "How many", where the page prints no number: the rows of a table, the items of a list, the options of a dropdown.

use tabwire_snapshot::{Node, Role};

use super::{
    decision::answer,
    lexicon,
    question::Question,
    reading::Reading,
    tables::{cells, is_header_cell, is_table, rows},
    words::Stem,
};
use crate::ask::answer::{Answer, Value};

/// The size of the one collection whose name has every essential word of the question.
pub(super) fn count(reading: &Reading<'_>, question: &Question) -> Option<Answer> {
    if !question.counts() || question.selection.is_some() {
        return None;
    }
    let tree = reading.tree;
    let mut found = Vec::new();
    for node in tree.ids().map(|id| tree.node(id)).filter(|node| node.is_visible()) {
        let Some(size) = size(reading, question, node) else { continue };
        let first = reading.lines_in(node.id()).start;
        let above = reading.lines.get(first).and_then(|_| reading.neighbour(first, -1));
        let heading = above.filter(|at| reading.levels[*at] > 0 || reading.lines[*at].ends_in_colon());
        let name = [node.name(), heading.map_or("", |at| &reading.lines[at].text)].join(" ");
        let stems: Vec<Stem> = reading.splitter.words(&name).iter().map(|word| word.stem).collect();
        let mut subject = question.essential().filter(|term| !lexicon::is_incidental(&term.written)).peekable();
        // Without a name to go by, only "rows" and "options" say what to count.
        if (subject.peek().is_some() || question.says("rows|options"))
            && subject.all(|term| term.best(stems.iter().copied()) > 0.0)
        {
            found.push((size, name.trim().to_owned()));
        }
    }
    let (size, name) = found.first().filter(|(size, _)| found.iter().all(|(other, _)| other == size))?;
    Some(answer(Some(Value::Number(*size as f64)), 0.7, name.clone()))
}

fn size(reading: &Reading<'_>, question: &Question, node: Node<'_>) -> Option<usize> {
    let (tree, id) = (reading.tree, node.id());
    if is_table(node) && !question.says("options|columns") {
        let is_footer = |row| tree.parent(row).is_some_and(|parent| tree.node(parent).tag() == "tfoot");
        let is_header = |row| cells(tree, row).iter().all(|cell| is_header_cell(tree.node(*cell)));
        let rows = rows(tree, id);
        let records = rows.iter().filter(|row| !is_header(**row) && !is_footer(**row) && cells(tree, **row).len() > 1);
        return Some(records.count()).filter(|_| rows.first().is_some_and(|row| is_header(*row)));
    }
    let member = match node.role() {
        Role::Combobox | Role::Listbox if question.says("options") => Role::Option,
        Role::RadioGroup if question.says("options") => Role::Radio,
        Role::List if !question.says("rows") => Role::ListItem,
        _ => return None,
    };
    let is_member = |node: &Node<'_>| node.role() == member && node.is_visible() && node.attribute("value") != Some("");
    let members = tree.descendants(id).map(|id| tree.node(id)).filter(is_member);
    Some(members.filter(|it| member != Role::ListItem || tree.parent(it.id()) == Some(id)).count()).filter(|it| *it > 0)
}
