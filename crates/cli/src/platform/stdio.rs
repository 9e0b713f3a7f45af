//! Standard input and output without a thread between them and the runtime, where the system allows it.

use tokio::io::{AsyncRead, AsyncWrite};

pub(crate) type Input = Box<dyn AsyncRead + Send + Unpin>;

pub(crate) type Output = Box<dyn AsyncWrite + Send + Unpin>;

pub(crate) fn open() -> (Input, Output) {
    #[cfg(unix)]
    if let Some(pair) = sockets() {
        return pair;
    }
    let (input, output) = rmcp::transport::io::stdio_pipes();
    (Box::new(input), Box::new(output))
}

/// Node.js, which most MCP hosts run on, gives its children socket pairs where others give pipes.
#[cfg(unix)]
fn sockets() -> Option<(Input, Output)> {
    use std::os::{
        fd::{AsFd, BorrowedFd},
        unix::net::UnixStream,
    };

    let socket = |stream: BorrowedFd<'_>| {
        let socket = UnixStream::from(stream.try_clone_to_owned().ok()?);
        socket.local_addr().is_ok().then_some(socket)
    };
    let register = |socket: &UnixStream| {
        socket.set_nonblocking(true).and_then(|()| tokio::net::UnixStream::from_std(socket.try_clone()?)).ok()
    };
    let (input, output) = (socket(std::io::stdin().as_fd())?, socket(std::io::stdout().as_fd())?);
    if let (Some(input), Some(output)) = (register(&input), register(&output)) {
        return Some((Box::new(input), Box::new(output)));
    }
    // The fallback reads and writes these same sockets, and expects them to block.
    let _ = (input.set_nonblocking(false), output.set_nonblocking(false));
    None
}
