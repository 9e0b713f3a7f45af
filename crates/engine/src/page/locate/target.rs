//! From a description in plain words to one element, or to a refusal.

use std::{sync::Arc, time::Duration};

use tabwire_targeting::{ClassifierError, Decision, Purpose, Query, Verdict};

use super::finder::Finder;
use crate::{
    page::capture::{PageCapture, viewport_jpeg},
    secrets::Masks,
    types::{Code, Config, Error, Found, Locator, Match, Pick, Result},
};

const MAX_CANDIDATES: usize = 5;
/// If nothing matched, the page has this long to render new candidates before the target is refused.
const RETRY_WINDOW: Duration = Duration::from_millis(600);

impl From<ClassifierError> for Error {
    fn from(error: ClassifierError) -> Self {
        let is_visual = error == ClassifierError::VisualUnsupported;
        Error::new(if is_visual { Code::VisualUnsupported } else { Code::ClassifierUnavailable }, error.to_string())
            .caused_by(error)
    }
}

/// Refuses a target that cannot be classified, before the browser is touched.
pub(crate) fn check_target(config: &Config, locator: &Locator) -> Result<()> {
    match locator {
        Locator::Target { description, .. } if description.trim().is_empty() => {
            Err(Error::new(Code::InvalidArguments, "target is empty"))
        }
        Locator::Target { visual: true, .. } if !config.classifier.supports_visual() => {
            Err(ClassifierError::VisualUnsupported.into())
        }
        _ => Ok(()),
    }
}

fn hundredths(confidence: f32) -> f64 {
    (f64::from(confidence) * 100.0).round() / 100.0
}

