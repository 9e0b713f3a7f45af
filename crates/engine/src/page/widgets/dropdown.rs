//! Selecting in a listbox, combobox or dropdown that the page draws itself: open it, search if need be, click the option.

use std::{collections::HashSet, sync::Arc};

use async_trait::async_trait;
use tabwire_snapshot::{Node, NodeId, NodeKey, Role, Toggle, Tree};

use super::{
    field::Field,
    options::{ListOption, folded, option_not_found, position_of, positions_of, takes_one},
    text::replacement,
    widget::{Change, Wanted, Widget},
};
use crate::{
    driver::script::Argument,
    input::{Platform, keys},
    page::{
        capture::{Element, PageCapture},
        interact::{Caret, Gesture, Then},
        run::Page,
        tab::vanished,
    },
    types::{Code, Error, Locator, Result},
};

const CLASS_WORDS: [&str; 4] = ["dropdown", "select", "combo", "picker"];
/// On a button, the class word "select" may just as well mean "Select all" or "Select this plan". It indicates a
/// dropdown only together with one of these words.
const BUTTON_CLASS_WORDS: [&str; 4] = ["trigger", "toggle", "control", "box"];
const CARETS: [char; 5] = ['▾', '▼', '⌄', '˅', '⏷'];
const MAX_SHOWN_CHARS: usize = 2000;
const MAX_LIST_SCROLLS: usize = 200;

/// A listbox, combobox, menu or radio group that the page draws itself.
pub(super) struct Dropdown;

#[async_trait]
impl Widget for Dropdown {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        Some(tree.control_of(id).unwrap_or(id)).filter(|control| is_dropdown(tree, *control))
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        pick_from_dropdown(page, &field.element, wanted.options()).await.map(|()| Change::Confirmed)
    }
}

fn is_option(node: Node<'_>) -> bool {
    use Role::{MenuItem, MenuItemCheckbox, MenuItemRadio, Option, Radio, TreeItem};
    matches!(node.role(), Option | MenuItem | MenuItemCheckbox | MenuItemRadio | Radio | TreeItem)
}

fn is_chosen(node: Node<'_>) -> bool {
    node.states().selected || node.states().checked == Some(Toggle::On)
}

/// Whether the element looks like a dropdown, so that a click would only open a list. This is judged from the markup,
/// because clicking an ordinary button to find out could trigger its action.
pub(crate) fn is_dropdown(tree: &Tree, id: NodeId) -> bool {
    let node = tree.node(id);
    let has_telling_class = |id: NodeId| {
        let class = tree.node(id).attribute("class").unwrap_or_default().to_lowercase();
        let mut class = class.replace("selected", "").replace("select-none", "");
        let is_button = matches!(tree.node(id).role(), Role::Link | Role::Button);
        let is_its_name =
            class.split(' ').any(|name| name == "select" || name.ends_with("-select") && !name.starts_with("btn"));
        if is_button && !is_its_name && !BUTTON_CLASS_WORDS.iter().any(|word| class.contains(word)) {
            class = class.replace("select", "");
        }
        CLASS_WORDS.iter().any(|word| class.contains(word))
    };
    let has_popup = node.attribute("aria-haspopup").is_some_and(|popup| !matches!(popup, "false" | "dialog"));
    let is_plain = !matches!(node.role(), Role::Link | Role::Button) && !is_option(node);
    matches!(node.role(), Role::Combobox | Role::Listbox | Role::Menu | Role::RadioGroup)
        || has_popup
        || (node.role() == Role::Button && node.name().ends_with(CARETS))
        || node.states().expanded.is_some()
        || node.attribute("aria-autocomplete").is_some()
        || (has_telling_class(id) && !is_option(node))
        || (is_plain && tree.parent(id).is_some_and(has_telling_class))
        || (is_plain && node.is_operable() && tree.descendants(id).any(|id| is_option(tree.node(id))))
}

/// One dropdown, followed from capture to capture.
struct Followed {
    key: NodeKey,
    line: String,
    /// The nodes that were visible before the dropdown was opened. Nodes that appear later may be its options.
    seen: HashSet<NodeKey>,
}

