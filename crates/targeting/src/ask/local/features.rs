//! The numbers that describe a candidate to the networks.

use super::{
    candidate::Candidate,
    cues, fellows,
    labels::{Label, clause, covered},
    lexicon,
    lines::Source,
    place,
    scoring::{Fit, Scorer, Signal},
    shapes, swaps,
    term::{Part, Term},
    words::Word,
};
use crate::ask::field::Kind;

/// Declares an enum whose variants are inputs of the networks.
macro_rules! features {
    ($kind:ident: $($name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum $kind { $($name,)* }

        impl $kind {
            pub(super) const NAMES: &[&str] = &[$(stringify!($name)),*];
        }
    };
}
pub(super) use features;

features! {
    Feature:
    // The question.
    AsksText AsksNumber AsksDate AsksDuration AsksChoice AsksBool AsksCount Terms Absent HasNames AsksWho AsksWhich
    AsksInSentence AsksOfAction AsksExtreme AsksPosition AsksComparison AsksOfAll AsksNegative Headless ForeignPage
    AsksOfPage Unheard AsksShown
    // How much of it is at the place.
    Score Prior Coverage FirmCoverage RareCoverage Weakest WeakestPresent Matched Direct InLine Window Kin Pairs
    HeadClose HeadMissed HeadUnlabelled HeadAbsent NounMissed NameClose NameMissed NameAbsent NameFar NarrowingMissed
    NarrowingAbsent OtherKind MoneyRival PlainMissed Incidental Exactness ForeignLabel LabelMeaning HeadMeaning LineMeaning
    TermBefore TermAfter Picked NotPicked RankAlike RankNamesake RankInSection RankDiffers ChosenAsAsked UnchosenAsAsked
    Complete HeadFirm NameBelow RestMeaning Unsupported Clause Abreast TermsBelow Interrupted LooseCoverage LooseWeakest
    WideCoverage WideWeakest LooseHead LooseNext ValueIsKind LabelExplained Opposite NamesApart OtherColumn
    LineExplained SharedInProse LabelLeftOver AskedLeftOver Swapped SwapLikeness
    // The row that a position or a superlative picks.
    PassedOver PickNaming PickedName PickedValue PickGuessed PickedOfPart
    // The words next to it.
    Apposed AfterCopula AfterPreposition AfterArticle AfterEcho AfterHead BeforeHead AfterOther BeforeOther EndsClause
    OpensLine InList HasComma RangeAgrees RangeDiffers AfterCapital BeforeCapital AfterPlacing AfterBy BeforeSaying
    AfterNumber
    // How it compares with the other candidates.
    Ahead Behind Best Outdone Dominated Ties Foremost Clear Nearest NearerRival WindowLead RareLead LooseLead KinLead
    DirectLead MeaningLead LineLead Rivals Seconded Opposed Exact ExactRival OnlyFormed OnlyValue OnlyInRecord
    LabelledRival Verbatim VerbatimRival OnlyVerbatim CellRank
    // The place.
    Empty InProse InField InToggle Unwritten InHeading InColumn InFrame InLink InButton InRecord LeadsRecord Alone
    NearHeadline Early LineLength FieldUnasked IsHeadline AfterHeadline LongestOfRecord WholeLink InTitle FirstLine
    Height Unrepeated FirstAlike LastAlike InBody EarlyInBody Constant FellowsAgree FellowsOfKind LabelsControl
    InCaption InDialog Recurs NamesRecord RecordAsked OtherOfRecord MainRun
    // Numbers, dates and durations.
    UnitAgrees UnitMissing UnitUnasked MoneyLacking YearAsked YearUnasked Spelt IsHeader Numbered Badge PartOfWhole PartAsked IsWhole WholeForPart WholeUnasked Struck Pager Bound BoundUnasked InRange PartOfName FirstInLine BareDate Dateline ListTotal RunningTime
    Ordinal YearOfDate YearInferred LastPage MeasuresOther IsMoney IsShare Magnitude Fractional AsksMoney AsksHowMuch
    MoneyMeant MoneyMissed ShareMeant ShareMissed
    // Counts.
    Counted CountedRows CountedMatches CountedControls CountedNamesakes CountedAsAsked CountedKind CountedOne
    CountedPair CountedStanding CountedTable CountedPart IgnoresCondition CountedSiblings CountedSection CountedItems
    CountedSize CountedRowSize CountedInFrame CountedAcross CountedLinks CountedFields CountedTitled CountedTicks
    CountedUneven CountedSelf CountedAlike CountStated
    // Texts.
    WholeLine AfterColon BeforeColon OwnElement Segment ProperName Token Bracketed CodeLike Remainder Divisible CutsName Titled Capitalised
    Uncommon HasDigits OneWord Length Repeats Exclaims FormAgrees FormLacking FormUnasked Person NoPerson Place NoPlace
    Title ValueMeaning Quoted Phrase Tail Measure LongName Placeholder WantsPerson WantsPlace WantsBody NamesPerson
    NamesPlace NamesBody EntityAgrees EntityDiffers CommaPart Unshortened TitleFirst Torn HoldsLabel DropsName
    OpensWithName Surname HasSeparator Calendar ShapeAsked ShapeUnasked ShapeMeaning ShapeLead OpensWithStop EndsInTally AsksDescription AsksSubject IsSubject TitlesPage IsStatus IsCurrent WholeMessage OpensPair EndsPair
    DescriptionAgrees
    // Choices.
    OptionOn OptionOff OptionAlone OptionInexact OptionShare OnlyOption OptionMeant
    // Verdicts.
    Yes ByState ByPresence ByValue ByStatement Denied Contradicted Reworded Unaccounted Hedged BareLabel InProseYes
    Future OtherName Ungrounded Overruled AsksState AsksOffer AsksTruth Inverted HasNegation Contrasted NameUnlisted OtherValue
    Refusal Unproven Restates
}

/// Adds the features that any candidate has.
pub(super) fn describe(scorer: &Scorer<'_>, candidate: &mut Candidate, fit: &Fit) {
    let (question, prior) = (scorer.question, candidate.prior);
    let kind = match question.kind {
        Kind::Text => Feature::AsksText,
        Kind::Number => Feature::AsksNumber,
        Kind::Date | Kind::Datetime => Feature::AsksDate,
        Kind::Duration => Feature::AsksDuration,
        Kind::Choice => Feature::AsksChoice,
        Kind::Bool => Feature::AsksBool,
    };
    candidate.mark(kind, true).mark(Feature::AsksCount, question.counts());
    candidate.set(Feature::Terms, question.essential().count().min(8) as f32 / 4.0);
    candidate.set(Feature::Score, 2.0 * fit.score - 1.0).set(Feature::Prior, 4.0 * prior);
    candidate.set(Feature::Coverage, 2.0 * fit.coverage - 1.0).set(Feature::Exactness, fit.exactness);
    terms(scorer, candidate, fit);
    cues::question(question, candidate);
    // On a page in another language, a word of the question is absent whatever the page says.
    candidate.mark(Feature::ForeignPage, scorer.is_translated);
    let unheard = question.terms.iter().zip(&scorer.echoes).zip(&scorer.frequencies);
    let unheard =
        unheard.filter(|((term, _), lines)| term.part == Part::Head && **lines == 0).map(|((_, echo), _)| 1.0 - echo);
    candidate.set(Feature::Unheard, unheard.fold(0.0, f32::max));
    if !candidate.has(Feature::Counted) {
        cues::grammar(scorer, candidate);
        cues::likeness(scorer, candidate);
        wording(scorer, candidate, fit);
        place::describe(scorer, candidate);
        fellows::describe(scorer, candidate);
        swaps::describe(scorer, candidate, fit);
    }
    if question.kind == Kind::Text {
        shapes::describe(scorer, candidate);
    }
}

/// One term of the question, at one place.
struct Seen<'a> {
    term: &'a Term,
    signal: &'a Signal,
    weight: f32,
    /// How many lines have the term itself.
    lines: usize,
    kin: f32,
}

