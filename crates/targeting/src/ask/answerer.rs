//! The trait for anything that can answer questions about a page.

use std::fmt::Debug;

use super::{answer::Answers, field::Field, page::Page};

/// Questions about one page.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The questions, each of which has passed [`Field::check`].
    pub fields: &'a [Field],
    /// The page.
    pub page: &'a Page,
    /// A JPEG of the viewport, only ever given to an answerer that [sees images](Answerer::sees_images).
    pub image: Option<&'a [u8]>,
}

impl<'a> Request<'a> {
    /// A request without an image.
    pub fn new(fields: &'a [Field], page: &'a Page) -> Self {
        Self { fields, page, image: None }
    }
}

/// Why there are no answers. No message holds a key or a page's text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AskError {
    /// The answerer lacks a key or a model for these fields, or its key was refused.
    #[error("{0}")]
    NotConfigured(String),
    /// The model could not be reached, or its reply could not be used.
    #[error("{0}")]
    Failed(String),
    /// An image was given to an answerer that reads only text.
    #[error("the answerer reads only text")]
    VisualUnsupported,
}

/// Answers typed questions about a page. Implement it with `#[async_trait]`.
///
/// A call may compute for a while without yielding, so poll it on a thread that may block.
#[async_trait::async_trait]
pub trait Answerer: Debug + Send + Sync {
    /// Whether a request may carry an image.
    fn sees_images(&self) -> bool {
        false
    }

    /// Answers every field, with no value where the page does not say.
    async fn answer(&self, request: Request<'_>) -> Result<Answers, AskError>;
}
