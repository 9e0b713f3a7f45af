//! What callers ask of a session or a page.
//!
//! Option types may gain fields: start from `Default` and assign the ones you need.

use std::{path::PathBuf, time::Duration};

use tabwire_cookies::Domains;
use tabwire_targeting::ask::Field;

use super::locator::{Locator, Spot};

/// Options of `start`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Start {
    /// A page to open.
    pub url: Option<String>,
    /// Overrides the configured choice.
    pub headless: Option<bool>,
    /// Narrows the fence to these domains.
    pub allowed_domains: Option<Vec<String>>,
    /// Adds these domains to the blocked ones.
    pub blocked_domains: Vec<String>,
    /// The name of the provider to get the browser from.
    pub backend: Option<String>,
    /// A running browser to attach to. It needs [`Backends::allow_attach`](crate::Backends::allow_attach).
    pub attach: Option<tabwire_providers::Endpoint>,
    /// The name of a configured endpoint to attach to.
    pub endpoint: Option<String>,
    /// The name of a persistent profile.
    pub profile: Option<String>,
    /// The id or name of a context that the service stores.
    pub context_id: Option<String>,
    /// The country of the service's proxy, as two letters.
    pub proxy_country: Option<String>,
}

/// How far a page has loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadState {
    /// The page is usable, and the requests, short timers and renders that it started are done.
    #[default]
    Settled,
    /// The new document has replaced the old one.
    Commit,
    /// The document is parsed.
    DomContentLoaded,
    /// The `load` event has fired.
    Load,
    /// There has been no request for half a second.
    NetworkIdle,
}

/// A mouse button.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Button {
    /// The primary button.
    #[default]
    Left,
    /// The context-menu button.
    Right,
    /// The wheel button.
    Middle,
}

/// Options of `click`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Click {
    /// Which button.
    pub button: Button,
    /// 2 for a double click; 1 by default.
    pub click_count: Option<u8>,
    /// Keys to hold: `Shift`, `Control`, `Alt`, `Meta` or `ControlOrMeta`.
    pub modifiers: Vec<String>,
    /// How many separate clicks; 1 by default.
    pub repeat: Option<u32>,
}

/// The value of one field of `fill_form`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldValue {
    /// Text, an option, or for a checkbox `true` or `false`.
    Text(String),
    /// The state of a checkbox, radio button or switch.
    Checked(bool),
    /// Several options.
    Options(Vec<String>),
}

/// Options of `scroll`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scroll {
    /// The pane, or something in it. Without it the main pane moves.
    pub at: Option<Spot>,
    /// Pixels to the right.
    pub delta_x: Option<f64>,
    /// Pixels down.
    pub delta_y: Option<f64>,
}

/// Where a dragged element is dropped, relative to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// On its middle.
    #[default]
    On,
    /// At its leading edge.
    Before,
    /// At its trailing edge.
    After,
}

/// Where a drag ends.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum DragTo {
    /// At another element.
    Element(Locator, Place),
    /// So many pixels right and down from where it began.
    Delta(f64, f64),
    /// At a point of the viewport, in CSS pixels.
    Point(f64, f64),
}

/// The state of an element to wait for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ElementState {
    /// A match is visible.
    #[default]
    Visible,
    /// No match is visible.
    Hidden,
    /// A match is in the document.
    Attached,
    /// No match is in the document.
    Detached,
    /// A match is visible and enabled.
    Enabled,
}

/// What `wait` waits for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Wait {
    /// An element to reach a state.
    Element(Locator, ElementState),
    /// Text to be visible.
    Text(String),
    /// Text to be no longer visible.
    TextGone(String),
    /// The address to contain this, or to match it when it has `*`.
    Url(String),
    /// The page to have loaded this far.
    Load(LoadState),
    /// The page to show no busy sign, to have no request under way, and to have stopped changing.
    Idle,
    /// An element to show something else than it did when the caller last saw the page.
    Changed(Locator),
    /// A script to give a truthy value. It is run again and again, as `evaluate` would run it.
    Script(String),
    /// Time to pass.
    Duration(Duration),
}

/// Options of `snapshot`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Snapshot {
    /// The size of one page of output; 20,000 by default.
    pub max_chars: Option<usize>,
    /// Continues an earlier snapshot.
    pub cursor: Option<String>,
    /// Only this element and what is inside it.
    pub scope: Option<Locator>,
    /// Only what can be operated.
    pub interactive: bool,
    /// Only this many levels.
    pub depth: Option<usize>,
    /// Only what changed since the last snapshot with the same options.
    pub diff: bool,
    /// Show where links lead.
    pub urls: bool,
    /// Show where each line is in the viewport.
    pub boxes: bool,
}

