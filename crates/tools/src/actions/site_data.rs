//! Actions on the cookies and the storage of one site.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tabwire_engine::{Redactor, Result, SiteItem, logins};
use tabwire_policy::Tier;
use tabwire_snapshot::quote::quoted;

use super::{choices, chosen};
use crate::{
    arguments::invalid,
    reply::Report,
    spec::{Action, Entry, Group, Job, Needs, Replay, SharedArguments, Spec, When, entry, job},
};

pub(super) const ACTIONS: &[Entry] = &[entry::<Cookies>(), entry::<Storage>()];

const MAX_LISTED: usize = 200;
const RAISES: &[(When, Tier)] =
    &[(When::Is("op", "clear"), Tier::Write), (When::Is("op", "get"), Tier::Exec), (When::Is("op", "set"), Tier::Exec)];
const REPLAY: Replay = Replay::RecordedWhen(When::IsNoneOf("op", &["list", "get"]));

choices!(StorageArea { Local "local", Session "session" });

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
enum Op {
    #[default]
    List,
    Get,
    Set,
    Clear,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
enum SameSite {
    Strict,
    Lax,
    None,
}

#[derive(Deserialize, JsonSchema)]
struct Item {
    /// list (the default) gives names, get also values with their secrets masked; set; clear.
    op: Option<Op>,
    /// Only this one. set needs it.
    name: Option<String>,
    /// For set.
    value: Option<String>,
}

impl Item {
    fn op(&self) -> Result<Op> {
        match (self.op.unwrap_or_default(), &self.name, &self.value) {
            (Op::Set, Some(_), Some(_)) => Ok(Op::Set),
            (Op::Set, ..) => Err(invalid("set needs name and value")),
            (_, _, Some(_)) => Err(invalid("value goes with the op set")),
            (op, ..) => Ok(op),
        }
    }

    fn pair(&self) -> (&str, &str) {
        (self.name.as_deref().unwrap_or_default(), self.value.as_deref().unwrap_or_default())
    }

    fn listed(&self, field: &str, mut items: Vec<SiteItem>, masks: &Redactor) -> Report {
        items.retain(|item| self.name.as_ref().is_none_or(|name| item.name == masks.redact(name)));
        let omitted = items.split_off(items.len().min(MAX_LISTED)).len();
        let mut report = Report::of(&json!({field: items, "omitted": omitted}));
        report.page.extend(items.iter().map(|item| {
            let value = item
                .value
                .as_ref()
                .map_or_else(|| format!(" ({} characters)", item.chars), |value| format!("={}", quoted(value)));
            let attributes = item.attributes.as_ref().map(|attributes| format!("; {attributes}"));
            format!("{}{value}{}", quoted(&item.name), attributes.unwrap_or_default())
        }));
        report.note_if(items.is_empty(), "there are none");
        report.note_if(omitted > 0, format!("{omitted} more; name one"));
        report
    }
}

fn cleared(count: usize) -> Report {
    let mut report = Report::of(&json!({"cleared": count}));
    report.lead.push(format!("cleared {count}"));
    report
}

/// List, read, set or clear the cookies of one site.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Cookies {
    #[serde(flatten)]
    item: Item,
    /// The site: by default that of the tab.
    #[schemars(length(min = 1))]
    url: Option<String>,
    /// For set: / by default.
    cookie_path: Option<String>,
    /// For set: its life in seconds. By default it ends with the browser.
    #[schemars(range(min = 1))]
    max_age: Option<u32>,
    /// For set: keep it from the page's scripts.
    #[serde(default)]
    http_only: bool,
    /// For set: send it only over HTTPS.
    #[serde(default)]
    secure: bool,
    /// For set: which requests from other sites carry it.
    same_site: Option<SameSite>,
}

impl Cookies {
    fn describe(&self, cookie: &mut logins::Cookie) {
        (cookie.http_only, cookie.secure) = (self.http_only, self.secure);
        cookie.path = self.cookie_path.clone().unwrap_or_else(|| "/".to_owned());
        cookie.expires = self.max_age.map(|seconds| jiff::Timestamp::now().as_second() as f64 + f64::from(seconds));
        cookie.same_site = match self.same_site {
            Some(SameSite::Strict) => logins::SameSite::Strict,
            Some(SameSite::Lax) => logins::SameSite::Lax,
            Some(SameSite::None) => logins::SameSite::None,
            None => logins::SameSite::Unspecified,
        };
    }
}

impl Action for Cookies {
    const SPEC: Spec = Spec::new("cookies", Group::Logins, Tier::Read, Needs::OpenPage, REPLAY)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["op", "name", "value"])
        .raises(RAISES);

    fn prepare(self) -> Result<Job> {
        let op = self.item.op()?;
        let has_attributes = self.cookie_path.is_some() || self.max_age.is_some() || self.same_site.is_some();
        if op != Op::Set && (has_attributes || self.http_only || self.secure) {
            return Err(invalid("a cookie's attributes go with the op set"));
        }
        job(move |run| async move {
            let (session, url, (name, value)) = (&run.session, self.url.as_deref(), self.item.pair());
            Ok(match op {
                Op::Set => session
                    .set_cookie(url, name, value, |cookie| self.describe(cookie), &run.call)
                    .await
                    .map(|()| Report::default())?,
                Op::Clear => cleared(session.clear_cookies(url, self.item.name.as_deref(), &run.call).await?),
                _ => self.item.listed(
                    "cookies",
                    session.cookies(url, op == Op::Get, &run.call).await?,
                    &session.redactor(),
                ),
            })
        })
    }
}

/// List, read, set or clear the local or session storage of the tab's origin.
#[derive(Deserialize, JsonSchema)]
struct Storage {
    #[serde(flatten)]
    item: Item,
    /// local by default.
    area: Option<StorageArea>,
}

impl Action for Storage {
    const SPEC: Spec = Spec::new("storage", Group::Logins, Tier::Read, Needs::OpenPage, REPLAY)
        .shared(SharedArguments::TabAndTimeout)
        .positionals(&["op", "name", "value"])
        .aliases(&["localstorage", "sessionstorage"])
        .raises(RAISES);

    fn prepare(self) -> Result<Job> {
        let (op, area) = (self.item.op()?, chosen(self.area));
        job(move |run| async move {
            let (session, (key, value)) = (&run.session, self.item.pair());
            Ok(match op {
                Op::Set => session.set_storage(area, key, value, &run.call).await.map(|()| Report::default())?,
                Op::Clear => cleared(session.clear_storage(area, self.item.name.as_deref(), &run.call).await?),
                _ => self.item.listed(
                    "items",
                    session.storage(area, op == Op::Get, &run.call).await?,
                    &session.redactor(),
                ),
            })
        })
    }
}
