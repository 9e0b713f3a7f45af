//! Fits the word vectors, so that a description's words add up to about what its label's words do.
//!
//! A word's vector is a learnt projection of the sentence model's vector for it, plus a learnt offset of its own. The
//! projection carries what is learnt over to the words that the phrasebook lacks.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use fastrand::Rng;
use ndarray::{Array1, Array2, Axis};
use tabwire_targeting::fitting::{DIMENSIONS, Vector, WordVectors};

use super::adam::{Adam, Step};
use super::encoder::{self, Encoder};
use super::mini_lm::MiniLm;
use super::phrasebook::{self, Meaning};

/// A pair of words gets a vector of its own if the phrasebook has it this often.
const MIN_PAIR_COUNT: usize = 5;
const STEPS: usize = 5000;
const BATCH: usize = 384;
/// How many lines in a row of the phrasebook are drawn together.
const RUN: usize = 6;
/// What cosines are multiplied by before the softmax.
const SHARPNESS: f32 = 10.0;
/// In each step this share of the words has to do without its offset, as those outside the phrasebook always do.
const WITHOUT_OFFSET: f32 = 0.1;

/// The keys that get a vector: first the stems, then the pairs.
struct Keys {
    all: Vec<String>,
    indexes: HashMap<String, usize>,
    /// A word that has each stem.
    words: Vec<String>,
}

impl Keys {
    fn new(meanings: &[Meaning], common: &[String]) -> Self {
        let (mut words, mut pairs) =
            (BTreeMap::<String, BTreeMap<&str, usize>>::new(), BTreeMap::<String, usize>::new());
        let phrases = meanings.iter().flat_map(|it| it.labels.iter().chain(&it.descriptions));
        phrases.clone().flat_map(|it| WordVectors::keys_of(it).1).for_each(|pair| *pairs.entry(pair).or_default() += 1);
        let whole_words = phrases.clone().flat_map(|it| it.split(|it: char| !it.is_alphabetic()));
        // Two words may have one stem between them, as "sign up" has.
        for word in whole_words.chain(common.iter().map(String::as_str)).chain(phrases.map(String::as_str)) {
            if let [stem] = &WordVectors::keys_of(word).0[..] {
                *words.entry(stem.clone()).or_default().entry(word).or_default() += 1;
            }
        }
        words.retain(|stem, _| !stem.starts_with(char::is_numeric));
        let commonest = |forms: &BTreeMap<&str, usize>| {
            forms.iter().rev().max_by_key(|(_, count)| **count).map(|(word, _)| word.to_string())
        };
        let pairs = pairs.into_iter().filter(|(_, count)| *count >= MIN_PAIR_COUNT).map(|(pair, _)| pair);
        let all: Vec<String> = words.keys().cloned().chain(pairs).collect();
        Self {
            indexes: all.iter().cloned().zip(0..).collect(),
            all,
            words: words.values().filter_map(commonest).collect(),
        }
    }

    fn of(&self, phrase: &str) -> Vec<usize> {
        let (stems, pairs) = WordVectors::keys_of(phrase);
        stems.iter().chain(&pairs).filter_map(|key| self.indexes.get(key).copied()).collect()
    }
}

struct Table {
    /// The sentence model's vector for each key, less their mean. A pair has none.
    taught: Array2<f32>,
    projection: Array2<f32>,
    offsets: Array2<f32>,
    /// The logarithm of how much each key counts in a phrase.
    weights: Array1<f32>,
}

/// The directions in which the rows vary most, by subspace iteration.
fn principal_directions(rows: &Array2<f32>, random: &mut Rng) -> Array2<f32> {
    let covariance = rows.t().dot(rows);
    let mut directions = Array2::from_shape_fn((DIMENSIONS, rows.ncols()), |_| random.f32() - 0.5);
    for _ in 0..30 {
        directions = directions.dot(&covariance);
        for at in 0..DIMENSIONS {
            let mut direction = directions.row(at).to_owned();
            for earlier in directions.rows().into_iter().take(at) {
                direction.scaled_add(-direction.dot(&earlier), &earlier);
            }
            directions.row_mut(at).assign(&(&direction / direction.dot(&direction).sqrt()));
        }
    }
    directions.t().as_standard_layout().into_owned()
}

