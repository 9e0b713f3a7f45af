//! Tells secrets from ordinary data, by the name that a value goes under and by how the value looks.

/// A name that holds one of these anywhere is a credential's.
const STEMS: &str = "token secret passw passphrase passcode credential signature csrf xsrf sessid sessionid apikey \
    accesskey authkey privatekey licensekey authoriz assertion saml";
/// These count only as whole words, since `author` and `keyword` are harmless.
const WORDS: &str = "key auth oauth authentication sig hmac pass pwd pin otp jwt bearer sid sess session ticket \
    verifier cookie cookies dpop";
/// A name that ends in one of these words holds a detail about a credential, not the credential itself.
const DETAILS: &str = "user username name email date time start expires expiry at type method provider url consent";
/// A word with more letters than this is more likely a passphrase.
const MAX_WORD_CHARS: usize = 15;

fn is_among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// The words of `snake_case`, `kebab-case` or `camelCase`, in lower case with spaces between them.
fn words_of(name: &str) -> String {
    let (mut spaced, mut is_after_lower) = (String::new(), false);
    for letter in name.chars() {
        if is_after_lower && letter.is_ascii_uppercase() {
            spaced.push(' ');
        }
        is_after_lower = letter.is_ascii_lowercase();
        spaced.push(if letter.is_ascii_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced
}

/// Whether a header, parameter, cookie, variable or flag of this name usually holds a credential.
///
/// ```
/// assert!(["X-API-Key", "access_token", "PHPSESSID"].into_iter().all(tabwire_policy::is_secret_name));
/// assert!(!["author", "keyword", "country_code"].into_iter().any(tabwire_policy::is_secret_name));
/// ```
pub fn is_secret_name(name: &str) -> bool {
    let words = words_of(name);
    let joined = words.replace(' ', "");
    // On its own, `code` is the name of OAuth's authorization code.
    joined == "code"
        || STEMS.split_ascii_whitespace().any(|stem| joined.contains(stem))
        || words.split(' ').any(|word| is_among(WORDS, word))
}

/// Whether a value that nobody declared a secret is worth masking wherever it appears.
///
/// It is if it [looks generated](looks_generated), or has a secret's name and is no word, date or email address.
///
/// ```
/// assert!(tabwire_policy::is_secret("sid", "cookie-4711") && tabwire_policy::is_secret("x", "9f8e7d6c5b4a"));
/// assert!(!tabwire_policy::is_secret("user", "ada-byron") && !tabwire_policy::is_secret("auth", "accepted"));
/// ```
pub fn is_secret(name: &str, value: &str) -> bool {
    let is_detail = || words_of(name).split_ascii_whitespace().next_back().is_some_and(|last| is_among(DETAILS, last));
    looks_generated(value) || (is_secret_name(name) && !is_detail() && !is_ordinary(value))
}

fn is_ordinary(value: &str) -> bool {
    let is_words = value.chars().count() <= MAX_WORD_CHARS
        && value.split(['-', '_', ' ']).all(|word| word.chars().all(char::is_alphabetic) && case_changes(word) == 0);
    let is_email = value.split_once('@').is_some_and(|(_, host)| {
        host.rsplit_once('.').is_some_and(|(_, last)| last.len() > 1 && last.bytes().all(|it| it.is_ascii_lowercase()))
    });
    is_words || is_email || is_date(value)
}

/// `2024-01-31` or `20240131`, perhaps with a time.
fn is_date(value: &str) -> bool {
    let (day, time) = value.split_once(['T', ' ']).unwrap_or((value, ""));
    let Ok(day) = day.replace(['-', '/', '.'], "").parse::<u32>() else { return false };
    (1900..2100).contains(&(day / 10_000))
        && (1..=12).contains(&(day / 100 % 100))
        && (1..=31).contains(&(day % 100))
        && time.bytes().all(|byte| byte.is_ascii_digit() || b":.+-Z".contains(&byte))
}

/// Whether a value has a run of letters and digits that looks randomly generated.
///
/// A UUID does not count, since pages use them to name ordinary records.
pub fn looks_generated(value: &str) -> bool {
    let is_uuid = value.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let is_random = |run: &str| {
        let switches = run.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
        let changes = switches.count() + case_changes(run);
        (run.len() >= 10 && changes >= 4 || run.len() >= 20 && changes >= 1) && !is_made_of_words(run)
    };
    !is_uuid && !is_date(value) && value.split(|it: char| !it.is_ascii_alphanumeric()).any(is_random)
}

fn case_changes(text: &str) -> usize {
    text.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()).count()
}

/// Whether pronounceable words make up half of the text, as in `2024Q3ForecastFinal`. Random text has few vowels in its
/// runs of letters, and those runs are short.
pub(crate) fn is_made_of_words(text: &str) -> bool {
    let bytes = text.as_bytes();
    if bytes.iter().all(|byte| byte.is_ascii_hexdigit() || !byte.is_ascii_alphabetic()) {
        return false;
    }
    // Capitals alone can be words, but among small letters a run of them is chance.
    let has_lower = bytes.iter().any(u8::is_ascii_lowercase);
    let continues = |last: &u8, next: &u8| {
        last.is_ascii_alphabetic() && if has_lower { next.is_ascii_lowercase() } else { next.is_ascii_uppercase() }
    };
    let is_word = |run: &&[u8]| {
        run.len() >= 4 && run.iter().filter(|letter| b"aeiouyAEIOUY".contains(letter)).count() * 4 >= run.len()
    };
    let in_words: usize = bytes.chunk_by(continues).filter(is_word).map(<[u8]>::len).sum();
    in_words * 2 >= bytes.iter().filter(|byte| byte.is_ascii_alphanumeric()).count()
}

#[cfg(test)]
mod tests {
    use super::is_secret;

    #[test]
    fn tokens_are_secret_and_what_pages_also_say_is_not() {
        for (name, value) in [
            ("sid", "1234567890123456"),
            ("user_session", "3f2504e0-4f89-41d3-9a0c-0305e82c3301"),
            ("token", "correcthorsebattery"),
            ("_acme", "s%3AZx81Qm4Lp0Vt7Rb2.Nc9K"),
            ("id", "9f8e7d6c5b4a39281716"),
        ] {
            assert!(is_secret(name, value), "{name}");
        }
        for (name, value) in [
            ("user", "adabyron1815"),
            ("auth_user", "ada-byron99"),
            ("cookie_consent", "necessary,statistics"),
            ("session", "ada@example.com"),
            ("last_session", "2024-01-31T10:00:00Z"),
            ("auth", "20240131"),
            ("tz", "America/Los_Angeles"),
            ("workspace", "3f2504e0-4f89-41d3-9a0c-0305e82c3301"),
            ("recent", "2024Q3ForecastFinal_v2.xlsx"),
        ] {
            assert!(!is_secret(name, value), "{name}");
        }
    }
}
