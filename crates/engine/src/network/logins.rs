//! The HTTP logins of a browser, and which challenge gets which.

use std::collections::{BTreeMap, VecDeque};

use parking_lot::Mutex;
use url::Url;

use crate::types::Login;

const MAX_ANSWERED: usize = 200;

pub(crate) struct Logins {
    by_origin: Mutex<BTreeMap<String, Login>>,
    /// The id and URL of recent requests that were given a login. A second challenge for one of them means that the
    /// login was rejected.
    answered: Mutex<VecDeque<(String, String)>>,
}

pub(crate) enum Answer {
    Give(Login),
    /// The server has turned the login down, so the page gets the server's refusal.
    Cancel,
    /// There is no login for this origin.
    LeaveToBrowser,
}

impl Logins {
    pub(crate) fn new(by_origin: BTreeMap<String, Login>) -> Self {
        Self { by_origin: Mutex::new(by_origin), answered: Mutex::default() }
    }

    pub(crate) fn origins(&self) -> Vec<String> {
        self.by_origin.lock().keys().cloned().collect()
    }

    pub(crate) fn add(&self, url: &Url, login: Login) {
        self.by_origin.lock().insert(url.origin().ascii_serialization(), login);
    }

    /// Decides how to answer a server's authentication challenge for a request.
    pub(crate) fn answer(&self, request: &str, url: &str) -> Answer {
        let origin = Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        let Some(login) = self.by_origin.lock().get(&origin).cloned() else { return Answer::LeaveToBrowser };
        let (mut answered, request) = (self.answered.lock(), (request.to_owned(), url.to_owned()));
        if answered.contains(&request) {
            return Answer::Cancel;
        }
        answered.truncate(MAX_ANSWERED);
        answered.push_front(request);
        Answer::Give(login)
    }
}
