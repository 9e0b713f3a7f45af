//! Providers of browsers that are launched on this machine.

mod hosted_browser;
mod shared;
mod single;

pub use hosted_browser::HostedBrowser;
pub use shared::SharedBrowser;
pub use single::Local;
