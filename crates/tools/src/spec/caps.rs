//! Checks that a call stays within the permission tier that its session and its caller allow.

use serde_json::{Map, Value};
use tabwire_engine::{Code, Error, Result};
use tabwire_policy::Tier;

use super::Spec;

/// One reason why a call needs a tier.
#[derive(Clone)]
pub(super) struct Reach {
    tier: Tier,
    /// How a refusal describes this reason, such as `screenshot with path`.
    cause: String,
    only_if_images_are_saved: bool,
}

impl Reach {
    pub(super) fn of_call(spec: &Spec, arguments: &Map<String, Value>) -> Vec<Self> {
        let reach = |tier, cause| Self { tier, cause, only_if_images_are_saved: false };
        let mut reaches = vec![reach(spec.tier, spec.name.to_owned())];
        for (when, tier) in spec.raises.iter().filter(|(when, _)| when.holds(arguments)) {
            reaches.push(reach(*tier, format!("{} with {}", spec.name, when.argument().unwrap_or_default())));
        }
        if spec.returns_image {
            reaches.push(Self {
                tier: Tier::Write,
                cause: "saving a screenshot".into(),
                only_if_images_are_saved: true,
            });
        }
        reaches
    }

    pub(super) fn in_step(&self, number: usize) -> Self {
        Self { cause: format!("step {number} ({})", self.cause), ..*self }
    }
}

/// The limits on a call's tier.
#[derive(Clone, Copy)]
pub(crate) struct Caps {
    /// The user's cap on the whole session.
    pub(crate) session: Tier,
    /// The cap of the front end or tool that took the call.
    pub(crate) caller: Tier,
    pub(crate) saves_screenshots: bool,
}

impl Caps {
    pub(super) fn permit(self, reaches: &[Reach]) -> Result<()> {
        let cap = self.session.min(self.caller);
        let applies = |reach: &&Reach| reach.tier > cap && (self.saves_screenshots || !reach.only_if_images_are_saved);
        // `max_by_key` keeps the last of equals, and the refusal should name the first.
        let Some(Reach { tier, cause, .. }) = reaches.iter().filter(applies).rev().max_by_key(|reach| reach.tier)
        else {
            return Ok(());
        };
        let hint = if *tier > self.session {
            format!("nothing ran; only the user can permit it, with --allow {tier}")
        } else {
            format!(
                "nothing ran; use the tool browse_{tier} or browse if it is listed, or ask the user for --allow {tier}"
            )
        };
        Err(Error::new(Code::NotPermitted, format!("{cause} needs the tier {tier}, and this call may only {cap}"))
            .hint(hint))
    }
}
