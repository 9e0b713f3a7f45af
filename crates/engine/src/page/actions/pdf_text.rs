//! The text of a PDF that a tab shows. The browser's viewer keeps it out of the page.

use base64::{Engine, engine::general_purpose::STANDARD};
use tabwire_snapshot::{DocumentId, Tree, TreeBuilder};
use url::Url;

use crate::{
    driver::script::Argument,
    page::run::Page,
    types::{Code, Error, Result},
};

const MAX_BYTES: usize = 64 << 20;

pub(super) async fn is_shown(page: &Page<'_>) -> Result<bool> {
    let (document, mime_type) = page.tab.state(|tab| {
        let response = tab.document_request().and_then(|request| request.response.as_ref());
        (tab.main.document, response.map(|response| response.mime_type.clone()))
    })?;
    let mime_type = match mime_type {
        None => page.tab.call_script(document, "contentType", Vec::new()).await?,
        known => known,
    };
    Ok(mime_type.is_some_and(|mime_type| mime_type == "application/pdf"))
}

/// The lines of the PDF, with a heading for each page if it has several. `None` if the tab shows no PDF.
pub(super) async fn text(page: &Page<'_>) -> Result<Option<String>> {
    if !is_shown(page).await? {
        return Ok(None);
    }
    page.tab.call.waiting_for("the PDF");
    let pages = extract(page, bytes(page).await?).await?;
    let blank = pages.iter().filter(|text| text.trim().is_empty()).count();
    if blank > 0 {
        let note = format!("{blank} of the PDF's {} pages have no text; a screenshot shows a scan", pages.len());
        page.tab.call.log().note(note);
    }
    let numbered = (1..).zip(&pages).map(|(number, text)| format!("## Page {number}\n\n{text}"));
    let text = if pages.len() == 1 { pages.concat() } else { numbered.collect::<Vec<_>>().join("\n\n") };
    Ok(Some(page.tab.redactor().redact(&text).into_owned()))
}

/// The text as a page of paragraphs and tables, for `ask`.
pub(super) fn as_tree(text: &str, url: &str) -> Tree {
    let mut tree = TreeBuilder::new(DocumentId::default(), url);
    let mut ids = 1..;
    let mut id = || ids.next().unwrap_or_default();
    let lines: Vec<_> = text.lines().filter(|line| !line.is_empty() && !line.starts_with("## Page ")).collect();
    let columns = |line: &str| line.matches(" | ").count();
    for rows in lines.chunk_by(|one, next| columns(one) > 0 && columns(one) == columns(next)) {
        if let [line] = rows
            && columns(line) == 0
        {
            tree.open(id(), "p", &[]).text(id(), line).close();
            continue;
        }
        tree.open(id(), "table", &[("role", "table")]);
        for (at, row) in rows.iter().enumerate() {
            tree.open(id(), "tr", &[]);
            // Two columns are labels with their values. More of them start with a row of headers.
            let has_headers = columns(row) > 1 && rows.len() > 1;
            for (column, cell) in row.split(" | ").enumerate() {
                let is_header = if has_headers { at == 0 } else { column == 0 };
                tree.open(id(), if is_header { "th" } else { "td" }, &[]).text(id(), cell).close();
            }
            tree.close();
        }
        tree.close();
    }
    tree.finish()
}

async fn bytes(page: &Page<'_>) -> Result<Vec<u8>> {
    let (document, url) = page.tab.state(|tab| (tab.main.document, Url::parse(&tab.main.url).ok()))?;
    let mut bytes = Vec::new();
    if let Some(url) = url.filter(|url| url.scheme().starts_with("http")) {
        let mut fetched = page.tab.driver.fetch(page.tab.id, &url).await?;
        while bytes.len() <= MAX_BYTES
            && let Some(chunk) = fetched.body.chunk().await?
        {
            bytes.extend(chunk);
        }
    } else {
        let own: Option<Option<String>> =
            page.tab.call_script(document, "ownBytes", vec![Argument::value(MAX_BYTES + 1)]).await?;
        bytes = own.flatten().and_then(|own| STANDARD.decode(own).ok()).unwrap_or_default();
    }
    if bytes.len() > MAX_BYTES {
        return Err(Error::new(Code::LimitExceeded, "the PDF is larger than 64 MiB").hint("download it"));
    }
    Ok(bytes)
}

#[cfg(feature = "pdf-text")]
async fn extract(page: &Page<'_>, bytes: Vec<u8>) -> Result<Vec<String>> {
    let deadline = page.tab.call.last_moment().into_std();
    let pages = tokio::task::spawn_blocking(move || crate::artifacts::pdf_text::pages(bytes, deadline)).await;
    pages.unwrap_or_else(|_| Err(Error::new(Code::Unsupported, "the PDF could not be read").hint("use screenshot")))
}

#[cfg(not(feature = "pdf-text"))]
async fn extract(_: &Page<'_>, _: Vec<u8>) -> Result<Vec<String>> {
    Err(Error::new(Code::Unsupported, "this build lacks the feature pdf-text").hint("download the PDF"))
}
