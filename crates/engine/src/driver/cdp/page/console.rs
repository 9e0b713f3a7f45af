//! Formats console calls, uncaught errors and the browser's own log entries as text.

use tabwire_cdp_wire::protocol::{
    log,
    runtime::{ConsoleApiCalled, ConsoleApiCalledKind, ExceptionDetails, ObjectPreviewSubtype, RemoteObject},
};

use crate::{driver::state::ConsoleLog, types::Level};

pub(crate) fn note_call(log: &mut ConsoleLog, called: &ConsoleApiCalled) {
    let level = match called.kind {
        ConsoleApiCalledKind::Error | ConsoleApiCalledKind::Assert => Level::Error,
        ConsoleApiCalledKind::Warning => Level::Warning,
        ConsoleApiCalledKind::Debug => Level::Debug,
        ConsoleApiCalledKind::Clear | ConsoleApiCalledKind::EndGroup => return,
        _ => Level::Info,
    };
    let caller = called.stack_trace.as_ref().and_then(|stack| stack.call_frames.first());
    let source = caller.map(|frame| place(&frame.url, frame.line_number)).unwrap_or_default();
    log.add(level, &formatted(called.args.iter().map(words)), &source);
}

pub(crate) fn note_exception(log: &mut ConsoleLog, details: &ExceptionDetails) {
    let text = format!("{} {}", details.text, details.exception.as_ref().map(words).unwrap_or_default());
    log.add(Level::Error, text.trim(), &place(details.url.as_deref().unwrap_or_default(), details.line_number));
}

pub(crate) fn note_entry(log: &mut ConsoleLog, entry: &log::LogEntry) {
    let url = entry.url.as_deref().unwrap_or_default();
    let level = match entry.level {
        // The browser requests the favicon by itself, so a missing one is not an error of the page.
        _ if url.ends_with("/favicon.ico") => return,
        // A frame that runs no scripts says this of ours, once for each listener. It has then run none of the page's
        // either, as its owner asked.
        _ if entry.text.starts_with("Blocked script execution in") => return,
        log::LogEntryLevel::Error => Level::Error,
        log::LogEntryLevel::Warning => Level::Warning,
        log::LogEntryLevel::Info => Level::Info,
        _ => Level::Debug,
    };
    match entry.text.strip_prefix("Failed to load resource: ") {
        Some(reason) => {
            let reason = reason.replace("the server responded with a status of", "HTTP");
            log.add(level, &format!("{reason} for {url}"), "");
        }
        None => log.add(level, &entry.text, url),
    }
}

fn place(url: &str, line: i64) -> String {
    if url.is_empty() { String::new() } else { format!("{url}:{}", line.saturating_add(1)) }
}

/// A value as a console prints it.
pub(crate) fn words(object: &RemoteObject) -> String {
    if let Some(value) = &object.value {
        return value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    }
    let is_plain = |subtype: &Option<_>| matches!(subtype, None | Some(ObjectPreviewSubtype::Array));
    let Some(preview) = object.preview.as_ref().filter(|preview| is_plain(&preview.subtype)) else {
        let unnamed = if object.subtype.is_some() { "null" } else { "undefined" };
        return object.description.as_deref().or(object.unserializable_value.as_deref()).unwrap_or(unnamed).to_owned();
    };
    let is_array = preview.subtype.is_some();
    let fields = preview.properties.iter().map(|field| {
        let value = field.value.as_deref().unwrap_or_default();
        if is_array { value.to_owned() } else { format!("{}: {value}", field.name) }
    });
    let fields = fields.chain(preview.overflow.then(|| "…".to_owned())).collect::<Vec<_>>().join(", ");
    if is_array { format!("[{fields}]") } else { format!("{{{fields}}}") }
}

/// Fills in the `%s` and the like of the first argument, and appends the rest.
fn formatted(mut arguments: impl Iterator<Item = String>) -> String {
    let pattern = arguments.next().unwrap_or_default();
    let mut pieces = pattern.split('%');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.strip_prefix(['s', 'd', 'i', 'f', 'o', 'O', 'c']);
        match rest.and_then(|rest| Some((rest, arguments.next()?))) {
            Some((rest, _style)) if piece.starts_with('c') => text += rest,
            Some((rest, argument)) => text.extend([&argument, rest]),
            None => text.extend(["%", piece]),
        }
    }
    arguments.fold(text, |text, argument| text + " " + &argument)
}

#[cfg(test)]
mod tests {
    use super::formatted;

    #[test]
    fn format_specifiers_take_their_arguments() {
        let format = |arguments: &[&str]| formatted(arguments.iter().map(ToString::to_string));
        assert_eq!(format(&["%c%s of %d", "color: red", "two", "3", "left"]), "two of 3 left");
        assert_eq!(format(&["100% sure %s"]), "100% sure %s");
    }
}
