//! The keys in our own environment, which no page may get and no result may show.

use tabwire_policy::{Redactor, Secrets, holds_credential, is_secret, is_secret_name, looks_generated};

use crate::types::{Code, Error, Result};

/// A shorter value is not treated as a key. It is a switch or a placeholder, such as the `ollama` that some clients
/// need.
const MIN_CHARS: usize = 8;
const MIN_BARE_KEY_CHARS: usize = 20;

/// The variables that hold a key, by name and value.
pub(crate) fn from_environment() -> Vec<(String, String)> {
    let variables = std::env::vars_os();
    let variables = variables.filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    variables.map(|(name, value)| (name, value.trim().to_owned())).filter(|(name, value)| is_key(name, value)).collect()
}

fn is_key(name: &str, value: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let (kind, last) = name.rsplit_once('_').unwrap_or(("", &name));
    let is_named_so = match last {
        // A name such as `PROJECT_KEY` or `CACHE_KEY` need not hold a secret, so the value has to look like one.
        "KEY" if !is_secret_name(&format!("{}KEY", kind.rsplit('_').next().unwrap_or(kind))) => {
            looks_generated(value) && !value.contains('/') || value.len() >= MIN_BARE_KEY_CHARS && is_one_token(value)
        }
        "PAT" => is_secret("token", value),
        // Password variables are not included, and need `--secret`. A password may be an ordinary word such as
        // `postgres`, and its owner may want it typed.
        _ => {
            ["KEY", "TOKEN", "SECRET"].iter().any(|end| last.ends_with(end))
                && is_secret_name(last)
                && is_secret(&name, value)
        }
    };
    // The session key is only a label that the user chose, and public or publishable keys are not secret.
    let is_open = name == "TABWIRE_SESSION_KEY" || name.contains("PUBLIC") || name.contains("PUBLISHABLE");
    is_named_so && !is_open && value.chars().count() >= MIN_CHARS && !std::path::Path::new(value).is_file()
}

/// Whether the value is hexadecimal, a UUID or base64, as opposed to a path.
fn is_one_token(value: &str) -> bool {
    let is_hex = value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    is_hex || (looks_generated(value) && !value.contains('.') && value.contains(char::is_uppercase))
}

/// Refuses text that holds a mask from an earlier result. The page would take the mask in place of the real value.
pub(crate) fn check_unmasked(masks: &Redactor, text: &str) -> Result<()> {
    let Some(mask) = masks.used_mask_in(text) else { return Ok(()) };
    let mut error = Error::new(Code::SecretRefused, format!("the text holds {mask}, which stands for a hidden value"))
        .hint("leave that part as it is: add to a field with type, or follow a link with click");
    error.input_sent = Some(false);
    Err(error)
}

/// Refuses text for a page that holds one of `keys`, anything shaped like a key, or a mask.
pub(crate) fn check_text(keys: &Redactor, text: &str) -> Result<()> {
    // On its own, `${NAME}` asks for the secret to be typed.
    if Secrets::placeholder(text).is_none() {
        check_unmasked(keys, text)?;
    }
    let problem = if keys.redact(text) != text {
        "holds a key from tabwire's environment"
    } else if holds_credential(text) {
        "looks like an API key or an access token"
    } else {
        return Ok(());
    };
    let mut error = Error::new(Code::SecretRefused, format!("the text {problem}"))
        .hint("to type a key on its own site, the user passes --secret NAME=DOMAIN, and you type ${NAME}");
    error.input_sent = Some(false);
    Err(error)
}

#[cfg(test)]
mod tests {
    use super::is_key;

    #[test]
    fn a_key_is_known_by_its_name() {
        for name in ["OPENAI_API_KEY", "CLOUDFLARE_API_TOKEN", "aws_secret_access_key", "CLIENT_SECRET", "TOKEN"] {
            assert!(is_key(name, "0123-4567") && !is_key(name, "ollama"), "{name}");
        }
        for name in ["MONKEY", "KEY_LAYOUT", "TABWIRE_SESSION_KEY", "SSH_PUBLIC_KEY", "TABWIRE_MODEL_INPUT_TOKENS"] {
            assert!(!is_key(name, "0123-4567"), "{name}");
        }
        for value in ["PLATFORM", "PLATFORM-1234", "created_at", "reports/2024/q3.csv", "linux-node-20-modules"] {
            assert!(!is_key("JIRA_PROJECT_KEY", value), "{value}");
        }
        for value in ["9f8e7d6c5b4a39281716", "3f2504e0-4f89-41d3-9a0c-0305e82c3301", "Zx81Qm4L/p0Vt7Rb2Nc9K+a="] {
            assert!(is_key("MAPS_KEY", value), "{value}");
        }
        assert!(!is_key("OPENAI_API_KEY", "not-needed") && !is_key("USE_TOKEN", "disabled"));
        assert!(!is_key("TLS_KEY", concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")));
    }
}
