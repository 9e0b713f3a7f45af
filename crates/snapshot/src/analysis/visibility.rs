//! Which nodes a person could see after scrolling.

mod kept;

use self::kept::Keeper;
use super::{Earlier, Hints, Inherited, backdrop};
use crate::style::{Display, Layout, Overflow, Position};
use crate::text::is_readable;
use crate::{Node, NodeId, Rect, Tree};

/// How near an element comes to being seen. Controls can be operable without being drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Exposure {
    #[default]
    None,
    /// The element has almost no size, but is placed where a person could see it.
    Speck,
    /// It is transparent, by itself or in a small group, and takes the pointer.
    Transparent,
    /// It is above or below the edge of a tall pane with hidden overflow, which scripts and the keyboard scroll.
    BeyondPane,
    Seen,
}

const FAR: f64 = 1e9;
const EVERYWHERE: Rect = Rect::new(-FAR, -FAR, 2.0 * FAR, 2.0 * FAR);
/// How far in-flow content may reach back past the start of a scroller, as right-to-left content does.
const BACKWARD_OVERFLOW: f64 = 4000.0;
/// Overflow below this is glyphs and rounding, not content to scroll to.
const SCROLL_SLACK: f64 = 8.0;
const FRAME_BORDERS: f64 = 4.0;
const TALL_PANE: f64 = 240.0;
/// A transparent box up to this high is taken for a strip of controls that hovering reveals.
const HOVER_STRIP: f64 = 80.0;

/// Where content can show, for one way of being positioned.
#[derive(Clone, Copy)]
struct Clip {
    seen: Rect,
    /// The area that `seen` would be if tall panes with hidden overflow could be scrolled.
    reachable: Rect,
    /// The innermost scroller, and where its content starts.
    scroller: Option<(NodeId, f64, f64)>,
}

impl Clip {
    const fn to(area: Rect) -> Self {
        Self { seen: area, reachable: area, scroller: None }
    }
}

#[derive(Clone, Copy)]
struct Context {
    in_flow: Clip,
    absolute: Clip,
    fixed: Clip,
    viewport: Rect,
    /// The height of the outermost transparent ancestor.
    transparent: Option<f64>,
    paints_text: bool,
    /// Transforms have turned its back to the viewer.
    turned: bool,
    /// Inside a frame that cannot be seen.
    blind: bool,
}

const ANYWHERE: Clip = Clip::to(EVERYWHERE);
const OUTERMOST: Context = Context {
    in_flow: ANYWHERE,
    absolute: ANYWHERE,
    fixed: ANYWHERE,
    viewport: EVERYWHERE,
    transparent: None,
    paints_text: false,
    turned: false,
    blind: false,
};

/// Returns the nodes that it has looked at. It does not go into a subtree that stays frozen.
pub(super) fn assign(tree: &mut Tree, hints: &Hints, earlier: Option<&Earlier<'_>>) -> Vec<NodeId> {
    let visited = expose_all(tree, earlier.map(Keeper::new));
    let camouflaged = backdrop::camouflaged(tree, &visited, &hints.generated_boxes);
    let covered = super::covers::covered(tree, &visited).into_iter().map(|id| (id, true));
    for (id, is_hidden) in camouflaged.into_iter().chain(covered) {
        tree.update(id, |data| (data.visible, data.is_contested) = (data.visible && !is_hidden, true));
    }
    spread_upwards(tree, &visited);
    visited
}

