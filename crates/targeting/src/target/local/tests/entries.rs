//! Descriptions that name a record by what has been entered in its fields.

use super::{expect, page};
use crate::target::{candidate::candidates, purpose::Purpose};

fn passengers() -> tabwire_snapshot::Tree {
    let passenger = |(number, name, secret): (u32, &str, &str)| {
        format!(
            "<fieldset><legend>Passenger {number}</legend><label>Given name<input value={name}></input></label>
            <label>Date of birth<input value=1990-04-0{number}></input></label>
            <label>PIN<input type=password value={secret}></input></label>
            <label>Meal<input data-is=meal{number}></input></label></fieldset>"
        )
    };
    page(&format!("<form>{}</form>", [(1, "Siobhan", "Walrus"), (2, "Rohan", "Heron")].map(passenger).concat()))
}

#[test]
fn an_entry_names_its_record_unless_it_is_a_password() {
    let cases = [
        ("Rohan's meal", Some("meal2")),
        ("Meal for Siobhan", Some("meal1")),
        ("Meal for Niamh", None),
        ("Meal for Heron", None),
        ("Meal for passenger 2", Some("meal2")),
        ("Meal for passenger 4", None),
    ];
    expect(&passengers(), Purpose::Fill, &cases);
}

#[test]
fn no_candidate_shows_an_entry() {
    let shown = format!("{:?}", candidates(&passengers(), Purpose::Any));
    assert!(shown.contains("Meal"), "{shown}");
    assert!(["Siobhan", "Rohan", "1990", "Walrus"].iter().all(|value| !shown.contains(value)), "{shown}");
}
