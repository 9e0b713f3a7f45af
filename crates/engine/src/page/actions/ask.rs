//! `ask`: one capture goes to the session's answerer. Nothing on the page is touched, so refs stay valid.

use std::{borrow::Cow, sync::Arc};

use tabwire_targeting::ask::{self, Answer, Answers, AskError, Field, Request, Value};
use tokio_util::sync::CancellationToken;

use super::{pdf_text, read::scoped_capture};
use crate::{
    page::{capture::viewport_jpeg, run::Page, wait::is_busy},
    secrets::Masks,
    types::{Ask, Asked, Code, Config, Error, Result},
};

impl Ask {
    /// The most fields of one call.
    pub const MAX_FIELDS: usize = 20;

    /// Checks the fields, as [`Session::ask`](crate::Session::ask) does before it touches the browser.
    pub fn check(&self) -> Result<()> {
        let invalid = |message| Err(Error::new(Code::InvalidArguments, message).hint("see the help for ask"));
        if !(1..=Self::MAX_FIELDS).contains(&self.fields.len()) {
            return invalid(format!("fields must hold 1 to {} questions", Self::MAX_FIELDS));
        }
        for (at, field) in self.fields.iter().enumerate() {
            let name: String = field.name.chars().take(60).collect();
            if self.fields[..at].iter().any(|earlier| earlier.name == field.name) {
                return invalid(format!("two fields are named {name:?}"));
            }
            if let Err(error) = field.check() {
                return invalid(format!("field {name:?}: {error}"));
            }
        }
        Ok(())
    }

    pub(crate) fn check_with(&self, config: &Config) -> Result<()> {
        self.check()?;
        if self.visual && !config.answerer.sees_images() { Err(failure(AskError::VisualUnsupported)) } else { Ok(()) }
    }
}

fn failure(error: AskError) -> Error {
    let code = match error {
        AskError::NotConfigured(_) => Code::AskNotConfigured,
        AskError::VisualUnsupported => Code::VisualUnsupported,
        _ => Code::AskError,
    };
    Error::new(code, error.to_string()).caused_by(error)
}

pub(crate) async fn answer(page: Page<'_>, request: &Ask) -> Result<Asked> {
    let page = &page;
    page.observe(async {
        for _ in 0..2 {
            let document = page.tab.state(|tab| tab.main.document)?;
            let answers = answer_once(page, request).await;
            // If the tab navigated meanwhile, the answers or the error concern the old page, so the questions are asked
            // again.
            if page.tab.state(|tab| tab.main.document)? == document {
                return answers
                    .map(|(answers, still_loading)| Asked { still_loading, ..report_answers(page, request, answers) });
            }
            page.captures.cache().doubt_after_wait();
            let retry = page.tab.call.element_deadline();
            page.tab.holds_by(retry, |tab| tab.main.parsed.is_some()).await;
        }
        Err(Error::new(Code::PageChanged, "a new page arrived twice while the questions were being answered"))
    })
    .await
}

/// Also returns whether the page was busy.
async fn answer_once(page: &Page<'_>, request: &Ask) -> Result<(Answers, bool)> {
    let (capture, _) = scoped_capture(page, None).await?;
    let is_busy = is_busy(&capture);
    let pdf = pdf_text::text(page).await?.map(|text| pdf_text::as_tree(&text, capture.masked().url()));
    let image = if request.visual { Some(viewport_jpeg(&page.captures, Masks::for_results).await?) } else { None };
    page.tab.call.waiting_for("the answers");
    let (answerer, fields) = (Arc::clone(&page.tab.config.answerer), request.fields.clone());
    let masks = Arc::clone(&page.tab.masks.lock().all);
    let (runtime, abandoned) = (tokio::runtime::Handle::current(), CancellationToken::new());
    // If the call is dropped, this cancels any request that the answerer is making to a hosted model.
    let _abandon_on_drop = abandoned.clone().drop_guard();
    let work = move || {
        let page = ask::Page::new(pdf.unwrap_or_else(|| capture.masked().clone()))
            .masked(move |text| masks.redact(text).into_owned());
        let mut request = Request::new(&fields, &page);
        request.image = image.as_deref();
        runtime.block_on(abandoned.run_until_cancelled(answerer.answer(request)))
    };
    match tokio::task::spawn_blocking(work).await {
        Ok(Some(answers)) => answers.map(|answers| (answers, is_busy)).map_err(failure),
        Ok(None) | Err(_) => Err(Error::new(Code::AskError, "the answerer stopped without an answer")),
    }
}

/// One answer for each field asked, whatever the answerer left out or added.
fn report_answers(page: &Page<'_>, request: &Ask, answers: Answers) -> Asked {
    let masks = Arc::clone(&page.tab.masks.lock().all);
    let answer = |field: &Field| {
        let mut answer = answers.get(&field.name).cloned().unwrap_or_default();
        // If the evidence contains a secret, the value is discarded. It may be the secret parsed as a number or
        // truncated, which the masks would not recognise.
        if let Some(Cow::Owned(masked)) = answer.evidence.as_deref().map(|evidence| masks.redact(evidence)) {
            if !matches!(answer.value, Some(Value::Bool(_) | Value::Choice(_))) {
                answer = Answer::default();
            }
            answer.evidence = Some(masked);
        }
        (field.name.clone(), answer)
    };
    let reported = request.fields.iter().map(answer).collect();
    Asked { answers: reported, truncated: answers.truncated, answerer: answers.answerer, still_loading: false }
}
