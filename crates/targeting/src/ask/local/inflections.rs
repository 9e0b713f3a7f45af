//! The forms of an English word that a stemmer does not bring together.

use std::sync::LazyLock;

use foldhash::HashMap;

/// Each entry has a word, and then its irregular forms. Forms that are words of their own, as "left" is, are missing.
const IRREGULAR: &str = "become became, begin began begun, break broke broken, bring brought, build built, buy bought, \
    catch caught, child children, choose chose chosen, come came, die died dying, draw drew, drive drove driven, \
    eat ate eaten, fall fell fallen, fight fought, fly flew flown, give gave given, go went gone, \
    grow grew grown, hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led, lose lost, \
    make made, man men, meet met, rise risen, run ran, say said, see saw seen, seek sought, sell sold, \
    send sent, shoot shot, sing sang sung, speak spoke spoken, spend spent, stand stood, steal stole stolen, \
    strike struck, take took taken, teach taught, tell told, think thought, throw threw thrown, win won, \
    woman women, write wrote";

/// Each entry has the ways to write one number, day or month.
const SPELLINGS: &str = "zero 0, one 1, two 2, three 3, four 4, five 5, six 6, seven 7, eight 8, nine 9, ten 10, \
    eleven 11, twelve 12, first 1st 1re 1er, second 2nd 2de, third 3rd, fourth 4th, fifth 5th, monday mon, \
    tuesday tue tues, wednesday wed, thursday thu thur thurs, friday fri, saturday sat, sunday sun, january jan, \
    february feb, march mar, april apr, june jun, july jul, august aug, september sep sept, october oct, \
    november nov, december dec";

/// The plain form of a word in lower case.
pub(super) fn base(word: &str) -> &str {
    static BASES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let entries = IRREGULAR.split(", ").filter_map(|entry| entry.split_once(' '));
        entries.flat_map(|(base, forms)| forms.split(' ').map(move |form| (form, base))).collect()
    });
    BASES.get(word).copied().unwrap_or(word)
}

/// The other ways to write a number, a day or a month that is given in lower case.
pub(super) fn spellings(word: &str) -> impl Iterator<Item = &'static str> {
    let entry = SPELLINGS.split(", ").find(|entry| entry.split(' ').any(|it| it == word));
    entry.into_iter().flat_map(|entry| entry.split(' ')).filter(move |it| *it != word)
}
