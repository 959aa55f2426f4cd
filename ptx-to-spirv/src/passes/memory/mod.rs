//! From PTX's state spaces to Vulkan's: device addresses, and arrays for shared and local memory.

mod access;
mod atomics;
mod frames;
mod global;
mod locks;

use crate::analysis::reverse_postorder;
use crate::ir::*;
use crate::layout::{LaunchInput, SpecConstant};
use crate::limits::TOOLKIT_SHARED_BYTES;
use crate::link::SharedLayout;
use crate::{Options, Target};

pub use atomics::{lower_atomics, lower_generic, needs_shared_in_scratch};
pub use frames::{lay_out_frames, lower_stacks};

/// Bytes of [`Reserved::Mailboxes`] for each thread: `struct Mailbox` in `library/scheduler.c`.
pub const MAILBOX_BYTES: u32 = 12;
/// The size of [`Reserved::Tallies`].
pub const TALLIES_BYTES: u32 = 64;

/// Where a kernel's shared memory ended up.
pub struct SharedPlan {
    /// The program's variables and the translator's own.
    pub static_bytes: u32,
    pub dynamic_offset: Option<u32>,
    pub mailbox_bytes_per_thread: u32,
}

/// Gives addresses to shared variables, and to the translator's own, which follow them.
pub fn lay_out_shared(function: &mut Function, layout: &SharedLayout, target: &Target) -> SharedPlan {
    let used: Vec<Op> = function.used_floating(&reverse_postorder(function)).collect();
    let uses = |reserved| used.contains(&Op::System(System::Reserved(reserved)));
    let mut end = layout.static_bytes;
    // The board is `struct Board` in `library/scheduler.c`.
    let areas = [
        (Reserved::Tallies, TALLIES_BYTES),
        (Reserved::Board, 288),
        (Reserved::Toolkit, TOOLKIT_SHARED_BYTES),
    ];
    let [tallies, board, toolkit] = areas.map(|(reserved, bytes)| {
        let start = end.next_multiple_of(16);
        end = if uses(reserved) { start + bytes } else { end };
        start
    });
    let dynamic_offset = layout.dynamic_align.map(|align| end.next_multiple_of(align));
    substitute(function, |b, op| match op {
        Op::SharedVariable(id) => layout.offsets[id].or(dynamic_offset).map(|offset| b.u32(offset)),
        Op::System(System::Reserved(Reserved::Tallies)) => Some(b.u32(tallies)),
        Op::System(System::Reserved(Reserved::Board)) => Some(b.u32(board)),
        Op::System(System::Reserved(Reserved::Toolkit)) => Some(b.u32(toolkit)),
        Op::System(System::Reserved(Reserved::Mailboxes)) => {
            let bytes = b.and(b.add(b.mul(b.spec(SpecConstant::WorkgroupSize), MAILBOX_BYTES), 15), !15);
            Some(b.sub(b.spec(SpecConstant::SharedBytes), bytes))
        }
        Op::System(System::StaticSharedBytes) => Some(b.u32(layout.static_bytes)),
        Op::System(System::DynamicSharedStart) => Some(b.u32(dynamic_offset.unwrap_or(0))),
        Op::System(System::Multiprocessors) => Some(b.u32(target.multiprocessors.max(1))),
        _ => None,
    });
    let mailbox_bytes_per_thread = if uses(Reserved::Mailboxes) { MAILBOX_BYTES } else { 0 };
    SharedPlan { static_bytes: end, dynamic_offset, mailbox_bytes_per_thread }
}

/// Whether the kernel can read its parameters from push constants: they must fit beside the other
/// inputs, and be read at constant offsets only.
pub fn can_push_parameters(function: &Function, bytes: u32, target: &Target) -> bool {
    let order = reverse_postorder(function);
    let inputs = function.used_floating(&order).filter_map(|op| match op {
        Op::System(System::Input(input)) => Some(input),
        _ => None,
    });
    // Lowering memory may add the pointers.
    let mut inputs: Vec<_> =
        inputs.chain([LaunchInput::ModuleData, LaunchInput::Services, LaunchInput::Scratch]).collect();
    inputs.sort();
    inputs.dedup();
    let fits = bytes.next_multiple_of(8) + inputs.iter().map(|input| input.bytes()).sum::<u32>()
        <= target.max_push_constant_bytes;
    let is_fixed = |inst: Value| match function.op(inst) {
        Op::Load(Access { space: Space::Param, bytes: size, .. }) => {
            function.as_constant(function.args(inst)[0]).is_some_and(|offset| {
                offset.is_multiple_of(size.min(4).into())
                    && offset + u64::from(size) <= bytes.next_multiple_of(4).into()
            })
        }
        _ => true,
    };
    fits && !inputs.contains(&LaunchInput::Parameters) && function.insts(&order).all(is_fixed)
}

/// Leaves only `Device`, `Shared` and `Local` accesses, in forms that the target has.
pub fn lower_memory(function: &mut Function, target: &Target, options: &Options, push_parameters: bool) {
    if !target.buffer_int64_atomics {
        locks::lock_wide_atomics(function, options);
    }
    let lowering = access::Lowering { target, options, push_parameters };
    rewrite(function, |b, _, inst| match inst.op {
        Op::ToGeneric(space) => Some(access::generic_pointer(b, space, inst.args[0])),
        Op::Matrix(op) => lowering.matrix(b, inst, op),
        op => match op.access() {
            Some(access) => lowering.access(b, inst, access),
            None => b.fold(op, inst.ty, &inst.args),
        },
    });
}
