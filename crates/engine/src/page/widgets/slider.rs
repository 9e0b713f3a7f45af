//! ARIA sliders and spin buttons.

use async_trait::async_trait;
use tabwire_snapshot::{NodeId, Role, Tree};

use super::{
    dates::type_segment,
    field::{Field, not_editable},
    moves::{self},
    picker::{as_number, wrong_format},
    widget::{Change, Wanted, Widget},
};
use crate::{
    input::{Input, Modifiers, Point, keys},
    page::{
        capture::Element,
        interact::{Caret, HeldDrag, Then},
        run::Page,
        tab::vanished,
    },
    types::{Button, Code, Error, Result},
};

const MAX_KEYS: f64 = 2000.0;
/// How many keys go out before the value is read again.
const BURST: f64 = 25.0;
/// Beyond this many arrow keys, a larger step or the pointer is tried first.
const MANY_STEPS: f64 = 40.0;
const MAX_DRAG_MOVES: usize = 14;
/// A larger element with the role of a slider is its whole track, where a press would set another value.
const MAX_THUMB_SIZE: f64 = 48.0;

/// A slider or spin button that is brought to the nearest value that it has.
pub(super) struct Slider;

#[async_trait]
impl Widget for Slider {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        let node = tree.node(id);
        (matches!(node.role(), Role::Slider | Role::SpinButton) && node.tag() != "input").then_some(id)
    }

    async fn check(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<()> {
        as_number(wanted.given()).map(drop).ok_or_else(|| wrong_format(page, field, wanted))
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        let (text, node) = (wanted.given().trim(), field.element.node());
        let limit = |name| node.attribute(name).and_then(as_number);
        let wanted = as_number(text).unwrap_or_default();
        let wanted =
            wanted.min(limit("aria-valuemax").unwrap_or(wanted)).max(limit("aria-valuemin").unwrap_or(f64::MIN));
        let thumb = page.input.focus(&field.locator, Caret::Keep).await?;
        if node.role() == Role::SpinButton && node.states().editable {
            type_segment(page, &thumb, text).await?;
            moves::leave(page, &thumb).await?;
            return Ok(Change::Sent(thumb));
        }
        let says_nothing = || not_editable(page, field, "does not say its value").hint("use drag or press");
        let start = value_of(page, &thumb).await?.ok_or_else(says_nothing)?;
        if start == wanted {
            return Ok(if as_number(text) == Some(start) { Change::None } else { Change::Sent(thumb) });
        }
        let mut slide = Slide { page, thumb: &thumb, now: start, step: None };
        slide.by_keys(wanted).await?;
        if slide.now != wanted
            && node.role() == Role::Slider
            && slide.step.is_none_or(|step| step > 1.0 || !slide.is_nearest(wanted))
        {
            slide.by_pointer(wanted).await?;
            slide.by_keys(wanted).await?;
        }
        if slide.is_nearest(wanted) && slide.now != start && node.role() == Role::Slider {
            slide.tap().await?;
            slide.by_keys(wanted).await?;
        }
        if !slide.is_nearest(wanted) && slide.now != start {
            // Something stopped it on the way, such as the other thumb of a range.
            let reached = slide.now;
            slide.by_keys(start).await?;
            let line = page.captures.line_for(&thumb.capture, thumb.id);
            return Err(Error::new(
                Code::ChangeRefused,
                format!("{line} goes no further than {reached}; it now holds {}", slide.now),
            ));
        }
        Ok(Change::Sent(thumb))
    }

    fn is_same(&self, held: &str, wanted: &str) -> bool {
        as_number(held).zip(as_number(wanted)).is_some_and(|(held, wanted)| (held - wanted).abs() < 1e-9)
    }
}

/// Presses arrow keys in a focused slider until it is as near to a value as it gets.
pub(super) async fn step_to(page: &Page<'_>, thumb: &Element, wanted: f64) -> Result<()> {
    let now = value_of(page, thumb).await?.unwrap_or(wanted);
    Slide { page, thumb, now, step: None }.by_keys(wanted).await
}

async fn value_of(page: &Page<'_>, thumb: &Element) -> Result<Option<f64>> {
    let held: Option<String> = page.tab.call_on(thumb.key(), "readBack", Vec::new()).await?.ok_or_else(vanished)?;
    Ok(held.as_deref().and_then(as_number))
}

/// A thumb on its way to a value.
struct Slide<'s, 'a> {
    page: &'s Page<'a>,
    thumb: &'s Element,
    now: f64,
    /// How far an arrow key moves it, once one has.
    step: Option<f64>,
}

impl Slide<'_, '_> {
    fn is_nearest(&self, wanted: f64) -> bool {
        (wanted - self.now).abs() <= self.step.unwrap_or(0.0) / 2.0 + 1e-9
    }

    /// Presses a key some times, and returns how far the value moved.
    async fn press(&mut self, key: &str, times: f64) -> Result<f64> {
        let events = std::iter::repeat_n(keys::fixed_chord(key)?, times as usize).flatten().collect::<Vec<_>>();
        self.page.input.send_keys(self.thumb, &events, Then::Continue).await?;
        let mut next = value_of(self.page, self.thumb).await?.ok_or_else(vanished)?;
        if next == self.now {
            // Some sliders move their thumb first, and say the new value when it has arrived.
            self.page.waiter.settle().await?;
            next = value_of(self.page, self.thumb).await?.ok_or_else(vanished)?;
        }
        Ok(next - std::mem::replace(&mut self.now, next))
    }

