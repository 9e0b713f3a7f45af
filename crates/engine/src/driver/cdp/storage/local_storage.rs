//! Reaches an origin's local storage and IndexedDB through a hidden tab, whose requests we answer ourselves.

use std::collections::HashMap;

use async_trait::async_trait;
use futures::future::join_all;
use tabwire_cdp_wire::{
    Command,
    client::{CallError, SessionId},
    protocol::{
        dom_storage::{GetDomStorageItems, SetDomStorageItem, StorageId},
        fetch, network, page, runtime,
    },
};
use tabwire_cookies::{LocalStorage, Secret};
use tokio::sync::mpsc;

use crate::{
    driver::{
        capabilities::{Databases, StorageTab, WebStorage},
        cdp::{
            client::Cdp,
            failures::{failure, unless_gone},
            network::fetch::ScopedHelperTab,
        },
    },
    types::{Code, Error, Result},
};

/// The page that we serve for every origin. It declares an icon so that the browser does not request a favicon.
const EMPTY_PAGE: &[u8] = b"<!doctype html><link rel=icon href='data:,'>";

const INDEXED_DB: &str = include_str!("../../../../js/page/indexed_db.js");

/// A helper tab that reads and writes local storage. The tab closes when this value is dropped.
struct HiddenStorageTab<'a> {
    cdp: &'a Cdp,
    session: SessionId,
    requests: mpsc::UnboundedReceiver<fetch::RequestPaused>,
    _tab: ScopedHelperTab,
}

impl HiddenStorageTab<'_> {
    async fn show(&mut self, origin: &str) -> Result<bool> {
        let mut navigation = self.cdp.connection.send(Some(&self.session), &page::Navigate::new(origin));
        loop {
            let request = tokio::select! {
                Some(request) = self.requests.recv() => request,
                ended = &mut navigation => {
                    let reply = unless_gone::<page::Navigate>(ended)?;
                    return Ok(reply.is_some_and(|reply| reply.error_text.is_none_or(|text| text.is_empty())));
                }
            };
            let headers = vec![fetch::HeaderEntry::new("Content-Type", "text/html")];
            drop(
                self.send(
                    &fetch::FulfillRequest::new(request.request_id, 200).response_headers(headers).body(EMPTY_PAGE),
                ),
            );
        }
    }

    async fn items(&self, origin: &str) -> Result<Option<HashMap<String, Secret>>> {
        let reply = unless_gone::<GetDomStorageItems>(self.send(&GetDomStorageItems::new(id(origin))).await)?;
        let pair = |entry: Vec<String>| <[String; 2]>::try_from(entry).ok().map(|[key, value]| (key, value.into()));
        Ok(reply.map(|reply| reply.entries.into_iter().filter_map(pair).collect()))
    }

    /// Calls a function of `INDEXED_DB` in the page that the tab shows.
    async fn call(&self, function: &str, argument: serde_json::Value) -> Result<Databases> {
        let script = format!("(() => {{'use strict';\n{INDEXED_DB}\nreturn {function}}})()");
        let function = self.ask(&runtime::Evaluate::new(script)).await?.result.object_id.unwrap_or_default();
        let call = runtime::CallFunctionOn::new("function (argument) { return this(argument) }")
            .object_id(function)
            .arguments(vec![runtime::CallArgument::new().value(argument)])
            .await_promise(true)
            .return_by_value(true);
        let reply = self.ask(&call).await?;
        // What was thrown may quote a stored value, so it is not passed on.
        let value = reply.result.value.filter(|_| reply.exception_details.is_none());
        value.and_then(|value| serde_json::from_value(value).ok()).ok_or_else(|| {
            Error::new(Code::FileError, "the IndexedDB data of an origin is damaged")
                .hint("sign in and save the state again")
        })
    }

    fn send<C: Command>(&self, command: &C) -> impl Future<Output = Result<C::Reply, CallError>> + use<C> {
        self.cdp.connection.send(Some(&self.session), command)
    }

    async fn ask<C: Command + Sync>(&self, command: &C) -> Result<C::Reply> {
        self.send(command).await.map_err(failure::<C>)
    }
}

fn id(origin: &str) -> StorageId {
    StorageId::new(true).security_origin(origin)
}

#[async_trait]
impl WebStorage for Cdp {
    fn storage_origins(&self) -> Vec<String> {
        self.shared.origins.all()
    }

    fn has_more_storage_origins(&self) -> bool {
        self.shared.origins.has_more()
    }

    async fn open_storage_tab(&self) -> Result<Box<dyn StorageTab + '_>> {
        let tab = self.open_own_tab().await?;
        let (sender, requests) = mpsc::unbounded_channel();
        let session = self.shared.routes.lock().helper_tabs.get_mut(&tab.target).map(|helper_tab| {
            helper_tab.responses = Some(sender);
            helper_tab.session.clone()
        });
        let session = session.ok_or_else(|| Error::new(Code::Internal, "the tab for local storage did not open"))?;
        // We answer this tab's requests ourselves, so they do not belong in the request log or a recording.
        self.shared.unwatch_traffic(&session);
        let tab = HiddenStorageTab { cdp: self, session, requests, _tab: tab };
        // Service workers are bypassed, because one would get the navigation first and could pass it on to the real
        // site.
        let (enable, bypass, intercept) =
            (network::Enable::new(), network::SetBypassServiceWorker::new(true), fetch::Enable::new());
        futures::try_join!(tab.ask(&enable), tab.ask(&bypass), tab.ask(&intercept))?;
        Ok(Box::new(tab))
    }
}

#[async_trait]
impl StorageTab for HiddenStorageTab<'_> {
    async fn read(&mut self, origin: &str) -> Result<Option<LocalStorage>> {
        if !self.show(origin).await? {
            return Ok(None);
        }
        let mut items: Option<Vec<_>> = self.items(origin).await?.map(|items| items.into_iter().collect());
        items.iter_mut().for_each(|items| items.sort_by(|a, b| a.0.cmp(&b.0)));
        Ok(items.map(|items| LocalStorage::new(origin, items)))
    }

    async fn read_databases(&mut self, max_chars: usize) -> Result<Databases> {
        self.call("readDatabases", max_chars.into()).await
    }

    async fn write_databases(&mut self, origin: &str, json: &Secret) -> Result<Databases> {
        // Otherwise the records would go to the origin that the tab showed before.
        if !self.show(origin).await? {
            return Err(Error::new(Code::NavigationFailed, format!("the browser does not show {origin}")));
        }
        self.call("writeDatabases", json.expose().into()).await
    }

    async fn write(&mut self, storage: &LocalStorage) -> Result<usize> {
        let LocalStorage { origin, items, .. } = storage;
        if !self.show(origin).await? {
            return Ok(0);
        }
        self.cdp.shared.origins.add(origin);
        let set = |(key, value): &(String, Secret)| self.send(&SetDomStorageItem::new(id(origin), key, value.expose()));
        for reply in join_all(items.iter().map(set)).await {
            // An item over the quota is refused, and reading the items back counts it as missing.
            if !matches!(reply, Err(CallError::Remote { .. })) {
                unless_gone::<SetDomStorageItem>(reply)?;
            }
        }
        let stored = self.items(origin).await?.unwrap_or_default();
        Ok(items.iter().filter(|(key, value)| stored.get(key) == Some(value)).count())
    }
}
