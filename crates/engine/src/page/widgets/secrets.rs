//! Keeps named secrets to the fields of their own domains, and keeps secrets and passwords out of results.

use tabwire_policy::{SecretError, Secrets};

use super::field::Field;
use crate::{
    page::{capture::Element, run::Page},
    types::{Code, Error, Result},
};

/// Text is searched for a secret's value only if the value is this long. A shorter one could occur by chance.
const MIN_TELLING_CHARS: usize = 8;

/// The text to type for `given`: the secret's value if `given` is `${NAME}`, or else `given` itself. It sends no input.
pub(crate) fn text_for<'t, 'a: 't>(page: &Page<'a>, field: Option<&Field>, given: &'t str) -> Result<&'t str> {
    let url = field.map_or("", |field| &field.element.capture.tree.document(field.element.id).url);
    let secrets = &page.tab.config.secrets;
    let refusal = |error: SecretError| match error {
        SecretError::Unset { .. } => {
            Error::new(Code::SecretRefused, error.to_string()).hint("set the variable of that name")
        }
        _ if field.is_none() => Error::new(Code::SecretRefused, "no field has the focus").hint("name the field"),
        _ => Error::new(Code::SecretRefused, format!("{error}, and this field is on {url}")),
    };
    // A caller that types a secret's literal value is restricted to the same domains as one that uses the placeholder.
    for (name, value) in secrets.values() {
        if value.is_some_and(|value| value.len() >= MIN_TELLING_CHARS && given.contains(value)) {
            secrets.reveal(&format!("${{{name}}}"), url).map_err(refusal)?;
        }
    }
    let revealed = secrets.reveal(given, url).map_err(refusal)?;
    match Secrets::placeholder(given) {
        // Typing the placeholder itself as a password would be a failed sign-in, and a few of those can lock an
        // account.
        Some(name) if revealed.is_none() && field.is_some_and(|field| field.secret) => {
            Err(Error::new(Code::SecretRefused, format!("no secret {name} is declared"))
                .hint(format!("set the variable {name}, and pass --secret {name}=DOMAIN")))
        }
        _ => Ok(revealed.unwrap_or(given)),
    }
}

/// Keeps `text` out of later results, now that it is about to go into `element`.
pub(crate) async fn conceal(page: &Page<'_>, field: &Field, element: &Element, given: &str, text: &str) -> Result<()> {
    if given != text {
        if element.key().document != field.element.key().document {
            return Err(
                Error::new(Code::SecretRefused, "the page changed before the secret was typed").hint("try again")
            );
        }
        page.tab.call_on::<()>(element.key(), "keepSecret", Vec::new()).await?;
    } else if field.secret && !text.is_empty() {
        page.tab.masks.lock().hide_typed(&element.capture.tree, element.id, text);
    }
    Ok(())
}
