//! Reads a model's tensors from a safetensors file, one at a time, so that the file is never in memory as a whole.

use std::io::{Read, Seek, SeekFrom};

use safetensors::{Dtype, tensor::Metadata};

use super::{ReaderError, adapter::Adapter};

/// The header of flan-t5-base has 34 kB.
const MAX_HEADER_BYTES: u64 = 1 << 20;

/// A trait object keeps the loading in this crate, which is optimised even where its caller is not.
pub(super) trait Source: Read + Seek {}

impl<File: Read + Seek> Source for File {}

pub(super) struct Weights<'a> {
    file: &'a mut dyn Source,
    header: Metadata,
    /// Where the tensors start.
    start: u64,
    adapter: Option<Adapter<'a>>,
}

impl<'a> Weights<'a> {
    pub(super) fn open(file: &'a mut dyn Source, adapter: Option<&'a [u8]>) -> Result<Self, ReaderError> {
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length).min(MAX_HEADER_BYTES);
        let mut header = vec![0; length as usize];
        file.read_exact(&mut header)?;
        let header = serde_json::from_slice(&header).map_err(|_| ReaderError::Weights)?;
        Ok(Self { file, header, start: 8 + length, adapter: adapter.map(Adapter::new).transpose()? })
    }

    /// The numbers of the tensor, which must have this shape.
    pub(super) fn tensor(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, ReaderError> {
        let found = self.header.info(name).filter(|it| it.dtype == Dtype::F32 && it.shape == shape);
        let (offset, _) = found.ok_or(ReaderError::Weights)?.data_offsets;
        let mut bytes = vec![0; size_of::<f32>() * shape.iter().product::<usize>()];
        self.file.seek(SeekFrom::Start(self.start.saturating_add(offset as u64)))?;
        self.file.read_exact(&mut bytes)?;
        let mut numbers: Vec<f32> = bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect();
        self.adapter.iter().try_for_each(|it| it.apply(name, &mut numbers, shape))?;
        Ok(numbers)
    }
}
