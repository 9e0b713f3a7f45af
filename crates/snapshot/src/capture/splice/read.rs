//! Adds the nodes that the page has read again.

use super::{MALFORMED, RECOUNTED, Splicer, Step};
use crate::capture::changes::{Doubt, Element, Generated, Look, Text};
use crate::capture::generated::{Motion, Pseudo};
use crate::node::{Data, Kind};
use crate::strings::Str;
use crate::style::{Display, Layout, Position, Style};
use crate::{Node, NodeKey};

impl<'a> Splicer<'a> {
    /// The layout for a box that has been read, in the layer of the open node unless it was a layer before.
    fn layout(&mut self, document: usize, look: Look, old: Option<Layout>, is_text: bool) -> Result<Layout, Doubt> {
        let style = *self.documents[document].styles.get(look.styles).ok_or(MALFORMED)?;
        let mut layout = Layout { bounds: look.bounds.into(), style, paint_order: 0, stacking_context: look.stacks };
        let layer = |it: &Layout| {
            let is_layer = !is_text && (it.stacking_context || it.style.position != Position::Static);
            is_layer.then_some((it.stacking_context, it.style.height))
        };
        self.is_relayered |= layer(&layout) != old.as_ref().and_then(layer);
        let tree = &self.builder.tree;
        let open = self.builder.open_id().into_iter().flat_map(|id| std::iter::once(id).chain(tree.ancestors(id)));
        let outer = open.filter_map(|id| tree.node(id).layout()).next();
        layout.paint_order = old.filter(|old| layer(old).is_some()).or(outer).map_or(0, |it| it.paint_order);
        Ok(layout)
    }

    /// Adds a node as it has been read. `old` is what the old tree had of it.
    pub(super) fn read(
        &mut self,
        document: usize,
        serial: u32,
        key: NodeKey,
        old: Option<Node<'a>>,
    ) -> Result<(), Doubt> {
        let index = &mut self.documents[document];
        // Taking the entry out keeps malformed changes from making a node its own descendant.
        let (element, text) = (index.elements.remove(&serial), index.texts.remove(&serial));
        let (look, place) = (element.map_or(text.and_then(|text| text.look), |it| it.look), index.places.get(&serial));
        let look = look.map(|look| Look { bounds: place.copied().flatten().unwrap_or(look.bounds), ..look });
        let before = old.and_then(|old| old.layout());
        let layout = look.map(|look| self.layout(document, look, before, element.is_none())).transpose()?;
        let mut layout = layout.map(|layout| self.facts.as_shown(key, layout));
        if element.is_some_and(starts_a_line) {
            layout.iter_mut().for_each(|layout| layout.style.display = Display::Block);
        }
        let data = Data { key, serial, layout: self.builder.pack(layout), ..Data::default() };
        if let Some(element) = element {
            return self.read_element(document, element, data, old);
        }
        let Text { text, in_shadow, .. } = text.ok_or(MALFORMED)?;
        let text = self.builder.tree.strings.add(text);
        self.take(Step::Add(Box::new(Data { kind: Kind::Text, text, in_shadow: *in_shadow, ..data })))
    }

