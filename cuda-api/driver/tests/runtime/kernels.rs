//! Launches: their order, their shapes, the memory that they can reach, and their faults.

use vkcuda::ErrorKind;
use vkcuda::internal::*;

use crate::support::*;

/// `step`: x[i] = 3 x[i ^ flip] + 1 in `to`, so that any missing barrier or lost launch shows.
/// `chase`: adds one to the word that the pointer stored at `slot` points to.
const KERNELS: &str = "
.entry step(.param .u64 from, .param .u64 to, .param .u64 flip) {
    .reg .u32 %i, %n, %t, %v; .reg .u64 %from, %to;
    mov.u32 %i, %ctaid.x; mov.u32 %n, %ntid.x; mov.u32 %t, %tid.x; mad.lo.u32 %i, %i, %n, %t;
    ld.param.u64 %from, [from]; ld.param.u64 %to, [to]; ld.param.u32 %t, [flip]; xor.b32 %t, %t, %i;
    mad.wide.u32 %from, %t, 4, %from; mad.wide.u32 %to, %i, 4, %to;
    ld.global.u32 %v, [%from]; mad.lo.u32 %v, %v, 3, 1; st.global.u32 [%to], %v;
    ret;
}
.entry chase(.param .u64 slot) {
    .reg .u64 %p; .reg .u32 %v;
    ld.param.u64 %p, [slot]; ld.u64 %p, [%p];
    ld.u32 %v, [%p]; add.u32 %v, %v, 1; st.u32 [%p], %v;
    ret;
}
.entry number_blocks(.param .u64 out) {
    .reg .u32 %i, %n, %c, %v; .reg .u64 %p;
    mov.u32 %i, %ctaid.z;
    mov.u32 %n, %nctaid.y; mov.u32 %c, %ctaid.y; mad.lo.u32 %i, %i, %n, %c;
    mov.u32 %n, %nctaid.x; mov.u32 %c, %ctaid.x; mad.lo.u32 %i, %i, %n, %c;
    ld.param.u64 %p, [out]; mad.wide.u32 %p, %i, 4, %p;
    ld.global.u32 %v, [%p]; add.u32 %v, %v, %i; st.global.u32 [%p], %v;
    ret;
}
.entry large(.param .u64 out, .param .align 4 .b8 words[4088]) {
    .reg .u32 %a, %b; .reg .u64 %p;
    ld.param.u32 %a, [words]; ld.param.u32 %b, [words+4084]; add.u32 %a, %a, %b;
    ld.param.u64 %p, [out]; st.global.u32 [%p], %a;
    ret;
}
.extern .shared .align 4 .b8 dynamic[];
.entry swap_ends(.param .u64 out, .param .u64 last) {
    .reg .u32 %t, %b, %last, %base, %at, %v; .reg .u64 %p;
    mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; ld.param.u32 %last, [last]; mov.u32 %base, dynamic;
    mad.lo.u32 %b, %b, 2, %t;
    mad.lo.u32 %at, %t, %last, %base; st.shared.u32 [%at], %b;
    bar.sync 0;
    xor.b32 %t, %t, 1; mad.lo.u32 %at, %t, %last, %base; ld.shared.u32 %v, [%at];
    ld.param.u64 %p, [out]; mad.wide.u32 %p, %b, 4, %p; st.global.u32 [%p], %v;
    ret;
}
.entry fail() { trap; }
";

fn launch(kernel: &Kernel, grid: [u32; 3], threads: u32, parameters: &[u64]) -> Launch {
    Launch::new(kernel, grid, [threads, 1, 1], bytemuck::cast_slice(parameters))
}

fn run(stream: &Stream, launch: Launch) -> Result<(), ErrorKind> {
    enqueue(stream, Operation::Launch(launch)).map_err(|error| error.kind())
}

fn kernel(rig: &Rig, name: &str) -> Kernel {
    rig.module(KERNELS).kernel(name).unwrap()
}

