//! Builds small pages, and checks the answers about them.

mod lists;
mod pages;
mod properties;
mod wording;

use tabwire_snapshot::{DocumentId, TreeBuilder};

use super::LocalAnswerer;
use crate::ask::{
    answer::{Answer, Value},
    field::{
        Field,
        Kind::{self, Bool, Choice, Date, Datetime, Duration, Number, Text},
    },
    page::Page,
};

/// A page from tidy markup: every element but a void one closed, values in single quotes.
fn page(language: &str, markup: &str) -> Page {
    let mut page = TreeBuilder::new(DocumentId(1), "https://example.test/");
    page.open(1, "html", &[("lang", language)]);
    for (id, part) in (1..).map(|at| at * 2).zip(markup.split('<').skip(1)) {
        let (tag, text) = part.split_once('>').unwrap();
        let (name, rest) = tag.split_once(' ').unwrap_or((tag, ""));
        let words: Vec<_> = rest.split('\'').collect();
        let pairs: Vec<_> = words.chunks_exact(2).map(|it| (it[0].trim().trim_end_matches('='), it[1])).collect();
        match name {
            "br" | "img" | "input" | "meta" => page.open(id, name, &pairs).close(),
            _ if name.starts_with('/') => page.close(),
            _ => page.open(id, name, &pairs),
        };
        if !text.is_empty() {
            page.text(id + 1, text);
        }
    }
    Page::new(page.finish())
}

/// Options follow the question, after bars. So does a unit.
fn ask(answerer: &LocalAnswerer, page: &Page, kind: Kind, question: &str) -> Answer {
    let mut parts = question.split('|');
    let mut field = Field::new("q", kind, parts.next().unwrap());
    match kind {
        Choice => field = field.with_options(parts),
        _ => field.unit = parts.next().map(str::to_owned),
    }
    field.check().unwrap();
    answerer.read(&[field], page).fields.remove(0).1
}

#[track_caller]
fn check(page: &Page, cases: &[(Kind, &str, &str)]) {
    let miss = |(kind, question, expected): &(Kind, &str, &str)| {
        let answer = ask(&LocalAnswerer::new(), page, *kind, question);
        let given = match &answer.value {
            None => "null".to_owned(),
            Some(Value::Bool(flag)) => flag.to_string(),
            Some(Value::Number(number) | Value::Duration(number)) => number.to_string(),
            Some(Value::Choice(text) | Value::Text(text) | Value::Date(text) | Value::Datetime(text)) => text.clone(),
        };
        (given != *expected).then(|| format!("{question}: {expected}, not {answer:?}"))
    };
    let misses: Vec<_> = cases.iter().filter_map(miss).collect();
    assert!(misses.is_empty(), "\n{}", misses.join("\n"));
}
