//! The operands that each form runs on. Changing them changes every recorded digest.
//!
//! The first rows combine edge values. The rest are random, but lean towards where arithmetic goes wrong:
//! ties, cancellation, and the limits of every narrower type.

use std::cell::RefCell;
use std::collections::HashMap;

use super::kernel::Columns;
use super::kind::{Format, Kind, ones};
use crate::Random;

pub const ROWS: usize = 4096;
const EDGE_ROWS: usize = 2304;
const WARP: usize = 32;

/// A column for each source.
pub fn table(kinds: &[Kind]) -> Columns {
    thread_local!(static MADE: RefCell<HashMap<Vec<Kind>, Columns>> = RefCell::default());
    MADE.with_borrow_mut(|made| made.entry(kinds.to_vec()).or_insert_with(|| make_table(kinds)).clone())
}

fn make_table(kinds: &[Kind]) -> Columns {
    let mut random = Random::new(kinds.len() as u64);
    let edges: Vec<_> = kinds.iter().map(|&kind| edges(kind)).collect();
    let combinations: usize = edges.iter().map(Vec::len).product();
    let mut columns = vec![Vec::with_capacity(ROWS); kinds.len()];
    for row in 0..ROWS {
        let (mut values, mut digits) = (Vec::new(), row);
        for (&kind, edges) in kinds.iter().zip(&edges) {
            values.push(if combinations <= EDGE_ROWS && row < combinations {
                edges[digits % edges.len()]
            } else if (combinations > EDGE_ROWS && row < EDGE_ROWS) || random.one_in(10) {
                // The first edges are the most special.
                let choices = if random.one_in(2) { edges.len().min(10) } else { edges.len() };
                random.pick(&edges[..choices])
            } else {
                related(kind, kinds, &values, &mut random).unwrap_or_else(|| draw(kind, &mut random))
            });
            digits /= edges.len();
        }
        columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
    }
    for (kind, column) in kinds.iter().zip(&mut columns) {
        if let Kind::Alike(bits) = *kind {
            column.chunks_mut(WARP).for_each(|warp| make_alike(warp, bits, &mut random));
        }
    }
    columns
}

/// The bits of each row's two floats, for tests of whole functions.
pub fn float_pairs(format: Format) -> Columns {
    table(&[Kind::Floats(format, 1); 2])
}

fn edges(kind: Kind) -> Vec<u64> {
    let mut values = match kind {
        Kind::Predicate | Kind::Alike(_) => vec![0, 1],
        Kind::Integer(_) => integer_edges(kind.register_bits()),
        Kind::NonZero(bits) => integer_edges(bits).split_off(1),
        Kind::Count => {
            vec![0, 1, 31, 32, 33, 63, 64, 65, 15, 16, 17, 7, 8, 255, 256, 257, 0x1_0000, 1 << 31, ones(32)]
        }
        Kind::Range(low, high) => {
            let inner =
                [0, 1, -1, 8, 31, 32, 33, 63, 64].into_iter().filter(|value| (low..high).contains(value));
            inner.chain([low, high]).map(|value| u64::from(value as u32)).collect()
        }
        Kind::Floats(format, 1) => float_edges(format),
        Kind::Floats(format, _) => {
            let edges = float_edges(format);
            edges.iter().zip(edges.iter().cycle().skip(3)).map(|(low, high)| low | high << 16).collect()
        }
    };
    let mut seen = std::collections::HashSet::new();
    values.retain(|&value| seen.insert(value));
    values
}

fn integer_edges(bits: u32) -> Vec<u64> {
    let top = 1 << (bits - 1);
    let mut values = vec![0, 1, u64::MAX, top, top - 1, top + 1, 2, u64::MAX - 1, 3, 0x8080_8080_8080_8080];
    for width in [8, 16, 24, 32].into_iter().filter(|&width| width < bits) {
        let half = 1u64 << (width - 1);
        values.extend([half - 1, half, 2 * half - 1, 2 * half, half.wrapping_neg(), !half]);
    }
    values.extend([0x7f7f_7f7f_7f7f_7f7f, 0x7fff_8000_7fff_8000, 0x5555_5555_5555_5555]);
    values.into_iter().map(|value| value & ones(bits)).collect()
}

