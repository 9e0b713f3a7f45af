//! What is known of the browser right now. A driver writes it as events arrive; actions read it and wait on it.

mod browser;
mod console;
mod dialogs;
mod news;
mod page_tools;
mod prompts;
mod tab;

pub(crate) use browser::{BrowserState, IdSource, SharedState};
pub(crate) use console::ConsoleLog;
pub(crate) use news::{Transfer, TransferState};
pub(crate) use prompts::{Prompt, opens_app};
pub(crate) use tab::{Chooser, Frame, NavigationFailure, PendingNavigation, Request, RequestKind, Response, Tab};
