//! Fetches and runs the sentence model all-MiniLM-L6-v2.

use std::{collections::HashMap, fmt::Display, fs, path::PathBuf, process::Command, sync::Arc};

use anyhow::{Result, anyhow, ensure};
use ring::digest::{SHA256, digest};
use rten::{Model, ModelOptions, Value};
use rten_text::{
    normalizers::{self, BertOptions, Normalizer},
    pre_tokenizers::{self, PreTokenizer},
    tokenizer::Tokenizer,
};
use serde::Deserialize;

use crate::shell;

/// A vector of length 1.
pub(super) type Embedding = Arc<[f32]>;

const REVISION: &str = "Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9";
/// Each file's path and SHA-256.
const TOKENIZER: (&str, &str) = ("tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0");
const WEIGHTS: (&str, &str) = ("onnx/model.onnx", "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e");
const MAX_TOKENS: usize = 128;
const MAX_CHARS: usize = MAX_TOKENS * 8;
/// Bounds the memory of one run.
const BATCH_TOKENS: usize = 512;

pub(super) struct MiniLm {
    tokenizer: Tokenizer,
    model: Model,
}

impl MiniLm {
    pub(super) fn load() -> Result<Self> {
        let tokenizer = Tokenizer::from_file(fetch(TOKENIZER)?).map_err(failed)?;
        let model = ModelOptions::with_all_ops().prepack_weights(true).load_file(fetch(WEIGHTS)?).map_err(failed)?;
        Ok(Self { tokenizer, model })
    }

    /// The whole words of its vocabulary, the commonest first.
    pub(super) fn words() -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct File {
            model: Pieces,
        }
        #[derive(Deserialize)]
        struct Pieces {
            vocab: HashMap<String, u32>,
        }
        let File { model } = serde_json::from_slice(&fs::read(fetch(TOKENIZER)?)?)?;
        let is_word = |(piece, _): &(String, u32)| piece.len() > 1 && piece.bytes().all(|it| it.is_ascii_lowercase());
        let mut words: Vec<_> = model.vocab.into_iter().filter(is_word).collect();
        words.sort_by_key(|(_, rank)| *rank);
        Ok(words.into_iter().map(|(word, _)| word).collect())
    }

    pub(super) fn encode(&self, texts: &[&str]) -> Result<Vec<Embedding>> {
        let tokenized = texts.iter().map(|text| self.tokenize(text)).zip(0..).map(|(ids, at)| Ok((ids?, at)));
        let mut tokenized: Vec<(Vec<i32>, usize)> = tokenized.collect::<Result<_>>()?;
        // Texts of like length share a batch, so that little work goes on padding.
        tokenized.sort_by_key(|(ids, _)| std::cmp::Reverse(ids.len()));
        let mut vectors: Vec<(usize, Embedding)> = Vec::with_capacity(texts.len());
        let mut rest = tokenized.as_slice();
        while let Some((longest, _)) = rest.first() {
            let width = longest.len().max(1);
            let alike = rest.iter().take(BATCH_TOKENS / width).take_while(|(ids, _)| ids.len() * 4 >= width * 3);
            let (batch, later) = rest.split_at(alike.count().max(1));
            vectors.extend(batch.iter().map(|(_, at)| *at).zip(self.run(batch, width)?));
            rest = later;
        }
        vectors.sort_by_key(|(at, _)| *at);
        Ok(vectors.into_iter().map(|(_, vector)| vector).collect())
    }

    /// Runs the tokenizer's stages one by one, since its own `encode` panics on the offsets of some split words.
    fn tokenize(&self, text: &str) -> Result<Vec<i32>> {
        let text: String = text.chars().filter(|it| it.is_whitespace() || !it.is_control()).take(MAX_CHARS).collect();
        let normalizer = normalizers::Bert::new(BertOptions { lowercase: true, strip_accents: true });
        let (text, _) = normalizer.normalize(&text).map_err(failed)?;
        let mut ids = vec![self.tokenizer.get_token_id("[CLS]").map_err(failed)?];
        for word in pre_tokenizers::Bert::new().pre_tokenize(&text).map_err(failed)? {
            ids.extend(self.tokenizer.model().encode(word).map_err(failed)?);
        }
        ids.truncate(MAX_TOKENS - 1);
        ids.push(self.tokenizer.get_token_id("[SEP]").map_err(failed)?);
        Ok(ids.into_iter().map(|id| id as i32).collect())
    }

    fn run(&self, batch: &[(Vec<i32>, usize)], width: usize) -> Result<Vec<Embedding>> {
        let padded = |cell: fn(i32) -> i32| {
            let rows =
                batch.iter().flat_map(|(ids, _)| (0..width).map(move |at| ids.get(at).map_or(0, |id| cell(*id))));
            Value::from_shape([batch.len(), width], rows.collect::<Vec<i32>>()).map_err(failed)
        };
        let mut inputs = vec![
            (self.model.node_id("input_ids").map_err(failed)?, padded(|id| id)?.into()),
            (self.model.node_id("attention_mask").map_err(failed)?, padded(|_| 1)?.into()),
        ];
        if let Some(segments) = self.model.find_node("token_type_ids") {
            inputs.push((segments, padded(|_| 0)?.into()));
        }
        let output = *self.model.output_ids().first().ok_or_else(|| failed("it has no output"))?;
        let [states] = self.model.run_n(inputs, [output], None).map_err(failed)?;
        let ([rows, columns, size], states) = states.into_shape_vec::<f32, 3>().map_err(failed)?;
        if (rows, columns) != (batch.len(), width) || size == 0 {
            return Err(failed("its output is not one vector a token"));
        }
        let rows = states.chunks(width * size).zip(batch);
        Ok(rows.map(|(row, (ids, _))| unit_mean(row.chunks(size).take(ids.len()), size)).collect())
    }
}

fn unit_mean<'a>(tokens: impl Iterator<Item = &'a [f32]>, size: usize) -> Embedding {
    let mut sum = vec![0.0; size];
    for token in tokens {
        sum.iter_mut().zip(token).for_each(|(total, part)| *total += part);
    }
    let length = sum.iter().map(|part| part * part).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    sum.into_iter().map(|part| part / length).collect()
}

/// The file's place, after downloading it from the Hugging Face hub if need be.
fn fetch((path, sha256): (&str, &str)) -> Result<PathBuf> {
    let place = crate::root().join("target/corpus/all-MiniLM-L6-v2").join(path);
    let is_whole = || {
        let hash = fs::read(&place).map(|bytes| digest(&SHA256, &bytes));
        hash.is_ok_and(|it| it.as_ref().iter().map(|byte| format!("{byte:02x}")).collect::<String>() == sha256)
    };
    if !is_whole() {
        let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
        let url = format!("{}/{REVISION}/{path}", hub.trim_end_matches('/'));
        shell::run(Command::new("curl").args(["-fsSL", "--create-dirs", &url, "--output"]).arg(&place))?;
        ensure!(is_whole(), "{url} is not the expected file");
    }
    Ok(place)
}

fn failed(error: impl Display) -> anyhow::Error {
    anyhow!("the sentence model failed: {error}")
}
