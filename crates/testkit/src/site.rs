//! An HTTP server on a loopback port.

use std::collections::HashMap;
use std::io::BufReader;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;

use crate::gate::Latch;
use crate::{Gate, Request, Response, TIMEOUT, files};

type Handler = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

/// A web site that lasts until it is dropped. Paths are matched without their query, and unknown ones get a 404.
pub struct Site {
    port: u16,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    routes: HashMap<String, Handler>,
    gates: HashMap<String, Arc<Latch>>,
    dir: Option<PathBuf>,
    requests: Vec<Request>,
    stopped: bool,
}

impl Site {
    /// An empty site on a free port of 127.0.0.1.
    ///
    /// # Panics
    /// If no port can be bound.
    pub fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free loopback port");
        let port = listener.local_addr().expect("a bound socket has an address").port();
        let site = Self { port, state: Arc::default() };
        let state = site.state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !state.lock().stopped).flatten() {
                let state = state.clone();
                thread::spawn(move || serve(&stream, &state));
            }
        });
        site
    }

    /// A site that answers from the files under `dir` where it has no route.
    ///
    /// # Panics
    /// If no port can be bound.
    pub fn serve_dir(dir: impl Into<PathBuf>) -> Self {
        let site = Self::start();
        site.state.lock().dir = Some(dir.into());
        site
    }

    /// Serves an HTML page, and gives its URL.
    pub fn page(&self, path: &str, html: impl Into<String>) -> String {
        let html = html.into();
        self.route(path, move |_| Response::html(html.clone()))
    }

    /// Serves bytes, and gives their URL.
    pub fn file(&self, path: &str, content_type: &str, bytes: impl Into<Vec<u8>>) -> String {
        let (content_type, bytes) = (content_type.to_owned(), bytes.into());
        self.route(path, move |_| Response::ok(&content_type, bytes.clone()))
    }

    /// Answers `path` with `handler`, in place of any earlier route, and gives its URL.
    pub fn route(&self, path: &str, handler: impl Fn(&Request) -> Response + Send + Sync + 'static) -> String {
        self.state.lock().routes.insert(path.into(), Arc::new(handler));
        self.url(path)
    }

    /// Holds back whatever `path` would answer, from now until the gate opens.
    pub fn gate(&self, path: &str) -> Gate {
        let latch = Arc::<Latch>::default();
        self.state.lock().gates.insert(path.into(), latch.clone());
        Gate(latch)
    }

    /// The URL of `path` on 127.0.0.1.
    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The URL of `path` on `localhost`: the same server, but to a browser another site.
    pub fn cross_url(&self, path: &str) -> String {
        format!("http://localhost:{}{path}", self.port)
    }

    /// The port that the site listens on.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Every request so far, in order of arrival. A browser adds its own, such as `/favicon.ico`.
    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().requests.clone()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.state.lock().stopped = true;
        // Wakes the listening thread.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
    }
}

fn serve(stream: &TcpStream, state: &Mutex<State>) {
    let _ = stream.set_nodelay(true);
    let _ = stream.set_read_timeout(Some(TIMEOUT));
    let Some(request) = Request::read(BufReader::new(stream)) else { return };
    let path = request.path_without_query();

    state.lock().requests.push(request.clone());
    let gate = state.lock().gates.get(path).cloned();
    if let Some(gate) = gate {
        gate.pass();
    }

    let (route, dir) = {
        let state = state.lock();
        (state.routes.get(path).cloned(), state.dir.clone())
    };
    let response = route.map(|route| route(&request)).or_else(|| files::respond(&dir?, path));
    let response = response.unwrap_or_else(|| Response::ok("text/plain", "not found").status(404));
    // A browser may hang up at any time.
    let _ = response.write(stream, request.method != "HEAD");
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    use super::*;

    fn send(site: &Site, request: &str) -> TcpStream {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, site.port())).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    fn answer(mut stream: TcpStream) -> String {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        text
    }

    fn get(site: &Site, path: &str) -> String {
        answer(send(site, &format!("GET {path} HTTP/1.1\r\n\r\n")))
    }

    #[test]
    fn a_route_sees_the_request_and_the_site_records_it() {
        let site = Site::start();
        site.route("/echo", |request| Response::html(request.text()).status(201));
        let text = answer(send(&site, "POST /echo?a=1 HTTP/1.1\r\nX-Name: ada\r\nContent-Length: 2\r\n\r\nhi"));
        assert!(text.starts_with("HTTP/1.1 201") && text.ends_with("\r\n\r\nhi"), "{text}");
        let request = &site.requests()[0];
        assert_eq!((&*request.method, &*request.path, request.header("x-name")), ("POST", "/echo?a=1", Some("ada")));
    }

    #[test]
    fn a_gate_holds_only_its_own_path() {
        let site = Site::start();
        let gate = site.gate("/slow");
        let held = send(&site, "GET /slow HTTP/1.1\r\n\r\n");
        gate.wait_for_request();
        assert!(get(&site, "/other").starts_with("HTTP/1.1 404"));
        site.page("/slow", "written while held");
        drop(gate);
        assert!(answer(held).ends_with("written while held"));
    }

    #[test]
    fn a_body_can_be_streamed_or_cut_short() {
        let site = Site::start();
        site.route("/stream", |_| Response::new(200).stream(|out| out.write_all(b"ab").and(out.write_all(b"c"))));
        site.route("/cut", |_| Response::new(200).cut_short("ab", 8));
        assert!(get(&site, "/stream").ends_with("2\r\nab\r\n1\r\nc\r\n0\r\n\r\n"));
        assert!(get(&site, "/cut").ends_with("Content-Length: 10\r\n\r\nab"));
    }

    #[test]
    fn a_folder_is_served_but_not_its_parent() {
        let site = Site::serve_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
        assert!(get(&site, "/%6cib.rs").ends_with(include_str!("lib.rs")));
        assert!(get(&site, "/../Cargo.toml").starts_with("HTTP/1.1 404"));
    }

    #[test]
    fn the_refused_url_refuses() {
        let url = crate::refused_url();
        let error = TcpStream::connect(url.trim_start_matches("http://").trim_end_matches('/')).unwrap_err();
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionRefused);
    }
}
