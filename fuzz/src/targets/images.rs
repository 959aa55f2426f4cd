//! The readers of fatbins and of our linker's output.

use std::fs;
use std::path::Path;

use vkcuda::internal::image::{self, Format};

use super::{files, ptx};

const ARCHITECTURE: u32 = 80;

/// CUDA passes an image without its length, so the length that its header gives must be all that is read.
fn sources(input: &[u8], format: Format) -> Option<Vec<Vec<u8>>> {
    let read =
        |image| Some(image::sources(image, ARCHITECTURE).ok()?.iter().map(|text| text.to_vec()).collect());
    if Format::of(input) != format {
        return None;
    }
    let length = format.image_bytes(input.get(..format.header_bytes())?).ok()?;
    let exact = read(&input[..length.min(input.len())]);
    assert!(length >= input.len() || exact == read(input), "bytes past the image's end were read");
    exact
}

pub fn fatbin(input: &[u8]) {
    sources(input, Format::Fatbin);
    for found in image::embedded_fatbins(input) {
        assert_eq!(Format::Fatbin.image_bytes(found).ok(), Some(found.len()));
    }
}

pub fn fatbin_seeds(repository: &Path) -> Vec<Vec<u8>> {
    files(&repository.join("conformance"), "fatbin").iter().map(|path| fs::read(path).unwrap()).collect()
}

pub fn linked(input: &[u8]) {
    let Some(found) = sources(input, Format::Elf) else { return };
    let texts: Vec<&[u8]> = found.iter().map(Vec::as_slice).collect();
    assert!(
        sources(&image::pack(&texts), Format::Elf).as_ref() == Some(&found),
        "packing changed the sources"
    );
    ptx::unless_refused(ptx_to_spirv::Module::link(&texts));
}

pub fn linked_seeds(repository: &Path) -> Vec<Vec<u8>> {
    let sources = [
        ".visible .global .u32 total = 1; .weak .const .u64 where = generic(total); \
         .visible .func (.reg .u32 y) twice(.reg .u32 x) { add.u32 y, x, x; }",
        ".extern .global .u32 total; .common .global .u8 spare[3]; .extern .func (.reg .u32 y) twice(.reg .u32 x); \
         .entry k() { .reg .u32 v; ld.u32 v, [total]; call (v), twice, (v); st.u32 [total], v; }",
    ];
    let [first, second] = sources.map(|body| format!(".version 7.0 .target sm_75 .address_size 64 {body}"));
    let released = fs::read(repository.join("cuda-api/driver/tests/linked-v1.elf")).unwrap();
    vec![released, image::pack(&[first.as_bytes(), second.as_bytes()])]
}
