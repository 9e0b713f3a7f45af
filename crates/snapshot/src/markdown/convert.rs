//! Walks a subtree and writes each element as Markdown.

use url::Url;

use super::content::Content;
use super::table;
use super::writer::{Gap, Writer};
use crate::text::is_unreadable;
use crate::{Node, NodeId, Role, Toggle, Tree};

/// The Markdown of one element.
pub(super) fn convert(tree: &Tree, root: NodeId, content: &Content) -> String {
    Converter { tree, content, writer: Writer::default(), counters: Vec::new() }.run(root)
}

/// Like `convert`, on one line. A nested table is written as plain text, so this never recurses.
pub(super) fn convert_cell(tree: &Tree, cell: NodeId, content: &Content) -> String {
    let mut converter = Converter { tree, content, writer: Writer::default(), counters: Vec::new() };
    converter.writer.start_cell();
    converter.run(cell)
}

/// What to do where an element ends.
enum Ending {
    Nothing,
    Mark,
    Prefix,
    Heading,
    List,
}

struct Converter<'a> {
    tree: &'a Tree,
    content: &'a Content,
    writer: Writer,
    /// For each open list, its next number and the step to the one after, if it is ordered.
    counters: Vec<Option<(i64, i64)>>,
}

impl Converter<'_> {
    fn run(mut self, root: NodeId) -> String {
        let mut open: Vec<(u32, Ending, Gap)> = Vec::new();
        let (mut at, end) = (root.0, self.tree.node(root).data.end);
        loop {
            while let Some((_, ending, gap)) = open.pop_if(|(end, ..)| *end <= at) {
                match ending {
                    Ending::Nothing => {}
                    Ending::Mark => self.writer.end_mark(),
                    Ending::Prefix => self.writer.end_prefix(),
                    Ending::Heading => self.writer.end_heading(),
                    Ending::List => _ = self.counters.pop(),
                }
                self.writer.gap(gap);
            }
            if at >= end {
                return self.writer.finish();
            }
            let node = self.tree.node(NodeId(at));
            let gap = gap_around(node);
            let is_shown = node.is_visible() && !self.content.skips(node.id());
            if is_shown || node.text().starts_with(char::is_whitespace) {
                self.writer.gap(if is_shown { gap } else { Gap::Space });
            }
            if node.tag() == "br" && node.data.rendered {
                self.writer.line_break();
            }
            let is_done = !is_shown || self.write_whole(node);
            let ending = if is_done { Ending::Nothing } else { self.start(node) };
            open.push((node.data.end, ending, if is_shown { gap } else { Gap::None }));
            at = if is_done { node.data.end } else { at + 1 };
        }
    }

    /// Writes a node whose children need no walk. Returns false, having written nothing, for any other node.
    fn write_whole(&mut self, node: Node<'_>) -> bool {
        let role = node.role();
        match node.tag() {
            _ if node.is_text() => self.writer.text(node.text(), node.keeps_white_space()),
            "input" | "select" | "textarea" => self.write_field(node),
            _ if self.is_code_editor(node) => self.write_document(node),
            "hr" if !self.writer.is_one_line() => self.writer.block(["---"].into_iter()),
            "pre" | "code" if node.is_block() && node.keeps_white_space() && !self.writer.is_one_line() => {
                self.write_code_block(node);
            }
            "code" | "kbd" | "samp" if !node.data.holds_controls => self.write_code_span(node),
            "a" if is_permalink(node) => {}
            "a" if node.name().starts_with("http") => {
                let Some(target) = link_target(node).filter(|target| is_spelt_out(node, target)) else { return false };
                self.writer.raw(&format!("<{target}>"));
            }
            _ if node.data.means_its_label => self.writer.text(node.name(), false),
            _ if role == Role::Img => {
                self.write_image(node);
                self.writer.gap(Gap::Space);
                // The words that a drawing holds follow its name.
                let is_new = |part: Node<'_>| !part.text().trim().is_empty() && part.text().trim() != node.name();
                return node.tag() != "svg" && node.tag() != "canvas"
                    || !node.descendants().any(|part| part.is_visible() && is_new(part));
            }
            _ if matches!(role, Role::Table | Role::Grid | Role::TreeGrid) && !self.writer.is_one_line() => {
                let Some(table) = table::convert(node, self.content) else { return false };
                self.writer.block(table.lines());
            }
            _ => return false,
        }
        true
    }

    fn start(&mut self, node: Node<'_>) -> Ending {
        let mut mark =
            |open, close: &str| if self.writer.start_mark(open, close.into()) { Ending::Mark } else { Ending::Nothing };
        match (node.tag(), node.role()) {
            (_, Role::Heading) => {
                self.writer.start_heading(usize::from(node.states().level.unwrap_or(2).clamp(1, 6)));
                Ending::Heading
            }
            ("a", _) => {
                let Some(target) = link_target(node) else { return Ending::Nothing };
                let ending = mark("[", &format!("]({target})"));
                let shows_words = |part: Node<'_>| {
                    let words = if part.role() == Role::Img { part.name() } else { part.text() };
                    part.is_visible() && words.chars().any(|c| !c.is_whitespace() && !is_unreadable(c))
                };
                if !node.descendants().take(200).any(shows_words) {
                    self.writer.text(node.name(), false);
                }
                ending
            }
            ("b" | "strong", _) => mark("**", "**"),
            ("em" | "i", _) => mark("*", "*"),
            ("del" | "s" | "strike", _) => mark("~~", "~~"),
            // Without a sign, 10 to the 3rd would read as 103.
            ("sup", _) if !node.data.holds_controls && is_number(node) => {
                self.writer.raw("^");
                Ending::Nothing
            }
            ("ul" | "ol" | "menu", _) | (_, Role::List) => {
                self.counters.push((node.tag() == "ol").then(|| first_number(node)));
                Ending::List
            }
            ("li", _) | (_, Role::ListItem) => {
                let marker = self.next_marker(node);
                self.start_prefix(&marker, &" ".repeat(marker.len()))
            }
            (_, Role::Blockquote) => self.start_prefix("> ", "> "),
            _ => Ending::Nothing,
        }
    }

    fn start_prefix(&mut self, first: &str, rest: &str) -> Ending {
        if self.writer.start_prefix(first.into(), rest.into()) { Ending::Prefix } else { Ending::Nothing }
    }

    fn next_marker(&mut self, item: Node<'_>) -> String {
        let Some(Some((next, step))) = self.counters.last_mut() else { return "- ".into() };
        let number = item.filled("value").and_then(|value| value.parse().ok()).unwrap_or(*next);
        *next = number.saturating_add(*step);
        format!("{number}. ")
    }

    fn write_field(&mut self, field: Node<'_>) {
        match field.states().checked {
            _ if field.is_password() => {}
            Some(checked) => self.writer.raw(if checked == Toggle::On { "[x]" } else { "[ ]" }),
            None if field.role() == Role::Button => self.writer.text(field.name(), false),
            None => self.writer.text(field.value().unwrap_or(""), true),
        }
    }

    fn is_code_editor(&self, node: Node<'_>) -> bool {
        let is_indented = || node.value().is_some_and(|text| text.lines().any(|line| line.starts_with([' ', '\t'])));
        let has_markup = || node.descendants().any(|part| matches!(part.tag(), "p" | "li" | "h1" | "h2" | "table"));
        self.content.documents.contains_key(&node.id())
            || node.states().editable && !self.writer.is_one_line() && is_indented() && !has_markup()
    }

    /// An editor's text goes in a fence, where its indentation is kept.
    fn write_document(&mut self, editor: Node<'_>) {
        let whole = self.content.documents.get(&editor.id()).map(String::as_str);
        let text = whole.or(editor.value()).unwrap_or_default();
        let fence = fence_for(text, 3);
        self.writer.block([fence.as_str()].into_iter().chain(text.lines()).chain([fence.as_str()]));
    }

    fn write_image(&mut self, image: Node<'_>) {
        if !image.name().is_empty() {
            self.writer.raw(&format!("![{}]", image.name().replace('[', "\\[").replace(']', "\\]")));
        }
    }

    fn write_code_span(&mut self, node: Node<'_>) {
        let code = self.tree.visible_text(node.id(), usize::MAX);
        let fence = fence_for(&code, 1);
        let pad = if code.starts_with('`') || code.ends_with('`') { " " } else { "" };
        if !code.is_empty() {
            self.writer.raw(&format!("{fence}{pad}{code}{pad}{fence}"));
        }
    }

    fn write_code_block(&mut self, block: Node<'_>) {
        let code = preformatted(block);
        let code = code.trim_end().trim_start_matches('\n');
        let fence = fence_for(code, 3);
        let opening = format!("{fence}{}", language(block).unwrap_or(""));
        if !code.is_empty() {
            self.writer.block([opening.as_str()].into_iter().chain(code.lines()).chain([fence.as_str()]));
        }
    }
}

