//! Small pages of several kinds, with what each does and does not say.

use super::*;

const PRODUCT: &str = "<header><a href='/in'>Sign in</a> <a href='/cart'>Basket (0)</a></header><main>\
    <h1>Fjord Kettle</h1><div><span>4.6 out of 5 stars</span> <a href='#r'>1,208 reviews</a></div>\
    <div class='price'><del>$59.00</del> <span>$44.50</span></div><p>In stock</p><p>Free shipping</p>\
    <dl><dt>Brand</dt><dd>Nordlys</dd><dt>Capacity</dt><dd>1.7 l</dd><dt>Weight</dt><dd>1.2 kg</dd>\
    <dt>Warranty</dt><dd>2 years</dd><dt>Dishwasher safe</dt><dd>No</dd><dt>SKU</dt><dd>FK-2210</dd></dl>\
    <fieldset><legend>Colour</legend><label><input type='radio'>Red</label>\
    <label><input type='radio' checked=''>Slate</label></fieldset>\
    <label>Quantity<input type='number' value='2'></label><button>Add to basket</button>\
    <button disabled=''>Collect in store</button></main>";

#[test]
fn a_product_page() {
    check(
        &page("en", PRODUCT),
        &[
            (Number, "Price in USD", "44.5"),
            (Number, "What does the kettle cost?", "44.5"),
            (Number, "Original price", "59"),
            (Number, "Price in euros", "null"),
            (Number, "Average rating", "4.6"),
            (Number, "How many reviews does it have?", "1208"),
            (Number, "Weight|kg", "1.2"),
            (Number, "Weight in lbs", "null"),
            (Number, "Quantity selected", "2"),
            (Number, "Number of items in the cart", "0"),
            (Number, "Shipping cost", "0"),
            (Number, "Wattage", "null"),
            (Number, "Number of reviews from students", "null"),
            (Text, "Product name", "Fjord Kettle"),
            (Text, "Brand of the kettle", "Nordlys"),
            (Text, "SKU", "FK-2210"),
            (Text, "Selected colour", "Slate"),
            (Text, "Country of origin", "null"),
            (Duration, "Length of the warranty|months", "24"),
            (Choice, "Which colour is chosen?|red|slate", "slate"),
            (Bool, "Is the product in stock?", "true"),
            (Bool, "Is it out of stock?", "false"),
            (Bool, "Is it dishwasher safe?", "false"),
            (Bool, "Is shipping free?", "true"),
            (Bool, "Is the basket empty?", "true"),
            (Bool, "Is the Collect in store button disabled?", "true"),
            (Bool, "Is the price under $50?", "true"),
            (Bool, "Does it have more than 2,000 reviews?", "false"),
            (Bool, "Is the user signed in?", "false"),
            (Bool, "Is it cordless?", "null"),
        ],
    );
}

