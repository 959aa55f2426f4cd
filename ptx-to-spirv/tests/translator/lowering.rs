//! Ordinary kernels take the fast paths, and the others don't.

use ptx_to_spirv::{Module, Options, Target, Translation};
use rspirv::spirv::{LoopControl, Op};

use crate::{kernel, translate, wave};

fn count(source: &str, opcode: Op) -> usize {
    count_for(&wave(32), source, opcode)
}

fn count_for(target: &Target, source: &str, opcode: Op) -> usize {
    let module = rspirv::dr::load_words(translate(source, target).spirv).unwrap();
    module.all_inst_iter().filter(|inst| inst.class.opcode == opcode).count()
}

const SHUFFLE: &str = "shfl.sync.bfly.b32 %r1, %r1, 1, 31, -1; st.global.u32 [%rd0], %r1;";
const DIVERGE: &str = "and.b32 %r2, %r1, 1; setp.eq.u32 %p1, %r2, 0;";
const STORE: &str = "st.global.u32 [%rd0], %r1;";

#[test]
fn only_kernels_that_need_it_are_scheduled() {
    let counted = "add.u32 %r0, %r0, -1; setp.ne.u32 %p2, %r0, 0; @%p2 bra top;";
    let skips_barrier = "setp.eq.u32 %p2, %r0, 0; @%p2 bar.sync 0;";
    let lock_free = "ld.global.u32 %r3, [%rd0]; top: mov.b32 %r2, %r3; mul.lo.u32 %r4, %r2, 3; \
                     atom.global.cas.b32 %r3, [%rd0], %r2, %r4; setp.ne.u32 %p1, %r3, %r2; @%p1 bra top;";
    let claims = "top: atom.global.exch.b32 %r2, [%rd0], 1; setp.ne.u32 %p1, %r2, 0; @%p1 bra next; \
                  st.global.u32 [%rd0+4], %r1; next: add.u32 %r1, %r1, 1;";
    for (body, scheduled) in [
        (format!("top: bar.sync 0; {DIVERGE} @%p1 {STORE} {counted}"), false),
        (format!("{DIVERGE} @%p1 exit; top: bar.sync 0; {STORE} {counted}"), false),
        (format!("{DIVERGE} @%p1 bra over; {SHUFFLE} over: bar.sync 0; {SHUFFLE}"), false),
        (format!("top: {SHUFFLE} {counted}"), false),
        // Lanes that repeat the inner loop meet those that repeat the outer.
        (format!("top: {STORE} inner: {SHUFFLE} {DIVERGE} @%p1 bra inner; {counted}"), true),
        // Those that skip a barrier meet the others only if they may skip it too.
        (format!("{DIVERGE} @%p1 bra last; bar.sync 0; last: {SHUFFLE}"), false),
        (
            format!(
                "{DIVERGE} @%p1 bra last; setp.eq.u32 %p2, %r0, 0; @%p2 bra last; bar.sync 0; last: {SHUFFLE}"
            ),
            true,
        ),
        // Dead threads can't be trusted to load what the living store with no barrier between.
        (
            format!("{DIVERGE} @%p1 exit; ld.global.u32 %r0, [%rd0]; top: bar.sync 0; {STORE} {counted}"),
            false,
        ),
        (
            format!("{DIVERGE} @%p1 exit; {STORE} ld.global.u32 %r0, [%rd0+4]; {skips_barrier} bar.sync 0;"),
            true,
        ),
        (format!("{STORE} ld.global.u32 %r0, [%rd0+4]; {skips_barrier} bar.sync 0;"), false),
        (
            format!(
                ".shared .u32 word; {DIVERGE} @%p1 exit; bar.red.popc.u32 %r0, 0, %p1; st.shared.u32 [word], %r1; \
                 {skips_barrier} bar.sync 0;"
            ),
            false,
        ),
        (lock_free.to_owned(), false),
        (format!("{claims} ld.global.u32 %r3, [%rd0+8]; setp.lt.u32 %p2, %r1, %r3; @%p2 bra top;"), false),
        (
            format!(
                "{claims} ld.volatile.global.u32 %r3, [%rd0+8]; setp.lt.u32 %p2, %r1, %r3; @%p2 bra top;"
            ),
            true,
        ),
        (
            "top: atom.global.add.u32 %r2, [%rd0], 1; setp.lt.u32 %p1, %r2, %r0; @%p1 bra top;".to_owned(),
            false,
        ),
        (format!("{DIVERGE} @%p1 bra other; {SHUFFLE} exit; other: {SHUFFLE}"), true),
        (format!("{DIVERGE} @%p1 bra other; barrier.sync 0; exit; other: barrier.sync 0; {STORE}"), true),
        (
            "top: atom.global.cas.b32 %r2, [%rd0], 0, 1; setp.ne.u32 %p1, %r2, 0; @%p1 bra top;".to_owned(),
            true,
        ),
        (
            "top: ld.volatile.global.u32 %r2, [%rd0]; setp.ne.u32 %p1, %r2, %r1; @%p1 bra top;".to_owned(),
            true,
        ),
        ("top: ld.global.cg.u32 %r2, [%rd0]; setp.ne.u32 %p1, %r2, %r1; @%p1 bra top;".to_owned(), true),
        ("bar.sync 1, 64;".to_owned(), true),
    ] {
        for lanes in [32, 64] {
            assert_eq!(translate(&kernel(&body), &wave(lanes)).statistics.scheduled, scheduled, "{body}");
        }
    }
    assert!(translate(&kernel(SHUFFLE), &wave(8)).statistics.scheduled);
}

