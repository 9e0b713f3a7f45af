//! Finds the actions in a script: JSON lines, pretty-printed objects, or arrays of objects.
//!
//! A line with brackets left open is either the start of a longer action or a line that was cut. The lines after it
//! tell which, so that a cut line spoils no other, and no step of a broken batch or array runs by itself.

use std::{collections::VecDeque, io, time::Duration};

use serde_json::Value;
use tabwire_engine::{Code, Error, Result};

use super::lines::{Line, Lines};
use crate::{
    json::{self, MAX_MESSAGE_BYTES, MAX_VALUES, Scanner},
    platform::Input,
};

/// How long to wait for the rest of an incomplete action. The wait is short, because a program that sent a truncated
/// line is blocked until it gets an answer.
const CONTINUATION_TIMEOUT: Duration = Duration::from_millis(200);
/// The longer wait after a line that ends in an opening bracket, which probably starts a pretty-printed action.
const BLOCK_TIMEOUT: Duration = Duration::from_secs(2);
/// serde_json parses nothing deeper.
const MAX_DEPTH: usize = 128;
/// Each value takes at most a line that opens it and a line that closes it.
const MAX_LINES: usize = 2 * MAX_VALUES + 2;

pub(super) struct Script {
    lines: Lines,
    /// Whether the input is interactive, such as a pipe, so that the writer may be waiting for an answer.
    is_live: bool,
    /// Lines that were read ahead, and turned out not to continue an action.
    unread: VecDeque<Line>,
    actions: std::vec::IntoIter<Value>,
    /// Where the latest action, or its array, begins.
    pub(super) line_number: u64,
    /// Whether an array, or an action of several lines, could not be read.
    pub(super) is_broken: bool,
}

/// The lines of one action or array.
#[derive(Default)]
struct Block {
    lines: Vec<Line>,
    scanner: Scanner,
    bytes: usize,
}

impl Script {
    pub(super) fn new(input: Input, is_live: bool) -> Self {
        let (lines, actions) = (Lines::new(input), Vec::new().into_iter());
        Self { lines, is_live, unread: VecDeque::new(), actions, line_number: 0, is_broken: false }
    }

    /// Returns the next action, or the error for text that is not valid JSON. `None` marks the end of the script.
    pub(super) async fn next(&mut self) -> io::Result<Option<Result<Value>>> {
        loop {
            if let Some(action) = self.actions.next() {
                return Ok(Some(Ok(action)));
            }
            let Some(first) = self.next_line(None).await? else { return Ok(None) };
            self.line_number = first.number;
            let is_array = first.opens_array();
            let block = self.read_block(first).await?;
            match block.parse(self.line_number) {
                Ok(actions) => self.actions = actions.into_iter(),
                Err(error) => {
                    self.is_broken |= is_array || block.lines.len() > 1;
                    return Ok(Some(Err(error)));
                }
            }
        }
    }

    /// The next line that is not blank. `None` at the end, or if none has begun within `timeout`.
    async fn next_line(&mut self, timeout: Option<Duration>) -> io::Result<Option<Line>> {
        if let Some(line) = self.unread.pop_front() {
            return Ok(Some(line));
        }
        loop {
            let line = match timeout {
                None => self.lines.next().await?,
                Some(timeout) => match tokio::time::timeout(timeout, self.lines.next()).await {
                    Ok(line) => line?,
                    Err(_) if self.lines.is_within_line() => continue,
                    Err(_) => None,
                },
            };
            if line.as_ref().is_none_or(|line| !line.content().is_empty() || line.text.len() > MAX_MESSAGE_BYTES) {
                return Ok(line);
            }
        }
    }

    async fn read_block(&mut self, first: Line) -> io::Result<Block> {
        let (indent, is_array) = (first.indent(), first.opens_array());
        let may_go_on = matches!(first.content(), [b'{' | b'[', ..]) && first.text.len() <= MAX_MESSAGE_BYTES;
        let (mut block, mut line) = (Block::default(), first);
        loop {
            let (is_nested, last_byte) = (line.indent() > indent, line.content().last().copied());
            block.push(line);
            if !may_go_on || block.scanner.depth == 0 {
                return Ok(block);
            }
            let timeout = if matches!(last_byte, Some(b'{' | b'[')) { BLOCK_TIMEOUT } else { CONTINUATION_TIMEOUT };
            let Some(next) = self.next_line((self.is_live && !is_nested).then_some(timeout)).await? else { break };
            let starts_action = next.content().starts_with(b"{")
                && !matches!(last_byte, Some(b'[' | b',' | b':'))
                && (next.indent() <= indent || block.lines.len() == 1);
            if !is_array && (starts_action || block.scanner.depth > MAX_DEPTH) {
                self.unread.push_front(next);
                break;
            }
            line = next;
        }
        // The brackets never closed. Lines that do not look like part of this action are put back, to be read again.
        let stands_alone = |line: &Line| line.indent() <= indent && !matches!(line.content(), [b'}' | b']' | b'"', ..]);
        if let Some(at) = block.lines.iter().skip(1).position(stands_alone).filter(|_| !is_array && block.is_whole()) {
            block.lines.drain(at + 1..).rev().for_each(|line| self.unread.push_front(line));
        }
        Ok(block)
    }
}

impl Line {
    /// The line without surrounding white space. Scripts get concatenated, so a byte-order mark is dropped from any
    /// line.
    fn content(&self) -> &[u8] {
        self.unmarked().trim_ascii()
    }

    fn unmarked(&self) -> &[u8] {
        self.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.text)
    }

    fn indent(&self) -> usize {
        self.unmarked().len() - self.unmarked().trim_ascii_start().len()
    }

    fn opens_array(&self) -> bool {
        self.content().strip_prefix(b"[").is_some_and(|rest| matches!(rest.trim_ascii_start(), [] | [b'{', ..]))
    }
}

