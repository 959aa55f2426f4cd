//! Vulkan calls that fail, and devices that are lost. Only the double loses them: the real one never is.

use std::collections::BTreeSet;
use std::ffi::c_long;
use std::process::Command;
use std::ptr::null_mut;
use std::time::{Duration, Instant};
use std::{env, thread};

use conformance::{Gpu, Succeed};
use cuda_types::*;

use super::double::{Double, Failure};
use super::workload::{self, Result, in_new_context};
use super::{printed_by, prints_once};
use crate::{libcuda, succeed};

/// More failures in a row than any call is retried.
const SPELL: c_long = 12;
/// They are called once in a process, by `cuInit`.
const AT_START: [&str; 3] =
    ["vkCreateInstance", "vkEnumeratePhysicalDevices", "vkEnumerateDeviceExtensionProperties"];
/// The first is called only after another call has failed, and so fails within a spell. The others are for
/// placed maps and an engine's images, and the workload has neither on lavapipe.
const NOT_REACHED: [&str; 4] = ["vkQueueWaitIdle", "vkMapMemory2KHR", "vkCreateImage", "vkBindImageMemory"];

fn everything(cuda: &Driver) -> Result {
    let mut pages = [0; 8192];
    in_new_context(cuda, || workload::cycle(cuda, None).and_then(|()| workload::rarities(cuda, &mut pages)))
}

/// Loses the device, so that all of its objects must go, and opens the next.
fn replace_device(cuda: &Driver, double: &Double) {
    double.plan("vkQueueSubmit", 0, 1, Failure::DeviceLost);
    assert_eq!(in_new_context(cuda, || workload::load(cuda).map(drop)), Err(CUDA_ERROR_LAUNCH_FAILED));
    double.heal();
}

/// Fails each of the function's first calls in turn, each time on a device that has yet to be opened.
fn disturb(cuda: &Driver, double: &Double, function: &str, failures: c_long, failure: Failure) -> bool {
    let most = env::var("INJECTED_CALLS").map_or(1, |calls| calls.parse().unwrap());
    let trial = |&passes: &c_long| {
        println!("{failures} of {failure:?} from call {passes} of {function}");
        double.plan(function, passes, failures, failure);
        let outcome = everything(cuda);
        let was_met = double.heal();
        assert!(
            matches!(outcome, Ok(()) | Err(CUDA_ERROR_OUT_OF_MEMORY | CUDA_ERROR_LAUNCH_FAILED)),
            "{outcome:?}"
        );
        assert!(was_met || outcome.is_ok());
        assert_eq!(in_new_context(cuda, || workload::cycle(cuda, None)), Ok(()), "a new context works");
        replace_device(cuda, double);
        was_met
    };
    (0..most).take_while(trial).count() > 0
}

fn survives(failures: c_long, failure: Failure) {
    let cache = tempfile::tempdir().unwrap();
    let environment = [("VKCUDA_CACHE_DIR", cache.path().to_str().unwrap()), ("VKCUDA_VALIDATE", "1")];
    let printed = printed_by(&environment, |cuda| {
        let double = Double::install();
        cu!(cuda.cuInit(0)).succeed();
        let objects_at_rest = || {
            everything(cuda).unwrap();
            replace_device(cuda, &double);
            in_new_context(cuda, || Ok(())).unwrap();
            // The lost device's last owner may be a thread of the driver's.
            let deadline = Instant::now() + Duration::from_secs(30);
            while double.objects()["vkCreateDevice"] > 1 && Instant::now() < deadline {
                thread::sleep(Duration::from_millis(10));
            }
            double.objects()
        };
        let before = objects_at_rest();
        assert_eq!(before["vkCreateDevice"], 1, "something keeps a lost device");
        replace_device(cuda, &double);
        let mut unmet = BTreeSet::new();
        for function in double.functions() {
            let applies =
                if failure == Failure::DeviceLost { function.reports_loss } else { function.can_fail };
            let is_reached = !AT_START.iter().chain(&NOT_REACHED).any(|&name| name == function.name);
            if applies && is_reached && !disturb(cuda, &double, function.name, failures, failure) {
                unmet.insert(function.name);
            }
        }
        assert_eq!(unmet, BTreeSet::new());
        assert_eq!(objects_at_rest(), before);
    });
    let Some(printed) = printed else { return };
    assert!(!printed.contains("Vulkan validation") && !printed.contains("panicked"), "{printed}");
    println!("{} trials", printed.matches(" from call ").count());
}

