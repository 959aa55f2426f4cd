//! Lays out a thread's local memory: its two stacks, then the frames that stand still.

use cranelift_entity::SecondaryMap;

use crate::Options;
use crate::abi::FaultKind;
use crate::analysis::reverse_postorder;
use crate::error::{Error, Result};
use crate::ir::*;
use crate::limits::MAX_LOCAL_BYTES;

/// Our frames hold words where NVIDIA's keep registers, so a program's limit is taken generously.
const STACK_HEADROOM: u32 = 4;

/// Makes the stack pointers variables. Returns the stacks' size, which is zero if they aren't used.
pub fn lower_stacks(function: &mut Function, options: &Options) -> u32 {
    if !function.contains(|op| matches!(op, Op::StackPointer(_) | Op::SetStackPointer(_))) {
        return 0;
    }
    let bytes =
        options.stack_bytes.unwrap_or(1024).saturating_mul(STACK_HEADROOM).clamp(1024, MAX_LOCAL_BYTES / 2)
            & !15;
    let entry = function.entry;
    // Address zero would look like a null pointer.
    let [alloca, frames] = function.prepend(entry, |b| [16, bytes].map(|start| b.var(b.u32(start))));
    let var = |stack| if stack == Stack::Alloca { alloca } else { frames };
    rewrite(function, |b, value, inst| match inst.op {
        Op::StackPointer(stack) => Some(b.get(var(stack))),
        Op::SetStackPointer(stack) => {
            b.set(var(stack), inst.args[0]);
            b.if_then(b.slt(b.get(frames), b.get(alloca)), || b.fault(FaultKind::StackOverflow, b.u64(0)));
            Some(value)
        }
        _ => None,
    });
    bytes
}

/// Gives the slots that are still in use their addresses, closing the gaps that others have left.
/// Returns the size of local memory.
pub fn lay_out_frames(function: &mut Function, stack_bytes: u32) -> Result<u32> {
    let mut slots: Vec<(u32, Slot)> = Vec::new();
    for slot in function.used_slots(&reverse_postorder(function)) {
        match function.slots[slot].placement {
            Placement::Fixed(start) | Placement::Pinned(start) => slots.push((start, slot)),
            Placement::Open => return Err(Error::internal("a frame slot has no address")),
        }
    }
    slots.sort();
    let align = slots.iter().map(|&(_, slot)| function.slots[slot].align).max().unwrap_or(1);
    let mut addresses = SecondaryMap::<Slot, u32>::new();
    let (mut old_end, mut end, mut shift) = (0u64, u64::from(stack_bytes), 0);
    for (start, slot) in slots.into_iter().map(|(start, slot)| (u64::from(start), slot)) {
        if start >= old_end {
            shift = (end + start.wrapping_sub(end) % u64::from(align)).wrapping_sub(start);
        }
        old_end = old_end.max(start + u64::from(function.slots[slot].size));
        end = old_end.wrapping_add(shift);
        addresses[slot] = start.wrapping_add(shift) as u32;
    }
    if end.max(old_end) > MAX_LOCAL_BYTES.into() {
        return Err(Error::limit("the kernel needs more than 512 KiB of local memory for each thread"));
    }
    substitute(function, |b, op| match op {
        Op::Frame(slot) => Some(b.u32(addresses[slot])),
        Op::System(System::LocalBytes) => Some(b.u32(end as u32)),
        _ => None,
    });
    Ok(end as u32)
}
