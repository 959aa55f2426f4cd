//! Each type of node: what it accepts, what it tells, and what it does.

use std::ptr::{null, null_mut};

use cuda_types::*;

use super::rig::*;
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![
        kernel,
        bad_kernels,
        kernel_from_buffer,
        kernel_from_library,
        large_parameters,
        attributes,
        copy,
        bad_copies,
        set,
        bad_sets,
        host,
        events,
        word_operations,
        generic,
        moved_child,
        wrong_types,
    ]
}

fn kernel(t: &mut Trial) {
    let rig = Rig::new(t);
    let graph = rig.graph();
    let node = must!(t, cuGraphAddKernelNode(_, graph, null(), 0, rig.step_by(5).v1()));
    let kept = must!(t, cuGraphKernelNodeGetParams_v2(node, _));
    t.observe("kept", (kept.func == rig.step, kept.gridDimX, kept.blockDimX, kept.extra.is_null()));
    t.observe("its context", (kept.ctx == rig.context, kept.ctx.is_null()));
    t.observe("value", peek::<u32>(peek::<u64>(kept.kernelParams as u64, 2)[1], 1));
    t.observe("runs", rig.run(graph));
    see!(
        t,
        "from its own answer",
        cuGraphKernelNodeSetParams_v2(node, &CUDA_KERNEL_NODE_PARAMS { blockDimX: 2, ..kept })
    );
    t.observe("runs", (rig.run(graph), rig.download::<u32>(rig.words, 4)));
    see!(t, "plain", cuGraphKernelNodeSetParams(node, rig.step_by(6).v1()));
    see!(t, "plain", cuGraphKernelNodeGetParams(node, _).map(|kept| kept.blockDimX));
    t.observe("runs", rig.run(graph));
    see!(t, "null", cuGraphKernelNodeGetParams_v2(node, null_mut()));
    see!(t, "null", cuGraphKernelNodeSetParams_v2(node, null()));
    status!(t, "null", cuGraphAddKernelNode_v2(_, graph, null(), 0, null()));
}

fn bad_kernels(t: &mut Trial) {
    let rig = Rig::new(t);
    let ((graph, [node]), step) = (rig.chain([1]), rig.step_by(1));
    let good = step.launch;
    let launches = [
        ("no function", CUDA_KERNEL_NODE_PARAMS { func: CUfunction::NULL, ..good }),
        ("empty grid", CUDA_KERNEL_NODE_PARAMS { gridDimX: 0, ..good }),
        ("tall grid", CUDA_KERNEL_NODE_PARAMS { gridDimY: 70_000, ..good }),
        ("large block", CUDA_KERNEL_NODE_PARAMS { blockDimX: 2048, ..good }),
        ("too much shared", CUDA_KERNEL_NODE_PARAMS { sharedMemBytes: 1 << 20, ..good }),
        ("no parameters", CUDA_KERNEL_NODE_PARAMS { kernelParams: null_mut(), ..good }),
    ];
    for (label, launch) in launches {
        status!(t, label, cuGraphAddKernelNode_v2(_, graph, null(), 0, &launch));
        see!(t, label, cuGraphKernelNodeSetParams_v2(node, &launch));
    }
    t.observe("graph", rig.outline(graph));
}

fn kernel_from_buffer(t: &mut Trial) {
    let rig = Rig::new(t);
    let (graph, mut step) = (rig.graph(), rig.step_by(0));
    let (mut buffer, mut size) = ([rig.words, 9], 12_usize);
    let mut extra = [
        CU_LAUNCH_PARAM_BUFFER_POINTER,
        buffer.as_mut_ptr().cast(),
        CU_LAUNCH_PARAM_BUFFER_SIZE,
        (&raw mut size).cast(),
        CU_LAUNCH_PARAM_END,
    ];
    step.launch.extra = extra.as_mut_ptr();
    status!(t, "both ways", cuGraphAddKernelNode_v2(_, graph, null(), 0, &step.launch));
    step.launch.kernelParams = null_mut();
    let kept = must!(t, cuGraphKernelNodeGetParams_v2(rig.add_kernel(graph, &[], &step), _));
    t.observe("null lists", (kept.kernelParams.is_null(), kept.extra.is_null()));
    must!(t, cuGraphKernelNodeSetParams_v2(rig.nodes(graph)[0], &kept));
    poke(buffer.as_mut_ptr() as u64 + 8, &[0_u32]);
    t.observe("runs", rig.run(graph));
}