#[test]
fn lanes_that_trade_through_volatile_memory_ask_for_full_subgroups() {
    for (accesses, asks) in [
        ("st.volatile.shared.u32 [%r2], %r1; ld.volatile.shared.u32 %r1, [%r2+64];", true),
        ("st.volatile.global.u32 [%rd1], %r1; ld.volatile.global.u32 %r1, [%rd1+64];", true),
        ("st.volatile.shared.u32 [%r2], %r1; ld.volatile.global.u32 %r1, [%rd1+64];", false),
        ("st.shared.u32 [%r2], %r1; ld.shared.u32 %r1, [%r2+64];", false),
    ] {
        let source = kernel(&format!(
            ".shared .u32 words[64]; mov.u32 %r2, words; mad.lo.u32 %r2, %r1, 4, %r2; \
             mad.wide.u32 %rd1, %r1, 4, %rd0; {accesses} {STORE}"
        ));
        let Translation { layout, statistics, .. } = translate(&source, &wave(32));
        assert_eq!((layout.requires_full_subgroups(), statistics.scheduled), (asks, false), "{accesses}");
    }
}

#[test]
fn plain_ifs_and_loops_have_no_flags() {
    let source = kernel(&format!(
        "top: {DIVERGE} @%p1 bra other; {STORE} bra join; other: st.global.u32 [%rd0+4], %r1;
         join: add.u32 %r1, %r1, 3; setp.lt.u32 %p2, %r1, %r0; @%p2 bra top;"
    ));
    // The if, the loop's exit, and the loop's counter.
    assert_eq!([Op::BranchConditional, Op::LoopMerge, Op::Phi].map(|op| count(&source, op)), [2, 1, 1]);
}

#[test]
fn generic_pointers_are_tested_only_where_they_may_be_of_two_spaces() {
    let tile = ".shared .align 4 .b8 tile[512]; cvta.shared.u64 %rd1, tile; mul.wide.u32 %rd2, %r1, 4;";
    let known = kernel(&format!("{tile} add.u64 %rd1, %rd1, %rd2; st.u32 [%rd1], 1; st.u32 [%rd0], 2;"));
    let either = kernel(&format!("{tile} {DIVERGE} selp.b64 %rd1, %rd1, %rd0, %p1; st.u32 [%rd1], 1;"));
    assert_eq!([known, either].map(|source| count(&source, Op::BranchConditional)), [0, 1]);
    // An offset that counts from zero is no null pointer. The other branch is the loop's.
    let counted = kernel(&format!(
        "{tile} {DIVERGE} mov.u64 %rd3, 0; top: add.u64 %rd4, %rd3, %rd0; selp.b64 %rd4, %rd1, %rd4, %p1;
         st.u32 [%rd4], 1; add.u64 %rd3, %rd3, 4; setp.lt.u64 %p2, %rd3, %rd2; @%p2 bra top;"
    ));
    assert_eq!(count(&counted, Op::BranchConditional), 2);
}

#[test]
fn frames_with_constant_offsets_become_registers() {
    let frame = ".local .align 8 .b8 frame[64]; cvta.local.u64 %rd1, frame; st.u64 [%rd1+8], %rd0; st.u8 [%rd1+9], 1;";
    let local_bytes =
        |load: &str| translate(&kernel(&format!("{frame} {load} {STORE}")), &wave(32)).statistics.local_bytes;
    assert_eq!(local_bytes("ld.u32 %r1, [%rd1+8];"), 0);
    assert_eq!(local_bytes("mad.wide.u32 %rd1, %r1, 4, %rd1; ld.u32 %r1, [%rd1];"), 64);
}

#[test]
fn a_large_callee_keeps_one_copy() {
    let body = "brev.b32 x, x; add.u32 x, x, 12345;".repeat(500);
    let callee = format!(".func (.reg .b32 x) heavy(.reg .b32 y) {{ mov.b32 x, y; {body} }}\n.entry");
    let calls = format!("call (%r1), heavy, (%r1); {STORE}").repeat(40);
    assert_eq!(count(&kernel(&calls).replace(".entry", &callee), Op::BitReverse), 500);
}

