//! Runs an action on a page: finds its tab, takes the tab's mutex, and checks the guards.

use std::sync::Arc;

use futures::future::BoxFuture;
use tabwire_targeting::Purpose;

use super::{
    browser::{Browser, TabSlot},
    lifecycle::Session,
    sequence::TabLock,
};
use crate::{
    page::{
        actions::wait,
        consent::{Consents, SiteUse},
        locate::{check_target, leading_ref},
        run::Page,
    },
    types::{Call, Locator, Outcome, Result, TabId},
};

/// What an action does to its page.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Effect {
    #[default]
    Reads,
    /// It leaves, reloads or restyles the page.
    Disturbs,
    /// It sends input, runs a script, or reads what only a script could.
    Acts,
}

/// How an action gets to its page.
#[derive(Default)]
pub(super) struct Route<'a> {
    /// The first ref among these decides the tab. Without one it is the call's tab, or else the selected one.
    locators: Vec<&'a Locator>,
    tab: Option<TabId>,
    purpose: Option<Purpose>,
    effect: Effect,
    /// The action opens a new page, so it may replace a browser or a tab that has ended.
    may_start: bool,
    /// The action may run on a page that the guards refuse, since it leads away from there.
    leaves_page: bool,
}

impl<'a> Route<'a> {
    /// To the tab that these elements are in.
    pub(super) fn to(locators: impl IntoIterator<Item = &'a Locator>) -> Self {
        Self { locators: locators.into_iter().collect(), ..Self::default() }
    }

    pub(super) fn to_tab(tab: TabId) -> Self {
        Self { tab: Some(tab), ..Self::default() }
    }

    /// For an action that opens a page.
    pub(super) fn opening(tab: Option<TabId>) -> Self {
        Self { tab, may_start: true, ..Self::leaving() }
    }

    /// For an action that leaves the page, or frees it from a dialog.
    pub(super) fn leaving() -> Self {
        Self { leaves_page: true, ..Self::disturbing() }
    }

    /// For an action that disturbs the page without input, such as a reload.
    pub(super) fn disturbing() -> Self {
        Self { effect: Effect::Disturbs, ..Self::default() }
    }

    /// For an action that sends input or runs a script.
    pub(super) fn acting(self) -> Self {
        Self { effect: Effect::Acts, ..self }
    }

    /// Says which kind of element the locators should mean.
    pub(super) fn purpose(self, purpose: Purpose) -> Self {
        Self { purpose: Some(purpose), ..self }
    }
}

/// One call's use of one tab: the browser, the tab and its slot.
pub(super) struct Visit<'a> {
    pub(crate) session: &'a Session,
    pub(crate) call: &'a Call,
    pub(crate) browser: Arc<Browser>,
    pub(crate) slot: Arc<TabSlot>,
    pub(crate) tab: TabId,
}

impl<'a> Visit<'a> {
    pub(crate) async fn turn(&self) -> Result<TabLock> {
        self.call.waiting_for(format!("an earlier call on tab {}", self.tab));
        let turn = self.session.sequences.lock_tab(self.call, self.tab, &self.slot);
        let turn = self.call.bound(async { Ok(turn.await) }).await?;
        self.call.waiting_for("");
        Ok(turn)
    }

    pub(super) fn page(&self, route: &Route<'_>) -> Page<'a> {
        let (driver, tab) = (Arc::clone(&self.browser.driver), (self.tab, self.browser.selected() == Some(self.tab)));
        let consents = self.session.consents_in(&self.browser).filter(|_| route.effect == Effect::Acts);
        Page::new(driver, tab, &self.session.common, &self.slot.memory, route.purpose, consents, self.call)
    }

    /// Fails unless the person agrees to what the action would do on the tab's site. In our own tabs, reading and
    /// navigating need no consent.
    async fn obtain_consent(&self, effect: Effect) -> Result<()> {
        let Some(consents) = self.session.consents_in(&self.browser) else { return Ok(()) };
        let tab = self.browser.driver.state().tab(self.tab, |tab| (tab.is_user_tab, tab.main.url.clone()));
        match (effect, tab) {
            (Effect::Reads, Some((true, url))) => consents.obtain(SiteUse::Read, &url, self.call).await,
            (Effect::Disturbs, Some((true, url))) | (Effect::Acts, Some((_, url))) => {
                consents.obtain(SiteUse::Act, &url, self.call).await
            }
            _ => Ok(()),
        }
    }

    /// Fails if the tab's current URL is not allowed. A page can navigate by itself, and the fence can be narrowed
    /// after a page has loaded.
    pub(crate) fn check_current_url(&self) -> Result<()> {
        let Some(url) = self.browser.driver.state().tab(self.tab, |tab| tab.main.url.clone()) else { return Ok(()) };
        self.session.config().guards.check_page(&url, &self.session.lifecycle.lock().fence)
    }

    pub(crate) fn check_guarded(&self) -> Result<()> {
        self.browser.driver.state().tab(self.tab, |tab| tab.unguarded.clone()).flatten().map_or(Ok(()), Err)
    }

    /// Runs `action`, and checks the tab's URL before and after it, so that no content of a forbidden page is returned.
    /// With `leaves_page`, the action may start on such a page.
    pub(crate) async fn guarded<T>(&self, action: impl Future<Output = Result<T>>, leaves_page: bool) -> Result<T> {
        self.check_guarded()?;
        if !leaves_page {
            self.check_current_url()?;
        }
        let was_open = self.browser.check_open(self.tab).is_ok();
        let result = action.await;
        // A result without an `Outcome`, such as a snapshot, has no place for these notes, so they go to the call's
        // log.
        let left_out = self.browser.driver.state().lock().take_left_out(Some(self.tab));
        left_out.into_iter().for_each(|note| self.call.log().note(note));
        if was_open && self.browser.check_open(self.tab).is_err() {
            self.session.sequences.note_closed(self.call, self.tab);
        }
        self.check_guarded()?;
        match self.check_current_url() {
            Err(mut refusal) if result.is_ok() || !leaves_page => {
                refusal.input_sent = self.call.input_sent().then_some(true);
                Err(refusal)
            }
            _ => result,
        }
    }
}

impl Session {
    /// Runs an action in the tab that `route` leads to, while holding that tab's mutex.
    ///
    /// The action is retried if the connection dropped before any input was sent.
    pub(super) async fn on_page<'a, T, Run>(
        &'a self,
        route: Route<'a>,
        call: &'a Call,
        action: impl Fn(Page<'a>) -> Run + Sync,
    ) -> Result<T>
    where
        Run: Future<Output = Result<T>> + Send + 'a,
    {
        // Boxed, so that the loop is compiled once for each type of result, and not once for each action.
        self.run_boxed(route, call, &|page| Box::pin(action(page))).await
    }

