//! `printf` and `assert`.

use std::ffi::{CStr, c_char, c_int};

use cuda_types::*;

use super::{builds, kernel_cases, run_kernel};
use crate::{Case, Shape, Succeed, Trial, cases, ptx};

const ONE_THREAD: Shape = Shape::linear(1, 1);

pub fn cases() -> Vec<Case> {
    let formats = kernel_cases(
        builds!("printing"),
        &[
            ("integers", &[ONE_THREAD]),
            ("floats", &[ONE_THREAD]),
            ("strings", &[ONE_THREAD]),
            ("widths_as_arguments", &[ONE_THREAD]),
            ("many_arguments", &[ONE_THREAD]),
            ("divergent_threads", &[Shape::linear(3, 70)]),
        ],
    );
    let others = cases![formats_in_variables, waits_flush, fifo_is_reused => alone(), fifo_size_is_fixed_by_use => alone()];
    let failures = [
        Case::new("failed_assertion", |t| failed_assertion(t, ptx!("printing"))),
        Case::new("failed_assertion.debug", |t| failed_assertion(t, ptx!("printing.debug"))),
        Case::new("every_failure_is_reported", every_failure_is_reported),
    ];
    let failures = failures.map(|case| case.alone().env("VKCUDA_LOG", "off").observe_stderr());
    formats.into_iter().chain(others).chain(failures).map(Case::observe_stdout).collect()
}

/// Without a `$` in its name, a format may have changed by the time that it is printed.
fn formats_in_variables(t: &mut Trial) {
    let ptx = ptx!("printing").replace("$str", "format");
    for kernel in ["integers", "floats", "many_arguments"] {
        run_kernel(t, &ptx, kernel, &[ONE_THREAD]);
    }
}

/// Prints through C's buffer, as the driver does.
fn say_on_host(text: &CStr) {
    unsafe extern "C" {
        fn puts(text: *const c_char) -> c_int;
    }
    // SAFETY: the text ends in NUL.
    unsafe { puts(text.as_ptr()) };
}

fn waits_flush(t: &mut Trial) {
    let (gpu, cuda) = (t.gpu(), t.cuda());
    let (module, buffer) = (gpu.module(ptx!("printing")), gpu.zeroed::<u32>(1));
    let mut event = CUevent::NULL;
    // SAFETY: the one pointer is to a local, and the event is live while it is used.
    let waits: [(&CStr, &dyn Fn()); 4] = unsafe {
        cuda.cuEventCreate(&mut event, 0).succeed();
        [
            (c"context", &|| gpu.synchronize()),
            (c"stream", &|| cuda.cuStreamSynchronize(CUstream::NULL).succeed()),
            (c"copy", &|| drop(buffer.read())),
            (c"event", &|| {
                cuda.cuEventRecord(event, CUstream::NULL).succeed();
                cuda.cuEventSynchronize(event).succeed();
            }),
        ]
    };
    for (number, (name, wait)) in (0u32..).zip(waits) {
        module.kernel("say").launch(ONE_THREAD, &[&number]);
        module.kernel("say").launch(ONE_THREAD, &[&(number + 10)]);
        wait();
        say_on_host(name);
    }
    // SAFETY: nothing uses the event any more.
    unsafe { cuda.cuEventDestroy_v2(event) }.succeed();
}

fn fifo_is_reused(t: &mut Trial) {
    let gpu = t.gpu();
    // SAFETY: it takes no pointer.
    unsafe { gpu.cuda.cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, 4096) }.succeed();
    let module = gpu.module(ptx!("printing"));
    for number in 0..20u32 {
        module.kernel("say").launch(Shape::linear(1, 12), &[&number]);
        gpu.synchronize();
    }
}

fn fifo_size_is_fixed_by_use(t: &mut Trial) {
    let gpu = t.gpu();
    // SAFETY: it takes no pointer.
    let resize = |bytes| unsafe { gpu.cuda.cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, bytes) };
    let module = gpu.module(ptx!("printing"));
    t.observe("before a launch", resize(4 << 20));
    module.kernel("say").launch(ONE_THREAD, &[&1u32]);
    gpu.synchronize();
    t.observe("the same, after", resize(4 << 20));
    t.observe("another, after", resize(8 << 20));
    module.kernel("say").launch(ONE_THREAD, &[&2u32]);
}

fn failed_assertion(t: &mut Trial, ptx: &str) {
    let gpu = t.gpu();
    let module = gpu.module(ptx);
    for wrong_thread in [u32::MAX, 137] {
        module.kernel("check").launch(Shape::new([2, 3, 1], [4, 3, 2]), &[&wrong_thread]);
        // SAFETY: it takes no arguments.
        t.observe("synchronize", unsafe { gpu.cuda.cuCtxSynchronize() });
    }
    t.observe(
        "launch",
        module.try_kernel("say").map(|say| say.launch_on(CUstream::NULL, ONE_THREAD, &[&0u32])),
    );
}

fn every_failure_is_reported(t: &mut Trial) {
    let gpu = t.gpu();
    let module = gpu.module(ptx!("printing"));
    module.kernel("fail_everywhere").launch(Shape::linear(1, 3), &[]);
    // SAFETY: it takes no pointer.
    t.observe("synchronize", unsafe { gpu.cuda.cuStreamSynchronize(CUstream::NULL) });
}