#[test]
fn any_call_may_run_out_of_memory() {
    survives(1, Failure::OutOfDeviceMemory);
}

#[test]
fn memory_may_stay_short_for_a_while() {
    survives(SPELL, Failure::OutOfHostMemory);
}

#[test]
fn the_device_may_be_lost_at_any_submission_or_wait() {
    survives(1, Failure::DeviceLost);
}

#[test]
fn a_failure_to_start_is_an_error() {
    for function in AT_START {
        printed_by(&[("FAILING", function)], |cuda| {
            // Each process runs this test whole, and can start only once.
            if env::var("FAILING").unwrap() == function {
                Double::install().plan(function, 0, SPELL, Failure::OutOfHostMemory);
                assert!(matches!(cu!(cuda.cuInit(0)), CUDA_ERROR_OUT_OF_MEMORY | CUDA_ERROR_NO_DEVICE));
            }
        });
    }
}

#[test]
fn a_passing_shortage_costs_no_context() {
    prints_once(&[], &[], |cuda| {
        let double = Double::install();
        Gpu::open(cuda);
        for function in ["vkQueueSubmit", "vkWaitSemaphores", "vkGetSemaphoreCounterValue"] {
            double.plan(function, 0, 1, Failure::OutOfHostMemory);
            assert_eq!((workload::cycle(cuda, None), double.heal()), (Ok(()), true), "{function}");
        }
        double.plan("vkAllocateMemory", 0, c_long::MAX, Failure::OutOfDeviceMemory);
        let allocations = || {
            [
                cu!(cuda.cuMemAlloc_v2(&mut 0, 99 << 20)),
                cu!(cuda.cuMemHostAlloc(&mut null_mut(), 99 << 20, 0)),
            ]
        };
        assert_eq!(allocations(), [CUDA_ERROR_OUT_OF_MEMORY; 2]);
        double.heal();
        assert_eq!((allocations(), workload::cycle(cuda, None)), ([CUDA_SUCCESS; 2], Ok(())));
    });
}

#[test]
fn a_lost_device_is_explained_once_and_holds_up_no_thread() {
    let told = [
        "was lost while running `count`",
        "the double lost it; WRITE_INVALID at device address 0xbad000",
        "VKCUDA_CHECK=1",
    ];
    prints_once(&told, &[("VKCUDA_CHECK", "0")], |cuda| {
        let (double, mut word, mut event, mut held) = (Double::install(), 0, CUevent::NULL, CUstream::NULL);
        let gpu = Gpu::open(cuda);
        let (_, kernel) = workload::load(cuda).unwrap();
        cu!(cuda.cuMemAllocManaged(&mut word, 8, CU_MEM_ATTACH_GLOBAL)).succeed();
        cu!(cuda.cuMemsetD32_v2(word, 0, 2)).succeed();
        workload::count(cuda, kernel, word, CUstream::NULL).unwrap();
        gpu.synchronize();
        // This stream waits for a value that nothing writes, and another thread waits for the stream.
        cu!(cuda.cuStreamCreate(&mut held, CU_STREAM_NON_BLOCKING)).succeed();
        cu!(cuda.cuEventCreate(&mut event, 0)).succeed();
        cu!(cuda.cuStreamWaitValue32_v2(held, word + 4, 1, 0)).succeed();
        cu!(cuda.cuEventRecord(event, held)).succeed();
        let waiter = thread::spawn(move || cu!(cuda.cuEventSynchronize(event)));

        workload::count(cuda, kernel, word, CUstream::NULL).unwrap();
        double.plan("vkGetSemaphoreCounterValue", 0, 1, Failure::DeviceLost);
        let results = [
            cu!(cuda.cuStreamSynchronize(CUstream::NULL)),
            waiter.join().unwrap(),
            cu!(cuda.cuCtxSynchronize()),
            cu!(cuda.cuMemAlloc_v2(&mut 0, 4)),
        ];
        assert_eq!(results, [CUDA_ERROR_LAUNCH_FAILED; 4]);
        cu!(cuda.cuDevicePrimaryCtxReset_v2(0)).succeed();
        Gpu::open(cuda);
        assert_eq!(workload::cycle(cuda, None), Ok(()));
    });
}

#[test]
fn the_library_can_be_closed_with_work_in_flight() {
    const PROGRAM: &str = "tests/suite/close_early.c";
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("close_early");
    succeed(Command::new("cc").arg(conformance::folder().join(PROGRAM)).arg("-o").arg(&program));
    assert!(succeed(Command::new(program).arg(libcuda())).contains("closed twice"));
}
