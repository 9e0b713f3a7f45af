//! Reads and changes the storage of a page's origin.

use serde::{Deserialize, Serialize};

use crate::{
    driver::script::Argument,
    page::{run::Page, tab::vanished},
    types::{Code, Error, Result, StorageArea},
};

/// Sets an item. Without a value it removes the item, and without a key all of them.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Change<'a> {
    pub key: Option<&'a str>,
    pub value: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Items(Vec<(String, String)>),
    Refusal(String),
}

/// The items, after the change.
pub(crate) async fn storage(
    page: Page<'_>,
    area: StorageArea,
    change: Option<Change<'_>>,
) -> Result<Vec<(String, String)>> {
    let page = &page;
    page.observe(async {
        page.waiter.await_commit().await?;
        let document = page.tab.state(|tab| tab.main.document)?;
        let arguments = vec![Argument::value(area), Argument::value(change)];
        match page.tab.call_script(document, "useStorage", arguments).await?.ok_or_else(vanished)? {
            Answer::Items(items) => Ok(items),
            Answer::Refusal(name) if name == "QuotaExceededError" => {
                Err(Error::new(Code::LimitExceeded, "the origin's storage has no room for this value"))
            }
            Answer::Refusal(_) => {
                Err(Error::new(Code::Unsupported, "this page has no storage").hint("open a page of the site first"))
            }
        }
    })
    .await
}
