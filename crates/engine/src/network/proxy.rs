//! A loopback HTTP proxy that makes only the connections that the gate allows. It tunnels TLS without decrypting it.
//!
//! Each plain HTTP request gets its own connection, so that keep-alive cannot carry a second, unchecked request.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use futures::{FutureExt, future::select_ok};
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    task::{JoinHandle, JoinSet},
};
use url::Url;

use super::{
    gate::{ConnectionFailure, Gate},
    resolver::unbracketed,
    upstream::{Hop, Upstream},
};
use crate::types::{Code, Config, Error, Login, Result};

/// Limits a request's line and headers. It has to be this large because Chromium allows URLs of 2 MiB.
const MAX_HEAD_BYTES: u64 = 3 << 20;
/// How long a connection attempt runs alone before the host's next address is tried in parallel.
const HEAD_START: Duration = Duration::from_millis(150);
const OUT_OF_DESCRIPTORS_PAUSE: Duration = Duration::from_millis(50);
const PROXY_FAILED: ConnectionFailure = ConnectionFailure::Network("net::ERR_PROXY_CONNECTION_FAILED");

/// The running proxy. Dropping it closes every connection.
pub(crate) struct Proxy {
    pub address: SocketAddr,
    task: JoinHandle<()>,
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

pub(crate) fn proxy_unusable() -> Error {
    let why = "the setting proxyUrl cannot hold in a browser that others started or share, nor beside a proxy script or \
               --no-proxy-server";
    Error::new(Code::Unsupported, why)
        .hint("use a browser that tabwire launches, or ask the user to change the settings")
}

struct Relay {
    gate: Arc<Gate>,
    upstream: Upstream,
}

impl Proxy {
    /// Starts the proxy. Returns `None` if the browser would ignore it, or if it cannot forward to the user's own
    /// proxy.
    pub(crate) async fn start(config: &Config, gate: Arc<Gate>) -> Result<Option<Self>> {
        let Some(upstream) = Upstream::of(config, &|name| std::env::var(name).ok()) else {
            return if config.outbound.proxy.is_some() { Err(proxy_unusable()) } else { Ok(None) };
        };
        let failed = |error| Error::new(Code::LaunchFailed, format!("the guards' proxy did not start: {error}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        let relay = Arc::new(Relay { gate, upstream });
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                match listener.accept().await {
                    Ok((browser, _)) => drop(connections.spawn(Arc::clone(&relay).serve(browser))),
                    Err(_) => tokio::time::sleep(OUT_OF_DESCRIPTORS_PAUSE).await,
                }
                while connections.try_join_next().is_some() {}
            }
        });
        Ok(Some(Self { address, task }))
    }
}

impl Relay {
    /// Serves one connection from the browser. A refused request is closed without a response, because the browser
    /// would show any response as the site's own page.
    async fn serve(self: Arc<Self>, browser: TcpStream) -> io::Result<()> {
        browser.set_nodelay(true)?;
        let mut browser = BufReader::new(browser);
        let head = read_head(&mut browser).await?;
        let Some(request) = Request::parse(&head) else { return Ok(()) };
        let hop = self.upstream.hop(&request.url);
        let mut narrowed = self.gate.fence.subscribe();
        let connected = self.connect(&request, &hop).await;
        self.gate.note(&request.url, connected.as_ref().err().cloned());
        let Ok(mut server) = connected else { return Ok(()) };
        server.set_nodelay(true)?;
        let relayed = async {
            match (request.is_tunnel, &hop) {
                (false, Hop::Http(..)) => return exchange(browser, server, self.signed(closing(&head, None))).await,
                (false, _) => return exchange(browser, server, closing(&head, Some(&request.origin_line))).await,
                (true, Hop::Http(..)) => server.write_all(&self.signed(head)).await?,
                (true, _) => browser.write_all(b"HTTP/1.1 200 Connected\r\n\r\n").await?,
            }
            tokio::io::copy_bidirectional(&mut browser, &mut server).await.map(drop)
        };
        tokio::select! {
            result = relayed => result,
            _ = narrowed.wait_for(|fence| fence.check_host(&request.url).is_err()).map(drop) => Ok(()),
        }
    }

    /// Adds the login for the user's HTTP proxy to a request head. The browser never sees that login.
    fn signed(&self, mut head: Vec<u8>) -> Vec<u8> {
        if let Some((login, end)) = self.upstream.login.as_ref().zip(head.iter().position(|byte| *byte == b'\n')) {
            let rest = head.split_off(end + 1);
            head.extend(format!("Proxy-Authorization: Basic {}\r\n", login.in_base64()).bytes().chain(rest));
        }
        head
    }

