//! Cookie files, saved state, consent and masking. Installed browsers are tested through the program.

use std::{fs, sync::Arc};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tabwire_engine::logins::{Computer, Stores};
use tabwire_policy::Fence;
use tabwire_providers::SharedBrowser;
use tabwire_testkit::{DebuggableBrowser, Response, Site};
use tabwire_tools::Config;

use crate::harness::{Agent, assert_has, assert_lacks, text};

/// An agent that may import, and whose user has no browsers.
fn agent_with(configure: impl FnOnce(&mut Config)) -> Agent {
    Agent::with(|config| {
        config.cookies.allow_import = true;
        config.cookies.stores = Arc::new(Stores::new(Computer::with_home(tempfile::tempdir().unwrap().path())));
        configure(config);
    })
}

fn import(agent: &Agent, content: impl ToString) -> Value {
    fs::write(agent.folder().join("cookies"), content.to_string()).unwrap();
    json!({"action": "cookie_import", "file": "cookies"})
}

/// The cookies that the site gets with a visit to `url`, in order of their names.
fn sent_to(agent: &Agent, site: &Site, url: &str) -> Vec<String> {
    agent.ok(json!({"action": "open", "url": url}));
    let request = site.requests().into_iter().rfind(|request| request.path != "/favicon.ico").unwrap();
    let mut cookies: Vec<_> = request.header("cookie").iter().flat_map(|it| it.split("; ")).map(String::from).collect();
    cookies.sort();
    cookies
}

fn saved_state(agent: &Agent) -> Value {
    let saved = agent.ok(json!({"action": "state_save"}));
    let mut state: Value = serde_json::from_slice(&fs::read(text(&saved["path"])).unwrap()).unwrap();
    state["cookies"].as_array_mut().unwrap().sort_by_key(|cookie| text(&cookie["name"]).to_owned());
    state
}

#[test]
fn each_format_reaches_the_site_within_its_scope_and_is_masked() {
    let agent = agent_with(|config| {
        config.launch.args =
            vec!["--host-resolver-rules=MAP *.shop.test 127.0.0.1, MAP shop.test 127.0.0.1, MAP * ~NOTFOUND".to_owned()]
    });
    let netscape = "\u{feff}#HttpOnly_.shop.test\tTRUE\t/\tFALSE\t0\tshared\tn3t5c4p3e7x9\r\n\r\n\
        shop.test FALSE / FALSE 0 own\r\nshop.test\tFALSE\t/admin\tFALSE\t0\tdeep\t1\r\n\
        other.test\tFALSE\t/\tFALSE\t0\tx\t1";
    let mut named = import(&agent, netscape);
    named["domains"] = json!(["shop.test"]);
    assert_eq!(agent.ok(named), json!({"ok": true, "imported": 3, "skipped": {"otherDomain": 1}}));
    let editor = json!([{"name": "editor", "value": "e8d1t0r5v2x7", "domain": "www.shop.test", "hostOnly": true}]);
    agent.ok(import(&agent, editor));
    let secure = json!({"cookies": [{"name": "secure", "value": "1", "domain": ".shop.test", "secure": true}]});
    agent.ok(import(&agent, secure));

    agent.site.route("/", |request| Response::html(request.header("cookie").unwrap_or_default().to_owned()));
    agent.page("/admin", "");
    let sent = |host, path| sent_to(&agent, &agent.site, &format!("http://{host}:{}{path}", agent.site.port()));
    assert_eq!(sent("shop.test", "/admin"), ["deep=1", "own=", "shared=n3t5c4p3e7x9"]);
    assert_eq!(sent("shop.test", "/"), ["own=", "shared=n3t5c4p3e7x9"]);
    assert_eq!(sent("www.shop.test", "/"), ["editor=e8d1t0r5v2x7", "shared=n3t5c4p3e7x9"]);
    assert_eq!(agent.js("document.cookie"), "editor=[cookie]");
    let shown = json!(agent.snapshot());
    assert_has(&shown, "shared=[cookie]");
    assert_lacks(&shown, "e8d1t0r5v2x7");
}

#[test]
fn what_the_browser_does_not_keep_is_counted_as_skipped() {
    let agent = agent_with(|_| {});
    let cookie = |name: &str, value: &str| json!({"name": name, "value": value, "domain": "localhost"});
    let bad = [cookie("__Host-insecure", "1"), cookie("huge", &"x".repeat(5000)), cookie("split", "a;b")];
    let error = agent.fails("cookies_not_found", import(&agent, json!(bad)));
    assert_has(&error, "3 rejected by the browser");

    let odd = json!({"name": "odd", "value": "é \"x\"", "domain": ".localhost", "path": "/a b", "expires": 4e9});
    let result = agent.ok(import(&agent, json!([bad[0], odd, cookie("", "nameless"), {"name": "no domain"}])));
    assert_eq!((&result["imported"], &result["skipped"]), (&json!(2), &json!({"malformed": 1, "rejected": 1})));

    // The browser accepts each of these, and evicts to stay under its limit for one site.
    let many: Vec<_> =
        (0..200).map(|it| json!({"name": format!("c{it}"), "value": "1", "domain": "many.test"})).collect();
    let result = agent.ok(import(&agent, json!(many)));
    let kept =
        saved_state(&agent)["cookies"].as_array().unwrap().iter().filter(|it| it["domain"] == "many.test").count();
    assert!(kept < 200);
    assert_eq!((&result["imported"], &result["skipped"]), (&json!(kept), &json!({"rejected": 200 - kept})));
}

