//! The emulation and network settings, which apply to every tab from its first request.

use std::{collections::BTreeMap, ffi::OsString, path::PathBuf};

use tabwire_engine::{Aspect, Result};

use super::backends::expand;
use crate::settings::{
    Settings,
    setting::{Setting, Shape, text, texts},
};

// The device is applied first, because it sets a user agent that `userAgent` must be able to override.
pub(super) static SETTINGS: &[Setting] = &[
    Setting::new("device", "device", "NAME", Shape::Word, |all, values| set(all, Aspect::Device, values))
        .help("The phone or tablet that each tab pretends to be, in place of viewport, such as iPhone 15"),
    Setting::new("userAgent", "user-agent", "TEXT", Shape::Word, |all, values| set(all, Aspect::UserAgent, values))
        .help("The user agent of each tab"),
    Setting::new("locale", "locale", "TAG", Shape::Word, |all, values| set(all, Aspect::Locale, values))
        .help("The language and the formats of dates and numbers, such as de-DE"),
    Setting::new("timezone", "timezone", "NAME", Shape::Word, |all, values| set(all, Aspect::Timezone, values))
        .help("The time zone, such as Europe/Berlin"),
    Setting::new("colorScheme", "color-scheme", "SCHEME", Shape::Word, |all, values| {
        set(all, Aspect::ColorScheme, values)
    })
    .help("The colour scheme that pages are asked for: light or dark"),
    Setting::new("geolocation", "geolocation", "LAT,LON", Shape::Word, |all, values| {
        set(all, Aspect::Geolocation, values)
    })
    .help("The position that pages are told, such as 52.52,13.4"),
    Setting::new("offline", "offline", "BOOL", Shape::Switch, |all, values| set(all, Aspect::Offline, values))
        .help("Cut each tab off the network")
        .default("false"),
    Setting::new("network", "network", "SPEED", Shape::Word, |all, values| set(all, Aspect::Network, values))
        .help("Slow each tab's network to slow-3g, slow-4g or fast-4g"),
    Setting::new("cpuSlowdown", "cpu-slowdown", "FACTOR", Shape::Number, |all, values| {
        set(all, Aspect::CpuSlowdown, values)
    })
    .help("How many times slower scripts run, from 1 to 20")
    .default("1"),
    Setting::new("extraHeaders", "extra-headers", "JSON", Shape::Table, extra_headers)
        .help("Headers to add to every request, whatever its host"),
    Setting::new("httpLogins", "http-logins", "JSON", Shape::Table, http_logins)
        .help("For each origin, the user:password that answers its HTTP authentication"),
    // The key ends in `Url` so that `may_hold_credential` keeps its value out of messages.
    Setting::new("proxyUrl", "proxy", "URL", Shape::Word, |settings, values| {
        settings.config.outbound.set_proxy(&expand(&text(values))?).map_err(|error| error.message.clone())
    })
    .help("An http or socks5 proxy for the browser's requests, perhaps with user:password@"),
    Setting::new("proxyBypass", "proxy-bypass", "LIST", Shape::Names, |settings, values| {
        settings.config.outbound.proxy_bypass = texts(values);
        Ok(())
    })
    .help("Hosts that are reached without that proxy"),
    Setting::new("ignoreCertificateErrors", "ignore-certificate-errors", "BOOL", Shape::Switch, |settings, values| {
        settings.config.outbound.ignore_certificate_errors = text(values) == "true";
        Ok(())
    })
    .help("Load pages whose certificates are not valid")
    .library_default(|config| config.outbound.ignore_certificate_errors.to_string()),
    Setting::new("ffmpegPath", "ffmpeg-path", "FILE", Shape::Path, |settings, values| {
        settings.config.ffmpeg_path = values.first().map(PathBuf::from);
        Ok(())
    })
    .help("The ffmpeg that makes videos, in place of the one on PATH"),
    Setting::new("lighthousePath", "lighthouse-path", "FILE", Shape::Path, |settings, values| {
        settings.config.lighthouse_path = values.first().map(PathBuf::from);
        Ok(())
    })
    .help("The Lighthouse that audit runs, in place of the one on PATH"),
];

