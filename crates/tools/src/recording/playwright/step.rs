//! Writes one action as lines of a Playwright test.

use std::collections::BTreeMap;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value, json};
use tabwire_engine::TabId;
use tabwire_policy::Secrets;

use super::{literal, locator::finder};

const READING: [&str; 10] =
    ["snapshot", "read", "find", "ask", "console", "requests", "tabs", "status", "help", "close"];

pub(super) fn only_reads(action: &Value) -> bool {
    let name = action["action"].as_str().unwrap_or_default();
    let only_lists = matches!(name, "cookies" | "storage") && action["op"] != "set" && action["op"] != "clear";
    only_lists || (READING.contains(&name) && action["path"].is_null())
}

/// The arguments that can be exported. Any other is refused, so that none is dropped in silence.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Step {
    action: String,
    tab_id: Option<String>,
    selector: Option<String>,
    target: Option<String>,
    url: Option<String>,
    value: Option<Value>,
    values: Vec<String>,
    fields: Vec<Step>,
    submit: bool,
    checked: Option<bool>,
    key: Option<String>,
    repeat: Option<u32>,
    button: Option<String>,
    click_count: Option<u8>,
    modifiers: Vec<String>,
    x: Option<f64>,
    y: Option<f64>,
    delta_x: Option<f64>,
    delta_y: Option<f64>,
    to: Option<String>,
    path: Option<String>,
    paths: Vec<String>,
    full_page: bool,
    text: Option<String>,
    text_gone: Option<String>,
    state: Option<String>,
    count: Option<usize>,
    duration_ms: Option<u64>,
    idle: bool,
    script: Option<String>,
    accept: Option<bool>,
    prompt_text: Option<String>,
    status: Option<u16>,
    body: Option<String>,
    headers: Option<BTreeMap<String, String>>,
    abort: bool,
    clear: bool,
    op: Option<String>,
    name: Option<String>,
    area: Option<String>,
    cookie_path: Option<String>,
    max_age: Option<u64>,
    http_only: bool,
    secure: bool,
    same_site: Option<String>,
    /// These tell tabwire how to wait and report, and mean nothing to Playwright.
    #[serde(rename = "fallback")]
    _fallback: Option<IgnoredAny>,
    #[serde(rename = "scriptVersion")]
    _script_version: Option<IgnoredAny>,
    #[serde(rename = "timeoutMs")]
    _timeout: Option<IgnoredAny>,
    #[serde(rename = "changes")]
    _changes: Option<IgnoredAny>,
    #[serde(rename = "waitUntil")]
    _wait_until: Option<IgnoredAny>,
    #[serde(rename = "overwrite")]
    _overwrite: Option<IgnoredAny>,
}

type Written<T> = Result<T, String>;

fn needed<'a>(argument: &'a Option<String>, name: &str) -> Written<&'a str> {
    argument.as_deref().ok_or_else(|| format!("{name} is missing"))
}

/// A typed text, or the variable that holds it if it is a secret.
fn typed(text: &str) -> String {
    Secrets::placeholder(text).map_or_else(|| literal(text), |name| format!("secret({})", literal(name)))
}

fn address(url: &str) -> Written<String> {
    Ok(literal(tabwire_policy::address::parse(url).map_err(|error| error.to_string())?.as_str()))
}

fn list(texts: &[String]) -> String {
    format!("[{}]", texts.iter().map(|text| typed(text)).collect::<Vec<_>>().join(", "))
}

/// An object of the options that are set, or nothing.
fn options(all: Value) -> String {
    let is_set = |(_, value): &(String, Value)| !value.is_null() && *value != false && *value != json!([]);
    let set: Map<_, _> = all.as_object().cloned().unwrap_or_default().into_iter().filter(is_set).collect();
    if set.is_empty() { String::new() } else { Value::Object(set).to_string() }
}

fn tab_number(id: &str) -> Written<String> {
    Ok(id.parse::<TabId>().map_err(|error| error.message.clone())?.to_string().replace('t', ""))
}

