//! Threads and processes that end at a bad moment.

use std::process::Command;

use vkcuda::ErrorKind;
use vkcuda::internal::*;

use crate::support::*;

/// Counts to its second argument, through memory so that it takes a while.
const COUNT: &str = ".version 7.0\n.target sm_80\n.address_size 64
.entry count(.param .u64 word, .param .u64 times) {
    .reg .u64 %p; .reg .u32 %v, %n; .reg .pred %more;
    ld.param.u64 %p, [word]; ld.param.u32 %n, [times];
again:
    ld.volatile.global.u32 %v, [%p]; add.u32 %v, %v, 1; st.volatile.global.u32 [%p], %v;
    sub.u32 %n, %n, 1; setp.ne.u32 %more, %n, 0; @%more bra again;
    ret;
}";

fn count(kernel: &Kernel, word: u64, times: u64) -> Operation {
    Operation::Launch(Launch::new(kernel, [1; 3], [1; 3], bytemuck::bytes_of(&[word, times])))
}

/// Runs `body` in a process of its own, which must end well.
fn in_child_process(test: &str, body: impl FnOnce()) {
    if std::env::var_os("IN_CHILD_PROCESS").is_some() {
        return body();
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.args(["--exact", test]).env("IN_CHILD_PROCESS", "1").output().unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && out.contains("running 1 test"), "{}\n{out}\n{err}", output.status);
}

fn busy_rig() -> Rig {
    let rig = Rig::new();
    let kernel = Module::load(&rig.context, COUNT.as_bytes()).unwrap().kernel("count").unwrap();
    let word = rig.upload(&[0u32]);
    (0..50).for_each(|_| enqueue(&rig.stream, count(&kernel, word, 20_000)).unwrap());
    rig
}

#[test]
fn a_process_can_exit_with_work_in_flight() {
    in_child_process("failures::a_process_can_exit_with_work_in_flight", || {
        let rig = busy_rig();
        let _gate = hold(&rig.new_stream(true));
        std::process::exit(0);
    });
}

#[test]
#[cfg(unix)]
fn the_child_of_a_fork_gets_errors_and_can_exit() {
    in_child_process("failures::the_child_of_a_fork_gets_errors_and_can_exit", || {
        let rig = busy_rig();
        let mut status = -1;
        // SAFETY: the child only makes the calls under test, and leaves.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                let refused = rig.context.synchronize().is_err_and(|error| error.kind() == ErrorKind::Forked);
                rig.context.close();
                libc::_exit(i32::from(!refused));
            }
            libc::waitpid(child, &mut status, 0);
        }
        assert_eq!(status, 0);
        rig.context.synchronize().unwrap();
    });
}

#[test]
fn a_panic_in_a_host_function_fails_the_context_and_ends_the_wait() {
    let rig = Rig::new();
    enqueue(&rig.stream, Operation::HostFunction(std::sync::Arc::new(|_| panic!("on purpose")))).unwrap();
    assert_eq!(rig.stream.synchronize().unwrap_err().kind(), ErrorKind::LaunchFailed);
}
