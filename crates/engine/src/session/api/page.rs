//! The page actions of a session. Each validates its arguments, finds its tab, and runs while holding that tab's mutex.

use std::{path::PathBuf, sync::Arc};

use tabwire_snapshot::Role;
use tabwire_targeting::Purpose;
use tokio::time::Instant;

#[cfg(feature = "ai")]
use crate::page::actions::model_view::{self, ModelView};
use crate::{
    files::{self, Destination},
    page::{
        actions::{
            ask, download, drag, expect, form, keyboard, navigate, pointer, read, screenshot, scroll, thumbnail,
            upload, wait,
        },
        capture::{PageCapture, PageTree, parse_cursor},
        run::Page,
    },
    secrets::keys,
    session::{
        lifecycle::Session,
        run::{Route, Visit},
        sequence::Mark,
    },
    types::{
        Ask, Asked, Call, Click, Code, Console, DragTo, Error, Evaluated, Expect, FieldValue, Find, Found, Image,
        Level, LoadState, Locator, Outcome, Read, Result, SaveAs, Screenshot, Scroll, Snapshot, Source, Spot, TabId,
        TextPage, Wait, tab_gone,
    },
};

fn locator_of(spot: &Spot) -> Option<&Locator> {
    if let Spot::Element(locator) = spot { Some(locator) } else { None }
}

impl Session {
    fn check_typed(&self, text: &str) -> Result<()> {
        keys::check_text(&self.common.masks.lock().keys, text)
    }

    /// Opens an address. A bare host works.
    pub async fn open(&self, url: &str, until: LoadState, call: &Call) -> Result<Outcome> {
        self.open_in(call.tab, url, until, call).await
    }

    pub(crate) async fn open_in(
        &self,
        tab: Option<TabId>,
        url: &str,
        until: LoadState,
        call: &Call,
    ) -> Result<Outcome> {
        let url = self.address(url)?;
        self.on_page(Route::opening(tab), call, |page| navigate::open(page, &url, until)).await
    }

    /// Goes one page back.
    pub async fn back(&self, call: &Call) -> Result<Outcome> {
        self.on_page(Route::leaving(), call, |page| navigate::traverse(page, -1)).await
    }

    /// Goes one page forward.
    pub async fn forward(&self, call: &Call) -> Result<Outcome> {
        self.on_page(Route::leaving(), call, |page| navigate::traverse(page, 1)).await
    }

    /// Loads the page again, also in a tab that has crashed.
    pub async fn reload(&self, call: &Call) -> Result<Outcome> {
        self.on_page(Route::disturbing(), call, |page| navigate::reload(page)).await
    }

    /// Clicks an element or a point. A string is a selector, such as `"@e4"`.
    pub async fn click(&self, spot: impl Into<Spot>, click: &Click, call: &Call) -> Result<Outcome> {
        let spot = &spot.into();
        self.send_input(Route::to(locator_of(spot)).purpose(Purpose::Click), call, |page| {
            pointer::click(page, spot, click)
        })
        .await
    }

    /// Moves the pointer onto an element or a point.
    pub async fn hover(&self, spot: impl Into<Spot>, call: &Call) -> Result<Outcome> {
        let spot = &spot.into();
        self.on_page(Route::to(locator_of(spot)).acting(), call, |page| pointer::hover(page, spot)).await
    }

    /// Replaces what a field holds, then presses Enter if `submit`.
    pub async fn fill(&self, field: &Locator, value: &str, submit: bool, call: &Call) -> Result<Outcome> {
        self.check_typed(value)?;
        self.send_input(Route::to([field]).purpose(Purpose::Fill), call, |page| form::fill(page, field, value, submit))
            .await
    }

    /// Types key by key, into a field or wherever the focus is, then presses Enter if `submit`.
    pub async fn type_text(&self, field: Option<&Locator>, text: &str, submit: bool, call: &Call) -> Result<Outcome> {
        self.check_typed(text)?;
        self.send_input(Route::to(field).purpose(Purpose::Fill), call, |page| {
            keyboard::type_text(page, field, text, submit)
        })
        .await
    }

    /// Selects some words in a field, an editor or a paragraph.
    pub async fn select_text(&self, element: &Locator, words: &str, call: &Call) -> Result<Outcome> {
        self.on_page(Route::to([element]).acting(), call, |page| keyboard::select_text(page, element, words)).await
    }

