//! Uploads, and downloads by address.

use std::{path::PathBuf, sync::Arc};

use async_trait::async_trait;
use base64::{Engine, engine::general_purpose::STANDARD};
use fantoccini::elements::Element;
use serde::Deserialize;
use tabwire_snapshot::NodeKey;
use url::Url;

use super::{Shared, routes::Site};
use crate::{
    driver::{
        inline_upload::{gone, read_all},
        script::Argument,
        traits::{Body, Fetched},
    },
    types::{Code, Error, Result, TabId},
};

#[derive(Deserialize)]
struct Head {
    url: String,
    status: u16,
    headers: Vec<(String, String)>,
    body: u64,
}

/// A body that the page holds. Dropping it stops the transfer.
struct Stream {
    shared: Arc<Shared>,
    site: Site,
    body: u64,
}

impl Shared {
    pub(super) async fn set_files(&self, tab: TabId, input: NodeKey, files: &[PathBuf]) -> Result<()> {
        let site = self.site(tab, input.document).ok_or_else(gone)?;
        let paths: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        // WebDriver takes the paths separated by line breaks, and only for an input that is attached to its document.
        // In other cases the files are sent by content.
        let goes_by_path = self.download_dir.is_some() && !paths.is_empty() && !paths.concat().contains('\n');
        let Some(element) = (if goes_by_path { self.reference(&site, input).await? } else { None }) else {
            let arguments = vec![Argument::Node(input), Argument::value(read_all(files).await?)];
            return self.call(&site, "setInlineFiles", arguments).await?.map(drop).ok_or_else(gone);
        };
        self.call(&site, "emptyFileInput", vec![Argument::Node(input)]).await?.ok_or_else(gone)?;
        let sent = self.queue.at(&site.place, |client| async move {
            Element::from_element_id(client, element).send_keys(&paths.join("\n")).await
        });
        sent.await.map_err(|fault| self.failure(fault))
    }

    /// Fetches a URL from inside the tab's page. That works only for the page's own origin and for origins that allow
    /// it by CORS.
    pub(super) async fn fetch(self: &Arc<Self>, tab: TabId, url: &Url) -> Result<Fetched> {
        let here = self.read_status(&self.top_for_action(tab)?).await?.and_then(|status| Url::parse(&status.url).ok());
        let site = self.top(tab)?;
        match self.ask::<Option<Head>>(&site, "fetchFile", vec![Argument::value(url.as_str())]).await?.flatten() {
            Some(Head { url, status, headers, body }) => {
                Ok(Fetched { url, status, headers, body: Box::new(Stream { shared: Arc::clone(self), site, body }) })
            }
            None if here.is_some_and(|here| here.origin() == url.origin()) => {
                Err(Error::new(Code::DownloadFailed, "the request failed, or led to a site that the page may not read"))
            }
            None => {
                Err(Error::new(Code::Unsupported, "WebDriver downloads an address only if the open page may read it")
                    .hint("open a page of that site first, or open the address itself"))
            }
        }
    }
}

#[async_trait]
impl Body for Stream {
    async fn chunk(&mut self) -> Result<Option<Vec<u8>>> {
        let broke = || Error::new(Code::DownloadFailed, "the download failed: the connection broke before the end");
        let arguments = vec![Argument::value(self.body), Argument::value(true)];
        let bytes = self.shared.ask::<Option<String>>(&self.site, "nextBytes", arguments).await;
        bytes.ok().flatten().ok_or_else(broke)?.map(|bytes| STANDARD.decode(bytes).map_err(|_| broke())).transpose()
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let (shared, site) = (Arc::clone(&self.shared), self.site.clone());
        let arguments = vec![Argument::value(self.body), Argument::value(false)];
        tokio::spawn(async move { shared.call(&site, "nextBytes", arguments).await.is_ok() });
    }
}
