//! The background process, on systems without Unix sockets.

use std::process::ExitCode;

use tabwire_engine::{Code, Error, Result};

use crate::{
    call::{Attendant, Errand},
    output::Printed,
    settings::Settings,
    standing::Standing,
};

#[derive(Clone)]
#[expect(dead_code, reason = "there is no process to tell")]
pub(crate) struct Client {
    pub(crate) id: String,
    pub(crate) used_process: Option<u32>,
}

pub(crate) async fn send(
    errand: &Errand,
    _: &Settings,
    _: Client,
    _: &Attendant,
) -> Result<Option<(Printed, Option<u32>)>> {
    if errand.needs_browser() { Err(unsupported()) } else { Ok(None) }
}

/// There is no process that could have left anything.
pub(crate) struct Remains;

impl Remains {
    pub(crate) fn of(_: &Settings) -> Option<Self> {
        None
    }

    pub(crate) fn brief(&self, _: &tabwire_engine::Session, _: &mut Errand) {}

    pub(crate) fn forget(&self) -> Result<()> {
        Ok(())
    }
}

pub(crate) fn running(_: &Settings) -> Result<Vec<(String, Option<Standing>)>> {
    Ok(Vec::new())
}

pub(crate) fn serve() -> Result<ExitCode> {
    Err(unsupported())
}

fn unsupported() -> Error {
    Error::new(Code::Unsupported, "this system cannot keep a browser between commands")
        .hint("use tabwire run or tabwire mcp, without --session")
}
