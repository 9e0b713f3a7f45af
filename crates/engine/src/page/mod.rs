//! Actions on a page, written once above the driver.
//!
//! An action that sends input takes the same steps each time, and each step is a type: a `Capturer` reads the page, a
//! `Finder` names one element in it, an `Interactor` sends the input, a `Waiter` waits for what that caused, and a
//! `Reporter` says what happened. A `Page` holds all five for the length of one call.

pub(crate) mod actions;
pub(crate) mod capture;
pub(crate) mod consent;
mod interact;
pub(crate) mod locate;
mod navigation_error;
mod report;
pub(crate) mod run;
mod tab;
pub(crate) mod wait;
pub(crate) mod widgets;
