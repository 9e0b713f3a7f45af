//! What the event handler and the commands of this driver share.

mod emulation;
mod heap;
mod interception;
mod origins;
mod overrides;
mod recording;
mod request_log;
pub(crate) mod routes;
mod trace;
mod traffic;
mod video;

pub(crate) use emulation::{EmulationState, major_version};
pub(crate) use heap::HeapSinks;
pub(crate) use interception::{FilterSettings, GuardedTarget, Interception};
pub(crate) use origins::Origins;
pub(crate) use overrides::OverrideState;
pub(crate) use recording::Recording;
pub(crate) use routes::{Context, Drag, FrameRoute, HelperTab, Routes, SessionRoute, TabRoute, TargetKind, Window};
pub(crate) use trace::{Arrived, Stage, Trace, TraceSlot};
pub(crate) use traffic::{Traffic, enable};
pub(crate) use video::{VideoRecording, VideoSlot};
