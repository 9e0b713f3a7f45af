//! Chooses the next action.

use std::collections::HashMap;

use fastrand::Rng;
use serde::Serialize;

use super::lines::Control;

/// Harmless wherever they go, a terminal included.
const WORDS: [&str; 4] = ["alder", "birch", "cedar", "7"];
const KEYS: [&str; 4] = ["Escape", "Tab", "ArrowDown", "Escape"];
/// How many controls are drawn, of which the least used is taken.
const DRAWS: usize = 4;

#[derive(Clone, Serialize)]
#[serde(tag = "action", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub(super) enum Move {
    Click { selector: String },
    Hover { selector: String },
    Fill { selector: String, value: &'static str },
    Select { selector: String, values: [String; 1] },
    Upload { selector: String, paths: [String; 1] },
    Press { key: &'static str },
    Scroll { delta_y: i32 },
}

impl Move {
    /// Whether a listener must hear real input if this succeeds. A value that is there already needs none, and nor does
    /// a pane at its end.
    pub(super) fn must_be_heard(&self) -> bool {
        matches!(self, Self::Click { .. } | Self::Hover { .. } | Self::Press { .. })
    }

    pub(super) fn with_selector(mut self, lasting: String) -> Self {
        match &mut self {
            Self::Click { selector } | Self::Hover { selector } | Self::Upload { selector, .. } => *selector = lasting,
            Self::Fill { selector, .. } | Self::Select { selector, .. } => *selector = lasting,
            Self::Press { .. } | Self::Scroll { .. } => {}
        }
        self
    }
}

pub(super) struct Chooser {
    random: Rng,
    uses: HashMap<(String, String), usize>,
    upload: Option<String>,
}

impl Chooser {
    pub(super) fn new(seed: u64, upload: Option<String>) -> Self {
        Self { random: Rng::with_seed(seed), uses: HashMap::new(), upload }
    }

    pub(super) fn next(&mut self, controls: &[Control], snapshot: &str) -> (Move, Option<Control>) {
        let roll = self.random.u8(..100);
        let key = |control: &Control| (control.role.clone(), super::lines::letters(&control.name));
        let drawn: Vec<_> = (0..DRAWS).filter_map(|_| self.random.choice(controls)).collect();
        let control = drawn.into_iter().min_by_key(|control| self.uses.get(&key(control)).copied());
        let Some(control) = control.filter(|_| roll >= 10).cloned() else {
            let press = Move::Press { key: KEYS[self.random.usize(..KEYS.len())] };
            return (if roll.is_multiple_of(3) { Move::Scroll { delta_y: 400 } } else { press }, None);
        };
        *self.uses.entry(key(&control)).or_default() += 1;
        let selector = control.reference.clone();
        let takes_words = matches!(&*control.role, "textbox" | "searchbox")
            && !control.line.contains(" type=")
            && !control.line.contains(" readonly");
        let takes_file = control.line.contains(" type=file") || control.name.to_lowercase().contains("upload");
        if let Some(file) = self.upload.clone().filter(|_| takes_file) {
            return (Move::Upload { selector, paths: [file] }, Some(control));
        }
        let chosen = match self.random.choice(options(&control, snapshot)) {
            _ if roll < 16 => Move::Hover { selector },
            Some(option) => Move::Select { selector, values: [option] },
            None if takes_words => Move::Fill { selector, value: WORDS[self.random.usize(..WORDS.len())] },
            None => Move::Click { selector },
        };
        (chosen, Some(control))
    }
}

/// The options that the line after a closed select lists.
fn options(control: &Control, snapshot: &str) -> Vec<String> {
    let next = snapshot.lines().map(str::trim).skip_while(|line| *line != control.line).nth(1);
    let quoted = next.and_then(|line| line.strip_prefix("options ")).filter(|line| !line.contains(['\\', '…', '(']));
    quoted.unwrap_or_default().split('"').skip(1).step_by(2).map(str::to_owned).collect()
}
