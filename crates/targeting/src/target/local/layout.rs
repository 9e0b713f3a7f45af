//! How the texts that have a word of the description lie to a candidate, on the screen and in the document.

use tabwire_snapshot::Rect;

use super::case::Case;

/// How many mentions on either side of a candidate are looked at.
const REACH: usize = 12;

/// Each is 1 for a text that touches the candidate, and falls with the distance.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    pub on_line: f32,
    pub overhead: f32,
    pub underfoot: f32,
    /// By how little else the element around both holds.
    pub enclosed: f32,
    /// The same, for a text that is not prose.
    pub enclosed_name: f32,
    /// The same, for the text of another control.
    pub enclosed_control: f32,
}

impl Case<'_> {
    pub(super) fn layout(&self, index: usize, term: usize) -> Layout {
        let (facts, scene) = (&self.candidates[index].facts, &self.candidates[index].scene);
        let (span, mentions) = (scene.span(facts.at), &self.survey.mentions[term]);
        let [start, end] = [span.start, span.end].map(|at| mentions.partition_point(|it| it.at < at));
        let mut layout = Layout::default();
        for mention in mentions[..start].iter().rev().take(REACH).chain(mentions[end..].iter().take(REACH)) {
            let raise = |value: &mut f32, nearness: f64| *value = value.max(mention.strength * nearness as f32);
            let texts = scene.span_around(facts.at, mention.at).map_or(usize::MAX, |it| scene.passages_in(it).len());
            let enclosed = (2.0 / (2.0 + texts as f64).log2()).min(1.0);
            raise(&mut layout.enclosed, enclosed);
            raise(&mut layout.enclosed_name, if mention.is_prose { 0.0 } else { enclosed });
            raise(&mut layout.enclosed_control, if mention.is_in_control { enclosed } else { 0.0 });
            let Some((own, its)) = facts.bounds.zip(mention.bounds) else { continue };
            let across = (own.x - its.x - its.width).max(its.x - own.x - own.width).max(0.0);
            let middle = |it: Rect| it.y + it.height / 2.0;
            let down = middle(own) - middle(its);
            let gap = down.abs() - (own.height + its.height) / 2.0;
            if down.abs() <= own.height.max(its.height) / 2.0 {
                raise(&mut layout.on_line, 1.0 / (1.0 + across / 600.0));
            } else {
                let side = if down > 0.0 { &mut layout.overhead } else { &mut layout.underfoot };
                raise(side, 1.0 / (1.0 + gap.max(0.0) / 120.0 + across / 60.0));
            }
        }
        layout
    }

    /// How close in meaning a term is to the controls that stand in one list with a candidate, as "sport" is to theirs.
    pub(super) fn siblings_akin(&self, index: usize, term: usize) -> f32 {
        let peers = |at: usize| &self.candidates[at].facts.peers;
        let is_sibling = |at: &usize| (peers(*at).group, peers(*at).list) == (peers(index).group, peers(index).list);
        let around = index.saturating_sub(2 * REACH)..self.candidates.len().min(index + 2 * REACH);
        let akin =
            around.filter(|at| *at != index).filter(is_sibling).map(|at| self.survey.candidates[at].said_akin[term]);
        let (sum, count) = akin.fold((0.0, 1.0), |(sum, count), it| (sum + it, count + 1.0));
        (2.0 * sum / count).min(1.0)
    }
}
