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

#[test]
fn what_is_said_of_a_part_is_not_true_of_its_whole() {
    let results =
        page("en", "<h1>Results</h1><p>112 of 150 seats declared</p><p>212 of 240 readers found this helpful</p>");
    let cases = [
        (Number, "How many seats have been declared?", "112"),
        (Number, "How many readers found this helpful?", "212"),
    ];
    check_likeliest(&results, &cases);
    check_likeliest(&results, &[(Number, "Total number of seats", "150")]);
}

#[test]
fn words_for_a_missing_value_are_no_value() {
    let claim = page(
        "en",
        "<h1>Claim</h1><dl><dt>Project code</dt><dd>Not set</dd><dt>Guarantor</dt><dd>Not filled in</dd></dl>",
    );
    check(&claim, &[(Text, "Project code", "null"), (Text, "Guarantor", "null")]);
}

#[test]
fn the_digits_of_a_code_are_no_phone_number() {
    let policy =
        page("en", "<h1>Cover</h1><dl><dt>Policy</dt><dd>HO3-4410-9267</dd><dt>Holder</dt><dd>Ada Byron</dd></dl>");
    check_likeliest(&policy, &[(Text, "Policy number", "HO3-4410-9267")]);
}

#[test]
fn the_total_of_a_table_is_none_of_its_records() {
    let rows = [("Ada Byron", 4), ("Grace Hopper", 9), ("Alan Kay", 2), ("Total", 15)];
    let rows = rows.map(|(name, pages)| format!("<tr><td>{name}</td><td>{pages}</td></tr>")).concat();
    let load = page("en", &format!("<h1>Load</h1><table><tr><th>Responder</th><th>Alerts</th></tr>{rows}</table>"));
    check_likeliest(
        &load,
        &[
            (Text, "Which responder has the most alerts?", "Grace Hopper"),
            (Number, "How many responders are listed?", "3"),
        ],
    );
}

#[test]
fn an_age_and_a_part_of_a_date_answer_nothing_else() {
    let feed = page(
        "en",
        "<h1>Activity</h1><ul><li><b>Michael commented</b><p>5 hours ago</p></li><li><b>Sarah replied</b><p>2 days ago</p></li></ul>",
    );
    check(&feed, &[(Number, "Hours logged by Michael", "null")]);
    let releases = page(
        "en",
        "<h1>Releases</h1><table><tr><th>Line</th><th>Start</th><th>End-of-life</th></tr>\
         <tr><td>16.x</td><td>2023-10-17</td><td>2026-04-30</td></tr><tr><td>18.x</td><td>2024-10-29</td><td>2027-04-30</td></tr></table>",
    );
    check(&releases, &[(Date, "End-of-life of 17.x", "null"), (Date, "End-of-life of 16.x", "2026-04-30")]);
}

#[test]
fn a_subject_is_not_compared_with_the_value_of_a_like_label() {
    let order = page("en", "<h1>Order</h1><dl><dt>Ship from</dt><dd>Dayton warehouse</dd></dl><p>Salt Cellar</p>");
    let answer = LocalAnswerer::new().read(&[field(Bool, "Has the Salt Cellar shipped?")], &order).fields.remove(0).1;
    assert_ne!(answer.value, Some(Value::Bool(false)));
}

#[test]
fn another_number_a_rate_and_another_event_are_no_answer() {
    let order = page(
        "en",
        "<h1>Order</h1><section><h2>Shipment 1 of 2</h2><p>Tracking number: 1Z84A9920391</p></section>\
         <section><h2>Shipment 2 of 2</h2><p>Not yet shipped.</p></section>",
    );
    check(
        &order,
        &[(Text, "Tracking number of shipment 2", "null"), (Text, "Tracking number of shipment 1", "1Z84A9920391")],
    );
    let tickets = page(
        "en",
        "<h1>Tickets</h1><table><tr><th>Ticket</th><th>Status</th><th>Created</th></tr>\
         <tr><td>4095</td><td>Closed</td><td>2025-04-02</td></tr><tr><td>4096</td><td>Open</td><td>2025-04-03</td></tr></table>\
         <label>Rows per page<input value='6'></label><p>Last sign-in: 2025-04-15</p><button>Update password</button>",
    );
    check(
        &tickets,
        &[
            (Date, "When was ticket 4095 closed?", "null"),
            (Date, "When was ticket 4095 created?", "2025-04-02"),
            (Date, "When was the password last changed?", "null"),
            (Number, "How many pages are there?", "null"),
            (Number, "Rows per page", "6"),
        ],
    );
}