    async fn connect(&self, request: &Request, hop: &Hop) -> Result<TcpStream, ConnectionFailure> {
        let (gate, url) = (&self.gate, &request.url);
        if request.is_tunnel { gate.check_tunnel(url) } else { gate.check(url) }.map_err(ConnectionFailure::Refused)?;
        let mut addresses = Vec::new();
        // With an upstream proxy, the name is resolved here only if private networks are denied. That proxy resolves
        // names itself, and may know some that this machine does not.
        if *hop == Hop::Direct || gate.guards.deny_private_network {
            addresses = gate.addresses(url).await.map_err(ConnectionFailure::Refused)?;
            if addresses.is_empty() {
                return Err(ConnectionFailure::Network("net::ERR_NAME_NOT_RESOLVED"));
            }
        }
        let (Hop::Http(host, port) | Hop::Socks5(host, port)) = hop else { return dial(addresses).await };
        let mut proxy = dial(gate.resolver.resolve(host, *port).await).await.map_err(|_| PROXY_FAILED)?;
        if matches!(hop, Hop::Socks5(..)) {
            ask_socks5(&mut proxy, url, self.upstream.login.as_ref())
                .await
                .map_err(|_| ConnectionFailure::Network("net::ERR_SOCKS_CONNECTION_FAILED"))?;
        }
        Ok(proxy)
    }
}

struct Request {
    is_tunnel: bool,
    url: Url,
    /// The request line in origin form (`GET /path HTTP/1.1`), as a server expects it.
    origin_line: String,
}

impl Request {
    fn parse(head: &[u8]) -> Option<Self> {
        let line = str::from_utf8(head.split(|byte| *byte == b'\n').next()?).ok()?;
        let [method, target, version] = line.split_ascii_whitespace().collect::<Vec<_>>()[..] else { return None };
        if method == "CONNECT" {
            let url = Url::parse(&format!("https://{target}")).ok()?;
            return Some(Self { is_tunnel: true, url, origin_line: String::new() });
        }
        let place = target.strip_prefix("http://")?;
        let path = place.find('/').and_then(|start| place.get(start..)).unwrap_or("/");
        let origin_line = format!("{method} {path} {version}\r\n");
        Some(Self { is_tunnel: false, url: Url::parse(target).ok()?, origin_line })
    }
}

async fn dial(addresses: Vec<SocketAddr>) -> Result<TcpStream, ConnectionFailure> {
    if addresses.is_empty() {
        return Err(ConnectionFailure::Network("net::ERR_NAME_NOT_RESOLVED"));
    }
    let attempt = |(turn, address): (u32, SocketAddr)| {
        Box::pin(async move {
            if turn > 0 {
                tokio::time::sleep(HEAD_START * turn).await;
            }
            TcpStream::connect(address).await
        })
    };
    select_ok((0..).zip(addresses).map(attempt)).await.map(|(stream, _)| stream).map_err(|error| {
        ConnectionFailure::Network(match error.kind() {
            io::ErrorKind::TimedOut => "net::ERR_CONNECTION_TIMED_OUT",
            io::ErrorKind::HostUnreachable | io::ErrorKind::NetworkUnreachable => "net::ERR_ADDRESS_UNREACHABLE",
            _ => "net::ERR_CONNECTION_REFUSED",
        })
    })
}

/// Performs the SOCKS5 handshake of RFC 1928, with the user name and password of RFC 1929 if there is a login.
async fn ask_socks5(proxy: &mut TcpStream, url: &Url, login: Option<&Login>) -> io::Result<()> {
    let refused = || io::Error::from(io::ErrorKind::ConnectionRefused);
    proxy.write_all(if login.is_some() { &[5, 2, 0, 2] } else { &[5, 1, 0] }).await?;
    match (proxy.read_u16().await?, login) {
        (0x0500, _) => {}
        (0x0502, Some(Login { name, password })) => {
            let counted = |text: &str| Some([&[u8::try_from(text.len()).ok()?], text.as_bytes()].concat());
            let (name, password) = counted(name).zip(counted(password)).ok_or_else(refused)?;
            proxy.write_all(&[vec![1], name, password].concat()).await?;
            if proxy.read_u16().await? & 0xff != 0 {
                return Err(refused());
            }
        }
        _ => return Err(refused()),
    }
    let host = unbracketed(url.host_str().unwrap_or_default()).as_bytes();
    let length = u8::try_from(host.len()).map_err(|_| refused())?;
    let port = url.port_or_known_default().unwrap_or_default().to_be_bytes();
    proxy.write_all(&[&[5, 1, 0, 3, length], host, &port].concat()).await?;
    let address_length = match proxy.read_u32().await?.to_be_bytes() {
        [5, 0, _, 1] => 4,
        [5, 0, _, 3] => proxy.read_u8().await?,
        [5, 0, _, 4] => 16,
        _ => return Err(refused()),
    };
    proxy.read_exact(&mut vec![0; usize::from(address_length) + 2]).await.map(drop)
}

