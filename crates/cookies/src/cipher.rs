//! Chromium's ways of encrypting a cookie's value.

use std::num::NonZeroU32;

use aes::cipher::{BlockModeDecrypt, KeyIvInit, block_padding::Pkcs7};
use ring::{aead, digest, pbkdf2};
use zeroize::Zeroizing;

use crate::Secret;

const SALT: &[u8] = b"saltysalt";
const CBC_IV: [u8; 16] = [b' '; 16];
const LINUX_ROUNDS: NonZeroU32 = NonZeroU32::MIN;
const MAC_ROUNDS: NonZeroU32 = NonZeroU32::MIN.saturating_add(1002);
/// The length of `v10` and its like.
const PREFIX: usize = 3;

/// A decryption key, which is zeroed on drop. It is kept on the heap, so that moving it leaves no copy behind.
pub(crate) enum Key {
    Cbc(Zeroizing<Vec<u8>>),
    Gcm(Zeroizing<Vec<u8>>),
}

impl Key {
    pub(crate) fn linux(password: &[u8]) -> Self {
        Self::derive(password, LINUX_ROUNDS)
    }

    pub(crate) fn mac(password: &[u8]) -> Self {
        Self::derive(password, MAC_ROUNDS)
    }

    fn derive(password: &[u8], rounds: NonZeroU32) -> Self {
        let mut key = Zeroizing::new(vec![0; 16]);
        pbkdf2::derive(pbkdf2::PBKDF2_HMAC_SHA1, rounds, SALT, password, &mut key);
        Self::Cbc(key)
    }

    /// Decrypts a cookie's value, or returns `None` if this is the wrong key.
    pub(crate) fn open(&self, blob: &[u8], bound_host: Option<&str>) -> Option<Secret> {
        let mut buffer = Zeroizing::new(blob.get(PREFIX..)?.to_vec());
        let plain: &[u8] = match self {
            Self::Cbc(key) => {
                let cipher = cbc::Decryptor::<aes::Aes128>::new_from_slices(key, &CBC_IV).ok()?;
                cipher.decrypt_padded::<Pkcs7>(&mut buffer).ok()?
            }
            Self::Gcm(key) => {
                let cipher = aead::LessSafeKey::new(aead::UnboundKey::new(&aead::AES_256_GCM, key).ok()?);
                let (nonce, sealed) = buffer.split_first_chunk_mut()?;
                cipher.open_in_place(aead::Nonce::assume_unique_for_key(*nonce), aead::Aad::empty(), sealed).ok()?
            }
        };
        let value = match bound_host {
            Some(host) => plain.strip_prefix(digest::digest(&digest::SHA256, host.as_bytes()).as_ref())?,
            None => plain,
        };
        // Without the host hash, a wrong key passes the padding check once in 256 times, so also require printable
        // text.
        str::from_utf8(value).ok().filter(|text| !text.contains(|it: char| it.is_ascii_control())).map(Secret::from)
    }
}
