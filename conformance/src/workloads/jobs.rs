//! Each kernel's launch and data.

use super::{Job, Output, Size, Workload, coarse_half};
use crate::{Random, Shape, Tolerance, ptx};

macro_rules! workload {
    ($name:ident) => {
        workload!($name, stringify!($name), ptx!(concat!("bench/", stringify!($name))))
    };
    ($name:ident, $kernel:expr, $ptx:expr) => {
        Workload { name: stringify!($name), kernel: $kernel, ptx: $ptx, describe: $name }
    };
}

pub const WORKLOADS: &[Workload] = &[
    workload!(triad),
    workload!(reduction),
    workload!(transpose),
    workload!(stencil),
    workload!(sgemm),
    workload!(nbody),
    workload!(histogram),
    workload!(hash),
    workload!(traversal),
    workload!(transcendental),
    workload!(orbits),
    workload!(md5),
    workload!(sha512),
    workload!(quantised),
    workload!(attention),
    workload!(wmma_gemm),
    workload!(mma_gemm),
    workload!(path_tracer, "render", include_str!("../../../examples/path_tracer.ptx")),
];

impl Size {
    fn pick(self, small: u32, full: u32) -> u32 {
        if self == Self::Small { small } else { full }
    }
}

fn floats(count: u32, bound: f64) -> Output {
    Output::Floats(count as usize, Tolerance::mixed(bound))
}

fn words(count: u32) -> Output {
    Output::Words(count as usize)
}

fn triad(size: Size) -> Job {
    let n = size.pick(5000, 32 << 20);
    Job::new(Shape::linear(n.div_ceil(256), 256), words(n))
        .random_input(n)
        .random_input(n)
        .scalar(3f32)
        .scalar(n)
}

fn reduction(size: Size) -> Job {
    let (n, blocks) = (size.pick(5000, 16 << 20), size.pick(3, 2048));
    Job::new(Shape::linear(blocks, 256), words(blocks)).random_input(4 * n).scalar(n)
}

fn transpose(size: Size) -> Job {
    let (width, height) = (size.pick(100, 8192), size.pick(70, 4096));
    let shape = Shape::new([width.div_ceil(32), height.div_ceil(32), 1], [32, 8, 1]);
    Job::new(shape, words(width * height)).random_input(width * height).scalar(width).scalar(height)
}

fn stencil(size: Size) -> Job {
    let n = size.pick(21, 384);
    let shape = Shape::new([n.div_ceil(32), n.div_ceil(8), 1], [32, 8, 1]);
    Job::new(shape, floats(n.pow(3), 1e-6)).random_input(n.pow(3)).scalar(n).scalar(0.1f32)
}

fn sgemm(size: Size) -> Job {
    let n = size.pick(128, 4096);
    let shape = Shape::new([n / 64, n / 64, 1], [256, 1, 1]);
    Job::new(shape, words(n * n)).random_input(n * n).random_input(n * n).scalar(n)
}

fn nbody(size: Size) -> Job {
    let n = size.pick(512, 128 << 10);
    let shape = Shape::linear(n / 256, 256).shared(256 * 16);
    Job::new(shape, floats(4 * n, 1e-4)).random_input(4 * n).scalar(n).scalar(0.01f32)
}

fn histogram(size: Size) -> Job {
    let n = size.pick(5000, 64 << 20);
    Job::new(Shape::linear(size.pick(3, 2048), 256), words(256))
        .input(&Random::new(0).words(n as usize))
        .scalar(n)
}

fn hash(size: Size) -> Job {
    let n = size.pick(256, 1 << 20);
    Job::new(Shape::linear(n / 256, 256), words(n)).random_input(n).scalar(size.pick(3, 32))
}

