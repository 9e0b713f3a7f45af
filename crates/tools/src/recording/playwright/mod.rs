//! Writes a recorded script as a Playwright test.

mod locator;
mod step;

use serde::Deserialize;
use serde_json::Value;
use tabwire_engine::{Code, Error, Result};

use self::step::Step;

/// What the test's steps are written with. It is put into the same file, so that the test needs no other.
const HELPERS: &str = include_str!("../../../js/playwright/user.ts");

/// A string as JavaScript spells it.
fn literal(text: &str) -> String {
    // These two end a line in a comment, and in a string of older engines.
    Value::from(text).to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

/// The source of a test for `@playwright/test` that does what the actions do.
///
/// It fails on an action that it cannot write, and leaves none out but those that only read.
pub fn playwright_test(title: &str, actions: &[Value]) -> Result<String> {
    let mut steps = Vec::new();
    for (number, action) in (1..).zip(actions) {
        let own = action["actions"]
            .as_array()
            .filter(|_| action["action"] == "batch")
            .map_or(std::slice::from_ref(action), Vec::as_slice);
        for action in own.iter().filter(|action| !step::only_reads(action)) {
            let checked = super::check_whole(action.as_object().unwrap_or(&serde_json::Map::new()))
                .map_err(|error| error.message.clone());
            let step = checked.and_then(|()| Step::deserialize(action).map_err(|error| error.to_string()));
            steps.push((number, step.map_err(|why| unwritable(number, action, &why))?, action));
        }
    }
    let mut lines = Vec::new();
    // Playwright's actions wait for a dialog to be answered, so its answer must be known beforehand.
    let mut before_cause = 0;
    for (number, step, action) in &steps {
        let written = step.lines().map_err(|why| unwritable(*number, action, &why))?;
        if step.answers_dialog() {
            before_cause += written.len();
            lines.splice(before_cause - written.len()..before_cause - written.len(), written);
        } else {
            before_cause = lines.len();
            lines.extend(written);
        }
    }
    let (import, helpers) = HELPERS.split_once("\n\n").unwrap_or_default();
    let helpers = helpers.rsplit_once("\nexport ").map_or(helpers, |(helpers, _)| helpers);
    let body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    let head = format!(
        "test({}, async ({{ page }}) => {{\n  test.setTimeout({});\n",
        literal(title),
        30_000 + 3000 * steps.len()
    );
    Ok(format!(
        "{import}\n\ntest.use({{ viewport: {{ width: 1280, height: 800 }} }});\n\n{head}  const user = new User(page);\n{body}}});\n\n{helpers}"
    ))
}

fn unwritable(number: usize, action: &Value, why: &str) -> Error {
    let name = action["action"].as_str().unwrap_or("?");
    let why =
        why.split(", expected one of").next().unwrap_or(why).replace("unknown field", "Playwright has no form for");
    Error::new(Code::Unsupported, format!("action {number} ({name}) cannot be exported: {why}"))
        .hint("take it out of the script, and write that step by hand")
}
