//! Writes Markdown: white space, line prefixes and inline marks.

use crate::text::is_unreadable;

/// Lists and quotes nested deeper than this are not indented further.
const MAX_NESTING: usize = 10;

/// The separator that must be written before the next text.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    #[default]
    None,
    Space,
    Line,
    Block,
}

/// What starts the lines of a list item or a quote.
struct Prefix {
    first: Option<String>,
    rest: String,
}

/// A pair of delimiters. It is opened by the first text inside it, so that an empty element writes nothing.
struct Mark {
    open: &'static str,
    close: String,
    written: bool,
}

#[derive(Default)]
pub(super) struct Writer {
    out: String,
    gap: Gap,
    prefixes: Vec<Prefix>,
    marks: Vec<Mark>,
    heading: Option<usize>,
    /// How many open elements keep their content on one line, as headings and cells do.
    one_line: usize,
    has_line: bool,
    /// The text is a table cell's, whose lines are joined by `<br>`.
    is_cell: bool,
}

impl Writer {
    pub(super) fn finish(self) -> String {
        self.out
    }

    pub(super) fn gap(&mut self, gap: Gap) {
        let is_in_item = self.prefixes.last().is_some_and(|prefix| prefix.rest.starts_with(' '));
        let widest = match () {
            _ if self.one_line > usize::from(self.is_cell) => Gap::Space,
            _ if is_in_item => Gap::Line,
            _ => Gap::Block,
        };
        self.gap = self.gap.max(gap.min(widest));
    }

    /// A `br`. Two in a row end a paragraph.
    pub(super) fn line_break(&mut self) {
        self.gap(if self.gap >= Gap::Line { Gap::Block } else { Gap::Line });
    }

    pub(super) fn start_cell(&mut self) {
        (self.is_cell, self.one_line) = (true, 1);
    }

    pub(super) fn start_heading(&mut self, level: usize) {
        self.heading = Some(level).filter(|_| self.one_line == 0).or(self.heading);
        self.one_line += 1;
    }

    pub(super) fn end_heading(&mut self) {
        self.one_line = self.one_line.saturating_sub(1);
        self.heading = self.heading.filter(|_| self.one_line > 0);
    }

    pub(super) fn is_one_line(&self) -> bool {
        self.one_line > 0
    }

    /// Starts a list item or quote. Returns false if it cannot be nested here, in which case `end_prefix` must not be
    /// called.
    pub(super) fn start_prefix(&mut self, first: String, rest: String) -> bool {
        let fits = self.prefixes.len() < MAX_NESTING && self.one_line == 0;
        self.prefixes.extend(fits.then_some(Prefix { first: Some(first), rest }));
        fits
    }

    pub(super) fn end_prefix(&mut self) {
        self.prefixes.pop();
    }

    /// Starts an inline mark. Returns false if that mark is already open, in which case `end_mark` must not be called.
    pub(super) fn start_mark(&mut self, open: &'static str, close: String) -> bool {
        let is_new = self.marks.iter().all(|mark| mark.open != open) && (self.heading.is_none() || open != "**");
        self.marks.extend(is_new.then_some(Mark { open, close, written: false }));
        is_new
    }

    pub(super) fn end_mark(&mut self) {
        if let Some(mark) = self.marks.pop().filter(|mark| mark.written) {
            self.out.push_str(&mark.close);
        }
    }

    /// Writes a page's text, with white space folded unless its lines are kept.
    pub(super) fn text(&mut self, text: &str, keeps_lines: bool) {
        for piece in text.split_inclusive(char::is_whitespace) {
            let word: String = piece.chars().filter(|c| !c.is_whitespace() && !is_unreadable(*c)).collect();
            if !word.is_empty() {
                let starts_line = self.one_line == 0 && (!self.has_line || self.gap >= Gap::Line);
                self.flush();
                self.push_escaped(&word, starts_line);
            }
            match piece.chars().next_back() {
                Some('\n') if keeps_lines => self.line_break(),
                Some(last) if last.is_whitespace() => self.gap(Gap::Space),
                _ => {}
            }
        }
    }

    /// Writes Markdown as it is, within a line.
    pub(super) fn raw(&mut self, markdown: &str) {
        self.flush();
        self.out.push_str(markdown);
    }

    /// Writes whole lines as they are, as a block.
    pub(super) fn block<'a>(&mut self, lines: impl Iterator<Item = &'a str>) {
        self.gap(Gap::Block);
        for line in lines {
            self.gap(Gap::Line);
            self.flush_gap();
            self.out.push_str(line);
        }
        self.gap(Gap::Block);
    }

    /// Escapes only what would turn text into structure, since every backslash costs the reader a token.
    fn push_escaped(&mut self, word: &str, starts_line: bool) {
        let is_made_of = |set: &str| word.chars().all(|c| set.contains(c));
        let is_ordinal = word.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u32>().is_ok());
        if starts_line
            && (is_made_of("#")
                || is_made_of("-+*=_")
                || word.starts_with(['>', '|'])
                || word.starts_with("```")
                || word.starts_with("~~~"))
        {
            self.out.push('\\');
        }
        let in_link = self.marks.iter().any(|mark| mark.open == "[" && mark.written);
        for c in word.chars() {
            let would_link = c == '(' && self.out.ends_with(']');
            if would_link
                || (in_link && matches!(c, '[' | ']' | '\\'))
                || (starts_line && is_ordinal && !c.is_ascii_digit())
            {
                self.out.push('\\');
            }
            self.out.push(c);
        }
    }

    fn flush(&mut self) {
        self.flush_gap();
        for mark in self.marks.iter_mut().filter(|mark| !mark.written && !mark.close.is_empty()) {
            if mark.open == "[" && self.out.ends_with('!') {
                self.out.insert(self.out.len() - 1, '\\');
            }
            self.out.push_str(mark.open);
            mark.written = true;
        }
    }

    fn flush_gap(&mut self) {
        let gap = std::mem::take(&mut self.gap);
        if self.has_line && (gap < Gap::Line || self.is_cell) {
            self.out.push_str(match gap {
                Gap::None => "",
                Gap::Space => " ",
                Gap::Line | Gap::Block => "<br>",
            });
            return;
        }
        if self.has_line {
            // Marks cannot span lines. Emphasis starts again; a link around a whole card is written once.
            for mark in self.marks.iter_mut().rev().filter(|mark| mark.written) {
                self.out.push_str(&mark.close);
                mark.written = false;
                if mark.open == "[" {
                    mark.close.clear();
                }
            }
            self.out.push('\n');
            if gap == Gap::Block {
                let started = self.prefixes.iter().filter(|prefix| prefix.first.is_none());
                self.out.push_str(started.map(|prefix| prefix.rest.as_str()).collect::<String>().trim_end());
                self.out.push('\n');
            }
        }
        self.has_line = true;
        for prefix in &mut self.prefixes {
            self.out.push_str(prefix.first.take().as_ref().unwrap_or(&prefix.rest));
        }
        if let Some(level) = self.heading {
            self.out.extend(std::iter::repeat_n('#', level).chain([' ']));
        }
    }
}
