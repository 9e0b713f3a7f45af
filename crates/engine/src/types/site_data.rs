//! Reading and changing the cookies and the storage of one site.

use serde::Serialize;

/// Which storage of the page's origin is meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StorageArea {
    /// `localStorage`.
    #[default]
    Local,
    /// The tab's `sessionStorage`.
    Session,
}

/// A cookie, or an item of storage.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SiteItem {
    /// Its name or key.
    pub name: String,
    /// Its value if that was asked for, masked and cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The length of its value.
    pub chars: usize,
    /// A cookie's attributes, as `Set-Cookie` spells them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attributes: Option<String>,
}