/// Options of `read`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Read {
    /// The size of one page of output, in bytes; 20,000 by default.
    pub max_chars: Option<usize>,
    /// Continues an earlier read.
    pub cursor: Option<String>,
    /// Only this element, whole.
    pub scope: Option<Locator>,
}

/// Options of `find`. It needs `text`, `role` or both, or else `target`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Find {
    /// Words in the name, text or value.
    pub text: Option<String>,
    /// An ARIA role.
    pub role: Option<String>,
    /// A description in plain words.
    pub target: Option<String>,
    /// With `target`: the action that the element is wanted for.
    pub purpose: tabwire_targeting::Purpose,
    /// With `target`: the classifier gets an image of the viewport too.
    pub visual: bool,
    /// How many matches at most; 10 by default, or 5 for a target.
    pub limit: Option<usize>,
}

/// Where and how a file is written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SaveAs {
    /// The file, or an existing folder. Without it a free name in the output folder is chosen.
    pub path: Option<PathBuf>,
    /// Replace a file that is there.
    pub overwrite: bool,
    /// Create missing parent folders.
    pub mkdir: bool,
}

impl SaveAs {
    /// Combines the options given when a recording stops with those given at its start. The path of the start applies
    /// unless the stop names its own.
    pub(crate) fn or(&self, at_start: &Self) -> Self {
        if self.path.is_some() {
            return self.clone();
        }
        Self {
            path: at_start.path.clone(),
            overwrite: self.overwrite || at_start.overwrite,
            mkdir: self.mkdir || at_start.mkdir,
        }
    }
}

/// An image encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageFormat {
    /// Lossless.
    Png,
    /// Lossy and smaller.
    Jpeg,
}

/// Options of `screenshot`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Screenshot {
    /// The whole page, not only the viewport.
    pub full_page: bool,
    /// One element.
    pub scope: Option<Locator>,
    /// Draw refs on the image.
    pub annotate: bool,
    /// By default the path's extension decides, and else it is PNG.
    pub format: Option<ImageFormat>,
    /// Also write the image to a file.
    pub save: Option<SaveAs>,
}

/// What `download` fetches.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// An address, requested with the browser's cookies.
    Url(String),
    /// Whatever a click on this element sends.
    Element(Locator),
}

/// A size of paper.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Paper {
    /// 8.5 by 11 inches.
    #[default]
    Letter,
    /// 8.5 by 14 inches.
    Legal,
    /// 297 by 420 mm.
    A3,
    /// 210 by 297 mm.
    A4,
    /// 148 by 210 mm.
    A5,
}

impl Paper {
    pub(crate) fn millimetres(self) -> (f64, f64) {
        match self {
            Self::Letter => (215.9, 279.4),
            Self::Legal => (215.9, 355.6),
            Self::A3 => (297.0, 420.0),
            Self::A4 => (210.0, 297.0),
            Self::A5 => (148.0, 210.0),
        }
    }
}

/// How a page is printed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pdf {
    /// By default the size that the page's style sheet asks for, and else Letter.
    pub paper: Option<Paper>,
    /// TabLock the paper on its side.
    pub landscape: bool,
    /// Leave out background colours and images.
    pub omit_background: bool,
    /// Only these pages, such as `1-3,5`.
    pub pages: Option<String>,
    /// Where the file goes.
    pub save: SaveAs,
}

/// What `audit` does.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Audit {
    /// Whether Lighthouse must run, or must not. By default it runs if it can.
    pub lighthouse: Option<bool>,
    /// Also write the result, with far more of its issues, as JSON.
    pub save: Option<SaveAs>,
}

/// Questions about a page.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Ask {
    /// From 1 to [`Ask::MAX_FIELDS`] questions, each with a name of its own.
    pub fields: Vec<Field>,
    /// The answerer also gets a JPEG of the viewport.
    pub visual: bool,
}

/// Where an import takes its cookies from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum CookieSource {
    /// The one profile that has live cookies for the domains.
    #[cfg(feature = "cookie-stores")]
    Profile {
        /// Whose cookies are wanted.
        domains: Domains,
        /// Only this browser's profiles.
        browser: Option<tabwire_cookies::Browser>,
        /// Only profiles with this id or name.
        profile: Option<String>,
    },
    /// A `cookies.txt`, `storageState` or Cookie-Editor file.
    File {
        /// Under the call's folders.
        path: PathBuf,
        /// Only these of the domains in it.
        domains: Option<Domains>,
    },
}