fn traversal(size: Size) -> Job {
    /// Arranges `points` as the subtree at `index`, splitting at medians along each axis in turn.
    fn build(nodes: &mut [[f32; 4]], index: usize, points: &mut [[f32; 3]], axis: usize) {
        if points.is_empty() {
            return;
        }
        let (below, &mut [x, y, z], above) = points.select_nth_unstable_by(points.len() / 2, |a, b| {
            a[axis].total_cmp(&b[axis]).then(a[(axis + 1) % 3].total_cmp(&b[(axis + 1) % 3]))
        });
        nodes[index] = [x, y, z, f32::from_bits(axis as u32)];
        build(nodes, 2 * index + 1, below, (axis + 1) % 3);
        build(nodes, 2 * index + 2, above, (axis + 1) % 3);
    }
    let (queries, count) = (size.pick(512, 2 << 20), size.pick(1 << 10, 1 << 18) - 1);
    let mut nodes = vec![[0.0; 4]; count as usize];
    build(&mut nodes, 0, bytemuck::cast_slice_mut(&mut Random::new(7).floats(3 * count as usize)), 0);
    Job::new(Shape::linear(queries / 128, 128), words(queries))
        .random_input(4 * queries)
        .input(&nodes)
        .scalar(count)
}

fn transcendental(size: Size) -> Job {
    let n = size.pick(512, 2 << 20);
    Job::new(Shape::linear(n / 256, 256), floats(n, 1e-5)).random_input(2 * n).scalar(0.03f32).scalar(64)
}

fn orbits(size: Size) -> Job {
    let (n, mut random) = (size.pick(256, 1 << 20), Random::new(0));
    let starts: Vec<_> = (0..2 * n).map(|_| random.f64()).collect();
    let output = Output::Doubles(starts.len(), Tolerance::mixed(1e-11));
    Job::new(Shape::linear(n / 256, 256), output).input(&starts).scalar(0.01f64).scalar(size.pick(50, 250))
}

fn md5(size: Size) -> Job {
    let (n, candidates) = (size.pick(256, 1 << 20), size.pick(3, 96));
    Job::new(Shape::linear(n / 256, 256), words(n))
        .random_input(4 * n)
        .random_input(candidates)
        .scalar(candidates)
}

fn sha512(size: Size) -> Job {
    let n = size.pick(256, 1 << 20);
    Job::new(Shape::linear(n / 256, 256), words(2 * n))
        .random_input(2 * n)
        .random_input(2 * 80)
        .scalar(size.pick(2, 6))
}

fn quantised(size: Size) -> Job {
    let (rows, runs, mut random) = (size.pick(12, 28 << 10), size.pick(40, 256), Random::new(0));
    // Each run is its scales, and then its packed numbers.
    let mut fill = |runs: u32, scales: u32, length: u32| {
        let half =
            |index| if index % length < scales { coarse_half(&mut random) } else { random.u32() as u16 };
        Vec::from_iter((0..runs * length).map(half))
    };
    let output = Output::Floats(rows as usize, Tolerance { absolute: 0.05, relative: 1e-5 });
    Job::new(Shape::new([rows / 4, 1, 1], [32, 4, 1]), output)
        .input(&fill(rows * runs, 1, 9))
        .input(&fill(runs, 2, 18))
        .scalar(runs)
}

fn attention(size: Size) -> Job {
    let (heads, length) = (size.pick(1, 32), size.pick(64, 2048));
    let count = heads * length * 64;
    Job::new(Shape::new([length / 32, heads, 1], [128, 1, 1]), floats(count, 1e-4))
        .coarse_halves(count)
        .coarse_halves(count)
        .coarse_halves(count)
        .scalar(length)
}

fn wmma_gemm(size: Size) -> Job {
    let n = size.pick(128, 4096);
    let shape = Shape::new([n / 128, n / 128, 1], [256, 1, 1]);
    Job::new(shape, floats(n * n, 0.0))
        .coarse_halves(n * n)
        .coarse_halves(n * n)
        .scalar(n)
        .scalar(size.pick(32, n))
        .scalar(0.5f32)
}

fn mma_gemm(size: Size) -> Job {
    wmma_gemm(size)
}

fn path_tracer(size: Size) -> Job {
    let (width, height) = (size.pick(64, 1280), size.pick(32, 720));
    let output = Output::Noisy((3 * width * height) as usize, Tolerance::relative(0.02));
    let shape = Shape::new([width / 8, height / 8, 1], [8, 8, 1]);
    Job::new(shape, output).scalar(width).scalar(height).scalar(0).scalar(size.pick(16, 4))
}
