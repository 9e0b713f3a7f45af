//! Systems without Unix sockets, where no daemon listens and none can be started.
//!
//! No connection is ever made here. The TCP types only give the callers something to compile against.

pub(crate) use std::net::TcpStream as BlockingStream;
use std::{
    io::{self, ErrorKind},
    path::Path,
    process::Command,
};

pub(crate) use tokio::net::{
    TcpListener as Listener, TcpStream as Stream,
    tcp::{OwnedReadHalf as ReadHalf, OwnedWriteHalf as WriteHalf},
};

pub(crate) const IS_SUPPORTED: bool = false;

pub(super) fn connect(_socket: &Path) -> io::Result<BlockingStream> {
    Err(ErrorKind::NotFound.into())
}

pub(super) fn command_listening_on(_socket: &Path) -> io::Result<Command> {
    Err(ErrorKind::Unsupported.into())
}

pub(crate) fn inherited_listener() -> io::Result<Listener> {
    Err(ErrorKind::Unsupported.into())
}

pub(crate) fn duplicate(_stream: &Stream) -> io::Result<BlockingStream> {
    Err(ErrorKind::Unsupported.into())
}

pub(super) fn file_id(_path: &Path) -> Option<u64> {
    None
}