impl Followed {
    /// The control and the elements that it says it controls.
    fn roots(&self, capture: &PageCapture) -> Vec<NodeId> {
        let tree = &capture.tree;
        let Some(own) = tree.find(self.key) else { return Vec::new() };
        let parts = std::iter::once(own).chain(tree.descendants(own)).map(|id| tree.node(id));
        let lists = parts.flat_map(|part| [part.attribute("aria-controls"), part.attribute("aria-owns")]).flatten();
        let names: Vec<_> = lists.flat_map(str::split_whitespace).collect();
        let is_named = |id: &NodeId| {
            capture.key(*id).document == self.key.document
                && tree.node(*id).attribute("id").is_some_and(|name| names.contains(&name))
        };
        std::iter::once(own).chain(tree.ids().filter(|id| !names.is_empty() && is_named(id))).collect()
    }

    fn new_nodes<'l>(&'l self, capture: &'l PageCapture) -> impl Iterator<Item = Node<'l>> {
        capture
            .tree
            .ids()
            .map(|id| capture.tree.node(id))
            .filter(|node| node.is_visible() && !self.seen.contains(&node.key()))
    }

    /// Its visible options: those that it owns, else whatever has appeared since it was touched.
    fn options(&self, capture: &PageCapture) -> Vec<NodeId> {
        let tree = &capture.tree;
        let owned = self.roots(capture).into_iter().flat_map(|root| tree.descendants(root));
        let mut owned: Vec<_> = owned.filter(|id| tree.node(*id).is_visible() && is_option(tree.node(*id))).collect();
        owned.sort_unstable();
        owned.dedup();
        let new = |test: fn(Node<'_>) -> bool| {
            self.new_nodes(capture).filter(|node| test(*node)).map(Node::id).collect::<Vec<_>>()
        };
        let is_item = |node: Node<'_>| node.is_operable() && !node.states().editable;
        let mut found = [owned, new(is_option)].into_iter().find(|found| !found.is_empty()).unwrap_or_default();
        if found.is_empty() {
            found = new(is_item)
                .into_iter()
                .filter(|id| capture.controls_in(*id).next().is_none() && !has_rows(capture, *id))
                .collect();
        }
        if found.is_empty() {
            // Rows that share one delegated listener have neither a role nor a ref, so any new text is taken as an
            // option.
            found = new(|node| node.is_text() && !node.text().trim().is_empty())
                .into_iter()
                .filter_map(|text| tree.parent(text))
                .collect();
            found.dedup();
        }
        found
    }

    fn search_box(&self, capture: &PageCapture) -> Option<NodeId> {
        let tree = &capture.tree;
        let takes_text = |id: &NodeId| {
            tree.node(*id).states().editable && !tree.node(*id).states().readonly && tree.node(*id).is_operable()
        };
        let own = self.roots(capture).into_iter().flat_map(|root| std::iter::once(root).chain(tree.descendants(root)));
        let focused = capture.focus.filter(|focus| !self.seen.contains(focus)).and_then(|focus| tree.find(focus));
        own.chain(focused).find(takes_text)
    }

    /// The text that the closed control shows. For an `input` this includes the text around it, where the choice is
    /// often displayed.
    fn shows(&self, capture: &PageCapture) -> Option<String> {
        let id = capture.tree.find(self.key)?;
        let node = capture.tree.node(id);
        let whole = if node.tag() == "input" { capture.tree.ancestors(id).take(3).last().unwrap_or(id) } else { id };
        let values =
            std::iter::once(id).chain(capture.tree.descendants(id)).filter_map(|part| capture.tree.node(part).value());
        Some(folded(&format!(
            "{} {} {}",
            values.collect::<Vec<_>>().join(" "),
            node.name(),
            capture.tree.visible_text(whole, MAX_SHOWN_CHARS)
        )))
    }
}

fn has_rows(capture: &PageCapture, id: NodeId) -> bool {
    capture
        .tree
        .children(id)
        .filter(|child| capture.tree.node(*child).is_block() && capture.tree.node(*child).is_visible())
        .count()
        > 1
}