impl Block {
    /// Adds a line. Once the block is over a size limit, lines are only scanned for its end and are not stored.
    fn push(&mut self, line: Line) {
        self.scanner.feed_line(&line.text);
        self.bytes = if self.lines.len() < MAX_LINES { self.bytes.saturating_add(line.text.len()) } else { usize::MAX };
        if self.is_whole() {
            self.lines.push(line);
        }
    }

    fn is_whole(&self) -> bool {
        self.bytes <= MAX_MESSAGE_BYTES
    }

    /// Parses the block into actions. `start` is the number of its first line, for error messages.
    fn parse(&self, start: u64) -> Result<Vec<Value>> {
        let what = if self.lines.len() > 1 { format!("the JSON from line {start}") } else { format!("line {start}") };
        json::check_size(&what, self.bytes, self.scanner.values)?;
        let text = self.lines.iter().map(|line| {
            str::from_utf8(line.unmarked()).ok().filter(|text| !text.contains('\0')).ok_or_else(|| {
                Error::new(Code::InvalidArguments, format!("line {} is not UTF-8", line.number))
                    .hint("save the input as UTF-8, or as UTF-16 with a byte-order mark")
            })
        });
        let text = text.collect::<Result<Vec<_>>>()?.join("\n");
        let text = text.trim_end();
        let parsed = serde_json::from_str(text).or_else(|error| match text.trim_start().starts_with('{') {
            // Objects that were copied out of an array still have their commas.
            true => serde_json::from_str(&format!("[{}]", text.strip_suffix(',').unwrap_or(text))).map_err(|_| error),
            false => Err(error),
        });
        match parsed {
            Ok(Value::Array(actions)) if actions.iter().any(Value::is_object) => Ok(actions),
            Ok(action) => Ok(vec![action]),
            Err(error) => {
                let number = self.lines.get(error.line().saturating_sub(1)).map_or(start, |line| line.number);
                let rest = if self.lines.len() > 1 { format!("; nothing in {what} ran") } else { String::new() };
                Err(Error::new(
                    Code::InvalidArguments,
                    format!("line {number} is not JSON: {}{rest}", json::fault(&error)),
                )
                .hint(r#"write one object a line, such as {"action":"open","url":"example.com"}, or an array of them"#))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncWriteExt;

    use super::*;

    /// Each action's `a`, or the start of its error; and whether the script is broken.
    async fn read(bytes: &[u8], piece_bytes: usize) -> (String, bool) {
        let ((mut writer, reader), bytes) = (tokio::io::duplex(piece_bytes), bytes.to_vec());
        tokio::spawn(async move { writer.write_all(&bytes).await });
        let (mut script, mut found) = (Script::new(Box::new(reader), false), Vec::new());
        while let Some(action) = script.next().await.unwrap() {
            let place = |error: Error| error.message.split(' ').take(2).collect::<String>();
            found.push(action.map_or_else(place, |action| action["a"].to_string()));
        }
        (found.join(" "), script.is_broken)
    }

    #[tokio::test]
    async fn every_layout_and_encoding_gives_the_same_actions() {
        for layout in [
            "{'a':1}\n\n{'a':'é😀}'}",
            "[{'a':1},{'a':'é😀}'}]\n",
            "[\n{'a':1},\n{'a':'é😀}'}\n]\n",
            "[\n  {\n    'a': 1\n  },\n\n  {\n    'a': 'é😀}'\n  }\n]",
            "{\n  'a': 1\n}\n{\n'a':\n'é😀}'\n}\n",
            "{\n  'a': 1\n}, {\n  'a': 'é😀}'\n},\n",
            "{'a':1,'steps':[\n{'a':3},\n{'a':4}\n]}\n\u{feff}{'a':'é😀}'}\n",
        ] {
            for line_end in ["\n", "\r\n", "\r"] {
                let plain = layout.replace('\'', "\"").replace('\n', line_end);
                let marked = format!("\u{feff}{plain}");
                let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
                for bytes in [plain.as_bytes(), marked.as_bytes(), &utf16(u16::to_le_bytes), &utf16(u16::to_be_bytes)] {
                    for piece_bytes in [1, 4096] {
                        assert_eq!(read(bytes, piece_bytes).await, ("1 \"é😀}\"".to_owned(), false), "{plain:?}");
                    }
                }
            }
        }
    }

    #[tokio::test]
    async fn a_cut_line_spoils_no_other_and_no_part_of_a_broken_block_runs() {
        for (text, found, is_broken) in [
            ("{'a':'cut\n{'a':2}\n{'a':3}", "line1 2 3", false),
            ("{'a':1,\n{'a':2}\n{'a':3}", "line1 2 3", false),
            ("{'a':[\n{'a':\nnonsense\n{'a':4}", "line1 line2 line3 4", false),
            ("{\n{'a':2}", "line1 2", false),
            ("[1,\n{'a':2}", "line1 2", false),
            ("{'a':'\\ud83d'}\n{'a':2}", "line1 2", false),
            ("[\n{'a':1}\n{'a':2}\n]", "line3", true),
            ("[\n{'a':1},\n{'a':2}", "line3", true),
            ("[{'a':1},]", "line1", true),
            ("{\n 'steps': [\n  {'a':1}\n  {'a':2}\n ]\n}\n{'a':3}", "line4 3", true),
            ("{\n 'a': 1\n{\n 'a': 2\n}", "line2 2", true),
        ] {
            assert_eq!(read(text.replace('\'', "\"").as_bytes(), 4096).await, (found.to_owned(), is_broken), "{text}");
        }
    }
}
