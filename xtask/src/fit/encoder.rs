//! The public sentence model from which the word vectors start, with its vectors kept on disk between runs.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;

use super::mini_lm::{Embedding, MiniLm};

pub(super) const DIMENSIONS: usize = 384;

pub(super) struct Encoder {
    model: MiniLm,
    known: RefCell<HashMap<String, Embedding>>,
}

/// The file is a series of a vector, its text and a NUL.
fn file() -> PathBuf {
    crate::root().join("target/corpus/sentences.bin")
}

impl Encoder {
    pub(super) fn new() -> Result<Self> {
        let bytes = std::fs::read(file()).unwrap_or_default();
        let (mut rest, mut known) = (bytes.as_slice(), HashMap::new());
        while let Some((vector, tail)) = rest.split_at_checked(DIMENSIONS * 4) {
            let Some(end) = tail.iter().position(|byte| *byte == 0) else { break };
            let vector = vector.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
            known.insert(String::from_utf8_lossy(&tail[..end]).into_owned(), vector);
            rest = &tail[end + 1..];
        }
        Ok(Self { model: MiniLm::load()?, known: RefCell::new(known) })
    }

    pub(super) fn save(&self) -> Result<()> {
        let mut bytes = Vec::new();
        for (text, vector) in self.known.borrow().iter().filter(|(text, _)| !text.contains('\0')) {
            bytes.extend(vector.iter().flat_map(|part| part.to_le_bytes()).chain(text.bytes()).chain([0]));
        }
        Ok(std::fs::write(file(), bytes)?)
    }

    pub(super) fn embed(&self, texts: &[&str]) -> Result<Vec<Embedding>> {
        let mut known = self.known.borrow_mut();
        let missing: Vec<&str> = texts.iter().copied().filter(|text| !known.contains_key(*text)).collect();
        if !missing.is_empty() {
            known.extend(missing.iter().map(|text| text.to_string()).zip(self.model.encode(&missing)?));
        }
        Ok(texts.iter().map(|text| known[*text].clone()).collect())
    }
}
