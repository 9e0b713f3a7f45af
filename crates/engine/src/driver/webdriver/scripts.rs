//! The page-side scripts as WebDriver takes them, with those that stand in for the DevTools protocol.

use std::hash::{BuildHasher, RandomState};

use crate::driver::script::{HELPERS, PLAIN_RESULT, TRACKER};

const PRELUDE: &str = include_str!("../../../js/webdriver/prelude.js");

const BRIDGE_PARTS: &str = concat!(
    include_str!("../../../js/page/inline_upload.js"),
    include_str!("../../../js/webdriver/bridge.js"),
    include_str!("../../../js/webdriver/collect.js"),
    include_str!("../../../js/webdriver/dragging.js"),
    include_str!("../../../js/webdriver/drawn.js"),
    include_str!("../../../js/webdriver/files.js"),
    include_str!("../../../js/webdriver/layers.js"),
    include_str!("../../../js/webdriver/picture.js"),
    include_str!("../../../js/webdriver/run.js"),
    include_str!("../../../js/webdriver/typing.js"),
);

/// What the prelude keeps of the window, and the helpers use in place of the page's.
const KEPT_GLOBALS: &str = "Node, Element, Document, Range, Event, CustomEvent, File, Blob, Image, MutationObserver, \
                            getComputedStyle, requestAnimationFrame";

/// Where the helpers are under WebDriver, which has no isolated world. A window may outlast its document.
pub(crate) const BRIDGE: &str = "document[Symbol.for('tabwire')]";

/// The same scripts, and what stands in for the DevTools protocol, as WebDriver takes them.
pub(crate) struct BridgeScripts {
    /// A function for BiDi to run before the page's scripts.
    pub preload: String,
    /// The body of a function of a question, the document's token and whether BiDi is heard. It gives the answer.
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
