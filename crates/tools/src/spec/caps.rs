//! Checks that a call stays within the permission tier that its session and its caller allow.

use serde_json::{Map, Value};
use tabwire_engine::{Code, Error, Result};
use tabwire_policy::Tier;

use super::Spec;

/// One reason why a call needs a tier.
#[derive(Clone)]
pub(super) struct Requirement {
    tier: Tier,
    /// How a refusal describes this reason, such as `screenshot with path`.
    cause: String,
    only_if_images_are_saved: bool,
}

impl Requirement {
    pub(super) fn of_call(spec: &Spec, arguments: &Map<String, Value>) -> Vec<Self> {
        let requirement = |tier, cause| Self { tier, cause, only_if_images_are_saved: false };
        let mut requirements = vec![requirement(spec.tier, spec.name.to_owned())];
        for (when, tier) in spec.raises.iter().filter(|(when, _)| when.holds(arguments)) {
            requirements
                .push(requirement(*tier, format!("{} with {}", spec.name, when.argument().unwrap_or_default())));
        }
        if spec.returns_image {
            requirements.push(Self {
                tier: Tier::Write,
                cause: "saving a screenshot".into(),
                only_if_images_are_saved: true,
            });
        }
        requirements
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
    pub(crate) fn allows(self, tier: Tier) -> bool {
        tier <= self.session.min(self.caller)
    }

    pub(super) fn permit(self, requirements: &[Requirement]) -> Result<()> {
        let cap = self.session.min(self.caller);
        let applies = |requirement: &&Requirement| {
            requirement.tier > cap && (self.saves_screenshots || !requirement.only_if_images_are_saved)
        };
        // `max_by_key` keeps the last of equals, and the refusal should name the first.
        let Some(Requirement { tier, cause, .. }) =
            requirements.iter().filter(applies).rev().max_by_key(|requirement| requirement.tier)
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
