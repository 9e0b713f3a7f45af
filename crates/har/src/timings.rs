//! The browser's timestamps as the phases of an entry.

use tabwire_cdp_wire::protocol::network::ResourceTiming;

use crate::Timings;

const UNUSED: f64 = -1.0;
/// The cap on a duration in milliseconds. It keeps timings finite, because JSON cannot represent infinity.
const MAX_MILLISECONDS: f64 = 1e12;

/// Rounds to whole microseconds, and clamps at zero, because timestamps from different processes can be out of order.
fn duration(milliseconds: f64) -> f64 {
    if milliseconds > 0.0 { (milliseconds.min(MAX_MILLISECONDS) * 1000.0).round() / 1000.0 } else { 0.0 }
}

fn phase(start: f64, end: f64) -> f64 {
    if start < 0.0 { UNUSED } else { duration(end - start) }
}

impl Timings {
    /// `began` and `ended` are event timestamps, in seconds. The marks are milliseconds after `request_time`.
    pub(crate) fn new(began: f64, marks: Option<&ResourceTiming>, ended: f64) -> Self {
        let Some(marks) = marks else {
            let receive = duration((ended - began) * 1000.0);
            return Self { blocked: UNUSED, dns: UNUSED, connect: UNUSED, ssl: UNUSED, send: 0.0, wait: 0.0, receive };
        };
        let first_mark = [marks.dns_start, marks.connect_start, marks.send_start].into_iter().find(|mark| *mark >= 0.0);
        let connect_start = if marks.connect_start < 0.0 { UNUSED } else { marks.connect_start.max(marks.dns_end) };
        Self {
            blocked: duration((marks.request_time - began) * 1000.0 + first_mark.unwrap_or_default()),
            dns: phase(marks.dns_start, marks.dns_end),
            connect: phase(connect_start, marks.connect_end),
            ssl: phase(marks.ssl_start, marks.ssl_end),
            send: phase(marks.send_start, marks.send_end).max(0.0),
            wait: duration(marks.receive_headers_end - marks.send_end.max(0.0)),
            receive: duration((ended - marks.request_time) * 1000.0 - marks.receive_headers_end.max(0.0)),
        }
    }

    pub(crate) fn total(&self) -> f64 {
        let phases = [self.blocked, self.dns, self.connect, self.send, self.wait, self.receive];
        let sum = phases.into_iter().filter(|phase| *phase > 0.0).fold(0.0, |sum, phase| sum + phase);
        (sum * 1000.0).round() / 1000.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn absurd_marks_give_numbers_that_still_add_up() {
        let mut marks = ResourceTiming::default();
        (marks.dns_end, marks.receive_headers_end, marks.send_end) = (1e306, 1e306, f64::NAN);
        let timings = Timings::new(0.0, Some(&marks), -5.0);
        assert_eq!(
            (timings.dns, timings.send, timings.wait, timings.receive),
            (MAX_MILLISECONDS, 0.0, MAX_MILLISECONDS, 0.0)
        );
        assert_eq!(timings.total(), 2.0 * MAX_MILLISECONDS);
    }
}
