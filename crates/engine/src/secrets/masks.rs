//! What a session's results must not show: keys, named secrets, imported cookies and passwords.

use std::{
    collections::{HashSet, VecDeque},
    sync::Arc,
};

use tabwire_policy::Redactor;
use tabwire_snapshot::{NodeId, NodeKey, Tree};
use url::Url;

use super::keys;
use crate::types::Config;

const PASSWORD: &str = "[password]";
/// Limits the passwords remembered from captures, because a page can keep filling its fields. Passwords that we typed
/// are all kept.
const MAX_SEEN_PASSWORDS: usize = 32;
const MAX_PASSWORD_BYTES: usize = 1024;
/// Shorter passwords are not masked even in a report, because they would match all over its text.
const MIN_REPORTED_CHARS: usize = 3;

/// What a password field holds.
#[derive(Clone, PartialEq)]
struct Password {
    field: NodeKey,
    value: String,
    /// The field's `name`, under which a form sends it.
    name: Option<String>,
    /// The URL that the field's form is submitted to, if the form uses GET and so puts the password in the query.
    sent_to: Option<Url>,
}

impl Password {
    fn of(tree: &Tree, id: NodeId, value: String) -> Self {
        let field = tree.node(id);
        let says = |id, name, word| tree.node(id).attribute(name).is_some_and(|it| it.eq_ignore_ascii_case(word));
        let form = tree.ancestors(id).find(|outer| tree.node(*outer).tag() == "form");
        let sent_to =
            form.filter(|form| says(id, "type", "password") && !says(*form, "method", "post")).and_then(|form| {
                let document = tree.document(form);
                match tree.node(form).attribute("action").filter(|action| !action.is_empty()) {
                    Some(action) => Url::parse(&document.base_url).ok()?.join(action).ok(),
                    None => Url::parse(&document.url).ok(),
                }
            });
        let name = field.attribute("name").filter(|name| !name.is_empty()).map(str::to_owned);
        Self { field: field.key(), value, name, sent_to: sent_to.filter(Url::has_host) }
    }

    /// Masking a password that pages also use as a word or a number would garble them and give it away.
    fn may_be_a_word(&self) -> bool {
        let shortest_masked = match &self.value {
            value if value.chars().all(char::is_alphabetic) => 12,
            value if value.chars().all(char::is_numeric) => 8,
            _ => 6,
        };
        self.value.len() < shortest_masked
    }

    fn add_to(&self, redactor: &mut Redactor) {
        if !self.may_be_a_word() {
            redactor.add(&self.value, PASSWORD);
        }
        let Some(name) = &self.name else { return };
        // A password that may be a word is still masked as `name=value`, the form that it has in a URL.
        if self.may_be_a_word() && !self.value.is_empty() {
            redactor.add_word(&format!("{name}={}", self.value), &format!("{name}={PASSWORD}"));
        }
        // Masking the query parameter also covers a value that a script fills in as the form is submitted.
        self.sent_to.iter().for_each(|url| redactor.add_parameter(url, name, PASSWORD));
    }
}

/// What results must not show. The redactors share their record of the masks that have been used.
#[derive(Clone, Default)]
pub(crate) struct Masks {
    /// The keys in our environment and settings.
    pub keys: Arc<Redactor>,
    /// The keys, the named secrets, the values passed to `hide`, and anything shaped like a credential.
    pub named: Arc<Redactor>,
    /// Everything in `named`, and the passwords that have been typed or seen in a field.
    pub all: Arc<Redactor>,
    /// Every text and key that has gone into a password field, also those that are too short to mask.
    pub passwords: HashSet<String>,
    typed: Vec<Password>,
    seen: VecDeque<Password>,
}

impl Masks {
    pub(crate) fn new(config: &Config) -> Self {
        let mut keys = Redactor::default();
        let mut named = keys.clone().and_credential_shapes();
        for (name, value) in config.secrets.values() {
            named.add(value.unwrap_or_default(), &format!("${{{name}}}"));
        }
        for (name, value) in keys::from_environment().into_iter().chain(config.guards.keys.0.iter().cloned()) {
            [&mut named, &mut keys].into_iter().for_each(|redactor| redactor.add(&value, &format!("[{name}]")));
        }
        let named = Arc::new(named);
        Self { keys: Arc::new(keys), all: Arc::clone(&named), named, ..Self::default() }
    }

    /// Shows `mask` in place of each of `values` in every later result, those of scripts too.
    pub(crate) fn hide<'v>(&mut self, values: impl IntoIterator<Item = &'v str>, mask: &str) {
        for value in values {
            Arc::make_mut(&mut self.named).add(value, mask);
        }
        self.rebuild();
    }

    /// Masks `text`, which is about to be typed into the password field `id`.
    pub(crate) fn hide_typed(&mut self, tree: &Tree, id: NodeId, text: &str) {
        self.passwords.insert(text.to_owned());
        let password = Password::of(tree, id, text.to_owned());
        if !self.typed.contains(&password) {
            self.typed.push(password);
            self.rebuild();
        }
    }

    /// Masks what the password fields of a new capture hold, whoever filled them.
    pub(crate) fn hide_passwords_in(&mut self, tree: &mut Tree) {
        let mut has_changed = false;
        for (id, mut value) in tree.take_passwords().into_iter().take(MAX_SEEN_PASSWORDS) {
            // A run of one character is a placeholder for a stored password, and a named secret already has its own
            // mask.
            let is_filler = value.chars().all(|letter| value.starts_with(letter));
            if is_filler || value.len() > MAX_PASSWORD_BYTES || !self.named.find(&value).is_empty() {
                value.clear();
            }
            let password = Password::of(tree, id, value);
            let is_useful = !password.value.is_empty() || password.sent_to.is_some();
            if is_useful && !self.seen.contains(&password) {
                // While a password is being typed, each capture sees a longer prefix. The earlier prefixes are dropped.
                self.seen.retain(|old| old.field != password.field || !password.value.starts_with(&old.value));
                self.seen.truncate(MAX_SEEN_PASSWORDS - 1);
                self.seen.push_front(password);
                has_changed = true;
            }
        }
        if has_changed {
            self.rebuild();
        }
    }

    fn rebuild(&mut self) {
        self.all = Arc::clone(&self.named);
        for password in self.typed.iter().chain(&self.seen) {
            password.add_to(Arc::make_mut(&mut self.all));
        }
    }

    pub(crate) fn for_results(&self) -> Arc<Redactor> {
        Arc::clone(&self.all)
    }

    /// The redactor for saved reports, which also masks the passwords that may be words. A report is kept and shared,
    /// and no model acts on it, so masking too much does no harm.
    pub(crate) fn for_report(&self) -> Arc<Redactor> {
        let mut redactor = Arc::clone(&self.all);
        for password in self.typed.iter().chain(&self.seen) {
            if password.may_be_a_word() && password.value.chars().count() >= MIN_REPORTED_CHARS {
                Arc::make_mut(&mut redactor).add_word(&password.value, PASSWORD);
            }
        }
        redactor
    }
}
