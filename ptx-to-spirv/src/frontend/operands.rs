//! Reading and writing an instruction's operands.
//!
//! A value has its PTX type's IR type. An integer narrower than 32 bits is read extended by its
//! type's sign, and may be written with any upper bits.

use super::scope::{Binding, Register};
use super::{Instruction, special};
use crate::error::{Error, Result};
use crate::ir::{Op, Space, System, Type, Value, Values};
use crate::layout::LaunchInput;
use crate::link::{Symbol, function_pointer, link_error};
use crate::syntax::{Operand, PtxType};

/// A variable's place.
#[derive(Clone, Copy)]
pub struct Place {
    pub space: Space,
    pub address: Value,
    element_bytes: u32,
}

impl<'i, 's> Instruction<'i, '_, 's, '_> {
    pub fn read(&mut self, index: usize, ty: PtxType) -> Result<Value> {
        let operand = self.operand(index)?;
        self.read_operand(operand, ty)
    }

    /// Operands 1 to `N`, all of one type.
    pub fn sources<const N: usize>(&mut self, ty: PtxType) -> Result<[Value; N]> {
        let mut values = [self.read(1, ty)?; N];
        for (index, value) in values.iter_mut().enumerate().skip(1) {
            *value = self.read(index + 1, ty)?;
        }
        Ok(values)
    }

    /// An operand that must be a literal integer.
    pub fn immediate(&mut self, index: usize) -> Result<u64> {
        match self.operand(index)? {
            Operand::Number(number) => number.as_integer(),
            _ => None,
        }
        .ok_or_else(|| self.invalid(format_args!("needs an integer constant as operand {}", index + 1)))
    }

    pub fn read_operand(&mut self, operand: &Operand, ty: PtxType) -> Result<Value> {
        let b = self.b;
        if let Some((register, lane)) = self.scalar_register(operand) {
            return self.read_register(register, lane, ty);
        }
        let bits = match operand {
            Operand::Number(number) if ty != PtxType::B128 => {
                return Ok(self.narrow(b.constant(ty.ir(), ty.encode(*number)), ty));
            }
            Operand::Not(predicate) if ty == PtxType::Pred => {
                return Ok(b.not(self.read_operand(predicate, ty)?));
            }
            Operand::Vector(only) if only.len() == 1 => return self.read_operand(&only[0], ty),
            Operand::Offset(name, offset) if ty.is_integer() => {
                b.add(self.read_operand(&Operand::Name(name), ty)?, *offset as u64)
            }
            Operand::Name(name) | Operand::Part(name, _) if self.cx.resolve(name).is_none() => {
                special::read(b, self, operand)?
            }
            Operand::Name(name) => match self.cx.resolve(name) {
                Some(Binding::Symbol(Symbol::Function(function))) => {
                    self.cx.summary.addresses_taken.push(function);
                    b.u64(function_pointer(function))
                }
                _ => self.place(operand)?.ok_or_else(|| self.misfit(operand, ty))?.address,
            },
            _ => self.place(operand)?.ok_or_else(|| self.misfit(operand, ty))?.address,
        };
        match (b.ty(bits), ty) {
            (Type::Bool, PtxType::Pred) => Ok(bits),
            (Type::Bool, _) | (_, PtxType::Pred | PtxType::B128) => Err(self.misfit(operand, ty)),
            _ => Ok(b.bitcast(self.narrow(b.resize(bits, ty.ir().as_int(), false), ty), ty.ir())),
        }
    }

    /// Writes the destination.
    pub fn write(&mut self, ty: PtxType, value: Value) -> Result<()> {
        let operand = self.operand(0)?;
        self.write_operand(operand, ty, value)
    }

    /// Writes the `d` of a destination `d|p` or `d`, and `p` if it is there.
    pub fn write_pair(&mut self, ty: PtxType, value: Value, predicate: impl FnOnce() -> Value) -> Result<()> {
        let Operand::Pair(pair) = self.operand(0)? else { return self.write(ty, value) };
        self.write_operand(&pair[0], ty, value)?;
        self.write_operand(&pair[1], PtxType::Pred, predicate())
    }

    pub fn write_operand(&mut self, operand: &Operand, ty: PtxType, value: Value) -> Result<()> {
        match (operand, self.scalar_register(operand)) {
            (_, Some((register, lane))) => self.write_register(register, lane, ty, value),
            (Operand::Sink, _) => Ok(()),
            (Operand::Vector(only), _) if only.len() == 1 => self.write_operand(&only[0], ty, value),
            (Operand::Name(name), _) if self.cx.resolve(name).is_none() => Err(undeclared(name)),
            _ => Err(self.invalid("must write to a register")),
        }
    }

