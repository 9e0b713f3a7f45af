//! A date or a time that is entered in segments, one for each of its parts.

use async_trait::async_trait;
use tabwire_snapshot::{Node, NodeId, Role, Tree, control};

use super::{
    picking::Picker,
    value::{Moment, half_of_day, parse_iso},
};
use crate::{
    input::keys,
    page::{
        capture::{Element, PageCapture},
        interact::{Caret, Need},
        run::Page,
        tab::vanished,
        widgets::{
            field::{Field, held_by, is_text_field},
            moves::{self, element_of},
            widget::{Change, Wanted, Widget},
        },
    },
    types::{Code, Error, Result},
};

/// In the order in which they are set, since the year and the month decide how many days there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    HalfOfDay,
}

const UNIT_WORDS: [(Unit, &str); 7] = [
    (Unit::HalfOfDay, "meridiem period am ampm"),
    (Unit::Year, "year yyyy yy jahr jjjj année aaaa año anno"),
    (Unit::Month, "month monat mois mes mese"),
    (Unit::Day, "day dd tag tt jour jj día giorno"),
    (Unit::Hour, "hour hours hh stunde stunden heure heures hora"),
    (Unit::Minute, "minute minutes minuten minuto"),
    (Unit::Second, "second seconds ss sekunde sekunden seconde"),
];

fn unit_of(node: Node<'_>) -> Option<Unit> {
    let is_segment = node.role() == Role::SpinButton || node.states().editable;
    if !is_segment || !(node.is_operable() || node.role() == Role::SpinButton && node.bounds().is_some()) {
        return None;
    }
    // A wide field that is called "Due day" may well take a whole date.
    let max_words = if node.bounds().is_some_and(|bounds| bounds.width < 160.0) { 2 } else { 1 };
    let by_words = |text: &str| {
        // The group's own label may follow the segment's, after a comma.
        let words = control::words(text.split(',').next().unwrap_or_default());
        let is_named = |names: &str| {
            words.len() <= max_words && names.split(' ').any(|name| words.iter().any(|word| word == name))
        };
        UNIT_WORDS.into_iter().find_map(|(unit, names)| is_named(names).then_some(unit))
    };
    let by_range = || match node.attribute("aria-valuemax")?.parse().ok()? {
        9999 => Some(Unit::Year),
        28..=31 => Some(Unit::Day),
        23 => Some(Unit::Hour),
        59 => Some(Unit::Minute),
        12 => Some(Unit::Month),
        _ => None::<Unit>,
    };
    let stated = ["data-type", "aria-label"].into_iter().filter_map(|name| node.attribute(name));
    stated.chain([node.name()]).chain(node.attribute("placeholder")).find_map(by_words).or_else(by_range)
}

/// The segments among some nodes. A unit that comes again begins the second end of a range.
pub(super) fn segments_in(tree: &Tree, nodes: impl Iterator<Item = NodeId>) -> Vec<Vec<(Unit, NodeId)>> {
    let mut ends: Vec<Vec<(Unit, NodeId)>> = Vec::new();
    for (unit, id) in nodes.filter_map(|id| Some((unit_of(tree.node(id))?, id))) {
        match ends.last_mut().filter(|end| end.iter().all(|(other, _)| *other != unit)) {
            Some(end) => end.push((unit, id)),
            None => ends.push(vec![(unit, id)]),
        }
    }
    let has =
        |end: &[(Unit, NodeId)], units: [Unit; 2]| units.iter().all(|unit| end.iter().any(|(own, _)| own == unit));
    ends.retain(|end| has(end, [Unit::Month, Unit::Day]) || has(end, [Unit::Hour, Unit::Minute]));
    ends
}

pub(crate) struct Segments;

#[async_trait]
impl Widget for Segments {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        let node = tree.node(id);
        let is_whole_field = is_text_field(node) && unit_of(node).is_none() && node.is_operable();
        let levels = if unit_of(node).is_some() || node.tag() == "label" {
            5
        } else {
            usize::from(!node.is_operable() && is_text_field(node))
        };
        let mut groups = std::iter::once(id).chain(tree.ancestors(id).take(levels));
        groups.find(|group| {
            !is_whole_field && (1..=2).contains(&segments_in(tree, tree.descendants(*group).take(200)).len())
        })
    }

    fn takes_read_only(&self) -> bool {
        true
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        let group = page.input.reach(&field.locator, Need::Keys, &mut page.finder.retry()).await?.element;
        let ends = segments_in(&group.capture.tree, group.capture.tree.descendants(group.id).take(200));
        let moments = parse_iso(wanted.given()).unwrap_or_default();
        let line = page.captures.line_for(&group.capture, group.id);
        let has = |end: &[(Unit, NodeId)], unit| end.iter().any(|(own, _)| *own == unit);
        let fits = |(end, moment): (&Vec<_>, &Moment)| {
            (moment.date.is_none() || has(end, Unit::Month)) && (moment.time.is_none() || has(end, Unit::Minute))
        };
        if ends.len() != moments.len() || !ends.iter().zip(&moments).all(fits) {
            let error = Error::new(Code::InvalidArguments, format!("{line} has no segments for {:?}", wanted.given()));
            return Err(error.hint("write a day as YYYY-MM-DD, a time as HH:MM, and a range as START/END"));
        }
        for (end, moment) in ends.iter().zip(&moments) {
            set_segments(page, &group, end, *moment).await?;
        }
        moves::leave(page, &group).await?;
        if let Some((_, last)) = ends.iter().flatten().last() {
            close_calendar(page, &group.other(*last)).await?;
        }
        for (end, moment) in ends.iter().zip(&moments) {
            if !hold(page, &group, end, *moment).await? {
                let now = page.captures.current().await?;
                let part = |(_, id): &(Unit, NodeId)| {
                    Some(element_of(&now, group.capture.key(*id))?.node().value()?.to_owned())
                };
                let held: Vec<_> = ends.iter().flatten().filter_map(part).collect();
                return Err(Error::new(
                    Code::ChangeRefused,
                    format!("{line} did not keep the value; it now holds {held:?}"),
                ));
            }
        }
        Ok(Change::Confirmed)
    }
}

