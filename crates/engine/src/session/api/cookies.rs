//! What the methods that import and save cookies share.

use tabwire_cookies::Error as CookieError;
use tabwire_providers::Tenancy;

use crate::{
    driver::capabilities::CookieJar,
    session::browser::Browser,
    types::{Call, Code, Error, Result},
};

impl From<CookieError> for Error {
    fn from(error: CookieError) -> Self {
        let with = |code| Self::new(code, error.to_string());
        let explained = match error {
            #[cfg(feature = "cookie-stores")]
            CookieError::NotInstalled(_) | CookieError::UnknownProfile { .. } => with(Code::BrowserNotInstalled),
            #[cfg(feature = "cookie-stores")]
            CookieError::Ambiguous(_) => with(Code::CookieProfileAmbiguous),
            #[cfg(feature = "cookie-stores")]
            CookieError::NotFound(_) => with(Code::CookiesNotFound).hint(
                "ask the user to sign in there, or name another profile or a file; \
                 a browser takes up to 30 s to store a new login",
            ),
            CookieError::Forbidden { .. } => with(Code::FileError).hint(
                "ask the user to allow it for the terminal or editor that runs tabwire (on macOS, under Privacy & \
                 Security in System Settings), or to export a cookie file",
            ),
            CookieError::Unreadable { .. } => {
                with(Code::FileError).hint("ask the user to close that browser, or to export a cookie file")
            }
            _ => with(Code::InvalidArguments),
        };
        explained.caused_by(error)
    }
}

/// Runs file and database work off the runtime's threads, within the call's time.
pub(super) async fn blocking<T: Send + 'static>(
    call: &Call,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(work);
    call.bound(async { done.await.map_err(|error| Error::new(Code::Internal, error.to_string()))? }).await
}

/// The browser's cookie jar. It is refused for an attached browser, whose cookies are the user's own.
pub(super) fn own_jar<'b>(browser: &'b Browser, action: &str) -> Result<&'b dyn CookieJar> {
    let jar = browser.driver.cookie_jar()?;
    if browser.driver.capabilities().tenancy == Tenancy::Guest {
        return Err(Error::new(Code::Unsupported, format!("{action} is refused in an attached browser"))
            .hint("its cookies are its owner's; use a browser that tabwire starts"));
    }
    Ok(jar)
}