fn first_line(capture: &PageCapture, option: NodeId) -> Option<String> {
    let tree = &capture.tree;
    let block_of = |text| tree.ancestors(text).find(|outer| tree.node(*outer).is_block());
    let is_shown = |id: &NodeId| tree.node(*id).is_text() && tree.node(*id).is_visible();
    let mut texts = tree.descendants(option).filter(is_shown).peekable();
    let block = block_of(*texts.peek()?);
    let line = texts.take_while(|text| block_of(*text) == block).map(|text| tree.node(text).text());
    Some(folded(&line.collect::<String>()))
}

/// Whether a closed control's text names one of its other options, and not the wanted one: "Plan 10" is not "Plan 1".
fn shows_another(shown: &str, wanted: &str, listed: &[ListOption]) -> bool {
    let others = listed.iter().map(|choice| folded(&choice.label));
    let others: Vec<_> = others.filter(|label| !wanted.contains(label) && shown.contains(label)).collect();
    !others.is_empty() && !others.iter().fold(shown.to_owned(), |rest, label| rest.replace(label, "")).contains(wanted)
}

fn choices(capture: &PageCapture, options: &[NodeId]) -> Vec<ListOption> {
    let choice = |id: &NodeId| {
        let node = capture.tree.node(*id);
        let value = node.attribute("data-value").or(node.attribute("value")).map(str::to_owned);
        ListOption {
            value,
            label: capture.words_of(*id),
            title: first_line(capture, *id),
            disabled: node.states().disabled,
            selected: is_chosen(node),
        }
    };
    options.iter().map(choice).collect()
}

fn is_multiple(capture: &PageCapture, options: &[NodeId]) -> bool {
    let is_in_multiple = |id: &NodeId| capture.tree.ancestors(*id).any(|at| capture.tree.node(at).states().multiple);
    options.first().is_some_and(|id| is_in_multiple(id) || capture.tree.node(*id).role() == Role::MenuItemCheckbox)
}

pub(crate) async fn pick_from_dropdown(page: &Page<'_>, control: &Element, values: &[String]) -> Result<()> {
    let line = page.captures.line_for(&control.capture, control.id);
    let tree = &control.capture.tree;
    let seen = tree.ids().map(|id| tree.node(id)).filter(|node| node.is_visible()).map(Node::key).collect();
    let dropdown = Followed { key: control.key(), line, seen };
    let was_open = !dropdown.options(&control.capture).is_empty();
    let result = pick_all(page, &dropdown, values, !was_open).await;
    if !was_open && page.tab.call.input_sent() {
        shut(page, &dropdown).await?;
    }
    result
}

async fn pick_all(page: &Page<'_>, dropdown: &Followed, values: &[String], starts_closed: bool) -> Result<()> {
    let capture = if starts_closed { drop_down(page, dropdown).await? } else { page.captures.current().await? };
    let options = dropdown.options(&capture);
    let listed = choices(&capture, &options);
    let is_multiple = is_multiple(&capture, &options);
    if dropdown.search_box(&capture).is_none() {
        if options.is_empty() {
            return Err(Error::new(
                Code::NotSelect,
                format!("{} showed no options when it was clicked", dropdown.line),
            ));
        }
        if values.len() > 1 {
            positions_of(&listed, values, &dropdown.line)?;
        }
    }
    let is_single = capture.tree.find(dropdown.key).is_some_and(|id| capture.tree.node(id).role().is_field())
        && dropdown.search_box(&capture).is_none();
    if !is_multiple && (values.is_empty() || (is_single && values.len() > 1)) {
        return Err(takes_one(&dropdown.line));
    }
    for value in values {
        set_option(page, dropdown, value, is_multiple.then_some(true)).await?;
    }
    let wanted: Vec<_> = values.iter().filter_map(|value| position_of(&listed, value)).collect();
    for (_, unwanted) in
        listed.iter().enumerate().filter(|(at, choice)| is_multiple && choice.selected && !wanted.contains(at))
    {
        set_option(page, dropdown, &unwanted.label, Some(false)).await?;
    }
    Ok(())
}

