//! The arguments that many actions take, and the error for a bad argument.

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::{Code, Error};

/// The arguments that many actions take. Each action's `Spec` says which it takes.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Shared {
    /// The tab, such as t2. By default the selected one.
    pub(crate) tab_id: Option<String>,
    /// How long the call may take: 30000 by default, unless the action or the setting timeout says otherwise.
    #[schemars(range(min = 1, max = 300_000))]
    pub(crate) timeout_ms: Option<u64>,
    /// false leaves out what changed on the page.
    pub(crate) changes: Option<bool>,
}

/// An error in the arguments. The hint, which lists the arguments, is added later.
pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidArguments, message).hint("")
}