fn kernel_from_library(t: &mut Trial) {
    let rig = Rig::new(t);
    let library = must!(
        t,
        cuLibraryLoadData(_, KERNELS.as_ptr().cast(), null_mut(), null_mut(), 0, null_mut(), null_mut(), 0)
    );
    let kernel = must!(t, cuLibraryGetKernel(_, library, c"step".as_ptr()));
    let step = rig.step_by(4);
    let unnamed = CUDA_KERNEL_NODE_PARAMS { func: CUfunction::NULL, kern: kernel, ..step.launch };
    let launches = [
        ("current context", unnamed),
        ("given context", CUDA_KERNEL_NODE_PARAMS { ctx: rig.context, ..unnamed }),
        ("as a function", CUDA_KERNEL_NODE_PARAMS { func: CUfunction(kernel.0), ..step.launch }),
    ];
    for (label, launch) in launches {
        let graph = rig.graph();
        let added = call!(t, cuGraphAddKernelNode_v2(_, graph, null(), 0, &launch));
        let kept = added.map(|node| must!(t, cuGraphKernelNodeGetParams_v2(node, _)));
        let told = kept.map(|kept| (kept.func.is_null(), kept.kern == kernel, kept.ctx == rig.context));
        t.observe(label, (told, rig.run(graph)));
    }
    must!(t, cuLibraryUnload(library));
}

/// Parameters too large for push constants, in two nodes that may run at once.
fn large_parameters(t: &mut Trial) {
    let rig = Rig::new(t);
    let (graph, large) = (rig.graph(), rig.kernel(c"large"));
    for index in 0..2 {
        let (out, words) = (
            rig.words + 16 * u64::from(index),
            std::array::from_fn::<u32, 1022, _>(|word| word as u32 + 5000 * index),
        );
        let (mut step, mut list) = (rig.step_by(0), parameters![out, words]);
        (step.launch.func, step.launch.kernelParams) = (large, list.as_mut_ptr());
        rig.add_kernel(graph, &[], &step);
    }
    let exec = rig.instantiate(graph);
    for _ in 0..4 {
        rig.replay(exec);
        t.observe("words", rig.download::<u32>(rig.words, 8));
    }
}

fn attributes(t: &mut Trial) {
    let rig = Rig::new(t);
    let (graph, [node, other]) = rig.chain([1, 2]);
    let with = |word: i32| {
        let mut value = CUlaunchAttributeValue::default();
        value.priority = word;
        value
    };
    let word = |value: CUlaunchAttributeValue| peek::<i32>(&raw const value as u64, 1)[0];
    let ids = [
        (CU_LAUNCH_ATTRIBUTE_IGNORE, 0),
        (CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW, 0),
        (CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 1),
        (CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY, 1),
        (CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, 0),
        (CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE, 1),
        (CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 1),
        (CU_LAUNCH_ATTRIBUTE_PRIORITY, -100),
        (CU_LAUNCH_ATTRIBUTE_PRIORITY, -1),
        (CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN, 1),
        (CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN, 7),
        (CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE, 0),
        (CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 50),
        (CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 500),
        (CUlaunchAttributeID(99), 0),
    ];
    for (id, value) in ids {
        let before = call!(t, cuGraphKernelNodeGetAttribute(node, id, _)).map(word);
        let set = call!(t, cuGraphKernelNodeSetAttribute(node, id, &with(value)));
        let after = call!(t, cuGraphKernelNodeGetAttribute(node, id, _)).map(word);
        t.observe(format!("{id:?} to {value}"), (before, set, after));
    }
    let priority = CU_LAUNCH_ATTRIBUTE_PRIORITY;
    must!(t, cuGraphKernelNodeSetParams_v2(node, &rig.step_by(7).launch));
    see!(t, "after new parameters", cuGraphKernelNodeGetAttribute(node, priority, _).map(word));
    must!(t, cuGraphKernelNodeSetAttribute(node, priority, &with(-2)));
    see!(t, "plain", cuGraphKernelNodeCopyAttributes(other, node));
    see!(t, "second node", cuGraphKernelNodeGetAttribute(other, priority, _).map(word));
    see!(t, "first node", cuGraphKernelNodeGetAttribute(node, priority, _).map(word));
    t.observe("runs", rig.run(graph));
    let empty = rig.add_empty(graph, &[]);
    status!(t, "empty node", cuGraphKernelNodeGetAttribute(empty, priority, _));
    see!(t, "empty node", cuGraphKernelNodeSetAttribute(empty, priority, &with(0)));
    see!(t, "empty node", cuGraphKernelNodeCopyAttributes(empty, node));
}

