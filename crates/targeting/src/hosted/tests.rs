use std::sync::Arc;

use async_trait::async_trait;
use futures::executor::block_on;
use parking_lot::Mutex;
use tabwire_snapshot::{DocumentId, TreeBuilder};

use super::*;
use crate::target::{Classifier, ClassifierError, Decision, Purpose, Query, Verdict};

type Ballots = Arc<Mutex<Vec<Vec<String>>>>;

/// Divides its belief by the weights of the names on the ballot. "None" weighs 1.
struct Weights {
    weights: Vec<(&'static str, f32)>,
    ballots: Ballots,
}

#[async_trait]
impl Chooser for Weights {
    fn name(&self) -> &str {
        "weights"
    }

    async fn choose(&self, ballot: Ballot<'_>) -> Result<Vote, ClassifierError> {
        self.ballots.lock().push(ballot.labels.iter().map(|label| (*label).to_owned()).collect());
        let weight = |label: &&str| {
            self.weights.iter().find(|(name, _)| label.contains(&format!("{name:?}"))).map_or(0.0, |(_, it)| *it)
        };
        let total = 1.0 + ballot.labels.iter().map(weight).sum::<f32>();
        if total.is_infinite() {
            return Err(ClassifierError::Unavailable("refused".to_owned()));
        }
        Ok(Vote::new(ballot.labels.iter().map(|label| weight(label) / total).collect(), 1.0 / total))
    }
}

fn rounds(weights: &[(&'static str, f32)]) -> (Arc<dyn Classifier>, Ballots) {
    let ballots = Ballots::default();
    (Arc::new(Rounds::new(Weights { weights: weights.to_vec(), ballots: ballots.clone() })), ballots)
}

fn buttons(names: impl IntoIterator<Item = String>) -> Query {
    let mut page = TreeBuilder::new(DocumentId(1), "http://shop.test/");
    page.open(1, "body", &[]);
    for (node, name) in (1..).zip(names) {
        page.open(node * 2, "button", &[]).text(node * 2 + 1, &name).close();
    }
    page.close();
    Query::new(&page.finish(), "a button", Purpose::Click)
}

fn numbered(count: usize) -> Query {
    buttons((0..count).map(|number| format!("b{number}")))
}

fn names(query: &Query, decision: &Decision) -> Vec<String> {
    let name = |id| query.candidates.iter().find(|candidate| candidate.id == id).unwrap().name.clone();
    decision.ranked.iter().map(|ranked| name(ranked.id)).collect()
}

/// The verdict, the ranked names, and the size of each ballot.
fn run(count: usize, weights: &[(&'static str, f32)]) -> (Verdict, Vec<String>, Vec<usize>) {
    let (query, (classifier, ballots)) = (numbered(count), rounds(weights));
    let decision = block_on(classifier.classify(&query)).unwrap();
    (decision.verdict, names(&query, &decision), ballots.lock().iter().map(Vec::len).collect())
}

#[test]
fn it_acts_at_a_half_but_not_on_a_tie() {
    assert_eq!(run(3, &[("b1", 2.0), ("b2", 1.0)]), (Verdict::Picked, vec!["b1".into(), "b2".into()], vec![3]));
    assert_eq!(run(3, &[("b1", 1.9), ("b2", 1.0)]).0, Verdict::Uncertain);
    assert_eq!(run(3, &[("b1", 1.0)]).0, Verdict::Uncertain);
    assert_eq!(run(3, &[("b1", 1e30), ("b2", 1e30)]).0, Verdict::Uncertain);
    assert_eq!(run(3, &[("b1", 0.5)]).0, Verdict::None);
}

#[test]
fn one_confident_chunk_needs_no_final_round() {
    assert_eq!(run(70, &[("b40", 9.0), ("b2", 0.2)]), (Verdict::Picked, vec!["b40".into()], vec![32, 32, 6]));
}

#[test]
fn rivals_from_different_chunks_meet_in_a_final_round() {
    let both = vec!["b69".to_owned(), "b2".to_owned()];
    assert_eq!(run(70, &[("b2", 3.0), ("b69", 20.0)]), (Verdict::Picked, both, vec![32, 32, 6, 2]));
    assert_eq!(run(70, &[("b2", 9.0), ("b69", 9.0)]).0, Verdict::Uncertain);
    // Neither of the first two is confident, and yet they are as likely as the third.
    assert_eq!(run(70, &[("b1", 9.0), ("b2", 9.0), ("b69", 9.0)]).0, Verdict::Uncertain);
}

#[test]
fn nothing_is_asked_twice_when_nothing_fits() {
    assert_eq!(run(40, &[]), (Verdict::None, vec![], vec![32, 8]));
    assert_eq!(run(0, &[]), (Verdict::None, vec![], vec![]));
}

#[test]
fn no_ballot_passes_the_chunk_size_and_look_alikes_are_numbered() {
    let (classifier, ballots) = rounds(&[("Delete", 5.0)]);
    let decision = block_on(classifier.classify(&buttons(vec!["Delete".to_owned(); 320]))).unwrap();
    assert_eq!(decision.verdict, Verdict::Uncertain);
    let ballots = ballots.lock();
    assert_eq!(ballots.iter().map(Vec::len).collect::<Vec<_>>(), [vec![32; 11], vec![8, 8]].concat());
    assert!(ballots[1][0].ends_with(" alike)") && ballots[1][0] != ballots[1][1], "{}", ballots[1][0]);
}

#[test]
fn a_failed_chunk_or_a_vote_out_of_range_fails_the_call() {
    let classify = |weights| block_on(rounds(weights).0.classify(&numbered(70)));
    assert!(matches!(classify(&[("b1", 9.0), ("b69", f32::INFINITY)]), Err(ClassifierError::Unavailable(_))));
    assert!(matches!(classify(&[("b1", f32::NAN)]), Err(ClassifierError::Failed(_))));
}

#[test]
fn a_screenshot_is_refused_before_anything_is_asked() {
    let (mut query, (classifier, ballots)) = (numbered(2), rounds(&[]));
    query.screenshot = Some(Arc::from(*b"jpeg"));
    assert_eq!(block_on(classifier.classify(&query)), Err(ClassifierError::VisualUnsupported));
    assert!(ballots.lock().is_empty());
}

#[test]
fn a_cascade_asks_the_hosted_model_only_when_the_local_one_is_unsure() {
    let query = numbered(3);
    let cascade = |local, hosted| {
        let (hosted, ballots) = rounds(hosted);
        let decision = block_on(Cascade::new(rounds(local).0, hosted).classify(&query)).unwrap();
        (decision.verdict, names(&query, &decision)[0].clone(), ballots.lock().len(), decision.notice)
    };
    assert_eq!(cascade(&[("b0", 9.0)], &[("b1", 9.0)]), (Verdict::Picked, "b0".into(), 0, None));
    assert_eq!(cascade(&[("b0", 1.0)], &[("b1", 9.0)]), (Verdict::Picked, "b1".into(), 1, None));
    let (verdict, first, _, notice) = cascade(&[("b0", 1.0)], &[("b1", f32::INFINITY)]);
    assert_eq!((verdict, first.as_str()), (Verdict::Uncertain, "b0"));
    assert!(notice.unwrap().contains("unavailable: refused"));
}
