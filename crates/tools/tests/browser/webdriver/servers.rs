//! A real chromedriver, and a stand-in for a Selenium Grid in front of one.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::{Shutdown, TcpListener, TcpStream},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
    sync::Arc,
    thread,
};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tabwire_testkit::refused_url;

pub(super) struct Chromedriver {
    process: Child,
    address: String,
    _profiles: tempfile::TempDir,
}

/// The first line, the headers and the body.
fn read_message(stream: &mut impl BufRead) -> io::Result<(String, String, Vec<u8>)> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if stream.read_line(&mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let length = head.lines().find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    stream.read_exact(&mut body)?;
    let (first, rest) = head.split_once("\r\n").unwrap();
    Ok((first.to_owned(), rest.to_owned(), body))
}

fn ask(address: &str, method: &str, path: &str, body: &[u8]) -> Value {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "{method} {path} HTTP/1.1\r\nHost: {address}\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
    stream.write_all(body).unwrap();
    serde_json::from_slice(&read_message(&mut BufReader::new(stream)).unwrap().2).unwrap()
}

impl Chromedriver {
    /// chromedriver takes a free port for IPv6, and exits if that number is in use for IPv4.
    pub(super) fn start() -> Self {
        (0..5).find_map(|_| Self::try_start()).ok_or("chromedriver did not start").unwrap()
    }

    fn try_start() -> Option<Self> {
        let profiles = tempfile::tempdir().unwrap();
        let mut command = Command::new("chromedriver");
        command.arg("--port=0").env("TMPDIR", profiles.path()).process_group(0).stdout(Stdio::piped());
        let mut process = command.stderr(Stdio::null()).spawn().map_err(|_| "run `cargo xtask setup`").unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")));
        thread::spawn(move || lines.count());
        let server =
            Self { process, address: format!("127.0.0.1:{}", port.as_deref().unwrap_or("0")), _profiles: profiles };
        port.map(|_| server)
    }

    pub(super) fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub(super) fn sessions(&self) -> usize {
        ask(&self.address, "GET", "/sessions", b"")["value"].as_array().unwrap().len()
    }
}

impl Drop for Chromedriver {
    fn drop(&mut self) {
        // Kill the whole process group, which includes any browser that a failed test left running.
        let _ = Command::new("sh").args(["-c", "kill -9 -$0", &self.process.id().to_string()]).status();
        let _ = self.process.wait();
    }
}

/// A mock Selenium Grid. It requires a login, serves under `/wd/hub`, and advertises its DevTools relay at an address
/// that only its nodes could reach.
pub(super) struct Grid {
    pub node: Chromedriver,
    address: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    served: Vec<String>,
    debugger: String,
}

impl Grid {
    pub(super) const LOGIN: &str = "ann:open-sesame";
    const BASIC: &str = "Basic YW5uOm9wZW4tc2VzYW1l";

    pub(super) fn start() -> Self {
        let (node, listener) = (Chromedriver::start(), TcpListener::bind("127.0.0.1:0").unwrap());
        let grid = Self { address: listener.local_addr().unwrap().to_string(), node, state: Arc::default() };
        let (node, state) = (grid.node.address.clone(), Arc::clone(&grid.state));
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (node, state) = (node.clone(), Arc::clone(&state));
                thread::spawn(move || serve(client, &node, &state));
            }
        });
        grid
    }

    pub(super) fn url(&self, login: &str) -> String {
        format!("http://{login}@{}/wd/hub", self.address)
    }

    /// The methods of the requests that had the login.
    pub(super) fn served(&self) -> Vec<String> {
        self.state.lock().served.clone()
    }
}

fn serve(mut client: TcpStream, node: &str, state: &Mutex<State>) -> io::Result<()> {
    let (first, headers, body) = read_message(&mut BufReader::new(&client))?;
    let [method, path, _] = first.split(' ').collect::<Vec<_>>()[..] else { return Ok(()) };
    if !headers.contains(Grid::BASIC) {
        return client.write_all(b"HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n");
    }
    let is_first = !state.lock().served.iter().any(|earlier| earlier == method);
    state.lock().served.push(method.to_owned());
    if path.starts_with("/session/") && path.ends_with("/se/cdp") {
        let debugger = state.lock().debugger.clone();
        return relay(client, &headers, &debugger);
    }
    let asked = String::from_utf8_lossy(&body);
    let (status, reply) = if method == "DELETE" && is_first {
        (503, json!({}))
    } else if asked.contains("mosaic") {
        (500, json!({"value": {"error": "session not created", "message": format!("No node offers {asked}")}}))
    } else {
        let mut reply = ask(node, method, path.strip_prefix("/wd/hub").unwrap(), &body);
        if let Some(id) = reply["value"]["sessionId"].as_str().map(str::to_owned) {
            let granted = &mut reply["value"]["capabilities"];
            state.lock().debugger =
                granted["goog:chromeOptions"].take()["debuggerAddress"].as_str().unwrap().to_owned();
            let inner = refused_url().replace("http", "ws");
            granted["se:cdp"] = format!("{}/session/{id}/se/cdp", inner.trim_end_matches('/')).into();
        }
        (200, reply)
    };
    let (kind, reply) = ("Content-Type: application/json\r\nConnection: close", reply.to_string());
    write!(client, "HTTP/1.1 {status} \r\n{kind}\r\nContent-Length: {}\r\n\r\n{reply}", reply.len())
}

fn relay(mut client: TcpStream, headers: &str, debugger: &str) -> io::Result<()> {
    let version = ask(debugger, "GET", "/json/version", b"");
    let (_, path) = version["webSocketDebuggerUrl"].as_str().unwrap().split_once(debugger).unwrap();
    let mut browser = TcpStream::connect(debugger)?;
    write!(browser, "GET {path} HTTP/1.1\r\n{headers}")?;
    let (mut from_client, mut to_browser) = (client.try_clone()?, browser.try_clone()?);
    client.set_nodelay(true).and(browser.set_nodelay(true))?;
    thread::spawn(move || io::copy(&mut from_client, &mut to_browser).and(to_browser.shutdown(Shutdown::Both)));
    io::copy(&mut browser, &mut client).and(client.shutdown(Shutdown::Both))
}
