//! What `cuLinkComplete` gives: the linked sources, as PTX, in an ELF file.
//!
//! Programs cache this on disk and load it with no length, so every release must read every earlier version.
//! Version 1 is little-endian ELF64 for no machine. The padding of `e_ident` holds [`SIGNATURE`], and
//! `e_flags` the version. Each `SHT_PROGBITS` section is one source. The section headers come last, so
//! their end is the image's.

use super::{Fields, bounded, damaged, no_ptx};
use crate::Result;

pub const ELF_MAGIC: [u8; 4] = *b"\x7fELF";
pub const HEADER_BYTES: usize = 64;
const SIGNATURE: [u8; 7] = *b"vkcuda\0";
const VERSION: u32 = 1;

const SECTION_HEADER_BYTES: u64 = 64;
const SECTION_NAMES: &[u8] = b"\0.shstrtab\0.vkcuda.ptx\0";
const SHT_PROGBITS: u32 = 1;
const SHT_STRTAB: u32 = 3;
const ET_EXEC: u16 = 2;
const EM_CUDA: u64 = 190;

/// # Panics
/// With more sources than ELF's 16 bits can count.
pub fn pack(sources: &[&[u8]]) -> Vec<u8> {
    let mut image = vec![0; HEADER_BYTES];
    let mut headers = vec![0; SECTION_HEADER_BYTES as usize];
    let sections = sources.iter().map(|&source| (11_u32, SHT_PROGBITS, source));
    for (name, kind, contents) in [(1, SHT_STRTAB, SECTION_NAMES)].into_iter().chain(sections) {
        headers.extend([name, kind].map(u32::to_le_bytes).as_flattened());
        // Flags, address, offset, size, link with info, alignment and entry size.
        headers.extend(
            [0, 0, image.len() as u64, contents.len() as u64, 0, 1, 0].map(u64::to_le_bytes).as_flattened(),
        );
        image.extend(contents);
    }
    image.resize(image.len().next_multiple_of(8), 0);
    let count = u16::try_from(sources.len() + 2).expect("too many sources");
    let header: [&[u8]; 8] = [
        &ELF_MAGIC,
        // 64 bits, little-endian, ELF version 1, no particular ABI.
        &[2, 1, 1, 0, 0],
        &SIGNATURE,
        // Type, machine and ELF version.
        &[ET_EXEC, 0, 1, 0].map(u16::to_le_bytes).concat(),
        // Entry point, program headers and section headers.
        &[0, 0, image.len() as u64].map(u64::to_le_bytes).concat(),
        &VERSION.to_le_bytes(),
        // The sizes of this header and of a program header, and how many of those there are.
        &[HEADER_BYTES as u16, 0, 0].map(u16::to_le_bytes).concat(),
        // The size of a section header, how many there are, and which section has their names.
        &[SECTION_HEADER_BYTES as u16, count, 1].map(u16::to_le_bytes).concat(),
    ];
    image[..HEADER_BYTES].copy_from_slice(&header.concat());
    image.extend(headers);
    image
}

/// Where the section headers start, and how many there are.
fn section_headers(header: Fields) -> Result<(u64, u64)> {
    if header.bytes(9, 7)? != SIGNATURE {
        return Err(match header.number(18, 2)? {
            EM_CUDA => no_ptx("only machine code for NVIDIA's GPUs"),
            _ => damaged("it is an ELF file, but not of GPU code"),
        });
    }
    match header.number(48, 4)? {
        1 => Ok((bounded(header.number(40, 8)?)? as u64, header.number(60, 2)?)),
        version => Err(damaged(format_args!("a later vkcuda linked it, in format {version}"))),
    }
}

pub fn length(header: &[u8]) -> Result<usize> {
    let (start, count) = section_headers(Fields(header))?;
    if start < HEADER_BYTES as u64 {
        return Err(damaged("its section headers overlap its own header"));
    }
    bounded(start + count * SECTION_HEADER_BYTES)
}

pub fn unpack(image: &[u8]) -> Result<Vec<&[u8]>> {
    let image = Fields(Fields(image).bytes(0, length(image)? as u64)?);
    let (start, count) = section_headers(image)?;
    let (mut sources, mut total) = (Vec::new(), 0);
    for index in 0..count {
        let header = Fields(image.bytes(start + index * SECTION_HEADER_BYTES, SECTION_HEADER_BYTES)?);
        if header.number(4, 4)? == u64::from(SHT_PROGBITS) {
            let source = image.bytes(header.number(24, 8)?, header.number(32, 8)?)?;
            // Sections may overlap.
            total = bounded((total + source.len()) as u64)?;
            sources.push(source);
        }
    }
    Ok(sources)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    /// Never regenerate it: it stands for the files that users have on their disks.
    const VERSION_1: &[u8] = include_bytes!("../../tests/linked-v1.elf");

    const SOURCES: [&[u8]; 2] = [
        b".version 7.0\n.target sm_75\n.address_size 64\n.visible .global .u32 answer = 42;\n",
        b".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry nothing() { ret; }\n",
    ];

    #[test]
    fn version_1_still_opens() {
        assert_eq!(length(&VERSION_1[..HEADER_BYTES]).unwrap(), VERSION_1.len());
        assert_eq!(unpack(VERSION_1).unwrap(), SOURCES);
    }

    #[test]
    fn an_image_tells_its_own_length_and_gives_its_sources_back() {
        let image = pack(&SOURCES);
        assert!(VERSION > 1 || image == VERSION_1, "a new layout needs a new version");
        assert_eq!(length(&image[..HEADER_BYTES]).unwrap(), image.len());
        assert_eq!(unpack(&[&image[..], b"rubbish"].concat()).unwrap(), SOURCES);
    }

    #[test]
    fn nothing_lies_outside_the_stated_length() {
        let image = [&pack(&SOURCES)[..], &[0; 256]].concat();
        let (mut early_headers, mut late_source) = (image.clone(), image);
        early_headers[40..48].fill(0);
        assert!(length(&early_headers).is_err());
        let end = length(&late_source).unwrap();
        late_source[end - 40..end - 32].copy_from_slice(&(end as u64).to_le_bytes());
        assert!(unpack(&late_source).is_err());
    }

    #[test]
    fn later_versions_and_machine_code_are_told_apart() {
        let mut image = pack(&SOURCES);
        image[48] = 2;
        assert!(unpack(&image).unwrap_err().to_string().contains("a later vkcuda"));
        image[9..16].fill(0);
        assert_eq!(unpack(&image).unwrap_err().kind(), ErrorKind::InvalidImage);
        image[18] = EM_CUDA as u8;
        assert_eq!(unpack(&image).unwrap_err().kind(), ErrorKind::NoBinaryForGpu);
    }
}
