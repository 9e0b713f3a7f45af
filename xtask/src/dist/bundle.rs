//! Builds the `.mcpb` bundle, which a desktop host installs with one click.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde_json::json;

use super::{DESCRIPTION, LICENSE, LICENSE_FILES, VERSION, node_platform, program_name, write_zip};

pub(super) fn build(binary: &Path, folder: &Path) -> Result<PathBuf> {
    let ([os, cpu], program) = (node_platform()?, format!("server/{}", program_name()));
    let manifest = json!({
        "manifest_version": "0.3",
        "name": "tabwire",
        "version": VERSION,
        "description": DESCRIPTION,
        "author": {"name": "The tabwire contributors"},
        "license": LICENSE,
        "server": {
            "type": "binary",
            "entry_point": program,
            "mcp_config": {
                "command": format!("${{__dirname}}/{program}"),
                "args": ["mcp", "--workspace=${user_config.workspace}"],
            },
        },
        "user_config": {
            "workspace": {
                "type": "directory",
                "title": "Folder for files",
                "description": "Where downloads go and uploads come from. Without one, tabwire uses a folder of its own.",
                "required": false,
            },
        },
        "tools_generated": true,
        "compatibility": {"platforms": [os]},
    });
    let mut files =
        vec![("manifest.json".to_owned(), format!("{manifest:#}\n").into()), (program.clone(), fs::read(binary)?)];
    for name in LICENSE_FILES {
        files.push((name.to_owned(), fs::read(crate::root().join(name))?));
    }
    let path = folder.join(format!("tabwire-{VERSION}-{os}-{cpu}.mcpb"));
    write_zip(&path, files, &program)?;
    Ok(path)
}