fn set(settings: &mut Settings, aspect: Aspect, values: &[OsString]) -> Result<(), String> {
    settings.config.emulation.set(aspect, &text(values)).map_err(|error| error.message.clone())
}

fn extra_headers(settings: &mut Settings, values: &[OsString]) -> Result<(), String> {
    // A parser's message could quote a value.
    let headers: BTreeMap<String, String> =
        serde_json::from_str(&text(values)).map_err(|_| "it must be a table of header names and texts")?;
    headers.iter().try_for_each(|(name, value)| {
        settings.config.outbound.add_header(name, &expand(value)?).map_err(|error| error.message.clone())
    })
}

fn http_logins(settings: &mut Settings, values: &[OsString]) -> Result<(), String> {
    // A parser's message could quote a password.
    let malformed = "it must be a table of origins, each with a text user:password";
    let logins: BTreeMap<String, String> = serde_json::from_str(&text(values)).map_err(|_| malformed)?;
    logins.iter().try_for_each(|(origin, login)| {
        let login = expand(login)?;
        let (name, password) = login.split_once(':').ok_or(malformed)?;
        settings.config.outbound.add_login(origin, name, password).map_err(|error| error.message.clone())
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::json;

    use super::*;
    use crate::settings::load::choices::Choices;
    use crate::settings::load::choices::Rank;
    use crate::settings::load::layer;

    fn read(toml: &str, rank: Rank) -> Result<Choices, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, toml).unwrap();
        layer::file(file.path(), rank).map_err(|error| error.message.clone())
    }

    #[test]
    fn a_user_agent_outlasts_the_device_beside_it() {
        let choices = read("userAgent = 'Bot/1'\ndevice = 'pixel 8'\ncpuSlowdown = 2\noffline = true", Rank::UserFile);
        let emulation = Settings::from_choices(choices.unwrap(), PathBuf::new()).unwrap().config.emulation;
        let expected = json!({"device": "Pixel 8", "userAgent": "Bot/1", "offline": true, "cpuSlowdown": 2.0});
        assert_eq!(json!(emulation), expected);
    }

    #[test]
    fn a_project_can_neither_reroute_requests_nor_name_a_program() {
        for line in [
            "proxyUrl = 'a.test:1'",
            "proxyBypass = ['a.test']",
            "extraHeaders = { X-A = 'b' }",
            "httpLogins = { 'https://a.test' = 'me:b' }",
            "ignoreCertificateErrors = true",
            "ffmpegPath = 'a'",
            "lighthousePath = 'a'",
        ] {
            read(line, Rank::UserFile).unwrap();
            assert!(read(line, Rank::ProjectFile).unwrap_err().contains("a project's file cannot set it"), "{line}");
        }
    }

    #[test]
    fn no_message_quotes_a_password_or_a_header() {
        for (wrong, one, other) in [
            ("proxyUrl = 'ftp://me:hunter@a.test'", "proxyUrl = 'me:hunter1@a.test'", "proxyUrl = 'me:hunter2@a.test'"),
            (
                "httpLogins = { 'https://a.test/path' = 'me:hunter' }",
                "httpLogins = { 'https://a.test' = 'me:hunter1' }",
                "httpLogins = { 'https://a.test' = 'me:hunter2' }",
            ),
            (
                "extraHeaders = { A = ['hunter'] }",
                "extraHeaders = { A = 'hunter1' }",
                "extraHeaders = { A = 'hunter2' }",
            ),
        ] {
            let [one, other] = [one, other].map(|line| read(line, Rank::UserFile).unwrap());
            for message in [read(wrong, Rank::UserFile).unwrap_err(), one.conflict(&other, |_| false).unwrap()] {
                assert!(!message.contains("hunter"), "{message}");
            }
        }
    }
}
