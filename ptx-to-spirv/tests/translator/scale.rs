//! Long and deep kernels translate on a small stack, as an application's thread may have, and their cost
//! grows about as they do.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use ptx_to_spirv::{Error, ErrorKind, Module, Options};

use crate::{kernel, wave};

thread_local! {
    /// The bytes that this thread holds, and the most that it has.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(change: isize) {
    let (now, most) = HELD.get();
    HELD.set((now + change, most.max(now + change)));
}

// SAFETY: each method passes its caller's promises on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.realloc(pointer, layout, size) }
    }
}

struct Cost {
    seconds: f64,
    bytes: f64,
    spirv_instructions: f64,
}

/// Loads and translates. The time is the thread's own, where the system tells it.
fn cost(source: String) -> Result<Cost, Error> {
    let translate = move || {
        let translation = Module::parse(source.as_bytes())?.translate("k", &wave(32), &Options::default())?;
        let times = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
        let nanoseconds = times.split(' ').next().and_then(|word| word.parse().ok()).unwrap_or(f64::NAN);
        let spirv_instructions = translation.statistics.spirv_instructions as f64;
        Ok(Cost { seconds: nanoseconds / 1e9, bytes: HELD.get().1 as f64, spirv_instructions })
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(translate).unwrap().join().unwrap()
}

/// So many instructions of a part, in which `#` is its number.
fn repeated(instructions: usize, part: &str) -> String {
    let parts = 0..instructions / part.matches(';').count();
    parts.map(|index| part.replace('#', &index.to_string()) + "\n").collect()
}

/// The opening of each level, then the closing of each from the innermost out.
fn nested(depth: usize, open: &str, close: &str) -> String {
    let level = |part: &str, index: usize| part.replace('#', &index.to_string()) + "\n";
    (0..depth)
        .map(|index| level(open, index))
        .chain((0..depth).rev().map(|index| level(close, index)))
        .collect()
}

const STORE: &str = "st.global.u32 [%rd0], %r1;";
const WORK: &str = "mad.lo.u32 %r1, %r1, %r1, %r0; xor.b32 %r1, %r1, #; st.global.u32 [%rd0+4], %r1;";

type Shape = (&'static str, fn(usize) -> String);

/// Kernels of so many instructions.
const LONG: &[Shape] = &[
    ("arithmetic", |size| {
        let chain = repeated(size, "cvt.u64.u32 %rd2, %r1; add.u64 %rd1, %rd1, %rd2; xor.b32 %r1, %r1, %r0;");
        kernel(&format!("mov.u64 %rd1, 0; {chain} st.shared.u32 [%rd1], 1;"))
    }),
    ("branches", |size| {
        let part = "{ .reg .u32 v; setp.lt.u32 %p1, %r1, #; @%p1 bra else#; ld.u32 v, [%rd0]; bra end#;";
        kernel(&repeated(size, &format!("{part} else#: mov.u32 v, #; end#: add.u32 %r1, %r1, v; }} {WORK}")))
    }),
    ("jumps to one label", |size| {
        kernel(
            &(repeated(size, &format!("{WORK} setp.eq.u32 %p1, %r1, #; @%p1 bra done;")) + "done:" + STORE),
        )
    }),
    ("loops", |size| {
        kernel(&repeated(size, &format!("top#: {WORK} setp.lt.u32 %p1, %r1, #; @%p1 bra top#;")))
    }),
    ("calls", |size| {
        let body = "mul.lo.u32 y, y, y; xor.b32 y, y, x;".repeat(20);
        let callee = format!(".func (.reg .u32 y) f(.reg .u32 x) {{ mov.u32 y, x; {body} }}");
        kernel(&repeated(size, &format!("call (%r1), f, (%r1); {WORK} {WORK} {WORK}"))) + &callee
    }),
    ("barriers and warps", |size| {
        let part = format!("{WORK} {WORK} shfl.sync.bfly.b32 %r1, %r1, 1, 31, -1; bar.sync 0;");
        kernel(&format!("setp.gt.u32 %p1, %r1, %r0; @%p1 exit; {}", repeated(size, &part)))
    }),
    ("scheduled barriers", |size| kernel(&repeated(size, &format!("{WORK} {WORK} {WORK} bar.sync 1, 64;")))),
];

/// Kernels nested so deep.
const DEEP: &[Shape] = &[
    ("nested selections", |depth| {
        kernel(&nested(
            depth,
            &format!("{WORK} setp.eq.u32 %p1, %r1, #; @%p1 bra end#;"),
            &format!("end#: {WORK}"),
        ))
    }),
    ("nested loops", |depth| {
        kernel(&nested(depth, &format!("top#: {WORK}"), "setp.lt.u32 %p1, %r1, #; @%p1 bra top#;"))
    }),
    ("nested loops with a barrier", |depth| {
        kernel(&nested(
            depth,
            &format!("top#: {WORK} bar.sync 0;"),
            "setp.lt.u32 %p1, %r0, #; @%p1 bra top#;",
        ))
    }),
    ("nested scopes", |depth| {
        kernel(&nested(depth * 50, "{ .reg .u32 v; add.u32 v, %r1, #;", "st.u32 [%rd0], v; }"))
    }),
    ("nested calls", |depth| {
        let link = |index| {
            let call = if index == 0 { String::new() } else { format!("call (x), f{}, (x);", index - 1) };
            format!(
                ".func (.reg .u32 y) f{index}(.reg .u32 x) {{ mul.lo.u32 x, x, x; {call} add.u32 y, x, {index}; }}\n"
            )
        };
        let chain: String = (0..=depth * 5).map(link).collect();
        kernel(&format!("call (%r1), f{}, (%r1); {STORE}", depth * 5)) + &chain
    }),
];

/// Tables have room for up to twice what they hold.
fn assert_linear(shapes: &[Shape], size: usize) {
    for (name, make) in shapes {
        let [small, large] =
            [size, 4 * size].map(|size| cost(make(size)).unwrap_or_else(|error| panic!("{name}: {error}")));
        assert!(large.bytes < 8.0 * small.bytes, "{name}: {} bytes, then {}", small.bytes, large.bytes);
        assert!(large.spirv_instructions < 5.0 * small.spirv_instructions, "{name}");
    }
}

#[test]
fn memory_and_code_grow_as_the_length_does() {
    assert_linear(LONG, 6000);
}

#[test]
fn memory_and_code_grow_as_the_depth_does() {
    assert_linear(DEEP, 200);
}

#[test]
fn nesting_far_past_the_limit_is_refused() {
    for (name, make) in &DEEP[1..3] {
        assert_eq!(cost(make(20_000)).err().map(|error| error.kind()), Some(ErrorKind::Limit), "{name}");
    }
}

#[test]
fn a_long_chain_of_exits_to_one_label_is_not_deep() {
    let chain = repeated(120_000, "st.u32 [%rd0], #; setp.eq.u32 %p1, %r1, #; @%p1 bra done;");
    cost(kernel(&format!("{chain} done: {STORE}"))).unwrap_or_else(|error| panic!("{error}"));
}

#[test]
#[ignore = "a benchmark: see docs/robustness.md"]
fn table() {
    let wanted = std::env::var("SHAPE").unwrap_or_default();
    for (shapes, size) in [(LONG, 50_000), (DEEP, 99)] {
        for (name, make) in shapes.iter().filter(|(name, _)| name.contains(&wanted)) {
            let [small, large] = [size, 10 * size].map(|size| cost(make(size)).unwrap());
            let [time, memory] = [large.seconds / small.seconds, large.bytes / small.bytes];
            println!(
                "| {name} | {:.2} s | {time:.1} | {:.0} MB | {memory:.1} |",
                large.seconds,
                large.bytes / 1e6
            );
        }
    }
}
