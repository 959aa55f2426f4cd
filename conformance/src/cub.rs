//! CUB's device-wide reduce, scan and sort, launched as its host code launches them.

use bytemuck::{Pod, Zeroable};

use crate::gpu::Argument;
use crate::{Buffer, Gpu, Module, Shape, toolkit_ptx};

const REDUCE_BLOCKS: u32 = 5;
/// A parameter of an empty class.
const EMPTY: &u8 = &0;
/// The sort takes a byte of the key in each pass.
const DIGITS: u32 = 256;
const PASSES: u32 = 4;

/// As in `cub_device.cu`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Plan {
    scan_tile: u32,
    sort_tile: u32,
    reduce_share: [u32; 10],
}

/// The algorithms, for one input.
pub struct Cub {
    gpu: Gpu,
    /// Each kernel's name, and the block that it is tuned for.
    entries: Vec<(String, u32)>,
    module: Module,
    plan: Plan,
    count: u32,
    /// Keys and values: the input with its indices, then two pairs to sort between.
    pairs: [[Buffer<u32>; 2]; 3],
    /// For each pass of the sort, what its tiles tell one another. The scan uses the first.
    states: [Buffer<u32>; PASSES as usize],
    /// The count of each digit in each pass, then each pass's next tile.
    counters: Buffer<u32>,
}

fn entries(ptx: &str) -> Vec<(String, u32)> {
    let entry = |text: &str| {
        let (name, rest) = text.split_once('{')?.0.split_once('(')?;
        let threads =
            rest.split_once(".maxntid ").and_then(|(_, sides)| sides.split(',').next()?.parse().ok());
        Some((name.to_owned(), threads.unwrap_or(256)))
    };
    ptx.split(".entry ").skip(1).filter_map(entry).collect()
}

impl Cub {
    pub fn new(gpu: Gpu, input: &[u32]) -> Self {
        let (ptx, count) = (toolkit_ptx("cub_device"), input.len() as u32);
        let (module, plan) = (gpu.module(&ptx), gpu.zeroed::<Plan>(1));
        module.kernel("plan").launch(Shape::linear(1, 1), &[&plan, &count, &REDUCE_BLOCKS]);
        let (plan, indices) = (plan.read()[0], Vec::from_iter(0..count));
        let pairs = [(); 3].map(|()| [gpu.upload(input), gpu.upload(&indices)]);
        let states = std::array::from_fn(|_| gpu.zeroed((count.div_ceil(plan.sort_tile) * DIGITS) as usize));
        let counters = gpu.zeroed((PASSES * DIGITS + PASSES) as usize);
        Self { gpu, entries: entries(&ptx), module, plan, count, pairs, states, counters }
    }

    /// Launches the first instance of a template.
    fn launch(&self, template: &str, blocks: u32, arguments: &[&dyn Argument]) {
        let entry = self.entries.iter().find(|(name, _)| name.contains(template));
        let (name, threads) = entry.expect("CUB has this kernel");
        self.module.kernel(name).launch(Shape::linear(blocks, *threads), arguments);
    }

    /// The blocks' sums, and theirs.
    pub fn reduce(&self) -> (Vec<u32>, u32) {
        let (partial, sum) = (self.gpu.zeroed::<u32>(REDUCE_BLOCKS as usize), self.gpu.zeroed::<u32>(1));
        let (input, share) = (&self.pairs[0][0], &self.plan.reduce_share);
        self.launch(
            "DeviceReduceKernel",
            REDUCE_BLOCKS,
            &[input, &partial, &self.count, share, EMPTY, EMPTY],
        );
        self.launch(
            "DeviceReduceSingleTileKernel",
            1,
            &[&partial, &sum, &REDUCE_BLOCKS, EMPTY, &0u32, EMPTY],
        );
        (partial.read(), sum.read()[0])
    }

    /// The inclusive sums.
    pub fn scan(&self) -> &Buffer<u32> {
        let ([[input, _], [sums, _], _], states) = (&self.pairs, &self.states[0]);
        let tiles = self.count.div_ceil(self.plan.scan_tile);
        // A warp's worth of padding comes before the first tile's state.
        assert!(8 * (32 + tiles as usize) <= states.bytes());
        self.launch("DeviceScanInitKernel", tiles.div_ceil(256), &[states, &tiles]);
        self.launch("DeviceScanKernel", tiles, &[input, sums, states, &0, EMPTY, EMPTY, &self.count]);
        sums
    }

    /// The keys in order, and the indices that they had.
    pub fn sort(&self) -> &[Buffer<u32>; 2] {
        let (count, counters) = (&self.count, &self.counters);
        let (tiles, mut from) = (count.div_ceil(self.plan.sort_tile), &self.pairs[0]);
        counters.clear();
        self.launch(
            "DeviceRadixSortHistogramKernel",
            tiles.min(1024),
            &[counters, &from[0], count, &0, &32, EMPTY],
        );
        self.launch("DeviceRadixSortExclusiveSumKernel", PASSES, &[counters]);
        for ((pass, states), to) in (0..).zip(&self.states).zip(self.pairs[1..].iter().cycle()) {
            let [starts, next] =
                [pass * DIGITS, PASSES * DIGITS + pass].map(|word| counters.pointer + 4 * u64::from(word));
            states.clear();
            self.launch(
                "DeviceRadixSortOnesweepKernel",
                tiles,
                &[
                    states,
                    &next,
                    &0u64,
                    &starts,
                    &to[0],
                    &from[0],
                    &to[1],
                    &from[1],
                    count,
                    &(8 * pass),
                    &8,
                    EMPTY,
                ],
            );
            from = to;
        }
        from
    }

    /// As [`Self::sort`], for an input that one block can hold.
    pub fn sort_one_tile(&self) -> &[Buffer<u32>; 2] {
        let [from, to, _] = &self.pairs;
        self.launch(
            "DeviceRadixSortSingleTileKernel",
            1,
            &[&from[0], &to[0], &from[1], &to[1], &self.count, &0, &32, EMPTY],
        );
        to
    }
}
