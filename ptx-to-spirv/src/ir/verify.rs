//! Checks that a function is well formed: types agree, and definitions dominate their uses.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::*;
use crate::analysis::Cfg;
use crate::error::{Error, Result};

/// Proof that a function passed [`verify`]. The SPIR-V writer takes nothing else.
#[derive(Clone, Copy)]
pub struct Verified<'f>(&'f Function);

impl<'f> Verified<'f> {
    pub fn function(self) -> &'f Function {
        self.0
    }
}

pub fn verify(function: &Function) -> Result<Verified<'_>> {
    let cfg = Cfg::new(function);
    let fail = |block: Block, what: String| Err(Error::internal(format!("ill-formed IR in {block}: {what}")));
    if !cfg.predecessors(function.entry).is_empty() {
        return fail(function.entry, "an edge leads to the entry".into());
    }
    // Dominators come first in the order, so a definition that isn't here yet can't dominate.
    let mut homes: SecondaryMap<Value, Option<Block>> = SecondaryMap::new();
    for &block in cfg.order() {
        let data = &function.blocks[block];
        let visible = |homes: &SecondaryMap<Value, Option<Block>>, value: Value| {
            function.op(value).floats() || homes[value].is_some_and(|home| cfg.dominates(home, block))
        };
        for value in function.defs(block) {
            if let Some(arg) = function.args(value).iter().find(|&&arg| !visible(&homes, arg)) {
                return fail(block, format!("{arg} doesn't dominate `{}`", function.print_inst(value)));
            }
            if homes[value].replace(block).is_some() || function.op(value).floats() {
                return fail(block, format!("`{}` is misplaced", function.print_inst(value)));
            }
            if !well_typed(function, value) {
                let types: Vec<_> = function.args(value).iter().map(|&arg| function.ty(arg)).collect();
                return fail(block, format!("`{}` is given {types:?}", function.print_inst(value)))
                    .map_err(|error| error.at(function.position(value)));
            }
        }
        if let Some(value) = data.terminator.uses().find(|&value| !visible(&homes, value)) {
            return fail(block, format!("{value} doesn't dominate the terminator"));
        }
        if matches!(data.terminator, Terminator::Branch(condition, _) if function.ty(condition) != Type::Bool)
        {
            return fail(block, "the condition is no predicate".into());
        }
        for edge in data.terminator.edges() {
            let ty = |&value: &Value| function.ty(value);
            if !edge.args.iter().map(ty).eq(function.blocks[edge.to].params.iter().map(ty)) {
                return fail(block, format!("the arguments don't fit {}", edge.to));
            }
        }
    }
    Ok(Verified(function))
}

