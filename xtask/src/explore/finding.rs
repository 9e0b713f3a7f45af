//! What a walk finds, and how it is reported.

use std::{collections::BTreeMap, fmt, fs, path::Path};

use anyhow::Result;
use heck::ToKebabCase;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// The action succeeded, and no listener in the page heard any input.
    LostInput,
    /// The result had `noEffect`, and the accessibility tree changed.
    UnsaidEffect,
    /// The result had `noEffect`, and pixels changed.
    UnsaidPixels,
    /// The result was settled, and new text came after it.
    LateChange,
    MissingText,
    MissingControl,
    /// A ref was refused as stale, although the page had not changed.
    NeedlessStaleRef,
    /// A ref was refused, although its element takes the pointer.
    UnusableRef,
    /// `changes` lacks a line by which two snapshots differ.
    UnreportedChange,
    /// An `internal` error, or a timeout.
    Internal,
}

impl Kind {
    pub(super) const ALL: [Self; 10] = [
        Self::LostInput,
        Self::UnsaidEffect,
        Self::UnsaidPixels,
        Self::LateChange,
        Self::MissingText,
        Self::MissingControl,
        Self::NeedlessStaleRef,
        Self::UnusableRef,
        Self::UnreportedChange,
        Self::Internal,
    ];
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_kebab_case())
    }
}

pub(super) struct Finding {
    pub kind: Kind,
    /// What the witness saw. Findings of one kind with the same evidence count once.
    pub evidence: String,
    /// The action, with the snapshot line of its element.
    pub step: String,
    /// JSON lines for `tabwire run`.
    pub script: Vec<String>,
    /// The result, and the lines by which the snapshots before and after differ. A replay may find other data.
    pub account: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}, after {}", self.kind, self.evidence, self.step)
    }
}

impl Finding {
    /// Writes the script, and prints the finding with the command that replays it.
    pub(super) fn save(&self, file: &Path) -> Result<()> {
        file.parent().map(fs::create_dir_all).transpose()?;
        fs::write(file, self.script.join("\n") + "\n")?;
        fs::write(file.with_extension("txt"), format!("{self}\n{}", self.account))?;
        println!("{self}\n  tabwire run {}", file.display());
        Ok(())
    }
}

pub(super) fn count(findings: &[Finding]) {
    let mut counts = BTreeMap::new();
    findings.iter().for_each(|finding| *counts.entry(finding.kind).or_insert(0) += 1);
    counts.into_iter().for_each(|(kind, count)| println!("{count:4} {kind}"));
}
