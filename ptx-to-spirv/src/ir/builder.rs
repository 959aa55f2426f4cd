//! Appends instructions to a function, folding them as it goes.

use std::cell::{Cell, Ref, RefCell, RefMut};

use super::*;

/// Its methods take `&self`, so that expressions nest: `b.add(b.mul(x, 4), y)`.
pub struct Builder<'f> {
    function: RefCell<&'f mut Function>,
    block: Cell<Block>,
    position: Cell<Position>,
    /// Folding one instruction builds others, which fold in turn.
    fold_depth: Cell<u8>,
}

const MAX_FOLD_DEPTH: u8 = 6;

/// A value, or a number that takes its type from the operand beside it.
pub trait Operand: Copy {
    fn value(self, b: &Builder, ty: Type) -> Value;
}

impl Operand for Value {
    fn value(self, _: &Builder, _: Type) -> Value {
        self
    }
}

macro_rules! number_operands {
    ($($number:ty),*) => {$(
        impl Operand for $number {
            fn value(self, b: &Builder, ty: Type) -> Value {
                b.constant(ty, self as u64)
            }
        }
    )*};
}
number_operands!(i32, u32, u64);

macro_rules! binary_ops {
    ($($name:ident => $op:ident),* $(,)?) => {$(
        pub fn $name(&self, a: Value, b: impl Operand) -> Value {
            self.binary(IntOp::$op, a, b)
        }
    )*};
}

macro_rules! comparisons {
    ($($name:ident => $comparison:ident),* $(,)?) => {$(
        pub fn $name(&self, a: Value, b: impl Operand) -> Value {
            self.compare(Comparison::$comparison, a, b)
        }
    )*};
}

impl<'f> Builder<'f> {
    /// Appends to the end of `block`.
    pub fn new(function: &'f mut Function, block: Block) -> Self {
        Self {
            function: RefCell::new(function),
            block: Cell::new(block),
            position: Cell::default(),
            fold_depth: Cell::new(0),
        }
    }

