//! `emulate`.

use crate::{
    page::run::Page,
    types::{Aspect, Code, Emulated, Emulation, Error, Outcome, Result},
};

pub(crate) async fn emulate(page: Page<'_>, reset: bool, changes: &[(Aspect, String)]) -> Result<Emulated> {
    let page = &page;
    let emulator = page.tab.driver.emulator()?;
    let (old, is_user_tab, has_page) =
        page.tab.state(|tab| (tab.emulation.clone(), tab.is_user_tab, tab.main.url.starts_with("http")))?;
    if is_user_tab {
        return Err(
            Error::new(Code::Unsupported, "a tab of the user's own stays as it is").hint("open the page with tab_new")
        );
    }
    let mut emulation = if reset { page.tab.config.emulation.clone() } else { old.clone() };
    changes.iter().try_for_each(|(aspect, value)| emulation.set(*aspect, value))?;
    if emulation == old {
        return Ok(Emulated { emulation, outcome: Outcome::default() });
    }
    let outcome = page.act(async {
        page.waiter.await_commit().await?;
        if page.tab.call.wants_changes {
            page.captures.current().await?;
        }
        page.waiter.arm(None).await?;
        // A media query can change the page without changing its fingerprint, so the cached capture is discarded.
        page.captures.cache().clear();
        page.tab.call.waiting_for("the page to take the change");
        emulator.emulate(page.tab.id, &emulation).await?;
        let identity = |it: &Emulation| (it.device, it.user_agent.clone(), it.locale.clone());
        if has_page && identity(&old) != identity(&emulation) {
            page.tab.note("the page was loaded before this; reload shows what its server sends now");
        }
        Ok(())
    });
    let outcome = outcome.await.map_err(|mut error| {
        if page.tab.state(|tab| tab.emulation == emulation).unwrap_or(false) {
            error.message += "; the emulation is in force all the same";
        }
        error.input_sent = None;
        error
    })?;
    Ok(Emulated { emulation, outcome })
}
