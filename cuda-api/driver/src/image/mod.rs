//! The forms that a module arrives in, and the PTX inside each.

mod fatbin;
mod linked;

use std::borrow::Cow;
use std::io::Read;

pub use fatbin::embedded_fatbins;
pub use linked::pack;

use crate::{Error, ErrorKind, Result};

/// The most PTX that one image may unpack to.
const MAX_PTX_BYTES: u64 = 512 << 20;
const ZSTD_MAGIC: [u8; 4] = 0xfd2f_b528_u32.to_le_bytes();
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What an image's first bytes say that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Fatbin,
    /// Our linker's output, or NVIDIA's machine code.
    Elf,
}

impl Format {
    /// Looks at four bytes at most.
    pub fn of(start: &[u8]) -> Self {
        if start.starts_with(&fatbin::MAGIC) {
            Self::Fatbin
        } else if start.starts_with(&linked::ELF_MAGIC) {
            Self::Elf
        } else {
            Self::Text
        }
    }

    /// How much [`Format::image_bytes`] must see. Text has no header, and ends at its NUL.
    pub fn header_bytes(self) -> usize {
        match self {
            Self::Text => 0,
            Self::Fatbin => fatbin::HEADER_BYTES,
            Self::Elf => linked::HEADER_BYTES,
        }
    }

    /// How far [`sources`] reads into the image with this header. CUDA passes images without a length.
    pub fn image_bytes(self, header: &[u8]) -> Result<usize> {
        match self {
            Self::Text => Ok(header.len()),
            Self::Fatbin => fatbin::length(header),
            Self::Elf => linked::length(header),
        }
    }
}

/// The PTX sources of an image, which are to be linked together.
///
/// Of a fatbin's versions it takes the best for `architecture`, which is 80 for compute capability 8.0.
pub fn sources(image: &[u8], architecture: u32) -> Result<Vec<Cow<'_, [u8]>>> {
    match Format::of(image) {
        Format::Fatbin => Ok(vec![fatbin::best_ptx(image, architecture)?]),
        Format::Elf => Ok(linked::unpack(image)?.into_iter().map(Cow::Borrowed).collect()),
        Format::Text => {
            let source = text(image);
            if memchr::memmem::find(source, b".version").is_none() {
                return Err(damaged("it is no fatbin, and no PTX either, which starts with `.version`"));
            }
            Ok(vec![source.into()])
        }
    }
}

/// Parses and links the PTX of an image.
pub fn parse(image: &[u8], architecture: u32) -> Result<ptx_to_spirv::Module> {
    let sources = sources(image, architecture)?;
    Ok(ptx_to_spirv::Module::link(&sources.iter().map(AsRef::as_ref).collect::<Vec<_>>())?)
}

/// The image in a file that may be compressed with zstd, as programs ship them. CUDA itself takes no such file.
pub fn decompress_file(file: Vec<u8>) -> Result<Vec<u8>> {
    if file.starts_with(&ZSTD_MAGIC) { unpack_zstd(&file, MAX_PTX_BYTES as usize) } else { Ok(file) }
}

fn unpack_zstd(packed: &[u8], limit: usize) -> Result<Vec<u8>> {
    let (decoder, mut unpacked) =
        (ruzstd::decoding::StreamingDecoder::new(packed).map_err(damaged)?, Vec::new());
    let failure = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::OutOfMemory => vk_backend::Error::OutOfHostMemory.into(),
        _ => damaged(error),
    };
    if decoder.take(limit as u64 + 1).read_to_end(&mut unpacked).map_err(failure)? > limit {
        return Err(damaged(format_args!("it unpacks to more than {limit} bytes")));
    }
    Ok(unpacked)
}

/// Without a byte order mark, and up to the first NUL.
fn text(bytes: &[u8]) -> &[u8] {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    &bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]
}

fn damaged(reason: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::InvalidImage, format!("the module can't be read: {reason}"))
}

fn no_ptx(found: &str) -> Error {
    let advice = "vkcuda runs PTX. Build with `nvcc -ptx` or `-gencode arch=compute_80,code=compute_80`, \
                  or ask NVRTC for a `compute_` architecture";
    Error::new(ErrorKind::NoBinaryForGpu, format!("the module holds {found}. {advice}"))
}

/// Little-endian fields of a structure that may have been cut short.
#[derive(Clone, Copy)]
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn bytes(self, offset: u64, length: u64) -> Result<&'a [u8]> {
        let range = |start: u64, end: u64| Some(usize::try_from(start).ok()?..usize::try_from(end).ok()?);
        let found = offset.checked_add(length).and_then(|end| self.0.get(range(offset, end)?));
        found.ok_or_else(|| damaged("it is cut short"))
    }

    fn number(self, offset: u64, width: u64) -> Result<u64> {
        Ok(self.bytes(offset, width)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}

/// A length from a header, if it is within the limit.
fn bounded(length: u64) -> Result<usize> {
    match usize::try_from(length) {
        Ok(bytes) if length <= MAX_PTX_BYTES => Ok(bytes),
        _ => Err(damaged(format_args!("it claims {length} bytes, and the limit is {MAX_PTX_BYTES}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_loses_its_mark_and_its_tail() {
        let found = sources(b"\xef\xbb\xbf// \xff\r\n.version 7.0\0rubbish", 80).unwrap();
        assert_eq!(found, [&b"// \xff\r\n.version 7.0"[..]]);
        assert_eq!(sources(b"prose", 80).unwrap_err().kind(), ErrorKind::InvalidImage);
    }

    /// Every truncation and every damaged byte gives an answer, and no panic.
    #[test]
    fn damaged_images_are_survived() {
        let source = b".version 7.0 .version 7.0 .version 7.0";
        let images = [pack(&[source, source]), fatbin::tests::compressed(source)];
        for image in images {
            for index in 0..image.len() {
                assert!(sources(&image[..index], 80).is_err(), "cut at {index}");
                for flipped in [0x01, 0x80, 0xff] {
                    let mut image = image.clone();
                    image[index] ^= flipped;
                    _ = sources(&image, 80);
                }
            }
        }
    }
}
