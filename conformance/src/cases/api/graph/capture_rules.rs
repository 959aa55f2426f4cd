//! What may not happen during a capture, and what becomes of the capture if it does.

use std::ptr::{null, null_mut};

use cuda_types::*;

use super::rig::*;
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![
        beginning, ending, unjoined, invalidated, calls_on_the_stream, calls_elsewhere, legacy_stream, captured_events,
        isolation, modes, thread_modes, wrong_thread, destroyed_streams => alone(), destroyed_context => alone(), rarer_calls]
}

const GLOBAL: CUstreamCaptureMode = CU_STREAM_CAPTURE_MODE_GLOBAL;
const LOCAL: CUstreamCaptureMode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
const RELAXED: CUstreamCaptureMode = CU_STREAM_CAPTURE_MODE_RELAXED;

type Call<'a> = (&'a str, &'a dyn Fn() -> CUresult);

fn status<T>(result: Result<T, CUresult>) -> CUresult {
    result.err().unwrap_or(CUDA_SUCCESS)
}

/// Observes each call's status in a capture of its own, and how that capture then ends.
fn during_capture(t: &mut Trial, rig: &Rig, stream: CUstream, mode: CUstreamCaptureMode, calls: &[Call]) {
    for (label, call) in calls {
        must!(t, cuStreamBeginCapture_v2(stream, mode));
        t.observe(format!("{label}, mode {}", mode.0), (call(), rig.outcome(stream)));
    }
}

fn on_another_thread<T: Send>(rig: &Rig, work: impl FnOnce() -> T + Send) -> T {
    let (api, context) = (rig.api, rig.context);
    std::thread::scope(|scope| {
        let thread = scope.spawn(move || {
            must!(api, cuCtxSetCurrent(context));
            work()
        });
        thread.join().expect("the thread doesn't panic")
    })
}

fn beginning(t: &mut Trial) {
    let rig = Rig::new(t);
    see!(t, "null stream", cuStreamBeginCapture_v2(NO_STREAM, GLOBAL));
    see!(t, "legacy stream", cuStreamBeginCapture_v2(CU_STREAM_LEGACY, GLOBAL));
    see!(t, "unknown mode", cuStreamBeginCapture_v2(rig.stream, CUstreamCaptureMode(3)));
    rig.begin(rig.stream);
    see!(t, "twice", cuStreamBeginCapture_v2(rig.stream, GLOBAL));
    t.observe("capture", rig.outcome(rig.stream));
    let gate = Gate::close(t, rig.stream);
    rig.enqueue_step(rig.stream, 1);
    see!(t, "busy stream", cuStreamBeginCapture_v2(rig.stream, GLOBAL));
    drop(gate);
    t.observe("earlier work runs, and stays out", (rig.outcome(rig.stream), rig.word()));
}

fn ending(t: &mut Trial) {
    let rig = Rig::new(t);
    let side = rig.stream(0);
    status!(t, "not capturing", cuStreamEndCapture(rig.stream, _));
    status!(t, "legacy stream", cuStreamEndCapture(NO_STREAM, _));
    rig.begin(rig.stream);
    rig.order(rig.stream, side);
    status!(t, "on a stream that joined", cuStreamEndCapture(side, _));
    t.observe("then", (rig.state(side), rig.state(rig.stream), rig.outcome(rig.stream), rig.state(side)));
    rig.begin(rig.stream);
    see!(t, "no answer", cuStreamEndCapture(rig.stream, null_mut()));
    t.observe("then", (rig.state(rig.stream), rig.outcome(rig.stream)));
}

fn unjoined(t: &mut Trial) {
    let rig = Rig::new(t);
    let side = rig.stream(0);
    rig.begin(rig.stream);
    rig.order(rig.stream, side);
    rig.enqueue_step(side, 1);
    let mut graph = CUgraph(1);
    see!(t, "unjoined", cuStreamEndCapture(rig.stream, &mut graph));
    t.observe("then", (graph.is_null(), rig.state(rig.stream), rig.state(side)));
    t.observe("then", (rig.outcome(rig.stream), rig.try_step(side), rig.word()));
}