fn expose_all(tree: &mut Tree, mut keeper: Option<Keeper<'_>>) -> Vec<NodeId> {
    let (mut inherited, mut visited, mut next) = (Inherited::new(OUTERMOST), Vec::new(), 0);
    while (next as usize) < tree.node_count() {
        let id = NodeId(next);
        visited.push(id);
        next += 1;
        if let Some(keeper) = &mut keeper {
            if keeper.keeps(tree.node(id), inherited.peek(id)) {
                next = next.max(tree.node(id).data.end);
                continue;
            }
            tree.unfreeze(id);
        }
        let node = tree.node(id);
        if node.is_document() {
            let context = document_context(node);
            inherited.at(id);
            inherited.hand_down(node.data.end, context);
            tree.update(id, |data| data.visible = !context.blind);
            continue;
        }
        let Some(mut layout) = node.layout() else { continue };
        let (clip, exposure) = if node.is_text() && !node.is_generated() {
            let context = inherited.peek(id);
            (context.in_flow, expose_text(&layout, &context.in_flow, context))
        } else {
            layout.bounds = with_stroke(node, layout.bounds);
            let mut context = inherited.at(id);
            let clip = enter(node, &layout, &mut context);
            let exposure =
                if node.is_text() { expose_text(&layout, &clip, &context) } else { expose(&layout, &clip, &context) };
            if node.data.end > id.0 + 1 {
                inherited.hand_down(node.data.end, inside(node, &layout, clip, context));
            }
            (clip, exposure)
        };
        let seen = exposure == Exposure::Seen;
        if let Some((scroller, ..)) = clip.scroller.filter(|_| seen)
            && overflows(tree.node(scroller), layout.bounds.intersection(clip.seen))
        {
            tree.update(scroller, |data| (data.overflows, data.states.scrollable) = (true, true));
        }
        tree.update(id, |data| (data.visible, data.exposure) = (seen, exposure));
    }
    visited
}

fn document_context(document: Node<'_>) -> Context {
    let facts = document.tree.document(document.id);
    let window = document.bounds().unwrap_or_default();
    let viewport = Rect::new(facts.scroll.0, facts.scroll.1, window.width, window.height);
    let html = document.children().find(|child| child.is_element());
    let body = html.and_then(|html| html.children().find(|child| child.tag() == "body"));
    let roots = || html.into_iter().chain(body);
    let mut page = Rect::new(0.0, 0.0, FAR, FAR);
    if let Some((width, _)) = facts.content_size {
        // A right-to-left page overflows to the left, and nothing in the capture says for sure which way a page runs.
        let leftwards = roots().any(|root| root.says("dir", "rtl")) || facts.scroll.0 < 0.0;
        let overflow = (width - window.width).max(0.0);
        page.x = if leftwards { -overflow } else { 0.0 };
        page.width = width.max(window.width) - page.x;
        // Hidden overflow in both directions is a scroll lock, which lasts only while a modal is open.
        let sideways_only =
            |root: Node<'_>| root.style().overflow_x == Overflow::Hidden && root.style().overflow_y != Overflow::Hidden;
        if roots().any(sideways_only) {
            (page.x, page.width) = (viewport.x, viewport.width);
        }
    }
    Context {
        in_flow: Clip::to(page),
        absolute: Clip::to(page),
        fixed: Clip::to(viewport),
        viewport,
        transparent: None,
        paints_text: false,
        turned: false,
        blind: document.parent().is_some_and(|frame| !frame.data.visible || is_all_border(frame)),
    }
}

/// The box of an SVG shape leaves out its stroke, so a straight line has no height or no width.
fn with_stroke(node: Node<'_>, bounds: Rect) -> Rect {
    let is_thin = bounds.width.min(bounds.height) <= 1.0 && bounds.width.max(bounds.height) > 1.0;
    if is_thin && matches!(node.tag(), "line" | "path" | "polyline" | "g") {
        Rect::new(bounds.x - 1.0, bounds.y - 1.0, bounds.width + 2.0, bounds.height + 2.0)
    } else {
        bounds
    }
}

/// A frame without width or height still has the box of its border.
fn is_all_border(frame: Node<'_>) -> bool {
    frame.bounds().is_some_and(|bounds| bounds.width.min(bounds.height) <= FRAME_BORDERS + 2.0)
}

/// Whether SVG text has no paint. It reads only attributes, so it is false if a class or a style might override them.
fn is_unpainted_svg_text(node: Node<'_>) -> bool {
    matches!(node.tag(), "text" | "tspan")
        && (node.says("fill", "none") || node.says("fill", "transparent") || node.says("fill-opacity", "0"))
        && !["stroke", "class", "style"].iter().any(|name| node.has(name))
}

