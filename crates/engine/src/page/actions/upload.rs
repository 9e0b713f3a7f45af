//! `upload`: gives files to a file input, or to the chooser that a button opens.

use std::path::PathBuf;

use tokio::time::Instant;

use crate::{
    page::{
        interact::{Gesture, Then},
        run::Page,
        widgets::{locate_field, not_editable},
    },
    types::{Code, Error, Locator, Outcome, Result},
};

pub(crate) async fn upload(page: Page<'_>, locator: &Locator, files: &[PathBuf]) -> Result<Outcome> {
    let page = &page;
    page.act(async {
        let field = locate_field(page, locator).await?;
        let line = page.captures.line_for(&field.element.capture, field.element.id);
        let (input, multiple) = match field.is_file_input() {
            true if field.disabled => {
                return Err(Error::new(Code::ElementDisabled, format!("{line} is disabled")));
            }
            // File inputs are hidden more often than not, so this one need not be visible.
            true => (field.element.key(), field.multiple),
            false if !field.holds_value() => open_chooser(page, locator, &line).await?,
            false => {
                return Err(not_editable(page, &field, "does not take files")
                    .hint("name the file input, or the button that opens the chooser"));
            }
        };
        if files.len() > 1 && !multiple {
            return Err(
                Error::new(Code::InvalidArguments, format!("{line} takes one file")).hint("upload them one by one")
            );
        }
        page.waiter.arm(Some(&field.element)).await?;
        page.waiter.commit_to_input();
        page.tab.driver.set_files(page.tab.id, input, files).await
    })
    .await
}

async fn open_chooser(page: &Page<'_>, locator: &Locator, line: &str) -> Result<(tabwire_snapshot::NodeKey, bool)> {
    let began = Instant::now();
    page.input.set_more_follows(true);
    page.input.click(locator, &Gesture::plain(), Then::Continue).await?;
    page.tab.call.waiting_for("a file chooser to open");
    page.tab
        .holds_by(page.tab.call.element_deadline(), |tab| tab.chooser.is_some_and(|chooser| chooser.opened >= began))
        .await;
    page.input.set_more_follows(false);
    match page.tab.state(|tab| tab.chooser.take().filter(|chooser| chooser.opened >= began))? {
        Some(chooser) => chooser.input.map(|input| (input, chooser.multiple)).ok_or_else(|| {
            Error::new(Code::Unsupported, "the page uses the File System Access picker, which cannot be answered")
                .hint("look for a file input on the page")
        }),
        None => Err(Error::new(Code::NotEditable, format!("{line} opened no file chooser when it was clicked"))
            .hint("name the file input, as input[type=file], or the button that opens the chooser")),
    }
}
