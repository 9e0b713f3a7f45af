//! Which candidates do the same thing, and so count as one.

use foldhash::HashMap;

use crate::{
    target::{
        candidate::Candidate,
        scene::{Facts, List, Scene},
    },
    words::is_in,
};

/// More controls of one name than this are those of a list's rows.
const MAX_REPEATS: usize = 5;
const MAX_BAR_CONTROLS: usize = 12;
/// A name that ends with one of these does not say what it acts on.
const VAGUE_OBJECTS: &str = "all more now here it this one changes details file files item items new filter filters \
    selected up in out on off back next later info image photo row form";

#[derive(PartialEq, Eq, Hash)]
enum Effect<'a> {
    Destination(&'a str),
    /// What its markup says that it does, and its name.
    Errand(&'a str, usize),
}

/// A number for each candidate, equal for those that do the same thing.
pub(super) fn effects(candidates: &[Candidate]) -> Vec<usize> {
    let list_of = |it: &Candidate| it.facts.record.map(|row| (it.facts.twins.group, row.list));
    let mut repeats: HashMap<(usize, usize), usize> = HashMap::default();
    candidates.iter().filter_map(list_of).for_each(|key| *repeats.entry(key).or_default() += 1);
    // If most rows of a list have a link, its address is only a placeholder for a script's action on the row.
    let is_row_action = |it: &Candidate| {
        let counts = list_of(it).and_then(|key| Some((*repeats.get(&key)?, it.scene.lists.all.get(key.1)?.rows)));
        counts.is_some_and(|(repeats, rows)| repeats > 1 && repeats * 2 >= rows) && !it.facts.in_prose
    };

    let (mut known, mut earlier) = (HashMap::default(), HashMap::<usize, Vec<usize>>::default());
    let mut effects: Vec<usize> = Vec::with_capacity(candidates.len());
    for (index, Candidate { facts, scene, .. }) in candidates.iter().enumerate() {
        // A wrapper with the name of its only control does what that control does.
        let span = scene.span(facts.at);
        let is_wrapped = |inner: &&Candidate| span.contains(&inner.facts.at) && inner.facts.caption == facts.caption;
        let inner = candidates.get(index + 1).filter(is_wrapped).filter(|_| scene.controls_in(span.clone()) == 2);
        let index = index + usize::from(inner.is_some());
        let candidate @ Candidate { facts, .. } = &candidates[index];
        let twins = earlier.entry(facts.twins.group).or_default();
        if is_row_action(candidate) {
            // The two toolbars of a list may look like the rows of another.
            let above = twins
                .first()
                .filter(|first| facts.twins.size == 2 && frames_a_list(scene, &candidates[**first].facts, facts));
            effects.push(above.and_then(|first| effects.get(*first)).copied().unwrap_or(index));
            twins.push(effects.len() - 1);
            continue;
        }
        let effect = match (&facts.destination, &facts.errand) {
            (Some(destination), _) => Some(Effect::Destination(destination)),
            (None, Some(errand)) if !facts.is_in_item => Some(Effect::Errand(errand, facts.twins.group)),
            _ => None,
        };
        let repeated = twins.iter().take(MAX_REPEATS).find(|first| is_repeat(scene, &candidates[**first], candidate));
        let own = repeated.and_then(|first| effects.get(*first)).copied().unwrap_or(index);
        effects.push(effect.map_or(own, |it| *known.entry(it).or_insert(own)));
        twins.push(effects.len() - 1);
    }
    effects
}

/// Whether the second of two controls of one name is the first one again.
fn is_repeat(scene: &Scene, first: &Candidate, second: &Candidate) -> bool {
    let is_pressed = |it: &Candidate| !it.role.is_field() && !it.role.is_checkable();
    let (a, b) = (&first.facts, &second.facts);
    if a.at == b.at || !is_pressed(first) || !is_pressed(second) || !a.caption.eq_ignore_ascii_case(&b.caption) {
        return false;
    }
    // One line of a template gives each record its own control.
    let is_once_each = a.twins.size <= MAX_REPEATS && a.peers.group != b.peers.group && !a.is_in_item && !b.is_in_item;
    let last_word = a.caption.rsplit_once(' ').map(|(_, word)| word.to_lowercase());
    let says_what = last_word.is_some_and(|word| word.chars().all(char::is_alphabetic) && !is_in(VAGUE_OBJECTS, &word));
    match (&a.destination, &b.destination) {
        (Some(_), Some(_)) => {
            is_once_each && a.file == b.file && a.file.contains('.') && (a.in_frame_of_page || b.in_frame_of_page)
        }
        (None, None) => is_once_each && says_what && !a.submits && !b.submits || frames_a_list(scene, a, b),
        _ => false,
    }
}

/// Whether two controls are one button of a toolbar or pager that is drawn both above and below a list.
fn frames_a_list(scene: &Scene, above: &Facts, below: &Facts) -> bool {
    let chief = scene.lists.all.iter().take_while(|list| list.prominence > 0.5);
    let mut between = chief.filter(|list| above.at < list.range.start && list.range.end <= below.at && list.rows > 1);
    let is_framed = |list: &List| {
        let bar =
            |at: usize| scene.lineage(at).take_while(|outer| !scene.span(*outer).contains(&list.range.start)).last();
        // A control that has a list of its own beside it belongs to that one, as the pagers of two tables do.
        let is_bar = |bar: usize| scene.passages_in(scene.span(bar)).len() <= 24 && !scene.holds_main_list(bar);
        [above, below].iter().all(|it| bar(it.at).is_some_and(is_bar))
            && scene.controls_in(above.at..below.at) <= scene.controls_in(list.range.clone()) + 30
    };
    // The lower one may head the next list, or the upper one end the list before.
    let is_beside = |list: &List| match list.range.start > below.at {
        true => scene.controls_in(below.at..list.range.start) < MAX_BAR_CONTROLS,
        false => list.range.end <= above.at && scene.controls_in(list.range.end..above.at) < MAX_BAR_CONTROLS,
    };
    let has_other_list = || scene.lists.all.iter().filter(|list| list.is_table || list.prominence > 0.5).any(is_beside);
    above.icon == below.icon
        && (above.shows_words || above.markup == below.markup)
        && !above.is_in_item
        && between.next().is_some_and(is_framed)
        && !has_other_list()
}
