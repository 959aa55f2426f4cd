//! Translations as bytes, for the vkcuda driver's cache. Internal: only the same build can read them.

use std::hash::Hash;

use xxhash_rust::xxh3::Xxh3;

use crate::{KernelLayout, LaunchInput, Module, Statistics, Translation};

/// The driver uses no more, whatever the device has.
const MOST_PUSH_CONSTANT_BYTES: u32 = 256;

/// Equal for two modules only if their sources, and the translator that read them, are the same.
pub fn identity(module: &Module) -> u128 {
    module.identity
}

/// The PTX that a module was made from.
pub fn sources(module: &Module) -> Vec<&[u8]> {
    module.unit.sources.iter().map(|source| source.text.as_bytes()).collect()
}

pub(crate) fn identify(sources: &[&[u8]]) -> u128 {
    let mut hasher = Xxh3::new();
    (env!("SOURCE_FINGERPRINT"), sources).hash(&mut hasher);
    hasher.digest128()
}

/// What [`decode`] reads.
pub fn encode(translation: &Translation) -> Vec<u8> {
    let Translation { spirv, layout, statistics } = translation;
    postcard::to_allocvec(&(spirv, layout, statistics)).expect("plain data can always be encoded")
}

/// `None` for bytes that [`encode`] can't have made.
pub fn decode(bytes: &[u8]) -> Option<Translation> {
    let (spirv, layout, statistics): (Vec<u32>, KernelLayout, Statistics) =
        postcard::from_bytes(bytes).ok()?;
    let is_code = spirv.first() == Some(&rspirv::spirv::MAGIC_NUMBER);
    (is_code && is_possible(&layout)).then_some(Translation { spirv, layout, statistics })
}

/// Whether its inputs exist, and follow the parameters and each other within the driver's push constants.
fn is_possible(layout: &KernelLayout) -> bool {
    let next = |end: u32, &(input, offset): &(LaunchInput, u32)| {
        let exists = !matches!(input, LaunchInput::GridBase(3..) | LaunchInput::GridSize(3..));
        offset.checked_add(input.bytes()).filter(|_| exists && offset >= end)
    };
    let end = layout.inputs.iter().try_fold(layout.pushed_parameter_bytes, next);
    layout.workgroup_multiple > 0 && end.is_some_and(|end| end <= MOST_PUSH_CONSTANT_BYTES)
}
