//! Clairic on Workers AI, which reads typed values off a page.

use std::time::Duration;

use futures::future::try_join;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use tabwire_targeting::{
    ask::{Answer, Answerer, Answers, AskError, Field, Kind, Request},
    async_trait,
    hosted::estimate_tokens,
};

use super::{
    IMAGE_TOKENS, SystemOne,
    route::{Enveloped, WORKERS_AI},
};
use crate::model::{
    client::{Access, Flaw, Post, Resend, Service, jpeg_data_url},
    fields::{self, MAX_EVIDENCE_CHARS, page_within},
};

const INPUT_TOKENS: usize = 65_273;
const TIMEOUT: Duration = Duration::from_secs(25);

/// Answers page questions with Clairic. A decision model, if there is one, takes `bool` and `choice` in parallel.
#[derive(Debug)]
pub struct Clairic {
    service: Service,
    input_tokens: usize,
    judge: Option<SystemOne>,
}

#[derive(Deserialize)]
struct Found {
    #[serde(default)]
    value: Json,
    confidence: Option<f64>,
    valid: Option<bool>,
    /// In characters of the state.
    span: Option<(usize, usize)>,
}

impl Clairic {
    /// Nothing is sent yet, and a missing key is reported by the first call.
    pub fn new(judge: Option<SystemOne>, access: &Access) -> Self {
        let input_tokens = access.input_tokens.unwrap_or(INPUT_TOKENS);
        Self { service: Service::new("clairic".to_owned(), &WORKERS_AI, access), input_tokens, judge }
    }

    async fn extract(&self, fields: &[&Field], request: Request<'_>) -> Result<Answers, AskError> {
        let asked: Map<_, _> = fields.iter().enumerate().map(|(index, field)| (id(index), describe(field))).collect();
        let asked = Json::from(asked);
        let taken = estimate_tokens(&asked.to_string()) + request.image.map_or(0, |_| IMAGE_TOKENS);
        let (page, truncated) = page_within(request.page, self.input_tokens, taken)?;
        let mut body = json!({"model": "clairic", "state": page, "fields": asked});
        if let Some(jpeg) = request.image {
            body["images"] = json!([jpeg_data_url(jpeg)]);
        }
        let path = "/ai/run/@cf/cloudflare/clairic";
        let read = |reply: Enveloped<Found>| {
            let found = reply.answers()?;
            let read_one = |(index, field): (usize, &&Field)| {
                Ok((field.name.clone(), answer(field, found.get(&id(index)).ok_or("a field has no answer")?, page)?))
            };
            fields.iter().enumerate().map(read_one).collect()
        };
        let post = Post { path, headers: &[], body, timeout: TIMEOUT, resend: Resend::Once };
        let mut answers = Answers::new(self.service.name(), self.service.post(post, read).await?);
        // The reply's own `truncated` is not used: it refers to an answer, which then has `valid: false`.
        answers.truncated = truncated;
        Ok(answers)
    }
}

#[async_trait]
impl Answerer for Clairic {
    fn sees_images(&self) -> bool {
        self.judge.as_ref().is_none_or(SystemOne::sees_images)
    }

    async fn answer(&self, request: Request<'_>) -> Result<Answers, AskError> {
        if request.image.is_some() && !self.sees_images() {
            return Err(AskError::VisualUnsupported);
        }
        let is_judged = |field: &&Field| matches!(field.kind, Kind::Bool | Kind::Choice);
        let (judged, values): (Vec<_>, Vec<_>) = request.fields.iter().partition(is_judged);
        let judge = match &self.judge {
            Some(judge) if !judged.is_empty() => judge,
            _ => return self.extract(&request.fields.iter().collect::<Vec<_>>(), request).await,
        };
        if values.is_empty() {
            return judge.judge(&judged, request).await;
        }
        let (values, judged) = try_join(self.extract(&values, request), judge.judge(&judged, request)).await?;
        let in_order = request.fields.iter().map(|field| {
            let source = if is_judged(&field) { &judged } else { &values };
            (field.name.clone(), source.get(&field.name).cloned().unwrap_or_default())
        });
        let mut answers = Answers::new(format!("{} and {}", values.answerer, judged.answerer), in_order.collect());
        answers.truncated = values.truncated || judged.truncated;
        Ok(answers)
    }
}

/// The id that a field is sent under, because Clairic does not accept arbitrary text as a field's name.
fn id(index: usize) -> String {
    format!("f{index}")
}

fn describe(field: &Field) -> Json {
    let mut described = match field.kind {
        Kind::Bool => json!({"type": "boolean"}),
        Kind::Choice => json!({"type": "enum", "enum": field.options}),
        Kind::Number => json!({"type": "number"}),
        Kind::Date => json!({"type": "date"}),
        Kind::Datetime => json!({"type": "datetime"}),
        Kind::Duration => json!({"type": "duration", "unit": field.time_unit().as_str()}),
        _ => json!({"type": "text"}),
    };
    described["instructions"] = fields::question(field).into();
    described
}

fn answer(field: &Field, found: &Found, page: &str) -> Result<Answer, Flaw> {
    if found.value.is_null() || found.value == "" || found.valid == Some(false) {
        return Ok(Answer::default());
    }
    let mut answer = Answer::new(fields::typed(field, &found.value).ok_or("a value is not of its field's type")?);
    answer.confidence = found.confidence.filter(|confidence| (0.0..=1.0).contains(confidence));
    let words = |(start, end)| page.chars().take(end).skip(start).take(MAX_EVIDENCE_CHARS).collect::<String>();
    answer.evidence = found.span.map(words).filter(|words| !words.is_empty());
    Ok(answer)
}
