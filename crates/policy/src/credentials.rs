//! Finds strings that have the shape of a credential.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::{AhoCorasick, MatchKind};

use crate::{
    sensitive::{is_made_of_words, looks_generated},
    spelling::last_plain_byte,
};

/// How vendors start their keys.
const PREFIXES: &str = "sk-ant- sk-proj- sk-svcacct- sk-or-v1- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ \
    ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp- xoxa- xoxr- xoxs- xapp- AIza ya29. GOCSPX- bb_live_ bb_test_ shpat_ \
    dop_v1_";
/// These prefixes also start file names, language codes and article numbers, so what follows must look clearly random.
const COMMON_PREFIXES: &str = "sk- hf_ npm_ pypi- gsk_ xai- pplx- bu_ SG.";
const PEM_END: &str = "PRIVATE KEY-----";
const PGP_END: &str = "PRIVATE KEY BLOCK-----";
/// What may stand between a key's first line and its base64.
const PEM_HEADERS: [&str; 4] = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];
/// What manuals write where a password goes.
const PLACEHOLDERS: [&str; 6] = ["pass", "pw", "pwd", "passwd", "secret", "token"];
/// A run of this many letters and digits is too long to be a word in a URL or a class name.
const MIN_RUN_CHARS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Prefixed,
    CommonlyPrefixed,
    AwsKeyId,
    AwsSessionKeyId,
    WebToken,
    Bearer,
    PrivateKey,
    UrlPassword,
}

static STARTS: LazyLock<(Option<AhoCorasick>, Vec<Shape>)> = LazyLock::new(|| {
    // Markdown puts a backslash before an underscore.
    let prefixes = [(PREFIXES, Shape::Prefixed), (COMMON_PREFIXES, Shape::CommonlyPrefixed)].into_iter();
    let prefixes = prefixes.flat_map(|(list, shape)| {
        list.split_whitespace()
            .flat_map(move |prefix| [(prefix.to_owned(), shape), (prefix.replace('_', "\\_"), shape)])
    });
    let others = [
        ("AKIA", Shape::AwsKeyId),
        ("ASIA", Shape::AwsSessionKeyId),
        ("eyJ", Shape::WebToken),
        ("Bearer ", Shape::Bearer),
        ("Bearer%20", Shape::Bearer),
        ("-----BEGIN ", Shape::PrivateKey),
        ("://", Shape::UrlPassword),
    ];
    let others = others.map(|(start, shape)| (start.to_owned(), shape));
    let (starts, shapes): (Vec<_>, _) = prefixes.chain(others).unzip();
    (AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(starts).ok(), shapes)
});

/// Whether `text` holds something shaped like an API key, an access token or a private key.
///
/// ```
/// assert!(tabwire_policy::holds_credential(&format!("my key: ghp_{}", "a1".repeat(18))));
/// assert!(!tabwire_policy::holds_credential("sk-hynix-reports-2024-third-quarter-results"));
/// assert!(!tabwire_policy::holds_credential("sk-learn-hyperparameterization npm_package_optionalDependencies"));
/// ```
pub fn holds_credential(text: &str) -> bool {
    shapes(text).any(|(shape, _)| shape != Shape::UrlPassword)
}

/// Where the credentials are, in order and without overlap.
pub(crate) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    shapes(text).map(|(_, place)| place)
}

fn shapes(text: &str) -> impl Iterator<Item = (Shape, Range<usize>)> {
    let (searcher, shapes) = &*STARTS;
    let mut covered = 0;
    searcher.iter().flat_map(move |searcher| searcher.find_iter(text)).filter_map(move |start| {
        let shape = *shapes.get(start.pattern().as_usize()).filter(|_| start.start() >= covered)?;
        let (before, rest) = (text.get(..start.start())?, text.get(start.end()..)?);
        let place = match shape {
            Shape::UrlPassword => url_password(rest).map(|place| start.end() + place.start..start.end() + place.end)?,
            Shape::PrivateKey => start.start()..start.end() + private_key(rest)?,
            _ if last_plain_byte(before).is_some_and(|last| last.is_ascii_alphanumeric()) => return None,
            Shape::Bearer => start.end()..start.end() + token(shape, rest)?,
            _ => start.start()..start.end() + token(shape, rest)?,
        };
        covered = place.end;
        Some((shape, place))
    })
}

