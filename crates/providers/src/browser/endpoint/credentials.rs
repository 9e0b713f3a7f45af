//! Which parts of an address, a header or a request's body are secret.

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode_str;
use tabwire_policy::is_secret_name;
use url::Url;

/// Masking anything shorter would blot ordinary words and numbers out of pages.
const MIN_SECRET_CHARS: usize = 6;
/// A value as long as this is taken for a token, whatever its name.
const MIN_UNNAMED_TOKEN_CHARS: usize = 20;

/// The secrets in a URL: its password (or a lone user name) and any query values that look like tokens. Each is
/// returned both as written and percent-decoded.
pub(crate) fn in_url(url: &Url) -> Vec<String> {
    let pairs = url.query().unwrap_or_default().split('&').map(|pair| pair.split_once('=').unwrap_or(("", pair)));
    let tokens = pairs.filter(|(name, value)| is_telling(name) || value.len() >= MIN_UNNAMED_TOKEN_CHARS);
    let written = tokens.map(|(_, value)| value).chain([url.password().unwrap_or(url.username())]);
    written.flat_map(|value| [value.to_owned(), decoded(value)]).collect()
}

/// The secrets in a header: its whole value, and the token after a scheme such as `Bearer`.
pub(crate) fn in_header(value: &str) -> Vec<String> {
    let token = value.trim().split_once(' ').map(|(_, token)| token);
    [value].into_iter().chain(token).map(|text| text.trim().to_owned()).collect()
}

/// Drops duplicates and secrets that are too short to mask, and sorts the rest longest first.
pub(crate) fn worth_masking(secrets: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut secrets: Vec<String> = secrets.into_iter().filter(|secret| secret.len() >= MIN_SECRET_CHARS).collect();
    secrets.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
    secrets.dedup();
    secrets
}

/// Moves the user and password out of `url`, into the value of an `Authorization` header.
pub(crate) fn take_basic(url: &mut Url) -> Option<String> {
    if url.username().is_empty() && url.password().is_none() {
        return None;
    }
    let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    url.set_password(None).and(url.set_username("")).ok()?;
    Some(format!("Basic {}", BASE64_STANDARD.encode(percent_decode_str(&pair).collect::<Vec<u8>>())))
}

/// Whether a query parameter's name marks a secret. `session` does not, because in a browser's URL it is just a label.
fn is_telling(name: &str) -> bool {
    is_secret_name(name) && name != "session"
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
