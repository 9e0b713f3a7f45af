//! Hides the credentials in addresses and headers, by the names that they go under.

use percent_encoding::percent_decode_str;
use tabwire_policy::{is_secret_name, looks_generated};

pub(crate) const MASK: &str = "***";
/// A custom header whose name contains one of these words holds an identifier, which looks random but is not a
/// credential.
const ID_WORDS: [&str; 9] = ["-id", "trace", "request", "tag", "hash", "sha", "checksum", "version", "cache"];
const MIN_TOKEN_BYTES: usize = 20;
const SCHEMES: [&str; 5] = ["basic", "bearer", "digest", "negotiate", "ntlm"];
/// How many levels of URLs nested in query parameters are decoded and searched for credentials.
const MAX_DEPTH: usize = 3;

/// An address, or text with addresses in it, with the user part and the credential-like parameters masked.
pub(crate) fn address(text: &str) -> String {
    masked(text, MAX_DEPTH)
}

fn masked(text: &str, depth: usize) -> String {
    let (mut shown, mut is_hiding, mut is_in_query) = (String::with_capacity(text.len()), false, false);
    for piece in without_user(text).split_inclusive(['?', '&', '#', ';']) {
        let parameter = piece.trim_end_matches(['?', '&', '#', ';']);
        let separator = piece.get(parameter.len()..).unwrap_or_default();
        match parameter.split_once('=') {
            _ if is_hiding => {}
            Some((name, value)) if !value.is_empty() && is_secret(name, value, depth) => {
                shown.extend([name, "=", MASK]);
                is_hiding = true;
            }
            _ => shown.push_str(parameter),
        }
        // A secret value may contain a `;`, or a `?` inside the query, so masking continues past those separators.
        is_hiding &= separator == ";" || (separator == "?" && is_in_query);
        is_in_query |= separator == "?";
        if !is_hiding {
            shown.push_str(separator);
        }
    }
    shown
}

fn is_secret(name: &str, value: &str, depth: usize) -> bool {
    let (name, inner) = (percent_decode_str(name).decode_utf8_lossy(), percent_decode_str(value).decode_utf8_lossy());
    let is_jwt = value.starts_with("eyJ") && value.contains('.');
    is_secret_name(&name) || is_jwt || (depth > 0 && masked(&inner, depth - 1) != inner)
}

fn without_user(text: &str) -> String {
    let Some((scheme, rest)) = text.split_once("://") else { return text.to_owned() };
    match rest.split(['/', '?', '#']).next().and_then(|authority| authority.rfind('@')).and_then(|at| rest.get(at..)) {
        Some(from_host) => format!("{scheme}://{MASK}{from_host}"),
        None => text.to_owned(),
    }
}

/// A header's value with its credentials masked. Cookies keep their names and attributes, which help to debug a
/// sign-in.
pub(crate) fn header(name: &str, value: &str) -> String {
    match &*name.to_ascii_lowercase() {
        "cookie" => value.split(';').map(cookie).collect::<Vec<_>>().join("; "),
        "set-cookie" => match value.split_once(';') {
            Some((pair, attributes)) => format!("{};{attributes}", cookie(pair)),
            None => cookie(value),
        },
        "authorization" | "proxy-authorization" => match value.split_once(' ') {
            Some((scheme, _)) if SCHEMES.contains(&&*scheme.to_ascii_lowercase()) => format!("{scheme} {MASK}"),
            _ => MASK.to_owned(),
        },
        // A page cannot set a WebSocket's headers, so pages often pass a token as the subprotocol.
        "sec-websocket-protocol" => MASK.to_owned(),
        lower if !lower.starts_with("access-control-") && is_secret_name(name) => MASK.to_owned(),
        lower if lower.starts_with("x-") && is_bare_token(value) && !ID_WORDS.iter().any(|id| lower.contains(id)) => {
            MASK.to_owned()
        }
        _ => address(value),
    }
}

fn is_bare_token(value: &str) -> bool {
    value.len() >= MIN_TOKEN_BYTES && !value.contains([' ', ':']) && looks_generated(value)
}

fn cookie(pair: &str) -> String {
    // A nameless cookie can be base64 text, whose `=` padding must not be mistaken for the end of a name.
    let named = pair.split_once('=').filter(|(_, value)| !value.trim().trim_matches('=').is_empty());
    named.map_or_else(|| MASK.to_owned(), |(name, _)| format!("{}={MASK}", name.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_in_an_address_are_masked_and_the_rest_stays() {
        for (given, shown) in [
            ("http://a.test/?q=1&access_token=x&page=2", "http://a.test/?q=1&access_token=***&page=2"),
            (
                "/?apiKey=x&X-Amz-Signature=x&code=x&api%5Fkey=x",
                "/?apiKey=***&X-Amz-Signature=***&code=***&api%5Fkey=***",
            ),
            ("/?user[password]=a;b?c&d=1", "/?user[password]=***&d=1"),
            ("/cart;jsessionid=x?item=1#id_token=x", "/cart;jsessionid=***?item=1#id_token=***"),
            ("https://me:p@ss@a.test/@me", "https://***@a.test/@me"),
            ("/?next=%2Fin%3Ftoken%3Dx&back=%2Fhome%3Fa%3D1", "/?next=***&back=%2Fhome%3Fa%3D1"),
            ("/?t=eyJhbGciOiJub25lIn0.e30.", "/?t=***"),
        ] {
            assert_eq!(address(given), shown);
        }
        let harmless = "http://a.test/token/é?author=me&keyword=é&country_code=de&token=&&=;#";
        assert_eq!(address(harmless), harmless);
    }

    #[test]
    fn secret_headers_keep_only_what_is_no_secret() {
        for (name, value, shown) in [
            ("Cookie", "sid=x; theme=a=b; bare; YmFyZQ==", "sid=***; theme=***; ***; ***"),
            ("set-cookie", "sid=x; Path=/; HttpOnly", "sid=***; Path=/; HttpOnly"),
            ("Authorization", "Bearer x", "Bearer ***"),
            ("Authorization", "x y", "***"),
            ("X-API-Key", "x", "***"),
            ("X-Acme", "9f8e7d6c5b4a39281716", "***"),
            ("X-Request-Id", "9f8e7d6c5b4a39281716", "9f8e7d6c5b4a39281716"),
            ("x-csrftoken", "x", "***"),
            ("Referer", "http://a.test/?token=x", "http://a.test/?token=***"),
            (":authority", "a.test", "a.test"),
            ("WWW-Authenticate", "Basic realm=a", "Basic realm=a"),
            ("Access-Control-Allow-Credentials", "true", "true"),
            ("Content-Type", "text/html; charset=utf-8", "text/html; charset=utf-8"),
        ] {
            assert_eq!(header(name, value), shown, "{name}");
        }
    }
}
