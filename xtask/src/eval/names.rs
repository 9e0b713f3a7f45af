//! Compares our snapshots of a folder of pages with Chromium's own accessibility tree.

pub(crate) mod tab;

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use tabwire_cdp_wire::protocol::accessibility::{AxNode, AxValue, GetFullAxTree};
use tabwire_cdp_wire::protocol::{dom, runtime};
use tabwire_snapshot::capture::{self, Capture, Part};
use tabwire_snapshot::{DocumentId, Line, Outline, RenderOptions, Role, Tree, render};
use tabwire_testkit::Site;

use self::tab::Tab;

const REQUIRED_SHARE: f64 = 0.99;

#[derive(clap::Args)]
pub(crate) struct Names {
    /// A folder of self-contained HTML pages.
    dir: PathBuf,
    /// Write each page's snapshot into this folder.
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
}

/// A control or heading in Chromium's tree.
struct Expected {
    node: i64,
    role: Role,
    name: String,
}

#[derive(Default)]
struct Tally {
    elements: usize,
    agreed: usize,
    missing_controls: usize,
    texts: usize,
    missing_texts: usize,
}

impl Names {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let tally = runtime.block_on(async {
            let mut tab = Tab::launch().await?;
            let tally = self.judge_pages(&mut tab).await;
            tab.close().await;
            tally
        })?;
        ensure!(tally.elements > 0, "{} has no page with a control or heading", self.dir.display());
        let share = tally.agreed as f64 / tally.elements as f64;
        println!("{} of {} have the same role and name: {:.2}%", tally.agreed, tally.elements, share * 100.0);
        println!("{} visible controls have no line with a ref", tally.missing_controls);
        println!("{} of {} visible texts are left out", tally.missing_texts, tally.texts);
        ensure!(share >= REQUIRED_SHARE, "fewer than {}% agree", REQUIRED_SHARE * 100.0);
        ensure!(tally.missing_controls + tally.missing_texts == 0, "something visible is left out");
        Ok(())
    }

    async fn judge_pages(&self, tab: &mut Tab) -> anyhow::Result<Tally> {
        let entries = std::fs::read_dir(&self.dir).with_context(|| format!("cannot read {}", self.dir.display()))?;
        let mut pages: Vec<String> = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
        pages.retain(|page| page.ends_with(".html"));
        pages.sort();
        let site = Site::serve_dir(&self.dir);
        let mut tally = Tally::default();
        for page in pages {
            let frame = tab.open(&site.url(&format!("/{page}"))).await.with_context(|| page.clone())?;
            // Finish all animations, or the two captures of the page could differ.
            let rest = "for (const it of document.getAnimations()) try { it.finish() } catch { it.pause() }";
            tab.send(&runtime::Evaluate::new(rest)).await?;
            let outline = snapshot(tab, frame).await?;
            if let Some(folder) = &self.save {
                std::fs::create_dir_all(folder)?;
                std::fs::write(folder.join(&page).with_extension("txt"), outline.to_string())?;
            }
            let seen = tab.send(&runtime::Evaluate::new(include_str!("names/sight.js")).return_by_value(true)).await?;
            let texts: Vec<String> = serde_json::from_value(seen.result.value.context("the page script failed")?)?;
            judge_texts(&page, &texts, &outline, &mut tally);
            judge_elements(&page, &visible_elements(tab).await?, &outline, &mut tally);
        }
        Ok(tally)
    }
}

/// The top document as the default capture renders it, with no help from the tree that it is judged by.
async fn snapshot(tab: &Tab, frame: String) -> anyhow::Result<Outline> {
    let reply = tab.send(&capture::dom_command()).await?;
    let tree = Tree::build(Capture::new(vec![Part::new(reply, HashMap::from([(frame, DocumentId(1))]))]));
    let issued = std::cell::Cell::new(0);
    Ok(render(&tree, &RenderOptions::default(), &|_| Some(issued.replace(issued.get() + 1) + 1)))
}