/// Reads an HTTP message's start line and headers, including the blank line that ends them.
async fn read_head(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Vec<u8>> {
    let (mut head, mut stream) = (Vec::new(), stream.take(MAX_HEAD_BYTES));
    while !(head.ends_with(b"\n\r\n") || head.ends_with(b"\n\n")) {
        if stream.read_until(b'\n', &mut head).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(head)
}

/// Rewrites a message head to say `Connection: close`. With `origin_line` the head goes directly to a server, so its
/// first line is replaced and `Proxy-Authorization` is removed.
fn closing(head: &[u8], origin_line: Option<&str>) -> Vec<u8> {
    let mut lines = head.split_inclusive(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let first = lines.next().unwrap_or_default();
    let is_kept = |line: &&[u8]| {
        let name = line.split(|byte| *byte == b':').next().unwrap_or_default().to_ascii_lowercase();
        !matches!(&name[..], b"connection" | b"proxy-connection" | b"keep-alive")
            && (origin_line.is_none() || name != b"proxy-authorization")
    };
    let lines = [origin_line.map_or(first, str::as_bytes)].into_iter().chain(lines.filter(is_kept));
    lines.chain([&b"Connection: close\r\n\r\n"[..]]).flatten().copied().collect()
}

/// Relays one plain HTTP request and its response. It ends when the browser closes the connection, as the response's
/// `Connection: close` tells it to.
async fn exchange(browser: BufReader<TcpStream>, mut server: TcpStream, head: Vec<u8>) -> io::Result<()> {
    let (mut from_browser, mut to_browser) = tokio::io::split(browser);
    let (from_server, mut to_server) = server.split();
    to_server.write_all(&head).await?;
    let upload = async {
        // A server may respond without reading the whole body. The rest is discarded so that the response still gets
        // through.
        if tokio::io::copy(&mut from_browser, &mut to_server).await.is_err() {
            tokio::io::copy(&mut from_browser, &mut tokio::io::sink()).await?;
        }
        Ok(())
    };
    let download = async {
        let mut from_server = BufReader::with_capacity(64 << 10, from_server);
        let mut head = read_head(&mut from_server).await?;
        // An interim answer, such as 103, comes before the real one.
        while head.get(8..10) == Some(b" 1") {
            to_browser.write_all(&head).await?;
            head = read_head(&mut from_server).await?;
        }
        to_browser.write_all(&closing(&head, None)).await?;
        tokio::io::copy_buf(&mut from_server, &mut to_browser).await?;
        to_browser.shutdown().await?;
        std::future::pending().await
    };
    tokio::select! {
        result = upload => result,
        result = download => result,
    }
}

#[cfg(test)]
mod tests {
    use tabwire_policy::Fence;

    use super::*;

    async fn proxy(args: &[String]) -> (Proxy, Arc<Gate>) {
        proxy_with(args, None).await
    }

    async fn proxy_with(args: &[String], setting: Option<String>) -> (Proxy, Arc<Gate>) {
        let mut config = Config { fence: Fence::new(None, &["out.test".to_owned()]).unwrap(), ..Config::default() };
        config.launch.args = [args, &["--host-resolver-rules=MAP * 127.0.0.1".to_owned()]].concat();
        config.launch.env_remove = vec!["*".to_owned()];
        setting.iter().for_each(|address| config.outbound.set_proxy(address).unwrap());
        let gate = Arc::new(Gate::new(&config));
        (Proxy::start(&config, Arc::clone(&gate)).await.unwrap().unwrap(), gate)
    }

    async fn listen() -> (TcpListener, u16) {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let port = listener.local_addr().unwrap().port();
        (listener, port)
    }

    async fn send(proxy: &Proxy, request: &str) -> TcpStream {
        let mut browser = TcpStream::connect(proxy.address).await.unwrap();
        browser.write_all(request.as_bytes()).await.unwrap();
        browser
    }

    async fn expect(stream: &mut TcpStream, bytes: impl AsRef<[u8]>) {
        let mut heard = vec![0; bytes.as_ref().len()];
        stream.read_exact(&mut heard).await.unwrap();
        assert_eq!(heard.escape_ascii().to_string(), bytes.as_ref().escape_ascii().to_string());
    }

    #[tokio::test]
    async fn a_plain_request_is_the_last_on_its_connection() {
        let ((proxy, _), (site, port)) = (proxy(&[]).await, listen().await);
        let headers = "Proxy-Connection: keep-alive\r\nProxy-Authorization: a\r\nContent-Length: 2\r\n\r\nhi";
        let mut browser = send(&proxy, &format!("POST http://in.test:{port}/a?b HTTP/1.1\r\n{headers}")).await;
        let (mut server, _) = site.accept().await.unwrap();
        expect(&mut server, "POST /a?b HTTP/1.1\r\nContent-Length: 2\r\nConnection: close\r\n\r\nhi").await;
        server
            .write_all(b"HTTP/1.1 103 Hint\r\n\r\nHTTP/1.1 200 OK\r\nconnection: keep-alive\r\n\r\nyes")
            .await
            .unwrap();
        expect(&mut browser, "HTTP/1.1 103 Hint\r\n\r\nHTTP/1.1 200 OK\r\nConnection: close\r\n\r\nyes").await;
    }

    #[tokio::test]
    async fn what_is_outside_gets_no_connection_and_a_narrowed_fence_cuts_a_tunnel() {
        let ((proxy, gate), (site, port)) = (proxy(&[]).await, listen().await);
        for line in [format!("CONNECT OUT.test.:{port}"), format!("GET http://out.test:{port}/"), "GET /".to_owned()] {
            let mut browser = send(&proxy, &format!("{line} HTTP/1.1\r\n\r\n")).await;
            assert_eq!(browser.read(&mut [0]).await.unwrap(), 0, "{line}");
        }
        let mut browser = send(&proxy, &format!("CONNECT in.test:{port} HTTP/1.1\r\n\r\nfirst")).await;
        expect(&mut browser, "HTTP/1.1 200 Connected\r\n\r\n").await;
        let (mut server, _) = site.accept().await.unwrap();
        expect(&mut server, "first").await;
        gate.fence.send_replace(Fence::new(Some(&[]), &[]).unwrap());
        assert_eq!(server.read(&mut [0]).await.unwrap(), 0);
    }

    #[tokio::test]
    async fn it_signs_in_to_the_proxy_of_the_settings() {
        const CONNECT: &str = "CONNECT in.test:443 HTTP/1.1\r\n\r\n";
        let ((theirs, port), flags) = (listen().await, ["--proxy-server=direct://".to_owned()]);
        let (ours, _) = proxy_with(&flags, Some(format!("me:pw@127.0.0.1:{port}"))).await;
        let _browser = send(&ours, CONNECT).await;
        let signed = "CONNECT in.test:443 HTTP/1.1\r\nProxy-Authorization: Basic bWU6cHc=\r\n\r\n";
        expect(&mut theirs.accept().await.unwrap().0, signed).await;

        let (ours, _) = proxy_with(&flags, Some(format!("socks5://me:pw@127.0.0.1:{port}"))).await;
        let _browser = send(&ours, CONNECT).await;
        let (mut socks, _) = theirs.accept().await.unwrap();
        expect(&mut socks, [5, 2, 0, 2]).await;
        socks.write_all(&[5, 2]).await.unwrap();
        expect(&mut socks, b"\x01\x02me\x02pw").await;
        socks.write_all(&[1, 0]).await.unwrap();
        expect(&mut socks, b"\x05\x01\x00\x03\x07in.test\x01\xbb").await;
    }

    #[tokio::test]
    async fn it_leads_on_to_the_users_proxy() {
        const CONNECT: &str = "CONNECT in.test:443 HTTP/1.1\r\nProxy-Authorization: a\r\n\r\n";
        let (theirs, port) = listen().await;
        let (ours, _) = proxy(&[format!("--proxy-server=127.0.0.1:{port}")]).await;
        let _browser = send(&ours, CONNECT).await;
        expect(&mut theirs.accept().await.unwrap().0, CONNECT).await;

        let (ours, _) = proxy(&[format!("--proxy-server=socks5://127.0.0.1:{port}")]).await;
        let mut browser = send(&ours, CONNECT).await;
        let (mut socks, _) = theirs.accept().await.unwrap();
        expect(&mut socks, [5, 1, 0]).await;
        socks.write_all(&[5, 0]).await.unwrap();
        expect(&mut socks, b"\x05\x01\x00\x03\x07in.test\x01\xbb").await;
        socks.write_all(b"\x05\x00\x00\x01\0\0\0\0\0\0hello").await.unwrap();
        expect(&mut browser, "HTTP/1.1 200 Connected\r\n\r\nhello").await;
    }
}
