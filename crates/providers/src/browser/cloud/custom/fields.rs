//! Where a service's replies have each fact, as dotted paths.

use serde::Deserialize;
use serde_json::Value;

use crate::browser::cloud::{
    fault::Fault,
    moment::Moment,
    service::{Id, Session},
};

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Fields {
    session_id: String,
    cdp_url: String,
    live_url: String,
    expires_at: String,
    status: String,
    /// The values of `status` that mean that the browser is gone.
    ended: Vec<String>,
}

impl Default for Fields {
    fn default() -> Self {
        let ended = ["closed", "completed", "ended", "error", "expired", "failed", "released", "stopped", "timed_out"];
        Self {
            session_id: "id".to_owned(),
            cdp_url: "cdpUrl".to_owned(),
            live_url: "liveUrl".to_owned(),
            expires_at: "expiresAt".to_owned(),
            status: "status".to_owned(),
            ended: ended.map(str::to_owned).into(),
        }
    }
}

impl Fields {
    pub(super) fn id(&self, reply: &Value) -> Result<Id, Fault> {
        let id = text_at(reply, &self.session_id).and_then(|text| text.try_into().ok());
        id.ok_or_else(|| Fault::Malformed(format!("it has no id at {:?}", self.session_id)))
    }

    pub(super) fn expires_at(&self, reply: &Value) -> Option<Moment> {
        let text = text_at(reply, &self.expires_at)?;
        let whole = text.split('.').next().and_then(|digits| digits.parse().ok());
        whole.map_or_else(|| Moment::parse(&text), Moment::from_epoch)
    }

    pub(super) fn session(&self, id: Id, reply: &Value) -> Session {
        let status = text_at(reply, &self.status);
        Session {
            has_ended: status.is_some_and(|status| self.ended.iter().any(|it| it.eq_ignore_ascii_case(&status))),
            address: text_at(reply, &self.cdp_url),
            live_url: text_at(reply, &self.live_url),
            expires_at: self.expires_at(reply),
            ..Session::new(id)
        }
    }
}

/// A step that is a number also indexes a list.
fn text_at(reply: &Value, path: &str) -> Option<String> {
    let value = path
        .split('.')
        .try_fold(reply, |value, step| value.get(step).or_else(|| value.get(step.parse::<usize>().ok()?)));
    match value? {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        plain @ (Value::Number(_) | Value::Bool(_)) => Some(plain.to_string()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn paths_lead_through_tables_and_lists_and_an_unsafe_id_is_refused() {
        let fields = Fields { session_id: "data.0.id".to_owned(), ..Fields::default() };
        assert_eq!(fields.id(&json!({"data": [{"id": 7}]})).unwrap().as_str(), "7");
        for id in [json!(""), json!("."), json!(".."), json!("a\nb"), json!(null), json!({})] {
            assert!(fields.id(&json!({"data": [{"id": id}]})).is_err(), "{id}");
        }
        for time in [json!(1_800_000_000.5), json!("1800000000000"), json!("2027-01-15T08:00:00.1Z")] {
            assert_eq!(fields.expires_at(&json!({"expiresAt": time})).unwrap().to_string(), "2027-01-15T08:00:00Z");
        }
    }
}
