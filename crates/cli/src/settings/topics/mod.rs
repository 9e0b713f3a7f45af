//! Every setting, by topic.

pub(crate) mod backends;
mod cookies;
mod emulation;
pub(crate) mod general;
pub(crate) mod guards;
pub(crate) mod hosted;
pub(crate) mod local;
pub(crate) mod profiles;
pub(crate) mod secrets;
pub(crate) mod sessions;
pub(crate) mod webdriver;

use std::sync::LazyLock;

use super::setting::Setting;
use general::GENERAL;

/// Every setting, in the order in which they are applied and listed.
pub(crate) static SETTINGS: LazyLock<Vec<&Setting>> = LazyLock::new(|| {
    let topics: [&[Setting]; 8] = [
        &GENERAL,
        &emulation::SETTINGS,
        &guards::SETTINGS,
        &cookies::SETTINGS,
        &backends::SETTINGS,
        &profiles::SETTINGS,
        &webdriver::SETTINGS,
        &sessions::SETTINGS,
    ];
    topics.into_iter().flatten().collect()
});