pub(crate) async fn leave_segment(page: &Page<'_>, segment: &Element) -> Result<()> {
    moves::leave(page, segment).await?;
    close_calendar(page, segment).await
}

/// Closes a calendar that the focus in a segment opened, since it would lie over the next field.
async fn close_calendar(page: &Page<'_>, segment: &Element) -> Result<()> {
    let (key, seen) = (segment.key(), moves::visible_nodes(&segment.capture.tree));
    let months = page.tab.call_script(key.document, "monthNames", Vec::new()).await?.unwrap_or_default();
    let picker = Picker { page, field: key, face: key, line: String::new(), months, seen };
    moves::close_popup(page, (key, key), |capture: &PageCapture| picker.has_calendar(capture)).await?;
    Ok(())
}

/// What to type into a segment.
fn text_for(unit: Unit, moment: Moment, counts_to_twelve: bool) -> Option<String> {
    Some(match unit {
        Unit::Year => format!("{:04}", moment.date?.year()),
        Unit::Month => format!("{:02}", moment.date?.month()),
        Unit::Day => format!("{:02}", moment.date?.day()),
        Unit::Hour if counts_to_twelve => format!("{:02}", (moment.time?.hour() + 11) % 12 + 1),
        Unit::Hour => format!("{:02}", moment.time?.hour()),
        Unit::Minute => format!("{:02}", moment.time?.minute()),
        Unit::Second => format!("{:02}", moment.time?.second()),
        Unit::HalfOfDay => if moment.time?.hour() < 12 { "A" } else { "P" }.to_owned(),
    })
}

fn wanted_texts(segments: &[(Unit, NodeId)], moment: Moment) -> Vec<(Unit, NodeId, String)> {
    let counts_to_twelve = segments.iter().any(|(unit, _)| *unit == Unit::HalfOfDay);
    let texts = segments.iter().filter_map(|(unit, id)| Some((*unit, *id, text_for(*unit, moment, counts_to_twelve)?)));
    let mut texts: Vec<_> = texts.collect();
    texts.sort();
    texts
}

pub(super) async fn set_segments(
    page: &Page<'_>,
    group: &Element,
    segments: &[(Unit, NodeId)],
    moment: Moment,
) -> Result<()> {
    for (_, id, text) in wanted_texts(segments, moment) {
        type_segment(page, &group.other(id), &text).await?;
    }
    Ok(())
}

pub(crate) async fn type_segment(page: &Page<'_>, segment: &Element, text: &str) -> Result<()> {
    page.input.focus_part(segment, if segment.node().tag() == "input" { Caret::All } else { Caret::Keep }).await?;
    // The read waits for the page's queued tasks, in which a segment readies itself after it got the focus.
    held_by(page, segment).await?;
    page.input.send_in_turn(Some(segment), keys::typing(text).collect()).await
}

async fn hold(page: &Page<'_>, group: &Element, segments: &[(Unit, NodeId)], moment: Moment) -> Result<bool> {
    let now = page.captures.current().await?;
    for (unit, id, text) in wanted_texts(segments, moment) {
        let segment = element_of(&now, group.capture.key(id)).ok_or_else(vanished)?;
        let shown = if segment.node().tag() == "input" {
            held_by(page, &segment).await?.unwrap_or_default()
        } else {
            now.tree.visible_text(segment.id, 20)
        };
        let shown: String = shown.chars().filter(|it| it.is_alphanumeric()).collect();
        let number = |text: &str| text.parse::<i32>().ok();
        let is_held = match unit {
            Unit::HalfOfDay => half_of_day(&shown) == moment.time.map(|time| time.hour() / 12 * 12),
            _ => number(&shown).or_else(|| number(segment.node().attribute("aria-valuenow")?)) == number(&text),
        };
        if !is_held {
            return Ok(false);
        }
    }
    Ok(true)
}
