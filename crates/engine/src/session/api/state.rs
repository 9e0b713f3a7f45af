//! Saves the browser's cookies, local storage and IndexedDB as a `storageState` file.

use tabwire_cookies::{LocalStorage, storage_state};

use super::cookies::own_jar;
use crate::{
    driver::capabilities::{CookieJar, Databases, WebStorage},
    files::Destination,
    session::lifecycle::Session,
    types::{Call, Code, Error, Result, SaveAs, StateSaved},
};

/// With its indentation, this much stays under the size of file that `cookie_import` takes.
const MAX_DATABASE_CHARS: usize = 8 << 20;

#[derive(Default)]
struct Stored {
    origins: Vec<LocalStorage>,
    origins_skipped: usize,
    records: usize,
    records_skipped: usize,
}

impl Session {
    /// Writes every cookie, and the local storage and IndexedDB of the origins that this session has visited, to a file that only its
    /// owner can read.
    ///
    /// If the browser cannot be signed in, for example because it has no cookies, an existing file is never
    /// overwritten, whatever `save` says. That protects a saved login.
    pub async fn state_save(&self, save: &SaveAs, call: &Call) -> Result<StateSaved> {
        let mut destination = Destination::check(&call.folders, save)?;
        let browser = call.bound(self.browser(call, false)).await?;
        let (jar, web_storage) = (own_jar(&browser, "state_save")?, browser.driver.web_storage()?);
        call.waiting_for("the browser's cookies and local storage");
        let reading = async { futures::try_join!(jar.cookies(), self.read_storage(web_storage)) };
        let (cookies, Stored { origins: storage, origins_skipped, records, records_skipped }) =
            self.on_browser(&browser, call, reading).await?;
        if let Some(why) = self.why_no_login(jar, cookies.is_empty() && storage.is_empty()) {
            let beside = Destination::check(&call.folders, &SaveAs { overwrite: false, ..save.clone() });
            destination = beside.map_err(|error| match error.code {
                Code::FileExists => Error::new(error.code, format!("{}, and is kept: {why}", error.message))
                    .hint("sign in or import the file first, or save to another path"),
                _ => error,
            })?;
        }
        let mut part = destination.begin_private()?;
        part.write(storage_state(&cookies, &storage).expose().as_bytes())?;
        Ok(StateSaved {
            path: part.finish("state.json")?,
            cookies: cookies.len(),
            origins: storage.len(),
            items: storage.iter().map(|storage| storage.items.len()).sum(),
            records,
            records_skipped,
            origins_skipped,
            truncated: web_storage.has_more_storage_origins(),
        })
    }

    fn why_no_login(&self, jar: &dyn CookieJar, is_empty: bool) -> Option<&'static str> {
        let lifecycle = self.lifecycle.lock();
        // Only a headless browser counts as untouched, because a person may have signed in by hand in a visible window.
        let is_untouched = lifecycle.choice.headless && !lifecycle.choice.keeps_logins() && !jar.may_have_signed_in();
        if is_empty {
            Some("the browser has no cookies and no local storage")
        } else {
            (lifecycle.has_lost_browser && is_untouched)
                .then_some("this browser replaced one that ended, and has not signed in")
        }
    }

    async fn read_storage(&self, web_storage: &dyn WebStorage) -> Result<Stored> {
        let (origins, mut stored, mut room) = (web_storage.storage_origins(), Stored::default(), MAX_DATABASE_CHARS);
        if origins.is_empty() {
            return Ok(stored);
        }
        let mut tab = web_storage.open_storage_tab().await?;
        for origin in origins {
            let Some(mut storage) = (if self.address(&origin).is_ok() { tab.read(&origin).await? } else { None })
            else {
                stored.origins_skipped += 1;
                continue;
            };
            // One site's cache must not take the room of another's login.
            match tab.read_databases(room / 2).await {
                Ok(Databases { json, records, skipped }) => {
                    room = room.saturating_sub(json.as_ref().map_or(0, String::len));
                    (stored.records, stored.records_skipped) =
                        (stored.records + records, stored.records_skipped + skipped);
                    storage.indexed_db = json.map(Into::into);
                }
                Err(error) if error.code == Code::FileError => stored.origins_skipped += 1,
                Err(error) => return Err(error),
            }
            stored.origins.extend(Some(storage).filter(|storage| !storage.is_empty()));
        }
        Ok(stored)
    }
}