async fn click_and_capture(page: &Page<'_>, capture: Arc<PageCapture>, id: NodeId) -> Result<Arc<PageCapture>> {
    page.input.click(&page.finder.locator_for(&Element { capture, id }), &Gesture::plain(), Then::Settle).await?;
    page.waiter.settle().await?;
    page.captures.current().await
}

async fn drop_down(page: &Page<'_>, dropdown: &Followed) -> Result<Arc<PageCapture>> {
    let capture = page.captures.current().await?;
    let id = capture.tree.find(dropdown.key).ok_or_else(vanished)?;
    click_and_capture(page, capture, id).await
}

/// Clicks an option and checks that the choice was kept. For a multi-select, `state` is the wanted state, and an option
/// that is already in it is not clicked.
async fn set_option(page: &Page<'_>, dropdown: &Followed, value: &str, state: Option<bool>) -> Result<()> {
    let mut capture = page.captures.current().await?;
    if dropdown.options(&capture).is_empty()
        && dropdown.search_box(&capture).is_none_or(|id| capture.focus != Some(capture.key(id)))
    {
        capture = drop_down(page, dropdown).await?;
    }
    let (capture, id) = find_option(page, dropdown, capture, value).await?;
    let (option, label) = (capture.tree.node(id), capture.words_of(id));
    if state == Some(is_chosen(option)) {
        return Ok(());
    }
    let (key, role) = (option.key(), capture.tree.find(dropdown.key).map(|id| capture.tree.node(id).role()));
    let (is_value, listed) = (option.role() == Role::Option, choices(&capture, &dropdown.options(&capture)));
    let before = page.waiter.effects().before.clone().unwrap_or_else(|| Arc::clone(&capture));
    let now = click_and_capture(page, Arc::clone(&capture), id).await?;

    let Some(shown) = dropdown.shows(&now) else { return Ok(()) };
    let option = now.tree.find(key).map(|id| now.tree.node(id));
    let tells_state = |option: &Node<'_>| {
        option.is_visible() && ["aria-selected", "aria-checked"].iter().any(|name| option.attribute(name).is_some())
    };
    let is_kept = match option.filter(tells_state) {
        Some(option) => is_chosen(option) == state.unwrap_or(true),
        None if dropdown.shows(&before).as_ref() != Some(&shown) || option.is_some_and(is_chosen) => true,
        None if is_value && shows_another(&shown, &folded(&label), &listed) => false,
        None if shown.contains(&folded(&label)) => true,
        None if first_line(&capture, id).is_some_and(|title| shown.contains(&title))
            && role == Some(Role::Combobox) =>
        {
            true
        }
        // The control's text has not changed. That is normal for a menu of actions, which shows its choice elsewhere if
        // at all.
        None => {
            role != Some(Role::Combobox)
                || !tabwire_snapshot::diff(before.outline(), now.outline(), None).is_empty()
                    && tabwire_snapshot::query::has_text(&now.tree, &label)
        }
    };
    if is_kept {
        Ok(())
    } else {
        Err(Error::new(Code::ChangeRefused, format!("{} did not keep {label:?}", dropdown.line)))
    }
}