/// Applies an element's own effects to the context, and gives the clip that holds for it.
fn enter(node: Node<'_>, layout: &Layout, context: &mut Context) -> Clip {
    let style = &layout.style;
    let mut clip = match style.position {
        Position::Static | Position::Relative => context.in_flow,
        Position::Absolute => context.absolute,
        Position::Fixed => context.fixed,
    };
    let out_of_flow = matches!(style.position, Position::Absolute | Position::Fixed);
    if out_of_flow && (node.tag() == "dialog" || node.has("popover")) {
        // The top layer escapes its ancestors' clips and opacity.
        clip = Clip::to(if style.position == Position::Fixed { context.viewport } else { EVERYWHERE });
        context.transparent = None;
    }
    let before_scroller = clip.scroller.is_some_and(|(_, left, top)| {
        out_of_flow && layout.bounds.area() > 0.0 && (layout.bounds.right() <= left || layout.bounds.bottom() <= top)
    });
    // Transforms do not apply to a box within a line.
    let is_box = style.display != Display::Inline;
    context.turned ^= style.turned && is_box;
    let faces_away = context.turned && style.hides_back && is_box;
    if style.empty_clip && out_of_flow || style.empty_clip_path || before_scroller || faces_away {
        clip = Clip::to(Rect::default());
        (context.absolute, context.fixed) = (clip, clip);
    }
    if style.transparent || style.filtered_out || style.masked_out || is_unpainted_svg_text(node) {
        context.transparent = context.transparent.or(Some(layout.bounds.height));
    }
    context.paints_text |= style.paints_text && style.has_background();
    clip
}

fn expose_text(layout: &Layout, clip: &Clip, context: &Context) -> Exposure {
    let shown = layout.bounds.intersection(clip.seen);
    let inked = !layout.style.inkless || context.paints_text || layout.style.is_outlined();
    let legible = shown.height > 2.0 && shown.width > 1.0;
    let seen = legible && inked && !layout.style.hidden && context.transparent.is_none() && !context.blind;
    if seen { Exposure::Seen } else { Exposure::None }
}

fn expose(layout: &Layout, clip: &Clip, context: &Context) -> Exposure {
    let has_size = |area: Rect| area.width > 1.0 && area.height > 1.0;
    let bounds = layout.bounds;
    if layout.style.hidden || context.blind {
        return Exposure::None;
    }
    let in_sight = has_size(bounds.intersection(clip.seen));
    match context.transparent {
        None if in_sight => Exposure::Seen,
        None if has_size(bounds.intersection(clip.reachable)) => Exposure::BeyondPane,
        Some(height) if in_sight && !layout.style.ignores_pointer => {
            let alone = layout.style.transparent && height == bounds.height;
            if alone || height <= HOVER_STRIP { Exposure::Transparent } else { Exposure::None }
        }
        _ if !has_size(bounds) && has_size(Rect::new(bounds.x, bounds.y, 2.0, 2.0).intersection(clip.seen)) => {
            Exposure::Speck
        }
        _ => Exposure::None,
    }
}

/// The context of an element's children.
fn inside(node: Node<'_>, layout: &Layout, mut clip: Clip, mut context: Context) -> Context {
    let mut layout = *layout;
    for overflow in [&mut layout.style.overflow_x, &mut layout.style.overflow_y] {
        if layout.style.contains_paint && *overflow == Overflow::Visible {
            *overflow = Overflow::Hidden;
        }
    }
    let (layout, style) = (&layout, &layout.style);
    let clips = style.overflow_x != Overflow::Visible || style.overflow_y != Overflow::Visible;
    // The root's overflow belongs to the viewport, and overflow does not apply to inline boxes or rows.
    let is_root = || matches!(node.tag(), "html" | "body");
    if clips && !is_root() && (!matches!(style.display, Display::Inline | Display::Row) || node.tag() == "svg") {
        clip = clip_overflow(node, layout, clip);
    }
    if style.hides_content {
        clip = Clip::to(Rect::default());
    } else if style.lazy && clip.seen.area() > 0.0 {
        // While its content is skipped it has a made-up height, and so have the boxes around it.
        (clip.seen.height, clip.reachable.height) = (FAR, FAR);
    }
    context.in_flow = clip;
    if style.position != Position::Static {
        context.absolute = clip;
    } else if layout.stacking_context && !is_root() {
        // Most likely a transform, a filter or containment, which hold positioned descendants too.
        context.absolute = if style.lazy || clips { clip } else { context.absolute };
        context.fixed = Clip { scroller: None, ..Clip::to(context.fixed.seen.union(clip.seen)) };
    }
    context
}

