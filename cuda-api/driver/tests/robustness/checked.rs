//! Checked mode stops each kind of bad access, and says where it was.

use std::sync::LazyLock;

use vkcuda::internal::*;
use vkcuda::{Error, ErrorKind, Result};

struct Trial {
    context: Context,
    /// 100 words of device memory.
    words: u64,
}

impl Trial {
    fn new() -> Self {
        static DEVICE: LazyLock<&Device> = LazyLock::new(|| Device::get(0).unwrap().checked_twin());
        let context = Context::new(*DEVICE).unwrap();
        Self { words: context.allocate(400, MemoryKind::Device, 0).unwrap().pointer(), context }
    }

    /// Runs three blocks of 8 by 4 threads. The body starts on line 10, with the arguments in `%p` and `%n`.
    fn run(&self, body: &str, pointer: u64, number: i32) -> Result<()> {
        let source = format!(
            ".version 8.0\n.target sm_80\n.address_size 64
            .const .u32 constants[4]; .extern .shared .align 4 .b8 dynamic[];
            .func (.reg .u32 v) fetch(.reg .u64 p) {{ ld.u32 v, [p]; }}
            .entry k(.param .u64 p, .param .s32 n) {{
            .reg .u64 %p, %q; .reg .u32 %n, %v, %x, %y, %b; .reg .pred %c, %d;
            ld.param.u64 %p, [p]; ld.param.u32 %n, [n];
            mov.u32 %x, %tid.x; mov.u32 %y, %tid.y; mov.u32 %b, %ctaid.x;
            {body}\n}}\n.file 1 \"main.cu\"\n.file 2 \"vector.h\""
        );
        let kernel = Module::load(&self.context, source.as_bytes()).unwrap().kernel("k").unwrap();
        let arguments = [pointer, number as u64];
        let mut launch = Launch::new(&kernel, [3, 1, 1], [8, 4, 1], bytemuck::bytes_of(&arguments));
        launch.dynamic_shared_bytes = 24;
        // SAFETY: every access is checked.
        unsafe { self.context.legacy_stream().enqueue(&Operation::Launch(launch)) }?;
        self.context.synchronize()
    }
}

#[track_caller]
fn assert_fault(outcome: Result<()>, kind: ErrorKind, expected: &[&str]) {
    let error: Error = outcome.expect_err("the kernel faults");
    let message = error.to_string();
    assert!(error.kind() == kind && expected.iter().all(|part| message.contains(part)), "{error:?}");
    assert_eq!(validation_errors(), 0);
}

/// The kernel is right with `last` in `%n`, and goes out of bounds with `beyond`.
#[track_caller]
fn assert_bound(body: &str, [last, beyond]: [i32; 2], expected: &str) {
    let trial = Trial::new();
    trial.run(body, trial.words, last).unwrap();
    assert_fault(trial.run(body, trial.words, beyond), ErrorKind::IllegalAddress, &[expected]);
}

const AT_INDEX: &str = "mad.wide.s32 %q, %n, 4, %p;";

#[test]
fn a_report_names_the_kernel_the_lines_the_thread_and_the_allocation() {
    let trial = Trial::new();
    let body = "mad.lo.u32 %n, %y, 8, %x; mad.lo.u32 %n, %b, 32, %n; mad.wide.u32 %q, %n, 4, %p;
        .loc 2 7 1, function_name $name, inlined_at 1 42 3
        st.global.u32 [%q+20], 1;";
    let expected = format!(
        "kernel `k` tried to write 4 bytes at {:#x}: 0 bytes past the end of a 400-byte device allocation at {:#x}
    in block [2, 0, 0], thread [7, 3, 0]
    at vector.h:7
    inlined at main.cu:42
    at PTX line 12: st.global.u32 [%q+20], 1;",
        trial.words + 400,
        trial.words
    );
    assert_fault(trial.run(body, trial.words, 0), ErrorKind::IllegalAddress, &[&expected]);
    assert_eq!(trial.context.check().unwrap_err().to_string(), expected);
    Trial::new().run("", 0, 0).unwrap();
}

#[test]
fn global_memory_is_bounded_on_both_sides() {
    assert_bound(
        &format!("{AT_INDEX} ld.u32 %v, [%q]; st.u32 [%p], %v;"),
        [0, -1],
        "4 bytes before a 400-byte",
    );
    assert_bound(&format!("{AT_INDEX} red.add.f32 [%q], 1.0;"), [99, 100], "0 bytes past the end");
}

#[test]
fn an_overrun_does_not_reach_the_next_allocation() {
    let trial = Trial::new();
    let [first, _second] = [(); 2].map(|()| trial.context.allocate(4096, MemoryKind::Device, 0).unwrap());
    let outcome = trial.run("st.u8 [%p+4096], 1;", first.pointer(), 0);
    assert_fault(outcome, ErrorKind::IllegalAddress, &["1 byte at", "past the end of a 4096-byte"]);
}

#[test]
fn null_wild_and_host_pointers_are_stopped() {
    let mut untouched = 0u32;
    let (store, host) = ("st.u32 [%p], 1;", &raw mut untouched as u64);
    assert_fault(Trial::new().run(store, 0, 0), ErrorKind::IllegalAddress, &["0x0: a null pointer"]);
    assert_fault(Trial::new().run(store, host, 0), ErrorKind::IllegalAddress, &[&format!("{host:#x}")]);
    let trial = Trial::new();
    assert_fault(
        trial.run(store, trial.words | 1 << 60, 0),
        ErrorKind::IllegalAddress,
        &["in no allocation"],
    );
    assert_eq!(untouched, 0);
}

