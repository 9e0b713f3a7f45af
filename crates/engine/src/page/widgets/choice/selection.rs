//! Tells which options are chosen, and brings a control with several values to a wanted set.

use tabwire_snapshot::{NodeId, Role};

use super::{
    Chooser,
    list::{describe, own_parts, own_texts},
    recognise::is_described_as_tags,
};
use crate::{
    input::HeldKeys,
    page::{
        capture::Element,
        interact::Gesture,
        widgets::{
            moves::{self, Capture, element, element_of},
            options::{ListOption, folded, position_of},
        },
    },
    types::{Code, Error, Result},
};

/// A removal by Backspace takes wanted chips too, and a second round puts those back.
const ROUNDS: usize = 3;
const MAX_CHIPS: usize = 200;

pub(super) fn is_same_text(one: &str, other: &str) -> bool {
    folded(one).to_lowercase() == folded(other).to_lowercase()
}

impl Chooser<'_, '_> {
    /// The label of the option that a value or a shown text stands for, or else that text itself.
    pub(super) fn label_for(&self, text: &str) -> String {
        let last_step = || position_of(&self.met, text.rsplit(['/', '>', '›']).next()?);
        let known = position_of(&self.met, text).or_else(last_step).and_then(|at| self.met.get(at));
        known.map_or_else(|| folded(text), |option| option.label.clone())
    }

    fn is_known(&self, text: &str) -> bool {
        position_of(&self.met, &self.label_for(text)).is_some()
    }

    /// The labels of what is chosen.
    ///
    /// What the control shows is trusted first, because many lists use `aria-selected` for the highlighted option. The
    /// options' own marks count where the control shows a caption or a summary, such as "3 selected".
    pub(super) fn chosen(&mut self, capture: &Capture) -> Vec<String> {
        let (_, options) = self.listed(capture);
        let (mut chosen, mut is_summary) = (Vec::new(), self.list.is_inline);
        let items = self.list.items(capture);
        let typed = self.list.typed(capture).filter(|_| items.is_empty() && self.searched.is_none());
        let has_input = element_of(capture, self.list.field).is_some_and(|it| it.node().tag() == "input");
        let texts = items.iter().map(|item| (item.text.as_str(), item.is_chip)).chain(typed.map(|text| (text, false)));
        for (text, is_chip) in texts {
            let text = text.trim_end_matches(',');
            let is_count = text.starts_with(['+', '(']) && text.contains(|it: char| it.is_ascii_digit())
                || text.parse::<u8>().is_ok() && !self.met.is_empty();
            // The options that are chosen may have left the list, or not be loaded. A summary has a number in it.
            let is_unlisted = !is_count
                && (is_chip
                    || has_input && typed.is_none() && !text.contains(|it: char| it == ',' || it.is_ascii_digit()));
            if self.is_known(text) || is_unlisted {
                chosen.push(self.label_for(text));
            } else if text.split(',').all(|piece| self.is_known(piece)) {
                chosen.extend(text.split(',').map(|piece| self.label_for(piece)));
            } else {
                is_summary = true;
            }
        }
        let shows_nothing = chosen.is_empty() && !has_input;
        if is_summary || shows_nothing || self.list.says_multiple(capture) && items.is_empty() {
            for option in &options {
                self.marked.retain(|label| *label != option.label);
                self.marked.extend(option.selected.then(|| option.label.clone()));
            }
            chosen.extend(self.marked.iter().filter(|label| !chosen.contains(label)).cloned().collect::<Vec<_>>());
        }
        chosen
    }

    fn has(&mut self, capture: &Capture, value: &str) -> bool {
        let chosen = self.chosen(capture);
        chosen.iter().any(|label| is_same_text(label, &self.label_for(value)))
    }

    /// Clicks an option where that chooses it: on its checkbox if it has one, and on a tree item's own words.
    pub(super) async fn click_option(&self, option: &Element, gesture: &Gesture) -> Result<Capture> {
        let tree = &option.capture.tree;
        let is_box = |id: &NodeId| tree.node(*id).role() == Role::Checkbox && tree.node(*id).is_operable();
        let mut target = option.clone();
        if super::recognise::is_tree_item(option.node()) {
            let words = own_texts(tree, option.id).next().and_then(|text| tree.parent(text));
            target = option.other(words.filter(|id| tree.node(*id).bounds().is_some()).unwrap_or(option.id));
            if let Some(checkbox) = own_parts(tree, option.id).find(is_box).map(|id| option.other(id))
                && !self.page.input.is_obstructed(&checkbox).await?
            {
                target = checkbox;
            }
        }
        moves::click_with(self.page, &target, gesture).await
    }