    async fn run_boxed<'a, T>(
        &'a self,
        route: Route<'a>,
        call: &'a Call,
        action: &(dyn Fn(Page<'a>) -> BoxFuture<'a, Result<T>> + Sync),
    ) -> Result<T> {
        loop {
            let has_waited = route.effect != Effect::Reads && self.live_view.await_hand_back(call).await?;
            let visit = match route.tab {
                Some(tab) => self.visit_tab(Some(tab), route.may_start, call).await?,
                None if route.may_start => self.visit_tab(call.tab, true, call).await?,
                None => self.visit(&route.locators, call).await?,
            };
            let result = {
                // The `Page` is dropped before the mutex is released, so its remote objects are freed before the next
                // call starts.
                let _turn = visit.turn().await?;
                visit.obtain_consent(route.effect).await?;
                visit.guarded(action(visit.page(&route)), route.leaves_page).await
            };
            // One of the user's tabs may have moved to a site that the agent may not read.
            visit.obtain_consent(Effect::Reads).await.map_err(|mut refusal| {
                refusal.input_sent = call.input_sent().then_some(true);
                refusal
            })?;
            match result {
                Ok(result) => return Ok(result),
                // The action was meant for the page as it was before the person took over.
                Err(mut error) if has_waited && error.outcome.is_none() && !visit.browser.has_ended() => {
                    error.outcome = self.show_anew(visit.tab, call).await.ok();
                    return Err(error);
                }
                Err(error) => self.recover(&visit.browser, visit.tab, call, error).await?,
            }
        }
    }

    /// Where a tab is now, and what has changed in it since the caller last saw it.
    pub(super) fn show_anew<'a>(&'a self, tab: TabId, call: &'a Call) -> BoxFuture<'a, Result<Outcome>> {
        Box::pin(self.on_page(Route::to_tab(tab), call, wait::show_anew))
    }

    pub(super) fn consents_in(&self, browser: &Browser) -> Option<&Consents> {
        self.common.consents.in_browser(browser.lease.is_everyday)
    }

    /// Checks that a tab which a call names is open. If it is one of the user's, this attaches to it first.
    pub(super) async fn reach(&self, browser: &Browser, tab: TabId, call: &Call) -> Result<TabId> {
        if let (Err(_), Some(user_tabs)) = (browser.check_open(tab), browser.driver.user_tabs()) {
            let (target, url) = user_tabs.find_user_tab(tab).await?;
            // The user opened this page without the guards, so its URL has to be checked before we attach.
            self.address(&url)?;
            if let Some(consents) = self.consents_in(browser) {
                consents.obtain(SiteUse::Read, &url, call).await?;
            }
            user_tabs.adopt_user_tab(&target).await?;
        }
        browser.check_open(tab)
    }

    /// Visits the tab that the first ref among `locators` is in, else the call's tab, else the selected one.
    pub(super) async fn visit<'a>(&'a self, locators: &[&Locator], call: &'a Call) -> Result<Visit<'a>> {
        locators.iter().try_for_each(|locator| check_target(&self.common.config, locator))?;
        match call.bound(async { Ok(self.linked().await) }).await? {
            Some(browser) if browser.is_lost() => return Err(browser.lost()),
            Some(browser) => self.forget_closed_tabs(&browser),
            None => {}
        }
        let mut tab = call.tab;
        for locator in locators.iter() {
            if let Some(reference) = leading_ref(locator)? {
                // The ref only chooses the tab here. Whether it is stale is decided later, after the page has been
                // captured.
                match self.common.refs.lock().lookup(reference) {
                    Ok(binding) => tab = tab.or(Some(TabId(binding.tab.0))),
                    Err(error) if locators.len() == 1 && tab.is_none() && self.running().is_none() => {
                        return Err((reference, error).into());
                    }
                    Err(_) => {}
                }
            }
        }
        self.visit_tab(tab, false, call).await
    }

    async fn visit_tab<'a>(&'a self, tab: Option<TabId>, is_fresh_start: bool, call: &'a Call) -> Result<Visit<'a>> {
        call.bound(async {
            let browser = self.browser(call, is_fresh_start).await?;
            let tab = match tab {
                Some(tab) => self.reach(&browser, tab, call).await?,
                None => self.selected_for(&browser, call, is_fresh_start).await?,
            };
            *browser.latest.lock() = Some((tab, call.folders.clone()));
            call.log().set_tab(tab);
            let visit = Visit { session: self, call, slot: self.slot(&browser, tab), browser, tab };
            visit.obtain_consent(Effect::Reads).await.map(|()| visit)
        })
        .await
    }
}
