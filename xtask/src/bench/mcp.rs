//! A client of any MCP server on standard input and output, which times its calls.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::process::Process;
use super::report::Cost;

const TIMEOUT: Duration = Duration::from_secs(180);

/// What a tool said to one call.
pub(super) struct Answer {
    pub text: String,
    pub image: Vec<u8>,
    pub is_error: bool,
    pub cost: Cost,
}

impl Answer {
    pub(super) fn succeeded(self) -> Result<Self> {
        if self.is_error {
            bail!("the call failed: {}", self.excerpt());
        }
        Ok(self)
    }

    pub(super) fn saying(self, expected: &str) -> Result<Self> {
        if !self.text.contains(expected) {
            bail!("the answer lacks {expected:?}: {}", self.excerpt());
        }
        Ok(self)
    }

    pub(super) fn with_image(self) -> Result<Self> {
        if !self.image.starts_with(b"\x89PNG") && !self.image.starts_with(b"\xff\xd8\xff") {
            bail!("the answer has no image: {}", self.excerpt());
        }
        Ok(self)
    }

    /// In a snapshot: the word after `marker`, on the line that has `label`.
    pub(super) fn reference(&self, label: &str, marker: &str) -> Result<String> {
        let mut lines = self.text.lines().filter(|line| line.contains(label));
        let rest = lines.find_map(|line| Some(line.split_once(marker)?.1));
        let rest = rest.with_context(|| format!("{label} has no ref: {}", self.excerpt()))?;
        Ok(rest.chars().take_while(|letter| letter.is_ascii_alphanumeric() || *letter == '_').collect())
    }

    pub(super) fn excerpt(&self) -> String {
        self.text.chars().take(400).collect()
    }
}

#[derive(Deserialize)]
struct Incoming<T> {
    id: Option<Value>,
    method: Option<IgnoredAny>,
    result: Option<T>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

#[derive(Deserialize)]
struct ToolResult {
    content: Vec<Content>,
    #[serde(default, rename = "isError")]
    is_error: bool,
}

#[derive(Deserialize)]
struct Content {
    text: Option<String>,
    data: Option<String>,
}

/// A server, which is asked to end when this is dropped.
pub(super) struct Mcp {
    server: Child,
    /// Each line with the moment of its arrival, so that no parsing of ours is timed.
    lines: Receiver<(String, Instant)>,
    last_id: u64,
    verbose: bool,
}

impl Mcp {
    pub(super) fn start(command: &mut Command, verbose: bool) -> Result<Self> {
        let log = if verbose { Stdio::inherit() } else { Stdio::null() };
        let server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn();
        let mut server = server.with_context(|| format!("cannot run {}", command.get_program().display()))?;
        let output = BufReader::with_capacity(1 << 16, server.stdout.take().context("the server has no output")?);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|it| sender.send((it, Instant::now())))
        });

        let mut mcp = Self { server, lines, last_id: 0, verbose };
        let client = json!({"name": "bench", "version": "1"});
        let greeting = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        mcp.request::<IgnoredAny>("initialize", &greeting).context("no handshake; --verbose shows the server's log")?;
        mcp.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(mcp)
    }

    pub(super) fn process(&self) -> Process {
        Process(self.server.id())
    }

    pub(super) fn call(&mut self, tool: &str, arguments: &impl Serialize) -> Result<Answer> {
        let (ToolResult { content, is_error }, elapsed) =
            self.request("tools/call", &json!({"name": tool, "arguments": arguments}))?;
        let text = content.iter().filter_map(|part| part.text.as_deref()).collect::<Vec<_>>().join("\n");
        let image = STANDARD.decode(content.iter().find_map(|part| part.data.as_deref()).unwrap_or_default())?;
        Ok(Answer { text, image, is_error, cost: Cost { elapsed: milliseconds(elapsed), own_cpu: None } })
    }

    /// What a model is shown of the tools, as compact JSON.
    pub(super) fn listing(&mut self) -> Result<String> {
        #[derive(Deserialize)]
        struct Listing {
            tools: Vec<Listed>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Listed {
            name: String,
            description: Option<String>,
            input_schema: Value,
        }
        let (Listing { tools }, _) = self.request("tools/list", &json!({}))?;
        let shown: Vec<_> = tools.into_iter().map(|tool| (tool.name, tool.description, tool.input_schema)).collect();
        Ok(serde_json::to_string(&shown)?)
    }

    fn request<T: DeserializeOwned>(&mut self, method: &str, params: &Value) -> Result<(T, Duration)> {
        self.last_id += 1;
        let sent = self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}))?;
        loop {
            let (line, arrived) = self.lines.recv_timeout(TIMEOUT).with_context(|| format!("no answer to {params}"))?;
            if self.verbose {
                eprintln!("< {line:.2000}");
            }
            let incoming: Incoming<T> =
                serde_json::from_str(&line).with_context(|| format!("cannot read {line:.400}"))?;
            if incoming.method.is_none() && incoming.id.is_some_and(|id| id == self.last_id) {
                let refusal = incoming.error.map(|error| error.message).unwrap_or_default();
                return Ok((incoming.result.with_context(|| format!("{params} gave: {refusal}"))?, arrived - sent));
            }
        }
    }

    fn send(&mut self, message: &Value) -> Result<Instant> {
        let line = format!("{message}\n");
        if self.verbose {
            eprint!("> {line}");
        }
        let sent = Instant::now();
        self.server.stdin.as_mut().context("the server has no input")?.write_all(line.as_bytes())?;
        Ok(sent)
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let deadline = Instant::now() + Duration::from_secs(20);
        while matches!(self.server.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(10));
        }
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

pub(super) fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}
