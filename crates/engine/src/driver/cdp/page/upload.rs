//! Gives files to a file input: by path if the browser can read our disk, and otherwise by content.

use std::path::PathBuf;

use tabwire_cdp_wire::protocol::{dom, runtime};
use tabwire_snapshot::NodeKey;

use super::console;
use crate::{
    driver::{
        cdp::{client::Cdp, failures::unless_gone},
        inline_upload::{InlineFile, gone, read_all},
        traits::FileDrag,
    },
    input::Point,
    types::{Code, Error, Result, TabId},
};
use tabwire_cdp_wire::protocol::input::{DispatchDragEvent, DispatchDragEventKind as DragKind, DragData};

const GIVE_INLINE_FILES: &str = include_str!("../../../../js/page/inline_upload.js");

/// The bit of the drag operation "copy".
const COPY: i64 = 1;

impl Cdp {
    pub(crate) async fn give_files(&self, tab: TabId, input: NodeKey, files: &[PathBuf]) -> Result<()> {
        if !self.shared.capabilities.reads_our_files {
            return self.upload_inline(tab, input, read_all(files).await?).await;
        }
        let route = self.frame_route(tab, input.document).ok_or_else(gone)?;
        let files = files.iter().map(|file| file.to_string_lossy().into_owned()).collect::<Vec<_>>();
        let command = dom::SetFileInputFiles::new(files).backend_node_id(input.node);
        let reply = self.connection.send(Some(&route.session), &command).await;
        unless_gone::<dom::SetFileInputFiles>(reply)?.map(drop).ok_or_else(gone)
    }

    pub(crate) async fn drag_local_files(
        &self,
        tab: TabId,
        step: FileDrag,
        at: Point,
        files: &[PathBuf],
    ) -> Result<bool> {
        if !self.shared.capabilities.reads_our_files {
            return Ok(false);
        }
        let kind = match step {
            FileDrag::Enter => DragKind::DragEnter,
            FileDrag::Over => DragKind::DragOver,
            FileDrag::Drop => DragKind::Drop,
            FileDrag::Cancel => DragKind::DragOver,
        };
        // Moving out of the window is what gives the page its `dragleave`.
        let at = if matches!(step, FileDrag::Cancel) { Point { x: -1.0, y: -1.0 } } else { at };
        let files = files.iter().map(|file| file.to_string_lossy().into_owned()).collect::<Vec<_>>();
        let data = DragData::new(Vec::new(), COPY).files(files);
        self.ask_tab(tab, &DispatchDragEvent::new(kind, at.x, at.y, data.clone())).await?;
        if matches!(step, FileDrag::Cancel) {
            self.ask_tab(tab, &DispatchDragEvent::new(DragKind::DragCancel, at.x, at.y, data)).await?;
        }
        Ok(true)
    }

    async fn upload_inline(&self, tab: TabId, input: NodeKey, files: Vec<InlineFile>) -> Result<()> {
        let (session, world) = self.isolated_world(tab, input.document).await?.ok_or_else(gone)?;
        self.keep_objects_in(tab, &session);
        let element = self.resolve(&session, &world, input).await?.ok_or_else(gone)?;
        let arguments = vec![
            runtime::CallArgument::new().object_id(element),
            runtime::CallArgument::new().value(serde_json::json!(files)),
        ];
        let call = runtime::CallFunctionOn::new(GIVE_INLINE_FILES).unique_context_id(world.unique).arguments(arguments);
        let reply = self.connection.send(Some(&session), &call).await;
        match unless_gone::<runtime::CallFunctionOn>(reply)?.ok_or_else(gone)?.exception_details {
            Some(details) => {
                let thrown = details.exception.as_ref().map_or(details.text, console::words);
                Err(Error::new(Code::Internal, format!("the page did not take the files: {thrown}")))
            }
            None => Ok(()),
        }
    }
}
