//! Keeps what a page can make arbitrarily large within limits, and says where it was cut.

use serde_json::Value;
use tabwire_engine::{Console, Dialog, Error, Evaluated, Match, Outcome, TabInfo};
use tabwire_policy::Redactor;

use super::output::Output;

/// Where a value for a program is cut, when the call gives no `maxChars`.
pub(crate) const PROGRAM_CHARS: usize = 1_000_000;
const MAX_URL: usize = 4000;
const MAX_MESSAGE: usize = 4000;
const MAX_LABEL: usize = 500;
const MAX_EVENTS: usize = 20;
const MAX_OPTIONS: usize = 300;

/// How much of a value is kept.
#[derive(Clone, Copy)]
pub(crate) enum Size {
    Chars(usize),
    Bytes(usize),
}

impl Size {
    fn head(self, text: &str) -> &str {
        match self {
            Self::Chars(chars) => head(text, chars),
            Self::Bytes(bytes) => &text[..text.floor_char_boundary(bytes)],
        }
    }
}

/// The first `chars` characters.
pub(crate) fn head(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}

/// Truncates `text` to `chars` characters. It masks first, because the redactor cannot recognise part of a secret.
pub(crate) fn clip(text: &mut String, chars: usize, masks: &Redactor) {
    if text.len() > chars {
        *text = masks.redact(text).into_owned();
    }
    let kept = head(text, chars).len();
    if kept < text.len() {
        let cut = text[kept..].chars().count();
        text.replace_range(kept.., &format!("… [{cut} more characters]"));
    }
}

/// Truncates a script's value. A value over the limit becomes a string: the start of its text, or of its JSON.
pub(crate) fn value(mut evaluated: Evaluated, size: Size, masks: &Redactor) -> Output {
    let total_chars = cut_value(&mut evaluated.value, size, masks);
    Output::Value { evaluated, truncated: total_chars.is_some(), total_chars }
}

pub(crate) fn cut_value(value: &mut Value, size: Size, masks: &Redactor) -> Option<usize> {
    let json;
    let text = match &*value {
        Value::String(text) => text,
        Value::Array(_) | Value::Object(_) => {
            json = value.to_string();
            &json
        }
        _ => return None,
    };
    let total = (size.head(text).len() < text.len()).then(|| text.chars().count())?;
    *value = size.head(&masks.redact(text)).into();
    Some(total)
}

/// Keeps the newest messages that fit, and always the last.
pub(crate) fn console(mut console: Console, max_chars: usize, masks: &Redactor) -> Output {
    const PER_MESSAGE: usize = 10;
    let (mut used, mut kept) = (0, 0);
    for message in console.messages.iter_mut().rev() {
        clip(&mut message.text, (max_chars / 5).max(MAX_LABEL).min(max_chars), masks);
        clip(&mut message.source, MAX_LABEL, masks);
        used += PER_MESSAGE + message.text.len() + message.source.len();
        if used > max_chars && kept > 0 {
            break;
        }
        kept += 1;
    }
    let omitted = console.messages.len() - kept;
    console.messages.drain(..omitted);
    Output::Console { console, omitted }
}

/// Truncates the page-controlled parts of a result. Snapshots and `changes` are left alone, since the engine limits
/// them.
pub(crate) fn output(output: &mut Output, masks: &Redactor) {
    match output {
        Output::Outcome(happened) => outcome(happened, masks),
        Output::Value { evaluated, .. } => outcome(&mut evaluated.outcome, masks),
        Output::Emulated(emulated) => outcome(&mut emulated.outcome, masks),
        Output::Steps(steps) => outcome(&mut steps.outcome, masks),
        Output::Tabs(list) => {
            tabs(&mut list.tabs, masks);
            outcome(&mut list.outcome, masks);
        }
        Output::Status(status) => {
            tabs(&mut status.tabs, masks);
            outcome(&mut status.outcome, masks);
        }
        Output::Page(page) => {
            clip(&mut page.url, MAX_URL, masks);
            clip(&mut page.title, MAX_LABEL, masks);
        }
        Output::Asked(asked) => {
            for (_, answer) in &mut asked.answers {
                answer.evidence.iter_mut().for_each(|evidence| clip(evidence, MAX_LABEL, masks));
                if let Some(tabwire_engine::ask::Value::Text(text)) = &mut answer.value {
                    clip(text, MAX_MESSAGE, masks);
                }
            }
        }
        Output::Script(script) => {
            outcome(&mut script.outcome, masks);
            script.error.iter_mut().for_each(|failure| error(failure, masks));
        }
        Output::Collected(collected) => {
            outcome(&mut collected.outcome, masks);
            matches(&mut collected.candidates, masks);
            matches(&mut collected.other_lists, masks);
            collected.failure.iter_mut().for_each(|failure| error(failure, masks));
        }
        Output::Found(found) => matches(&mut found.matches, masks),
        Output::Ai(_) | Output::Report(_) | Output::Image { .. } | Output::Console { .. } | Output::Help { .. } => {}
    }
}

