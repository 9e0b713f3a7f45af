//! Choosing in a control that the page draws itself: a dropdown, combobox, listbox, tags field, tree, cascade or menu.

mod list;
mod path;
mod recognise;
mod search;
mod selection;

use async_trait::async_trait;
use tabwire_snapshot::{NodeId, NodeKey, Role, Tree, control};

use list::List;
pub(super) use recognise::choice_field;
use selection::is_same_text;

use super::{
    field::Field,
    moves::{self, Capture, element_of},
    native_select::options_of,
    options::{ListOption, folded, position_of, positions_of, takes_one},
    widget::{Change, Wanted, Widget},
};
use crate::{
    page::{
        capture::{Element, PageCapture},
        interact::Gesture,
        run::Page,
    },
    types::{Code, Error, Result},
};

pub(super) struct Dropdown;

#[async_trait]
impl Widget for Dropdown {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        choice_field(tree, id)
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        choose(page, &field.element, wanted.options()).await
    }
}

/// One call's work on one control.
struct Chooser<'p, 'a> {
    page: &'p Page<'a>,
    list: List,
    /// The control's snapshot line, for messages.
    line: String,
    /// Every option that has been listed so far.
    met: Vec<ListOption>,
    /// The labels of the options that were marked as chosen when they were last listed.
    marked: Vec<String>,
    /// The search box that has been typed into, and what it held before.
    searched: Option<(NodeKey, String)>,
    /// One of the options of the open list, by which to tell that the list has gone.
    sample: Option<NodeKey>,
}

/// Brings a control to hold exactly `values`, and closes it again.
pub(super) async fn choose(page: &Page<'_>, field: &Element, values: &[String]) -> Result<Change> {
    choose_since(page, field, values, None).await
}

/// Like `choose`, for a control that has appeared since the capture `earlier`, perhaps with its list open.
pub(super) async fn choose_since(
    page: &Page<'_>,
    field: &Element,
    values: &[String],
    earlier: Option<Capture>,
) -> Result<Change> {
    let mut chooser = Chooser::new(page, field);
    if let Some(earlier) = earlier {
        chooser.list.seen = moves::visible_nodes(&earlier.tree);
    }
    let select = control::backing_select(&field.capture.tree, field.id).map(|id| field.other(id));
    let backed = match &select {
        Some(select) => options_of(page, select).await?.unwrap_or_default(),
        None => Vec::new(),
    };
    // A value may be that of the hidden select, and the drawn list knows only labels.
    let label = |value: &String| {
        position_of(&backed, value).and_then(|at| backed.get(at)).map_or(value, |it| &it.label).clone()
    };
    let values: Vec<_> = values.iter().map(label).collect();
    let is_multiple = select.as_ref().is_some_and(|select| select.node().states().multiple);
    if chooser.shows_exactly(field, &values) {
        return Ok(Change::None);
    }
    let was_open = chooser.list.is_open(&field.capture) && !chooser.list.options(&field.capture).is_empty();
    let result = chooser.choose(&field.capture, &values, is_multiple).await;
    if page.tab.call.input_sent()
        && !matches!(&result, Err(error) if matches!(error.code, Code::Timeout | Code::Cancelled))
    {
        let closed = async {
            chooser.end_search(result.is_ok()).await?;
            if was_open && result.is_err() { page.captures.current().await } else { chooser.close().await }
        };
        // A failure to close must not hide why the choice failed.
        let (closed, result) = (closed.await, result);
        return match result? {
            Outcome::Unchanged => closed.map(|_| Change::None),
            Outcome::One(pick) => chooser.confirm(&closed?, &field.capture, &pick).map(|()| Change::Confirmed),
            Outcome::Several => chooser.confirm_several(&closed?, &values).map(|()| Change::Confirmed),
        };
    }
    result.map(|_| Change::None)
}

/// After text was typed into a combobox, clicks the option that reads exactly so. False if there is none.
pub(super) async fn take_suggestion(page: &Page<'_>, before: &Element, text: &str) -> Result<bool> {
    let mut chooser = Chooser::new(page, before);
    let capture = moves::settled(page).await?;
    let is_value = |option: &Element| option.node().role() == Role::Option || option.node().role() == Role::Clickable;
    let Some(option) = chooser.among(&capture, text, None).ok().flatten().filter(is_value) else { return Ok(false) };
    let is_link = moves::subtree(&capture.tree, option.id).any(|id| option.other(id).link().is_some());
    if is_link || !is_same_text(&list::describe(&capture, option.id).label, text) {
        return Ok(false);
    }
    let pick = chooser.pick(&option, false).await?;
    let closed = chooser.close().await?;
    if let Outcome::One(pick) = pick {
        chooser.confirm(&closed, &before.capture, &pick)?;
    }
    Ok(true)
}

