//! Decides which rows of one list have come to show another record.

use foldhash::HashMap;

use crate::outline::Row;
use crate::reading::{Census, Reading};
use crate::wording::{Change, Wording};

/// An action on a row, or in a menu or dialog that such an action opened.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    /// The number of the first capture after the action on the row itself.
    pub capture: u64,
    /// Whether at least one capture has been taken since the action.
    pub late: bool,
    /// Whether the action was a Delete or similar, after which any record in the row must be a different one.
    pub removes: bool,
}

/// One row at two captures. A side is `None` where the row was absent, hidden or empty.
pub(crate) struct Member<'a> {
    pub before: Option<&'a Row>,
    pub after: Option<&'a Row>,
    pub touch: Option<Touch>,
}

/// A row that is present in both captures.
struct Survivor<'a> {
    at: usize,
    before: &'a Reading<'a>,
    after: &'a Reading<'a>,
    change: Change,
    touch: Option<Touch>,
    /// Whether a name moved from this row to another, or from another row to this one.
    traded: bool,
    /// Whether the row changed places with others, as when a virtual list recycles it from one end to the other.
    reordered: bool,
}

/// What happened to a list as a whole.
struct List<'a> {
    census: &'a Census<'a>,
    shrank: bool,
    grew: bool,
    /// Records have gone from row to row, or most rows have changed.
    moved: bool,
    /// A row that no action touched shows another record.
    has_replaced_row: bool,
    /// Whether an action ran since the last capture, and so may have filtered, sorted or paged the list.
    follows_action: bool,
}

impl List<'_> {
    fn shows_another_record(&self, row: &Survivor<'_>) -> bool {
        let is_named = self.census.singles_out(row.before);
        let is_disturbed = self.shrank || self.grew || self.follows_action || self.has_replaced_row;
        match (row.change, row.touch) {
            // If one of two identical rows vanished but the acted-on row survived, the list reused it for the other
            // record.
            (Change::None, touch) => {
                let is_twin = !is_named && !row.before.names().any(|name| self.census.is_unique(name));
                self.shrank
                    && is_twin
                    && touch.is_some_and(|touch| touch.removes || (!touch.late && !row.before.row.bare))
            }
            _ if row.traded => true,
            (Change::Cosmetic, _) => self.moved,
            (Change::Tick, _) => !is_named && is_disturbed,
            (Change::Detail, Some(touch)) if !touch.late => self.shrank && (touch.removes || !is_named),
            (Change::Detail, Some(_)) => self.shrank || self.grew || self.moved,
            (Change::Detail, None) => !is_named || is_disturbed,
            (Change::Doubtful, Some(touch)) if !touch.late => self.moved || (touch.removes && self.shrank),
            (Change::Doubtful, _) => self.moved || self.shrank || row.reordered,
            (Change::Replaced, touch) => !touch.is_some_and(|touch| self.is_explained_by(touch, row)),
        }
    }

    /// Whether an action on the row accounts for its new text.
    fn is_explained_by(&self, touch: Touch, row: &Survivor<'_>) -> bool {
        if touch.removes || self.shrank || (touch.late && (self.grew || self.has_replaced_row || row.reordered)) {
            return false;
        }
        if row.after.echoes_a_field(row.before) && !self.moved && (!touch.late || !self.follows_action) {
            return true;
        }
        let names: Vec<&Wording> = row.before.names().filter(|name| self.census.is_unique(name)).collect();
        let lost: Vec<_> = names.iter().filter(|name| !row.after.shows(name)).collect();
        let keeps_first = names.first().is_some_and(|first| row.after.shows(first));
        if touch.late {
            // A slow action may still change one status text. A larger change could equally have another cause.
            return keeps_first
                && !self.follows_action
                && lost.len() <= 1
                && !lost.iter().any(|it| it.has_long_number());
        }
        let is_wholly_gone = names.len() > 1 && lost.len() == names.len();
        !is_wholly_gone && (keeps_first || !self.has_replaced_row)
    }
}

