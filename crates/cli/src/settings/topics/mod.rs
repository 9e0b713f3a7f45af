//! Every setting, by topic.

pub(crate) mod backends;
pub(crate) mod consent;
mod cookies;
mod emulation;
pub(crate) mod general;
mod guards;
pub(crate) mod hosted;

pub(crate) mod profiles;
pub(crate) mod secrets;
pub(crate) mod sessions;
pub(crate) mod webdriver;

use std::sync::LazyLock;

use super::setting::Setting;

/// The settings as the manual has them: each inner list is one of its tables.
pub(super) static TABLES: [&[&[Setting]]; 5] = [
    &[general::SETTINGS],
    &[emulation::SETTINGS],
    &[guards::SETTINGS, consent::SETTINGS, cookies::SETTINGS],
    &[backends::SETTINGS, profiles::SETTINGS, webdriver::SETTINGS],
    &[sessions::SETTINGS],
];

/// Every setting, in the order in which they are applied and listed.
pub(crate) static SETTINGS: LazyLock<Vec<&Setting>> =
    LazyLock::new(|| TABLES.into_iter().flatten().copied().flatten().collect());
