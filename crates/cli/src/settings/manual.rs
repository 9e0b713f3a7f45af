//! Generates the tables of `docs/settings.md`, and checks that the committed page is current.

use std::{fs, path::Path};

use super::{
    setting::{Files, Setting, Shape},
    topics::TABLES,
};

const HEAD: &str = "| key | flag | files | default | meaning |\n|---|---|---|---|---|\n";

fn row(setting: &Setting) -> String {
    let files = match setting.files {
        Files::None => "none",
        Files::Users => "user",
        Files::Any => "any",
    };
    let default = setting.default_text().map(|default| format!("`{default}`")).unwrap_or_default();
    let Setting { key, flag, placeholder, help, .. } = setting;
    let gap = if setting.shape == Shape::Switch { '=' } else { ' ' };
    format!("| `{key}` | `--{flag}{gap}{placeholder}` | {files} | {default} | {help}. |\n")
}

#[test]
fn the_manual_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/settings.md");
    let committed = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let parts: Vec<_> = committed.split(HEAD).collect();
    assert_eq!(parts.len(), TABLES.len() + 1, "docs/settings.md needs one table for each of TABLES");
    let mut page = parts[0].to_owned();
    for (topics, part) in TABLES.into_iter().zip(&parts[1..]) {
        page.push_str(HEAD);
        page.extend(topics.iter().copied().flatten().map(row));
        page.extend(part.split_inclusive('\n').skip_while(|line| line.starts_with('|')));
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    } else {
        assert!(committed == page, "docs/settings.md is out of date: run `cargo xtask docs`");
    }
}