fn copy(t: &mut Trial) {
    let rig = Rig::new(t);
    let (graph, pinned, mut pageable) = (rig.graph(), rig.pinned(&[7_u32; 4]), [0_u32; 8]);
    let pageable = pageable.as_mut_ptr() as u64;
    let up = rig.add_copy(graph, &[], copying(rig.words, pinned, 16));
    let step = rig.add_step(graph, &[up], 1);
    let rows = CUDA_MEMCPY3D {
        srcMemoryType: CU_MEMORYTYPE_DEVICE,
        srcPitch: 8,
        dstMemoryType: CU_MEMORYTYPE_HOST,
        dstHost: pageable as _,
        dstXInBytes: 4,
        dstPitch: 16,
        Height: 2,
        ..copying(0, rig.words, 8)
    };
    let down = rig.add_copy(graph, &[step], rows);
    for node in [up, down] {
        see!(t, "plain", cuGraphMemcpyNodeGetParams(node, _).map(sides));
    }
    let exec = rig.instantiate(graph);
    for value in [2_u32, 3, 4] {
        poke(pinned, &[value; 4]);
        t.observe("reads when it runs", (rig.replay(exec), peek::<u32>(pageable, 8)));
    }
    see!(t, "from pageable memory", cuGraphMemcpyNodeSetParams(up, &copying(rig.words, pageable + 4, 4)));
    poke(pageable + 4, &[50_u32]);
    t.observe("runs", rig.run(graph));
}

fn bad_copies(t: &mut Trial) {
    let rig = Rig::new(t);
    let (graph, good) = (rig.graph(), copying(rig.words, rig.words + 32, 16));
    let node = rig.add_copy(graph, &[], good);
    let copies = [
        ("no bytes", CUDA_MEMCPY3D { WidthInBytes: 0, ..good }),
        ("no rows", CUDA_MEMCPY3D { Height: 0, ..good }),
        ("past the end", CUDA_MEMCPY3D { WidthInBytes: 64 << 20, ..good }),
        ("null source", CUDA_MEMCPY3D { srcDevice: 0, ..good }),
        ("no type", CUDA_MEMCPY3D { srcMemoryType: CUmemorytype(0), ..good }),
        ("short pitch", CUDA_MEMCPY3D { srcPitch: 8, dstPitch: 8, Height: 2, ..good }),
    ];
    for (label, copy) in copies {
        status!(t, label, cuGraphAddMemcpyNode(_, graph, null(), 0, &copy, rig.context));
        see!(t, label, cuGraphMemcpyNodeSetParams(node, &copy));
    }
    status!(t, "null context", cuGraphAddMemcpyNode(_, graph, null(), 0, &good, CUcontext::NULL));
    status!(t, "null", cuGraphAddMemcpyNode(_, graph, null(), 0, null(), rig.context));
}

fn set(t: &mut Trial) {
    let rig = Rig::new(t);
    let graph = rig.graph();
    let rows = CUDA_MEMSET_NODE_PARAMS {
        pitch: 16,
        elementSize: 2,
        height: 2,
        ..setting(rig.words + 18, 0xabcd, 3)
    };
    rig.add_set(graph, &[], rows);
    rig.add_set(graph, &[], CUDA_MEMSET_NODE_PARAMS { elementSize: 1, ..setting(rig.words + 49, 0xee, 5) });
    let node = rig.add_set(graph, &[], setting(rig.words, 9, 2));
    let told = |set: CUDA_MEMSET_NODE_PARAMS| {
        (set.dst - rig.words, set.pitch, set.value, set.elementSize, set.width, set.height)
    };
    for node in rig.nodes(graph) {
        see!(t, "plain", cuGraphMemsetNodeGetParams(node, _).map(told));
    }
    see!(t, "plain", cuGraphMemsetNodeSetParams(node, &setting(rig.words, 8, 3)));
    let exec = rig.instantiate(graph);
    for _ in 0..3 {
        rig.replay(exec);
        t.observe("words", format!("{:x?}", rig.download::<u32>(rig.words, 16)));
    }
}

