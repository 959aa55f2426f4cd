//! Making and destroying things, from many threads, leaves nothing behind.

use std::time::Duration;
use std::{env, fs, thread};

use conformance::{Gpu, Succeed};
use cuda_types::*;

use super::double::Double;
use super::{printed_by, workload};

const THREADS: usize = 8;
/// One cycle in so many also makes and destroys a context, and one compiles its own kernel.
const CONTEXT_PERIOD: usize = 500;
const COMPILING_PERIOD: usize = 100;
/// The driver keeps some command buffers, queries and memory for reuse, as many as the busiest moment needed.
const SPARE_OBJECTS: i64 = 48;

#[derive(Debug)]
struct Usage {
    descriptors: usize,
    threads: usize,
    resident_kib: usize,
    vulkan_objects: i64,
}

impl Usage {
    fn now(double: &Double) -> Self {
        // A stream's thread lingers for a while.
        thread::sleep(Duration::from_millis(500));
        let count = |folder| fs::read_dir(folder).unwrap().count();
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let resident = status.split_whitespace().skip_while(|&word| word != "VmRSS:").nth(1).unwrap();
        Self {
            descriptors: count("/proc/self/fd"),
            threads: count("/proc/self/task"),
            resident_kib: resident.parse().unwrap(),
            vulkan_objects: double.objects().values().sum(),
        }
    }
}

fn run(gpu: Gpu, kernel: CUfunction, cycles: std::ops::Range<usize>) {
    let cuda = gpu.cuda;
    let work = |first: usize| {
        cu!(cuda.cuCtxSetCurrent(gpu.context)).succeed();
        for cycle in cycles.clone().skip(first).step_by(THREADS) {
            // The quotient spreads the rare cycles over all of the threads.
            let is_due = |period: usize| (cycle + cycle / period).is_multiple_of(period);
            workload::cycle(cuda, Some(kernel).filter(|_| !is_due(COMPILING_PERIOD))).unwrap();
            if is_due(CONTEXT_PERIOD) {
                let mut pages = [0; 8192];
                let work = || workload::cycle(cuda, None).and_then(|()| workload::rarities(cuda, &mut pages));
                workload::in_new_context(cuda, work).unwrap();
            }
        }
    };
    thread::scope(|scope| (0..THREADS).for_each(|first| _ = scope.spawn(move || work(first))));
}

#[test]
fn usage_stays_flat() {
    // Without a cache, so that the disk stays flat too.
    let printed = printed_by(&[("CUDA_CACHE_DISABLE", "1")], |cuda| {
        let cycles: usize = env::var("SOAK_CYCLES").map_or(2000, |cycles| cycles.parse().unwrap());
        let (double, gpu) = (Double::install(), Gpu::open(cuda));
        let (_, kernel) = workload::load(cuda).unwrap();
        let quarter = |index: usize| {
            run(gpu, kernel, index * cycles / 4..(index + 1) * cycles / 4);
            let usage = Usage::now(&double);
            println!("after {} cycles: {usage:?}", (index + 1) * cycles / 4);
            usage
        };
        let [first, _, _, last] = [0, 1, 2, 3].map(quarter);
        assert!(last.descriptors <= first.descriptors && last.threads <= first.threads);
        assert!(last.vulkan_objects <= first.vulkan_objects + SPARE_OBJECTS);
        assert!(last.resident_kib <= first.resident_kib + (16 << 10));
    });
    print!("{}", printed.unwrap_or_default());
}