fn float_edges(format: Format) -> Vec<u64> {
    let (infinity, normal, one) = (format.infinity(), format.least_normal(), format.near(1.0));
    let mut magnitudes = vec![0, infinity, infinity | normal >> 1, one, 1, infinity - 1, normal, normal - 1];
    magnitudes.extend([infinity | 1, normal >> 1, normal + 1, one + 1, one - 1]);
    let half_ulp = format.compose(-(format.fraction_bits as i32) - 1, 0);
    magnitudes.extend([half_ulp, format.compose(format.bias(), 0)]);
    magnitudes
        .extend([0.5, 1.5, 2.0, 2.5, 3.0, 255.5, 65520.0, 2f64 * f64::from(1 << 30)].map(|x| format.near(x)));
    magnitudes.into_iter().flat_map(|bits| [bits, bits | format.sign()]).collect()
}

/// Random bits, often with a tail that makes a tie or a near tie at some narrower width.
fn rounding_bits(bits: u32, random: &mut Random) -> u64 {
    let value = random.u64() & ones(bits);
    if bits == 0 || random.one_in(2) {
        return value;
    }
    let tail = random.below(bits) + 1;
    let half = 1 << (tail - 1);
    let head = if random.one_in(6) { ones(bits) } else { value };
    head & !ones(tail) | random.pick(&[0, half, half, half - 1, half | 1, ones(tail)])
}

fn draw(kind: Kind, random: &mut Random) -> u64 {
    let bits = kind.register_bits();
    match kind {
        Kind::Predicate | Kind::Alike(_) => random.u64() & ones(bits),
        Kind::Integer(_) => {
            let width = if random.one_in(2) { bits } else { random.below(bits) + 1 };
            let value = rounding_bits(width, random);
            (if random.one_in(3) { value.wrapping_neg() } else { value }) & ones(bits)
        }
        Kind::NonZero(_) => draw(Kind::Integer(bits), random).max(1),
        Kind::Count => random.below(72).into(),
        Kind::Range(low, high) => {
            let span = (high - low + 1).min(if random.one_in(4) { i32::MAX } else { 72 });
            u64::from((low + random.below(span as u32) as i32) as u32)
        }
        Kind::Floats(format, count) => (0..count).map(|at| draw_float(format, random) << (16 * at)).sum(),
    }
}

fn draw_float(format: Format, random: &mut Random) -> u64 {
    let (bias, fraction_bits) = (format.bias(), format.fraction_bits as i32);
    let (least, normal) = (1 - bias - fraction_bits, 1 - bias);
    let (low, high) = random.pick(&[
        (least, bias),
        (least, normal + 3),
        (bias - 2, bias),
        // Products and squares of these are at the limits.
        (least / 2 - 1, normal / 2 + 1),
        (bias / 2 - 1, bias / 2 + 1),
        (-3, 3),
        (-3, 3),
        // The limits of integers, of f16 and FP8, and of f32.
        (-1, 64),
        (-26, 16),
        (-151, -125),
        (126, 128),
    ]);
    let (low, high) = if low < least - 2 || low > bias { (-8, 8) } else { (low, high.min(bias)) };
    let exponent = low + random.below((high - low + 1) as u32) as i32;
    format.compose(exponent, rounding_bits(format.fraction_bits, random)) | (random.u64() & format.sign())
}

/// Sometimes, a value near an earlier operand, or near the negated product of two.
fn related(kind: Kind, kinds: &[Kind], earlier: &[u64], random: &mut Random) -> Option<u64> {
    if earlier.is_empty() || kinds[0] != kind || !random.one_in(3) {
        return None;
    }
    let nudge = |value: u64, random: &mut Random| value.wrapping_add(random.pick(&[0, 0, 1, u64::MAX, 5]));
    let mask = ones(kind.register_bits());
    match (kind, earlier) {
        (Kind::Floats(format, 1), &[a, b]) => {
            let product = format.decode(a) * format.decode(b);
            product.is_normal().then(|| nudge(format.near(-product), random) & mask)
        }
        (Kind::Floats(format, _), &[a, ..]) => {
            let changed = random.below(format.fraction_bits + 4);
            Some(a ^ random.u64() & (format.sign() | ones(changed)))
        }
        (Kind::Integer(_), &[a, ..]) => Some(nudge(a, random) & mask),
        _ => None,
    }
}

/// Gives a warp one value, then changes none, one or some of its lanes.
fn make_alike(warp: &mut [u64], bits: u32, random: &mut Random) {
    warp.fill(random.u64() & ones(bits));
    for _ in 0..random.pick(&[0, 1, 5, 40]) {
        let (lane, bit) = (random.below(WARP as u32), random.pick(&[0, bits / 2, bits - 1]));
        warp[lane as usize] ^= 1 << bit;
    }
}