fn gap_around(node: Node<'_>) -> Gap {
    let is_item = node.tag() == "li" || node.role() == Role::ListItem;
    match node.tag() {
        _ if node.role() == Role::Heading || node.is_document() => Gap::Block,
        _ if is_item => Gap::Line,
        _ if !node.is_block() => {
            let is_apart = node.separates_words() || matches!(node.role(), Role::Img | Role::Button);
            if is_apart && node.tag() != "br" { Gap::Space } else { Gap::None }
        }
        "p" | "ul" | "ol" | "dl" | "blockquote" | "figure" | "table" | "section" | "article" | "details" => Gap::Block,
        _ if is_part_of_a_line(node) => Gap::Space,
        _ => Gap::Line,
    }
}

/// Whether a block, such as a cell or a flex item, shares one line with its siblings.
fn is_part_of_a_line(node: Node<'_>) -> bool {
    const MAX_LINE_HEIGHT: f64 = 64.0;
    let boxes = node.bounds().zip(node.parent().and_then(Node::bounds));
    boxes.is_some_and(|(inner, outer)| {
        outer.height <= MAX_LINE_HEIGHT && (node.tag() == "td" || inner.width < outer.width * 0.9)
    })
}

fn is_number(node: Node<'_>) -> bool {
    let text = node.children().next().map_or("", Node::text).trim();
    !text.is_empty() && text.chars().all(|c| c.is_ascii_digit() || "-−+.n".contains(c))
}

