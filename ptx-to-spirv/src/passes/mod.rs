//! Transformations of the IR, one to a file. `pipeline` says in which order they run.

mod calls;
mod check;
mod dead_code;
mod dodge_driver_bugs;
mod infer_spaces;
mod literal_formats;
mod lower_dot_product;
mod lower_float;
mod lower_products;
mod memory;
mod promote;
mod reducible;
mod repair;
mod save_values;
mod settle_mode;
mod simplify;
mod simplify_cfg;
mod split_frames;
mod structure;
mod sync;

pub use calls::{Program, inline_by_cost, share_calls};
pub use check::{Extents, check_accesses, stop_loops_after_fault};
pub use dodge_driver_bugs::dodge_driver_bugs;
pub use infer_spaces::infer_spaces;
pub use literal_formats::read_literal_formats;
pub use lower_dot_product::lower_dot_product;
pub use lower_float::{lower_float, lower_strict_atomics};
pub use lower_products::lower_products;
pub use memory::*;
use promote::promote;
pub use settle_mode::settle_mode;
pub use structure::{refuse_deep_loops, structure};
pub use sync::{SyncPlan, lower_sync};

use crate::ir::Function;

/// Shrinks a function without regard to the target, and leaves it without variables.
pub fn clean_up(function: &mut Function) {
    promote(function);
    // Each round can expose more for the next, but little is left after a few.
    for _ in 0..4 {
        simplify::simplify(function);
        dead_code::remove_dead_code(function);
        let split = split_frames::split_frames(function);
        if split {
            promote(function);
        }
        if !(simplify_cfg::simplify_cfg(function) | split) {
            return;
        }
    }
    dead_code::remove_dead_code(function);
}
