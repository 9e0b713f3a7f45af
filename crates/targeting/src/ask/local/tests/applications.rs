//! The habits of applications: icons for values, actions beside labels, badges and headers in two rows.

use super::*;

#[test]
fn a_tick_or_a_cross_without_a_name_is_a_verdict() {
    let row = |(name, icon)| {
        format!("<tr><td><a href='/{name}'>{name}</a></td><td>Editor</td><td><i class='fa fa-{icon}'></i></td></tr>")
    };
    let rows = [("marta", "check"), ("kenji", "times"), ("priya", "check")].map(row).concat();
    let users = page("en", &format!("<table><tr><th>User</th><th>Role</th><th>2FA</th></tr>{rows}</table>"));
    check_likeliest(&users, &[(Bool, "Does kenji have 2FA enabled?", "false"), (Bool, "Does marta have 2FA?", "true")]);
}

#[test]
fn a_cell_is_found_under_two_rows_of_headers() {
    let report = page(
        "en",
        "<table><thead><tr><th></th><th colspan='2'>Lines</th><th colspan='2'>Branches</th></tr>\
         <tr><th>File</th><th>Missed</th><th>Coverage</th><th>Missed</th><th>Coverage</th></tr></thead>\
         <tr><td>parser</td><td>12</td><td>81%</td><td>7</td><td>64%</td></tr>\
         <tr><td>writer</td><td>3</td><td>95%</td><td>2</td><td>90%</td></tr></table>",
    );
    check_likeliest(&report, &[(Number, "Branch coverage of parser", "64"), (Number, "Line coverage of writer", "95")]);
}

#[test]
fn an_action_or_a_prompt_beside_a_label_is_not_its_value() {
    let issue = page(
        "en",
        "<h1>Export drops rows</h1><div><div><span>Assignee</span><button>Edit</button></div><div>hana-kim</div></div>\
         <div><div>License</div><div>Select a license file.</div></div><p>Opened by gwen-ashby (forge.example)</p>",
    );
    check_likeliest(&issue, &[(Text, "Assignee", "hana-kim"), (Text, "Who opened the issue?", "gwen-ashby")]);
    check(&issue, &[(Text, "Which license is selected?", "null")]);
}

#[test]
fn a_label_belongs_to_the_number_that_has_no_other() {
    let offer = page("en", "<h1>Kettle</h1><p>$21.99 List price $27.99</p><p>Next inspection: 3 March 2026</p>");
    check_likeliest(&offer, &[(Number, "List price", "27.99")]);
    check(&offer, &[(Date, "Date of the last inspection", "null")]);
}

#[test]
fn a_verdict_is_not_turned_round_by_its_wording() {
    let recipe = page(
        "en",
        "<h1>Lentil soup</h1><p>It is gluten-free.</p><label><input type='checkbox' checked=''>Olive oil</label>\
         <label><input type='checkbox'>Require a signature</label><label>Sort by<input value='Relevance'></label>",
    );
    check_likeliest(
        &recipe,
        &[
            (Bool, "Does it contain gluten?", "false"),
            (Bool, "Is olive oil ticked off?", "true"),
            (Bool, "Is a signature required?", "false"),
            (Bool, "Is it sorted by price?", "false"),
        ],
    );
}

#[test]
fn the_numbering_of_a_list_counts_nothing() {
    let contents =
        "<ul><li>1 History</li><li>2 Design</li><li>3 Repairs</li><li>4 See also</li><li>5 References</li></ul>";
    let answers = LocalAnswerer::new().read(&[field(Number, "How many references are there?")], &page("en", contents));
    assert_eq!(answers.fields[0].1.value, None);
}

#[test]
fn a_section_on_authentication_is_no_offer_to_sign_in() {
    let admin =
        page("en", "<button>Log out</button><h1>Admin</h1><a href='/auth'>Authentication and Authorization</a>");
    check(&admin, &[(Bool, "Is the user logged in?", "true")]);
}

#[test]
fn a_condition_is_not_taken_for_a_denial() {
    let queue = page("en", "<h1>Queue</h1><p>If maxsize is 0, the queue size is infinite.</p><p>Size: 0</p>");
    let answers = LocalAnswerer::new().read(&[field(Bool, "Is the queue size infinite if maxsize is 0?")], &queue);
    assert_ne!(answers.fields[0].1.value, Some(Value::Bool(false)));
}
