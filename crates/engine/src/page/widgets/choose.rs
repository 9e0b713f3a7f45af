//! Picks the widget for a control, and has it set a value.

use std::sync::atomic::{AtomicBool, Ordering};

use tabwire_snapshot::{NodeId, Role, control};

use super::{
    checkbox::Checkbox,
    choice::Dropdown,
    code_boxes::{CodeBoxes, has_box_for_each},
    dates::{DateField, Segments, leave_segment, parse_iso},
    editor::{CodeEditor, RichEditor, Terminal},
    field::{Field, is_text_field, not_editable, refused, report_value},
    grid_cell::GridCell,
    native_select::{NativeSelect, Suggestions},
    picker::{NativePicker, as_number},
    rating::{DrawnRating, Rating},
    slider::Slider,
    text::TextField,
    widget::{Change, Reading, Wanted, Widget},
};
use crate::{
    page::{capture::Element, run::Page},
    secrets::check_unmasked,
    types::{Code, Error, Result},
};

// Within a list, the first widget that recognises a control gets it.
const FOR_TEXT: [&dyn Widget; 5] = [&TextField, &NativePicker, &Slider, &RichEditor, &GridCell];
/// These come before `FOR_TEXT` if the text is an ISO date or time.
const FOR_DATES: [&dyn Widget; 4] = [&NativePicker, &Segments, &GridCell, &DateField];
const FOR_OPTIONS: [&dyn Widget; 4] = [&Suggestions, &NativeSelect, &GridCell, &Dropdown];
const FOR_CHECKED: [&dyn Widget; 1] = [&Checkbox];

/// A control, and the widget that operates it.
pub(crate) struct Control<'v> {
    widget: &'static dyn Widget,
    pub field: Field,
    wanted: Wanted<'v>,
    is_confirmed: AtomicBool,
}

impl<'v> Control<'v> {
    /// Fails if the field is of no kind that takes such a value.
    pub(crate) fn of(page: &Page<'_>, field: &Field, wanted: Wanted<'v>) -> Result<Self> {
        let (widget, id) = recognise_for(page, field, wanted).ok_or_else(|| unsuited(page, field, wanted))?;
        let field = if id == field.element.id { field.clone() } else { field.widened_to(page, id) };
        Ok(Self { widget, field, wanted, is_confirmed: AtomicBool::new(false) })
    }

    /// Fails, touching nothing, if the control cannot take the value.
    pub(crate) async fn check(&self, page: &Page<'_>) -> Result<()> {
        let (field, wanted) = (&self.field, self.wanted);
        if let Wanted::Text { given, .. } = wanted {
            let is_secret = wanted.text(page, field)? != given;
            if field.readonly && !field.disabled && !self.widget.takes_read_only() {
                return Err(not_editable(page, field, "is read-only").hint("if a picker sets it, click it"));
            }
            if is_secret
                && (field.is_editor_proxy
                    || !is_text_field(field.element.node()) && !is_text_field(field.named.0.node()))
            {
                return Err(not_editable(page, field, "is not a plain text field, and only those take secrets"));
            }
        }
        wanted.options().iter().try_for_each(|option| check_unmasked(&page.tab.redactor(), option))?;
        self.widget.check(page, field, wanted).await
    }

    /// Whether `set` ends with the Enter that commits the value, so that nothing is left to submit.
    pub(crate) fn commits_itself(&self) -> bool {
        self.widget.commits_itself()
    }

    /// Whether `set` saw the value hold in the widget as a whole, which may show it elsewhere than in its field.
    pub(crate) fn was_confirmed(&self) -> bool {
        self.is_confirmed.load(Ordering::Relaxed)
    }

    /// Sets the value and reads it back. Returns the element that got the input, or `None` if the control had the value
    /// already.
    pub(crate) async fn set(&self, page: &Page<'_>) -> Result<Option<Element>> {
        let (field, wanted) = (&self.field, self.wanted);
        self.check(page).await?;
        let element = match self.widget.set(page, field, wanted).await? {
            Change::None => return Ok(None),
            Change::Confirmed => {
                self.is_confirmed.store(true, Ordering::Relaxed);
                return Ok(Some(field.element.clone()));
            }
            Change::Kept(element) => return Ok(Some(element)),
            Change::Sent(element) => element,
        };
        match self.widget.read_back(page, field, &element, wanted).await? {
            Reading::Wanted => {}
            Reading::Refused => return Err(refused(page, field)),
            Reading::Other(now) => {
                let is_secret = matches!(wanted, Wanted::Text { given, .. } if wanted.text(page, field)? != given);
                report_value(page, field, Some(now).filter(|_| !is_secret));
            }
        }
        let is_segment = element.node().role() == Role::SpinButton && element.node().tag() != "input";
        if is_segment && matches!(wanted, Wanted::Text { will_submit: false, .. }) {
            leave_segment(page, &element).await?;
        }
        Ok(Some(element))
    }
}