#[test]
fn values_bound_for_one_of_many_blocks_share_their_phis() {
    const TARGETS: usize = 16;
    let chain = |op: &str| {
        let link = |target| {
            let values: String =
                (2..6).map(|r| format!("{op}.b32 %r{r}, %r1, {};", 8 * target + r)).collect();
            format!("{values} setp.eq.u32 %p1, %r1, {target}; @%p1 bra to{target};")
        };
        (0..TARGETS).map(link).collect::<String>() + "bra done;"
    };
    let target =
        |index| format!("to{index}: st.global.v4.u32 [%rd0+{}], {{%r2,%r3,%r4,%r5}}; bra done;", 16 * index);
    let (first, second, targets) = (chain("or"), chain("xor"), (0..TARGETS).map(target).collect::<String>());
    let body =
        format!("setp.eq.u32 %p2, %r0, 0; @%p2 bra other; {first} other: {second} {targets} done: {STORE}");
    // Four values and a label at each link. With variables of their own it would be over a thousand.
    let phis = count(&kernel(&body), Op::Phi);
    assert!(phis <= 2 * TARGETS * 5 + 16, "{phis}");
}

#[test]
fn only_a_large_kernel_forbids_unrolling() {
    let loop_control = |length| {
        let body = "mul.lo.u32 %r1, %r1, %r1;".repeat(length);
        let source = kernel(&format!("top: {body} {STORE} setp.lt.u32 %p1, %r1, %r0; @%p1 bra top;"));
        let module = rspirv::dr::load_words(translate(&source, &wave(32)).spirv).unwrap();
        let header = module.all_inst_iter().find(|inst| inst.class.opcode == Op::LoopMerge).unwrap();
        header.operands[2].unwrap_loop_control()
    };
    assert_eq!([100, 10_000].map(loop_control), [LoopControl::NONE, LoopControl::DONT_UNROLL]);
}

#[test]
fn guarded_loads_are_disguised_only_for_drivers_that_would_run_them() {
    let source = kernel(&format!("setp.ne.u32 %p1, %r0, 0; @%p1 ld.global.u32 %r1, [%rd0+8]; {STORE}"));
    let mut careless = wave(8);
    careless.runs_untaken_loads = true;
    assert_eq!([wave(8), careless].map(|target| count_for(&target, &source, Op::BitReverse)), [0, 1]);
}

#[test]
fn products_of_words_come_in_halves_only_from_drivers_that_add_those_rightly() {
    let mut sound = wave(32);
    sound.exact_high_products = true;
    for (product, halves) in [
        ("mul.hi.s32 %r2, %r0, %r1; cvt.u64.u32 %rd1, %r2;", 1),
        ("mul.wide.s32 %rd1, %r0, %r1;", 1),
        ("mul.wide.s32 %rd1, %r0, -12;", 1),
        ("mul.wide.s32 %rd1, %r0, 16;", 0),
        ("and.b32 %r2, %r0, 255; mul.wide.s32 %rd1, %r2, 12;", 0),
    ] {
        let source = kernel(&format!("{product} st.global.u64 [%rd0], %rd1;"));
        let counts = [&wave(32), &sound].map(|target| count_for(target, &source, Op::SMulExtended));
        assert_eq!(counts, [0, halves], "{product}");
    }
}

#[test]
fn a_branchs_condition_is_a_constant_in_its_arms() {
    let body = format!("{DIVERGE} setp.lt.u32 %p2, %r1, %r0; @!%p1 or.pred %p2, %p1, %p2; @%p2 {STORE}");
    assert_eq!(count(&kernel(&body), Op::LogicalOr), 0);
}

fn translate_whole_warps(source: &str, target: &Target) -> Translation {
    let mut options = Options::default();
    options.whole_warps = true;
    Module::parse(source.as_bytes()).unwrap().translate("k", target, &options).unwrap()
}

#[test]
fn a_branch_on_the_warps_number_parts_no_lanes() {
    for (test, parts) in [
        ("setp.lt.u32 %p1, %r1, 64;", false),
        ("setp.gt.s32 %p1, %r1, 31;", false),
        ("mov.u32 %r2, %tid.y; setp.eq.u32 %p1, %r2, 1;", false),
        ("mad.lo.u32 %r2, %ctaid.x, %ntid.x, %r1; div.u32 %r2, %r2, 32; setp.lt.u32 %p1, %r2, %r0;", false),
        ("setp.lt.u32 %p1, %r1, 48;", true),
        ("setp.gt.u32 %p1, %r1, 32;", true),
        ("add.u32 %r2, %r1, %r0; shr.u32 %r2, %r2, 5; setp.eq.u32 %p1, %r2, 1;", true),
    ] {
        let source = kernel(&format!("{test} @%p1 bra other; {SHUFFLE} exit; other: {SHUFFLE}"));
        assert_eq!(translate_whole_warps(&source, &wave(32)).statistics.scheduled, parts, "{test}");
        assert!(translate(&source, &wave(32)).statistics.scheduled, "{test}");
    }
}