pub(crate) fn error(error: &mut Error, masks: &Redactor) {
    clip(&mut error.message, MAX_MESSAGE, masks);
    matches(&mut error.matches, masks);
    matches(&mut error.candidates, masks);
    if error.options.len() > MAX_OPTIONS {
        let note = format!(" (the first {MAX_OPTIONS} of {} options are listed)", error.options.len());
        error.message.push_str(&note);
        error.options.truncate(MAX_OPTIONS);
    }
    error.options.iter_mut().for_each(|option| clip(option, MAX_LABEL, masks));
    error.outcome.iter_mut().for_each(|it| outcome(it, masks));
}

fn outcome(outcome: &mut Outcome, masks: &Redactor) {
    let notes = &mut outcome.notes;
    shorten(&mut outcome.dialogs, "dialogs", notes).for_each(|it| dialog(it, masks));
    shorten(&mut outcome.new_tabs, "new tabs", notes).for_each(|tab| clip(&mut tab.url, MAX_URL, masks));
    shorten(&mut outcome.downloads, "downloads", notes).for_each(|file| clip(&mut file.name, MAX_LABEL, masks));
    shorten(&mut outcome.blocked, "blocked hosts", notes).for_each(|host| clip(host, MAX_LABEL, masks));
    shorten(&mut outcome.page_tools, "page tools", notes).for_each(|name| clip(name, MAX_LABEL, masks));
    shorten(&mut outcome.console_errors, "console errors", notes).for_each(|text| clip(text, MAX_LABEL, masks));
    shorten(&mut outcome.shown_briefly, "brief texts", notes).for_each(|text| clip(text, MAX_LABEL, masks));
    shorten(&mut outcome.adjusted, "adjusted fields", notes)
        .for_each(|field| clip(&mut field.value, MAX_MESSAGE, masks));
    for field in shorten(&mut outcome.invalid, "invalid fields", notes) {
        clip(&mut field.name, MAX_LABEL, masks);
        clip(&mut field.message, MAX_LABEL, masks);
    }
    outcome.pending_dialog.iter_mut().for_each(|it| dialog(it, masks));
    outcome.url.iter_mut().for_each(|url| clip(url, MAX_URL, masks));
    outcome.value.iter_mut().for_each(|value| clip(value, MAX_MESSAGE, masks));
    outcome.title.iter_mut().chain(&mut outcome.element).for_each(|text| clip(text, MAX_LABEL, masks));
}

fn shorten<'a, T>(list: &'a mut Vec<T>, what: &str, notes: &mut Vec<String>) -> std::slice::IterMut<'a, T> {
    if list.len() > MAX_EVENTS {
        notes.push(format!("{} more {what} are not listed", list.len() - MAX_EVENTS));
        list.truncate(MAX_EVENTS);
    }
    list.iter_mut()
}

fn dialog(dialog: &mut Dialog, masks: &Redactor) {
    clip(&mut dialog.message, MAX_MESSAGE, masks);
    clip(&mut dialog.default_value, MAX_LABEL, masks);
}

fn tabs(tabs: &mut [TabInfo], masks: &Redactor) {
    for tab in tabs {
        clip(&mut tab.url, MAX_URL, masks);
        clip(&mut tab.title, MAX_LABEL, masks);
        tab.pending_dialog.iter_mut().for_each(|it| dialog(it, masks));
    }
}

fn matches(matches: &mut [Match], masks: &Redactor) {
    for found in matches {
        [&mut found.role, &mut found.name, &mut found.context]
            .into_iter()
            .for_each(|text| clip(text, MAX_LABEL, masks));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_long_value_becomes_the_start_of_its_text() {
        for (mut value, left, total) in [
            (json!("ééééé"), json!("éééé"), Some(5)),
            (json!("éééé"), json!("éééé"), None),
            (json!([10, 20]), json!("[10,"), Some(7)),
            (json!(1234567), json!(1234567), None),
        ] {
            assert_eq!((cut_value(&mut value, Size::Chars(4), &Redactor::default()), value), (total, left));
        }
    }

    #[test]
    fn an_outcome_says_what_it_lost() {
        let mut flooded = Outcome::default();
        flooded.title = Some("é".repeat(MAX_LABEL + 7));
        flooded.console_errors = vec!["again".to_owned(); MAX_EVENTS + 5];
        outcome(&mut flooded, &Redactor::default());
        assert!(flooded.title.unwrap().ends_with("é… [7 more characters]"));
        assert_eq!(flooded.console_errors.len(), MAX_EVENTS);
        assert_eq!(flooded.notes, ["5 more console errors are not listed"]);
    }
}
