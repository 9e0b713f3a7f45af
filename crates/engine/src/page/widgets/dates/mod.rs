//! An ISO date or time in a field of any format: typed as the field writes it, or else clicked in its calendar.

mod calendar;
mod format;
mod picking;
mod segments;
mod value;

use async_trait::async_trait;
use jiff::civil::Time;
use tabwire_snapshot::{Node, NodeId, Role, Tree, control};

use format::Format;
use picking::{FAR, OPENER_WORDS, Picker};
pub(super) use segments::{Segments, leave_segment, type_segment};
pub(super) use value::parse_iso;
use value::{Moment, Months, Order, dates_in, shows, times_in};

use super::{
    field::{Field, held_by, input_type, not_editable},
    moves::{self, element_of, subtree},
    text::{TextField, replacement},
    widget::{Change, Wanted, Widget},
};
use crate::{
    driver::script::Argument,
    input::keys,
    page::{
        capture::{Element, PageCapture},
        interact::{Caret, Then},
        run::Page,
    },
    types::{Code, Error, Result},
};

/// A text field, a button or a calendar that holds a date.
pub(super) struct DateField;

fn is_plain_input(node: Node<'_>) -> bool {
    node.is_operable() && input_type(node).is_some_and(|kind| matches!(&*kind, "" | "text" | "tel"))
}

#[async_trait]
impl Widget for DateField {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        let node = tree.node(tree.control_of(id).unwrap_or(id));
        let inputs = subtree(tree, node.id()).filter(|id| is_plain_input(tree.node(*id))).count();
        let has_days =
            subtree(tree, node.id()).filter(|id| tree.node(*id).text().trim().parse::<u8>().is_ok()).count() >= 28;
        let is_opener = || {
            let is_described = |id| control::is_described_as(tree.node(id), &OPENER_WORDS);
            let text = tree.visible_text(node.id(), 60);
            let numbers: Vec<_> = text.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
            let shows_date = numbers.len() >= 3 || numbers.len() == 2 && numbers.iter().any(|it| it.len() == 4);
            let says_date =
                shows_date && node.href().is_none() || control::words(&text).iter().any(|word| word == "date");
            says_date
                || node.attribute("aria-haspopup").is_some_and(|it| it != "false")
                || subtree(tree, node.id()).take(8).any(is_described)
        };
        let is_section = node.role().is_landmark() || matches!(node.tag(), "body" | "form") || node.role().is_cell();
        let is_other_field = node.states().editable || node.tag() == "select" || node.role() == Role::Slider;
        (is_plain_input(node) || !is_section && !is_other_field && (matches!(inputs, 1 | 2) || has_days || is_opener()))
            .then_some(node.id())
    }

    fn takes_read_only(&self) -> bool {
        true
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        let moments = parse_iso(wanted.given()).unwrap_or_default();
        let mut dater = Dater::new(page, field, &moments).await?;
        let result = dater.set(&moments).await;
        let is_closable = !matches!(&result, Err(error) if matches!(error.code, Code::Timeout | Code::Cancelled));
        if matches!(result, Ok(Entered::NotADateField)) {
            return match dater.takes_typing {
                true => TextField.set(page, field, wanted).await,
                false => Err(not_editable(page, field, "is read-only, and shows no calendar when it is clicked")),
            };
        }
        if page.tab.call.input_sent() && is_closable && !matches!(result, Ok(Entered::Already)) {
            if result.is_err() {
                dater.restore().await?;
            }
            let closed = dater.close().await;
            let order = match result? {
                Entered::In(order) => order,
                _ => None,
            };
            let now = closed?;
            return if dater.holds(&now, &moments, order) { Ok(Change::Confirmed) } else { Err(dater.refusal(&now)) };
        }
        result.map(|_| Change::None)
    }
}

/// The ways to enter a text, in the order in which they are tried.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Typing {
    AtOnce,
    /// A mask moves on by itself, and would take a separator as a second step.
    WithoutSeparators,
    KeyByKey,
}

enum Entered {
    Already,
    /// Typed in this order, or clicked in a calendar.
    In(Option<Order>),
    NotADateField,
}

/// One call's work on one date control.
struct Dater<'p, 'a> {
    picker: Picker<'p, 'a>,
    /// The control's inputs: none for a button, and two for some ranges.
    inputs: Vec<Element>,
    takes_typing: bool,
    before: String,
}