#[test]
fn freed_memory_is_known_even_after_another_allocation() {
    let trial = Trial::new();
    let freed = trial.context.allocate(1000, MemoryKind::Device, 0).unwrap().pointer();
    trial.context.free(freed).unwrap();
    trial.context.allocate(1000, MemoryKind::Device, 0).unwrap();
    let outcome = trial.run("call (%v), fetch, (%p); st.u32 [%p+8], %v;", freed + 4, 0);
    assert_fault(
        outcome,
        ErrorKind::IllegalAddress,
        &["4 bytes into a freed 1000-byte", "line 5, in `fetch`"],
    );
}

#[test]
fn registered_memory_is_bounded_to_the_byte() {
    let mut bytes = vec![0u8; 8192];
    let (trial, start) = (Trial::new(), bytes.as_mut_ptr() as u64 + 101);
    // SAFETY: the context closes first.
    unsafe { trial.context.register(start, 7, 0) }.unwrap();
    trial.run("st.u8 [%p], 1; st.u8 [%p+6], 1;", start, 0).unwrap();
    assert_fault(trial.run("st.u8 [%p+7], 1;", start, 0), ErrorKind::IllegalAddress, &["7-byte registered"]);
    trial.context.close();
    assert_eq!(bytes[100..109], [0, 1, 0, 0, 0, 0, 0, 1, 0]);
}

#[test]
fn misaligned_accesses_have_their_own_code() {
    for body in [
        "ld.v2.u32 {%v, %n}, [%p+4]; st.u32 [%p], %v;",
        ".shared .u32 cells[4]; mov.u32 %v, cells; add.u32 %v, %v, %n; st.shared.u32 [%v], 1;",
        ".local .u32 cells[4]; mov.u32 %v, cells; add.u32 %v, %v, %n; st.local.u32 [%v], 1;",
    ] {
        let trial = Trial::new();
        assert_fault(trial.run(body, trial.words, 2), ErrorKind::MisalignedAddress, &["misaligned"]);
    }
}

/// Reads `variable[%n]`.
fn reading(space: &str, variable: &str) -> String {
    format!("mov.u32 %v, {variable}; mad.lo.u32 %v, %n, 4, %v; ld.{space}.u32 %v, [%v]; st.u32 [%p], %v;")
}

#[test]
fn shared_memory_is_bounded() {
    let fixed = format!(".shared .u32 cells[4]; {}", reading("shared", "cells"));
    assert_bound(&fixed, [3, 4], "offset 16 in 16 bytes of shared memory");
    assert_bound(&fixed, [0, i32::MAX / 8], "of shared memory");
    assert_bound(&reading("shared", "dynamic"), [5, 6], "offset 24 in 24 bytes of shared memory");
    // The scheduler keeps its own state right after the kernel's.
    assert_bound(&format!("bar.sync 1, 32; {fixed} bar.sync 1, 32;"), [3, 4], "in 16 bytes of shared memory");
}

#[test]
fn a_local_array_does_not_reach_its_neighbour() {
    let both = format!(
        ".local .u32 first[4], second[4]; {} {}",
        reading("local", "first"),
        reading("local", "second")
    );
    assert_bound(&both, [3, 4], "offset 16 in 16 bytes of local variables");
    assert_bound(&both, [0, -1], "offset -4 in 16 bytes of local variables");
}

#[test]
fn a_pointer_that_has_been_through_memory_is_bounded_by_its_space() {
    let body =
        ".local .u32 cells[4]; cvta.local.u64 %q, cells; st.volatile.u64 [%p], %q; ld.volatile.u64 %q, [%p];
        mad.wide.s32 %q, %n, 4, %q; st.u32 [%q], 1;";
    assert_bound(body, [3, 1000], "of local memory");
}

#[test]
fn constants_and_parameters_are_bounded() {
    assert_bound(&reading("const", "constants"), [3, 4], "in 16 bytes of constants");
    assert_bound(&reading("param", "p"), [2, 3], "in 12 bytes of parameters");
}

#[test]
fn a_kernel_ends_though_its_loops_wait_for_the_faulted_access() {
    for body in [
        "again: ld.u32 %v, [%p]; setp.eq.u32 %c, %v, 0; add.u64 %p, %p, 4; @%c bra again;",
        "again: atom.cas.b32 %v, [%p], 1, 2; setp.eq.u32 %c, %v, 0; @%c bra again;",
        "again: ld.u32 %v, [%p]; bar.sync 0; setp.eq.u32 %c, %v, 0; @%c bra again;",
    ] {
        assert_fault(Trial::new().run(body, 0, 0), ErrorKind::IllegalAddress, &["a null pointer"]);
    }
}

#[test]
fn a_stack_overflow_names_its_kernel_and_line() {
    let body = "\ncvt.u64.u32 %q, %n; alloca.u64 %q, %q; st.local.u32 [%q], 1;";
    let trial = Trial::new();
    trial.run(body, 0, 64).unwrap();
    assert_fault(
        trial.run(body, 0, 1 << 20),
        ErrorKind::StackOverflow,
        &["kernel `k` ran out of stack", "line 11"],
    );
}

#[test]
fn endless_recursion_is_reported_in_its_function() {
    let body = "call (%v), again, (%n); st.u32 [%p], %v; }
        .func (.reg .u32 y) again(.reg .u32 x) { call (y), again, (x); add.u32 y, y, x;";
    assert_fault(Trial::new().run(body, 0, 0), ErrorKind::StackOverflow, &["line 11, in `again`"]);
}
