//! Gives the program the same start on every system.

use std::process::ExitCode;

#[cfg(unix)]
pub(crate) fn start(program: fn() -> ExitCode) -> ExitCode {
    program()
}

#[cfg(windows)]
#[allow(unsafe_code, reason = "the standard library cannot keep a handle from a child")]
pub(crate) fn start(program: fn() -> ExitCode) -> ExitCode {
    use std::{io, os::windows::io::AsRawHandle, thread};

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    /// What the main thread has on Linux and macOS. On Windows it has 1 MiB.
    const STACK_BYTES: usize = 8 << 20;

    // Every child would inherit these, and whoever reads our output would wait until the background process has ended.
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the call only clears a flag, and fails harmlessly on a handle that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    match thread::Builder::new().name("main".into()).stack_size(STACK_BYTES).spawn(program) {
        Ok(running) => running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => program(),
    }
}
