//! Runs a call and forwards its progress at a limited rate.

use std::{sync::LazyLock, time::Duration};

use serde_json::Value;
use tabwire_tools::{Context, Progress, Reply, Tools};
use tokio::sync::watch;

const MIN_INTERVAL: Duration = Duration::from_millis(100);
/// The download of the local classifier's model, which belongs to the process rather than to one call.
pub(crate) static MODEL: LazyLock<watch::Sender<Option<Progress>>> = LazyLock::new(|| watch::Sender::new(None));

/// Calls `action`. `done` rises from one report to the next, even across the downloads of a batch.
pub(crate) async fn call(tools: &Tools, action: Value, context: Context, report: impl Fn(Progress)) -> Reply {
    let (sender, mut latest) = watch::channel(None);
    let (mut model, of_model) = (MODEL.subscribe(), sender.clone());
    let pass_on_model = async move {
        while model.changed().await.is_ok() {
            of_model.send_replace(*model.borrow_and_update());
        }
        std::future::pending().await
    };
    let context = context.on_progress(move |progress| _ = sender.send(Some(progress)));
    let call = async {
        tokio::select! {
            biased;
            reply = tools.call(action, &context) => reply,
            never = pass_on_model => never,
        }
    };
    let mut reported = None;
    tokio::pin!(call);
    loop {
        let next = async {
            if reported.is_some() {
                tokio::time::sleep(MIN_INTERVAL).await;
            }
            latest.changed().await.ok().and_then(|()| *latest.borrow_and_update())
        };
        let (reply, progress) = tokio::select! {
            biased;
            reply = &mut call => (Some(reply), None),
            progress = next => (None, progress),
        };
        let progress = progress.or(*latest.borrow());
        if let Some(progress) = progress.filter(|progress| Some(progress.done) > reported) {
            reported = Some(progress.done);
            report(progress);
        }
        if let Some(reply) = reply {
            return reply;
        }
    }
}
