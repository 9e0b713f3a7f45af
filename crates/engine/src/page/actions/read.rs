//! The verbs that read: `snapshot`, `read`, `find` and `console`; and `evaluate`.

use std::{sync::Arc, time::Duration};

use tabwire_snapshot::{NodeId, RenderOptions, Role, markdown, query};

use crate::{
    page::{
        Page,
        capture::{Content, PageCapture},
    },
    types::{Code, Error, Evaluated, Find, Found, Locator, Read, Result, Snapshot, TextPage},
};

const DEFAULT_MATCHES: usize = 10;
const SPIN_TIMEOUT: Duration = Duration::from_millis(300);

impl Page<'_> {
    /// A new capture, and in it the element that `scope` names.
    pub(crate) async fn scoped_look(&self, scope: Option<&Locator>) -> Result<(Arc<PageCapture>, Option<NodeId>)> {
        self.await_commit().await?;
        self.await_parsing().await?;
        self.call.waiting_for("the page's script to yield");
        let look = self.fresh_look().await?;
        let Some(scope) = scope else { return Ok((look, None)) };
        let element = self.locate(scope, &mut self.patience()).await?;
        let tree = &element.look.tree;
        if !element.node().is_visible() && !tree.descendants(element.id).any(|id| tree.node(id).is_visible()) {
            return Err(Error::new(
                Code::ElementNotVisible,
                format!("{} is hidden", self.line_for(&element.look, element.id)),
            ));
        }
        Ok((element.look, Some(element.id)))
    }

    pub(crate) async fn snapshot(&self, request: &Snapshot) -> Result<TextPage> {
        self.observe(async {
            let (look, scope) = self.scoped_look(request.scope.as_ref()).await?;
            let mut options = RenderOptions::default();
            (options.scope, options.interactive, options.depth, options.urls) =
                (scope, request.interactive, request.depth, request.urls);
            let is_plain = scope.is_none() && !request.interactive && request.depth.is_none() && !request.urls;
            let outline = if is_plain { Arc::clone(look.outline()) } else { Arc::new(look.render(&options)) };

            let variant = format!("{:?}", (&request.scope, request.interactive, request.depth, request.urls));
            let mut memory = self.memory.lock();
            let last = memory.stored.swap_snapshot(variant, Arc::clone(&outline));
            if scope.is_none() {
                memory.shown = Some(Arc::clone(&look));
            }
            drop(memory);
            let content = match last.filter(|_| request.diff) {
                Some(last) => Content::Text(tabwire_snapshot::diff(&last, &outline, None)),
                None => Content::Snapshot(outline),
            };
            self.first_page(&look, content, request.max_chars)
        })
        .await
    }

    pub(crate) async fn read(&self, request: &Read) -> Result<TextPage> {
        self.observe(async {
            let (look, scope) = self.scoped_look(request.scope.as_ref()).await?;
            let article = markdown::read(look.masked(), scope);
            let page = self.first_page(&look, Content::Text(article.text), request.max_chars)?;
            Ok(TextPage { coverage: Some(article.coverage), ..page })
        })
        .await
    }

    pub(crate) async fn find(&self, request: &Find, role: Option<Role>) -> Result<Found> {
        self.observe(async {
            let (look, _) = self.scoped_look(None).await?;
            let ids = query::find(&look.tree, request.text.as_deref(), role);
            let limit = request.limit.unwrap_or(DEFAULT_MATCHES);
            let more = ids.len().saturating_sub(limit);
            Ok(Found { more, matches: self.offer(&look, ids.into_iter().take(limit)), ..Found::default() })
        })
        .await
    }

    pub(crate) async fn evaluate(&self, script: &str, locator: Option<&Locator>) -> Result<Evaluated> {
        let evaluated = self.unless_done_for_now(async {
            let element = match locator {
                Some(locator) => Some(self.locate(locator, &mut self.patience()).await?.key()),
                None => None,
            };
            self.call.set_input_sent(true);
            self.call.waiting_for("the script to finish");
            self.driver.evaluate(self.tab, script, element).await
        });
        match evaluated.await {
            Ok(value) => {
                if value.is_none() {
                    self.note("the script had not finished, so there is no value");
                }
                Ok(Evaluated { value: value.unwrap_or_default(), outcome: self.take_outcome().await })
            }
            Err(error) => {
                let may_spin = self.call.input_sent() && matches!(error.code, Code::Timeout | Code::Cancelled);
                if may_spin && tokio::time::timeout(SPIN_TIMEOUT, self.driver.ping(Some(self.tab))).await.is_err() {
                    self.driver.interrupt(self.tab);
                }
                Err(error)
            }
        }
    }
}
