//! Starts Chromium, captures a page and prints its tree, with no tabwire crate but this one and `tabwire-cdp-wire`.
//!
//! `cargo run -p tabwire-snapshot --example live_tree -- [FLAG]...`. `CHROME_PATH` names the browser, if it is not
//! `chromium`, and the flags go to it.

use std::{env, error::Error, process::Stdio};

use tabwire_cdp_wire::{
    SessionId,
    client::{Connection, Incoming, Transport},
    protocol::{Event, browser, page, target},
};
use tabwire_snapshot::{
    DocumentId, RenderOptions, Tree,
    capture::{self, Capture, Part},
    render,
};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};

const PAGE: &str = "data:text/html,<h1>Newsletter</h1><label>Email <input required></label><button>Subscribe</button>";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let profile = tempfile::tempdir()?;
    let mut chromium = Command::new(env::var_os("CHROME_PATH").unwrap_or("chromium".into()))
        .args(["--headless", "--remote-debugging-port=0", "--disable-background-networking"])
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .args(env::args().skip(1))
        .arg("about:blank")
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let mut log = BufReader::new(chromium.stderr.take().ok_or("the browser has no log")?).lines();
    let address = loop {
        let line = log.next_line().await?.ok_or("the browser ended; as root, it needs --no-sandbox")?;
        if let Some(address) = line.strip_prefix("DevTools listening on ") {
            break address.to_owned();
        }
    };

    let (sender, mut events) = tokio::sync::mpsc::unbounded_channel();
    let connection = Connection::start(Transport::websocket(&address, &[]).await?, move |_, incoming| {
        if let Incoming::Event { event, .. } = incoming {
            let _ = sender.send(event);
        }
    });
    connection.send(None, &target::SetAutoAttach::new(true, false).flatten(true));
    let tab = loop {
        match events.recv().await.ok_or("the browser ended")? {
            Event::TargetAttachedToTarget(it) if it.target_info.kind == "page" => break SessionId::from(it.session_id),
            _ => {}
        }
    };

    connection.send(Some(&tab), &page::Enable::new());
    connection.send(Some(&tab), &page::SetLifecycleEventsEnabled::new(true));
    let navigation = connection.send(Some(&tab), &page::Navigate::new(PAGE)).await?;
    let is_load = |it: page::LifecycleEvent| it.name == "load" && Some(it.loader_id) == navigation.loader_id;
    loop {
        if let Event::PageLifecycleEvent(it) = events.recv().await.ok_or("the browser ended")?
            && is_load(it)
        {
            break;
        }
    }

    let reply = connection.send(Some(&tab), &capture::dom_command()).await?;
    let documents = [(navigation.frame_id.clone(), DocumentId(1))].into();
    let tree = Tree::build(Capture::new(vec![Part::new(reply, documents)]));
    println!("{}", render(&tree, &RenderOptions::default(), &|_| None));

    connection.send(None, &browser::Close::new());
    chromium.wait().await?;
    Ok(())
}
