//! Gives a tab whose process is frozen a new page.
//!
//! The browser lets no navigation leave a process that does not answer, and has no command that ends one. So a new
//! target takes over the tab's id, in the way that a restored link finds its tabs again.

use async_trait::async_trait;
use tabwire_cdp_wire::protocol::target;

use crate::{
    driver::{
        capabilities::TabReplacer,
        cdp::client::Cdp,
        state::{Frame, Tab},
        traits::Driver,
    },
    types::{Result, TabId},
};

#[async_trait]
impl TabReplacer for Cdp {
    async fn replace_target(&self, tab: TabId) -> Result<()> {
        self.secure_trace(tab).await;
        let spare = self.new_tab().await?;
        self.ping(Some(spare)).await?;
        let (frozen, fresh) = (self.target(tab)?, self.target(spare)?);
        self.state().tab(spare, |spare| spare.closing = true);
        self.ask_browser(&target::DetachFromTarget::new().session_id(self.session(spare)?.as_str())).await?;
        self.state().until(|state| (!state.tabs.contains_key(&spare)).then_some(())).await;
        {
            let mut routes = self.shared.routes.lock();
            routes.tabs.remove(&tab);
            routes.sessions.retain(|_, route| route.tab != tab);
            let main = Frame::new(fresh.clone(), None, self.state().ids.document());
            self.state().tab(tab, |tab| *tab = Tab { emulation: tab.emulation.clone(), ..Tab::new(main) });
        }
        drop(self.connection.send(None, &target::CloseTarget::new(frozen)));
        self.ask_browser(&target::AttachToTarget::new(fresh).flatten(true)).await?;
        self.surveyed().await;
        self.ping(Some(tab)).await
    }
}
