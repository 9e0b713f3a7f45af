//! The requests of a browser: those under way, the log, and the HAR recording.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tabwire_cdp_wire::{
    client::{Connection, Pending, SessionId},
    protocol::{Empty, network},
};
use tabwire_har::{Exchange, Fold, MAX_BODY_BYTES, MAX_BODY_CHARS};

use super::{recording::Recording, request_log::Log};

/// How many bytes of bodies the browser may buffer for each session until we fetch them.
const BUFFER_BYTES: i64 = 100 << 20;

/// The same while nothing is recorded, for `requests` to read from, and the most for one response.
const LOG_BUFFER_BYTES: (i64, i64) = (16 << 20, 4 << 20);

#[derive(Default)]
pub(crate) struct Traffic(pub(crate) Mutex<State>);

#[derive(Default)]
pub(crate) struct State {
    /// The sessions whose network events are logged, each with the id of its tab if it has one.
    pub watched: HashMap<SessionId, Option<String>>,
    pub fold: Fold,
    pub log: Log,
    pub recording: Option<Arc<Recording>>,
}

impl State {
    pub(crate) fn keep(&mut self, connection: &Connection, exchange: Exchange) {
        if let Some(recording) = &self.recording {
            recording.add(connection, &exchange);
        }
        self.log.add(exchange);
    }

    pub(crate) fn set_buffers(&self, connection: &Connection, is_recording: bool) -> Vec<Pending<Empty>> {
        self.watched.keys().map(|session| enable(connection, session, is_recording)).collect()
    }
}

/// Enables network events for a session. The browser buffers more of the bodies while a recording needs them.
pub(crate) fn enable(connection: &Connection, session: &SessionId, is_recording: bool) -> Pending<Empty> {
    let (total, each, posted) = if is_recording {
        (BUFFER_BYTES, MAX_BODY_BYTES, MAX_BODY_CHARS as i64)
    } else {
        (LOG_BUFFER_BYTES.0, LOG_BUFFER_BYTES.1, super::request_log::MAX_POSTED_BYTES as i64)
    };
    let command = network::Enable::new().max_total_buffer_size(total).max_resource_buffer_size(each);
    // Durable bodies outlast a navigation. `configureDurableMessages` would lose those that a service worker makes.
    connection.send(Some(session), &command.max_post_data_size(posted).enable_durable_messages(is_recording))
}
