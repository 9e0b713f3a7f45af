//! Exported cookies: Netscape `cookies.txt`, Playwright `storageState` and Cookie-Editor JSON.

mod json;
mod netscape;
mod state;

pub use state::storage_state;

use crate::{Cookie, Domains, Error, Jar, Skip};

/// The last second of the year 9999.
const LAST_SECOND: f64 = 253_402_300_799.0;

/// What is wrong with one line or entry.
type Problem = &'static str;

/// Reads a file of any of the three formats, in UTF-8 or with a byte-order mark. With `domains`, only theirs is kept.
///
/// # Errors
/// If it is not such a file, or no cookie in it can be read. A few bad lines are counted and noted instead.
pub fn read_file(bytes: &[u8], domains: Option<&Domains>) -> Result<Jar, Error> {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    if has_errors || text.contains('\0') {
        return Err(Error::BadFile("it is not UTF-8 text".to_owned()));
    }
    let mut reading = Reading { jar: Jar::default(), domains, understood_any: false, first_problem: None };
    let is_json = is_start_of_json(text.trim_start());
    match text.trim() {
        "" => return Err(Error::BadFile("it is empty".to_owned())),
        _ if is_json => json::read(&text, &mut reading)?,
        _ => netscape::read(&text, &mut reading),
    }
    match reading.first_problem.filter(|_| !reading.understood_any) {
        None => Ok(reading.jar.without_duplicates()),
        Some(_) if !is_json && text.lines().any(|line| is_start_of_json(line.trim_start())) => {
            Err(Error::BadFile("it has other text before its JSON".to_owned()))
        }
        Some(problem) => Err(Error::BadFile(format!("no cookie in it can be read: {problem}"))),
    }
}

fn is_start_of_json(text: &str) -> bool {
    // An IPv6 address starts a line of cookies.txt with a bracket too.
    text.starts_with('{')
        || text.strip_prefix('[').is_some_and(|rest| !rest.starts_with(|it: char| it == ':' || it.is_ascii_hexdigit()))
}

struct Reading<'a> {
    jar: Jar,
    domains: Option<&'a Domains>,
    understood_any: bool,
    first_problem: Option<String>,
}

impl Reading<'_> {
    fn take(&mut self, place: std::fmt::Arguments<'_>, cookie: Result<Cookie, Problem>) {
        match cookie {
            Ok(cookie) => {
                self.understood_any = true;
                self.jar.add(cookie, self.domains);
            }
            Err(problem) => {
                self.jar.skip(Skip::Malformed);
                let note = format!("{place} {problem}");
                self.first_problem.get_or_insert_with(|| note.clone());
                self.jar.note(note);
            }
        }
    }
}

/// Builds a cookie from its fields. No field may have surrounding spaces, so any that an editor left are trimmed.
fn cookie(domain: &str, path: &str, name: &str, value: &str) -> Result<Cookie, Problem> {
    // Wget adds the port to the domain, although cookies are not scoped by port.
    let domain = domain.trim();
    let domain = domain.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(domain, |it| it.0);
    let (path, name, value) = (path.trim(), name.trim(), value.trim());
    let cookie = Cookie::new(domain, name, value).ok_or("has no valid domain")?;
    match path {
        _ if name.is_empty() && value.is_empty() => Err("has neither name nor value"),
        _ if name.chars().chain(value.chars()).any(|it| it.is_ascii_control()) => {
            Err("has a control character in its name or value")
        }
        "" => Ok(cookie),
        _ if path.starts_with('/') => Ok(Cookie { path: path.to_owned(), ..cookie }),
        _ => Err("has a path that does not start with /"),
    }
}

fn flag(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

/// Parses an expiry into Unix seconds, or `None` for a session cookie. Other units are accepted too, because some
/// exporters copy a browser's database column as it is.
fn expiry(text: &str) -> Result<Option<f64>, Problem> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let number = text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    let seconds = match number.ok_or("has an expiry that is not a number of seconds")? {
        ..=0.0 => return Ok(None),
        microseconds @ 1e16.. => crate::cookie::unix_seconds(microseconds),
        milliseconds if milliseconds > LAST_SECOND + 1.0 => milliseconds / 1000.0,
        seconds => seconds,
    };
    Ok(Some(seconds.min(LAST_SECOND)))
}
