//! Groups the redirect hops that share a request id, and matches ExtraInfo events to those hops.
//!
//! ExtraInfo events come from the network process, so they are in order among themselves, but not relative to the other
//! events.

use std::collections::VecDeque;

use tabwire_cdp_wire::protocol::network::{GetRequestPostData, Headers, ResponseReceivedExtraInfo};

use crate::{
    Exchange, MAX_BODY_BYTES, Step, headers,
    hop::{Hop, NOT_MODIFIED, Post, Wire},
};

/// The browser answers these itself if it has credentials, and reports both attempts under one hop.
const CHALLENGES: [i64; 2] = [401, 407];

#[derive(Debug, Default)]
pub(crate) struct Flight {
    pub hops: VecDeque<Hop>,
    pub request_extras: Vec<Headers>,
    pub response_extras: Vec<ResponseReceivedExtraInfo>,
    /// Its document or session has gone, so its end may never be reported.
    pub is_abandoned: bool,
    /// When this request was first seen waiting for events that may never arrive.
    pub waiting_since: Option<f64>,
}

/// The positions of the next unclaimed ExtraInfo events.
#[derive(Clone, Copy, Default)]
struct Claimed {
    requests: usize,
    responses: usize,
}

impl Flight {
    pub(crate) fn open_hop(&mut self) -> Option<&mut Hop> {
        self.hops.back_mut().filter(|hop| hop.end.is_none())
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.is_abandoned || self.hops.front().is_none_or(|hop| hop.end.is_some())
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.hops.is_empty() && self.request_extras.is_empty() && self.response_extras.is_empty()
    }

    /// Takes the next events that fit `hop`. The status tells a hop's own response from that of an earlier attempt.
    fn claim(&self, hop: &Hop, claimed: &mut Claimed) -> Wire<'_> {
        if !hop.takes_extra_info() {
            return Wire::default();
        }
        let unclaimed = self.response_extras.get(claimed.responses..).unwrap_or_default();
        let fits = |extra: &ResponseReceivedExtraInfo| {
            hop.response.as_ref().is_none_or(|seen| [seen.status, NOT_MODIFIED].contains(&extra.status_code))
        };
        let found = unclaimed.iter().position(fits);
        let skipped = unclaimed.iter().take(found.unwrap_or_default());
        claimed.requests += skipped.filter(|extra| CHALLENGES.contains(&extra.status_code)).count() + 1;
        claimed.responses += found.map_or(0, |found| found + 1);
        Wire {
            request: self.request_extras.get(claimed.requests - 1),
            response: found.and_then(|found| unclaimed.get(found)),
        }
    }

    fn wired_hops(&self) -> impl Iterator<Item = (&Hop, Wire<'_>)> {
        let mut claimed = Claimed::default();
        self.hops.iter().map(move |hop| (hop, self.claim(hop, &mut claimed)))
    }

    pub(crate) fn exchanges(&self, id: &str) -> impl Iterator<Item = Exchange> {
        self.wired_hops().map(move |(hop, wire)| hop.exchange(id, wire, self.is_abandoned))
    }

    /// Removes the first hop if it has ended and has its headers, or `is_overdue` and will not get them.
    pub(crate) fn release(&mut self, id: &str, is_overdue: bool) -> Option<Exchange> {
        let hop = self.hops.front().filter(|hop| hop.end.is_some() || (is_overdue && self.is_abandoned))?;
        let mut claimed = Claimed::default();
        let wire = self.claim(hop, &mut claimed);
        if !is_overdue && hop.takes_extra_info() && (wire.request.is_none() || wire.response.is_none()) {
            return None;
        }
        let exchange = hop.exchange(id, wire, self.is_abandoned);
        self.hops.pop_front();
        self.request_extras.drain(..claimed.requests.min(self.request_extras.len()));
        self.response_extras.drain(..claimed.responses);
        Some(exchange)
    }

    /// Asks for a request body that its event left out. It first waits for the `Content-Length`, if that can still
    /// arrive, so that an upload of gigabytes is never requested.
    pub(crate) fn ask_for_post_data(&mut self, id: &str) -> Option<Step> {
        self.hops.back().filter(|hop| hop.post == Post::LeftOut { is_asked_for: false })?;
        let (hop, wire) = self.wired_hops().last()?;
        if wire.request.is_none() && hop.response.is_none() && hop.end.is_none() {
            return None;
        }
        let fits = wire.request.and_then(headers::content_length).is_none_or(|length| length <= MAX_BODY_BYTES);
        let hop = self.hops.back_mut()?;
        hop.post = Post::LeftOut { is_asked_for: true };
        let (number, session) = (hop.number, hop.session.clone());
        fits.then(|| Step::AskForPostData { number, session, command: GetRequestPostData::new(id) })
    }
}
