//! Keeps the number of background processes within `maxSessions`.

use std::{cmp::Reverse, io, time::Duration};

use tabwire_engine::Result;

use super::{Probe, Response, files::SessionFiles, probe::ask};
use crate::{platform::daemon::Dialed, sessions::own::all_sessions_busy};

/// Refuses a new session unless enough others could be evicted. Nothing is evicted yet, because the start may fail.
pub(super) fn check_room(files: &SessionFiles, max_sessions: usize) -> Result<()> {
    let (excess, evictable) = survey(files, max_sessions).map_err(|error| files.unusable(&error))?;
    if evictable.len() >= excess { Ok(()) } else { Err(all_sessions_busy(max_sessions)) }
}

/// Evicts the longest idle sessions until the new session fits. If its first call failed, the new session is evicted
/// first instead.
pub(super) fn make_room(files: &SessionFiles, max_sessions: usize, has_failed: bool) -> io::Result<()> {
    let _only_evictor = files.daemon.lock()?;
    let (excess, evictable) = survey(files, max_sessions)?;
    // A session that has become busy since the survey refuses the eviction, and the next candidate is tried.
    let evict = |files: &&SessionFiles| connect(files).is_none_or(|stream| probe(stream, Probe::Evict).is_some());
    has_failed.then_some(files).into_iter().chain(&evictable).filter(evict).take(excess).for_each(drop);
    Ok(())
}

/// Returns how many sessions must end for this one to fit, and the sessions that can be evicted, longest idle first.
fn survey(files: &SessionFiles, max_sessions: usize) -> io::Result<(usize, Vec<SessionFiles>)> {
    let others = files.others()?;
    if others.len() < max_sessions {
        return Ok((0, Vec::new()));
    }
    let mut running: Vec<_> =
        others.into_iter().filter_map(|other| Some((probe(connect(&other)?, Probe::Idleness), other))).collect();
    running.sort_by_key(|(idle, _)| Reverse(*idle));
    let excess = (running.len() + 1).saturating_sub(max_sessions);
    Ok((excess, running.into_iter().filter_map(|(idle, other)| idle.map(|_| other)).collect()))
}

fn connect(files: &SessionFiles) -> Option<Dialed> {
    files.daemon.connect().ok().flatten()
}

/// Sends a probe and returns the session's idle time, or `None` if the session must not be evicted or does not answer.
fn probe(stream: Dialed, probe: Probe) -> Option<Duration> {
    match ask(stream, probe) {
        Some(Response::Idle(idle)) => idle,
        _ => None,
    }
}