    /// Replaces the selection. After a failure it puts the old one back as far as it can.
    pub(super) async fn choose_several(&mut self, values: &[String]) -> Result<bool> {
        let before = self.chosen(&self.page.captures.current().await?);
        let Err(mut error) = self.bring_to(values).await else {
            let now = self.chosen(&self.page.captures.current().await?);
            return Ok(now != before);
        };
        if matches!(
            error.code,
            Code::OptionNotFound | Code::ElementDisabled | Code::ChangeRefused | Code::InvalidArguments
        ) {
            self.end_search(false).await?;
            if self.bring_to(&before).await.is_err() {
                let now = self.chosen(&self.page.captures.current().await?);
                error.message += &format!("; it now holds {now:?}");
            }
        }
        Err(error)
    }

    async fn bring_to(&mut self, values: &[String]) -> Result<()> {
        for round in 0..=ROUNDS {
            let capture = self.page.captures.current().await?;
            let is_missing = values.iter().any(|value| !self.has(&capture, value));
            if !is_missing && self.unwanted(&capture, values).is_empty() {
                return Ok(());
            }
            if round == ROUNDS {
                break;
            }
            // In a list that acts like a file manager's, a plain click replaces the selection.
            let modifiers = (self.list.is_inline && round > 0).then_some("ControlOrMeta");
            let gesture = Gesture { held: HeldKeys::parse(modifiers, self.page.tab.platform())?, ..Gesture::plain() };
            for value in values {
                self.add(value, values.len() > 1, &gesture).await?;
            }
            let capture = self.page.captures.current().await?;
            let kept = values.iter().filter(|value| self.has(&capture, value)).count();
            if kept == 1 && values.len() > 1 && !self.list.is_inline && !self.list.says_multiple(&capture) {
                return Err(crate::page::widgets::options::takes_one(&self.line));
            }
            for label in self.unwanted(&capture, values) {
                self.remove(&label, &gesture).await?;
            }
        }
        Err(Error::new(Code::ChangeRefused, format!("{} did not keep {values:?}", self.line)))
    }

    fn unwanted(&mut self, capture: &Capture, values: &[String]) -> Vec<String> {
        let mut chosen = self.chosen(capture);
        chosen.retain(|label| !values.iter().any(|value| is_same_text(label, &self.label_for(value))));
        // A tree ticks a parent whose children are all ticked, and the children of a parent that is ticked.
        let (ids, options) = self.listed(capture);
        let place = |text: &str| position_of(&options, text);
        let is_kin = |label: &String| {
            let mut wanted = values.iter().filter_map(|value| place(value));
            place(label).is_some_and(|own| wanted.any(|other| super::path::are_kin(capture, &ids, own, other)))
        };
        chosen.retain(|label| !is_kin(label));
        chosen
    }

    async fn add(&mut self, value: &str, is_one_of_several: bool, gesture: &Gesture) -> Result<()> {
        let capture = self.page.captures.current().await?;
        if self.has(&capture, value) {
            return Ok(());
        }
        if let Some(option) = self.find(value).await? {
            if !self.has(&option.capture, value) {
                self.click_option(&option, gesture).await?;
            }
        } else {
            let is_tags =
                element_of(&capture, self.list.face).is_some_and(|it| is_described_as_tags(&capture.tree, it.id));
            if !self.create(value, is_one_of_several || is_tags || self.list.says_multiple(&capture)).await? {
                return Err(self.not_found(value));
            }
        }
        // Some lists stay filtered by the search text, which would hide the next option.
        self.end_search(false).await
    }

    async fn remove(&mut self, label: &str, gesture: &Gesture) -> Result<()> {
        let page = self.page;
        let mut capture = page.captures.current().await?;
        let chip = self.list.items(&capture).into_iter().find(|item| is_same_text(&self.label_for(&item.text), label));
        if let Some(cross) = chip.and_then(|chip| chip.remover).map(|id| element(&capture, id))
            && !page.input.is_obstructed(&cross).await?
        {
            self.marked.retain(|marked| marked != label);
            capture = moves::click(page, &cross).await?;
        }
        if !self.has(&capture, label) {
            return Ok(());
        }
        capture = self.open().await?;
        let is_listed = |option: &ListOption| !option.disabled && is_same_text(&option.label, label);
        let listed = self.list.options(&capture).into_iter().find(|id| is_listed(&describe(&capture, *id)));
        let listed = match listed.map(|id| element(&capture, id)) {
            None if self.list.items(&capture).iter().all(|item| !item.is_chip) => self.scroll_to(label, None).await?,
            listed => listed,
        };
        if let Some(option) = listed {
            capture = self.click_option(&option, gesture).await?;
        }
        // The first Backspace may only highlight the last chip.
        let mut idle = 0;
        for _ in 0..MAX_CHIPS {
            let Some(search_box) = self.list.search_box(&capture).filter(|_| idle < 2 && self.has(&capture, label))
            else {
                break;
            };
            let count = self.list.items(&capture).len();
            capture = moves::press(page, &element(&capture, search_box), "Backspace").await?;
            idle = if self.list.items(&capture).len() < count { 0 } else { idle + 1 };
        }
        Ok(())
    }
}
