//! Which folders the program uses, wherever a host starts it.

use std::fs;

use serde_json::json;
use tabwire_testkit::{Response, Site};

use crate::{
    mcp::{handshake, structured},
    newcomer::{names_in, newcomer, read, write},
    processes::{Signal, signal},
    support::User,
};

#[test]
fn in_the_home_folder_a_folder_of_our_own_is_used_and_named() {
    let (mut user, site) = (User::new(), Site::start());
    let home = user.path("").display().to_string();
    user.variables.extend([("HOME", home.clone()), ("USERPROFILE", home)]);
    let own = user.home.join("files").display().to_string();
    write(&user.path("Documents/taxes.txt"), "mine");
    assert!(user.text(&["status"]).contains(&own));
    user.text(&["open", &site.page("/", "<input type=file>")]);
    for path in ["Documents/taxes.txt", user.path("Documents/taxes.txt").to_str().unwrap()] {
        assert!(user.failure(&["upload", "input", path], 7).contains(&own));
    }
    assert_eq!(
        user.json(&["screenshot", "shot.png"])["path"],
        serde_json::json!(user.home.join("files").join("shot.png"))
    );
    user.text(&["upload", "input", "shot.png"]);
    user.text(&["upload", "input", "Documents/taxes.txt", "--allowed-folder", "Documents"]);
    assert_eq!(names_in(&user.path("")).into_iter().filter(|name| !name.starts_with('.')).count(), 1);
}

#[test]
fn only_the_user_can_allow_a_hidden_file() {
    let (user, site) = (User::new(), Site::start());
    write(&user.path(".github/logo.png"), "x");
    user.text(&["open", &site.page("/", "<input type=file>")]);
    let upload = ["upload", "input", ".github/logo.png"];
    assert!(user.failure(&upload, 7).contains("allowedHidden"));
    write(&user.path("tabwire.toml"), "allowedHidden = ['.github']");
    assert!(user.failure(&upload, 2).contains("a project's file cannot set it"));
    fs::rename(user.path("tabwire.toml"), user.home.join("config.toml")).unwrap();
    user.text(&upload);
}

#[test]
fn an_editors_entry_starts_the_server_in_its_workspace() {
    let (user, home) = newcomer();
    write(&home.join("project/tabwire.toml"), "blockedDomains = ['ads.test']");
    user.text(&["setup", "vscode", "--write", "--file", "mcp.json"]);
    let entry: serde_json::Value = serde_json::from_str(&read(&user.path("mcp.json"))).unwrap();
    for (folder, blocked) in
        [("~/project", json!(["ads.test"])), ("${workspaceFolder}", json!(null)), ("", json!(null))]
    {
        let args = entry["servers"]["tabwire"]["args"].as_array().unwrap().iter();
        let args: Vec<_> = args.map(|arg| arg.as_str().unwrap().replace("${workspaceFolder}", folder)).collect();
        let args: Vec<_> = args.iter().map(String::as_str).chain(["--structured"]).collect();
        assert_eq!(structured(&mut handshake(&user, &args), json!({"action": "status"}))["blockedDomains"], blocked);
    }
    assert!(user.failure(&["mcp", "--workspace", "absent"], 6).contains("absent"));
}

#[test]
fn a_killed_download_leaves_no_file() {
    let (user, site) = (User::new(), Site::start());
    let url = site.route("/endless", |_| {
        Response::ok("application/zip", "").stream(|out| (0..6000).try_for_each(|_| out.write_all(&[0; 1 << 16])))
    });
    let mut server = handshake(&user, &["mcp"]);
    let mut call = crate::mcp::browse(1, json!({"action": "download", "url": url, "path": "big.zip"}));
    call["params"]["_meta"] = json!({"progressToken": "p"});
    server.send(&call);
    while server.receive()["params"]["progress"].as_f64().unwrap() < 65536.0 {}
    signal(server.child.id().into(), Signal::KILL);
    server.exit();
    assert_eq!(names_in(&user.path("")), Vec::<String>::new());
}