#[test]
fn an_order_with_a_table() {
    let order = "<nav><span>Hello, Ines</span> <a href='/out'>Sign out</a></nav><h1>Thank you</h1>\
        <p>Order number: <b>A-77120</b></p><p>Placed on 14 March 2024 at 09:05</p><p>Status: Shipped</p>\
        <p>Estimated delivery: 03/04/2024</p><table><tr><th>Item</th><th>Qty</th><th>Price</th><th>State</th></tr>\
        <tr><td>Oak shelf</td><td>2</td><td>£80.00</td><td>Packed</td></tr>\
        <tr><td>Brass hook</td><td>6</td><td>£4.25</td><td>Delayed</td></tr>\
        <tr><td>Wall plug</td><td>12</td><td>£0.10</td><td>Packed</td></tr></table>\
        <div><div><span>Subtotal</span> <span>£186.70</span></div><div><span>VAT</span> <span>£37.34</span></div>\
        <div><span>Total</span> <span>£224.04</span></div></div><p>Questions? Call 020 7946 0018.</p>";
    check(
        &page("en", order),
        &[
            (Text, "Order number", "A-77120"),
            (Text, "Phone number to call", "020 7946 0018"),
            (Text, "Tracking number", "null"),
            (Text, "Name of the signed-in user", "Ines"),
            (Text, "Which item is delayed?", "Brass hook"),
            (Date, "When was the order placed?", "2024-03-14"),
            (Datetime, "When was the order placed?", "2024-03-14T09:05:00"),
            (Date, "Estimated delivery date", "null"),
            (Date, "Date the order was cancelled", "null"),
            (Number, "Order total", "224.04"),
            (Number, "Tax", "37.34"),
            (Number, "Quantity of the Brass hook", "6"),
            (Number, "Price of the oak shelf", "80"),
            (Number, "Price of the Steel hook", "null"),
            (Number, "Lowest price", "0.1"),
            (Number, "Price of the second item", "4.25"),
            (Choice, "Order status|Pending|Shipped|Delivered", "Shipped"),
            (Bool, "Is the Oak shelf delayed?", "false"),
            (Bool, "Is the Brass hook delayed?", "true"),
            (Bool, "Is the user logged in?", "true"),
        ],
    );
    check(&page("en-GB", order), &[(Date, "Estimated delivery date", "2024-04-03")]);
    check_likeliest(
        &page("en", order),
        &[(Number, "How many rows are in the table?", "3"), (Bool, "Has the order shipped?", "true")],
    );
}

#[test]
fn a_form_gives_values_and_states_but_no_password() {
    let form = "<h1>Your details</h1><form><label>Full name *<input value='Omar Reyes'></label>\
        <label>Email<input type='email' placeholder='you@example.test'></label>\
        <label>Password<input type='password' value='hunter2'></label>\
        <label>Date of birth<input type='date' value='1990-07-21'></label>\
        <label><input type='checkbox' checked=''>Remember me</label>\
        <label><input type='checkbox'>Send me the newsletter</label>\
        <div role='alert'>Your card was declined</div><button>Save</button></form>";
    let page = page("en", form);
    check(
        &page,
        &[
            (Text, "Email", "null"),
            (Text, "Password", "null"),
            (Date, "Date of birth", "1990-07-21"),
            (Bool, "Is \"Remember me\" ticked?", "true"),
            (Bool, "Is the newsletter box unchecked?", "true"),
            (Bool, "Is the user subscribed to the newsletter?", "false"),
            (Bool, "Is the password field filled in?", "true"),
            (Bool, "Is the full name required?", "true"),
            (Bool, "Is the email required?", "false"),
            (Bool, "Is there an error message?", "true"),
            (Bool, "Is there an option to pay with Klarna?", "null"),
            (Bool, "Is there a payment problem?", "null"),
            (Bool, "Is there a CAPTCHA?", "null"),
        ],
    );
    assert!(page.text().contains("Omar Reyes") && !page.text().contains("hunter2"), "{}", page.text());
    check_likeliest(
        &page,
        &[(Text, "Name entered", "Omar Reyes"), (Text, "Error message shown", "Your card was declined")],
    );
}

#[test]
fn an_article() {
    let article = "<header><h1>The Valley Post</h1></header><article><h1>Old bridge reopens</h1>\
        <p>By <a href='/m'>Mira Holt</a></p><p><time datetime='2023-06-02T08:30:00Z'>3 days ago</time> · \
        Updated June 4, 2023</p><p>6 min read</p><p>The bridge over the Lune reopened on Friday after repairs that \
        cost £4.7 million and employed 120 workers. Cyclists are not allowed on the deck until the railings are \
        finished. The council said that traffic had increased since the winter.</p>\
        <h2>Ingredients of the plan</h2><ul><li>Steel</li><li>Paint</li><li>Patience</li></ul></article>";
    check(
        &page("en", article),
        &[
            (Text, "Headline", "Old bridge reopens"),
            (Text, "Who wrote the article?", "Mira Holt"),
            (Date, "Publication date", "2023-06-02"),
            (Datetime, "When was the article published?", "2023-06-02T08:30:00Z"),
            (Date, "When was it last updated?", "2023-06-04"),
            (Duration, "Reading time|minutes", "6"),
            (Number, "Cost of the repairs", "4700000"),
            (Number, "Cost of the repairs in millions", "4.7"),
            (Number, "How many workers were employed?", "120"),
            (Number, "How many ingredients are there?", "3"),
            (Number, "Length of the bridge in metres", "null"),
            (Bool, "Are cyclists allowed on the deck?", "false"),
            (Bool, "Did traffic decrease?", "false"),
            (Bool, "Did the bridge reopen on Friday?", "true"),
            (Choice, "Language of the article|German|English", "English"),
        ],
    );
}

