//! Passes the arguments of blocks in variables, since edges are about to be rerouted.
//!
//! A value on its way to a follower needs a phi at each construct that it leaves, and holds a register
//! through all the followers before that one. But a thread is bound for one block at a time, so where
//! there are many followers they share their variables.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::placement::Placement;
use crate::analysis::{Cfg, Loops, reverse_postorder};
use crate::ir::{Block, Builder, Function, Op, Terminator, Type, Value, Var};

/// Fewer followers keep their own variables, so that a driver still sees which are uniform.
const LEAST_SHARERS: usize = 3;

/// Afterwards no branch has two edges to one block.
pub fn join_twin_edges(function: &mut Function) {
    for block in reverse_postorder(function) {
        if let Terminator::Branch(condition, [if_true, if_false]) = function.blocks[block].terminator.clone()
            && if_true.to == if_false.to
        {
            let b = Builder::new(function, block);
            b.terminate(Terminator::Jump(b.select_edge(condition, &if_true, &if_false)));
        }
    }
}

pub fn pass_in_variables(function: &mut Function, cfg: &Cfg, loops: &Loops, placement: &Placement) {
    let mut vars = SecondaryMap::<Block, Vec<Var>>::new();
    for node in &placement.nodes {
        let followers = node.followers.iter().map(|&index| placement.nodes[index as usize].block);
        let sharers: Vec<Block> = followers
            .filter(|&block| !loops.is_header(block) && !function.blocks[block].params.is_empty())
            .collect();
        if sharers.len() >= LEAST_SHARERS {
            let mut pool = Pool::default();
            sharers.into_iter().for_each(|block| vars[block] = receive(function, block, &mut pool));
        }
    }
    for &block in cfg.order() {
        if !function.blocks[block].params.is_empty() {
            vars[block] = receive(function, block, &mut Pool::default());
        }
    }
    cfg.order().iter().for_each(|&block| send(function, block, &vars));
}

/// The variable for a block's first parameter of a type, its second, and so on.
type Pool = FxHashMap<(Type, usize), Var>;

/// Makes the block read its parameters from variables, and returns those.
fn receive(function: &mut Function, block: Block, pool: &mut Pool) -> Vec<Var> {
    let params = std::mem::take(&mut function.blocks[block].params);
    let mut taken = FxHashMap::<Type, usize>::default();
    let read = |&param: &Value| {
        let ty = function.ty(param);
        let nth = *taken.entry(ty).and_modify(|count| *count += 1).or_default();
        let var = *pool.entry((ty, nth)).or_insert_with(|| function.vars.push(ty));
        function.values[param].op = Op::Get(var);
        var
    };
    let vars = params.iter().map(read).collect();
    function.blocks[block].insts.splice(0..0, params);
    vars
}

/// A branch assigns for both its targets before it is taken.
fn send(function: &mut Function, block: Block, vars: &SecondaryMap<Block, Vec<Var>>) {
    let mut terminator = std::mem::take(&mut function.blocks[block].terminator);
    let condition = terminator.operands().first().copied();
    let b = Builder::new(function, block);
    let mut assigned = FxHashMap::<Var, Value>::default();
    for edge in terminator.edges_mut() {
        for (&var, arg) in vars[edge.to].iter().zip(edge.args.drain(..)) {
            match assigned.insert(var, arg).zip(condition) {
                Some((if_true, condition)) => b.set(var, b.select(condition, if_true, arg)),
                None => b.set(var, arg),
            }
        }
    }
    b.terminate(terminator);
}