impl Step {
    pub(super) fn answers_dialog(&self) -> bool {
        self.action == "dialog"
    }

    pub(super) fn lines(&self) -> Written<Vec<String>> {
        let mut lines = self.own_lines()?;
        lines = (0..self.repeat.unwrap_or(1).min(100)).flat_map(|_| lines.clone()).collect();
        if let Some(tab) = self.tab_id.as_deref().filter(|_| !self.action.starts_with("tab_") && !self.answers_dialog())
        {
            lines.insert(0, format!("{{ const selected = user.page; await user.useTab({});", tab_number(tab)?));
            lines.push("user.page = selected; }".to_owned());
        }
        Ok(lines)
    }

    fn element(&self) -> Written<String> {
        match &self.selector {
            None if self.target.is_some() => {
                Err("a target needs tabwire's classifier; record the script with --record".to_owned())
            }
            selector => finder(needed(selector, "selector")?),
        }
    }

    fn has_element(&self) -> bool {
        self.selector.is_some() || self.target.is_some()
    }

    fn on_element(&self, call: &str) -> Written<String> {
        Ok(format!("await user.on({}, element => element.{call});", self.element()?))
    }

    fn value(&self) -> Written<String> {
        match &self.value {
            Some(Value::String(text)) => Ok(typed(text)),
            Some(Value::Bool(_) | Value::Number(_)) => Ok(literal(&json!(self.value).to_string())),
            _ => Err("value is missing".to_owned()),
        }
    }

    fn own_lines(&self) -> Written<Vec<String>> {
        let settled = |call: String| vec![format!("await user.page.{call};"), "await user.settle();".to_owned()];
        let enter = || settled("keyboard.press('Enter')".to_owned()).into_iter().filter(|_| self.submit);
        let line = match &*self.action {
            "start" if self.url.is_none() => return Ok(Vec::new()),
            "open" | "start" => return Ok(settled(self.goto()?)),
            "back" => return Ok(settled("goBack()".to_owned())),
            "forward" => return Ok(settled("goForward()".to_owned())),
            "reload" => return Ok(settled("reload()".to_owned())),
            "click" => {
                let options = options(
                    json!({"button": self.button, "clickCount": self.click_count, "modifiers": self.modifiers}),
                );
                match self.x.zip(self.y) {
                    Some((x, y)) if self.modifiers.is_empty() => {
                        return Ok(settled(format!("mouse.click({x}, {y}, {options})")));
                    }
                    _ => self.on_element(&format!("click({options})"))?,
                }
            }
            "hover" => match self.x.zip(self.y) {
                Some((x, y)) => return Ok(settled(format!("mouse.move({x}, {y})"))),
                None => self.on_element("hover()")?,
            },
            "fill" => self.fill()?,
            "fill_form" => return self.fields.iter().map(Self::fill).chain(enter().map(Ok)).collect(),
            "type" if self.has_element() => {
                return Ok([self.on_element(&format!("pressSequentially({})", self.value()?))?]
                    .into_iter()
                    .chain(enter())
                    .collect());
            }
            "type" => {
                return Ok(settled(format!("keyboard.type({})", self.value()?)).into_iter().chain(enter()).collect());
            }
            "press" if self.has_element() => {
                self.on_element(&format!("press({})", literal(needed(&self.key, "key")?)))?
            }
            "press" => return Ok(settled(format!("keyboard.press({})", literal(needed(&self.key, "key")?)))),
            "select" => format!("await user.select({}, {});", self.element()?, list(&self.values)),
            "check" => format!("await user.check({}, {});", self.element()?, self.checked.unwrap_or(true)),
            "upload" => format!("await user.upload({}, {});", self.element()?, list(&self.paths)),
            "download" => format!(
                "await user.download({}, {});",
                self.element()?,
                self.path.as_deref().map_or("undefined".to_owned(), literal)
            ),
            "drag" => format!(
                "await user.on({}, async element => element.dragTo(await user.find({})));",
                self.element()?,
                finder(needed(&self.to, "to")?)?
            ),
            "scroll" => return self.scroll(),
            "screenshot" if !self.has_element() => format!(
                "await user.page.screenshot({});",
                options(json!({"path": self.path, "fullPage": self.full_page}))
            ),
            "screenshot" => self.on_element(&format!("screenshot({})", options(json!({"path": self.path}))))?,
            "dialog" => format!(
                "user.willAnswer({}, {});",
                self.accept.unwrap_or(true),
                self.prompt_text.as_deref().map_or("undefined".to_owned(), typed)
            ),
            "wait" | "expect" => return self.expectations(),
            "evaluate" if self.has_element() => {
                self.on_element(&format!("evaluate((own, script) => (0, eval)(script)(own), {})", self.script()?))?
            }
            "evaluate" => format!(
                "await user.page.evaluate(script => {{ const value = (0, eval)(script); return typeof value === 'function' ? value() : value }}, {});",
                self.script()?
            ),
            "init_script" if !self.clear => format!("await page.context().addInitScript({});", self.script()?),
            "mock" => return self.mock(),
            "tab_new" => {
                let opened = self.url.as_ref().map(|_| self.goto().map(settled)).transpose()?.unwrap_or_default();
                return Ok(["user.page = await page.context().newPage();".to_owned()]
                    .into_iter()
                    .chain(opened)
                    .collect());
            }
            "cookies" => self.cookies()?,
            "storage" => self.storage()?,
            "tab_select" => format!("await user.useTab({});", tab_number(needed(&self.tab_id, "tabId")?)?),
            "tab_close" => format!(
                "await user.closeTab({});",
                self.tab_id.as_deref().map(tab_number).transpose()?.unwrap_or_default()
            ),
            _ => return Err("Playwright has nothing like it".to_owned()),
        };
        Ok(vec![line])
    }

