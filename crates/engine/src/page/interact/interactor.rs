//! The one place where input goes out.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering},
};

use parking_lot::{Mutex, MutexGuard};
use tabwire_snapshot::DocumentId;

use crate::{
    input::{Input, Modifiers, Point},
    page::{capture::Capturer, locate::Finder, tab::TabHandle, wait::Waiter},
    types::{Button, Result},
};
use tokio::time::Instant;

/// The step that sends input.
pub(crate) struct Interactor<'a> {
    pub(super) tab: Arc<TabHandle<'a>>,
    pub(super) captures: Arc<Capturer<'a>>,
    pub(super) finder: Arc<Finder<'a>>,
    pub(super) waiter: Arc<Waiter<'a>>,
    drag: Arc<Mutex<Option<HeldDrag>>>,
    has_more_input: AtomicBool,
    /// When the first key or pointer event of the call went out.
    pub(super) first_event: OnceLock<Instant>,
}

/// A drag whose mouse button may still be down. It is kept across calls, so that a later call can release it.
#[derive(Clone, Copy)]
pub(crate) struct HeldDrag {
    /// The top document.
    pub document: DocumentId,
    /// The document of what is dragged.
    pub source: DocumentId,
    /// Where the button was pressed. It is `None` once the release has been sent.
    pub grip: Option<Point>,
    /// The document of the drop target, if the drag had to scroll to reach the target.
    pub scrolled: Option<DocumentId>,
}

impl<'a> Interactor<'a> {
    pub(crate) fn new(
        captures: Arc<Capturer<'a>>,
        finder: Arc<Finder<'a>>,
        waiter: Arc<Waiter<'a>>,
        drag: Arc<Mutex<Option<HeldDrag>>>,
    ) -> Self {
        Self {
            tab: Arc::clone(&captures.tab),
            captures,
            finder,
            waiter,
            drag,
            has_more_input: AtomicBool::new(false),
            first_event: OnceLock::new(),
        }
    }

    /// Sends input without a hit-target check. After this, a failure warns that the page may have received the input.
    pub(crate) async fn send(&self, events: &[Input]) -> Result<()> {
        // Text that a field rejects fires no event, so its arrival cannot be checked.
        if events.iter().any(|event| !matches!(event, Input::Text(_))) {
            self.first_event.get_or_init(Instant::now);
        }
        self.waiter.commit_to_input();
        self.tab.driver.input(self.tab.id, events).await
    }

    /// Says whether the action has input left after the next one, so that the result can tell if a dialog cut it short.
    pub(crate) fn set_more_follows(&self, follows: bool) {
        self.has_more_input.store(follows, Ordering::Relaxed);
    }

    pub(crate) fn more_follows(&self) -> bool {
        self.has_more_input.load(Ordering::Relaxed)
    }

    /// The drag that holds the mouse button, in this call or since an earlier one.
    pub(crate) fn held_drag(&self) -> MutexGuard<'_, Option<HeldDrag>> {
        self.drag.lock()
    }
}

impl Interactor<'_> {
    /// Ends a drag that still holds the button: puts the element back where it was taken, and makes no click.
    pub(crate) async fn let_go(&self) -> Result<()> {
        let Some(held) = *self.held_drag() else { return Ok(()) };
        if let Some(at) =
            held.grip.filter(|_| self.tab.state(|tab| tab.main.document == held.document).unwrap_or(false))
        {
            if let Some(document) = held.scrolled {
                self.tab.call_script::<()>(document, "scrollBack", Vec::new()).await?;
            }
            *self.held_drag() = Some(HeldDrag { grip: None, ..held });
            let (button, modifiers) = (Button::Left, Modifiers::NONE);
            let back = Input::Move { to: at, held: Some(button), modifiers };
            let events = [back.clone(), back, Input::Release { at, button, count: 0, modifiers }];
            // WebDriver cannot mark a release with a `twist`, so the page is also told directly to swallow the click.
            let swallow = self.tab.call_script::<()>(held.source, "swallowClick", Vec::new());
            futures::try_join!(
                self.tab.driver.abandon_drag(self.tab.id),
                swallow,
                self.tab.driver.input(self.tab.id, &events)
            )?;
        } else {
            // The page must process the release before drag interception is turned off.
            self.tab.call_script::<serde::de::IgnoredAny>(held.document, "nextFrame", Vec::new()).await?;
        }
        // The drag is abandoned once more, because a slow page may have started an HTML5 drag only after the first
        // attempt.
        self.tab.driver.abandon_drag(self.tab.id).await?;
        self.tab.driver.carry_drags(self.tab.id, false);
        *self.held_drag() = None;
        Ok(())
    }
}
