//! Opens a control, and brings a wanted option into its list: by typing, unfolding or scrolling.

use std::collections::HashSet;

use tabwire_snapshot::{NodeId, control};

use super::{
    Chooser,
    list::{describe, expander, is_in_tree},
};
use crate::{
    driver::script::Argument,
    page::{
        capture::Element,
        tab::vanished,
        widgets::{
            field::held_by,
            moves::{self, Capture, element, element_of},
            options::{ListOption, folded, option_not_found, position_of, positions_of},
        },
    },
    types::Result,
};

const MAX_LIST_SCROLLS: usize = 400;
const MAX_UNFOLDED: usize = 60;
/// How an option begins that offers to make a new value of the typed text.
const CREATE_WORDS: [&str; 10] =
    ["create", "add", "new", "use", "erstellen", "hinzufügen", "créer", "ajouter", "crear", "añadir"];

impl Chooser<'_, '_> {
    /// The options of a capture. They are remembered, since a search or a scroll takes them out of the list again.
    pub(super) fn listed(&mut self, capture: &Capture) -> (Vec<NodeId>, Vec<ListOption>) {
        let ids = self.list.options(capture);
        let options: Vec<_> = ids.iter().map(|id| describe(capture, *id)).collect();
        self.sample = ids.first().filter(|_| self.list.is_open(capture)).map(|id| capture.key(*id)).or(self.sample);
        let known: HashSet<_> = self.met.iter().map(|option| option.label.clone()).collect();
        self.met.extend(options.iter().filter(|option| !known.contains(&option.label)).cloned());
        (ids, options)
    }

    /// Makes the options show, or else the search box that loads them.
    pub(super) async fn open(&mut self) -> Result<Capture> {
        let (page, capture) = (self.page, self.page.captures.current().await?);
        let is_expanded = |capture: &Capture, list: &super::List| {
            element_of(capture, list.field).is_some_and(|field| field.node().states().expanded == Some(true))
        };
        if self.list.is_inline || self.list.is_open(&capture) && !self.list.options(&capture).is_empty() {
            return Ok(capture);
        }
        let was_expanded = is_expanded(&capture, &self.list);
        let mut capture = self.click_control(&capture).await?;
        if was_expanded && !is_expanded(&capture, &self.list) {
            // The list was open before this call, so its options were not new. They will be once it opens again.
            self.list.seen = moves::visible_nodes(&capture.tree);
            capture = self.click_control(&capture).await?;
        }
        if is_expanded(&capture, &self.list) && self.list.search_box(&capture).is_none() {
            capture = moves::until(page, |capture| !self.list.options(capture).is_empty()).await?;
        }
        let field = element_of(&capture, self.list.field).filter(|field| field.node().tag() == "input");
        match field.filter(|_| self.list.options(&capture).is_empty() && !is_expanded(&capture, &self.list)) {
            Some(field) => moves::press(page, &field, "ArrowDown").await,
            None => Ok(capture),
        }
    }

    async fn click_control(&self, capture: &Capture) -> Result<Capture> {
        let face = element_of(capture, self.list.face);
        let field = element_of(capture, self.list.field).or(face.clone()).ok_or_else(vanished)?;
        moves::click_control(self.page, &field, face.map_or(field.id, |face| face.id)).await
    }

    /// The enabled option for `value` in a capture. Those after `branch` come first, since they are its children.
    pub(super) fn among(&mut self, capture: &Capture, value: &str, branch: Option<NodeId>) -> Result<Option<Element>> {
        let (ids, options) = self.listed(capture);
        for skipped in [ids.partition_point(|id| branch.is_some_and(|branch| *id <= branch)), 0] {
            let rest = options.get(skipped..).unwrap_or_default();
            if position_of(rest, value).is_some() {
                let at = positions_of(rest, &[value.to_owned()], &self.line)?;
                return Ok(at.first().and_then(|at| ids.get(skipped + at)).map(|id| element(capture, *id)));
            }
        }
        Ok(None)
    }

    /// Finds an option wherever it is. If there is none, the search text is left in place for `create`.
    pub(super) async fn find(&mut self, value: &str) -> Result<Option<Element>> {
        let mut capture = self.page.captures.current().await?;
        if let Some(option) = self.among(&capture, value, None)? {
            return Ok(Some(option));
        }
        if self.searched.is_none() || self.list.search_box(&capture).is_none() {
            capture = self.open().await?;
            if let Some(option) = self.among(&capture, value, None)? {
                return Ok(Some(option));
            }
        }
        if let Some(search_box) = self.list.search_box(&capture).map(|id| element(&capture, id)) {
            if self.searched.is_none() {
                self.searched = Some((search_box.key(), held_by(self.page, &search_box).await?.unwrap_or_default()));
            }
            capture = moves::retype(self.page, &search_box, &folded(value)).await?;
            if let Some(option) = self.among(&capture, value, None)? {
                return Ok(Some(option));
            }
        }
        match self.unfold_to(capture, value).await? {
            Some(option) => Ok(Some(option)),
            None => self.scroll_to(value, None).await,
        }
    }