impl<'p, 'a> Dater<'p, 'a> {
    async fn new(page: &'p Page<'a>, field: &Field, moments: &[Moment]) -> Result<Self> {
        let (own, tree) = (&field.element, &field.element.capture.tree);
        let inputs_in = |id| subtree(tree, id).filter(|id| is_plain_input(tree.node(*id))).collect::<Vec<_>>();
        let is_single_box = own.node().tag() == "input" || own.node().role() == Role::Button;
        let mut face = if is_single_box { control::face(tree, own.id) } else { own.id };
        if moments.len() == 2 && inputs_in(face).len() == 1 {
            let is_one_row = |id: &NodeId| tree.node(*id).bounds().is_some_and(|bounds| bounds.height < 80.0);
            face = tree
                .ancestors(face)
                .take(2)
                .take_while(is_one_row)
                .find(|id| inputs_in(*id).len() == 2)
                .unwrap_or(face);
        }
        let inputs: Vec<_> = inputs_in(face).into_iter().take(2).map(|id| own.other(id)).collect();
        let anchor = inputs.first().unwrap_or(own);
        let months = page.tab.call_script(own.key().document, "monthNames", Vec::new()).await?.unwrap_or_default();
        let (line, seen) = (page.captures.line_for(&own.capture, anchor.id), moves::visible_nodes(tree));
        let picker = Picker { page, field: anchor.key(), face: own.capture.key(face), line, months, seen };
        let takes_typing = !inputs.is_empty() && inputs.iter().all(|input| !input.node().states().readonly);
        let mut dater = Self { picker, inputs, takes_typing, before: String::new() };
        dater.before = dater.text(&own.capture);
        Ok(dater)
    }

    fn months(&self) -> &Months {
        &self.picker.months
    }

    /// What the control shows as its value.
    fn text(&self, capture: &PageCapture) -> String {
        let tree = &capture.tree;
        let values = self.inputs.iter().filter_map(|input| tree.node(tree.find(input.key())?).value());
        match tree.find(self.picker.field).filter(|_| self.inputs.is_empty()) {
            Some(id) => tree.visible_text(id, 200),
            None => values.collect::<Vec<_>>().join(" – "),
        }
    }

    fn holds(&self, capture: &PageCapture, moments: &[Moment], order: Option<Order>) -> bool {
        let tree = &capture.tree;
        let is_last_marked =
            || moments.last().and_then(|it| it.date).is_some_and(|date| self.picker.marks(capture, date));
        match tree.find(self.picker.field) {
            // The control has gone with the value, as the editor of a grid's cell does.
            None => true,
            // A calendar that is always there shows its value only by marking the day.
            Some(_) if self.inputs.is_empty() && self.picker.has_calendar(capture) => is_last_marked(),
            Some(_) => shows(&self.text(capture), moments, order, self.months()),
        }
    }

    /// The format that the page states, or else the only one that the field's value can have.
    fn format(&self, input: &Element, value: &str) -> Option<Format> {
        let node = input.node();
        let mut shown = Format::from_example(value, self.months());
        let hints = [node.attribute("placeholder"), Some(node.name()), node.attribute("title")];
        match hints.into_iter().flatten().find_map(Format::from_pattern) {
            Some(stated) => shown.into_iter().find(|it| it.order() == stated.order()).or(Some(stated)),
            None => shown.pop().filter(|_| shown.is_empty()),
        }
    }

