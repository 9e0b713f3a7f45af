//! Steps on a large page: act on a control, and learn what came of it.

use anyhow::Result;

use super::report::{Cost, Sheet};
use super::tool::{Step, Tool};

/// The controls that the steps use. With `?live`, it adds a frame, a shadow root and a clock.
pub(super) const CONTROLS: &str = include_str!("pages/steps.html");

/// Times steps on a page that ends with [`CONTROLS`], as it is and live.
pub(super) fn take(tool: &mut Tool<'_>, url: &str, name: &str, turns: u32, sheet: &mut Sheet<'_>) -> Result<()> {
    for (query, name) in [("plain", name.to_owned()), ("live", format!("{name}, live"))] {
        tool.perform(Step::Open(&format!("{url}?{query}")))?;
        let mut snapshot = tool.perform(Step::Snapshot)?;
        for turn in 1..=turns {
            let count = tool.reference(&snapshot, "button \"Count\"")?;
            sheet.add_cost(
                &format!("click step: {name}"),
                until_seen(tool, Step::Click(&count), &format!("Counted {turn}"))?,
            );
            // Some tools give new refs with each snapshot.
            snapshot = tool.perform(Step::Snapshot)?;
            let (remark, text) = (tool.reference(&snapshot, "textbox \"Remark")?, format!("number{turn}"));
            sheet.add_cost(
                &format!("fill step: {name}"),
                until_seen(tool, Step::Fill(&remark, &text), &format!("Remarked {text}"))?,
            );
            tool.perform(Step::Evaluate(&format!("benchSet.textContent = 'Set to ' + {turn}")))?;
            snapshot = tool.perform(Step::Snapshot)?.saying(&format!("Set to {turn}"))?;
            sheet.add_cost(&format!("look again: {name}"), snapshot.cost);
        }
    }
    Ok(())
}

/// The cost of an action, and of a snapshot too if the action's own result does not show the words.
fn until_seen(tool: &mut Tool<'_>, step: Step<'_>, words: &str) -> Result<Cost> {
    let answer = tool.perform(step)?;
    Ok(if answer.text.contains(words) {
        answer.cost
    } else {
        answer.cost + tool.perform(Step::Snapshot)?.saying(words)?.cost
    })
}