#[test]
fn many_values_across_many_pauses_wait_in_memory() {
    let local_bytes = |values: usize, pauses: usize| {
        let each = |text: &str| (0..values).map(|n| text.replace('#', &n.to_string())).collect::<String>();
        let (loads, stores) =
            (each("ld.volatile.global.u32 %v#, [%rd0];"), each("st.global.u32 [%rd0], %v#;"));
        let body = format!(".reg .b32 %v<{values}>; {loads} {} {stores}", "bar.sync 1, 64;".repeat(pauses));
        translate(&kernel(&body), &wave(32)).statistics.local_bytes
    };
    assert_eq!([local_bytes(30, 2), local_bytes(4, 20), local_bytes(30, 20)], [0, 0, 120]);
}

#[test]
fn only_the_segment_that_waits_is_scheduled() {
    let spin = "top: ld.volatile.global.u32 %r2, [%rd0]; setp.ne.u32 %p1, %r2, %r1; @%p1 bra top;";
    let overhead = |barriers| {
        let source = kernel(&format!(
            "{} {spin} bar.sync 0; {STORE}",
            format!("{STORE} bar.sync 0;").repeat(barriers)
        ));
        let module = rspirv::dr::load_words(translate(&source, &wave(32)).spirv).unwrap();
        let count = |opcode| module.all_inst_iter().filter(|inst| inst.class.opcode == opcode).count();
        [count(Op::ControlBarrier) - barriers, count(Op::BranchConditional)]
    };
    assert_eq!(overhead(1), overhead(20));
}

#[test]
fn the_devices_matrices_are_used_unless_their_layout_would_show() {
    let eight =
        |name: &str| format!("{{{}}}", Vec::from_iter((1..9).map(|n| format!("%{name}{n}"))).join(", "));
    let [a, b, sums] = ["a", "b", "f"].map(eight);
    let each = |text: &str| String::from_iter((1..9).map(|n| text.replace('#', &n.to_string())));
    let products = |epilogue: &str, mma_layouts| {
        let source = kernel(&format!(
            ".reg .b32 %a<9>, %b<9>; cvt.rn.f32.u32 %f0, %r0; {zeroes} top:
             wmma.load.a.sync.aligned.row.m16n16k16.global.f16 {a}, [%rd0], %r0;
             wmma.load.b.sync.aligned.col.m16n16k16.global.f16 {b}, [%rd0+512], %r0;
             wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32 {sums}, {a}, {b}, {sums};
             add.u32 %r0, %r0, -16; setp.ne.u32 %p2, %r0, 0; @%p2 bra top; {epilogue}
             wmma.store.d.sync.aligned.row.m16n16k16.global.f32 [%rd0], {sums}, 16;",
            zeroes = each("mov.f32 %f#, 0.0;")
        ));
        let mut target = wave(32);
        (target.float16, target.cooperative_matrices, target.mma_layouts) = (true, true, mma_layouts);
        let module = rspirv::dr::load_words(translate_whole_warps(&source, &target).spirv).unwrap();
        module.all_inst_iter().filter(|inst| inst.class.opcode == Op::CooperativeMatrixMulAddKHR).count()
    };
    for (epilogue, shows) in [
        (String::new(), false),
        (each("mul.f32 %f#, %f#, %f0;"), false),
        (format!("setp.lt.u32 %p1, %r1, 32; @%p1 bra over; {} over:", each("abs.f32 %f#, %f#;")), false),
        (format!("{DIVERGE} @%p1 bra over; {} over:", each("abs.f32 %f#, %f#;")), true),
        (format!("cvt.rn.f32.u32 %f0, %r1; {}", each("mul.f32 %f#, %f#, %f0;")), true),
        (each("mul.f32 %f#, %f#, #.5;"), true),
        ("mov.f32 %f0, %f1; mov.f32 %f1, %f2; mov.f32 %f2, %f0;".to_owned(), true),
        ("st.global.f32 [%rd0+4096], %f3;".to_owned(), true),
        ("st.global.u32 [%rd0+4096], %a2;".to_owned(), true),
    ] {
        assert_eq!(
            [products(&epilogue, false), products(&epilogue, true)],
            [usize::from(!shows), 1],
            "{epilogue}"
        );
    }
}
