//! A small picture of the viewport, for a person who looks back on a session.

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::{
    driver::script::Argument,
    page::{capture::viewport_jpeg, run::Page, tab::vanished},
    secrets::Masks,
    types::Result,
};

const MAX_SIDE: u32 = 640;

pub(crate) async fn thumbnail(page: Page<'_>) -> Result<Vec<u8>> {
    let page = &page;
    page.observe(async {
        let image = viewport_jpeg(&page.captures, Masks::for_report).await?;
        let arguments = vec![Argument::value(STANDARD.encode(image)), Argument::value(MAX_SIDE)];
        let small: Option<String> =
            page.tab.call_script(page.tab.state(|tab| tab.main.document)?, "shrink", arguments).await?;
        small.and_then(|small| STANDARD.decode(small).ok()).ok_or_else(vanished)
    })
    .await
}
