//! Values that must be cut out of their lines, and questions in other words than the page's.

use super::*;

#[test]
fn a_value_is_cut_out_of_its_line() {
    let markup = "<h1>Clinic</h1><p>Born March 9, 1981 · Allergies: penicillin <a href='/u'>Update</a></p>\
        <p>Editor: Mir Shakil-ur-Rahman</p><p>P.O. number: PO-5571</p><p>Battery: 2,460mAh</p><p>Duration: 3 h 12</p>";
    check(
        &page("en", markup),
        &[
            (Text, "Allergies", "penicillin"),
            (Text, "Who is the editor?", "Mir Shakil-ur-Rahman"),
            (Text, "PO number", "PO-5571"),
            (Number, "Battery in mAh", "2460"),
            (Duration, "Duration|minutes", "192"),
        ],
    );
}

#[test]
fn minutes_and_seconds_are_read_only_where_something_plays() {
    let question = "Duration";
    check(&page("en", "<h1>Podcast</h1><p>Duration: 3:45</p>"), &[(Duration, question, "225")]);
    check(&page("en", "<h1>Ferry</h1><p>Duration: 3:45</p>"), &[(Duration, question, "null")]);
}

#[test]
fn a_label_is_found_in_other_words() {
    let markup = "<h1>Used van</h1><dl><dt>Mileage</dt><dd>81,200</dd><dt>Seats</dt><dd>3</dd></dl>";
    check(&page("en", markup), &[(Number, "Odometer", "81200"), (Number, "Horsepower", "null")]);
}

#[test]
fn a_tick_or_a_reply_outweighs_the_words_beside_it() {
    let markup = "<h1>Quote</h1><fieldset><legend>Any claims?</legend><label><input type='radio'>Yes</label>\
        <label><input type='radio' checked=''>No</label></fieldset>\
        <label><input type='checkbox'>I accept the terms</label><p>Inhaler, as needed, every morning · 0 refills left</p>";
    check(
        &page("en", markup),
        &[
            (Bool, "Are there any claims?", "false"),
            (Bool, "Have the terms been accepted?", "false"),
            (Bool, "Does the inhaler have any refills left?", "false"),
        ],
    );
}

#[test]
fn a_field_is_asked_for_its_value_its_placeholder_or_whether_it_has_text() {
    let markup = "<form><label>Email<input value='ada@example.test'></label>\
        <label>Nickname<input placeholder='What friends call you'></label></form>";
    check(
        &page("en", markup),
        &[
            (Text, "Value of the email field", "ada@example.test"),
            (Text, "Placeholder of the Nickname field", "What friends call you"),
            (Bool, "Is there any text in Nickname?", "false"),
        ],
    );
}

#[test]
fn an_option_that_the_question_describes_need_not_be_the_chosen_one() {
    let markup = "<fieldset><legend>Delivery</legend><label><input type='radio' checked=''>Post $4</label>\
        <label><input type='radio'>Courier $12</label></fieldset>";
    check(
        &page("en", markup),
        &[
            (Choice, "Which delivery costs $12?|Post|Courier", "Courier"),
            (Choice, "Which delivery is selected?|Post|Courier", "Post"),
        ],
    );
}

#[test]
fn a_dotted_number_is_one_word() {
    let markup = "<table><tr><th>Version</th><th>Released</th></tr><tr><td>1.3.3</td><td>April 10, 2012</td></tr>\
        <tr><td>1.1.3</td><td>December 1, 2010</td></tr><tr><td>3.1.1</td><td>May 2, 2015</td></tr></table>";
    check(&page("en", markup), &[(Date, "When was 1.3.3 released?", "2012-04-10")]);
}

#[test]
fn a_surname_in_running_text_gives_the_full_name() {
    let markup = "<p>The survey of the northern marshes was planned over two long winters by the botanist Sarah Okonjo \
        and a few of her friends.</p><p>On a wet morning in the spring of that same year, Okonjo presented the findings \
        to a small and rather sleepy audience.</p>";
    check_likeliest(&page("en", markup), &[(Text, "Who presented the findings?", "Sarah Okonjo")]);
}

#[test]
fn a_date_takes_its_year_only_from_dates_that_are_near_it() {
    let sprint = |end: &str| page("en", &format!("<p>Sprint ends: {end}</p><p>Review: May 17</p>"));
    check(&sprint("24 May 2024"), &[(Date, "Review", "2024-05-17")]);
    check(&sprint("24 November 2024"), &[(Date, "Review", "null")]);
}

#[test]
fn a_label_outweighs_the_sentences_that_have_its_word() {
    let sentence = |town: &str| {
        format!("<p>For a few bad years in the last century the capital was moved to {town}, far beyond the hills.</p>")
    };
    let prose = ["Varn", "Oster", "Brill", "Kessock", "Dunmere"].map(sentence).concat();
    let markup = format!("<h1>Norland</h1><table><tr><th>Capital</th><td>Port Ash</td></tr></table>{prose}");
    check(&page("en", &markup), &[(Text, "Capital", "Port Ash")]);
}
