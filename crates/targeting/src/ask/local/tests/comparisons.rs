//! Yes-or-no questions that compare, and those that a page answers by what it leaves out.

use super::*;

fn films() -> Page {
    let rows = [
        ["Harbour Lights", "Drama", "120", "$4.00", "95 min"],
        ["Night Ferry", "Thriller", "340", "$6.50", "110 min"],
        ["Paper Kites", "Comedy", "75", "$3.00", "82 min"],
    ];
    let row = |cells: [&str; 5]| format!("<tr>{}</tr>", cells.map(|cell| format!("<td>{cell}</td>")).concat());
    let head = "<tr><th>Film</th><th>Genre</th><th>Votes</th><th>Price</th><th>Duration</th></tr>";
    page("en", &format!("<h1>Rentals</h1><table>{head}{}</table>", rows.map(row).concat()))
}

#[test]
fn a_record_is_compared_with_a_number_or_with_another_record() {
    check(
        &films(),
        &[
            (Bool, "Does Night Ferry have more than 300 votes?", "true"),
            (Bool, "Does Paper Kites cost less than $2?", "false"),
            (Bool, "Is Harbour Lights longer than 100 minutes?", "false"),
            (Bool, "Is Paper Kites cheaper than Night Ferry?", "true"),
            (Bool, "Does Harbour Lights have more votes than Night Ferry?", "false"),
            (Bool, "Is Paper Kites cheaper than Desert Wind?", "null"),
        ],
    );
}

#[test]
fn a_record_lacks_what_only_others_have() {
    check_likeliest(
        &films(),
        &[(Bool, "Is Night Ferry a Comedy?", "false"), (Bool, "Is Night Ferry a Thriller?", "true")],
    );
    check(&films(), &[(Bool, "Is Night Ferry subtitled?", "null")]);
}

#[test]
fn a_superlative_compares_only_the_options() {
    check_likeliest(
        &films(),
        &[(Choice, "Which film has the most votes?|Paper Kites|Harbour Lights", "Harbour Lights")],
    );
}
