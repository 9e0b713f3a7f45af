//! A decision model answers the `bool` and `choice` fields of a page question.

#![cfg(feature = "clairic")]

use serde_json::Map;
use tabwire_targeting::{
    ask::{Answer, Answers, AskError, Field, Kind, Request, Value},
    hosted::estimate_tokens,
};

use super::{
    IMAGE_TOKENS, SystemOne,
    question::{self, Decided, Question},
};
use crate::model::fields::page_within;

const ANSWER_AT: f64 = 0.5;

impl SystemOne {
    pub(crate) fn sees_images(&self) -> bool {
        self.sees_images
    }

    /// Answers `fields`, each a `bool` or a `choice`, about the request's page.
    pub(crate) async fn judge(&self, fields: &[&Field], request: Request<'_>) -> Result<Answers, AskError> {
        let questions: Vec<_> = fields.iter().map(|field| ask(field)).collect();
        let asked = serde_json::Value::from(question::write(&questions, "noul")).to_string();
        let taken = estimate_tokens(&asked) + request.image.map_or(0, |_| IMAGE_TOKENS);
        let (page, truncated) = page_within(request.page, self.input_tokens, taken)?;
        let state = Map::from_iter([("untrusted_page".to_owned(), page.into())]);
        let decided = self.decide(state, &questions, request.image).await?;
        let answered = fields.iter().zip(decided).map(|(field, decided)| (field.name.clone(), answer(field, decided)));
        let mut answers = Answers::new(self.service.name(), answered.collect());
        answers.truncated = truncated;
        Ok(answers)
    }
}

fn ask(field: &Field) -> Question {
    let instructions = field.question().to_owned();
    match field.kind {
        Kind::Choice => {
            Question::Choice { instructions, options: field.options.clone(), none: "The page does not say" }
        }
        _ => Question::YesNo { instructions },
    }
}

fn answer(field: &Field, decided: Decided) -> Answer {
    let mut answer = Answer::default();
    match decided {
        Decided::Yes(probability) => {
            answer.value = (probability != ANSWER_AT).then_some(Value::Bool(probability > ANSWER_AT));
            answer.probability = Some(probability);
        }
        Decided::Shares { options, none } => {
            let mut likely =
                field.options.iter().zip(options).filter(|(_, share)| *share >= ANSWER_AT && *share > none);
            if let (Some((option, share)), None) = (likely.next(), likely.next()) {
                answer.value = Some(Value::Choice(option.clone()));
                answer.confidence = Some(share);
            }
        }
    }
    answer
}
