//! A local classifier first, and a hosted one only when that is unsure.

use std::sync::Arc;

use async_trait::async_trait;

use crate::target::{Classifier, ClassifierError, Decision, Query, Verdict};

/// Asks the hosted classifier only about what the local one does not pick, and about screenshots.
///
/// If the hosted one then fails, the local abstention stands, with a notice that says why.
#[derive(Clone, Debug)]
pub struct Cascade {
    local: Arc<dyn Classifier>,
    hosted: Arc<dyn Classifier>,
    name: String,
}

impl Cascade {
    /// `local`, backed by `hosted`.
    pub fn new(local: Arc<dyn Classifier>, hosted: Arc<dyn Classifier>) -> Self {
        Self { name: format!("{}, then {}", local.name(), hosted.name()), local, hosted }
    }
}

#[async_trait]
impl Classifier for Cascade {
    fn name(&self) -> &str {
        &self.name
    }

    fn supports_visual(&self) -> bool {
        self.hosted.supports_visual()
    }

    async fn classify(&self, query: &Query) -> Result<Decision, ClassifierError> {
        if query.screenshot.is_some() {
            return self.hosted.classify(query).await;
        }
        let mut local = match self.local.classify(query).await {
            Ok(decision) if decision.verdict == Verdict::Picked => return Ok(decision),
            Ok(decision) => decision,
            Err(_) => return self.hosted.classify(query).await,
        };
        self.hosted.classify(query).await.or_else(|error| {
            let earlier = local.notice.take().map(|notice| notice + "; ").unwrap_or_default();
            local.notice = Some(format!("{earlier}only {} was heard: {error}", local.classifier));
            Ok(local)
        })
    }
}
