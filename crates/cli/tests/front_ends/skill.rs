//! `tabwire skill`, and the examples in it.

use serde_json::json;
use tabwire_testkit::{Response, Site};

use crate::{
    newcomer::{newcomer, path_with_tabwire, read, write},
    support::succeeded,
};

const CAFE: &str = r#"<!doctype html><title>Café</title>
<form onsubmit="event.preventDefault(); out.textContent = `Thank you, ${who.value}: ${size.value}, ${oat.checked}`">
<input id=who aria-label=Name><select id=size aria-label=Size><option>Small<option>Large</select>
<input type=checkbox id=oat aria-label="Oat milk"><button>Order</button></form><p id=out></p>
<form onsubmit="event.preventDefault()"><input type=search aria-label=Search></form>
<button type=button>Menu</button><input type=file aria-label=Photo><a href=/receipt>Receipt</a>
<table><tr><th>Day<th>Hours<tr><td>Monday<td>9 to 5</table>"#;

#[cfg_attr(windows, ignore = "it needs a POSIX shell")]
#[test]
fn every_example_runs_in_a_shell() {
    let ((mut user, _), site) = (newcomer(), Site::start());
    user.variables.push(("PATH", path_with_tabwire()));
    let url = site.page("/", CAFE);
    site.route("/receipt", |_| Response::ok("application/pdf", "%PDF-1.4").header("Content-Disposition", "attachment"));
    let skill = user.text(&["skill"]);
    // Common tokenizers average over three bytes per token on such text, so this keeps the skill under 1,000 tokens.
    assert!(skill.len() < 3000 && skill.starts_with("---\nname: tabwire\ndescription: "));

    let blocks: String = skill.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    let mut shell = user.program("sh");
    shell.args(["-exc", &blocks.replace("example.com", &url)]);
    let printed = succeeded(shell.output().unwrap());
    assert!(printed.contains("Thank you, Ada Lovelace: Large, true"), "{printed}");
    assert_eq!(read(&user.path("rows.csv")), "Day,Hours\nMonday,9 to 5\n");
    assert_eq!(read(&user.path("receipt.pdf")), "%PDF-1.4");
    assert!(user.path("page.png").is_file() && !user.socket().exists());

    let in_prose: Vec<_> = skill.split('`').filter_map(|code| code.strip_prefix("tabwire ")).collect();
    assert_eq!(in_prose, ["dialog accept", "dialog dismiss", "doctor", "live-view --wait"]);
    for line in &in_prose[..2] {
        assert!(user.failure(&line.split(' ').collect::<Vec<_>>(), 2).starts_with("error no_dialog"));
    }
}

#[test]
fn it_is_installed_where_the_host_looks_and_an_edit_is_not_lost() {
    let (user, home) = newcomer();
    let skill = user.text(&["skill"]);
    assert_eq!(user.json(&["skill"])["text"], skill);
    for (words, folder) in [
        (&["claude-code"][..], home.join(".claude/skills")),
        (&["omp"], home.join(".omp/agent/skills")),
        (&["codex", "--project"], user.path(".agents/skills")),
        (&[], home.join(".agents/skills")),
    ] {
        let file: std::path::PathBuf = folder.join("tabwire/SKILL.md").components().collect();
        for changed in [true, false] {
            let result = user.json(&[&["skill", "--write"], words].concat());
            assert_eq!(result, json!({"ok": true, "path": file, "changed": changed}));
        }
        assert_eq!(read(&file), skill);
    }
    for (search_path, is_remarked_on) in [(String::new(), true), (path_with_tabwire(), false)] {
        let output = user.tabwire(&["skill", "--write"]).env("PATH", search_path).output().unwrap();
        assert_eq!(String::from_utf8(output.stderr).unwrap().contains("add it to PATH"), is_remarked_on);
    }
    let file = home.join(".agents/skills/tabwire/SKILL.md");
    write(&file, "mine");
    assert!(user.failure(&["skill", "--write"], 6).contains("--overwrite"));
    assert_eq!(read(&file), "mine");
    user.text(&["skill", "--write", "--overwrite"]);
    assert_eq!(read(&file), skill);
    assert!(user.failure(&["skill", "lm-studio", "--write"], 2).starts_with("error unsupported"));
}