fn invalidated(t: &mut Trial) {
    let rig = Rig::new(t);
    let (stream, side, late, event) = (rig.stream, rig.stream(0), rig.stream(0), rig.event(0));
    rig.begin(stream);
    rig.order(stream, side);
    must!(t, cuEventRecord(event, stream));
    see!(t, "captured", cuStreamSynchronize(side));
    t.observe("states", [stream, side, NO_STREAM].map(|stream| rig.state(stream)));
    t.observe("launch", rig.try_step(stream));
    see!(t, "invalidated", cuStreamSynchronize(stream));
    see!(t, "invalidated", cuEventRecord(rig.event(0), stream));
    see!(t, "invalidated", cuStreamWaitEvent(late, event, 0));
    t.observe("the waiter", rig.state(late));
    see!(t, "invalidated", cuStreamBeginCapture_v2(stream, GLOBAL));
    see!(t, "invalidated", cuStreamGetCaptureInfo(stream, _, &mut 0));
    see!(t, "invalidated", cuStreamUpdateCaptureDependencies(stream, null_mut(), 0, 1));
    status!(t, "invalidated", cuMemAlloc_v2(_, 64));
    let mut graph = CUgraph(1);
    see!(t, "invalidated", cuStreamEndCapture(stream, &mut graph));
    t.observe("then", (graph.is_null(), [stream, side, late].map(|stream| rig.state(stream))));
    t.observe("works again", (rig.try_step(stream), rig.word()));
}

fn calls_on_the_stream(t: &mut Trial) {
    unsafe extern "system" fn ignore(_: CUstream, _: CUresult, _: *mut c_void) {}
    let rig = Rig::new(t);
    let (api, stream, step) = (rig.api, rig.stream, rig.step_by(1));
    let managed = must!(t, cuMemAllocManaged(_, 4096, CU_MEM_ATTACH_GLOBAL));
    let calls: &[Call] = &[
        ("synchronize", &|| call!(api, cuStreamSynchronize(stream))),
        ("query", &|| call!(api, cuStreamQuery(stream))),
        ("callback", &|| call!(api, cuStreamAddCallback(stream, Some(ignore), null_mut(), 0))),
        ("flags", &|| status(call!(api, cuStreamGetFlags(stream, _)))),
        ("priority", &|| status(call!(api, cuStreamGetPriority(stream, _)))),
        ("context", &|| status(call!(api, cuStreamGetCtx(stream, _)))),
        ("attach", &|| call!(api, cuStreamAttachMemAsync(stream, managed, 0, CU_MEM_ATTACH_SINGLE))),
        ("bad launch", &|| {
            call!(
                api,
                cuLaunchKernel(rig.step, 0, 1, 1, 4, 1, 1, 0, stream, step.launch.kernelParams, null_mut())
            )
        }),
        ("bad set", &|| call!(api, cuMemsetD8Async(rig.words, 0, 64 << 20, stream))),
        ("bad copy", &|| call!(api, cuMemcpyDtoDAsync_v2(rig.words, rig.words + 8, 64 << 20, stream))),
    ];
    during_capture(t, &rig, stream, GLOBAL, calls);
}

fn calls_elsewhere(t: &mut Trial) {
    let rig = Rig::new(t);
    let (api, other, event) = (rig.api, rig.stream(CU_STREAM_NON_BLOCKING), rig.event(0));
    must!(t, cuEventRecord(event, other));
    must!(t, cuCtxSynchronize());
    let (exec, mut host) = (rig.instantiate(rig.graph()), vec![0_u8; 4096]);
    let host = host.as_mut_ptr().cast();
    for mode in [GLOBAL, RELAXED] {
        let (device, pinned, module) = (rig.upload(&[0_u8]), rig.pinned(&[0_u8]), rig.module());
        let pooled = must!(t, cuMemAllocAsync(_, 64, other));
        let calls: &[Call] = &[
            ("synchronize the context", &|| call!(api, cuCtxSynchronize())),
            ("synchronize a stream", &|| call!(api, cuStreamSynchronize(other))),
            ("query a stream", &|| call!(api, cuStreamQuery(other))),
            ("synchronize an event", &|| call!(api, cuEventSynchronize(event))),
            ("query an event", &|| call!(api, cuEventQuery(event))),
            ("allocate", &|| status(call!(api, cuMemAlloc_v2(_, 64)))),
            ("allocate pitched", &|| status(call!(api, cuMemAllocPitch_v2(_, &mut 0, 64, 2, 4)))),
            ("allocate pinned", &|| status(call!(api, cuMemAllocHost_v2(_, 64)))),
            ("allocate pinned with flags", &|| status(call!(api, cuMemHostAlloc(_, 64, 0)))),
            ("allocate managed", &|| status(call!(api, cuMemAllocManaged(_, 64, 1)))),
            ("allocate on a stream", &|| status(call!(api, cuMemAllocAsync(_, 64, other)))),
            ("free", &|| call!(api, cuMemFree_v2(device))),
            ("free pinned", &|| call!(api, cuMemFreeHost(pinned as _))),
            ("free on a stream", &|| call!(api, cuMemFreeAsync(pooled, other))),
            ("blocking copy", &|| call!(api, cuMemcpyDtoH_v2(host, rig.words, 4))),
            ("set", &|| call!(api, cuMemsetD8_v2(rig.words, 0, 4))),
            ("memory information", &|| status(call!(api, cuMemGetInfo_v2(_, &mut 0)))),
            ("launch", &|| rig.try_step(other)),
            ("launch a graph", &|| call!(api, cuGraphLaunch(exec, other))),
            ("instantiate", &|| status(call!(api, cuGraphInstantiateWithFlags(_, rig.graph(), 0)))),
            ("new stream", &|| status(call!(api, cuStreamCreate(_, 0)))),
            ("load a module", &|| status(call!(api, cuModuleLoadData(_, KERNELS.as_ptr().cast())))),
            ("unload a module", &|| call!(api, cuModuleUnload(module))),
        ];
        during_capture(t, &rig, rig.stream, mode, calls);
    }
}

