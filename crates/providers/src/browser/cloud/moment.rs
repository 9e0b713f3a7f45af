//! Times as services and records write them.

use std::{
    fmt,
    time::{Duration, SystemTime},
};

use jiff::{Timestamp, civil::DateTime, tz::Offset};
use serde::{Deserialize, Serialize};

/// A point in time, written in RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct Moment(Timestamp);

impl Moment {
    pub(super) fn now() -> Self {
        Self(Timestamp::now())
    }

    /// A time without an offset is in UTC.
    pub(super) fn parse(text: &str) -> Option<Self> {
        text.parse().ok().or_else(|| Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok()).map(Self)
    }

    /// Seconds or milliseconds since 1970, told apart by their size.
    pub(super) fn from_epoch(count: i64) -> Option<Self> {
        let milliseconds = if count < 100_000_000_000 { count.checked_mul(1000)? } else { count };
        Timestamp::from_millisecond(milliseconds).ok().map(Self)
    }

    pub(super) fn after(self, duration: Duration) -> Self {
        Self(self.0.checked_add(duration).unwrap_or(Timestamp::MAX))
    }

    pub(super) fn has_passed(self) -> bool {
        self <= Self::now()
    }
}

impl From<SystemTime> for Moment {
    fn from(time: SystemTime) -> Self {
        Self(time.try_into().unwrap_or(Timestamp::MAX))
    }
}

impl From<Moment> for SystemTime {
    fn from(moment: Moment) -> Self {
        // Only a time long before 1970 is out of a system's range.
        moment.0.try_into().unwrap_or(Self::UNIX_EPOCH)
    }
}

impl TryFrom<String> for Moment {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a time")
    }
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        moment.0.to_string()
    }
}

/// To the second.
impl fmt::Display for Moment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.0}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_of_a_time_is_read() {
        let texts = ["2027-01-15T08:00:00Z", "2027-01-15T09:00:00.25+01:00", "2027-01-15T08:00:00.000001"];
        let counts = [1_800_000_000, 1_800_000_000_000].map(Moment::from_epoch);
        for moment in texts.map(Moment::parse).into_iter().chain(counts) {
            assert_eq!(moment.unwrap().to_string(), "2027-01-15T08:00:00Z");
        }
        assert_eq!([Moment::parse("soon"), Moment::from_epoch(i64::MAX), Moment::from_epoch(i64::MIN)], [None; 3]);
    }
}
