//! A running `tabwire mcp --http`, and a plain client for it.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Stdio},
    thread,
};

use serde_json::{Value, json};

use crate::{
    mcp,
    support::{TIMEOUT, User},
};

pub(crate) struct HttpServer {
    pub(crate) child: Child,
    pub(crate) address: String,
    pub(crate) token: String,
}

impl HttpServer {
    /// Listens on a free port. The token is the user's variable, or else the one that is shown.
    pub(crate) fn start(user: &User, words: &[&str]) -> Self {
        let mut command = user.tabwire(&[&["mcp", "--http", "0", "--structured"], words].concat());
        let mut child = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let greeting = log.next().unwrap();
        let address = greeting.strip_prefix("tabwire serves MCP at http://").and_then(|url| url.strip_suffix("/mcp"));
        let address = address.unwrap_or_else(|| panic!("{greeting}")).to_owned();
        let token = match user.variables.iter().find(|(name, _)| *name == "TABWIRE_HTTP_TOKEN") {
            Some((_, token)) => token.clone(),
            None => log.next().unwrap().strip_prefix("Authorization: Bearer ").unwrap().to_owned(),
        };
        thread::spawn(move || log.for_each(|line| eprintln!("{line}")));
        Self { child, address, token }
    }

    /// HTTP/1.0, so that the response is not in chunks.
    pub(crate) fn send(&self, target: &str, headers: &[(&str, &str)], body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let request = format!("{target} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    /// Sends an action with the usual headers, each replaced by one of `changed`, or left out if that is empty.
    pub(crate) fn post(&self, action: Value, changed: &[(&str, &str)]) -> TcpStream {
        let bearer = format!("Bearer {}", self.token);
        let mut headers = vec![
            ("Host", self.address.as_str()),
            ("Authorization", &bearer),
            ("Content-Type", "application/json"),
            ("Accept", "application/json, text/event-stream"),
            ("MCP-Protocol-Version", "2026-07-28"),
            ("Mcp-Method", "tools/call"),
            ("Mcp-Name", "browse"),
        ];
        headers.retain(|(name, _)| changed.iter().all(|(other, _)| other != name));
        headers.extend(changed.iter().filter(|(_, value)| !value.is_empty()));
        let call = mcp::without_handshake(mcp::browse(1, action), json!({"elicitation": {}}));
        self.send("POST /mcp", &headers, &call.to_string())
    }

    #[track_caller]
    pub(crate) fn call(&self, action: Value) -> Value {
        result(self.post(action, &[]))
    }

    /// Starts a session, and gives its handle and its browser's process id.
    #[track_caller]
    pub(crate) fn session(&self) -> (String, u64) {
        let started = self.call(json!({"action": "start"}));
        let handle = started["handle"].as_str().unwrap_or_else(|| panic!("{started}"));
        (handle.to_owned(), started["browserPid"].as_u64().unwrap())
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            crate::processes::end(self.child.id().into());
            let _ = self.child.wait();
        }
    }
}

pub(crate) fn response(mut stream: TcpStream) -> (u16, String) {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    (text.split(' ').nth(1).unwrap().parse().unwrap(), text)
}

/// The action's JSON result.
#[track_caller]
pub(crate) fn result(stream: TcpStream) -> Value {
    let text = response(stream).1;
    let message =
        text.lines().rev().find_map(|line| serde_json::from_str::<Value>(line.trim_start_matches("data:")).ok());
    let result = message.map(|mut message| message["result"]["structuredContent"].take());
    result.filter(Value::is_object).unwrap_or_else(|| panic!("{text}"))
}
