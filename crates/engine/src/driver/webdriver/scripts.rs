//! The page-side scripts as WebDriver takes them, with those that stand in for the DevTools protocol.

use std::hash::{BuildHasher, RandomState};

use crate::driver::script::{HELPERS, PLAIN_RESULT, TRACKER};

const PRELUDE: &str = include_str!("../../../js/webdriver/prelude.js");

const BRIDGE_PARTS: &str = concat!(
    include_str!("../../../js/page/inline_upload.js"),
    include_str!("../../../js/webdriver/bridge.js"),
    include_str!("../../../js/webdriver/collect.js"),
    include_str!("../../../js/webdriver/dragging.js"),
    include_str!("../../../js/webdriver/files.js"),
    include_str!("../../../js/webdriver/layers.js"),
    include_str!("../../../js/webdriver/picture.js"),
    include_str!("../../../js/webdriver/run.js"),
    include_str!("../../../js/webdriver/typing.js"),
);

/// The globals that the prelude saves before the page can replace them. The helpers use the saved copies.
const KEPT_GLOBALS: &str = "Node, Element, Document, Range, Event, CustomEvent, File, Blob, Image, MutationObserver, \
                            getComputedStyle, requestAnimationFrame, AbortSignal";

/// The expression for the object that holds the helpers. WebDriver has no isolated world, so it is in the page's world.
/// It is kept on `document` because one `window` can outlive its document.
pub(crate) const BRIDGE: &str = "document[Symbol.for('tabwire')]";

/// The helpers and the WebDriver bridge, assembled into the two scripts that the driver sends.
pub(crate) struct BridgeScripts {
    /// A function for BiDi to run before the page's scripts.
    pub preload: String,
    /// A function body that installs the bridge and answers the first request. Its arguments are the request, the
    /// document's token, and whether the session has BiDi.
    pub install: String,
}

impl BridgeScripts {
    pub(crate) fn new() -> Self {
        let channel = RandomState::new().hash_one(0);
        let note =
            format!("(isHeard => {{'use strict';\n{TRACKER}{PRELUDE}\nreturn notePage('{channel:x}', isHeard)}})");
        let parts = format!("{HELPERS}{PLAIN_RESULT}{BRIDGE_PARTS}");
        Self {
            preload: format!("() => {{{note}(true)}}"),
            install: format!(
                "{BRIDGE} ??= ((token, {{{KEPT_GLOBALS}}}) => {{\n\
                 return (() => {{'use strict';\n{parts}\nreturn bridge(token, install('{channel:x}'))}})()\n\
                 }})(arguments[1], {note}(arguments[2]).globals);\n\
                 return {BRIDGE}.answer(arguments[0])"
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// The files share one scope, in which a later function would silently replace an earlier one of the same name.
    #[test]
    fn no_function_is_declared_twice() {
        let mut names = HashSet::new();
        for line in
            [HELPERS, PLAIN_RESULT, BRIDGE_PARTS, crate::driver::script::MIRROR].into_iter().flat_map(str::lines)
        {
            if let Some(rest) = line.trim_start_matches("async ").strip_prefix("function") {
                let name = rest.split('(').next().unwrap().trim_matches([' ', '*']);
                assert!(names.insert(name), "{name} is declared twice");
            }
        }
        assert!(names.contains("install"));
    }
}
