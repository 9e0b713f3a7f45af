//! Finds the element that a description in plain words means, or abstains.
//!
//! [`candidates`] lists the elements that suit an action, and a [`Classifier`] turns a [`Query`] about them into a
//! [`Decision`]. [`Local`] is the classifier that needs no key. The crate does no I/O and never sees a value
//! to be typed.

pub mod ask;

pub mod hosted;
mod icons;
mod network;
mod notation;
mod order;
mod paging;
#[cfg(feature = "reader")]
mod t5;
mod target;
mod text;
mod vectors;
mod words;

pub use async_trait::async_trait;
pub use target::{
    Candidate, Classifier, ClassifierError, Decision, Local, Purpose, Query, Ranked, Verdict, candidates, fitting,
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(test)]
mod tests {
    #[test]
    fn the_networks_that_ship_were_fitted_on_the_present_inputs() {
        let all = [&crate::fitting::NETWORKS, &crate::fitting::LEXICAL_NETWORKS, &crate::ask::fitting::NETWORKS];
        assert!(all.iter().all(|it| !it.is_empty()), "run `cargo fit`");
        #[cfg(feature = "reader")]
        assert!(!crate::ask::fitting::READER_NETWORKS.is_empty(), "run `cargo fit --reader`");
    }
}