    /// Let go of it before building anything.
    pub fn function(&self) -> Ref<'_, Function> {
        Ref::map(self.function.borrow(), |function| &**function)
    }

    pub fn function_mut(&self) -> RefMut<'_, Function> {
        RefMut::map(self.function.borrow_mut(), |function| &mut **function)
    }

    pub fn block(&self) -> Block {
        self.block.get()
    }

    pub fn switch_to(&self, block: Block) {
        self.block.set(block);
    }

    pub fn position(&self) -> Position {
        self.position.get()
    }

    pub fn set_position(&self, position: Position) {
        self.position.set(position);
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function().ty(value)
    }

    pub fn inst(&self, value: Value) -> Inst {
        self.function().values[value].clone()
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        self.function().as_constant(value)
    }

    /// Any operation that doesn't float.
    pub fn op(&self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.fold(op, ty, args).unwrap_or_else(|| {
            let value = self.function_mut().new_value(op, ty, args, self.position());
            self.append(value);
            value
        })
    }

    /// A simpler value that equals the operation's, if there is one.
    pub fn fold(&self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let depth = self.fold_depth.get();
        if depth == MAX_FOLD_DEPTH {
            return None;
        }
        self.fold_depth.set(depth + 1);
        let folded = super::fold::fold(self, op, ty, args);
        self.fold_depth.set(depth);
        folded
    }

    /// Puts an existing instruction here.
    pub fn append(&self, inst: Value) {
        self.function_mut().blocks[self.block()].insts.push(inst);
    }

    pub fn constant(&self, ty: Type, bits: u64) -> Value {
        self.function_mut().constant(ty, bits)
    }

    pub fn bool(&self, value: bool) -> Value {
        self.constant(Type::Bool, value.into())
    }

    pub fn u32(&self, value: u32) -> Value {
        self.constant(Type::I32, value.into())
    }

    pub fn u64(&self, value: u64) -> Value {
        self.constant(Type::I64, value)
    }

    pub fn undef(&self, ty: Type) -> Value {
        self.function_mut().undef(ty)
    }

    pub fn floating(&self, op: Op, ty: Type) -> Value {
        self.function_mut().floating(op, ty)
    }

    pub fn system(&self, system: System) -> Value {
        self.floating(Op::System(system), system.ty())
    }

    /// A zero that no driver sees through: a square never leaves 2 when divided by 3.
    pub fn opaque_zero(&self) -> Value {
        let root = self.and(self.system(System::WorkgroupId(0)), 0xff);
        self.ushr(self.urem(self.mul(root, root), 3), 1)
    }

    pub fn new_var(&self, ty: Type) -> Var {
        self.function_mut().vars.push(ty)
    }

    /// A new variable that holds `value`.
    pub fn var(&self, value: Value) -> Var {
        let var = self.new_var(self.ty(value));
        self.set(var, value);
        var
    }

    pub fn get(&self, var: Var) -> Value {
        let ty = self.function().vars[var];
        self.op(Op::Get(var), ty, &[])
    }

    pub fn set(&self, var: Var, value: impl Operand) {
        let ty = self.function().vars[var];
        self.op(Op::Set(var), Type::None, &[value.value(self, ty)]);
    }

    pub fn unary(&self, op: IntOp, a: Value) -> Value {
        self.op(Op::Int(op), self.ty(a), &[a])
    }

    pub fn binary(&self, op: IntOp, a: Value, b: impl Operand) -> Value {
        let ty = self.ty(a);
        self.op(Op::Int(op), ty, &[a, b.value(self, if op.is_shift() { Type::I32 } else { ty })])
    }

    binary_ops! {
        add => Add, sub => Sub, mul => Mul, udiv => UDiv, urem => URem, and => And, or => Or, xor => Xor,
        shl => Shl, ushr => UShr, sshr => SShr, umin => UMin, umax => UMax,
    }

    pub fn not(&self, a: Value) -> Value {
        self.unary(IntOp::Not, a)
    }

    pub fn neg(&self, a: Value) -> Value {
        self.sub(self.constant(self.ty(a), 0), a)
    }

    pub fn compare(&self, comparison: Comparison, a: Value, b: impl Operand) -> Value {
        self.op(Op::Compare(comparison), Type::Bool, &[a, b.value(self, self.ty(a))])
    }

    comparisons! { eq => Equal, ne => NotEqual, ult => ULess, ule => ULessEqual, slt => SLess, sle => SLessEqual }

    pub fn select(&self, condition: Value, if_true: Value, if_false: impl Operand) -> Value {
        let ty = self.ty(if_true);
        self.op(Op::Select, ty, &[condition, if_true, if_false.value(self, ty)])
    }

    /// One or zero.
    pub fn bit(&self, condition: Value) -> Value {
        self.select(condition, self.u32(1), 0)
    }

    /// A float operation whose result has its first argument's type.
    pub fn float(&self, op: FloatOp, control: FloatControl, args: &[Value]) -> Value {
        self.op(Op::Float(op, control), self.ty(args[0]), args)
    }

    pub fn bitcast(&self, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty { value } else { self.op(Op::Bitcast, ty, &[value]) }
    }

    /// A scalar's bits, as an integer.
    pub fn bits(&self, value: Value) -> Value {
        self.bitcast(value, self.ty(value).as_int())
    }

    /// Truncates or extends an integer to `ty`.
    pub fn resize(&self, value: Value, ty: Type, signed: bool) -> Value {
        match (self.ty(value), ty) {
            (Type::I32, Type::I64) => {
                self.op(if signed { Op::SignExtend } else { Op::ZeroExtend }, ty, &[value])
            }
            (Type::I64, Type::I32) => self.op(Op::Low, ty, &[value]),
            _ => value,
        }
    }

    pub fn zext(&self, value: Value) -> Value {
        self.resize(value, Type::I64, false)
    }

    pub fn low(&self, value: Value) -> Value {
        self.resize(value, Type::I32, false)
    }

    pub fn high(&self, value: Value) -> Value {
        self.op(Op::High, Type::I32, &[value])
    }

    pub fn pack(&self, low: Value, high: Value) -> Value {
        self.op(Op::Pack, Type::I64, &[low, high])
    }

    /// `width` bits of an integer from bit `offset`, extended to the integer's own width.
    pub fn field(&self, value: Value, offset: u32, width: u32, signed: bool) -> Value {
        let bits = self.ty(value).bits();
        if signed {
            self.sshr(self.shl(value, bits - offset - width), bits - width)
        } else {
            self.and(self.ushr(value, offset), u64::MAX >> (64 - width))
        }
    }

    /// A vector, or the element itself if there is one only.
    pub fn vector(&self, elements: &[Value]) -> Value {
        match elements {
            [only] => *only,
            _ => self.op(Op::Vector, self.ty(elements[0]).times(elements.len()), elements),
        }
    }

    /// A vector's elements, or a scalar itself.
    pub fn elements(&self, value: Value) -> Values {
        match self.ty(value).lanes() {
            Some((ty, count)) => (0..count).map(|lane| self.op(Op::Extract(lane), ty, &[value])).collect(),
            None => Values::from_slice(&[value]),
        }
    }

    /// Any value as `I32`s, lowest first.
    pub fn words(&self, value: Value) -> Values {
        match self.ty(value) {
            Type::Bool => Values::from_slice(&[self.bit(value)]),
            Type::I64 | Type::F64 => {
                let bits = self.bits(value);
                Values::from_slice(&[self.low(bits), self.high(bits)])
            }
            _ => self.elements(value).into_iter().map(|element| self.bits(element)).collect(),
        }
    }

    /// The inverse of [`words`](Self::words).
    pub fn join_words(&self, words: &[Value], ty: Type) -> Value {
        match ty {
            Type::Bool => self.ne(words[0], 0),
            Type::I64 | Type::F64 => self.bitcast(self.pack(words[0], words[1]), ty),
            _ => {
                let element = ty.lanes().map_or(ty, |(element, _)| element);
                self.vector(&words.iter().map(|&word| self.bitcast(word, element)).collect::<Values>())
            }
        }
    }

    pub fn load(&self, space: Space, ty: Type, address: Value) -> Value {
        self.op(Op::Load(Access::plain(space, ty)), ty, &[address])
    }

    pub fn store(&self, space: Space, address: Value, value: Value) {
        self.op(Op::Store(Access::plain(space, self.ty(value))), Type::None, &[address, value]);
    }

    /// A call's results.
    pub fn call(&self, callee: Callee, args: &[Value], results: &[Type]) -> Values {
        let call = self.op(Op::Call(callee), Type::Tuple, args);
        (0..).zip(results).map(|(index, &ty)| self.op(Op::Extract(index), ty, &[call])).collect()
    }
}
