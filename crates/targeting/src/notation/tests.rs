use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn numbers(text: &str, language: &str) -> Vec<f64> {
    quantities(text, Locale::of(language)).iter().map(|it| it.value).collect()
}

#[test]
fn numbers_are_read_as_their_page_writes_them() {
    let cases: &[(&str, &str, &[f64])] = &[
        ("1,234.5 and 1.234,5", "en", &[1234.5, 1234.5]),
        ("1,234 and 1.234", "en", &[1234.0, 1.234]),
        ("1,234 und 1.234", "de", &[1.234, 1234.0]),
        ("1 234,56 €", "fr", &[1234.56]),
        ("12\u{a0}500 but 12 500", "en", &[12500.0, 12.0, 500.0]),
        ("CHF 1'250.50", "de-CH", &[1250.5]),
        ("₹12,34,567", "en", &[1_234_567.0]),
        ("4.7 million, 2.6k, $3M", "en", &[4_700_000.0, 2600.0, 3_000_000.0]),
        ("1,5 Mio. Euro", "de", &[1_500_000.0]),
        ("-$5.50, $-2 and -3%", "en", &[-5.5, -2.0, -3.0]),
        ("pages 21-30", "en", &[21.0, 30.0]),
        ("$.99", "en", &[0.99]),
        ("seven seats, one-way", "en", &[7.0]),
        ("v3.2.0, 10.0.0.1, A380, INV-204, 2nd", "en", &[]),
        ("on 8 April 2015 at 12:46 there were 9", "en", &[9.0]),
    ];
    for (text, language, expected) in cases {
        assert_eq!(numbers(text, language), *expected, "{text}");
    }
}

#[test]
fn a_currency_goes_with_its_own_number() {
    let units: Vec<_> = quantities("2 $5 7 € 40 km", Locale::default()).iter().map(|it| it.unit).collect();
    assert_eq!(units, [None, Unit::parse("$"), Unit::parse("eur"), Unit::parse("kilometres")]);
    let agree = |a, b| Unit::parse(a).unwrap().agrees_with(Unit::parse(b).unwrap());
    assert!(agree("$", "usd") && !agree("cad", "usd") && !agree("€", "$"));
}

#[test]
fn dates_are_read_in_many_languages() {
    let spellings = "8. April 2015|April 8th, 2015|Apr. 8, 2015|8 avril 2015|8 de abril de 2015|08.04.2015|2015-04-08|\
        2015/4/8|2015年4月8日|8-Apr-15|Wed, 8th of April, 2015|8 апреля 2015";
    for text in spellings.split('|') {
        let days: Vec<_> = moments(text, Locale::default()).into_iter().map(|it| it.day).collect();
        assert_eq!(days, [Some("2015-04-08".to_owned())], "{text}");
    }
    assert_eq!(moments("30 February 2015, 1.2.3, 10.10.10.10", Locale::default()), []);
    assert_eq!(moments("Wed, Aug 2", Locale::default())[0].day, None);
}

#[test]
fn an_ambiguous_date_needs_a_clue() {
    let day = |language, others: &[&str]| {
        moments("03/04/2020", Locale::of(language).learn_order(others.iter().copied())).remove(0).day
    };
    assert_eq!(day("en", &[]), None);
    assert_eq!(day("en-US", &[]).unwrap(), "2020-03-04");
    assert_eq!(day("fr", &[]).unwrap(), "2020-04-03");
    assert_eq!(day("en-US", &["due 25/12/2020"]).unwrap(), "2020-04-03");
    assert_eq!(day("en", &["mm/dd/yyyy"]).unwrap(), "2020-03-04");
    assert_eq!(day("en", &["yyyy-mm-dd-x"]), None);
    assert_eq!(day("en-US", &["25/12/2020", "12/25/2020"]), None);
}

#[test]
fn a_time_joins_the_date_beside_it() {
    for (text, expected) in [
        ("4 mai 2015 à 13h36", "2015-05-04T13:36:00"),
        ("May 4, 2015, 12:05 a.m. GMT+2", "2015-05-04T00:05:00+02:00"),
        ("7pm on May 4, 2015", "2015-05-04T19:00:00"),
        ("2015-05-04T20:35:48.000Z", "2015-05-04T20:35:48Z"),
        ("2015-05-04T20:35:00-0430", "2015-05-04T20:35:00-04:30"),
        ("04.05.2015, 09:00-12:00 Uhr", "2015-05-04T09:00:00"),
    ] {
        assert_eq!(moments(text, Locale::default())[0].datetime().as_deref(), Some(expected), "{text}");
    }
}

#[test]
fn durations_add_up_their_parts() {
    for (text, expected) in [
        ("2 hours and 15 minutes", Some(8100.0)),
        ("1h30", Some(5400.0)),
        ("PT1H30M", Some(5400.0)),
        ("1,5 Stunden", Some(5400.0)),
        ("a 30-day trial", Some(2_592_000.0)),
        ("1:02:03", Some(3723.0)),
        ("00:01:02.500", Some(62.5)),
        ("3:45.25", Some(225.25)),
        ("3:45 min", Some(225.0)),
        ("3:45", None),
        ("3-5 days", None),
    ] {
        let found: Vec<_> = durations(text, Locale::default()).into_iter().map(|(seconds, _)| seconds).collect();
        assert_eq!(found, [expected], "{text}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn whatever_is_found_lies_inside_the_text(text in "([0-9]{1,4}|[-.,:/$€%+ é年\u{a0}]|May|pm|h|k|Z){0,16}") {
        let locale = Locale::of("de").learn_order([text.as_str()].into_iter());
        let spans = quantities(&text, locale).into_iter().map(|it| it.span)
            .chain(moments(&text, locale).into_iter().map(|it| it.span))
            .chain(durations(&text, locale).into_iter().map(|(_, span)| span));
        for span in spans {
            prop_assert!(text.get(span).is_some_and(|found| !found.is_empty()));
        }
    }
}
