//! Reads a row's texts, and says how far they have changed since an earlier capture.

use foldhash::{HashMap, HashSet};

use crate::likelihood::RowLikelihood;
use crate::outline::{Kind, Piece, Row};
use crate::wording::{Change, Wording};

/// A row's own texts at one capture. The texts of nested lists are left out, because those lists are judged separately.
pub(crate) struct Reading<'a> {
    pub row: &'a Row,
    /// Its prose, one entry for each cell or line.
    lines: Vec<Wording>,
    /// The same prose, one entry for each run of text.
    runs: Vec<Wording>,
    labels: Vec<Wording>,
    field_names: Vec<Wording>,
    values: Vec<Wording>,
}

impl<'a> Reading<'a> {
    pub(crate) fn of(row: &'a Row) -> Self {
        let of_kind = |kind| row.own_pieces().filter(move |piece| piece.kind == kind);
        let read = |piece: &Piece| Wording::of(&piece.text);
        // For a row that is a single control, the control's label is treated as the row's prose.
        let is_prose = |piece: &&Piece| piece.kind == Kind::Text || (row.bare && piece.kind != Kind::Value);
        let mut lines: Vec<String> = Vec::new();
        for piece in row.own_pieces().filter(is_prose) {
            match lines.last_mut().filter(|_| piece.continues_line) {
                Some(line) => line.extend([" ", &piece.text]),
                None => lines.push(piece.text.clone()),
            }
        }
        // Typing into a lone field does not make it another field, and a hidden one may hold the last record's value.
        let values = of_kind(Kind::Value).filter(|piece| piece.shown && !row.bare);
        Self {
            row,
            lines: lines.iter().map(|line| Wording::of(line)).collect(),
            runs: row.own_pieces().filter(is_prose).map(read).collect(),
            labels: of_kind(Kind::Label).filter(|_| !row.bare).map(read).collect(),
            field_names: of_kind(Kind::FieldName).map(read).collect(),
            values: values.map(read).collect(),
        }
    }

    /// The texts that could name its record.
    pub(crate) fn names(&self) -> impl Iterator<Item = &Wording> {
        self.runs.iter().chain(&self.values).filter(|text| text.is_name())
    }

    pub(crate) fn shows(&self, text: &Wording) -> bool {
        self.all().any(|own| own.gist == text.gist)
    }

    fn all(&self) -> impl Iterator<Item = &Wording> {
        [&self.runs, &self.labels, &self.field_names, &self.values].into_iter().flatten()
    }

    fn gist(&self) -> String {
        self.lines.iter().map(|line| line.gist.as_str()).collect()
    }

    fn links(&self) -> Vec<u64> {
        let mut links: Vec<_> = self.row.own_pieces().filter_map(|piece| piece.link).collect();
        links.dedup();
        links
    }

    /// Whether the row has moved with its record from one place to another, and only the number of its place is new.
    pub(crate) fn is_renumbered(&self, before: &Reading<'_>, (was, is): (usize, usize)) -> bool {
        let text = |row: &Reading<'_>| {
            row.lines.iter().chain(&row.values).map(|it| it.exact.clone()).collect::<Vec<_>>().join(" ")
        };
        let without = |text: String, place: usize| {
            let digits = text.split(|letter: char| !letter.is_ascii_digit()).find(|digits| !digits.is_empty())?;
            (digits == place.to_string()).then(|| text.replacen(digits, "", 1))
        };
        was != is && without(text(before), was).is_some_and(|rest| Some(rest) == without(text(self), is))
    }

    /// Whether what is new in its prose is what was typed into one of its fields, now or `before`.
    pub(crate) fn echoes_a_field(&self, before: &Reading<'_>) -> bool {
        let is_typed = |text: &Wording| before.values.iter().chain(&self.values).any(|value| value.exact == text.exact);
        let mut new = self.runs.iter().filter(|text| before.runs.iter().all(|old| old.gist != text.gist));
        new.all(is_typed) && !(before.values.is_empty() && self.values.is_empty())
    }
}

/// In how many rows of a list each text occurs.
#[derive(Default)]
pub(crate) struct Census<'a> {
    rows: usize,
    texts: HashMap<&'a str, u32>,
    stems: HashMap<String, u32>,
    gists: HashMap<String, u32>,
}

impl<'a> Census<'a> {
    pub(crate) fn of(rows: impl Iterator<Item = &'a Reading<'a>>) -> Self {
        let mut census = Census::default();
        for row in rows {
            census.rows += 1;
            for text in row.all().map(|text| text.exact.as_str()).collect::<HashSet<_>>() {
                *census.texts.entry(text).or_default() += 1;
            }
            *census.stems.entry(row.lines.iter().map(Wording::stem).collect()).or_default() += 1;
            *census.gists.entry(row.gist()).or_default() += 1;
        }
        census
    }

    pub(crate) fn is_unique(&self, text: &Wording) -> bool {
        self.texts.get(text.exact.as_str()) == Some(&1)
    }

    /// Whether the row's prose sets it apart even without its times, counts and states.
    pub(crate) fn singles_out(&self, row: &Reading<'_>) -> bool {
        let gist = row.gist();
        !gist.is_empty() && self.gists.get(&gist) == Some(&1)
    }

