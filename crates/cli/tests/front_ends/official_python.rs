//! The official Python MCP client, on both transports.

use serde_json::Value;
use tabwire_testkit::Site;

use crate::{
    http_server::HttpServer,
    support::{SEARCH_PAGE, User, succeeded},
};

#[test]
fn the_official_python_client_finishes_a_form_over_stdio_and_http() {
    let (user, site) = (User::new(), Site::start());
    let (page, server) = (site.page("/", SEARCH_PAGE), HttpServer::start(&user, &[]));
    let mut python = user.program(&crate::support::python());
    python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/front_ends/official_python.py"));
    python.args([env!("CARGO_BIN_EXE_tabwire"), &format!("http://{}/mcp", server.address), &page]);
    let output = python.env("TOKEN", &server.token).output().expect("Python; run cargo xtask setup");
    let told: Value = serde_json::from_str(&succeeded(output)).unwrap();
    for way in ["stdio", "stdio legacy", "http", "http legacy"] {
        assert!(told[way].as_str().unwrap().contains("Results for moby dick"), "{way}: {told}");
    }
}
