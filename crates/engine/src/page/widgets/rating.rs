//! Ratings: a row of stars, which may be radio buttons or only pictures.

use async_trait::async_trait;
use tabwire_snapshot::{NodeId, Role, Toggle, Tree, control};

use super::{
    field::Field,
    moves::{self, element_of},
    picker::{as_number, wrong_format},
    widget::{Change, Wanted, Widget},
};
use crate::{
    page::run::Page,
    types::{Code, Error, Result},
};

pub(super) struct Rating;

/// The radio buttons of a group, each with the number that it stands for: its own, or else its place.
fn stars(tree: &Tree, group: NodeId) -> Vec<(NodeId, f64)> {
    let radios = || tree.descendants(group).map(|id| tree.node(id)).filter(|node| node.role() == Role::Radio);
    let stated = |radio: tabwire_snapshot::Node<'_>| {
        let named = radio.name().split_whitespace().find_map(as_number);
        Some((radio.id(), radio.attribute("value").and_then(as_number).or(named)?))
    };
    let own: Vec<_> = radios().filter_map(stated).collect();
    let is_alike = radios().all(|radio| radios().all(|other| other.name() == radio.name()));
    match own.len() {
        0 if is_alike => radios().zip(1..).map(|(radio, place)| (radio.id(), f64::from(place))).collect(),
        _ => own,
    }
}

#[async_trait]
impl Widget for Rating {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        let is_other_field = |id: NodeId| tree.node(id).is_operable() && tree.node(id).role().is_field();
        let mut groups =
            std::iter::once(id).chain(tree.ancestors(id).take(if tree.node(id).role() == Role::Radio { 4 } else { 0 }));
        groups.find(|group| {
            !tree.descendants(*group).any(is_other_field) && (3..=21).contains(&stars(tree, *group).len())
        })
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        let (group, tree) = (&field.element, &field.element.capture.tree);
        let stars = stars(tree, group.id);
        let star = stars.iter().find(|(_, number)| Some(*number) == as_number(wanted.given()));
        let &(star, number) = star.ok_or_else(|| wrong_format(page, field, wanted))?;
        // Some ratings tick every star up to the chosen one.
        let rating = |capture: &moves::Capture| {
            let is_on = |id: NodeId| {
                element_of(capture, group.capture.key(id))
                    .is_some_and(|it| it.node().states().checked == Some(Toggle::On))
            };
            stars.iter().filter(|(id, _)| is_on(*id)).map(|(_, number)| *number).reduce(f64::max)
        };
        if rating(&group.capture) == Some(number) {
            return Ok(Change::None);
        }
        let now = moves::click(page, &group.other(star)).await?;
        match rating(&now) {
            held if held == Some(number) || element_of(&now, group.capture.key(star)).is_none() => {
                Ok(Change::Confirmed)
            }
            held => {
                let line = page.captures.line_for(&group.capture, group.id);
                Err(Error::new(
                    Code::ChangeRefused,
                    format!("{line} did not keep {number}; it now holds {}", held.unwrap_or(0.0)),
                ))
            }
        }
    }
}

/// A rating whose stars have no role. Its value shows only in that the lit stars are marked up unlike the others.
pub(super) struct DrawnRating;

/// The row of stars in an element that its author calls a rating.
fn star_row(tree: &Tree, id: NodeId) -> Option<Vec<NodeId>> {
    let rating =
        moves::subtree(tree, id).take(8).find(|id| control::is_described_as(tree.node(*id), &["rating", "rate"]))?;
    let stars: Vec<_> =
        tree.children(rating).filter(|id| tree.node(*id).is_element() && tree.node(*id).is_visible()).collect();
    let is_extra = |id: &NodeId| control::is_described_as(tree.node(*id), &["cancel", "clear", "reset"]);
    let stars: Vec<_> = stars.into_iter().filter(|id| !is_extra(id)).collect();
    let has_words = tree.visible_text(rating, 40).contains(char::is_alphanumeric);
    ((3..=10).contains(&stars.len()) && !has_words).then_some(stars)
}

/// How many stars are lit, if some are and some are not.
fn lit(tree: &Tree, stars: &[NodeId]) -> Option<usize> {
    let is_lit = |star: &&NodeId| {
        let mut parts = moves::subtree(tree, **star).take(4).map(|id| tree.node(id));
        parts.any(|part| control::is_described_as(part, &["active", "full", "filled", "on", "selected", "checked"]))
    };
    Some(stars.iter().take_while(is_lit).count()).filter(|count| *count > 0)
}

#[async_trait]
impl Widget for DrawnRating {
    fn recognise(&self, tree: &Tree, id: NodeId) -> Option<NodeId> {
        star_row(tree, id).map(|_| id)
    }

    async fn set(&self, page: &Page<'_>, field: &Field, wanted: Wanted<'_>) -> Result<Change> {
        let (group, tree) = (&field.element, &field.element.capture.tree);
        let stars = star_row(tree, group.id).unwrap_or_default();
        let count = wanted.given().trim().parse::<usize>().ok();
        let star = count
            .and_then(|count| stars.get(count.checked_sub(1)?))
            .ok_or_else(|| wrong_format(page, field, wanted))?;
        if lit(tree, &stars) == count {
            return Ok(Change::None);
        }
        let now = moves::click(page, &group.other(*star)).await?;
        let Some(stars) = now.tree.find(group.key()).and_then(|id| star_row(&now.tree, id)) else {
            return Ok(Change::Confirmed);
        };
        if lit(&now.tree, &stars) == count {
            return Ok(Change::Confirmed);
        }
        let line = page.captures.line_for(&group.capture, group.id);
        Err(Error::new(Code::ChangeRefused, format!("{line} was clicked, but does not show {} stars", wanted.given())))
    }
}