#[test]
fn each_step_sees_the_last_across_launches_copies_and_streams() {
    const COUNT: u32 = 1 << 18;
    let rig = Rig::new();
    let step = kernel(&rig, "step");
    let streams = [rig.stream.clone(), rig.new_stream(true), rig.new_stream(true)];
    let mut expected = Vec::from_iter(0..COUNT);
    let (mut from, mut to) = (rig.upload(&expected), rig.upload(&expected));
    let (pinned, bytes) = (rig.allocate(4 * COUNT as usize, MemoryKind::Pinned), 4 * u64::from(COUNT));
    let (mut stream, event) = (&streams[0], Event::new(false, Patience::Spin));
    for round in 0..60 {
        let flip = (round * 77_777 + COUNT / 2) % COUNT;
        run(stream, launch(&step, [COUNT / 256, 1, 1], 256, &[from, to, flip.into()])).unwrap();
        expected =
            (0..COUNT).map(|i| expected[(i ^ flip) as usize].wrapping_mul(3).wrapping_add(1)).collect();
        match round % 7 {
            3 => copy(stream, Transfer::linear(to, from, bytes)).unwrap(),
            5 => [(to, pinned), (pinned, from)]
                .iter()
                .for_each(|&(a, b)| copy(stream, Transfer::linear(a, b, bytes)).unwrap()),
            _ => (from, to) = (to, from),
        }
        if round % 5 == 4 {
            stream.record(&event).unwrap();
            stream = &streams[round as usize % 3];
            stream.wait(&event).unwrap();
        }
    }
    assert!(read::<u32>(stream, from, COUNT as usize) == expected);
}

#[test]
fn kernels_follow_host_pointers_that_are_stored_in_data() {
    let rig = Rig::new();
    let chase = kernel(&rig, "chase");
    let mut own = vec![0u32; 5000];
    let [first, neighbour] = [0, 4].map(|offset| own.as_mut_ptr() as u64 + offset);
    let add_one = |pointer: u64| {
        run(&rig.stream, launch(&chase, [1; 3], 1, &[rig.upload(&[pointer])])).unwrap();
        rig.stream.synchronize().unwrap();
    };
    let (device, pinned) = (rig.upload(&[10u32]), rig.allocate(4, MemoryKind::Managed));
    poke(pinned, 20);
    add_one(pinned);
    for (pointer, size) in [(first, 4), (neighbour, 4 * 4999)] {
        // SAFETY: `own` outlives the registrations.
        unsafe { rig.context.register(pointer, size, 0) }.unwrap();
    }
    [device, pinned, first, neighbour + 4 * 4998].into_iter().for_each(add_one);
    // The two ranges share a page, which must outlast the first of them.
    rig.context.unregister(first).unwrap();
    add_one(neighbour);
    rig.context.unregister(neighbour).unwrap();
    add_one(device);
    assert_eq!([rig.read::<u32>(device, 1)[0], peek(pinned), own[0], own[1], own[4999]], [12, 22, 1, 1, 1]);
}

#[test]
fn every_block_of_a_split_grid_runs_once() {
    let rig = Rig::new();
    let number_blocks = kernel(&rig, "number_blocks");
    for grid in [[70_000, 2, 1], [3, 700, 9], [1, 1, 65_535]] {
        let count: u32 = grid.iter().product();
        let out = rig.upload(&vec![1u32; count as usize]);
        run(&rig.stream, launch(&number_blocks, grid, 1, &[out])).unwrap();
        assert!(rig.read::<u32>(out, count as usize) == Vec::from_iter(1..=count), "{grid:?}");
    }
}

#[test]
fn the_largest_block_runs() {
    let (rig, threads) = (Rig::new(), MAX_BLOCK[0]);
    let (from, to) = (rig.upload(&vec![1u32; threads as usize]), rig.upload(&vec![0u32; threads as usize]));
    run(&rig.stream, launch(&kernel(&rig, "step"), [1; 3], threads, &[from, to, 0])).unwrap();
    assert!(rig.read::<u32>(to, threads as usize).iter().all(|&word| word == 4));
}

