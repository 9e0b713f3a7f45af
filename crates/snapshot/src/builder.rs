//! Makes a tree node by node, for sources other than Chromium's capture.

use crate::layouts::PackedLayout;
use crate::node::{Data, Kind};
use crate::strings::Strings;
use crate::style::{Display, Layout, Position, Style};
use crate::{Document, DocumentId, NodeId, NodeKey, Rect, Tree};

/// Builds a [`Tree`] in document order. Roles, names and states are then worked out as for a real capture.
///
/// Nodes are visible and displayed as their tag is by default, unless they have a `hidden` attribute or are told
/// otherwise. The methods that describe a node apply to the element that is open.
///
/// ```
/// use tabwire_snapshot::{DocumentId, NodeKey, TreeBuilder};
///
/// let mut page = TreeBuilder::new(DocumentId(1), "https://example.test/");
/// page.open(2, "a", &[("href", "/help")]).text(3, "Help").close();
/// let tree = page.finish();
/// let link = tree.find(NodeKey::new(DocumentId(1), 2)).unwrap();
/// assert_eq!(tree.node(link).name(), "Help");
/// ```
#[derive(Debug)]
pub struct TreeBuilder {
    pub(crate) tree: Tree,
    open: Vec<NodeId>,
}

const DEFAULT_BOUNDS: Rect = Rect::new(0.0, 0.0, 100.0, 20.0);

impl TreeBuilder {
    /// Starts a page in a 1280 by 800 viewport. Document nodes have the node id 0.
    pub fn new(document: DocumentId, url: &str) -> Self {
        let mut builder = Self::empty((1280.0, 800.0));
        builder.open_document(document, url);
        builder
    }

    /// Opens a frame's document inside the open `iframe` element. [`close`](Self::close) ends it.
    pub fn open_document(&mut self, document: DocumentId, url: &str) -> &mut Self {
        let facts = Document { id: document, url: url.into(), base_url: url.into(), ..Document::default() };
        let bounds = Rect::new(0.0, 0.0, self.tree.viewport.0, self.tree.viewport.1);
        let layout = self.pack(Some(Layout { bounds, ..Layout::default() }));
        self.push_document(facts, Data { layout, ..Data::default() });
        self
    }

    /// Sets the title of the document that is open.
    pub fn title(&mut self, title: &str) -> &mut Self {
        let index = self.current().map_or(0, |data| data.document as usize);
        if let Some(document) = self.tree.documents.get_mut(index) {
            document.title = title.into();
        }
        self
    }

    /// Opens an element, whose id `node` is unique in its document. `value`, `checked` and `selected` attributes
    /// also set the live state.
    pub fn open(&mut self, node: i64, tag: &str, attributes: &[(&str, &str)]) -> &mut Self {
        let tag = tag.to_ascii_lowercase();
        let attribute = |name: &str| attributes.iter().find(|(key, _)| *key == name).map(|(_, value)| *value);
        let unrendered = attribute("hidden").is_some()
            || matches!(tag.as_str(), "head" | "script" | "style" | "template")
            || (tag == "input" && attribute("type") == Some("hidden"));
        let layout = self.inherited_layout().filter(|_| !unrendered).map(|mut layout| {
            layout.style.display = default_display(&tag);
            layout.style.keeps_white_space |= tag == "pre";
            layout
        });
        let layout = self.pack(layout);
        let start = self.tree.attributes.len() as u32;
        let strings = &mut self.tree.strings;
        self.tree.attributes.extend(attributes.iter().map(|(name, value)| (strings.add(*name), strings.add(*value))));
        let data = Data {
            key: NodeKey::new(DocumentId::default(), node),
            attributes: (start, self.tree.attributes.len() as u32),
            value: matches!(tag.as_str(), "input" | "textarea").then(|| strings.add(attribute("value").unwrap_or(""))),
            chosen: attribute("checked").or(attribute("selected")).is_some(),
            listens: attribute("onclick").is_some(),
            tag: strings.add(tag),
            layout,
            ..Data::default()
        };
        self.push(data);
        self
    }

    /// Adds a text node to the open element.
    pub fn text(&mut self, node: i64, text: &str) -> &mut Self {
        let layout = self.inherited_layout();
        let (layout, text) = (self.pack(layout), self.tree.strings.add(text));
        let key = NodeKey::new(DocumentId::default(), node);
        self.push(Data { key, kind: Kind::Text, text, layout, ..Data::default() });
        self.close()
    }

    /// Closes the open element or frame document.
    pub fn close(&mut self) -> &mut Self {
        if self.open.len() > 1 {
            self.pop();
        }
        self
    }

    /// Sets the element's box, relative to its document.
    pub fn bounds(&mut self, bounds: Rect) -> &mut Self {
        self.change_layout(|layout| layout.bounds = bounds)
    }

