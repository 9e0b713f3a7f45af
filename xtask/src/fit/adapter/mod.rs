//! Fits the language model's adapter. PyTorch does that, because its `bfloat16` kernels take half the time.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tabwire_providers::FlanT5;
use tabwire_targeting::ask::Reader;
use tabwire_targeting::ask::fitting::Consultation;

use crate::{setup, shell};

const PACKAGES: &str = "torch==2.13.0 safetensors==0.8.0 numpy==2.4.6";
const SCRIPT: &str = "xtask/src/fit/adapter/train.py";
const ADAPTER_FILE: &str = "crates/targeting/src/t5/adapter.safetensors";
const LESSONS_FILE: &str = "target/corpus/lessons.json";
/// How many held-out lessons tabwire reads again, and by how much the rounding of `bfloat16` may move a chance.
const CHECKED: usize = 20;
const TOLERANCE: f32 = 0.1;

/// A consultation, as `train.py` reads it.
#[derive(Serialize)]
pub(super) struct Lesson {
    prompt: Vec<u32>,
    replies: Vec<Vec<u32>>,
    odds: Vec<f32>,
    right: Vec<bool>,
    is_held_out: bool,
    #[serde(skip)]
    texts: (String, String, Vec<String>),
}

impl Lesson {
    /// `right` has an entry for each proposal.
    pub(super) fn new(
        reader: &Reader,
        asked: &Consultation<'_>,
        mut right: Vec<bool>,
        is_held_out: bool,
    ) -> Result<Self> {
        let (prompt, replies) = reader.encode(&asked.passage, &asked.question, &asked.replies)?;
        right.push(asked.proposals.iter().zip(&right).all(|(it, is_right)| !is_right || it.value.is_none()));
        let texts = (asked.passage.clone(), asked.question.clone(), asked.replies.clone());
        Ok(Self { prompt, replies, odds: [asked.odds(), vec![0.0]].concat(), right, is_held_out, texts })
    }
}

fn model_file(name: &str) -> Result<PathBuf> {
    Ok(FlanT5::new().folder().context("the language model is not downloaded")?.join(name))
}

/// Writes the adapter, and gives the likelihoods of the replies of each held-out lesson.
pub(super) fn fit(lessons: &[Lesson]) -> Result<Vec<Vec<f32>>> {
    let [script, file, adapter] = [SCRIPT, LESSONS_FILE, ADAPTER_FILE].map(|it| crate::root().join(it));
    fs::write(&file, serde_json::to_vec(lessons)?)?;
    let mut train = Command::new(setup::python_environment("torch", PACKAGES)?.join("python"));
    train.arg("-B").args([&script, &model_file("model.safetensors")?, &file, &adapter]);
    // The allocator would otherwise give each large tensor back to the system, and fault its pages in again.
    train.envs(["MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"].map(|name| (name, "4000000000")));
    let opinions: Vec<Vec<f32>> = serde_json::from_str(&shell::output(&mut train)?)?;
    check(lessons, &opinions, &fs::read(adapter)?)?;
    Ok(opinions)
}

/// Fails unless tabwire's own code reads as PyTorch did with this adapter.
fn check(lessons: &[Lesson], opinions: &[Vec<f32>], adapter: &[u8]) -> Result<()> {
    let (weights, tokenizer) = (model_file("model.safetensors")?, model_file("tokenizer.json")?);
    let reader = Reader::with_adapter(fs::File::open(weights)?, &fs::read(tokenizer)?, Some(adapter))?;
    for (lesson, theirs) in lessons.iter().filter(|it| it.is_held_out).zip(opinions).take(CHECKED) {
        let (passage, question, replies) = &lesson.texts;
        let ours = reader.likelihoods(passage, question, replies)?;
        let agree = ours.iter().zip(theirs).all(|(a, b)| (a.exp() - b.exp()).abs() < TOLERANCE);
        ensure!(agree, "for {question:?}, tabwire gives {ours:?} and PyTorch {theirs:?}");
    }
    Ok(())
}
