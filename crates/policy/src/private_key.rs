//! Recognises files of private keys, by name and by content.

use std::{fs::File, io::Read, path::Path};

/// Enough for a key that follows a long chain of certificates.
const MAX_SEARCHED_BYTES: u64 = 256 << 10;
const SSH_NAMES: [&str; 4] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const EXTENSIONS: [&str; 7] = ["p12", "pfx", "p8", "pk8", "ppk", "jks", "keystore"];
/// The shortest run of base64 that is a key's body. Documentation that only names the header has none.
const MIN_BODY_CHARS: usize = 40;

/// Whether `path` has the name of a private key, or is a file that holds one.
pub(crate) fn is_private_key(path: &Path) -> bool {
    let mut start = Vec::new();
    // Read errors are ignored, because a file that cannot be read here cannot be uploaded either.
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(MAX_SEARCHED_BYTES).read_to_end(&mut start));
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    // Keynote's presentations are ZIP archives that end in `.key`.
    (has_key_name(&name) && !start.starts_with(b"PK\x03\x04")) || holds_binary_key(&start) || holds_text_key(&start)
}

fn has_key_name(name: &str) -> bool {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    match extension {
        "pub" => false,
        "key" => !stem.contains("pub"),
        "pem" | "der" if stem.contains("key") || stem.contains("priv") => !stem.contains("pub"),
        _ => {
            EXTENSIONS.contains(&extension)
                || SSH_NAMES.iter().any(|ssh| name.starts_with(ssh))
                || (name.starts_with("ssh_host_") && name.ends_with("_key"))
        }
    }
}

fn holds_binary_key(start: &[u8]) -> bool {
    // DER keys are a sequence that starts with a version number. Certificates and public keys have none there.
    let fields = match start {
        [0xfe, 0xed, 0xfe, 0xed, ..] => return true, // A Java key store.
        [0x30, 0x82, _, _, rest @ ..] | [0x30, 0x81, _, rest @ ..] | [0x30, ..=0x80, rest @ ..] => rest,
        _ => return false,
    };
    // PKCS #1 or #8, SEC 1, and PKCS #12.
    matches!(fields, [2, 1, 0, 0x02 | 0x30, ..] | [2, 1, 1, 0x04 | 0x30, ..] | [2, 1, 3, 0x30, ..])
}

fn holds_text_key(start: &[u8]) -> bool {
    let (text, ..) = encoding_rs::UTF_8.decode(start);
    let has_body = |after: &str| {
        let is_base64 = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/');
        // An encrypted key has a few header lines first.
        let near = &after[..after.floor_char_boundary(512)];
        near.split(|c| !is_base64(c)).any(|run| run.len() >= MIN_BODY_CHARS)
    };
    let headers =
        ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", "PRIVATE KEY ----", "Private-Lines:", "AGE-SECRET-KEY-"];
    let is_web_key = || text.trim_start().starts_with('{') && text.contains("\"kty\"") && text.contains("\"d\"");
    headers.iter().any(|header| text.split(header).skip(1).any(has_body)) || is_web_key()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_key(name: &str, content: impl AsRef<[u8]>) -> bool {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), content).unwrap();
        is_private_key(&folder.path().join(name))
    }

    #[test]
    fn keys_are_known_by_name() {
        for name in ["id_rsa", "ID_ED25519_sk", "id_rsa.bak", "a.P12", "tls.key", "privkey.pem", "ssh_host_rsa_key"] {
            assert!(is_key(name, "x") && is_private_key(Path::new(name)), "{name}");
        }
        for name in ["id_rsa.pub", "cert.pem", "public_key.pem", "keys.txt", "id_card.png", "monkey"] {
            assert!(!is_key(name, "x"), "{name}");
        }
        assert!(!is_key("talk.key", b"PK\x03\x04"));
    }

    #[test]
    fn keys_are_known_by_content_under_any_name() {
        let body = "Ab0+".repeat(16);
        let pem = |kind: &str| format!("-----BEGIN {kind}-----\n{body}\n-----END {kind}-----\n");
        for text in [
            pem("OPENSSH PRIVATE KEY"),
            pem("PGP PRIVATE KEY BLOCK"),
            pem("CERTIFICATE").repeat(200) + &pem("EC PRIVATE KEY"),
            format!("{{\"private_key\": {:?}}}", pem("PRIVATE KEY")),
            format!("PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-Lines: 1\n{body}"),
            format!("AGE-SECRET-KEY-1{}", "Q".repeat(58)),
            r#"{"kty": "OKP", "x": "a", "d": "b"}"#.to_owned(),
        ] {
            assert!(is_key("notes.txt", &text), "{text}");
        }
        let utf16 = format!("\u{feff}{}", pem("PRIVATE KEY"));
        assert!(is_key("notes.txt", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()));
        assert!(is_key("blob", b"\x30\x82\x04\xbd\x02\x01\x00\x30\x0d"));

        assert!(!is_key("blob", b"\x30\x82\x04\xbd\x30\x82\x03\x00"));
        for text in [&pem("CERTIFICATE"), &pem("PUBLIC KEY"), "It starts with -----BEGIN PRIVATE KEY-----, then..."] {
            assert!(!is_key("notes.txt", text), "{text}");
        }
    }
}
