//! Stands in for the local answerer in a build that leaves it out.

use async_trait::async_trait;
use tabwire_targeting::ask::{Answerer, Answers, AskError, Request};

use crate::types::error::Result;

#[derive(Debug)]
pub(super) struct NoAnswerer;

#[async_trait]
impl Answerer for NoAnswerer {
    async fn answer(&self, _request: Request<'_>) -> Result<Answers, AskError> {
        Err(AskError::NotConfigured("set Config::answerer, or build with the feature local-ask".to_owned()))
    }
}
