//! The states that an element can be in.

/// The state of a checkbox or a toggle button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Toggle {
    /// Not ticked, or not pressed.
    Off,
    /// Ticked, or pressed.
    On,
    /// Partly ticked.
    Mixed,
}

/// The order of a sorted column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sort {
    /// Smallest first.
    Ascending,
    /// Largest first.
    Descending,
}

/// An element's states, from its attributes and live properties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct States {
    /// Whether it is ticked; `None` if it cannot be.
    pub checked: Option<Toggle>,
    /// Whether it is pressed; `None` if it is no toggle button.
    pub pressed: Option<Toggle>,
    /// Whether it is open; `None` if it does not open.
    pub expanded: Option<bool>,
    /// It is a chosen option, tab or row.
    pub selected: bool,
    /// It is the current item of a set (`aria-current`).
    pub current: bool,
    /// It refuses input: `disabled` or `aria-disabled`, on itself or inherited.
    pub disabled: bool,
    /// It must be filled in.
    pub required: bool,
    /// Its value cannot be edited.
    pub readonly: bool,
    /// The page has marked its value as wrong.
    pub invalid: bool,
    /// It has the keyboard focus.
    pub focused: bool,
    /// It takes typed text: a text field, or the root of a `contenteditable` region.
    pub editable: bool,
    /// It is a password field that is not empty.
    pub filled: bool,
    /// Several of its options can be chosen at once.
    pub multiple: bool,
    /// It is a pane with more content than it shows.
    pub scrollable: bool,
    /// It is a list, grid or editor that draws only a part of its content.
    pub partial: bool,
    /// A heading's level.
    pub level: Option<u8>,
    /// A column's sort order.
    pub sort: Option<Sort>,
}
