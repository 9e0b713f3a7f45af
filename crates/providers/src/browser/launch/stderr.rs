//! Keeps the last lines of a browser's stderr, for error reports.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Read},
    sync::Arc,
    time::Duration,
};

use parking_lot::{Condvar, Mutex};

const MAX_LINES: usize = 12;
const MAX_LINE_BYTES: u64 = 1000;

/// Drains a stream, so that the browser never blocks on it, and keeps its end.
#[derive(Clone, Debug, Default)]
pub(super) struct Tail(Arc<(Mutex<State>, Condvar)>);

#[derive(Debug, Default)]
struct State {
    lines: VecDeque<String>,
    ended: bool,
}

impl Tail {
    pub(super) fn follow(stream: impl Read + Send + 'static) -> Self {
        let tail = Self::default();
        let writer = tail.clone();
        if let Err(error) =
            std::thread::Builder::new().name("browser-stderr".into()).spawn(move || writer.drain(stream))
        {
            tracing::debug!(%error, "could not follow the browser's stderr");
        }
        tail
    }

    fn drain(&self, stream: impl Read) {
        let (state, ended) = &*self.0;
        let mut reader = BufReader::new(stream);
        let mut bytes = Vec::new();
        while reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).is_ok_and(|count| count > 0) {
            let line = String::from_utf8_lossy(&bytes).trim_end().replace(char::is_control, " ");
            bytes.clear();
            tracing::trace!(line, "browser stderr");
            // A machine without a desktop bus gets dozens of these, and they would push the real cause out.
            if line.is_empty() || line.contains(":ERROR:dbus/") {
                continue;
            }
            let lines = &mut state.lock().lines;
            if lines.len() == MAX_LINES {
                lines.pop_front();
            }
            lines.push_back(line);
        }
        state.lock().ended = true;
        ended.notify_all();
    }

    /// Blocks until every process that shares the stream has gone, or `limit` has passed.
    pub(super) fn wait_for_end(&self, limit: Duration) {
        let (state, ended) = &*self.0;
        ended.wait_while_for(&mut state.lock(), |state| !state.ended, limit);
    }

    pub(super) fn lines(&self) -> Vec<String> {
        self.0.0.lock().lines.iter().cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bounded_end_is_kept() {
        let tail = Tail::default();
        tail.drain([b"x".repeat(100_000).as_slice(), b"\n\xff\x1b[1mlast"].concat().as_slice());
        let lines = tail.lines();
        assert_eq!(lines.len(), MAX_LINES);
        assert!(lines.iter().all(|line| line.len() as u64 <= MAX_LINE_BYTES));
        assert_eq!(lines[MAX_LINES - 1], "\u{fffd} [1mlast");
    }
}
