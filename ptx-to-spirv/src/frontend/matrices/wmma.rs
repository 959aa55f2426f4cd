//! `wmma`. PTX calls its fragments opaque, but programs depend on the layouts of NVIDIA's hardware.

use super::arithmetic::{Arithmetic, Summation, Term};
use super::layout::{Place, Tiling, accumulator_places, column_group, dense_terms};
use super::native::{Native, Stored};
use super::{Element, Shape};
use crate::error::Result;
use crate::frontend::Instruction;
use crate::frontend::moves::{pack_words, unpack_words};
use crate::ir::{Access, Builder, Op, Role, Space, Storage, Type, Value, Values};
use crate::syntax::PtxType;

/// An `.f16` factor has this many registers whatever its shape, and repeats itself to fill them.
const F16_REGISTERS: u32 = 8;

pub fn wmma(b: &Builder, i: &mut Instruction) -> Result<()> {
    let operation = i.required(&["load", "store", "mma"].map(|name| (name, name)))?;
    i.take_warp_wide()?;
    let shape = Shape::take(i)?;
    let role = match operation {
        "mma" => return multiply(b, i, shape),
        "load" => i.required(&[("a", Role::A), ("b", Role::B), ("c", Role::Sum)])?,
        _ => i.required(&[("d", Role::Sum)])?,
    };
    let element = Element::take(i)?;
    let fragment = Fragment::new(i, shape, role, element)?;
    let stored = fragment.take_place(b, i, usize::from(operation == "load"))?;
    // Lanes touch what others have stored, and the instruction's `.sync` is all that orders them.
    b.warp_sync(b.u32(!0));
    if operation == "load" {
        let registers = i.either(Native::transfer(b, (shape, role, element), stored, None), |_| {
            let accesses = fragment.accesses(b, stored);
            let load = |&(access, address): &_| b.op(Op::Load(access), element.register().ir(), &[address]);
            Ok(pack_words_or_keep(b, accesses.iter().map(load).collect(), accesses[0].0))
        })?;
        let repeated = registers.iter().copied().cycle().take(fragment.registers() as usize);
        return i.write_fragment(element, &repeated.collect::<Values>());
    }
    let mut parts = i.read_fragment(1, element, fragment.registers())?;
    i.either(Native::transfer(b, (shape, role, element), stored, Some(&parts)), |_| {
        let accesses = fragment.accesses(b, stored);
        if accesses.len() > parts.len() {
            parts = unpack_words(b, &parts, PtxType::B16, accesses.len());
        }
        for ((access, address), part) in accesses.into_iter().zip(parts) {
            b.op(Op::Store(access), Type::None, &[address, part]);
        }
        Ok(Values::new())
    })?;
    b.warp_sync(b.u32(!0));
    Ok(())
}

/// Registers, from what these accesses loaded.
fn pack_words_or_keep(b: &Builder, parts: Values, access: Access) -> Values {
    match access.bytes {
        1 => pack_words(b, &parts, PtxType::B8),
        2 => pack_words(b, &parts, PtxType::B16),
        _ => parts,
    }
}

fn multiply(b: &Builder, i: &mut Instruction, shape: Shape) -> Result<()> {
    // A fragment is the same whichever way it lay in memory.
    i.take_is_row_major()?;
    i.take_is_row_major()?;
    let (d, second) = (Element::take(i)?, Element::take(i)?);
    let types = match Element::take(i) {
        Ok(third) => [d, second, third, Element::take(i)?],
        Err(_) => [d, Element::F16, Element::F16, second],
    };
    let mut arithmetic = Arithmetic::take(i, types)?;
    if arithmetic.a == Element::Tf32 {
        arithmetic.summation = Summation::InBlocks(2);
    }
    let mut factor = |index, role| -> Result<_> {
        let fragment = Fragment::new(i, shape, role, arithmetic.a)?;
        let registers = i.read_fragment(index, arithmetic.a, fragment.registers())?;
        Ok((fragment.tiling().arrange(&registers), registers))
    };
    let ((rows, left), (columns, right)) = (factor(1, Role::A)?, factor(2, Role::B)?);
    let addends = arithmetic.read_addends(i, shape.m * shape.n / 32)?;
    let native = Native::product(b, shape, arithmetic, [&left, &right], &addends);
    arithmetic.accumulate(i, native, &addends, |member| match shape.transposed() {
        Some(shape) => {
            let mut terms = dense_terms(b, shape, &columns, &rows, member);
            terms.iter_mut().flatten().for_each(|term| *term = Term(term.1, term.0));
            terms
        }
        None => dense_terms(b, shape, &rows, &columns, member),
    })
}

impl Shape {
    /// A wide product is done as the tall one of the transposes.
    fn transposed(self) -> Option<Self> {
        (self.n > self.m).then_some(Self { m: self.n, n: self.m, ..self })
    }
}

