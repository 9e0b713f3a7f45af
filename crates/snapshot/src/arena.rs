//! The buffer that holds a tree's nodes.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use crate::node::Data;

/// The allocator gives a buffer of this size back to the system, which is slow to hand it out again.
const MIN_REUSED_BYTES: usize = 16 << 20;

/// A tree's nodes. A large buffer is left to the next update of the same capture.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arena {
    nodes: Vec<Data>,
    spare: Arc<Mutex<Vec<Data>>>,
}

impl Arena {
    /// An empty arena for an update of this one, with room for `count` nodes.
    pub(crate) fn next(&self, count: usize) -> Self {
        let mut nodes = self.spare.lock().map(|mut spare| std::mem::take(&mut *spare)).unwrap_or_default();
        nodes.reserve_exact(count);
        Self { nodes, spare: Arc::clone(&self.spare) }
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        if self.nodes.capacity() * size_of::<Data>() >= MIN_REUSED_BYTES
            && let Ok(mut spare) = self.spare.lock()
        {
            self.nodes.clear();
            *spare = std::mem::take(&mut self.nodes);
        }
    }
}

impl Deref for Arena {
    type Target = Vec<Data>;

    #[inline]
    fn deref(&self) -> &Vec<Data> {
        &self.nodes
    }
}

impl DerefMut for Arena {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<Data> {
        &mut self.nodes
    }
}