impl Finder<'_> {
    /// The ref that this call's `target` was found to mean, if it has been classified.
    pub(crate) fn held(&self, target: &Locator) -> Option<Locator> {
        self.picks.lock().iter().find(|(known, _)| known == target).map(|(_, held)| held.clone())
    }

    /// Classifies a target and stores the chosen element as a ref. A retry then neither runs the classifier again nor
    /// switches to another element.
    pub(crate) async fn pick(&self, target: &Locator) -> Result<Locator> {
        let purpose = self.purpose.unwrap_or(Purpose::Any);
        let mut capture = self.captures.current().await?;
        let query = self.query(&capture, target, purpose).await?;
        let mut decision = self.classify(target, &query).await?;
        if decision.verdict == Verdict::None {
            // The error is built before waiting, because it needs refs, and those can be issued only for the latest
            // capture.
            let refusal = self.refusal(&capture, target, &decision);
            let (later, query) = self.changed_page(capture, target, &query).await?.ok_or(refusal)?;
            (capture, decision) = (later, self.classify(target, &query).await?);
        }
        let Some(pick) = decision.pick() else { return Err(self.refusal(&capture, target, &decision)) };
        let held = Locator::from(self.captures.ref_for(&capture, pick.id).to_string());
        let (element, confidence) = (self.captures.line_for(&capture, pick.id), hundredths(pick.confidence));

        self.picks.lock().push((target.clone(), held.clone()));
        // The page may have changed while the classifier was running.
        self.captures.cache().mark_unverified();
        let mut outcome = self.tab.outcome();
        if purpose == Purpose::Field {
            outcome.picks.push(Pick { target: target.given().to_owned(), element: element.clone(), confidence });
        }
        outcome.element = Some(element);
        outcome.confidence = Some(outcome.confidence.map_or(confidence, |other| other.min(confidence)));
        outcome.classifier = Some(decision.classifier);
        let notice = decision.notice.filter(|notice| !outcome.notes.contains(notice));
        outcome.notes.extend(notice);
        Ok(held)
    }

    /// Waits briefly for the page's candidates to change, in case it was still rendering. Returns the new capture and
    /// query if they do.
    async fn changed_page(
        &self,
        mut capture: Arc<PageCapture>,
        target: &Locator,
        old: &Query,
    ) -> Result<Option<(Arc<PageCapture>, Query)>> {
        let (mut retry, deadline) = (self.retry(), self.tab.call.within(RETRY_WINDOW));
        while tokio::time::Instant::now() < deadline
            && self.back_off(&mut retry, Error::new(Code::TargetNone, "nothing matches the target")).await.is_ok()
        {
            let earlier = std::mem::replace(&mut capture, self.captures.current().await?);
            if Arc::ptr_eq(&earlier, &capture) {
                continue;
            }
            let query = self.query(&capture, target, old.purpose).await?;
            if !query.candidates.iter().map(|it| &it.label).eq(old.candidates.iter().map(|it| &it.label)) {
                return Ok(Some((capture, query)));
            }
        }
        Ok(None)
    }

    /// What an action would pick for a target, and the runners-up.
    pub(crate) async fn rank(&self, target: &Locator, purpose: Purpose, limit: Option<usize>) -> Result<Found> {
        let capture = self.captures.current().await?;
        let decision = self.classify(target, &self.query(&capture, target, purpose).await?).await?;
        Ok(Found {
            matches: self.candidates(&capture, &decision, limit.unwrap_or(MAX_CANDIDATES)),
            more: 0,
            verdict: Some(decision.verdict.as_str()),
            classifier: Some(decision.classifier),
            notes: decision.notice.into_iter().collect(),
        })
    }

    async fn query(&self, capture: &Arc<PageCapture>, target: &Locator, purpose: Purpose) -> Result<Query> {
        let (capture, description) = (Arc::clone(capture), target.given().to_owned());
        let query = tokio::task::spawn_blocking(move || Query::new(capture.masked(), &description, purpose)).await;
        let mut query = query.map_err(|_| Error::new(Code::Internal, "the page's candidates could not be listed"))?;
        // The candidates are masked, because a page may echo a typed secret and the classifier may be a remote service.
        let masks = Arc::clone(&self.tab.masks.lock().all);
        if !masks.is_empty() {
            let candidates = Arc::make_mut(&mut query.candidates).iter_mut();
            let texts = candidates.flat_map(|candidate| [&mut candidate.name, &mut candidate.label]);
            for text in texts.chain([&mut query.title, &mut query.url]) {
                *text = masks.redact(text).into_owned();
            }
        }
        Ok(query)
    }

    async fn classify(&self, target: &Locator, query: &Query) -> Result<Decision> {
        let (classifier, mut query) = (&self.tab.config.classifier, query.clone());
        if query.candidates.is_empty() {
            return Ok(Decision::new(classifier.name(), Verdict::None, Vec::new()));
        }
        if matches!(target, Locator::Target { visual: true, .. }) {
            query.screenshot = Some(viewport_jpeg(&self.captures, Masks::for_results).await?.into());
        }
        self.tab.call.waiting_for("the classifier");
        let decision = classifier.classify(&query).await?;
        self.tab.call.waiting_for("");
        let is_candidate = |id| query.candidates.binary_search_by_key(&id, |it| it.id).is_ok();
        if !decision.ranked.iter().all(|ranked| is_candidate(ranked.id)) {
            return Err(ClassifierError::Failed("it ranked an element that is no candidate".into()).into());
        }
        Ok(query.vet(decision))
    }

    fn candidates(&self, capture: &PageCapture, decision: &Decision, limit: usize) -> Vec<Match> {
        let offers = self.captures.offer(capture, decision.ranked.iter().take(limit).map(|ranked| ranked.id));
        let rated = offers.into_iter().zip(&decision.ranked);
        rated.map(|(offer, ranked)| Match { confidence: Some(hundredths(ranked.confidence)), ..offer }).collect()
    }

    fn refusal(&self, capture: &PageCapture, target: &Locator, decision: &Decision) -> Error {
        let (code, what) = match decision.verdict {
            Verdict::None => (Code::TargetNone, "found nothing that is"),
            _ => (Code::TargetUncertain, "is not sure which element is"),
        };
        let notice = decision.notice.as_ref().map(|notice| format!(" ({notice})")).unwrap_or_default();
        let mut error =
            Error::new(code, format!("the {} classifier {what} {:?}{notice}", decision.classifier, target.given()));
        error.candidates = self.candidates(capture, decision, MAX_CANDIDATES);
        error
    }
}
