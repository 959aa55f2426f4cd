//! Lowers one load, store or atomic.

use super::global::device_address;
use crate::abi::{LOCAL_WINDOW, SHARED_WINDOW};
use crate::ir::*;
use crate::layout::{LaunchInput, SpecConstant};
use crate::{Options, Target};

pub struct Lowering<'a> {
    pub target: &'a Target,
    pub options: &'a Options,
    pub push_parameters: bool,
}

pub fn generic_pointer(b: &Builder, space: Space, address: Value) -> Value {
    match space {
        Space::Shared => b.pack(address, b.u32(SHARED_WINDOW)),
        Space::Local => b.pack(address, b.u32(LOCAL_WINDOW)),
        _ => address,
    }
}

impl Lowering<'_> {
    pub fn matrix(&self, b: &Builder, inst: &Inst, mut op: MatrixOp) -> Option<Value> {
        let (MatrixOp::Load(_, storage) | MatrixOp::Store(storage)) = &mut op else { return None };
        let mut args = inst.args.clone();
        (storage.space, args[0]) = match storage.space {
            Space::Shared => (Space::Shared, index(b, args[0], 2, 4)),
            _ => (Space::Device, device_address(b, args[0], self.options.addressing)),
        };
        Some(b.op(Op::Matrix(op), inst.ty, &args))
    }

    pub fn access(&self, b: &Builder, inst: &Inst, access: Access) -> Option<Value> {
        let address = inst.args[0];
        let may_be_untaken = matches!(inst.op, Op::Load(_)) && b.block() != b.function().entry;
        let disguise = may_be_untaken && self.target.runs_untaken_loads;
        let on_device = |address| {
            let address = if disguise { b.add(address, divergent_zero(b)) } else { address };
            repeat(b, inst, access.in_space(Space::Device), address)
        };
        let past = |base| on_device(offset_from(b, base, address));
        Some(match access.space {
            Space::Device if disguise => on_device(address),
            Space::Device | Space::Generic { .. } => return None,
            Space::Global => on_device(device_address(b, address, self.options.addressing)),
            Space::Const => past(device_address(
                b,
                b.input(LaunchInput::ModuleData),
                self.options.addressing.without_table(),
            )),
            Space::Param if self.push_parameters => {
                let offset = b.as_constant(address)? as u32;
                let word = |index| b.system(System::ParameterWord(offset / 4 + index));
                match access.bytes {
                    bytes @ (1 | 2) => b.field(word(0), offset % 4 * 8, u32::from(bytes) * 8, false),
                    bytes => b.join_words(&(0..u32::from(bytes) / 4).map(word).collect::<Values>(), inst.ty),
                }
            }
            Space::Param => past(b.input(LaunchInput::Parameters)),
            Space::Shared if self.options.shared_in_scratch => past(scratch(b)),
            Space::Shared if self.target.explicit_shared_layout || matches!(inst.op, Op::Atomic(..)) => {
                repeat(b, inst, access, index(b, address, access.bytes.ilog2(), 4))
            }
            Space::Shared | Space::Local => in_words(b, inst, access),
        })
    }
}

/// Zero, though a driver takes it to differ from thread to thread.
fn divergent_zero(b: &Builder) -> Value {
    b.zext(b.and(b.unary(IntOp::BitReverse, b.thread_index()), 1))
}

/// This block's part of the scratch buffer.
fn scratch(b: &Builder) -> Value {
    let (id, count) =
        (|axis| b.system(System::WorkgroupId(axis)), |axis| b.system(System::WorkgroupCount(axis)));
    let number = b.add(b.mul(b.add(b.mul(id(2), count(1)), id(1)), count(0)), id(0));
    b.add(b.input(LaunchInput::Scratch), b.mul(b.zext(number), b.zext(b.spec(SpecConstant::SharedBytes))))
}

/// A 64-bit base plus a 32-bit offset, with any constant last, where drivers can fold it into the access.
fn offset_from(b: &Builder, base: Value, offset: Value) -> Value {
    match b.inst(offset) {
        Inst { op: Op::Int(IntOp::Add), args, .. } if let Some(step) = b.as_constant(args[1]) => {
            b.add(b.add(base, b.resize(args[0], Type::I64, true)), step as i32)
        }
        _ => b.add(base, b.zext(offset)),
    }
}

