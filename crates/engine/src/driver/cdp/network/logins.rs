//! Answers HTTP authentication challenges. The browser raises them only for requests that are intercepted.

use tabwire_cdp_wire::{
    client::{Connection, SessionId},
    protocol::fetch::{self, AuthChallengeResponse, AuthChallengeResponseResponse as Response, AuthChallengeSource},
};

use crate::{driver::cdp::client::Shared, network::logins::Answer};

impl Shared {
    /// The requests that may meet a challenge which we can answer.
    pub(crate) fn login_patterns(&self) -> Vec<fetch::RequestPattern> {
        let pattern = |origin| fetch::RequestPattern::new().url_pattern(format!("{origin}/*"));
        self.logins.origins().into_iter().map(pattern).collect()
    }

    /// The command that intercepts these requests, with their challenges if there is a login to give.
    pub(crate) fn intercept(&self, patterns: Vec<fetch::RequestPattern>) -> fetch::Enable {
        fetch::Enable::new().patterns(patterns).handle_auth_requests(!self.logins.origins().is_empty())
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
