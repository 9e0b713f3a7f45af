//! Loopback servers and browser flags for tabwire's own tests. It has no stable interface.
//!
//! A [`Site`] runs on its own threads, so it serves synchronous and asynchronous tests alike.
//!
//! ```
//! use tabwire_testkit::{Response, Site};
//!
//! let site = Site::start();
//! let url = site.page("/a.html", "<h1>Hello</h1>");
//! site.route("/old", |_| Response::redirect("/a.html"));
//! assert_eq!(url, site.url("/a.html"));
//! ```

#![allow(clippy::expect_used, reason = "a helper that cannot do its job should fail the test that called it")]

mod browser;
pub mod clouds;
mod files;
mod gate;
mod models;
mod relay;
mod request;
mod response;
mod site;

use std::sync::LazyLock;
use std::time::Duration;

use tokio::net::TcpSocket;

pub use browser::DebuggableBrowser;
pub use gate::Gate;
pub use models::Models;
pub use relay::Relay;
pub use request::Request;
pub use response::Response;
pub use site::Site;

/// A browser flag that stops every name but the loopback ones from resolving.
pub const OFFLINE_ARG: &str = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost";

/// How long a wait lasts before it fails the test instead of hanging it.
pub const TIMEOUT: Duration = Duration::from_secs(60);

/// The URL of a loopback port that refuses connections.
///
/// # Panics
/// If no port can be bound.
pub fn refused_url() -> String {
    // Bound but never listening, so that no other test can be given the port.
    static RESERVED: LazyLock<TcpSocket> = LazyLock::new(|| {
        let socket = TcpSocket::new_v4().expect("a socket");
        socket.bind(([127, 0, 0, 1], 0).into()).expect("a free loopback port");
        socket
    });
    format!("http://{}/", RESERVED.local_addr().expect("a bound socket has an address"))
}