fn rarer_calls(t: &mut Trial) {
    let rig = Rig::new(t);
    let (api, stream, exec) = (rig.api, rig.stream(0), rig.instantiate(rig.graph()));
    let (managed, mut host) = (must!(t, cuMemAllocManaged(_, 4096, CU_MEM_ATTACH_GLOBAL)), vec![0_u8; 4096]);
    let host = host.as_mut_ptr().cast();
    let calls: &[Call] = &[
        ("id", &|| status(call!(api, cuStreamGetId(stream, _)))),
        ("device", &|| status(call!(api, cuStreamGetDevice(stream, _)))),
        ("attribute", &|| status(call!(api, cuStreamGetAttribute(stream, CU_LAUNCH_ATTRIBUTE_PRIORITY, _)))),
        ("prefetch", &|| call!(api, cuMemPrefetchAsync(managed, 4096, 0, stream))),
        ("the legacy stream's flags", &|| status(call!(api, cuStreamGetFlags(NO_STREAM, _)))),
        ("register", &|| call!(api, cuMemHostRegister_v2(host, 4096, 0))),
        ("unregister", &|| call!(api, cuMemHostUnregister(host))),
        ("record on the context", &|| call!(api, cuCtxRecordEvent(rig.context, rig.event(0)))),
        ("update", &|| status(call!(api, cuGraphExecUpdate_v2(exec, rig.graph(), _)))),
    ];
    for mode in [GLOBAL, RELAXED] {
        during_capture(t, &rig, stream, mode, calls);
    }
}

fn legacy_stream(t: &mut Trial) {
    let rig = Rig::new(t);
    let (api, blocking, other, event) = (rig.api, rig.stream(0), rig.stream(0), rig.event(0));
    let calls: &[Call] = &[
        ("launch", &|| rig.try_step(NO_STREAM)),
        ("set", &|| call!(api, cuMemsetD8_v2(rig.words, 0, 4))),
        ("record", &|| call!(api, cuEventRecord(event, NO_STREAM))),
        ("synchronize", &|| call!(api, cuStreamSynchronize(NO_STREAM))),
        ("ask", &|| status(rig.state(NO_STREAM))),
        ("information", &|| status(call!(api, cuStreamGetCaptureInfo(NO_STREAM, _, null_mut())))),
        ("launch on a blocking stream", &|| rig.try_step(other)),
    ];
    during_capture(t, &rig, blocking, RELAXED, calls);
    during_capture(t, &rig, rig.stream, RELAXED, calls);
    let join = || {
        must!(api, cuEventRecord(event, rig.stream));
        call!(api, cuStreamWaitEvent(NO_STREAM, event, 0))
    };
    during_capture(t, &rig, rig.stream, RELAXED, &[("join", &join)]);
}

fn captured_events(t: &mut Trial) {
    let rig = Rig::new(t);
    let (api, stream, event, timed) = (rig.api, rig.stream, rig.event(0), rig.event(0));
    must!(t, cuEventRecord(timed, stream));
    must!(t, cuCtxSynchronize());
    let uses: &[Call] = &[
        ("query", &|| call!(api, cuEventQuery(event))),
        ("synchronize", &|| call!(api, cuEventSynchronize(event))),
        ("time", &|| status(call!(api, cuEventElapsedTime_v2(_, timed, event)))),
        ("wait", &|| call!(api, cuStreamWaitEvent(stream, event, 0))),
        ("external wait", &|| call!(api, cuStreamWaitEvent(stream, event, CU_EVENT_WAIT_EXTERNAL))),
    ];
    for (label, call) in uses {
        must!(t, cuStreamBeginCapture_v2(stream, RELAXED));
        must!(t, cuEventRecord(event, stream));
        t.observe(format!("{label} during"), (call(), rig.outcome(stream)));
        t.observe(format!("{label} after"), call());
        during_capture(t, &rig, stream, RELAXED, &[(&format!("{label} in the next"), call)]);
    }
    must!(t, cuEventRecord(event, stream));
    see!(t, "recorded anew", cuEventSynchronize(event));
}