/// For each member, whether it now shows another record.
pub(crate) fn judge(members: &[Member<'_>], follows_action: bool) -> Vec<bool> {
    let before: Vec<_> = members.iter().map(|member| member.before.map(Reading::of)).collect();
    let after: Vec<_> = members.iter().map(|member| member.after.map(Reading::of)).collect();
    let census = Census::of(before.iter().flatten());
    let traded = find_trades(&census, &before, &after);
    let (old_places, new_places) = (places(members, |it| it.before), places(members, |it| it.after));
    let old_order = places(members, |it| it.after.and(it.before));
    let new_order = places(members, |it| it.before.and(it.after));
    let survivor = |at: usize| {
        let (before, after) = (before[at].as_ref()?, after[at].as_ref()?);
        let is_renumbered = after.is_renumbered(before, (old_places[at], new_places[at]));
        let change = if is_renumbered { Change::None } else { census.change(before, after) };
        let (traded, reordered) = (traded[at] && change != Change::None, old_order[at] != new_order[at]);
        Some(Survivor { at, before, after, change, touch: members[at].touch, traded, reordered })
    };
    let survivors: Vec<_> = (0..members.len()).filter_map(survivor).collect();

    let changed = || survivors.iter().filter(|row| row.change >= Change::Doubtful);
    let is_untouched = |row: &Survivor<'_>| row.touch.is_none_or(|touch| touch.late);
    let most_changed = changed().count() >= survivors.len().div_ceil(2).max(2) && changed().any(is_untouched);
    let (old_len, new_len) = (before.iter().flatten().count(), after.iter().flatten().count());
    let list = List {
        census: &census,
        shrank: new_len < old_len,
        grew: new_len > old_len,
        moved: most_changed || survivors.iter().any(|row| row.traded),
        has_replaced_row: changed().any(|row| row.change == Change::Replaced && row.touch.is_none()),
        follows_action,
    };
    let mut verdicts: Vec<_> = members.iter().map(has_another_id).collect();
    for row in &survivors {
        verdicts[row.at] |= list.shows_another_record(row);
    }
    verdicts
}

fn has_another_id(member: &Member<'_>) -> bool {
    let id = |row: Option<&Row>| row?.record_id;
    id(member.before).zip(id(member.after)).is_some_and(|(before, after)| before != after)
}

/// Finds the rows between which a record has moved: one row has lost its first unique name, and another has gained it.
/// Later texts are ignored, because they may be a status that passes from row to row.
fn find_trades(census: &Census<'_>, before: &[Option<Reading<'_>>], after: &[Option<Reading<'_>>]) -> Vec<bool> {
    let shows = |row: &Option<Reading<'_>>, name| row.as_ref().is_some_and(|row| row.shows(name));
    let mut dropped = HashMap::default();
    for (at, row) in before.iter().enumerate() {
        // "Guest 2" may number the row and not its record, so the first name without a digit counts too.
        let names = || row.iter().flat_map(Reading::names).filter(|name| census.is_unique(name));
        let keys = names().next().into_iter().chain(names().find(|name| !name.gist.contains(char::is_numeric)));
        dropped.extend(keys.filter(|key| !shows(&after[at], key)).map(|key| (key.gist.as_str(), at)));
    }
    let mut traded = vec![false; before.len()];
    for (at, row) in after.iter().enumerate() {
        for name in row.iter().flat_map(Reading::names) {
            if let Some(&from) = dropped.get(name.gist.as_str()).filter(|_| !shows(&before[at], name)) {
                (traded[from], traded[at]) = (true, true);
            }
        }
    }
    traded
}

/// Each member's position from 1 among those that have a row on one side, or 0.
fn places<'a>(members: &[Member<'a>], side: impl Fn(&Member<'a>) -> Option<&'a Row>) -> Vec<usize> {
    let mut rows: Vec<_> = members.iter().enumerate().filter_map(|(at, it)| Some((side(it)?.place, at))).collect();
    rows.sort_unstable();
    let mut places = vec![0; members.len()];
    for (place, (_, at)) in (1..).zip(rows) {
        places[at] = place;
    }
    places
}
