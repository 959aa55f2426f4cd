//! Rewrites valid code that some Vulkan driver gets wrong. The shapes are rare, so every target is spared them.

use rustc_hash::FxHashMap;

use crate::analysis::Cfg;
use crate::ir::*;

/// Runs on structured code, after the last folding.
pub fn dodge_driver_bugs(function: &mut Function) {
    disguise_byte_swaps(function);
    settle_conditions(function);
    widen_carried_flags(function);
}

/// Which byte of which value a byte is a copy of.
#[derive(Clone, Copy, PartialEq)]
enum Byte {
    Zero,
    Of(Value, u8),
}

/// The bytes of the integers that are made of other integers' bytes.
#[derive(Default)]
struct Origins(FxHashMap<Value, [Byte; 8]>);

impl Origins {
    fn byte(&self, b: &Builder, value: Value, index: usize) -> Byte {
        match self.0.get(&value) {
            Some(bytes) => bytes[index],
            None if b.possible_bits(value) >> (8 * index) & 0xff == 0 => Byte::Zero,
            None => Byte::Of(value, index as u8),
        }
    }

    fn trace(&mut self, b: &Builder, value: Value, op: IntOp, [x, y]: [Value; 2]) -> [Byte; 8] {
        let (constant, width) = (b.as_constant(y), b.ty(value).bits() as usize / 8);
        let distance = constant.filter(|bits| bits % 8 == 0 && *bits < 64).map(|bits| bits as usize / 8);
        let copied = |index: usize| match op {
            IntOp::Or | IntOp::Xor | IntOp::Add => match [x, y].map(|side| self.byte(b, side, index)) {
                [Byte::Zero, only] | [only, Byte::Zero] => Some(only),
                _ => None,
            },
            IntOp::And => (constant? >> (8 * index) & 0xff == 0xff).then(|| self.byte(b, x, index)),
            IntOp::Shl => Some(self.byte(b, x, index.checked_sub(distance?)?)),
            _ => (index + distance? < width).then(|| self.byte(b, x, index + distance.unwrap_or(0))),
        };
        let bytes = std::array::from_fn(|index| match self.byte(b, value, index) {
            Byte::Zero => Byte::Zero,
            itself => copied(index).unwrap_or(itself),
        });
        self.0.insert(value, bytes);
        bytes
    }
}

/// In some kernels with floats, NVIDIA's driver 580 gives garbage for shifts that swap a word's lowest two bytes and
/// no others. It doesn't see through a product.
fn disguise_byte_swaps(function: &mut Function) {
    use IntOp::*;
    let mut origins = Origins::default();
    rewrite(function, |b, value, inst| {
        let (Op::Int(op @ (Or | Xor | Add | And | Shl | UShr | SShr)), &[x, y]) = (inst.op, &inst.args[..])
        else {
            return None;
        };
        // A carry could cross from one byte to the next.
        if !inst.ty.is_int() || (op == Add && b.possible_bits(x) & b.possible_bits(y) != 0) {
            return None;
        }
        let bytes = origins.trace(b, value, op, [x, y]);
        let Byte::Of(source, 1) = bytes[0] else { return None };
        if bytes[1] != Byte::Of(source, 0) || bytes[2..4] == [Byte::Of(source, 3), Byte::Of(source, 2)] {
            return None;
        }
        let swapped = b.field(b.mul(b.and(source, 0xffff), 0x1_0001), 8, 16, false);
        Some(b.or(b.and(b.binary(op, x, y), !0xffffu64), swapped))
    });
}

/// After some loops, NVIDIA's driver 580 gets `if (!p) q = p || q` wrong. In a branch's arms, its condition is a constant.
fn settle_conditions(function: &mut Function) {
    let cfg = Cfg::new(function);
    let known = |&block: &Block| {
        let &[from] = cfg.predecessors(block) else { return None };
        let Terminator::Branch(condition, [if_true, _]) = &function.blocks[from].terminator else {
            return None;
        };
        Some((block, (*condition, if_true.to == block)))
    };
    let known: FxHashMap<Block, (Value, bool)> = cfg.order().iter().filter_map(known).collect();
    rewrite(function, |b, _, inst| {
        let &(condition, holds) = known.get(&b.block())?;
        let settle = |&arg: &Value| if arg == condition { b.bool(holds) } else { arg };
        (matches!(inst.op, Op::Int(_)) && inst.args.contains(&condition))
            .then(|| b.op(inst.op, inst.ty, &inst.args.iter().map(settle).collect::<Values>()))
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
