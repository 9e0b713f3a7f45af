//! The features that compare a candidate with the others of its question.

use std::ops::Range;

use tabwire_snapshot::NodeId;

use super::{
    features::Feature,
    sheet::Row,
    term_features::{TermFeature, TermRow},
};

/// Scores within this of each other are a tie.
const TIE: f32 = 0.03;
/// A candidate that scores within this of the best is a contender.
const CONTENDS: f32 = 0.15;

/// Where a candidate is, and how well it fits before any learning.
#[derive(Clone, Debug)]
pub(super) struct Standing {
    pub line: usize,
    pub span: Range<usize>,
    pub score: f32,
    /// For each essential term, and for the row that the question picks.
    pub closeness: Vec<f32>,
    /// How many lines it is from the headline.
    pub distance: usize,
    /// The record that it is in.
    pub record: Option<NodeId>,
}

impl Standing {
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.line == other.line && self.span.start < other.span.end && other.span.start < self.span.end
    }
}

pub(super) fn compare(row: &Row, rows: &[Row]) -> [(Feature, f32); 10] {
    let own = &row.standing;
    let others: Vec<&Row> = rows.iter().filter(|it| !it.agrees(row) && !own.overlaps(&it.standing)).collect();
    let rivals = || others.iter().map(|it| &it.standing);
    let best = rivals().map(|it| it.score).fold(0.0, f32::max);
    let lead = own.score - best;
    let excess = |it: &Standing| it.closeness.iter().zip(&own.closeness).map(|(a, b)| a - b).fold(0.0, f32::max);
    let deficit = |it: &Standing| it.closeness.iter().zip(&own.closeness).map(|(a, b)| b - a).fold(0.0, f32::max);
    let outdone = rivals().filter(|it| it.score >= best.max(own.score) - CONTENDS).map(excess).fold(0.0, f32::max);
    let ties = || rivals().filter(|it| it.score >= own.score - TIE);
    let is_foremost = lead.abs() < TIE && ties().all(|it| it.distance > own.distance);
    let contenders = others.iter().filter(|it| it.standing.score >= own.score - CONTENDS);
    let nearer = row.get(Feature::RestMeaning) - contenders.map(|it| it.get(Feature::RestMeaning)).fold(0.3, f32::max);
    [
        (Feature::Clear, f32::from(row.has(Feature::Complete) && own.score >= 0.75 && lead > TIE)),
        (Feature::Nearest, (3.0 * nearer).clamp(0.0, 1.5)),
        (Feature::NearerRival, (-2.0 * nearer).clamp(0.0, 1.5)),
        (Feature::Ahead, (lead / 0.1).clamp(0.0, 1.5)),
        (Feature::Behind, (-lead / 0.1).clamp(0.0, 2.0)),
        (Feature::Best, f32::from(lead > 0.01)),
        (Feature::Outdone, 2.0 * outdone),
        (Feature::Dominated, f32::from(rivals().any(|it| excess(it) > 0.05 && deficit(it) < 0.02))),
        (Feature::Ties, (ties().count() as f32).ln_1p() / 2.0),
        (Feature::Foremost, f32::from(is_foremost)),
    ]
}

