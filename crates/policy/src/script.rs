//! Scans a caller's script for things that the guards forbid. It catches plain attempts, and is not a sandbox.

use url::Url;

const RESTRICTED: [&str; 3] = [
    "cookie cookieStore localStorage sessionStorage indexedDB caches storage credentials clipboard",
    "fetch fetchLater XMLHttpRequest WebSocket WebSocketStream WebTransport EventSource sendBeacon RTCPeerConnection \
     webkitRTCPeerConnection Worker SharedWorker serviceWorker importScripts import",
    // These would hide any of the others.
    "eval Function atob fromCharCode fromCodePoint unescape",
];
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The first cookie, storage or network primitive that `script` names, also with escapes or in pieces.
///
/// ```
/// use tabwire_policy::script::restricted_name;
///
/// assert_eq!(restricted_name("document['coo' + 'kie']"), Some("cookie"));
/// assert_eq!(restricted_name("document.querySelector('#cookie-banner').remove()"), None);
/// ```
pub fn restricted_name(script: &str) -> Option<&'static str> {
    let script = unescaped(script).replace("${", "'").replace('}', "'");
    // Count these characters as letters, so that a class such as `cookie-banner` is one word and does not match.
    let is_letter = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '-');
    let words: Vec<_> = script.split(|c| !is_letter(c)).collect();
    // Between quotes there is either a string or the code from one to the next, which is rarely a bare word.
    let pieces: Vec<_> =
        script.split(QUOTES).filter(|piece| !piece.is_empty() && piece.chars().all(is_letter)).collect();
    let in_code = |name: &str| script.match_indices(name).any(|(at, _)| is_member(&script, at, name));
    let names = RESTRICTED.iter().flat_map(|names| names.split_whitespace());
    names.into_iter().find(|name| words.contains(name) || in_code(name) || is_joined_from(&pieces, name))
}

/// Whether a hyphen beside `name` is really a minus sign, as in `document.cookie-0` and `0-fetch(…)`.
fn is_member(script: &str, at: usize, name: &str) -> bool {
    let (before, after) = (&script[..at], &script[at + name.len()..]);
    let is_owned = ["document.", "window.", "navigator.", "self."].iter().any(|owner| before.ends_with(owner));
    (is_owned && after.starts_with('-')) || (before.ends_with('-') && after.starts_with('('))
}

fn is_joined_from(pieces: &[&str], name: &str) -> bool {
    (0..pieces.len()).any(|first| {
        let mut rest = name;
        let mut used = pieces[first..].iter().map_while(|piece| {
            rest = rest.strip_prefix(piece)?;
            Some(rest)
        });
        used.any(str::is_empty)
    })
}

/// The addresses with a host that are written out in `script`.
pub fn addresses(script: &str) -> Vec<Url> {
    let script = unescaped(script);
    let address = |(at, _): (usize, &str)| {
        // A `//` that follows neither a colon nor a quote starts a comment.
        script[..at].ends_with([':', '"', '\'', '`']).then_some(())?;
        let ends = |c: char| c.is_whitespace() || QUOTES.contains(&c) || matches!(c, '/' | '?' | '#' | ')' | '<' | '>');
        let authority = script[at + 2..].split(ends).next()?;
        // A template may go on with the port, or with the rest of the host.
        let authority = authority.split_once(":${").map_or(authority, |(host, _)| host);
        Url::parse(&format!("http://{authority}")).ok()
    };
    script.match_indices("//").filter_map(address).collect()
}

/// The script with `\x63`, `\u0063`, `\u{63}`, `\143` and `\c` read as `c`.
fn unescaped(script: &str) -> String {
    let mut plain = String::with_capacity(script.len());
    let mut rest = script;
    while let Some((before, escape)) = rest.split_once('\\') {
        plain.push_str(before);
        let coded = |digits: Option<&str>, radix, length: usize| {
            Some((char::from_u32(u32::from_str_radix(digits?, radix).ok()?)?, escape.get(length..)?))
        };
        let decoded = match escape.as_bytes() {
            [b'u', b'{', ..] => escape
                .bytes()
                .take(40)
                .position(|byte| byte == b'}')
                .and_then(|end| coded(escape.get(2..end), 16, end + 1)),
            [b'u', ..] => coded(escape.get(1..5), 16, 5),
            [b'x', ..] => coded(escape.get(1..3), 16, 3),
            _ => coded(escape.get(..3), 8, 3),
        };
        plain.extend(decoded.map(|(letter, _)| letter));
        rest = decoded.map_or(escape.strip_prefix('\n').unwrap_or(escape), |(_, after)| after);
    }
    plain + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_primitive_is_found_however_it_is_spelt() {
        for (script, name) in [
            ("document.cookie", "cookie"),
            ("const {cookie: c} = document; c", "cookie"),
            ("document . /* */ cookie", "cookie"),
            ("document.cookie-0", "cookie"),
            (r#"document["co" + /* */ 'ok' + `ie`]"#, "cookie"),
            ("document[`coo${'kie'}`]", "cookie"),
            ("let a = 'coo', b = 'kie'; document[a + b]", "cookie"),
            (r"document.\u0063oo\u{6b}ie", "cookie"),
            (r"document['\x63\157\okie']", "cookie"),
            ("window[['local', 'Storage'].join('')]", "localStorage"),
            ("self['fet'.concat('ch')]('/')", "fetch"),
            ("0-fetch('/')", "fetch"),
            ("navigator.sendBeacon('/')", "sendBeacon"),
            ("import('/a.js')", "import"),
            ("window[atob('ZmV0Y2g=')]", "atob"),
        ] {
            assert_eq!(restricted_name(script), Some(name), "{script}");
        }
    }

    #[test]
    fn a_word_that_only_holds_one_is_left_alone() {
        for script in [
            "document.title",
            "function () { return prefetched.important }",
            "document.querySelector('.cookie-banner, #accept-cookie').textContent",
            r"el => el.value.split('\n').map(evaluate) + '\u{' + '\xé\",
        ] {
            assert_eq!(restricted_name(script), None, "{script}");
        }
    }

    #[test]
    fn literal_addresses_are_found_and_comments_are_not() {
        let script = r#"go('http://0x7f.1:81/a', "ws:\/\/[::1]", `//localhost:${port}`) //10 times"#;
        let hosts: Vec<_> = addresses(script).iter().map(|url| url.host_str().unwrap().to_owned()).collect();
        assert_eq!(hosts, ["127.0.0.1", "[::1]", "localhost"]);
    }
}
