//! Checked access to the guest's memory.

use crate::sandbox::fs::{Errno, Result};

/// Linux's `IOV_MAX`.
const MAX_VECTORS: u32 = 1024;

pub struct GuestMemory<'a>(pub &'a mut [u8]);

impl GuestMemory<'_> {
    pub fn slice(&self, address: u32, length: u32) -> Result<&[u8]> {
        self.0.get(address as usize..).and_then(|rest| rest.get(..length as usize)).ok_or(Errno::Fault)
    }

    pub fn slice_mut(&mut self, address: u32, length: u32) -> Result<&mut [u8]> {
        self.0.get_mut(address as usize..).and_then(|rest| rest.get_mut(..length as usize)).ok_or(Errno::Fault)
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<()> {
        let length = u32::try_from(bytes.len()).map_err(|_| Errno::Fault)?;
        self.slice_mut(address, length).map(|target| target.copy_from_slice(bytes))
    }

    pub fn write_size(&mut self, address: u32, size: usize) -> Result<()> {
        self.write(address, &u32::try_from(size).map_err(|_| Errno::Invalid)?.to_le_bytes())
    }

    /// Reads a structure as 64-bit words. WASI aligns most fields so, and pads the small ones.
    pub fn words<const N: usize>(&self, address: u32) -> Result<[u64; N]> {
        let (words, _) = self.slice(address, 8 * N as u32)?.as_chunks();
        Ok(std::array::from_fn(|index| u64::from_le_bytes(words[index])))
    }

    pub fn write_words<const N: usize>(&mut self, address: u32, words: [u64; N]) -> Result<()> {
        self.write(address, words.map(u64::to_le_bytes).as_flattened())
    }

    /// The address and length of each buffer in a scatter or gather list.
    pub fn vectors(&self, address: u32, count: u32) -> Result<Vec<(u32, u32)>> {
        if count > MAX_VECTORS {
            return Err(Errno::Invalid);
        }
        let (pairs, _) = self.slice(address, 8 * count)?.as_chunks();
        Ok(pairs.iter().map(|&pair| u64::from_le_bytes(pair)).map(|pair| (pair as u32, (pair >> 32) as u32)).collect())
    }
}