/// Gives the bytes of the table.
pub(super) fn fit(encoder: &Encoder, learnt: Vec<Meaning>) -> Result<Vec<u8>> {
    let meanings = [phrasebook::read()?, learnt].concat();
    let keys = Keys::new(&meanings, &MiniLm::words()?);
    let embedded = encoder.embed(&keys.words.iter().map(String::as_str).collect::<Vec<_>>())?;
    encoder.save()?;
    let mut taught = Array2::from_shape_fn((embedded.len(), encoder::DIMENSIONS), |(word, at)| embedded[word][at]);
    taught -= &(taught.sum_axis(Axis(0)) / embedded.len() as f32);
    let mut random = Rng::with_seed(0);
    let projection = principal_directions(&taught, &mut random);
    taught.append(Axis(0), Array2::zeros((keys.all.len() - embedded.len(), encoder::DIMENSIONS)).view())?;
    let offsets = Array2::zeros((keys.all.len(), DIMENSIONS));
    let mut table = Table { taught, projection, offsets, weights: Array1::zeros(keys.all.len()) };

    let keyed =
        |phrases: &[String]| phrases.iter().map(|it| keys.of(it)).filter(|it| !it.is_empty()).collect::<Vec<_>>();
    let mut meanings: Vec<_> = meanings.iter().map(|it| [keyed(&it.descriptions), keyed(&it.labels)]).collect();
    meanings.retain(|sides| sides.iter().all(|phrases| !phrases.is_empty()));
    let mut adams = [table.projection.len(), table.offsets.len(), table.weights.len()].map(Adam::new);

    for step in 0..STEPS {
        // Near misses stand close together in the phrasebook, and are the counterexamples that teach most.
        let starts: Vec<usize> = (0..BATCH / RUN).map(|_| random.usize(..meanings.len())).collect();
        let drawn: Vec<_> =
            starts.iter().flat_map(|start| (*start..start + RUN).map(|at| &meanings[at % meanings.len()])).collect();
        let mut draw = |[descriptions, labels]: &'_ [Vec<Vec<usize>>; 2]| {
            // Labels that come first are the usual ones.
            let label = labels[random.usize(..labels.len()).min(random.usize(..2 * labels.len()))].clone();
            let asked = if random.f32() < 0.8 || labels.len() == 1 { descriptions } else { labels };
            [asked[random.usize(..asked.len())].clone(), label]
        };
        let batch: Vec<_> = drawn.iter().map(|it| draw(it)).collect();
        let mut owners: HashMap<&[usize], Vec<usize>> = HashMap::new();
        for (at, [_, labels]) in drawn.iter().enumerate() {
            labels.iter().for_each(|label| owners.entry(label).or_default().push(at));
        }
        // A label that two meanings share is no counterexample to either.
        let shared = batch
            .iter()
            .enumerate()
            .flat_map(|(at, [_, label])| owners[&label[..]].iter().map(move |owner| (*owner, at)));
        table.learn(
            &batch,
            &shared.filter(|(a, b)| a != b).collect::<Vec<_>>(),
            &mut adams,
            |it: Step| it.at(step, STEPS),
            &mut random,
        );
    }
    let vectors = table.vectors(&(0..keys.all.len()).collect::<Vec<_>>(), &Array2::ones((keys.all.len(), 1)));
    let usual = vectors.rows().into_iter().take(embedded.len()).map(|it| it.dot(&it).sqrt()).sum::<f32>()
        / embedded.len() as f32;
    let entry = |(key, row): (_, ndarray::ArrayView1<'_, f32>)| {
        (String::as_str(key), Vector(std::array::from_fn(|at| row[at] / usual)))
    };
    eprintln!(
        "{} words and {} pairs, from {} meanings",
        embedded.len(),
        keys.all.len() - embedded.len(),
        meanings.len()
    );
    Ok(WordVectors::write(&keys.all.iter().zip(vectors.rows()).map(entry).collect::<Vec<_>>()))
}