async fn visible_elements(tab: &Tab) -> anyhow::Result<Vec<Expected>> {
    let nodes = tab.send(&GetFullAxTree::new()).await?.nodes;
    let elements: Vec<Expected> = nodes.iter().filter_map(expected).collect();
    let objects: Vec<_> =
        elements.iter().map(|it| tab.send(&dom::ResolveNode::new().backend_node_id(it.node))).collect();
    let mut verdicts = Vec::new();
    for object in objects {
        let object = object.await?.object.object_id.context("a node has no object")?;
        // The parts inside a date field or a video belong to the browser, not to the page.
        let judge =
            "function () { return !/^(INPUT|VIDEO|AUDIO)$/.test(this.getRootNode?.().host?.tagName) && isSeen(this) }";
        verdicts.push(tab.send(&runtime::CallFunctionOn::new(judge).object_id(object).return_by_value(true)));
    }
    let mut visible = Vec::new();
    for (element, verdict) in elements.into_iter().zip(verdicts) {
        if verdict.await?.result.value == Some(true.into()) {
            visible.push(element);
        }
    }
    Ok(visible)
}

fn expected(node: &AxNode) -> Option<Expected> {
    let text = |value: &Option<AxValue>| Some(value.as_ref()?.value.as_ref()?.as_str()?.to_owned());
    // Chromium has roles of its own for the elements that ARIA has none for.
    let role = match text(&node.role).filter(|_| !node.ignored)?.as_str() {
        "DisclosureTriangle" | "DisclosureTriangleGrouped" => Role::Button,
        "ColorWell" | "Date" | "DateTime" | "InputTime" => Role::Textbox,
        role => Role::parse(role).filter(|role| role.is_control() || *role == Role::Heading)?,
    };
    Some(Expected { node: node.backend_dom_node_id?, role, name: plain(&text(&node.name).unwrap_or_default()) })
}

/// Without the icon-font glyphs, invisible marks and extra white space that a snapshot drops by design.
fn plain(text: &str) -> String {
    let is_dropped =
        |c: &char| matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{e000}'..='\u{f8ff}' | '\u{feff}');
    text.chars().filter(|c| !is_dropped(c)).collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The role and name that a line starts with.
fn role_and_name(line: &Line) -> (&str, String) {
    let (role, rest) = line.text().split_once([' ', ':']).unwrap_or((line.text(), ""));
    let quoted = serde_json::Deserializer::from_str(rest).into_iter::<String>().next();
    (role, quoted.and_then(Result::ok).filter(|_| rest.starts_with('"')).unwrap_or_default())
}

fn judge_elements(page: &str, elements: &[Expected], outline: &Outline, tally: &mut Tally) {
    let lines: HashMap<i64, &Line> = outline.lines().iter().map(|line| (line.key().node, line)).collect();
    for Expected { node, role, name } in elements {
        let line = lines.get(node).copied();
        tally.elements += 1;
        tally.missing_controls += usize::from(*role != Role::Heading && line.and_then(Line::reference).is_none());
        if line.is_some_and(|line| role_and_name(line) == (role.as_str(), name.clone())) {
            tally.agreed += 1;
        } else {
            println!("{page}: Chromium has {role} {name:?}, we have {}", line.map_or("no line", Line::text));
        }
    }
}

/// Compares letters and digits only, as quoting and `text-transform` change the rest.
fn judge_texts(page: &str, texts: &[String], outline: &Outline, tally: &mut Tally) {
    let letters = |text: &str| text.to_uppercase().chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let rendered = letters(&outline.to_string().replace("\\n", "").replace("\\t", "").replace("\\u0040", ""));
    tally.texts += texts.len();
    let mut from = 0;
    for text in texts {
        let has_line = |line: &str| {
            let wanted = letters(line);
            let at = rendered[from..].find(&wanted).map(|at| from + at).or_else(|| rendered.find(&wanted));
            at.inspect(|at| from = *at).is_some()
        };
        if !text.lines().all(has_line) {
            tally.missing_texts += 1;
            println!("{page}: left out the text {:?}", plain(text));
        }
    }
}