#[test]
fn a_saved_state_round_trips_without_a_request_to_the_site() {
    let (first, token) = (agent_with(|_| {}), "tok3nOfTheS3ssion0123456789");
    let site = &first.site;
    site.route("/", |_| {
        Response::html("<title>in</title>")
            .header("Set-Cookie", "a=lasting; Max-Age=86400; HttpOnly; SameSite=Strict")
            .header("Set-Cookie", "b=; Path=/docs; SameSite=Lax")
            .header("Set-Cookie", "c=partitioned; Secure; SameSite=None; Partitioned")
    });
    first.ok(json!({"action": "open", "url": site.cross_url("/")}));
    first.js(&format!("localStorage.user = JSON.stringify({{id: '{token}'}}), localStorage['é\\n'] = '<😀>'"));
    // This one would pass a navigation on to the site.
    site.file("/worker.js", "text/javascript", "onfetch = event => event.respondWith(fetch('/through-the-worker'))");
    first.js("navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready).then(() => 1)");
    first.ok(json!({"action": "open", "url": first.page("/other", "<script>localStorage.theme = 'dark'</script>")}));

    let visits =
        || site.requests().into_iter().filter(|it| !["/favicon.ico", "/worker.js"].contains(&&*it.path)).count();
    let before = visits();
    let saved = first.ok(json!({"action": "state_save", "path": "logins/state.json", "mkdir": true}));
    assert_eq!([&saved["cookies"], &saved["origins"], &saved["items"]], [3, 2, 3], "{saved}");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(text(&saved["path"])).unwrap()) & 0o777, 0o600);
    first.fails("file_exists", json!({"action": "state_save", "path": "logins/state.json"}));
    first.fails("path_refused", json!({"action": "state_save", "path": "../state.json"}));
    let state = saved_state(&first);
    assert_eq!(state["cookies"][2]["partitionKey"], "http://localhost");
    assert_eq!(first.ok(json!({"action": "tabs"}))["tabs"].as_array().unwrap().len(), 1);
    first.ok(json!({"action": "close"}));

    let second = agent_with(|_| {});
    let result = second.ok(import(&second, &state));
    assert_eq!(
        result,
        json!({"ok": true, "imported": 3, "skipped": {}, "localStorage": {"imported": 3, "skipped": 0}})
    );
    assert_eq!(saved_state(&second), state);
    assert_eq!(visits(), before);
    assert_eq!(sent_to(&second, site, &site.cross_url("/other")), ["a=lasting", "c=partitioned"]);
    let stored =
        second.js(&format!("[localStorage.user, localStorage.user.includes('{token}'), localStorage['é\\n']]"));
    assert_eq!(stored, json!([r#"{"id":"[cookie]"}"#, true, "<😀>"]));
}

#[test]
fn storage_outside_the_fence_or_over_the_quota_is_skipped() {
    let agent = agent_with(|config| config.fence = Fence::new(Some(&["localhost".into()]), &[]).unwrap());
    let items = json!([{"name": "small", "value": "1"}, {"name": "large", "value": "x ".repeat(6 << 20)}]);
    let origins = json!([
        {"origin": agent.site.cross_url(""), "localStorage": items},
        {"origin": agent.site.url(""), "localStorage": [items[0]]},
    ]);
    let result = agent.ok(import(&agent, json!({"origins": origins})));
    assert_eq!(result["localStorage"], json!({"imported": 1, "skipped": 2}));
    assert_eq!(agent.site.requests(), []);
}

#[test]
fn nothing_is_imported_until_the_user_agrees() {
    let mut agent = agent_with(|config| config.cookies.allow_import = false);
    let action = import(&agent, "127.0.0.1\tFALSE\t/\tFALSE\t0\tlogin\tada");
    agent.fails("import_needs_user", action.clone());
    agent.fails("import_needs_user", json!({"action": "cookie_import", "domains": ["example.com"]}));

    let (answers, questions) = (Mutex::new(vec![Some(true), None, Some(false)]), Arc::new(Mutex::new(Vec::new())));
    let asked = Arc::clone(&questions);
    agent.context = agent.context.clone().ask_user(Arc::new(move |question| {
        asked.lock().push(question);
        Box::pin(std::future::ready(answers.lock().pop().unwrap()))
    }));
    assert_has(&agent.fails("import_needs_user", action.clone()), "declined");
    agent.fails("import_needs_user", action.clone());
    let url = agent.page("/", "");
    assert_eq!(sent_to(&agent, &agent.site, &url), [""; 0]);
    agent.ok(action);
    assert_eq!(sent_to(&agent, &agent.site, &url), ["login=ada"]);
    assert_has(&json!(questions.lock()[2]), r#"127.0.0.1 from the file "cookies""#);
}

#[test]
fn a_wrong_source_says_what_is_wrong() {
    let agent = agent_with(|_| {});
    let from = |mut arguments: Value| {
        arguments["action"] = json!("cookie_import");
        arguments
    };
    for arguments in [
        json!({}),
        json!({"domains": []}),
        json!({"domains": ["*.example.com"]}),
        json!({"domains": ["https://example.com"]}),
        json!({"domains": ["example.com,co.uk"]}),
        json!({"domains": ["example.com"], "browser": "safari"}),
        json!({"file": "cookies", "browser": "chrome"}),
    ] {
        agent.fails("invalid_arguments", from(arguments));
    }
    assert_eq!(agent.ok(json!({"action": "cookie_profiles"}))["profiles"], json!([]));
    assert_eq!(agent.ok(json!({"action": "status"}))["state"], "not_started");
    agent.fails("browser_not_installed", from(json!({"domains": ["example.com"]})));
    agent.fails("path_refused", from(json!({"file": "../cookies"})));
    agent.fails("file_error", from(json!({"file": "missing"})));
    assert_lacks(&agent.fails("invalid_arguments", import(&agent, "password=hunter2")), "hunter2");
    assert_has(&agent.fails("cookies_not_found", import(&agent, "a.test\tFALSE\t/\tFALSE\t1\ta\tb")), "1 expired");
}

#[test]
fn an_attached_browser_is_neither_written_to_nor_saved() {
    let theirs = DebuggableBrowser::start();
    let mut agent = agent_with(|config| (config.backends.allow_attach, config.cookies.allow_import) = (true, false));
    agent.context = agent.context.clone().ask_user(Arc::new(|question| panic!("it asked: {question}")));
    agent.ok(json!({"action": "start", "cdpUrl": theirs.http_url()}));
    agent.fails("unsupported", import(&agent, "127.0.0.1\tFALSE\t/\tFALSE\t0\tlogin\tada"));
    agent.fails("unsupported", json!({"action": "state_save", "path": "state.json"}));
    assert!(!agent.folder().join("state.json").exists());
}

#[test]
fn in_a_shared_browser_a_login_stays_with_its_own_client() {
    let shared = Arc::new(SharedBrowser::default());
    let [ours, theirs] = [(); 2].map(|()| agent_with(|config| config.backends.add(shared.clone())));
    let url = ours.page("/", "");
    theirs.ok(json!({"action": "open", "url": url}));
    let cookies = json!([{"name": "login", "value": "ada", "domain": "127.0.0.1"}]);
    let origins = json!([{"origin": ours.site.url(""), "localStorage": [{"name": "user", "value": "ada"}]}]);
    ours.ok(import(&ours, json!({"cookies": cookies, "origins": origins})));
    assert_eq!(saved_state(&theirs), json!({"cookies": [], "origins": [], "tabwireVersion": 1}));
    assert_eq!(saved_state(&ours)["origins"], origins);
    assert_eq!(sent_to(&ours, &ours.site, &url), ["login=ada"]);
}

#[test]
fn a_login_in_indexed_db_comes_back_whole_and_masked() {
    const TOKEN: &str = "k7Qp2Xw9Lm4Zt8Rb6Yv1";
    let opened =
        "new Promise(resolve => { const it = indexedDB.open('Auth', 3); it.onsuccess = () => resolve(it.result);
        it.onupgradeneeded = () => it.result.createObjectStore('Users').createIndex('byName', ['userName']) })";
    let first = agent_with(|_| {});
    let url = first.page("/", "Account");
    first.ok(json!({"action": "open", "url": url}));
    first.js(&format!(
        "const writing = (await {opened}).transaction('Users', 'readwrite'), users = writing.objectStore('Users');
        users.put({{userName: 'Ada', accessToken: '{TOKEN}', since: new Date(5), salt: new Uint8Array([1, 255]), scopes: new Set([9])}}, ['me', 1]);
        users.put(new Blob(['photo']), 'picture');
        await new Promise(resolve => writing.oncomplete = resolve); 0"
    ));
    let saved = first.ok(json!({"action": "state_save"}));
    assert_eq!((&saved["records"], &saved["recordsSkipped"]), (&json!(1), &json!(1)));

    let second = agent_with(|_| {});
    second.ok(import(&second, fs::read_to_string(text(&saved["path"])).unwrap()));
    second.ok(json!({"action": "open", "url": url}));
    let read = second.js(&format!(
        "const reading = (await {opened}).transaction('Users').objectStore('Users').index('byName').get(['Ada']);
        await new Promise(resolve => reading.onsuccess = resolve);
        const user = reading.result; [user.accessToken, user.accessToken.length, user.since.getTime(), user.salt[1], user.scopes.has(9)]"
    ));
    assert_eq!(read, json!(["[cookie]", TOKEN.len(), 5, 255, true]));
}