    /// Which key of a pair raises the value is learnt by pressing it, since a slider may run either way.
    async fn by_keys(&mut self, wanted: f64) -> Result<()> {
        let mut budget = MAX_KEYS;
        for (mut up, mut down) in [("ArrowRight", "ArrowLeft"), ("ArrowUp", "ArrowDown")] {
            let (mut step, mut has_swapped, mut has_paged) = (None::<f64>, false, false);
            while budget > 0.0 && !self.is_nearest(wanted) {
                let gap = wanted - self.now;
                let steps = step.map_or(1.0, |step| (gap.abs() / step).round());
                if steps > MANY_STEPS && !std::mem::replace(&mut has_paged, true) {
                    self.by_pages(wanted).await?;
                    continue;
                }
                let times = steps.clamp(1.0, BURST);
                let moved = self.press(if gap > 0.0 { up } else { down }, times).await?;
                budget -= times;
                if moved * gap <= 0.0 {
                    // At an end of its range, a key that would move it the wrong way does nothing.
                    if step.is_some() || std::mem::replace(&mut has_swapped, true) {
                        break;
                    }
                    std::mem::swap(&mut up, &mut down);
                } else if times == 1.0 {
                    (step, self.step) = (Some(moved.abs()), Some(moved.abs()));
                }
            }
            if step.is_some() {
                break;
            }
        }
        Ok(())
    }

    async fn by_pages(&mut self, wanted: f64) -> Result<()> {
        let key = if wanted > self.now { "PageUp" } else { "PageDown" };
        let (gap, page) = (wanted - self.now, self.press(key, 1.0).await?);
        if page * gap > 0.0 && page.abs() > self.step.unwrap_or(0.0) * 1.5 {
            let times = ((wanted - self.now) / page).round().min(MAX_KEYS / 10.0);
            if times >= 1.0 {
                self.press(key, times).await?;
            }
        }
        Ok(())
    }

    /// Presses the thumb and lets it go where it is, because some sliders apply their value only then.
    async fn tap(&mut self) -> Result<()> {
        let is_thumb =
            self.thumb.node().bounds().is_some_and(|bounds| bounds.width.max(bounds.height) <= MAX_THUMB_SIZE);
        self.page.waiter.settle().await?;
        if is_thumb && !self.page.input.is_obstructed(self.thumb).await? {
            moves::click(self.page, self.thumb).await?;
            self.now = value_of(self.page, self.thumb).await?.ok_or_else(vanished)?;
            self.page.input.focus_part(self.thumb, Caret::Keep).await?;
        }
        Ok(())
    }

    /// Drags the thumb and reads its value on the way, which tells how far a pixel moves it.
    async fn by_pointer(&mut self, wanted: f64) -> Result<()> {
        let page = self.page;
        let (button, modifiers, document) = (Button::Left, Modifiers::NONE, page.tab.state(|tab| tab.main.document)?);
        let node = self.thumb.node();
        if node.bounds().is_none_or(|bounds| bounds.width.max(bounds.height) > MAX_THUMB_SIZE)
            || !page.input.is_reachable_now(self.thumb).await?
        {
            return Ok(());
        }
        let press = |at| {
            *page.input.held_drag() =
                Some(HeldDrag { document, source: self.thumb.key().document, grip: Some(at), scrolled: None });
            vec![Input::move_to(at), Input::Press { at, button, count: 1, modifiers }]
        };
        let grip = page.input.press_on(&page.finder.locator_for(self.thumb), press, Then::Continue).await?.0.point;
        let is_upright = node.attribute("aria-orientation") == Some("vertical");
        let at = |offset: f64| {
            if is_upright { Point { y: grip.y - offset, ..grip } } else { Point { x: grip.x + offset, ..grip } }
        };
        let mut stops = vec![(0.0, self.now)];
        let mut offset = 24.0_f64.copysign(wanted - self.now);
        for round in 0..=MAX_DRAG_MOVES {
            page.input.send(&[Input::Move { to: at(offset), held: Some(button), modifiers }]).await?;
            page.tab.call_script::<serde::de::IgnoredAny>(self.thumb.key().document, "nextFrame", Vec::new()).await?;
            self.now = value_of(page, self.thumb).await?.ok_or_else(vanished)?;
            stops.push((offset, self.now));
            let miss = |stop: &&(f64, f64)| (stop.1 - wanted).abs();
            let (Some(&best), Some(&start)) = (stops.iter().min_by(|a, b| miss(a).total_cmp(&miss(b))), stops.first())
            else {
                break;
            };
            if self.now == wanted || round == MAX_DRAG_MOVES {
                break;
            }
            let slope = (self.now - start.1) / offset;
            offset = match slope {
                _ if round + 1 == MAX_DRAG_MOVES => best.0,
                0.0 => -offset * 2.0,
                _ => offset + (wanted - self.now) / slope,
            }
            .clamp(-2000.0, 2000.0);
            offset = if offset == 0.0 { 0.01 } else { offset };
        }
        *page.input.held_drag() = None;
        page.input.send(&[Input::Release { at: at(offset), button, count: 1, modifiers }]).await?;
        page.waiter.settle().await?;
        self.now = value_of(page, self.thumb).await?.ok_or_else(vanished)?;
        page.input.focus_part(self.thumb, Caret::Keep).await
    }
}
