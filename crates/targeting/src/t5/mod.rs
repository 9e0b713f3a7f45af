//! Runs the language model flan-t5-base, to say how likely each of some replies to a prompt is. It writes no text.
//!
//! The libraries that have T5 ready would add minutes to every build, for the three kinds of layer that it needs.

mod adapter;
mod layers;
mod weights;

use std::{
    fmt,
    io::{self, Read, Seek},
    ops::Range,
};

use kitoken::Kitoken;

use layers::{Attention, FeedForward, Linear, Norm, PositionBias, WIDTH, softmax};
use weights::Weights;

const BLOCKS: usize = 12;
const VOCABULARY: usize = 32_128;
/// The token that a reply starts from, and the one that ends any text.
const START: u32 = 0;
const END: u32 = 1;
/// A longer text is cut, which bounds the time of one reading.
const MAX_PASSAGE_TOKENS: usize = 300;
const MAX_QUESTION_TOKENS: usize = 100;
const MAX_REPLY_TOKENS: usize = 15;

/// Why a [`Reader`] cannot be made or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReaderError {
    /// The weights could not be read.
    #[error("the model's weights could not be read: {0}")]
    Read(#[from] io::Error),
    /// They are those of another model, or damaged.
    #[error("the weights are not those of flan-t5-base")]
    Weights,
    /// The tokenizer is that of another model, or damaged.
    #[error("the tokenizer is not that of flan-t5-base")]
    Tokenizer,
    /// Two matrices do not fit together, which is a bug.
    #[error("the model's layers do not fit together")]
    Shape,
}

/// The language model `google/flan-t5-base`, with an adapter for questions about pages. It takes 1 GB of memory.
pub struct Reader {
    tokenizer: Kitoken,
    embeddings: Vec<f32>,
    encoder: Stack,
    decoder: Stack,
    head: Linear,
}

struct Stack {
    bias: PositionBias,
    blocks: Vec<Block>,
    norm: Norm,
}

struct Block {
    own: Attention,
    /// The decoder's view of the prompt.
    cross: Option<Attention>,
    feed_forward: FeedForward,
}

impl Stack {
    fn read(weights: &mut Weights<'_>, name: &str, has_cross: bool) -> Result<Self, ReaderError> {
        let block = |index: usize| {
            let layer = |layer: usize| format!("{name}.block.{index}.layer.{layer}");
            Ok(Block {
                own: Attention::read(weights, &layer(0), "SelfAttention")?,
                cross: has_cross.then(|| Attention::read(weights, &layer(1), "EncDecAttention")).transpose()?,
                feed_forward: FeedForward::read(weights, &layer(1 + usize::from(has_cross)))?,
            })
        };
        let blocks = (0..BLOCKS).map(block).collect::<Result<_, ReaderError>>()?;
        let norm = Norm::read(weights, &format!("{name}.final_layer_norm"))?;
        Ok(Self { bias: PositionBias::read(weights, name)?, blocks, norm })
    }

    fn run(&self, mut state: Vec<f32>, bias: &[f32], prompt: &[f32]) -> Result<Vec<f32>, ReaderError> {
        for block in &self.blocks {
            block.own.add_to(&mut state, None, bias)?;
            block.cross.iter().try_for_each(|cross| cross.add_to(&mut state, Some(prompt), &[]))?;
            block.feed_forward.add_to(&mut state)?;
        }
        Ok(self.norm.apply(&state))
    }
}

impl Reader {
    /// The model from its files `model.safetensors` and `tokenizer.json`. It takes a second or two.
    pub fn new(weights: impl Read + Seek, tokenizer: &[u8]) -> Result<Self, ReaderError> {
        Self::with_adapter(weights, tokenizer, Some(adapter::SHIPPED))
    }

    /// The same with another adapter than the one that ships, or with none.
    #[doc(hidden)]
    pub fn with_adapter(
        mut weights: impl Read + Seek,
        tokenizer: &[u8],
        adapter: Option<&[u8]>,
    ) -> Result<Self, ReaderError> {
        Self::read(&mut Weights::open(&mut weights, adapter)?, tokenizer)
    }

    fn read(weights: &mut Weights<'_>, tokenizer: &[u8]) -> Result<Self, ReaderError> {
        Ok(Self {
            tokenizer: Kitoken::from_tokenizers_slice(tokenizer).map_err(|_| ReaderError::Tokenizer)?,
            embeddings: weights.tensor("shared.weight", &[VOCABULARY, WIDTH])?,
            encoder: Stack::read(weights, "encoder", false)?,
            decoder: Stack::read(weights, "decoder", true)?,
            head: Linear::read(weights, "lm_head", [VOCABULARY, WIDTH])?,
        })
    }

    /// The tokens of a question about a passage, and those of each reply. Each text ends with the token for its end.
    #[doc(hidden)]
    pub fn encode(
        &self,
        passage: &str,
        question: &str,
        replies: &[String],
    ) -> Result<(Vec<u32>, Vec<Vec<u32>>), ReaderError> {
        let prompt =
            [self.tokens(passage, MAX_PASSAGE_TOKENS)?, self.tokens(question, MAX_QUESTION_TOKENS)?, vec![END]];
        let reply = |reply: &String| Ok([self.tokens(reply, MAX_REPLY_TOKENS)?, vec![END]].concat());
        Ok((prompt.concat(), replies.iter().map(reply).collect::<Result<_, ReaderError>>()?))
    }

    /// For each reply to a question about a passage, the logarithm of its chance.
    #[doc(hidden)]
    pub fn likelihoods(&self, passage: &str, question: &str, replies: &[String]) -> Result<Vec<f32>, ReaderError> {
        let (prompt, replies) = self.encode(passage, question, replies)?;
        let prompt = self.encoder.run(self.embed(&prompt)?, &self.encoder.bias.both_ways(prompt.len()), &[])?;

        // All replies go through the decoder at once, since most of its time is spent on fetching its weights.
        let (mut given, mut spans) = (Vec::new(), Vec::<Range<usize>>::new());
        for reply in &replies {
            let start = given.len();
            given.extend([START].iter().chain(reply).take(reply.len()));
            spans.push(start..given.len());
        }
        let state = self.decoder.run(self.embed(&given)?, &self.decoder.bias.backwards(&spans), &prompt)?;
        let mut scores = self.head.apply(&state)?;
        let likelihood = |(scores, token): (&mut [f32], u32)| {
            softmax(scores);
            scores.get(token as usize).map_or(f32::MIN, |chance| chance.ln())
        };
        let all: Vec<f32> = scores.chunks_mut(VOCABULARY).zip(replies.concat()).map(likelihood).collect();
        Ok(spans.into_iter().map(|span| all.get(span).unwrap_or_default().iter().sum()).collect())
    }

    /// A page that writes `</s>` gets those four characters, and not the token that ends a text.
    fn tokens(&self, text: &str, at_most: usize) -> Result<Vec<u32>, ReaderError> {
        let mut tokens = self.tokenizer.encode(text, false).map_err(|_| ReaderError::Tokenizer)?;
        tokens.retain(|token| *token > END);
        tokens.truncate(at_most);
        Ok(tokens)
    }

    fn embed(&self, tokens: &[u32]) -> Result<Vec<f32>, ReaderError> {
        let rows = tokens.iter().map(|token| self.embeddings.chunks(WIDTH).nth(*token as usize));
        Ok(rows.collect::<Option<Vec<_>>>().ok_or(ReaderError::Tokenizer)?.concat())
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Reader").finish_non_exhaustive()
    }
}
