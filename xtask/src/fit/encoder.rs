//! The public sentence model from which the word vectors start, with its vectors kept on disk between runs.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use tabwire_targeting::fitting;

use super::mini_lm::{Embedding, MiniLm};
use crate::eval::targets::Example;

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

    /// Adds to each row how close its name is to the description, and how that compares with the other rows.
    pub(super) fn add_cosines(&self, example: &mut Example<'_>) -> Result<()> {
        let candidates = &example.query.candidates;
        let name = |id| {
            let candidate = &candidates[candidates.partition_point(|it| it.id < id)];
            fitting::wording(candidate).chars().take(80).collect::<String>().to_lowercase()
        };
        let names = example.sheet.rows.iter().map(|row| name(row.id));
        let texts: Vec<String> = names.chain([example.query.target.to_lowercase()]).collect();
        let vectors = self.embed(&texts.iter().map(String::as_str).collect::<Vec<_>>())?;
        let Some((asked, names)) = vectors.split_last() else { return Ok(()) };
        let cosines: Vec<f32> =
            names.iter().map(|name| asked.iter().zip(name.iter()).map(|(a, b)| a * b).sum()).collect();
        let best = cosines.iter().copied().fold(0.0, f32::max);
        let second = cosines.iter().copied().filter(|it| *it < best).fold(0.0, f32::max);
        for (row, cosine) in example.sheet.rows.iter_mut().zip(cosines) {
            row.features.extend([
                cosine,
                (cosine - 0.4).max(0.0) * 2.0,
                (best - cosine) * 2.0,
                (cosine - second).max(0.0) * 3.0,
            ]);
        }
        Ok(())
    }
}
