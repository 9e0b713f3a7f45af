//! Writes a selector as a Playwright locator.

use tabwire_snapshot::{
    Role,
    query::{Selector, Step},
};

use super::literal;

/// A function from a frame to the locator, as the exported `User` takes it.
pub(super) fn finder(selector: &str) -> Result<String, String> {
    let selector = Selector::parse(selector).map_err(|error| error.to_string())?;
    let mut chain = "it".to_owned();
    let mut steps = selector.steps().iter().peekable();
    while let Some(step) = steps.next() {
        let is_frame = match step {
            Step::Role { role, .. } => *role == Role::Iframe,
            Step::Css(css) => css.rsplit([' ', '>']).next().is_some_and(|last| last.starts_with("iframe")),
            _ => false,
        };
        chain = match step {
            Step::Role { role: Role::Clickable, name: Some(name) } | Step::Text(name) => {
                format!("text({chain}, {})", literal(name))
            }
            Step::Role { role: Role::Textbox, name: Some(name) } => format!("textbox({chain}, {})", literal(name)),
            Step::Role { role: Role::Iframe, name: Some(name) } => format!("{chain}.getByTitle({})", literal(name)),
            Step::Role { role: role @ (Role::Iframe | Role::Video | Role::Audio | Role::Canvas), .. } => {
                format!("{chain}.locator({})", literal(role.as_str()))
            }
            Step::Role { role: Role::Clickable | Role::Generic | Role::Text, .. } => {
                return Err("Playwright has no such role".to_owned());
            }
            Step::Role { role, name: Some(name) } => {
                format!("{chain}.getByRole({}, {{ name: named({}) }})", literal(role.as_str()), literal(name))
            }
            Step::Role { role, name: None } => format!("{chain}.getByRole({})", literal(role.as_str())),
            Step::Css(css) => match css.strip_prefix("nth=").and_then(|place| place.parse::<i64>().ok()) {
                Some(place) => format!("{chain}.nth({place})"),
                None => format!("{chain}.locator({})", literal(&format!("css={css}"))),
            },
            Step::XPath(path) => format!("{chain}.locator({})", literal(&format!("xpath={path}"))),
            _ => return Err("a ref means nothing in another session; record the script with --record".to_owned()),
        };
        if is_frame && steps.peek().is_some() {
            chain += ".contentFrame()";
        }
    }
    Ok(format!("it => {chain}"))
}
