//! `tabwire <action>`: runs one action in the session's background process.

use std::sync::Arc;

use serde_json::Value;
use tabwire_engine::Result;
use tokio_util::sync::CancellationToken;

use super::terminal;
use crate::{
    output::{Format, Printed},
    platform::block_on,
    sessions::{
        call::{ActionRequest, Dispatch},
        joined::JoinedSession,
    },
    settings::{Flags, Settings},
};

pub(crate) fn perform(action: Value, flags: &Flags, format: Format) -> Result<Printed> {
    let request = ActionRequest::new(action, format);
    let settings = match Settings::load(flags) {
        // A broken settings file must not stop the user from getting help or from closing a running browser.
        Err(_) if !request.needs_session() || request.name() == "close" => Settings::load_without_files(flags)?,
        loaded => loaded?,
    };
    if request.needs_browser() {
        settings.check_enabled()?;
    }
    let session = Arc::new(JoinedSession::new(settings, CancellationToken::new()));
    block_on(async { terminal::attend(session.start(request)).await })
}
