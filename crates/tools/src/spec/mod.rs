//! What an action declares about itself, and the work that it becomes.

mod job;
pub(crate) mod tier;

pub(crate) use job::{Action, Delivery, Job, Run, job};
pub(crate) use tier::Caps;
