//! The page as it is shown to a chat model. The caller has not seen this view, so it does not become the baseline for
//! `changes`.

use tabwire_snapshot::{Outline, RenderOptions};

use super::read::scoped_capture;
use crate::{
    page::run::Page,
    types::{Locator, Result, TabId},
};

pub(crate) struct ModelView {
    pub tab: TabId,
    pub title: String,
    pub outline: Outline,
}

pub(crate) async fn model_view(page: Page<'_>, scope: Option<&Locator>, urls: bool) -> Result<ModelView> {
    let page = &page;
    page.observe(async {
        let (capture, scope) = scoped_capture(page, scope).await?;
        let mut options = RenderOptions::default();
        (options.scope, options.urls) = (scope, urls);
        Ok(ModelView { tab: page.tab.id, title: capture.tree.title().to_owned(), outline: capture.render(&options) })
    })
    .await
}
