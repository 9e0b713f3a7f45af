//! Lists and calls the tools that a page offers through WebMCP.

use parking_lot::Mutex;
use serde_json::Value;

use crate::{
    page::run::Page,
    types::{Code, Error, Evaluated, PageTool, Result},
};

pub(crate) async fn list(page: Page<'_>) -> Result<Vec<PageTool>> {
    page.tab.driver.tool_caller()?;
    page.tab.state(|tab| {
        tab.page_tools.take_new();
        tab.page_tools.all().iter().map(|(_, tool)| tool.clone()).collect()
    })
}

/// Cancels a call when its action ends without the answer.
struct Unanswered<'p, 'a> {
    page: &'p Page<'a>,
    frame: &'p str,
    invocation: Option<String>,
}

impl Drop for Unanswered<'_, '_> {
    fn drop(&mut self) {
        if let Some((caller, invocation)) = self.page.tab.driver.tool_caller().ok().zip(self.invocation.as_ref()) {
            caller.cancel_tool(self.page.tab.id, self.frame, invocation);
        }
    }
}

pub(crate) async fn call(page: Page<'_>, tool: &PageTool, input: &Value) -> Result<Evaluated> {
    let page = &page;
    let is_meant = |(_, own): &&(String, PageTool)| own.name == tool.name && own.frame == tool.frame;
    let frame = page.tab.state(|tab| tab.page_tools.all().iter().find(is_meant).map(|(frame, _)| frame.clone()))?;
    let frame = frame.ok_or_else(|| {
        Error::new(Code::ElementNotFound, "the page no longer offers this tool").hint("list the tools with webmcp_list")
    })?;
    let output = Mutex::new(Value::Null);
    let outcome = page.act(async {
        let caller = page.tab.driver.tool_caller()?;
        let document = page.tab.state(|tab| tab.frame_mut(&frame).map(|frame| frame.document))?;
        page.captures.current().await?;
        page.waiter.arm_documents(document).await?;
        page.waiter.commit_to_input();
        let invocation = caller.invoke_tool(page.tab.id, &frame, &tool.name, input).await?;
        if tool.needs_submit {
            page.tab.note("the form is filled in and not sent: click its submit button");
            return Ok(());
        }
        let mut call = Unanswered { page, frame: &frame, invocation: Some(invocation.clone()) };
        page.tab.call.waiting_for("the page's tool to answer");
        let answer = page
            .tab
            .driver
            .state()
            .until(|state| state.tabs.get(&page.tab.id)?.page_tools.answer(&invocation).cloned())
            .await;
        call.invocation = None;
        *output.lock() = answer
            .map_err(|why| Error::new(Code::ScriptError, format!("the tool failed: {why}")).hint("check its input"))?;
        Ok(())
    });
    let outcome = outcome.await?;
    Ok(Evaluated { value: output.into_inner(), outcome })
}