    /// Whether the row is a section of a form or page. A section is identified by its unique controls, not by its
    /// prose.
    fn is_section(&self, before: &Reading<'_>, after: &Reading<'_>) -> bool {
        let lasts = |name: &Wording| self.is_unique(name) && after.shows(name);
        let mut controls = before.field_names.iter().chain(&before.labels);
        if before.row.likelihood.max(after.row.likelihood) >= RowLikelihood::Record {
            return self.rows > 1 && !before.field_names.is_empty() && controls.all(lasts);
        }
        let links = after.links();
        controls.any(lasts) || before.links().iter().any(|link| links.contains(link))
    }

    pub(crate) fn change(&self, before: &Reading<'_>, after: &Reading<'_>) -> Change {
        let row = before.row;
        let is_record = row.likelihood.max(after.row.likelihood) >= RowLikelihood::Record;
        let prose = compare(&before.lines, &after.lines).min(compare(&before.runs, &after.runs));
        let (old_links, new_links) = (before.links(), after.links());
        if is_record && old_links.len() == new_links.len() && old_links != new_links {
            return Change::Replaced;
        }
        if row.bare && before.lines.len() <= 1 {
            return self.label_change(before, after, prose, is_record);
        }
        let is_feedback = prose == Change::Detail && !(before.field_names.is_empty() && before.values.is_empty());
        let prose = if is_feedback { Change::Cosmetic } else { prose };
        let change = prose.max(self.control_change(before, after)).max(self.nested_change(before, after));
        match change {
            // Rows that begin alike differ only in what was not compared.
            Change::None if row.digest != after.row.digest && !self.singles_out(before) => Change::Replaced,
            Change::None => change,
            _ if self.is_section(before, after) => Change::Cosmetic,
            _ if is_record => change,
            // A nested element may be just a cell of a row that is judged as a whole, and a page region is not a
            // record.
            Change::Replaced if row.depth > 0 || row.is_region() || prose < Change::Replaced => Change::Doubtful,
            Change::Tick | Change::Detail => Change::Cosmetic,
            _ => change,
        }
    }

    /// Judges the change of a row that is a single control with one line, whose label may simply have been updated.
    fn label_change(&self, before: &Reading<'_>, after: &Reading<'_>, prose: Change, is_record: bool) -> Change {
        let (Some(old), Some(new), Change::Replaced) = (before.lines.first(), after.lines.first(), prose) else {
            return prose.min(Change::Cosmetic);
        };
        // Among "Ticket 3" and "Ticket 7" the number is the name. Beside "Shares 7", "Likes 3" is a counter.
        let is_counter = old.stem() == new.stem() && self.stems.get(&old.stem()) == Some(&1);
        match (is_counter, is_record) {
            (true, false) => Change::Cosmetic,
            (true, true) if self.rows > 1 && !old.has_long_number() => Change::Cosmetic,
            (_, true) => Change::Replaced,
            (false, false) => Change::Doubtful,
        }
    }

    /// Judges the changes to a row's controls, because a button's label or a field's value can also name a record.
    fn control_change(&self, before: &Reading<'_>, after: &Reading<'_>) -> Change {
        let is_replaced = |old: &[Wording], new: &[Wording]| compare(old, new) == Change::Replaced;
        let lost_name = |old: &[Wording]| old.iter().any(|it| it.is_name() && self.is_unique(it) && !after.shows(it));
        // A label that another row had is a state of the control, such as "Following".
        let is_novel = |new: &Wording| new.is_name() && !self.texts.contains_key(new.exact.as_str());
        let is_renamed = |old: &[Wording], new: &[Wording]| {
            is_replaced(old, new) && lost_name(old) && (new.iter().any(is_novel) || !self.singles_out(before))
        };
        if is_replaced(&before.values, &after.values)
            || is_renamed(&before.labels, &after.labels)
            || is_renamed(&before.field_names, &after.field_names)
        {
            return Change::Replaced;
        }
        compare(&before.labels, &after.labels).max(compare(&before.values, &after.values)).min(Change::Cosmetic)
    }

    /// Judges a row that has no unique text of its own by the first text of the list nested inside it.
    fn nested_change(&self, before: &Reading<'_>, after: &Reading<'_>) -> Change {
        let first = before.row.pieces().iter().find(|piece| piece.depth > before.row.depth && piece.kind == Kind::Text);
        let is_lost = first.is_some_and(|first| after.row.pieces().iter().all(|piece| piece.text != first.text));
        if is_lost && !self.singles_out(before) { Change::Doubtful } else { Change::None }
    }
}

/// The greatest change between texts that stand in the same place.
fn compare(old: &[Wording], new: &[Wording]) -> Change {
    if old.len() == new.len() {
        return old.iter().zip(new).map(|(old, new)| old.change_to(new)).max().unwrap_or(Change::None);
    }
    let letters = |texts: &[Wording]| texts.iter().map(|text| text.exact.as_str()).collect::<String>();
    if letters(old) == letters(new) {
        return Change::None;
    }
    let (fewer, mut more) = if old.len() < new.len() { (old, new.iter()) } else { (new, old.iter()) };
    let all_stay = fewer.iter().all(|text| more.any(|other| text.change_to(other) <= Change::Detail));
    if all_stay { Change::Detail } else { Change::Replaced }
}
