//! Sentence embeddings: the trait that a model implements, and a cache in front of it.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use parking_lot::Mutex;

/// A vector of length 1.
pub type Embedding = Arc<[f32]>;

/// Turns texts into vectors that lie close together when the texts mean much the same.
pub trait Embedder: Send + Sync {
    /// The model's name.
    fn name(&self) -> &str;

    /// One unit vector for each text, in order. It may block, for long on first use: call it off async threads.
    fn embed(&self, texts: &[&str]) -> Result<Vec<Embedding>, EmbedError>;
}

impl<E: Embedder + ?Sized> Embedder for Arc<E> {
    fn name(&self) -> &str {
        (**self).name()
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Embedding>, EmbedError> {
        (**self).embed(texts)
    }
}

/// Why there are no embeddings.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EmbedError {
    /// The model could not be fetched or loaded.
    #[error("{0}")]
    Unavailable(String),
    /// The model is there, but did not run.
    #[error("the model failed: {0}")]
    Failed(String),
}

/// The cosine of two unit vectors.
pub fn similarity(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// An [`Embedder`] that remembers recent texts.
pub struct CachedEmbedder<E> {
    inner: E,
    capacity: usize,
    generations: Mutex<Generations>,
}

/// The two halves of the cache. When the young half is full, the old half is dropped. A text that is used moves to the
/// young half.
#[derive(Default)]
struct Generations {
    young: HashMap<String, Embedding>,
    old: HashMap<String, Embedding>,
}

impl<E: Embedder> CachedEmbedder<E> {
    /// Keeps at most `capacity` vectors, and at least two.
    pub fn new(inner: E, capacity: usize) -> Self {
        Self { inner, capacity, generations: Mutex::default() }
    }

    fn recall(&self, text: &str) -> Option<Embedding> {
        let mut generations = self.generations.lock();
        if let Some(vector) = generations.young.get(text) {
            return Some(vector.clone());
        }
        let vector = generations.old.remove(text)?;
        drop(generations);
        self.remember(text, vector.clone());
        Some(vector)
    }

    fn remember(&self, text: &str, vector: Embedding) {
        let mut generations = self.generations.lock();
        if generations.young.len() >= self.capacity / 2 {
            generations.old = std::mem::take(&mut generations.young);
        }
        generations.young.insert(text.to_owned(), vector);
    }
}

impl<E: Embedder> Embedder for CachedEmbedder<E> {
    fn name(&self) -> &str {
        self.inner.name()
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Embedding>, EmbedError> {
        let known: Vec<_> = texts.iter().map(|text| self.recall(text)).collect();
        let mut seen = HashSet::new();
        let unknown = texts.iter().zip(&known).filter(|(text, vector)| vector.is_none() && seen.insert(**text));
        let missing: Vec<&str> = unknown.map(|(text, _)| *text).collect();
        let vectors = if missing.is_empty() { Vec::new() } else { self.inner.embed(&missing)? };
        let fresh: HashMap<&str, Embedding> = missing.into_iter().zip(vectors).collect();
        fresh.iter().for_each(|(text, vector)| self.remember(text, vector.clone()));
        let vectors = texts.iter().zip(known).map(|(text, vector)| vector.or_else(|| fresh.get(text).cloned()));
        vectors.collect::<Option<_>>().ok_or_else(|| EmbedError::Failed("it returned too few vectors".into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Lengths(Mutex<Vec<String>>);

    impl Embedder for Lengths {
        fn name(&self) -> &str {
            "lengths"
        }

        fn embed(&self, texts: &[&str]) -> Result<Vec<Embedding>, EmbedError> {
            self.0.lock().extend(texts.iter().map(|text| text.to_string()));
            Ok(texts.iter().map(|text| [text.len() as f32].into()).collect())
        }
    }

    #[test]
    fn a_text_is_embedded_once_until_it_is_crowded_out() {
        let cache = CachedEmbedder::new(Lengths::default(), 4);
        let lengths = |texts: &[&str]| cache.embed(texts).unwrap().iter().map(|it| it[0]).collect::<Vec<_>>();
        assert_eq!(lengths(&["a", "bb", "a"]), [1.0, 2.0, 1.0]);
        assert_eq!(lengths(&["bb", "ccc"]), [2.0, 3.0]);
        assert_eq!(*cache.inner.0.lock(), ["a", "bb", "ccc"]);
        assert_eq!(lengths(&["d", "e", "f", "g", "h", "i"]), [1.0; 6]);
        lengths(&["a"]);
        assert_eq!(cache.inner.0.lock().last().unwrap(), "a");
    }
}
