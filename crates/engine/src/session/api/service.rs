//! What a browser service offers beside its browsers: stored contexts, and a live view.

use std::process::Stdio;

use crate::{
    session::lifecycle::Session,
    types::{Call, Code, Error, Result, StoredContext},
};

impl Session {
    /// Has the chosen back end make a context that keeps logins from one browser to the next. It starts no browser.
    pub async fn context_create(&self, name: Option<&str>, call: &Call) -> Result<StoredContext> {
        let choice = self.lifecycle.lock().choice.clone();
        let (provider, order) = (choice.provider(&self.config().backends)?, choice.order(self.config()));
        call.waiting_for("the service to answer");
        call.bound(async { Ok(StoredContext { context_id: provider.create_context(name, &order).await? }) }).await
    }

    /// Opens the running browser's live view on the user's desktop. Its address is a credential, and is not returned.
    pub async fn live_view(&self, call: &Call) -> Result<()> {
        call.bound(async {
            let browser = self.linked().await.ok_or_else(|| {
                Error::new(Code::InvalidArguments, "no browser is running").hint("start one on a cloud back end first")
            })?;
            if browser.is_lost() {
                return Err(browser.lost());
            }
            let address = browser.lease.provider.live_view(&browser.lease.id).await?;
            self.hide(std::slice::from_ref(&address));
            call.waiting_for("the user's browser to open");
            show(&address, self.config().backends.viewer.as_deref()).await
        })
        .await
    }
}

async fn show(address: &str, viewer: Option<&std::path::Path>) -> Result<()> {
    /// An opener that is still running after this long is assumed to be the browser itself, and counts as a success.
    const OPENER_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(3);

    // Only web URLs are accepted, because the desktop's opener would just as readily open a file or start a program.
    let address = url::Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let address = address.ok_or_else(|| Error::new(Code::LiveViewNeedsUser, "the service gave no web address"))?;
    let has_desktop = cfg!(any(target_os = "macos", windows))
        || ["DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"].iter().any(|name| std::env::var_os(name).is_some());
    let openers = match viewer {
        Some(program) => {
            let mut command = std::process::Command::new(program);
            command.arg(address.as_str());
            vec![command]
        }
        None if has_desktop => open::commands(address.as_str()),
        None => Vec::new(),
    };
    for opener in openers {
        let mut opener = tokio::process::Command::from(opener);
        let Ok(mut child) = opener.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn() else {
            continue;
        };
        match tokio::time::timeout(OPENER_TIMEOUT, child.wait()).await {
            Ok(ended) if !ended.as_ref().is_ok_and(|status| status.success()) => {}
            _ => return Ok(()),
        }
    }
    Err(Error::new(Code::LiveViewNeedsUser, "no browser could be opened on the user's desktop"))
}
