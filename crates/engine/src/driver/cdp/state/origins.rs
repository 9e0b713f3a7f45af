//! The origins that may have local storage. The protocol cannot list them.

use std::collections::{BTreeSet, HashSet};

use parking_lot::Mutex;
use tabwire_cdp_wire::protocol::page;
use url::Url;

/// Limits the list, because `state_save` visits every origin and a page can embed any number of its own subdomains.
const MAX_ORIGINS: usize = 10_000;

#[derive(Default)]
pub(crate) struct Origins(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    origins: BTreeSet<String>,
    top_level_sites: HashSet<String>,
    has_more: bool,
}

impl Origins {
    pub(crate) fn note(&self, frame: &page::Frame) {
        let Some(url) = Url::parse(&frame.url).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
            return;
        };
        let site = Some(&*frame.domain_and_registry).filter(|site| !site.is_empty()).or(url.host_str());
        let site = site.unwrap_or_default();
        let mut seen = self.0.lock();
        // The storage of a third-party frame is partitioned by the embedding site, which a state file cannot express.
        if frame.parent_id.is_some() && !seen.top_level_sites.contains(site) {
            return;
        }
        let origin = url.origin().ascii_serialization();
        if seen.origins.len() < MAX_ORIGINS || seen.origins.contains(&origin) {
            seen.top_level_sites.insert(site.to_owned());
            seen.origins.insert(origin);
        } else {
            seen.has_more = true;
        }
    }

    pub(crate) fn add(&self, origin: &str) {
        self.0.lock().origins.insert(origin.to_owned());
    }

    pub(crate) fn all(&self) -> Vec<String> {
        self.0.lock().origins.iter().cloned().collect()
    }

    pub(crate) fn has_more(&self) -> bool {
        self.0.lock().has_more
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_past_the_limit_is_left_out_and_that_is_known() {
        let origins = Origins::default();
        let visit = |number: usize| {
            let mut frame = page::Frame::default();
            frame.url = format!("https://site{number}.test/");
            origins.note(&frame);
        };
        (0..MAX_ORIGINS).chain([0]).for_each(visit);
        assert!(!origins.has_more());
        visit(MAX_ORIGINS);
        assert!(origins.has_more());
        assert_eq!((origins.all().len(), origins.0.lock().top_level_sites.len()), (MAX_ORIGINS, MAX_ORIGINS));
    }
}