    async fn set(&mut self, moments: &[Moment]) -> Result<Entered> {
        let page = self.picker.page;
        let is_typable = self.takes_typing && self.inputs.len() == moments.len();
        let first = self.inputs.first().cloned();
        let format = first.as_ref().and_then(|input| self.format(input, input.node().value().unwrap_or_default()));
        let is_shown = |format: &Format| shows(&self.before, moments, format.order(), self.months());
        if format.as_ref().is_some_and(is_shown) && !self.takes_typing {
            return Ok(Entered::Already);
        }
        if let Some(format) = format.as_ref().filter(|_| is_typable && moments.len() == 1)
            && self.type_in(format, moments).await?
            && self.calendar_agrees(moments).await?
        {
            return Ok(Entered::In(format.order()));
        }
        let dates: Option<Vec<_>> = moments.iter().map(|moment| moment.date).collect();
        let Some(dates) = dates else { return self.without_calendar(format, moments).await };
        let Some(opened) = self.picker.open(true).await? else { return self.without_calendar(format, moments).await };

        let has_time = moments.iter().any(|moment| moment.time.is_some());
        let is_far =
            dates.first().and_then(|date| self.picker.distance(&opened, *date)).is_some_and(|it| it.abs() > FAR);
        if let Some(input) =
            first.filter(|_| is_typable && moments.len() == 1 && format.is_none() && (has_time || is_far))
        {
            // A day after the 12th shows how the field writes its dates.
            let shown = self.picker.calendar(&opened).panels().into_iter().next();
            if let Some(sample) = shown.and_then(|it| jiff::civil::Date::new(it.year, it.month, 20).ok())
                && self.picker.pick(sample).await.is_ok()
                && self.picker.confirm().await.is_ok()
                && let Some(format) = self.format(&input, &held_by(page, &input).await?.unwrap_or_default())
                && self.type_in(&format, moments).await?
                && self.calendar_agrees(moments).await?
            {
                return Ok(Entered::In(format.order()));
            }
        }
        for attempt in 0..2 {
            for date in &dates {
                self.picker.open(true).await?;
                self.picker.pick(*date).await?;
            }
            self.set_time_in_popup(moments).await?;
            self.picker.confirm().await?;
            // A click on the chosen day clears it in some calendars, and one that ends a half-made range starts none.
            let now = page.captures.current().await?;
            let was_cleared = Order::ALL
                .into_iter()
                .all(|order| dates_in(&self.text(&now), order, self.months()).len() < dates.len());
            if attempt == 0
                && (!was_cleared || self.holds(&now, moments, None) || self.picker.has_popup(&now) && dates.len() == 1)
            {
                break;
            }
        }
        Ok(Entered::In(None))
    }

    /// Some pickers let text be typed and never read it. Their calendar then still shows the old day.
    async fn calendar_agrees(&mut self, moments: &[Moment]) -> Result<bool> {
        let Some(date) = moments.first().and_then(|it| it.date) else { return Ok(true) };
        // Some pickers take the text only as they close, and some glide to the day as they open.
        self.close().await?;
        if self.picker.open(false).await?.is_none() {
            return Ok(true);
        }
        let opened = moves::until(self.picker.page, |capture| self.picker.marks(capture, date)).await?;
        Ok(self.picker.marks(&opened, date))
    }

    async fn set_time_in_popup(&self, moments: &[Moment]) -> Result<()> {
        let (page, [Moment { time: Some(time), .. }]) = (self.picker.page, moments) else { return Ok(()) };
        let capture = page.captures.current().await?;
        let nodes = self.picker.calendar(&capture).nodes;
        let Some(anchor) = element_of(&capture, self.picker.field) else { return Ok(()) };
        let moment = Moment { date: None, time: Some(*time) };
        let slider_to = |max: &str| {
            let mut new =
                capture.tree.ids().map(|id| capture.tree.node(id)).filter(|it| !self.picker.seen.contains(&it.key()));
            new.find(|it| it.is_operable() && it.role() == Role::Slider && it.attribute("max") == Some(max))
                .map(Node::key)
        };
        if let Some(native) = nodes.iter().find(|id| input_type(capture.tree.node(**id)).as_deref() == Some("time")) {
            let arguments = vec![Argument::value(format!("{:02}:{:02}", time.hour(), time.minute()))];
            page.waiter.arm(Some(&anchor)).await?;
            page.tab.call_on::<()>(capture.key(*native), "setPicked", arguments).await?;
        } else if let Some((hours, minutes)) = slider_to("23").zip(slider_to("59")) {
            for (slider, value) in [(hours, time.hour()), (minutes, time.minute())] {
                page.waiter.arm(Some(&anchor)).await?;
                page.tab.call_on::<()>(slider, "setPicked", vec![Argument::value(value.to_string())]).await?;
            }
        } else if let Some(segments) = segments::segments_in(&capture.tree, nodes.into_iter()).first() {
            segments::set_segments(page, &anchor, segments, moment).await?;
            moves::leave(page, &anchor).await?;
        }
        page.waiter.settle().await
    }

