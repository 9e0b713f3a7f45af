//! The latest requests that have ended. The bodies of their responses stay with the browser.

use std::{collections::VecDeque, sync::Arc};

use tabwire_har::Exchange;

const MAX_REQUESTS: usize = 1000;
/// Limits the log's total size, since a page can make a single URL 2 MB long. Entries are evicted rather than
/// truncated, because a truncated secret could not be masked.
const MAX_BYTES: usize = 16 << 20;

/// The largest body of a request that is kept.
pub(super) const MAX_POSTED_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Log {
    exchanges: VecDeque<Arc<Exchange>>,
    bytes: usize,
    dropped: usize,
}

fn bytes_of(exchange: &Exchange) -> usize {
    let (request, response) = (&exchange.entry.request, &exchange.entry.response);
    let headers = request.headers.iter().chain(&response.headers);
    let header_bytes: usize = headers.map(|header| size_of_val(header) + header.name.len() + header.value.len()).sum();
    request.method.len()
        + request.url.len()
        + header_bytes
        + request.post_data.as_ref().map_or(0, |posted| posted.text.len())
}

impl Log {
    pub(crate) fn add(&mut self, mut exchange: Exchange) {
        let (request, response) = (&mut exchange.entry.request, &mut exchange.entry.response);
        request.query_string = Vec::new();
        if let Some(posted) = request.post_data.as_mut().filter(|posted| posted.text.len() > MAX_POSTED_BYTES) {
            posted.text = String::new();
        }
        (request.cookies, response.cookies) = (Vec::new(), Vec::new());
        self.bytes += bytes_of(&exchange);
        self.exchanges.push_back(Arc::new(exchange));
        while self.exchanges.len() > MAX_REQUESTS || self.bytes > MAX_BYTES {
            let Some(oldest) = self.exchanges.pop_front() else { break };
            self.bytes -= bytes_of(&oldest);
            self.dropped += 1;
        }
    }

    pub(crate) fn exchanges(&self) -> impl Iterator<Item = Arc<Exchange>> {
        self.exchanges.iter().cloned()
    }

    pub(crate) fn dropped(&self) -> usize {
        self.dropped
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};
    use tabwire_cdp_wire::protocol::Event;
    use tabwire_har::Fold;

    use super::*;

    /// Logs `count` requests with paths of `path_bytes`. Returns the number of the oldest one left, and how many were
    /// dropped.
    fn after(count: usize, path_bytes: usize) -> (u64, usize) {
        let (mut fold, mut log) = (Fold::default(), Log::default());
        let url = format!("http://a.test/{}", "p".repeat(path_bytes));
        for id in 0..count {
            let sent = from_value(json!({"requestId": id.to_string(), "request": {"url": url}})).unwrap();
            fold.observe(&"page".into(), None, &Event::NetworkRequestWillBeSent(sent));
        }
        fold.unreleased().into_iter().for_each(|exchange| log.add(exchange));
        (log.exchanges[0].number, log.dropped())
    }

    #[test]
    fn the_oldest_requests_go_when_there_are_too_many_or_they_are_too_long() {
        assert_eq!(after(1000, 1), (1, 0));
        assert_eq!(after(1003, 1), (4, 3));
        assert_eq!(after(10, 2_000_000), (3, 2));
    }
}
