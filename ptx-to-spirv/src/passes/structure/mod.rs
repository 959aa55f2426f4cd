//! Turns any control-flow graph into the nested selections and loops that SPIR-V demands.
//!
//! After `make_reducible`, every block gets one place in a tree ([`placement`]): as an arm of the one
//! branch that leads to it, or as a *follower* after the construct where the paths to it part. A jump
//! to a follower simply falls out of the constructs in between. Only where that could also land on
//! another follower is a flag set and tested ([`statements`]). No block is copied, so lanes that reach
//! a block in one iteration run it together.

mod arguments;
mod flatten;
mod placement;
mod statements;

pub use self::flatten::refuse_deep_loops;
use super::dead_code::remove_dead_code;
use super::reducible::make_reducible;
use super::repair::repair;
use super::simplify_cfg::remove_trivial_params;
use crate::analysis::{Cfg, Loops};
use crate::error::Result;
use crate::ir::{Function, rewrite};

pub fn structure(function: &mut Function) -> Result<()> {
    make_reducible(function);
    arguments::join_twin_edges(function);
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    let tree = placement::place(function, &cfg, &loops);
    arguments::pass_in_variables(function, &cfg, &loops, &tree);
    let first_flag = function.vars.next_key();
    let program = statements::build(function, &loops, &tree);
    flatten::flatten(function, &loops, &program)?;
    repair(function, |var| (var >= first_flag).then_some(0));
    remove_trivial_params(function);
    rewrite(function, |b, _, inst| b.fold(inst.op, inst.ty, &inst.args));
    remove_dead_code(function);
    Ok(())
}