    fn read_element(
        &mut self,
        document: usize,
        read: &'a Element,
        mut data: Data,
        old: Option<Node<'a>>,
    ) -> Result<(), Doubt> {
        let (tree, tag) = (&mut self.builder.tree, read.tag.to_ascii_lowercase());
        if tag == "use" && self.old.documents[document].numbering.repeats_text {
            return Err("a drawing repeats some text".into());
        }
        if tag == "dialog" && data.layout.is_some() && old.is_none_or(|old| old.data.layout.is_none()) {
            return Err("a dialog has appeared".into());
        }
        // Whether such content has boxes depends on what has asked about it since.
        let hides_content = data.layout.is_some_and(|layout| tree.layouts.unpack(&layout).style.hides_content);
        if hides_content && old.is_some_and(|old| old.data.layout.is_some() && !old.style().hides_content) {
            return Err("an element has begun to skip its content".into());
        }
        let start = tree.attributes.len() as u32;
        for (name, value) in &read.attributes {
            tree.attributes.push((tree.strings.add(name), tree.strings.add(value)));
        }
        (data.tag, data.attributes) = (tree.strings.add(&tag), (start, tree.attributes.len() as u32));
        data.captured_value = read.value.as_ref().map(|value| tree.strings.add(value));
        let numbered = data.layout.filter(|_| read.is_numbered).map(|layout| tree.layouts.unpack(&layout));
        (data.value, data.text) = (data.captured_value, marker(numbered, old)?);
        (data.chosen, data.listens, data.in_shadow) = (read.chosen, read.listens, read.in_shadow);
        tree.unwatchable |= read.in_shadow || tag.contains('-');

        let was_at = old.and_then(|old| old.bounds());
        let motion = was_at.zip(data.layout).map(|(old, new)| Motion::between(old, new.bounds())).unwrap_or_default();
        // A box that has come to another parent may be painted with another layer.
        self.is_relayered |=
            old.is_some_and(|old| old.data.parent.and_then(|it| self.went[it.index()]) != self.builder.open_id());
        self.builder.push(data);
        self.draw_text(data.key, data.layout);

        let mut children = Vec::with_capacity(read.children.len() + 2);
        children.extend(self.generated(document, read.before.as_ref(), false, old, motion)?);
        let index = &self.documents[document];
        let child =
            |serial: &u32| index.old(*serial).map_or(Step::Fresh(document, *serial), |id| Step::Old(id, motion));
        children.extend(read.children.iter().map(child));
        let is_element = |serial: &u32| {
            index.old(*serial).map_or(!index.texts.contains_key(serial), |id| self.old.node(id).is_element())
        };
        let had =
            old.into_iter().flat_map(Node::children).filter(|child| child.is_element()).map(|child| child.data.serial);
        self.is_regrouped |=
            was_at.is_some() != data.layout.is_some() || !had.eq(read.children.iter().copied().filter(is_element));
        let frames = old.into_iter().flat_map(Node::children).filter(|child| child.is_document());
        children.extend(frames.map(|frame| Step::Old(frame.id, motion)));
        children.extend(self.generated(document, read.after.as_ref(), true, old, motion)?);
        self.line_up(children);
        Ok(())
    }

    /// Records the background of a pseudo-element of the open element, and returns the step that adds its text.
    fn generated(
        &mut self,
        document: usize,
        read: Option<&'a Generated>,
        trails: bool,
        host: Option<Node<'a>>,
        motion: Motion,
    ) -> Result<Option<Step>, Doubt> {
        let Some((read, owner)) = read.zip(self.builder.open_id()) else { return Ok(None) };
        let old = host.and_then(|host| host.children().find(|it| it.is_generated() && it.data.trails == trails));
        let was_relayered = self.is_relayered;
        let layout = self.layout(document, read.look, old.and_then(|old| old.layout()), false)?;
        let styles = self.documents[document].changes.styles.get(read.look.styles).ok_or(MALFORMED)?;
        let pseudo = Pseudo { read, layout, styles, trails, host: self.builder.tree.node(owner).key() };
        let backgrounds = host.map_or(&[][..], |host| self.old_backgrounds(host.id.0, host.id.0 + 1));
        let background = pseudo.background(backgrounds.iter().map(|(_, layout)| layout), motion);
        self.hints.generated_boxes.extend(background.map(|layout| (owner, layout)));
        let text = pseudo.text(old, motion, &mut self.builder.tree)?;
        self.is_relayered = was_relayered || self.is_relayered && text.is_some();
        Ok(text.map(|data| Step::Add(Box::new(data))))
    }
}

/// SVG has no line breaks. A `tspan` with a place of its own stands for one.
fn starts_a_line(element: &Element) -> bool {
    element.tag.eq_ignore_ascii_case("tspan") && element.attributes.iter().any(|(name, _)| name == "x" || name == "y")
}

/// The number of a list item that has one, which is kept from the whole capture.
fn marker(layout: Option<Layout>, old: Option<Node<'_>>) -> Result<Str, Doubt> {
    let Some(layout) = layout else { return Ok(Str::default()) };
    let old = old.filter(|old| old.data.layout.is_some()).ok_or(RECOUNTED)?;
    let text = old.tree.strings.get(old.data.text);
    let is_drawn = |style: Style| !style.hidden && !style.inkless;
    let is_plain = |digits: &str| digits.parse::<i64>().is_ok_and(|number| number.to_string() == digits);
    let fits = !is_drawn(layout.style) || text.trim().strip_suffix('.').is_some_and(is_plain);
    if fits && is_drawn(layout.style) == is_drawn(old.style()) { Ok(old.data.text) } else { Err(RECOUNTED.into()) }
}
