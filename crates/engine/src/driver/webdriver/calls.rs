//! Calls to the page-side script. Each reply also carries the current status of its document.

use std::{sync::atomic::Ordering, time::Duration};

use fantoccini::elements::ElementRef;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabwire_snapshot::NodeKey;
use tokio::time::Instant;

use super::{
    Shared,
    bidi::{Command, Target},
    document_status::DocumentStatus,
    queue::Fault,
    routes::Site,
    scripts::BRIDGE,
};
use crate::{
    driver::script::Argument,
    types::{Code, Error, Result},
};

/// During an action, a page that has answered within this time is assumed to be responsive without a new check.
const RECENTLY: Duration = Duration::from_millis(300);
const RETRY_PAUSE: Duration = Duration::from_millis(20);
/// A command fails while its document is being replaced, so it is retried. After this many failures the cause must be
/// something else.
const MAX_TRANSIENT_ERRORS: usize = 25;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Question<'a> {
    call: Option<&'a Call<'a>>,
    carries_drags: bool,
}

#[derive(Serialize)]
struct Call<'a> {
    token: &'a str,
    ticket: u64,
    name: &'a str,
    given: Vec<Given>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Given {
    Node(i64),
    Value(Value),
}

#[derive(Deserialize)]
struct Answer {
    outcome: Option<Outcome>,
    status: DocumentStatus,
}

#[derive(Deserialize)]
struct Outcome {
    state: State,
    #[serde(default)]
    value: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum State {
    Done,
    Pending,
    Gone,
    Failed,
}

/// The result of one attempt to reach the page-side script.
enum Attempt {
    Answered(Box<Answer>),
    Blocked,
    Gone,
    Transient(String),
}

#[derive(Deserialize)]
struct WebElement {
    #[serde(rename = "element-6066-11e4-a52e-4f735466cecf")]
    id: String,
}

impl Shared {
    /// `None` if the document, or a node among the arguments, has gone. The function runs at most once.
    pub(super) async fn call(&self, site: &Site, name: &str, arguments: Vec<Argument>) -> Result<Option<Value>> {
        let given = arguments.into_iter().map(|argument| match argument {
            Argument::Node(node) => Given::Node(node.node),
            Argument::Value(value) => Given::Value(value),
        });
        let call = Call { token: &site.token, ticket: self.serial(), name, given: given.collect() };
        let failed = |why: &str| Error::new(Code::Internal, format!("the page-side {name} failed: {why}"));
        let mut stumbles = 0;
        loop {
            match self.attempt(site, Some(&call)).await? {
                Attempt::Answered(answer) => match answer.outcome {
                    Some(Outcome { state: State::Done, value }) => return Ok(Some(value)),
                    Some(Outcome { state: State::Pending, .. }) => continue,
                    Some(Outcome { state: State::Failed, value }) => return Err(failed(value.as_str().unwrap_or(""))),
                    Some(Outcome { state: State::Gone, .. }) | None => return Ok(None),
                },
                Attempt::Gone => return Ok(None),
                Attempt::Blocked => {}
                Attempt::Transient(why) if stumbles == MAX_TRANSIENT_ERRORS => {
                    // A frame in which our script cannot run is treated as gone, so that the rest of the page stays
                    // usable.
                    return if site.place.frames.is_empty() { Err(failed(&why)) } else { Ok(None) };
                }
                Attempt::Transient(_) => stumbles += 1,
            }
            tokio::time::sleep(RETRY_PAUSE).await;
        }
    }

    /// Like `call`, but deserializes the result.
    pub(super) async fn ask<T: serde::de::DeserializeOwned>(
        &self,
        site: &Site,
        name: &str,
        arguments: Vec<Argument>,
    ) -> Result<Option<T>> {
        let unreadable = |error| Error::new(Code::Internal, format!("the page-side {name} gave {error}"));
        self.call(site, name, arguments).await?.map(serde_json::from_value).transpose().map_err(unreadable)
    }

    /// Updates the browser state from the document that is currently at `site`. Returns `None` if it cannot answer.
    pub(super) async fn read_status(&self, site: &Site) -> Result<Option<DocumentStatus>> {
        Ok(if let Attempt::Answered(answer) = self.attempt(site, None).await? { Some(answer.status) } else { None })
    }

