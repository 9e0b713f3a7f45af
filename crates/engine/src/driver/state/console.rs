//! A tab's bounded console log.

use std::collections::VecDeque;

use tabwire_policy::Redactor;
use tokio::time::Instant;

use crate::{
    text::shortened,
    types::{Console, ConsoleMessage, Level},
};

const MAX_MESSAGES: usize = 1000;
const MAX_MESSAGE_CHARS: usize = 2000;
/// Messages are stored longer than they are shown. A secret that spans the cut must be whole to be masked.
const MAX_KEPT_CHARS: usize = MAX_MESSAGE_CHARS + 4096;
const MAX_NEWS: usize = 3;
const MAX_NEWS_CHARS: usize = 200;

#[derive(Default)]
pub(crate) struct ConsoleLog {
    messages: VecDeque<(Instant, ConsoleMessage)>,
    dropped: usize,
    /// The first few distinct errors that no result has reported yet.
    news: Vec<String>,
    more_news: usize,
}

impl ConsoleLog {
    pub(crate) fn add(&mut self, level: Level, text: &str, source: &str) {
        if level == Level::Error {
            let line = shortened(text.lines().next().unwrap_or_default(), MAX_KEPT_CHARS);
            match self.news.contains(&line) {
                true => {}
                false if self.news.len() < MAX_NEWS => self.news.push(line),
                false => self.more_news += 1,
            }
        }
        if self.messages.len() >= MAX_MESSAGES {
            self.messages.pop_front();
            self.note_dropped(1);
        }
        let (text, source) = (shortened(text, MAX_KEPT_CHARS), shortened(source, MAX_MESSAGE_CHARS));
        self.messages.push_back((Instant::now(), ConsoleMessage { level, text, source }));
    }

    /// Counts messages that were evicted from the log, or that the page dropped before they were collected.
    pub(crate) fn note_dropped(&mut self, count: usize) {
        self.dropped = self.dropped.saturating_add(count);
    }

    /// Removes and returns the errors that no result has reported yet, masked and truncated.
    pub(crate) fn take_new_errors(&mut self, masks: &Redactor) -> Vec<String> {
        let mut news: Vec<_> =
            self.news.drain(..).map(|line| shortened(&masks.redact(&line), MAX_NEWS_CHARS)).collect();
        if self.more_news > 0 {
            news.push(format!("and {} more", std::mem::take(&mut self.more_news)));
        }
        news
    }

    /// The errors logged since `since`. The caller must mask and truncate them.
    pub(crate) fn errors_since(&self, since: Option<Instant>) -> Vec<ConsoleMessage> {
        let recent = self.messages.iter().filter(|(at, _)| since.is_none_or(|since| *at >= since));
        recent.map(|(_, message)| message).filter(|message| message.level == Level::Error).cloned().collect()
    }

    pub(crate) fn read(&mut self, least: Level, clear: bool, masks: &Redactor) -> Console {
        let shown = |message: &ConsoleMessage| ConsoleMessage {
            level: message.level,
            text: shortened(&masks.redact(&message.text), MAX_MESSAGE_CHARS),
            source: shortened(&masks.redact(&message.source), MAX_NEWS_CHARS),
        };
        let messages = self
            .messages
            .iter()
            .map(|(_, message)| message)
            .filter(|message| message.level >= least)
            .map(shown)
            .collect();
        let console = Console { messages, dropped: self.dropped };
        self.take_new_errors(masks);
        if clear {
            *self = Self::default();
        }
        console
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_the_newest_and_a_long_message_is_marked_as_cut() {
        let mut log = ConsoleLog::default();
        (0..1004).for_each(|number| log.add(Level::Info, &number.to_string(), ""));
        log.add(Level::Info, &"é".repeat(100_000), "");
        assert_eq!(log.messages[999].1.text.chars().count(), MAX_KEPT_CHARS + 1);
        let Console { messages, dropped } = log.read(Level::Debug, false, &Redactor::default());
        assert_eq!((messages.len(), dropped, &*messages[0].text), (1000, 5, "5"));
        assert_eq!(messages[999].text, "é".repeat(2000) + "…");
    }
}