fn bad_sets(t: &mut Trial) {
    let rig = Rig::new(t);
    let (graph, good) = (rig.graph(), setting(rig.words, 1, 2));
    let (node, pageable) = (rig.add_set(graph, &[], good), [0_u32; 2]);
    let sets = [
        ("three bytes each", CUDA_MEMSET_NODE_PARAMS { elementSize: 3, ..good }),
        ("no width", CUDA_MEMSET_NODE_PARAMS { width: 0, ..good }),
        ("no rows", CUDA_MEMSET_NODE_PARAMS { height: 0, ..good }),
        ("past the end", CUDA_MEMSET_NODE_PARAMS { width: 64 << 20, ..good }),
        ("null", CUDA_MEMSET_NODE_PARAMS { dst: 0, ..good }),
        ("unaligned", CUDA_MEMSET_NODE_PARAMS { dst: rig.words + 1, ..good }),
        ("short pitch", CUDA_MEMSET_NODE_PARAMS { pitch: 4, height: 2, ..good }),
        ("wide value", CUDA_MEMSET_NODE_PARAMS { value: 0x1234, elementSize: 1, ..good }),
        ("pageable", CUDA_MEMSET_NODE_PARAMS { dst: pageable.as_ptr() as u64, ..good }),
    ];
    for (label, set) in sets {
        status!(t, label, cuGraphAddMemsetNode(_, graph, null(), 0, &set, rig.context));
        see!(t, label, cuGraphMemsetNodeSetParams(node, &set));
    }
    status!(t, "null context", cuGraphAddMemsetNode(_, graph, null(), 0, &good, CUcontext::NULL));
}

