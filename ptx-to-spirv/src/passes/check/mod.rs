//! Checked mode: a bad access is reported instead of made.
//!
//! The thread goes on, with zero for what it would have read, since leaving at any access would put every
//! kernel with a barrier under the scheduler. Loops look for a report instead, and so the kernel ends.

mod accesses;
mod origins;

pub use accesses::{Extents, check_accesses};

use crate::analysis::Cfg;
use crate::ir::{Builder, Function, Terminator};

/// Ends a thread that is about to repeat a loop once any thread has faulted: what the loop waits for, or
/// counts to, may never come.
pub fn stop_loops_after_fault(function: &mut Function) {
    let cfg = Cfg::new(function);
    for &block in cfg.order() {
        for index in 0..function.blocks[block].terminator.edges().len() {
            let edge = function.blocks[block].terminator.edges()[index].clone();
            if cfg.rank(edge.to) <= cfg.rank(block) {
                let test = function.split_edge(block, index);
                let b = Builder::new(function, test);
                b.jump_if(b.not(b.has_any_fault()), edge);
                b.terminate(Terminator::Exit);
            }
        }
    }
}
