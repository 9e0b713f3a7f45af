//! `upload`: gives files to a file input, or to the chooser that a button opens.

use std::path::PathBuf;

use tokio::time::Instant;

use super::pointer::Gesture;
use crate::{
    page::{Page, widgets::Kind},
    types::{Code, Error, Locator, Outcome, Result},
};

impl Page<'_> {
    pub(crate) async fn upload(&self, locator: &Locator, files: &[PathBuf]) -> Result<Outcome> {
        self.act(async {
            let field = self.field(locator).await?;
            let line = self.line_for(&field.element.look, field.element.id);
            let (input, multiple) = match field.kind {
                Kind::File if field.disabled => {
                    return Err(Error::new(Code::ElementDisabled, format!("{line} is disabled")));
                }
                // File inputs are hidden more often than not, so this one need not be visible.
                Kind::File => (field.element.key(), field.multiple),
                Kind::None => self.open_chooser(locator, &line).await?,
                _ => {
                    return Err(self
                        .not_editable(&field, "does not take files")
                        .hint("name the file input, or the button that opens the chooser"));
                }
            };
            if files.len() > 1 && !multiple {
                return Err(
                    Error::new(Code::InvalidArguments, format!("{line} takes one file")).hint("upload them one by one")
                );
            }
            self.arm(Some(&field.element)).await?;
            self.commit_to_input();
            self.driver.set_files(self.tab, input, files).await
        })
        .await
    }

    async fn open_chooser(&self, locator: &Locator, line: &str) -> Result<(tabwire_snapshot::NodeKey, bool)> {
        let began = Instant::now();
        self.trace.lock().has_more_input = true;
        self.click_element(locator, &Gesture::plain()).await?;
        self.call.waiting_for("a file chooser to open");
        self.holds_by(self.call.element_deadline(), |tab| tab.chooser.is_some_and(|chooser| chooser.opened >= began))
            .await;
        self.trace.lock().has_more_input = false;
        match self.with_state(|tab| tab.chooser.take().filter(|chooser| chooser.opened >= began))? {
            Some(chooser) => chooser.input.map(|input| (input, chooser.multiple)).ok_or_else(|| {
                Error::new(Code::Unsupported, "the page uses the File System Access picker, which cannot be answered")
                    .hint("look for a file input on the page")
            }),
            None => Err(Error::new(Code::NotEditable, format!("{line} opened no file chooser when it was clicked"))
                .hint("name the file input, as input[type=file], or the button that opens the chooser")),
        }
    }
}