impl Table {
    fn scales(&self, keys: &[usize]) -> Array2<f32> {
        self.weights.select(Axis(0), keys).mapv(f32::exp).insert_axis(Axis(1))
    }

    /// `kept` is 1 for each key whose offset counts, and else 0.
    fn vectors(&self, keys: &[usize], kept: &Array2<f32>) -> Array2<f32> {
        (self.taught.select(Axis(0), keys).dot(&self.projection) + self.offsets.select(Axis(0), keys) * kept)
            * self.scales(keys)
    }

    /// One step in which each description has to find its label among those of the batch, and the other way round.
    fn learn(
        &mut self,
        batch: &[[Vec<usize>; 2]],
        shared: &[(usize, usize)],
        adams: &mut [Adam; 3],
        schedule: impl Fn(Step) -> Step,
        random: &mut Rng,
    ) {
        let mut keys: Vec<usize> = batch.iter().flatten().flatten().copied().collect();
        keys.sort_unstable();
        keys.dedup();
        let place = |key: &usize| keys.partition_point(|other| other < key);

        let kept = Array2::from_shape_fn((keys.len(), 1), |_| if random.f32() < WITHOUT_OFFSET { 0.0 } else { 1.0 });
        let vectors = self.vectors(&keys, &kept);
        let [(asked, asked_lengths), (labels, label_lengths)] = [0, 1].map(|side| {
            let mut sums = Array2::<f32>::zeros((batch.len(), DIMENSIONS));
            for (mut sum, phrases) in sums.rows_mut().into_iter().zip(batch) {
                phrases[side].iter().for_each(|key| sum += &vectors.row(place(key)));
            }
            let lengths = sums.map_axis(Axis(1), |row| row.dot(&row).sqrt().max(1e-3)).insert_axis(Axis(1));
            (sums / &lengths, lengths)
        });
        let mut odds = asked.dot(&labels.t()).mapv(|cosine| (SHARPNESS * cosine).exp());
        shared.iter().for_each(|place| odds[*place] = 0.0);
        let chances = &odds / &odds.sum_axis(Axis(1)).insert_axis(Axis(1)) + &odds / &odds.sum_axis(Axis(0));
        let slopes = (chances - 2.0 * Array2::<f32>::eye(batch.len())) * (SHARPNESS / batch.len() as f32);

        let mut gradient = Array2::<f32>::zeros(vectors.dim());
        let sides = [(slopes.dot(&labels), &asked, asked_lengths), (slopes.t().dot(&asked), &labels, label_lengths)];
        for (side, (slope, units, lengths)) in sides.into_iter().enumerate() {
            let along = (&slope * units).sum_axis(Axis(1)).insert_axis(Axis(1));
            let slope = (slope - units * &along) / lengths;
            for (phrases, slope) in batch.iter().zip(slope.rows()) {
                phrases[side].iter().for_each(|key| gradient.row_mut(place(key)).scaled_add(1.0, &slope));
            }
        }
        let of_weights = (&gradient * &vectors).sum_axis(Axis(1));
        gradient *= &self.scales(&keys);
        let of_projection = self.taught.select(Axis(0), &keys).t().dot(&gradient);
        adams[0].update(0, self.projection.iter_mut().zip(of_projection), schedule(Step { rate: 0.001, decay: 0.0 }));
        let (offset_step, weight_step) =
            (schedule(Step { rate: 0.003, decay: 0.5 }), schedule(Step { rate: 0.005, decay: 0.1 }));
        for (at, key) in keys.iter().enumerate() {
            if kept[(at, 0)] > 0.0 {
                let slopes = gradient.row(at).into_iter().copied();
                adams[1].update(key * DIMENSIONS, self.offsets.row_mut(*key).into_iter().zip(slopes), offset_step);
            }
            adams[2].update(*key, std::iter::once((&mut self.weights[*key], of_weights[at])), weight_step);
        }
    }
}
