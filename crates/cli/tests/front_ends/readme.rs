//! The README's commands. `cargo xtask demo --check` plays its transcript.

use crate::{
    newcomer::{newcomer, path_with_tabwire, read},
    support::succeeded,
};

#[cfg_attr(windows, ignore = "it needs a POSIX shell")]
#[test]
fn the_first_commands_set_a_newcomer_up() {
    let (mut user, home) = newcomer();
    user.variables.push(("PATH", path_with_tabwire()));
    let readme = read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../README.md").as_ref());
    let blocks: String = readme.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    let printed = succeeded(user.program("sh").args(["-exc", &blocks]).output().unwrap());
    assert!(printed.contains("ok       launch"), "{printed}");
    assert!(read(&home.join(".claude.json")).contains("\"tabwire\""));
    assert!(home.join(".agents/skills/tabwire/SKILL.md").is_file());
}
