//! `pdf`.

use crate::{
    files::Destination,
    page::run::Page,
    types::{Pdf, PdfSaved, Result},
};

const PAGE_MARK: &[u8] = b"/Type /Page";

/// Counts the page objects of a file that arrives in pieces.
#[derive(Default)]
struct PageCount {
    count: usize,
    /// The last bytes of the previous piece, in case `PAGE_MARK` spans two pieces.
    tail: Vec<u8>,
}

impl PageCount {
    fn add(&mut self, piece: &[u8]) {
        self.tail.extend_from_slice(piece);
        // `/Type /Pages` marks a node of the page tree, and is not a page.
        let is_page = |text: &&[u8]| text.strip_prefix(PAGE_MARK).is_some_and(|next| next != b"s");
        self.count += self.tail.windows(PAGE_MARK.len() + 1).filter(is_page).count();
        self.tail.drain(..self.tail.len().saturating_sub(PAGE_MARK.len()));
    }
}

pub(crate) async fn pdf(page: Page<'_>, request: &Pdf, destination: Destination) -> Result<PdfSaved> {
    let page = &page;
    page.observe(async {
        page.waiter.await_commit().await?;
        page.waiter.await_parsing().await?;
        page.tab.call.waiting_for("the page to be printed");
        let mut body = page.tab.driver.print(page.tab.id, request).await?;
        let (mut part, mut pages) = (destination.begin()?, PageCount::default());
        while let Some(piece) = body.chunk().await? {
            part.write(&piece)?;
            pages.add(&piece);
        }
        Ok(PdfSaved { file: part.save("page.pdf")?, pages: Some(pages.count).filter(|count| *count > 0) })
    })
    .await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_are_counted_wherever_the_file_is_cut() {
        let file = b"<</Type /Page\n>> <</Type /Pages\n>> <</Type /Page /Parent>>";
        for size in 1..=file.len() {
            let mut pages = PageCount::default();
            file.chunks(size).for_each(|piece| pages.add(piece));
            assert_eq!(pages.count, 2, "{size}");
        }
    }
}