#[test]
fn each_launch_keeps_its_own_large_parameters() {
    let rig = Rig::new();
    let (large, out) = (kernel(&rig, "large"), rig.upload(&[0u32; 40]));
    let streams = [(); 5].map(|()| rig.new_stream(false));
    for index in 0..40 {
        let mut parameters = [0; 512];
        (parameters[0], parameters[1], parameters[511]) = (out + 4 * index, index, (100 * index) << 32);
        run(&streams[index as usize % 5], launch(&large, [1; 3], 1, &parameters)).unwrap();
    }
    assert_eq!(rig.read::<u32>(out, 40), Vec::from_iter((0..40).map(|index| 101 * index)));
}

#[test]
fn blocks_get_more_shared_memory_than_the_device_has() {
    let rig = Rig::new();
    let swap_ends = kernel(&rig, "swap_ends");
    for bytes in [1024, 48 << 10, 160 << 10] {
        let out = rig.upload(&[0u32; 2000]);
        let launch = launch(&swap_ends, [1000, 1, 1], 2, &[out, u64::from(bytes) - 4]);
        run(&rig.stream, Launch { dynamic_shared_bytes: bytes, ..launch }).unwrap();
        assert!(rig.read::<u32>(out, 2000) == Vec::from_iter((0..2000).map(|index| index ^ 1)), "{bytes}");
    }
}

#[test]
fn impossible_launches_are_refused_and_leave_the_context_whole() {
    let (rig, other) = (Rig::new(), Rig::new());
    let good = launch(&kernel(&rig, "number_blocks"), [1; 3], 1, &[rig.upload(&[0u32])]);
    for (bad, kind) in [
        (Launch { grid: [1, 0, 1], ..good.clone() }, ErrorKind::InvalidValue),
        (Launch { grid: [1, 65_536, 1], ..good.clone() }, ErrorKind::InvalidValue),
        (Launch { block: [64, 32, 1], ..good.clone() }, ErrorKind::InvalidValue),
        (Launch { dynamic_shared_bytes: u32::MAX, ..good.clone() }, ErrorKind::InvalidValue),
        (Launch { parameters: Default::default(), ..good.clone() }, ErrorKind::InvalidValue),
        (
            Launch { cooperative: true, grid: [100_000, 1, 1], ..good.clone() },
            ErrorKind::CooperativeLaunchTooLarge,
        ),
    ] {
        assert_eq!(run(&rig.stream, bad), Err(kind));
    }
    assert_eq!(run(&other.stream, good.clone()), Err(ErrorKind::InvalidHandle));
    run(&rig.stream, Launch { cooperative: true, ..good }).unwrap();
    rig.context.synchronize().unwrap();
}

#[test]
fn a_trap_fails_its_own_context_for_good() {
    let (rig, other) = (Rig::new(), Rig::new());
    run(&rig.stream, launch(&kernel(&rig, "fail"), [1; 3], 1, &[])).unwrap();
    let error = rig.stream.synchronize().unwrap_err();
    assert!(error.kind() == ErrorKind::LaunchFailed && error.to_string().contains("trapped"), "{error}");
    assert_eq!(rig.context.allocate(4, MemoryKind::Device, 0).err().unwrap().kind(), ErrorKind::LaunchFailed);
    assert_eq!(other.read::<u32>(other.upload(&[3u32]), 1), [3]);
}

#[test]
fn variables_start_as_declared_and_outlive_their_module_while_kernels_run() {
    let rig = Rig::new();
    let module = rig.module(
        ".global .u32 numbers[3] = {5, 6};
         .global .u64 second = generic(numbers) + 4;
         .entry fetch(.param .u64 out) {
             .reg .u64 %p; .reg .u32 %v;
             ld.global.u64 %p, [second]; ld.u32 %v, [%p]; ld.param.u64 %p, [out]; st.global.u32 [%p], %v;
             ret;
         }",
    );
    let numbers = module.variable("numbers").unwrap().start;
    assert_eq!(rig.read::<u32>(numbers, 3), [5, 6, 0]);
    assert!(rig.context.free(numbers).is_err());
    let (out, gate) = (rig.upload(&[0u32]), hold(&rig.stream));
    run(&rig.stream, launch(&module.kernel("fetch").unwrap(), [1; 3], 1, &[out])).unwrap();
    drop(module);
    let _takes_its_place = rig.module(".global .u64 other[4];");
    drop(gate);
    assert_eq!(rig.read::<u32>(out, 1), [6]);
}

