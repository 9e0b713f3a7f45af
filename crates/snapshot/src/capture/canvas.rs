//! Puts the text that a canvas shows into the tree, as text inside the canvas.

use super::DrawnText;
use crate::node::{Data, Kind};
use crate::style::{Layout, Style};
use crate::{NodeKey, Rect, TreeBuilder};

/// Each canvas has this many keys for its texts. They are negative, so that no node of the browser's has one.
const KEYS_PER_CANVAS: i64 = 1 << 20;

/// Adds the lines to the open element, which is the canvas. Bars stand between the texts of one line, of
/// which an empty one is a blank cell.
pub(super) fn add_drawn_text(builder: &mut TreeBuilder, canvas: NodeKey, around: Layout, lines: &[Vec<DrawnText>]) {
    let texts = lines.iter().flat_map(|line| {
        let bar = |drawn: &DrawnText| if drawn.text.is_empty() { "| " } else { " | " };
        line.iter().enumerate().map(move |(at, drawn)| (drawn, if at + 1 == line.len() { "\n" } else { bar(drawn) }))
    });
    for (number, (drawn, end)) in (1..KEYS_PER_CANVAS).zip(texts) {
        let bounds = Rect::new(around.bounds.x + drawn.x, around.bounds.y + drawn.y, drawn.width, drawn.height);
        let style = Style { keeps_white_space: true, hidden: around.style.hidden, ..Style::default() };
        let node = canvas.node.wrapping_mul(KEYS_PER_CANVAS).wrapping_add(number).wrapping_neg();
        let data = Data {
            key: NodeKey { node, ..canvas },
            kind: Kind::Text,
            text: builder.tree.strings.add(format!("{}{end}", drawn.text)),
            layout: builder.pack(Some(Layout { bounds, style, stacking_context: false, ..around })),
            generated: true,
            on_canvas: true,
            ..Data::default()
        };
        builder.push(data);
        builder.pop();
    }
}