/// How far it leads its rivals in single respects, which the one score hides.
pub(super) fn leads(row: &Row, rows: &[Row]) -> impl Iterator<Item = (Feature, f32)> {
    let respects = [
        (Feature::WindowLead, Feature::Window),
        (Feature::RareLead, Feature::RareCoverage),
        (Feature::LooseLead, Feature::LooseCoverage),
        (Feature::KinLead, Feature::Kin),
        (Feature::DirectLead, Feature::Direct),
        (Feature::MeaningLead, Feature::LabelMeaning),
        (Feature::ShapeLead, Feature::ShapeAsked),
    ];
    let own = &row.standing;
    let apart = || rows.iter().filter(|it| it.standing.line != own.line || !own.overlaps(&it.standing));
    let rivals: Vec<&Row> = apart().filter(|it| !it.agrees(row)).collect();
    let lead = |respect: Feature| row.get(respect) - rivals.iter().map(|it| it.get(respect)).fold(0.0, f32::max);
    let leads = respects.map(|(feature, respect)| (feature, (3.0 * lead(respect)).clamp(-1.0, 1.0)));
    let elsewhere = rivals.iter().filter(|it| it.standing.line != own.line);
    let line_lead = row.get(Feature::Matched) - elsewhere.map(|it| it.get(Feature::Matched)).fold(0.0, f32::max);
    let seconds = rows.iter().filter(|it| it.agrees(row) && it.standing.line != own.line);
    let in_line = rivals.iter().filter(|it| it.standing.line == own.line).count();
    let is_exact =
        |it: &Row| it.get(Feature::Exactness) > 0.9 && it.get(Feature::Direct) > 0.9 && !it.has(Feature::InProse);
    let has_exact_rival = rivals.iter().any(|it| is_exact(it));
    let is_formed =
        |it: &Row| [Feature::FormAgrees, Feature::UnitAgrees, Feature::YearAsked].into_iter().any(|form| it.has(form));
    let formed = rivals.iter().filter(|it| is_formed(it)).count();
    let verbatim = verbatim_rivals(row, rows);
    let valued = || rivals.iter().filter(|it| it.value.is_some());
    let is_complete =
        |it: &Row| it.has(Feature::Complete) && !it.has(Feature::InProse) && it.get(Feature::Direct) > 0.7;
    let is_its_sum = |it: &Row| {
        it.has(Feature::IsMoney)
            && it.standing.line.abs_diff(own.line) <= 1
            && it.get(Feature::Direct) >= row.get(Feature::Direct) - 0.1
    };
    let same_record = |it: &&&Row| it.standing.line.abs_diff(own.line) <= 4 && it.get(Feature::NameClose) > 0.6;
    leads.into_iter().chain([
        (Feature::VerbatimRival, 2.0 * f32::from(!row.has(Feature::Verbatim) && verbatim > 0)),
        (Feature::OnlyVerbatim, 2.0 * f32::from(row.has(Feature::Verbatim) && verbatim == 0)),
        (Feature::OnlyFormed, f32::from(is_formed(row)) / (1.0 + formed as f32)),
        (Feature::OnlyValue, 1.0 / (1.0 + valued().count() as f32)),
        (Feature::OnlyInRecord, row.get(Feature::NameClose) / (1.0 + valued().filter(same_record).count() as f32)),
        (Feature::LabelledRival, f32::from(!is_complete(row) && rivals.iter().any(|it| is_complete(it)))),
        (Feature::Exact, 2.0 * f32::from(is_exact(row) && !has_exact_rival)),
        (Feature::ExactRival, 2.0 * f32::from(!is_exact(row) && has_exact_rival)),
        (Feature::CountStated, f32::from(is_stated_otherwise(row, rows))),
        (Feature::MoneyRival, f32::from(!row.has(Feature::IsMoney) && rivals.iter().any(|it| is_its_sum(it)))),
        (Feature::LineLead, (3.0 * line_lead).clamp(-1.0, 1.0)),
        (Feature::Rivals, (rivals.len() as f32).ln_1p() / 3.0),
        (Feature::Seconded, seconds.map(|it| it.standing.score).fold(0.0, f32::max)),
        (Feature::Opposed, (in_line as f32).ln_1p() / 2.0),
    ])
}

