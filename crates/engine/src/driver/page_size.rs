//! Refuses a capture that is too large or too deep, before a tree is built of it.

use std::sync::atomic::{AtomicUsize, Ordering};

use tabwire_snapshot::capture::Dom;

use crate::types::{Code, Error, Result};

/// Text counts too, so a page has more nodes than elements.
const MAX_NODES: usize = 1_000_000;
/// If a document has more elements than this, its nodes are counted before each capture. Counting is much faster than
/// capturing a page only to refuse it.
pub(crate) const MANY_ELEMENTS: usize = MAX_NODES / 5;
const MAX_LEVELS: u32 = 20_000;

/// Counts the nodes in all the replies that make up one capture.
#[derive(Default)]
pub(super) struct PageSize {
    nodes: AtomicUsize,
}

impl PageSize {
    pub(super) fn admit(&self, reply: &Dom) -> Result<()> {
        reply.parents().try_for_each(|parents| self.admit_document(parents))
    }

    /// `parents` has the index of each node's parent, which comes before the node.
    fn admit_document(&self, parents: &[i32]) -> Result<()> {
        admit_nodes(self.nodes.fetch_add(parents.len(), Ordering::Relaxed) + parents.len())?;
        if depth(parents) > MAX_LEVELS {
            return Err(too_large(format!("the page nests deeper than the limit of {MAX_LEVELS} levels")));
        }
        Ok(())
    }
}

pub(crate) fn admit_nodes(count: usize) -> Result<()> {
    if count > MAX_NODES {
        return Err(too_large(format!("the page has more than the limit of {MAX_NODES} nodes")));
    }
    Ok(())
}

fn depth(parents: &[i32]) -> u32 {
    let mut levels = Vec::<u32>::with_capacity(parents.len());
    for parent in parents {
        let above = usize::try_from(*parent).ok().and_then(|parent| levels.get(parent));
        levels.push(above.map_or(0, |level| level + 1));
    }
    levels.into_iter().max().unwrap_or_default()
}

fn too_large(message: String) -> Error {
    Error::new(Code::LimitExceeded, message)
        .hint("the page stays open: read it or remove a part with evaluate, take a screenshot, or open a smaller one")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nodes_of_all_documents_count_together() {
        let (size, half) = (PageSize::default(), vec![0; MAX_NODES / 2]);
        size.admit_document(&half).unwrap();
        size.admit_document(&half).unwrap();
        let error = size.admit_document(&[-1]).unwrap_err();
        assert_eq!(error.code, Code::LimitExceeded);
        assert_eq!(error.message, "the page has more than the limit of 1000000 nodes");
    }

    #[test]
    fn depth_is_that_of_the_longest_branch() {
        let nested = |levels: i32| PageSize::default().admit_document(&(-1..levels).chain([0, 0]).collect::<Vec<_>>());
        nested(20_000).unwrap();
        assert_eq!(nested(20_001).unwrap_err().message, "the page nests deeper than the limit of 20000 levels");
        assert_eq!(depth(&[-1, 0, 2, 99, i32::MIN]), 1);
    }
}
