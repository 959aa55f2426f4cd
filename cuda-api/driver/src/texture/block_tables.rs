//! The tables that define BC6H and BC7, in the form that `library/packed.c` reads. The Khronos Data Format
//! Specification has them under BPTC.

use std::sync::LazyLock;

use ptx_to_spirv::abi::texture::{LAYOUT_WORDS, TABLE_WORDS};

/// A bit for each texel that is in the second of two subsets.
#[rustfmt::skip]
const HALVES: [u16; 64] = [
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8,
    0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110,
    0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696,
    0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720,
    0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22,
];

/// Two bits for each texel: which of three subsets it is in.
#[rustfmt::skip]
const THIRDS: [u32; 64] = [
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254,
];

/// A hexadecimal digit for each partition: the texel whose index is a bit shorter in the second of two subsets,
/// and in the second and third of three. In the first it is texel 0.
const ANCHORS: [&str; 3] = [
    "fffffffffffffffff282288f28228822ff6828ff28222ff66268ff22fffff22f",
    "33ff83ff88666533338f336a588685ff8f356a8ff3f5ffff3f55585a5a8dfc33",
    "f883ff38fffffff8f8f3f8f83f6affa8f3faa89a6f8f3668f3ffffffffff3ff8",
];

/// For each mode of BC6H, the width of the first end and of each channel's others, and where the ends' bits are.
/// A run is a channel, an end from `w` to `z`, and a bit or the highest and lowest of several.
const LAYOUTS: [([u8; 4], &str); 14] = [
    (
        [10, 5, 5, 5],
        "gy4 by4 bz4 rw9:0 gw9:0 bw9:0 rx4:0 gz4 gy3:0 gx4:0 bz0 gz3:0 bx4:0 bz1 by3:0 ry4:0 bz2 rz4:0 bz3",
    ),
    (
        [7, 6, 6, 6],
        "gy5 gz5:4 rw6:0 bz1:0 by4 gw6:0 by5 bz2 gy4 bw6:0 bz3 bz5 bz4 rx5:0 gy3:0 gx5:0 gz3:0 bx5:0 by3:0 ry5:0 rz5:0",
    ),
    (
        [11, 5, 4, 4],
        "rw9:0 gw9:0 bw9:0 rx4:0 rw10 gy3:0 gx3:0 gw10 bz0 gz3:0 bx3:0 bw10 bz1 by3:0 ry4:0 bz2 rz4:0 bz3",
    ),
    (
        [11, 4, 5, 4],
        "rw9:0 gw9:0 bw9:0 rx3:0 rw10 gz4 gy3:0 gx4:0 gw10 gz3:0 bx3:0 bw10 bz1 by3:0 ry3:0 bz0 bz2 rz3:0 gy4 bz3",
    ),
    (
        [11, 4, 4, 5],
        "rw9:0 gw9:0 bw9:0 rx3:0 rw10 by4 gy3:0 gx3:0 gw10 bz0 gz3:0 bx4:0 bw10 by3:0 ry3:0 bz2:1 rz3:0 bz4 bz3",
    ),
    (
        [9, 5, 5, 5],
        "rw8:0 by4 gw8:0 gy4 bw8:0 bz4 rx4:0 gz4 gy3:0 gx4:0 bz0 gz3:0 bx4:0 bz1 by3:0 ry4:0 bz2 rz4:0 bz3",
    ),
    (
        [8, 6, 5, 5],
        "rw7:0 gz4 by4 gw7:0 bz2 gy4 bw7:0 bz4:3 rx5:0 gy3:0 gx4:0 bz0 gz3:0 bx4:0 bz1 by3:0 ry5:0 rz5:0",
    ),
    (
        [8, 5, 6, 5],
        "rw7:0 bz0 by4 gw7:0 gy5 gy4 bw7:0 gz5 bz4 rx4:0 gz4 gy3:0 gx5:0 gz3:0 bx4:0 bz1 by3:0 ry4:0 bz2 rz4:0 bz3",
    ),
    (
        [8, 5, 5, 6],
        "rw7:0 bz1 by4 gw7:0 by5 gy4 bw7:0 bz5 bz4 rx4:0 gz4 gy3:0 gx4:0 bz0 gz3:0 bx5:0 by3:0 ry4:0 bz2 rz4:0 bz3",
    ),
    (
        [6, 6, 6, 6],
        "rw5:0 gz4 bz1:0 by4 gw5:0 gy5 by5 bz2 gy4 bw5:0 gz5 bz3 bz5 bz4 rx5:0 gy3:0 gx5:0 gz3:0 bx5:0 by3:0 ry5:0 rz5:0",
    ),
    ([10, 10, 10, 10], "rw9:0 gw9:0 bw9:0 rx9:0 gx9:0 bx9:0"),
    ([11, 9, 9, 9], "rw9:0 gw9:0 bw9:0 rx8:0 rw10 gx8:0 gw10 bx8:0 bw10"),
    ([12, 8, 8, 8], "rw9:0 gw9:0 bw9:0 rx7:0 rw11 rw10 gx7:0 gw11 gw10 bx7:0 bw11 bw10"),
    (
        [16, 4, 4, 4],
        "rw9:0 gw9:0 bw9:0 rx3:0 rw15 rw14 rw13 rw12 rw11 rw10 gx3:0 gw15 gw14 gw13 gw12 gw11 gw10 bx3:0 bw15 bw14 bw13 bw12 bw11 bw10",
    ),
];

pub static TABLES: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let anchor = |list: usize, partition: usize| {
        1 << char::from(ANCHORS[list].as_bytes()[partition]).to_digit(16).expect("a digit")
    };
    let spread = |half: u16| (0..16).map(|texel| u32::from(half >> texel & 1) << (2 * texel)).sum();
    let halves = (0..64).flat_map(|index| [spread(HALVES[index]), 1 | anchor(0, index)]);
    let thirds = (0..64).flat_map(|index| [THIRDS[index], 1 | anchor(1, index) | anchor(2, index)]);
    let layouts = LAYOUTS.iter().flat_map(|(widths, runs)| {
        let words = [u32::from_le_bytes(*widths)].into_iter().chain(runs.split(' ').map(encode_run));
        words.chain(std::iter::repeat(0)).take(LAYOUT_WORDS)
    });
    let tables: Vec<u32> = halves.chain(thirds).chain(layouts).collect();
    debug_assert_eq!(tables.len(), TABLE_WORDS);
    tables
});

/// Bytes for its length, its place among the channel's ends, and its channel.
fn encode_run(run: &str) -> u32 {
    let place = |letters: &str, at: usize| letters.find(&run[at..=at]).expect("a known letter") as u8;
    let bits: Vec<u8> = run[2..].split(':').map(|bit| bit.parse().expect("a number")).collect();
    let (highest, lowest) = (bits[0], bits[bits.len() - 1]);
    u32::from_le_bytes([highest - lowest + 1, 16 * place("wxyz", 1) + lowest, place("rgb", 0), 0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layout_has_every_bit_of_its_ends_once() {
        for (mode, (widths, runs)) in LAYOUTS.iter().enumerate() {
            let mut found = [0_u64; 3];
            for [length, place, channel, _] in runs.split(' ').map(|run| encode_run(run).to_le_bytes()) {
                found[usize::from(channel)] += ((1 << length) - 1) << place;
            }
            let others: u64 = if mode < 10 { 0x1_0001_0001_0000 } else { 0x1_0000 };
            let wanted =
                [1, 2, 3].map(|channel| (1 << widths[0]) - 1 + ((1 << widths[channel]) - 1) * others);
            assert_eq!(found, wanted, "mode {mode}");
        }
    }
}
