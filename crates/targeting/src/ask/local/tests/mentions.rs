//! Lines that have the words of a yes-or-no question without answering it.

use super::*;

#[test]
fn a_mention_is_no_yes() {
    let cases = [
        (
            "The storm was expected to reach Bergen on Friday, and boats were told to stay in.",
            "Did the storm reach Bergen?",
        ),
        ("If the order is cancelled, the deposit goes back to your card within a week.", "Is the order cancelled?"),
        (
            "The Tamar is the third-longest river of the region, and flows south to the sea.",
            "Is the Tamar the longest river?",
        ),
        ("Build 512 deployed to staging", "Was build 512 deployed to production?"),
        ("Room 12 is free", "Is room 12 booked?"),
        ("Automatic reminders will be enabled once you verify your domain.", "Are automatic reminders enabled?"),
        ("Exports start once you verify your domain.", "Is the domain verified?"),
        (
            "A layer must exist above libffi that handles type conversions for values that pass between languages.",
            "Does libffi handle type conversions?",
        ),
        (
            "The climbers almost reached the summit before the weather turned on them.",
            "Did the climbers reach the summit?",
        ),
    ];
    for (line, question) in cases {
        let page = page("en", &format!("<h1>Updates</h1><p>{line}</p>"));
        let answer = LocalAnswerer::new().read(&[field(Bool, question)], &page).fields.remove(0).1;
        assert_ne!(answer.value, Some(Value::Bool(true)), "{question}");
    }
}

#[test]
fn a_statement_is_still_a_yes() {
    let page = page("en", "<h1>Updates</h1><p>Build 512 deployed to staging</p><p>The order is cancelled.</p>");
    check(&page, &[(Bool, "Was build 512 deployed to staging?", "true"), (Bool, "Is the order cancelled?", "true")]);
}

#[test]
fn a_denial_of_something_else_is_no_no() {
    let page = page("en", "<h1>Visiting</h1><p>The museum is free for children, but it does not have a cloakroom.</p>");
    let answer = LocalAnswerer::new().read(&[field(Bool, "Is the museum free?")], &page).fields.remove(0).1;
    assert_ne!(answer.value, Some(Value::Bool(false)));
}

#[test]
fn a_question_a_cross_and_a_denied_duty_are_no_yes() {
    let cases = [
        ("<details><summary>Can I return ropes?</summary></details>", "Can I return ropes?"),
        (
            "<p>The original box is not required when you send something back to us from anywhere in the country.</p>",
            "Is the original box required?",
        ),
        (
            "<table><tr><th>Feature</th><th>Vixen</th><th>Corona</th></tr><tr><th>append</th><td>✕ No</td><td>✓ 109</td></tr></table>",
            "Does Vixen support append?",
        ),
    ];
    for (markup, question) in cases {
        let page = page("en", &format!("<h1>Help</h1>{markup}"));
        let answer = LocalAnswerer::new().read(&[field(Bool, question)], &page).fields.remove(0).1;
        assert_ne!(answer.value, Some(Value::Bool(true)), "{question}");
    }
}