/// Whether some widget would take this kind of value for the field.
pub(crate) fn takes(field: &Field, wanted: Wanted<'_>) -> bool {
    recognise(field, wanted).is_some()
}

/// Whether the value is an ISO date or time, and the field one that may take it as such.
pub(crate) fn is_date(field: &Field, wanted: Wanted<'_>) -> bool {
    let (tree, starts) = (&field.element.capture.tree, [field.element.id, field.named.0.id]);
    let is_recognised = |widget: &&dyn Widget| starts.into_iter().any(|id| widget.recognise(tree, id).is_some());
    matches!(wanted, Wanted::Text { given, .. } if parse_iso(given).is_some()) && FOR_DATES.iter().any(is_recognised)
}

/// Like `recognise`, and it also knows a code that is given as a secret's name.
fn recognise_for(page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Option<(&'static dyn Widget, NodeId)> {
    let (tree, own) = (&field.element.capture.tree, field.element.id);
    let is_code = matches!(wanted, Wanted::Text { .. })
        && wanted.text(page, field).is_ok_and(|text| has_box_for_each(tree, own, text));
    if is_code { Some((&CodeBoxes, CodeBoxes.recognise(tree, own)?)) } else { recognise(field, wanted) }
}

fn recognise(field: &Field, wanted: Wanted<'_>) -> Option<(&'static dyn Widget, NodeId)> {
    let (tree, own, named) = (&field.element.capture.tree, field.element.id, field.named.0.id);
    let first = |widgets: &[&'static dyn Widget], starts: [NodeId; 2]| {
        widgets.iter().find_map(|widget| Some((*widget, starts.into_iter().find_map(|id| widget.recognise(tree, id))?)))
    };
    match wanted {
        // A code editor's hidden field looks like any other in the tree, so this relies on the page-side check.
        Wanted::Text { .. } if field.is_editor_proxy => first(&[&Terminal, &CodeEditor], [own, own]),
        Wanted::Text { given, .. } => {
            let as_date = parse_iso(given).filter(|_| !field.secret).and_then(|_| first(&FOR_DATES, [own, named]));
            let as_rating = || as_number(given).and_then(|_| first(&[&Rating, &DrawnRating], [named, own]));
            as_date.or_else(|| first(&FOR_TEXT, [own, own])).or_else(as_rating)
        }
        Wanted::Options(values) => {
            // Nothing may show that a button opens a menu, but a caller who gives a path has said so.
            let is_menu_button = values.len() > 1 && tree.node(named).role() == Role::Button;
            first(&FOR_OPTIONS, [named, own]).or(is_menu_button.then_some((&Dropdown, named)))
        }
        Wanted::Checked(_) => first(&FOR_CHECKED, [named, own]),
    }
}

fn unsuited(page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Error {
    let (node, named) = (field.element.node(), &field.named.0);
    let line = page.captures.line_for(&named.capture, named.id);
    match wanted {
        Wanted::Text { .. } => not_editable(page, field, "does not take text").hint(match node.tag() {
            "select" => "use select",
            _ if field.is_file_input() => "use upload",
            _ if node.role().is_checkable() => "use check",
            _ if control::is_described_as(node, &["slider"]) => "this slider does not say its value; use drag or press",
            _ => "name the text field itself; use select for a dropdown",
        }),
        Wanted::Options(_) => Error::new(Code::NotSelect, format!("{line} is not a select, listbox or dropdown")),
        Wanted::Checked(_) => Error::new(Code::NotEditable, format!("{line} has no checked state")).hint("use click"),
    }
}

#[cfg(test)]
mod tests {
    use tabwire_snapshot::{DocumentId, TreeBuilder};

    use super::*;

    #[test]
    fn each_control_is_recognised_by_one_widget_from_the_tree_alone() {
        let widgets: Vec<_> = FOR_TEXT.iter().chain(&FOR_OPTIONS).chain(&FOR_CHECKED).collect();
        let names =
            ["text", "picker", "slider", "editor", "cell", "suggestions", "select", "cell", "dropdown", "checkbox"];
        for (tag, attributes, expected) in [
            ("textarea", &[][..], Some("text")),
            ("input", &[("type", "Email")], Some("text")),
            ("input", &[("type", "date")], Some("picker")),
            ("div", &[("contenteditable", "true")], Some("editor")),
            ("div", &[("role", "slider")], Some("slider")),
            ("select", &[], Some("select")),
            ("button", &[("aria-haspopup", "listbox")], Some("dropdown")),
            ("div", &[("role", "switch")], Some("checkbox")),
            ("input", &[("type", "file")], None),
            ("button", &[("class", "btn-select")], None),
        ] {
            let mut page = TreeBuilder::new(DocumentId(1), "https://a.test/");
            page.open(1, tag, attributes).close();
            let tree = page.finish();
            let id = tree.ids().find(|id| tree.node(*id).tag() == tag).unwrap();
            let first = widgets.iter().position(|widget| widget.recognise(&tree, id) == Some(id));
            assert_eq!(first.map(|at| names[at]), expected, "{tag} {attributes:?}");
        }
    }
}
