//! Guesses what a wrong name meant. A guess is only ever offered, never acted on.

use crate::{
    catalog::{self, ActionInfo},
    reply::bound,
};

/// Our arguments, and what other tools call them. The first one that the action has is offered.
const OTHER_ARGUMENT_NAMES: &[(&str, &str)] = &[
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

const OTHER_ACTION_NAMES: &[(&str, &str)] = &[
    ("open", "navigate navigatepage goto go visit"),
    ("back", "goback navigateback"),
    ("forward", "goforward navigateforward"),
    ("reload", "refresh"),
    ("snapshot", "takesnapshot"),
    ("read", "text gettext content markdown"),
    ("find", "search query"),
    ("screenshot", "takescreenshot"),
    ("click", "tap dblclick doubleclick"),
    ("fill", "input clear setvalue"),
    ("select", "selectoption"),
    ("check", "uncheck"),
    ("press", "key presskey keypress"),
    ("upload", "fileupload uploadfile"),
    ("wait", "waitfor sleep"),
    ("dialog", "handledialog"),
    ("evaluate", "eval js execute evaluatescript"),
    ("console", "consolemessages logs"),
    ("tabs", "listtabs tablist listpages"),
    ("tab_new", "newtab newpage"),
    ("tab_select", "selecttab switchtab selectpage"),
    ("tab_close", "closetab closepage"),
    ("emulate", "resize resizepage setviewport viewport"),
    ("pdf", "pdfsave print"),
    ("trace_start", "starttracing performancestarttrace"),
    ("trace_stop", "stoptracing performancestoptrace"),
    ("audit", "lighthouse lighthouseaudit"),
    ("close", "quit exit stop"),
];

pub(crate) fn argument<'a>(wrong: &str, known: &[&'a str]) -> Option<&'a str> {
    nearest(wrong, known, OTHER_ARGUMENT_NAMES)
}

pub(crate) fn action(wrong: &str) -> Option<&'static ActionInfo> {
    let known: Vec<_> = catalog::actions().iter().map(|action| action.name).collect();
    nearest(wrong.strip_prefix("browser_").unwrap_or(wrong), &known, OTHER_ACTION_NAMES).and_then(catalog::named)
}

/// A caller's word, safe to show on one line.
pub(crate) fn quote(word: &str) -> String {
    let head = bound::head(word, 60);
    // By the mark, masks know what a cut has left of a secret.
    format!("{:?}", if head.len() < word.len() { format!("{head}…") } else { head.to_owned() })
}

fn nearest<'a>(wrong: &str, known: &[&'a str], other_names: &[(&str, &str)]) -> Option<&'a str> {
    let wrong = fold(bound::head(wrong, 60));
    let translated = other_names
        .iter()
        .filter(|(_, theirs)| theirs.split(' ').any(|name| name == wrong))
        .find_map(|(ours, _)| known.iter().copied().find(|name| name == ours));
    translated.or_else(|| {
        let distances = known.iter().map(|name| (strsim::damerau_levenshtein(&wrong, &fold(name)), *name));
        distances.min().filter(|(distance, _)| *distance <= wrong.len().min(8) / 4).map(|(_, name)| name)
    })
}

fn fold(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_name_only_what_exists() {
        for (name, _) in OTHER_ACTION_NAMES {
            assert!(catalog::named(name).is_some(), "{name}");
        }
        for (name, _) in OTHER_ARGUMENT_NAMES {
            let mut arguments = catalog::actions().iter().flat_map(|action| action.arguments());
            assert!(arguments.any(|argument| argument.name == *name), "{name}");
        }
    }
}
