//! Shows the browser to the person, who can take it over.

use std::process::Stdio;

use tabwire_providers::ProviderErrorKind;

use crate::{
    session::lifecycle::Session,
    types::{Call, Code, Consent, ConsentQuestion, Error, LIVE_VIEW_PATH, Outcome, Result},
};

impl Session {
    /// Opens a live view of the running browser for the user: a service's own, or else one that is served on loopback
    /// and shows the call's tab. Its address is a credential, and is not returned.
    pub async fn live_view(&self, call: &Call) -> Result<()> {
        call.bound(async {
            let Some(address) = self.live_view_address(call).await? else { return Ok(()) };
            let token = address.split_once(LIVE_VIEW_PATH).map(|(_, token)| token.trim_end_matches('/').to_owned());
            self.hide(&[token.unwrap_or_else(|| address.clone())]);
            call.waiting_for("the user's browser to open");
            if show(&address, self.config().backends.viewer.as_deref()).await? {
                return Ok(());
            }
            let text = format!("To watch the agent's browser and take it over, open {address} and then say yes.");
            match call.lasting_consent(ConsentQuestion { text, may_remember: false }).await? {
                Some(Consent::No | Consent::Dismissed) => {
                    Err(Error::new(Code::LiveViewNeedsUser, "the user did not open the live view")
                        .hint("ask the user how they want to go on"))
                }
                Some(_) => Ok(()),
                None => Err(match &self.config().backends.viewer {
                    Some(viewer) => Error::new(
                        Code::LiveViewNeedsUser,
                        format!("the viewer {} did not run, or failed", viewer.display()),
                    )
                    .hint("ask the user to check the setting viewer"),
                    None => Error::new(Code::LiveViewNeedsUser, "no browser could be opened on the user's desktop"),
                }),
            }
        })
        .await
    }

    /// Opens the live view, waits until the user has taken the browser over and handed it back, and says what changed.
    /// It returns at once if they have done so, and the agent has not acted since.
    pub async fn await_user(&self, call: &Call) -> Result<Outcome> {
        if !self.live_view.has_visit() {
            self.live_view(call).await?;
        }
        if !self.live_view.is_served() {
            return Err(Error::new(
                Code::Unsupported,
                "the view is open, but a service's own view does not say when the user is done",
            )
            .hint("use wait, for what the page shows afterwards"));
        }
        let ended_in = self.live_view.await_visit(call).await?;
        let browser = call.bound(self.browser(call, false)).await?;
        let tab = match call.tab.or(ended_in).filter(|tab| browser.check_open(*tab).is_ok()) {
            Some(tab) => tab,
            None => browser.tab_for(true).await?,
        };
        let tab_id = Some(tab).filter(|tab| browser.selected() != Some(*tab));
        Ok(Outcome { tab_id, ..self.show_anew(tab, call).await? })
    }

    /// Adds a line to the agent's last actions, which a live view shows.
    #[doc(hidden)]
    pub fn note_action(&self, line: &str) {
        self.live_view.note_action(crate::text::shortened(&self.report_redactor().redact(line), 200));
    }

    /// `None` if the user has the view open already.
    async fn live_view_address(&self, call: &Call) -> Result<Option<String>> {
        let browser = self.linked().await;
        let browser = browser
            .ok_or_else(|| Error::new(Code::InvalidArguments, "no browser is running").hint("open a page first"))?;
        if browser.is_lost() {
            return Err(browser.lost());
        }
        match browser.lease.provider.live_view(&browser.lease.id).await {
            Err(error) if error.kind == ProviderErrorKind::Unsupported => {
                self.visit(&[], call).await?;
                self.live_view.serve(&self.lifecycle, call.tab)
            }
            address => Ok(Some(address?)),
        }
    }
}

/// Opens an address on the user's desktop. Returns false if there is no way to.
async fn show(address: &str, viewer: Option<&std::path::Path>) -> Result<bool> {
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
            _ => return Ok(true),
        }
    }
    Ok(false)
}
