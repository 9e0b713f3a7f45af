//! What holds for any page and any question.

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
