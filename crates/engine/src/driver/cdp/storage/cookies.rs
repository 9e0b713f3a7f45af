//! Reads and writes the browser's cookies.

use std::collections::HashSet;

use async_trait::async_trait;
use futures::future::join_all;
use percent_encoding::percent_decode_str;
use tabwire_cdp_wire::{
    client::CallError,
    protocol::{
        network::{self, CookieParam, CookiePartitionKey, CookiePriority, CookieSameSite},
        storage,
    },
};
use tabwire_cookies::{Cookie, Partition, Priority, SameSite};

use crate::{
    driver::{
        capabilities::CookieJar,
        cdp::{client::Cdp, failures::failure},
    },
    types::Result,
};

/// The key by which a cookie is matched with the browser's copy. The path is decoded, because the browser
/// percent-encodes it.
fn identity(cookie: &Cookie) -> (String, Vec<u8>, &Option<Partition>, &str, &str) {
    let path = percent_decode_str(&cookie.path).collect();
    (cookie.domain(), path, &cookie.partition, &cookie.name, cookie.value.expose())
}

fn to_wire(cookie: &Cookie) -> CookieParam {
    // A domain without a leading dot makes the browser store a host-only cookie.
    let mut wire = CookieParam::new(&cookie.name, cookie.value.expose()).domain(cookie.domain()).path(&cookie.path);
    (wire.secure, wire.http_only, wire.expires) = (Some(cookie.secure), Some(cookie.http_only), cookie.expires);
    wire.same_site = match cookie.same_site {
        SameSite::None => Some(CookieSameSite::None),
        SameSite::Lax => Some(CookieSameSite::Lax),
        SameSite::Strict => Some(CookieSameSite::Strict),
        _ => None,
    };
    wire.priority = match cookie.priority {
        Priority::Low => Some(CookiePriority::Low),
        Priority::High => Some(CookiePriority::High),
        _ => None,
    };
    wire.partition_key =
        cookie.partition.as_ref().map(|it| CookiePartitionKey::new(&it.top_level_site, it.has_cross_site_ancestor));
    wire
}

/// `None` for a cookie that no other browser could be given, such as one in the partition of a sandboxed frame.
fn from_wire(wire: network::Cookie) -> Option<Cookie> {
    if wire.partition_key_opaque == Some(true) {
        return None;
    }
    let mut cookie = Cookie::new(&wire.domain, wire.name, wire.value)?;
    (cookie.path, cookie.secure, cookie.http_only) = (wire.path, wire.secure, wire.http_only);
    cookie.expires = Some(wire.expires).filter(|_| !wire.session);
    cookie.same_site = match wire.same_site {
        Some(CookieSameSite::None) => SameSite::None,
        Some(CookieSameSite::Lax) => SameSite::Lax,
        Some(CookieSameSite::Strict) => SameSite::Strict,
        _ => SameSite::Unspecified,
    };
    if let Some(key) = wire.partition_key {
        cookie.partition = Some(Partition::new(&key.top_level_site, key.has_cross_site_ancestor)?);
    }
    Some(cookie)
}

#[async_trait]
impl CookieJar for Cdp {
    async fn cookies(&self) -> Result<Vec<Cookie>> {
        let mut command = storage::GetCookies::new();
        command.browser_context_id = self.shared.context.get().cloned();
        Ok(self.ask_browser(&command).await?.cookies.into_iter().filter_map(from_wire).collect())
    }

    async fn set_cookies<'c>(&self, cookies: &'c [Cookie]) -> Result<Vec<&'c Cookie>> {
        self.shared.routes.lock().may_have_signed_in = true;
        // Each cookie gets its own command, because one invalid cookie would make a whole list fail.
        let replies = cookies.iter().map(|cookie| {
            let mut command = storage::SetCookies::new(vec![to_wire(cookie)]);
            command.browser_context_id = self.shared.context.get().cloned();
            self.connection.send(None, &command)
        });
        let mut accepted = Vec::new();
        for (cookie, reply) in cookies.iter().zip(join_all(replies).await) {
            match reply {
                Ok(_) => accepted.push(cookie),
                Err(CallError::Remote { .. }) => {}
                Err(error) => return Err(failure::<storage::SetCookies>(error)),
            }
        }
        let stored = self.cookies().await?;
        let stored: HashSet<_> = stored.iter().map(identity).collect();
        accepted.retain(|cookie| stored.contains(&identity(cookie)));
        Ok(accepted)
    }

    fn may_have_signed_in(&self) -> bool {
        self.shared.routes.lock().may_have_signed_in
    }
}
