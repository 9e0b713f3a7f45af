//! The browser's command line.

use std::{ffi::OsString, path::Path};

use tabwire_cdp_wire::Codec;

use super::{error::LaunchError, options::LaunchOptions};

const RESERVED: &[&str] = &["user-data-dir", "remote-debugging-pipe", "remote-debugging-io-pipes"];

const FLAGS: &[&str] = &[
    // Make no network requests other than those of the pages.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-edgeupdater",
    "--disable-field-trial-config",
    "--disable-sync",
    "--metrics-recording-only",
    "--no-pings",
    // The component updater and the account check ignore those flags, so they get an address that leads nowhere.
    "--component-updater=url-source=about:blank",
    r#"--gaia-config-contents={"urls":{"list_accounts_url":{"url":"about:blank"}}}"#,
    // Show no prompts that would wait for a person.
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--disable-search-engine-choice-screen",
    "--no-default-browser-check",
    "--no-first-run",
    "--password-store=basic",
    "--use-mock-keychain",
    // A tab behaves the same whether or not it is in front.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // Going back loads a document, with the usual events, and input is not dropped before its first frame.
    "--allow-pre-commit-input",
    "--disable-back-forward-cache",
    "--disable-ipc-flooding-protection",
    // Load less at startup.
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    // On Windows a browser may otherwise start itself anew, which loses the pipe, or crash in its profiler.
    "--disable-stack-profiler",
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
    // Screenshots have the page's own colours.
    "--force-color-profile=srgb",
];