fn isolation(t: &mut Trial) {
    let rig = Rig::new(t);
    let (api, stream, other) = (rig.api, rig.stream, rig.stream(CU_STREAM_NON_BLOCKING));
    let [unrecorded, outside, foreign] = [0; 3].map(|flags| rig.event(flags));
    must!(t, cuEventRecord(outside, other));
    must!(t, cuCtxSynchronize());
    let calls: &[Call] = &[
        ("never recorded", &|| call!(api, cuStreamWaitEvent(stream, unrecorded, 0))),
        ("recorded outside", &|| call!(api, cuStreamWaitEvent(stream, outside, 0))),
    ];
    during_capture(t, &rig, stream, GLOBAL, calls);
    rig.begin(other);
    must!(t, cuEventRecord(foreign, other));
    during_capture(
        t,
        &rig,
        stream,
        GLOBAL,
        &[("of another capture", &|| call!(api, cuStreamWaitEvent(stream, foreign, 0)))],
    );
    t.observe("the other capture", rig.outcome(other));
}

fn exchange(api: Api, mut mode: CUstreamCaptureMode) -> Result<CUstreamCaptureMode, CUresult> {
    call!(api, cuThreadExchangeStreamCaptureMode(&mut mode)).into_result().map(|()| mode)
}

fn modes(t: &mut Trial) {
    let rig = Rig::new(t);
    let api = rig.api;
    for thread_mode in [GLOBAL, LOCAL, RELAXED] {
        let allocate = move || {
            let old = exchange(api, thread_mode).checked("setting the mode");
            let allocated = status(call!(api, cuMemAlloc_v2(_, 64)));
            exchange(api, old).checked("restoring the mode");
            allocated
        };
        let labels = ["this", "another"].map(|thread| format!("{thread} thread in mode {}", thread_mode.0));
        let calls: &[Call] = &[(&labels[0], &allocate), (&labels[1], &|| on_another_thread(&rig, allocate))];
        for mode in [GLOBAL, LOCAL, RELAXED] {
            during_capture(t, &rig, rig.stream, mode, calls);
        }
    }
}

fn thread_modes(t: &mut Trial) {
    let rig = Rig::new(t);
    for mode in [RELAXED, CUstreamCaptureMode(3), LOCAL, GLOBAL] {
        t.observe(format!("to {mode:?}"), exchange(rig.api, mode));
    }
}

fn wrong_thread(t: &mut Trial) {
    let rig = Rig::new(t);
    let (api, stream, words) = (rig.api, rig.stream, rig.words);
    let calls: &[Call] = &[
        ("work", &|| on_another_thread(&rig, || call!(api, cuMemsetD8Async(words, 0, 4, stream)))),
        ("end", &|| on_another_thread(&rig, || status(call!(api, cuStreamEndCapture(stream, _))))),
    ];
    for mode in [GLOBAL, LOCAL, RELAXED] {
        during_capture(t, &rig, stream, mode, calls);
    }
}

fn destroyed_streams(t: &mut Trial) {
    let rig = Rig::new(t);
    let [origin, side] = [0; 2].map(|flags| rig.stream(flags));
    rig.begin(origin);
    rig.order(origin, side);
    rig.enqueue_step(side, 1);
    rig.order(side, origin);
    see!(t, "joined", cuStreamDestroy_v2(side));
    t.observe("capture", rig.outcome(origin));
    rig.begin(origin);
    rig.order(origin, rig.stream);
    see!(t, "the origin", cuStreamDestroy_v2(origin));
    t.observe("the other stream", rig.state(rig.stream));
    status!(t, "afterwards", cuMemAlloc_v2(_, 64));
}

fn destroyed_context(t: &mut Trial) {
    let rig = Rig::within(t, Scope::new(t));
    let graph = rig.graph();
    rig.begin(rig.stream(0));
    drop(rig);
    let _scope = Scope::new(t);
    status!(t, "the capture ended with its context", cuMemAlloc_v2(_, 64));
    status!(t, "graphs belong to no context", cuGraphAddEmptyNode(_, graph, null(), 0));
}
