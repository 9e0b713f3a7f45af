//! One node of a tree.

use crate::analysis::{Content, Exposure, Sign};
use crate::layouts::PackedLayout;
use crate::strings::Str;
use crate::style::{Display, Layout, Position, Style};
use crate::{NodeId, NodeKey, Rect, Role, States, Tree};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    Document,
    #[default]
    Element,
    Text,
}

/// A node as the tree stores it: what was captured, then what was worked out from that.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Data {
    pub key: NodeKey,
    pub kind: Kind,
    pub parent: Option<NodeId>,
    /// One past the last descendant.
    pub end: u32,
    pub document: u32,
    /// The number by which an update names it. It is 0 for a document, and for a node that a script cannot reach.
    pub serial: u32,
    pub tag: Str,
    /// A text node's text, or a list item's marker.
    pub text: Str,
    pub attributes: (u32, u32),
    /// What a field held when it was captured, even if that is a password.
    pub captured_value: Option<Str>,
    pub value: Option<Str>,
    /// The text of a placeholder that is drawn beside a field, and is not its attribute.
    pub placeholder: Option<NodeId>,
    pub layout: Option<PackedLayout>,
    pub generated: bool,
    /// It is the text of an `::after`.
    pub trails: bool,
    /// What generated content gives a name in place of its text: the part of `content` after the slash.
    pub alternative: Option<Str>,
    pub in_shadow: bool,
    /// The box of this text leaves out its `::first-letter`.
    pub lacks_first_letter: bool,
    /// Whether the browser reports that the node responds to clicks.
    pub listens: bool,
    /// A native checkbox or radio is checked, or a native option selected.
    pub chosen: bool,
    pub password: bool,

    pub role: Role,
    pub name: Str,
    pub states: States,
    pub visible: bool,
    /// It or something inside it is visible.
    pub shows_content: bool,
    /// It or something inside it has a box.
    pub rendered: bool,
    pub operable: bool,
    /// Something inside it is operable and can be seen.
    pub holds_controls: bool,
    /// The element whose line already shows this text or image, as its name or value.
    pub lent_to: Option<NodeId>,
    /// A control that is there for the pointer but not drawn, as those that appear on hover are.
    pub undrawn: bool,
    /// An animation turns it without end.
    pub spins: bool,
    /// It is content of a canvas: text that is drawn there, or fallback content that stands for the drawing.
    pub on_canvas: bool,
    /// It shows a picture or symbols, and only its `aria-label` says what they mean.
    pub means_its_label: bool,
    pub exposure: Exposure,
    /// Whether this text is seen hangs on boxes elsewhere in the tree, which may lie behind it or over it.
    pub is_contested: bool,
    /// Content reaches past the edge of this scroller.
    pub overflows: bool,
    pub content: Content,
    /// The sign that it passes on to its items, if it listens on their behalf.
    pub delegates: Sign,
    pub has_id: bool,
    /// It names another element by its id.
    pub refers: bool,
    /// Its meaning hangs on other nodes in ways that are not recorded, so it is always worked out anew.
    pub is_entangled: bool,
    /// Its analysis was taken over from the tree before an update, and nothing has written to it since.
    pub is_frozen: bool,
}

impl Data {
    /// The node without what the analysis has worked out.
    #[inline]
    pub(crate) fn as_captured(&self) -> Self {
        Self {
            value: self.captured_value,
            placeholder: None,
            password: false,
            role: Role::default(),
            name: Str::default(),
            states: States::default(),
            visible: false,
            shows_content: false,
            rendered: false,
            operable: false,
            holds_controls: false,
            lent_to: None,
            undrawn: false,
            spins: false,
            means_its_label: false,
            exposure: Exposure::None,
            is_contested: false,
            overflows: false,
            content: Content::default(),
            delegates: Sign::None,
            has_id: false,
            refers: false,
            is_entangled: false,
            is_frozen: false,
            ..*self
        }
    }

