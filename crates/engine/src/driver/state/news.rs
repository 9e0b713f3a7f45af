//! Events outside the page's content (downloads, new and closed tabs, blocked requests), and the rules for which call's
//! result reports each of them.
//!
//! Calls on different tabs run at the same time. Each event therefore has an owner: the tab that caused it.

use std::{collections::VecDeque, path::PathBuf};

use tabwire_policy::Folders;
use tokio::time::Instant;

use super::{browser::BrowserState, tab::Tab};
use crate::types::{MAX_TIMEOUT, NewTab, TabId};

const MAX_BLOCKED_HOSTS: usize = 20;
/// Limits the unreported downloads, so that a page that downloads in a loop cannot fill the disk.
const MAX_TRANSFERS: usize = 50;
const MAX_DEPARTED_TABS: usize = 20;
const MAX_PRESSED_LINKS: usize = 20;

/// A download that the browser is making.
pub(crate) struct Transfer {
    pub id: String,
    pub name: String,
    pub url: String,
    /// The tab that started the download. It is `None` if the browser did not say.
    pub owner: Option<TabId>,
    /// The folders of the latest call on the owning tab. The file is saved there even if a call on another tab saves
    /// it.
    pub folders: Option<Folders>,
    /// When its link was pressed, or else when the browser announced it.
    pub began: Instant,
    pub received: u64,
    pub total: Option<u64>,
    pub state: TransferState,
    /// Where the browser is writing it.
    pub file: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TransferState {
    Arriving,
    Complete,
    Failed,
    TooLarge,
    /// The browser keeps the file, in a folder or on a machine that is not ours.
    Elsewhere,
}

impl Transfer {
    pub(crate) fn new(id: String, name: String, url: String, state: TransferState) -> Self {
        let (began, file) = (Instant::now(), PathBuf::new());
        Self { id, name, url, owner: None, folders: None, began, received: 0, total: None, state, file }
    }

    /// Whether `tab` started this download at `since` or later.
    pub(crate) fn is_of(&self, tab: TabId, since: Instant) -> bool {
        self.owner == Some(tab) && self.began >= since
    }
}

/// The URLs of the links that were clicked most recently, newest first.
///
/// The browser announces a download only when the server responds, which can be during a later call. The time of the
/// click keeps that later call from mistaking the download for its own.
#[derive(Default)]
pub(crate) struct PressedLinks(VecDeque<(String, Instant)>);

impl PressedLinks {
    pub(crate) fn add(&mut self, url: String) {
        self.0.retain(|(known, at)| *known != url && at.elapsed() < MAX_TIMEOUT);
        self.0.truncate(MAX_PRESSED_LINKS);
        self.0.push_front((url, Instant::now()));
    }

    fn take(&mut self, url: &str) -> Option<Instant> {
        let index = self.0.iter().position(|(known, at)| known == url && at.elapsed() < MAX_TIMEOUT)?;
        self.0.remove(index).map(|(_, at)| at)
    }
}

/// Hosts that the fence refused, which no result has mentioned yet.
#[derive(Default)]
pub(crate) struct Blocked {
    pub hosts: Vec<String>,
    /// How many more requests went to hosts that the list had no room for.
    pub unlisted: usize,
}

impl Blocked {
    fn add(&mut self, host: &str) {
        match self.hosts.iter().any(|known| known == host) {
            true => {}
            false if self.hosts.len() < MAX_BLOCKED_HOSTS => self.hosts.push(host.to_owned()),
            false => self.unlisted += 1,
        }
    }

    fn absorb(&mut self, other: Self) {
        other.hosts.iter().for_each(|host| self.add(host));
        self.unlisted += other.unlisted;
    }
}

/// A tab that closed itself, which no result has mentioned yet.
pub(crate) struct ClosedTab {
    pub id: TabId,
    opener: Option<TabId>,
}

impl BrowserState {
    /// The tab whose results report the events of `tab`. A pop-up belongs to its opener until a call has used the
    /// pop-up itself.
    pub(crate) fn owner_of(&self, tab: TabId) -> TabId {
        let opener = |tab: &TabId| {
            let unused = self.tabs.get(tab).filter(|tab| tab.folders.is_none())?;
            unused.opener.filter(|opener| self.tabs.contains_key(opener))
        };
        // An opener is always older than the tabs that it opens, so the chain has no cycle.
        std::iter::successors(Some(tab), opener).last().unwrap_or(tab)
    }

