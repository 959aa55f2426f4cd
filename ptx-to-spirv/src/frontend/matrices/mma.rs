//! `mma`: dense, sparse, and the form of sm_70 that does four small products in a warp.

use super::arithmetic::{Arithmetic, Summation, Term};
use super::layout::{Place, Tiling, accumulator_places, column_group, dense_terms, fetch_tiles};
use super::native::Native;
use super::{Element, Shape};
use crate::error::Result;
use crate::frontend::Instruction;
use crate::ir::{Builder, Value};
use crate::syntax::PtxType::B32;

pub fn mma(b: &Builder, i: &mut Instruction) -> Result<()> {
    let is_sparse = i.flag("sp") || i.flag("sp::ordered_metadata");
    i.take_warp_wide()?;
    let shape @ Shape { m, n, k } = Shape::take(i)?;
    let is_row_major = [i.take_is_row_major()?, i.take_is_row_major()?];
    let types = [Element::take(i)?, Element::take(i)?, Element::take(i)?, Element::take(i)?];
    let arithmetic = Arithmetic::take(i, types)?;
    let factor = arithmetic.a;
    if (m, n, k, factor, is_sparse) == (8, 8, 4, Element::F16, false) {
        return by_quad_pairs(b, i, arithmetic, is_row_major);
    }
    let (rows, columns) = (Tiling::new(m, k >> u32::from(is_sparse), factor), Tiling::new(n, k, factor));
    let is_known = match is_sparse {
        true => m == 16 && (4..=32).contains(&factor.bits()),
        false => m == 8 || m == 16,
    };
    let is_whole = matches!(rows.depths, 1 | 2) && columns.depths * 4 * factor.per_register() == k;
    if !(is_known && is_whole && n == 8 && columns.depths != 3 && is_row_major == [true, false]) {
        return Err(i.unsupported());
    }
    let factors =
        [i.read_fragment(1, factor, rows.registers())?, i.read_fragment(2, factor, columns.registers())?];
    let (rows, columns) = (rows.arrange(&factors[0]), columns.arrange(&factors[1]));
    if is_sparse {
        return sparse(b, i, shape, arithmetic, &rows, &columns[0]);
    }
    let addends = arithmetic.read_addends(i, m * n / 32)?;
    let native = Native::product(b, shape, arithmetic, [&factors[0], &factors[1]], &addends);
    arithmetic.accumulate(i, native, &addends, |member| dense_terms(b, shape, &rows, &columns, member))
}

/// A register of A goes with half of two neighbouring registers of B. Its metadata says which half, with two
/// bits for each *unit*: 16 bits of a float type, or a byte of an integer type.
fn sparse(
    b: &Builder,
    i: &mut Instruction,
    shape: Shape,
    arithmetic: Arithmetic,
    rows: &[Vec<Value>],
    column: &[Value],
) -> Result<()> {
    let unit_bits = arithmetic.a.bits().clamp(8, 16);
    let (addends, metadata) = (arithmetic.read_addends(i, 4)?, i.read(4, B32)?);
    let holders = rows[0].len() as u32 * 16 / unit_bits;
    let selector = i.immediate(5)?;
    if selector >= (4 / holders).into() {
        return Err(i.invalid("has a selector that is out of range"));
    }
    let held = |holder| b.fetch(metadata, b.lane_of(b.group(), b.u32(selector as u32 * holders + holder)));
    let metadata: Vec<Value> = (0..holders).map(held).collect();

    arithmetic.accumulate(i, None, &addends, |member| {
        let rows = fetch_tiles(b, rows, b.lane_of(b.group(), member));
        let pair = |side, registers: &[Value]| {
            let register = b.select(b.ult(member, 2), registers[0], registers[1]);
            let lane = b.lane_of(column_group(b, side), b.and(b.shl(member, 1), 3));
            b.pack(b.fetch(register, lane), b.fetch(register, b.or(lane, 1)))
        };
        let pairs =
            [0, 1].map(|side| column.chunks(2).map(|registers| pair(side, registers)).collect::<Vec<_>>());
        let term = |Place { row_tile, side, .. }, depth: usize| {
            let indices = match unit_bits {
                16 => b.part(b.ushr(metadata[depth], 16 * row_tile), member, 4),
                _ => b.part(metadata[2 * depth + row_tile as usize], member, 8),
            };
            let chosen = (0..32 / unit_bits).fold(b.u32(0), |chosen, unit| {
                // Two units are chosen from each four.
                let index = b.or(b.field(indices, 2 * unit, 2, false), unit / 2 * 4);
                b.or(chosen, b.shl(b.part(pairs[side as usize][depth], index, unit_bits), unit * unit_bits))
            });
            Term(rows[row_tile as usize][depth], chosen)
        };
        accumulator_places(shape)
            .map(|place| (0..rows[0].len()).map(|depth| term(place, depth)).collect())
            .collect()
    })
}

