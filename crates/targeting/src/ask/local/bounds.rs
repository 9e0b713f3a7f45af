//! What the words next to a number make of it: a lower or an upper bound, a default, an age or a rating.

use super::{candidate::Candidate, features::Feature, lexicon, scoring::Scorer};

/// What stands between the two ends of a range.
const JOINTS: [&str; 5] = ["-", "–", "..", "to ", "through "];

/// `ahead` and `behind` are the rest of the number's line.
pub(super) fn describe(scorer: &Scorer<'_>, candidate: &mut Candidate, ahead: &str, behind: &str) {
    let (ahead, behind) = (ahead.trim_end().to_lowercase(), behind.trim_start());
    let follows = |phrases: &str| phrases.split('|').any(|phrase| ahead.ends_with(phrase));
    let is_figure = |it: char| it.is_ascii_digit() || "$€£".contains(it);
    let leads_on = |joint: &str| behind.strip_prefix(joint).is_some_and(|it| it.trim_start().starts_with(is_figure));
    let comes_after =
        |joint: &str| ahead.strip_suffix(joint.trim_end()).is_some_and(|it| it.trim_end().ends_with(is_figure));
    let opens_range = JOINTS.into_iter().any(leads_on) || follows("between") && leads_on("and ");
    let ends_range = JOINTS.into_iter().any(comes_after) || ahead.contains("between ") && comes_after("and");
    let class = match () {
        () if opens_range || follows("at least|start at|starts at|no less than|minimum|minimum of|min|min.") => {
            Some(&lexicon::MINIMUM)
        }
        () if ends_range
            || follows("up to|at most|capped at|no greater than|no more than|maximum|maximum of|max|max.") =>
        {
            Some(&lexicon::MAXIMUM)
        }
        () => None,
    };
    let is_asked = class.is_some_and(|class| scorer.question.mentions(class));
    candidate.weigh(Feature::Bound, is_asked, 0.05).mark(Feature::BoundUnasked, class.is_some() && !is_asked);
    candidate.weigh(Feature::InRange, (opens_range || ends_range) && !is_asked, -0.1).implied.extend(class);
    candidate.implied.extend(is_default(&ahead).then_some(&lexicon::DEFAULT));
    // A newspaper gives an age between commas after a name.
    let is_set_off = ahead.ends_with(',') && behind.starts_with(',');
    let is_age =
        is_set_off || follows("aged|age|age of") || ["-year-old", "years old"].iter().any(|it| behind.starts_with(it));
    candidate.implied.extend(is_age.then_some(&lexicon::AGE));
    candidate.implied.extend(behind.starts_with("char").then_some(&lexicon::CHARACTERS));
    candidate.implied.extend(["km/h", "mph", "kph"].iter().any(|it| behind.starts_with(it)).then_some(&lexicon::SPEED));
    let is_starred = behind.starts_with(['★', '⭐']) || behind.starts_with("star") || ahead.ends_with(['★', '⭐']);
    candidate.implied.extend(is_starred.then_some(&lexicon::RATING));
    candidate.implied.extend(behind.starts_with('°').then_some(&lexicon::TEMPERATURE));
}

/// Whether what comes next is the default of a parameter, as in `connect(timeout=8)`.
pub(super) fn is_default(ahead: &str) -> bool {
    ahead.trim_end_matches([' ', '\'', '"']).ends_with('=') && ahead.matches('(').count() > ahead.matches(')').count()
}
