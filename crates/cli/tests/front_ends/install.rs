//! `tabwire install`, with a stand-in for the servers of Chrome for Testing. Its "browser" starts the real Chromium.

#![cfg(target_os = "linux")]

use std::{
    fs,
    io::{BufRead, BufReader, Cursor, Write},
    os::unix::fs::MetadataExt,
    path::PathBuf,
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use tabwire_testkit::{Response, Site, refused_url};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{
    newcomer::{names_in, newcomer, read, result},
    processes::{Signal, signal},
    support::{User, eventually, succeeded},
};

const PLATFORM: &str = if cfg!(target_arch = "aarch64") { "linux-arm64" } else { "linux64" };
const VERSION: &str = "156.0.1.9";

#[derive(Clone, Copy)]
enum Entry<'a> {
    File(&'a str, u32, &'a str),
    Link(&'a str, &'a str),
}

/// Builds a zip archive. Entry names are relative to its single top-level folder.
fn archive(entries: &[Entry<'_>]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    let full = |name: &str| if name.starts_with('/') { name.to_owned() } else { format!("chrome-{PLATFORM}/{name}") };
    for entry in entries {
        match *entry {
            Entry::Link(name, target) => zip.add_symlink(full(name), target, options).unwrap(),
            Entry::File(name, mode, content) => {
                zip.start_file(full(name), options.unix_permissions(mode)).unwrap();
                zip.write_all(content.as_bytes()).unwrap();
            }
        }
    }
    zip.finish().unwrap().into_inner()
}

const BROWSER: Entry<'static> = Entry::File("chrome", 0o755, "#!/bin/sh\nexec \"$REAL_BROWSER\" \"$@\"\n");

struct Scene {
    user: User,
    site: Site,
}

impl Scene {
    fn new() -> Self {
        let mut user = newcomer().0;
        user.variables.push(("CHROME_PATH", String::new()));
        user.variables.push(("REAL_BROWSER", crate::everyday::chromium()));

        Self { user, site: Site::start() }
    }

    /// Makes `version` the newest of every channel, and gives its archive's path.
    fn announce(&self, version: &str) -> String {
        let channels = json!({"channels": {"Stable": {"version": version}, "Canary": {"version": version}}});
        self.site.file("/cft/last-known-good-versions.json", "application/json", channels.to_string());
        format!("/cft/{version}/{PLATFORM}/chrome-{PLATFORM}.zip")
    }

    fn publish(&self, version: &str, archive: Vec<u8>) {
        self.site.file(&self.announce(version), "application/zip", archive);
    }

    fn install(&self) -> Command {
        self.user.tabwire(&["install", "--mirror", &self.site.url("/cft/"), "--browser-env-pass", "REAL_BROWSER"])
    }

    fn shelf(&self) -> PathBuf {
        self.user.home.join("browsers/stable")
    }
}

#[test]
fn the_hint_leads_to_a_browser_that_is_then_used() {
    let scene = Scene::new();
    let user = &scene.user;
    let real = std::env::var_os("CHROME_PATH").filter(|path| !path.is_empty()).map(PathBuf::from);
    let real = real.unwrap_or_else(|| tabwire_providers::find_browser(&Default::default()).unwrap());
    let script = format!("#!/bin/sh\necho >>\"$0.runs\"\nexec '{}' \"$@\"\n", real.display());
    let entries = [
        Entry::File("chrome", 0o755, &script),
        Entry::Link("Current", "Versions/A"),
        Entry::File("Versions/A/data", 0o640, "data"),
        Entry::Link("data", "Current/data"),
    ];
    scene.publish(VERSION, archive(&entries));
    assert!(user.failure(&["start", "--browser-path", "./none"], 3).contains("tabwire install"));

    let output = scene.install().arg("--json").output().unwrap();
    assert!(output.stderr.starts_with(b"downloading Chrome for Testing, 1 MB\n"), "{output:?}");
    let installed: Value = serde_json::from_str(&succeeded(output)).unwrap();
    let build = scene.shelf().join(format!("{VERSION}/chrome-{PLATFORM}"));
    assert_eq!((&installed["version"], &installed["path"]), (&json!(VERSION), &json!(build.join("chrome"))));
    assert_eq!(["chrome", "data"].map(|name| build.join(name).metadata().unwrap().mode() & 0o7777), [0o755, 0o640]);
    assert_eq!(fs::read_link(build.join("data")).unwrap(), PathBuf::from("Current/data"));
    assert_eq!(user.text(&["evaluate", "6 * 7"]), "42\n");
    assert_eq!(read(&build.join("chrome.runs")), "\n\n");

    let again = result(&mut scene.install()).1;
    assert_eq!(
        (&installed["changed"], &again["changed"], scene.site.requests().len()),
        (&json!(true), &json!(false), 3)
    );
    let replace =
        ["screenshot", &format!("{}/x.png", build.display()), "--allowed-folder", user.home.to_str().unwrap()];
    assert!(user.failure(&replace, 7).starts_with("error path_refused"));

    succeeded(scene.install().args(["--channel", "canary"]).output().unwrap());
    assert_eq!(names_in(&user.home.join("browsers/canary")), [VERSION]);
}

#[test]
fn the_newest_version_is_used_and_the_one_before_it_kept() {
    let scene = Scene::new();
    for version in ["98.0.0.1", "99.0.0.1", "100.0.0.1"] {
        scene.publish(version, archive(&[BROWSER]));
        assert_eq!(result(&mut scene.install()).1["version"], version);
    }
    assert_eq!(names_in(&scene.shelf()), ["100.0.0.1", "99.0.0.1"]);
    let executable = scene.shelf().join(format!("100.0.0.1/chrome-{PLATFORM}/chrome"));
    fs::remove_file(&executable).unwrap();
    assert_eq!(result(&mut scene.install()).1["changed"], true);
    scene.announce("99.0.0.1");
    assert_eq!(result(&mut scene.install()).1["path"], json!(executable));
}

#[test]
fn a_bad_download_leaves_nothing() {
    let scene = Scene::new();
    let outside = scene.user.path("escaped");
    let (escaped, work) = (outside.to_str().unwrap(), scene.user.path("").display().to_string());
    let refuses = |problem: &str| {
        let (status, result) = result(&mut scene.install());
        assert_eq!(status, 6, "{problem}: {result}");
        assert!(result["error"]["message"].as_str().unwrap().contains(problem), "{problem}: {result}");
        assert_eq!((names_in(&scene.shelf()), outside.exists()), (vec![], false));
    };
    refuses("HTTP 404");
    scene.announce("../../1.2");
    refuses("names no stable version");
    let (path, good) = (scene.announce(VERSION), archive(&[BROWSER]));
    scene.site.route(&path, |_| Response::new(200).cut_short("PK", 99));
    refuses("the connection broke");

    let mut flipped = good.clone();
    let checksum = flipped.windows(4).position(|it| it == b"PK\x01\x02").unwrap() + 16;
    flipped[checksum] ^= 1;
    for (bytes, problem) in [
        (b"<html>Sign in to the network</html>".to_vec(), "cannot be used"),
        (good[..good.len() / 2].to_vec(), "cannot be used"),
        (flipped, "checksum"),
        (archive(&[Entry::File("readme", 0o644, "")]), "no browser in it"),
        (archive(&[BROWSER, Entry::File("../../../../../../work/escaped", 0o644, "")]), "leads out"),
        (archive(&[BROWSER, Entry::File(escaped, 0o644, "")]), "leads out"),
        (archive(&[BROWSER, Entry::Link("out", &work)]), "leads out"),
        (archive(&[BROWSER, Entry::Link("up", ".."), Entry::Link("out", "up/..")]), "leads out"),
        (archive(&[Entry::Link("out", "../../../../../../work"), Entry::File("out/escaped", 0o644, "")]), "leads out"),
    ] {
        scene.publish(VERSION, bytes);
        refuses(problem);
    }
    let unreachable = refused_url().replace("//", "//ada:hunter2@");
    let message = scene.user.failure(&["install", "--mirror", &unreachable], 6);
    assert!(message.contains("no connection") && !message.contains("hunter2"), "{message}");
    assert!(scene.user.failure(&["install", "--mirror", "ftp://localhost/"], 2).contains("https"));
}

#[test]
fn an_interrupted_download_leaves_nothing() {
    let scene = Scene::new();
    scene.site.route(&scene.announce(VERSION), |_| {
        Response::new(200).stream(|out| {
            out.write_all(b"PK")?;
            loop {
                std::thread::park();
            }
        })
    });
    let interrupt = |with| {
        let mut child = scene.install().stderr(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        assert_eq!(line, "downloading Chrome for Testing");
        signal(child.id().into(), with);
        child.wait().unwrap().code()
    };
    assert_eq!((interrupt(Signal::INT), names_in(&scene.shelf())), (Some(130), vec![]));
    assert_eq!(interrupt(Signal::KILL), None);
    scene.publish(VERSION, archive(&[BROWSER]));
    succeeded(scene.install().output().unwrap());
    assert_eq!(names_in(&scene.shelf()), [VERSION]);
}

#[test]
fn two_at_once_both_succeed() {
    let scene = Scene::new();
    scene.publish(VERSION, archive(&[BROWSER]));
    let gate = scene.site.gate(&scene.announce(VERSION));
    let both =
        [(); 2].map(|()| scene.install().arg("--json").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    eventually("both are downloading", || scene.site.requests().len() == 4);
    gate.open();
    let printed = both.map(|child| succeeded(child.wait_with_output().unwrap()));
    assert_eq!(printed.iter().filter(|result| result.contains(r#""changed":true"#)).count(), 1);
    assert_eq!(names_in(&scene.shelf()), [VERSION]);
}

#[test]
fn a_browser_that_does_not_start_is_not_kept_and_with_deps_installs_its_list() {
    let mut scene = Scene::new();
    let (tools, ready) = (scene.user.path("bin"), scene.user.path("installed"));
    let needy = format!(
        "#!/bin/sh\n[ -e '{}' ] && exec \"$REAL_BROWSER\" \"$@\"\necho error while loading shared libraries >&2",
        ready.display()
    );
    let list = Entry::File("deb.deps", 0o644, "libnss3 (>= 2:3.35)\nlibgtk-3-0 | libgtk-4-1\n");
    scene.publish(VERSION, archive(&[Entry::File("chrome", 0o755, &needy), list]));
    let (status, refusal) = result(&mut scene.install());
    assert!(status == 3 && refusal["error"]["hint"].as_str().unwrap().contains("--with-deps"), "{refusal}");
    assert_eq!(names_in(&scene.shelf()), [""; 0]);

    // A stand-in, since a test must not change the system.
    for name in ["apt-get", "sudo"] {
        crate::newcomer::write(&tools.join(name), format!("#!/bin/sh\necho \"$@\" > '{}'", ready.display()));
        fs::set_permissions(tools.join(name), std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    }
    scene.user.variables.push(("PATH", format!("{}:{}", tools.display(), std::env::var("PATH").unwrap())));
    assert_eq!(result(scene.install().arg("--with-deps")).0, 0);
    assert!(read(&ready).ends_with("-- libnss3 (>= 2:3.35), libgtk-3-0 | libgtk-4-1\n"));
}
