//! Gives the user their tab back when a page of ours opens one in front of it. No command can open a pop-up behind.

use std::time::Duration;

use tabwire_cdp_wire::{
    client::{Connection, Pending},
    protocol::target,
};
use tabwire_providers::Tenancy;
use tokio::time::{Instant, sleep};

use crate::driver::cdp::client::{Cdp, Shared};

/// A pop-up that comes later than this after our input is not our doing.
const CAUSED_WITHIN: Duration = Duration::from_secs(5);
/// The browser announces a tab before it shows it, so we look this often, and this far apart.
const LOOKS: (u32, Duration) = (40, Duration::from_millis(25));

fn list_tabs(connection: &Connection) -> Pending<target::GetTargetsReply> {
    connection.send(None, &target::GetTargets::new().filter(vec![target::FilterEntry::new().kind("tab")]))
}

/// The tab in front of each window. Chromium says which since version 150.
async fn in_front(listed: Pending<target::GetTargetsReply>) -> Vec<String> {
    let is_in_front =
        |tab: &target::TargetInfo| tab.embedder_data.as_ref().is_some_and(|data| data["tabActive"] == true);
    let tabs = listed.await.map(|reply| reply.target_infos).unwrap_or_default();
    tabs.into_iter().filter(is_in_front).map(|tab| tab.target_id).collect()
}

impl Cdp {
    /// Call it before input or a script, which may open a pop-up. It does not wait.
    pub(crate) fn note_front_tabs(&self) {
        if self.shared.capabilities.tenancy == Tenancy::Guest && self.shared.state.lock().is_attended {
            let listed = list_tabs(&self.connection);
            self.shared.routes.lock().front_tabs = Some((Instant::now(), listed));
        }
    }
}

impl Shared {
    pub(crate) fn restore_front_tab(&self, connection: &Connection) {
        let noted = self.routes.lock().front_tabs.take().filter(|(at, _)| at.elapsed() < CAUSED_WITHIN);
        let (Some((_, listed)), connection) = (noted, connection.clone()) else { return };
        tokio::spawn(async move {
            let before = in_front(listed).await;
            for _ in 0..LOOKS.0 {
                let now = in_front(list_tabs(&connection)).await;
                if now.iter().any(|tab| !before.contains(tab)) {
                    // A pop-up in a window of its own displaces no tab. With several windows, the user's is not known.
                    let displaced = before.iter().find(|tab| !now.contains(tab));
                    let theirs = displaced.or(before.first().filter(|_| before.len() == 1));
                    return drop(theirs.map(|tab| connection.send(None, &target::ActivateTarget::new(tab))));
                }
                sleep(LOOKS.1).await;
            }
        });
    }
}
