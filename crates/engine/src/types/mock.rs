//! Answers that take the place of a server's.

use std::collections::BTreeMap;

use serde::Serialize;

/// An answer for the requests whose address matches a pattern.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mock {
    /// A part of the address, or all of it with `*` for any text. The query may be left out.
    pub url: String,
    /// Only requests with this method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// The status of the answer.
    pub status: u16,
    /// Its headers. Without a `Content-Type`, one is chosen by the body and the address.
    #[serde(skip)]
    pub headers: BTreeMap<String, String>,
    /// Its body.
    #[serde(skip)]
    pub body: String,
    /// The request fails as if the network were down.
    pub abort: bool,
    /// How many requests it has answered.
    pub hits: usize,
}

impl Mock {
    /// An empty answer with the status 200.
    pub fn new(url: impl Into<String>) -> Self {
        let (headers, body) = Default::default();
        Self { url: url.into(), method: None, status: 200, headers, body, abort: false, hits: 0 }
    }
}
