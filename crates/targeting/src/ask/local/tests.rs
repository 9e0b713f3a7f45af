//! Small pages of several kinds, with what each does and does not say.

use std::sync::Arc;

use tabwire_snapshot::{DocumentId, TreeBuilder};

use super::LocalAnswerer;
use crate::{
    ask::{
        answer::{Answer, Value},
        field::{
            Field,
            Kind::{self, Bool, Choice, Date, Datetime, Duration, Number, Text},
        },
        page::Page,
    },
    embedding::{EmbedError, Embedder, Embedding},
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
            (Number, "How many rows are in the table?", "3"),
            (Choice, "Order status|Pending|Shipped|Delivered", "Shipped"),
            (Bool, "Has the order shipped?", "true"),
            (Bool, "Is the Oak shelf delayed?", "false"),
            (Bool, "Is the Brass hook delayed?", "true"),
            (Bool, "Is the user logged in?", "true"),
        ],
    );
    check(&page("en-GB", order), &[(Date, "Estimated delivery date", "2024-04-03")]);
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
            (Text, "Name entered", "Omar Reyes"),
            (Text, "Email", "null"),
            (Text, "Password", "null"),
            (Text, "Error message shown", "Your card was declined"),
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
            (Text, "Title of the second job", "Night porter"),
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

/// Puts the texts that have one of its words at one point, and every other text at another of its own.
struct Grouping(&'static [&'static str]);

impl Embedder for Grouping {
    fn name(&self) -> &str {
        "grouping"
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Embedding>, EmbedError> {
        let axis = |at: usize| if self.0.iter().any(|word| texts[at].contains(word)) { texts.len() } else { at };
        let vector = |at| (0..=texts.len()).map(|index| f32::from(index == axis(at))).collect();
        self.0.first().ok_or_else(|| EmbedError::Unavailable("no model".into()))?;
        Ok((0..texts.len()).map(vector).collect())
    }
}

#[test]
fn embeddings_tell_the_topic_and_may_fail() {
    let page = page("en", PRODUCT);
    let value = |words, kind, question| {
        ask(&LocalAnswerer::with_embedder(Arc::new(Grouping(words))), &page, kind, question).value
    };
    let topic = "What is the page about?|cars|kitchenware";
    assert_eq!(value(&["Kettle", "kitchen"], Choice, topic), Some(Value::Choice("kitchenware".into())));
    assert_eq!(value(&[], Choice, topic), None);
    assert_eq!(value(&[], Text, "Brand"), Some(Value::Text("Nordlys".into())));
}

mod properties {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const WORDS: &str = "(total|first|by|of|no|not|in|per|square|km|over|before|who|when|Ünï|İ|年|1|2,5|May 4|9:30|[-.,:|$%()#\"’\u{a0}]| | | )";

    proptest! {
        #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_text_answer_is_on_the_page_whatever_is_asked(
            markup in proptest::string::string_regex(&format!(
                "(<(/x|/x|p|b|h1|table|tr|td|th|td colspan='9'|td rowspan='0'|dt|dd|li|br|label|input|a href='/')>{WORDS}{{0,9}}){{0,24}}"
            )).unwrap(),
            question in proptest::string::string_regex(&format!("{WORDS}{{0,10}}")).unwrap(),
        ) {
            let page = page("en", &markup);
            let kinds = [Text, Bool, Choice, Number, Date, Datetime, Duration];
            let fields = kinds.map(|kind| Field::new("", kind, &question).with_options(["no", "$"]));
            let answers = LocalAnswerer::new().read(&fields, &page);
            prop_assert_eq!(answers.fields.len(), kinds.len());
            if let Some(Value::Text(text)) = &answers.fields[0].1.value {
                let squeezed = |text: &str| text.replace(char::is_whitespace, "");
                prop_assert!(squeezed(&page.tree().visible_text(page.tree().root(), 9999)).contains(&squeezed(text)));
            }
        }
    }
}
