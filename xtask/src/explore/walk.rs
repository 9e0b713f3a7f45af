//! The walk itself: look, act, and look again.

use std::{
    fs,
    net::{Ipv4Addr, TcpListener},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Result, ensure};
use regex_lite::Regex;
use serde_json::{Value, json};
use url::Url;

use super::{
    checks,
    finding::{Finding, Kind},
    lines::{self, Area, Control},
    moves::{Chooser, Move},
    subject::{Failure, Reply, Subject},
    witness::{Exposed, Look, Witness},
};
use crate::eval::client::Program;

/// How long a page is watched after a result, for what comes late.
const AFTERMATH: Duration = Duration::from_millis(400);
/// The page is opened anew after this many actions, which keeps a finding's script short.
const ACTIONS_PER_VISIT: usize = 15;
/// Every so many visits start over, so that the walk does not stay in one corner.
const VISITS_PER_ROUND: usize = 3;
const MAX_PER_LOOK: usize = 3;

pub(super) struct Plan {
    pub start: Url,
    pub seed: u64,
    pub actions: usize,
    pub setup: Vec<String>,
    pub avoid: Regex,
    pub upload: Option<PathBuf>,
    /// Where each finding is saved as soon as it is made.
    pub out: Option<PathBuf>,
}

/// The page between two actions, by tabwire's account and by the witness's.
struct Scene {
    url: String,
    snapshot: String,
    look: Look,
    exposed: Vec<Exposed>,
    screenshot: Vec<u8>,
    /// The page did not change while all this was gathered, so the accounts can be compared.
    is_still: bool,
}

struct Walk<'a> {
    plan: &'a Plan,
    subject: Subject,
    witness: Witness,
    recording: PathBuf,
    step: String,
    /// The latest action if it failed, since the recording then lacks it.
    failed: Option<String>,
    /// The snapshots before and after the latest action.
    snapshots: [String; 2],
    findings: Vec<Finding>,
}

/// With a `fault`, that is planted and the walk ends once it is found.
pub(super) fn run(program: &Program, plan: &Plan, fault: Option<Kind>) -> Result<Vec<Finding>> {
    let folder = tempfile::tempdir()?;
    let recording = folder.path().join("walk.jsonl");
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
    let origin = plan.start.origin().ascii_serialization();
    let client = program.start_with(folder.path(), |command| {
        command.arg(format!("--browser-arg=--remote-debugging-port={port}")).arg("--record").arg(&recording);
        command.arg("--allowed-urls").arg(format!("*://{}/*", plan.start.authority()));
    })?;
    let mut subject = Subject::new(client, fault);
    for line in &plan.setup {
        subject.require(&serde_json::from_str::<Value>(line)?)?;
    }
    subject.require(&json!({"action": "open", "url": plan.start.as_str()}))?;
    let witness = Witness::attach(port, &origin)?;
    let mut walk = Walk {
        plan,
        subject,
        witness,
        recording,
        step: String::new(),
        failed: None,
        snapshots: Default::default(),
        findings: Vec::new(),
    };
    let upload = plan.upload.as_ref().and_then(|file| Some((file, file.file_name()?)));
    upload.map(|(file, name)| fs::copy(file, folder.path().join(name))).transpose()?;
    let upload = upload.map(|(_, name)| name.to_string_lossy().into_owned());
    let (mut chooser, mut scene) = (Chooser::new(plan.seed, upload), None::<Scene>);
    for number in 0..plan.actions {
        let is_lost = |scene: &Scene| !scene.url.starts_with(&origin) || !scene.snapshot.contains(" @e");
        let before = match scene.take().filter(|scene| !is_lost(scene)) {
            Some(scene) if number % ACTIONS_PER_VISIT != 0 => scene,
            Some(scene) if number % (ACTIONS_PER_VISIT * VISITS_PER_ROUND) != 0 => walk.visit(&scene.url)?,
            _ => walk.visit(plan.start.as_str())?,
        };
        ensure!(!is_lost(&before), "{} shows no controls", before.url);
        let (action, control) = chooser.next(&walk.usable(&before.snapshot), &before.snapshot);
        // The witness fails when a page navigates under it. The walk then starts over.
        scene = walk
            .take_step(&before, &action, control.as_ref())
            .inspect_err(|why| eprintln!("{}: {why}", walk.step))
            .ok();
        if fault.is_some_and(|fault| walk.findings.iter().any(|finding| finding.kind == fault)) {
            break;
        }
    }
    if fault.is_none() {
        println!("{:?}", walk.subject.endings);
    }
    Ok(walk.findings)
}

