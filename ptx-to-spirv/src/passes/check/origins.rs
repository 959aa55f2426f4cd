//! Finds what each shared or local address was derived from.

use cranelift_entity::SecondaryMap;

use crate::analysis::reverse_postorder;
use crate::ir::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// Undefined, or not reached yet.
    #[default]
    Unknown,
    /// Nothing that is traced: an index, say, or a pointer that was loaded.
    Plain,
    /// A frame slot's address, plus or minus plain numbers.
    Frame(Slot),
    /// It involves frames in some other way, so it may point into any.
    Frames,
    /// Shared memory that the translator keeps for itself.
    Translator,
}

impl Origin {
    /// For a value that may be either.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, one) | (one, Self::Unknown) => one,
            _ if self == other => self,
            (Self::Translator, _) | (_, Self::Translator) => Self::Translator,
            _ => Self::Frames,
        }
    }
}

pub struct Origins(SecondaryMap<Value, Origin>);

impl Origins {
    pub fn new(function: &Function) -> Self {
        let (order, mut this, mut changed) = (reverse_postorder(function), Self(SecondaryMap::new()), true);
        while std::mem::take(&mut changed) {
            let mut widen = |this: &mut Self, value: Value, origin: Origin| {
                let wider = this.0[value].or(origin);
                changed |= std::mem::replace(&mut this.0[value], wider) != wider;
            };
            for &block in &order {
                for &inst in &function.blocks[block].insts {
                    let origin = this.of_result(function, inst);
                    widen(&mut this, inst, origin);
                }
                for edge in function.blocks[block].terminator.edges() {
                    for (&param, &arg) in function.blocks[edge.to].params.iter().zip(&edge.args) {
                        let origin = this.of(function, arg);
                        widen(&mut this, param, origin);
                    }
                }
            }
        }
        this
    }

    pub fn of(&self, function: &Function, value: Value) -> Origin {
        match function.op(value) {
            Op::Undef => Origin::Unknown,
            Op::Frame(slot) => Origin::Frame(slot),
            Op::System(System::Reserved(reserved)) if reserved != Reserved::Toolkit => Origin::Translator,
            op if op.floats() => Origin::Plain,
            _ => self.0[value],
        }
    }

    fn of_result(&self, function: &Function, inst: Value) -> Origin {
        use Origin::*;
        let args: smallvec::SmallVec<[Origin; 4]> =
            function.args(inst).iter().map(|&arg| self.of(function, arg)).collect();
        match (function.op(inst), &args[..]) {
            (Op::Select, &[_, x, y]) => x.or(y),
            (Op::Int(IntOp::Add), &[base, Plain] | &[Plain, base])
            | (Op::Int(IntOp::Sub), &[base, Plain])
            | (Op::Low | Op::ZeroExtend | Op::SignExtend | Op::ToGeneric(_), &[base]) => base,
            (op, _) if op.is_pure() && function.ty(inst).is_int() => {
                args.iter().fold(Plain, |all, &arg| all.or(arg))
            }
            _ => Plain,
        }
    }
}
