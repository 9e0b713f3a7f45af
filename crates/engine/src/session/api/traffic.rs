//! Listing and recording the browser's traffic.

use tabwire_providers::Tenancy;

use crate::{
    driver::capabilities::no_har,
    files::Destination,
    network::{
        bodies,
        log::{MAX_HEADERS, MAX_LISTED_URL_CHARS, MAX_URL_CHARS, headers, logged, masked_url},
    },
    session::{browser::RecordingKind, lifecycle::Session},
    types::{
        Call, Code, Error, HarSaved, HarStatus, LoggedRequest, RequestDetail, RequestFilter, RequestId, Requests,
        Result, SaveAs,
    },
};

impl Session {
    /// Starts to record the requests of every tab, frame and worker, later ones too. It starts the browser if need be.
    pub async fn har_start(&self, call: &Call) -> Result<HarStatus> {
        let browser = call.bound(self.browser(call, false)).await?;
        let network = browser.driver.network()?;
        if browser.driver.capabilities().tenancy == Tenancy::Guest {
            return Err(Error::new(Code::Unsupported, "the traffic of an attached browser is not recorded")
                .hint("use requests, or a browser that tabwire starts"));
        }
        network.start_har(call).await
    }

    /// Writes the recording as a HAR 1.2 file that only its owner can read, and ends the recording. After a failure the
    /// recording continues.
    ///
    /// It also saves the recording of a browser that has ended.
    pub async fn har_stop(&self, save: &SaveAs, call: &Call) -> Result<HarSaved> {
        let browser = call.bound(async { self.browser_with(RecordingKind::Har).await.ok_or_else(no_har) }).await?;
        let network = browser.driver.network()?;
        let saved = call.bound(async { network.save_har(Destination::check(&call.folders, save)?, call).await });
        saved.await.map_err(|mut error| {
            if network.har_status().is_some() {
                error.message += "; the recording goes on";
            }
            if matches!(error.code, Code::Timeout | Code::Cancelled) {
                error.hint("stop it again, with a longer timeoutMs")
            } else {
                error
            }
        })
    }
}

const USUAL_LIMIT: usize = 50;

impl Session {
    /// The latest requests of the call's tab, and those that belong to no tab. It starts nothing and waits for no page.
    pub fn requests(&self, filter: &RequestFilter, call: &Call) -> Result<Requests> {
        let Some(browser) = self.running() else { return Ok(Requests::default()) };
        let (log, dropped) = browser.driver.network()?.logged_requests();
        let tab = call.tab.or_else(|| browser.selected()).filter(|_| !filter.all_tabs).map(|tab| tab.to_string());
        // A closed tab is an error only if the log has none of its requests.
        if let Some(named) = call.tab.filter(|_| !log.iter().any(|it| tab.is_some() && it.entry.tab_id == tab)) {
            browser.check_open(named)?;
        }
        let (redactor, words) = (self.redactor(), filter.url.as_deref().map(str::to_lowercase));
        let matching: Vec<_> = log
            .iter()
            .filter(|it| tab.is_none() || it.entry.tab_id.is_none() || it.entry.tab_id == tab)
            .filter(|it| filter.types.is_empty() || filter.types.contains(&it.entry.resource_type))
            .filter(|it| filter.status.as_ref().is_none_or(|status| status.admits(it)))
            // The filter matches the masked URL. Otherwise a caller could guess a secret letter by letter.
            .filter(|it| words.as_ref().is_none_or(|words| masked_url(it, &redactor).to_lowercase().contains(words)))
            .collect();
        let omitted = matching.len().saturating_sub(filter.limit.unwrap_or(USUAL_LIMIT));
        let requests = matching.iter().skip(omitted).map(|it| logged(it, &redactor, MAX_LISTED_URL_CHARS)).collect();
        Ok(Requests { requests, omitted, dropped })
    }

    /// Adds their bodies to requests of the log, newest first, until they take up `max_chars`.
    pub async fn add_bodies(&self, requests: &mut [LoggedRequest], max_chars: usize, call: &Call) -> Result<()> {
        let Some(browser) = self.running() else { return Ok(()) };
        let (network, redactor, mut room) = (browser.driver.network()?, self.redactor(), max_chars);
        let (log, _) = network.logged_requests();
        for request in requests.iter_mut().rev() {
            let Some(exchange) = log.iter().find(|exchange| exchange.number == request.id.0) else { continue };
            let (posted, content) = (&exchange.entry.request.post_data, &exchange.entry.response.content);
            let mut notes = Vec::new();
            let mut show = |which: &str, body: Option<(&str, bool)>, mime_type: &str, room: &mut usize| {
                let (shown, note) = match body {
                    _ if *room == 0 => (None, Some("left out for lack of room".to_owned())),
                    None => (None, Some("unread by the page, too large, or no longer kept".to_owned())),
                    Some((_, false)) => (None, Some("not text".to_owned())),
                    Some((body, true)) => {
                        let (text, cut) = bodies::shown(body, mime_type, &redactor, *room);
                        (Some(text), cut)
                    }
                };
                *room -= shown.as_ref().map_or(0, |text| text.chars().count());
                notes.extend(note.map(|note| format!("{which} body: {note}")));
                shown
            };
            if let Some(posted) = posted {
                let body = Some((&*posted.text, posted.encoding.is_none())).filter(|(text, _)| !text.is_empty());
                request.bodies.request_body = show("request", body, &posted.mime_type, &mut room);
            }
            if exchange.ask_for_body.is_some() || content.size > 0 {
                let asked = async { Ok(if room > 0 { network.response_body(exchange).await } else { None }) };
                let body = self.on_browser(&browser, call, asked).await?;
                let body = body.as_ref().map(|(text, is_text)| (&**text, *is_text));
                request.bodies.response_body = show("response", body, &content.mime_type, &mut room);
            }
            request.bodies.body_notes = notes;
        }
        Ok(())
    }

    /// One request of any tab, with its headers.
    pub fn request(&self, id: RequestId) -> Result<RequestDetail> {
        let missing = || {
            Error::new(Code::InvalidArguments, format!("the log has no request {id}"))
                .hint("it keeps the latest 1000; list them with requests")
        };
        let (log, _) = self.running().ok_or_else(missing)?.driver.network()?.logged_requests();
        let exchange = log.iter().find(|exchange| exchange.number == id.0).ok_or_else(missing)?;
        let (sent, received) = (&exchange.entry.request.headers, &exchange.entry.response.headers);
        let redactor = self.redactor();
        Ok(RequestDetail {
            request: logged(exchange, &redactor, MAX_URL_CHARS),
            request_headers: headers(sent, &redactor, &self.config().outbound),
            response_headers: headers(received, &redactor, &self.config().outbound),
            omitted_headers: sent.len().saturating_sub(MAX_HEADERS) + received.len().saturating_sub(MAX_HEADERS),
        })
    }
}