impl Walk<'_> {
    fn visit(&mut self, url: &str) -> Result<Scene> {
        (self.step, self.failed) = (format!("open {url}"), None);
        // Only a fragment may differ, which would not load the page anew.
        self.subject.require(&json!({"action": "open", "url": "about:blank"}))?;
        // A pointer that rests where the last action left it would raise tooltips on the new page.
        self.witness.move_pointer((0.0, 0.0))?;
        let opened = self.subject.call(&json!({"action": "open", "url": url}))?;
        let is_dead_end = opened.error.is_some() || !opened.changes.contains(" @e");
        if is_dead_end && url != self.plan.start.as_str() {
            return self.visit(self.plan.start.as_str());
        }
        let settled = self.witness.look()?;
        std::thread::sleep(AFTERMATH);
        let scene = self.observe()?;
        if let Some(text) = checks::late_text([&settled, &settled], &scene.look).filter(|_| !opened.still_loading) {
            self.note(Kind::LateChange, format!("{text:?} came later"))?;
        }
        Ok(scene)
    }

    /// The controls that a person could use now: those of the modal, if one is open.
    fn usable(&self, snapshot: &str) -> Vec<Control> {
        let has_modal = snapshot.lines().next().is_some_and(|line| line.contains(" modal"));
        let in_reach =
            snapshot.lines().enumerate().take_while(|(at, line)| !has_modal || *at == 0 || line.starts_with(' '));
        let mut controls = lines::controls(&in_reach.map(|(_, line)| line).collect::<Vec<_>>().join("\n"));
        controls.retain(|it| {
            !self.plan.avoid.is_match(&it.line) && !it.line.contains(" disabled") && it.role != "scrollable"
        });
        controls
    }

    fn observe(&mut self) -> Result<Scene> {
        let look = self.witness.look()?;
        let Reply { text: snapshot, url, .. } = self.subject.snapshot(false)?;
        // A text file has no controls, and a large one would keep Chromium at its accessibility tree for minutes.
        let exposed = if look.markup { self.witness.accessibility()? } else { Vec::new() };
        let screenshot = self.witness.screenshot()?;
        let again = self.witness.look()?;
        self.snapshots = [std::mem::take(&mut self.snapshots[1]), snapshot.clone()];
        let is_still = look.document == again.document && look.texts == again.texts;
        let scene = Scene { url: url.unwrap_or_default(), snapshot, look, exposed, screenshot, is_still };
        if is_still {
            self.check_snapshot(&scene)?;
        }
        Ok(scene)
    }

    fn check_snapshot(&mut self, scene: &Scene) -> Result<()> {
        for text in checks::missing_texts(&scene.look, &scene.snapshot).take(MAX_PER_LOOK) {
            self.note(Kind::MissingText, format!("{:?}", text.chars().take(80).collect::<String>()))?;
        }
        let mut reachable = Vec::new();
        for node in checks::unnamed_in(&scene.exposed, &lines::controls(&scene.snapshot)) {
            let area = node.node.and_then(|node| self.witness.reach(node).ok().flatten());
            reachable.extend(area.map(|area| (node, area)));
        }
        if reachable.is_empty() {
            return Ok(());
        }
        let placed = lines::controls(&self.subject.snapshot(true)?.text);
        reachable.retain(|(_, area)| !placed.iter().any(|control| checks::stands_for(control, *area)));
        for (node, area) in reachable.into_iter().take(MAX_PER_LOOK) {
            // It may have gone or moved while the snapshot was taken.
            if node.node.and_then(|node| self.witness.reach(node).ok().flatten()) == Some(area) {
                self.note(Kind::MissingControl, format!("{} {:?}", node.role, node.name))?;
            }
        }
        Ok(())
    }

    fn take_step(&mut self, before: &Scene, action: &Move, control: Option<&Control>) -> Result<Scene> {
        self.step = format!("{} on {} at {}", json!(action), control.map_or("the page", |it| &it.line), before.url);
        let heard = self.witness.heard();
        let reply = self.subject.act(action)?;
        let ending = match &reply.error {
            Some(failure) => &failure.code,
            None if reply.still_loading => "stillLoading",
            None if reply.no_effect => "noEffect",
            None => "ok",
        };
        *self.subject.endings.entry(ending.to_owned()).or_default() += 1;
        let lasting = control.map(|control| format!("{} \"{}\"", control.role, control.name)).unwrap_or_default();
        self.failed = reply.error.as_ref().map(|_| json!(action.clone().with_selector(lasting)).to_string());
        for tab in &reply.new_tabs {
            self.subject.call(&json!({"action": "tab_close", "tabId": tab.id}))?;
        }
        if reply.pending_dialog.is_some() {
            self.subject.require(&json!({"action": "dialog", "accept": false}))?;
            return self.observe();
        }
        let settled = self.witness.look()?;
        if let Some(failure) = &reply.error {
            self.check_failure(failure, before, &settled, control)?;
            return self.observe();
        }
        self.subject.catch_up()?;
        std::thread::sleep(AFTERMATH);
        let after = self.observe()?;
        if action.must_be_heard() && self.witness.heard() == heard && !before.exposed.iter().any(is_open_picker) {
            self.note(Kind::LostInput, format!("no listener heard {}", self.step))?;
        }
        // A tooltip that waits for the pointer to rest is not the action's result, and the result says that it may come.
        let is_foretold = reply.still_loading || reply.notes.iter().any(|note| note.contains("timer"));
        if let Some(text) = checks::late_text([&before.look, &settled], &after.look).filter(|_| !is_foretold) {
            self.note(Kind::LateChange, format!("{text:?} came later"))?;
        }
        let is_comparable =
            before.is_still && after.is_still && settled.is_same_markup(&after.look) && !reply.still_loading;
        if is_comparable && let Some(line) = checks::unreported(&before.snapshot, &after.snapshot, &reply.changes) {
            self.note(Kind::UnreportedChange, format!("changes lacks {line:?}"))?;
        }
        if is_comparable && reply.no_effect && self.check_no_effect(before, &after, control)? {
            return self.observe();
        }
        Ok(after)
    }

    /// Returns whether it moved the pointer, which may have changed the page.
    fn check_no_effect(&mut self, before: &Scene, after: &Scene, control: Option<&Control>) -> Result<bool> {
        // Hover styles and focus rings are no effects, so the pointer goes back and the focused elements are ignored.
        let ignored = [before.look.focus, after.look.focus, self.area_of(control)?];
        let ignored: Vec<Area> = ignored.into_iter().flatten().filter(|area| area[3] < 200.0).collect();
        // An action may scroll to reach its element, which is no effect of its input either.
        let is_in_place = before.look.scrolls == after.look.scrolls;
        let pixels = |now: &[u8]| checks::pixel_difference(&before.screenshot, now, &ignored);
        if checks::exposed_difference(&before.exposed, &after.exposed).is_none()
            && !(is_in_place && pixels(&after.screenshot)?.is_some())
        {
            return Ok(false);
        }
        self.witness.move_pointer(before.look.pointer)?;
        std::thread::sleep(AFTERMATH);
        let now = self.witness.screenshot()?;
        std::thread::sleep(AFTERMATH);
        let is_animated = checks::pixel_difference(&now, &self.witness.screenshot()?, &ignored)?.is_some();
        if let Some(node) = checks::exposed_difference(&before.exposed, &self.witness.accessibility()?) {
            self.note(Kind::UnsaidEffect, format!("{node} came or went"))?;
        } else if let Some(difference) = pixels(&now)?.filter(|_| is_in_place && !is_animated) {
            self.note(Kind::UnsaidPixels, difference)?;
        }
        Ok(true)
    }

    fn check_failure(
        &mut self,
        failure: &Failure,
        before: &Scene,
        now: &Look,
        control: Option<&Control>,
    ) -> Result<()> {
        let is_unchanged = before.is_still && before.look.document == now.document && before.look.texts == now.texts;
        let kind = match &*failure.code {
            "internal" | "timeout" => Kind::Internal,
            "stale_ref" if before.look.is_same_markup(now) => Kind::NeedlessStaleRef,
            "element_not_visible" | "element_not_found" | "element_covered" | "element_disabled" if is_unchanged => {
                match self.area_of(control)? {
                    Some(area) if self.witness.fills(area)? && !self.is_shared(area)? => Kind::UnusableRef,
                    _ => return Ok(()),
                }
            }
            _ => return Ok(()),
        };
        self.note(kind, format!("{}: {}", failure.code, failure.message))
    }

    /// Whether several controls have this box, so that the one which takes the pointer may be another.
    fn is_shared(&mut self, area: Area) -> Result<bool> {
        let placed = lines::controls(&self.subject.snapshot(true)?.text);
        let is_there = |own: Area| own.iter().zip(area).all(|(own, other)| (own - other).abs() <= 2.0);
        Ok(placed.iter().filter_map(|control| lines::area(&control.line)).filter(|own| is_there(*own)).count() > 1)
    }

    fn area_of(&mut self, control: Option<&Control>) -> Result<Option<Area>> {
        let Some(control) = control else { return Ok(None) };
        let scoped = self.subject.call(&json!({"action": "snapshot", "selector": control.reference, "boxes": true}))?;
        Ok(scoped.text.lines().next().and_then(lines::area))
    }

    fn note(&mut self, kind: Kind, evidence: String) -> Result<()> {
        if self
            .findings
            .iter()
            .any(|old| old.kind == kind && lines::letters(&old.evidence) == lines::letters(&evidence))
        {
            return Ok(());
        }
        let recorded = fs::read_to_string(&self.recording)?;
        let recorded: Vec<_> = recorded.lines().map(str::to_owned).collect();
        let visit = recorded.iter().rposition(|line| line.starts_with(r#"{"action":"open""#)).unwrap_or(0);
        let steps = self.plan.setup.iter().chain(&recorded[visit..]).chain(&self.failed).cloned();
        let script = steps.chain([json!({"action": "snapshot"}).to_string()]).collect();
        let account = format!("{}\n{}", self.subject.last_result, lines::difference(&self.snapshots));
        let finding = Finding { kind, evidence, step: self.step.clone(), script, account };
        if let Some(folder) = &self.plan.out {
            finding.save(&folder.join(format!("{}-{}-{kind}.jsonl", self.plan.seed, self.findings.len() + 1)))?;
        }
        self.findings.push(finding);
        Ok(())
    }
}

/// The list of a native select has a window of its own, which takes the keys.
fn is_open_picker(node: &Exposed) -> bool {
    node.role == "combobox" && node.details.contains("Expanded=true")
}
