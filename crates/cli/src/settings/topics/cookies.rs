//! The import of cookies.

use crate::settings::setting::{Setting, Shape, text};

pub(super) static SETTINGS: &[Setting] =
    &[Setting::new("allowCookieImport", "allow-cookie-import", "BOOL", Shape::Switch, |settings, values| {
        settings.config.cookies.allow_import = text(values) == "true";
        Ok(())
    })
    .help("Let cookie_import take cookies from your browsers and from files without asking")
    .library_default(|config| config.cookies.allow_import.to_string())];
