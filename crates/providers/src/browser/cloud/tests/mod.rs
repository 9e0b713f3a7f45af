//! The providers against stand-ins. Only the tests of Browserless start a browser.

mod attaching;
mod contexts;
mod faults;
mod handing_off;
mod official_sdks;
mod own_service;
mod parameters;

use std::{
    fs,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tabwire_testkit::clouds::{KEY, Kind, StandIn, TOKEN_PREFIX};
use tempfile::TempDir;

use super::{
    custom::HttpBackend,
    vendors::{Cloud, CloudOptions},
};
use crate::browser::{error::ProviderError, lease::Order, provider::BrowserProvider};

/// The services whose browsers have records.
const RENTALS: [Kind; 4] = [Kind::Browserbase, Kind::Steel, Kind::BrowserUse, Kind::Fleet];
/// The services that can look up a browser after the reply to its create request was lost.
const SEARCHABLE: [Kind; 3] = [Kind::Browserbase, Kind::Steel, Kind::BrowserUse];

/// A mock service and a state folder. Each provider made from it simulates a process, and dropping one simulates a
/// crash.
struct Scene {
    kind: Kind,
    service: StandIn,
    state: TempDir,
}

impl Scene {
    fn new(kind: Kind) -> Self {
        Self { kind, service: StandIn::start(kind), state: tempfile::tempdir().unwrap() }
    }

    fn process(&self) -> Arc<dyn BrowserProvider> {
        self.process_with(KEY, &json!({}))
    }

    /// `more` is a cloud's create parameters, or settings of the HTTP back end.
    fn process_with(&self, key: &str, more: &Value) -> Arc<dyn BrowserProvider> {
        self.try_process(key, more).unwrap()
    }

    fn try_process(&self, key: &str, more: &Value) -> Result<Arc<dyn BrowserProvider>, ProviderError> {
        let more = more.as_object().unwrap().clone();
        let cloud = match self.kind {
            Kind::Browserbase => Cloud::Browserbase,
            Kind::Steel => Cloud::Steel,
            Kind::BrowserUse => Cloud::BrowserUse,
            Kind::Browserless => Cloud::Browserless,
            Kind::Fleet => {
                let mut settings = self.service.settings(key);
                settings.as_object_mut().unwrap().extend(more);
                return serde_json::from_value::<HttpBackend>(settings).unwrap().provider(self.state.path());
            }
        };
        let (key, url) = (Some(key.to_owned()), Some(self.service.url()));
        cloud.provider(CloudOptions { key, url, create: more, ..CloudOptions::new(self.state.path()) })
    }

    fn records(&self) -> Vec<PathBuf> {
        let folders = fs::read_dir(self.state.path().join("clouds")).into_iter().flatten();
        folders.flat_map(|folder| super::private::list(&folder.unwrap().path()).unwrap()).collect()
    }

    /// Moves a time in the only record into the past.
    fn backdate(&self, field: &str) {
        let [path] = &self.records()[..] else { panic!("not one record") };
        let mut record: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        record[field] = "2020-01-01T00:00:00Z".into();
        fs::write(path, record.to_string()).unwrap();
    }

    #[track_caller]
    fn assert_all_released(&self, created: usize) {
        assert_eq!((self.service.tally(), self.records()), ((created, created), vec![]), "{:?}", self.kind);
    }

    async fn tally_becomes(&self, tally: (usize, usize)) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while self.service.tally() != tally {
            assert!(Instant::now() < deadline, "{:?} is not {tally:?}", self.service.tally());
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }
}

fn order(change: impl FnOnce(&mut Order)) -> Order {
    let mut order = Order::default();
    change(&mut order);
    order
}

/// The error of an order, which must give no credential away.
async fn refusal(provider: &dyn BrowserProvider, order: &Order) -> ProviderError {
    let error = provider.acquire(order).await.unwrap_err();
    let shown = format!("{error:?} {provider:?}");
    assert!(!shown.contains(KEY) && !shown.contains(TOKEN_PREFIX), "{shown}");
    error
}

/// Acquires a browser and releases it, and gives the lease's notes.
async fn use_one(provider: &dyn BrowserProvider, order: &Order) -> Vec<String> {
    let lease = provider.acquire(order).await.unwrap();
    provider.release(&lease.id).await.unwrap();
    lease.notes
}

#[track_caller]
fn assert_says(error: &ProviderError, words: &str) {
    assert!(format!("{error} {}", error.hint.as_deref().unwrap_or_default()).contains(words), "{error:?}");
}
