//! `emulate`.

use crate::{
    page::Page,
    types::{Aspect, Code, Emulated, Emulation, Error, Outcome, Result},
};

impl Page<'_> {
    pub(crate) async fn emulate(&self, reset: bool, changes: &[(Aspect, String)]) -> Result<Emulated> {
        let cdp = self.driver.devtools()?;
        let (old, is_user_tab, has_page) =
            self.with_state(|tab| (tab.emulation.clone(), tab.is_user_tab, tab.main.url.starts_with("http")))?;
        if is_user_tab {
            return Err(Error::new(Code::Unsupported, "a tab of the user's own stays as it is")
                .hint("open the page with tab_new"));
        }
        let mut emulation = if reset { self.config.emulation.clone() } else { old.clone() };
        changes.iter().try_for_each(|(aspect, value)| emulation.set(*aspect, value))?;
        if emulation == old {
            return Ok(Emulated { emulation, outcome: Outcome::default() });
        }
        let outcome = self.act(async {
            self.await_commit().await?;
            if self.call.wants_changes {
                self.look().await?;
            }
            self.arm(None).await?;
            // A media query can change the page without a trace in its stamp.
            self.memory.lock().last = None;
            self.call.waiting_for("the page to take the change");
            cdp.emulate(self.tab, &emulation).await?;
            let identity = |it: &Emulation| (it.device, it.user_agent.clone(), it.locale.clone());
            if has_page && identity(&old) != identity(&emulation) {
                self.note("the page was loaded before this; reload shows what its server sends now");
            }
            Ok(())
        });
        let outcome = outcome.await.map_err(|mut error| {
            if self.with_state(|tab| tab.emulation == emulation).unwrap_or(false) {
                error.message += "; the emulation is in force all the same";
            }
            error.input_sent = None;
            error
        })?;
        Ok(Emulated { emulation, outcome })
    }
}
