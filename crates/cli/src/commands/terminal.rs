//! Attends a call on behalf of the person at the terminal, if there is one.

use std::io::{self, IsTerminal, Write};

use tabwire_tools::Progress;

use crate::{
    output::Printed,
    sessions::call::{Event, Running},
};

pub(crate) async fn attend(mut call: Running) -> Printed {
    let mut meter = Meter::default();
    loop {
        match call.next().await {
            Event::Done(printed) => return printed,
            Event::Progress(progress) => meter.show(progress),
            Event::Question(question) => {
                meter = Meter::default();
                let prompt = prompt(&question.text);
                question.settle(ask(prompt)).await;
            }
        }
    }
}

/// A question may quote an action's arguments, which must not be able to redraw it.
fn prompt(question: &str) -> String {
    let plain: String = question.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("{plain} [y/N] ")
}

/// Standard input may be a script, so the answer is read from the terminal itself.
#[cfg(unix)]
async fn ask(prompt: String) -> Option<bool> {
    use std::{fs::File, io::Read, time::Duration};

    use rustix::fs::{Mode, OFlags};

    /// The terminal is polled: a blocking read could not be given up, and macOS cannot wait on `/dev/tty`.
    const POLL: Duration = Duration::from_millis(30);

    if !io::stderr().is_terminal() {
        return None;
    }
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let mut terminal = File::from(rustix::fs::open("/dev/tty", flags, Mode::empty()).ok()?);
    io::stderr().write_all(prompt.as_bytes()).ok()?;
    let mut line = [0; 4096];
    loop {
        match terminal.read(&mut line) {
            Ok(length) => return Some(matches!(&*line[..length].trim_ascii().to_ascii_lowercase(), b"y" | b"yes")),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => tokio::time::sleep(POLL).await,
            Err(_) => return None,
        }
    }
}

#[cfg(not(unix))]
async fn ask(_prompt: String) -> Option<bool> {
    None
}

/// A line that counts a download up, and is gone afterwards.
#[derive(Default)]
struct Meter {
    shown: bool,
}

impl Meter {
    fn show(&mut self, Progress { done, total, .. }: Progress) {
        if io::stderr().is_terminal() {
            let total = total.map(|total| format!(" of {}", total >> 10)).unwrap_or_default();
            self.shown = write!(io::stderr(), "\r{}{total} KiB", done >> 10).is_ok();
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
        assert_eq!(super::prompt("Import a\r\x1b[2Kb?"), "Import a  [2Kb? [y/N] ");
    }
}
