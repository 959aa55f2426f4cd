//! The rows that time kernels. Each panics if the two drivers' results differ.

use std::time::Duration;

use super::{Pair, time};
use crate::cub::Cub;
use crate::workloads::{Size, WORKLOADS, Workload};
use crate::{Buffer, Gpu, Random};

type Algorithm = fn(&Cub) -> &Buffer<u32>;

pub enum Row {
    Workload(&'static Workload),
    Cub(Algorithm),
}

pub fn rows() -> impl Iterator<Item = (&'static str, Row)> {
    let cub = [("cub_scan", Row::Cub(Cub::scan)), ("cub_sort", Row::Cub(|cub| &cub.sort()[1]))];
    WORKLOADS.iter().map(|workload| (workload.name, Row::Workload(workload))).chain(cub)
}

impl Row {
    pub fn measure(&self, gpus: Pair<Gpu>, size: Size) -> Pair<Duration> {
        match self {
            Self::Workload(workload) => measure_workload(gpus, workload, size),
            Self::Cub(algorithm) => measure_cub(gpus, *algorithm, size),
        }
    }
}

fn measure_cub(gpus: Pair<Gpu>, algorithm: Algorithm, size: Size) -> Pair<Duration> {
    let input = Random::new(1).words(if size == Size::Small { 20_000 } else { 32 << 20 });
    let [(expected, reference_time), (actual, our_time)] = gpus.map(|gpu| {
        let cub = Cub::new(gpu, &input);
        (algorithm(&cub).read(), time(gpu, || _ = algorithm(&cub)))
    });
    assert!(expected == actual, "the results differ");
    [reference_time, our_time]
}

fn measure_workload(gpus: Pair<Gpu>, workload: &Workload, size: Size) -> Pair<Duration> {
    let job = (workload.describe)(size);
    let [(reference_time, expected), (our_time, actual)] = gpus.map(|gpu| {
        let (module, buffers) = (gpu.module(workload.ptx), job.upload(gpu));
        let (kernel, arguments) = (module.kernel(workload.kernel), job.arguments(&buffers));
        kernel.launch(job.shape, &arguments);
        let output = buffers.output.read();
        (time(gpu, || kernel.launch(job.shape, &arguments)), output)
    });
    if expected != actual {
        let admits = |a, b| job.output.tolerance().map_or(a == b, |tolerance| tolerance.admits(a, b));
        let pairs = job.output.values(&expected).into_iter().zip(job.output.values(&actual));
        for (index, (expected, actual)) in pairs.enumerate() {
            assert!(admits(expected, actual), "value {index} should be {expected}, not {actual}");
        }
    }
    [reference_time, our_time]
}
