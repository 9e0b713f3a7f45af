//! The settings of a session.

mod backends;
mod guards;
#[cfg(not(feature = "local-ask"))]
mod no_answerer;
mod outbound;
mod session;

pub use backends::Backends;
pub use guards::{Guards, SiteConsent};
pub(crate) use outbound::Login;
pub use outbound::Outbound;
pub use session::{CaptureMode, Config, CookieConfig, DialogPolicy, HandOffConfig};
