//! Runs a BERT-style ONNX model and pools its output into one vector a text.

use std::{fmt::Display, path::Path};

use rten::{Model, ModelOptions, Value};
use rten_text::{
    normalizers::{self, BertOptions, Normalizer},
    pre_tokenizers::{self, PreTokenizer},
    tokenizer::Tokenizer,
};
use tabwire_targeting::{EmbedError, Embedding};

const MAX_TOKENS: usize = 128;
const MAX_CHARS: usize = MAX_TOKENS * 8;
/// Bounds the memory of one run.
const BATCH_TOKENS: usize = 512;

pub(super) struct Encoder {
    tokenizer: Tokenizer,
    model: Model,
}

impl Encoder {
    pub(super) fn load(tokenizer: &Path, weights: &Path) -> Result<Self, EmbedError> {
        let unreadable = |path: &Path, error: &dyn Display| {
            EmbedError::Unavailable(format!("{} could not be loaded: {error}", path.display()))
        };
        let tokenizer = Tokenizer::from_file(tokenizer).map_err(|error| unreadable(tokenizer, &error))?;
        let model = ModelOptions::with_all_ops().prepack_weights(true).load_file(weights);
        Ok(Self { tokenizer, model: model.map_err(|error| unreadable(weights, &error))? })
    }

    pub(super) fn encode(&self, texts: &[String]) -> Result<Vec<Embedding>, EmbedError> {
        let tokenized = texts.iter().map(|text| self.tokenize(text)).zip(0..).map(|(ids, at)| Ok((ids?, at)));
        let mut tokenized: Vec<(Vec<i32>, usize)> = tokenized.collect::<Result<_, EmbedError>>()?;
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
    fn tokenize(&self, text: &str) -> Result<Vec<i32>, EmbedError> {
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

    fn run(&self, batch: &[(Vec<i32>, usize)], width: usize) -> Result<Vec<Embedding>, EmbedError> {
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

fn failed(error: impl Display) -> EmbedError {
    EmbedError::Failed(error.to_string())
}
