//! The page's runs of text: which are prose, and which controls each of them heads.

use std::ops::Range;

use foldhash::HashMap;
use tabwire_snapshot::Rect;

use super::Scene;

/// A block is prose from this many words on if it ends as a sentence does, and from the second number on in any case.
const PROSE_WORDS: [usize; 2] = [4, 16];

/// A run of visible text, or the name of a picture or of a control without text.
pub(crate) struct Passage {
    pub at: usize,
    pub text: String,
    pub bounds: Option<Rect>,
    /// The control that it is, or is in.
    pub control: Option<usize>,
    /// It is a part of running text, where a word is mentioned and names nothing.
    pub is_prose: bool,
    /// The next text from the same line of a template.
    next_alike: Option<usize>,
}

impl Passage {
    pub(super) fn new(at: usize, text: String, bounds: Option<Rect>, control: Option<usize>) -> Self {
        Self { at, text, bounds, control, is_prose: false, next_alike: None }
    }
}

/// The controls that follow a text as if it were their title, whatever its markup.
pub(crate) struct Lead {
    /// The first few that stand together.
    pub near: Range<usize>,
    /// All, up to the next such text.
    pub far: Range<usize>,
}

impl Scene {
    /// Works out what each passage is from the others.
    pub(super) fn relate_passages(&mut self) {
        let (mut blocks, mut later) = (HashMap::<usize, (usize, bool)>::default(), HashMap::default());
        let Self { passages, nodes, .. } = self;
        let shape = |at: usize| nodes.get(at).copied().unwrap_or_default();
        for passage in passages.iter_mut().rev() {
            passage.next_alike = later.insert(shape(passage.at).slot, passage.at);
            let (words, has_stop) = blocks.entry(shape(passage.at).block).or_default();
            if passage.control.is_none() {
                *words += passage.text.split(' ').count();
                *has_stop |= passage.text.ends_with(['.', '!', '?']);
            }
        }
        for passage in passages.iter_mut().filter(|it| !shape(it.at).in_heading) {
            let (words, has_stop) = blocks.get(&shape(passage.at).block).copied().unwrap_or_default();
            passage.is_prose = words >= PROSE_WORDS[usize::from(!has_stop)];
        }
    }

    /// What a text heads: the rest of each element that it opens, as far as the next text of its kind.
    pub(crate) fn led_by(&self, passage: &Passage) -> Option<Lead> {
        let start = self.span(passage.control.unwrap_or(passage.at)).end;
        let apart = |next| self.lineage(next).take_while(|outer| !self.span(*outer).contains(&passage.at)).last();
        let limit = passage.next_alike.and_then(apart).unwrap_or(usize::MAX);
        let mut lead: Option<Lead> = None;
        for (head, outer) in self.lineage(passage.at).zip(self.lineage(passage.at).skip(1).map(|at| self.span(at))) {
            // A title that has a sibling like it may have more beside it, such as a rank and a date.
            let has_sibling = outer.contains(&limit);
            let is_title = self.passages_in(self.span(head)).len() <= if has_sibling { 8 } else { 3 };
            if !is_title || self.passages_in(head..passage.at).len() > 1 {
                break;
            }
            let far = start..outer.end.min(limit).max(start);
            if self.controls_in(far.clone()) > 0 {
                let near = lead.map(|it| it.near).filter(|near| self.controls_in(near.clone()) > 1);
                lead = Some(Lead { near: near.unwrap_or_else(|| far.clone()), far });
            }
            if has_sibling {
                break;
            }
        }
        lead
    }

    /// Whether a text is the title of the controls in a range, and neither one of their kind nor another record.
    pub(crate) fn is_title_of(&self, passage: &Passage, range: &Range<usize>) -> bool {
        let Some(first) = self.control_from(range.start).map(|id| id.index()) else { return false };
        let is_sibling = passage.control.is_some_and(|own| {
            self.shape(own).parent == self.shape(first).parent || self.controls_in(range.clone()) < 2
        });
        let is_another_record = self.lists.around(passage.at).any(|(part, _)| {
            let is_other = |row: super::RowId| row.list == part.row.list && row != part.row;
            self.passages_in(part.range.clone()).len() > 1 && self.records_around(first).any(is_other)
        });
        !passage.is_prose && !is_sibling && !is_another_record
    }
}
