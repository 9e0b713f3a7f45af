//! `audit`: what is wrong with the page that a tab shows now.

use std::collections::HashMap;

use tabwire_snapshot::{Node, NodeId, Role, Tree, query};

use super::read::scoped_capture;
use crate::{
    network::log::failed_requests,
    page::{capture::PageCapture, run::Page},
    text::shortened,
    types::{Audited, Issue, Result},
};

/// Limits the issues of one kind, because each listed element uses up a ref.
const MAX_OF_A_KIND: usize = 1000;
const MAX_MESSAGE_CHARS: usize = 300;

type Fault = (NodeId, String);

fn is_exposed(tree: &Tree, node: Node<'_>) -> bool {
    let hides = |id| tree.node(id).attribute("aria-hidden") == Some("true");
    node.is_visible() && !hides(node.id()) && !tree.ancestors(node.id()).any(hides)
}

fn unnamed_controls(tree: &Tree) -> Vec<Fault> {
    // An element without a role gets no accessible name from its content, but a screen reader still reads the content.
    let says_something = |id| {
        !tree.visible_text(id, 1).is_empty() || tree.descendants(id).any(|inner| !tree.node(inner).name().is_empty())
    };
    let is_unnamed = |node: &Node<'_>| match node.role() {
        _ if !node.is_operable() || !node.name().is_empty() => false,
        Role::Clickable => !says_something(node.id()),
        role => role.is_control() && role != Role::Option,
    };
    let unnamed = tree.ids().map(|id| tree.node(id)).filter(is_unnamed).filter(|node| is_exposed(tree, *node));
    unnamed.map(|node| (node.id(), "has no name".to_owned())).collect()
}

fn missing_alts(tree: &Tree) -> Vec<Fault> {
    let lacks_text = |node: &Node<'_>| match node.tag() {
        "img" => {
            node.attribute("alt").is_none()
                && node.name().is_empty()
                && node.attribute("role").is_none_or(|role| role == "img")
        }
        // The browser invents a name for an image button, so its attributes have to be checked instead.
        "input" if node.attribute("type").is_some_and(|kind| kind.eq_ignore_ascii_case("image")) => {
            ["alt", "aria-label", "aria-labelledby", "title"]
                .iter()
                .all(|it| node.attribute(it).is_none_or(str::is_empty))
        }
        _ => node.role() == Role::Img && node.name().is_empty(),
    };
    let fault = |node: Node<'_>| {
        let path = node
            .attribute("src")
            .filter(|source| !source.starts_with("data:"))
            .and_then(|it| it.split(['?', '#']).next());
        let file = path.and_then(|path| path.rsplit('/').next()).filter(|file| !file.is_empty());
        (node.id(), file.map_or("has no alt text".to_owned(), |file| format!("has no alt text: {file}")))
    };
    tree.ids().map(|id| tree.node(id)).filter(lacks_text).filter(|node| is_exposed(tree, *node)).map(fault).collect()
}

fn misplaced_headings(tree: &Tree) -> Vec<Fault> {
    let mut last_levels = HashMap::new();
    let top = tree.node(tree.root()).key().document;
    let headings = tree.ids().map(|id| tree.node(id)).filter(|it| it.role() == Role::Heading && is_exposed(tree, *it));
    let fault = |node: Node<'_>| {
        let (document, level) = (node.key().document, node.states().level?);
        let why = match last_levels.insert(document, level) {
            Some(last) if level > last.saturating_add(1) => format!("follows an h{last}"),
            // Only the top document must start with an h1, because a frame may be a mere section of the page around it.
            None if level > 1 && document == top => "is the first heading, and no h1".to_owned(),
            _ => return None,
        };
        Some((node.id(), why))
    };
    headings.filter_map(fault).collect()
}

/// Runs the built-in checks, and returns their result with the page's URL.
pub(crate) async fn audit(page: Page<'_>) -> Result<(Audited, String)> {
    let page = &page;
    page.observe(async {
        let (capture, _) = scoped_capture(page, None).await?;
        let mut audited = Audited::default();
        for (kind, faults) in [
            ("unnamed_control", unnamed_controls(&capture.tree)),
            ("missing_alt", missing_alts(&capture.tree)),
            ("heading_order", misplaced_headings(&capture.tree)),
        ] {
            list(page, &mut audited, kind, faults, |fault| locate_fault(page, &capture, fault));
        }
        audit_logs(page, &mut audited)?;
        let url = page.tab.state(|tab| tab.main.url.clone())?;
        if url.is_empty() || url == "about:blank" {
            audited.notes.push("the tab is at about:blank; open the page to audit first".to_owned());
        }
        Ok((audited, url))
    })
    .await
}

fn locate_fault(page: &Page<'_>, capture: &PageCapture, (id, why): Fault) -> (Option<String>, String) {
    let context = query::context(capture.masked(), id);
    let context = if context.is_empty() { context } else { format!(" ({context})") };
    (
        Some(page.captures.ref_for(capture, id).to_string()),
        format!("{} {why}{context}", page.captures.line_for(capture, id)),
    )
}

fn audit_logs(page: &Page<'_>, audited: &mut Audited) -> Result<()> {
    let network = page.tab.driver.network().ok();
    let (document_url, mut errors) = page.tab.state(|tab| {
        let request = tab.document_request();
        // WebDriver reports a new document only after its first console messages, so the request's start is used
        // instead.
        let since = request.filter(|_| network.is_none()).map(|request| request.began).or(tab.main.committed);
        (request.map(|request| request.url.clone()), tab.console.errors_since(since))
    })?;
    match network {
        Some(network) => {
            let failed = failed_requests(
                network.logged_requests().0,
                page.tab.id,
                document_url.as_deref(),
                &page.tab.redactor(),
            );
            list(page, audited, "failed_request", failed, |line| (None, line));
            // The browser also logs each failed request to the console, so those duplicates are dropped.
            errors.retain(|it| {
                !(it.source.is_empty() && ["HTTP ", "net::"].iter().any(|start| it.text.starts_with(start)))
            });
        }
        None => audited.notes.push("WebDriver has no request log, so failed requests are not listed".to_owned()),
    }
    list(page, audited, "console_error", errors, |error| {
        let line = error.text.lines().next().unwrap_or_default();
        (None, if error.source.is_empty() { line.to_owned() } else { format!("{line} ({})", error.source) })
    });
    Ok(())
}

fn list<T>(
    page: &Page<'_>,
    audited: &mut Audited,
    kind: &'static str,
    found: Vec<T>,
    describe: impl Fn(T) -> (Option<String>, String),
) {
    let masks = page.tab.redactor();
    audited.counts.insert(kind, found.len());
    audited.issues.extend(found.into_iter().take(MAX_OF_A_KIND).map(describe).map(|(reference, message)| Issue {
        kind,
        reference,
        message: shortened(&masks.redact(&message), MAX_MESSAGE_CHARS),
    }));
}
