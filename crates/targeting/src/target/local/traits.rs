//! The numbers that say what kind of control a candidate is, and where it stands, whatever the description.

use tabwire_snapshot::{Rect, Role};

use super::{
    case::Case,
    numbers::{flag, numbers},
    rivals::Rivals,
};
use crate::{target::scene::PlaceKind, words::is_in};

numbers!(Traits {
    in_prose,
    disabled,
    behind_modal,
    wraps,
    submits,
    is_primary,
    is_link,
    is_button,
    is_checkable,
    is_checked,
    is_radio,
    is_tab,
    is_cell,
    is_field,
    is_multiline,
    is_select,
    is_wordless,
    is_number,
    has_icon,
    has_picture,
    has_companion,
    caption_words,
    has_destination,
    is_jump,
    opens_menu,
    folds,
    heads_column,
    is_chosen,
    // Among its look-alikes and in its record.
    has_twins,
    first_twin,
    peers,
    variety,
    has_entry,
    leads_record,
    opens_record,
    first_worded,
    in_name_column,
    record_controls,
    record_prominence,
    // On the page.
    in_frame_of_page,
    in_navigation,
    in_footer,
    in_main,
    in_heading,
    in_item,
    top,
    left,
    down,
    off_page,
    width,
    height,
    area,
});

impl Case<'_> {
    pub(super) fn traits(&self, index: usize, rivals: &Rivals<'_>) -> Traits {
        let (candidate, evidence) = (&self.candidates[index], &self.survey.candidates[index]);
        let (facts, role, scene) = (&candidate.facts, candidate.role, &candidate.scene);
        let roles = rivals.record_roles(index);
        let measure = |of: &dyn Fn(Rect) -> f64| facts.bounds.map_or(0.0, |it| of(it).clamp(-1.0, 1.0) as f32);
        Traits {
            in_prose: flag(facts.in_prose),
            disabled: flag(facts.disabled),
            behind_modal: flag(facts.behind_modal),
            wraps: flag(facts.holds_controls),
            submits: flag(facts.submits),
            is_primary: flag(facts.is_primary),
            is_link: flag(role == Role::Link),
            is_button: flag(facts.looks_like_button),
            is_checkable: flag(role.is_checkable()),
            is_checked: flag(facts.is_checked),
            is_radio: flag(role == Role::Radio),
            is_tab: flag(matches!(role, Role::Tab | Role::MenuItem | Role::Option)),
            is_cell: flag(role.is_cell()),
            is_field: flag(role.is_field()),
            is_multiline: flag(facts.is_multiline),
            is_select: flag(matches!(role, Role::Combobox | Role::Listbox)),
            is_wordless: flag(evidence.is_wordless),
            is_number: flag(facts.shown.parse::<u32>().is_ok()),
            has_icon: flag(!facts.icon.is_empty()),
            has_picture: flag(facts.has_picture),
            has_companion: flag(!facts.companion.is_empty()),
            caption_words: (1.0 + evidence.caption.words as f32).ln() / 3.0,
            has_destination: flag(facts.destination.is_some()),
            is_jump: flag(facts.is_jump),
            opens_menu: flag(facts.opens_menu),
            folds: flag(facts.folds),
            heads_column: flag(facts.heads_column),
            is_chosen: flag(facts.is_chosen),
            has_twins: flag(facts.twins.size > 1),
            first_twin: flag(facts.twins.size > 1 && facts.twins.rank == 0),
            peers: (facts.peers.size.clamp(1, 50) as f32).ln() / 4.0,
            variety: rivals.variety(index),
            has_entry: flag(!scene.entries_in(facts.at..facts.at + 1).is_empty()),
            leads_record: flag(roles.is_title),
            opens_record: flag(roles.is_first),
            first_worded: flag(roles.is_first_worded),
            in_name_column: flag(scene.places_around(facts.at).any(|it| {
                it.kind == PlaceKind::Column && is_in("name title subject summary", &it.text.to_lowercase())
            })),
            record_controls: (1.0 + roles.controls.min(20) as f32).ln() / 3.0,
            record_prominence: facts
                .record
                .and_then(|row| scene.lists.all.get(row.list))
                .map_or(0.0, |it| it.prominence),
            in_frame_of_page: flag(facts.in_frame_of_page),
            in_navigation: flag(facts.landmark == Some(Role::Navigation)),
            in_footer: flag(facts.landmark == Some(Role::ContentInfo)),
            in_main: flag(facts.landmark == Some(Role::Main)),
            in_heading: flag(facts.in_heading),
            in_item: flag(facts.is_in_item),
            top: measure(&|it| (1.0 - it.y / 300.0).max(0.0)),
            left: measure(&|it| (1.0 - it.x / 300.0).max(0.0)),
            down: measure(&|it| it.y / scene.extent.1.max(1.0)),
            off_page: flag(facts.bounds.is_some_and(|it| it.x + it.width <= 0.0 || it.bottom() <= 0.0)),
            width: measure(&|it| it.width / 600.0),
            height: measure(&|it| it.height / 120.0),
            area: measure(&|it| (1.0 + it.width * it.height).ln() / 6.0 - 1.0),
        }
    }
}
