//! A small picture of the viewport, for a person who looks back on a session.

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::{
    driver::script::Argument,
    page::{Page, tab::vanished},
    secrets::Masks,
    types::Result,
};

const MAX_SIDE: u32 = 640;

impl Page<'_> {
    pub(crate) async fn thumbnail(&self) -> Result<Vec<u8>> {
        self.observe(async {
            let image = self.viewport_jpeg(Masks::for_report).await?;
            let arguments = vec![Argument::value(STANDARD.encode(image)), Argument::value(MAX_SIDE)];
            let small: Option<String> =
                self.ask(self.with_state(|tab| tab.main.document)?, "shrink", arguments).await?;
            small.and_then(|small| STANDARD.decode(small).ok()).ok_or_else(vanished)
        })
        .await
    }
}