    /// Unfolds the branches of a tree, one by one, until the option shows.
    async fn unfold_to(&mut self, mut capture: Capture, value: &str) -> Result<Option<Element>> {
        let mut tried = HashSet::new();
        while tried.len() < MAX_UNFOLDED {
            let tree = &capture.tree;
            let is_folded = |id: &NodeId| {
                let node = tree.node(*id);
                is_in_tree(tree, *id) && node.states().expanded != Some(true) && !tried.contains(&node.key())
            };
            let mut folded = self.list.options(&capture).into_iter().filter(is_folded);
            let Some((item, arrow)) = folded.find_map(|id| Some((id, expander(tree, id)?))) else { break };
            tried.insert(capture.key(item));
            capture = moves::click(self.page, &element(&capture, arrow)).await?;
            if let Some(option) = self.among(&capture, value, None)? {
                return Ok(Some(option));
            }
        }
        Ok(None)
    }

    /// Searches a list that draws only the options in view, downwards and then upwards.
    pub(super) async fn scroll_to(&mut self, value: &str, branch: Option<NodeId>) -> Result<Option<Element>> {
        let page = self.page;
        let mut capture = page.captures.current().await?;
        for downwards in [true, false] {
            for _ in 0..MAX_LIST_SCROLLS {
                let (options, known) = (self.list.options(&capture), self.met.len());
                let Some(&edge) = (if downwards { options.last() } else { options.first() }) else { break };
                page.waiter.arm(Some(&element(&capture, edge))).await?;
                let moved = page.tab.call_on(capture.key(edge), "scrollList", vec![Argument::value(downwards)]).await?;
                if moved == Some(false) {
                    // At its end a list may load more.
                    page.waiter.settle().await?;
                }
                capture = page.captures.fresh().await?;
                if let Some(option) = self.among(&capture, value, branch)? {
                    return Ok(Some(option));
                }
                if moved == Some(false) && self.met.len() == known {
                    break;
                }
            }
        }
        Ok(None)
    }

    /// Makes a new value of the text that `find` has typed, if the control offers that. False if it does not.
    pub(super) async fn create(&mut self, value: &str, takes_tags: bool) -> Result<bool> {
        let capture = self.page.captures.current().await?;
        let Some(search_box) = self.list.search_box(&capture).filter(|_| self.searched.is_some()) else {
            return Ok(false);
        };
        let (ids, options) = self.listed(&capture);
        let typed = folded(value).to_lowercase();
        let offers_it = |option: &ListOption| {
            let label = option.label.to_lowercase();
            let Some((before, after)) = label.rsplit_once(&typed) else { return false };
            let rest = control::words(&format!("{before} {after}"));
            let is_apart = !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric);
            !option.disabled
                && is_apart
                && rest.len() <= 4
                && rest.iter().any(|word| CREATE_WORDS.contains(&word.as_str()))
        };
        if let Some((id, offer)) = ids.iter().zip(&options).find(|(_, option)| offers_it(option)) {
            self.met.retain(|option| option.label != offer.label);
            // The offer may be a mere notice that says to press Enter.
            if control::words(&offer.label).iter().any(|word| word == "enter") {
                return moves::enter(self.page, &element(&capture, search_box)).await.map(|_| true);
            }
            return moves::click(self.page, &element(&capture, *id)).await.map(|_| true);
        }
        // Where Enter would take a highlighted option in place of the text, that option is not what was asked for.
        let has_highlight =
            capture.tree.node(search_box).attribute("aria-activedescendant").is_some_and(|id| !id.is_empty());
        if !takes_tags || has_highlight && options.iter().any(|option| option.label.to_lowercase().contains(&typed)) {
            return Ok(false);
        }
        let now = moves::enter(self.page, &element(&capture, search_box)).await?;
        Ok(self.list.items(&now).iter().any(|item| item.text.to_lowercase() == typed))
    }

    /// Puts back what the search box held, unless a choice has replaced the search text.
    pub(super) async fn end_search(&mut self, was_chosen: bool) -> Result<()> {
        let Some((key, before)) = self.searched.take() else { return Ok(()) };
        let capture = self.page.captures.current().await?;
        match element_of(&capture, key).filter(|field| !was_chosen && field.node().is_operable()) {
            Some(field) if held_by(self.page, &field).await?.is_some_and(|held| held != before) => {
                moves::retype(self.page, &field, &before).await.map(drop)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn not_found(&self, value: &str) -> crate::types::Error {
        option_not_found(&self.met, value, &self.line)
    }
}
