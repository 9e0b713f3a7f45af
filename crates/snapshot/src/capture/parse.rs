//! Copies the documents of a capture into one arena, frames under their owners.

use std::collections::{HashMap, HashSet};

use super::styles::{self, StyleReader};
use super::table::{CDATA, ELEMENT, Row, TEXT, Table};
use super::{Capture, Part, accessibility};
use crate::analysis::{Hints, Reported};
use crate::node::{Data, Kind};
use crate::strings::{Str, Strings};
use crate::style::{Display, Layout};
use crate::{Document, NodeKey, Rect, Tree, TreeBuilder};

/// A part whose strings have moved into the tree.
struct Source<'a> {
    part: &'a Part,
    first_string: u32,
    string_count: u32,
    /// Each tag's lower-case spelling, by the index of its spelling in the capture.
    tags: Vec<Option<Str>>,
    reported: HashMap<i64, Reported>,
    visited: HashSet<usize>,
}

impl Source<'_> {
    fn string(&self, index: i32) -> Str {
        let index = u32::try_from(index).ok().filter(|index| *index < self.string_count);
        index.map_or_else(Str::default, |index| Str::at(self.first_string + index))
    }
}

/// A document that is being copied.
struct Frame<'a> {
    source: usize,
    table: Table<'a>,
}

/// A node whose children are being copied.
struct Open {
    next_child: Option<u32>,
    /// Its `::after`, which a capture lists before the children.
    after: Option<usize>,
    is_document: bool,
}

struct Parser<'a> {
    capture: &'a Capture,
    builder: TreeBuilder,
    hints: Hints,
    sources: Vec<Source<'a>>,
    owners: HashMap<NodeKey, usize>,

    frames: Vec<Frame<'a>>,
    open: Vec<Open>,
    styles: StyleReader,
    /// CSS pixels per captured pixel.
    scale: f64,
}

pub(super) fn parse(capture: &mut Capture) -> (Tree, Hints) {
    let mut builder = TreeBuilder::empty(capture.viewport);
    let (mut ranges, mut tables, mut first) = (Vec::new(), Vec::new(), 1);
    for part in &mut capture.parts {
        let count = part.reply.strings.len() as u32;
        ranges.push((first, count));
        tables.push(std::mem::take(&mut part.reply.strings));
        first += count;
    }
    builder.tree.strings = Strings::of_capture(tables);
    let capture = &*capture;
    // Generated text adds nodes that the capture lacks, and one too many would double the buffer.
    builder.tree.nodes.reserve_exact(capture.node_count() + capture.node_count() / 8);
    let sources = capture.parts.iter().zip(ranges).map(|(part, (first_string, string_count))| Source {
        part,
        first_string,
        string_count,
        tags: vec![None; string_count as usize],
        reported: accessibility::read(&part.accessibility),
        visited: HashSet::new(),
    });
    let mut parser = Parser {
        capture,
        builder,
        hints: Hints { prefer_reported: capture.prefer_accessibility, ..Hints::default() },
        sources: sources.collect(),
        owners: capture.parts.iter().enumerate().filter_map(|(index, part)| Some((part.owner?, index))).collect(),

        frames: Vec::new(),
        open: Vec::new(),
        styles: StyleReader::new(),
        scale: if capture.pixel_ratio > 0.0 { capture.pixel_ratio.recip() } else { 1.0 },
    };
    if let Some(top) = capture.parts.iter().position(|part| part.owner.is_none()) {
        parser.open_document(top, 0);
    }
    while parser.step().is_some() {}
    let mut tree = parser.builder.into_raw();
    if let Some(window) = tree.node(tree.root()).bounds().filter(|window| window.area() > 0.0) {
        tree.viewport = (window.width, window.height);
    }
    parser.hints.generated_boxes.sort_by_key(|(owner, _)| *owner);
    (tree, parser.hints)
}

