//! Profiles that outlast their browser.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde::Serialize;
use serde_json::{Value, json};
use tabwire_providers::{BrowserProcess, LaunchError, Launched, NamedProfile, find_browser};
use tabwire_testkit::{OFFLINE_ARG, Site};

use crate::support::{TIMEOUT, Tab, eventually, kill, offline};

async fn start(home: &Path) -> Result<(Tab, BrowserProcess), LaunchError> {
    let mut options = offline();
    options.home = Some(home.into());
    let Launched { transport, process, .. } = NamedProfile::open(Some(home), "work")?.launch(&options).await?;
    Ok((Tab::attach(transport).await, process))
}

#[tokio::test]
async fn cookies_and_storage_survive_a_restart_and_a_crash_but_tabs_do_not() {
    const STATE: &str = "[...document.cookie.split('; ').sort(), localStorage.token].join()";
    let (site, home) = (Site::start(), tempfile::tempdir().unwrap());
    let sign_in = "<script>document.cookie = 'lasting=1; max-age=9999'; document.cookie = 'session=2';
        localStorage.token = 3</script>";
    let (mut tab, process) = start(home.path()).await.unwrap();
    tab.open(&site.page("/in", sign_in)).await;
    assert!(matches!(start(home.path()).await, Err(LaunchError::ProfileInUse { .. })));
    let dir = process.profile_dir().parent().unwrap().to_owned();
    // The connection is still open, as when an embedder just drops everything.
    process.shutdown().await;
    assert_eq!(fs::metadata(&dir).unwrap().permissions().mode() & 0o777, 0o700);

    for crashes in [true, false] {
        let (mut tab, process) = start(home.path()).await.unwrap();
        assert_eq!(tab.evaluate("location.href").await, "about:blank");
        tab.open(&site.page("/", "")).await;
        assert_eq!(tab.evaluate(STATE).await, "lasting=1,session=2,3");
        assert_eq!(tab.all_tabs().await, [tab.target.clone()]);
        if crashes {
            kill(process.pid());
        }
        process.shutdown().await;
        assert_eq!(dir.join("browser/SingletonLock").is_symlink(), crashes);
    }
    assert_eq!(site.requests().iter().filter(|request| request.path == "/in").count(), 1);
    assert_eq!(fs::read_dir(home.path().join("profiles")).unwrap().count(), 0);
}

#[tokio::test]
async fn a_browser_that_is_not_ours_is_left_alone() {
    let home = tempfile::tempdir().unwrap();
    let data = NamedProfile::open(Some(home.path()), "work").unwrap().user_data_dir();
    let mut theirs = Command::new(find_browser(&offline()).unwrap())
        .args([
            "--headless",
            "--no-sandbox",
            "--disable-background-networking",
            "--remote-debugging-port=0",
            OFFLINE_ARG,
        ])
        .arg(format!("--user-data-dir={}", data.display()))
        .env("TMPDIR", home.path())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .unwrap();
    eventually("their browser to start", || data.join("DevToolsActivePort").exists().then_some(())).await;

    let refused = start(home.path()).await.map(drop).map_err(|error| error.to_string());
    let is_untouched = theirs.try_wait().unwrap().is_none();
    rustix::process::kill_process_group(rustix::process::Pid::from_child(&theirs), rustix::process::Signal::KILL)
        .unwrap();
    theirs.wait().unwrap();
    assert_eq!(refused, Err(format!("the profile work is open in another browser (process {})", theirs.id())));
    assert!(is_untouched && data.join("SingletonLock").is_symlink());

    let (tab, _process) = start(home.path()).await.unwrap();
    assert_eq!(tab.evaluate("1 + 1").await, 2);
}

const INSTALLED_OVER_DEVTOOLS: u64 = 1 << 15;

#[derive(Serialize)]
struct LoadUnpacked<'a> {
    path: &'a Path,
}

impl tabwire_cdp_wire::Command for LoadUnpacked<'_> {
    const METHOD: &'static str = "Extensions.loadUnpacked";
    type Reply = Value;
}

#[tokio::test]
async fn an_extension_that_the_profile_stores_runs_at_each_start() {
    let (site, home) = (Site::start(), tempfile::tempdir().unwrap());
    let extension = home.path().join("extension");
    let scripts = json!([{ "matches": ["http://127.0.0.1/*"], "js": ["mark.js"], "run_at": "document_start" }]);
    let manifest = json!({ "manifest_version": 3, "name": "Marker", "version": "1", "content_scripts": scripts });
    fs::create_dir(&extension).unwrap();
    fs::write(extension.join("manifest.json"), manifest.to_string()).unwrap();
    fs::write(extension.join("mark.js"), "document.documentElement.id = 'marked'").unwrap();

    let mut options = offline();
    options.args.push("--enable-unsafe-extension-debugging".into());
    let profile = NamedProfile::open(Some(home.path()), "work").unwrap();
    let Launched { transport, process, .. } = profile.launch(&options).await.unwrap();
    let mut tab = Tab::attach(transport).await;
    tab.open("chrome://extensions").await;
    tab.evaluate("chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true })").await;
    let installed = tab.connection.send(None, &LoadUnpacked { path: &extension }).await.unwrap();
    process.shutdown().await;

    // Installing by hand needs a file dialog. Imitate it by clearing the flag that limits an install to one run.
    let file = profile.user_data_dir().join("Default/Preferences");
    let mut preferences: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let flags = &mut preferences["extensions"]["settings"][installed["id"].as_str().unwrap()]["creation_flags"];
    *flags = (flags.as_u64().unwrap() & !INSTALLED_OVER_DEVTOOLS).into();
    fs::write(file, preferences.to_string()).unwrap();

    let page = site.page("/", "");
    for _ in 0..2 {
        let (mut tab, _process) = start(home.path()).await.unwrap();
        // Extensions load while the first page does.
        let deadline = Instant::now() + TIMEOUT;
        while tab.evaluate("document.documentElement.id").await != "marked" {
            assert!(Instant::now() < deadline, "the extension does not run");
            tab.open(&page).await;
        }
    }
}