    /// The tab that contains this frame. For the main frame of a recently closed window, returns that window's owner.
    pub(crate) fn tab_with_frame(&self, frame: &str) -> Option<TabId> {
        let open = self.tabs.iter().find(|(_, tab)| tab.main.id == frame || tab.frames.contains_key(frame));
        open.map(|(id, _)| *id).or_else(|| self.departed.iter().find(|(main, _)| main == frame).map(|(_, id)| *id))
    }

    /// The windows that `tab` has opened since `since`, including unused windows whose opener is unknown.
    pub(crate) fn windows_of(&self, tab: TabId, since: Instant) -> impl Iterator<Item = &Tab> {
        let is_its = move |(id, window): &(&TabId, &Tab)| {
            let is_unclaimed = window.opener.is_none() && window.folders.is_none();
            **id != tab && window.created >= since && (is_unclaimed || self.owner_of(**id) == tab)
        };
        self.tabs.iter().filter(is_its).map(|(_, window)| window)
    }

    /// Whether `tab` differs from `own` and has a call running, which will report that tab's events itself.
    pub(crate) fn is_left_to(&self, tab: Option<TabId>, own: Option<TabId>) -> bool {
        tab != own && tab.is_some_and(|tab| self.busy.contains(&tab))
    }

    /// Records a blocked request. `source` is `None` if the request belongs to no tab, as with a service worker.
    pub(crate) fn note_blocked(&mut self, source: Option<TabId>, host: &str) {
        self.blocked_of(source.map(|tab| self.owner_of(tab))).add(host);
    }

    pub(crate) fn has_blocked(&self, tab: TabId) -> bool {
        self.tabs.get(&tab).is_some_and(|tab| !tab.blocked.hosts.is_empty())
    }

    /// Removes and returns the hosts that were blocked in `tab` or outside every tab.
    pub(crate) fn take_blocked(&mut self, tab: TabId) -> Blocked {
        let mut blocked = std::mem::take(self.blocked_of(Some(tab)));
        blocked.absorb(std::mem::take(&mut self.blocked_elsewhere));
        blocked
    }

    fn blocked_of(&mut self, tab: Option<TabId>) -> &mut Blocked {
        tab.and_then(|tab| self.tabs.get_mut(&tab)).map_or(&mut self.blocked_elsewhere, |tab| &mut tab.blocked)
    }

    /// Records a download. Returns false if too many unreported downloads are waiting already.
    pub(crate) fn add_transfer(&mut self, source: Option<TabId>, transfer: Transfer) -> bool {
        // A download of unknown origin is attributed to the running call, as long as only one call is running.
        let only_busy = || self.busy.first().copied().filter(|_| self.busy.len() == 1);
        let owner = source.map(|tab| self.owner_of(tab)).or_else(only_busy);
        let tab = owner.and_then(|owner| self.tabs.get_mut(&owner));
        let folders = tab.as_ref().and_then(|tab| tab.folders.clone());
        let began = tab.and_then(|tab| tab.pressed_links.take(&transfer.url)).unwrap_or(transfer.began);
        let has_room = self.transfers.len() < MAX_TRANSFERS;
        self.transfers.extend(has_room.then_some(Transfer { owner, folders, began, ..transfer }));
        self.left_out.transfers += usize::from(!has_room);
        has_room
    }

    /// The new tabs that a result of `tab` lists: its own, and those whose opener is not known.
    pub(crate) fn take_opened(&mut self, tab: TabId) -> Vec<NewTab> {
        let mut listed = Vec::new();
        for id in std::mem::take(&mut self.opened).into_iter().filter(|id| *id != tab) {
            let Some(new) = self.tabs.get(&id) else { continue };
            let is_listed = match new.opener.filter(|opener| self.tabs.contains_key(opener)) {
                Some(opener) => self.owner_of(opener) == tab,
                // A blank tab without an opener is probably one that a concurrent `tab_new` is opening.
                None => new.url() != "about:blank",
            };
            if is_listed {
                listed.push(NewTab { id, url: new.url().to_owned() });
            } else {
                self.opened.push(id);
            }
        }
        listed
    }

    /// The opener of a tab that has closed itself, if that is still open.
    pub(crate) fn opener_of_closed(&self, tab: TabId) -> Option<TabId> {
        self.closed.iter().find(|closed| closed.id == tab)?.opener.filter(|opener| self.tabs.contains_key(opener))
    }