/// The row's terms, each with how much closer it is to this value than to others. A peer is a rival that the rest of
/// the question fits as well, so that only this term can tell the two apart.
pub(super) fn term_leads(row: &Row, rows: &[Row]) -> Vec<TermRow> {
    let total = |it: &Row| it.terms.iter().map(|term| term.get(TermFeature::Closeness)).sum::<f32>();
    let is_rival = |it: &&Row| !it.agrees(row) && !row.standing.overlaps(&it.standing);
    let rivals: Vec<(&Row, f32)> = rows.iter().filter(is_rival).map(|it| (it, total(it) - total(row))).collect();
    let with_leads = |(index, own): (usize, &TermRow)| {
        let theirs = || rivals.iter().filter_map(|(rival, excess)| Some((rival.terms.get(index)?, *excess)));
        let gain = |other: &TermRow| other.get(TermFeature::Closeness) - own.get(TermFeature::Closeness);
        let peers = || theirs().filter(|(other, excess)| excess - gain(other) > -CONTENDS);
        let lead = |others: &mut dyn Iterator<Item = (&TermRow, f32)>, respect: TermFeature| {
            (2.5 * (own.get(respect) - others.map(|(it, _)| it.get(respect)).fold(0.0, f32::max))).clamp(-1.0, 1.0)
        };
        let leads = [
            (TermFeature::ClosenessLead, lead(&mut theirs(), TermFeature::Closeness)),
            (TermFeature::KinLead, lead(&mut theirs(), TermFeature::Kin)),
            (TermFeature::PeerLead, lead(&mut peers(), TermFeature::Closeness)),
            (TermFeature::PeerKinLead, lead(&mut peers(), TermFeature::Kin)),
            (TermFeature::LikeLead, lead(&mut peers(), TermFeature::LikeLabel)),
            (TermFeature::Decides, f32::from(peers().next().is_some())),
        ];
        let mut term = own.clone();
        leads.into_iter().for_each(|(feature, value)| term.0[feature as usize] = value);
        term
    };
    row.terms.iter().enumerate().map(with_leads).collect()
}

/// Whether the question is word for word the label of this value and of no other.
pub(super) fn is_plain(row: &Row, rows: &[Row]) -> bool {
    let is_whole = !row.has(Feature::AsksText) || row.has(Feature::WholeLine) || row.has(Feature::AfterColon);
    let is_amiss = [Feature::AsksBool, Feature::FormLacking, Feature::MeasuresOther, Feature::InButton]
        .into_iter()
        .any(|it| row.has(it));
    is_whole && !is_amiss && row.has(Feature::Verbatim) && verbatim_rivals(row, rows) == 0
}

/// How many other lines have the question as their label. The later lines of a cell are only notes on its first.
fn verbatim_rivals(row: &Row, rows: &[Row]) -> usize {
    let is_note = |it: &Row| it.get(Feature::CellRank) > row.get(Feature::CellRank);
    let is_rival = |it: &&Row| !it.agrees(row) && it.standing.line != row.standing.line && !is_note(it);
    rows.iter().filter(|it| it.has(Feature::Verbatim)).filter(is_rival).count()
}

/// Whether the page states another number than is counted, as "3 branches" over a list that leaves one out.
pub(super) fn is_stated_otherwise(row: &Row, rows: &[Row]) -> bool {
    let is_stated = |it: &Row| {
        it.get(Feature::Exactness) > 0.8
            && it.has(Feature::Complete)
            && !it.has(Feature::InRecord)
            && !it.has(Feature::InProse)
    };
    let is_seconded = rows.iter().any(|it| it.agrees(row) && is_stated(it));
    row.has(Feature::CountedRows) && !row.has(Feature::AsksShown) && !is_seconded && rows.iter().any(is_stated)
}

/// Whether another record has another value that the question fits in just the same way.
pub(super) fn has_twin(row: &Row, rows: &[Row]) -> bool {
    let is_twin = |other: &Row| {
        let (ours, theirs) = (&row.standing, &other.standing);
        let is_alike = theirs.closeness == ours.closeness && (theirs.score - ours.score).abs() < 0.001;
        is_alike && theirs.record.is_some() && theirs.record != ours.record && !other.agrees(row)
    };
    let is_singled_out =
        [Feature::ChosenAsAsked, Feature::RankAlike, Feature::RankInSection].into_iter().any(|it| row.has(it));
    row.has(Feature::InRecord) && !is_singled_out && rows.iter().any(is_twin)
}