fn mean<'a>(seen: impl Iterator<Item = &'a Seen<'a>>, value: impl Fn(&Seen<'_>) -> f32) -> f32 {
    let (sum, total) = seen.fold((0.0, 0.0), |(sum, total), it| (sum + it.weight * value(it), total + it.weight));
    if total > 0.0 { sum / total } else { 0.0 }
}

fn terms(scorer: &Scorer<'_>, candidate: &mut Candidate, fit: &Fit) {
    let (reading, at) = (scorer.reading, candidate.line);
    let seen = scorer.question.terms.iter().zip(&fit.signals).enumerate().map(|(index, (term, signal))| Seen {
        term,
        signal,
        weight: scorer.weights[index],
        lines: scorer.frequencies[index],
        kin: scorer.kin(at, index),
    });
    let (incidental, seen): (Vec<Seen<'_>>, Vec<Seen<'_>>) = seen.partition(|it| it.term.part == Part::Incidental);
    let part = |part: Part| seen.iter().filter(move |it| it.term.part == part);
    let close = |it: &Seen<'_>| it.signal.closeness;
    let missed = |it: &Seen<'_>| 1.0 - it.signal.closeness;
    let absent = |it: &Seen<'_>| f32::from(it.lines == 0 && it.signal.closeness < 0.5);
    let is_firm = |it: &Seen<'_>| {
        let line = &reading.lines[it.signal.line];
        it.term.among(&line.words).max(it.term.among(&line.name_words)) > 0.0
    };
    let rarity = |it: &Seen<'_>| if it.lines == 0 { 0.0 } else { 1.0 / (1.0 + (it.lines as f32).ln()) };
    let rare = seen.iter().map(|it| rarity(it) * close(it)).sum::<f32>();
    let names = || part(Part::Name).filter(|it| !Scorer::is_topic(reading, it.term));
    let is_formed = [Feature::UnitAgrees, Feature::FormAgrees, Feature::Counted].iter().any(|it| candidate.has(*it));
    let bounds = |line: usize| reading.tree.node(reading.lines[line].node).bounds();
    let is_abreast = |it: &Seen<'_>| {
        let sides = bounds(at).zip(bounds(it.signal.line));
        sides.is_some_and(|(ours, theirs)| ours.y < theirs.y + theirs.height && theirs.y < ours.y + ours.height)
    };
    // A line with the same markup that is nearer to the term has the better claim to it.
    let markup =
        |line: usize| reading.around(reading.lines[line].node).take(5).map(|it| (it.tag(), it.attribute("class")));
    let is_interrupted = |it: &Seen<'_>| {
        let between = at.min(it.signal.line) + 1..at.max(it.signal.line);
        let is_twin =
            |other: usize| markup(other).eq(markup(at)) && reading.places[other].column == reading.places[at].column;
        !reading.places[it.signal.line].is_header && between.take(30).any(is_twin)
    };
    let values = [
        (Feature::Abreast, mean(seen.iter(), |it| close(it) * f32::from(it.signal.line != at && is_abreast(it)))),
        (Feature::TermsBelow, mean(seen.iter(), |it| f32::from(it.signal.line > at && !is_abreast(it)))),
        (Feature::Interrupted, mean(seen.iter(), |it| f32::from(is_interrupted(it)))),
        (Feature::Absent, mean(seen.iter(), absent)),
        (Feature::HasNames, f32::from(names().next().is_some())),
        (Feature::FirmCoverage, mean(seen.iter(), |it| close(it) * f32::from(is_firm(it)))),
        (Feature::RareCoverage, rare / seen.iter().map(rarity).sum::<f32>().max(0.1)),
        (Feature::Weakest, seen.iter().map(close).fold(1.0, f32::min)),
        (Feature::WeakestPresent, seen.iter().filter(|it| it.lines > 0).map(close).fold(1.0, f32::min)),
        (Feature::Matched, rare.min(3.0) / 1.5),
        (Feature::Direct, mean(seen.iter(), |it| it.signal.direct)),
        (Feature::InLine, mean(seen.iter(), |it| it.signal.in_line)),
        (Feature::Kin, mean(seen.iter(), |it| it.kin.max(it.signal.direct))),
        (Feature::HeadClose, mean(part(Part::Head), close)),
        (Feature::HeadMissed, part(Part::Head).map(missed).reduce(f32::min).unwrap_or(0.0)),
        (Feature::HeadUnlabelled, mean(part(Part::Head), |it| 1.0 - it.signal.direct)),
        (
            Feature::Unsupported,
            f32::from(
                !is_formed && part(Part::Head).map(|it| it.signal.direct).reduce(f32::max).is_some_and(|it| it < 0.6),
            ),
        ),
        (Feature::HeadFirm, mean(part(Part::Head), |it| it.signal.direct * f32::from(is_firm(it)))),
        (Feature::Complete, f32::from(!seen.is_empty() && seen.iter().all(|it| close(it) >= 0.6))),
        (Feature::NameBelow, f32::from(names().any(|it| it.signal.line > at && !is_abreast(it)))),
        (Feature::HeadAbsent, mean(part(Part::Head), absent)),
        (Feature::NounMissed, part(Part::Head).next_back().map_or(0.0, missed)),
        (Feature::NameClose, mean(names(), close)),
        (Feature::NameMissed, names().map(missed).fold(0.0, f32::max)),
        (Feature::NameAbsent, part(Part::Name).map(absent).fold(0.0, f32::max)),
        (Feature::NameFar, mean(names(), |it| 1.0 - it.kin.max(it.signal.direct))),
        (Feature::NarrowingMissed, seen.iter().filter(|it| it.term.narrows).map(missed).fold(0.0, f32::max)),
        (Feature::NarrowingAbsent, seen.iter().filter(|it| it.term.narrows).map(absent).fold(0.0, f32::max)),
        (Feature::PlainMissed, mean(part(Part::Plain), missed)),
        (Feature::Incidental, incidental.iter().map(|it| it.signal.direct).fold(0.0, f32::max)),
    ];
    for (feature, value) in values {
        candidate.set(feature, value);
    }
}

