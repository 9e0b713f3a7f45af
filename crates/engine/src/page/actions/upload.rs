//! `upload`: gives files to a file input, to the chooser that a button opens, or to a drop zone.

use std::path::PathBuf;

use serde::Deserialize;
use tabwire_snapshot::NodeKey;
use tokio::time::Instant;

use crate::{
    driver::{script::Argument, traits::FileDrag},
    page::{
        interact::{Gesture, Need, Then},
        run::Page,
        tab::vanished,
        widgets::{Field, locate_field, not_editable},
    },
    types::{Code, Error, Locator, Outcome, Result},
};

#[derive(Deserialize)]
struct FileDragState {
    accepted: bool,
    read: bool,
}

pub(crate) async fn upload(page: Page<'_>, locator: &Locator, files: &[PathBuf]) -> Result<Outcome> {
    let page = &page;
    page.act(async {
        let field = locate_field(page, locator).await?;
        let line = page.captures.line_for(&field.element.capture, field.element.id);
        if field.is_file_input() {
            if field.disabled {
                return Err(Error::new(Code::ElementDisabled, format!("{line} is disabled")));
            }
            // File inputs are hidden more often than not, so this one need not be visible.
            return fill_input(page, &field, (field.element.key(), field.multiple), files, &line).await;
        }
        // A drag over an element does nothing until the drop, so it is tried first. A button is there to be pressed,
        // though the chooser that a drop zone opens takes no folder.
        let is_button =
            field.element.node().role().is_control() && !field.holds_value() && !files.iter().any(|it| it.is_dir());
        if !is_button && drop_on(page, locator, files).await? {
            return Ok(());
        }
        if field.holds_value() {
            return Err(not_editable(page, &field, "does not take files")
                .hint("name the file input, the button that opens the chooser, or a drop zone"));
        }
        if let Some(input) = open_chooser(page, locator).await? {
            return fill_input(page, &field, input, files, &line).await;
        }
        if is_button && drop_on(page, locator, files).await.unwrap_or(false) {
            return Ok(());
        }
        Err(Error::new(
            Code::NotEditable,
            format!("{line} opened no file chooser when it was clicked, and took no drop"),
        )
        .hint("name the file input, as input[type=file], or the button that opens the chooser"))
    })
    .await
}

/// `multiple` is whether the input takes several files.
async fn fill_input(
    page: &Page<'_>,
    field: &Field,
    (input, multiple): (NodeKey, bool),
    files: &[PathBuf],
    line: &str,
) -> Result<()> {
    let takes_folder: bool = page.tab.call_on(input, "takesFolder", Vec::new()).await?.ok_or_else(vanished)?;
    let refusal = match files {
        [folder] if takes_folder && folder.is_dir() => None,
        _ if takes_folder => Some(("takes one folder", "give the folder that holds the files")),
        _ if files.iter().any(|file| file.is_dir()) => Some(("takes no folder", "name the files in it")),
        [_, _, ..] if !multiple => Some(("takes one file", "upload them one by one")),
        _ => None,
    };
    if let Some((why, hint)) = refusal {
        return Err(Error::new(Code::InvalidArguments, format!("{line} {why}")).hint(hint));
    }
    page.waiter.arm(Some(&field.element)).await?;
    page.waiter.commit_to_input();
    page.tab.driver.set_files(page.tab.id, input, files).await?;
    if !takes_folder {
        return Ok(());
    }
    let limit = page.tab.call.last_moment().saturating_duration_since(Instant::now());
    let arguments = vec![Argument::value(limit.as_millis() as u64)];
    match page.tab.call_script(input.document, "folderArrives", arguments).await? {
        Some(false) => Err(Error::new(Code::ChangeRefused, format!("{line} did not get the folder's files"))),
        _ => Ok(()),
    }
}

/// Clicks, and returns the input whose chooser opened, with whether it takes several files.
async fn open_chooser(page: &Page<'_>, locator: &Locator) -> Result<Option<(NodeKey, bool)>> {
    let began = Instant::now();
    page.input.set_more_follows(true);
    page.input.click(locator, &Gesture::plain(), Then::Continue).await?;
    page.tab.call.waiting_for("a file chooser to open");
    page.tab
        .holds_by(page.tab.call.element_deadline(), |tab| tab.chooser.is_some_and(|chooser| chooser.opened >= began))
        .await;
    page.input.set_more_follows(false);
    let chooser = page.tab.state(|tab| tab.chooser.take().filter(|chooser| chooser.opened >= began))?;
    Ok(chooser.and_then(|chooser| Some((chooser.input?, chooser.multiple))))
}

/// Drags the files onto an element. False if the page does not take them there.
async fn drop_on(page: &Page<'_>, locator: &Locator, files: &[PathBuf]) -> Result<bool> {
    let target = page.input.reach(locator, Need::Hover, &mut page.finder.retry()).await?;
    let document = target.element.key().document;
    let step = |step| page.tab.driver.drag_files(page.tab.id, step, target.point, files);
    let state = || page.tab.call_script::<FileDragState>(document, "fileDragState", Vec::new());
    page.waiter.arm(Some(&target.element)).await?;
    page.tab.call_script::<()>(document, "watchFileDrag", Vec::new()).await?;
    if !step(FileDrag::Enter).await? {
        return Ok(false);
    }
    // Many pages put up their drop zone only once files are over the window, so they get a frame in between.
    step(FileDrag::Over).await?;
    state().await?;
    step(FileDrag::Over).await?;
    step(FileDrag::Over).await?;
    // The browser itself would open a file that is dropped where the page does not accept it.
    if !state().await?.is_some_and(|state| state.accepted) {
        return step(FileDrag::Cancel).await.map(|_| false);
    }
    page.finder.mention(locator, &target.element);
    page.waiter.commit_to_input();
    step(FileDrag::Drop).await?;
    Ok(state().await?.is_none_or(|state| state.read))
}
