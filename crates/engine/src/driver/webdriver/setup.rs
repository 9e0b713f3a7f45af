//! Takes over a session: its events if it has BiDi, the guards, and the size of its window.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tabwire_providers::WebDriverSession;

use super::{
    Shared, WebDriver,
    bidi::{Bidi, Command, Size},
    events::MODULES,
    queue::CommandQueue,
    scripts::BridgeScripts,
};
use crate::{
    driver::{
        state::{IdSource, SharedState},
        traits::Driver,
    },
    input::Platform,
    network::{guard::RequestGuard, logins::Logins, proxy::proxy_unusable},
    types::{CaptureMode, Code, Config, Error, Result},
};

const RESIZE_ROUNDS: usize = 20;
const RESIZE_PAUSE: Duration = Duration::from_millis(50);

pub(crate) async fn connect(
    session: WebDriverSession,
    guard: RequestGuard,
    config: Config,
    ids: Arc<IdSource>,
) -> Result<Arc<dyn Driver>> {
    if config.capture == CaptureMode::Ax {
        return Err(
            Error::new(Code::Unsupported, "WebDriver cannot read the accessibility tree").hint("set capture to dom")
        );
    }
    if !config.emulation.is_off() || !config.outbound.headers.is_empty() || config.outbound.ignore_certificate_errors {
        let why = "WebDriver takes neither the settings for emulation nor extraHeaders and ignoreCertificateErrors";
        return Err(Error::new(Code::Unsupported, why).hint("use a Chromium back end, or WebDriver's own capabilities"));
    }
    let WebDriverSession { client, bidi, product, platform, pid, download_dir, is_proxied, .. } = session;
    let (outgoing, incoming) = bidi.map(|link| (link.outgoing, link.incoming)).unzip();
    let (gate, proxy) = guard.into_parts();
    let shared = Arc::new_cyclic(|this| Shared {
        this: this.clone(),
        state: SharedState::new(ids),
        queue: CommandQueue::new(client),
        bidi: Bidi::new(outgoing),
        routes: Mutex::default(),
        wake: Default::default(),
        meeting_dialog: Default::default(),
        last_serial: Default::default(),
        has_unsent_input: Default::default(),
        is_firefox: product.starts_with("firefox/"),
        scripts: BridgeScripts::new(),
        download_dir,
        gate,
        logins: Logins::new(config.outbound.logins.clone()),
        holds_challenges: Default::default(),
        config,
    });
    shared.state.lock().remote_platform = platform.as_deref().map(Platform::named);
    let mut driver = WebDriver { shared: Arc::clone(&shared), product, pid, proxy: None, tasks: Vec::new() };
    if let Some(incoming) = incoming {
        driver.tasks.push(tokio::spawn(Arc::clone(&shared).listen(incoming)));
        if shared.subscribe().await.is_err() {
            shared.bidi.close();
        }
    }
    // The guards need both interception and the proxy. Interception alone would miss WebSockets and WebRTC, and could
    // not check the addresses that a name resolves to.
    if is_proxied && shared.bidi.send(Command::Intercept { phases: ["beforeRequestSent"] }).await.is_ok() {
        driver.proxy = proxy;
    }
    if shared.config.outbound.proxy.is_some() && driver.proxy.is_none() {
        return Err(proxy_unusable());
    }
    if !shared.config.outbound.logins.is_empty() && !shared.hold_challenges().await {
        return Err(Error::new(Code::Unsupported, "over WebDriver, only Firefox takes httpLogins")
            .hint("put user:password@ before the host of the address"));
    }
    driver.enforce(shared.config.fence.clone()).await?;
    shared.list_windows().await?;
    shared.size_viewport().await;
    driver.tasks.push(tokio::spawn(shared.watch()));
    Ok(Arc::new(driver))
}

impl Shared {
    async fn subscribe(&self) -> Result<(), String> {
        self.bidi.send(Command::Subscribe { events: &MODULES }).await?;
        self.bidi.send(Command::Preload { function_declaration: &self.scripts.preload }).await.map(drop)
    }

    /// Gives the viewport the configured size. A window of fixed size, such as a phone's, stays as it is.
    async fn size_viewport(&self) -> Option<()> {
        let (width, height) = self.config.viewport;
        let viewport = Size { width, height };
        let emulated =
            self.bidi.send(Command::SetViewport { user_contexts: ["default"], viewport, device_pixel_ratio: 1 });
        if emulated.await.is_ok() {
            return Some(());
        }
        // This takes several rounds, because a resize reaches the page late and may show or hide a browser bar.
        for _ in 0..RESIZE_ROUNDS {
            let sizes = "return [innerWidth, innerHeight, outerWidth, outerHeight]";
            let sizes = self.queue.client.execute(sizes, Vec::new()).await.ok()?;
            let [inner_width, inner_height, outer_width, outer_height]: [u32; 4] =
                serde_json::from_value(sizes).ok()?;
            if (inner_width, inner_height) == (width, height) {
                break;
            }
            let framed = |side: u32, outer: u32, inner: u32| side.saturating_add(outer.saturating_sub(inner));
            let (width, height) = (framed(width, outer_width, inner_width), framed(height, outer_height, inner_height));
            self.queue.client.set_window_size(width, height).await.ok()?;
            tokio::time::sleep(RESIZE_PAUSE).await;
        }
        Some(())
    }
}