    fn cookies(&self) -> Written<String> {
        let site = format!("new URL({})", self.url.as_deref().map_or(Ok("user.page.url()".to_owned()), address)?);
        if self.op.as_deref() != Some("set") {
            let name = self.name.as_deref().map(literal).unwrap_or_default();
            return Ok(format!("await user.clearCookies({site}, {name});"));
        }
        let attributes = options(json!({
            "name": needed(&self.name, "name")?, "path": self.cookie_path.as_deref().unwrap_or("/"),
            "httpOnly": self.http_only, "secure": self.secure, "sameSite": self.same_site,
        }));
        let expires = self.max_age.map_or("-1".to_owned(), |age| format!("Date.now() / 1000 + {age}"));
        let cookie = format!("...{attributes}, value: {}, domain: {site}.hostname, expires: {expires}", self.value()?);
        Ok(format!("await user.page.context().addCookies([{{ {cookie} }}]);"))
    }

    fn storage(&self) -> Written<String> {
        let area = if self.area.as_deref() == Some("session") { "sessionStorage" } else { "localStorage" };
        let call = match (self.op.as_deref(), self.name.as_deref().map(literal)) {
            (Some("set"), Some(name)) => format!("value => {area}.setItem({name}, value), {}", self.value()?),
            (_, Some(name)) => format!("() => {area}.removeItem({name})"),
            (_, None) => format!("() => {area}.clear()"),
        };
        Ok(format!("await user.page.evaluate({call});"))
    }

    fn goto(&self) -> Written<String> {
        Ok(format!("goto({})", address(needed(&self.url, "url")?)?))
    }

    fn script(&self) -> Written<String> {
        needed(&self.script, "script").map(literal)
    }

