//! `fill`: replaces what a field holds, in the way that suits its kind, and reads it back.

use serde::Deserialize;

use crate::{
    driver::script::{Argument, Handle},
    input::{Input, Platform, keys},
    page::{Page, actions::keyboard::Caret, capture::Element, interact::Need, tab::vanished},
    text::shortened,
    types::{Code, Error, Locator, Outcome, Result},
};

pub(crate) const MAX_VALUE_CHARS: usize = 1000;
const MAX_SLIDER_KEYS: usize = 2000;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Kind {
    Text,
    /// Its picker is outside the page: date, time, colour, range.
    Picked,
    Rich,
    /// The hidden field through which a code editor takes keys.
    Code,
    /// An ARIA slider or spin button.
    Slider,
    Select,
    File,
    None,
}

#[derive(Deserialize)]
struct Inspected {
    field: Handle,
    kind: Kind,
    #[serde(rename = "type")]
    input_type: String,
    value: Option<String>,
    readonly: bool,
    disabled: bool,
    secret: bool,
    multiple: bool,
}

/// The field that a selector names, or that the named label or wrapper stands for.
pub(crate) struct Field {
    pub locator: Locator,
    pub element: Element,
    pub kind: Kind,
    input_type: String,
    /// What it held before. `None` if it keeps its text where it cannot be read.
    pub value: Option<String>,
    pub readonly: bool,
    pub disabled: bool,
    pub secret: bool,
    pub multiple: bool,
}

impl Field {
    fn holds(&self, value: &str, wanted: &str) -> bool {
        let as_number = |text: &str| text.trim().parse::<f64>().ok();
        match self.kind {
            Kind::Slider | Kind::Picked if as_number(wanted).is_some() => as_number(value) == as_number(wanted),
            Kind::Picked => value.eq_ignore_ascii_case(wanted),
            Kind::Rich => value.trim_end_matches('\n') == wanted.trim_end_matches('\n'),
            _ => value == wanted.replace("\r\n", "\n"),
        }
    }
}

fn format_of(input_type: &str) -> &'static str {
    match input_type {
        "date" => "YYYY-MM-DD",
        "time" => "HH:MM",
        "datetime-local" => "YYYY-MM-DDTHH:MM",
        "month" => "YYYY-MM",
        "week" => "YYYY-Www",
        "color" => "#rrggbb",
        _ => "a number",
    }
}

/// A mask may give back the very text that was there, for another spelling of it.
pub(crate) fn is_same_but_for_format(one: &str, other: &str) -> bool {
    let essence = |text: &str| {
        text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>()
    };
    !one.is_empty() && essence(one) == essence(other)
}

/// The editor of a frame whose whole document is one.
fn editor_in_frame(frame: &Element) -> Option<Element> {
    let tree = &frame.look.tree;
    let is_editor = |id: &_| matches!(tree.node(*id).tag(), "html" | "body") && tree.node(*id).states().editable;
    let html = tree.children(frame.look.content_of(frame.id)?).find(|id| tree.node(*id).is_element())?;
    tree.children(html).chain([html]).find(is_editor).map(|id| frame.other(id))
}

