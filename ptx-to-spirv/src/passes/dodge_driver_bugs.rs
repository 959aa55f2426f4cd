//! Rewrites valid code that some Vulkan driver gets wrong. Both shapes are rare, so every target is spared them.

use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::ir::*;

/// Runs on structured code, after the last folding.
pub fn dodge_driver_bugs(function: &mut Function) {
    disguise_byte_swaps(function);
    widen_carried_flags(function);
}

/// Which byte of which value a byte is a copy of.
#[derive(Clone, Copy, PartialEq)]
enum Byte {
    Zero,
    Of(Value, u8),
}

fn bytes_of(b: &Builder, value: Value, depth: u32) -> SmallVec<[Byte; 8]> {
    let Inst { op, ty, args } = b.inst(value);
    let operands: SmallVec<[_; 2]> = match op {
        Op::Int(IntOp::Or | IntOp::Xor | IntOp::Add) if depth > 0 => {
            args.iter().map(|&arg| bytes_of(b, arg, depth - 1)).collect()
        }
        Op::Int(IntOp::And | IntOp::Shl | IntOp::UShr | IntOp::SShr) if depth > 0 => {
            [bytes_of(b, args[0], depth - 1)].into_iter().collect()
        }
        _ => SmallVec::new(),
    };
    let (possible, constant) = (b.possible_bits(value), args.last().and_then(|&arg| b.as_constant(arg)));
    let distance = constant.filter(|bits| bits % 8 == 0).map(|bits| bits as usize / 8);
    let copied = |index: usize| match (op, &operands[..]) {
        _ if possible >> (8 * index) & 0xff == 0 => Some(Byte::Zero),
        (_, [x, y]) if x[index] == Byte::Zero => Some(y[index]),
        (_, [x, y]) => (y[index] == Byte::Zero).then_some(x[index]),
        (Op::Int(IntOp::And), [x]) => (constant? >> (8 * index) & 0xff == 0xff).then_some(x[index]),
        (Op::Int(IntOp::Shl), [x]) => x.get(index.checked_sub(distance?)?).copied(),
        (_, [x]) => x.get(index.checked_add(distance?)?).copied(),
        _ => None,
    };
    (0..ty.bits() as u8 / 8).map(|index| copied(index.into()).unwrap_or(Byte::Of(value, index))).collect()
}

/// In a kernel with an exact division, NVIDIA's driver 580 gives garbage for shifts that swap a word's lowest two
/// bytes and no others. It doesn't see through a product.
fn disguise_byte_swaps(function: &mut Function) {
    rewrite(function, |b, value, &Inst { op, ty, ref args }| {
        let joins_shifts = matches!(op, Op::Int(IntOp::Or | IntOp::Xor | IntOp::Add))
            && args.iter().all(|&arg| {
                matches!(b.function().op(arg), Op::Int(op) if op.is_shift() || matches!(op, IntOp::And | IntOp::Or))
            });
        if !ty.is_int() || !joins_shifts {
            return None;
        }
        let bytes = bytes_of(b, value, 3);
        let Byte::Of(source, 1) = bytes[0] else { return None };
        if bytes[1] != Byte::Of(source, 0) || bytes[2..4] == [Byte::Of(source, 3), Byte::Of(source, 2)] {
            return None;
        }
        let swapped = b.field(b.mul(b.and(source, 0xffff), 0x1_0001), 8, 16, false);
        Some(b.or(b.and(b.op(op, ty, args), !0xffffu64), swapped))
    });
}

/// NVIDIA's driver 580 crashes on a loop whose back edge passes a `Bool` from before the loop, or one of the
/// header's own parameters. It becomes a number.
fn widen_carried_flags(function: &mut Function) {
    let cfg = Cfg::new(function);
    let homes = cfg.homes(function);
    for &header in cfg.order() {
        let Some(Construct::Loop { latch, .. }) = function.blocks[header].construct else { continue };
        let Some(repeat) = function.blocks[latch].terminator.edges().first().cloned() else { continue };
        for (index, arg) in repeat.args.into_iter().enumerate() {
            let is_earlier = homes[arg].is_some_and(|home| !cfg.dominates(header, home))
                || function.blocks[header].params.contains(&arg);
            if is_earlier && function.ty(arg) == Type::Bool {
                widen_param(function, &cfg, header, index);
            }
        }
    }
}

fn widen_param(function: &mut Function, cfg: &Cfg, block: Block, index: usize) {
    for &from in cfg.predecessors(block) {
        let mut terminator = std::mem::take(&mut function.blocks[from].terminator);
        let b = Builder::new(function, from);
        for edge in terminator.edges_mut().iter_mut().filter(|edge| edge.to == block) {
            edge.args[index] = b.bit(edge.args[index]);
        }
        b.terminate(terminator);
    }
    function.add_param(block, Type::I32);
    let (zero, data) = (function.constant(Type::I32, 0), &mut function.blocks[block]);
    let flag = data.params.swap_remove(index);
    data.insts.insert(0, flag);
    let args = Values::from_slice(&[data.params[index], zero]);
    function.values[flag] = Inst { op: Op::Compare(Comparison::NotEqual), ty: Type::Bool, args };
}