    /// Removes and returns the closed tabs, except those that another running call will report.
    pub(crate) fn take_closed(&mut self, tab: Option<TabId>) -> Vec<TabId> {
        let (left, taken): (Vec<_>, Vec<_>) = std::mem::take(&mut self.closed).into_iter().partition(|closed| {
            Some(closed.id) != tab && [Some(closed.id), closed.opener].iter().any(|it| self.is_left_to(*it, tab))
        });
        self.closed = left;
        taken.into_iter().map(|closed| closed.id).collect()
    }

    /// Marks opened and closed tabs as reported, because a result has listed the open tabs. A call that is still
    /// running keeps its own tabs to report.
    pub(crate) fn note_listed(&mut self, listed: &[TabId]) {
        let mut opened = std::mem::take(&mut self.opened);
        opened.retain(|id| !listed.contains(id) || self.is_left_to(Some(self.owner_of(*id)), Some(*id)));
        self.opened = opened;
        self.take_closed(None);
    }

    pub(crate) fn remove_tab(&mut self, id: TabId) {
        let owner = self.owner_of(id);
        let Some(tab) = self.tabs.remove(&id) else { return };
        self.blocked_of(tab.opener).absorb(tab.blocked);
        if let Some(opener) = tab.opener.and_then(|opener| self.tabs.get_mut(&opener)) {
            tab.prompts.iter().for_each(|prompt| opener.note_prompt(*prompt));
        }
        // A window that was opened for a download may close before the download is announced, so its frame is
        // remembered.
        self.departed.truncate(MAX_DEPARTED_TABS);
        self.departed.push_front((tab.main.id, owner));
        let was_mentioned = !self.opened.contains(&id);
        self.opened.retain(|opened| *opened != id);
        if was_mentioned && !tab.closing {
            self.closed.push(ClosedTab { id, opener: tab.opener });
        }
    }
}

#[cfg(test)]
mod tests {
    use tabwire_snapshot::DocumentId;

    use super::{super::tab::Frame, *};

    /// Two tabs in use, and a pop-up of the first.
    fn browser() -> (BrowserState, [TabId; 3]) {
        let (mut state, ids) = (BrowserState::default(), [1, 2, 3].map(TabId));
        for id in ids {
            let mut tab = Tab::new(Frame::new(format!("frame {id}"), None, DocumentId(id.0)));
            match id.0 {
                3 => tab.opener = Some(ids[0]),
                _ => tab.folders = Some(Folders::new(".".into(), None, Vec::new())),
            }
            state.tabs.insert(id, tab);
        }
        state.opened.push(ids[2]);
        (state, ids)
    }

    fn transfer(id: usize) -> Transfer {
        Transfer::new(id.to_string(), String::new(), String::new(), TransferState::Arriving)
    }

    #[test]
    fn a_pop_up_and_what_it_does_belong_to_its_opener() {
        let (mut state, [first, second, pop_up]) = browser();
        state.busy = vec![first, second];
        state.note_blocked(Some(pop_up), "a.test");
        state.note_listed(&[first, second, pop_up]);
        assert!(state.take_opened(second).is_empty() && state.take_blocked(second).hosts.is_empty());
        assert_eq!(state.take_opened(first)[0].id, pop_up);
        assert_eq!(state.take_blocked(first).hosts, ["a.test"]);

        state.remove_tab(pop_up);
        state.add_transfer(state.tab_with_frame("frame t3"), transfer(0));
        state.add_transfer(None, transfer(1));
        assert_eq!(state.transfers.iter().map(|it| it.owner).collect::<Vec<_>>(), [Some(first), None]);
        assert_eq!((state.take_closed(Some(second)), state.take_closed(Some(first))), (vec![], vec![pop_up]));
    }

    #[test]
    fn blocked_hosts_past_the_limit_are_counted_and_told_once() {
        let (mut state, [tab, ..]) = browser();
        for host in (0..MAX_BLOCKED_HOSTS + 3).chain([0, 1]) {
            state.note_blocked(Some(tab), &format!("{host}.test"));
        }
        let blocked = state.take_blocked(tab);
        assert_eq!((blocked.hosts.len(), blocked.unlisted), (MAX_BLOCKED_HOSTS, 3));
        assert_eq!(state.take_blocked(tab).unlisted, 0);
    }

    #[test]
    fn downloads_past_the_limit_are_refused_and_counted() {
        let mut state = BrowserState::default();
        let refused: Vec<_> = (0..52).filter(|id| !state.add_transfer(None, transfer(*id))).collect();
        assert_eq!((refused, state.transfers.len()), (vec![50, 51], 50));
        assert_eq!(state.take_left_out(None), ["2 downloads were not kept, since too many were waiting for a result"]);
    }
}