/// `.m8n8k4` on `.f16`. Groups `g` and `g + 4` share a product: one has the first four lines of each matrix,
/// and the other the rest.
fn by_quad_pairs(
    b: &Builder,
    i: &mut Instruction,
    mut arithmetic: Arithmetic,
    is_row_major: [bool; 2],
) -> Result<()> {
    let mut factor = |index| i.read_fragment(index, Element::F16, 2).map(|words| b.pack(words[0], words[1]));
    let (rows, columns) = (factor(1)?, factor(2)?);
    let holder =
        |line: Value, member: Value| b.or(b.or(b.shl(b.and(line, 4), 2), b.and(b.lane(), 12)), member);
    // A lane has either one line's four elements, or one element of four lines.
    let element = |factor, holds_a_line: bool, line, depth| {
        let (member, index) = if holds_a_line { (b.and(line, 3), depth) } else { (depth, b.and(line, 3)) };
        b.part(b.fetch(factor, holder(line, member)), index, 16)
    };
    let first_row = b.and(b.group(), 4);
    let place = |index: u32| match arithmetic.d {
        Element::F16 => (b.or(first_row, b.member()), b.u32(index)),
        _ => (b.or(b.or(first_row, b.and(b.lane(), 1)), index & 2), b.or(b.and(b.lane(), 2), index & 5)),
    };
    let places: Vec<_> = (0..8).map(place).collect();

    let mut addends = arithmetic.read_addends(i, 8)?;
    if arithmetic.c != arithmetic.d {
        if arithmetic.d == Element::F16 {
            return Err(i.invalid("can't narrow its accumulator"));
        }
        let moved = |(index, &(row, _)): (usize, &(Value, Value))| {
            let [left, right] =
                [0, 2].map(|side| b.fetch(addends[index & 5 | side], holder(row, b.and(row, 3))));
            b.select(b.eq(b.and(b.lane(), 2), 0), left, right)
        };
        addends = places.iter().enumerate().map(moved).collect();
    }
    arithmetic.summation = Summation::AddendLast;
    arithmetic.accumulate(i, None, &addends, |depth| {
        // Results share rows and columns, and each is fetched for the first that needs it.
        let (row_bits, column_bits) = if arithmetic.d == Element::F16 { (0, 7) } else { (2, 5) };
        let (mut x, mut y) = ([None; 8], [None; 8]);
        let term = |(index, &(row, column)): (usize, &(Value, Value))| {
            let x = x[index & row_bits].get_or_insert_with(|| element(rows, is_row_major[0], row, depth));
            let y = y[index & column_bits]
                .get_or_insert_with(|| element(columns, !is_row_major[1], column, depth));
            // The upper halves' product is -0, which changes no sum.
            vec![Term(b.or(*x, 0x8000_0000u32), *y)]
        };
        places.iter().enumerate().map(term).collect()
    })
}