#[derive(Clone, Copy)]
struct Fragment {
    shape: Shape,
    role: Role,
    element: Element,
}

impl Fragment {
    fn new(i: &Instruction, shape: Shape, role: Role, element: Element) -> Result<Self> {
        use Element::*;
        let (is_factor, is_accumulator) = match (shape.m, shape.n, shape.k) {
            (16, 16, 16) | (32, 8, 16) | (8, 32, 16) => {
                (matches!(element, F16 | Bf16 | Byte { .. }), matches!(element, F16 | F32 | S32))
            }
            (16, 16, 8) => (element == Tf32, element == F32),
            (8, 8, 4) => (element == F64, element == F64),
            (8, 8, 32) => (matches!(element, Nibble { .. }), element == S32),
            (8, 8, 128) => (element == Bit, element == S32),
            _ => (false, false),
        };
        let exists = if role == Role::Sum { is_accumulator } else { is_factor };
        if exists { Ok(Self { shape, role, element }) } else { Err(i.unsupported()) }
    }

    /// For a factor.
    fn tiling(self) -> Tiling {
        let Shape { m, n, k } = self.shape;
        match (self.role, self.shape.transposed()) {
            (Role::A, _) => Tiling::new(m, k, self.element),
            (_, Some(_)) => Tiling::new(n, k, self.element),
            (_, None) => Tiling { band: 1, ..Tiling::new(n, k, self.element) },
        }
    }

    fn registers(self) -> u32 {
        match self.role {
            Role::Sum => self.shape.m * self.shape.n / 32 / self.element.per_register(),
            _ if self.element == Element::F16 => F16_REGISTERS,
            _ => self.tiling().registers(),
        }
    }

    /// Whether a register's elements follow one another along a row.
    fn packs_along_rows(self) -> bool {
        match self.role {
            Role::Sum => self.shape.transposed().is_none(),
            factor => factor == Role::A,
        }
    }

    /// Where each distinct register starts: in which of the lines that registers lie along, and how far along.
    fn starts(self, b: &Builder) -> Vec<(Value, Value)> {
        let (line, per_register) = (|tile: u32| b.add(b.group(), 8 * tile), self.element.per_register());
        if self.role == Role::Sum {
            let start = |Place { row_tile, column_tile, side }| {
                (line(row_tile), b.add(column_group(b, side), 8 * column_tile))
            };
            let places = accumulator_places(self.shape.transposed().unwrap_or(self.shape));
            return places.step_by(per_register as usize).map(start).collect();
        }
        let start =
            |(tile, depth): (u32, u32)| (line(tile), b.mul(b.add(b.member(), 4 * depth), per_register));
        (0..self.tiling().registers()).map(|register| start(self.tiling().tile(register))).collect()
    }

    /// Takes the matrix's place in memory, whose address is this operand.
    fn take_place(self, b: &Builder, i: &mut Instruction, index: usize) -> Result<Stored> {
        let (is_row_major, space) = (i.take_is_row_major()?, i.space());
        let (space, base) = i.address(index, space)?;
        let Shape { m, n, k } = self.shape;
        let (rows, columns) = match self.role {
            Role::A => (m, k),
            Role::B => (k, n),
            Role::Sum => (m, n),
        };
        let stride = match i.operand_count() {
            3.. => i.read(2, PtxType::U32)?,
            _ => b.u32(if is_row_major { columns } else { rows }),
        };
        let splits_bytes = self.element.bits() < 8 && is_row_major != self.packs_along_rows();
        if matches!(space, Space::Const | Space::Param) || splits_bytes {
            return Err(i.unsupported());
        }
        Ok(Stored { storage: Storage { space, is_row_major }, base, stride })
    }

    /// An access for each register, or for each element if a register's elements are apart in memory.
    fn accesses(self, b: &Builder, Stored { storage, base, stride }: Stored) -> Vec<(Access, Value)> {
        let (bits, is_contiguous) = (self.element.bits(), storage.is_row_major == self.packs_along_rows());
        let (bytes, parts) = match is_contiguous {
            true => (self.element.register().bytes(), 1),
            false => (bits / 8, self.element.per_register()),
        };
        let access = Access { bytes: bytes as u8, ..Access::plain(storage.space, Type::I32) };
        let bytes_of = |elements| {
            let elements = b.resize(elements, b.ty(base), false);
            if bits < 8 { b.ushr(elements, (8 / bits).ilog2()) } else { b.mul(elements, bits / 8) }
        };
        let address = |(major, minor)| {
            b.add(b.add(base, b.mul(b.resize(major, b.ty(base), false), bytes_of(stride))), bytes_of(minor))
        };
        let places = self.starts(b).into_iter().flat_map(|(line, start)| {
            (0..parts).map(move |part| if is_contiguous { (line, start) } else { (b.add(start, part), line) })
        });
        places.map(|place| (access, address(place))).collect()
    }
}