/// The length of the token that starts `rest`, if it is as random as one of this shape.
fn token(shape: Shape, rest: &str) -> Option<usize> {
    // Limiting the scan keeps the time linear on a page that consists of nothing but prefixes.
    const MAX_CHARS: usize = 8192;
    let bytes = rest.as_bytes();
    let is_dotted = matches!(shape, Shape::WebToken | Shape::Bearer);
    let belongs = |at: &usize| match &bytes[*at..] {
        [b'\\', b'_' | b'-', ..] => true,
        [b'.', next, ..] => is_dotted && (next.is_ascii_alphanumeric() || matches!(next, b'_' | b'-')),
        [b'+' | b'/' | b'=', ..] => shape == Shape::Bearer,
        [byte, ..] => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'),
        [] => false,
    };
    let length = (0..bytes.len().min(MAX_CHARS)).take_while(belongs).count();
    let (body, after) = rest.split_at_checked(length)?;
    let has = |kind: fn(&u8) -> bool| body.as_bytes().iter().any(kind);
    let is_mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) && has(u8::is_ascii_digit);
    let runs = || body.split(|c: char| !c.is_ascii_alphanumeric());
    let longest_run = runs().map(str::len).max().unwrap_or_default();
    // Without a digit it may be a long word, or several in camel case.
    let is_random = |run: &str| {
        run.len() >= if run.contains(|c: char| c.is_ascii_digit()) { MIN_RUN_CHARS } else { 2 * MIN_RUN_CHARS }
    };
    let is_cut = after.starts_with('…') && length >= if shape == Shape::Prefixed { 5 } else { 8 } && is_mixed;
    let is_base32 = length == 16 && body.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7'));
    let is_long = || runs().any(is_random) || (is_mixed && length >= 20 && longest_run >= 10);
    let is_token = match shape {
        Shape::AwsKeyId => is_base32,
        // Ordinary codes also start with "ASIA", but go on in words, so require a digit and few vowels.
        Shape::AwsSessionKeyId => {
            is_base32 && has(u8::is_ascii_digit) && body.matches(['A', 'E', 'I', 'O', 'U']).count() <= 4
        }
        Shape::WebToken => is_cut || (body.contains(".eyJ") && body.matches('.').count() >= 2),
        Shape::Bearer => length >= 20 && has(u8::is_ascii_digit) && (looks_generated(body) || !is_made_of_words(body)),
        Shape::CommonlyPrefixed => {
            (is_cut || (length >= 20 && is_long())) && !starts_with_extension(after) && !is_made_of_words(body)
        }
        _ => (is_cut || is_long()) && !(starts_with_extension(after) && is_made_of_words(body)),
    };
    is_token.then_some(length)
}

fn starts_with_extension(text: &str) -> bool {
    let Some(rest) = text.strip_prefix('.') else { return false };
    let length = rest.bytes().take(6).take_while(u8::is_ascii_alphanumeric).count();
    (2..=5).contains(&length) && rest.bytes().take(length).all(|byte| !byte.is_ascii_uppercase())
}

/// The length of a PEM private key: up to its closing line, or to the end of its base64 if it was truncated. An opening
/// line alone does not count.
fn private_key(rest: &str) -> Option<usize> {
    let line_end = |at: usize| {
        let line = rest.get(at..rest.floor_char_boundary(at + 50))?;
        [PEM_END, PGP_END].into_iter().find_map(|end| Some(at + line.find(end)? + end.len()))
    };
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    let (mut at, mut key_end, mut short_words) = (line_end(0)?, None, 0);
    loop {
        let tail = rest.as_bytes().get(at..)?;
        let word = tail.iter().take_while(|byte| is_base64(byte)).count();
        let starts = |text: &str| tail.starts_with(text.as_bytes());
        if starts("-----END ") {
            return key_end.map(|key_end| line_end(at).unwrap_or(key_end));
        } else if tail.is_empty() || starts("-----") {
            return key_end;
        } else if key_end.is_none() && PEM_HEADERS.into_iter().any(starts) {
            // Allow extra short words, because a PEM header line has a few.
            (at, short_words) = (at + word, -8);
        } else if word >= 20 && !is_made_of_words(rest.get(at..at + word)?) {
            at += word;
            (key_end, short_words) = (Some(at), 0);
        } else if word == 0 {
            at += if starts("\\n") || starts("\\r") { 2 } else { 1 };
        } else {
            // Allow two short words, for a key's last line and checksum. Any more mean that prose has begun.
            short_words += i32::from(tail.iter().take(word).any(u8::is_ascii_alphabetic));
            if short_words > 2 {
                return key_end;
            }
            at += word;
        }
    }
}