/// Finds the option among those shown, or by typing into the dropdown's search box, which is restored if that fails.
async fn find_option(
    page: &Page<'_>,
    dropdown: &Followed,
    capture: Arc<PageCapture>,
    value: &str,
) -> Result<(Arc<PageCapture>, NodeId)> {
    let position = |capture: &PageCapture| {
        let options = dropdown.options(capture);
        let at = positions_of(&choices(capture, &options), &[value.to_owned()], &dropdown.line)?;
        at.first().and_then(|at| options.get(*at).copied()).ok_or_else(vanished)
    };
    let search_box = match (position(&capture), dropdown.search_box(&capture)) {
        (Err(error), Some(id)) if error.code == Code::OptionNotFound => Element { capture: Arc::clone(&capture), id },
        (Err(error), None) if error.code == Code::OptionNotFound => {
            return scroll_to_option(page, dropdown, capture, value).await;
        }
        (found, _) => return Ok((capture, found?)),
    };
    let locator = page.finder.locator_for(&search_box);
    search_for(page, &locator, value).await?;
    let searched = page.captures.current().await?;
    if let Ok(id) = position(&searched) {
        return Ok((searched, id));
    }
    let near = choices(&searched, &dropdown.options(&searched)).into_iter();
    let mut listed: Vec<_> =
        near.filter(|choice| choice.label.to_lowercase().contains(&value.to_lowercase())).collect();
    if listed.is_empty() {
        listed = choices(&capture, &dropdown.options(&capture));
    }
    search_for(page, &locator, search_box.node().value().unwrap_or_default()).await?;
    Err(option_not_found(&listed, value, &dropdown.line))
}

/// Searches a virtualised list, which renders only the options in view. It scrolls down and then up until no new
/// options appear.
async fn scroll_to_option(
    page: &Page<'_>,
    dropdown: &Followed,
    mut capture: Arc<PageCapture>,
    value: &str,
) -> Result<(Arc<PageCapture>, NodeId)> {
    let mut met = choices(&capture, &dropdown.options(&capture));
    for downwards in [true, false] {
        let mut last_edge = None;
        for _ in 0..MAX_LIST_SCROLLS {
            let options = dropdown.options(&capture);
            let Some(&edge) = (if downwards { options.last() } else { options.first() }) else { break };
            if last_edge.replace(capture.words_of(edge)) == Some(capture.words_of(edge)) {
                break;
            }
            page.waiter.arm(Some(&Element { capture: Arc::clone(&capture), id: edge })).await?;
            let arguments = vec![Argument::value(downwards)];
            page.tab.call_on::<()>(capture.key(edge), "scrollListPast", arguments).await?;
            page.waiter.settle().await?;
            capture = page.captures.fresh().await?;
            let options = dropdown.options(&capture);
            let mut listed = choices(&capture, &options);
            if let Some(&id) = position_of(&listed, value).and_then(|at| options.get(at)) {
                return Ok((capture, id));
            }
            listed.retain(|choice| met.iter().all(|old| old.label != choice.label));
            met.append(&mut listed);
        }
    }
    Err(option_not_found(&met, value, &dropdown.line))
}

/// Types key by key, since many search boxes only listen for keys.
async fn search_for(page: &Page<'_>, search_box: &Locator, text: &str) -> Result<()> {
    let element = page.input.focus(search_box, Caret::All).await?;
    let events = if text.is_empty() { replacement(text)? } else { keys::typing(&folded(text)).flatten().collect() };
    page.input.send_keys(&element, &events, Then::Settle).await?;
    page.waiter.settle().await
}

/// Closes a list that is still open, so that it does not cover what comes next.
async fn shut(page: &Page<'_>, dropdown: &Followed) -> Result<()> {
    let is_open = |capture: &PageCapture| {
        let expanded = capture.tree.find(dropdown.key).map(|id| capture.tree.node(id).states().expanded);
        expanded.is_some_and(|expanded| expanded.unwrap_or_else(|| dropdown.options(capture).len() > 1))
    };
    let capture = page.captures.current().await?;
    // Escape would also close a modal that the dropdown is in, so the control itself is tried first.
    if let Some(id) = capture.tree.find(dropdown.key).filter(|_| is_open(&capture)) {
        let takes_text = capture.tree.node(id).states().editable;
        let is_free =
            !takes_text && page.input.is_reachable_now(&Element { capture: Arc::clone(&capture), id }).await?;
        let capture = if is_free { click_and_capture(page, capture, id).await? } else { capture };
        if is_open(&capture)
            && capture
                .tree
                .modal()
                .is_none_or(|modal| capture.tree.find(dropdown.key).is_none_or(|id| !capture.tree.contains(modal, id)))
        {
            page.waiter.arm(None).await?;
            page.input.send(&keys::chord("Escape", Platform::LOCAL)?).await?;
        }
    }
    Ok(())
}
