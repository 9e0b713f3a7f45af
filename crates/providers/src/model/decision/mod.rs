//! Decision models that speak the System One API: Jev, Clef and compatible local servers.

#![cfg_attr(not(feature = "clairic"), allow(dead_code, unused_imports, reason = "only Clairic asks yes or no"))]

mod answers;
mod chooser;
#[cfg(feature = "clairic")]
mod clairic;
mod question;
mod route;

use std::{sync::Arc, time::Duration};

use serde_json::{Map, Value};

use super::{
    client::{Access, Post, Service},
    error::ModelError,
};
use question::{Decided, Question};
use route::Enveloped;

#[cfg(feature = "clairic")]
pub use clairic::Clairic;
pub use route::Route;

/// What one image is allowed to take of the input limit.
pub(crate) const IMAGE_TOKENS: usize = 3000;
const HOSTED_TIMEOUT: Duration = Duration::from_secs(10);
/// A self-hosted server may still be loading the model, or running it on a CPU.
const OWN_TIMEOUT: Duration = Duration::from_secs(60);

/// A decision model. [`Rounds`](tabwire_targeting::hosted::Rounds) makes a classifier of it.
///
/// Clones share their connections, and stop together once the key has been refused.
#[derive(Clone, Debug)]
pub struct SystemOne {
    service: Arc<Service>,
    route: Route,
    model: String,
    input_tokens: usize,
    sees_images: bool,
}

impl SystemOne {
    /// The route's usual model, or `model`. Nothing is sent yet, and a missing key is reported by the first call.
    pub fn new(route: Route, model: Option<&str>, access: &Access) -> Self {
        let name = model.map_or_else(|| route.name().to_owned(), |model| format!("{}:{model}", route.name()));
        let model = model.unwrap_or(route.usual_model()).to_owned();
        Self {
            service: Arc::new(Service::new(name, &route.vendor(), access)),
            input_tokens: access.input_tokens.unwrap_or(route.input_tokens()),
            // Jev has seen images since 1.14.
            sees_images: if route == Route::Compatible { access.images } else { !model.contains("jev-1.13") },
            route,
            model,
        }
    }

    /// One answer for each question, in order.
    async fn decide(
        &self,
        state: Map<String, Value>,
        questions: &[Question],
        jpeg: Option<&[u8]>,
    ) -> Result<Vec<Decided>, ModelError> {
        let request = self.route.request(&self.model, state, questions, jpeg);
        let post = Post {
            path: request.path,
            headers: &request.headers,
            body: request.body,
            timeout: if self.route == Route::Compatible { OWN_TIMEOUT } else { HOSTED_TIMEOUT },
            resend: self.route.resend(),
        };
        self.service.post(post, |reply: Enveloped<question::Answer>| question::read(questions, reply.answers()?)).await
    }
}