#[test]
fn the_device_runtimes_calls_sync_a_grid() {
    let rig = Rig::new();
    // In each of three rounds every thread counts itself, waits for all, and adds up what it then sees.
    let module = rig.module(
        ".extern .func (.param .b64 grid) cudaCGGetIntrinsicHandle(.param .b32 scope);
        .extern .func (.param .b32 status) cudaCGSynchronize(.param .b64 grid, .param .b32 flags);
        .entry rounds(.param .u64 words) {
            .reg .b64 %words, %count, %end, %grid; .reg .b32 %seen; .reg .pred %more;
            .param .b32 number, status; .param .b64 handle, given;
            ld.param.u64 %words, [words]; mov.u64 %count, %words; add.u64 %end, %words, 12;
            st.param.b32 [number], 1; call (handle), cudaCGGetIntrinsicHandle, (number);
            ld.param.b64 %grid, [handle];
        top:
            red.global.add.u32 [%count], 1;
            st.param.b64 [given], %grid; st.param.b32 [number], 0;
            call (status), cudaCGSynchronize, (given, number);
            ld.global.u32 %seen, [%count]; red.global.add.u32 [%end], %seen;
            add.u64 %count, %count, 4; setp.lt.u64 %more, %count, %end; @%more bra top;
        }",
    );
    let (kernel, words) = (module.kernel("rounds").unwrap(), rig.upload(&[0u32; 4]));
    assert!(kernel.info().synchronizes_grid);
    let blocks = kernel.max_cooperative_blocks();
    let launch = Launch::new(&kernel, [blocks, 1, 1], [40, 1, 1], &words.to_le_bytes());
    enqueue(&rig.stream, Operation::Launch(Launch { cooperative: true, ..launch })).unwrap();
    let threads = 40 * blocks;
    assert_eq!(rig.read::<u32>(words, 4), [threads, threads, threads, 3 * threads * threads]);
}

#[test]
fn a_warp_reduces_through_volatile_shared_memory_without_syncing() {
    let rig = Rig::new();
    let step = |distance: u32| {
        format!(
            "ld.volatile.shared.u32 %other, [%mine+{}]; add.u32 %sum, %sum, %other;
            st.volatile.shared.u32 [%mine], %sum;",
            4 * distance
        )
    };
    let module = rig.module(&format!(
        ".entry reduce(.param .u64 out) {{
            .shared .align 4 .u32 sums[64];
            .reg .b32 %mine, %sum, %other; .reg .b64 %out; .reg .pred %idle;
            mov.u32 %sum, %tid.x; mov.u32 %mine, sums; mad.lo.u32 %mine, %sum, 4, %mine;
            st.shared.u32 [%mine], %sum; bar.sync 0;
            setp.ge.u32 %idle, %sum, 32; @%idle exit;
            {}
            mov.u32 %other, %tid.x; setp.ne.u32 %idle, %other, 0; @%idle exit;
            ld.param.u64 %out, [out]; st.global.u32 [%out], %sum;
        }}",
        [32, 16, 8, 4, 2, 1].map(step).concat()
    ));
    let out = rig.upload(&[0u32]);
    let launch = Launch::new(&module.kernel("reduce").unwrap(), [1; 3], [64, 1, 1], &out.to_le_bytes());
    enqueue(&rig.stream, Operation::Launch(launch)).unwrap();
    assert_eq!(rig.read::<u32>(out, 1), [(0..64).sum::<u32>()]);
}
