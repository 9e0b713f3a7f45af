//! Which elements suit which action.

use tabwire_snapshot::{Node, Role};

/// An element with more nodes than this is a part of the page, and no row.
const MAX_ROW_NODES: usize = 96;

/// What is to be done with the element, which decides what the candidates are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Purpose {
    /// Click it: any control.
    #[default]
    Click,
    /// Type or set its value: text fields, editors, sliders and date or colour pickers.
    Fill,
    /// Choose among its options: dropdowns and list boxes, and buttons that open a list.
    Select,
    /// Tick or untick it: checkboxes, radios, switches and toggle buttons.
    Check,
    /// Give it a value of any kind: what suits `Fill`, `Select` or `Check`.
    Field,
    /// Give it files: file inputs, and the buttons that may open a chooser.
    Upload,
    /// Hover over, drag, scroll or look at it: controls, panes, rows without controls, and named images, headings and regions.
    Any,
}

impl Purpose {
    /// The purpose as a word: `click`, `fill`, `select`, `check`, `field`, `upload` or `any`.
    pub fn as_str(self) -> &'static str {
        match self {
            Purpose::Click => "click",
            Purpose::Fill => "fill",
            Purpose::Select => "select",
            Purpose::Check => "check",
            Purpose::Field => "field",
            Purpose::Upload => "upload",
            Purpose::Any => "any",
        }
    }

    pub(crate) fn suits(self, node: Node<'_>) -> bool {
        let role = node.role();
        if !node.is_operable() {
            return self == Purpose::Any && node.is_visible() && is_sight(node);
        }
        let is_file = node.tag() == "input" && node.attribute("type").is_some_and(|it| it.eq_ignore_ascii_case("file"));
        match self {
            Purpose::Click => role.is_control() || !node.states().scrollable,
            Purpose::Fill => {
                let is_choice = node.tag() == "select" || matches!(role, Role::Combobox | Role::Listbox);
                node.states().editable || role.is_field() && (!is_choice || node.tag() == "input")
            }
            Purpose::Select => {
                let opens_list = node.attribute("aria-haspopup").is_some_and(|it| !matches!(it, "false" | "dialog"));
                let classes = node.attribute("class").unwrap_or_default();
                let is_styled = !role.is_checkable() && (classes.contains("dropdown") || classes.contains("select"));
                let opens = opens_list || node.states().expanded.is_some() || is_styled && role != Role::Option;
                matches!(role, Role::Combobox | Role::Listbox) || opens && !role.is_field()
            }
            Purpose::Check => role.is_checkable() || node.states().pressed.is_some(),
            Purpose::Field => [Purpose::Fill, Purpose::Select, Purpose::Check].iter().any(|part| part.suits(node)),
            Purpose::Upload => is_file || matches!(role, Role::Button | Role::Clickable | Role::Link | Role::MenuItem),
            Purpose::Any => true,
        }
    }
}

/// Whether a person would point at the element although it is no control.
fn is_sight(node: Node<'_>) -> bool {
    use Role::*;
    match node.role() {
        Canvas | Video | Table | Grid | Dialog | AlertDialog | Main | Banner | ContentInfo => true,
        // A row with a control of its own would be taken for that control, whose words it has too.
        Row | ListItem | Article => {
            let inside = || node.descendants().take(MAX_ROW_NODES);
            inside().count() < MAX_ROW_NODES && inside().any(Node::is_text) && !inside().any(Node::is_operable)
        }
        role => {
            !node.name().is_empty() && (role.is_landmark() || matches!(role, Img | Heading | Figure | List | Group))
        }
    }
}
