//! The tools that a tab's documents offer through WebMCP, and their answers.

use serde_json::Value;

use crate::{text::shortened, types::PageTool};

const MAX_TOOLS: usize = 200;
const MAX_DESCRIPTION_CHARS: usize = 1000;
const MAX_ANSWERS: usize = 8;

#[derive(Default)]
pub(crate) struct PageTools {
    /// Each tool, with the id of its frame.
    tools: Vec<(String, PageTool)>,
    /// The frames and names of the tools that a result has named. A form's tool may come and go while it is parsed.
    announced: Vec<(String, String)>,
    /// The latest answers by the id of their call: the output, or else why there is none.
    answers: Vec<(String, Result<Value, String>)>,
}

impl PageTools {
    pub(crate) fn add(&mut self, frame: String, mut tool: PageTool) {
        self.remove(&frame, &tool.name);
        tool.description = shortened(&tool.description, MAX_DESCRIPTION_CHARS);
        if self.tools.len() < MAX_TOOLS {
            self.tools.push((frame, tool));
        }
    }

    pub(crate) fn remove(&mut self, frame: &str, name: &str) {
        self.tools.retain(|(own, tool)| own != frame || tool.name != name);
    }

    /// The browser does not say that tools have gone with their document.
    pub(crate) fn forget_frames(&mut self, frames: &[String]) {
        self.tools.retain(|(frame, _)| !frames.contains(frame));
        self.announced.retain(|(frame, _)| !frames.contains(frame));
    }

    pub(crate) fn all(&self) -> &[(String, PageTool)] {
        &self.tools
    }

    /// The names that no result has had yet.
    pub(crate) fn take_new(&mut self) -> Vec<String> {
        let now: Vec<_> = self.tools.iter().map(|(frame, tool)| (frame.clone(), tool.name.clone())).collect();
        let known = std::mem::replace(&mut self.announced, now);
        self.announced.iter().filter(|tool| !known.contains(tool)).map(|(_, name)| name.clone()).collect()
    }

    pub(crate) fn note_answer(&mut self, invocation: String, answer: Result<Value, String>) {
        self.answers.truncate(MAX_ANSWERS - 1);
        self.answers.insert(0, (invocation, answer));
    }

    pub(crate) fn answer(&self, invocation: &str) -> Option<&Result<Value, String>> {
        self.answers.iter().find(|(own, _)| own == invocation).map(|(_, answer)| answer)
    }
}