    async fn attempt(&self, site: &Site, call: Option<&Call<'_>>) -> Result<Attempt> {
        self.await_script_thread(site).await;
        let carries_drags = self.route(site.tab, |route| route.carries_drags).unwrap_or_default();
        // The request is sent as a JSON string, so that the server does not interpret any of it as an element reference
        // and the page does not run any of it as source.
        let question = serde_json::to_string(&Question { call, carries_drags }).unwrap_or_default();
        let is_top = site.place.frames.is_empty();
        let reply = self.queue.at(&site.place, |client| async move {
            let asked = Instant::now();
            let ask = format!("return {BRIDGE}?.answer(arguments[0]) ?? false");
            let mut reply = client.execute(&ask, vec![question.as_str().into()]).await?;
            if reply == false {
                let arguments = vec![question.into(), self.serial().to_string().into(), self.has_bidi().into()];
                reply = client.execute(&self.scripts.install, arguments).await?;
            }
            // A script that is interrupted by a dialog or an unload returns null, which fails to parse here.
            let answer = serde_json::from_str::<Answer>(reply.as_str().unwrap_or_default());
            // The status is applied while the queue's mutex is held, so that the statuses of two commands stay in
            // order.
            if let Some(answer) = answer.as_ref().ok().filter(|answer| answer.status.is_top == is_top) {
                self.fold_status(site, &answer.status, asked);
            }
            Ok(answer)
        });
        Ok(match reply.await {
            Ok(Ok(answer)) if answer.status.is_top == is_top => Attempt::Answered(Box::new(answer)),
            Ok(Ok(_)) => {
                self.queue.doubt_place().await;
                if is_top { Attempt::Transient("the page says that it is a frame".to_owned()) } else { Attempt::Gone }
            }
            Ok(Err(unreadable)) => Attempt::Transient(unreadable.to_string()),
            Err(Fault::Dialog) => {
                self.handle_dialog(site.tab).await;
                Attempt::Blocked
            }
            Err(Fault::Gone) if !is_top => Attempt::Gone,
            Err(Fault::Gone) => {
                self.list_windows().await?;
                self.top(site.tab).map_or(Attempt::Gone, |_| Attempt::Transient("its window is not ready".to_owned()))
            }
            Err(Fault::Other(why)) => {
                self.list_windows().await?;
                Attempt::Transient(why)
            }
            Err(fault) => return Err(self.failure(fault)),
        })
    }

    /// Waits over BiDi until the page's script yields. A classic command to a page that never yields would block the
    /// session's only command queue for good.
    async fn await_script_thread(&self, site: &Site) {
        // chromedriver's BiDi may never answer for a window that a page opened.
        if !self.is_firefox {
            return;
        }
        let is_recent =
            self.route(site.tab, |route| route.is_busy && route.heard.is_some_and(|at| at.elapsed() < RECENTLY));
        if is_recent != Some(false) || self.state.tab(site.tab, |tab| tab.pending_dialog.is_some()) != Some(false) {
            return;
        }
        let target = Target { context: &site.place.window };
        let _ = self.bidi.send(Command::Evaluate { expression: "0", target, await_promise: false }).await;
    }

    /// WebDriver's own reference to an element, if that is in its document.
    pub(super) async fn reference(&self, site: &Site, node: NodeKey) -> Result<Option<ElementRef>> {
        let script = format!("return {BRIDGE}?.element(...arguments) ?? null");
        let arguments = vec![site.token.as_str().into(), node.node.into()];
        match self.queue.at(&site.place, |client| async move { client.execute(&script, arguments).await }).await {
            Ok(reply) => Ok(serde_json::from_value::<WebElement>(reply).ok().map(|element| element.id.into())),
            Err(Fault::Ended) => Err(self.failure(Fault::Ended)),
            Err(_) => Ok(None),
        }
    }

    fn serial(&self) -> u64 {
        self.last_serial.fetch_add(1, Ordering::Relaxed) + 1
    }
}