    /// Replaces the selection of a select, listbox or dropdown. Each value is an option's value, or else its label.
    pub async fn select(&self, control: &Locator, values: &[String], call: &Call) -> Result<Outcome> {
        // The values are checked like typed text, because they may be typed into the search box of a dropdown.
        values.iter().try_for_each(|value| self.check_typed(value))?;
        self.send_input(Route::to([control]).purpose(Purpose::Select), call, |page| form::select(page, control, values))
            .await
    }

    /// Brings a checkbox, radio button or switch into a state.
    pub async fn check(&self, control: &Locator, checked: bool, call: &Call) -> Result<Outcome> {
        self.send_input(Route::to([control]).purpose(Purpose::Check), call, |page| form::check(page, control, checked))
            .await
    }

    /// Fills, selects or checks each field in turn. Every ref is checked before anything changes.
    pub async fn fill_form(&self, fields: &[(Locator, FieldValue)], submit: bool, call: &Call) -> Result<Outcome> {
        for (_, value) in fields {
            match value {
                FieldValue::Text(text) => self.check_typed(text)?,
                FieldValue::Options(options) => options.iter().try_for_each(|option| self.check_typed(option))?,
                FieldValue::Checked(_) => {}
            }
        }

        self.send_input(Route::to(fields.iter().map(|(locator, _)| locator)).purpose(Purpose::Field), call, |page| {
            form::fill_form(page, fields, submit)
        })
        .await
    }

    /// Presses a key or a chord, such as `Control+A`, `repeat` times.
    pub async fn press(&self, element: Option<&Locator>, key: &str, repeat: u32, call: &Call) -> Result<Outcome> {
        self.send_input(Route::to(element), call, |page| keyboard::press(page, element, key, repeat)).await
    }

    /// Scrolls a pane, or an element into view.
    pub async fn scroll(&self, scroll: &Scroll, call: &Call) -> Result<Outcome> {
        self.on_page(Route::to(scroll.at.as_ref().and_then(locator_of)).acting(), call, |page| {
            scroll::scroll(page, scroll)
        })
        .await
    }

    /// Drags an element.
    pub async fn drag(&self, element: &Locator, to: &DragTo, call: &Call) -> Result<Outcome> {
        self.drag_from(Spot::Element(element.clone()), to, call).await
    }

    /// Drags from an element or a point.
    pub async fn drag_from(&self, from: impl Into<Spot>, to: &DragTo, call: &Call) -> Result<Outcome> {
        let from = &from.into();
        let destination = if let DragTo::Element(locator, _) = to { Some(locator) } else { None };
        self.on_page(Route::to(locator_of(from).into_iter().chain(destination)).acting(), call, |page| {
            drag::drag(page, from, to)
        })
        .await
    }

    /// Gives files or a folder to a file input, to the chooser that an element opens, or to a drop zone.
    pub async fn upload(&self, element: &Locator, paths: &[PathBuf], call: &Call) -> Result<Outcome> {
        let paths = paths.iter().map(|path| files::uploadable(&call.folders, path)).collect::<Result<Vec<_>>>()?;
        self.on_page(Route::to([element]).purpose(Purpose::Upload).acting(), call, |page| {
            upload::upload(page, element, &paths)
        })
        .await
    }

    /// Waits for a condition, and says what has changed since the caller last saw the page.
    pub async fn wait(&self, wait: &Wait, call: &Call) -> Result<Outcome> {
        let element = match wait {
            Wait::Element(locator, _) | Wait::Changed(locator) => Some(locator),
            Wait::Script(script) => self.config().guards.check_script(script).map(|()| None)?,
            _ => None,
        };
        let route = if matches!(wait, Wait::Script(_)) { Route::default().acting() } else { Route::to(element) };
        self.on_page(route, call, |page| wait::wait(page, wait)).await
    }

    /// Waits until the page is as expected, for 5 s unless the call has a timeout of its own.
    pub async fn expect(&self, expected: &Expect, call: &Call) -> Result<Outcome> {
        expected.check()?;
        self.on_page(Route::to(&expected.element), call, |page| expect::expect(page, expected)).await
    }

