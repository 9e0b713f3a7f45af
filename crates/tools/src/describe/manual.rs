//! Generates `docs/actions.md`, and checks that the committed page is current.

use std::{fmt::Write, fs, path::Path};

use tabwire_engine::{Code, Result};

use crate::{
    actions::help,
    arguments::{Argument, Shared, schema},
    catalog::catalog,
};

const INTRODUCTION: &str = r#"# Actions

<!-- Generated from the action types by `cargo xtask docs`. -->

An action is a flat JSON object, such as `{"action":"click","selector":"@e4"}`. Its result is `{"ok":true,…}` or
`{"ok":false,"error":{"code":…,"message":…,"hint":…}}`. [Interfaces](interfaces.md) shows how to send one.

An unknown or irrelevant argument is `invalid_arguments` before the browser is touched. These are accepted: `null` for an
absent argument; a number, boolean or list written as a string; one item for a list; a number or boolean for a string.
"#;

fn manual() -> Result<String, std::fmt::Error> {
    let mut page = INTRODUCTION.to_owned();
    let (rule, forms) = help::SELECTORS.split_once('\n').unwrap();
    writeln!(page, "\n## Selectors\n\n{rule}\n\n| form | meaning |\n|---|---|")?;
    for (form, meaning) in forms.lines().map(|line| line.split_once(": ").unwrap()) {
        writeln!(page, "| `{form}` | {meaning} |")?;
    }
    writeln!(page, "\n## Shared arguments\n")?;
    table(&mut page, schema::arguments(&schema::derive::<Shared>()))?;
    for group in catalog().groups() {
        writeln!(page, "\n## Group `{}`", group[0].spec().group.name())?;
        for action in group {
            let words: String = action.positionals.iter().map(|name| format!(" {}", name.to_uppercase())).collect();
            writeln!(page, "\n### {}\n\n{}\n", action.name, action.description())?;
            write!(page, "Command line: `tabwire {}{words}`.", action.name.replace('_', "-"))?;
            if !action.spec().shared.names().is_empty() {
                write!(page, " Shared arguments: `{}`.", action.spec().shared.names().join("`, `"))?;
            }
            page.push('\n');
            if action.own_arguments().next().is_some() {
                page.push('\n');
                table(&mut page, action.own_arguments())?;
            }
        }
    }
    writeln!(page, "\n## Error codes\n\n| code | exit status | meaning |\n|---|---|---|")?;
    for code in Code::ALL {
        writeln!(page, "| `{code}` | {} | {} |", code.exit_status(), code.meaning())?;
    }
    Ok(page)
}

fn table<'a>(page: &mut String, arguments: impl Iterator<Item = Argument<'a>>) -> std::fmt::Result {
    writeln!(page, "| argument | takes | meaning |\n|---|---|---|")?;
    for argument in arguments {
        let required = if argument.required { " (required)" } else { "" };
        let takes = schema::describe(argument.schema).replace(" | ", ", ");
        writeln!(page, "| `{}`{required} | {takes} | {} |", argument.name, argument.description)?;
    }
    Ok(())
}

#[test]
fn the_manual_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/actions.md");
    let manual = manual().unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &manual).unwrap();
    }
    let committed = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(committed == manual, "docs/actions.md is out of date: run `cargo xtask docs`");
}
