//! Hands each event of the browser to the module that deals with it.

use std::sync::Arc;

use tabwire_cdp_wire::{
    client::{Connection, Incoming, SessionId},
    protocol::Event,
};

use super::client::Shared;

impl Shared {
    /// Handles one message from the browser. It runs on the task that reads the connection, so it must never wait.
    pub(crate) fn handle(self: &Arc<Self>, connection: &Connection, incoming: Incoming) {
        match incoming {
            Incoming::Event { session, event } => self.handle_event(connection, session, event),
            Incoming::Closed => self.state.update(|state| state.ended = true),
            _ => {}
        }
    }

    fn handle_event(self: &Arc<Self>, connection: &Connection, session: Option<SessionId>, event: Event) {
        if let Event::NetworkWebSocketCreated(socket) = &event {
            let tab = session.as_ref().and_then(|session| self.routes.lock().tab_of(session));
            self.guard_socket(tab, &socket.url);
        }
        if let Some(session) = &session {
            self.observe_traffic(connection, session, &event);
        }
        match event {
            Event::TargetAttachedToTarget(attached) => self.attach(connection, session.as_ref(), attached),
            Event::TargetDetachedFromTarget(detached) => {
                self.detach(&detached.session_id.into());
                self.emulate_after_loss(connection);
            }
            Event::TracingTracingComplete(completed) => self.tracer.complete(completed),
            Event::HeapProfilerAddHeapSnapshotChunk(piece) => {
                if let Some(session) = session {
                    self.heap_sinks.deliver(&session, piece.chunk);
                }
            }
            Event::PageScreencastFrame(picture) => {
                if let Some(session) = session {
                    self.keep_picture(connection, session, picture);
                }
            }
            Event::FetchRequestPaused(paused) => self.guard_request(connection, session.as_ref(), paused),
            Event::FetchAuthRequired(challenged) => self.answer_challenge(connection, session.as_ref(), challenged),
            Event::BrowserDownloadWillBegin(download) => {
                self.begin_download(download.guid, download.suggested_filename, &download.url, &download.frame_id);
            }
            // Without a download folder we leave the browser's download settings alone, so `Browser.downloadWillBegin`
            // is off. The `Page` event arrives regardless.
            Event::PageDownloadWillBegin(download) if self.download_dir.is_none() => {
                self.begin_download(download.guid, download.suggested_filename, &download.url, &download.frame_id);
            }
            Event::BrowserDownloadProgress(progress) => self.advance_download(connection, &progress),
            event => {
                if let Some(session) = session {
                    self.handle_tab_event(connection, &session, event);
                }
            }
        }
    }
}