/// How the words around the value compare with the question as a whole.
fn wording(scorer: &Scorer<'_>, candidate: &mut Candidate, fit: &Fit) {
    let (reading, question) = (scorer.reading, scorer.question);
    let line = &reading.lines[candidate.line];
    let own = covered(line, &candidate.span);
    let mut labels = scorer.labels(candidate);
    labels.retain(|label| label.words.iter().any(|word| !word.stop));
    let likeness = |word: &Word| question.essential().map(|term| term.likeness(word.stem)).fold(0.0, f32::max);
    let is_foreign = |label: &Label<'_>| label.words.iter().all(|word| likeness(word) == 0.0);
    let mut sure = labels.iter().filter(|label| label.strength >= 0.95).peekable();
    let is_implied = question.essential().any(|term| candidate.implied.iter().any(|class| class.has(term.stem)));
    candidate.mark(Feature::ForeignLabel, !is_implied && sure.peek().is_some() && sure.all(is_foreign));
    // "Order number" is another kind of number than "tracking number".
    let is_missed = |stem| {
        let mut terms = question.terms.iter().zip(&fit.signals).zip(&scorer.frequencies);
        terms.any(|((term, signal), lines)| {
            term.stem == stem && term.part != Part::Incidental && (*lines == 0 || signal.closeness < 0.5)
        })
    };
    let is_other = |ours: &[Word]| {
        let differs = |theirs: &[Word]| {
            theirs[1].stem == ours[1].stem && !theirs[0].stop && !theirs[0].numeric && !question.has(theirs[0].stem)
        };
        let mut theirs = labels.iter().filter(|label| label.strength >= 0.95).flat_map(|label| label.words.windows(2));
        !ours[1].stop && is_missed(ours[0].stem) && theirs.any(differs)
    };
    // "Next inspection" is not "the last inspection", although "last" is no term.
    let is_step = |word: &Word| lexicon::STEP.has(word.stem);
    let is_other_step = |ours: &[Word]| {
        let mut theirs = labels.iter().filter(|label| label.strength >= 0.95).flat_map(|label| label.words.windows(2));
        is_step(&ours[0])
            && theirs.any(|it| it[1].stem == ours[1].stem && is_step(&it[0]) && it[0].stem != ours[0].stem)
    };
    candidate.mark(
        Feature::OtherKind,
        line.source != Source::Prose && question.words.windows(2).any(|it| is_other(it) || is_other_step(it)),
    );
    let meanings: Vec<_> = labels.iter().map(|it| (it.strength, reading.meanings.of_words(it.words))).collect();
    for (feature, asked) in [(Feature::LabelMeaning, &question.meaning), (Feature::HeadMeaning, &question.head_meaning)]
    {
        let best = meanings.iter().map(|(strength, meaning)| strength * meaning.dot(asked)).fold(0.0, f32::max);
        candidate.set(feature, 1.5 * best);
    }
    // The label is the question word for word, in a cell, a field or before a colon.
    // The "order" of "Order total" says only whose total it is.
    let owner =
        question.essential().next().filter(|it| lexicon::SUBJECT.has(it.stem) && question.essential().count() > 1);
    let is_owner = |term: &Term| owner.is_some_and(|it| it.stem == term.stem) || Scorer::is_topic(reading, term);
    let asked = || question.essential().filter(|term| !is_owner(term));
    let is_verbatim = |label: &Label<'_>| {
        let is_asked = |word: &Word| word.stop || question.has(word.stem);
        let has_head = question.terms.iter().all(|it| it.part != Part::Head)
            || question.terms.iter().any(|it| it.part == Part::Head && it.among(label.words) > 0.0);
        has_head
            && label.strength >= 0.9
            && label.words.iter().all(is_asked)
            && asked().all(|term| term.among(label.words) > 0.0)
    };
    let is_verbatim = line.source != Source::Prose && asked().next().is_some() && labels.iter().any(is_verbatim);
    let rank = reading.places[candidate.line].rank.unwrap_or(0).min(2);
    candidate.mark(Feature::Verbatim, is_verbatim).set(Feature::CellRank, rank as f32);
    // Without the words that say whose value it is, what remains of a question is another wording of the label.
    let is_subject = |word: &Word| {
        let is_placed = |(term, signal): (&Term, &Signal)| {
            let is_near =
                signal.nearby.max(signal.in_line) >= 0.6 && term.among(&reading.lines[signal.line].words) > 0.0;
            term.stem == word.stem && (term.part == Part::Name || (is_near && signal.direct < 0.93))
        };
        question.terms.iter().zip(&fit.signals).any(is_placed)
    };
    let rest = question.words.iter().zip(&question.written).filter(|(word, _)| !is_subject(word));
    let rest = reading.meanings.of_text(&rest.map(|(_, written)| written.as_str()).collect::<Vec<_>>().join(" "));
    let is_own = |label: &Label<'_>| label.strength >= 0.8 && !label.words.iter().any(|it| !it.stop && is_subject(it));
    let own_labels = labels.iter().zip(&meanings).filter(|(label, _)| is_own(label));
    candidate.set(Feature::RestMeaning, 1.5 * own_labels.map(|(_, (_, it))| it.dot(&rest)).fold(0.0, f32::max));
    candidate.set(Feature::LineMeaning, reading.meanings.of_words(&line.words).dot(&question.meaning));
    let before = line.words[..own.start].iter().rev().take(3).find(|word| !word.stop);
    let after = line.words[own.end..].iter().take(2).find(|word| !word.stop);
    candidate
        .set(Feature::TermBefore, before.map_or(0.0, likeness))
        .set(Feature::TermAfter, after.map_or(0.0, likeness));
    let within_reach = |term: &Term| {
        let distance = |index: usize| own.start.saturating_sub(index).max((index + 1).saturating_sub(own.end));
        let others = line.words.iter().enumerate().filter(|(index, _)| !own.contains(index));
        others
            .map(|(index, word)| term.likeness(word.stem) * 0.85_f32.powi(distance(index) as i32 - 1))
            .fold(0.0, f32::max)
    };
    let count = question.essential().count().max(1) as f32;
    candidate.set(Feature::Window, 1.5 * question.essential().map(within_reach).sum::<f32>() / count);
    let clause = &line.words[clause(line, &candidate.span)];
    candidate.set(Feature::Clause, 1.5 * question.essential().map(|term| term.like(clause)).sum::<f32>() / count);
    let near = fit.support.iter().map(|at| &reading.lines[*at]).chain([line]);
    let pairs: Vec<&[Word]> = near.flat_map(|it| it.words.windows(2).chain(it.name_words.windows(2))).collect();
    let is_found = |pair: &&[Word]| pairs.iter().any(|it| it[0].stem == pair[0].stem && it[1].stem == pair[1].stem);
    let asked = question.words.windows(2).filter(|pair| !pair[0].stop || !pair[1].stop);
    let weight = |pair: &[Word]| if pair[0].stop || pair[1].stop { 0.25 } else { 0.7 };
    candidate.set(Feature::Pairs, asked.filter(is_found).map(weight).sum::<f32>().min(1.5));
}
