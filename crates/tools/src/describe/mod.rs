//! Describes the actions to a model and to a reader.

pub(crate) mod listing;
#[cfg(test)]
mod manual;