    /// The elements of `{a, b}`, of a vector register, or of a lone scalar.
    pub fn elements(&self, operand: &Operand<'s>) -> Vec<Operand<'s>> {
        let (name, lanes) = match operand {
            Operand::Vector(elements) => return elements.clone(),
            Operand::Name(name) => match self.cx.resolve(name) {
                Some(Binding::Register(Register { lanes: lanes @ 2.., .. })) => (name, lanes),
                None if special::VECTORS.contains(name) => (name, 4),
                _ => return vec![operand.clone()],
            },
            _ => return vec![operand.clone()],
        };
        ["x", "y", "z", "w"].iter().take(lanes as usize).map(|lane| Operand::Part(name, lane)).collect()
    }

    fn exactly(&self, operand: &Operand<'s>, count: usize) -> Result<Vec<Operand<'s>>> {
        let elements = self.elements(operand);
        if elements.len() == count {
            Ok(elements)
        } else {
            Err(self.invalid(format_args!("needs a vector of {count}")))
        }
    }

    /// A vector operand of `count` elements. A count of 1 takes a scalar too.
    pub fn read_vector(&mut self, operand: &Operand<'s>, ty: PtxType, count: usize) -> Result<Values> {
        if count == 1 {
            return Ok(Values::from_slice(&[self.read_operand(operand, ty)?]));
        }
        let elements = self.exactly(operand, count)?;
        let read = |element: &Operand| match element {
            Operand::Sink => Ok(self.b.undef(ty.ir())),
            _ => self.read_operand(element, ty),
        };
        elements.iter().map(read).collect()
    }

    pub fn write_vector(&mut self, operand: &Operand<'s>, ty: PtxType, values: &[Value]) -> Result<()> {
        if let [only] = values {
            return self.write_operand(operand, ty, *only);
        }
        let elements = self.exactly(operand, values.len())?;
        elements.iter().zip(values).try_for_each(|(element, &value)| self.write_operand(element, ty, value))
    }

    /// The operand `[address]` of an access to `space`. A variable's name may tell its space more
    /// exactly, so use the space that this returns.
    pub fn address(&mut self, index: usize, space: Space) -> Result<(Space, Value)> {
        match self.operand(index)? {
            Operand::Brackets(inner) if inner.len() == 1 => self.address_of(&inner[0], space),
            element @ Operand::Element(..) => self.address_of(element, space),
            _ => Err(self.invalid(format_args!("needs an address in brackets as operand {}", index + 1))),
        }
    }

    /// As [`address`](Self::address), for what stands inside the brackets.
    pub fn address_of(&mut self, operand: &Operand, space: Space) -> Result<(Space, Value)> {
        let b = self.b;
        // A function's parameters are in its frame. Only a kernel's have a space of their own.
        let is_kernel = self.cx.definition.kernel_parameters.is_some();
        if let Some(place) = self.place(operand)? {
            let fits =
                matches!((space, place.space), (Space::Generic { .. }, _) | (Space::Param, Space::Local));
            if !fits && space != place.space {
                return Err(self.invalid("names a variable of another state space"));
            }
            return Ok((place.space, place.address));
        }
        let space = if space == Space::Param && !is_kernel { Space::Local } else { space };
        let (base, offset) = match *operand {
            Operand::Offset(name, offset) => (&Operand::Name(name), offset),
            _ => (operand, 0),
        };
        let base = b.resize(self.read_any_integer(base)?, space.address_type(), false);
        Ok((space, b.add(base, offset as u64)))
    }

    /// An unsigned integer of the register's own width.
    fn read_any_integer(&mut self, operand: &Operand) -> Result<Value> {
        let is_narrow = self.scalar_register(operand).is_some_and(|(register, _)| register.ty.bits() == 32);
        self.read_operand(operand, if is_narrow { PtxType::U32 } else { PtxType::U64 })
    }

    /// The place that `name`, `name+4` or `name[i]` stands for, if the name is a variable's.
    pub fn place(&mut self, operand: &Operand) -> Result<Option<Place>> {
        let b = self.b;
        let (Operand::Name(name) | Operand::Offset(name, _) | Operand::Element(name, _)) = *operand else {
            return Ok(None);
        };
        let mut place = match self.cx.resolve(name) {
            Some(Binding::Memory { space, address, element_bytes, .. }) => {
                Place { space, address, element_bytes }
            }
            Some(Binding::Symbol(Symbol::Data { offset, constant: true, element_bytes, .. })) => {
                Place { space: Space::Const, address: b.u32(offset as u32), element_bytes }
            }
            Some(Binding::Symbol(Symbol::Data { offset, managed, element_bytes, .. })) => {
                let start = if managed { LaunchInput::ManagedData } else { LaunchInput::ModuleData };
                let address = b.add(b.system(System::Input(start)), offset);
                Place { space: Space::Global, address, element_bytes }
            }
            Some(Binding::Symbol(Symbol::Shared(id))) => {
                self.cx.summary.shared.push(id);
                let address = b.floating(Op::SharedVariable(id), Type::I32);
                Place { space: Space::Shared, address, element_bytes: self.cx.unit.shared[id].element_bytes }
            }
            Some(Binding::Symbol(Symbol::Undefined)) => {
                return Err(link_error(format!("`{name}` is declared but not defined"), b.position()));
            }
            _ => return Ok(None),
        };
        match operand {
            Operand::Offset(_, offset) => place.address = b.add(place.address, *offset as u64),
            Operand::Element(_, index) => {
                let index = b.resize(self.read_any_integer(index)?, b.ty(place.address), true);
                place.address = b.add(place.address, b.mul(index, place.element_bytes));
            }
            _ => {}
        }
        Ok(Some(place))
    }

    /// A scalar register, or one lane of a vector register.
    fn scalar_register(&self, operand: &Operand) -> Option<(Register, u32)> {
        let (Operand::Name(name) | Operand::Part(name, _)) = operand else { return None };
        let Binding::Register(register) = self.cx.scopes.find(name)? else { return None };
        let lane = match operand {
            Operand::Part(_, "x" | "r") => 0,
            Operand::Part(_, "y" | "g") => 1,
            Operand::Part(_, "z" | "b") => 2,
            Operand::Part(_, "w" | "a") => 3,
            Operand::Name(_) => return (register.lanes == 1).then_some((register, 0)),
            _ => return None,
        };
        (lane < register.lanes).then_some((register, lane))
    }

    fn check_width(&self, register: Register, ty: PtxType) -> Result<()> {
        let (have, need) = (register.ty.bits(), ty.bits());
        if have == need || (self.wider_registers && need > 1 && have > need && have <= 64) {
            return Ok(());
        }
        Err(self.invalid(format_args!(
            "has a .{} register where it needs .{}",
            register.ty.name(),
            ty.name()
        )))
    }

    pub(super) fn read_register(&mut self, register: Register, lane: u32, ty: PtxType) -> Result<Value> {
        self.check_width(register, ty)?;
        let b = self.b;
        let held = b.get(self.cx.scopes.var(b, register, lane));
        if register.ty.bits() == ty.bits() && !(ty.is_signed() && ty.bits() < 32) {
            return Ok(b.bitcast(held, ty.ir()));
        }
        Ok(b.bitcast(self.narrow(b.resize(b.bits(held), ty.ir().as_int(), false), ty), ty.ir()))
    }

    pub(super) fn write_register(
        &mut self,
        register: Register,
        lane: u32,
        ty: PtxType,
        value: Value,
    ) -> Result<()> {
        self.check_width(register, ty)?;
        let b = self.b;
        let mut value = value;
        if register.ty.bits() > ty.bits() {
            value = b.resize(self.narrow(b.bits(value), ty), register.ty.ir().as_int(), ty.is_signed());
        }
        if (8..32).contains(&register.ty.bits()) {
            value = b.field(value, 0, register.ty.bits(), false);
        }
        b.set(self.cx.scopes.var(b, register, lane), b.bitcast(value, register.ty.ir()));
        Ok(())
    }

    /// Extends the low bits of a type that is narrower than a word.
    fn narrow(&self, value: Value, ty: PtxType) -> Value {
        if (8..32).contains(&ty.bits()) { self.b.field(value, 0, ty.bits(), ty.is_signed()) } else { value }
    }

    fn misfit(&self, operand: &Operand, ty: PtxType) -> Error {
        match operand {
            Operand::Element(name, _) | Operand::Offset(name, _) if self.cx.resolve(name).is_none() => {
                undeclared(name)
            }
            _ => self.invalid(format_args!("has an operand that is no .{}", ty.name())),
        }
    }
}

pub fn undeclared(name: &str) -> Error {
    Error::invalid(format!("`{name}` is not declared"))
}
