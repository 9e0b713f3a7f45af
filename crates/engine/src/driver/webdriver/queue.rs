//! The session's one queue of commands, and the window and frame that they apply to.

use fantoccini::{
    Client,
    elements::{Element, ElementRef},
    error::{CmdError, ErrorStatus},
    wd::WindowHandle,
};
use tokio::sync::Mutex;

use crate::{text::shortened, types::Result};

const MAX_REASON_CHARS: usize = 500;

/// A window, and the path of frame elements from its top document down to one frame.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Place {
    pub window: String,
    pub frames: Vec<ElementRef>,
}

/// Why a command failed.
#[derive(Debug)]
pub(super) enum Fault {
    /// A dialog is open.
    Dialog,
    /// The window, frame or element has gone.
    Gone,
    /// The session is over, or its server cannot be reached.
    Ended,
    Unsupported(String),
    Other(String),
}

impl From<CmdError> for Fault {
    fn from(error: CmdError) -> Self {
        use ErrorStatus::*;
        match error {
            CmdError::Standard(error) => match error.error {
                UnexpectedAlertOpen => Self::Dialog,
                NoSuchWindow | NoSuchFrame | NoSuchElement | NoSuchAlert | StaleElementReference => Self::Gone,
                InvalidSessionId => Self::Ended,
                UnknownCommand | UnknownMethod | UnsupportedOperation => {
                    Self::Unsupported(shortened(&error.message, MAX_REASON_CHARS))
                }
                _ => Self::Other(shortened(&error.message, MAX_REASON_CHARS)),
            },
            CmdError::Failed(_) | CmdError::FailedC(_) | CmdError::Lost(_) => Self::Ended,
            other => Self::Other(shortened(&other.to_string(), MAX_REASON_CHARS)),
        }
    }
}

pub(super) struct CommandQueue {
    /// The raw client, for commands that do not depend on the selected window.
    pub client: Client,
    /// The window and frame that the server has selected, or `None` if that is unknown.
    place: Mutex<Option<Place>>,
}

impl CommandQueue {
    pub(super) fn new(client: Client) -> Self {
        Self { client, place: Mutex::default() }
    }

    /// Switches to `wanted` and runs `commands` there. A mutex keeps other callers' commands from coming in between.
    pub(super) async fn at<T, F>(&self, wanted: &Place, commands: impl FnOnce(Client) -> F) -> Result<T, Fault>
    where
        F: Future<Output = Result<T, CmdError>>,
    {
        let mut place = self.place.lock().await;
        // The place is cleared first, so that it counts as unknown if this future is dropped half way through the
        // switch.
        let from = place.take().filter(|from| from.window == wanted.window);
        let is_near = match from {
            Some(from) => self.walk(&from.frames, &wanted.frames).await.is_ok(),
            None => false,
        };
        if !is_near {
            let window = WindowHandle::try_from(wanted.window.clone()).map_err(|_| Fault::Gone)?;
            self.client.switch_to_window(window).await?;
            self.walk(&[], &wanted.frames).await?;
        }
        *place = Some(wanted.clone());
        let result = commands(self.client.clone()).await.map_err(Fault::from);
        if matches!(result, Err(Fault::Gone)) {
            *place = None;
        }
        result
    }

    async fn walk(&self, from: &[ElementRef], to: &[ElementRef]) -> Result<(), CmdError> {
        let shared = from.iter().zip(to).take_while(|(from, to)| from == to).count();
        for _ in shared..from.len() {
            self.client.enter_parent_frame().await?;
        }
        for frame in to.iter().skip(shared) {
            Element::from_element_id(self.client.clone(), frame.clone()).enter_frame().await?;
        }
        Ok(())
    }

    /// Marks the selected frame as unknown. Some servers switch to the top document by themselves when a frame is
    /// removed.
    pub(super) async fn doubt_place(&self) {
        *self.place.lock().await = None;
    }
}
