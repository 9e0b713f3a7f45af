//! Guesses what a wrong name meant. A guess is only ever offered, never acted on.

use crate::reply::bound;

/// Our arguments, and what other tools call them. The first one that the action has is offered.
pub(crate) const OTHER_ARGUMENT_NAMES: &[(&str, &str)] = &[
    ("selector", "ref element target uid id css xpath locator from source startref scope"),
    ("value", "text content input string keys values"),
    ("values", "value option options label labels text"),
    ("script", "expression function code js javascript fn"),
    ("timeoutMs", "timeout"),
    ("durationMs", "time ms duration delay milliseconds seconds"),
    ("url", "href link address uri page"),
    ("tabId", "tab id index page pageid"),
    ("path", "file filename filepath output savepath"),
    ("paths", "path file files filepath filepaths"),
    ("key", "keys value text"),
    ("text", "query name value pattern"),
    ("actions", "steps commands calls"),
    ("fields", "elements values data"),
    ("to", "destination dest endref endelement touid"),
    ("deltaY", "dy amount pixels distance direction"),
    ("deltaX", "dx"),
    ("promptText", "text value"),
    ("checked", "value state"),
    ("clickCount", "doubleclick dblclick count"),
    ("repeat", "count times"),
    ("submit", "pressenter enter"),
    ("fullPage", "full"),
    ("format", "type"),
    ("maxChars", "limit maxlength"),
    ("cursor", "nextcursor offset"),
    ("topic", "name"),
    ("locale", "language lang"),
    ("timezone", "timezoneid tz"),
    ("cpuSlowdown", "cputhrottlingrate cpu"),
    ("network", "networkconditions throttling"),
    ("paper", "format size"),
    ("pages", "pageranges"),
    ("background", "printbackground"),
];

/// A caller's word, safe to show on one line.
pub(crate) fn quote(word: &str) -> String {
    let head = bound::head(word, 60);
    // The ellipsis lets the redactor recognise the start of a secret that was cut here.
    format!("{:?}", if head.len() < word.len() { format!("{head}…") } else { head.to_owned() })
}

pub(crate) fn argument<'a>(wrong: &str, known: &[&'a str]) -> Option<&'a str> {
    let folded = fold(wrong);
    let translated = OTHER_ARGUMENT_NAMES
        .iter()
        .filter(|(_, theirs)| theirs.split(' ').any(|name| name == folded))
        .find_map(|(ours, _)| known.iter().copied().find(|name| name == ours));
    translated.or_else(|| nearest(wrong, known.iter().copied()))
}

/// The known name that `wrong` is most likely a typo of, if any is close enough.
pub(crate) fn nearest<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let wrong = fold(wrong);
    let distances = known.map(|name| (strsim::damerau_levenshtein(&wrong, &fold(name)), name));
    distances.min().filter(|(distance, _)| *distance <= wrong.len().min(8) / 4).map(|(_, name)| name)
}

/// The start of a name, in lower case and without punctuation.
pub(crate) fn fold(name: &str) -> String {
    bound::head(name, 60).chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