enum Outcome {
    Unchanged,
    One(Pick),
    Several,
}

/// The one option that was clicked.
struct Pick {
    option: ListOption,
    /// It is a value, and not a command of a menu.
    is_value: bool,
    /// Whether it marked itself as chosen just after the click, if it was still there and could say.
    was_marked: Option<bool>,
}

impl<'p, 'a> Chooser<'p, 'a> {
    fn new(page: &'p Page<'a>, field: &Element) -> Self {
        let line = page.captures.line_for(&field.capture, field.id);
        Self { page, list: List::of(field), line, met: Vec::new(), marked: Vec::new(), searched: None, sample: None }
    }

    async fn close(&self) -> Result<Capture> {
        let closed =
            moves::close_popup(self.page, (self.list.field, self.list.face), |it| self.list.is_open(it)).await?;
        let is_fading = |capture: &PageCapture| {
            let sample = self.sample.and_then(|key| capture.tree.find(key));
            !self.list.is_open(capture) && sample.is_some_and(|id| capture.tree.node(id).is_visible())
        };
        if is_fading(&closed) { moves::until(self.page, |capture| !is_fading(capture)).await } else { Ok(closed) }
    }

    /// What the closed control shows: its drawn values, or else the text in its input.
    fn shown(&self, capture: &Capture) -> Vec<String> {
        let drawn = self.list.items(capture).into_iter().map(|item| item.text);
        drawn.chain(self.list.typed(capture).map(folded)).collect()
    }

    /// Whether the control shows these values already, so that a click could only undo one. Text in an input that can
    /// be typed into proves nothing, since it may never have been chosen.
    fn shows_exactly(&self, field: &Element, values: &[String]) -> bool {
        let (node, shown) = (field.node(), self.shown(&field.capture));
        let holds_values = control::is_dropdown(node) || node.attribute("aria-haspopup") == Some("listbox");
        let is_only_typed = self.list.typed(&field.capture).is_some() && !node.states().readonly;
        let is_shown = |value: &String| shown.iter().any(|text| folded(text) == folded(value));
        holds_values
            && !is_only_typed
            && !values.is_empty()
            && shown.len() == values.len()
            && values.iter().all(is_shown)
    }

    async fn choose(&mut self, before: &Capture, mut values: &[String], is_multiple: bool) -> Result<Outcome> {
        let capture = self.open().await?;
        let (_, options) = self.listed(&capture);
        let can_search = self.list.search_box(&capture).is_some();
        let field = element_of(before, self.list.field);
        if options.is_empty() && !can_search && self.list.items(&capture).iter().all(|item| !item.is_chip) {
            return Err(Error::new(Code::NotSelect, format!("{} showed no options when it was clicked", self.line))
                .hint("see what the click changed; if a list opened, click its item"));
        }
        // The path through a menu may begin with the button that opens it.
        if let [first, rest @ ..] = values
            && !rest.is_empty()
            && position_of(&options, first).is_none()
            && field.as_ref().is_some_and(|field| is_same_text(&before.words_of(field.id), first))
        {
            values = rest;
        }
        if self.is_path(&capture, values) {
            let option = self.walk(capture, values).await?;
            return self.pick(&option, true).await;
        }
        let has_tags =
            element_of(before, self.list.face).is_some_and(|it| recognise::is_described_as_tags(&before.tree, it.id));
        let is_multiple =
            is_multiple || has_tags || self.list.says_multiple(&capture) || self.chosen(&capture).len() > 1;
        let takes_only_one = !is_multiple
            && field
                .as_ref()
                .is_some_and(|it| it.node().tag() != "input" && it.node().role().is_field() && !can_search);
        match values {
            [value] if !is_multiple => self.choose_one(value, before).await,
            _ if takes_only_one || values.is_empty() && !is_multiple => Err(takes_one(&self.line)),
            _ => {
                // Where the list is all there, a value that it lacks is refused before anything is changed.
                let is_whole = !can_search && self.list.is_inline && options.len() < 8;
                let is_flat = self.list.options(&capture).iter().all(|id| !list::is_branch(&capture.tree, *id));
                if is_whole && is_flat {
                    positions_of(&options, values, &self.line)?;
                }
                Ok(if self.choose_several(values).await? { Outcome::Several } else { Outcome::Unchanged })
            }
        }
    }

