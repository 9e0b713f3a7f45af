//! The small changes to the model's weights that teach it to read tabwire's passages. `cargo fit` writes them.
//!
//! Each changed matrix gains the product of two thin ones, `up` and `down`, as in low-rank adaptation (LoRA).

use safetensors::{Dtype, SafeTensors};

use super::ReaderError;

pub(super) const SHIPPED: &[u8] = include_bytes!("adapter.safetensors");

pub(super) struct Adapter<'a>(SafeTensors<'a>);

impl<'a> Adapter<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Result<Self, ReaderError> {
        SafeTensors::deserialize(bytes).map(Self).map_err(|_| ReaderError::Shape)
    }

    /// Changes the matrix of this name, if it is one of those that have learnt.
    pub(super) fn apply(&self, name: &str, matrix: &mut [f32], shape: &[usize]) -> Result<(), ReaderError> {
        let Some((up, down)) = self.numbers(&format!("{name}.up")).zip(self.numbers(&format!("{name}.down"))) else {
            return Ok(());
        };
        let &[rows, columns] = shape else { return Err(ReaderError::Shape) };
        let rank = up.len() / rows;
        if rank == 0 || down.len() != rank * columns {
            return Err(ReaderError::Shape);
        }
        for (row, scales) in matrix.chunks_mut(columns).zip(up.chunks(rank)) {
            for (scale, changes) in scales.iter().zip(down.chunks(columns)) {
                row.iter_mut().zip(changes).for_each(|(weight, change)| *weight += scale * change);
            }
        }
        Ok(())
    }

    /// A `bfloat16` is the upper half of an `f32`.
    fn numbers(&self, name: &str) -> Option<Vec<f32>> {
        let tensor = self.0.tensor(name).ok().filter(|it| it.dtype() == Dtype::BF16)?;
        Some(tensor.data().as_chunks().0.iter().map(|[low, high]| f32::from_le_bytes([0, 0, *low, *high])).collect())
    }
}