    /// The node with what is known of its visibility, and without its meaning.
    pub(crate) fn as_seen(&self) -> Self {
        let Self { visible, shows_content, rendered, exposure, overflows, .. } = *self;
        let states = States { scrollable: overflows, ..States::default() };
        Self { visible, shows_content, rendered, exposure, overflows, states, ..self.as_captured() }
    }
}

/// A view of one node of a [`Tree`].
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) id: NodeId,
    pub(crate) data: &'a Data,
}

impl<'a> Node<'a> {
    /// Its place in the tree.
    #[inline]
    pub fn id(self) -> NodeId {
        self.id
    }

    /// The tree that it is in.
    #[inline]
    pub fn tree(self) -> &'a Tree {
        self.tree
    }

    /// Whether its position is `absolute` or `fixed`, as that of a pop-up is.
    pub fn is_out_of_flow(self) -> bool {
        matches!(self.style().position, Position::Absolute | Position::Fixed)
    }

    /// Its identity.
    #[inline]
    pub fn key(self) -> NodeKey {
        self.data.key
    }

    /// Its role: [`Role::Text`] for text, [`Role::Document`] for a document, [`Role::Generic`] when it has none.
    #[inline]
    pub fn role(self) -> Role {
        self.data.role
    }

    /// Its accessible name on one line, or `""`. Plain cells and rows are not named after their content.
    #[inline]
    pub fn name(self) -> &'a str {
        self.tree.strings.get(self.data.name)
    }

    /// An element's tag in lower case, or `""`.
    #[inline]
    pub fn tag(self) -> &'a str {
        self.tree.strings.get(self.data.tag)
    }

    /// A field's current value; for a native select, the labels of the chosen options. A password field has none.
    #[inline]
    pub fn value(self) -> Option<&'a str> {
        self.data.value.map(|value| self.tree.strings.get(value))
    }

    /// A text node's text with its white space as written, or `""`.
    #[inline]
    pub fn text(self) -> &'a str {
        if self.is_text() { self.tree.strings.get(self.data.text) } else { "" }
    }

    /// The value of an attribute, whose name is given in lower case.
    #[inline]
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        let strings = &self.tree.strings;
        self.attribute_pairs().iter().find(|(key, _)| strings.get(*key) == name).map(|(_, value)| strings.get(*value))
    }

    /// Every attribute, as name and value.
    #[inline]
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let strings = &self.tree.strings;
        self.attribute_pairs().iter().map(|(name, value)| (strings.get(*name), strings.get(*value)))
    }

    /// A link's target as written. It is relative to the [base URL](crate::Document::base_url) of its document.
    #[inline]
    pub fn href(self) -> Option<&'a str> {
        match self.tag() {
            "a" | "area" => self.attribute("href").or_else(|| self.attribute("xlink:href")),
            _ => None,
        }
    }

    /// Its states.
    #[inline]
    pub fn states(self) -> States {
        self.data.states
    }

    /// Its box relative to the top left corner of its own document, if it has one.
    #[inline]
    pub fn bounds(self) -> Option<Rect> {
        self.data.layout.as_ref().map(PackedLayout::bounds)
    }

    /// Whether it is an element.
    #[inline]
    pub fn is_element(self) -> bool {
        self.data.kind == Kind::Element
    }

    /// Whether it is text.
    #[inline]
    pub fn is_text(self) -> bool {
        self.data.kind == Kind::Text
    }

    /// Whether it is a document.
    #[inline]
    pub fn is_document(self) -> bool {
        self.data.kind == Kind::Document
    }

    /// Whether it is the text of a `::before` or `::after`, which the DOM has no node for.
    #[inline]
    pub fn is_generated(self) -> bool {
        self.data.generated
    }

    /// Whether a person could see it, or something inside it, after scrolling. Being covered does not count.
    ///
    /// An option of a visible native select is visible. White space between words may not be.
    #[inline]
    pub fn is_visible(self) -> bool {
        self.data.shows_content
    }

    /// Whether a person could operate it, were it enabled: these are the elements that a snapshot gives refs to.
    ///
    /// They are visible, but for hidden checkboxes, radios and file inputs that are worked through a visible label or
    /// lie transparent over what is drawn for them. Scrollable panes count; the options of a closed
    /// native select do not.
    #[inline]
    pub fn is_operable(self) -> bool {
        self.data.operable
    }

    /// Whether the element itself listens for clicks, even if only on behalf of the controls inside it.
    pub fn listens(self) -> bool {
        self.data.listens
    }

    /// Whether it is a password field, or was one.
    pub fn is_password(self) -> bool {
        self.data.password
    }

    /// Whether it is laid out as a block, a table row or a cell rather than within a line.
    #[inline]
    pub fn is_block(self) -> bool {
        self.is_element() && !matches!(self.style().display, Display::Inline | Display::InlineBox)
    }

    /// Whether its line breaks and runs of spaces are shown as written, as in `pre`.
    pub fn keeps_white_space(self) -> bool {
        self.style().keeps_white_space
    }

    #[inline(always)]
    pub(crate) fn layout(self) -> Option<Layout> {
        Some(self.tree.layouts.unpack(self.data.layout.as_ref()?))
    }

    #[inline]
    pub(crate) fn style(self) -> Style {
        self.layout().map(|layout| layout.style).unwrap_or_default()
    }

    /// Whether it takes up a place in the layout, even if nothing of it can be seen, as an empty cell does.
    #[inline]
    pub fn is_rendered(self) -> bool {
        self.data.rendered || self.is_visible()
    }

    /// Whether text on either side of its edges belongs to different words.
    #[inline]
    pub fn separates_words(self) -> bool {
        self.is_element() && (self.style().display != Display::Inline || self.tag() == "br")
    }

    /// An `input`'s type in lower case, unknown ones being `text`; `""` for any other node.
    pub(crate) fn input_type(self) -> &'static str {
        if self.tag() == "input" { input_type(self.attribute("type")) } else { "" }
    }

    #[inline]
    pub(crate) fn has(self, attribute: &str) -> bool {
        self.attribute(attribute).is_some()
    }

    /// An attribute's value without the space around it, unless that leaves nothing.
    pub fn filled(self, attribute: &str) -> Option<&'a str> {
        self.attribute(attribute).map(str::trim).filter(|value| !value.is_empty())
    }

    /// Whether an attribute is this keyword, in any case.
    pub(crate) fn says(self, attribute: &str, keyword: &str) -> bool {
        self.attribute(attribute).is_some_and(|value| value.trim().eq_ignore_ascii_case(keyword))
    }

    /// The nodes directly inside it.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.tree.children(self.id).map(move |id| self.tree.node(id))
    }

    /// All nodes inside it, in document order.
    #[inline]
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Node<'a>> + Clone {
        self.tree.descendants(self.id).map(move |id| self.tree.node(id))
    }

    /// The node that it is directly inside.
    #[inline]
    pub fn parent(self) -> Option<Node<'a>> {
        self.data.parent.map(|id| self.tree.node(id))
    }

    #[inline]
    fn attribute_pairs(self) -> &'a [(Str, Str)] {
        let (start, end) = self.data.attributes;
        self.tree.attributes.get(start as usize..end as usize).unwrap_or_default()
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "#{} <{}> {} {:?}{:?}", self.id.0, self.tag(), self.role(), self.name(), self.text())
    }
}

fn input_type(attribute: Option<&str>) -> &'static str {
    const TYPES: &str = "button checkbox color date datetime-local email file hidden image month number password radio \
        range reset search submit tel time url week";
    attribute.and_then(|given| TYPES.split(' ').find(|known| known.eq_ignore_ascii_case(given))).unwrap_or("text")
}
