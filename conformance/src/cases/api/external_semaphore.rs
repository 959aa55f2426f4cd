//! Semaphores that Vulkan exports. Lavapipe exports none, so the cases that need one run on request.

use std::fs::File;
use std::os::fd::IntoRawFd;
use std::ptr::{null, null_mut};

use ash::vk;
use cuda_types::*;

use super::external_memory::shared_buffer;
use super::support::*;
use crate::exporter::Exporter;
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![
        bad_imports,
        empty_lists,
        destroying_null,
        foreign_files => on_request().alone(),
        binary => on_request(),
        timeline => on_request(),
        wait_before_signal => on_request(),
        timeline_then_binary => on_request(),
        several_at_once => on_request(),
        bad_parameters => on_request(),
    ]
}

const BINARY: CUexternalSemaphoreHandleType = CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD;
const TIMELINE: CUexternalSemaphoreHandleType = CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD;

fn description(kind: CUexternalSemaphoreHandleType, fd: i32) -> CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC {
    let handle = CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC_handle { fd };
    CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC { r#type: kind, handle, ..Default::default() }
}

/// One semaphore, as Vulkan and as CUDA know it.
fn shared(t: &Trial, kind: CUexternalSemaphoreHandleType) -> (vk::Semaphore, CUexternalSemaphore) {
    let vulkan_kind = if kind == BINARY { vk::SemaphoreType::BINARY } else { vk::SemaphoreType::TIMELINE };
    let (raw, fd) = Exporter::of(t.cuda()).semaphore(vulkan_kind);
    (raw, must!(t, cuImportExternalSemaphore(_, &description(kind, fd.into_raw_fd()))))
}

fn until(value: u64) -> CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS {
    let mut parameters = CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS::default();
    parameters.params.fence.value = value;
    parameters
}

fn to(value: u64) -> CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS {
    let mut parameters = CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS::default();
    parameters.params.fence.value = value;
    parameters
}

/// Vulkan fills a buffer, a kernel steps it, and Vulkan reads it, with no wait on the host in between.
fn frames(t: &mut Trial, filled: CUexternalSemaphoreHandleType, stepped: CUexternalSemaphoreHandleType) {
    let (scope, vulkan) = (Scope::primary(t), Exporter::of(t.cuda()));
    let (step, stream, (buffer, pointer)) = (scope.kernel(c"step"), scope.stream(0), shared_buffer(t));
    let (filled, stepped) = (shared(t, filled), shared(t, stepped));
    for frame in 1..=5 {
        vulkan.fill(buffer, 10 * frame as u32, &[], &[(filled.0, frame)]);
        must!(t, cuWaitExternalSemaphoresAsync(&filled.1, &until(frame), 1, stream));
        scope.step(step, stream, pointer, frame as u32);
        must!(t, cuSignalExternalSemaphoresAsync(&stepped.1, &to(frame), 1, stream));
        t.observe("what Vulkan reads", vulkan.read(buffer, 5, &[(stepped.0, frame)]));
    }
    must!(t, cuStreamSynchronize(stream));
    [filled.1, stepped.1].into_iter().for_each(|one| see!(t, "plain", cuDestroyExternalSemaphore(one)));
}

fn binary(t: &mut Trial) {
    frames(t, BINARY, BINARY);
}

fn timeline(t: &mut Trial) {
    frames(t, TIMELINE, TIMELINE);
    see!(
        t,
        "timelines",
        cuDeviceGetAttribute(_, CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED, 0)
    );
}

fn timeline_then_binary(t: &mut Trial) {
    frames(t, TIMELINE, BINARY);
}

fn wait_before_signal(t: &mut Trial) {
    let (scope, vulkan) = (Scope::primary(t), Exporter::of(t.cuda()));
    let (step, words, (raw, semaphore)) =
        (scope.kernel(c"step"), scope.upload(&[1u32; 8]), shared(t, TIMELINE));
    let [waiting, free] = [(); 2].map(|()| scope.stream(CU_STREAM_NON_BLOCKING));
    must!(t, cuWaitExternalSemaphoresAsync(&semaphore, &until(5), 1, waiting));
    scope.step(step, waiting, words, 2);
    must!(t, cuSignalExternalSemaphoresAsync(&semaphore, &to(9), 1, waiting));
    scope.step(step, free, words + 16, 3);
    see!(t, "another stream", cuStreamSynchronize(free));
    vulkan.signal((raw, 4));
    std::thread::sleep(std::time::Duration::from_millis(20));
    see!(t, "short of the value", cuStreamQuery(waiting));
    vulkan.signal((raw, 6));
    t.observe("the stream's signal comes", (vulkan.reaches((raw, 9)), vulkan.value(raw)));
    t.observe("words", scope.download::<u32>(words, 8));
}

fn several_at_once(t: &mut Trial) {
    let (_scope, vulkan) = (Scope::primary(t), Exporter::of(t.cuda()));
    let [(first, one), (second, other)] = [(); 2].map(|()| shared(t, TIMELINE));
    let both = [one, other];
    must!(t, cuSignalExternalSemaphoresAsync(both.as_ptr(), [to(3), to(4)].as_ptr(), 2, NO_STREAM));
    must!(t, cuWaitExternalSemaphoresAsync(both.as_ptr(), [until(2), until(4)].as_ptr(), 2, NO_STREAM));
    must!(t, cuStreamSynchronize(NO_STREAM));
    t.observe("values", [first, second].map(|raw| vulkan.value(raw)));
}

fn bad_parameters(t: &mut Trial) {
    let (_scope, (_, semaphore)) = (Scope::primary(t), shared(t, TIMELINE));
    let (mut wait, mut signal) = (until(0), to(1));
    (wait.flags, signal.flags) = (1, 1);
    see!(t, "flags for NvSciSync", cuWaitExternalSemaphoresAsync(&semaphore, &wait, 1, NO_STREAM));
    see!(t, "flags for NvSciSync", cuSignalExternalSemaphoresAsync(&semaphore, &signal, 1, NO_STREAM));
    let (mut wait, mut signal) = (until(0), to(2));
    (wait.reserved[0], signal.reserved[0]) = (1, 1);
    see!(t, "reserved words", cuWaitExternalSemaphoresAsync(&semaphore, &wait, 1, NO_STREAM));
    see!(t, "reserved words", cuSignalExternalSemaphoresAsync(&semaphore, &signal, 1, NO_STREAM));
    see!(t, "no parameters", cuWaitExternalSemaphoresAsync(&semaphore, null(), 1, NO_STREAM));
    see!(t, "no parameters", cuSignalExternalSemaphoresAsync(&semaphore, null(), 1, NO_STREAM));
    see!(t, "none of them", cuWaitExternalSemaphoresAsync(&semaphore, &until(0), 0, NO_STREAM));
    see!(t, "none of them", cuSignalExternalSemaphoresAsync(&semaphore, &to(3), 0, NO_STREAM));
    let fresh = || {
        description(TIMELINE, Exporter::of(t.cuda()).semaphore(vk::SemaphoreType::TIMELINE).1.into_raw_fd())
    };
    let (mut flagged, mut reserved) = (fresh(), fresh());
    (flagged.flags, reserved.reserved[0]) = (1, 1);
    status!(t, "flags", cuImportExternalSemaphore(_, &flagged));
    status!(t, "reserved words", cuImportExternalSemaphore(_, &reserved));
}

fn bad_imports(t: &mut Trial) {
    let _scope = Scope::primary(t);
    status!(t, "no description", cuImportExternalSemaphore(_, null()));
    see!(t, "no answer", cuImportExternalSemaphore(null_mut(), &description(BINARY, -1)));
    for kind in [0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 99].map(CUexternalSemaphoreHandleType) {
        status!(t, format!("{kind:?} of -1"), cuImportExternalSemaphore(_, &description(kind, -1)));
    }
}

fn foreign_files(t: &mut Trial) {
    let _scope = Scope::primary(t);
    for kind in [BINARY, TIMELINE] {
        let fd = File::open("/dev/null").unwrap().into_raw_fd();
        status!(t, "no semaphore", cuImportExternalSemaphore(_, &description(kind, fd)));
    }
}

fn empty_lists(t: &mut Trial) {
    let _scope = Scope::primary(t);
    for count in [0, 1] {
        see!(
            t,
            format!("null list of {count}"),
            cuWaitExternalSemaphoresAsync(null(), &until(0), count, NO_STREAM)
        );
        see!(
            t,
            format!("null list of {count}"),
            cuSignalExternalSemaphoresAsync(null(), &to(1), count, NO_STREAM)
        );
    }
}

fn destroying_null(t: &mut Trial) {
    let _scope = Scope::primary(t);
    see!(t, "null", cuDestroyExternalSemaphore(CUexternalSemaphore::NULL));
}
