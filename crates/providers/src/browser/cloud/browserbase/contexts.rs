//! The contexts that were made here, and the profile name that each belongs to. The service has no list of them.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use url::Url;

use crate::browser::{
    cloud::{moment::Moment, private, service::Id},
    error::{ProviderError, ProviderErrorKind},
};

const MAX_NAME_CHARS: usize = 128;
const MAX_LISTED: usize = 20;

pub(super) struct Contexts {
    folder: PathBuf,
    /// A context id from the settings. It is accepted without a record, because it was created elsewhere.
    known: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Context {
    id: Id,
    name: Option<String>,
    profile: Option<String>,
    created_at: Moment,
}

impl Context {
    fn is_called(&self, wanted: &str) -> bool {
        self.id.as_str() == wanted
            || self.name.as_ref().is_some_and(|name| name.to_lowercase() == wanted.to_lowercase())
    }
}

impl Contexts {
    /// The folder's name does not depend on the API key, so that contexts are still found after the key is rotated.
    pub(super) fn new(state_dir: &Path, base: &Url, known: Option<String>) -> Self {
        let name = format!("browserbase-contexts-{}", private::fingerprint(&[base.as_str().trim_end_matches('/')]));
        Self { folder: state_dir.join("clouds").join(name), known }
    }

    /// The id of `profile`'s context with this id or name.
    pub(super) fn find(&self, wanted: &str, profile: Option<&str>) -> Result<Id, ProviderError> {
        let (own, others): (Vec<_>, Vec<_>) = self.all()?.into_iter().partition(|it| it.profile.as_deref() == profile);
        if let Some(context) = own.iter().find(|context| context.is_called(wanted.trim())) {
            return Ok(context.id.clone());
        }
        if others.iter().any(|context| context.is_called(wanted.trim())) {
            let message = format!("the context {wanted:?} belongs to another profile");
            return Err(ProviderError::new(ProviderErrorKind::ContextProfile, message));
        }
        if let Some(id) = self.known.clone().filter(|known| known == wanted).and_then(|known| known.try_into().ok()) {
            return Ok(id);
        }
        let listed =
            own.iter().take(MAX_LISTED).map(|it| format!("{:?}", it.name.as_deref().unwrap_or(it.id.as_str())));
        let hint = match listed.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => "make one with context_create".to_owned(),
            some => format!("use one of {some}, or make one with context_create"),
        };
        Err(ProviderError::new(ProviderErrorKind::ContextNotFound, format!("there is no context {wanted:?}"))
            .hint(hint))
    }

    /// Checks in advance for anything that would make [`add`](Self::add) fail after the service has created the
    /// context.
    pub(super) fn prepare(&self, name: Option<&str>, profile: Option<&str>) -> Result<(), ProviderError> {
        tabwire_private::create_dir_all(&self.folder).map_err(|error| private::unusable(&self.folder, &error))?;
        let Some(name) = name else { return Ok(()) };
        let invalid = |problem: String| ProviderError::new(ProviderErrorKind::Invalid, problem);
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || name.contains(char::is_control) {
            return Err(invalid(format!("a context's name is 1 to {MAX_NAME_CHARS} characters on one line")));
        }
        if self.all()?.iter().any(|context| context.profile.as_deref() == profile && context.is_called(name)) {
            return Err(invalid(format!("there is a context {name:?} already")).hint("start with it as contextId"));
        }
        Ok(())
    }

    pub(super) fn add(&self, id: &Id, name: Option<&str>, profile: Option<&str>) -> Result<(), ProviderError> {
        let (name, profile) = (name.map(str::to_owned), profile.map(str::to_owned));
        let path = self.folder.join(format!("{}.json", private::fingerprint(&[id.as_str()])));
        private::write(&path, &Context { id: id.clone(), name, profile, created_at: Moment::now() }).map_err(|error| {
            private::unusable(&path, &error)
                .hint(format!("the context {id} was made; the contextId setting can name it"))
        })
    }

    fn all(&self) -> Result<Vec<Context>, ProviderError> {
        let paths = private::list(&self.folder).map_err(|error| private::unusable(&self.folder, &error))?;
        let read = |path: &PathBuf| private::read(path).map_err(|error| private::unusable(path, &error)).transpose();
        paths.iter().filter_map(read).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_of_version_1_opens_whole() {
        let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/1/context.json");
        let context: Context = private::read(&stored).unwrap().unwrap();
        assert!(context.is_called("context-1") && context.is_called("mail"));
        assert_eq!(context.profile.as_deref(), Some("work"));
    }
}
