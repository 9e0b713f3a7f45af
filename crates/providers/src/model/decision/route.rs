//! What differs from one System One service to the next.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::question::{self, Question};
use crate::model::client::{Flaw, Key, Resend, Vendor, base64_of, jpeg_data_url};

pub(crate) const WORKERS_AI: Vendor = Vendor {
    base_url: Some("https://api.cloudflare.com/client/v4/accounts/{account}"),
    url_variable: None,
    key: Key::Required("CLOUDFLARE_API_TOKEN"),
};

/// Where a decision model runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// Jev at TypeSafe.
    TypeSafe,
    /// Jev on Vercel AI Gateway, where a slow request gets duplicates.
    Vercel,
    /// Jev on Cloudflare Workers AI.
    WorkersJev,
    /// Clef on Workers AI.
    Clef,
    /// Clef Flash on Workers AI.
    ClefFlash,
    /// Clef Omni on Workers AI.
    ClefOmni,
    /// Any server with `/v1/systemone`, such as llama.cpp or Ollama.
    Compatible,
}

pub(super) struct Request<'a> {
    pub(super) path: &'static str,
    pub(super) headers: Vec<(&'static str, &'a str)>,
    pub(super) body: Value,
}

impl Route {
    #[cfg(feature = "hosted")]
    pub(crate) const ALL: [Self; 7] =
        [Self::TypeSafe, Self::Vercel, Self::WorkersJev, Self::Clef, Self::ClefFlash, Self::ClefOmni, Self::Compatible];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::TypeSafe => "typesafe",
            Self::Vercel => "vercel",
            Self::WorkersJev => "workers-jev",
            Self::Clef => "clef",
            Self::ClefFlash => "clef-flash",
            Self::ClefOmni => "clef-omni",
            Self::Compatible => "systemone",
        }
    }

    pub(super) fn usual_model(self) -> &'static str {
        match self {
            Self::TypeSafe => "jev-latest",
            Self::Vercel => "typesafe-ai/jev",
            Self::WorkersJev => "typesafe/jev",
            Self::Clef | Self::ClefFlash | Self::ClefOmni => self.name(),
            Self::Compatible => "default",
        }
    }

    pub(super) fn input_tokens(self) -> usize {
        match self {
            Self::TypeSafe | Self::Vercel | Self::WorkersJev => 32_000,
            Self::Clef | Self::ClefOmni => 65_536,
            Self::ClefFlash => 24_576,
            Self::Compatible => 8_192,
        }
    }

    pub(super) fn resend(self) -> Resend {
        if self == Self::Vercel { Resend::Hedged } else { Resend::Once }
    }

    pub(super) fn vendor(self) -> Vendor {
        match self {
            Self::TypeSafe => Vendor {
                base_url: Some("https://api.typesafe.ai"),
                url_variable: Some("TYPESAFE_BASE_URL"),
                key: Key::Required("TYPESAFE_API_KEY"),
            },
            Self::Vercel => Vendor {
                base_url: Some("https://ai-gateway.vercel.sh"),
                url_variable: None,
                key: Key::Required("AI_GATEWAY_API_KEY"),
            },
            Self::WorkersJev | Self::Clef | Self::ClefFlash | Self::ClefOmni => WORKERS_AI,
            Self::Compatible => Vendor { base_url: None, url_variable: None, key: Key::Optional("SYSTEMONE_API_KEY") },
        }
    }

    fn path(self) -> &'static str {
        match self {
            Self::TypeSafe | Self::Compatible => "/v1/systemone",
            Self::Vercel => "/typesafe/v1/systemone",
            Self::WorkersJev => "/ai/run",
            Self::Clef => "/ai/run/@cf/cloudflare/clef",
            Self::ClefFlash => "/ai/run/@cf/cloudflare/clef-flash",
            Self::ClefOmni => "/ai/run/@cf/cloudflare/clef-omni",
        }
    }

    pub(super) fn request<'a>(
        self,
        model: &'a str,
        state: Map<String, Value>,
        questions: &[Question],
        jpeg: Option<&[u8]>,
    ) -> Request<'a> {
        let mut input = json!({"state": &state, "questions": question::write(questions, "noul")});
        let mut headers = Vec::new();
        match (self, jpeg) {
            (_, None) => {}
            (Self::Vercel, Some(jpeg)) => return gateway_request(model, state, questions, jpeg),
            (Self::TypeSafe | Self::WorkersJev, Some(jpeg)) => {
                // The image replaces its key wherever that occurs, so no page may be able to guess it.
                let key = format!("image_{:016x}", RandomState::new().hash_one(model));
                input["assets"] = json!({&key: {"type": "image", "format": "jpeg", "data_base64": base64_of(jpeg)}});
                input["state"]["screenshot"] = key.into();
                headers.push(("typesafe-danger-zone-images", "true"));
            }
            (_, Some(jpeg)) => input["images"] = json!([jpeg_data_url(jpeg)]),
        }
        let mut body = if self == Self::WorkersJev { json!({"input": input}) } else { input };
        body["model"] = model.into();
        Request { path: self.path(), headers, body }
    }
}

/// The gateway's own route, the only one that is documented to carry images.
fn gateway_request<'a>(model: &'a str, state: Map<String, Value>, questions: &[Question], jpeg: &[u8]) -> Request<'a> {
    let image = json!({"type": "file", "mediaType": "image/jpeg", "data": {"type": "data", "data": base64_of(jpeg)}});
    Request {
        path: "/v4/ai/decision-model",
        headers: vec![
            ("ai-model-id", model),
            ("ai-decision-model-specification-version", "4"),
            ("ai-gateway-protocol-version", "0.0.1"),
            ("ai-gateway-auth-method", "api-key"),
        ],
        body: json!({
            "stateParts": [{"type": "json", "value": state}, image],
            "questions": question::write(questions, "boolean"),
        }),
    }
}

/// A reply with its answers at the top, or inside Workers AI's `result`, once or twice.
#[derive(Deserialize)]
pub(crate) struct Enveloped<A> {
    success: Option<bool>,
    result: Option<Box<Self>>,
    answers: Option<HashMap<String, A>>,
}

impl<A> Enveloped<A> {
    pub(crate) fn answers(self) -> Result<HashMap<String, A>, Flaw> {
        match self {
            Self { success: Some(false), .. } => Err("it reports a failure"),
            Self { answers: Some(answers), .. } => Ok(answers),
            Self { result: Some(inner), .. } => inner.answers(),
            _ => Err("it has no answers"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_addresses_are_the_vendors() {
        let address = |route: Route| format!("{}{}", route.vendor().base_url.unwrap(), route.path());
        assert_eq!(address(Route::TypeSafe), "https://api.typesafe.ai/v1/systemone");
        assert_eq!(address(Route::Vercel), "https://ai-gateway.vercel.sh/typesafe/v1/systemone");
        assert_eq!(address(Route::WorkersJev), "https://api.cloudflare.com/client/v4/accounts/{account}/ai/run");
        assert_eq!(Route::Compatible.vendor().base_url, None);
    }
}
