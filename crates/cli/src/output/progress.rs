//! Runs a call and forwards its progress at a limited rate.

use std::time::Duration;

use serde_json::Value;
use tabwire_tools::{Context, Progress, Reply, Tools};
use tokio::sync::watch;

const MIN_INTERVAL: Duration = Duration::from_millis(100);

/// Calls `action`. `done` rises from one report to the next, even across the downloads of a batch.
pub(crate) async fn call(tools: &Tools, action: Value, context: Context, report: impl Fn(Progress)) -> Reply {
    let (sender, mut latest) = watch::channel(None);
    let context = context.on_progress(move |progress| _ = sender.send(Some(progress)));
    let call = tools.call(action, &context);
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
