//! Fatbins: a header, then entries that each hold the module for one architecture.

use std::borrow::Cow;

use super::{Fields, bounded, damaged, no_ptx, text};
use crate::Result;

pub const MAGIC: [u8; 4] = 0xba55_ed50_u32.to_le_bytes();
pub const HEADER_BYTES: usize = 16;
/// The magic number, version 1 and the header's size.
const SIGNATURE: [u8; 8] = 0x0010_0001_ba55_ed50_u64.to_le_bytes();

const ENTRY_HEADER_BYTES: u64 = 64;
const KIND_PTX: u64 = 1;
const FLAG_LZ4: u64 = 0x2000;
const FLAG_ZSTD: u64 = 0x8000;
/// No byte of LZ4 stands for more.
const MOST_LZ4_GROWTH: usize = 255;

struct Entry<'a> {
    kind: u64,
    architecture: u32,
    flags: u64,
    /// With its padding.
    payload: Fields<'a>,
    compressed_bytes: u64,
    unpacked_bytes: u64,
}

pub fn length(header: &[u8]) -> Result<usize> {
    let header = Fields(header);
    let length = header.number(6, 2)?.saturating_add(header.number(8, 8)?);
    isize::try_from(length).map(isize::unsigned_abs).map_err(|_| damaged("its length is impossible"))
}

fn entries(image: &[u8]) -> Result<Vec<Entry<'_>>> {
    let image = Fields(Fields(image).bytes(0, length(image)? as u64)?);
    let (mut offset, mut entries) = (image.number(6, 2)?, Vec::new());
    while offset < image.0.len() as u64 {
        let header = Fields(image.bytes(offset, ENTRY_HEADER_BYTES)?);
        let (header_bytes, payload_bytes) = (header.number(4, 4)?, header.number(8, 8)?);
        if header_bytes < ENTRY_HEADER_BYTES {
            return Err(damaged("a fatbin entry's header is too short"));
        }
        entries.push(Entry {
            kind: header.number(0, 2)?,
            compressed_bytes: header.number(16, 4)?,
            architecture: header.number(28, 4)? as u32,
            flags: header.number(40, 8)?,
            unpacked_bytes: header.number(56, 8)?,
            payload: Fields(image.bytes(offset + header_bytes, payload_bytes)?),
        });
        offset += header_bytes + payload_bytes;
    }
    Ok(entries)
}

/// The latest PTX that `architecture` covers. Failing that, the earliest: it may use nothing new.
pub fn best_ptx(image: &[u8], architecture: u32) -> Result<Cow<'_, [u8]>> {
    let entries = entries(image)?;
    let rank =
        |entry: &&Entry| (entry.architecture > architecture, entry.architecture.abs_diff(architecture));
    match entries.iter().filter(|entry| entry.kind == KIND_PTX).min_by_key(rank) {
        Some(entry) => entry.unpack(),
        None if entries.is_empty() => Err(no_ptx("no code")),
        None => Err(no_ptx("only code for NVIDIA's GPUs")),
    }
}

impl<'a> Entry<'a> {
    fn unpack(&self) -> Result<Cow<'a, [u8]>> {
        if self.flags & (FLAG_LZ4 | FLAG_ZSTD) == 0 {
            return Ok(text(self.payload.0).into());
        }
        let (packed, limit) = (self.payload.bytes(0, self.compressed_bytes)?, bounded(self.unpacked_bytes)?);
        let mut unpacked = if self.flags & FLAG_LZ4 != 0 {
            unpack_lz4(packed, limit)?
        } else {
            super::unpack_zstd(packed, limit)?
        };
        unpacked.truncate(memchr::memchr(0, &unpacked).unwrap_or(unpacked.len()));
        Ok(unpacked.into())
    }
}

fn unpack_lz4(packed: &[u8], limit: usize) -> Result<Vec<u8>> {
    let (mut unpacked, room) = (Vec::new(), limit.min(packed.len().saturating_mul(MOST_LZ4_GROWTH)));
    unpacked.try_reserve_exact(room).map_err(|_| vk_backend::Error::OutOfHostMemory)?;
    unpacked.resize(room, 0);
    let length = lz4_flex::block::decompress_into(packed, &mut unpacked).map_err(damaged)?;
    unpacked.truncate(length);
    Ok(unpacked)
}

/// The fatbins inside an object file, an archive or a program, whatever its format.
pub fn embedded_fatbins(file: &[u8]) -> Vec<&[u8]> {
    let (mut rest, mut found) = (file, Vec::new());
    while let Some(start) = memchr::memmem::find(rest, &SIGNATURE) {
        rest = &rest[start..];
        let length = length(rest).ok().filter(|_| entries(rest).is_ok());
        found.extend(length.map(|length| &rest[..length]));
        rest = &rest[length.unwrap_or(SIGNATURE.len())..];
    }
    found
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::ErrorKind;

    const KIND_MACHINE_CODE: u16 = 2;

    fn entry(kind: u16, architecture: u32, payload: &[u8]) -> Vec<u8> {
        let mut header = [0; 64];
        header[..2].copy_from_slice(&kind.to_le_bytes());
        header[4] = 64;
        header[8..16].copy_from_slice(&(payload.len() as u64).to_le_bytes());
        header[28..32].copy_from_slice(&architecture.to_le_bytes());
        [&header, payload].concat()
    }

    fn fatbin(entries: &[Vec<u8>]) -> Vec<u8> {
        let body = entries.concat();
        [&SIGNATURE[..], &(body.len() as u64).to_le_bytes(), &body].concat()
    }

    pub fn compressed(source: &[u8]) -> Vec<u8> {
        let payload = lz4_flex::block::compress(source);
        let mut entry = entry(1, 75, &payload);
        entry[16..20].copy_from_slice(&(payload.len() as u32).to_le_bytes());
        entry[40..48].copy_from_slice(&FLAG_LZ4.to_le_bytes());
        entry[56..64].copy_from_slice(&(source.len() as u64).to_le_bytes());
        fatbin(&[entry])
    }

    #[test]
    fn the_nearest_architecture_wins_and_earlier_beats_later() {
        let best = |architectures: &[u32]| {
            let mut entries = vec![entry(KIND_MACHINE_CODE, 80, b"machine code")];
            entries
                .extend(architectures.iter().map(|&number| entry(1, number, number.to_string().as_bytes())));
            best_ptx(&fatbin(&entries), 80).map(Cow::into_owned)
        };
        assert_eq!(best(&[52, 86, 70]).unwrap(), b"70");
        assert_eq!(best(&[120, 90]).unwrap(), b"90");
        let refusal = best(&[]).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::NoBinaryForGpu);
        assert!(refusal.to_string().contains("code=compute_80"), "{refusal}");
    }

    #[test]
    fn a_huge_claim_is_refused_before_anything_is_unpacked() {
        let mut image = compressed(b".version 7.0");
        assert_eq!(best_ptx(&image, 80).unwrap(), &b".version 7.0"[..]);
        image[HEADER_BYTES + 61] = 1;
        assert!(best_ptx(&image, 80).unwrap_err().to_string().contains("the limit is"));
    }

    #[test]
    fn fatbins_are_found_among_other_bytes() {
        let [first, second] = [b"first", b"other"].map(|source| fatbin(&[entry(1, 75, source)]));
        let file = [b"!<arch>\n", &first[..], &SIGNATURE, b"no fatbin here", &second, b"end"].concat();
        assert_eq!(embedded_fatbins(&file), [first, second]);
    }
}
