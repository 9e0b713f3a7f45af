//! Browsers behind a WebDriver server: a Firefox that we start, and any server by its address.

mod bidi;
mod capabilities;
mod firefox;
mod geckodriver;
mod remote;
mod server;

pub use firefox::{Firefox, FirefoxOptions};
pub use remote::{RemoteWebDriver, WebDriverOptions};
