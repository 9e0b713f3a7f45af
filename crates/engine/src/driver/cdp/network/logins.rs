//! Answers HTTP authentication challenges. The browser raises them only for requests that are intercepted.

use tabwire_cdp_wire::{
    client::{Connection, SessionId},
    protocol::fetch::{self, AuthChallengeResponse, AuthChallengeResponseResponse as Response, AuthChallengeSource},
};

use crate::{
    driver::{cdp::client::Shared, state::Prompt},
    network::logins::Answer,
};

impl Shared {
    /// The requests whose challenges we answer: with a login, or by declining where nobody can see the prompt.
    pub(crate) fn login_patterns(&self) -> Vec<fetch::RequestPattern> {
        let pattern = |origin| fetch::RequestPattern::new().url_pattern(format!("{origin}/*"));
        // Pausing a request costs a round trip, which is short only on this machine.
        if self.capabilities.is_local && !self.state.lock().is_attended {
            return vec![fetch::RequestPattern::new()];
        }
        self.logins.origins().into_iter().map(pattern).collect()
    }

    /// The command that intercepts these requests, with their challenges.
    pub(crate) fn intercept(&self, patterns: Vec<fetch::RequestPattern>) -> fetch::Enable {
        fetch::Enable::new().patterns(patterns).handle_auth_requests(true)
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
                let tab = state.tab_with_frame(&challenged.frame_id).and_then(|tab| state.tabs.get_mut(&tab));
                tab.into_iter().for_each(|tab| tab.note_prompt(Prompt::Login));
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