/// The same access at another address. Floats move as integers where drivers need it: shared memory
/// is aliased at few types, and atomic loads and stores of floats are an extension.
fn repeat(b: &Builder, inst: &Inst, access: Access, address: Value) -> Value {
    let as_bits = |ty: Type| match (access.space, access.sharing) {
        (Space::Device, Sharing::Plain | Sharing::ReadOnly) => ty,
        _ if ty.bits() == 64 && (access.sharing == Sharing::Plain || ty.lanes().is_some()) => Type::I32x2,
        _ if ty.bits() == 128 => Type::I32x4,
        _ => ty.as_int(),
    };
    let convert =
        |value: Value, ty: Type| if b.ty(value) == ty { value } else { b.join_words(&b.words(value), ty) };
    match inst.op {
        Op::Load(_) => convert(b.op(Op::Load(access), as_bits(inst.ty), &[address]), inst.ty),
        Op::Store(_) => b.op(
            Op::Store(access),
            Type::None,
            &[address, convert(inst.args[1], as_bits(b.ty(inst.args[1])))],
        ),
        op => b.op(
            op.with_access(access),
            inst.ty,
            &[address].iter().chain(&inst.args[1..]).copied().collect::<Values>(),
        ),
    }
}

/// An aligned address, divided by 2 to the `scale`. Dividing its terms instead lets the driver, which
/// multiplies again, cancel the two and keep constant offsets in the instruction.
fn index(b: &Builder, address: Value, scale: u32, depth: u32) -> Value {
    let is_aligned = |value: Value| b.possible_bits(value).trailing_zeros() >= scale;
    let Inst { op, args, .. } = b.inst(address);
    match op {
        _ if depth == 0 || scale == 0 => b.sshr(address, scale),
        Op::Int(op @ (IntOp::Add | IntOp::Sub)) if is_aligned(args[1]) || is_aligned(args[0]) => {
            b.binary(op, index(b, args[0], scale, depth - 1), index(b, args[1], scale, depth - 1))
        }
        Op::Int(IntOp::Shl)
            if let Some(count) = b.as_constant(args[1]).filter(|&count| count >= scale.into()) =>
        {
            b.shl(args[0], count - u64::from(scale))
        }
        Op::Int(IntOp::Mul) if b.as_constant(args[1]).is_some() && is_aligned(args[1]) => {
            b.mul(args[0], b.sshr(args[1], scale))
        }
        _ => b.sshr(address, scale),
    }
}

/// A load or store in an array of 32-bit words.
fn in_words(b: &Builder, inst: &Inst, access: Access) -> Value {
    let sharing = if access.space == Space::Local { Sharing::Plain } else { access.sharing };
    let word = Access { space: access.space, bytes: 4, sharing };
    let load = |index| b.op(Op::Load(word), Type::I32, &[index]);
    let store = |index, value| b.op(Op::Store(word), Type::None, &[index, value]);
    let (address, stored) = (inst.args[0], inst.args.get(1).copied());
    if access.bytes >= 4 {
        let first = index(b, address, 2, 4);
        let indices = (0..u32::from(access.bytes) / 4).map(|word| b.add(first, word));
        return match stored {
            None => b.join_words(&indices.map(load).collect::<Values>(), inst.ty),
            Some(value) => indices.zip(b.words(value)).fold(value, |_, (index, word)| store(index, word)),
        };
    }
    let (index, shift) = (b.ushr(address, 2), b.shl(b.and(address, 3), 3));
    let mask = b.u32((1 << (8 * access.bytes)) - 1);
    let Some(value) = stored else { return b.and(b.ushr(load(index), shift), mask) };
    let (others, new) = (b.not(b.shl(mask, shift)), b.shl(b.and(value, mask), shift));
    if access.space == Space::Local {
        return store(index, b.or(b.and(load(index), others), new));
    }
    // Other threads may be storing to the rest of the word.
    let atomic = |op, bits| {
        b.op(
            Op::Atomic(op, Access::atomic(Space::Shared, Type::I32, Scope::Block)),
            Type::I32,
            &[index, bits],
        )
    };
    atomic(AtomicOp::And, b.or(others, new));
    atomic(AtomicOp::Or, new);
    value
}