fn url_password(rest: &str) -> Option<Range<usize>> {
    let authority = rest.split(|c: char| c.is_whitespace() || "/?#\"'<>()[]\\".contains(c)).next()?;
    let (user, _) = authority.rsplit_once('@')?;
    let (name, password) = user.split_once(':')?;
    (!is_placeholder(password)).then(|| name.len() + 1..user.len())
}

/// Such as `password`, `YOUR_PASSWORD`, `$DB_PASS`, `{pw}` or `***`.
fn is_placeholder(password: &str) -> bool {
    let lower = password.to_ascii_lowercase();
    let is_words = lower.bytes().all(|byte| byte.is_ascii_lowercase() || b"_-".contains(&byte));
    let is_variable =
        password.strip_prefix('$').is_some_and(|name| name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_'));
    PLACEHOLDERS.contains(&lower.as_str())
        || (is_words && lower.ends_with("password"))
        || is_variable
        || (password.trim_start_matches('$').starts_with('{') && password.ends_with('}'))
        || lower.chars().all(|letter| "*x.…•".contains(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<&str> {
        find(text).map(|place| &text[place]).collect()
    }

    #[test]
    fn each_shape_is_found_whole_wherever_it_stands() {
        let random = "Zx81Qm4Lp0Vt7Rb2Nc9K";
        let keys = [
            format!("sk-ant-api03-{random}_{random}"),
            format!("ghp_{random}"),
            format!("github\\_pat\\_{random}\\_{random}"),
            format!("xoxb-1234-5678-{random}"),
            format!("AKIA{}", "A7".repeat(8)),
            format!("eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.{random}"),
            format!("-----BEGIN RSA {PEM_END}\n{random}\n-----END RSA {PEM_END}"),
        ];
        for key in &keys {
            for (before, after) in [("", ""), ("é\"", "\"."), ("a\\n", ". Next"), ("?q=a%3D", "&b")] {
                assert_eq!(found(&format!("{before}{key}{after}")), [key]);
            }
        }
        assert_eq!(found(&format!("Authorization: Bearer {random}/a==")), [format!("{random}/a==")]);
        assert_eq!(found("near=\"sk-proj-Zx81Q…\" postgres://ada:p%40ss@db/x"), ["sk-proj-Zx81Q", "p%40ss"]);
    }

    #[test]
    fn words_and_addresses_are_no_credentials() {
        let text = "task-0123456789abcdef0123 sk-fading-circle /news/sk-hynix-2024-Q3-results-beat-forecasts ASIA \
            Bearer of-very-bad-news-for-all https://a.test:80/x@y ssh://git@a.test -----BEGIN CERTIFICATE----- eyJhIjoxfQ";
        assert_eq!(found(text), [""; 0]);
        let names = "ASIAPACIFICTRADING25 ASIAQ3REGIONALREVIEW hf_2025AnnualReportDraft3 sk-SK-Cennik2025VelkoobchodFinal \
            npm_0a1b2c3d4e5f6a7b8c9d0e1f.tgz SG.Singapore2024QuarterlyFigures Bearer YOUR_ACCESS_TOKEN_GOES_HERE_V2 \
            postgres://user:password@db mysql://root:$DB_PASS@db";
        assert_eq!(found(names), [""; 0]);
    }

    #[test]
    fn a_private_key_needs_base64_and_ends_with_it() {
        let (begin, end) = (format!("-----BEGIN RSA {PEM_END}"), format!("-----END RSA {PEM_END}"));
        for prose in [format!("{begin}\nNever share it with anyone"), format!("from {begin} to {end} inclusive")] {
            assert_eq!(found(&prose), [""; 0]);
        }
        let line = "MIIEpAIBAAKCAQEA7Rb2Nc9KZx81Qm4Lp0Vt+/7Rb2Nc9K";
        let cut = format!("{begin}\n{line}");
        assert_eq!(found(&format!("{cut}\nNever share it with anyone")), [cut]);
        for body in [
            format!("\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n{line}\nQm4=\n"),
            format!("\\n{line}\\n{line}\\n"),
            format!("\n2 | {line}\n3 | {line}\n4 | "),
        ] {
            let key = format!("{begin}{body}{end}");
            assert_eq!(found(&format!("{key} Save")), [key]);
        }
    }
}