#[test]
fn a_list_of_cards_keeps_its_records_apart() {
    let card = |name: &str, details: &str| format!("<li><h3><a href='/j'>{name}</a></h3>{details}</li>");
    let cards = [
        card("Pastry chef", "<div>Location: Ghent</div><div>€2,900 a month</div><div>May 2, 2024</div>"),
        card("Night porter", "<div>Location: Leeds</div><div>May 9, 2024</div>"),
        card("Head gardener", "<div>Location: Porto</div><div>€2,400 a month</div><div>April 30, 2024</div>"),
    ];
    let jobs = format!("<h1>Jobs</h1><p>Showing 3 of 41 jobs</p><ul>{}</ul>", cards.concat());
    check(
        &page("en", &jobs),
        &[
            (Text, "Location of the Head gardener job", "Porto"),
            (Number, "Monthly pay of the Pastry chef", "2900"),
            (Number, "Monthly pay of the Night porter", "null"),
            (Number, "Total number of jobs", "41"),
            (Number, "How many jobs are shown?", "3"),
            (Date, "When was the Night porter job posted?", "2024-05-09"),
            (Text, "Location", "null"),
            (Bool, "Is there a job in Leeds?", "true"),
            (Bool, "Is there a job in Oslo?", "null"),
        ],
    );
    check_likeliest(&page("en", &jobs), &[(Text, "Title of the second job", "Night porter")]);
}

#[test]
fn a_german_page_answers_english_questions() {
    let shop = "<h1>Teekanne</h1><p>8. April 2015</p><p>Preis: 1.234,50 €</p><p>17 Kommentare</p>";
    check(
        &page("de", shop),
        &[
            (Number, "Price", "1234.5"),
            (Number, "Number of comments", "17"),
            (Date, "Publication date", "2015-04-08"),
            (Bool, "Is the page in English?", "false"),
        ],
    );
}

#[test]
fn a_long_paragraph_without_spaces_is_read_to_its_end() {
    let paragraph = format!("<p>{}価格：4,500円。</p>", "今日は晴れです。".repeat(100));
    check(&page("ja", &paragraph), &[(Number, "価格", "4500")]);
}

#[test]
fn evidence_is_the_pages_own_words_and_a_name_can_be_the_question() {
    let fields = [Field::new("reviewCount", Number, ""), Field::new("dishwasher_safe", Bool, "")];
    let answers = LocalAnswerer::new().read(&fields, &page("en", PRODUCT));
    let (reviews, safe) = (answers.get("reviewCount").unwrap(), answers.get("dishwasher_safe").unwrap());
    assert_eq!(reviews.value, Some(Value::Number(1208.0)));
    assert_eq!(reviews.evidence.as_deref(), Some("4.6 out of 5 stars 1,208 reviews"));
    assert!(reviews.confidence.unwrap() > 0.5 && reviews.probability.is_none());
    assert!(safe.probability.unwrap() < 0.5 && safe.confidence.is_none());
}

#[test]
fn word_vectors_tell_the_topic() {
    let news = "<h1>Striker scores twice as the team wins the league match</h1>";
    check(
        &page("en", news),
        &[(Choice, "What is the page about?|sports|cooking|banking", "sports"), (Choice, "Topic|zorp|blick", "null")],
    );
}

#[test]
fn the_networks_that_ship_were_fitted_on_these_features() {
    assert!(!super::super::NETWORKS.is_empty(), "run `cargo fit --answers`");
}
