//! The page as a chat model is shown it. The caller has not seen it, so it is no baseline for `changes`.

use tabwire_snapshot::{Outline, RenderOptions};

use crate::{
    page::Page,
    types::{Locator, Result, TabId},
};

pub(crate) struct ModelView {
    pub tab: TabId,
    pub title: String,
    pub outline: Outline,
}

impl Page<'_> {
    pub(crate) async fn model_view(&self, scope: Option<&Locator>, urls: bool) -> Result<ModelView> {
        self.observe(async {
            let (look, scope) = self.scoped_look(scope).await?;
            let mut options = RenderOptions::default();
            (options.scope, options.urls) = (scope, urls);
            Ok(ModelView { tab: self.tab, title: look.tree.title().to_owned(), outline: look.render(&options) })
        })
        .await
    }
}
