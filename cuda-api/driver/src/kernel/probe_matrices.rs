//! Finds out whether the device's matrices are laid out in registers as NVIDIA's are. Vulkan doesn't say.

use std::sync::Arc;

use ptx_to_spirv::Target;
use vk_backend::CacheKey;

use super::{Kernel, Launch, Program};
use crate::Result;
use crate::context::Context;
use crate::device::Device;
use crate::memory::MemoryKind;
use crate::stream::Operation;

/// Multiplies a matrix by its transpose, both ways, and writes each lane's registers after it.
const SOURCE: &str = "
.version 7.0
.target sm_80
.address_size 64
.entry probe(.param .u64 memory) {
    .reg .u64 %at;
    .reg .b32 %a<8>, %b<8>, %lane;
    .reg .f32 %d<12>, %z;
    ld.param.u64 %at, [memory];
    mov.f32 %z, 0.0;
    wmma.load.a.sync.aligned.row.m16n16k16.global.f16 {%a0, %a1, %a2, %a3, %a4, %a5, %a6, %a7}, [%at], 16;
    wmma.load.b.sync.aligned.col.m16n16k16.global.f16 {%b0, %b1, %b2, %b3, %b4, %b5, %b6, %b7}, [%at], 16;
    wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32 {%d0, %d1, %d2, %d3, %d4, %d5, %d6, %d7},
        {%a0, %a1, %a2, %a3, %a4, %a5, %a6, %a7}, {%b0, %b1, %b2, %b3, %b4, %b5, %b6, %b7},
        {%z, %z, %z, %z, %z, %z, %z, %z};
    mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%d8, %d9, %d10, %d11}, {%a0, %a1, %a2, %a3}, {%b0, %b1},
        {%z, %z, %z, %z};
    mov.u32 %lane, %laneid;
    mad.wide.u32 %at, %lane, 80, %at;
    st.global.v4.b32 [%at+512], {%a0, %a1, %a2, %a3};
    st.global.v4.b32 [%at+528], {%b0, %b1, %b2, %b3};
    st.global.v4.f32 [%at+544], {%d0, %d1, %d2, %d3};
    st.global.v4.f32 [%at+560], {%d4, %d5, %d6, %d7};
    st.global.v4.f32 [%at+576], {%d8, %d9, %d10, %d11};
    ret;
}";

const SIDE: u32 = 16;
const LANES: u32 = 32;

/// The elements are distinct, and all their sums of products exact.
fn element(row: u32, column: u32) -> u32 {
    256 + (row * SIDE + column) * 37 % 256
}

/// The two `f16` from this place on. Each is between 2^8 and 2^9.
fn pair(row: u32, column: u32) -> u32 {
    let [low, high] = [0, 1].map(|side| (15 + 8) << 10 | (element(row, column + side) - 256) << 2);
    low | high << 16
}

fn product(row: u32, column: u32) -> u32 {
    ((0..SIDE).map(|k| element(row, k) * element(column, k)).sum::<u32>() as f32).to_bits()
}

/// What the kernel writes for one lane, by PTX's layouts.
fn registers(lane: u32) -> impl Iterator<Item = u32> {
    let (line, start) = (lane / 4, lane % 4 * 2);
    let a = (0..4).map(move |index| pair(line + index % 2 * 8, start + index / 2 * 8));
    let b = (0..4).map(move |index| pair(line + index / 2 * 8, start + index % 2 * 8));
    let sum = move |index: u32| product(line + index / 2 % 2 * 8, start + index % 2 + index / 4 * 8);
    a.chain(b).chain((0..8).chain(0..4).map(sum))
}

/// For a target that claims them.
pub(super) fn has_mma_layouts(device: &'static Device, claimed: &Target) -> Result<bool> {
    let (cache, key) =
        (device.config.cache.as_ref(), CacheKey::of(("layouts", device.identity().compiler(), claimed)));
    if let Some(answer) = cache.and_then(|cache| cache.get(key)) {
        return Ok(answer == [1]);
    }
    let matrix = Vec::from_iter((0..SIDE * SIDE).step_by(2).map(|index| pair(index / SIDE, index % SIDE)));
    let expected = Vec::from_iter((0..LANES).flat_map(registers));
    let context = Context::new(device)?;
    let source = Arc::new(ptx_to_spirv::Module::parse(SOURCE.as_bytes())?);
    let kernel = Kernel::with_target(&Program::new(&context, source)?, 0, Some(claimed.clone()));
    let memory = context.allocate(4 * (matrix.len() + expected.len()) as u64, MemoryKind::Pinned, 0)?;
    let (first, parameters) = (memory.pointer() as *mut u32, memory.pointer().to_le_bytes());
    // SAFETY: the memory is mapped and ours, the kernel stays inside it, and it is read after the wait.
    let found = unsafe {
        first.copy_from(matrix.as_ptr(), matrix.len());
        context.legacy_stream().enqueue(&Operation::Launch(Launch::new(
            &kernel,
            [1; 3],
            [LANES, 1, 1],
            &parameters,
        )))?;
        context.synchronize()?;
        std::slice::from_raw_parts(first.add(matrix.len()), expected.len())
    };
    let agrees = found == expected;
    if !agrees {
        log::debug!("matrices are laid out as {found:x?}, not as {expected:x?}");
    }
    cache.inspect(|cache| cache.put(key, &[agrees.into()]));
    Ok(agrees)
}