    /// Answers the pending `confirm` or `prompt`.
    pub async fn dialog(&self, accept: bool, prompt_text: Option<&str>, call: &Call) -> Result<Outcome> {
        self.check_typed(prompt_text.unwrap_or_default())?;
        self.send_input(Route::leaving(), call, |page| navigate::dialog(page, accept, prompt_text)).await
    }

    /// Saves a file.
    pub async fn download(&self, source: &Source, save: &SaveAs, call: &Call) -> Result<Outcome> {
        let destination = Destination::for_download(&call.folders, save)?;
        let url = match source {
            Source::Element(element) => {
                return self
                    .on_page(Route::to([element]).purpose(Purpose::Click).acting(), call, |page| {
                        download::download_by_click(page, element, destination.clone())
                    })
                    .await;
            }
            Source::Url(url) => self.address(url)?,
        };
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Error::new(Code::UrlRefused, "only http and https addresses are downloaded")
                .hint("use the link's selector"));
        }
        self.on_page(Route::default(), call, |page| download::download_url(page, &url, destination.clone())).await
    }

    /// The page as lines of roles, names and refs.
    pub async fn snapshot(&self, request: &Snapshot, call: &Call) -> Result<TextPage> {
        match &request.cursor {
            Some(cursor) => self.next_page(cursor, request.max_chars, call).await,
            None => self.on_page(Route::to(request.scope.as_ref()), call, |page| read::snapshot(page, request)).await,
        }
    }

    /// The page as a typed tree: every node with its role, name, states and box.
    pub async fn tree(&self, call: &Call) -> Result<PageTree> {
        self.on_page(Route::default(), call, read::tree).await
    }

    /// The page's main content as Markdown.
    pub async fn read(&self, request: &Read, call: &Call) -> Result<TextPage> {
        match &request.cursor {
            Some(cursor) => self.next_page(cursor, request.max_chars, call).await,
            None => self.on_page(Route::to(request.scope.as_ref()), call, |page| read::read(page, request)).await,
        }
    }

    #[cfg(feature = "ai")]
    pub(crate) async fn model_view(&self, scope: Option<&Locator>, urls: bool, call: &Call) -> Result<ModelView> {
        let model_view = self.on_page(Route::to(scope), call, |page| model_view::model_view(page, scope, urls)).await;
        // The tab's mutex is released, because the model may take a long time and other calls should not have to wait.
        self.sequences.unlock_tab(call);
        model_view
    }

    /// Runs an action that sends input. If that closes a pop-up, the outcome says what changed in its opener.
    async fn send_input<'a, Run>(
        &'a self,
        route: Route<'a>,
        call: &'a Call,
        action: impl Fn(Page<'a>) -> Run + Sync,
    ) -> Result<Outcome>
    where
        Run: Future<Output = Result<Outcome>> + Send + 'a,
    {
        let began = Instant::now();
        let outcome = self.on_page(route.acting(), call, action).await?;
        let Some(opener) = outcome.opener.filter(|_| call.wants_changes) else { return Ok(outcome) };
        // The input has worked, whatever becomes of the opener.
        Ok(match self.on_page(Route::to_tab(opener), call, |page| wait::after_pop_up(page, began)).await {
            Ok(later) => {
                let mut both = Outcome { tab_id: Some(opener), ..later };
                both.add_earlier(outcome);
                both
            }
            Err(_) => outcome,
        })
    }

    async fn next_page(&self, cursor: &str, max_chars: Option<usize>, call: &Call) -> Result<TextPage> {
        let cursor = parse_cursor(cursor)?;
        if self.running().is_none_or(|browser| browser.check_open(cursor.owner).is_err()) {
            return Err(Error::new(Code::StaleCursor, "the cursor is stale: its tab has closed"));
        }
        self.on_page(Route::to_tab(cursor.owner), call, |page| read::next_page(page, cursor, max_chars)).await
    }

    /// The elements with some text or role, or that a description may mean, from the whole page.
    pub async fn find(&self, request: &Find, call: &Call) -> Result<Found> {
        if let Some(description) = &request.target {
            if request.text.is_some() || request.role.is_some() {
                return Err(Error::new(Code::InvalidArguments, "give target, or text and role, but not both"));
            }
            let target = Locator::target(description, request.visual);
            return self
                .on_page(Route::to(Some(&target)), call, |page| {
                    read::find_target(page, &target, request.purpose, request.limit)
                })
                .await;
        }
        let unknown = |role| {
            Error::new(Code::InvalidArguments, format!("{role:?} is not a role"))
                .hint("use a role as snapshots print it, such as button or textbox")
        };
        let role = request
            .role
            .as_ref()
            .map(|role| Role::parse(&role.to_lowercase()).ok_or_else(|| unknown(role)))
            .transpose()?;
        if role.is_none() && request.text.as_deref().is_none_or(|text| text.trim().is_empty()) {
            return Err(Error::new(Code::InvalidArguments, "find needs text or role"));
        }
        self.on_page(Route::default(), call, |page| read::find(page, request, role)).await
    }

    /// Answers typed questions about the page. A value is `None` where the page does not say.
    pub async fn ask(&self, request: &Ask, call: &Call) -> Result<Asked> {
        request.check_with(&self.common.config)?;
        self.on_page(Route::default(), call, |page| ask::answer(page, request)).await
    }

    /// An image of the viewport, an element or the whole page.
    pub async fn screenshot(&self, request: &Screenshot, call: &Call) -> Result<Image> {
        let destination = request.save.as_ref().map(|save| Destination::check(&call.folders, save)).transpose()?;
        self.on_page(Route::to(request.scope.as_ref()), call, |page| {
            screenshot::screenshot(page, request, destination.clone())
        })
        .await
    }

    /// Runs an expression, or a function that gets the element, in the page's own world.
    pub async fn evaluate(&self, script: &str, element: Option<&Locator>, call: &Call) -> Result<Evaluated> {
        self.config().guards.check_script(script)?;
        self.on_page(Route::to(element).acting(), call, |page| read::evaluate(page, script, element)).await
    }

    /// The tab's console messages of level `least` and above. It answers even while the tab is busy.
    pub async fn console(&self, least: Level, clear: bool, call: &Call) -> Result<Console> {
        let visit = self.visit(&[], call).await?;
        visit.check_current_url()?;
        let masks = self.redactor();
        let console = visit.browser.driver.state().tab(visit.tab, |tab| tab.console.read(least, clear, &masks));
        console.ok_or_else(|| tab_gone(visit.tab))
    }

    /// Begins a batch: steps of `call` that report no `changes` of their own. Other calls do not come between them.
    #[doc(hidden)]
    pub async fn mark(&self, call: &Call) -> Result<Mark> {
        Ok(self.sequences.begin(call))
    }

    /// Ends a batch with the `changes` since `mark`, in the tab that the last step used.
    #[doc(hidden)]
    pub async fn changes_since(&self, _mark: Mark, call: &Call) -> Result<Outcome> {
        let Some(browser) = self.running().filter(|browser| call.wants_changes && !browser.has_ended()) else {
            return Ok(Outcome::default());
        };
        let latest = self.sequences.latest(call).and_then(|tab| browser.check_open(tab).ok());
        match latest.or(browser.selected()) {
            Some(tab) if browser.is_responsive(tab).await => {
                self.catch_up(tab, self.sequences.seen(call, tab), call).await
            }
            _ => Ok(Outcome::default()),
        }
    }

    /// A small JPEG of the call's tab, or else of the selected one. It starts no browser, and is `None` without one.
    #[doc(hidden)]
    pub async fn thumbnail(&self, call: &Call) -> Result<Option<Vec<u8>>> {
        let Some(browser) = self.running().filter(|browser| !browser.has_ended()) else { return Ok(None) };
        let named = call.tab.and_then(|tab| browser.check_open(tab).ok());
        let Some(tab) = named.or(browser.selected()) else { return Ok(None) };
        let visit = Visit { session: self, call, slot: self.slot(&browser, tab), browser, tab };
        let _turn = visit.turn().await?;
        visit.check_guarded()?;
        visit.check_current_url()?;
        let picture = thumbnail::thumbnail(visit.page(&Route::default())).await?;
        visit.check_current_url().map(|()| Some(picture))
    }

    pub(crate) async fn catch_up(
        &self,
        tab: TabId,
        baseline: Option<Arc<PageCapture>>,
        call: &Call,
    ) -> Result<Outcome> {
        self.on_page(Route::to_tab(tab), call, |page| wait::catch_up(page, baseline.clone())).await
    }
}
