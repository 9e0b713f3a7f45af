//! Prints a tab to a stream.

use tabwire_cdp_wire::{client::CallError, protocol::page};

use crate::{
    driver::{
        cdp::{client::Cdp, failures::failure, streams::Stream},
        traits::{Body, print_refused},
    },
    types::{Code, Error, Pdf, Result, TabId},
};

const MILLIMETRES_PER_INCH: f64 = 25.4;

impl Cdp {
    pub(crate) async fn print_tab(&self, tab: TabId, request: &Pdf) -> Result<Box<dyn Body>> {
        let (width, height) = request.paper.unwrap_or_default().millimetres();
        let mut command = page::PrintToPdf::new()
            .transfer_mode(page::PrintToPdfTransferMode::ReturnAsStream)
            .paper_width(width / MILLIMETRES_PER_INCH)
            .paper_height(height / MILLIMETRES_PER_INCH)
            .prefer_css_page_size(request.paper.is_none())
            .landscape(request.landscape)
            .print_background(!request.omit_background);
        command.page_ranges.clone_from(&request.pages);
        let session = self.session(tab)?;
        let printed = self.connection.send(Some(&session), &command).await.map_err(|error| match error {
            CallError::Remote { message, .. } => print_refused(&message),
            error => failure::<page::PrintToPdf>(error),
        })?;
        let handle =
            printed.stream.ok_or_else(|| Error::new(Code::Unsupported, "the browser does not stream a PDF"))?;
        Ok(Box::new(Stream::new(&self.connection, session, handle)))
    }
}
