//! Browser actions for AI agents: their schemas, and one dispatch from JSON to a result.
//!
//! Each action is one type. Its schema, its help, the MCP listing and the command line are derived from that type, and
//! every call takes the same path: coerce, validate, run, bound. This crate knows neither CDP nor MCP, and never waits.
//!
//! ```
//! use serde_json::json;
//! use tabwire_tools::{Config, Context, Folders, Tools};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() {
//! let tools = Tools::new(Config::default());
//! let context = Context::new(Folders::new(".".into(), None, vec![]));
//! let reply = tools.call(json!({"action": "click", "ref": "@e4"}), &context).await;
//! assert_eq!(reply.to_json()["error"]["message"], r#"click has no argument "ref"; use selector"#);
//! # }
//! ```

mod actions;
mod arguments;
mod catalog;
mod context;
mod describe;
mod dispatch;
mod recording;
mod reply;
mod spec;

pub use arguments::{Argument, Kind};
pub use catalog::{Demands, actions};
pub use context::Context;
pub use describe::listing::{Listing, Offer, ToolSet, browse_tool};
pub use dispatch::{Tools, check};
pub use recording::playwright_test;
pub use reply::{Picture, Reply};
pub use spec::{ActionInfo, Needs};
pub use tabwire_engine::{AskUser, Code, Config, Error, Progress};
pub use tabwire_policy::{Folders, Tier};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
