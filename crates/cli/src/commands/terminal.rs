//! Waits for a call to finish, showing its progress and asking its questions on the terminal, if there is one.

use std::io::{self, IsTerminal, Write};

use tabwire_tools::Progress;

use crate::sessions::query::{Answer, Query};
use crate::{
    output::Printed,
    platform::terminal,
    sessions::call::{Event, Running},
};
use tabwire_engine::Consent;

pub(crate) async fn attend(mut call: Running) -> Printed {
    let mut meter = Meter::default();
    loop {
        match call.next().await {
            Event::Done(printed) => return printed,
            Event::Progress(progress) => meter.show(progress),
            Event::Question(question) => {
                meter = Meter::default();
                if let Query::Consent(asked) = &question.query {
                    let (typed, may_remember) =
                        (terminal::ask(prompt(&asked.text, asked.may_remember)), asked.may_remember);
                    question.settle(async { Some(Answer::Consent(consent(&typed.await?, may_remember))) }).await;
                }
            }
            Event::Notice(notice) => crate::sessions::process::print_notes(&[notice]),
        }
    }
}

/// Removes control characters, because a question may quote an action's arguments, which could redraw the prompt.
fn prompt(question: &str, may_remember: bool) -> String {
    let plain: String = question.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("{plain} [y/N{}] ", if may_remember { "/always" } else { "" })
}

fn consent(typed: &str, may_remember: bool) -> Consent {
    match &*typed.trim().to_lowercase() {
        "y" | "yes" => Consent::Yes,
        "a" | "always" if may_remember => Consent::Always,
        _ => Consent::No,
    }
}

/// A line on the terminal that shows a call's progress, and is erased on drop.
#[derive(Default)]
struct Meter {
    shown: bool,
}

impl Meter {
    fn show(&mut self, Progress { done, total, counts_rows, .. }: Progress) {
        if io::stderr().is_terminal() {
            let (divisor, unit) = if counts_rows { (1, "rows") } else { (1024, "KiB") };
            let total = total.map(|total| format!(" of {}", total / divisor)).unwrap_or_default();
            self.shown = write!(io::stderr(), "\r{}{total} {unit}", done / divisor).is_ok();
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if self.shown {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_question_cannot_move_the_cursor() {
        assert_eq!(super::prompt("Import a\r\x1b[2Kb?", false), "Import a  [2Kb? [y/N] ");
    }
}
