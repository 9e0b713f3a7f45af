//! Unpacked extensions, in a browser that is ours alone.

use std::{path::Path, sync::atomic::Ordering};

use async_trait::async_trait;
use tabwire_cdp_wire::{Command, client::CallError, protocol::extensions};
use tabwire_providers::Tenancy;

use crate::{
    driver::{
        capabilities::Extensions,
        cdp::{
            client::Cdp,
            failures::{METHOD_NOT_FOUND, failure},
        },
    },
    types::{Code, Error, Extension, Result},
};

impl Cdp {
    async fn ask_about_extensions<C: Command + Sync>(&self, command: &C) -> Result<C::Reply> {
        if self.shared.capabilities.tenancy != Tenancy::Whole || !self.shared.capabilities.is_local {
            return Err(Error::new(
                Code::Unsupported,
                "extensions are managed only in a browser of this session's own",
            )
            .hint("use a browser that tabwire launches for this session, without a profile"));
        }
        self.connection.send(None, command).await.map_err(|error| match error {
            CallError::Remote { code, message } if code == METHOD_NOT_FOUND || message.contains("not available") => {
                Error::new(Code::Unsupported, format!("this browser does not manage extensions: {message}"))
                    .hint("ask the user for a newer Chromium, or for --browser-arg=--enable-unsafe-extension-debugging")
            }
            CallError::Remote { message, .. } => {
                Error::new(Code::InvalidArguments, format!("the browser refused the extension: {message}"))
                    .hint("check its manifest.json")
            }
            error => failure::<C>(error),
        })
    }
}

#[async_trait]
impl Extensions for Cdp {
    async fn list_extensions(&self) -> Result<Vec<Extension>> {
        let listed = self.ask_about_extensions(&extensions::GetExtensions::new()).await?.extensions;
        let describe = |extensions::ExtensionInfo { id, name, version, path, enabled, .. }| Extension {
            id,
            name,
            version,
            path,
            enabled,
        };
        Ok(listed.into_iter().map(describe).collect())
    }

    async fn load_extension(&self, folder: &Path) -> Result<String> {
        let path = folder.to_str().ok_or_else(|| Error::new(Code::FileError, "the folder's path is not UTF-8"))?;
        // The flag is set before the check, so that a concurrent call that sets a fence cannot miss the extension.
        let had_one = self.shared.interception.has_extension.swap(true, Ordering::SeqCst);
        let loaded = match self.shared.guard.is_guarded() || self.shared.config.guards.restrict_evaluate {
            true => Err(Error::new(Code::Unsupported, "an extension could get round the guards that are set")
                .hint("only the user can lift the fence, privateNetwork = deny and restrictEvaluate")),
            false => self.ask_about_extensions(&extensions::LoadUnpacked::new(path)).await,
        };
        Ok(loaded.inspect_err(|_| self.shared.interception.has_extension.store(had_one, Ordering::SeqCst))?.id)
    }

    async fn remove_extension(&self, id: &str) -> Result<()> {
        let loaded = self.list_extensions().await?;
        if loaded.iter().all(|extension| extension.id != id) {
            return Err(Error::new(Code::InvalidArguments, "no unpacked extension has that id")
                .hint("list them with extensions"));
        }
        self.ask_about_extensions(&extensions::Uninstall::new(id)).await?;
        self.shared.interception.has_extension.fetch_and(loaded.len() > 1, Ordering::SeqCst);
        Ok(())
    }
}