fn well_typed(function: &Function, value: Value) -> bool {
    use Type::{Bool, I32, I32x4, I64};
    let Inst { op, ty, ref args } = function.values[value];
    let args: SmallVec<[Type; 4]> = args.iter().map(|&arg| function.ty(arg)).collect();
    let is = |result: Type, expected: &[Type]| ty == result && args[..] == *expected;
    let first = args.first().copied().unwrap_or(Type::None);
    let fits = |access: Access, ty: Type| {
        u32::from(access.bytes) * 8 == ty.bits() || (access.bytes < 4 && ty == I32)
    };
    match op {
        Op::Const(_) | Op::Undef | Op::System(_) | Op::Frame(_) | Op::SharedVariable(_) | Op::Param => {
            args.is_empty()
        }
        Op::Get(var) => is(function.vars[var], &[]),
        Op::Set(var) => is(Type::None, &[function.vars[var]]),
        Op::Int(IntOp::Not) => (ty.is_int() || ty == Bool) && is(ty, &[ty]),
        Op::Int(IntOp::And | IntOp::Or | IntOp::Xor) => (ty.is_int() || ty == Bool) && is(ty, &[ty, ty]),
        Op::Int(IntOp::PopCount | IntOp::FindMsb | IntOp::BitReverse) => is(I32, &[I32]),
        Op::Int(op) => ty.is_int() && is(ty, &[ty, if op.is_shift() { I32 } else { ty }]),
        Op::Compare(_) => first.is_int() && is(Bool, &[first, first]),
        Op::Float(op, _) => well_typed_float(op, ty, &args),
        Op::FloatCompare(..) => first.is_float() && is(Bool, &[first, first]),
        Op::Half(op, ..) => is(I32, &[I32; 3][..2 + usize::from(op == FloatOp::Fma)]),
        Op::DotProduct { .. } => is(I32, &[I32, I32]),
        Op::Select => is(ty, &[Bool, ty, ty]),
        Op::Bitcast => args.len() == 1 && ty.bits() == first.bits() && ty.is_float() == first.is_int(),
        Op::ZeroExtend | Op::SignExtend => is(I64, &[I32]),
        Op::Low | Op::High => is(I32, &[I64]),
        Op::Pack => is(I64, &[I32, I32]),
        Op::Vector => ty.lanes() == Some((first, args.len() as u32)) && args.iter().all(|&arg| arg == first),
        Op::Extract(lane) => {
            first == Type::Tuple || first.lanes().is_some_and(|(of, count)| of == ty && lane < count)
        }
        Op::ToGeneric(space) => is(I64, &[space.address_type()]),
        Op::Load(access) => fits(access, ty) && is(ty, &[access.space.address_type()]),
        Op::Store(access) => {
            args.len() == 2
                && fits(access, args[1])
                && is(Type::None, &[access.space.address_type(), args[1]])
        }
        Op::Atomic(op, access) => {
            let count = if op == AtomicOp::CompareExchange { 3 } else { 2 };
            let whole = u32::from(access.bytes) * 8 == ty.bits();
            whole
                && (ty.is_int() || op == AtomicOp::Add)
                && is(ty, &[access.space.address_type(), ty, ty][..count])
        }
        Op::Fence(..) | Op::Subgroup(SubgroupOp::Barrier) => is(Type::None, &[]),
        Op::StackPointer(_) | Op::Warp(WarpOp::ActiveMask) => is(I32, &[]),
        Op::SetStackPointer(_) | Op::Warp(WarpOp::Sync) => is(Type::None, &[I32]),
        Op::Barrier { .. } => is(Type::None, &[I32, I32]),
        Op::Warp(WarpOp::Shuffle) => is(I32, &[I32, I32, I32]),
        Op::Warp(WarpOp::Ballot) => is(I32, &[I32, Bool]),
        Op::Subgroup(SubgroupOp::Shuffle) => is(I32, &[I32, I32]),
        Op::Subgroup(SubgroupOp::Ballot) => is(I32x4, &[Bool]),
        Op::Matrix(op) => {
            let place = op.storage().into_iter().flat_map(|storage| [storage.space.address_type(), I32]);
            let registers =
                op.operands(&args).into_iter().flat_map(|(of, _)| vec![of.register_type(); of.registers()]);
            is(op.result().map_or(Type::None, |_| Type::Tuple), &Vec::from_iter(place.chain(registers)))
        }
        Op::Clock(_) => is(I64, &[]),
        Op::Call(_) => ty == Type::Tuple && args.iter().all(|arg| arg.is_int()),
    }
}

fn well_typed_float(op: FloatOp, ty: Type, args: &[Type]) -> bool {
    use FloatOp::*;
    match (op, args) {
        (Convert, &[from]) => from.is_float() && ty.is_float() && from != ty,
        (FromSigned | FromUnsigned, &[from]) => from.is_int() && ty.is_float(),
        (FromHalf, &[from]) => from == Type::I32 && ty == Type::F32,
        (ToHalf, &[from]) => from == Type::F32 && ty == Type::I32,
        (ToSigned | ToUnsigned, &[from]) => from.is_float() && ty.is_int(),
        _ => {
            let count = match op {
                Fma => 3,
                Add | Sub | Mul | Div | Min | Max => 2,
                _ => 1,
            };
            ty.is_float() && *args == [ty; 3][..count]
        }
    }
}