fn clip_overflow(node: Node<'_>, layout: &Layout, outer: Clip) -> Clip {
    let (style, bounds) = (&layout.style, layout.bounds);
    let scrolls = style.overflow_x == Overflow::Scroll || style.overflow_y == Overflow::Scroll;
    let (left, top) = if scrolls { content_start(node, bounds) } else { (bounds.x, bounds.y) };
    let narrow = |area: Rect, overflow_y: Overflow| {
        let shown = bounds.intersection(area);
        let axis = |overflow, outer: (f64, f64), shown: (f64, f64), start: f64| match overflow {
            Overflow::Visible => outer,
            Overflow::Scroll if shown.1 > 1.0 => (start - BACKWARD_OVERFLOW, FAR),
            Overflow::Scroll | Overflow::Hidden => shown,
        };
        let (x, width) = axis(style.overflow_x, (area.x, area.width), (shown.x, shown.width), left);
        let (y, height) = axis(overflow_y, (area.y, area.height), (shown.y, shown.height), top);
        Rect::new(x, y, width, height)
    };
    let is_pane = style.overflow_y == Overflow::Hidden && bounds.height >= TALL_PANE;
    Clip {
        seen: narrow(outer.seen, style.overflow_y),
        reachable: narrow(outer.reachable, if is_pane { Overflow::Scroll } else { style.overflow_y }),
        scroller: if scrolls { Some((node.id, left, top)) } else { outer.scroller },
    }
}

/// Where a scroller's content starts. The capture has no scroll offsets for elements, but in-flow children move by them.
fn content_start(scroller: Node<'_>, bounds: Rect) -> (f64, f64) {
    let in_flow = scroller.children().filter_map(|child| {
        let layout = child.layout().filter(|layout| layout.bounds.area() > 0.0)?;
        let placed = child.is_element() && matches!(layout.style.position, Position::Absolute | Position::Fixed);
        (!placed).then_some((layout.bounds.x.min(bounds.x), layout.bounds.y.min(bounds.y)))
    });
    in_flow.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).unwrap_or((-FAR / 2.0, -FAR / 2.0))
}

fn overflows(scroller: Node<'_>, content: Rect) -> bool {
    let Some(Layout { bounds, style, .. }) = scroller.layout() else { return false };
    let beyond_x = (bounds.x - content.x).max(content.right() - bounds.right());
    let beyond_y = (bounds.y - content.y).max(content.bottom() - bounds.bottom());
    (style.overflow_x == Overflow::Scroll && beyond_x > SCROLL_SLACK)
        || (style.overflow_y == Overflow::Scroll && beyond_y > SCROLL_SLACK)
}

fn spread_upwards(tree: &mut Tree, visited: &[NodeId]) {
    for &id in visited.iter().rev() {
        let node = tree.node(id);
        let data = node.data;
        let (shows, rendered) = (data.shows_content || data.visible, data.rendered || data.layout.is_some());
        // Reading a text is the slow part, and one readable text is enough for its parent.
        let is_lifted = node.parent().is_some_and(|parent| parent.data.visible || parent.data.shows_content);
        let lifts = shows && (is_lifted || !node.is_text() || is_readable(node.text()));
        if !data.is_frozen {
            if data.visible && node.is_element() && node.tag() == "select" {
                show_options(tree, id);
            }
            tree.update(id, |data| (data.shows_content, data.rendered) = (shows, rendered));
        }
        if let Some(parent) = tree.parent(id) {
            tree.update(parent, |data| {
                data.shows_content |= lifts;
                data.rendered |= rendered;
            });
        }
    }
}

/// The options of a closed select have no boxes, yet they are one click away.
fn show_options(tree: &mut Tree, select: NodeId) {
    let groups = tree.node(select).children().filter(|child| child.tag() == "optgroup" && !child.has("hidden"));
    let options = tree.node(select).children().chain(groups.flat_map(Node::children));
    let shown = options.filter(|node| matches!(node.tag(), "option" | "optgroup") && !node.has("hidden"));
    for id in shown.map(Node::id).collect::<Vec<_>>() {
        tree.update(id, |data| data.shows_content = true);
    }
}