fn first_number(list: Node<'_>) -> (i64, i64) {
    let start = list.filled("start").and_then(|start| start.parse().ok());
    match list.has("reversed") {
        true => (start.unwrap_or(list.children().filter(|child| child.tag() == "li").count() as i64), -1),
        false => (start.unwrap_or(1), 1),
    }
}

/// The "¶" beside a heading, or the arrow back from a footnote.
fn is_permalink(link: Node<'_>) -> bool {
    let text = link.children().next().map_or("", Node::text).trim();
    link.href().is_some_and(|href| href.starts_with('#'))
        && link.children().nth(1).is_none()
        && matches!(text, "¶" | "#" | "§" | "^" | "↑" | "↩" | "🔗")
}

/// Whether a link's text is its target, which then need not be written twice.
fn is_spelt_out(link: Node<'_>, target: &str) -> bool {
    let text = link.descendants().next().filter(|_| link.descendants().nth(1).is_none());
    text.is_some_and(|text| {
        text.is_visible() && text.text().trim().trim_end_matches('/') == target.trim_end_matches('/')
    })
}

/// The absolute target of a link that leads somewhere other than a place on this page.
fn link_target(link: Node<'_>) -> Option<String> {
    let href = link.href()?.trim();
    let is_route = href.starts_with("#/") || href.starts_with("#!/");
    if href.starts_with('#') && !is_route {
        return None;
    }
    let base = Url::parse(&link.tree.document(link.id()).base_url).ok();
    let url = Url::options().base_url(base.as_ref()).parse(href).ok()?;
    let target = url.as_str().replace(' ', "%20");
    let depth = |depth: u32, c| match c {
        '(' => Some(depth + 1),
        ')' => depth.checked_sub(1),
        _ => Some(depth),
    };
    let is_balanced = target.chars().try_fold(0, depth) == Some(0);
    let target = if is_balanced { target } else { target.replace('(', "%28").replace(')', "%29") };
    (!matches!(url.scheme(), "javascript" | "data")).then_some(target)
}

/// A run of backticks longer than any in the code.
fn fence_for(code: &str, shortest: usize) -> String {
    "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0).saturating_add(1).max(shortest))
}

fn language(block: Node<'_>) -> Option<&str> {
    let holders = [Some(block), block.children().find(|child| child.is_element()), block.parent()];
    let classes =
        holders.into_iter().flatten().filter_map(|node| node.attribute("class")).flat_map(str::split_whitespace);
    let mut names = classes.filter_map(|class| class.strip_prefix("language-").or(class.strip_prefix("lang-")));
    names.find(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || "+#-".contains(c)))
}

/// The visible text of a block as it is laid out. Highlighters make lines with `br` or with a block for each.
fn preformatted(block: Node<'_>) -> String {
    let mut code = String::new();
    let mut lines = Vec::new();
    for node in block.descendants() {
        let ends_line = std::iter::from_fn(|| lines.pop_if(|line| !block.tree.contains(*line, node.id()))).count() > 0;
        let starts_line = node.is_block() && node.is_visible() && !node.role().is_cell();
        if (node.tag() == "br" && node.data.rendered)
            || ((ends_line || starts_line) && !code.ends_with('\n') && !node.text().starts_with('\n'))
        {
            code.push('\n');
        }
        lines.extend(starts_line.then_some(node.id()));
        let is_spacing = node.text().trim().is_empty() && node.parent().is_some_and(|parent| parent.data.rendered);
        let is_button = node.parent().is_some_and(|parent| parent.role() == Role::Button);
        if (node.is_visible() || is_spacing) && !node.is_generated() && !is_button {
            code.extend(node.text().chars().filter(|c| *c != '\r' && !is_unreadable(*c)));
        }
    }
    code
}
