//! Asks the person at the terminal a question.

/// Returns the line that they type, or `None` if there is no terminal. It reads `/dev/tty`, because standard input may be a script.
#[cfg(unix)]
pub(crate) async fn ask(prompt: String) -> Option<String> {
    use std::{
        fs::File,
        io::{self, IsTerminal, Read, Write},
        time::Duration,
    };

    use rustix::fs::{Mode, OFlags};

    /// The terminal is polled, because a blocking read cannot be cancelled and macOS cannot wait for events on
    /// `/dev/tty`.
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
            Ok(length) => return Some(String::from_utf8_lossy(&line[..length]).into_owned()),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => tokio::time::sleep(POLL).await,
            Err(_) => return None,
        }
    }
}

/// Returns the line that they type, or `None` if there is no console. It reads `CONIN$`, because standard input may be
/// a script.
#[cfg(windows)]
#[allow(unsafe_code, reason = "the standard library cannot cancel a read")]
pub(crate) async fn ask(prompt: String) -> Option<String> {
    use std::{
        fs::File,
        io::{self, IsTerminal, Read, Write},
        os::windows::io::AsRawHandle,
        sync::Arc,
    };

    /// Ends the read when the question is withdrawn, so that it does not take the answer to the next one.
    struct Reading(Arc<File>);

    impl Drop for Reading {
        fn drop(&mut self) {
            // SAFETY: the handle is open.
            unsafe { windows_sys::Win32::System::IO::CancelIoEx(self.0.as_raw_handle(), std::ptr::null()) };
        }
    }

    if !io::stderr().is_terminal() {
        return None;
    }
    let console = Arc::new(File::open("CONIN$").ok()?);
    io::stderr().write_all(prompt.as_bytes()).ok()?;
    let _reading = Reading(Arc::clone(&console));
    let read = tokio::task::spawn_blocking(move || {
        let mut line = [0; 4096];
        let length = (&*console).read(&mut line).ok()?;
        Some(String::from_utf8_lossy(&line[..length]).into_owned())
    });
    read.await.ok()?
}
