//! An HTTP login that is given in an address.

use tokio::time::Instant;
use url::Url;

use super::navigate::arrive;
use crate::{
    page::run::Page,
    types::{LoadState, Login, Result},
};

/// Hands the address's login to the driver, and gives the address without it.
///
/// The login has to be removed, because the browser refuses to `fetch` a relative URL from a page whose own URL
/// contains credentials.
pub(crate) async fn without_login(page: &Page<'_>, url: &Url) -> Result<Url> {
    let Some(login) = Login::of(url) else { return Ok(url.clone()) };
    Ok(if page.tab.driver.add_login(url, login).await? { bare(url) } else { url.clone() })
}

/// The fallback for a driver that cannot answer authentication challenges. The browser remembers the login once the
/// page has loaded, so the page is opened again without it. Returns the start time of the last navigation.
pub(crate) async fn shed_login(page: &Page<'_>, url: &Url, began: Instant) -> Result<Instant> {
    if Login::of(url).is_none() {
        return Ok(began);
    }
    arrive(page, began, LoadState::Commit).await?;
    let here = page.tab.state(|tab| Url::parse(&tab.main.url))?;
    let Some(here) = here.ok().filter(|here| here.origin() == url.origin()) else { return Ok(began) };
    let again = Instant::now();
    page.tab.driver.navigate(page.tab.id, &bare(&here)).await?;
    page.waiter.commit_to_input();
    Ok(again)
}

fn bare(url: &Url) -> Url {
    let mut bare = url.clone();
    // These fail only for an address that cannot have a login.
    let _ = (bare.set_username(""), bare.set_password(None));
    bare
}