impl Parser<'_> {
    fn open_document(&mut self, source_index: usize, index: usize) -> Option<()> {
        let source = self.sources.get_mut(source_index)?;
        let snapshot = source.part.reply.documents.get(index).filter(|_| source.visited.insert(index))?;
        let text = |index| self.builder.tree.strings.get(source.string(index)).to_owned();
        let scaled = |length: Option<f64>| length.filter(|length| length.is_finite()).map(|length| length * self.scale);
        let document = Document {
            id: *source.part.documents.get(&text(snapshot.frame_id))?,
            url: text(snapshot.document_url),
            base_url: text(snapshot.base_url),
            title: text(snapshot.title),
            scroll: (scaled(snapshot.scroll_offset_x).unwrap_or(0.0), scaled(snapshot.scroll_offset_y).unwrap_or(0.0)),
            content_size: scaled(snapshot.content_width).zip(scaled(snapshot.content_height)),
            ..Document::default()
        };
        let table = Table::new(snapshot);
        let (row, key) = (table.row(0), NodeKey::new(document.id, table.backend_id(0)));
        self.frames.push(Frame { source: source_index, table });
        let layout = self.layout(row);
        let layout = self.builder.pack(layout);
        self.builder.push_document(document, Data { key, layout, ..Data::default() });
        self.open.push(Open { next_child: row.first_child, after: None, is_document: true });
        Some(())
    }

    /// Copies the next node or closes the open one. Gives `None` when nothing is open.
    fn step(&mut self) -> Option<()> {
        let open = self.open.last_mut()?;
        let frame = self.frames.last()?;
        let Some(index) = open.next_child.map(|index| index as usize) else {
            let done = self.open.pop()?;
            if let Some(after) = done.after {
                self.generated_text(after, true);
            }
            if done.is_document {
                self.frames.pop();
            }
            self.builder.pop();
            return Some(());
        };
        let row = frame.table.row(index);
        open.next_child = row.next_sibling;
        let source = self.sources.get(frame.source)?;
        match (row.pseudo.map(|kind| self.builder.tree.strings.get(source.string(kind))), frame.table.node_type(index))
        {
            (Some("before"), _) => {
                self.generated_box(row);
                self.generated_text(index, false);
            }
            (Some("after"), _) => {
                open.after = Some(index);
                self.generated_box(row);
            }
            (Some("marker"), _) => drop(self.marker(row)),
            (None, ELEMENT) => drop(self.element(index, row)),
            (None, TEXT | CDATA) => drop(self.text(index, row)),
            _ => {}
        }
        Some(())
    }

    fn bounds(&self, entry: u32) -> Option<Rect> {
        match *self.frames.last()?.table.document.layout.bounds.get(entry as usize) {
            [x, y, width, height] if (x + y + width + height).is_finite() => {
                Some(Rect::new(x * self.scale, y * self.scale, width * self.scale, height * self.scale))
            }
            _ => None,
        }
    }

    fn layout(&mut self, row: Row) -> Option<Layout> {
        let (entry, _) = row.layout?;
        let bounds = self.bounds(entry)?;
        let frame = self.frames.last()?;
        let (source, strings) = (self.sources.get(frame.source)?, &self.builder.tree.strings);
        let style = self.styles.read(frame.table.styles(entry), |index| strings.get(source.string(index)));
        Some(Layout {
            bounds,
            style,
            paint_order: frame.table.paint_order(entry),
            stacking_context: row.stacking_context,
        })
    }

    fn element(&mut self, index: usize, row: Row) -> Option<()> {
        let layout = self.layout(row);
        let Frame { source: source_index, table } = self.frames.last()?;
        let (source_index, node) = (*source_index, table.backend_id(index));
        let (source, tree) = (self.sources.get_mut(source_index)?, &mut self.builder.tree);
        let spelling = source.string(table.name(index));
        let known = usize::try_from(table.name(index)).ok().and_then(|name| source.tags.get_mut(name))?;
        let tag = *known.get_or_insert_with(|| {
            let tag = tree.strings.get(spelling).to_ascii_lowercase();
            tree.unwatchable |= tag.contains('-');
            tree.strings.add(tag)
        });
        tree.unwatchable |= row.in_shadow;
        let start = tree.attributes.len() as u32;
        tree.attributes
            .extend(table.attributes(index).iter().map(|[name, value]| (source.string(*name), source.string(*value))));
        let key = NodeKey::new(self.builder.current()?.key.document, node);
        let mut layout = layout.map(|layout| self.capture.as_shown(key, layout));
        let mut data = Data {
            key,
            tag,
            attributes: (start, self.builder.tree.attributes.len() as u32),
            value: row.value.map(|value| source.string(value)),
            captured_value: row.value.map(|value| source.string(value)),
            in_shadow: row.in_shadow,
            listens: row.clickable,
            chosen: row.chosen,

            ..Data::default()
        };
        let tag = self.builder.tree.strings.get(tag);
        // SVG has no line breaks. A `tspan` with a place of its own stands for one, or for a gap.
        if tag == "tspan"
            && let Some(layout) = layout.as_mut()
        {
            let name = |[name, _]: &[i32; 2]| self.builder.tree.strings.get(source.string(*name));
            if table.attributes(index).iter().map(name).any(|name| matches!(name, "x" | "y")) {
                layout.style.display = Display::Block;
            }
        }

        let is_frame = matches!(tag, "iframe" | "frame" | "object" | "embed" | "fencedframe");
        // What is written inside a frame element is never shown, and a text area's text is only its first value.
        let has_own_content = matches!(tag, "iframe" | "textarea");
        let drawn = if tag == "canvas" { self.capture.drawn_text.get(&key).zip(layout) } else { None };
        data.layout = self.builder.pack(layout);
        let id = self.builder.push(data);
        if let Some((lines, layout)) = drawn {
            super::canvas::add_drawn_text(&mut self.builder, key, layout, lines);
        }
        if !source.reported.is_empty()
            && let Some(reported) = source.reported.remove(&node)
        {
            self.hints.reported.insert(id, reported);
        }
        self.open.push(Open {
            next_child: row.first_child.filter(|_| !has_own_content),
            after: None,
            is_document: false,
        });
        match self.owners.get(&key).copied().filter(|_| is_frame) {
            Some(part) => self.open_document(part, 0),
            None => self.open_document(source_index, usize::try_from(row.content_document?).ok()?),
        }
    }

    fn text(&mut self, index: usize, row: Row) -> Option<()> {
        let layout = self.layout(row);
        let Frame { source, table } = self.frames.last()?;
        let (source, tree) = (self.sources.get(*source)?, &mut self.builder.tree);
        let written = source.string(table.node_value(index));
        let drawn = row.layout.map_or(written, |(entry, _)| source.string(table.layout_text(entry)));
        // Prefer the drawn text, which has `text-transform` and `-webkit-text-security` applied, unless it is shorter
        // because a `::first-letter` is missing.
        let length = |text| tree.strings.get(text).chars().count();
        let lacks_first_letter = drawn != written && length(drawn) < length(written);
        let text = if lacks_first_letter { written } else { drawn };
        tree.unwatchable |= row.in_shadow;
        let key = NodeKey { node: table.backend_id(index), ..NodeKey::default() };
        let layout = self.builder.pack(layout);
        self.builder.push(Data {
            key,
            kind: Kind::Text,
            text,
            layout,
            in_shadow: row.in_shadow,
            lacks_first_letter,
            ..Data::default()
        });
        self.builder.pop();
        Some(())
    }

    /// The text of a pseudo-element, and the box around it.
    fn drawn_text(&self, row: Row) -> Option<(String, Rect)> {
        let Frame { source, table } = self.frames.last()?;
        let (source, (first, count)) = (self.sources.get(*source)?, row.layout?);
        let (mut text, mut bounds) = (String::new(), None::<Rect>);
        for entry in (first..first + count).filter(|entry| table.layout_text(*entry) >= 0) {
            text.push_str(self.builder.tree.strings.get(source.string(table.layout_text(entry))));
            let own = self.bounds(entry)?;
            bounds = Some(bounds.map_or(own, |bounds| bounds.union(own)));
        }
        Some((text, bounds?))
    }

    /// Records a pseudo-element's box. It has no node, but its background may be the backdrop of some text.
    fn generated_box(&mut self, row: Row) -> Option<()> {
        let layout = self.layout(row).filter(|layout| layout.style.has_background())?;
        let latest = self.builder.tree.ids().next_back()?;
        let key = self.builder.current()?.key;
        let mut lineage = std::iter::once(latest).chain(self.builder.tree.ancestors(latest));
        let owner = lineage.find(|id| self.builder.tree.node(*id).key() == key)?;
        self.hints.generated_boxes.push((owner, layout));
        Some(())
    }

    fn generated_text(&mut self, index: usize, trails: bool) -> Option<()> {
        let table = &self.frames.last()?.table;
        let (row, node) = (table.row(index), table.backend_id(index));
        let content = self.content_of(row).unwrap_or_default();
        let (alternative, is_counted) = (styles::alternative_text(content), content.contains("counter"));
        let alternative = alternative.map(|text| self.builder.tree.strings.add(text));
        if is_counted {
            let document = self.builder.current()?.document as usize;
            self.builder.tree.documents.get_mut(document)?.numbering.has_counters = true;
        }
        // A picture in `content` has no text, and may still have an alternative.
        let picture = || Some((String::new(), self.bounds(row.layout?.0)?)).filter(|_| alternative.is_some());
        let (text, bounds) = self.drawn_text(row).or_else(picture)?;
        let layout = Layout { bounds, ..self.layout(row)? };
        let text = if layout.style.display == Display::Inline { text } else { format!(" {text} ") };
        let (key, text) = (NodeKey { node, ..NodeKey::default() }, self.builder.tree.strings.add(text));
        let layout = self.builder.pack(Some(layout));
        self.builder.push(Data {
            key,
            kind: Kind::Text,
            text,
            layout,
            generated: true,
            trails,
            alternative,
            ..Data::default()
        });
        self.builder.pop();
        Some(())
    }

    fn content_of(&self, row: Row) -> Option<&str> {
        let Frame { source, table } = self.frames.last()?;
        let content = *table.styles(row.layout?.0).get(styles::CONTENT)?;
        Some(self.builder.tree.strings.get(self.sources.get(*source)?.string(content)))
    }

    fn marker(&mut self, row: Row) -> Option<()> {
        let (text, _) = self.drawn_text(row).filter(|(text, _)| text.contains(char::is_alphanumeric))?;
        let style = self.layout(row)?.style;
        let text = self.builder.tree.strings.add(if style.inkless || style.hidden { String::new() } else { text });
        self.builder.current()?.text = text;
        Some(())
    }
}