const HEADLESS_FLAGS: &[&str] = &[
    "--headless",
    "--hide-scrollbars",
    "--mute-audio",
    // Nobody could answer one, and the page would wait for ever.
    "--deny-permission-prompts",
    // Without these a headless browser tells pages that it has no mouse, and they serve their touch layout.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

/// For a profile that outlasts its browser.
pub(super) const PERSISTENT_FLAGS: &[&str] = &[
    "--hide-crash-restore-bubble",
    // Many logins are session cookies, which the browser otherwise deletes when it starts.
    "--restore-last-session",
];

/// The flags that are left out on a folder of the user's own, by their start. With another password store the browser
/// would discard the cookies that it cannot decrypt, and the others keep extensions and accounts from being updated.
const UNFIT_FOR_OWN_FOLDER: &[&str] = &[
    "--disable-background-networking",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--gaia-config-contents",
    "--password-store",
    "--use-mock-keychain",
];

const DISABLED_FEATURES: &[&str] = &[
    // These features make background requests.
    "AutofillServerCommunication",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "Translate",
    // These would load the HTTPS version of an address instead of the one that was requested.
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    // Chrome on macOS clones itself at each start, and leaves the clone behind when it is killed.
    "MacAppCodeSignClone",
    // Edge would ask for a sign-in.
    "msForceBrowserSignIn",
    // Holds back a page's tasks after a click or a key until the next frame is drawn.
    "DeferRendererTasksAfterInput",
    // Holds back a new document's first frame, and drops input meanwhile.
    "PaintHolding",
    // Builds a new frame and compositor for each document of the same site.
    "RenderDocument",
    // The address bar's drop-downs are web pages, which load at start-up even without a window.
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
];

const ENABLED_FEATURES: &[&str] = &[
    // A screenshot waits for one new frame, not for three.
    "CDPScreenshotNewSurface",
    // Pages can offer tools of their own.
    "WebMCP",
];

/// The restrictions of this machine that need extra browser flags.
#[derive(Clone, Copy, Default)]
pub(super) struct Limits {
    /// Chromium refuses to run its sandbox as root.
    pub(super) root: bool,
    /// Renderers crash when `/dev/shm` fills, and containers give it 64 MiB.
    pub(super) small_shared_memory: bool,
}

/// Splits a flag into its name and value. Chromium accepts either one leading dash or two.
fn split(arg: &str) -> Option<(&str, &str)> {
    let flag = arg.strip_prefix('-')?.trim_start_matches('-');
    Some(flag.split_once('=').unwrap_or((flag, "")))
}

pub(super) fn check(args: &[String]) -> Result<(), LaunchError> {
    match args.iter().filter_map(|arg| split(arg)).find(|(name, _)| RESERVED.contains(name)) {
        Some((name, _)) => Err(LaunchError::ReservedFlag { flag: format!("--{name}") }),
        None => Ok(()),
    }
}

pub(super) fn command_line(options: &LaunchOptions, user_data_dir: &Path, limits: Limits) -> Vec<OsString> {
    let mut profile = OsString::from("--user-data-dir=");
    profile.push(user_data_dir);
    let pipe = if options.codec == Codec::Cbor { "--remote-debugging-pipe=cbor" } else { "--remote-debugging-pipe" };
    let (width, height) = options.window;

    let mut line = vec![profile, pipe.into(), format!("--window-size={width},{height}").into()];
    let is_unfit = |flag: &str| UNFIT_FOR_OWN_FOLDER.iter().any(|start| flag.starts_with(start));
    line.extend(FLAGS.iter().filter(|flag| options.user_data_dir.is_none() || !is_unfit(flag)).map(Into::into));
    if options.headless {
        line.extend(HEADLESS_FLAGS.iter().map(Into::into));
    }
    line.extend(limits.root.then(|| "--no-sandbox".into()));
    line.extend(limits.small_shared_memory.then(|| "--disable-dev-shm-usage".into()));
    line.extend(merge_features(&options.args).into_iter().map(Into::into));
    line.push("about:blank".into());
    line
}

/// Chromium keeps only the last of a repeated flag, so each feature list is given once.
fn merge_features(args: &[String]) -> Vec<String> {
    let (mut enabled, mut disabled, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for arg in args {
        match split(arg) {
            Some(("enable-features", list)) => enabled.extend(list.split(',')),
            Some(("disable-features", list)) => disabled.extend(list.split(',')),
            _ => others.push(arg.clone()),
        }
    }
    enabled.extend(ENABLED_FEATURES);
    // Chromium lets disabling win, so drop a default that the user enables. An enabled name may carry parameters.
    let is_enabled = |feature| enabled.iter().any(|entry| entry.split([':', '<']).next() == Some(feature));
    disabled.extend(DISABLED_FEATURES.iter().filter(|feature| !is_enabled(**feature)));

    let lists = [("--enable-features", enabled), ("--disable-features", disabled)];
    let merged = lists.into_iter().filter_map(|(flag, mut features)| {
        features.retain(|feature| !feature.is_empty());
        features.sort_unstable();
        features.dedup();
        (!features.is_empty()).then(|| format!("{flag}={}", features.join(",")))
    });
    merged.chain(others).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(options: &LaunchOptions, limits: Limits) -> Vec<String> {
        command_line(options, Path::new("p"), limits).into_iter().map(|arg| arg.into_string().unwrap()).collect()
    }

    #[test]
    fn feature_lists_are_merged_with_the_defaults() {
        let args = [
            "--disable-features=A,B",
            "--enable-features=Translate:x/1",
            "-disable-features=B,C",
            "--enable-features=D",
        ];
        let line =
            line(&LaunchOptions { args: args.map(Into::into).into(), ..LaunchOptions::default() }, Limits::default());
        let lists = |flag| line.iter().filter_map(|arg| arg.strip_prefix(flag)).collect::<Vec<_>>();

        assert_eq!(lists("--enable-features="), ["CDPScreenshotNewSurface,D,Translate:x/1,WebMCP"]);
        let [disabled] = lists("--disable-features=")[..] else { panic!("not one list: {line:?}") };
        let count = |feature| disabled.split(',').filter(|entry| *entry == feature).count();
        assert_eq!(["A", "B", "C", "MediaRouter", "Translate"].map(count), [1, 1, 1, 1, 0]);
    }

    #[test]
    fn only_root_loses_the_sandbox() {
        for root in [false, true] {
            let line = line(&LaunchOptions::default(), Limits { root, ..Limits::default() });
            assert_eq!(line.contains(&"--no-sandbox".into()), root);
        }
    }

    #[test]
    fn a_window_keeps_its_scrollbars() {
        let line = line(&LaunchOptions { headless: false, ..LaunchOptions::default() }, Limits::default());
        assert!(!line.iter().any(|arg| arg == "--headless" || arg == "--hide-scrollbars"));
    }

    #[test]
    fn the_profile_cannot_be_swapped() {
        let refused = check(&["--lang=de".into(), "--user-data-dir=/mine".into()]);
        assert!(matches!(refused, Err(LaunchError::ReservedFlag { flag }) if flag == "--user-data-dir"));
    }
}
