//! Plain questions that a page's markup answers. The labelled ones are mostly hard, and would alone teach the networks
//! to doubt even a value that stands beside its label.

use std::collections::HashMap;

use tabwire_snapshot::{Node, Role, Toggle, Tree};
use tabwire_targeting::ask::{Field, Kind, Value};

const MAX_WORDS: usize = 5;

/// A value with its label, and with the name of its row if it is in a table.
pub(super) struct Drill {
    pub label: String,
    pub row: Option<String>,
    pub value: Value,
}

impl Drill {
    /// The question for this place, with its own label or with another.
    pub(super) fn field(&self, label: &str) -> Field {
        let question = self.row.as_ref().map_or(label.to_owned(), |row| format!("{label} of {row}"));
        match self.value {
            Value::Bool(_) => Field::new("", Kind::Bool, format!("Is \"{label}\" checked?")),
            Value::Number(_) => Field::new("", Kind::Number, question),
            _ => Field::new("", Kind::Text, question),
        }
    }
}

/// Those whose question has one answer on the page.
pub(super) fn drills(tree: &Tree) -> Vec<Drill> {
    let nodes = tree.ids().map(|id| tree.node(id)).filter(|node| node.is_visible());
    let mut all: Vec<Drill> = nodes.flat_map(|node| pair(node).into_iter().chain(cells(node))).collect();
    let key = |drill: &Drill| drill.field(&drill.label).instructions.to_lowercase();
    let mut counts: HashMap<String, usize> = HashMap::new();
    all.iter().for_each(|drill| *counts.entry(key(drill)).or_default() += 1);
    all.retain(|drill| counts[&key(drill)] == 1);
    all
}

fn text(node: Node<'_>) -> String {
    node.tree().visible_text(node.id(), 200)
}

fn name(text: &str) -> Option<String> {
    let name = text.trim_matches([' ', ':', '*']);
    let is_wordy = name.chars().filter(|it| it.is_alphabetic()).count() > 3 && name.split(' ').count() <= MAX_WORDS;
    is_wordy.then(|| name.to_owned())
}

fn value(text: &str) -> Option<Value> {
    let text = text.trim();
    let figure = text.trim_start_matches(['$', '£']);
    let number = figure.parse().ok().filter(|_| figure.starts_with(|it| ('1'..='9').contains(&it)) && figure.len() < 7);
    number.map(Value::Number).or_else(|| name(text).filter(|it| !it.contains(char::is_numeric)).map(Value::Text))
}

/// A control with its name, a term or a row of two cells with its value, or a text with a colon.
fn pair(node: Node<'_>) -> Option<Drill> {
    let drill = |label: &str, value| Some(Drill { label: name(label)?, row: None, value });
    let parts: Vec<_> = node.children().filter(|part| part.is_element()).take(3).collect();
    match (node.role(), &parts[..]) {
        (Role::Checkbox | Role::Switch, _) => drill(node.name(), Value::Bool(node.states().checked? == Toggle::On)),
        (Role::Textbox | Role::SpinButton, _) => drill(node.name(), value(node.value()?)?),
        (Role::Row, [label, cell]) if cell.tag() == "td" => drill(&text(*label), value(&text(*cell))?),
        (Role::Term, _) => {
            let next = node.parent()?.children().find(|it| it.id() > node.id() && it.is_element())?;
            drill(&text(node), value(&text(next))?)
        }
        (_, [] | [_]) if node.is_block() => {
            text(node).split_once(": ").and_then(|(label, rest)| drill(label, value(rest)?))
        }
        _ => None,
    }
}

/// The cells of a table with headers, by the first words of their rows.
fn cells(table: Node<'_>) -> Vec<Drill> {
    if table.role() != Role::Table {
        return Vec::new();
    }
    let mut rows = table.descendants().filter(|it| it.role() == Role::Row && it.is_visible());
    let Some(head) = rows.next().filter(|row| row.children().all(|it| !it.is_element() || it.tag() == "th")) else {
        return Vec::new();
    };
    let texts = |row: Node<'_>| row.children().filter(|it| it.is_element()).map(text).collect::<Vec<_>>();
    let headers = texts(head);
    let in_row = |cells: Vec<String>| {
        let (at, row) = cells.iter().enumerate().find_map(|(at, cell)| Some((at, name(cell)?)))?;
        let drill = |(header, cell): (&String, &String)| {
            Some(Drill { label: name(header)?, row: Some(row.clone()), value: value(cell)? })
        };
        Some(headers.iter().zip(&cells).skip(at + 1).filter_map(drill).collect::<Vec<_>>())
    };
    rows.take(6).map(texts).filter(|cells| cells.len() == headers.len()).filter_map(in_row).flatten().collect()
}
