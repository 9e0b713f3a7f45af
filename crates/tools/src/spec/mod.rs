//! What an action declares about itself, and the work that it becomes.

mod caps;
mod catalog;
mod declaration;
mod info;
mod job;

pub(crate) use caps::Caps;
pub(crate) use catalog::Catalog;
pub use declaration::Needs;
pub(crate) use declaration::{Group, OwnTool, Replay, SharedArguments, Spec, When};
pub use info::ActionInfo;
pub(crate) use info::{Action, Entry, MetaAction, entry};
pub(crate) use job::{Delivery, Job, Run, job};