    /// Gives the element `position: fixed`, above all that came before. Call it before adding children.
    pub fn fixed(&mut self) -> &mut Self {
        let above = self.tree.nodes.len() as u32;
        self.change_layout(|layout| (layout.style.position, layout.paint_order) = (Position::Fixed, above))
    }

    /// Gives the element `display: none`. Call it before adding children.
    pub fn hidden(&mut self) -> &mut Self {
        self.change(|data| data.layout = None)
    }

    /// Gives the element a click listener.
    pub fn clickable(&mut self) -> &mut Self {
        self.change(|data| data.listens = true)
    }

    /// Gives the element the keyboard focus.
    pub fn focused(&mut self) -> &mut Self {
        self.change(|data| data.states.focused = true)
    }

    /// Sets a field's live value.
    pub fn value(&mut self, value: &str) -> &mut Self {
        let value = self.tree.strings.add(value);
        self.change(|data| data.value = Some(value))
    }

    /// Closes what is still open and works out visibility, roles, names and states.
    pub fn finish(self) -> Tree {
        let mut tree = self.into_raw();
        crate::analysis::run(&mut tree, &Default::default());
        tree
    }

    pub(crate) fn empty(viewport: (f64, f64)) -> Self {
        let tree = Tree {
            nodes: Default::default(),
            strings: Strings::default(),
            layouts: Default::default(),
            attributes: Vec::new(),
            documents: Vec::new(),
            viewport,
            modal: None,
            unwatchable: false,
            is_overrun: false,
            labels: Default::default(),
            controls: Default::default(),
            labelled_by: Vec::new(),
            passwords: Vec::new(),
            by_key: Default::default(),
            hints: Default::default(),
            facts: Default::default(),
            lineage: Default::default(),
        };
        Self { tree, open: Vec::new() }
    }

    pub(crate) fn push_document(&mut self, mut document: Document, data: Data) {
        let id = self.push(Data { kind: Kind::Document, ..data });
        let index = self.tree.documents.len() as u32;
        self.change(|data| (data.document, data.key.document) = (index, document.id));
        document.root = id.0;
        self.tree.documents.push(document);
    }

    /// Opens a node in the document of its parent.
    pub(crate) fn push(&mut self, mut data: Data) -> NodeId {
        if let Some(parent) = self.current() {
            (data.document, data.key.document) = (parent.document, parent.key.document);
        }
        data.parent = self.open.last().copied();
        let id = NodeId(self.tree.nodes.len() as u32);
        self.tree.nodes.push(data);
        self.open.push(id);
        id
    }

    pub(crate) fn pop(&mut self) {
        let end = self.tree.nodes.len() as u32;
        self.change(|data| data.end = end);
        self.open.pop();
    }

    pub(crate) fn open_id(&self) -> Option<NodeId> {
        self.open.last().copied()
    }

    pub(crate) fn current(&mut self) -> Option<&mut Data> {
        self.tree.nodes.get_mut(self.open.last()?.index())
    }

    /// The tree as captured, before analysis.
    pub(crate) fn into_raw(mut self) -> Tree {
        if self.tree.nodes.is_empty() {
            self.push_document(Document::default(), Data::default());
        }
        while !self.open.is_empty() {
            self.pop();
        }
        self.tree
    }

    pub(crate) fn pack(&mut self, layout: Option<Layout>) -> Option<PackedLayout> {
        layout.map(|layout| self.tree.layouts.pack(layout))
    }

    fn open_layout(&self) -> Option<Layout> {
        self.tree.node(self.open_id()?).layout()
    }

    fn inherited_layout(&self) -> Option<Layout> {
        let parent = self.open_layout()?;
        let style = Style { keeps_white_space: parent.style.keeps_white_space, ..Style::default() };
        Some(Layout { bounds: DEFAULT_BOUNDS, style, paint_order: parent.paint_order, stacking_context: false })
    }

    fn change(&mut self, change: impl FnOnce(&mut Data)) -> &mut Self {
        if let Some(data) = self.current() {
            change(data);
        }
        self
    }

    fn change_layout(&mut self, change: impl FnOnce(&mut Layout)) -> &mut Self {
        let Some(mut layout) = self.open_layout() else { return self };
        change(&mut layout);
        let layout = self.pack(Some(layout));
        self.change(|data| data.layout = layout)
    }
}

pub(crate) fn default_display(tag: &str) -> Display {
    match tag {
        "tr" => Display::Row,
        "td" | "th" => Display::Cell,
        "button" | "input" | "select" | "textarea" | "meter" | "progress" => Display::InlineBox,
        "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "dd" | "details" | "dialog" | "div"
        | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form" | "h1" | "h2" | "h3" | "h4" | "h5"
        | "h6" | "header" | "hr" | "html" | "legend" | "li" | "main" | "menu" | "nav" | "ol" | "p" | "pre"
        | "search" | "section" | "summary" | "table" | "tbody" | "tfoot" | "thead" | "ul" => Display::Block,
        _ => Display::Inline,
    }
}
