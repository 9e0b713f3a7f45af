//! "The last page", where a pager shows its number.

use crate::{target::candidate::Candidate, words::tokens};

/// The description with "last page" as "page 12", if the pager skips ahead to that page, as "1 2 3 … 12" does.
///
/// A pager without a gap may show only the pages near the open one, so its highest number says nothing.
pub(super) fn with_last_page(description: &str, candidates: &[Candidate]) -> Option<String> {
    let words = tokens(description, false);
    let [before @ .., last, page] = &words[..words.iter().position(|it| it.text == "page")? + 1] else { return None };
    let has_own_control = candidates.iter().any(|it| it.facts.caption.to_lowercase().starts_with("last"));
    // "Second to last page" counts on from it.
    if !matches!(&*last.text, "last" | "final") || before.last().is_some_and(|it| it.text != "the") || has_own_control {
        return None;
    }
    let number = |it: &Candidate| it.facts.shown.parse::<u32>().ok();
    let steps: Vec<&Candidate> =
        candidates.iter().filter(|it| it.facts.shown.contains(char::is_alphanumeric)).collect();
    let runs = steps.chunk_by(|a, b| number(a).zip(number(b)).is_some_and(|(a, b)| a < b));
    let skips_ahead = |run: &[&Candidate]| {
        let numbers: Vec<u32> = run.iter().copied().filter_map(number).collect();
        let [.., near, end] = numbers[..] else { return None };
        // The open page is often no control, and leaves a gap of one.
        let is_pager = numbers.windows(2).any(|it| it[1] - it[0] <= 2) && run.iter().all(|it| !it.facts.in_prose);
        (is_pager && end - near > 2).then_some(end)
    };
    let mut ends = runs.filter_map(skips_ahead);
    let end = ends.next().filter(|first| ends.all(|it| it == *first))?;
    Some(format!("{}page {end}{}", description.get(..last.source.start)?, description.get(page.source.end..)?))
}