    fn fill(&self) -> Written<String> {
        if let Some(Value::Array(values)) = &self.value {
            let values: Vec<_> =
                values.iter().map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).collect();
            return Ok(format!("await user.select({}, {});", self.element()?, list(&values)));
        }
        Ok(format!(
            "await user.fill({}, {}{});",
            self.element()?,
            self.value()?,
            if self.submit { ", { submit: true }" } else { "" }
        ))
    }

    fn scroll(&self) -> Written<Vec<String>> {
        let has_deltas = self.delta_x.is_some() || self.delta_y.is_some();
        if self.has_element() && !has_deltas {
            return Ok(vec![self.on_element("scrollIntoViewIfNeeded()")?]);
        }
        let (x, y) = self.x.zip(self.y).unwrap_or((640.0, 400.0));
        let aim = if self.has_element() {
            self.on_element("hover()")?
        } else {
            format!("await user.page.mouse.move({x}, {y});")
        };
        let (across, down) =
            (self.delta_x.unwrap_or(0.0), self.delta_y.unwrap_or(if has_deltas { 0.0 } else { 680.0 }));
        Ok(vec![aim, format!("await user.page.mouse.wheel({across}, {down});"), "await user.settle();".to_owned()])
    }

    fn expectations(&self) -> Written<Vec<String>> {
        let sees = |find: &str, check: String| format!("await user.sees({find}, found => expect(found).{check});");
        let words = |text: &str| format!("it => it.getByText({})", literal(text));
        let mut lines = Vec::new();
        lines.extend(self.url.iter().map(|url| format!("await expect(user.page).toHaveURL(like({}));", literal(url))));
        lines.extend(self.duration_ms.map(|ms| format!("await user.page.waitForTimeout({ms});")));
        lines.extend(self.idle.then(|| "await user.settle();".to_owned()));
        lines.extend(self.script.iter().map(|script| format!("await user.page.waitForFunction({});", literal(script))));
        lines.extend(self.text_gone.iter().map(|text| sees(&words(text), "toHaveCount(0, SOON)".to_owned())));
        if !self.has_element() {
            lines.extend(self.text.iter().map(|text| sees(&words(text), "not.toHaveCount(0, SOON)".to_owned())));
            return Ok(lines);
        }
        let state = match self.state.as_deref() {
            None if self.count.is_some() => None,
            None | Some("visible" | "attached") => Some("not.toHaveCount(0, SOON)"),
            Some("hidden" | "detached") => Some("toHaveCount(0, SOON)"),
            Some("enabled") => Some("toBeEnabled(SOON)"),
            Some("disabled") => Some("toBeDisabled(SOON)"),
            Some("checked") => Some("toBeChecked(SOON)"),
            Some("unchecked") => Some("not.toBeChecked(SOON)"),
            Some("focused") => Some("toBeFocused(SOON)"),
            Some(_) => return Err("there is no such state".to_owned()),
        };
        let find = self.element()?;
        lines.extend(state.map(|check| sees(&find, check.to_owned())));
        lines.extend(self.count.map(|count| sees(&find, format!("toHaveCount({count}, SOON)"))));
        let shows = |text: &String| format!("await user.sees({find}, found => shows(found, {}));", literal(text));
        lines.extend(self.text.iter().map(shows));
        if self.value.is_some() {
            lines.push(format!("await user.sees({find}, found => holds(found, {}));", self.value()?));
        }
        Ok(lines)
    }

    fn mock(&self) -> Written<Vec<String>> {
        let answer = match &self.url {
            None if self.clear => return Ok(vec!["await page.context().unrouteAll();".to_owned()]),
            None => return Ok(Vec::new()),
            Some(url) if self.clear => {
                return Ok(vec![format!("await page.context().unroute(like({}));", literal(url))]);
            }
            Some(_) if self.abort => "abort()".to_owned(),
            Some(_) => {
                let is_json = self.body.as_ref().is_some_and(|body| serde_json::from_str::<IgnoredAny>(body).is_ok());
                let kind = (is_json && self.headers.is_none()).then_some("application/json");
                format!(
                    "fulfill({})",
                    options(
                        json!({"status": self.status, "body": self.body, "headers": self.headers, "contentType": kind})
                    )
                )
            }
        };
        Ok(vec![format!(
            "await page.context().route(like({}), route => route.{answer});",
            literal(needed(&self.url, "url")?)
        )])
    }
}
