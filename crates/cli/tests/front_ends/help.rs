//! `--help` and shell completions.

use crate::{
    newcomer::write,
    support::{User, succeeded},
};

#[test]
fn help_ends_with_examples_and_lists_the_settings_once() {
    let user = User::new();
    let overview = user.text(&["--help"]);
    assert!(overview.contains("--browser-path") && overview.contains("tabwire doctor"));
    for name in "setup skill doctor install config sessions completions open click fill snapshot tab-new".split(' ') {
        assert!(overview.contains(&format!("\n  {name} ")), "{name}");
        let help = user.text(&[name, "--help"]);
        assert!(help.contains(&format!("Examples:\n  tabwire {name}")) && !help.contains("--browser-path"), "{help}");
    }
    assert!(user.text(&["mcp", "-h"]).contains("--browser-path"));
    assert_eq!(user.text(&["help", "setup"]), user.text(&["setup", "--help"]));
}

#[cfg_attr(windows, ignore = "it needs a POSIX shell")]
#[test]
fn bash_completes_commands_flags_hosts_and_keys() {
    let user = User::new();
    write(&user.path("tabwire.bash"), user.text(&["completions", "bash"]));
    let script = r#"source tabwire.bash; COMP_WORDS=(tabwire "$@"); COMP_CWORD=$#
        _tabwire tabwire "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; echo "${COMPREPLY[*]}""#;
    for (line, offered) in [
        ("doc", "doctor"),
        ("back", "back"),
        ("click --click-c", "--click-count"),
        ("tab-new --sess", "--session"),
        ("open --heade", "--headers --headed"),
        ("setup cu", "cursor"),
        ("config set viewp", "viewport"),
    ] {
        let output = user.program("bash").args(["-c", script, "bash"]).args(line.split(' ')).output().unwrap();
        assert_eq!(succeeded(output).trim_end(), offered, "{line}");
    }
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        let script = user.json(&["completions", shell])["text"].take();
        assert!(script.as_str().unwrap().contains("max-chars"), "{shell}");
    }
    assert!(user.failure(&["completions", "csh"], 2).contains("bash, elvish, fish"));
}
