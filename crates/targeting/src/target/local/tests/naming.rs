//! Descriptions whose words are found in a record or a list without naming it.

use super::{expect, page};
use crate::target::purpose::Purpose;

#[test]
fn a_word_in_a_records_prose_or_signature_is_not_its_name() {
    let method = |name: &str, gives: &str, prose: &str| {
        format!(
            "<div class=method><section><a href=/src#{name} data-is={name}>Source</a><h4>pub fn <a href=#{name}>{name}</a>
            (&self) returns <a href=/{gives}>{gives}</a></h4></section><div><p>{prose}</p></div></div>"
        )
    };
    let tree = page(
        &[
            method("observe", "Assigned", "Takes in a full capture of a tab."),
            method("resolve", "Node", "Finds the new node that a ref means."),
            method("forget", "Count", "Drops all the refs of a closed tab."),
        ]
        .concat(),
    );
    let cases = [
        ("Source for the new method", None),
        ("Source link for assign", None),
        ("Source for capture", None),
        ("Source link for observe", Some("observe")),
        ("Source for the forget method", Some("forget")),
    ];
    expect(&tree, Purpose::Click, &cases);
}

#[test]
fn one_of_several_lists_is_not_counted_for_a_noun_that_names_none() {
    let section = |title: &str, dishes: [&str; 3]| {
        let dish = |name| {
            format!(
                "<li><a href=/{name} data-is=open{name}>{name}</a><b>€ 5,50</b><button data-is={name}>Add</button></li>"
            )
        };
        format!("<section><h2>{title}</h2><ul>{}</ul></section>", dishes.map(dish).concat())
    };
    let starters = section("Voorgerechten", ["Loempia", "Soto", "Pangsit"]);
    let unknown = page(&format!("{starters}{}", section("Minuman", ["Cendol", "Bajigur", "Bandrek"])));
    let cases = [("the first drink", None), ("add the first drink", None), ("Add for the third drink", None)];
    expect(&unknown, Purpose::Click, &cases);

    let known = page(&format!("{starters}{}", section("Drinks", ["Cendol", "Bajigur", "Bandrek"])));
    expect(&known, Purpose::Click, &[("add the first drink", Some("Cendol")), ("add the fourth drink", None)]);
}
