//! Netscape's `cookies.txt`: seven fields a line.

use super::{Problem, Reading, cookie, expiry, flag};
use crate::Cookie;

const HTTP_ONLY: &str = "#HttpOnly_";
const FIELDS: Problem = "does not have the fields domain, subdomains, path, secure, expiry, name and value";

pub(super) fn read(text: &str, reading: &mut Reading<'_>) {
    for (index, line) in text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')).enumerate() {
        let unquoted = without_spreadsheet_quotes(line);
        let line = unquoted.as_deref().unwrap_or(line).trim_start();
        let marked = line.split_at_checked(HTTP_ONLY.len()).filter(|(mark, _)| mark.eq_ignore_ascii_case(HTTP_ONLY));
        if marked.is_none() && (line.is_empty() || line.starts_with('#')) {
            continue;
        }
        if unquoted.is_some() {
            reading.jar.note("quotation marks such as a spreadsheet adds were removed");
        }
        let cookie = parse(marked.map_or(line, |(_, rest)| rest));
        reading.take(format_args!("line {}", index + 1), cookie.map(|it| Cookie { http_only: marked.is_some(), ..it }));
    }
}

/// Removes the quotes that a spreadsheet added to a line. They differ from a value's own quotes in that the spreadsheet
/// doubles the inner ones, or quotes the domain as well.
fn without_spreadsheet_quotes(line: &str) -> Option<String> {
    let quotes_all = line.starts_with('"');
    let unquote = |field: &str| {
        let inner = field.strip_prefix('"')?.strip_suffix('"')?;
        let is_escaped = !inner.replace("\"\"", "").contains('"');
        (is_escaped && (quotes_all || inner.contains('"'))).then(|| inner.replace("\"\"", "\""))
    };
    let fields: Vec<_> = line.split('\t').map(|field| unquote(field).unwrap_or_else(|| field.to_owned())).collect();
    Some(fields.join("\t")).filter(|unquoted| unquoted != line)
}

/// Splits a line at tabs, which alone can mark an empty field, or else at spaces, which a copy and paste leaves.
fn parse(line: &str) -> Result<Cookie, Problem> {
    let by_tabs = from_fields(&line.splitn(7, '\t').collect::<Vec<_>>());
    by_tabs.or_else(|problem| {
        from_fields(&words(line)).map_err(|by_spaces| if problem == FIELDS { by_spaces } else { problem })
    })
}

/// Six words and the rest, since a value may hold spaces.
fn words(line: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), line.trim());
    while let Some((word, after)) = rest.split_once(char::is_whitespace).filter(|_| words.len() < 6) {
        words.push(word);
        rest = after.trim_start();
    }
    words.push(rest);
    words
}

fn from_fields(fields: &[&str]) -> Result<Cookie, Problem> {
    let (&[domain, subdomains, path, secure, expires, name], rest) = fields.split_first_chunk().ok_or(FIELDS)?;
    // The value may be missing because an editor trimmed the last tab. Accept that only if the name is a single word.
    if rest.is_empty() && name.trim().contains(char::is_whitespace) {
        return Err(FIELDS);
    }
    let (subdomains, secure) = flag(subdomains).zip(flag(secure)).ok_or("lacks TRUE or FALSE in field 2 or 4")?;
    let mut cookie = cookie(domain, path, name, rest.first().copied().unwrap_or_default())?;
    cookie.set_subdomains(subdomains);
    Ok(Cookie { secure, expires: expiry(expires)?, ..cookie })
}
