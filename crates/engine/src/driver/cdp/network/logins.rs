//! Answers the requests that would raise a prompt: HTTP challenges, and redirects to another app. The browser tells of
//! them only for requests that are intercepted.

use tabwire_cdp_wire::{
    client::{Connection, SessionId},
    protocol::fetch::{self, AuthChallengeResponse, AuthChallengeResponseResponse as Response, AuthChallengeSource},
};

use crate::{
    driver::{
        cdp::client::Shared,
        state::{Prompt, opens_app},
    },
    network::logins::Answer,
};
use tabwire_cdp_wire::protocol::network::{ErrorReason, ResourceType};

impl Shared {
    /// The requests whose challenges we answer: with a login, or by declining where nobody can see the prompt.
    pub(crate) fn login_patterns(&self) -> Vec<fetch::RequestPattern> {
        let pattern = |origin| fetch::RequestPattern::new().url_pattern(format!("{origin}/*"));
        // Pausing a request costs a round trip, which is short only on this machine.
        if self.capabilities.is_local && !self.state.lock().is_attended {
            // The answer to a navigation is paused too, in case it redirects to another app.
            let answers = fetch::RequestPattern::new().resource_type(ResourceType::Document);
            return vec![fetch::RequestPattern::new(), answers.request_stage(fetch::RequestStage::Response)];
        }
        self.logins.origins().into_iter().map(pattern).collect()
    }

    /// The command that intercepts these requests, with their challenges.
    pub(crate) fn intercept(&self, patterns: Vec<fetch::RequestPattern>) -> fetch::Enable {
        fetch::Enable::new().patterns(patterns).handle_auth_requests(true)
    }

    /// Lets a paused answer through, unless it redirects to another app. The tab then stays on its page.
    pub(crate) fn pass_answer(
        &self,
        connection: &Connection,
        session: Option<&SessionId>,
        paused: fetch::RequestPaused,
    ) {
        let location = paused.response_headers.iter().flatten().find(|it| it.name.eq_ignore_ascii_case("location"));
        let target = location.and_then(|location| url::Url::parse(&location.value).ok());
        if !(matches!(paused.response_status_code, Some(300..=399))
            && target.is_some_and(|url| opens_app(url.as_str())))
        {
            return drop(connection.send(session, &fetch::ContinueRequest::new(paused.request_id)));
        }
        self.state.update(|state| state.note_prompt_in(&paused.frame_id, Prompt::App));
        drop(connection.send(session, &fetch::FailRequest::new(paused.request_id, ErrorReason::Aborted)));
    }

    pub(crate) fn answer_challenge(
        &self,
        connection: &Connection,
        session: Option<&SessionId>,
        challenged: fetch::AuthRequired,
    ) {
        let answer = match challenged.auth_challenge.source {
            Some(AuthChallengeSource::Proxy) => Answer::LeaveToBrowser,
            _ => self.logins.answer(&challenged.request_id, &challenged.request.url),
        };
        let answer = match answer {
            Answer::LeaveToBrowser => self.state.update(|state| {
                state.note_prompt_in(&challenged.frame_id, Prompt::Login);
                if state.is_attended { Answer::LeaveToBrowser } else { Answer::Cancel }
            }),
            answer => answer,
        };
        let response = match answer {
            Answer::Give(login) => {
                AuthChallengeResponse::new(Response::ProvideCredentials).username(login.name).password(login.password)
            }
            Answer::Cancel => AuthChallengeResponse::new(Response::CancelAuth),
            Answer::LeaveToBrowser => AuthChallengeResponse::new(Response::Default),
        };
        drop(connection.send(session, &fetch::ContinueWithAuth::new(challenged.request_id, response)));
    }
}