impl Page<'_> {
    pub(crate) async fn field(&self, locator: &Locator) -> Result<Field> {
        let mut patience = self.patience();
        loop {
            let named = self.locate(locator, &mut patience).await?;
            let named_id = named.id;
            let named = editor_in_frame(&named).unwrap_or(named);
            let inspected = self.ask_about::<Inspected>(named.key(), "inspect", Vec::new()).await?;
            let found =
                inspected.and_then(|found| Some((named.look.tree.find(found.field.key(named.key().document))?, found)));
            let Some((id, found)) = found else {
                self.back_off(&mut patience, vanished()).await?;
                continue;
            };
            let element = named.other(id);
            let locator = if id == named_id { locator.clone() } else { self.locator_for(&element) };
            let Inspected { kind, input_type, value, readonly, disabled, secret, multiple, .. } = found;
            return Ok(Field { locator, element, kind, input_type, value, readonly, disabled, secret, multiple });
        }
    }

    pub(crate) async fn fill(&self, locator: &Locator, value: &str, submit: bool) -> Result<Outcome> {
        self.act(async {
            let field = self.field(locator).await?;
            self.trace.lock().has_more_input = submit;
            self.trace.lock().ends_with_input = !submit && field.kind == Kind::Text;
            let element = self.fill_field(&field, value, submit).await?;
            if submit { self.submit(Some(&element)).await } else { Ok(()) }
        })
        .await
    }

    /// Fails, touching nothing, if the field cannot take the value.
    pub(crate) async fn check_fillable(&self, field: &Field, given: &str) -> Result<()> {
        let value = self.text_for(Some(field), given)?;
        let other_verb = match field.kind {
            Kind::Select => Some("use select"),
            Kind::File => Some("use upload"),
            Kind::None if field.element.node().role().is_checkable() => Some("use check"),
            Kind::None => Some("name the text field itself; use select for a dropdown"),
            _ => None,
        };
        if let Some(hint) = other_verb {
            return Err(self.not_editable(field, "does not take text").hint(hint));
        }
        if field.readonly && !field.disabled {
            return Err(self.not_editable(field, "is read-only").hint("if a picker sets it, click it"));
        }
        let is_suited = match field.kind {
            Kind::Slider => value.trim().parse::<f64>().is_ok_and(f64::is_finite),
            _ if field.kind == Kind::Picked || field.input_type == "number" => {
                let arguments = vec![Argument::value(&field.input_type), Argument::value(value)];
                self.ask(field.element.key().document, "suits", arguments).await?.unwrap_or(true)
            }
            _ => true,
        };
        if is_suited {
            return Ok(());
        }
        let message = format!("{} cannot hold {given:?}", self.line_for(&field.element.look, field.element.id));
        Err(Error::new(Code::InvalidArguments, message).hint(format!("write it as {}", format_of(&field.input_type))))
    }

    pub(crate) async fn fill_field(&self, field: &Field, given: &str, will_submit: bool) -> Result<Element> {
        self.check_fillable(field, given).await?;
        let value = self.text_for(Some(field), given)?;
        if value != given && field.kind != Kind::Text {
            return Err(self.not_editable(field, "is not a plain text field, and only those take secrets"));
        }
        let element = match field.kind {
            Kind::Picked => self.set_picked(field, value).await?,
            Kind::Slider => self.slide(field, value).await?,
            Kind::Rich | Kind::Code => self.replace_in_editor(field, value).await?,
            _ => {
                let element = self.focus(&field.locator, Caret::All).await?;
                self.conceal(field, &element, given, value).await?;
                self.send_keys(&element, &replacement(value)?).await?;
                element
            }
        };
        let now = self.read_back(&element, will_submit).await?;
        match now.filter(|now| !field.holds(now, value)) {
            Some(now) if Some(&now) == field.value.as_ref() && !is_same_but_for_format(&now, value) => {
                return Err(self.refused(field));
            }
            Some(now) if now.is_empty() => return Err(self.refused(field)),
            Some(now) => self.report_value(field, Some(now).filter(|_| value == given)),
            None => {}
        }
        Ok(element)
    }

    async fn set_picked(&self, field: &Field, value: &str) -> Result<Element> {
        let element = self.reach(&field.locator, Need::Keys, &mut self.patience()).await?.element;
        self.arm(Some(&element)).await?;
        self.commit_to_input();
        self.ask_about::<()>(element.key(), "setPicked", vec![Argument::value(value)]).await?;
        Ok(element)
    }

    /// Editors indent lines and close brackets as they are typed, and leave a paste as it is.
    async fn replace_in_editor(&self, field: &Field, value: &str) -> Result<Element> {
        let element = self.focus(&field.locator, Caret::All).await?;
        self.send_keys(&element, &keys::chord("ControlOrMeta+A", Platform::LOCAL)?).await?;
        let prefers_paste = field.kind == Kind::Code || value.contains(['\n', '(', '[', '{', '<', '"', '\'', '`', '*']);
        let was_pasted = if prefers_paste && !value.is_empty() {
            self.ask_about(element.key(), "paste", vec![Argument::value(value)]).await?.ok_or_else(vanished)?
        } else {
            self.ask_about::<Option<String>>(element.key(), "readBack", Vec::new()).await?;
            false
        };
        if !was_pasted {
            self.send_keys(&element, &replacement(value)?).await?;
        }
        // Its text cannot be read back, so only the page's reaction tells.
        self.trace.lock().needs_reaction |= field.kind == Kind::Code;
        Ok(element)
    }

    /// Steps a slider with its keys until it is as near as it gets.
    async fn slide(&self, field: &Field, value: &str) -> Result<Element> {
        let number = |text: Option<String>| text.and_then(|text| text.trim().parse::<f64>().ok());
        let wanted = number(Some(value.to_owned())).unwrap_or_default();
        let mut now = number(field.value.clone())
            .ok_or_else(|| self.not_editable(field, "does not say its value").hint("use drag or press"))?;
        let element = self.focus(&field.locator, Caret::Keep).await?;
        let mut pairs = [("ArrowUp", "ArrowDown"), ("ArrowRight", "ArrowLeft")].into_iter().peekable();
        let mut step = 0.0;
        for _ in 0..MAX_SLIDER_KEYS {
            let Some(&(up, down)) = pairs.peek().filter(|_| (wanted - now).abs() > step / 2.0) else { break };
            self.send_keys(&element, &keys::chord(if wanted > now { up } else { down }, Platform::LOCAL)?).await?;
            let next =
                number(self.ask_about(element.key(), "readBack", Vec::new()).await?.flatten()).ok_or_else(vanished)?;
            if next == now {
                pairs.next();
            }
            (step, now) = ((next - now).abs(), next);
        }
        Ok(element)
    }

    /// What the field holds once the page has reacted. A person who presses Enter does not wait for suggestions first.
    pub(crate) async fn read_back(&self, field: &Element, will_submit: bool) -> Result<Option<String>> {
        if !will_submit {
            self.settle().await?;
        }
        let look_ahead = async {
            let is_due = self.call.wants_changes && self.trace.lock().ends_with_input;
            // For `changes`, in the same round trip. A failure comes again when they are described.
            if is_due {
                drop(self.look().await);
            }
        };
        match futures::join!(self.held_by(field), look_ahead).0? {
            None if !will_submit => self.held_by(&self.as_drawn_now(field).await?).await,
            held => Ok(held),
        }
    }

    pub(crate) async fn held_by(&self, field: &Element) -> Result<Option<String>> {
        let key = field.key();
        Ok(self.ask_unless_leaving(key.document, "readBack", vec![Argument::Node(key)]).await?.flatten())
    }

    /// Says that a field holds something other than what was given; `value` is `None` if that was a secret.
    pub(crate) fn report_value(&self, field: &Field, value: Option<String>) {
        match value.filter(|_| !field.secret) {
            Some(value) => self.trace.lock().outcome.value = Some(shortened(&value, MAX_VALUE_CHARS)),
            None => self.note("the field holds something other than the secret that was given"),
        }
    }

    pub(crate) fn not_editable(&self, field: &Field, why: &str) -> Error {
        Error::new(Code::NotEditable, format!("{} {why}", self.line_for(&field.element.look, field.element.id)))
    }

    pub(crate) fn refused(&self, field: &Field) -> Error {
        let error = Error::new(
            Code::ChangeRefused,
            format!("{} did not keep the value", self.line_for(&field.element.look, field.element.id)),
        );
        if field.kind == Kind::Text { error.hint("a field that only takes key presses needs type") } else { error }
    }
}

/// The input that replaces a selection with `value`.
pub(crate) fn replacement(value: &str) -> Result<Vec<Input>> {
    if value.is_empty() { keys::chord("Backspace", Platform::LOCAL) } else { Ok(vec![Input::Text(value.to_owned())]) }
}
