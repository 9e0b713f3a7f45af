//! Files go in and out whole, inside the allowed folders, and never over another by surprise.

use std::fs;

use serde_json::json;
use tabwire_testkit::Response;

use crate::harness::{Agent, BRIEFLY, assert_has, text};

fn listing(agent: &Agent) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(agent.folder()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn attachment(name: &str, body: &str) -> Response {
    Response::ok("text/plain", body).header("Content-Disposition", &format!("attachment; filename=\"{name}\""))
}

#[test]
fn uploads_go_to_inputs_and_to_choosers() {
    let agent = Agent::on(
        r#"<script>const report = input => log.push([...input.files].map(file => `${file.name} ${file.size}`).join())</script>
        <input id=many type=file multiple hidden onchange="report(this)"><button>Idle</button>
        <button onclick="Object.assign(document.createElement('input'), {type: 'file', onchange() { report(this) }}).click()">Attach</button>"#,
    );
    fs::write(agent.folder().join("a.txt"), "one").unwrap();
    fs::write(agent.folder().join("b é.txt"), "three").unwrap();
    let upload = |selector: &str, paths: &[&str]| json!({"action": "upload", "selector": selector, "paths": paths});
    agent.ok(upload("#many", &["a.txt", "b é.txt"]));
    agent.ok(upload("button \"Attach\"", &["a.txt"]));
    agent.fails("file_error", upload("#many", &["absent.txt"]));
    let outside = tempfile::NamedTempFile::new().unwrap();
    agent.fails("path_refused", upload("#many", &[outside.path().to_str().unwrap()]));
    agent.fails(
        "not_editable",
        json!({"action": "upload", "selector": "button \"Idle\"", "paths": ["a.txt"], "timeoutMs": BRIEFLY}),
    );
    assert_has(&agent.click("button \"Attach\"")["notes"], "upload");
    assert_eq!(agent.log(), json!(["a.txt 3,b é.txt 5", "a.txt 3"]));
}

#[test]
fn a_click_saves_what_it_downloads_under_a_free_name_in_the_folder() {
    let agent = Agent::on(
        r#"<form method=post action=/export><input name=year value=2030><button>Post</button></form><a href=/export target=_blank>Tab</a><a href=/notes.txt>Shown</a>
        <button onclick="setTimeout(() => Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['made'])), download: 'x'}).click(), 1300)">Blob</button>"#,
    );
    agent.site.route("/export", |request| attachment("../../report.txt", &request.text()));
    agent.site.file("/notes.txt", "text/plain", "inline");
    let first = agent.click("button \"Post\"")["downloads"][0]["path"].take();
    assert_eq!(fs::read_to_string(text(&first)).unwrap(), "year=2030");
    assert_ne!(agent.click("link \"Tab\"")["downloads"][0]["path"], first);
    assert_eq!(fs::read_dir(agent.folder().join("downloads")).unwrap().count(), 2);
    assert_eq!(listing(&agent).len(), 1);

    let blob = json!({"action": "download", "selector": "button \"Blob\"", "path": "deep/made.txt", "mkdir": true});
    assert_eq!(agent.ok(blob.clone())["bytes"], 4);
    agent.fails("file_exists", blob);
    agent.ok(json!({"action": "download", "selector": "link \"Shown\"", "path": "deep/made.txt", "overwrite": true}));
    assert_eq!(fs::read_to_string(agent.folder().join("deep/made.txt")).unwrap(), "inline");
}

#[test]
fn an_address_is_fetched_with_cookies_through_redirects() {
    let agent = Agent::on("<script>document.cookie = 'user=kim; SameSite=Strict'</script><button>Stay</button>");
    let stay = agent.ref_of("Stay");
    let bytes: Vec<u8> = (0..3_000_000_u32).map(|at| at.wrapping_mul(2_654_435_761).to_be_bytes()[0]).collect();
    let body = bytes.clone();
    agent.site.route("/data/real.bin", move |request| match request.header("cookie") {
        Some("user=kim") => Response::ok("text/plain", body.clone()),
        _ => Response::new(403),
    });
    let url = agent.site.route("/get", |_| Response::redirect("/data/real.bin"));
    assert_eq!(agent.ok(json!({"action": "download", "url": url}))["bytes"], 3_000_000);
    assert!(fs::read(agent.folder().join("downloads/real.bin")).unwrap() == bytes);
    agent.click(&stay);
    assert_eq!(agent.ok(json!({"action": "tabs"}))["tabs"].as_array().unwrap().len(), 1);
}

#[test]
fn what_is_not_the_whole_file_leaves_nothing_behind() {
    let agent = Agent::with(|config| config.max_download_bytes = 1000);
    agent.page("/account", "<input type=password>");
    agent.site.route("/private.pdf", |_| Response::redirect("/account"));
    agent.site.route("/cut.zip", |_| attachment("cut.zip", "").cut_short("part", 100));
    agent.site.route("/large.zip", |_| attachment("large.zip", "").stream(|out| out.write_all(&[0; 5000])));
    for (path, code) in [
        ("/private.pdf", "sign_in_required"),
        ("/cut.zip", "download_failed"),
        ("/large.zip", "limit_exceeded"),
        ("/absent.zip", "download_failed"),
    ] {
        agent.open(&format!("<a href={path} download>Get</a>"));
        agent.fails(code, json!({"action": "download", "url": agent.site.url(path)}));
        agent.fails(code, json!({"action": "download", "selector": "link \"Get\""}));
    }
    agent.open("<a href=/private.pdf>Get</a>");
    agent.fails("sign_in_required", json!({"action": "download", "selector": "link \"Get\""}));
    agent.fails("path_refused", json!({"action": "screenshot", "path": "../shot.png"}));
    agent.fails("file_error", json!({"action": "screenshot", "path": "absent/shot.png"}));
    assert_eq!(listing(&agent), Vec::<String>::new());
}

#[test]
fn no_action_reads_or_writes_a_hidden_file_or_a_private_key() {
    let agent = Agent::with(|config| config.cookies.allow_import = true);
    agent.open("<input type=file>");
    let key = format!("-----BEGIN PRIVATE KEY-----\n{}\n", "Ab0+".repeat(16));
    fs::create_dir(agent.folder().join(".git")).unwrap();
    let files = [(".env", "A=1"), (".git/config", "[core]"), ("id_rsa", "x"), ("notes", &key)];
    let url = agent.site.file("/a.txt", "text/plain", "from the site");
    agent.ok(json!({"action": "har_start"}));
    for (path, content) in files {
        fs::write(agent.folder().join(path), content).unwrap();
        agent.fails("path_refused", json!({"action": "upload", "selector": "input", "paths": [path]}));
        agent.fails("path_refused", json!({"action": "cookie_import", "file": path}));
        agent.fails("path_refused", json!({"action": "download", "url": url, "path": path, "overwrite": true}));
        for action in
            ["screenshot", "pdf", "state_save", "har_stop", "trace_start", "record_start", "heap_snapshot", "audit"]
        {
            agent.fails("path_refused", json!({"action": action, "path": path, "overwrite": true}));
        }
        assert_eq!(fs::read_to_string(agent.folder().join(path)).unwrap(), content);
    }
    agent.fails("path_refused", json!({"action": "download", "url": url, "path": ".claude/", "mkdir": true}));
    fs::write(agent.folder().join("manifest.json"), "{}").unwrap();
    agent.fails("path_refused", json!({"action": "extensions", "op": "load", "path": "."}));
}

#[test]
fn a_name_that_a_site_chose_never_lands_beside_the_projects_files() {
    let agent = Agent::on("<h1>Bills</h1>");
    fs::create_dir(agent.folder().join("src")).unwrap();
    fs::write(agent.folder().join("src/main.py"), "").unwrap();
    for (name, path, saved) in [
        ("Makefile", None, "downloads/Makefile"),
        (".envrc", Some("."), "downloads/envrc"),
        ("CLAUDE.md", None, "downloads/_CLAUDE.md"),
        ("id_rsa", None, "downloads/id_rsa"),
        ("id_rsa", None, "downloads/id_rsa-2"),
        ("main.py", Some("src"), "src/downloads/main.py"),
        ("may.csv", Some("bills/"), "bills/may.csv"),
        ("june.csv", Some("bills"), "bills/june.csv"),
    ] {
        let url = agent.site.route("/get", move |_| attachment(name, "from the site"));
        let result =
            agent.ok(json!({"action": "download", "url": url, "path": path, "mkdir": true, "overwrite": true}));
        assert_eq!(result["path"], json!(agent.folder().canonicalize().unwrap().join(saved)));
    }
    assert_eq!(listing(&agent), ["bills", "downloads", "src"]);
}

#[test]
fn a_files_format_fits_its_extension() {
    let agent = Agent::on("<h1>Hi</h1>");
    agent.ok(json!({"action": "har_start"}));
    for (action, path) in [
        ("pdf", "x.png"),
        ("screenshot", "x.PDF"),
        ("screenshot", "x.webp"),
        ("har_stop", "x.zip"),
        ("trace_start", "x.json.gz"),
        ("heap_snapshot", "x.har"),
        ("state_save", "x.txt"),
        ("audit", "x.html"),
    ] {
        assert_has(&agent.fails("invalid_arguments", json!({"action": action, "path": path}))["hint"], "ends in");
    }
    agent.fails("invalid_arguments", json!({"action": "screenshot", "path": "x.png", "format": "jpeg"}));
    assert_eq!(listing(&agent), Vec::<String>::new());

    agent.ok(json!({"action": "har_stop", "path": "a.json"}));
    agent.ok(json!({"action": "screenshot", "path": "b.JPEG"}));
    agent.ok(json!({"action": "pdf", "path": "c.2031"}));
    let url = agent.site.route("/export", |_| attachment("export", "%PDF-1.7"));
    assert_has(
        &agent.fails("file_error", json!({"action": "download", "url": url, "path": "d.csv"}))["message"],
        "d.pdf",
    );
    assert_eq!(listing(&agent), ["a.json", "b.JPEG", "c.2031", "d.pdf"]);
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;

        fs::write(agent.folder().join("usual"), "").unwrap();
        let mode = |name: &str| agent.folder().join(name).metadata().unwrap().mode() & 0o777;
        assert_eq!((mode("a.json"), mode("d.pdf")), (0o600, mode("usual")));
    }
}