    async fn without_calendar(&self, format: Option<Format>, moments: &[Moment]) -> Result<Entered> {
        let page = self.picker.page;
        let is_typable = self.takes_typing && self.inputs.len() == moments.len();
        if let Some(format) = &format {
            let is_typed = is_typable && moments.len() == 2 && self.type_in(format, moments).await?;
            return if is_typed {
                Ok(Entered::In(format.order()))
            } else {
                Err(self.refusal(&*page.captures.current().await?))
            };
        }
        let guesses = Format::from_example(&self.before, self.months());
        let spellings: Vec<_> =
            guesses.iter().filter_map(|it| it.write(*moments.first()?, Time::MIN, self.months())).collect();
        match (&spellings[..], guesses.first()) {
            ([one, other], Some(format)) if one == other && is_typable => {
                self.type_in(format, moments).await.map(|_| Entered::In(None))
            }
            ([_, _], _) => {
                let message = format!("{} does not show whether the day or the month comes first", self.picker.line);
                Err(Error::new(Code::InvalidArguments, message).hint("write the date as this site does"))
            }
            _ => Ok(Entered::NotADateField),
        }
    }

    /// Types the moments and commits them. False if the field does not hold them then.
    async fn type_in(&self, format: &Format, moments: &[Moment]) -> Result<bool> {
        let page = self.picker.page;
        let usual_time = times_in(&self.before).first().copied().unwrap_or(Time::MIN);
        let mut was_taken = true;
        for manner in [Typing::AtOnce, Typing::WithoutSeparators, Typing::KeyByKey] {
            // A field without a mask would read bare digits as some other date, so only a mask gets them.
            if manner == Typing::WithoutSeparators && was_taken {
                continue;
            }
            for (input, moment) in self.inputs.iter().zip(moments) {
                let Some(text) = format.write(*moment, usual_time, self.months()) else { return Ok(false) };
                page.input.focus(&page.finder.locator_for(input), Caret::All).await?;
                let digits: String = text.chars().filter(|it| it.is_alphanumeric()).collect();
                let typed = if manner == Typing::KeyByKey {
                    moves::retype(page, input, &text).await?
                } else if manner == Typing::WithoutSeparators {
                    moves::retype(page, input, "").await?;
                    // A mask places the caret a moment after each key.
                    let strokes: Vec<_> =
                        std::iter::once(keys::fixed_chord("Home")?).chain(keys::typing(&digits)).collect();
                    for keys in strokes {
                        page.input.send_keys(input, &keys, Then::Settle).await?;
                    }
                    moves::settled(page).await?
                } else {
                    // Some pickers read their field only when a key is let go.
                    let events = [replacement(&text)?, keys::fixed_chord("End")?].concat();
                    page.input.send_keys(input, &events, Then::Settle).await?;
                    moves::settled(page).await?
                };
                was_taken = self.text(&typed).contains(&text);
                // A calendar that has taken the focus keeps Enter from the field. Leaving commits the text then.
                if self.picker.has_popup(&typed)
                    && let Err(error) = moves::enter(page, input).await
                    && error.code != Code::NotEditable
                {
                    return Err(error);
                }
            }
            let Some(last) = self.inputs.last() else { break };
            self.picker.confirm().await?;
            if self.holds(&*moves::leave(page, last).await?, moments, format.order()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Types back what the field held before the call.
    async fn restore(&self) -> Result<()> {
        let page = self.picker.page;
        for input in self.inputs.iter().filter(|_| self.takes_typing) {
            let before = input.node().value().unwrap_or_default();
            if held_by(page, input).await?.is_some_and(|held| held != before) {
                moves::retype(page, input, before).await?;
                moves::leave(page, input).await?;
            }
        }
        Ok(())
    }

    async fn close(&self) -> Result<moves::Capture> {
        let picker = &self.picker;
        let is_open = |capture: &PageCapture| match picker.seen.is_empty() {
            true => picker.has_calendar(capture),
            false => picker.has_popup(capture) && !self.is_inline(),
        };
        moves::close_popup(picker.page, (picker.field, picker.face), is_open).await
    }

    fn is_inline(&self) -> bool {
        self.inputs.is_empty()
            && value::tokens(&self.before).iter().filter(|it| matches!(it, value::Token::Number(_))).count() > 20
    }

    fn refusal(&self, now: &PageCapture) -> Error {
        let id = now.tree.find(self.picker.field);
        let line = id.map_or_else(|| self.picker.line.clone(), |id| self.picker.page.captures.line_for(now, id));
        Error::new(Code::ChangeRefused, format!("{line} did not keep the date"))
            .hint("it may not take that day or time; write a day as YYYY-MM-DD, and a range as START/END")
    }
}