fn host(t: &mut Trial) {
    let rig = Rig::new(t);
    let (graph, pinned) = (rig.graph(), rig.pinned(&[1_u32; 4]));
    let before = rig.add_kernel(graph, &[], &rig.step_on(pinned, 1));
    let node = rig.add_host(graph, &[before], pinned);
    rig.add_kernel(graph, &[node], &rig.step_on(pinned, 2));
    rig.run(graph);
    t.observe("in order", peek::<u32>(pinned, 2));
    see!(t, "plain", cuGraphHostNodeSetParams(node, &doubling(pinned + 4)));
    see!(
        t,
        "plain",
        cuGraphHostNodeGetParams(node, _).map(|host| (host.r#fn.is_some(), host.userData as u64 - pinned))
    );
    rig.run(graph);
    t.observe("changed", peek::<u32>(pinned, 2));
    status!(t, "no function", cuGraphAddHostNode(_, graph, null(), 0, &Default::default()));
    see!(t, "no function", cuGraphHostNodeSetParams(node, &Default::default()));
}

fn events(t: &mut Trial) {
    let rig = Rig::new(t);
    let [awaited, begun, ended, spare] = [0; 4].map(|flags| rig.event(flags));
    let (graph, other) = (rig.graph(), rig.stream(CU_STREAM_NON_BLOCKING));
    let wait = must!(t, cuGraphAddEventWaitNode(_, graph, null(), 0, spare));
    let first = must!(t, cuGraphAddEventRecordNode(_, graph, &wait, 1, begun));
    let record = must!(t, cuGraphAddEventRecordNode(_, graph, &rig.add_step(graph, &[first], 2), 1, spare));
    see!(t, "plain", cuGraphEventWaitNodeSetEvent(wait, awaited));
    see!(t, "plain", cuGraphEventRecordNodeSetEvent(record, ended));
    see!(t, "plain", cuGraphEventWaitNodeGetEvent(wait, _).map(|event| event == awaited));
    see!(t, "plain", cuGraphEventRecordNodeGetEvent(record, _).map(|event| event == ended));
    let exec = rig.instantiate(graph);
    t.observe("never recorded", rig.replay(exec));

    let gate = Gate::close(t, other);
    rig.enqueue_step(other, 1);
    must!(t, cuEventRecord(awaited, other));
    must!(t, cuGraphLaunch(exec, rig.stream));
    see!(t, "held", cuEventQuery(ended));
    drop(gate);
    see!(t, "released", cuEventSynchronize(ended));
    see!(t, "between nodes", cuEventElapsedTime_v2(_, begun, ended).map(|time| time >= 0.0));
    t.observe("word", rig.word());
    status!(t, "null", cuGraphAddEventRecordNode(_, graph, null(), 0, CUevent::NULL));
    status!(t, "null", cuGraphAddEventWaitNode(_, graph, null(), 0, CUevent::NULL));
    see!(t, "null", cuGraphEventRecordNodeSetEvent(record, CUevent::NULL));
    status!(t, "a wait", cuGraphEventRecordNodeGetEvent(wait, _));
    see!(t, "a record", cuGraphEventWaitNodeSetEvent(record, spare));
}

fn word_operations(t: &mut Trial) {
    let rig = Rig::new(t);
    let graph = rig.graph();
    let mut operations = [
        word_operation(CU_STREAM_MEM_OP_WRITE_VALUE_32, rig.words, 5),
        word_operation(CU_STREAM_MEM_OP_WAIT_VALUE_32, rig.words, 1),
    ];
    let good = batch(rig.context, &mut operations);
    let node = must!(t, cuGraphAddBatchMemOpNode(_, graph, null(), 0, &good));
    rig.add_step(graph, &[node], 1);
    t.observe("runs", rig.run(graph));
    let mut write = [word_operation(CU_STREAM_MEM_OP_WRITE_VALUE_64, rig.words, 6)];
    see!(t, "plain", cuGraphBatchMemOpNodeSetParams(node, &batch(rig.context, &mut write)));
    let kept = must!(t, cuGraphBatchMemOpNodeGetParams(node, _));
    t.observe(
        "kept",
        (kept.ctx == rig.context, kept.count, kept.flags, peek::<u32>(kept.paramArray as u64, 1)),
    );
    t.observe("runs", rig.run(graph));
    let mut unaligned = [word_operation(CU_STREAM_MEM_OP_WRITE_VALUE_32, rig.words + 1, 6)];
    let batches = [
        ("none", CUDA_BATCH_MEM_OP_NODE_PARAMS { count: 0, ..good }),
        ("flags", CUDA_BATCH_MEM_OP_NODE_PARAMS { flags: 1, ..good }),
        ("null context", CUDA_BATCH_MEM_OP_NODE_PARAMS { ctx: CUcontext::NULL, ..good }),
        ("unaligned", batch(rig.context, &mut unaligned)),
    ];
    for (label, batch) in batches {
        status!(t, label, cuGraphAddBatchMemOpNode(_, graph, null(), 0, &batch));
    }
}

fn generic(t: &mut Trial) {
    let rig = Rig::new(t);
    let (graph, step, pinned, event) = (rig.graph(), rig.step_by(2), rig.pinned(&[0_u32]), rig.event(0));
    let mut write = [word_operation(CU_STREAM_MEM_OP_WRITE_VALUE_32, rig.words + 4, 77)];
    let mut all = [2, 0, 4, 5, 7, 6, 12, 1, 3].map(|kind| typed(CUgraphNodeType(kind)));
    all[0].params.memset = CUDA_MEMSET_NODE_PARAMS_v2 {
        dst: rig.words,
        pitch: 0,
        value: 5,
        elementSize: 4,
        width: 4,
        height: 1,
        ctx: rig.context,
    };
    all[1] = step.generic();
    all[2].params.graph = CUDA_CHILD_GRAPH_NODE_PARAMS { graph: rig.chain([3]).0, ..Default::default() };
    all[4].params.eventRecord = CUDA_EVENT_RECORD_NODE_PARAMS { event };
    all[5].params.eventWait = CUDA_EVENT_WAIT_NODE_PARAMS { event: rig.event(0) };
    all[6].params.memOp = CUDA_BATCH_MEM_OP_NODE_PARAMS_v2 {
        ctx: rig.context,
        count: 1,
        paramArray: write.as_mut_ptr(),
        flags: 0,
    };
    all[7].params.memcpy = CUDA_MEMCPY_NODE_PARAMS {
        copyCtx: rig.context,
        copyParams: copying(pinned, rig.words, 4),
        ..Default::default()
    };
    all[8].params.host = CUDA_HOST_NODE_PARAMS_v2 { r#fn: doubling(pinned).r#fn, userData: pinned as _ };
    let mut last = None;
    let nodes = all.map(|mut node| {
        *last.insert(must!(
            t,
            cuGraphAddNode(_, graph, start(last.as_slice()), last.as_slice().len(), &mut node)
        ))
    });
    t.observe("graph", rig.outline(graph));
    let exec = rig.instantiate(graph);
    t.observe("runs", (rig.replay(exec), peek::<u32>(pinned, 1), rig.download::<u32>(rig.words, 2)));
    for (node, mut parameters) in nodes.into_iter().zip(all) {
        see!(t, format!("{:?}", parameters.r#type), cuGraphExecNodeSetParams(exec, node, &mut parameters));
        see!(t, format!("{:?}", parameters.r#type), cuGraphNodeSetParams(node, &mut parameters));
    }
    let larger = rig.step_by(20);
    see!(t, "kernel", cuGraphNodeSetParams(nodes[1], &mut larger.generic()));
    t.observe("runs", (rig.replay(exec), rig.run(graph)));
    see!(t, "another type", cuGraphNodeSetParams(nodes[0], &mut step.generic()));
    see!(t, "another type", cuGraphExecNodeSetParams(exec, nodes[0], &mut step.generic()));
    status!(t, "unknown type", cuGraphAddNode(_, graph, null(), 0, &mut typed(CUgraphNodeType(99))));
    status!(
        t,
        "reserved first",
        cuGraphAddNode(_, graph, null(), 0, &mut CUgraphNodeParams { reserved0: [1; 3], ..step.generic() })
    );
    status!(
        t,
        "reserved last",
        cuGraphAddNode(_, graph, null(), 0, &mut CUgraphNodeParams { reserved2: 1, ..step.generic() })
    );
    status!(t, "null", cuGraphAddNode(_, graph, null(), 0, null_mut()));
}

fn moved_child(t: &mut Trial) {
    let rig = Rig::new(t);
    let (graph, (child, _)) = (rig.graph(), rig.chain([1, 2]));
    let mut moved = typed(CU_GRAPH_NODE_TYPE_GRAPH);
    moved.params.graph =
        CUDA_CHILD_GRAPH_NODE_PARAMS { graph: child, ownership: CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE };
    let node = must!(t, cuGraphAddNode(_, graph, null(), 0, &mut { moved }));
    see!(t, "is the same", cuGraphChildGraphNodeGetGraph(node, _).map(|embedded| embedded == child));
    t.observe("runs", rig.run(graph));
    status!(t, "moved again", cuGraphAddNode(_, rig.graph(), null(), 0, &mut moved));
    status!(t, "moved", cuGraphInstantiateWithFlags(_, child, 0));
    status!(t, "moved", cuGraphClone(_, child));
    status!(t, "its parent", cuGraphClone(_, graph));
    see!(t, "moved", cuGraphDestroy(child));
}

fn wrong_types(t: &mut Trial) {
    let rig = Rig::new(t);
    let empty = rig.add_empty(rig.graph(), &[]);
    status!(t, "empty", cuGraphKernelNodeGetParams_v2(empty, _));
    status!(t, "empty", cuGraphMemcpyNodeGetParams(empty, _));
    status!(t, "empty", cuGraphMemsetNodeGetParams(empty, _));
    status!(t, "empty", cuGraphHostNodeGetParams(empty, _));
    status!(t, "empty", cuGraphBatchMemOpNodeGetParams(empty, _));
    status!(t, "empty", cuGraphMemAllocNodeGetParams(empty, _));
    status!(t, "empty", cuGraphMemFreeNodeGetParams(empty, _));
    see!(t, "empty", cuGraphKernelNodeSetParams_v2(empty, &rig.step_by(1).launch));
    see!(t, "empty", cuGraphMemcpyNodeSetParams(empty, &copying(rig.words, rig.words + 4, 4)));
    see!(t, "empty", cuGraphMemsetNodeSetParams(empty, &setting(rig.words, 0, 1)));
    see!(t, "empty", cuGraphHostNodeSetParams(empty, &doubling(0)));
}
