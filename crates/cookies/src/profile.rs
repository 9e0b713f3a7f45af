//! Finds the profiles in a browser's folders.

use std::{
    collections::HashMap,
    fmt, fs,
    path::{Path, PathBuf},
};

use configparser::ini::Ini;
use serde::Deserialize;

use crate::{Browser, Computer, Domains, Error, computer::entries, store};

/// Chromium's own, which hold nobody's logins.
const INTERNAL_FOLDERS: [&str; 2] = ["System Profile", "Guest Profile"];

/// One profile of one browser.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// Whose it is.
    pub browser: Browser,
    /// Its folder's name, such as `Default`, with a number if another install of the browser has that too.
    pub id: String,
    /// What the browser calls it.
    pub name: String,
    pub(crate) database: PathBuf,
    /// The folder that holds the browser's profiles.
    pub(crate) root: PathBuf,
}

impl Profile {
    /// How many unexpired cookies it has for these domains. Nothing is decrypted. It blocks.
    ///
    /// # Errors
    /// If its store cannot be read.
    pub fn live_cookies(&self, domains: &Domains) -> Result<usize, Error> {
        Ok(store::read(self, domains)?.count())
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {:?}", self.browser, self.id)?;
        if self.name == self.id { Ok(()) } else { write!(out, " (named {:?})", self.name) }
    }
}

pub(crate) fn find(computer: &Computer, browser: Browser) -> Vec<Profile> {
    let mut profiles: Vec<Profile> = Vec::new();
    for root in computer.roots(browser) {
        let (names, others, stores): (_, _, &[&str]) = match browser {
            Browser::Firefox => (firefox_names(&root), entries(&root.join("Profiles")), &["cookies.sqlite"]),
            // Opera keeps its one profile in the top folder.
            _ => (chromium_names(&root), vec![root.clone()], &["Cookies", "Network/Cookies"]),
        };
        let mut named: Vec<_> = names.keys().cloned().collect();
        named.sort();
        for folder in [entries(&root), others, named].concat() {
            let folder_name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let Some(database) = newest(&folder, stores) else { continue };
            // The top folder's own `Network` is not a profile.
            let is_internal = INTERNAL_FOLDERS.contains(&&*folder_name) || folder == root.join("Network");
            if is_internal || profiles.iter().any(|profile| profile.database == database) {
                continue;
            }
            let (mut id, mut namesakes) = (folder_name.clone(), 1);
            while profiles.iter().any(|profile| profile.id == id) {
                namesakes += 1;
                id = format!("{folder_name}-{namesakes}");
            }
            let name = names.get(&folder).cloned().unwrap_or_else(|| id.clone());
            profiles.push(Profile { browser, id, name, database, root: root.clone() });
        }
    }
    profiles
}

/// The most recently modified store, because a browser that has moved its store may have left the old one behind.
fn newest(folder: &Path, stores: &[&str]) -> Option<PathBuf> {
    let existing = stores.iter().flat_map(|store| fs::canonicalize(folder.join(store))).filter(|path| path.is_file());
    existing.max_by_key(|path| path.metadata().and_then(|metadata| metadata.modified()).ok())
}

/// The parts of Chromium's `Local State` that matter here.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct LocalState {
    profile: ProfileList,
    pub(crate) os_crypt: OsCrypt,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ProfileList {
    info_cache: HashMap<String, ProfileInfo>,
}

#[derive(Deserialize)]
struct ProfileInfo {
    name: Option<String>,
}

#[derive(Default, Deserialize)]
pub(crate) struct OsCrypt {
    pub(crate) encrypted_key: Option<String>,
}

impl LocalState {
    pub(crate) fn read(root: &Path) -> Self {
        let bytes = fs::read(root.join("Local State")).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }
}

fn chromium_names(root: &Path) -> HashMap<PathBuf, String> {
    let listed = LocalState::read(root).profile.info_cache;
    listed.into_iter().filter_map(|(folder, info)| Some((root.join(folder), info.name?))).collect()
}

/// A path in `profiles.ini` is absolute if the profile is kept elsewhere.
fn firefox_names(root: &Path) -> HashMap<PathBuf, String> {
    let mut ini = Ini::new();
    ini.set_inline_comment_symbols(Some(&[]));
    let sections = ini.load(root.join("profiles.ini")).unwrap_or_default();
    let named =
        |mut keys: HashMap<String, Option<String>>| Some((root.join(keys.remove("path")??), keys.remove("name")??));
    sections.into_values().filter_map(named).collect()
}