    async fn choose_one(&mut self, value: &str, before: &Capture) -> Result<Outcome> {
        let Some(option) = self.find(value).await? else {
            if !self.create(value, false).await? {
                return Err(self.not_found(value));
            }
            let option = ListOption { label: folded(value), ..ListOption::default() };
            return Ok(Outcome::One(Pick { option, is_value: true, was_marked: None }));
        };
        let described = list::describe(&option.capture, option.id);
        let was_shown = self.shown(before).iter().any(|text| is_same_text(text, &described.label));
        // A click on the chosen option would clear it in some controls.
        let is_chosen = described.selected && (self.list.is_inline || was_shown);
        if is_chosen && self.searched.is_none() && option.node().role() != Role::MenuItem {
            return Ok(Outcome::Unchanged);
        }
        let outcome = self.pick(&option, false).await?;
        // A control may turn out to take several values only now, by keeping the old one beside the new.
        let now = self.page.captures.current().await?;
        self.searched = None;
        if self.list.items(&now).len() > 1 && self.chosen(&now).len() > 1 {
            self.choose_several(&[described.label]).await?;
        }
        Ok(outcome)
    }

    async fn pick(&mut self, option: &Element, spares_chosen: bool) -> Result<Outcome> {
        let described = list::describe(&option.capture, option.id);
        let is_value = !matches!(option.node().role(), Role::MenuItem | Role::Button | Role::Link);
        let is_tree = recognise::is_tree_item(option.node());
        if spares_chosen && is_tree && described.selected {
            return Ok(Outcome::Unchanged);
        }
        let now = self.click_option(option, &Gesture::plain()).await?;
        let tells = |it: &Element| {
            let node = it.node();
            (node.is_visible() || node.is_operable())
                && (node.attribute("aria-selected").is_some()
                    || node.states().checked.or(node.states().pressed).is_some())
        };
        let was_marked = element_of(&now, option.key()).filter(tells).map(|it| list::is_marked(&now.tree, it.id));
        Ok(Outcome::One(Pick { option: described, is_value, was_marked }))
    }

    /// Reads back the closed control after one option was clicked.
    fn confirm(&self, now: &Capture, before: &Capture, pick: &Pick) -> Result<()> {
        let Some(field) = element_of(now, self.list.field).or_else(|| element_of(now, self.list.face)) else {
            return Ok(());
        };
        let (shown, label) = (self.shown(now), &pick.option.label);
        let names = |text: &String, option: &ListOption| {
            let mut spellings = std::iter::once(&option.label).chain(&option.aliases);
            is_same_text(&self.label_for(text), &option.label) || spellings.any(|it| is_same_text(it, text))
        };
        let names_another = |text: &String| self.met.iter().any(|option| option.label != *label && names(text, option));
        let holds_values = control::is_dropdown(field.node()) || field.node().tag() == "input";
        let is_kept = match pick.was_marked {
            _ if shown.iter().any(|text| names(text, &pick.option)) => true,
            Some(is_marked) if self.list.is_inline || !holds_values => is_marked,
            _ if pick.is_value && shown.iter().any(names_another) => false,
            // It may show the option in other words, such as a code for a country.
            _ if shown != self.shown(before) => !shown.is_empty() || !holds_values,
            _ if shown.iter().any(|text| text.to_lowercase().contains(&label.to_lowercase())) => true,
            Some(true) => true,
            // A menu of commands shows its choice elsewhere, if at all, and so does a field that adds to a list.
            _ => {
                !holds_values
                    || !tabwire_snapshot::diff(before.outline(), now.outline(), None).is_empty()
                        && tabwire_snapshot::query::has_text(&now.tree, label)
            }
        };
        if is_kept { Ok(()) } else { Err(self.refusal(&field, &format!("{label:?}"))) }
    }

    /// Closing a list may undo what was chosen in it, where that takes an Apply button.
    fn confirm_several(&mut self, now: &Capture, values: &[String]) -> Result<()> {
        let Some(field) = element_of(now, self.list.field).filter(|_| !self.list.is_inline) else { return Ok(()) };
        let chosen = self.chosen(now);
        let is_kept = |value: &String| chosen.iter().any(|label| is_same_text(label, &self.label_for(value)));
        if values.iter().all(is_kept) { Ok(()) } else { Err(self.refusal(&field, &format!("{values:?}"))) }
    }

    fn refusal(&self, field: &Element, wanted: &str) -> Error {
        let line = self.page.captures.line_for(&field.capture, field.id);
        Error::new(Code::ChangeRefused, format!("{line} did not keep {wanted}"))
    }
}
