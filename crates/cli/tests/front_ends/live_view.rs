//! The live view of a headless browser. A second browser plays the person.

// The viewer is a shell script.
#![cfg(unix)]

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    os::unix::fs::PermissionsExt,
};

use serde_json::{Value, json};
use tabwire_testkit::{Response, Site};

use crate::support::{Conversation, User, eventually};

const SIGN_IN: &str = "<meta charset=utf-8><form method=post action=/account><input name=user aria-label=User style='width: 99%; height: 90vh'>
    <input name=word type=password aria-label=Password><button>Sign in</button></form>";

#[track_caller]
fn ok(agent: &mut Conversation, action: Value) -> Value {
    let reply = agent.ask(action.clone());
    assert_eq!(reply["ok"], true, "{action} gave {reply}");
    reply
}

/// An agent on the sign-in page with its live view open, and the view's address.
fn watched(user: &User, site: &Site) -> (Conversation, String) {
    let viewer = user.path("viewer");
    fs::write(&viewer, "#!/bin/sh\nprintf %s \"$1\" > \"$0.address\"\n").unwrap();
    fs::set_permissions(&viewer, fs::Permissions::from_mode(0o700)).unwrap();
    let mut agent = user.talk(&["run", "--viewer", viewer.to_str().unwrap()]);
    ok(&mut agent, json!({"action": "open", "url": site.page("/", SIGN_IN)}));
    let reply = ok(&mut agent, json!({"action": "live_view"}));
    assert!(!reply.to_string().contains("http"), "{reply}");
    (agent, fs::read_to_string(user.path("viewer.address")).unwrap())
}

#[test]
fn a_person_signs_in_while_the_agent_waits_and_the_agent_goes_on() {
    let (user, site) = (User::new(), Site::start());
    site.route("/account", |_| Response::html("<h1>Your account</h1><button onclick='this.remove()'>Export</button>"));
    let (mut agent, address) = watched(&user, &site);
    let mut person = user.talk(&["run"]);
    ok(&mut person, json!({"action": "open", "url": address}));
    ok(&mut person, json!({"action": "wait", "text": format!("open {}", site.url("/"))}));
    ok(&mut person, json!({"action": "wait", "script": "picture.naturalWidth === 1280"}));
    ok(&mut person, json!({"action": "click", "selector": "#picture"}));
    ok(&mut person, json!({"action": "wait", "text": "You are in control"}));

    let held = agent.ask(json!({"action": "fill", "selector": "textbox \"User\"", "value": "agent", "timeoutMs": 500}));
    assert!(held["error"]["message"].as_str().unwrap().contains("hand the browser back"), "{held}");
    agent.send(&json!({"action": "click", "selector": "button \"Export\"", "timeoutMs": 80_000}));
    ok(&mut person, json!({"action": "type", "value": "Ada"}));
    ok(&mut person, json!({"action": "press", "key": "Tab"}));
    // What a paste leaves in the view's field.
    ok(&mut person, json!({"action": "evaluate", "script": "document.execCommand('insertText', false, 'ü-9')"}));
    ok(&mut person, json!({"action": "press", "key": "Enter"}));
    ok(&mut person, json!({"action": "wait", "script": "tabs.textContent.includes('/account')"}));
    assert!(site.requests().iter().any(|request| request.text() == "user=Ada&word=%C3%BC-9"));
    assert_eq!(agent.try_receive(), None);

    ok(&mut person, json!({"action": "click", "selector": "button \"Hand back\""}));
    let went_on = agent.receive();
    assert!(went_on["changes"].as_str().unwrap().contains("Your account"), "{went_on}");
    assert!(went_on["notes"].to_string().contains("clicked 1 time, typed and handed it back"), "{went_on}");
    assert_eq!(went_on["url"], site.url("/account"));
    assert_eq!(agent.ask(json!({"action": "live_view", "wait": true, "timeoutMs": 500}))["error"]["code"], "timeout");

    // Dialogs are in no picture, so the view draws them.
    ok(
        &mut agent,
        json!({"action": "evaluate", "script": "void (onkeydown = () => alert(`Got ${prompt('Code?', '7')}`))"}),
    );
    agent.send(&json!({"action": "live_view", "wait": true}));
    ok(&mut person, json!({"action": "click", "selector": "button \"Take over\""}));
    ok(&mut person, json!({"action": "press", "key": "x"}));
    ok(&mut person, json!({"action": "wait", "text": "Code?"}));
    ok(&mut person, json!({"action": "press", "key": "Enter"}));
    ok(&mut person, json!({"action": "wait", "text": "The page says: Got 7"}));
    ok(&mut person, json!({"action": "open", "url": "about:blank"}));
    assert!(agent.receive()["notes"].to_string().contains("closed the view"));
}

#[test]
fn only_the_holder_of_the_address_is_served_and_only_until_close() {
    let (user, site) = (User::new(), Site::start());
    let (mut agent, address) = watched(&user, &site);
    let (host, path) = address.strip_prefix("http://").and_then(|rest| Some(rest.split_at(rest.find('/')?))).unwrap();
    let status = |request: &str, headers: &str| {
        let (mut stream, mut reply) = (TcpStream::connect(host).unwrap(), Vec::new());
        write!(stream, "{request} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: 2\r\n\r\n[]").unwrap();
        let _ = stream.read_to_end(&mut reply);
        String::from_utf8_lossy(&reply[9..12]).into_owned()
    };
    let (own, post) = (format!("Host: {host}"), format!("POST {path}gestures"));
    assert_eq!(status(&format!("GET {path}"), &own), "200");
    assert_eq!(status(&post, &format!("{own}\r\nOrigin: http://{host}")), "204");
    let other_token = format!("GET {}x/scene", &path[..path.len() - 1]);
    for (request, headers) in [
        ("GET /", own.clone()),
        (&other_token, own.clone()),
        (&post, format!("{own}\r\nOrigin: {}", site.url("").trim_end_matches('/'))),
        (&post, format!("{own}\r\nOrigin: null")),
        (&format!("GET {path}scene"), format!("{own}\r\nSec-Fetch-Site: same-site")),
        (&format!("GET {path}"), "Host: rebound.test".to_owned()),
    ] {
        assert_eq!(status(request, &headers), "403", "{request} {headers}");
    }
    ok(&mut agent, json!({"action": "close"}));
    eventually("the view has gone", || TcpStream::connect(host).is_err());
}
