//! The benchmark's kernels with their data. At their small size they are conformance cases too.

mod jobs;

use bytemuck::Pod;

use crate::gpu::Argument;
use crate::{Buffer, Gpu, Random, Shape, Tolerance};
pub use jobs::WORKLOADS;

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    /// Quick on a CPU device.
    Small,
    /// Fills the largest GPU for a millisecond or so.
    Full,
}

pub struct Workload {
    pub name: &'static str,
    pub kernel: &'static str,
    pub ptx: &'static str,
    pub describe: fn(Size) -> Job,
}

/// One launch, as data that any driver can be given.
pub struct Job {
    pub shape: Shape,
    /// The kernel's first parameter. It starts as zeroes.
    pub output: Output,
    /// The next parameters, as pointers.
    inputs: Vec<Vec<u8>>,
    /// The last parameters.
    scalars: Vec<Box<dyn Argument>>,
}

/// How many values a job writes, and how they compare.
#[derive(Clone, Copy)]
pub enum Output {
    Words(usize),
    Floats(usize, Tolerance),
    Doubles(usize, Tolerance),
    /// Floats that a last place's difference can change wholly, so that only the sums of long runs agree.
    Noisy(usize, Tolerance),
}

impl Output {
    /// The numbers that these words hold.
    pub fn values(self, words: &[u32]) -> Vec<f64> {
        match self {
            Self::Words(_) => words.iter().map(|&word| word.into()).collect(),
            Self::Floats(..) => words.iter().map(|&word| f32::from_bits(word).into()).collect(),
            Self::Doubles(..) => bytemuck::pod_collect_to_vec(words),
            Self::Noisy(count, _) => {
                let sum = |run: &[u32]| run.iter().map(|&word| f64::from(f32::from_bits(word))).sum();
                words.chunks(count / 4).map(sum).collect()
            }
        }
    }

    pub fn tolerance(self) -> Option<Tolerance> {
        match self {
            Self::Words(_) => None,
            Self::Floats(_, tolerance) | Self::Doubles(_, tolerance) | Self::Noisy(_, tolerance) => {
                Some(tolerance)
            }
        }
    }
}

/// A job's buffers on one device.
pub struct Uploaded {
    pub output: Buffer<u32>,
    inputs: Vec<Buffer<u8>>,
}

impl Job {
    fn new(shape: Shape, output: Output) -> Self {
        Self { shape, output, inputs: Vec::new(), scalars: Vec::new() }
    }

    fn input<T: Pod>(mut self, values: &[T]) -> Self {
        self.inputs.push(bytemuck::cast_slice(values).to_vec());
        self
    }

    /// Numbers in `0.0..1.0`.
    fn random_input(self, count: u32) -> Self {
        let seed = self.inputs.len() as u64;
        self.input(&Random::new(seed).floats(count as usize))
    }

    /// 16-bit floats between -1 and 1, with so few digits that their products add up exactly in any order.
    fn coarse_halves(self, count: u32) -> Self {
        let mut random = Random::new(self.inputs.len() as u64);
        self.input(&Vec::from_iter((0..count).map(|_| coarse_half(&mut random))))
    }

    fn scalar(mut self, value: impl Pod) -> Self {
        self.scalars.push(Box::new(value));
        self
    }

    pub fn upload(&self, gpu: Gpu) -> Uploaded {
        let words = match self.output {
            Output::Words(count) | Output::Floats(count, _) | Output::Noisy(count, _) => count,
            Output::Doubles(count, _) => 2 * count,
        };
        Uploaded {
            output: gpu.zeroed(words),
            inputs: self.inputs.iter().map(|bytes| gpu.upload(bytes)).collect(),
        }
    }

    pub fn arguments<'a>(&'a self, buffers: &'a Uploaded) -> Vec<&'a dyn Argument> {
        let mut arguments: Vec<&dyn Argument> = vec![&buffers.output];
        arguments.extend(buffers.inputs.iter().map(|buffer| buffer as &dyn Argument));
        arguments.extend(self.scalars.iter().map(Box::as_ref));
        arguments
    }
}

fn coarse_half(random: &mut Random) -> u16 {
    (random.below(2) << 15 | (12 + random.below(3)) << 10 | random.below(8) << 7) as u16
}
