//! The tools that a page offers through WebMCP.

use serde_json::Value;

use crate::{
    page::actions::page_tools,
    secrets::keys,
    session::{lifecycle::Session, run::Route},
    types::{Call, Evaluated, PageTool, Result},
};

impl Session {
    /// The tools of the call's tab, with those of its frames.
    pub async fn page_tools(&self, call: &Call) -> Result<Vec<PageTool>> {
        self.on_page(Route::default(), call, page_tools::list).await
    }

    /// Calls one of them, and waits for its answer and for the page to settle. The input is not checked against the
    /// tool's schema.
    pub async fn call_page_tool(&self, tool: &PageTool, input: &Value, call: &Call) -> Result<Evaluated> {
        keys::check_text(&self.common.masks.lock().keys, &input.to_string())?;
        self.on_page(Route::default().acting(), call, |page| page_tools::call(page, tool, input)).await
    }
}
