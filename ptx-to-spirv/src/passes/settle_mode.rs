//! Chooses among the ways that the front end has offered for different modes and devices.

use super::clean_up;
use crate::analysis::reverse_postorder;
use crate::ir::{Function, Op, System, substitute};
use crate::{Addressing, FloatMode, Options, Target};

pub fn settle_mode(function: &mut Function, target: &Target, options: &Options) {
    let is_strict = options.float_mode == FloatMode::Strict;
    // A matrix is accessed as a whole, so nothing may come between its pointer and its memory.
    let is_direct = !options.checked && !options.shared_in_scratch && options.addressing != Addressing::Table;
    let is_warp = target.subgroup_size == 32 && target.full_subgroups;
    let has_matrices = target.cooperative_matrices && target.float16 && is_warp && is_direct && !is_strict;
    let answer = |op| match op {
        Op::System(System::StrictFloats) => Some(is_strict),
        Op::System(System::NativeWmma) => Some(has_matrices),
        Op::System(System::NativeMma) => Some(has_matrices && target.mma_layouts),
        Op::System(System::HasClock) => Some(target.subgroup_clock),
        Op::System(System::PackedTextures) => Some(options.packed_textures),
        _ => None,
    };
    if function.used_floating(&reverse_postorder(function)).any(|op| answer(op).is_some()) {
        substitute(function, |b, op| answer(op).map(|holds| b.bool(holds)));
        clean_up(function);
    }
}
